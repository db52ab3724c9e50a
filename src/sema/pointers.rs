//! Device functions whose address is taken, and the calls that may go through such an address.

use super::{Call, CallRef, FnRef, Form, Kind, Model, Ref, Ty};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

impl<'a> Model<'a> {
    /// Finds the addresses, and adds their functions to the callees of calls through pointers.
    pub(super) fn add_addressed(&mut self) {
        let found = self.each_file(|file| {
            Vec::from_iter(self.calls_in(file).filter(|&it| self.takes_address(it)))
        });
        self.addresses = found.into_iter().flatten().collect();
        if self.addresses.is_empty() {
            return;
        }
        let found = self.each_file(|file| {
            let targets = |id: CallRef| {
                let mentions = self.addresses_for(id).into_iter();
                let all = mentions.flat_map(|it| self.call(it).callees.functions.clone());
                (id.id, Vec::from_iter(all))
            };
            Vec::from_iter(
                self.calls_in(file)
                    .map(targets)
                    .filter(|it| !it.1.is_empty()),
            )
        });
        for (typed, found) in self.typed.iter_mut().zip(found) {
            for (index, targets) in found {
                let callees = &mut typed.calls[index].callees;
                if callees.is_indirect || callees.is_guess {
                    callees.add(targets);
                }
            }
        }
    }

    /// The mentions of functions that give a device their address.
    pub fn addresses(&self) -> &[CallRef] {
        &self.addresses
    }

