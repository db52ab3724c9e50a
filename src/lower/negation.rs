//! Negated floating-point numbers that may be kept across a barrier. Intel's CPU runtime takes such
//! a number, and what is computed from it alone, to be the same in all threads.

use rustc_hash::FxHashMap;

use super::editor::Editor;
use crate::edit::Part;
use crate::sema::{FnRef, Model, Ref, Ty};
use crate::syntax::ast::{At, ExprId, ExprKind, Role, Says, Scalar, Span, StmtKind, Variable};

const HEADER: &str = "cuport/negated.hpp";

/// For each function, the position up to which a barrier may follow its code.
#[derive(Default)]
pub struct Plan(FxHashMap<FnRef, At>);

impl Plan {
    pub fn new(model: &Model) -> Self {
        let spans = model.each_file(|file| {
            let functions = model.functions_in(file);
            Vec::from_iter(functions.filter_map(|it| Some((it, before_last_barrier(model, it)?))))
        });
        let spans = spans.concat();
        let calls = spans
            .iter()
            .flat_map(|&(it, early)| model.calls_within(it, early));
        let helpers = model.candidates_of_all(calls);
        let mut ends = FxHashMap::from_iter(spans.iter().map(|&(it, early)| (it, early.end)));
        ends.extend(model.closure(helpers).into_iter().map(|it| (it, At::MAX)));
        Plan(ends)
    }

    /// `-x`, and a product with -1, of which the compiler makes the same.
    pub fn rewrite(&self, editor: &mut Editor, expr: Ref<ExprId>) -> Option<()> {
        let (model, file) = (editor.model, expr.file());
        let (tree, span) = (model.tree(file), model[expr].span);
        let minus_one = |it: ExprId| is_minus_one(model, expr.with(it));
        let (operand, factor) = match tree[expr.id].kind {
            ExprKind::Unary("-", operand) => (operand, None),
            ExprKind::Binary("*", left, right) if minus_one(left) => (right, Some(left)),
            ExprKind::Binary("*" | "/", left, right)
            | ExprKind::Assign("*=" | "/=", left, right)
                if minus_one(right) =>
            {
                (left, Some(right))
            }
            _ => return None,
        };
        let end = *self.0.get(&expr.with(tree.function_of(expr.id)?))?;
        if span.start >= end || !model.is_device_code(expr) {
            return None;
        }
        let types = model.possible(file, model.type_of(expr.with(operand)));
        let is_floating = |ty: &Ty| matches!(ty.scalar(), Some(Scalar::Float | Scalar::Double));
        let is_open = |ty: &Ty| ty.depth == 0 && ty.is_open();
        let mut parts = tree.subexpressions(operand);
        if !types.iter().any(|it| is_floating(it) || is_open(it))
            || !parts.any(|it| is_computed(model, expr.with(it)))
        {
            return None;
        }
        let Some(factor) = factor.map(|it| expr.with(tree.without_parentheses(it))) else {
            return negate(editor, expr, operand);
        };
        match tree[factor.id].kind {
            ExprKind::Unary(_, one) if is_floating(model.type_of(factor)) => {
                negate(editor, factor, one)
            }
            // A whole -1 is converted, so it may as well be a float.
            _ if types.iter().all(is_floating) => {
                let call = vec![Part::from("cuport::negated(1.0f)")];
                editor.rebuild(file, model[factor].span, call)?;
                editor.need(file, span.start, HEADER);
                Some(())
            }
            _ => None,
        }
    }
}

fn negate(editor: &mut Editor, expr: Ref<ExprId>, operand: ExprId) -> Option<()> {
    let (model, file) = (editor.model, expr.file());
    let (tree, span) = (model.tree(file), model[expr].span);
    let inner = editor.keep(file, tree[tree.without_parentheses(operand)].span, span);
    let inner = inner.filter(|_| !is_sequence(model, expr.with(operand)));
    let inner = inner.or_else(|| editor.keep(file, tree[operand].span, span))?;
    let call = vec![Part::from("cuport::negated("), inner, Part::from(")")];
    editor.rebuild(file, span, call)?;
    editor.need(file, span.start, HEADER);
    Some(())
}

fn is_minus_one(model: &Model, expr: Ref<ExprId>) -> bool {
    let tree = model.tree(expr.file());
    let ExprKind::Unary("-", one) = tree[tree.without_parentheses(expr.id)].kind else {
        return false;
    };
    let text = model.words(expr.file()).text(tree[one].span.start);
    matches!(tree[one].kind, ExprKind::Literal)
        && text.trim_end_matches(['f', 'F']).parse() == Ok(1.0)
}

/// A function's code up to its last barrier, or to the end of a loop around that.
fn before_last_barrier(model: &Model, function: FnRef) -> Option<Span> {
    let last = *model.waits(function).last()?;
    let (tree, body) = (model.tree(function.file()), model[function].body?);
    let holders = (tree.substatements(body).map(|it| &tree[it])).filter(|it| {
        it.span.holds(last) && !matches!(it.kind, StmtKind::Block(_) | StmtKind::If { .. })
    });
    let end = holders.map(|it| it.span.end).max().unwrap_or(last);
    Some(Span::new(tree[body].span.start, end))
}

/// Whether a part of an operand may differ from thread to thread.
fn is_computed(model: &Model, part: Ref<ExprId>) -> bool {
    let is_variable = |it: &Variable| it.role != Role::Global && !it.says.contains(Says::CONSTEXPR);
    matches!(
        model[part].kind,
        ExprKind::Member { .. } | ExprKind::Index(..)
    ) || model
        .variable_of(part)
        .is_some_and(|it| is_variable(&model[it]))
}

/// Whether an operand needs its brackets as an argument too.
fn is_sequence(model: &Model, operand: Ref<ExprId>) -> bool {
    let tree = model.tree(operand.file());
    matches!(
        tree[tree.without_parentheses(operand.id)].kind,
        ExprKind::Binary(",", ..)
    )
}
