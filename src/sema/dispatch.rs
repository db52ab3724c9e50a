//! Finds the functions that one call may reach. Overloads are ranked only as far as the types are
//! known; the rest are all kept.

use smallvec::SmallVec;

use super::items::{CALL, CONSTRUCTOR, DESTRUCTOR, GLOBAL, within};
use super::resolve::{Meaning, Resolver};
use super::types::{Bindings, Kind, Parameter, Ty};
use super::{FnRef, library};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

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
    pub(super) fn new(span: Span, scope: ScopeId, form: Form, name: &'a str) -> Self {
        Call {
            span,
            scope,
            form,
            is_launch: false,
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
    pub bindings: Bindings<'a>,
    /// It may be a function from outside the project.
    pub is_outside: bool,
    /// A type was not known, so these are all the functions of the name.
    pub is_guess: bool,
    /// It goes through a table, or through a pointer.
    pub is_virtual: bool,
    pub is_indirect: bool,
}

impl<'a> Callees<'a> {
    /// The function, if it is known to be that one.
    pub fn one(&self) -> Option<FnRef> {
        match self.functions[..] {
            [only] if !self.is_guess && !self.is_outside => Some(only),
            _ => None,
        }
    }

    pub(super) fn merge(&mut self, other: Callees<'a>) {
        self.functions.extend(other.functions);
        self.functions.sort_unstable();
        self.functions.dedup();
        self.bindings.extend(other.bindings);
        self.is_outside |= other.is_outside;
        self.is_guess |= other.is_guess;
        self.is_virtual |= other.is_virtual;
        self.is_indirect |= other.is_indirect;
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
        let is_open = |ty: &Ty| ty.depth == 0 && ty.is_unknown();
        match call.form {
            Form::Free | Form::Mention => {
                let is_global = |it: &Candidate| model.home(it.0) == Some(GLOBAL);
                let is_cuda = model.inputs.rules.names.contains_key(call.name);
                callees.is_outside =
                    candidates.is_empty() || (is_cuda && candidates.iter().all(is_global));
                if candidates.is_empty()
                    && !is_cuda
                    && !call.is_qualified
                    && arguments.iter().any(is_open)
                {
                    self.guess(call.name, false, &mut candidates, &mut callees);
                }
            }
            Form::Operator if is_open(receiver) => {
                self.guess(call.name, true, &mut candidates, &mut callees);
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
        for (function, class) in
            self.choose(call, receiver, arguments, candidates, callees.is_guess)
        {
            if !callees.functions.contains(&function) {
                callees.functions.push(function);
            }
            callees.bindings.extend(class.iter().flat_map(Ty::bindings));
            self.bind(
                call,
                function,
                &self.given(call, function, receiver, arguments),
                &mut callees.bindings,
            );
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
        name: &str,
        of_object: bool,
        candidates: &mut Vec<Candidate<'a>>,
        callees: &mut Callees,
    ) {
        let model = self.model;
        let all = model.items.by_name.get(name).map_or(&[][..], |all| all);
        let fits =
            |it: &FnRef| of_object == (model.identity(*it).is_member || model[*it].name.is_none());
        let related = within(all, model.index.related(self.file));
        candidates.extend(related.into_iter().filter(fits).map(|it| (it, None)));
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
            for (function, _) in candidates.into_iter().filter(|it| self.takes(it.0, 0)) {
                callees.functions.extend(self.bodies(function));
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
                self.guess(name, true, candidates, callees);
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

    fn takes(self, function: FnRef, count: usize) -> bool {
        let Function {
            parameters, says, ..
        } = &self.model[function];
        let is_required = |it: &&VariableId| {
            let parameter = &self.model[function.with(**it)];
            parameter.value.is_none() && !parameter.says.contains(Says::VARIADIC)
        };
        parameters.iter().filter(is_required).count() <= count
            && (count <= parameters.len() || says.contains(Says::VARIADIC))
    }

    fn bodies(self, function: FnRef) -> SmallVec<[FnRef; 1]> {
        match self.model[function]
            .says
            .intersects(Says::DEFAULTED | Says::INSTANTIATION)
        {
            true => SmallVec::new(),
            false => self.model.definitions(function),
        }
    }

    fn choose(
        self,
        call: &Call<'a>,
        receiver: &Ty<'a>,
        arguments: &[Ty<'a>],
        mut candidates: Vec<Candidate<'a>>,
        is_guess: bool,
    ) -> Vec<Candidate<'a>> {
        let (model, tree) = (self.model, self.model.tree(self.file));
        let is_pack = |it: &ExprId| matches!(tree[*it].kind, ExprKind::Unary("...", _));
        let is_counted = call.form != Form::Mention && !call.arguments.iter().any(is_pack);
        let is_step = matches!(call.name, "++" | "--");
        candidates.retain(|&(function, _)| {
            let is_free = call.form == Form::Operator && !model.identity(function).is_member;
            let count = arguments.len() + usize::from(is_free);
            !is_counted || is_step || self.takes(function, count)
        });
        let caller = tree[call.scope]
            .function
            .map(|it| model.qualifiers(super::Ref::new(self.file, it)));
        let is_device = |it: &Candidate| {
            model.qualifiers(it.0).any(Qualifiers::DEVICE) || model.says(it.0, Says::CONSTEXPR)
        };
        if call.is_launch {
            candidates.retain(|it| model.is_kernel(it.0));
        } else if caller.is_some_and(|it| it.is_device_only())
            && (is_guess || candidates.iter().any(is_device))
        {
            candidates.retain(is_device);
        }
        let mut ranked: Vec<(Candidate, SmallVec<[Fit; 8]>)> = Vec::new();
        candidates.sort_by_key(|it| it.0);
        candidates.dedup_by_key(|it| it.0);
        let has_choice = candidates.len() > 1 || call.form == Form::Operator;
        for (declaration, class) in candidates {
            let mut fits = SmallVec::new();
            if has_choice && is_counted {
                let given = self.given(call, declaration, receiver, arguments);
                fits.extend(
                    model
                        .parameter_types(declaration)
                        .zip(&given)
                        .map(|(own, given)| fit(&own, given)),
                );
            }
            if !fits.contains(&Fit::No) {
                ranked.extend(
                    self.bodies(declaration)
                        .into_iter()
                        .map(|it| ((it, class.clone()), fits.clone())),
                );
            }
        }
        let best: Vec<_> = ranked
            .iter()
            .filter(|it| it.1.contains(&Fit::Exact) && !model.is_template(it.0.0))
            .map(|it| it.1.clone())
            .collect();
        let beats = |one: &[Fit], other: &[Fit]| {
            let is_no_worse = |(one, other): (&Fit, &Fit)| match one {
                Fit::Unknown => false,
                _ => one >= other || (*one == Fit::Exact && *other == Fit::Unknown),
            };
            one != other && one.len() == other.len() && one.iter().zip(other).all(is_no_worse)
        };
        ranked.retain(|(_, fits)| !best.iter().any(|it| beats(it, fits)));
        ranked.into_iter().map(|it| it.0).collect()
    }

    /// Adds what a call makes of a function's template parameters.
    fn bind(self, call: &Call<'a>, function: FnRef, given: &[Ty<'a>], bindings: &mut Bindings<'a>) {
        let (model, known) = (self.model, bindings.len());
        let is_variadic = model[function].says.contains(Says::VARIADIC);
        let mut types: SmallVec<[Ty; 8]> = model.parameter_types(function).collect();
        if let Some(last) = types.last().filter(|_| is_variadic).cloned() {
            types.resize(types.len().max(given.len()), last);
        }
        let mut deduced = Vec::new();
        for (own, given) in types.iter().zip(given) {
            own.deduce(given, &mut deduced);
        }
        // The object decides its class's parameters.
        deduced.retain(|(it, _)| {
            Some(it.owner) != model.home(function) || call.form == Form::Construct
        });
        if let Some((owner, parameters)) = model.template(function) {
            let resolver = self.step(function.file(), model[function].scope);
            for (index, declared) in parameters.iter().enumerate() {
                let parameter = Parameter { owner, index };
                let count = if declared.is_pack { usize::MAX } else { 1 };
                let is_deduced = deduced.iter().any(|it| it.0 == parameter);
                let explicit = call.explicit.iter().skip(index).take(count);
                let before = bindings.len();
                bindings.extend(
                    explicit
                        .filter(|it| !it.is_unknown() || !is_deduced)
                        .map(|it| (parameter, it.clone())),
                );
                if bindings.len() == before && !is_deduced && !declared.is_pack {
                    let default = declared
                        .default
                        .zip(resolver)
                        .map(|(span, it)| it.argument(span));
                    bindings.push((parameter, default.unwrap_or_default()));
                }
            }
        }
        // One argument of a known type settles a parameter that others leave open.
        let is_settled = |parameter: Parameter| {
            deduced
                .iter()
                .any(|it| it.0 == parameter && !it.1.is_unknown())
        };
        let explicit: SmallVec<[Parameter; 4]> = bindings[known..].iter().map(|it| it.0).collect();
        let is_news = |(parameter, ty): &&(Parameter, Ty)| {
            !explicit.contains(parameter)
                && (is_variadic || !ty.is_unknown() || !is_settled(*parameter))
        };
        bindings.extend(deduced.iter().filter(is_news).cloned());
    }
}
