//! Loops in which a thread waits for another to change memory. Only NVIDIA's GPUs promise that the
//! other one runs meanwhile.

use rustc_hash::FxHashSet;

use super::Finding;
use crate::diagnostic::Code;
use crate::sema::language::{Atomic, atomic_operation};
use crate::sema::{Effects, FnRef, Model, Storage};
use crate::source::Target;
use crate::syntax::ast::*;

pub fn check(model: &Model, file: usize) -> Vec<Finding> {
    let (tree, mut findings) = (model.tree(file), Vec::new());
    for function in model
        .functions_in(file)
        .filter(|&it| model.effects(it).contains(Effects::POLLS))
    {
        let statements = model[function]
            .body
            .into_iter()
            .flat_map(|body| tree.substatements(body));
        for statement in statements.filter(|&it| model.words(file).on_device(tree[it].span.start)) {
            let Some(is_lock) =
                Repetition::of(model, function, statement).and_then(|it| it.spins())
            else {
                continue;
            };
            let (place, is_crowded) = (
                model.site(file, tree[statement].span.start),
                model.is_crowded(function.with(statement)),
            );
            let lock_help = "Do the guarded work, and release the lock, inside the loop.";
            findings.push(match (model.inputs.rules.target, is_lock) {
                // Whoever holds a lock is running, unless it is a lane of the same warp.
                (_, true) if !is_crowded => continue,
                (Target::Hip, true) => Finding::new(place, Code::WavefrontLock, "this loop may never end if two threads of a block want the lock", lock_help),
                (Target::Hip, false) => continue,
                // Then it waits for the host or another kernel, and they do run meanwhile.
                (Target::Sycl, false) if model.runs_in_one_thread(function) => continue,
                (Target::Sycl, true) => {
                    let message = "threads of one warp spin on a lock here, which hangs on CPUs, and on Intel's and AMD's GPUs";
                    Finding::new(place, Code::SpinWait, message, lock_help)
                }
                (Target::Sycl, false) => Finding::new(
                    place,
                    Code::SpinWait,
                    "a thread spins here until another writes, which can hang on CPUs and Intel GPUs",
                    "Wait at a barrier, or end the kernel here and go on in a second one.",
                ),
            });
        }
    }
    findings
}

struct Repetition<'m, 'a> {
    model: &'m Model<'a>,
    function: FnRef,
    tree: &'m Tree,
    statement: StmtId,
    repetition: Loop,
    /// Every expression that each round may work out.
    expressions: Vec<ExprId>,
}

impl<'m, 'a> Repetition<'m, 'a> {
    fn of(model: &'m Model<'a>, function: FnRef, statement: StmtId) -> Option<Self> {
        let tree = model.tree(function.file());
        let StmtKind::Loop(repetition) = tree[statement].kind else {
            return None;
        };
        let head = tree
            .own_expressions(statement)
            .into_iter()
            .flat_map(|it| tree.subexpressions(it));
        let expressions = head.chain(tree.expressions_in(repetition.body)).collect();
        (repetition.form != LoopForm::Range).then_some(Repetition {
            model,
            function,
            tree,
            statement,
            repetition,
            expressions,
        })
    }

    /// If only another thread's write can end the loop, whether that is the release of a lock.
    fn spins(&self) -> Option<bool> {
        let effects = self.model.effects_in(self.function, self.statement);
        if !effects.contains(Effects::POLLS)
            || effects.intersects(Effects::BARRIER | Effects::RETRIES)
        {
            return None;
        }
        // A loop that moves on to other memory, or counts its tries, gets somewhere by itself.
        let carried = self.flowing(|it| self.is_carried(it));
        let is_fixed = |&poll: &ExprId| {
            self.is_poll(poll)
                && !self
                    .tree
                    .subexpressions(poll)
                    .any(|it| self.reads(it, &carried))
        };
        let polls: Vec<ExprId> = self.expressions.iter().copied().filter(is_fixed).collect();
        let is_operand = |poll: ExprId| {
            self.expressions.iter().any(|&it| {
                it > poll && self.is_poll(it) && self.tree.subexpressions(it).any(|it| it == poll)
            })
        };
        let polls: Vec<ExprId> = polls.into_iter().filter(|&it| !is_operand(it)).collect();
        let polled = self.flowing(|it| polls.contains(&it));
        let depends = |test: &ExprId| {
            self.sources(*test)
                .any(|it| polls.contains(&it) || self.reads(it, &polled))
        };
        let counts = |test: &ExprId| {
            self.sources(*test)
                .any(|it| self.is_counter(it) && !self.reads(it, &polled))
        };
        let reads_time = |it: ExprId| {
            self.model
                .effects_of(self.function.with(it))
                .contains(Effects::CLOCK)
        };
        let timed = self.flowing(reads_time);
        let times_out = |test: &ExprId| {
            self.sources(*test)
                .any(|it| reads_time(it) || self.reads(it, &timed))
        };
        let tests = self.exit_tests();
        let is_released = polls.iter().any(|&poll| {
            self.expressions
                .iter()
                .any(|&it| it != poll && self.releases(it, poll))
        });
        (tests.iter().any(depends)
            && !tests.iter().any(|it| counts(it) || times_out(it))
            && !is_released)
            .then(|| polls.iter().all(|&it| self.takes_lock(it)))
    }

