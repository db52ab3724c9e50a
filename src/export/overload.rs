//! Chooses among functions of one name, and deduces template arguments, once all types are known.

use super::printer::{Printer, Result, Value};
use super::types::{Argument, Bindings, Ty, common};
use crate::sema::{self, FnRef, Kind, Parameter};
use crate::syntax::Qualifiers;
use crate::syntax::ast::{Says, Scalar};

const UNDEDUCED: &str = "a template argument that cannot be deduced";

/// How an argument becomes a parameter, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exact,
    Promotion,
    Conversion,
    User,
}

#[derive(Clone)]
pub struct Choice {
    pub function: FnRef,
    pub bindings: Bindings,
    pub ranks: Vec<Rank>,
}

fn deduce(pattern: &sema::Ty, given: &Ty, bindings: &mut Bindings) {
    let mut given = given.plain();
    for _ in 0..pattern.depth {
        let Ty::Pointer(pointer) = given else { return };
        given = if matches!(pointer.to, Ty::Array(..)) && pattern.depth == 1 {
            pointer.to
        } else {
            pointer.to.plain()
        };
    }
    match (&pattern.kind, &given) {
        (Kind::Parameter(parameter), _) => bindings.push((*parameter, Argument::Type(given))),
        (Kind::Class(..), Ty::Record(record)) => {
            for (own, (_, argument)) in pattern.arguments().iter().zip(&record.bindings) {
                if let Kind::Parameter(parameter) = own.kind {
                    bindings.push((parameter, argument.clone()));
                }
            }
        }
        _ => {}
    }
}

impl Printer<'_, '_> {
    /// The bindings of a function's template parameters, after `outer`, which are its class's.
    pub fn deduce(
        &mut self,
        function: FnRef,
        outer: &Bindings,
        explicit: &[Argument],
        given: &[Option<Ty>],
    ) -> Result<Bindings> {
        let model = self.model;
        let Some((owner, parameters)) = model.template(function) else {
            return Ok(outer.clone());
        };
        if parameters.iter().any(|it| it.is_pack) {
            return self.refuse("a variadic template");
        }
        if explicit.len() > parameters.len() {
            return self.refuse("this list of template arguments");
        }
        let mut found = Vec::new();
        for (pattern, given) in model.parameter_types(function).zip(given) {
            given.iter().for_each(|it| deduce(&pattern, it, &mut found));
        }
        let (mut bindings, scope) = (outer.clone(), function.with(model[function].scope));
        for (index, own) in parameters.iter().enumerate() {
            let parameter = Parameter { owner, index };
            let all = || found.iter().filter(|it| it.0 == parameter).map(|it| &it.1);
            let deduced = || all().next().filter(|first| all().all(|it| it == *first));
            let argument = match (explicit.get(index).or_else(deduced), own.default) {
                (Some(argument), _) => argument.clone(),
                (None, Some(span)) => {
                    self.within(bindings.clone(), |it| it.argument(scope, span))?
                        .0
                }
                (None, None) => {
                    return self.refuse(UNDEDUCED);
                }
            };
            let argument = match (argument, own.name.filter(|_| !own.is_type)) {
                (Argument::Number(value, given), Some(name)) => {
                    let words = model.words(function.file());
                    let start = (0..name)
                        .rfind(|&at| matches!(words.text(at), "<" | ","))
                        .unwrap_or(0);
                    let span = crate::syntax::ast::Span::new(start + 1, name);
                    let ty = self
                        .within(bindings.clone(), |it| it.type_in(scope, span))
                        .ok();
                    Argument::Number(value, ty.and_then(|it| it.0?.number()).unwrap_or(given))
                }
                (Argument::Type(_), Some(_)) => return self.refuse("this template argument"),
                (argument, _) => argument,
            };
            bindings.push((parameter, argument));
        }
        Ok(bindings)
    }

    /// The types of a function's parameters, with arrays as pointers.
    pub fn parameters(&mut self, function: FnRef, bindings: &Bindings) -> Result<Vec<Ty>> {
        let read = |printer: &mut Self| {
            let mut types = Vec::new();
            for id in printer.model[function]
                .parameters
                .iter()
                .map(|&it| function.with(it))
            {
                let syntax = &printer.model[id].ty;
                types.push(match printer.declared(id)? {
                    Ty::Array(element, _) if !syntax.is_reference() => {
                        let region = super::types::Region {
                            is_const: syntax.is_const,
                            is_volatile: syntax.is_volatile,
                            ..Default::default()
                        };
                        Ty::pointer(*element, region)
                    }
                    ty => ty,
                });
            }
            Ok(types)
        };
        Ok(self.within(bindings.clone(), read)?.0)
    }

    fn rank(&self, given: &Value, wanted: &Ty) -> Option<Rank> {
        let (from, to) = (given.ty.plain(), wanted.plain());
        Some(match (&from, &to) {
            _ if from == to => Rank::Exact,
            (Ty::Scalar(Scalar::Float), Ty::Scalar(Scalar::Double)) => Rank::Promotion,
            (Ty::Scalar(from), Ty::Scalar(Scalar::INT)) if common(*from, *from) == Scalar::INT => {
                Rank::Promotion
            }
            (Ty::Scalar(_), Ty::Scalar(_)) | (Ty::Null, Ty::Pointer(_)) => Rank::Conversion,
            (Ty::Narrow(_), Ty::Scalar(_)) | (Ty::Scalar(_), Ty::Narrow(_)) => Rank::User,
            (Ty::Pointer(_), Ty::Scalar(Scalar::Bool)) => Rank::Conversion,
            (Ty::Pointer(_), Ty::Pointer(it)) if it.to == super::types::VOID => Rank::Conversion,
            (_, Ty::Pointer(_)) if given.known == Some(0) => Rank::Conversion,
            (Ty::Scalar(_) | Ty::Vector(..), Ty::Record(_)) if self.has_constructor(&to) => {
                Rank::User
            }
            (Ty::Record(_), Ty::Scalar(_)) if !self.members(&from, sema::CONVERSION).is_empty() => {
                Rank::User
            }
            _ => return None,
        })
    }