    /// The one of those that an expression is.
    pub fn address_at(&self, expr: Ref<ExprId>) -> Option<&Call<'a>> {
        let first = self.addresses.partition_point(|it| it.file() < expr.file());
        let in_file = self.addresses[first..]
            .iter()
            .take_while(|it| it.file() == expr.file());
        in_file
            .map(|&it| self.call(it))
            .find(|it| it.expr == Some(expr.id))
    }

    /// The variable in whose initial value a call stands.
    pub fn initialised_by(&self, id: CallRef) -> Option<&Variable> {
        let (tree, call) = (self.tree(id.file()), self.call(id));
        let holds = |it: &&Variable| {
            it.value
                .is_some_and(|value| tree[value].span.holds(call.span.start))
        };
        tree.variables.iter().rfind(holds)
    }

    /// Whether the compiler follows the pointer in a variable by itself.
    fn is_followed(&self, variable: &Variable) -> bool {
        variable.says.contains(Says::CONSTEXPR) && variable.ty.layers.last() != Some(&Layer::Array)
    }

    fn takes_address(&self, id: CallRef) -> bool {
        let (call, words) = (self.call(id), self.words(id.file()));
        let is_device = |it: &FnRef| self.qualifiers(*it).any(Qualifiers::DEVICE);
        if call.form != Form::Mention || !call.found.iter().any(is_device) {
            return false;
        }
        let (variable, start) = (self.initialised_by(id), call.span.start);
        let is_on_device = match self.caller(id) {
            Some(function) => {
                self.qualifiers(function).any(Qualifiers::ON_DEVICE)
                    && !self.says(function, Says::CONSTEXPR)
            }
            None => {
                variable.is_some_and(|it| it.qualifiers.any(Qualifiers::STORAGE))
                    || call
                        .found
                        .iter()
                        .all(|&it| self.qualifiers(it).is_device_only())
            }
        };
        let is_method = |it: &FnRef| self.identity(*it).is_member && !self.says(*it, Says::STATIC);
        let before = (0..start).rev().find(|&at| !words.is(at, "(")).unwrap_or(0);
        let is_unused = words.is(before, ")") && words.is(before.wrapping_sub(1), "void");
        is_on_device
            && words.on_device(start)
            && !is_unused
            && (words.is(start.wrapping_sub(1), "&") || !call.found.iter().all(is_method))
            && !variable.is_some_and(|it| self.is_followed(it))
    }

    /// What is called, without the parentheses and stars around it.
    pub(super) fn bare_callee(&self, mut callee: Ref<ExprId>) -> Ref<ExprId> {
        while let ExprKind::Paren(inner) | ExprKind::Unary("*", inner) = self[callee].kind {
            callee = callee.with(inner);
        }
        callee
    }

    /// Whether a call is sure to go through a pointer. None if it cannot.
    pub fn is_through_pointer(&self, id: CallRef) -> Option<bool> {
        let (call, file, tree) = (self.call(id), id.file(), self.tree(id.file()));
        if call.is_launch || !matches!(call.form, Form::Object | Form::Method) {
            return None;
        }
        let Some(object) = call.object.filter(|_| call.form == Form::Object) else {
            return call.callees.is_indirect.then_some(true);
        };
        let callee = self.bare_callee(id.with(object)).id;
        let is_fixed = match self.variable_of(id.with(callee)) {
            Some(variable) => self.is_followed(&self[variable]),
            None => matches!(tree[callee].kind, ExprKind::Name),
        };
        let types = self.possible(file, &call.receiver);
        let may_point = |ty: &Ty| match &ty.kind {
            Kind::Functions(all) => all.iter().any(|&it| self[it].name.is_some()),
            kind => matches!(kind, Kind::Pointer | Kind::Unknown),
        };
        let is_declared = || {
            self.variable_of(id.with(callee))
                .is_some_and(|it| self.holds_function(it))
        };
        (!is_fixed && types.iter().any(may_point))
            .then(|| call.callees.is_indirect || is_declared())
    }

    /// Whether a variable is declared as a pointer to a function, or as an array of them.
    pub fn holds_function(&self, id: Ref<VariableId>) -> bool {
        self.resolver(id.file(), self[id].scope)
            .ty(&self[id].ty)
            .kind
            == Kind::Pointer
    }

    /// The addresses that a call may go through.
    pub fn addresses_for(&self, id: CallRef) -> Vec<CallRef> {
        let Some(is_sure) = self.is_through_pointer(id) else {
            return Vec::new();
        };
        let (call, tree): (&Call, _) = (self.call(id), self.tree(id.file()));
        let has_pack = call
            .arguments
            .iter()
            .any(|&it| matches!(tree[it].kind, ExprKind::Unary("...", _)));
        let fits = |it: &FnRef| has_pack || self[*it].parameters.len() == call.arguments.len();
        let given = self.possible(id.file(), &call.receiver);
        let is_given = |it: &FnRef| {
            given
                .iter()
                .any(|ty| matches!(&ty.kind, Kind::Functions(all) if all.contains(it)))
        };
        let is_near = |it: &CallRef| {
            self.index.related(id.file()).holds(it.file())
                || self.call(*it).found.iter().any(is_given)
                || (is_sure && !self.are_in_different_programs(id.file(), it.file()))
        };
        let all = self.addresses.iter().copied().filter(is_near);
        all.filter(|&it| self.call(it).found.iter().any(fits))
            .collect()
    }

    /// Whether each source with one file has a `main` of its own, and so has each with the other.
    pub fn are_in_different_programs(&self, one: usize, other: usize) -> bool {
        let has_main = |file: usize| {
            let mut units = self.index.units_of(file);
            units.all(|unit| self.inputs.facts[unit.file].mentions("main"))
        };
        !self.index.related(one).holds(other) && has_main(one) && has_main(other)
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn a_call_through_a_pointer_reaches_the_addressed_functions_that_fit() {
        let source = "__device__ int one(int) { return 1; }
            __device__ int two(int, int) { return 2; }
            __device__ int unused(int) { return 3; }
            __device__ int (*p)(int) = one;
            __device__ int (*q)(int, int) = &two;
            __global__ void k() { (void)(unused); p(0); }";
        with_model(source, |model| assert_eq!(model.callee_lines("p(0)"), [1]));
    }
}
