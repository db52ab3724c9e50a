//! Keeps a thread that returns before a barrier, which CUDA allows and neither language does.
//!
//! Such a thread clears a flag and goes on through the barriers. It skips all that reads or writes
//! memory, so the loops and branches around barriers must not depend on what it skips.

use rustc_hash::FxHashSet;

use crate::sema::{Effects, Exits, FnRef, Model};
use crate::syntax::ast::*;

/// How the statements of one kernel treat a thread that has left.
#[derive(Default)]
pub struct Plan {
    /// It skips these. Of a declaration it skips only the values.
    pub skipped: FxHashSet<StmtId>,
    /// These `return`s clear the flag.
    pub leaves: FxHashSet<StmtId>,
    /// No barrier follows, so it returns before this one.
    pub end: Option<StmtId>,
}

struct Planner<'m, 'a> {
    model: &'m Model<'a>,
    function: FnRef,
    tree: &'m Tree,
    exits: Exits<'m, 'a>,
    /// No thread has left before this word.
    first: At,
    plan: Plan,
    /// The variables that may be wrong in a thread that has left.
    stale: FxHashSet<VariableId>,
}

/// The error is the word at which threads part in a way that no plan mends.
pub fn plan(model: &Model, function: FnRef) -> Result<Option<Plan>, At> {
    let (exits, tree) = (Exits::of(model, function), model.tree(function.file()));
    let (Some(&first), Some(body)) = (exits.partings.iter().min(), model[function].body) else {
        return Ok(None);
    };
    let words = model.words(function.file());
    let is_other = |at: &&At| !words.is(**at, "return") || !model.is_kernel(function);
    if let Some(&at) = exits.partings.iter().find(is_other) {
        return Err(at);
    }
    let mut planner = Planner {
        model,
        function,
        tree,
        exits,
        first,
        plan: Plan::default(),
        stale: FxHashSet::default(),
    };
    let rest = |it: StmtId| Span::new(tree[it].span.start, tree[body].span.end);
    let (before, after): (Vec<_>, Vec<_>) = tree
        .children(body)
        .partition(|&it| planner.exits.waits_in(rest(it)));
    planner.plan.end = after.first().copied();
    // A loop carries stale values back to its start.
    loop {
        let count = planner.stale.len();
        planner.plan.skipped.clear();
        before
            .iter()
            .try_for_each(|&it| planner.visit(it, false))
            .ok_or(first)?;
        if planner.stale.len() == count {
            return Ok(Some(planner.plan));
        }
    }
}

impl Planner<'_, '_> {
    fn local(&self, expr: ExprId) -> Option<VariableId> {
        match self.tree[expr].kind {
            ExprKind::Local(id) => Some(id),
            _ => None,
        }
    }

    fn is_stale(&self, expr: ExprId) -> bool {
        let mut locals = self
            .tree
            .subexpressions(expr)
            .filter_map(|it| self.local(it));
        locals.any(|it| self.stale.contains(&it))
    }

    fn does(&self, expr: ExprId, effects: Effects) -> bool {
        self.model
            .effects_of(self.function.with(expr))
            .intersects(effects)
    }

    /// Marks what an expression may change.
    fn spoil(&mut self, expr: ExprId) {
        let (tree, model) = (self.tree, self.model);
        for part in tree.subexpressions(expr) {
            let is_own = || {
                model
                    .call_of(self.function.with(part))
                    .is_some_and(|it| !it.callees.functions.is_empty())
            };
            let targets: Vec<ExprId> = match tree[part].kind {
                ExprKind::Assign(_, target, _) | ExprKind::Unary("++" | "--" | "&", target) => {
                    vec![target]
                }
                _ if is_own() => tree.operands(part).collect(),
                _ => continue,
            };
            for mut target in targets {
                while let ExprKind::Index(inner, _)
                | ExprKind::Member { object: inner, .. }
                | ExprKind::Paren(inner)
                | ExprKind::Unary("*", inner) = tree[target].kind
                {
                    target = inner;
                }
                self.stale.extend(self.local(target));
            }
        }
    }

    /// `is_late` says that a loop around the statement holds a `return`.
    fn visit(&mut self, id: StmtId, is_late: bool) -> Option<()> {
        let (tree, Stmt { span, kind }) = (self.tree, &self.tree[id]);
        let own = tree.own_expressions(id);
        if span.end <= self.first && !is_late {
            // What a reference or a pointer names may be changed through it later.
            let aliases = matches!(kind, StmtKind::Declare(all) if all.iter().any(|&it| !tree[it].ty.layers.is_empty()));
            own.iter()
                .filter(|_| aliases)
                .for_each(|&it| self.spoil(it));
            return Some(());
        }
        if self.exits.waits_in(*span) {
            let is_barrier = |it: &ExprId| {
                self.model
                    .call_of(self.function.with(*it))
                    .is_some_and(|it| {
                        matches!(it.name, "__syncthreads" | "sync")
                            && it.callees.functions.is_empty()
                    })
            };
            let is_safe = |it: &ExprId| {
                !self.is_stale(*it)
                    && !self.does(*it, Effects::STORES | Effects::BARRIER | Effects::UNKNOWN)
            };
            return match kind {
                StmtKind::Expr(_) => own.iter().all(is_barrier).then_some(()),
                StmtKind::Block(_) | StmtKind::If { .. } | StmtKind::Loop(_)
                    if own.iter().all(is_safe) =>
                {
                    let is_late = is_late || matches!(kind, StmtKind::Loop(_));
                    let mut inner = tree.children(id);
                    inner.try_for_each(|it| deeper(|| self.visit(it, is_late)))?;
                    let init = match kind {
                        StmtKind::Loop(Loop { init, .. }) | StmtKind::If { init, .. } => *init,
                        _ => None,
                    };
                    init.is_none_or(|it| !self.plan.skipped.contains(&it))
                        .then_some(())
                }
                _ => None,
            };
        }
        let is_simple = matches!(kind, StmtKind::Declare(_) | StmtKind::Expr(_));
        if is_simple
            && !own
                .iter()
                .any(|&it| self.is_stale(it) || self.does(it, Effects::WORK | Effects::STORES))
        {
            return Some(());
        }
        self.plan.skipped.insert(id);
        if let StmtKind::Declare(all) = kind {
            self.stale.extend(all);
        }
        tree.expressions_in(id).for_each(|it| self.spoil(it));
        self.mark_tails(id);
        tree.substatements(id)
            .try_for_each(|it| match tree[it].kind {
                StmtKind::Return(_) => self.plan.leaves.contains(&it).then_some(()),
                StmtKind::Break | StmtKind::Continue => span
                    .holds(tree[self.exits.jumps.get(&it)?.target?].span.start)
                    .then_some(()),
                StmtKind::Goto => None,
                _ => Some(()),
            })
    }

    /// Finds the `return`s after which nothing more of a statement would run.
    fn mark_tails(&mut self, id: StmtId) {
        let tails = match self.tree[id].kind {
            StmtKind::Return(None) => return self.plan.leaves.extend([id]),
            StmtKind::Block(ref all) => [all.last().copied(), None],
            StmtKind::If {
                then, otherwise, ..
            } => [Some(then), otherwise],
            _ => return,
        };
        tails
            .into_iter()
            .flatten()
            .for_each(|it| deeper(|| self.mark_tails(it)));
    }
}
