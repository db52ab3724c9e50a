//! Threads that leave a kernel before a barrier. CUDA does not wait for them; in SYCL all must
//! arrive. They become inactive instead: they do no more work, and follow the others' control flow.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::context::Context;
use super::divergence::Divergence;
use super::inactive::Plan;
use super::tracer::Tracer;
use super::waits::is_plain_barrier;
use crate::diagnostic::Code;
use crate::index::Qualifiers;
use crate::syntax::{Statement, StatementKind};

/// Where the threads of one function wait, and where some of them leave.
pub struct Exits {
    /// The tokens that wait for the block, sorted.
    pub barriers: Vec<usize>,
    /// The first token of each `return`, `break`, `if` or loop by which only some threads leave.
    pub leaves: Vec<usize>,
    /// The first token of each `break` and `continue` that only some threads take.
    pub divergent_jumps: Vec<usize>,
    /// The barriers that only some threads reach, and that a `return` follows at once. The others
    /// meet them at a later barrier, which inactive threads come to anyway.
    pub parting: Vec<Range<usize>>,
}

impl Exits {
    pub fn waits(&self, tokens: &Range<usize>) -> bool {
        let first = self.barriers.partition_point(|&at| at < tokens.start);
        self.barriers.get(first).is_some_and(|&at| at < tokens.end)
    }
}

/// What surrounds a statement.
#[derive(Clone, Copy)]
struct Place {
    is_conditional: bool,
    /// Where the outermost loop around it starts.
    loop_start: Option<usize>,
    /// Nothing waits for the block after it.
    is_last: bool,
    /// A `break` here leaves a loop with barriers, after which nothing waits.
    break_leaves: bool,
}

/// A device function with barriers.
pub struct Waiting {
    pub index: usize,
    pub body: Statement,
    pub exits: Exits,
}

/// The functions that inactive threads are brought through, each with the positions of the
/// parameters whose values those threads lack.
type Helpers = BTreeMap<usize, BTreeSet<usize>>;

pub fn rewrite(cx: &mut Context) {
    let (barriers, sources) = (Tracer::barriers(cx.view), Tracer::thread_values(cx.view));
    check_macros(cx, &barriers, &sources);
    let indices = 0..cx.syntax.functions.len();
    // Tracing calls is the costly part, and only a kernel or an early `return` can start a change.
    let may_leave = |&index: &usize| {
        let body = cx.syntax.body(&cx.syntax.functions[index]);
        let is_early = |at: usize| {
            (cx.syntax.is(at, "return") && cx.syntax.rest_of_expression(at).end + 1 < body.end)
                || hides_return(cx, at)
        };
        cx.qualifiers[index].any(Qualifiers::GLOBAL) || body.clone().any(is_early)
    };
    let (candidates, others): (Vec<usize>, Vec<usize>) = indices.partition(may_leave);
    let waiting = |index: usize| Some((index, read(cx, &barriers, &sources, index)?));
    let mut all: BTreeMap<usize, Waiting> = candidates.into_iter().filter_map(waiting).collect();
    if all.values().all(|it| it.exits.leaves.is_empty()) {
        return;
    }
    all.extend(others.into_iter().filter_map(waiting));
    let mut helpers = Helpers::new();
    for function in all.values().filter(|it| !it.exits.leaves.is_empty()) {
        let plan = Plan::make(cx, function, None);
        match plan.and_then(|plan| Ok((with_helpers(cx, &all, helpers.clone(), &plan)?, plan))) {
            Ok((more, plan)) => {
                helpers = more;
                plan.apply(cx);
                for barrier in &function.exits.parting {
                    cx.remove(barrier.clone());
                }
            }
            Err(obstacle) => report(cx, &function.exits, obstacle),
        }
    }
    for (index, stale) in &helpers {
        match Plan::make(cx, &all[index], Some(stale)) {
            Ok(plan) => plan.apply(cx),
            Err(_) => unreachable!("the same plan was made before"),
        }
    }
}

/// A kernel in a macro's body cannot be restructured.
fn check_macros(cx: &mut Context, barriers: &Tracer, sources: &Tracer) {
    let syntax = cx.syntax;
    for body in syntax.defines.iter().map(|define| define.body.clone()) {
        let Some(leave) = body
            .clone()
            .find(|&at| syntax.is(at, "return") && syntax.is(at + 1, ";"))
        else {
            continue;
        };
        if cx.is_open(leave)
            && (body.start..leave).any(|at| sources.finds(at))
            && (leave..body.end).any(|at| barriers.finds(at))
        {
            let help = "Turn the macro into a template, or guard the work with a flag and keep every thread running.";
            cx.report(
                Code::ExitBeforeBarrier,
                leave..leave + 1,
                "some threads may leave here, before a barrier",
                help,
            );
        }
    }
}

fn read<'a>(
    cx: &Context<'a>,
    barriers: &Tracer<'a>,
    sources: &Tracer<'a>,
    index: usize,
) -> Option<Waiting> {
    let (syntax, function) = (cx.syntax, &cx.syntax.functions[index]);
    let open = function
        .body
        .filter(|&open| cx.is_open(open) && cx.qualifiers[index].any(Qualifiers::ON_DEVICE))?;
    let waits = |&at: &usize| {
        barriers.finds(at) && (cx.view.truth(at).on_device || !cx.view.truth(open).on_device)
    };
    let barriers: Vec<usize> = syntax.body(function).filter(waits).collect();
    let body = barriers.first().and_then(|_| syntax.statement(open))?;
    let is_kernel = cx.qualifiers[index].any(Qualifiers::GLOBAL);
    let divergence = Divergence::of(cx, sources, function, &body, if is_kernel { 0 } else { 2 });
    let mut exits = Exits {
        barriers,
        leaves: Vec::new(),
        divergent_jumps: Vec::new(),
        parting: Vec::new(),
    };
    find_parting(cx, &divergence, &mut exits, &body);
    let place = Place {
        is_conditional: false,
        loop_start: None,
        is_last: is_kernel,
        break_leaves: false,
    };
    find_leaves(cx, &divergence, &mut exits, &body, place);
    Some(Waiting { index, body, exits })
}

