//! The call graph. A call that depends on a template's parameters is settled by the arguments that
//! the project gives that template anywhere.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::dispatch::{Call, Callees, Form};
use super::items::CALL;
use super::resolve::Meaning;
use super::types::{Kind, Parameter, Ty};
use super::{FnRef, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

/// A parameter with more arguments than this counts as not known too.
const MAX_BINDINGS: usize = 24;

/// A call, by its index among its file's.
pub type CallRef = Ref<usize>;

type Types<'a> = SmallVec<[Ty<'a>; 1]>;

#[derive(Debug, Default)]
pub struct Graph<'a> {
    bindings: FxHashMap<Parameter, Vec<Ty<'a>>>,
    /// The calls that each function makes in the device pass, launches apart.
    calls: FxHashMap<FnRef, Vec<CallRef>>,
    /// The functions that may run on a device.
    reached: FxHashSet<FnRef>,
}

impl<'a> Model<'a> {
    pub(super) fn connect(&mut self) {
        self.bind_templates();
        self.add_overriders();
        self.add_addressed();
        self.add_callbacks();
        self.add_given_kernels();
        let mut calls: FxHashMap<FnRef, Vec<CallRef>> = FxHashMap::default();
        for id in self.all_calls() {
            let call = self.call(id);
            let runs = self.words(id.file()).on_device(call.span.start)
                && !call.is_launch
                && call.form != Form::Mention;
            if let Some(caller) = self.caller(id).filter(|_| runs) {
                calls.entry(caller).or_default().push(id);
            }
        }
        self.graph.calls = calls;
        self.drop_host_callees();
        // Libraries call operators on the device in ways that no call here shows.
        let is_root = |it: &FnRef| {
            let (qualifiers, name) = (self.qualifiers(*it), self.identity(*it).name);
            let is_unseen = !name.starts_with(|it: char| it.is_alphabetic() || "_{~".contains(it));
            qualifiers.is_device_only() || (qualifiers.any(Qualifiers::DEVICE) && is_unseen)
        };
        self.graph.reached = self.closure(self.functions().filter(is_root));
    }

    /// Device code cannot reach the host functions among a call's candidates. One that is its only
    /// callee stays, since a macro that was not found may make it a device function.
    fn drop_host_callees(&mut self) {
        let is_for_host = |it: FnRef| {
            self[it].name.is_some()
                && !self.qualifiers(it).any(Qualifiers::ON_DEVICE)
                && !self.says(it, Says::CONSTEXPR | Says::DEFAULTED)
        };
        let mut kept = Vec::new();
        for (&caller, calls) in &self.graph.calls {
            let qualifiers = self.qualifiers(caller);
            for &id in calls
                .iter()
                .filter(|_| qualifiers.any(Qualifiers::ON_DEVICE))
            {
                let Callees {
                    functions,
                    is_guess,
                    is_outside,
                    ..
                } = &self.call(id).callees;
                let may_be_host = *is_guess
                    || *is_outside
                    || self.is_template(caller)
                    || self.inputs.rules.names.contains_key(self.call(id).name)
                    || qualifiers.any(Qualifiers::HOST)
                    || functions.iter().any(|&it| !is_for_host(it));
                if may_be_host && functions.iter().any(|&it| is_for_host(it)) {
                    kept.push((
                        id,
                        functions
                            .iter()
                            .copied()
                            .filter(|&it| !is_for_host(it))
                            .collect(),
                    ));
                }
            }
        }
        for (id, functions) in kept {
            let callees = &mut self.typed[id.file()].calls[id.id].callees;
            callees.functions = functions;
            callees.is_outside |= callees.functions.is_empty();
        }
    }

    /// Some functions, and all that they call.
    pub fn closure(&self, roots: impl IntoIterator<Item = FnRef>) -> FxHashSet<FnRef> {
        let mut pending: Vec<FnRef> = roots.into_iter().collect();
        let mut reached: FxHashSet<FnRef> = pending.iter().copied().collect();
        while let Some(function) = pending.pop() {
            pending.extend(self.callees(function).filter(|it| reached.insert(*it)));
        }
        reached
    }

