//! Plans the edits that keep inactive threads from working, yet bring them to every barrier.

mod collective;
mod guard;
mod harmless;

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::barrier::{Exits, Waiting};
use super::context::Context;
use super::waits::is_plain_barrier;
use crate::edit::Edit;
use crate::index::Qualifiers;

use crate::syntax::{Function, Statement, StatementKind, Syntax};

/// The token of a construct that inactive threads cannot be brought through.
type Obstacle = usize;

/// Stands for the work-item, which only a plan that is applied may ask for.
const ITEM: &str = "$item";

#[derive(Default)]
pub struct Plan {
    /// Byte ranges and their new text.
    edits: Vec<(Range<usize>, String)>,
    anchor: usize,
    pub calls: Vec<Call>,
}

/// A call that inactive threads make too, for the sake of the barriers in it.
#[derive(Clone)]
pub struct Call {
    pub token: usize,
    pub function: usize,
    /// The positions of the arguments whose values they lack.
    pub stale: BTreeSet<usize>,
}

struct Planner<'p, 'a> {
    cx: &'p Context<'a>,
    syntax: &'a Syntax,
    function: &'a Function,
    exits: &'p Exits,
    flag: &'static str,
    plan: Plan,
    /// Some threads may be inactive by now.
    has_begun: bool,
    /// The variables that inactive threads do not keep up to date.
    stale: FxHashSet<&'a str>,
    labels: usize,
}

impl Plan {
    /// For a function that inactive threads call, `stale` has the parameters whose values they lack.
    pub fn make(
        cx: &Context,
        waiting: &Waiting,
        stale: Option<&BTreeSet<usize>>,
    ) -> Result<Plan, Obstacle> {
        let (syntax, function) = (cx.syntax, &cx.syntax.functions[waiting.index]);
        let whole = function.head.start..waiting.body.tokens.end;
        let flag = cx.unused_name(whole, &["active", "is_active", "cuport_active"]);
        let parameters = syntax.parameters(function);
        let names = stale
            .into_iter()
            .flatten()
            .filter_map(|&at| syntax.declarator(parameters.get(at)?.clone()));
        let mut planner = Planner {
            cx,
            syntax,
            function,
            exits: &waiting.exits,
            flag,
            plan: Plan::default(),
            has_begun: false,
            stale: names.map(|it| syntax.word(it.name.start)).collect(),
            labels: 0,
        };
        // A loop's condition may read what its body makes stale.
        loop {
            let known = planner.stale.len();
            (planner.plan, planner.has_begun, planner.labels) =
                (Plan::default(), stale.is_some(), 0);
            planner.body(&waiting.body)?;
            if planner.stale.len() == known {
                return Ok(Plan {
                    anchor: waiting.body.tokens.end - 1,
                    ..planner.plan
                });
            }
        }
    }

    pub fn apply(self, cx: &mut Context) {
        for (range, mut text) in self.edits {
            if text.contains(ITEM) {
                text = text.replace(ITEM, cx.item(self.anchor));
            }
            if text.contains("cuport::") {
                cx.need(self.anchor, "cuport/active.hpp");
            }
            cx.out.edits.push(Edit::replace(range, text));
        }
    }
}

