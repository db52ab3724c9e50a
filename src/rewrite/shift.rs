//! Left shifts by a count that grows with the thread's id, which Intel's CPU runtime miscompiles.

use std::ops::Range;

use super::context::Context;
use crate::syntax::{DeclarationKind, Syntax};

/// The operators that bind no tighter than a shift.
const ENDS_COUNT: &[&str] = &[
    "<<", ">>", "<", ">", "<=", ">=", "==", "!=", "&", "^", "|", "&&", "||", "?", ":",
];

/// How many levels of brackets and variables are followed.
const DEPTH: usize = 5;

pub fn rewrite(cx: &mut Context) {
    cx.each_open(|cx, at| {
        let syntax = cx.syntax;
        if !matches!(syntax.word(at), "<<" | "<<=") || !cx.in_device_function(at) {
            return;
        }
        let mut count = syntax.rest_of_expression(at + 1);
        if syntax.is(at, "<<") {
            let mut words = syntax.head_words(count.clone());
            let end = words.find(|&at| ENDS_COUNT.contains(&syntax.word(at)));
            count.end = end.unwrap_or(count.end);
        }
        if !is_linear(syntax, count.clone(), DEPTH, true) || cx.loses_directive(count.clone(), &[])
        {
            return;
        }
        if syntax.is(count.start, "(") && syntax.skip(count.start) == count.end {
            cx.before(count.start, "cuport::shift_count");
        } else {
            cx.before(count.start, "cuport::shift_count(");
            cx.after(count.end - 1, ")");
        }
        cx.need(at, "cuport/shift.hpp");
    });
}

/// Whether an expression is made from the thread's id by sums and products alone. Parameters are
/// followed to the file's calls if `into_callers` is set, for one level.
fn is_linear(syntax: &Syntax, tokens: Range<usize>, depth: usize, into_callers: bool) -> bool {
    let words: Vec<usize> = syntax.head_words(tokens).collect();
    let breaks = |&at: &usize| matches!(syntax.word(at), "%" | "&" | ">>" | "/" | "^" | "|" | "?");
    let is_id = |&at: &usize| match syntax.word(at) {
        "threadIdx" | "thread_rank" => true,
        "(" | "{" => is_linear(syntax, at + 1..syntax.skip(at) - 1, depth - 1, into_callers),
        _ => {
            syntax.is_name(at)
                && !syntax.is_member(at)
                && holds_id(syntax, at, depth - 1, into_callers)
        }
    };
    depth > 0 && !words.iter().any(breaks) && words.iter().any(is_id)
}

/// Whether the variable or parameter at a token starts with such a value.
fn holds_id(syntax: &Syntax, name: usize, depth: usize, into_callers: bool) -> bool {
    let Some(declaration) = syntax.lookup(name).next().filter(|_| depth > 0) else {
        return false;
    };
    let name = declaration.name;
    if declaration.kind == DeclarationKind::Variable {
        return is_linear(
            syntax,
            syntax.rest_of_expression(name + 1),
            depth,
            into_callers,
        );
    }
    let function = syntax
        .functions_around(name)
        .next()
        .filter(|_| into_callers);
    let Some(function) = function.map(|index| &syntax.functions[index]) else {
        return false;
    };
    let position = (syntax.parameters(function).iter()).position(|it| it.contains(&name));
    let (Some(position), Some(callee)) = (position, function.name) else {
        return false;
    };
    let is_call = |&at: &usize| at != callee && syntax.is(at, syntax.word(callee));
    let mut arguments = (syntax.code.clone().filter(is_call)).filter_map(|at| {
        syntax
            .arguments(syntax.after_name(at))?
            .get(position)
            .cloned()
    });
    arguments.any(|argument| is_linear(syntax, argument, depth, false))
}
