//! Calls through a pointer that the compiler works out: a `constexpr` one, or a template's parameter.

use rustc_hash::FxHashSet;

use super::{CallRef, FnRef, Form, Kind, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

impl Model<'_> {
    /// Adds the functions that such a call may reach to its callees, as guesses.
    pub(super) fn add_constant_targets(&mut self) {
        let is_open = |&id: &CallRef| self.is_through_constant(id);
        let calls = self.each_file(|file| Vec::from_iter(self.calls_in(file).filter(is_open)));
        if calls.iter().all(Vec::is_empty) {
            return;
        }
        let is_mention = |&id: &CallRef| self.call(id).form == Form::Mention;
        let mentions = Vec::from_iter(self.all_calls().filter(is_mention));
        let found = self.each_file(|file| {
            let targets = |&id: &CallRef| (id, self.constant_targets(id, &mentions));
            Vec::from_iter(calls[file].iter().map(targets))
        });
        for (id, targets) in found.into_iter().flatten() {
            let callees = &mut self.typed[id.file()].calls[id.id].callees;
            callees.is_guess |= !targets.is_empty();
            callees.add(targets);
        }
    }

    /// Whether a call goes through such a pointer, and its type does not tell the function.
    fn is_through_constant(&self, id: CallRef) -> bool {
        let call = self.call(id);
        let is_open = || {
            let types = self.possible(id.file(), &call.receiver);
            (types.iter()).any(|it| matches!(it.kind, Kind::Pointer | Kind::Unknown))
        };
        call.form == Form::Object
            && !call.is_launch
            && is_open()
            && self.is_through_pointer(id).is_none()
    }

    fn constant_targets(&self, id: CallRef, all: &[CallRef]) -> Vec<FnRef> {
        let call = self.call(id);
        let variable = (call.object).and_then(|it| self.variable_of(self.bare_callee(id.with(it))));
        let is_near = |it: &CallRef| self.index.related(id.file()).holds(it.file());
        let mentions = (variable.and_then(|it| self.mentions_behind(it)))
            .unwrap_or_else(|| all.iter().copied().filter(is_near).collect());
        let named = mentions
            .iter()
            .flat_map(|&it| &self.call(it).callees.functions);
        let fits = |it: &FnRef| {
            self.qualifiers(*it).any(Qualifiers::DEVICE) && self.takes(*it, call.arguments.len())
        };
        named.copied().filter(fits).collect()
    }

    /// The mentions that a constant's value comes from. None if a template's argument may be it.
    fn mentions_behind(&self, variable: Ref<VariableId>) -> Option<Vec<CallRef>> {
        let value_of = |it: Ref<VariableId>| {
            let value = self[it]
                .value
                .filter(|_| self[it].says.contains(Says::CONSTEXPR))?;
            Some((it.file(), self[it.with(value)].span))
        };
        let (mut pending, mut mentions) = (vec![value_of(variable)?], Vec::new());
        let mut seen = FxHashSet::default();
        while let Some((file, span)) = pending.pop() {
            if !seen.insert((file, span.start)) {
                continue;
            }
            let inside = |at: Span| span.holds(at.start);
            for id in self.calls_in(file).filter(|&it| inside(self.call(it).span)) {
                match self.call(id) {
                    call if call.form == Form::Mention => mentions.push(id),
                    call => {
                        let callees = call.callees.functions.iter();
                        pending.extend(callees.map(|&it| (it.file(), self[it].span)))
                    }
                }
            }
            let expressions = self
                .expressions_in(file)
                .filter(|&it| inside(self[it].span));
            pending.extend(expressions.filter_map(|it| value_of(self.variable_of(it)?)));
        }
        (!mentions.is_empty()).then_some(mentions)
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    const FUNCTIONS: &str = "__device__ int one(int) { return 1; }
        __device__ int two(int) { return 2; }
        __device__ int three(int) { return 3; }
        typedef int (*Step)(int); constexpr Step second = two;
        constexpr __device__ Step pick(int i) { return i ? one : second; }";

    fn lines(rest: &str) -> Vec<usize> {
        with_model(&format!("{FUNCTIONS} {rest}"), |it| it.callee_lines("f(0)"))
    }

    #[test]
    fn a_constant_reaches_the_functions_that_its_value_comes_from() {
        for ty in ["Step", "auto"] {
            let kernel = format!("__global__ void k() {{ constexpr {ty} f = pick(1); f(0); }}");
            assert_eq!(
                lines(&format!("constexpr Step third = three; {kernel}")),
                [1, 2]
            );
        }
    }

    #[test]
    fn a_template_reaches_what_its_argument_may_work_out_to() {
        let kernel = "template <Step f> __global__ void k() { f(0); }";
        let launching =
            |it: &str| lines(&format!("{kernel} void run() {{ k<{it}><<<1, 1>>>(); }}"));
        assert_eq!(launching("pick(1)"), [1, 2]);
        assert_eq!(launching("three"), [3]);
    }
}
