//! Which values differ between the threads of a block.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::context::Context;
use super::tracer::Tracer;
use crate::index::Qualifiers;
use crate::syntax::{DeclarationKind, Function, ScopeKind, Statement, StatementKind, Syntax};

/// The local variables of one function that may differ between the threads of a block.
pub struct Divergence<'a, 't> {
    syntax: &'a Syntax,
    sources: &'t Tracer<'a>,
    /// By the token of their declaration.
    variables: FxHashSet<usize>,
}

impl<'a, 't> Divergence<'a, 't> {
    /// `callers` is how many levels of calls in this file to look through for arguments.
    pub fn of(
        cx: &Context<'a>,
        sources: &'t Tracer<'a>,
        function: &Function,
        body: &Statement,
        callers: usize,
    ) -> Self {
        let mut divergence = Divergence {
            syntax: cx.syntax,
            sources,
            variables: FxHashSet::default(),
        };
        if callers > 0 {
            divergence.add_parameters(cx, function, callers);
        }
        loop {
            let known = divergence.variables.len();
            divergence.spread(cx, body, 0);
            if divergence.variables.len() == known {
                return divergence;
            }
        }
    }

    fn add_parameters(&mut self, cx: &Context<'a>, function: &Function, callers: usize) {
        let syntax = self.syntax;
        let Some(name) = function.name.map(|name| syntax.word(name)) else {
            return;
        };
        // Callers in other files are not followed, so any argument of theirs may differ.
        let facts = cx.view.inputs.facts;
        let is_elsewhere = |file: usize| file != cx.view.file && facts[file].mentions(name);
        let is_kernel = cx
            .view
            .function_qualifiers(syntax, function)
            .any(Qualifiers::GLOBAL);
        if !is_kernel
            && (cx.view.related_files().iter().copied().any(is_elsewhere)
                || cx.view.external_peer(function).is_some())
        {
            let declarators = syntax
                .parameters(function)
                .into_iter()
                .filter_map(|it| syntax.declarator(it));
            self.variables.extend(declarators.map(|it| it.name.start));
        }
        // So may the members of an object that knows its thread.
        if syntax
            .owner(function)
            .is_some_and(|class| self.sources.class_holds_source(class))
        {
            let is_member = |at: usize| {
                syntax.lookup(at).next().filter(|it| {
                    it.kind == DeclarationKind::Variable
                        && syntax.scopes[it.scope].kind == ScopeKind::Class
                })
            };
            self.variables.extend(
                syntax
                    .body(function)
                    .filter_map(is_member)
                    .map(|it| it.name),
            );
        }
        for (index, caller) in syntax.functions.iter().enumerate() {
            let mut calls = syntax
                .body(caller)
                .filter(|&at| syntax.is(at, name) && syntax.is_called(at))
                .peekable();
            let is_caller =
                cx.qualifiers[index].any(Qualifiers::ON_DEVICE) && calls.peek().is_some();
            let Some(body) = caller
                .body
                .filter(|_| is_caller)
                .and_then(|open| syntax.statement(open))
            else {
                continue;
            };
            let outer = Divergence::of(cx, self.sources, caller, &body, callers - 1);
            for open in calls.map(|at| syntax.after_name(at)) {
                for (argument, parameter) in syntax
                    .arguments(open)
                    .into_iter()
                    .flatten()
                    .zip(syntax.parameters(function))
                {
                    if outer.differs(argument) {
                        self.variables
                            .extend(syntax.declarator(parameter).map(|it| it.name.start));
                    }
                }
            }
        }
    }

    pub fn differs(&self, tokens: Range<usize>) -> bool {
        // A barrier's vote is the same for the whole block, whatever each thread puts in.
        let is_vote = |at: usize| self.syntax.word(at).starts_with("__syncthreads_");
        let next = |&at: &usize| {
            Some(if is_vote(at) {
                self.syntax.skip(at + 1)
            } else {
                at + 1
            })
        };
        let mut tokens =
            std::iter::successors(Some(tokens.start), next).take_while(|&at| at < tokens.end);
        tokens.any(|at| {
            self.sources.finds(at)
                || self
                    .variable(at)
                    .is_some_and(|it| self.variables.contains(&it))
        })
    }

    fn variable(&self, token: usize) -> Option<usize> {
        let is_variable = self.syntax.is_name(token) && !self.syntax.is_member(token);
        is_variable
            .then(|| self.syntax.lookup(token).next().map(|it| it.name))
            .flatten()
    }

