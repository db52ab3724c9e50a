//! Follows values into calls and out of them.

use super::run::MAX_RUNS;
use super::{Argument, Context, Frame, Location, MEETS, Place, Value, Varies, WATCHED, this};
use crate::sema::{Call, Effects, FnRef, Form, Kind};
use crate::syntax::ast::*;

/// Of more candidates than this, only those that wait are run.
const MAX_CANDIDATES: usize = 4;

/// How the result of a callee that is not run differs, whatever it is given.
pub(super) fn own_part(effects: Effects) -> Varies {
    match effects.intersects(Effects::PER_THREAD | Effects::UNKNOWN) {
        true => Varies::THREAD,
        false => Varies::empty(),
    }
}

impl<'a> Frame<'_, '_, 'a> {
    /// The object that a constructor, or else a list of values, makes.
    pub(super) fn construct(&mut self, call: &Call<'a>) -> Value<'a> {
        let model = self.model;
        let is_own = |it: &FnRef| {
            model.identity(*it).home == call.receiver.class() || call.receiver.is_dependent()
        };
        let is_copy = matches!(call.arguments[..], [only] if *model.type_of(self.function.with(only)) == call.receiver);
        if is_copy || !call.callees.functions.iter().any(is_own) {
            let value = self.aggregate(&call.receiver, &call.arguments);
            let differs = model
                .call_effects(self.function.file(), call)
                .contains(Effects::PER_THREAD);
            return value.with(if differs {
                Varies::THREAD
            } else {
                Varies::empty()
            });
        }
        let fresh = self.defaults(&call.receiver);
        self.invoke(call, Location::default(), Some(fresh)).1
    }

    pub(super) fn call(&mut self, call: &Call<'a>) -> Value<'a> {
        let is_arrow = |object: ExprId| self.model.type_of(self.function.with(object)).is_pointer();
        let object = match call.object {
            Some(object) if is_arrow(object) => self.pointee(object),
            Some(object) => self.locate(object),
            None if call.form == Form::Method => self.behind(this()),
            None => Location::default(),
        };
        self.call_with(call, object)
    }

    pub(super) fn call_with(&mut self, call: &Call<'a>, object: Location<'a>) -> Value<'a> {
        self.invoke(call, object, None).0
    }

    /// Returns the result, and the object as the callees leave it. `fresh` is one that is being made.
    fn invoke(
        &mut self,
        call: &Call<'a>,
        object: Location<'a>,
        fresh: Option<Value<'a>>,
    ) -> (Value<'a>, Value<'a>) {
        let model = self.model;
        let operand = |&expr: &ExprId| {
            let is_pointer = model.type_of(self.function.with(expr)).depth > 0;
            (
                if is_pointer {
                    self.pointee(expr)
                } else {
                    self.locate(expr)
                },
                is_pointer,
            )
        };
        let mut operands = vec![(object, true)];
        operands.extend(call.arguments.iter().map(operand).collect::<Vec<_>>());
        let mut loaded: Vec<Value> = operands.iter().map(|it| self.load(&it.0)).collect();
        for (value, &argument) in loaded[1..].iter_mut().zip(&call.arguments) {
            let converted = self.converted(argument, value) | self.constructed(argument);
            value.join(&converted.into());
        }
        let all: Varies = loaded.iter().map(Value::whole).collect();
        let (mut result, mut made) = (Value::default(), Value::default());
        if call.callees.is_outside || call.callees.functions.is_empty() {
            result = self.outside(call, &operands, &loaded);
        }
        if !call.callees.crowds.is_empty() {
            let effects = model.call_effects(self.function.file(), call);
            let varies = all.uneven() | own_part(effects);
            self.run_crowds(call, effects, all.uneven());
            operands
                .iter()
                .for_each(|it| self.add_to(&it.0, varies.into()));
            return (result.with(varies), made.with(varies));
        }
        let is_crowd = call.callees.functions.len() > MAX_CANDIDATES;
        for &function in &call.callees.functions {
            let effects = model.effects(function);
            let matters = match is_crowd {
                true => effects.intersects(MEETS),
                false => {
                    all.differs()
                        || effects.intersects(WATCHED | Effects::PER_THREAD)
                        || call.arguments.iter().any(|&it| self.may_be_closure(it))
                        || model[function].name.is_none()
                }
            };
            let is_worn = || {
                !effects.intersects(MEETS)
                    && self
                        .analysis
                        .runs
                        .get(&function)
                        .is_some_and(|&it| it > MAX_RUNS)
                    && model[function].name.is_some()
                    && !call.arguments.iter().any(|&it| self.may_be_closure(it))
            };
            if !matters || is_worn() || model[function].body.is_none() {
                result = result.with(all.uneven() | own_part(effects));
                made = made.with(result.whole());
                if result.whole().differs() && model[function].body.is_some() {
                    self.spoil(function, &operands, result.whole());
                }
                continue;
            }
            // A free operator takes the object as its first parameter.
            let shift = model.passed(call, function).len() - call.arguments.len();
            let parameters = &model[function].parameters;
            let mut arguments = vec![Argument::default(); 1 + parameters.len()];
            let slot = |index: usize| (index + shift).min(parameters.len());
            for (index, ((location, is_pointer), value)) in operands.iter().zip(&loaded).enumerate()
            {
                let parameter = slot(index)
                    .checked_sub(1)
                    .map(|at| &model[function.with(parameters[at])]);
                let is_shared = match parameter {
                    Some(parameter) if index == 0 || !is_pointer => parameter.ty.is_reference(),
                    _ => true,
                };
                let argument = &mut arguments[slot(index)];
                if is_shared && !location.places.is_empty() {
                    argument.value.join(&location.rest);
                    argument.target.get_or_insert_default().join(value);
                } else {
                    argument.value.join(value);
                }
            }
            for (at, argument) in arguments
                .iter_mut()
                .enumerate()
                .skip(1 + shift + call.arguments.len())
            {
                let declared = model
                    .declarations(function)
                    .filter_map(|it| Some(it.with(*model[it].parameters.get(at - 1)?)));
                let defaults = declared.filter_map(|it| Some(it.with(model[it].value?)));
                argument.value = defaults
                    .map(|it| own_part(model.effects_of(it)))
                    .collect::<Varies>()
                    .into();
            }
            arguments[0].target = fresh.clone().or(arguments[0].target.take());
            let is_shared: Vec<bool> = arguments.iter().map(|it| it.target.is_some()).collect();
            let context = Context {
                function,
                arguments,
                is_alone: self.is_alone,
            };
            let outcome = deeper(|| self.analysis.run(context));
            result.join(&outcome.result);
            self.stores.extend(outcome.captured.iter().cloned());
            made.join(&outcome.targets.first().cloned().unwrap_or_default());
            for (index, value) in (0..operands.len())
                .filter(|&it| is_shared[slot(it)])
                .filter_map(|it| Some((it, outcome.targets.get(slot(it))?)))
            {
                if self.may_change(function, slot(index)) {
                    self.store_back(call, &operands, index, value.clone());
                }
            }
        }
        (result, made)
    }

    /// Whether a function may write to its object, at position 0, or through a parameter.
    fn may_change(&self, function: FnRef, position: usize) -> bool {
        let (model, writes) = (self.model, Effects::WRITES | Effects::UNKNOWN);
        match position
            .checked_sub(1)
            .map(|at| model[function].parameters[at])
        {
            Some(id) => {
                model.effects(function).intersects(writes) && !model[function.with(id)].ty.is_const
            }
            None => !model.says(function, Says::CONST),
        }
    }

    /// What a callee leaves in an operand replaces what was there, if it had all of it and no other way to it.
    fn store_back(
        &mut self,
        call: &Call,
        operands: &[(Location<'a>, bool)],
        index: usize,
        value: Value<'a>,
    ) {
        let (location, is_pointer) = &operands[index];
        let is_own = |it: &Place| location.places.iter().any(|own| own.slot == it.slot);
        let ways = operands.iter().filter(|it| it.0.places.iter().any(is_own));
        match !is_pointer && call.callees.one().is_some() && ways.count() == 1 {
            true => self.store(location, value),
            false => self.add_to(location, value),
        }
    }

    /// Runs the guessed callees that wait, once for each way in which all their arguments may differ.
    fn run_crowds(&mut self, call: &Call<'a>, effects: Effects, varies: Varies) {
        let model = self.model;
        for &crowd in call
            .callees
            .crowds
            .iter()
            .filter(|_| effects.intersects(MEETS))
        {
            if !self.analysis.crowds.insert((crowd, varies)) {
                continue;
            }
            let members = self
                .analysis
                .unrun
                .entry(varies)
                .or_default()
                .take(model, crowd);
            for function in members
                .into_iter()
                .filter(|&it| model.effects(it).intersects(MEETS))
            {
                let argument = Argument {
                    value: varies.into(),
                    target: None,
                };
                let arguments = vec![argument; 1 + model[function].parameters.len()];
                deeper(|| {
                    self.analysis.run(Context {
                        function,
                        arguments,
                        is_alone: false,
                    })
                });
            }
        }
    }

    /// A callee that is not run may store a value to all that it can change.
    fn spoil(&mut self, function: FnRef, operands: &[(Location<'a>, bool)], varies: Varies) {
        let model = self.model;
        let is_open = |&id: &VariableId| {
            let ty = &model[function.with(id)].ty;
            ty.is_reference() && !ty.is_const
        };
        let writes = model
            .effects(function)
            .intersects(Effects::WRITES | Effects::UNKNOWN);
        let takes_reference = model[function].parameters.iter().any(is_open);
        for (index, (location, is_pointer)) in operands.iter().enumerate() {
            let may_change = match index {
                0 => !model.says(function, Says::CONST),
                _ => writes && (*is_pointer || takes_reference),
            };
            if may_change {
                self.add_to(location, varies.into());
            }
        }
    }

    /// Whether an argument may be a lambda, through which its callee can store to this function's variables.
    fn may_be_closure(&self, argument: ExprId) -> bool {
        let file = self.function.file();
        let types = self
            .model
            .possible(file, self.model.type_of(self.function.with(argument)));
        types.iter().any(|it| matches!(it.kind, Kind::Functions(_)))
    }
}
