//! `kernel<<<grid, block>>>(arguments)`.

use std::ops::Range;

use super::context::Context;
use super::host_copy;
use super::kernel::{self, Callee};
use crate::diagnostic::Code;
use crate::edit::Edit;
use crate::index::language::opens_launch;
use crate::index::{Expansions, Found};
use crate::syntax::Syntax;

/// The tokens of a launch.
struct Launch {
    callee: Range<usize>,
    /// With its brackets, or the use of a macro that holds them.
    configuration: Range<usize>,
    /// The `(` of the arguments.
    open: usize,
}

pub fn rewrite(cx: &mut Context, expansions: &Expansions) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| {
        let end = if opens_launch(syntax, at) {
            configuration_end(syntax, at)
        } else if syntax.is_name(at)
            && let Some(found) = cx.view.macros(syntax.word(at)).find(holds_configuration)
        {
            Some(
                if found.define().is_some_and(|it| it.parameters.is_some()) {
                    syntax.skip(at + 1)
                } else {
                    at + 1
                },
            )
        } else {
            return;
        };
        let is_whole_macro =
            |end: &usize| syntax.define_of(at).is_some_and(|it| it.body == (at..*end));
        if let Some(end) = end.filter(is_whole_macro) {
            brackets_to_braces(cx, at..end);
        } else if let Some(launch) = end.and_then(|end| read(syntax, at..end)) {
            rewrite_launch(cx, &launch, expansions);
        } else {
            let help = "Write the kernel, its configuration and its arguments in one place.";
            cx.report(
                Code::UnreadConstruct,
                at..at + 1,
                "this launch could not be read",
                help,
            );
        }
    });
}

/// Whether a macro stands for `<<<...>>>` alone.
pub fn holds_configuration(found: &Found) -> bool {
    found
        .define()
        .is_some_and(|define| opens_launch(found.syntax, define.body.start))
}

/// The token after the `>>>` that closes the launch at `open`.
fn configuration_end(syntax: &Syntax, open: usize) -> Option<usize> {
    let within = |&at: &usize| !matches!(syntax.word(at), ";" | ")" | "}" | "");
    let closes = |&at: &usize| (at..at + 3).all(|at| syntax.is(at, ">")) && !syntax.is(at + 3, ">");
    syntax
        .outermost(open + 2..usize::MAX)
        .take_while(within)
        .find(closes)
        .map(|close| close + 3)
}

fn read(syntax: &Syntax, configuration: Range<usize>) -> Option<Launch> {
    let open = syntax.next_in_flow(configuration.end - 1);
    let callee = syntax.operand_start(configuration.start)?..configuration.start;
    syntax.arguments(open).map(|_| Launch {
        callee,
        configuration,
        open,
    })
}

fn brackets_to_braces(cx: &mut Context, configuration: Range<usize>) {
    let (syntax, Range { start, end }) = (cx.syntax, configuration);
    if opens_launch(syntax, start) {
        let open = syntax.start(start)..padded_end(syntax, start + 1);
        let close = padded_start(syntax, end - 3).max(open.end)..syntax.end(end - 1);
        cx.out.edits.push(Edit::replace(open, "{"));
        // Launches that start in two branches of an `#if` may share their end.
        if cx.is_open(end - 1) {
            cx.out.edits.push(Edit::replace(close, "}"));
        }
        cx.close(start..start + 2);
        cx.close(end - 3..end);
    }
}

/// The start of a token, with the blanks before it unless they indent its line.
fn padded_start(syntax: &Syntax, token: usize) -> usize {
    syntax.start(token) - syntax.blanks_before(token).unwrap_or(0)
}

fn padded_end(syntax: &Syntax, token: usize) -> usize {
    syntax.end(token) + syntax.blanks_before(token + 1).unwrap_or(0)
}

