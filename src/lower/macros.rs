//! Macros that paste names together, turn their arguments into text, or launch them.

use std::ops::Range;

use super::context::Context;
use crate::diagnostic::Code;
use crate::edit::{Edit, Part};
use crate::sema::language::{is_builtin, opens_launch};
use crate::sema::{Found, Model, Paste, Place, Usage, View};
use crate::source::Target;
use crate::syntax::Define;

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    for define in &syntax.defines {
        let mut at = define.body.start;
        while at < define.body.end {
            let run = syntax.paste_run(at);
            if run.len() > 1 && cx.is_open(at) && !syntax.is(at, ",") {
                rewrite_paste(cx, define, run.clone());
            }
            at = run.end;
        }
        if cx.is_open(define.body.start) && is_given_cuda_text(cx, define) {
            add_text_variant(cx, define);
        }
    }
    cx.each_open(|cx, at| {
        if syntax.is_name(at) && syntax.is(at + 1, "(") {
            pass_text(cx, at);
        }
        let usage = cx.usage(at);
        let is_evaluated = usage.contains(Usage::EVALUATED);
        if usage.contains(Usage::LAUNCHED)
            && !opens_launch(syntax, syntax.after_name(at))
            && syntax
                .define_of(at)
                .is_none_or(|it| syntax.parameter_of(it, at).is_none())
            && !cx.view.index.has_macro(syntax.word(syntax.after_name(at)))
            && cx.nodes(at).is_empty()
        {
            cx.close(at..at + 1);
        } else if usage.contains(Usage::PASTED) && is_evaluated {
            cx.pasted.insert(at);
        } else if usage.intersects(Usage::PASTED | Usage::QUOTED)
            && !is_evaluated
            && (syntax.is_word(at) || syntax.is(at, "<<"))
        {
            cx.quoted.push(at..at + 1);
            cx.close(at..at + 1);
        }
    });
}

fn rewrite_paste(cx: &mut Context, define: &Define, run: Range<usize>) {
    let syntax = cx.syntax;
    let pastes: Vec<&Paste> = cx.model.pastes(cx.place(run.start)).collect();
    let target = |name: &str| cx.rules.active(name).and_then(|it| it.rule.to.as_deref());
    let is_only_moved =
        |name: &str| target(name).is_some_and(|to| to.ends_with(&format!("::{name}")));
    // A fallback for other compilers stands in a branch that nvcc does not take.
    let is_own = |name: &str| {
        cx.view.is_declared_nearby(name)
            && (target(name).is_none()
                || cx.model.declares(name)
                || cx.view.macros(name).any(|it| cx.view.truth_of(&it).live))
    };
    let is_cuda = |Paste { result, .. }: &&Paste| {
        (cx.rules.active(result).is_some() || cx.rules.prefix(result).is_some())
            && !syntax.is_member(run.start)
            && (is_only_moved(result) || !is_own(result))
    };
    let cuda: Vec<&Paste> = pastes.iter().copied().filter(is_cuda).collect();
    let renames_any = cuda.iter().any(|paste| !is_only_moved(&paste.result));
    if cx.rules.target == Target::Sycl
        && super::variable_use::is_object(cx, run.start) == Some(true)
    {
        cx.after(run.end - 1, ".get()");
    }
    cx.close(run.clone());

    let rules = cx.rules;
    for paste in &cuda {
        let Some((entry, to)) = rules
            .active(&paste.result)
            .and_then(|it| Some((it, it.rule.to.as_deref()?)))
        else {
            let message = format!("this pastes `{}`, which has no mapping", paste.result);
            return cx.report(
                Code::UnknownName,
                run,
                message,
                "Write the name out where the macro is used, and port it there.",
            );
        };
        cx.need_all(run.start, rules.includes(&entry.rule.include, entry.family));
        if !renames_any {
            // Programs switch precision with a macro, so both must keep working.
            let names = [
                paste.result.replace("float", "double"),
                paste.result.replace("double", "float"),
            ];
            let targets = names
                .iter()
                .filter_map(|name| rules.active(name)?.rule.to.as_deref());
            cx.out
                .usings
                .extend(targets.chain([to]).map(|to| format!("using {to};")));
        }
    }
    if renames_any {
        paste_from_table(cx, define, run, &pastes, &cuda);
    }
}

/// The new names follow no pattern, so the paste now selects a macro that holds one.
fn paste_from_table(
    cx: &mut Context,
    define: &Define,
    run: Range<usize>,
    pastes: &[&Paste],
    cuda: &[&Paste],
) {
    let syntax = cx.syntax;
    let is_word = |word: &String| {
        word.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !word.starts_with("__LINE")
    };
    if !pastes
        .iter()
        .all(|paste| !paste.arguments.is_empty() && paste.arguments.iter().all(is_word))
    {
        let message = format!(
            "this pastes CUDA's `{}` as well as other text",
            cuda[0].result
        );
        return cx.report(
            Code::UnreadConstruct,
            run,
            message,
            "Write CUDA's name out where the macro is used.",
        );
    }
    let earlier = (define.body.start..run.start)
        .filter(|&at| syntax.is(at, "##"))
        .count();
    let prefix = format!(
        "{}{}_",
        syntax.word(define.name),
        if earlier > 0 {
            earlier.to_string()
        } else {
            String::new()
        }
    );
    let parameters = run
        .clone()
        .filter(|&at| syntax.parameter_of(define, at).is_some());
    let parameters: Vec<&str> = parameters.map(|at| syntax.word(at)).collect();
    cx.replace(run, &format!("{prefix}##{}", parameters.join("##_##")));
    let at = syntax.line_start(syntax.directives[define.directive].bytes.start);
    for paste in pastes {
        let to = cx
            .rules
            .active(&paste.result)
            .and_then(|it| it.rule.to.as_deref())
            .filter(|_| cuda.contains(paste));
        let line = format!(
            "#define {prefix}{} {}{}",
            paste.arguments.join("_"),
            to.unwrap_or(&paste.result),
            syntax.newline(at)
        );
        cx.out.edits.push(Edit::insert(at, line));
    }
}