    fn fit(
        &mut self,
        function: FnRef,
        outer: &Bindings,
        explicit: &[Argument],
        values: &[Value],
    ) -> Result<Option<Choice>> {
        let model = self.model;
        let (own, count) = (&model[function].parameters, values.len());
        let has_default = |index: usize| {
            let mut all = model.declarations(function);
            all.any(|it| {
                model[it]
                    .parameters
                    .get(index)
                    .is_some_and(|&id| model[it.with(id)].value.is_some())
            })
        };
        if model[function].says.contains(Says::VARIADIC) {
            return self.refuse("a variadic function");
        }
        if count > own.len()
            || !(count..own.len()).all(has_default)
            || (!explicit.is_empty() && !model.is_template(function))
        {
            return Ok(None);
        }
        let given: Vec<_> = values.iter().map(|it| Some(it.ty.clone())).collect();
        let bindings = match self.deduce(function, outer, explicit, &given) {
            Err(refusal) if refusal.what == UNDEDUCED => return Ok(None),
            bindings => bindings?,
        };
        let types = self.parameters(function, &bindings)?;
        let ranks = values
            .iter()
            .zip(&types)
            .zip(own)
            .map(|((value, ty), &id)| {
                let syntax = &model[function.with(id)].ty;
                let rank = self.rank(value, ty)?;
                (rank == Rank::Exact || !syntax.is_reference() || syntax.is_const).then_some(rank)
            });
        Ok(ranks.collect::<Option<_>>().map(|ranks| Choice {
            function,
            bindings,
            ranks,
        }))
    }

    /// Whether a function is `template <>`.
    pub fn is_special(&self, function: FnRef) -> bool {
        self.model
            .template(function)
            .is_some_and(|it| it.1.is_empty())
    }

    /// The function that a call takes, if any can.
    pub fn choose_function(
        &mut self,
        found: &[FnRef],
        outer: &Bindings,
        explicit: &[Argument],
        values: &[Value],
    ) -> Result<Option<Choice>> {
        let model = self.model;
        let is_callable = |it: &FnRef| {
            !model[*it].says.contains(Says::INSTANTIATION)
                && (model.qualifiers(*it).any(Qualifiers::DEVICE)
                    || model[*it]
                        .says
                        .intersects(Says::CONSTEXPR | Says::DEFAULTED))
        };
        let mut all: Vec<FnRef> = found
            .iter()
            .flat_map(|&it| model.definitions(it))
            .filter(is_callable)
            .collect();
        all.sort();
        all.dedup();
        let (mut viable, mut doubt, mut is_template_unread) = (Vec::new(), None, false);
        for &function in &all {
            if !self.is_special(function) {
                match self.fit(function, outer, explicit, values) {
                    Ok(choice) => viable.extend(choice),
                    Err(refusal) => {
                        doubt = Some(refusal);
                        is_template_unread |= model.is_template(function);
                    }
                }
            }
        }
        let generality = |it: &Choice| {
            let is_open = |ty: &sema::Ty| ty.is_dependent() && ty.depth == 0;
            let open = model.parameter_types(it.function).filter(is_open).count();
            (
                model.is_template(it.function),
                open,
                model[it.function].says.contains(Says::CONST),
            )
        };
        let beats = |one: &Choice, other: &Choice| {
            one.ranks
                .iter()
                .zip(&other.ranks)
                .all(|(one, other)| one <= other)
                && (one.ranks != other.ranks || generality(one) < generality(other))
        };
        let wins = |one: &&Choice| {
            viable
                .iter()
                .all(|it| it.function == one.function || beats(one, it))
        };
        let best = viable.iter().find(wins).cloned();
        match (best, doubt) {
            // A function that could not be read may suit better.
            (Some(best), Some(doubt))
                if (is_template_unread && model.is_template(best.function))
                    || best.ranks.iter().any(|it| *it != Rank::Exact) =>
            {
                Err(doubt)
            }
            (Some(best), _) => self.specialised(best, &all).map(Some),
            (None, _) if !viable.is_empty() => self.refuse("a call that several functions suit"),
            (None, doubt) => doubt.map_or(Ok(None), Err),
        }
    }

    /// The explicit specialisation for a template's arguments, if there is one among `all`.
    pub fn specialised(&mut self, choice: Choice, all: &[FnRef]) -> Result<Choice> {
        let model = self.model;
        let labels = |all: &[Ty]| all.iter().map(Ty::label).collect::<Vec<_>>();
        let special: Vec<FnRef> = all
            .iter()
            .copied()
            .filter(|&it| self.is_special(it))
            .collect();
        for function in special
            .into_iter()
            .filter(|_| model.is_template(choice.function))
        {
            let (scope, name) = (
                function.with(model[function].scope),
                model[function].name.unwrap_or_default(),
            );
            // One for a type that cannot be exported is not for these arguments.
            let (Ok(types), Ok(written)) = (
                self.parameters(function, &Vec::new()),
                self.arguments(scope, name),
            ) else {
                continue;
            };
            let is_same = written
                .iter()
                .zip(&choice.bindings)
                .all(|(one, other)| one.label() == other.1.label());
            if is_same
                && labels(&types) == labels(&self.parameters(choice.function, &choice.bindings)?)
            {
                return Ok(Choice { function, ..choice });
            }
        }
        Ok(choice)
    }
}