/// Adds the functions that a plan calls, if inactive threads can be brought through them all.
fn with_helpers(
    cx: &Context,
    all: &BTreeMap<usize, Waiting>,
    mut helpers: Helpers,
    plan: &Plan,
) -> Result<Helpers, usize> {
    let mut pending = plan.calls.clone();
    while let Some(call) = pending.pop() {
        let helper = all
            .get(&call.function)
            .filter(|it| it.exits.leaves.is_empty())
            .ok_or(call.token)?;
        if !helpers
            .get(&call.function)
            .is_some_and(|known| known.is_superset(&call.stale))
        {
            let stale = helpers.entry(call.function).or_default();
            stale.extend(call.stale);
            pending.extend(Plan::make(cx, helper, Some(stale))?.calls);
        }
    }
    Ok(helpers)
}

/// Takes the barriers of `if (some threads) { ...; barrier; return; }` out of those that wait.
fn find_parting(cx: &Context, divergence: &Divergence, exits: &mut Exits, body: &Statement) {
    let syntax = cx.syntax;
    let is_barrier = |it: &Statement| {
        it.kind == StatementKind::Simple && is_plain_barrier(cx, it.tokens.clone())
    };
    let last = body.children.iter().rposition(is_barrier).unwrap_or(0);
    for branch in &body.children[..last] {
        if let (StatementKind::If, [arm]) = (&branch.kind, &branch.children[..])
            && arm.kind == StatementKind::Block
            && let Some((leave, work)) = arm.children.split_last()
            && syntax.is(leave.tokens.start, "return")
            && divergence.differs(branch.condition.clone())
        {
            for barrier in work.iter().rev().take_while(|it| is_barrier(it)) {
                exits.barriers.retain(|at| !barrier.tokens.contains(at));
                exits.parting.push(barrier.tokens.clone());
            }
        }
    }
}

fn find_leaves(
    cx: &Context,
    divergence: &Divergence,
    exits: &mut Exits,
    statement: &Statement,
    place: Place,
) {
    let (syntax, first) = (cx.syntax, statement.tokens.start);
    let differs = divergence.differs(statement.condition.clone());
    let mut inner = Place {
        is_conditional: place.is_conditional || differs,
        ..place
    };
    let waits = exits.waits(&statement.tokens);
    match statement.kind {
        StatementKind::Simple => {
            let is_followed =
                exits.waits(&(place.loop_start.unwrap_or(statement.tokens.end)..usize::MAX));
            let is_hidden = hides_return(cx, first)
                && (place.is_conditional || divergence.differs(statement.tokens.clone()));
            match syntax.word(first) {
                "return" if place.is_conditional && is_followed => exits.leaves.push(first),
                "break" if place.is_conditional && place.break_leaves => exits.leaves.push(first),
                "break" | "continue" if place.is_conditional => exits.divergent_jumps.push(first),
                _ if is_hidden && is_followed => exits.leaves.push(first),
                _ => {}
            }
        }
        StatementKind::If if differs && waits && place.is_last && statement.children.len() == 1 => {
            exits.leaves.push(first);
            inner.is_conditional = place.is_conditional;
        }
        StatementKind::Loop { .. } => {
            if differs && waits && place.is_last && !syntax.is(first, "do") {
                exits.leaves.push(first);
                inner.is_conditional = place.is_conditional;
            }
            inner = Place {
                loop_start: place.loop_start.or(Some(first)),
                is_last: false,
                break_leaves: waits && place.is_last,
                ..inner
            };
        }
        StatementKind::Switch => {
            inner = Place {
                is_last: false,
                break_leaves: false,
                ..inner
            }
        }
        StatementKind::If | StatementKind::Block => {}
    }
    for child in &statement.children {
        let is_followed = statement.kind == StatementKind::Block
            && exits.waits(&(child.tokens.end..statement.tokens.end));
        find_leaves(
            cx,
            divergence,
            exits,
            child,
            Place {
                is_last: inner.is_last && !is_followed,
                ..inner
            },
        );
    }
}

/// Whether the name at a token is a macro that may return.
pub fn hides_return(cx: &Context, token: usize) -> bool {
    cx.view
        .macros(cx.syntax.word(token))
        .any(|it| it.syntax.mentions(it.body(), &["return"]))
}

fn report(cx: &mut Context, exits: &Exits, obstacle: usize) {
    let syntax = cx.syntax;
    let line = syntax.text[..syntax.start(obstacle)].lines().count();
    let help = format!(
        "Keep every thread running until the last barrier, and guard its work with a flag. \
         `{}` on line {line} keeps cuport from doing so.",
        syntax.word(obstacle)
    );
    match exits
        .leaves
        .iter()
        .find(|&&at| !matches!(syntax.word(at), "if" | "for" | "while"))
    {
        Some(&at) => cx.report(
            Code::ExitBeforeBarrier,
            at..at + 1,
            "some threads leave here, before a barrier",
            help,
        ),
        None => {
            let at = exits.leaves[0];
            cx.report(
                Code::Differs,
                at..at + 1,
                "if only some threads of a block get in here, its barriers go wrong",
                help,
            );
        }
    }
}
