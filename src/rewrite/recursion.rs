//! Finds calls by which a device function reaches itself.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::context::Context;
use crate::index::language::is_index_builtin;
use crate::index::{Found, Qualifiers};
use crate::syntax::{DeclarationKind, Function, ScopeKind, Syntax};

/// Whether a token starts `f<T, N>(...)` in the one function template `f<T, N>`.
pub fn calls_own_instance(cx: &Context, at: usize) -> bool {
    let (syntax, word) = (cx.syntax, cx.syntax.word(at));
    let repeats_parameters = |index: usize| {
        let function = &syntax.functions[index];
        let name = function.name.filter(|&name| syntax.is(name, word))?;
        let close = syntax.angle_closer(at + 1)?;
        let given = syntax.declarations_in(at + 2..close);
        let own = syntax.template_parameters(function)?;
        let is_same = |(given, own): (&Range<usize>, &Range<usize>)| {
            given.len() == 1 && syntax.is(given.start, syntax.word(own.end - 1))
        };
        Some(
            syntax.is(close + 1, "(")
                && given.len() == own.len()
                && given.iter().zip(&own).all(is_same)
                && !syntax.is_member(at)
                && !syntax.is(at - 1, "::")
                && !syntax.mentions(function.head.start..name, &["constexpr"]),
        )
    };
    let definitions = || cx.view.functions(word).filter(|(_, it)| it.body.is_some());
    syntax.is(at + 1, "<")
        && syntax.body_around(at).and_then(repeats_parameters) == Some(true)
        && definitions().count() == 1
}

/// The one definition that the call at a token can mean, whatever the types of its arguments.
fn callee<'a>(cx: &Context<'a>, syntax: &Syntax, at: usize) -> Option<(Found<'a>, &'a Function)> {
    let word = syntax.word(at);
    let mut definitions = cx
        .view
        .functions(word)
        .filter(|(_, function)| function.body.is_some())
        .peekable();
    let count = definitions
        .peek()
        .and_then(|_| syntax.arguments(at + 1))?
        .len();
    let mut candidates = definitions.filter(|(found, function)| {
        let parameters = found.syntax.parameters(function);
        let required = parameters
            .iter()
            .filter(|it| !found.syntax.mentions((*it).clone(), &["=", "..."]))
            .count();
        (required..=parameters.len()).contains(&count)
    });
    let (found, function) = candidates.next().filter(|_| candidates.next().is_none())?;
    let home = found.syntax;
    let is_member =
        home.scopes[function.parent].kind == ScopeKind::Class || home.is(found.token - 1, "::");
    let may_change_type = home
        .scopes_from(function.parent)
        .any(|it| home.is(home.scopes[it].tokens.start, "template"))
        || (home.template_parameters(function).is_some()
            && home.mentions(function.head.start..found.body().end, &["constexpr", "..."]));
    let is_other = syntax.is(at - 1, "::")
        || (syntax.is_member(at) && !is_member)
        || (syntax.is(at - 1, ".")
            && !syntax.lookup(at - 2).any(|it| {
                syntax.mentions(it.specifier.clone(), &[home.owner(function).unwrap_or("")])
            }))
        || syntax.follows_type(at)
        || syntax
            .lookup(at)
            .next()
            .is_some_and(|it| it.kind != DeclarationKind::Function)
        || cx.rules.names.contains_key(word)
        || home.owner(function) == Some(word);
    (!may_change_type && !is_other).then_some((found, function))
}

pub fn is_recursive_call(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let Some(index) = syntax
        .functions_around(at)
        .last()
        .filter(|&it| !cx.qualifiers[it].any(Qualifiers::GLOBAL))
    else {
        return false;
    };
    if is_only_folded(cx, &syntax.functions[index]) {
        return false;
    }
    let mut seen = FxHashSet::default();
    let mut pending: Vec<(&Syntax, Range<usize>)> = vec![(syntax, at..at + 1)];
    while let Some((from, tokens)) = pending.pop() {
        for (found, function) in tokens
            .filter(|&at| from.is(at + 1, "(") && from.is_name(at))
            .filter_map(|at| callee(cx, from, at))
        {
            if std::ptr::eq(function, &syntax.functions[index]) {
                return true;
            } else if seen.insert((found.file, found.token)) {
                pending.push((found.syntax, found.body()));
            }
        }
    }
    false
}

/// Whether a function is `constexpr`, and no other device function gives it a run-time value.
fn is_only_folded(cx: &Context, function: &Function) -> bool {
    let syntax = cx.syntax;
    let Some(name) = function
        .name
        .filter(|_| syntax.mentions(function.head.clone(), &["constexpr"]))
    else {
        return false;
    };
    let varies = |at: usize| {
        is_index_builtin(syntax.word(at))
            || syntax.lookup(at).next().is_some_and(|it| match it.kind {
                DeclarationKind::Variable => {
                    !syntax.mentions(syntax.statement_start(it.name)..it.name, &["constexpr"])
                        && cx.is_local(at)
                }
                kind => kind == DeclarationKind::Parameter,
            })
    };
    let is_call = |&at: &usize| {
        syntax.word(at) == syntax.word(name)
            && at != name
            && !syntax.body(function).contains(&at)
            && cx.in_device_function(at)
    };
    !syntax
        .code
        .clone()
        .filter(is_call)
        .any(|at| (at + 1..syntax.skip(at + 1)).any(varies))
}