    fn bind_templates(&mut self) {
        let is_open = |id: &CallRef| self.operands(*id).any(Ty::is_dependent);
        let open: FxHashSet<CallRef> = self.all_calls().filter(is_open).collect();
        let matters =
            |id: &CallRef| open.contains(id) || !self.call(*id).callees.bindings.is_empty();
        let mut pending: BTreeSet<CallRef> = self.all_calls().filter(matters).collect();
        let mut readers: FxHashMap<Parameter, FxHashSet<CallRef>> = FxHashMap::default();
        while let Some(id) = pending.pop_first() {
            let mut read =
                |parameter: Parameter| _ = readers.entry(parameter).or_default().insert(id);
            let redone = open
                .contains(&id)
                .then(|| self.redispatch(id, false, &mut read));
            let mut news = Vec::new();
            for (parameter, ty) in &redone.as_ref().unwrap_or(&self.call(id).callees).bindings {
                let all = self.bound(id.file(), ty, &mut read);
                news.extend(all.into_iter().map(|it| (*parameter, it)));
            }
            for (parameter, ty) in news {
                let known = self.graph.bindings.entry(parameter).or_default();
                let ty = Some(ty)
                    .filter(|_| known.len() < MAX_BINDINGS)
                    .unwrap_or_default();
                if !known.contains(&ty) {
                    known.push(ty);
                    pending.extend(readers.get(&parameter).into_iter().flatten());
                }
            }
        }
        let settled = self.each_file(|file| {
            let ids = (0..self.typed[file].calls.len()).map(|index| Ref::new(file, index));
            let settle = |id: CallRef| (id.id, self.redispatch(id, true, &mut |_| {}));
            Vec::from_iter(ids.filter(|id| open.contains(id)).map(settle))
        });
        for (typed, settled) in self.typed.iter_mut().zip(settled) {
            settled
                .into_iter()
                .for_each(|(index, callees)| typed.calls[index].callees = callees);
        }
    }

