//! Structs that device code copies without taking them apart, which LLVM does slowly for NVIDIA.

use rustc_hash::FxHashSet;

use super::editor::Editor;
use crate::sema::{FnRef, Model, Ref, Storage, Ty, library};
use crate::syntax::ast::*;

pub fn rewrite(editor: &mut Editor, function: FnRef) {
    let (model, file) = (editor.model, function.file());
    let Some(body) = model[function].body else {
        return;
    };
    if !model.runs_on_device(function) {
        return;
    }
    let (tree, mut copies) = (model.tree(file), Vec::new());
    let mut taken_apart = FxHashSet::default();
    for expr in tree.expressions_in(body) {
        match tree[expr].kind {
            ExprKind::Assign("=", to, from) => {
                let (to, ty) = (function.with(to), model.type_of(function.with(to)));
                copies.push((model.storage(to), is_recast(model, to), ty.clone(), from));
            }
            ExprKind::Member { object, .. } => {
                taken_apart.extend(private(model.storage(function.with(object))));
            }
            // A callee or an operator is taken to use the parts.
            _ if model.call_of(function.with(expr)).is_some() => {
                let passed = tree.operands(expr).map(|it| function.with(it));
                taken_apart.extend(passed.filter_map(|it| private(model.storage(it))));
            }
            _ => {}
        }
    }
    for statement in tree.substatements(body) {
        if let StmtKind::Declare(all) = &tree[statement].kind {
            let copy = |&it: &VariableId| {
                let value = tree[it].value.filter(|_| !tree[it].ty.is_reference())?;
                let ty = model.type_of_variable(function.with(it));
                Some((Storage::Private(it), false, ty, value))
            };
            copies.extend(all.iter().filter_map(copy));
        }
    }
    for (to, is_to_recast, ty, from) in copies {
        let from = function.with(from);
        let is_split = private(to).is_some_and(|it| taken_apart.contains(&it));
        // A cast on either side asks for one wide access, whatever a template makes of the type.
        let is_wide = is_to_recast || is_recast(model, from);
        let is_open = |ty: &Ty| ty.depth == 0 && ty.is_open();
        let is_moved = !is_split && (is_wide || is_in_memory(model, from));
        if is_object(model, from)
            && ty.kind == model.type_of(from).kind
            && (is_struct(model, file, &ty)
                || (is_wide && model.possible(file, &ty).iter().any(is_open)))
            && (model.holds_array(file, &ty) || is_moved)
            && (editor.wrap(file, model[from].span, "cuport::whole(", ")")).is_some()
        {
            editor.need(file, model[from].span.start, "cuport/whole.hpp");
        }
    }
}

fn private(storage: Storage) -> Option<VariableId> {
    match storage {
        Storage::Private(variable) => Some(variable),
        _ => None,
    }
}

/// Whether an expression names an object in device code, in a way that no other rewrite changes.
fn is_object(model: &Model, expr: Ref<ExprId>) -> bool {
    use ExprKind::*;
    let is_plain = matches!(
        model[expr].kind,
        Local(_) | Member { .. } | Index(..) | Unary("*", _)
    );
    // A field of a packed struct is less aligned than its type says.
    let is_packed = |part: ExprId| {
        model.variable_of(expr.with(part)).is_some_and(|it| {
            let facts = &model.inputs.facts[it.file()];
            let says = |word: &&str| facts.mentions(word);
            model[it].role == Role::Field && ["pack", "packed", "__packed__"].iter().any(says)
        })
    };
    is_plain
        && model.is_device_code(expr)
        && model.call_of(expr).is_none()
        && !(model.tree(expr.file()).subexpressions(expr.id)).any(is_packed)
}

/// Whether an object is reached through a cast, as in `*(T*)p` or `((T*)p)[i]`.
fn is_recast(model: &Model, expr: Ref<ExprId>) -> bool {
    let tree = model.tree(expr.file());
    let (ExprKind::Unary("*", pointer) | ExprKind::Index(pointer, _)) = tree[expr.id].kind else {
        return false;
    };
    matches!(
        tree[tree.without_parentheses(pointer)].kind,
        ExprKind::Cast(..)
    )
}

fn is_in_memory(model: &Model, expr: Ref<ExprId>) -> bool {
    matches!(model.storage(expr), Storage::Behind(_) | Storage::Common(_))
}

/// Whether a type may be a struct of more than 8 bytes that is copied as its bytes.
fn is_struct<'a>(model: &Model<'a>, file: usize, ty: &Ty<'a>) -> bool {
    let is_wide = |ty: &Ty| match (ty.library(), model.definition_of(file, ty)) {
        _ if ty.depth > 0 || ty.is_volatile => false,
        (Some(name), _) => library::vector(name).is_some_and(|(part, count)| match part {
            Scalar::Integer { bits, .. } => usize::from(bits) * count > 64,
            Scalar::Double => count > 1,
            _ => count > 2,
        }),
        (_, class) => class.is_some_and(|it| !model[it].is_enum),
    };
    model.possible(file, ty).iter().any(is_wide) && !model.copying_works(file, ty)
}