    fn is_poll(&self, expr: ExprId) -> bool {
        let expr = self.function.with(expr);
        match self.model.call_of(expr) {
            Some(call) => {
                let effects = self.model.call_effects(expr.file(), call);
                // A function that also stores, such as a generator's step, gets somewhere by itself.
                effects.contains(Effects::POLLS)
                    && (!effects.contains(Effects::STORES) || self.takes_lock(expr.id))
                    && self.model.type_of(expr).scalar() != Some(Scalar::Void)
            }
            None => {
                let is_target = |it: &ExprId| matches!(self.tree[*it].kind, ExprKind::Assign(_, target, _) if target == expr.id);
                self.model.own_effects(expr).contains(Effects::POLLS)
                    && self.target(expr.id).is_none()
                    && !self.expressions.iter().any(is_target)
                    || matches!(self.tree[expr.id].kind, ExprKind::Asm { .. })
                        && self.model.own_effects(expr).contains(Effects::POLLS)
            }
        }
    }

    /// Whether a poll swaps or exchanges, itself or in a function that it calls.
    fn takes_lock(&self, poll: ExprId) -> bool {
        let model = self.model;
        let takes = |call: &crate::sema::Call| {
            call.callees.is_outside
                && (matches!(atomic_operation(call.name), Atomic::Swap)
                    || call.name.to_lowercase().contains("exch"))
        };
        model.call_of(self.function.with(poll)).is_some_and(|call| {
            let inner = model.closure(call.callees.functions.iter().copied());
            takes(call)
                || inner
                    .iter()
                    .flat_map(|&it| model.calls_of(it))
                    .any(|&it| takes(model.call(it)))
        })
    }

    /// Whether an expression writes to what a lock's poll has taken.
    fn releases(&self, expr: ExprId, poll: ExprId) -> bool {
        let (model, tree) = (self.model, self.tree);
        let variables = |it: ExprId| {
            tree.subexpressions(it)
                .filter_map(|it| model.variable_of(self.function.with(it)))
        };
        let subject = |it: ExprId| match model.call_of(self.function.with(it)) {
            Some(call) => call.object.or(call.arguments.first().copied()).filter(|_| {
                model
                    .call_effects(self.function.file(), call)
                    .contains(Effects::WRITES)
            }),
            None => self.target(it).filter(|&it| {
                !matches!(model.storage(self.function.with(it)), Storage::Private(_))
            }),
        };
        self.takes_lock(poll)
            && subject(poll)
                .zip(subject(expr))
                .is_some_and(|(lock, other)| variables(lock).eq(variables(other)))
    }

