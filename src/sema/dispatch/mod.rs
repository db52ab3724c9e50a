//! Finds the functions that one call may reach. Overloads are ranked only as far as the types are
//! known; the rest are all kept.

mod crowd;
mod overload;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// By a name that is no member.
    Free,
    Method,
    /// Of a function object, a lambda or a pointer.
    Object,
    Operator,
    Construct,
    Destroy,
    /// An object may convert to another type.
    Convert,
    /// A function is named and not called.
    Mention,
}

#[derive(Clone, Debug)]
pub struct Call<'a> {
    pub span: Span,
    pub scope: ScopeId,
    pub form: Form,
    pub is_launch: bool,
    /// Its callee depends on a template's parameters.
    pub is_open: bool,
    /// The name has a qualifier, which turns off virtual dispatch and lookup by argument.
    pub is_qualified: bool,
    pub name: &'a str,
    /// The expression that makes the call; none if the language makes it for a variable.
    pub expr: Option<ExprId>,
    pub variable: Option<VariableId>,
    /// What stands before the `.`, or on an operator's left. None for an implicit `this`.
    pub object: Option<ExprId>,
    pub receiver: Ty<'a>,
    pub arguments: Box<[ExprId]>,
    pub explicit: Vec<Ty<'a>>,
    /// What ordinary lookup found.
    pub found: Vec<FnRef>,
    pub callees: Callees<'a>,
}

impl<'a> Call<'a> {
    pub fn new(span: Span, scope: ScopeId, form: Form, name: &'a str) -> Self {
        Call {
            span,
            scope,
            form,
            is_launch: false,
            is_open: false,
            is_qualified: false,
            name,
            expr: None,
            variable: None,
            object: None,
            receiver: Ty::default(),
            arguments: [].into(),
            explicit: Vec::new(),
            found: Vec::new(),
            callees: Callees::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Callees<'a> {
    /// Definitions, where the project has them.
    pub functions: SmallVec<[FnRef; 1]>,
    /// The rest of the guesses, of which `functions` then has a sample.
    pub crowds: Vec<Crowd<'a>>,
    /// Once templates are bound, these are sure to be kept only for a single callee.
    pub bindings: Bindings<'a>,
    /// They are too many to bind one by one, so their template parameters may be anything.
    pub is_unbound: bool,
    /// It may be a function from outside the project.
    pub is_outside: bool,
    /// A type was not known, so these are all the functions of the name.
    pub is_guess: bool,
    /// It goes through a table, or through a pointer.
    pub is_virtual: bool,
    pub is_indirect: bool,
}

impl<'a> Callees<'a> {
    pub(super) fn drop_repeated_bindings(&mut self) {
        if self.bindings.len() > 8 {
            let mut seen = FxHashSet::default();
            self.bindings.retain(|it| seen.insert(it.clone()));
        }
        self.bindings.shrink_to_fit();
    }

    /// Without what only the binding of templates needs.
    pub(super) fn settled(mut self) -> Self {
        if self.functions.len() != 1 {
            self.bindings = Bindings::new();
        }
        self.functions.shrink_to_fit();
        self
    }

    /// The function, if it is known to be that one.
    pub fn one(&self) -> Option<FnRef> {
        match self.functions[..] {
            [only] if !self.is_guess && !self.is_outside => Some(only),
            _ => None,
        }
    }
}

/// The callees for any of several objects.
impl<'a> FromIterator<Callees<'a>> for Callees<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(each: I) -> Self {
        let mut all = Callees::default();
        for one in each {
            all.functions.extend(one.functions);
            all.crowds.extend(one.crowds);
            all.bindings.extend(one.bindings);
            all.is_outside |= one.is_outside;
            all.is_guess |= one.is_guess;
            all.is_unbound |= one.is_unbound;
            all.is_virtual |= one.is_virtual;
            all.is_indirect |= one.is_indirect;
        }
        all.functions.sort_unstable();
        all.functions.dedup();
        all.crowds.dedup();
        all.drop_repeated_bindings();
        all
    }
}

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    ByUser,
    Converts,
    Exact,
    Unknown,
}

fn fit<'a>(parameter: &Ty<'a>, given: &Ty<'a>) -> Fit {
    let is_vector = |ty: &Ty| ty.library().and_then(library::vector).is_some();
    let is_integer = matches!(given.scalar(), Some(Scalar::Integer { .. }));
    match (&parameter.kind, &given.kind) {
        _ if given.is_unknown() || given.is_dependent() || parameter.is_unknown() => Fit::Unknown,
        (Kind::Class(own, _), Kind::Class(other, _)) if parameter.depth == given.depth => {
            // Specialisations share a key, so a template's arguments may still rule it out.
            match own == other {
                true if parameter.arguments().is_empty() => Fit::Exact,
                _ => Fit::Unknown,
            }
        }
        _ if parameter.is_dependent() && parameter.depth <= given.depth => Fit::Unknown,
        _ if parameter.class().is_some() || given.class().is_some() => Fit::ByUser,
        (own, other) if own == other && parameter.depth == given.depth => Fit::Exact,
        // The libraries' complex types are other names for vectors.
        (Kind::Library(own, _), Kind::Library(other, _))
            if parameter.depth == given.depth
                && library::vector(own).is_some_and(|it| it.1 == 2)
                && library::vector(own) == library::vector(other) =>
        {
            Fit::Unknown
        }
        (Kind::Library(..), _) if !is_vector(&parameter.element()) && !is_vector(parameter) => {
            Fit::Unknown
        }
        (_, Kind::Library(..)) if !is_vector(&given.element()) && !is_vector(given) => Fit::Unknown,
        (Kind::Library("dim3" | "uint3", _), _) => Fit::ByUser,
        (Kind::Scalar(Scalar::Void | Scalar::Bool), _) if given.depth > 0 => Fit::Converts,
        (Kind::Pointer, _) | (_, Kind::Functions(_) | Kind::Pointer) => Fit::Unknown,
        _ if parameter.scalar().is_some() && given.scalar().is_some() => Fit::Converts,
        _ if parameter.depth > 0 && is_integer => Fit::Converts,
        _ => Fit::No,
    }
}

/// Whether no arguments for a function's template can make a parameter's class that of `given`.
fn defies_deduction(parameter: &Ty, given: &Ty, template: Key) -> bool {
    let is_deduced = |it: &Ty| matches!(it.kind, Kind::Parameter(it) if it.owner == template);
    let differs = |(own, other): (&Ty, &Ty)| matches!((&own.kind, &other.kind), (Kind::Number(own), Kind::Number(other)) if own != other);
    parameter.class().is_some()
        && parameter.arguments().iter().any(is_deduced)
        && (given.is_builtin()
            || parameter.class() != given.class()
            || parameter
                .arguments()
                .iter()
                .zip(given.arguments())
                .any(differs))
}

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
        let says_nothing = |ty: &Ty| ty.is_unknown() || ty.is_dependent();
        let is_blind = match call.form {
            Form::Operator => says_nothing(receiver),
            form => form == Form::Free && !call.is_launch && !arguments.is_empty(),
        };
        if is_blind && candidates.len() > MAX_OVERLOADS && arguments.iter().all(says_nothing) {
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
            on_device: !call.is_launch && self.is_device_only(call),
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
