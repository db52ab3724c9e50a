//! The arguments that the project gives each template anywhere, and the calls that they settle.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use super::dispatch::{Call, Callees, Crowd, Form, MAX_OVERLOADS, Members};
use super::types::{Bindings, Kind, Parameter, Ty, Types, distinct};
use super::{CallRef, FnRef, Model};
use crate::syntax::ast::*;

/// A parameter with more arguments than this counts as not known too. Named functions do not count:
/// nothing else would tell that a call reaches them.
const MAX_BINDINGS: usize = 24;

/// How many calls are looked at side by side, before what they bind is taken in.
const BATCH: usize = 2048;

/// What each parameter stands for somewhere.
pub type Arguments<'a> = FxHashMap<Parameter, Vec<Ty<'a>>>;

/// What one look at a call shows.
struct Look<'a> {
    read: Vec<Parameter>,
    news: Bindings<'a>,
    crowds: Vec<Crowd<'a>>,
    unbound: Vec<FnRef>,
}

impl<'a> Model<'a> {
    pub(super) fn bind_templates(&mut self) {
        let matters = |id: &CallRef| {
            let Callees {
                bindings,
                crowds,
                is_unbound,
                ..
            } = &self.call(*id).callees;
            self.call(*id).is_open || !bindings.is_empty() || !crowds.is_empty() || *is_unbound
        };
        let calls: Vec<CallRef> = self.all_calls().filter(matters).collect();
        let mut pending = Vec::from_iter(0..calls.len());
        let mut is_pending = vec![true; calls.len()];
        let mut readers: FxHashMap<Parameter, FxHashSet<usize>> = FxHashMap::default();
        let (mut crowds, mut members) = (FxHashSet::default(), Members::default());
        let mut unbound = FxHashSet::default();
        while !pending.is_empty() {
            pending.sort_unstable();
            for batch in std::mem::take(&mut pending).chunks(BATCH) {
                let looks: Vec<Look> = batch.par_iter().map(|&at| self.look(calls[at])).collect();
                let mut news = Vec::new();
                for (&at, look) in batch.iter().zip(looks) {
                    is_pending[at] = false;
                    for parameter in look.read {
                        readers.entry(parameter).or_default().insert(at);
                    }
                    news.extend(look.news);
                    let new = look.crowds.into_iter().filter(|it| crowds.insert(*it));
                    let all = new
                        .flat_map(|it| members.take(self, it))
                        .chain(look.unbound);
                    for function in all.filter(|it| unbound.insert(*it)) {
                        let resolver = self.resolver(function.file(), ScopeId::new(0));
                        resolver.bind_to_anything(function, &mut news);
                    }
                }
                for (parameter, ty) in news {
                    if let Some(ty) = self.as_news(parameter, ty) {
                        self.arguments.entry(parameter).or_default().push(ty);
                        let readers = readers.get(&parameter).into_iter().flatten();
                        let wakes = |at: &&usize| !std::mem::replace(&mut is_pending[**at], true);
                        pending.extend(readers.filter(wakes));
                    }
                }
            }
        }
        for batch in calls.chunks(BATCH) {
            let open = batch.par_iter().filter(|&&id| self.call(id).is_open);
            let settle = |&id: &CallRef| (id, self.redispatch(id, true, &mut Vec::new()).settled());
            for (id, callees) in open.map(settle).collect::<Vec<_>>() {
                self.typed[id.file()].calls[id.id].callees = callees;
            }
        }
    }

    /// What a parameter gains by an argument.
    fn as_news(&self, parameter: Parameter, ty: Ty<'a>) -> Option<Ty<'a>> {
        let known = self.arguments.get(&parameter).map_or(&[][..], |all| all);
        let fits = |it: &Ty<'a>| self.is_named(it) || self.has_room(known) || known.contains(it);
        Some(Some(ty).filter(fits).unwrap_or_default()).filter(|it| !known.contains(it))
    }

    fn is_named(&self, ty: &Ty) -> bool {
        matches!(&ty.kind, Kind::Functions(all) if all.iter().any(|&it| self[it].name.is_some()))
    }

    fn has_room(&self, known: &[Ty]) -> bool {
        let mut counted = known.iter().filter(|it| !self.is_named(it));
        known.len() < MAX_BINDINGS || counted.nth(MAX_BINDINGS - 1).is_none()
    }

    fn look(&self, id: CallRef) -> Look<'a> {
        let (mut read, mut news) = (Vec::new(), Vec::new());
        let redone = (self.call(id).is_open).then(|| self.redispatch(id, false, &mut read));
        let callees = redone.as_ref().unwrap_or(&self.call(id).callees);
        let is_full = |it: &Parameter| {
            let known = self.arguments.get(it);
            known.is_some_and(|all| !self.has_room(all) && all.contains(&Ty::UNKNOWN))
        };
        for (parameter, ty) in callees.bindings.iter().filter(|it| !is_full(&it.0)) {
            let all = self.bound(id.file(), ty, &mut read).into_iter();
            let all = all.filter_map(|it| self.as_news(*parameter, it));
            news.extend(all.map(|it| (*parameter, it)));
        }
        let crowds = callees.crowds.clone();
        let unbound = callees
            .functions
            .iter()
            .copied()
            .filter(|_| callees.is_unbound)
            .collect();
        Look {
            read,
            news,
            crowds,
            unbound,
        }
    }