    fn target(&self, expr: ExprId) -> Option<ExprId> {
        match self.tree[expr].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Unary("++" | "--", target) => Some(target),
            _ => None,
        }
    }

    /// The private variables that an expression writes.
    fn written(&self, expr: ExprId) -> impl Iterator<Item = VariableId> + '_ {
        let outputs = match &self.tree[expr].kind {
            ExprKind::Asm { operands, outputs } => &operands[..*outputs as usize],
            _ => &[],
        };
        self.target(expr)
            .into_iter()
            .chain(outputs.iter().copied())
            .filter_map(|it| match self.model.storage(self.function.with(it)) {
                Storage::Private(id) => Some(id),
                _ => None,
            })
    }

    fn reads(&self, expr: ExprId, variables: &FxHashSet<VariableId>) -> bool {
        matches!(self.tree[expr].kind, ExprKind::Local(id) if variables.contains(&id))
    }

    /// Whether an expression is a variable that one round leaves for the next.
    fn is_carried(&self, expr: ExprId) -> bool {
        let ExprKind::Local(id) = self.tree[expr].kind else {
            return false;
        };
        // One that an inner `for` starts anew is as good as declared there.
        let starts = |it: StmtId| match self.tree[it].kind {
            StmtKind::Loop(Loop {
                init: Some(init), ..
            }) => self
                .tree
                .expressions_in(init)
                .any(|it| self.written(it).any(|it| it == id)),
            _ => false,
        };
        let is_inside = self.tree[self.repetition.body]
            .span
            .holds(self.tree[id].span.start);
        let is_output = |it: &ExprId| matches!(self.tree[*it].kind, ExprKind::Asm { .. });
        !is_inside
            && self
                .expressions
                .iter()
                .filter(|it| !is_output(it))
                .any(|&it| self.written(it).any(|it| it == id))
            && !self.tree.substatements(self.repetition.body).any(starts)
    }

    fn is_counter(&self, expr: ExprId) -> bool {
        let steps = |&it: &ExprId| {
            let is_step = !matches!(
                self.tree[it].kind,
                ExprKind::Assign("=" | "|=" | "&=", ..) | ExprKind::Asm { .. }
            );
            is_step
                && self
                    .written(it)
                    .any(|id| matches!(self.tree[expr].kind, ExprKind::Local(own) if own == id))
        };
        self.is_carried(expr) && self.expressions.iter().any(steps)
    }

    /// What a value is made of. What a poll is given does not come out of it.
    fn sources(&self, value: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        let mut pending = vec![value];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self.tree.operands(next).filter(|_| !self.is_poll(next)));
            Some(next)
        })
    }

    /// The variables that get their values from some expressions, or by a test of them.
    fn flowing(&self, is_source: impl Fn(ExprId) -> bool) -> FxHashSet<VariableId> {
        let mut flows: Vec<(VariableId, Vec<ExprId>)> = Vec::new();
        for statement in self
            .tree
            .substatements(self.statement)
            .filter(|&it| Some(it) != self.repetition.init)
        {
            let tests = self.tests_around(statement);
            let with = |value: ExprId| [&[value], &tests[..]].concat();
            if let StmtKind::Declare(all) = &self.tree[statement].kind {
                flows.extend(
                    all.iter()
                        .filter_map(|&id| Some((id, vec![self.tree[id].value?]))),
                );
            }
            for expr in self
                .tree
                .own_expressions(statement)
                .into_iter()
                .flat_map(|it| self.tree.subexpressions(it))
            {
                flows.extend(self.written(expr).map(|id| (id, with(expr))));
            }
        }
        let mut found = FxHashSet::default();
        loop {
            let flows_in = |values: &[ExprId]| {
                values
                    .iter()
                    .flat_map(|&it| self.sources(it))
                    .any(|it| is_source(it) || self.reads(it, &found))
            };
            match flows
                .iter()
                .find(|it| !found.contains(&it.0) && flows_in(&it.1))
            {
                Some(&(id, _)) => found.insert(id),
                None => return found,
            };
        }
    }

    /// The conditions in the loop's body that stand around a statement.
    fn tests_around(&self, statement: StmtId) -> Vec<ExprId> {
        let holds = |it: &StmtId| {
            *it != statement && self.tree[*it].span.holds(self.tree[statement].span.start)
        };
        let around = self.tree.substatements(self.repetition.body).filter(holds);
        let is_if = |it: &StmtId| matches!(self.tree[*it].kind, StmtKind::If { .. });
        around
            .filter(is_if)
            .flat_map(|it| self.tree.own_expressions(it))
            .collect()
    }

    /// The conditions that decide whether the loop ends.
    fn exit_tests(&self) -> Vec<ExprId> {
        let is_inner = |jump: StmtId| {
            let holds = |it: StmtId| {
                matches!(
                    self.tree[it].kind,
                    StmtKind::Loop(_) | StmtKind::Switch { .. }
                ) && self.tree[it].span.holds(self.tree[jump].span.start)
            };
            self.tree.substatements(self.repetition.body).any(holds)
        };
        let leaves = |it: &StmtId| match self.tree[*it].kind {
            StmtKind::Return(_) | StmtKind::Goto => true,
            StmtKind::Break => !is_inner(*it),
            _ => false,
        };
        let jumps = self.tree.substatements(self.repetition.body).filter(leaves);
        jumps
            .flat_map(|it| self.tests_around(it))
            .chain(self.repetition.condition)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    fn spins(body: &str) -> bool {
        with_model(
            &format!("__global__ void k(int *p, volatile int *flag) {{ {body} }}"),
            |model| !super::check(model, 0).is_empty(),
        )
    }

    #[test]
    fn a_loop_that_only_another_thread_can_end_spins() {
        for body in [
            "while (*flag == 0) {}",
            "int seen; do { seen = atomicAdd(p, 0); } while (!seen);",
            "while (atomicCAS(p, 0, 1) != 0) {} p[1]++; atomicExch(p, 0);",
        ] {
            assert!(spins(body), "{body}");
        }
    }

    #[test]
    fn a_kernel_of_one_thread_waits_for_none_of_its_own() {
        let spins = |launches: &str| {
            let kernel =
                "const int one = 1; __global__ void k(volatile int *flag) { while (!*flag) {} }";
            with_model(
                &format!("{kernel} void f(int n) {{ {launches} }}"),
                |model| !super::check(model, 0).is_empty(),
            )
        };
        assert!(!spins("k<<<1, one, 0, 0>>>(0);"));
        for launches in [
            "k<<<2, 1>>>(0);",
            "k<<<1, 1>>>(0); k<<<1, n>>>(0);",
            "k<<<1, 1>>>(0); g(k);",
        ] {
            assert!(spins(launches), "{launches}");
        }
    }

    #[test]
    fn a_loop_that_gets_somewhere_by_itself_does_not() {
        for body in [
            "int old = *p, was; do { was = old; old = atomicCAS(p, was, was * 2); } while (old != was);",
            "long long now; do { now = clock64(); } while (now < 1000 && *flag == 0);",
            "for (int i = 0; atomicCAS(p + i, 0, 1) != 0; i++) {}",
            "for (bool done = false; !done;) if (atomicCAS(p, 0, 1) == 0) { done = true; atomicExch(p, 0); }",
            "if (threadIdx.x == 0) { while (atomicCAS(p, 0, 1) != 0) {} atomicExch(p, 0); }",
        ] {
            assert!(!spins(body), "{body}");
        }
    }
}
