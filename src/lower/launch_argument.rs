//! A launch whose configuration and arguments are handed to a macro, which adds the kernel:
//! `#define RUN(k, ...) k<float> __VA_ARGS__`, used as `RUN(fill, <<<grid, block>>>(p))`.

use super::context::Context;
use super::launch::{brackets_to_braces, configuration_end, join_arguments};
use super::needs::Needs;
use crate::sema::language::opens_launch;
use crate::sema::{Node, Place};
use crate::syntax::{Define, Syntax};

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    for define in &syntax.defines {
        rewrite_macro(cx, define);
    }
    cx.each_open(|cx, at| {
        if !syntax.is_name(at)
            || !syntax.is(at + 1, "(")
            || !cx.view.index.has_macro(syntax.word(at))
        {
            return;
        }
        let launch = cx.view.macros(syntax.word(at)).find_map(|found| {
            let define = found.define()?;
            callees(found.syntax, define).next()?;
            given_launch(syntax, at, define)
        });
        let Some((start, open)) = launch else {
            return;
        };
        brackets_to_braces(cx, start..open);
        join_arguments(cx, open, &syntax.arguments(open).unwrap_or_default());
        let close = syntax.skip(open) - 1;
        cx.replace(close..close + 1, "");
    });
}

/// The start of each operand that `__VA_ARGS__` follows, and that token.
fn callees<'a>(syntax: &'a Syntax, define: &Define) -> impl Iterator<Item = (usize, usize)> + 'a {
    let follows_operand = |&at: &usize| {
        syntax.is(at, "__VA_ARGS__") && (syntax.is_name(at - 1) || syntax.is(at - 1, ">"))
    };
    let uses = define.body.clone().skip(1).filter(follows_operand);
    uses.filter_map(|at| Some((syntax.operand_start(at)?, at)))
}

/// The `<<<` and the `(` of a launch that is the variadic part of the macro's use at `name`.
fn given_launch(syntax: &Syntax, name: usize, define: &Define) -> Option<(usize, usize)> {
    let last = define.parameters.as_ref()?.len().checked_sub(1)?;
    let start = syntax.macro_arguments(name + 1)?.get(last)?.start;
    let open = configuration_end(syntax, start).filter(|_| opens_launch(syntax, start))?;
    (syntax.is(open, "(") && syntax.skip(open) + 1 == syntax.skip(name + 1))
        .then_some((start, open))
}

fn rewrite_macro(cx: &mut Context, define: &Define) {
    let (syntax, model) = (cx.syntax, cx.model);
    if callees(syntax, define).next().is_none() {
        return;
    }
    let (name, mut openers) = (syntax.word(define.name), Vec::new());
    for &file in cx.view.related_files() {
        let facts = &cx.view.inputs.facts[file];
        if facts.mentions(name) {
            let user = &facts.syntax;
            let bodies = user.defines.iter().flat_map(|it| it.body.clone());
            let uses = user
                .code
                .clone()
                .chain(bodies)
                .filter(|&at| user.is(at, name));
            let given = uses.filter_map(|at| given_launch(user, at, define));
            openers.extend(given.map(|(start, _)| Place::new(file, start)));
        }
    }
    if openers.is_empty() {
        return;
    }
    let nodes = openers.iter().flat_map(|&place| model.nodes_at(place));
    let calls = nodes.filter_map(|node| match node {
        Node::Launch(launch) => Some((launch.file(), model.call_of(*launch)?)),
        _ => None,
    });
    let needs = Needs::of(model, calls);
    let argument = needs.argument().map(|it| format!("<{it}>"));
    let pack = cx.unused_name(
        define.name..define.body.end,
        &["args", "params", "cuport_args"],
    );
    for (start, at) in callees(syntax, define) {
        let needs_text = argument.as_deref().unwrap_or_default();
        cx.before(
            start,
            &format!("cuport::launch{needs_text}([](auto... {pack}) {{ "),
        );
        cx.replace(at..at + 1, &format!("({pack}...); }}, __VA_ARGS__)"));
        cx.need(at, "cuport/launch_overloaded.hpp");
        if argument.is_some() {
            cx.need(at, needs.header());
        }
    }
}
