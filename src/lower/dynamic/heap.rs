//! `new` and `delete` in device code.

use super::super::editor::Editor;
use super::{IN_PIECES, finding};
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{DESTRUCTOR, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

pub const HEADER: &str = "cuport/heap.hpp";

/// Whether an expression may run on a device. A virtual destructor does so with no call in sight.
pub fn applies(model: &Model, expr: Ref<ExprId>) -> bool {
    let function = model
        .tree(expr.file())
        .function_of(expr.id)
        .map(|it| expr.with(it));
    model.is_device_code(expr)
        || (function.is_none() && initialises_device_member(model, expr))
        || function.is_some_and(|it| {
            model.identity(it).name == DESTRUCTOR
                && model.qualifiers(it).any(Qualifiers::DEVICE)
                && model.owners(it).any(|it| model.is_within_polymorphic(it))
        })
}

/// Whether an expression is in a member's default value, in a class that has device functions.
fn initialises_device_member(model: &Model, expr: Ref<ExprId>) -> bool {
    let tree = model.tree(expr.file());
    let ScopeKind::Class(class) = tree[model[expr].scope].kind else {
        return false;
    };
    let is_method = |it: &Function| tree[class].span.holds(it.span.start);
    (tree.functions.iter()).any(|it| is_method(it) && it.qualifiers.any(Qualifiers::DEVICE))
}

/// The `new` or `delete` of an expression.
fn keyword(model: &Model, expr: Ref<ExprId>) -> At {
    let start = model[expr].span.start;
    start + At::from(model.words(expr.file()).is(start, "::"))
}

pub fn is_for_array(model: &Model, delete: Ref<ExprId>) -> bool {
    model
        .words(delete.file())
        .is(keyword(model, delete) + 1, "[")
}

pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>, findings: &mut Vec<Finding>) {
    let (model, file) = (editor.model, expr.file());
    let Expr { span, kind, .. } = &model[expr];
    if !matches!(kind, ExprKind::New { .. } | ExprKind::Delete(_)) || !applies(model, expr) {
        return;
    }
    let (words, at) = (model.words(file), keyword(model, expr));
    let place = Span::new(at + 1, words.skip(at + 1)).inside();
    let (object, edit) = match *kind {
        ExprKind::New {
            is_placed: true, ..
        } if !words.is(place.last(), "nothrow") => return,
        ExprKind::New {
            is_placed: true, ..
        } => (expr, editor.replace(file, place, "cuport::heap::place")),
        ExprKind::Delete(pointer) => {
            let function = match is_for_array(model, expr) {
                true => "cuport::heap::destroy_array(",
                false => "cuport::heap::destroy(",
            };
            let head = Span::new(span.start, model[expr.with(pointer)].span.start);
            let edit = editor.replace_with_blanks(file, head, function);
            (
                expr.with(pointer),
                edit.and_then(|()| editor.wrap(file, *span, "", ")")),
            )
        }
        _ => (
            expr,
            editor.wrap(file, Span::new(at, at + 1), "", " (cuport::heap::place)"),
        ),
    };
    editor.need(file, at, HEADER);
    let classes = model.classes_of(file, &model.type_of(object).element());
    let has_own = classes
        .into_iter()
        .flat_map(|it| model.ancestors(it))
        .any(|class| {
            let words = model.words(class.file());
            let is_own =
                |at: At| words.is(at, "operator") && matches!(words.text(at + 1), "new" | "delete");
            model[class].span.range().any(is_own)
        });
    let (message, help) = match edit {
        _ if has_own => (
            "this class has its own `new` or `delete`",
            "Call its allocator by name, and construct the object in place.",
        ),
        None => ("SYCL has no `new` and `delete` in device code", IN_PIECES),
        Some(()) => return,
    };
    findings.push(finding(
        model,
        file,
        at,
        Code::DeviceAllocation,
        message,
        help,
    ));
}