/// Hands a macro that shows its argument the text that was written.
fn pass_text(cx: &mut Context, name: usize) {
    let syntax = cx.syntax;
    let is_function_like = |found: &Found| found.define().is_some_and(|it| it.parameters.is_some());
    let definitions: Vec<Found> = cx
        .view
        .macros(syntax.word(name))
        .filter(is_function_like)
        .collect();
    if syntax.code.contains(&name)
        && !definitions.is_empty()
        && definitions.iter().all(|it| shown_parameter(it).is_some())
        && let Some(text) = shown_text(cx.model, cx.view, &definitions[0], name)
    {
        let quoted = syntax
            .spelling(text)
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        cx.after(name, "_AS");
        cx.after(name + 1, &format!("\"{quoted}\", "));
    }
}

/// The parameter that a macro both evaluates and shows as text, other than in a failure's message,
/// where the migrated text is the more helpful.
fn shown_parameter(found: &Found) -> Option<usize> {
    let (syntax, define) = (found.syntax, found.define()?);
    let quote = define.body.clone().find(|&at| syntax.is(at, "#"))?;
    let parameter = syntax.parameter_of(define, quote + 1)?;
    let is_evaluated = |at: usize| {
        syntax.parameter_of(define, at) == Some(parameter)
            && !matches!(syntax.word(at - 1), "#" | "##")
            && !syntax.is(at + 1, "##")
    };
    let reports_failure = syntax
        .mentions(define.body.start..quote, &["if", "?", "||", "&&", "while"])
        || syntax.mentions(
            define.body.clone(),
            &["__FILE__", "__LINE__", "throw", "assert", "_Pragma"],
        );
    (define.body.clone().any(is_evaluated) && !reports_failure).then_some(parameter)
}

/// The argument that the use of a macro at `name` shows as text, if migration changes it.
fn shown_text(model: &Model, view: &View, found: &Found, name: usize) -> Option<Range<usize>> {
    let (syntax, rules, parameter) = (view.syntax, view.inputs.rules, shown_parameter(found)?);
    let arguments = syntax.macro_arguments(name + 1)?;
    let is_last = parameter + 1 == found.define()?.parameters.as_ref()?.len();
    let text = arguments.get(parameter)?.start..arguments[if is_last {
        arguments.len() - 1
    } else {
        parameter
    }]
    .end;
    let changes = |at: usize| {
        let word = syntax.word(at);
        let is_language = || {
            is_builtin(word)
                || opens_launch(syntax, at)
                || (!view.kernels(word).is_empty()
                    && !model
                        .usage(Place::new(view.file, at))
                        .contains(Usage::LAUNCHED))
        };
        rules.active(word).is_some()
            || rules.namespaces.contains_key(word)
            || (rules.target == Target::Sycl && is_language())
    };
    text.clone().any(changes).then_some(text)
}

fn is_given_cuda_text(cx: &Context, define: &Define) -> bool {
    let name = cx.syntax.word(define.name);
    let own = cx
        .view
        .macros(name)
        .find(|it| it.file == cx.view.file && it.token == define.name);
    let Some(found) = own.filter(|it| shown_parameter(it).is_some()) else {
        return false;
    };
    let mut files = cx
        .view
        .related_files()
        .iter()
        .copied()
        .filter(|&file| cx.view.inputs.facts[file].mentions(name));
    files.any(|file| {
        let view = View::new(cx.view.inputs, cx.view.index, file);
        view.syntax
            .code
            .clone()
            .any(|at| view.syntax.is(at, name) && shown_text(cx.model, &view, &found, at).is_some())
    })
}

/// Adds `NAME_AS(text, ...)`, which shows the text that it is given.
fn add_text_variant(cx: &mut Context, define: &Define) {
    let syntax = cx.syntax;
    let whole = syntax.directives[define.directive].tokens.clone();
    let label = cx.unused_name(whole.clone(), &["text", "label", "cuport_text"]);
    let quote = define
        .body
        .clone()
        .find(|&at| syntax.is(at, "#"))
        .unwrap_or(whole.start);
    let newline = syntax.newline(syntax.start(define.name));
    let head = format!("{newline}#define {}_AS({label}, ", syntax.word(define.name));
    let mut parts = vec![cx.keep(whole.clone()), Part::from(&head)];
    let mut from = syntax.start(define.name + 2);
    for at in define
        .body
        .clone()
        .filter(|&at| syntax.is(at, "#") && syntax.word(at + 1) == syntax.word(quote + 1))
    {
        parts.extend([Part::Keep(from..syntax.start(at)), Part::from(label)]);
        from = syntax.end(at + 1);
    }
    parts.push(Part::Keep(from..syntax.end(whole.end - 1)));
    cx.rebuild(whole, parts);
}
