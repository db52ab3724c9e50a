//! Which calls and statements wait for the whole block.

use std::ops::Range;

use super::context::Context;
use crate::index::View;
use crate::rules::Trait;
use crate::syntax::Syntax;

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
