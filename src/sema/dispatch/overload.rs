//! Ranks overloads, and deduces template arguments.

use std::collections::BTreeSet;

use super::fit::{Fit, defies_deduction, fit};
use super::*;

impl Model<'_> {
    pub(in crate::sema) fn takes(&self, function: FnRef, count: usize) -> bool {
        let Function {
            parameters, says, ..
        } = &self[function];
        let is_required = |it: &&VariableId| {
            let parameter = &self[function.with(**it)];
            parameter.value.is_none() && !parameter.says.contains(Says::VARIADIC)
        };
        parameters.iter().filter(is_required).count() <= count
            && (count <= parameters.len() || says.contains(Says::VARIADIC))
    }

    pub(super) fn bodies(&self, function: FnRef) -> SmallVec<[FnRef; 1]> {
        match self[function]
            .says
            .intersects(Says::DEFAULTED | Says::INSTANTIATION)
        {
            true => SmallVec::new(),
            false => self.definitions(function),
        }
    }

    pub(super) fn suits_device(&self, function: FnRef) -> bool {
        self.qualifiers(function).any(Qualifiers::DEVICE) || self.says(function, Says::CONSTEXPR)
    }
}

impl<'a> Resolver<'_, 'a> {
    /// The number of a call's arguments, if a callee must take just as many.
    pub(super) fn count(self, call: &Call) -> Option<usize> {
        let tree = self.model.tree(self.file);
        let is_pack = |it: &ExprId| matches!(tree[*it].kind, ExprKind::Unary("...", _));
        let is_open = call.form == Form::Mention
            || matches!(call.name, "++" | "--")
            || call.arguments.iter().any(is_pack);
        (!is_open).then_some(call.arguments.len())
    }

    fn caller_qualifiers(self, call: &Call) -> Qualifiers {
        let caller = self.model.tree(self.file)[call.scope].function;
        caller.map_or_else(Qualifiers::default, |it| {
            self.model.qualifiers(Ref::new(self.file, it))
        })
    }

    /// Whether a guess at a callee leaves out the host's functions. A caller for both sides may
    /// reach one, but not on the device.
    pub(super) fn guesses_for_device(self, call: &Call) -> bool {
        !call.is_launch && self.caller_qualifiers(call).any(Qualifiers::ON_DEVICE)
    }

    pub(super) fn choose(
        self,
        call: &Call<'a>,
        receiver: &Ty<'a>,
        arguments: &[Ty<'a>],
        mut candidates: Vec<Candidate<'a>>,
        is_guess: bool,
    ) -> Vec<Candidate<'a>> {
        let (model, count) = (self.model, self.count(call));
        let is_counted = count.is_some() || matches!(call.name, "++" | "--");
        candidates.retain(|&(function, _)| {
            let is_free = call.form == Form::Operator && !model.identity(function).is_member;
            count.is_none_or(|it| model.takes(function, it + usize::from(is_free)))
        });
        let is_device = |it: &Candidate| model.suits_device(it.0);
        if call.is_launch {
            candidates.retain(|it| model.is_kernel(it.0));
        } else if (is_guess && self.guesses_for_device(call))
            || (self.caller_qualifiers(call).is_device_only() && candidates.iter().any(is_device))
        {
            candidates.retain(is_device);
        }
        let mut ranked: Vec<(Candidate, SmallVec<[Fit; 8]>)> = Vec::new();
        candidates.sort_by_key(|it| it.0);
        candidates.dedup_by_key(|it| it.0);
        let has_choice = candidates.len() > 1 || call.form == Form::Operator;
        // A class that has bases may be taken for one of those.
        let is_plain = |ty: &Ty<'a>| {
            ty.is_builtin() && !ty.is_dependent() && !ty.is_unknown()
                || ty
                    .class()
                    .is_some_and(|key| self.classes(key).all(|it| model[it].bases.is_empty()))
        };
        let plain: SmallVec<[&Ty; 4]> = std::iter::once(receiver)
            .chain(arguments)
            .filter(|it| has_choice && call.explicit.is_empty() && is_plain(it))
            .collect();
        for (declaration, class) in candidates {
            let template = model.template(declaration).map(|it| it.0);
            let fit = |own: &Ty<'a>, given: &Ty<'a>| match template {
                Some(template)
                    if defies_deduction(own, given, template) && plain.contains(&given) =>
                {
                    Fit::No
                }
                _ => fit(own, given),
            };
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
                    model
                        .bodies(declaration)
                        .into_iter()
                        .map(|it| ((it, class.clone()), fits.clone())),
                );
            }
        }
        let is_best = |it: &&(Candidate, SmallVec<[Fit; 8]>)| {
            it.1.contains(&Fit::Exact) && !model.is_template(it.0.0)
        };
        let best = BTreeSet::from_iter(ranked.iter().filter(is_best).map(|it| it.1.clone()));
        let beats = |one: &[Fit], other: &[Fit]| {
            let is_no_worse = |(one, other): (&Fit, &Fit)| match one {
                Fit::Unknown => false,
                _ => one >= other || (*one == Fit::Exact && *other == Fit::Unknown),
            };
            one != other && one.len() == other.len() && one.iter().zip(other).all(is_no_worse)
        };
        // Other settings may compile a worse candidate in place of the best.
        let winners = ranked.iter().filter(|it| best.contains(&it.1));
        let branches = BTreeSet::from_iter(winners.filter_map(|it| model.branch_of(it.0.0)));
        let stands_in = |function: FnRef| {
            let own = model.branch_of(function);
            own.is_some_and(|own| {
                branches
                    .iter()
                    .any(|it| it.chain == own.chain && *it != own)
            })
        };
        ranked.retain(|((function, _), fits)| {
            !best.iter().any(|it| beats(it, fits)) || stands_in(*function)
        });
        ranked.into_iter().map(|it| it.0).collect()
    }

    /// Adds that a function's template parameters may be anything.
    pub(in crate::sema) fn bind_to_anything(self, function: FnRef, bindings: &mut Bindings<'a>) {
        let count = self.model.template(function).map_or(0, |it| it.1.len());
        let call = Call {
            explicit: vec![Ty::default(); count],
            ..Call::new(Span::default(), self.scope, Form::Method, "")
        };
        let given = vec![Ty::default(); self.model[function].parameters.len()];
        self.bind(&call, function, &given, bindings);
    }

    /// Adds what a call makes of a function's template parameters.
    pub(super) fn bind(
        self,
        call: &Call<'a>,
        function: FnRef,
        given: &[Ty<'a>],
        bindings: &mut Bindings<'a>,
    ) {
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