impl<'a> Planner<'_, 'a> {
    fn before(&mut self, token: usize, text: String) {
        let at = self.syntax.start(token);
        self.plan.edits.push((at..at, text));
    }

    fn after(&mut self, token: usize, text: String) {
        let at = self.syntax.end(token);
        self.plan.edits.push((at..at, text));
    }

    fn wrap(&mut self, tokens: Range<usize>, opening: String, closing: &str) {
        self.before(tokens.start, opening);
        self.after(tokens.end - 1, closing.to_owned());
    }

    /// Adds to the end of the parameters or arguments at `open`.
    fn append(&mut self, open: usize, text: &str) {
        let close = self.syntax.skip(open) - 1;
        match self.syntax.spelling(open + 1..close).as_str() {
            "" => self.before(close, text.to_owned()),
            "void" => (self.plan.edits).push((self.syntax.span(open + 1..close), text.to_owned())),
            _ => self.before(close, format!(", {text}")),
        }
    }

    /// Puts a line before a statement, and before the `#pragma` that belongs to it.
    fn line_before(&mut self, token: usize, text: &str) {
        let syntax = self.syntax;
        let pragmas = syntax
            .directives_before(token)
            .iter()
            .rev()
            .take_while(|it| syntax.is(it.tokens.start + 1, "pragma"));
        match pragmas.last().map(|it| syntax.line_start(it.bytes.start)) {
            Some(at) => self.plan.edits.push((
                at..at,
                format!(
                    "{}{text}{}",
                    syntax.indent(syntax.start(token)),
                    syntax.newline(at)
                ),
            )),
            None if syntax.same_line(token - 1, token) || !text.ends_with(';') => {
                self.before(token, format!("{text} "))
            }
            None => self.before(token, format!("{text}{}", self.cx.line_break(token))),
        }
    }

    fn leaves(&self, statement: &Statement) -> bool {
        self.exits
            .leaves
            .iter()
            .any(|at| statement.tokens.contains(at))
    }

    /// Whether threads leave by a jump, and not only by a condition that they fail.
    fn has_jumps(&self) -> bool {
        self.exits
            .leaves
            .iter()
            .any(|&at| !matches!(self.syntax.word(at), "if" | "for" | "while"))
    }

    fn body(&mut self, body: &Statement) -> Result<(), Obstacle> {
        let (syntax, flag) = (self.syntax, self.flag);
        let first = body
            .children
            .iter()
            .position(|it| self.has_begun || self.leaves(it))
            .ok_or(body.tokens.start)?;
        let last = body
            .children
            .iter()
            .rposition(|it| self.exits.waits(&it.tokens) || self.leaves(it))
            .unwrap_or(first);
        let region = body.children[first].tokens.start..body.children[last].tokens.end;
        let returns = self.has_begun || syntax.mentions(region.clone(), &["return"]);
        let goes_on = self.exits.leaves.iter().any(|&at| !syntax.is(at, "return"));
        let has_rest = last + 1 < body.children.len();
        let has_inner_rest = |statement: &&Statement| {
            let is_leaving = |it: &Statement| {
                self.exits
                    .leaves
                    .iter()
                    .any(|&at| it.tokens.contains(&at) && !syntax.is(at, "return"))
            };
            statement.kind == StatementKind::Block
                && statement
                    .children
                    .iter()
                    .rev()
                    .skip(1)
                    .any(|it| is_leaving(it) && self.exits.waits(&it.tokens))
        };
        // One flag cannot tell threads that have returned from those that have more to do.
        let is_mixed = (goes_on && returns && has_rest)
            || body.children[last].all().iter().any(has_inner_rest);
        if is_mixed || syntax.mentions(body.tokens.clone(), &["goto"]) {
            return Err(region.start);
        }
        let declaration = format!("bool {flag} = true;");
        let mut earlier = body.children[..=first].iter().map(|it| it.tokens.start);
        match earlier.rfind(|&at| syntax.branch_covers(at, body.tokens.start)) {
            _ if self.has_begun => {
                let open = self.function.parameters.ok_or(region.start)?;
                self.append(open, &format!("bool {flag} = true"));
            }
            Some(at) => self.line_before(at, &declaration),
            None => self.after(body.tokens.start, format!(" {declaration}")),
        }
        for statement in &body.children[first..=last] {
            self.visit(statement, true)?;
        }
        if returns && has_rest {
            let head = self.function.head.start..self.function.name.unwrap_or(0);
            let is_void = self
                .cx
                .view
                .function_qualifiers(syntax, self.function)
                .any(Qualifiers::GLOBAL)
                || syntax
                    .head_words(head)
                    .any(|at| syntax.is(at, "void") && !syntax.is(at + 1, "*"));
            let leave = format!(
                "if (!{flag}) return{};",
                if is_void || self.function.name.is_none() {
                    ""
                } else {
                    " {}"
                }
            );
            if syntax.branch_covers(region.end - 1, region.end) {
                let line_break = self.cx.line_break(body.children[last].tokens.start);
                self.after(region.end - 1, line_break + &leave);
            } else if syntax.branch_covers(region.end, body.tokens.start) {
                self.line_before(region.end, &leave);
            } else {
                return Err(region.end);
            }
        }
        Ok(())
    }

    fn visit(&mut self, statement: &Statement, in_block: bool) -> Result<(), Obstacle> {
        let (syntax, first) = (self.syntax, statement.tokens.start);
        let jump = self
            .jumps_out(statement)
            .into_iter()
            .find(|at| !self.exits.leaves.contains(at));
        if !self.has_begun && !self.leaves(statement) {
            return Ok(());
        } else if let Some(jump) = jump.filter(|at| self.exits.divergent_jumps.contains(at)) {
            return Err(jump);
        } else if !self.exits.waits(&statement.tokens) && jump.is_none() {
            return self.guard(statement, in_block);
        }
        match &statement.kind {
            StatementKind::Simple
                if jump.is_some() || is_plain_barrier(self.cx, statement.tokens.clone()) => {}
            StatementKind::Simple => self.call(statement.tokens.clone())?,
            StatementKind::Switch => return Err(first),
            StatementKind::Block => {}
            StatementKind::If => {
                let only_returns =
                    |arm: &Statement| !self.exits.waits(&arm.tokens) && self.leaves(arm);
                if statement.children.len() > 1 && statement.children.iter().any(only_returns) {
                    return Err(first);
                }
                self.condition(statement, false)?;
            }
            StatementKind::Loop { start, step } => {
                if self.has_begun && !start.is_empty() && !self.declaration(start.clone()) {
                    self.clause(start.clone());
                }
                self.has_begun = true;
                self.condition(
                    statement,
                    self.leaves(statement)
                        || syntax.mentions(statement.tokens.clone(), &["return"]),
                )?;
                self.clause(step.clone());
            }
        }
        statement
            .children
            .iter()
            .try_for_each(|child| self.visit(child, statement.kind == StatementKind::Block))
    }

    /// The `break` and `continue` statements that leave a statement.
    fn jumps_out(&self, statement: &Statement) -> Vec<usize> {
        let first = statement.tokens.start;
        let mut inner: Vec<usize> = statement
            .children
            .iter()
            .flat_map(|child| self.jumps_out(child))
            .collect();
        match statement.kind {
            StatementKind::Simple if matches!(self.syntax.word(first), "break" | "continue") => {
                inner.push(first)
            }
            StatementKind::Loop { .. } => inner.clear(),
            StatementKind::Switch => inner.retain(|&at| self.syntax.is(at, "continue")),
            _ => {}
        }
        inner
    }

    fn is_known_to_all(&self, tokens: Range<usize>) -> bool {
        self.is_harmless(tokens.clone())
            && !tokens
                .into_iter()
                .any(|at| self.stale.contains(self.syntax.word(at)))
    }

    fn is_harmless(&self, tokens: Range<usize>) -> bool {
        harmless::is_harmless(self.cx.view, self.syntax, tokens)
    }

    /// Makes all threads take the way that the active ones take.
    fn condition(&mut self, statement: &Statement, must_end: bool) -> Result<(), Obstacle> {
        let (syntax, flag, tokens) = (self.syntax, self.flag, statement.condition.clone());
        let is_leaving = self.exits.leaves.contains(&statement.tokens.start);
        let is_settled = !self.has_begun || self.is_known_to_all(tokens.clone());
        self.has_begun |= is_leaving;
        if (is_settled && !must_end && !is_leaving)
            || syntax.is(statement.tokens.start + 1, "constexpr")
        {
            return Ok(());
        }
        let is_range = syntax.is(statement.tokens.start, "for") && syntax.is(tokens.start - 1, "(");
        if is_range || self.exits.waits(&tokens) || syntax.mentions(tokens.clone(), &[";"]) {
            return Err(statement.tokens.start);
        }
        self.note_writes(tokens.clone());
        let vote = match self.has_jumps() || !is_leaving {
            true => format!("sycl::any_of_group({ITEM}.get_group(), "),
            false => "cuport::any_remain(".to_owned(),
        };
        if tokens.is_empty() {
            self.before(tokens.start, format!(" {vote}{flag})"));
        } else {
            let update = if is_leaving {
                format!("{flag} = ")
            } else {
                String::new()
            };
            let (open, close) = self.brackets(tokens.clone());
            self.wrap(
                tokens,
                format!("{vote}{update}{flag} && {open}"),
                &format!("{close})"),
            );
        }
        Ok(())
    }

    /// The parentheses that an operand of `&&` needs.
    fn brackets(&self, tokens: Range<usize>) -> (&'static str, &'static str) {
        let is_loose = |at: usize| {
            matches!(self.syntax.word(at), "||" | "or" | "?" | ",")
                || self.syntax.writes(at)
                || self
                    .cx
                    .view
                    .macros(self.syntax.word(at))
                    .any(|it| it.body().len() > 1)
        };
        if self.syntax.outermost(tokens).any(is_loose) {
            ("(", ")")
        } else {
            ("", "")
        }
    }

    /// The first or last clause of a `for`.
    fn clause(&mut self, tokens: Range<usize>) {
        if !self.is_known_to_all(tokens.clone()) {
            self.note_writes(tokens.clone());
            self.wrap(tokens, format!("{} ? void((", self.flag), ")) : void()");
        }
    }

    fn note_writes(&mut self, tokens: Range<usize>) {
        let syntax = self.syntax;
        let is_argument = |at: usize| {
            matches!(syntax.word(at - 1), "(" | "," | "&")
                && matches!(syntax.word(at + 1), ")" | ",")
                && syntax
                    .enclosing(at)
                    .is_some_and(|open| !syntax.is_word(open - 1) || syntax.is_name(open - 1))
        };
        let written = tokens.filter(|&at| {
            syntax.is_name(at)
                && (syntax.write_to(at).is_some()
                    || is_argument(at)
                    || syntax.is(at + 3, "(") && syntax.is(at + 1, "."))
        });
        self.stale.extend(written.map(|at| syntax.word(at)));
    }
}
