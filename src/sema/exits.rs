//! Where the threads of a function wait for their block, and where only some of them go on.

use rustc_hash::FxHashMap;

use super::{Call, Effects, FnRef, Form, Model};
use crate::syntax::ast::*;

/// The effects for which a call must be made by all of a block's threads.
const WAITS: Effects = Effects::BARRIER.union(Effects::UNKNOWN);

/// A `return`, `break`, `continue` or `goto`.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The loop or `switch` that it leaves or goes on with.
    pub target: Option<StmtId>,
    /// Only some threads take it, and it skips a barrier.
    pub parts: bool,
}

/// The control flow of one function, as its barriers see it.
pub struct Exits<'m, 'a> {
    model: &'m Model<'a>,
    function: FnRef,
    waits: Vec<At>,
    pub jumps: FxHashMap<StmtId, Jump>,
    /// Where threads part before a barrier, in the order of the source.
    pub partings: Vec<At>,
    /// For each `if` whose threads part, whether a barrier follows it.
    pub splits: FxHashMap<StmtId, bool>,
}

#[derive(Clone, Copy, Default)]
struct Target {
    statement: Option<StmtId>,
    /// Since that statement began, a condition has differed.
    is_split: bool,
    /// A jump to it would skip a barrier.
    skips: bool,
}

/// What surrounds a statement, for each kind of jump.
#[derive(Clone, Copy, Default)]
struct Around {
    function: Target,
    breaks: Target,
    continues: Target,
}

impl Around {
    fn with(mut self, is_split: bool, skips: bool) -> Around {
        for target in [&mut self.function, &mut self.breaks, &mut self.continues] {
            target.is_split |= is_split;
            target.skips |= skips;
        }
        self
    }
}

impl<'a> Model<'a> {
    /// Whether all of a block's threads must make a call, or none.
    pub fn call_waits(&self, file: usize, call: &Call<'a>) -> bool {
        // A pointer, or a guess at an unknown callee, gets its own error or none.
        let is_doubtful =
            call.callees.is_indirect || call.callees.is_guess || call.callees.is_outside;
        self.call_effects(file, call)
            .intersects(if is_doubtful { Effects::BARRIER } else { WAITS })
    }

    /// Whether a statement comes to exactly one barrier, be it in what it calls.
    pub fn waits_once(&self, function: FnRef, statement: StmtId) -> bool {
        self.waits_once_within(function, statement, 8)
    }

    fn waits_once_within(&self, function: FnRef, statement: StmtId, depth: usize) -> bool {
        let (file, tree) = (function.file(), self.tree(function.file()));
        let is_straight = |it: StmtId| {
            matches!(
                tree[it].kind,
                StmtKind::Block(_) | StmtKind::Expr(_) | StmtKind::Declare(_)
            )
        };
        let mut calls = self
            .calls_within(function, tree[statement].span)
            .filter(|it| self.call_waits(file, it));
        let once = |it: FnRef| {
            self[it]
                .body
                .is_some_and(|body| self.waits_once_within(it, body, depth - 1))
        };
        depth > 0
            && tree.substatements(statement).all(is_straight)
            && match (calls.next(), calls.next()) {
                (Some(call), None) => self.candidates(call).all(once),
                (None, _) => matches!(tree[statement].kind, StmtKind::Expr(_)),
                _ => false,
            }
    }

    /// The positions at which a function waits for its block, sorted.
    pub fn waits(&self, function: FnRef) -> Vec<At> {
        let (file, tree) = (function.file(), self.tree(function.file()));
        let Some(body) = self[function]
            .body
            .filter(|_| self.effects(function).intersects(WAITS))
        else {
            return Vec::new();
        };
        let mut waits = Vec::new();
        for call in self
            .calls_of(function)
            .iter()
            .map(|&it| self.call(it))
            .filter(|it| self.call_waits(file, it))
        {
            waits.push(call.span.last());
            if call.form == Form::Destroy && call.variable.is_some() {
                let holds = |it: &StmtId| {
                    matches!(tree[*it].kind, StmtKind::Block(_))
                        && tree[*it].span.holds(call.span.start)
                };
                waits.extend(
                    tree.substatements(body)
                        .filter(holds)
                        .last()
                        .map(|it| tree[it].span.last()),
                );
            }
        }
        let is_barrier = |it: &ExprId| {
            matches!(tree[*it].kind, ExprKind::Asm { .. })
                && self.is_device_code(function.with(*it))
                && self
                    .effects_of(function.with(*it))
                    .contains(Effects::BARRIER)
        };
        waits.extend(
            tree.expressions_in(body)
                .filter(is_barrier)
                .map(|it| tree[it].span.last()),
        );
        waits.sort_unstable();
        waits
    }
}

impl<'m, 'a> Exits<'m, 'a> {
    pub fn of(model: &'m Model<'a>, function: FnRef) -> Self {
        let mut exits = Exits {
            model,
            function,
            waits: model.waits(function),
            jumps: FxHashMap::default(),
            partings: Vec::new(),
            splits: FxHashMap::default(),
        };
        model[function]
            .body
            .iter()
            .for_each(|&body| exits.visit(body, Around::default()));
        exits
    }

    pub fn waits_in(&self, span: Span) -> bool {
        self.first_wait(span).is_some()
    }

    pub fn first_wait(&self, span: Span) -> Option<At> {
        let first = self.waits.partition_point(|&at| at < span.start);
        self.waits.get(first).copied().filter(|&at| at < span.end)
    }

