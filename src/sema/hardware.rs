//! Uses of shared memory that count on how NVIDIA's hardware works.

use super::{Call, Effects, FnRef, Model, Ref, Storage};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

impl<'a> Model<'a> {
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

    /// Whether an expression may count on its warp running in step, with no call that says so: a
    /// block's fence, or a use of volatile memory that may be shared.
    pub fn counts_on_steps(&self, expr: Ref<ExprId>) -> bool {
        let ty = self.type_of(expr);
        let is_fence = |call: &Call| call.name == "__threadfence_block";
        let may_be_shared = || match self.storage(expr) {
            Storage::Private(_) | Storage::None => false,
            Storage::Common(_) => self.shared_variable(expr).is_some(),
            Storage::Behind(pointer) => !self.comes_from_launch(expr.with(pointer)),
            Storage::Object => true,
        };
        (ty.is_volatile && ty.depth == 0 && may_be_shared())
            || self.call_of(expr).is_some_and(is_fence)
    }

    /// Whether a pointer was worked out from a kernel's parameter.
    fn comes_from_launch(&self, pointer: Ref<ExprId>) -> bool {
        let tree = self.tree(pointer.file());
        let inner = |it: ExprId| deeper(|| self.comes_from_launch(pointer.with(it)));
        match tree[pointer.id].kind {
            ExprKind::Local(id) if tree[id].role == Role::Parameter => self
                .functions_in(pointer.file())
                .any(|it| self[it].list.holds(tree[id].span.start) && self.is_kernel(it)),
            ExprKind::Local(id) => tree[id]
                .value
                .is_some_and(|it| it < pointer.id && inner(it)),
            ExprKind::Paren(it) | ExprKind::Cast(_, it) | ExprKind::Binary("+", it, _) => {
                self.type_of(pointer.with(it)).depth > 0 && inner(it)
            }
            _ => false,
        }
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
        let Some(body) = self[function].body else {
            return false;
        };
        let inside = || self.expressions_within(function.file(), tree[body].span);
        if !inside().any(|it| self.shared_variable(function.with(it)).is_some()) {
            return false;
        }
        // A lambda's barriers count where they are written, and not again where it is called.
        let lambdas = inside().filter_map(|it| match tree[it].kind {
            ExprKind::Lambda(id) => Some(function.with(id)),
            _ => None,
        });
        let parts: Vec<FnRef> = lambdas.chain([function]).collect();
        let calls = parts
            .iter()
            .flat_map(|&it| self.calls_of(it))
            .map(|&it| self.call(it));
        let leading = if parts.len() > 1 {
            self.leading_to(parts.iter().copied())
        } else {
            Default::default()
        };
        let is_lambda_call = |call: &&Call<'a>| {
            !leading.is_empty() && self.candidates(call).any(|it| leading.contains(&it))
        };
        let repeated: Vec<At> = calls
            .filter(is_lambda_call)
            .map(|it| it.span.last())
            .collect();
        let waits = || {
            parts
                .iter()
                .flat_map(|&it| self.waits(it))
                .filter(|it| !repeated.contains(it))
        };
        let (Some(first), Some(last)) = (waits().min(), waits().max()) else {
            return false;
        };
        let own = |expr: ExprId| {
            let variable = self.shared_variable(function.with(expr));
            variable.filter(|it| {
                it.file() == function.file() && self[function].span.holds(self[*it].span.start)
            })
        };
        let target = |expr: ExprId| match tree[expr].kind {
            ExprKind::Assign(_, target, _) if tree[expr].span.end <= first => own(target),
            _ => None,
        };
        let written: Vec<_> = inside().filter_map(target).collect();
        let is_read = |expr: ExprId| {
            tree[expr].span.start > last && own(expr).is_some_and(|it| written.contains(&it))
        };
        inside().any(is_read) && self.always_waits(function, body, 0)
    }

    /// Whether a statement holds a barrier that is under no condition.
    fn always_waits(&self, function: FnRef, statement: StmtId, depth: usize) -> bool {
        let (file, tree) = (function.file(), self.tree(function.file()));
        let inner = |it: StmtId| deeper(|| self.always_waits(function, it, depth));
        let callee_waits = |&it: &FnRef| {
            self[it]
                .body
                .is_some_and(|body| self.always_waits(it, body, depth + 1))
        };
        match tree[statement].kind {
            StmtKind::Block(ref all) => all.iter().copied().any(inner),
            StmtKind::Loop(Loop {
                form: LoopForm::Do,
                body,
                ..
            }) => inner(body),
            StmtKind::If {
                condition, then, ..
            } => {
                self.resolver(file, tree[condition].scope)
                    .value_of(condition)
                    .is_some_and(|it| it != 0)
                    && inner(then)
            }
            StmtKind::Expr(_) | StmtKind::Declare(_) if depth < 8 => self
                .calls_within(function, tree[statement].span)
                .filter(|it| self.call_waits(file, it))
                .any(|call| call.callees.functions.iter().all(callee_waits)),
            _ => false,
        }
    }

    /// Whether one call of a function that waits may follow another with no barrier between.
    pub fn is_called_again(&self, function: FnRef) -> bool {
        let leading = self.leading_to([function]);
        let leads = |call: &Call<'a>| self.candidates(call).any(|it| leading.contains(&it));
        leading
            .iter()
            .any(|&it| self.calls_again(it, function, &leads))
    }

    fn calls_again(&self, caller: FnRef, callee: FnRef, leads: &dyn Fn(&Call<'a>) -> bool) -> bool {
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
        let mut own = waits
            .iter()
            .enumerate()
            .filter(|(_, call)| self.candidates(call).any(|it| it == callee));
        own.any(|(index, call)| {
            let around = loops.iter().rfind(|it| it.holds(call.span.start));
            let later = waits.get(index + 1);
            let wrapped = around.filter(|it| later.is_none_or(|next| !it.holds(next.span.start)));
            let first = wrapped.and_then(|it| waits.iter().find(|wait| it.holds(wait.span.start)));
            match later {
                None if !self.is_kernel(caller) => true,
                _ => later.into_iter().chain(first).any(|next| leads(next)),
            }
        })
    }
}