fn rewrite_launch(cx: &mut Context, launch: &Launch, expansions: &Expansions) {
    let (
        syntax,
        Launch {
            callee,
            configuration,
            open,
        },
    ) = (cx.syntax, launch);
    if cx.runs_on_device(configuration.start) && syntax.code.contains(open) {
        let help = "Return what is to be launched to the host, and launch it there.";
        cx.report(
            Code::DeviceLaunch,
            callee.clone(),
            "a kernel cannot launch a kernel in SYCL",
            help,
        );
        return cx.close(callee.start..configuration.start + 1);
    }
    let arguments = syntax.arguments(*open).unwrap_or_default();
    // Where `#if` chooses the name alone, the start of the call must stand before the `#if`.
    let is_split = !syntax.branch_covers(callee.start, configuration.start);
    let form = if is_split {
        Callee::Deduced
    } else {
        kernel::classify(cx, callee.clone(), &arguments, expansions)
    };
    let (prefix, infix) = match form {
        Callee::Named => match kernel::bounds(cx, callee.clone()) {
            Some(bounds) => {
                cx.need(*open, "cuport/launch_needs.hpp");
                let infix = format!(", cuport::bounds<{bounds}>>(");
                ("cuport::launch<".to_owned(), infix)
            }
            None => ("cuport::launch<".to_owned(), ">(".to_owned()),
        },
        Callee::Pointer => ("cuport::launch(".to_owned(), ", ".to_owned()),
        Callee::Deduced => {
            let around = syntax
                .define_of(*open)
                .map_or(callee.clone(), |it| it.name..it.body.end);
            let pack = cx.unused_name(around, &["args", "params", "cuport_args"]);
            let is_moved = kernel::callee_name(syntax, callee.clone())
                .is_some_and(|name| host_copy::is_taken_by(cx.view, syntax.word(name.last)));
            let (each, passed) = match is_moved {
                true => ("auto&", format!("std::move({pack})")),
                false => ("auto", pack.to_owned()),
            };
            (
                format!("cuport::launch([]({each}... {pack}) {{ "),
                format!("({passed}...); }}, "),
            )
        }
    };
    kernel::type_arguments(cx, callee.clone(), &arguments, form);
    if is_split {
        let first = &syntax.branches[syntax.branches[syntax.branch_of(callee.start)].first];
        let at = syntax.line_start(syntax.directives[first.directive].bytes.start);
        let line = format!(
            "{}{}{}",
            syntax.indent(syntax.start(callee.start)),
            prefix.trim_end(),
            syntax.newline(at)
        );
        cx.out.edits.push(Edit::insert(at, line));
        cx.close(syntax.token_at(at)..callee.start);
    } else {
        cx.before(callee.start, &prefix);
    }
    if form != Callee::Pointer {
        kernel::settle_name(cx, callee.clone());
    }
    let mut configuration = configuration.clone();
    // Each branch of an `#if` may give the one name its own configuration.
    loop {
        let at = configuration.start;
        cx.out.edits.push(Edit::replace(
            padded_start(syntax, at)..syntax.start(at),
            &infix,
        ));
        brackets_to_braces(cx, configuration.clone());
        let next = configuration.end;
        match configuration_end(syntax, next).filter(|_| next < *open && opens_launch(syntax, next))
        {
            Some(end) => configuration = next..end,
            None => break,
        }
    }
    join_arguments(cx, *open, &arguments);
    cx.need(
        *open,
        match form {
            Callee::Pointer => "cuport/kernel_pointer.hpp",
            Callee::Deduced => "cuport/launch_overloaded.hpp",
            Callee::Named => "cuport/launch.hpp",
        },
    );
}

/// Turns the `(` of the arguments into the comma after the configuration.
fn join_arguments(cx: &mut Context, open: usize, arguments: &[Range<usize>]) {
    let syntax = cx.syntax;
    if !cx.is_open(open) {
        return;
    }
    let comma = match arguments {
        [] => "",
        [only] if only.len() == 1 && syntax.is(only.start, "__VA_ARGS__") => " __VA_OPT__(,) ",
        _ if !syntax.same_line(open, open + 1) => ",",
        _ => ", ",
    };
    if syntax.directives_before(open).is_empty() && !syntax.same_line(open - 1, open) {
        cx.after(open - 1, comma.trim_end());
        cx.out
            .edits
            .push(Edit::delete(syntax.start(open)..padded_end(syntax, open)));
    } else {
        cx.out.edits.push(Edit::replace(
            padded_start(syntax, open)..padded_end(syntax, open),
            comma,
        ));
    }
    cx.close(open..open + 1);
}
