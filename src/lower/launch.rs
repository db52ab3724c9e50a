//! `kernel<<<grid, block>>>(arguments)`.

use std::ops::Range;

use super::context::Context;
use super::host_copy::moved_parameters;
use super::kernel_value::given_beside_pointers;
use super::needs::{BOUNDS_HELP, BOUNDS_LOST, Needs};
use super::unaliased;
use crate::diagnostic::Code;
use crate::edit::Edit;
use crate::sema::language::{is_std_name, opens_launch};
use crate::sema::{Call, Callee, Found};
use crate::syntax::Syntax;

/// The tokens of a launch.
struct Launch {
    callee: Range<usize>,
    /// With its brackets, or the use of a macro that holds them.
    configuration: Range<usize>,
    /// The `(` of the arguments.
    open: usize,
}

pub fn rewrite(cx: &mut Context) {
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
            rewrite_launch(cx, &launch);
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
fn holds_configuration(found: &Found) -> bool {
    found
        .define()
        .is_some_and(|define| opens_launch(found.syntax, define.body.start))
}

/// The token after the `>>>` that closes the launch at `open`.
pub(super) fn configuration_end(syntax: &Syntax, open: usize) -> Option<usize> {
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

pub(super) fn brackets_to_braces(cx: &mut Context, configuration: Range<usize>) {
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

fn rewrite_launch(cx: &mut Context, launch: &Launch) {
    let (
        syntax,
        Launch {
            callee,
            configuration,
            open,
        },
    ) = (cx.syntax, launch);
    let is_nested = cx.runs_on_device(configuration.start);
    let function = if is_nested {
        "cuport::nested::launch"
    } else {
        "cuport::launch"
    };
    let arguments = syntax.arguments(*open).unwrap_or_default();
    // Where `#if` chooses the name alone, the start of the call must stand before the `#if`.
    let is_split = !syntax.branch_covers(callee.start, configuration.start);
    let launches = cx.model.launches_at(cx.place(configuration.start));
    let forms: Vec<Callee> = launches.clone().map(|it| cx.model.launched(it)).collect();
    let calls: Vec<(usize, &Call)> = launches
        .clone()
        .filter_map(|it| Some((it.file(), cx.model.call_of(it)?)))
        .collect();
    let form = if is_split {
        Callee::Deduced
    } else if !given_beside_pointers(cx.model, cx.place(configuration.start)).is_empty() {
        Callee::Pointer
    } else {
        common_form(cx, callee.clone(), &forms)
    };
    let mut needs = Needs::of(cx.model, calls.iter().copied().filter(|_| !is_split));
    if needs.loses_bounds && form != Callee::Pointer {
        cx.report(Code::Differs, callee.clone(), BOUNDS_LOST, BOUNDS_HELP);
    }
    // An `#if` among the arguments would change their positions.
    let is_fixed =
        (*open..syntax.skip(*open)).all(|at| syntax.branch_of(at) == syntax.branch_of(*open));
    let mut first = None;
    if is_fixed && !is_split && !is_nested && form != Callee::Pointer {
        first = unaliased::argument(cx.model, &calls, &cx.planned.sole_pointers);
        if let (Some(_), Some(launch), 1) = (&first, launches.clone().next(), forms.len()) {
            needs.fit_small_grid(cx.model, launch);
        }
        first = needs.with_room(first);
    }
    if first.is_some() {
        cx.need(*open, unaliased::HEADER);
    }
    if needs.argument().is_some() && form != Callee::Pointer {
        cx.need(*open, needs.header());
    }
    let said = first.into_iter().chain(needs.argument());
    let kernels = || calls.iter().flat_map(|it| &it.1.callees.functions);
    let (prefix, infix) = match (form, said.reduce(|all, it| format!("{all}, {it}"))) {
        (Callee::Named, needs) => (
            format!("{function}<"),
            format!(
                "{}>(",
                needs.map(|it| format!(", {it}")).unwrap_or_default()
            ),
        ),
        (Callee::Pointer, _) => ("cuport::launch(".to_owned(), ", ".to_owned()),
        (Callee::Deduced, needs) => {
            let around = syntax
                .define_of(*open)
                .map_or(callee.clone(), |it| it.name..it.body.end);
            let pack = cx.unused_name(around, &["args", "params", "cuport_args"]);
            let (each, passed) =
                match kernels().any(|&it| !moved_parameters(cx.model, it).is_empty()) {
                    true => ("auto&", format!("std::move({pack})")),
                    false => ("auto", pack.to_owned()),
                };
            let needs = needs.map(|it| format!("<{it}>")).unwrap_or_default();
            (
                format!("{function}{needs}([]({each}... {pack}) {{ "),
                format!("({passed}...); }}, "),
            )
        }
    };
    let is_global = kernels().next().is_some() && kernels().all(|&it| cx.model.is_global(it));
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
        settle_name(cx, callee.clone(), is_global);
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
            _ if is_nested => super::dynamic::LAUNCH_HEADER,
            Callee::Pointer => "cuport/kernel_pointer.hpp",
            Callee::Deduced => "cuport/launch_overloaded.hpp",
            Callee::Named => "cuport/launch.hpp",
        },
    );
}

/// The form that serves each use of a launch, as one in a macro has many.
fn common_form(cx: &mut Context, callee: Range<usize>, forms: &[Callee]) -> Callee {
    match forms {
        // No pass compiles it, so only a kernel that is written in sight is known for one.
        [] => {
            let (syntax, word) = (cx.syntax, cx.syntax.word(callee.start));
            let is_given = syntax
                .define_of(callee.start)
                .is_some_and(|it| syntax.parameter_of(it, callee.start).is_some());
            let is_value = cx.declaration(callee.start).is_some()
                || syntax.mentions(callee.clone(), &["[", ".", "->", "*"]);
            if is_value
                && !is_given
                && cx.view.kernels(word).is_empty()
                && !syntax.mentions(callee, &["<", "::"])
            {
                Callee::Pointer
            } else {
                Callee::Deduced
            }
        }
        [first, rest @ ..] if rest.iter().all(|it| it == first) => *first,
        _ => {
            if forms.contains(&Callee::Pointer) {
                let message = "this macro launches both kernels by name and pointers to kernels";
                cx.report(
                    Code::UnreadConstruct,
                    callee,
                    message,
                    "Use one macro for each.",
                );
            }
            Callee::Deduced
        }
    }
}

/// Keeps other rewrites away from a kernel's name, and `std`'s namesakes out of its overload set.
fn settle_name(cx: &mut Context, callee: Range<usize>, is_global: bool) {
    let syntax = cx.syntax;
    let mut path = callee.skip_while(|&at| syntax.is(at, "("));
    let Some(last) = path.find(|&at| syntax.is_name(at) && !syntax.is(at + 1, "::")) else {
        return;
    };
    if is_global
        && is_std_name(syntax.word(last))
        && cx.uses_namespace(last, "std")
        && !syntax.is(last - 1, "::")
        && !cx.is_local(last)
    {
        cx.before(last, "::");
    }
    cx.close(last..last + 1);
}

/// Turns the `(` of the arguments into the comma after the configuration.
pub(super) fn join_arguments(cx: &mut Context, open: usize, arguments: &[Range<usize>]) {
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
