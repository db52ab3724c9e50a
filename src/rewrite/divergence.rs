//! Which statements wait for the block, and which values differ between its threads.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::index::{Qualifiers, View};
use crate::rules::Trait;
use crate::syntax::{DeclarationKind, Function, ScopeKind, Statement, Syntax};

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
                || self.leads_there(syntax.word(token), is_called(syntax, token))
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
            .filter(|it| it.kind != DeclarationKind::Function && it.name != token)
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
                    if (is_called(found.syntax, at) || self.view.macros(word).next().is_some())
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

fn is_called(syntax: &Syntax, name: usize) -> bool {
    syntax.is(
        syntax
            .angle_closer(name + 1)
            .map_or(name + 1, |close| close + 1),
        "(",
    )
}

/// Whether the name at a token is itself a wait for the whole block.
pub fn is_barrier(view: &View, syntax: &Syntax, at: usize) -> bool {
    let has = |at: usize, wanted: Trait| view.inputs.rules.has_trait(syntax.word(at), wanted);
    // The tokens that give a variable or an alias its type.
    let type_of = |name: usize| {
        let declaration = syntax.lookup(name).next();
        let tokens = declaration.map(|it| if it.specifier.is_empty() { it.name } else { it.specifier.start }..syntax.rest_of_expression(it.name).end);
        syntax.outermost(tokens.unwrap_or(0..0))
    };
    if has(at, Trait::GroupBarrier) && syntax.is(at + 1, "(") {
        let group = if syntax.is_member(at) {
            syntax.operand_start(at - 1).unwrap_or(at)..at
        } else {
            syntax.rest_of_expression(at + 2)
        };
        return syntax
            .outermost(group)
            .any(|at| has(at, Trait::Block) || type_of(at).any(|at| has(at, Trait::Block)));
    }
    // A block-wide collective is a class, which programs call through an alias or an object.
    let is_collective =
        |name: usize| type_of(name).any(|at| has(at, Trait::Barrier) && syntax.is(at + 1, "<"));
    let calls_method = |object: usize| syntax.is(object + 1, ".") && is_called(syntax, object + 2);
    (has(at, Trait::Barrier) && (is_called(syntax, at) || !syntax.code.contains(&at)))
        || (syntax.is(at + 1, "(") && calls_method(syntax.skip(at + 1) - 1) && is_collective(at))
        || (calls_method(at) && type_of(at).any(is_collective))
        || super::ptx::waits(syntax, at)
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
        word => view.inputs.rules.has_trait(word, Trait::PerThread) && is_called(syntax, at),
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
            divergence.spread(cx, body, false);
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
            && (cx.view.related_files().into_iter().any(is_elsewhere)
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
                .filter(|&at| syntax.is(at, name) && is_called(syntax, at))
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
            for open in calls.map(|at| syntax.angle_closer(at + 1).unwrap_or(at) + 1) {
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

    pub fn differs(&self, mut tokens: Range<usize>) -> bool {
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

    /// `is_conditional`: only some threads run the statement.
    fn spread(&mut self, cx: &Context, statement: &Statement, is_conditional: bool) {
        let syntax = self.syntax;
        let is_inner_conditional = is_conditional || self.differs(statement.condition.clone());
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
            let is_pointer = syntax.mentions(variable.saturating_sub(3)..variable, &["*"]);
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
                    (is_conditional && at != variable)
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
            }
        }
        for child in &statement.children {
            self.spread(cx, child, is_inner_conditional);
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
