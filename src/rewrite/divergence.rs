//! Which statements wait for the block, and which values differ between its threads.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::index::{Qualifiers, View};
use crate::rules::Trait;
use crate::syntax::{DeclarationKind, Function, ScopeKind, Statement, StatementKind, Syntax};

/// Follows calls and macros to find out whether a name leads to some kind of token.
pub struct Tracer<'a> {
    view: &'a View<'a>,
    is_source: fn(&View, &Syntax, usize) -> bool,
    known: RefCell<FxHashMap<&'a str, bool>>,
}

impl<'a> Tracer<'a> {
    pub fn barriers(view: &'a View<'a>) -> Self {
        Tracer {
            view,
            is_source: is_barrier,
            known: RefCell::default(),
        }
    }

    pub fn thread_values(view: &'a View<'a>) -> Self {
        Tracer {
            view,
            is_source: is_thread_value,
            known: RefCell::default(),
        }
    }

    pub fn finds(&self, token: usize) -> bool {
        let syntax = self.view.syntax;
        may_be_source(syntax, token)
            && ((self.is_source)(self.view, syntax, token)
                || self.leads_there(syntax.word(token), syntax.is_called(token))
                || self.is_called_object(token))
    }

    /// Whether a token calls a lambda or a function object that holds a source.
    fn is_called_object(&self, token: usize) -> bool {
        let syntax = self.view.syntax;
        let object = syntax
            .is(token + 1, "(")
            .then(|| syntax.lookup(token).next())
            .flatten();
        object
            .filter(|it| {
                !matches!(
                    it.kind,
                    DeclarationKind::Function | DeclarationKind::TemplateParameter
                ) && it.name != token
            })
            .is_some_and(|it| {
                let mut value = syntax.rest_of_expression(it.name);
                self.is_in_class(it.specifier.clone())
                    || (syntax.mentions(value.clone(), &["{"])
                        && value.any(|at| self.is_source_at(syntax, at)))
            })
    }

    /// Whether some tokens name a class that holds a source.
    fn is_in_class(&self, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| {
            self.view.syntax.is_name(at) && self.class_holds_source(self.view.syntax.word(at))
        })
    }

    fn class_holds_source(&self, name: &str) -> bool {
        self.view.syntaxes_with(name).any(|syntax| {
            let mut classes = syntax.scopes.iter().filter(|it| {
                it.kind == ScopeKind::Class && it.name.is_some_and(|at| syntax.is(at, name))
            });
            classes.any(|class| class.tokens.clone().any(|at| self.is_source_at(syntax, at)))
        })
    }

    fn is_source_at(&self, syntax: &Syntax, at: usize) -> bool {
        syntax.is_word(at) && (self.is_source)(self.view, syntax, at)
    }

    fn leads_there(&self, name: &'a str, is_call: bool) -> bool {
        if !is_call && self.view.macros(name).next().is_none() {
            return false;
        } else if let Some(&known) = self.known.borrow().get(name) {
            return known;
        }
        let mut seen = FxHashSet::from_iter([name]);
        let mut pending = vec![name];
        let mut is_found = false;
        while let Some(name) = pending.pop().filter(|_| !is_found) {
            if let Some(&known) = self.known.borrow().get(name) {
                is_found = known;
                continue;
            }
            for found in self.view.bodies(name) {
                for at in found.body().filter(|&at| may_be_source(found.syntax, at)) {
                    let word = found.syntax.word(at);
                    is_found |= (self.is_source)(self.view, found.syntax, at);
                    if (found.syntax.is_called(at) || self.view.macros(word).next().is_some())
                        && seen.insert(word)
                    {
                        pending.push(word);
                    }
                }
            }
        }
        let settled = if is_found {
            FxHashSet::from_iter([name])
        } else {
            seen
        };
        self.known
            .borrow_mut()
            .extend(settled.into_iter().map(|name| (name, is_found)));
        is_found
    }
}

fn may_be_source(syntax: &Syntax, token: usize) -> bool {
    syntax.is_name(token) || syntax.is(token, "asm")
}