    /// Whether the threads that run an `if`, a `switch` or a loop may go different ways.
    pub fn differs(&self, statement: StmtId) -> bool {
        let tree = self.model.tree(self.function.file());
        let condition = match tree[statement].kind {
            StmtKind::If {
                condition,
                is_constexpr: false,
                ..
            }
            | StmtKind::Switch { condition, .. } => Some(condition),
            StmtKind::Loop(Loop {
                form: LoopForm::Range,
                init,
                ..
            }) => init.and_then(|it| tree.own_expressions(it).pop()),
            StmtKind::Loop(Loop { condition, .. }) => condition,
            _ => None,
        };
        condition.is_some_and(|it| self.model.varies(self.function.with(it)).differs())
    }

    /// Whether only some threads take a `break` or `continue` of the loop around a statement.
    fn breaks_apart(&self, statement: StmtId, is_split: bool, in_switch: bool) -> bool {
        let tree = self.model.tree(self.function.file());
        let is_split = is_split || self.differs(statement);
        let inner = |in_switch| {
            tree.children(statement)
                .any(|it| deeper(|| self.breaks_apart(it, is_split, in_switch)))
        };
        match tree[statement].kind {
            StmtKind::Break => is_split && !in_switch,
            StmtKind::Continue => is_split,
            StmtKind::Loop(_) => false,
            StmtKind::Switch { .. } => inner(true),
            _ => inner(in_switch),
        }
    }

    fn visit(&mut self, statement: StmtId, around: Around) {
        let (model, file) = (self.model, self.function.file());
        let (tree, Stmt { span, kind }) = (model.tree(file), &model[self.function.with(statement)]);
        if !model.words(file).on_device(span.start) {
            return;
        }
        let (differs, waits) = (self.differs(statement), self.waits_in(*span));
        let mut inner = around.with(differs, false);
        let own = Target {
            statement: Some(statement),
            ..Target::default()
        };
        match kind {
            StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue | StmtKind::Goto => {
                let mut target = match kind {
                    StmtKind::Break => around.breaks,
                    StmtKind::Continue => around.continues,
                    _ => around.function,
                };
                if matches!(kind, StmtKind::Goto) {
                    target.skips = self.goto_skips(statement);
                }
                let parts = target.is_split && target.skips;
                self.partings.extend(parts.then_some(span.start));
                self.jumps.insert(
                    statement,
                    Jump {
                        target: target.statement,
                        parts,
                    },
                );
            }
            StmtKind::Loop(repetition) => {
                inner = inner.with(self.breaks_apart(repetition.body, false, false), waits);
                inner.breaks = Target {
                    skips: waits,
                    ..own
                };
                inner.continues = own;
            }
            StmtKind::Switch { .. } => {
                inner.breaks = Target {
                    skips: waits,
                    ..own
                }
            }
            _ => {}
        }
        let in_arms = tree.children(statement).next_back().is_some_and(|last| {
            let first = tree
                .children(statement)
                .find(|it| !matches!(kind, StmtKind::If { init: Some(init), .. } if init == it));
            self.waits_in(Span::new(tree[first.unwrap_or(last)].span.start, span.end))
        });
        if differs && (in_arms || (waits && matches!(kind, StmtKind::Loop(_)))) {
            self.partings.push(span.start);
            self.splits.insert(statement, around.function.skips);
        }
        for expr in tree
            .own_expressions(statement)
            .into_iter()
            .filter(|_| waits)
            .flat_map(|it| tree.subexpressions(it))
        {
            if let ExprKind::Binary("&&" | "||", test, _) | ExprKind::Conditional(test, ..) =
                tree[expr].kind
                && model.varies(self.function.with(test)).differs()
                && self.waits_in(Span::new(tree[test].span.end, tree[expr].span.end))
            {
                self.partings.push(tree[test].span.end);
            }
        }
        for child in tree.children(statement) {
            let is_followed = matches!(kind, StmtKind::Block(_))
                && self.waits_in(Span::new(tree[child].span.end, span.end));
            deeper(|| self.visit(child, inner.with(false, is_followed)));
        }
    }

    pub fn label_of(&self, goto: StmtId) -> Option<StmtId> {
        let (words, tree) = (
            self.model.words(self.function.file()),
            self.model.tree(self.function.file()),
        );
        let name = words.text(tree[goto].span.start + 1);
        let is_label = |it: &StmtId| {
            matches!(tree[*it].kind, StmtKind::Label) && words.is(tree[*it].span.start, name)
        };
        tree.substatements(self.model[self.function].body?)
            .find(is_label)
    }

    /// Whether a barrier stands between a `goto` and its label.
    fn goto_skips(&self, goto: StmtId) -> bool {
        let start = |it: StmtId| self.model[self.function.with(it)].span.start;
        let (goto, label) = (start(goto), self.label_of(goto).map_or(At::MAX, start));
        self.waits_in(Span::new(label.min(goto), label.max(goto)))
    }
}

#[cfg(test)]
mod tests {
    use super::Exits;
    use crate::sema::testing::with_model;

    #[test]
    fn threads_part_only_where_some_of_them_skip_a_barrier() {
        for (body, partings) in [
            ("if (threadIdx.x > n) return; __syncthreads();", 1),
            ("if (blockIdx.x > n) return; __syncthreads();", 0),
            ("__syncthreads(); if (threadIdx.x > n) return;", 0),
            (
                "for (int i = 0; i < n; i++) { __syncthreads(); if (threadIdx.x > i) return; }",
                1,
            ),
            (
                "for (int i = 0; i < n; i++) { if (threadIdx.x > i) break; } __syncthreads();",
                0,
            ),
        ] {
            let count = |model: &crate::sema::Model| {
                Exits::of(model, model.function_named("k")).partings.len()
            };
            assert_eq!(
                with_model(&format!("__global__ void k(int n) {{ {body} }}"), count),
                partings,
                "{body}"
            );
        }
    }
}