    /// Whether only some threads take a `break` or `continue` that belongs to the loop around.
    fn jumps(&self, statement: &Statement, jump: &str, is_conditional: bool) -> bool {
        let is_conditional = is_conditional || self.differs(statement.condition.clone());
        match statement.kind {
            StatementKind::Simple => is_conditional && self.syntax.is(statement.tokens.start, jump),
            StatementKind::Loop { .. } => false,
            StatementKind::Switch if jump == "break" => false,
            _ => (statement.children.iter()).any(|child| self.jumps(child, jump, is_conditional)),
        }
    }

    /// As the variables declared before the token `partial` see it, only some threads run the
    /// statement.
    fn spread(&mut self, cx: &Context, statement: &Statement, mut partial: usize) {
        let (syntax, first) = (self.syntax, statement.tokens.start);
        let is_split = self.differs(statement.condition.clone());
        let mut inner_partial = if is_split { usize::MAX } else { partial };
        if matches!(statement.kind, StatementKind::Loop { .. }) {
            let takes = |jump: &str| {
                syntax.mentions(statement.tokens.clone(), &[jump])
                    && (statement.children.iter()).any(|it| self.jumps(it, jump, false))
            };
            if is_split || takes("break") {
                partial = partial.max(first);
            }
            if takes("break") || takes("continue") {
                inner_partial = inner_partial.max(first);
            }
        }
        let own = statement.tokens.start
            ..statement
                .children
                .first()
                .map_or(statement.tokens.end, |it| it.tokens.start);
        for at in own.clone() {
            let Some(variable) = self.variable(at).filter(|it| !self.variables.contains(it)) else {
                continue;
            };
            let declaration = syntax.statement_start(variable)..variable;
            let is_pointer = syntax.is(syntax.declarator_operator(variable), "*");
            let is_private = syntax.body_around(variable).is_some()
                || syntax.functions_around(variable).next().is_some();
            if !is_private
                || cx
                    .view
                    .qualifiers(syntax, declaration)
                    .any(Qualifiers::STORAGE)
            {
                continue;
            }
            let is_argument = matches!(syntax.word(at - 1), "(" | "," | "&")
                && matches!(syntax.word(at + 1), ")" | ",");
            let differs = match syntax.write_to(at) {
                Some(_)
                    if is_pointer
                        && at != variable
                        && (syntax.is(at + 1, "[") || syntax.is(at - 1, "*")) =>
                {
                    false
                }
                Some(operator) => {
                    let is_skipped = || {
                        let before = syntax.statement_start(at)..at;
                        syntax.mentions(before.clone(), &["&&", "||", "?"])
                            && !syntax.is(before.start, "for")
                            && self.differs(before)
                    };
                    (at != variable && (variable < partial || is_skipped()))
                        || self.differs(at + 1..syntax.rest_of_expression(operator).end)
                }
                None if at == variable => {
                    let binding = syntax.enclosing(at).filter(|&open| syntax.is(open, "["));
                    let specifier = syntax
                        .lookup(at)
                        .next()
                        .map_or(0..0, |it| it.specifier.clone());
                    self.differs(
                        syntax.rest_of_expression(binding.map_or(at + 1, |open| syntax.skip(open))),
                    ) || self.sources.is_in_class(specifier)
                }
                None => {
                    is_argument
                        && !is_pointer
                        && syntax
                            .enclosing(at)
                            .is_some_and(|open| self.fills_argument(cx, open, at))
                }
            };
            if differs {
                self.variables.insert(variable);
                if at != variable && syntax.is(variable - 1, "&") && syntax.is(variable + 1, "=") {
                    self.variables.extend(self.variable(variable + 2));
                }
            }
        }
        for child in &statement.children {
            self.spread(cx, child, inner_partial);
        }
    }

    /// Whether the call at `open` may write a value of this thread's to the variable at a token.
    fn fills_argument(&self, cx: &Context, open: usize, variable: usize) -> bool {
        let syntax = self.syntax;
        let position = syntax
            .arguments(open)
            .and_then(|all| all.iter().position(|it| it.contains(&variable)));
        let takes_reference = cx
            .view
            .functions(syntax.word(open - 1))
            .any(|(found, function)| {
                let parameter =
                    position.and_then(|it| found.syntax.parameters(function).get(it).cloned());
                parameter.is_some_and(|it| {
                    found.syntax.mentions(it.clone(), &["&"])
                        && !found.syntax.mentions(it, &["const"])
                })
            });
        let is_output = syntax.word(open - 1).starts_with("\"=");
        (is_output && self.differs(syntax.statement_start(open)..open))
            || ((takes_reference || syntax.is(variable - 1, "&"))
                && syntax.is_name(open - 1)
                && self.differs(open - 1..syntax.skip(open)))
    }
}