/// The tokens that give a variable or an alias its type.
fn type_of(syntax: &Syntax, name: usize) -> impl Iterator<Item = usize> + '_ {
    let tokens = syntax.lookup(name).next().map(|it| {
        let start = if it.specifier.is_empty() {
            it.name
        } else {
            it.specifier.start
        };
        start..syntax.rest_of_expression(it.name).end
    });
    syntax.outermost(tokens.unwrap_or(0..0))
}

/// Whether the name at a token is itself a wait for the whole block.
pub fn is_barrier(view: &View, syntax: &Syntax, at: usize) -> bool {
    let has = |at: usize, wanted: Trait| view.inputs.rules.has_trait(syntax.word(at), wanted);
    if has(at, Trait::GroupBarrier) && syntax.is(at + 1, "(") {
        let group = if syntax.is_member(at) {
            syntax.operand_start(at - 1).unwrap_or(at)..at
        } else {
            syntax.rest_of_expression(at + 2)
        };
        return syntax.outermost(group).any(|at| {
            has(at, Trait::Block) || type_of(syntax, at).any(|at| has(at, Trait::Block))
        });
    }
    (has(at, Trait::Barrier) && (syntax.is_called(at) || !syntax.code.contains(&at)))
        || is_collective(view, syntax, at)
        || super::ptx::waits(syntax, at)
}

/// Whether a method of a block-wide collective is called on the class, alias or object at a token.
pub fn is_collective(view: &View, syntax: &Syntax, at: usize) -> bool {
    let is_class = |at: usize| {
        syntax.is(at + 1, "<")
            && view
                .inputs
                .rules
                .has_trait(syntax.word(at), Trait::Collective)
    };
    let is_type = |name: usize| is_class(name) || type_of(syntax, name).any(is_class);
    let calls_method = |dot: usize| syntax.is(dot, ".") && syntax.is_called(dot + 1);
    match syntax.word(at + 1) {
        "." => calls_method(at + 1) && type_of(syntax, at).any(is_type),
        "(" => calls_method(syntax.skip(at + 1)) && is_type(at),
        _ => is_class(at) && calls_method(syntax.skip(syntax.after_name(at))),
    }
}

fn is_thread_value(view: &View, syntax: &Syntax, at: usize) -> bool {
    match syntax.word(at) {
        "threadIdx" => true,
        "thread_rank" | "thread_index" | "meta_group_rank" => syntax.is(at + 1, "("),
        "asm" | "__asm__" => (at..syntax.rest_of_expression(at).end).any(|at| {
            ["laneid", "lanemask", "warpid", "%tid"]
                .iter()
                .any(|it| syntax.word(at).contains(it))
        }),
        word => view.inputs.rules.has_trait(word, Trait::PerThread) && syntax.is_called(at),
    }
}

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

/// Whether a statement does nothing but wait, so that inactive threads can run it.
pub fn is_plain_barrier(cx: &Context, tokens: Range<usize>) -> bool {
    let is_plain = |syntax: &Syntax, tokens: Range<usize>| {
        let calls: Vec<usize> = tokens
            .clone()
            .filter(|&at| syntax.is(at + 1, "(") && syntax.is_name(at))
            .collect();
        let is_wait = |&at: &usize| {
            is_barrier(cx.view, syntax, at)
                && syntax.skip(at + 1) - at <= 8
                && !syntax.is(syntax.skip(at + 1), ".")
        };
        let is_idle = |at: &usize| {
            let word = syntax.word(*at);
            matches!(word, "this_thread_block" | "this_grid" | "__syncwarp")
                || word.starts_with("__threadfence")
        };
        calls.iter().any(is_wait)
            && calls.iter().all(|at| is_wait(at) || is_idle(at))
            && !tokens
                .into_iter()
                .any(|at| syntax.writes(at) || matches!(syntax.word(at), "[" | "if" | "return"))
    };
    let mut bodies = cx
        .view
        .bodies(cx.syntax.word(tokens.start))
        .into_iter()
        .peekable();
    is_plain(cx.syntax, tokens.clone())
        || (tokens.len() <= 4
            && bodies.peek().is_some()
            && bodies.all(|it| is_plain(it.syntax, it.body())))
}
