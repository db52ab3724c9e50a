//! A block-wide helper, such as a reduction, that is called again while other warps may still read
//! its shared memory. On a GPU they have mostly done so; a CPU runs warps one after another.

use std::ops::Range;

use super::context::Context;
use super::shared::shared_declaration;
use super::waits::{is_barrier, is_plain_barrier};
use crate::index::{Qualifiers, View};
use crate::syntax::{Function, Statement, StatementKind, Syntax};

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    for (index, function) in syntax.functions.iter().enumerate() {
        if let (Some(name), Some(open)) = (function.name, function.body)
            && cx.qualifiers[index].any(Qualifiers::DEVICE)
            && !cx.qualifiers[index].any(Qualifiers::HOST)
            && cx.is_open(open)
            && syntax.mentions(syntax.body(function), &["__shared__"])
            && leaves_readers(cx, function, open)
            && is_called_again(cx.view, syntax.word(name))
        {
            let text = format!("{}cuport::wait_for_last_call();", cx.line_break(open + 1));
            cx.after(open, &text);
            cx.need(open, "cuport/barrier.hpp");
        }
    }
}

/// Whether it writes a shared variable of its own before its first barrier, and uses it after its
/// last. All threads must come to one of them.
fn leaves_readers(cx: &Context, function: &Function, open: usize) -> bool {
    let (syntax, body) = (cx.syntax, cx.syntax.body(function));
    let waits = |&at: &usize| syntax.is_word(at) && is_barrier(cx.view, syntax, at);
    let (Some(first), Some(last)) = (body.clone().find(waits), body.clone().rfind(waits)) else {
        return false;
    };
    let shared = |at: usize| {
        shared_declaration(syntax, at)
            .filter(|name| syntax.is_name(at) && *name != at && body.contains(name))
    };
    let writes = (body.start..first).filter(|&at| syntax.write_to(at).is_some());
    let written: Vec<usize> = writes.filter_map(shared).collect();
    let is_wait = |it: &Statement| {
        it.kind == StatementKind::Simple && is_plain_barrier(cx, it.tokens.clone())
    };
    (last..body.end)
        .filter_map(shared)
        .any(|it| written.contains(&it))
        && (syntax.statement(open)).is_some_and(|block| block.children.iter().any(is_wait))
}

/// Whether one call of a function may follow another with no barrier between.
fn is_called_again(view: &View, name: &str) -> bool {
    view.syntaxes_with(name).any(|syntax| {
        let is_call = |at: usize| syntax.is(at, name) && syntax.is_called(at);
        let is_event =
            |&at: &usize| is_call(at) || syntax.is_word(at) && is_barrier(view, syntax, at);
        syntax.code.clone().filter(|&at| is_call(at)).any(|call| {
            let Some(caller) = syntax.body_around(call).map(|it| &syntax.functions[it]) else {
                return false;
            };
            let body = syntax.body(caller);
            let repeated = loop_around(syntax, caller, call);
            let next = match &repeated {
                Some(tokens) => (call + 1..tokens.end)
                    .chain(tokens.start..call + 1)
                    .find(is_event),
                None => (call + 1..body.end).find(is_event),
            };
            let is_kernel = || {
                view.function_qualifiers(syntax, caller)
                    .any(Qualifiers::GLOBAL)
            };
            next.map_or_else(|| !is_kernel(), is_call)
        })
    })
}

/// The tokens of the innermost loop around a token of a function.
fn loop_around(syntax: &Syntax, function: &Function, token: usize) -> Option<Range<usize>> {
    let body = syntax.statement(function.body?)?;
    let mut statement = &body;
    let mut found = None;
    while let Some(inner) = statement
        .children
        .iter()
        .find(|it| it.tokens.contains(&token))
    {
        statement = inner;
        if matches!(statement.kind, StatementKind::Loop { .. }) {
            found = Some(statement.tokens.clone());
        }
    }
    found
}
