//! Finds the functions that one call may reach. Overloads are ranked only as far as the types are
//! known; the rest are all kept.

mod call;
mod crowd;
mod fit;
mod overload;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use call::{Call, Callees, Form};
use crowd::Shape;
pub use crowd::{Crowd, Members};

use super::items::{CALL, CONSTRUCTOR, DESTRUCTOR, GLOBAL, within};
use super::resolve::{Meaning, Resolver};
use super::types::{Bindings, Kind, Parameter, Ty, distinct};
use super::{FnRef, Key, Model, Ref, library};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

/// More guesses than this make a [`Crowd`].
const MAX_GUESSES: usize = 24;

/// So do more overloads than this, if no argument's type tells them apart.
pub(super) const MAX_OVERLOADS: usize = 64;

/// A function, and the class that it was found in.
type Candidate<'a> = (FnRef, Option<Ty<'a>>);

impl<'a> Resolver<'_, 'a> {
    /// `receiver` stands in for the call's own, and `further` are found by the arguments' classes.
    pub(super) fn dispatch(
        self,
        call: &Call<'a>,
        receiver: &Ty<'a>,
        arguments: &[Ty<'a>],
        further: &[FnRef],
    ) -> Callees<'a> {
        let (model, mut callees) = (self.model, Callees::default());
        let mut candidates: Vec<Candidate> = call
            .found
            .iter()
            .chain(further)
            .map(|&it| (it, None))
            .collect();
        let is_blind = match call.form {
            Form::Operator => receiver.is_open(),
            form => form == Form::Free && !call.is_launch && !arguments.is_empty(),
        };
        if is_blind && candidates.len() > MAX_OVERLOADS && arguments.iter().all(Ty::is_open) {
            candidates.clear();
            self.guess(call, call.name, false, &mut candidates, &mut callees);
        }
        let is_open = |ty: &Ty| ty.depth == 0 && ty.is_unknown();
        match call.form {
            Form::Free | Form::Mention => {
                let is_global = |it: &Candidate| {
                    model.home(it.0) == Some(GLOBAL) || model.says(it.0, Says::FRIEND)
                };
                let is_cuda = model.inputs.rules.names.contains_key(call.name);
                callees.is_outside =
                    candidates.is_empty() || (is_cuda && candidates.iter().all(is_global));
                if candidates.is_empty()
                    && !is_cuda
                    && !call.is_qualified
                    && arguments.iter().any(is_open)
                {
                    self.guess(call, call.name, false, &mut candidates, &mut callees);
                }
            }
            Form::Operator if is_open(receiver) => {
                self.guess(call, call.name, true, &mut candidates, &mut callees);
                callees.is_outside = true;
            }
            Form::Operator | Form::Convert => {
                self.members(receiver, call.name, &mut candidates);
                callees.is_outside = call.form == Form::Operator && receiver.class().is_none();
            }
            Form::Method | Form::Object => {
                self.on_object(call, receiver, &mut candidates, &mut callees)
            }
            Form::Construct | Form::Destroy => {
                let class = receiver.without_arrays();
                callees.is_outside = class.library().is_some();
                self.own_members(&class, call.name, &mut candidates);
                self.parts(&class, call.name, &mut callees);
            }
        }
        let chosen = self.choose(call, receiver, arguments, candidates, callees.is_guess);
        callees.is_unbound = chosen.len() > MAX_GUESSES;
        let classes = distinct(chosen.iter().filter_map(|it| it.1.clone()));
        callees
            .bindings
            .extend(classes.iter().flat_map(Ty::bindings));
        let mut listed = FxHashSet::from_iter(callees.functions.iter().copied());
        for (function, _) in chosen {
            callees
                .functions
                .extend(listed.insert(function).then_some(function));
            if !callees.is_unbound {
                let given = self.given(call, function, receiver, arguments);
                self.bind(call, function, &given, &mut callees.bindings);
            }
        }
        callees
    }

    /// A free operator takes the object as its first argument.
    fn given(
        self,
        call: &Call,
        function: FnRef,
        receiver: &Ty<'a>,
        arguments: &[Ty<'a>],
    ) -> SmallVec<[Ty<'a>; 4]> {
        let is_free = call.form == Form::Operator && !self.model.identity(function).is_member;
        is_free
            .then_some(receiver)
            .into_iter()
            .chain(arguments)
            .cloned()
            .collect()
    }

    fn guess(
        self,
        call: &Call,
        name: &'a str,
        of_object: bool,
        candidates: &mut Vec<Candidate<'a>>,
        callees: &mut Callees<'a>,
    ) {
        let (model, related) = (self.model, self.model.index.related(self.file));
        let shape = Shape {
            name,
            of_object,
            on_device: self.guesses_for_device(call),
            count: self.count(call).and_then(|it| {
                (it + usize::from(call.form == Form::Operator && !of_object))
                    .try_into()
                    .ok()
            }),
        };
        let fitting = |all: &[FnRef], most: usize| {
            let near = within(all, related).into_iter();
            Vec::from_iter(near.filter(|&it| model.has_shape(it, shape)).take(most))
        };
        let most = if call.is_launch {
            usize::MAX
        } else {
            MAX_GUESSES + 1
        };
        let mut found = fitting(model.namesakes(name), most);
        if found.len() == most {
            found.truncate(2);
            let virtuals = model.items.virtuals.get(name).map_or(&[][..], |all| all);
            found.extend(fitting(virtuals, usize::MAX));
            let viewer = model.index.peer(self.file) as u32;
            callees.crowds.push(Crowd { shape, viewer });
        }
        candidates.extend(found.into_iter().map(|it| (it, None)));
        callees.is_guess = true;
    }

    fn members(self, class: &Ty<'a>, name: &'a str, candidates: &mut Vec<Candidate<'a>>) {
        if let Meaning::Functions(all, class) = self.member_named(class, name)
            && class.as_ref().is_some_and(|it| it.depth == 0)
        {
            candidates.extend(all.into_iter().map(|it| (it, class.clone())));
        }
    }

    fn own_members(self, class: &Ty<'a>, name: &'a str, candidates: &mut Vec<Candidate<'a>>) {
        let known = candidates.len();
        self.members(class, name, candidates);
        if candidates
            .get(known)
            .is_some_and(|it| self.model.home(it.0) != class.class())
            && name == DESTRUCTOR
        {
            candidates.truncate(known);
        }
    }

    /// The default constructors, or the destructors, of a class's bases and fields.
    fn parts(self, class: &Ty<'a>, name: &'a str, callees: &mut Callees<'a>) {
        let (model, mut pending, mut seen) = (self.model, vec![class.clone()], Vec::new());
        while let Some(whole) = pending.pop() {
            let Some(key) = whole.class().filter(|key| !seen.contains(key)) else {
                continue;
            };
            let mut candidates = Vec::new();
            if !seen.is_empty() {
                self.own_members(&whole, name, &mut candidates);
            }
            for (function, _) in candidates.into_iter().filter(|it| model.takes(it.0, 0)) {
                callees.functions.extend(model.bodies(function));
                callees.bindings.extend(whole.bindings());
            }
            seen.push(key);
            pending.extend(self.bases(&whole));
            for definition in self.classes(key) {
                let types = model[definition]
                    .fields
                    .iter()
                    .map(|&it| definition.with(it));
                let types = types
                    .filter(|&it| !model[it].ty.is_reference())
                    .map(|it| model.declared_type(it));
                let types = types.filter(|it| !matches!(it.kind, Kind::Scalar(_)));
                pending.extend(
                    types.map(|it| self.substitute(&it, &whole.bindings()).without_arrays()),
                );
            }
        }
    }

    fn on_object(
        self,
        call: &Call<'a>,
        receiver: &Ty<'a>,
        candidates: &mut Vec<Candidate<'a>>,
        callees: &mut Callees<'a>,
    ) {
        let name = if call.form == Form::Object {
            CALL
        } else {
            call.name
        };
        match &receiver.kind {
            Kind::Functions(all) => candidates.extend(all.iter().map(|&it| (it, None))),
            Kind::Pointer => callees.is_indirect = true,
            Kind::Library(..) => callees.is_outside = true,
            Kind::Class(..) => match self.member_named(receiver, name) {
                Meaning::Functions(all, class) => {
                    let is_virtual = |it: &FnRef| {
                        self.model.says(*it, Says::VIRTUAL) && !self.model.says(*it, Says::FINAL)
                    };
                    let is_final = |key| self.classes(key).all(|it| self.model[it].is_final);
                    callees.is_virtual = !call.is_qualified
                        && !receiver.class().is_some_and(is_final)
                        && (all.iter().any(is_virtual) || self.overrides(class.as_ref(), name));
                    candidates.extend(all.into_iter().map(|it| (it, class.clone())));
                }
                field @ Meaning::Variable(..) if call.form == Form::Method => {
                    let call = Call {
                        form: Form::Object,
                        ..call.clone()
                    };
                    self.on_object(&call, &self.type_of(&field), candidates, callees);
                }
                Meaning::Type(class) => self.own_members(&class, CONSTRUCTOR, candidates),
                // It may come from a base that is a template parameter, or from outside.
                _ => self.on_object(call, &Ty::default(), candidates, callees),
            },
            Kind::Unknown => {
                self.guess(call, name, true, candidates, callees);
                callees.is_outside = true;
            }
            Kind::Scalar(_) | Kind::Number(_) | Kind::Parameter(_) | Kind::Member(..) => {}
        }
    }

    /// Whether a base declares a method of this name virtual, so that the class's own is too.
    fn overrides(self, class: Option<&Ty<'a>>, name: &'a str) -> bool {
        let bases = class.map(|it| self.bases(it)).unwrap_or_default();
        bases.iter().any(|base| {
            match (
                self.member_named(base, name),
                self.step(self.file, self.scope),
            ) {
                (Meaning::Functions(all, class), Some(inner)) => {
                    all.iter().any(|&it| self.model.says(it, Says::VIRTUAL))
                        || inner.overrides(class.as_ref(), name)
                }
                _ => false,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn overloads_go_by_their_arguments_types() {
        let source = "struct A {};\nvoid f(int) {}\nvoid f(float *) {}\nvoid f(A) {}\nvoid g(float *p, A a) { f(1); f(p + 1); f(a); }";
        with_model(source, |model| {
            assert_eq!(
                ["f(1)", "f(p + 1)", "f(a)"].map(|it| model.callee_lines(it)),
                [[2], [3], [4]]
            )
        });
    }

    #[test]
    fn a_template_is_no_candidate_where_its_arguments_cannot_be_deduced() {
        let source = "template <int N, class T> struct V {}; template <class T> struct M {}; struct D : V<2, int> {};
        template <class T> void f(V<2, T>) {}
        template <class T> void f(V<3, T>) {}
        template <class T> void f(M<T>) {}
        void g(V<3, int> v, M<int> m, D d) { f(v); f(m); f(d); }";
        with_model(source, |model| {
            assert_eq!(
                ["f(v)", "f(m)"].map(|it| model.callee_lines(it)),
                [[3], [4]]
            );
            assert!(model.callee_lines("f(d)").contains(&2));
        });
    }

    #[test]
    fn a_function_stays_that_other_settings_would_choose() {
        let source =
            "#ifdef WIDE\nvoid f(double) {}\n#else\nvoid f(float) {}\n#endif\nvoid g() { f(1.0); }";
        with_model(source, |model| {
            assert_eq!(model.callee_lines("f(1.0)"), [2, 4])
        });
    }

    #[test]
    fn a_method_is_that_of_the_objects_class_or_its_base() {
        let source = "struct A { void run() {} };\nstruct B { void run() {} };\nstruct C : B {};\nvoid g(A *a, C c) { a->run(); c.run(); }";
        with_model(source, |model| {
            assert_eq!(
                ["a->run()", "c.run()"].map(|it| model.callee_lines(it)),
                [[1], [2]]
            )
        });
    }

    #[test]
    fn names_are_found_through_namespaces_and_arguments() {
        let source = "namespace a { struct T {}; void f(T) {} }\nnamespace b { void f(int) {} }\nnamespace c = b;\nvoid g(a::T t) { f(t); c::f(1); }";
        with_model(source, |model| {
            assert_eq!(
                ["f(t)", "c::f(1)"].map(|it| model.callee_lines(it)),
                [[1], [2]]
            )
        });
    }
}
