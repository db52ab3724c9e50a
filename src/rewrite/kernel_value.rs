//! Kernels that are used as values.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::context::Context;
use super::kernel::{Name, is_one_function, name_from};
use crate::diagnostic::Code;
use crate::edit::Part;
use crate::index::language::is_std_name;
use crate::syntax::{DeclarationKind, Syntax};

const NOT_AFTER_VALUE: &[&str] = &["(", ".", "->", "[", "=", "<<"];
const AMBIGUOUS_HELP: &str = "Give all its template arguments, or cast it to the pointer type.";

/// Wraps each kernel name that is used as a value, so that it can be launched through the pointer.
pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    let (from_macros, declaring): (FxHashSet<&str>, FxHashSet<&str>) =
        cx.view.kernels_from_macros().into_iter().unzip();
    let view = cx.view;
    let is_kernel = |at: usize| {
        let is_declaration = || {
            let open = syntax.enclosing(at);
            open.is_some_and(|open| declaring.contains(syntax.word(open - 1)))
        };
        !view.kernels(syntax.word(at)).is_empty()
            || (from_macros.contains(syntax.word(at)) && !is_declaration())
    };
    cx.each_open(|cx, first| {
        let is_candidate = !NOT_AFTER_VALUE.contains(&syntax.word(first + 1))
            && syntax.is_name(first)
            && (syntax.is(first + 1, "::") || is_kernel(first));
        let Some(name) = is_candidate
            .then(|| name_from(syntax, first))
            .flatten()
            .filter(|it| !NOT_AFTER_VALUE.contains(&syntax.word(it.end)))
            .filter(|it| is_kernel(it.last) && is_value(cx, first, it))
        else {
            return;
        };
        let start = first - usize::from(syntax.is(first - 1, "::"));
        let tokens =
            start - usize::from(syntax.is(start - 1, "&") && !syntax.is_name(start - 2))..name.end;
        if let Some(cast) = cast_to_function(syntax, tokens.clone()) {
            cx.before(cast.start, "cuport::kernel<");
            cx.after(cast.end - 1, ">()");
            cx.close(name.last..name.last + 1);
            return cx.need(first, "cuport/kernel_pointer.hpp");
        }
        let kernels = cx.view.kernels(syntax.word(name.last));
        let count = (kernels.first()).map(|(found, it)| found.syntax.parameters(it).len());
        let (opening, closing) = if kernels.is_empty()
            || is_one_function(cx, &name, count)
            || (name.template.is_some()
                && kernels.len() == 1
                && assigned_variable(syntax, tokens.start).is_none())
        {
            ("cuport::kernel<".to_owned(), ">()")
        } else if let Some(target) = assigned_variable(syntax, tokens.start) {
            (
                format!("cuport::kernel<static_cast<std::decay_t<decltype({target})>>("),
                ")>()",
            )
        } else {
            let message = format!(
                "`{}` names more than one kernel here",
                syntax.word(name.last)
            );
            return cx.report(Code::UnreadConstruct, tokens, message, AMBIGUOUS_HELP);
        };
        let is_shadowed = is_std_name(syntax.word(start))
            && cx.uses_namespace(start, "std")
            && kernels
                .first()
                .is_none_or(|(it, _)| it.namespace().is_none());
        let opening = opening + if is_shadowed { "::" } else { "" };
        cx.rebuild(
            tokens,
            vec![
                Part::from(&opening),
                cx.keep(start..name.end),
                closing.into(),
            ],
        );
        cx.close(name.last..name.last + 1);
        cx.need(first, "cuport/kernel_pointer.hpp");
    });
}

fn is_value(cx: &Context, first: usize, name: &Name) -> bool {
    let syntax = cx.syntax;
    let is_whole_operand = matches!(syntax.word(first - 1), "(" | "," | ")" | "=" | "{" | "&")
        && matches!(syntax.word(name.end), ")" | "," | ";" | "}");
    cx.is_open(name.last)
        && cx.is_open(name.end - 1)
        && !matches!(
            syntax.word(first - 1),
            "using" | "goto" | "namespace" | "struct" | "class"
        )
        && !syntax.is_member(first)
        && !is_type(cx, first, name)
        && !cx.is_qualified(first)
        && !syntax.follows_type(first)
        && !(first == name.last && cx.is_local(first))
        && !syntax
            .enclosing(first)
            .is_some_and(|open| matches!(syntax.word(open - 1), "decltype" | "sizeof"))
        && (syntax.define_of(first).is_none() || is_whole_operand)
}

/// Whether a kernel's name stands for a class or alias that is called the same.
fn is_type(cx: &Context, first: usize, name: &Name) -> bool {
    let (syntax, word) = (cx.syntax, cx.syntax.word(name.last));
    let is_elsewhere = || {
        let namespace = Some(syntax.word(name.last - 2));
        let mut kernels = cx.view.kernels(word).into_iter();
        cx.view.defines_class(word) && kernels.all(|(it, _)| it.namespace() != namespace)
    };
    let is_declared =
        || (syntax.lookup(first).next()).is_some_and(|it| it.kind == DeclarationKind::Type);
    syntax.is_name(name.end)
        || syntax.is(name.end, "::")
        || (syntax.is(first - 1, "=") && syntax.is(first.saturating_sub(3), "using"))
        || if first == name.last {
            is_declared()
        } else {
            is_elsewhere()
        }
}

/// The `(void (*)(...))k` or `static_cast<...>(k)` that picks one of a name's functions.
fn cast_to_function(syntax: &Syntax, value: Range<usize>) -> Option<Range<usize>> {
    let before = value.start - 1;
    if let Some(open) = syntax
        .opener(before)
        .filter(|&open| syntax.is(open + 2, "(") && syntax.is(open + 3, "*"))
    {
        return Some(open..value.end);
    }
    let keyword = syntax
        .angle_opener(before - 1)
        .filter(|_| syntax.closer(before) == Some(value.end))?
        - 1;
    (syntax.is(keyword, "static_cast") && !syntax.is(before - 2, "*"))
        .then_some(keyword..value.end + 1)
}

/// The `p` of `p = ` or `(*p)(...) = ` before a token.
fn assigned_variable(syntax: &Syntax, value: usize) -> Option<&str> {
    let mut name = syntax.is(value - 1, "=").then(|| value - 2)?;
    if syntax.is(name, ")") {
        name = syntax.opener(name)?.checked_sub(2)?;
    }
    (syntax.is_name(name) && !syntax.is_member(name)).then(|| syntax.word(name))
}
