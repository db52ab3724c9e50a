//! Finds the template arguments with which the program launches a kernel.

use rustc_hash::FxHashMap;

use super::printer::{Printer, Result};
use super::types::Bindings;
use crate::sema::{CallRef, FnRef, Form, Model};
use crate::syntax::ast::{ExprKind, Says};

/// A template is written out no more often than this.
const MAX_INSTANCES: usize = 256;

/// The calls and mentions of each function template.
pub type Callers = FxHashMap<FnRef, Vec<CallRef>>;

pub fn callers(model: &Model) -> Callers {
    let mut callers = Callers::default();
    for id in model.all_calls() {
        let call = model.call(id);
        let named = call
            .callees
            .functions
            .iter()
            .chain(call.found.iter().filter(|_| call.form == Form::Mention));
        for callee in named
            .map(|&it| model.primary(it))
            .filter(|&it| model.is_template(it))
        {
            let all = callers.entry(callee).or_default();
            if all.last() != Some(&id) {
                all.push(id);
            }
        }
    }
    callers
}

impl Printer<'_, '_> {
    /// The bindings of each use of a function, or why one is not known.
    pub fn uses(
        &mut self,
        function: FnRef,
        callers: &Callers,
        path: &mut Vec<FnRef>,
    ) -> Vec<Result<Bindings>> {
        let model = self.model;
        if !model.is_template(function) {
            return vec![Ok(Vec::new())];
        }
        if path.contains(&function) {
            return Vec::new();
        }
        path.push(function);
        let mut found = Vec::new();
        for &id in callers.get(&function).into_iter().flatten() {
            let mut hosts = model.tree(id.file()).scopes_from(model.call(id).scope);
            let host = hosts.find_map(|it| {
                model.tree(id.file())[it]
                    .function
                    .filter(|&it| model[id.with(it)].name.is_some())
            });
            let outer = host.map_or(vec![Ok(Vec::new())], |it| {
                self.uses(id.with(it), callers, path)
            });
            for outer in outer {
                let bindings = outer
                    .and_then(|outer| Ok(self.within(outer, |it| it.bindings_at(function, id))?.0));
                if !found.contains(&bindings) && found.len() <= MAX_INSTANCES {
                    found.push(bindings);
                }
            }
        }
        let files = model.index.related(function.file()).iter();
        let explicit = files.flat_map(|&it| model.functions_in(it)).filter(|&it| {
            model[it].says.contains(Says::INSTANTIATION) && model.primary(it) == function
        });
        for instance in explicit {
            let bindings = self.instantiated(function, instance);
            if !found.contains(&bindings) {
                found.push(bindings);
            }
        }
        path.pop();
        if found.len() > MAX_INSTANCES {
            return vec![self.refuse(format!(
                "a template with more than {MAX_INSTANCES} instances"
            ))];
        }
        found
    }

    /// The bindings that `template void f<int>(...);` gives.
    fn instantiated(&mut self, function: FnRef, instance: FnRef) -> Result<Bindings> {
        let own = &self.model[instance];
        let explicit = self.arguments(instance.with(own.scope), own.name.unwrap_or_default())?;
        let given: Vec<_> = self
            .parameters(instance, &Vec::new())?
            .into_iter()
            .map(Some)
            .collect();
        self.deduce(function, &Vec::new(), &explicit, &given)
    }

    fn bindings_at(&mut self, function: FnRef, id: CallRef) -> Result<Bindings> {
        let (model, call) = (self.model, self.model.call(id));
        let tree = model.tree(id.file());
        let callee = call.expr.map(|expr| match tree[expr].kind {
            ExprKind::Call(callee, _) | ExprKind::Launch { kernel: callee, .. } => {
                tree.without_parentheses(callee)
            }
            _ => expr,
        });
        let path = callee.map_or(call.span, |it| match tree[it].kind {
            ExprKind::Member { name, .. } => name,
            _ => tree[it].span,
        });
        self.at(id.file(), path.start, |printer| {
            let explicit = printer.arguments(id.with(call.scope), path)?;
            let (mut given, mut unknown) = (Vec::new(), None);
            for &argument in &call.arguments {
                let name = model.words(id.file()).spelling(tree[argument].span);
                let ty = model.type_of(id.with(argument)).clone().decayed();
                let ty = printer.concrete(id.file(), &ty, &format!("decltype({name})"));
                given.push(ty.map_err(|it| unknown = unknown.take().or(Some(it))).ok());
            }
            printer
                .deduce(function, &Vec::new(), &explicit, &given)
                .map_err(|it| unknown.unwrap_or(it))
        })
    }
}
