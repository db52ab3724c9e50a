//! Runs a function once for each kind of arguments.

use super::{
    Analysis, Argument, Context, Frame, Location, Outcome, Place, Slot, Value, Varies, merge, this,
};
use crate::syntax::ast::VariableId;

/// A function that has been run in more contexts than this is given coarser ones.
const MAX_CONTEXTS: usize = 8;

/// After this many, a function that only gives values is summed up. Any other soon gets one context.
pub(super) const MAX_RUNS: usize = 2 * MAX_CONTEXTS;

impl<'a> Analysis<'_, 'a> {
    pub(super) fn run(&mut self, mut context: Context<'a>) -> Outcome<'a> {
        let (model, function) = (self.model, context.function);
        if self
            .runs
            .get(&function)
            .is_some_and(|&runs| runs > MAX_CONTEXTS)
            && !self.outcomes.contains_key(&context)
        {
            let all: Varies = context.arguments.iter().map(Argument::whole).collect();
            let is_last = self.runs[&function] > 2 * MAX_RUNS && all.differs();
            let coarse = |value: &Value| Value::from(if is_last { all } else { value.whole() });
            for argument in &mut context.arguments {
                argument.value = coarse(&argument.value);
                argument.target = argument.target.as_ref().map(coarse);
            }
        }
        if let Some(outcome) = self.outcomes.get(&context) {
            return outcome.clone();
        }
        // A recursive call gets what its arguments have.
        let result = context
            .arguments
            .iter()
            .map(Argument::whole)
            .collect::<Varies>()
            .into();
        self.outcomes.insert(
            context.clone(),
            Outcome {
                result,
                ..Outcome::default()
            },
        );
        *self.runs.entry(function).or_default() += 1;

        let reads = self.capture_reads;
        let outcome = Frame {
            analysis: self,
            model,
            function,
            tree: model.tree(function.file()),
            state: Some(Default::default()),
            aliases: Default::default(),
            stores: Vec::new(),
            conditions: Vec::new(),
            jumps: Default::default(),
            is_alone: context.is_alone,
        }
        .run(&context.arguments);
        if self.capture_reads > reads {
            self.provisional.push(context.clone());
        }
        self.outcomes.insert(context, outcome.clone());
        outcome
    }
}

impl Argument<'_> {
    fn whole(&self) -> Varies {
        self.value.whole() | self.target.as_ref().map(Value::whole).unwrap_or_default()
    }
}

fn place<'a>(slot: Slot) -> Place<'a> {
    let path = Default::default();
    Place { slot, path }
}

impl<'a> Frame<'_, '_, 'a> {
    fn run(mut self, arguments: &[Argument<'a>]) -> Outcome<'a> {
        let (model, function) = (self.model, &self.model[self.function]);
        let ids = || std::iter::once(this()).chain(function.parameters.iter().copied());
        for (id, argument) in ids().zip(arguments) {
            self.put(&place(Slot::Variable(id)), &argument.value, true);
            if let Some(target) = &argument.target {
                self.put(&place(Slot::Target(id)), target, true);
                self.aliases.insert(id, [place(Slot::Target(id))].into());
            }
        }
        let resolver = model.resolver(self.function.file(), function.scope);
        for &(name, list) in &function.initialisers {
            let meaning = resolver.initialised(name);
            let field = match meaning {
                crate::sema::Meaning::Variable(field, _) => Some(field),
                _ => None,
            };
            let only = self.tree.operands(list).next();
            let value = match (model.call_of(self.function.with(list)), field, only) {
                (_, Some(field), Some(only)) if model[field].ty.is_reference() => {
                    self.escape_from(only, true)
                }
                (Some(call), ..) => self.construct(call),
                _ => self.initialise(&resolver.type_of(&meaning), list),
            };
            let mut place = place(Slot::Target(this()));
            place.path.extend(field.map(|it| model.name_of(it)));
            self.put(&place, &value, field.is_some());
        }
        function.body.iter().for_each(|&body| self.body(body));
        let returns = std::mem::take(&mut self.jumps.returns);
        merge(&mut self.state, returns.state);
        // Its own variables end here.
        let tree = self.tree;
        let is_own = |id: VariableId| id != this() && function.span.holds(tree[id].span.start);
        self.stores
            .retain(|it| !matches!(it.slot, Slot::Variable(id) if is_own(id)));
        self.rejoin(0, returns.varies);
        let result = std::mem::take(&mut self.jumps.result).with(returns.varies);
        let mut captured = Vec::new();
        for Place { slot, path } in std::mem::take(&mut self.stores) {
            let place = self.shared_with_lambda(slot).map(|it| Place {
                slot: Slot::Captured(it),
                path,
            });
            // Its own variables are no concern of its callers.
            let is_outer = |it: &Place| !matches!(it.slot, Slot::Captured(id) if id.id != this() && id.file() == self.function.file() && function.span.holds(model[id].span.start));
            captured.extend(place.filter(|it| is_outer(it) && !captured.contains(it)));
        }
        let target = |id: VariableId| {
            let places = [place(Slot::Target(id))].into();
            self.load(&Location {
                places,
                ..Location::default()
            })
        };
        Outcome {
            result,
            targets: ids().map(target).collect(),
            captured,
        }
    }
}
