//! Which conditions and values differ between the threads of a block, or the lanes of a warp.
//!
//! Each kernel is run on abstract values, and each function once for every kind of arguments that
//! it gets. A thread's own variables are followed through pointers, references and members. A load
//! from other memory differs if its address does.

mod call;
mod expression;
mod location;
mod object;
mod outside;
mod run;
mod statement;
mod value;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use value::Value;
pub use value::Varies;

use super::dispatch::{Crowd, Members};
use super::{ClassRef, Effects, FnRef, Model, Ref};
use crate::syntax::ast::*;

#[derive(Debug, Default)]
pub struct Uniformity {
    /// Conditions and the counts of shifts, if they differ in any call.
    values: FxHashMap<Ref<ExprId>, Varies>,
    /// The loops that several lanes of a warp may be in at once.
    crowded: FxHashSet<Ref<StmtId>>,
}

impl Model<'_> {
    /// How a condition, the range of a loop or the count of a shift differs.
    pub fn varies(&self, expr: Ref<ExprId>) -> Varies {
        self.uniformity
            .values
            .get(&expr)
            .copied()
            .unwrap_or_default()
    }

    pub fn is_crowded(&self, repetition: Ref<StmtId>) -> bool {
        self.uniformity.crowded.contains(&repetition)
    }
}

/// The effects that make a function's conditions worth knowing.
const WATCHED: Effects = Effects::BARRIER
    .union(Effects::FULL_WARP)
    .union(Effects::POLLS)
    .union(Effects::SHIFTS)
    .union(Effects::UNKNOWN);

/// Those for which it is run wherever it is called.
const MEETS: Effects = Effects::BARRIER
    .union(Effects::FULL_WARP)
    .union(Effects::POLLS);

/// Stands for `this` among a function's variables.
fn this() -> VariableId {
    VariableId::new(u32::MAX as usize)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Slot {
    Variable(VariableId),
    /// The caller's own memory that a parameter points or refers to.
    Target(VariableId),
    /// A variable that a lambda shares, as the functions that call the lambda see it.
    Captured(Ref<VariableId>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place<'a> {
    slot: Slot,
    path: SmallVec<[&'a str; 2]>,
}

/// The object that an expression names or points to.
#[derive(Clone, Debug, Default)]
struct Location<'a> {
    /// What it may be of the thread's own memory.
    places: SmallVec<[Place<'a>; 1]>,
    /// What a load gives beyond that: it differs as the address does.
    rest: Value<'a>,
    /// A store leaves some of the place as it was.
    is_partial: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Argument<'a> {
    value: Value<'a>,
    /// The contents of the caller's own memory that it points or refers to.
    target: Option<Value<'a>>,
}

/// A function with what it is given. Its object comes first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Context<'a> {
    function: FnRef,
    arguments: Vec<Argument<'a>>,
    is_alone: bool,
}

#[derive(Clone, Debug, Default)]
struct Outcome<'a> {
    result: Value<'a>,
    /// For each argument, what its target holds afterwards.
    targets: Vec<Value<'a>>,
    /// What it stores to, of the variables that lambdas share.
    captured: Vec<Place<'a>>,
}

/// The values of a function's slots; `None` where no thread comes.
type State<'a> = Option<FxHashMap<Slot, Value<'a>>>;

struct Analysis<'m, 'a> {
    model: &'m Model<'a>,
    found: Uniformity,
    outcomes: FxHashMap<Context<'a>, Outcome<'a>>,
    /// What each class's new objects hold before a constructor runs.
    defaults: FxHashMap<ClassRef, Value<'a>>,
    /// How many contexts each function has been run in.
    runs: FxHashMap<FnRef, usize>,
    /// The crowds whose members have been run, each with how its arguments differed.
    crowds: FxHashSet<(Crowd<'a>, Varies)>,
    /// For each way of differing, the members that have not.
    unrun: FxHashMap<Varies, Members<'a>>,
    /// The variables that lambdas share with the functions around them, with all that they hold.
    captured: FxHashMap<Ref<VariableId>, Value<'a>>,
    /// The contexts whose outcomes rest on `captured`, and whether that has grown since.
    provisional: Vec<Context<'a>>,
    capture_reads: usize,
    has_grown: bool,
}

/// One run of a function.
struct Frame<'f, 'm, 'a> {
    analysis: &'f mut Analysis<'m, 'a>,
    model: &'m Model<'a>,
    function: FnRef,
    tree: &'m Tree,
    state: State<'a>,
    /// What each local pointer and reference may lead to.
    aliases: FxHashMap<VariableId, SmallVec<[Place<'a>; 1]>>,
    /// Every store so far, in order.
    stores: Vec<Place<'a>>,
    /// How the conditions around the statement differ, from the outermost.
    conditions: Vec<Varies>,
    jumps: statement::Jumps<'a>,
    /// One lane of a warp at most comes here.
    is_alone: bool,
}

pub(super) fn find(model: &Model) -> Uniformity {
    let mut analysis = Analysis {
        model,
        found: Uniformity::default(),
        outcomes: FxHashMap::default(),
        defaults: FxHashMap::default(),
        runs: FxHashMap::default(),
        crowds: FxHashSet::default(),
        unrun: FxHashMap::default(),
        captured: captured(model),
        provisional: Vec::new(),
        capture_reads: 0,
        has_grown: false,
    };
    let is_watched =
        |it: &FnRef| model.effects(*it).intersects(WATCHED) && model[*it].body.is_some();
    let (kernels, others): (Vec<FnRef>, Vec<FnRef>) = model
        .functions()
        .filter(is_watched)
        .partition(|&it| model.is_kernel(it));
    // A function that no kernel is seen to call is run on arguments that all threads share.
    let (inner, outer): (Vec<FnRef>, Vec<FnRef>) =
        others.into_iter().partition(|&it| model.is_called(it));
    for function in [kernels, outer, inner].concat() {
        let context = Context {
            function,
            arguments: vec![Argument::default(); 1 + model[function].parameters.len()],
            is_alone: false,
        };
        let mut must_run = !analysis.runs.contains_key(&function);
        while must_run {
            analysis.run(context.clone());
            must_run = std::mem::take(&mut analysis.has_grown);
            for context in analysis.provisional.drain(..).filter(|_| must_run) {
                analysis.outcomes.remove(&context);
            }
        }
    }
    analysis.found
}

fn captured<'a>(model: &Model<'a>) -> FxHashMap<Ref<VariableId>, Value<'a>> {
    let of_file = |file: usize| {
        let tree = model.tree(file);
        let variables = tree.expressions.iter().filter_map(|expr| match expr.kind {
            ExprKind::Local(id) if tree[tree[id].scope].function != tree[expr.scope].function => {
                Some(id)
            }
            _ => None,
        });
        Vec::from_iter(variables.map(|id| (Ref::new(file, id), Value::default())))
    };
    model.each_file(of_file).into_iter().flatten().collect()
}

