//! Uses of shared memory that count on how NVIDIA's hardware works.

use super::{Effects, FnRef, Model, Ref, Storage};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

impl Model<'_> {
    /// The `__shared__` variable that an expression is, or is part of.
    fn shared_variable(&self, expr: Ref<ExprId>) -> Option<Ref<VariableId>> {
        match self.storage(expr) {
            Storage::Common(id) if self[id].qualifiers.any(Qualifiers::SHARED) => Some(id),
            _ => None,
        }
    }

    /// The source of `s[to[i]] = s[i]`, which reorders a shared array in place if the whole warp
    /// reads before it writes.
    pub fn reordered(&self, assignment: Ref<ExprId>) -> Option<ExprId> {
        let tree = self.tree(assignment.file());
        let ExprKind::Assign("=", target, source) = self[assignment].kind else {
            return None;
        };
        let (&ExprKind::Index(_, to), &ExprKind::Index(_, from)) =
            (&tree[target].kind, &tree[source].kind)
        else {
            return None;
        };
        let array = self.shared_variable(assignment.with(target))?;
        let mut indices = tree.subexpressions(to).chain(tree.subexpressions(from));
        let is_same = self.shared_variable(assignment.with(source)) == Some(array);
        (is_same && indices.any(|it| matches!(tree[it].kind, ExprKind::Index(..))))
            .then_some(source)
    }

    /// An unsigned index that may wrap, and so go backwards from a pointer into a shared array, as
    /// it does with NVIDIA's 32-bit addresses.
    pub fn backward_index(&self, element: Ref<ExprId>) -> Option<ExprId> {
        let tree = self.tree(element.file());
        let ExprKind::Index(pointer, index) = self[element].kind else {
            return None;
        };
        let mut pending = vec![index];
        let mut goes_back = false;
        while let Some(term) = pending.pop() {
            goes_back |= matches!(
                tree[term].kind,
                ExprKind::Binary("-", ..) | ExprKind::Unary("-" | "~", _)
            );
            if matches!(
                tree[term].kind,
                ExprKind::Binary("+" | "*", ..) | ExprKind::Paren(_)
            ) {
                pending.extend(tree.operands(term));
            }
        }
        let is_unsigned = self.type_of(element.with(index)).scalar() == Some(Scalar::UNSIGNED);
        (goes_back && is_unsigned && self.shared_offset(element.with(pointer)) == Some(true))
            .then_some(index)
    }

    /// If a pointer leads into shared memory, whether it may be past the start of its array.
    fn shared_offset(&self, pointer: Ref<ExprId>) -> Option<bool> {
        let tree = self.tree(pointer.file());
        let inner = |it: ExprId| deeper(|| self.shared_offset(pointer.with(it)));
        match tree[pointer.id].kind {
            _ if self.type_of(pointer).is_array() => self.shared_variable(pointer).map(|_| false),
            ExprKind::Local(id) => inner(tree[id].value.filter(|&it| it < pointer.id)?),
            ExprKind::Paren(it) | ExprKind::Cast(_, it) => inner(it),
            ExprKind::Binary("+", left, right) => {
                inner(left).or_else(|| inner(right)).map(|_| true)
            }
            ExprKind::Unary("&", element) => match self.storage(pointer.with(element)) {
                Storage::Behind(base) => inner(base).map(|_| true),
                _ => self.shared_variable(pointer.with(element)).map(|_| true),
            },
            _ => None,
        }
    }

    /// Whether a block-wide helper, such as a reduction, writes its shared memory before its first
    /// barrier and reads it after its last. A second call may then overtake the first one's readers.
    pub fn leaves_readers(&self, function: FnRef) -> bool {
        let tree = self.tree(function.file());
        let (waits, Some(body)) = (self.waits(function), self[function].body) else {
            return false;
        };
        let (Some(first), Some(last)) = (waits.first(), waits.last()) else {
            return false;
        };
        let own = |expr: ExprId| {
            let variable = self.shared_variable(function.with(expr));
            variable.filter(|it| {
                it.file() == function.file() && self[function].span.holds(self[*it].span.start)
            })
        };
        let target = |expr: ExprId| match tree[expr].kind {
            ExprKind::Assign(_, target, _) if tree[expr].span.end <= *first => own(target),
            _ => None,
        };
        let written: Vec<_> = tree.expressions_in(body).filter_map(target).collect();
        let is_read = |expr: ExprId| {
            tree[expr].span.start > *last && own(expr).is_some_and(|it| written.contains(&it))
        };
        let is_plain_wait = |it: StmtId| {
            matches!(tree[it].kind, StmtKind::Expr(_))
                && self.effects_in(function, it) == Effects::BARRIER
        };
        tree.expressions_in(body).any(is_read) && tree.children(body).any(is_plain_wait)
    }

    /// The functions that wait, and of which one call may follow another with no barrier between.
    pub fn called_again(&self, caller: FnRef) -> Vec<FnRef> {
        let (file, tree) = (caller.file(), self.tree(caller.file()));
        let calls = self.calls_of(caller).iter().map(|&it| self.call(it));
        let waits: Vec<_> = calls
            .filter(|it| self.call_effects(file, it).contains(Effects::BARRIER))
            .collect();
        let statements = self[caller]
            .body
            .into_iter()
            .flat_map(|body| tree.substatements(body));
        let is_loop = |it: &StmtId| matches!(tree[*it].kind, StmtKind::Loop(_));
        let loops: Vec<Span> = statements.filter(is_loop).map(|it| tree[it].span).collect();
        let mut again = Vec::new();
        for (index, call) in waits.iter().enumerate() {
            let around = loops.iter().rfind(|it| it.holds(call.span.start));
            let later = waits.get(index + 1);
            let wrapped = around.filter(|it| later.is_none_or(|next| !it.holds(next.span.start)));
            let first = wrapped.and_then(|it| waits.iter().find(|wait| it.holds(wait.span.start)));
            let is_next = |callee: &FnRef| match later {
                None if !self.is_kernel(caller) => true,
                _ => later.into_iter().chain(first).any(|next| {
                    self.closure(next.callees.functions.iter().copied())
                        .contains(callee)
                }),
            };
            again.extend(call.callees.functions.iter().copied().filter(is_next));
        }
        again
    }
}