    /// The types that choose a call's callee.
    fn operands(&self, id: CallRef) -> impl Iterator<Item = &Ty<'a>> {
        let call = self.call(id);
        let by_argument =
            matches!(call.form, Form::Free | Form::Operator) && self.items.has_name(call.name);
        let arguments = call.arguments.iter().filter(move |_| by_argument);
        std::iter::once(&call.receiver).chain(arguments.map(move |&it| self.type_of(id.with(it))))
    }

    /// Once it `is_final`, a parameter that nothing has bound is not known.
    fn redispatch(
        &self,
        id: CallRef,
        is_final: bool,
        read: &mut dyn FnMut(Parameter),
    ) -> Callees<'a> {
        let (call, file) = (self.call(id), id.file());
        let resolver = self.resolver(file, call.scope);
        let arguments: Types = call
            .arguments
            .iter()
            .map(|&it| self.type_of(id.with(it)).clone())
            .collect();
        let operands: Types = self
            .operands(id)
            .flat_map(|it| self.bound(file, it, read))
            .collect();
        let further = resolver.by_argument(call, &mut operands.iter());
        let mut receivers = self.bound(file, &call.receiver, read);
        if receivers.is_empty() && is_final {
            receivers.push(Ty::default());
        }
        let mut callees = Callees::default();
        for receiver in &receivers {
            callees.merge(resolver.dispatch(call, receiver, &arguments, &further));
        }
        callees
    }

    /// What a type stands for, under the bindings so far.
    fn bound(&self, file: usize, ty: &Ty<'a>, read: &mut dyn FnMut(Parameter)) -> Types<'a> {
        let inner: Types = match &ty.kind {
            Kind::Parameter(parameter) => {
                read(*parameter);
                self.graph
                    .bindings
                    .get(parameter)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .collect()
            }
            Kind::Member(owner, name) => {
                let resolver = self.resolver(file, ScopeId::new(0));
                let owners = self.bound(file, owner, read).into_iter();
                let members: Types = owners.map(|it| resolver.member_type(&it, name)).collect();
                let settle = |it: &Ty<'a>| match it.kind {
                    Kind::Member(..) => smallvec![Ty::default()],
                    _ => self.bound(file, it, read),
                };
                members.iter().flat_map(settle).collect()
            }
            _ => return smallvec![ty.clone()],
        };
        inner.into_iter().map(|it| ty.around(it)).collect()
    }

    /// Each type that a dependent one takes in the project; one that is not known, if none.
    pub fn possible(&self, file: usize, ty: &Ty<'a>) -> Types<'a> {
        Some(self.bound(file, ty, &mut |_| {}))
            .filter(|all| !all.is_empty())
            .unwrap_or_else(|| smallvec![Ty::default()])
    }

    /// A template that is given a kernel may use it as a value, like the kernel's own name.
    fn add_given_kernels(&mut self) {
        let mentions = |file: usize| {
            let tree = self.tree(file);
            let launched = tree.expressions.iter().filter_map(|it| match it.kind {
                ExprKind::Launch { kernel, .. } => Some(tree.without_parentheses(kernel)),
                _ => None,
            });
            let launched: FxHashSet<ExprId> = launched.collect();
            let mention = |expr: Ref<ExprId>| {
                let (Expr { span, scope, kind }, ty) = (&self[expr], self.type_of(expr));
                let is_parameter = matches!(kind, ExprKind::Name)
                    && ty.is_dependent()
                    && self.variable_of(expr).is_none();
                let given = (is_parameter && !launched.contains(&expr.id))
                    .then(|| self.possible(file, ty))?;
                let functions = given.iter().filter_map(|it| match &it.kind {
                    Kind::Functions(all) => Some(all.iter().copied()),
                    _ => None,
                });
                let found: Vec<FnRef> = functions
                    .flatten()
                    .filter(|&it| self.is_kernel(it))
                    .collect();
                let mut call = Call::new(
                    *span,
                    *scope,
                    Form::Mention,
                    self.words(file).last_name(*span),
                );
                call.callees.functions =
                    found.iter().flat_map(|&it| self.definitions(it)).collect();
                (!found.is_empty()).then(|| Call {
                    expr: Some(expr.id),
                    receiver: ty.clone(),
                    found,
                    ..call
                })
            };
            Vec::from_iter(self.expressions_in(file).filter_map(mention))
        };
        let found = self.each_file(mentions);
        self.typed
            .iter_mut()
            .zip(found)
            .for_each(|(typed, found)| typed.calls.extend(found));
    }

    /// A library may call the lambdas and function objects that it is given.
    fn add_callbacks(&mut self) {
        let callbacks = |id: CallRef| {
            let (call, file) = (self.call(id), id.file());
            let resolver = self.resolver(file, call.scope);
            let is_given = call.callees.is_outside
                && call.callees.functions.is_empty()
                && !matches!(call.name, "forward" | "move");
            let given = call.arguments.iter().filter(|_| is_given);
            let mut functions = Vec::new();
            for ty in given.flat_map(|&it| self.possible(file, self.type_of(id.with(it)))) {
                match (&ty.kind, resolver.member_named(&ty, CALL)) {
                    (Kind::Functions(all), _) => functions.extend(all.iter()),
                    (_, Meaning::Functions(all, _)) if ty.depth == 0 => functions.extend(all),
                    _ => {}
                }
            }
            functions.retain(|&it| !self.is_kernel(it));
            (!functions.is_empty()).then(|| {
                (
                    id.id,
                    Vec::from_iter(functions.into_iter().flat_map(|it| self.definitions(it))),
                )
            })
        };
        let found =
            self.each_file(|file| Vec::from_iter(self.calls_in(file).filter_map(callbacks)));
        for (typed, found) in self.typed.iter_mut().zip(found) {
            found
                .into_iter()
                .for_each(|(index, all)| typed.calls[index].callees.functions.extend(all));
        }
    }

    pub fn call(&self, id: CallRef) -> &Call<'a> {
        &self.typed[id.file()].calls[id.id]
    }

    /// The call that an expression is, be it an overloaded operator.
    pub fn call_of(&self, expr: Ref<ExprId>) -> Option<&Call<'a>> {
        let typed = &self.typed[expr.file()];
        Some(&typed.calls[*typed.written.get(&expr.id)?])
    }

    /// Where a call's name stands, or else where the call starts.
    pub fn name_at(&self, file: usize, call: &Call) -> At {
        let (tree, words) = (self.tree(file), self.words(file));
        let path = match call.expr.map(|it| &tree[it].kind) {
            Some(&ExprKind::Call(callee, _)) => match tree[callee].kind {
                ExprKind::Member { name, .. } => name,
                _ => tree[callee].span,
            },
            _ => return call.span.start,
        };
        words.last_segment(path).map_or(path.start, |it| it.at)
    }

    /// Whether the host hands a device variable itself to a function such as `cudaMemcpyToSymbol`,
    /// be it through references.
    pub fn is_used_as_symbol(&self, variable: Ref<VariableId>) -> bool {
        let takes_symbol = |call: &Call| {
            call.callees.is_outside
                && self
                    .inputs
                    .rules
                    .has_trait(call.name, crate::rules::Trait::TakesSymbol)
        };
        let name = self.name_of(variable);
        let files = self
            .index
            .related(variable.file())
            .iter()
            .filter(|&&it| self.inputs.facts[it].mentions(name));
        files.flat_map(|&file| self.calls_in(file)).any(|id| {
            let call = self.call(id);
            let inner = || {
                self.closure(call.callees.functions.iter().copied())
                    .into_iter()
                    .flat_map(|it| self.calls_of(it))
            };
            call.arguments
                .iter()
                .any(|&it| self.variable_of(id.with(it)) == Some(variable))
                && (takes_symbol(call) || inner().any(|&it| takes_symbol(self.call(it))))
        })
    }

    pub fn calls_in(&self, file: usize) -> impl Iterator<Item = CallRef> + use<> {
        (0..self.typed[file].calls.len()).map(move |index| Ref::new(file, index))
    }

    pub fn all_calls(&self) -> impl Iterator<Item = CallRef> + '_ {
        (0..self.typed.len()).flat_map(|file| self.calls_in(file))
    }

    pub fn caller(&self, call: CallRef) -> Option<FnRef> {
        let function = self.tree(call.file())[self.call(call).scope].function;
        function.map(|it| call.with(it))
    }

    /// The calls that a function makes on the device, in the order in which they end.
    pub fn calls_of(&self, function: FnRef) -> &[CallRef] {
        self.graph.calls.get(&function).map_or(&[], |all| all)
    }

    pub fn callees(&self, function: FnRef) -> impl Iterator<Item = FnRef> + '_ {
        let calls = self.calls_of(function).iter();
        calls.flat_map(|&it| self.call(it).callees.functions.iter().copied())
    }

    pub fn runs_on_device(&self, function: FnRef) -> bool {
        self.graph.reached.contains(&function)
    }

    /// The arguments as one callee takes them: a free operator takes its left operand first.
    pub fn passed(&self, call: &Call, callee: FnRef) -> SmallVec<[ExprId; 4]> {
        let is_free = call.form == Form::Operator && !self.identity(callee).is_member;
        (call.object.filter(|_| is_free).into_iter())
            .chain(call.arguments.iter().copied())
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn a_template_calls_what_the_program_gives_it() {
        let source = "struct A { __device__ void operator()() {} };\nstruct B { __device__ void operator()() {} };\n\
   template <class F> __device__ void with(F work) { work(); }\ntemplate <class G> __global__ void k(G g) { with(g); }\nvoid run() { k<<<1, 1>>>(B()); }";
        with_model(source, |model| {
            assert_eq!(model.callee_lines("work()"), [2])
        });
    }

    #[test]
    fn a_function_for_both_sides_runs_on_the_device_only_if_called_there() {
        let source = "__host__ __device__ void a() {} __host__ __device__ void b() {} __global__ void k() { a(); }";
        with_model(source, |model| {
            assert_eq!(
                ["a", "b"].map(|it| model.runs_on_device(model.function_named(it))),
                [true, false]
            )
        });
    }
}
