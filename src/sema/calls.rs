//! Each call's callees, once the whole project is known.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::dispatch::{Call, Callees, Form};
use super::items::CALL;
use super::resolve::Meaning;
use super::types::Kind;
use super::{FnRef, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

/// A call, by its index among its file's.
pub type CallRef = Ref<usize>;

impl<'a> Model<'a> {
    pub(super) fn connect(&mut self) {
        self.bind_templates();
        self.add_overriders();
        self.add_addressed();
        self.add_constant_targets();
        self.add_callbacks();
        self.add_given_kernels();
        self.list_device_calls();
        self.drop_host_callees();
        self.link_graph();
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
        for caller in self.functions() {
            let calls = self.calls_of(caller);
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
                    || self.call(id).form == Form::Convert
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

    /// The arguments as one callee takes them: a free operator takes its left operand first.
    pub fn passed(&self, call: &Call, callee: FnRef) -> SmallVec<[ExprId; 4]> {
        let is_free = call.form == Form::Operator && !self.identity(callee).is_member;
        (call.object.filter(|_| is_free).into_iter())
            .chain(call.arguments.iter().copied())
            .collect()
    }
}