impl<'a> Frame<'_, '_, 'a> {
    fn note(&mut self, expr: ExprId, varies: Varies) -> Varies {
        if !varies.is_empty() {
            *self
                .analysis
                .found
                .values
                .entry(self.function.with(expr))
                .or_default() |= varies;
        }
        varies.uneven()
    }

    /// The variable, if a lambda shares it. A lambda shares its method's object too.
    fn shared_with_lambda(&self, slot: Slot) -> Option<Ref<VariableId>> {
        match slot {
            Slot::Captured(variable) => Some(variable),
            Slot::Variable(id) | Slot::Target(id) => {
                Some(self.function.with(id)).filter(|it| self.analysis.captured.contains_key(it))
            }
        }
    }

    fn load(&mut self, location: &Location<'a>) -> Value<'a> {
        let mut value = location.rest.clone();
        for Place { slot, path } in &location.places {
            let whole = match self.shared_with_lambda(*slot) {
                Some(variable) => {
                    self.analysis.capture_reads += 1;
                    self.analysis.captured.get(&variable)
                }
                None => self.state.as_ref().and_then(|state| state.get(slot)),
            };
            let whole = whole.cloned().unwrap_or_default();
            value.join(&path.iter().fold(whole, |outer, name| outer.member(name)));
        }
        value
    }

    fn store(&mut self, location: &Location<'a>, value: Value<'a>) {
        let replaces = !location.is_partial && location.places.len() == 1;
        let value = value.with(location.rest.whole().uneven());
        for place in &location.places {
            self.stores.push(place.clone());
            self.put(place, &value, replaces);
        }
    }

    /// Stores to the thread's own memory at a location, beside what is there.
    fn add_to(&mut self, location: &Location<'a>, value: Value<'a>) {
        let part = Location {
            places: location.places.clone(),
            is_partial: true,
            ..Location::default()
        };
        self.store(&part, value);
    }

    fn put(&mut self, Place { slot, path }: &Place<'a>, value: &Value<'a>, replaces: bool) {
        if let Some(variable) = self.shared_with_lambda(*slot) {
            let known = self.analysis.captured.entry(variable).or_default();
            let before = known.clone();
            known.update(path, value, false);
            self.analysis.has_grown |= *known != before;
        } else if let Some(state) = &mut self.state
            && (*value != Value::default() || state.contains_key(slot))
        {
            state
                .entry(*slot)
                .or_default()
                .update(path, value, replaces);
        }
    }

    /// Where threads meet again, whatever only some of them stored since `first` differs.
    fn rejoin(&mut self, first: usize, varies: Varies) {
        if varies.differs() {
            let stores = std::mem::take(&mut self.stores);
            stores[first..]
                .iter()
                .for_each(|place| self.put(place, &varies.into(), false));
            self.stores = stores;
        }
    }
}

fn merge<'a>(into: &mut State<'a>, other: State<'a>) {
    match (into.as_mut(), other) {
        (Some(state), Some(other)) => {
            other
                .iter()
                .for_each(|(slot, value)| state.entry(*slot).or_default().join(value));
        }
        (None, other) => *into = other,
        (_, None) => {}
    }
}

#[cfg(test)]
mod tests;