    pub(super) fn goes_by_argument(&self, call: &Call) -> bool {
        matches!(call.form, Form::Free | Form::Operator) && self.items.has_name(call.name)
    }

    /// The types that choose a call's callee.
    fn operands(&self, id: CallRef) -> impl Iterator<Item = &Ty<'a>> {
        let call = self.call(id);
        let by_argument = self.goes_by_argument(call);
        let arguments = call.arguments.iter().filter(move |_| by_argument);
        std::iter::once(&call.receiver).chain(arguments.map(move |&it| self.type_of(id.with(it))))
    }

    /// Once it `is_final`, a parameter that nothing has bound is not known.
    fn redispatch(&self, id: CallRef, is_final: bool, read: &mut Vec<Parameter>) -> Callees<'a> {
        let (call, file) = (self.call(id), id.file());
        let resolver = self.resolver(file, call.scope);
        let arguments: Types = call
            .arguments
            .iter()
            .map(|&it| self.type_of(id.with(it)).clone())
            .collect();
        let operands = distinct(self.operands(id).flat_map(|it| self.bound(file, it, read)));
        let further = resolver.by_argument(call, &mut operands.iter());
        let mut receivers = self.bound(file, &call.receiver, read);
        if receivers.is_empty() && is_final {
            receivers.push(Ty::default());
        }
        if receivers.len() > 1 && call.found.len() + further.len() > MAX_OVERLOADS {
            // Free operators are ranked once, and not for each object.
            let free = resolver.dispatch(call, &call.receiver, &arguments, &further);
            let call = Call {
                found: Vec::new(),
                ..call.clone()
            };
            let members = receivers
                .iter()
                .map(|it| resolver.dispatch(&call, it, &arguments, &[]));
            return members.chain([free]).collect();
        }
        let each = receivers.iter();
        each.map(|it| resolver.dispatch(call, it, &arguments, &further))
            .collect()
    }

    /// What a type stands for, under the bindings so far.
    fn bound(&self, file: usize, ty: &Ty<'a>, read: &mut Vec<Parameter>) -> Types<'a> {
        let inner: Types = match &ty.kind {
            Kind::Parameter(parameter) => {
                if !read.contains(parameter) {
                    read.push(*parameter);
                }
                self.arguments
                    .get(parameter)
                    .into_iter()
                    .flatten()
                    .cloned()
                    .collect()
            }
            Kind::Member(owner, name) => {
                let resolver = self.resolver(file, ScopeId::new(0));
                let owners = self.bound(file, owner, read).into_iter();
                let members = owners.map(|it| resolver.member_type(&it, name));
                let settle = |it: &Ty<'a>| match it.kind {
                    Kind::Member(..) => smallvec![Ty::default()],
                    _ => self.bound(file, it, read),
                };
                distinct(distinct(members).iter().flat_map(settle))
            }
            _ => return smallvec![ty.clone()],
        };
        inner.into_iter().map(|it| ty.around(it)).collect()
    }

    /// Each type that a dependent one takes in the project; one that is not known, if none.
    pub fn possible(&self, file: usize, ty: &Ty<'a>) -> Types<'a> {
        Some(self.bound(file, ty, &mut Vec::new()))
            .filter(|all| !all.is_empty())
            .unwrap_or_else(|| smallvec![Ty::default()])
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
    fn it_calls_each_of_many_functions() {
        let each =
            |text: &str| String::from_iter((0..40).map(|it| text.replace('N', &it.to_string())));
        let source = each("__device__ void fN() {}\n")
            + "template <void (*F)()> __global__ void k() { F(); }\n"
            + &each("void runN() { k<fN><<<1, 1>>>(); }\n");
        with_model(&source, |model| {
            assert_eq!(model.callee_lines("F()"), Vec::from_iter(1..=40))
        });
    }
}
