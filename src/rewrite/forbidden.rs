//! Device code that SYCL does not allow. Some of it compiles and then crashes.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::context::Context;
use super::meaning::{Meaning, What};
use crate::diagnostic::Code;
use crate::index::language::is_index_builtin;
use crate::index::{Found, Qualifiers};
use crate::rules::Trait;
use crate::syntax::{DeclarationKind, Function, ScopeKind, Syntax};

type Finding = (Code, String, &'static str);

pub fn check(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| {
        if !syntax.is_word(at) || !syntax.code.contains(&at) {
            return;
        }
        let in_device_code = cx.in_device_function(at) && syntax.body_around(at).is_some();
        let finding = in_device_code
            .then(|| in_body(cx, at))
            .flatten()
            .or_else(|| function_value(cx, at));
        if let Some((code, message, help)) =
            finding.filter(|_| !in_device_code || cx.runs_on_device(at))
        {
            cx.report(code, at..at + 1, message, help);
        }
    });
    for (index, function) in syntax.functions.iter().enumerate() {
        if cx.qualifiers[index].any(Qualifiers::GLOBAL) && is_switched_off(cx, function) {
            let name = function.name.unwrap_or(function.head.start);
            let help = "If the program launches it, raise the capability with `-DCUPORT_CAPABILITY=900`, here and in the build.";
            cx.report(
                Code::Differs,
                name..name + 1,
                "this kernel is empty at the compute capability in use",
                help,
            );
        }
    }
}

fn is_switched_off(cx: &Context, function: &Function) -> bool {
    let (syntax, body) = (cx.syntax, cx.syntax.body(function));
    let chain = &syntax.branches[syntax.branches[syntax.branch_of(body.start)].first];
    !body.is_empty()
        && body.clone().all(|at| !cx.view.truth(at).on_device)
        && chain.bytes.start > syntax.start(body.start - 1)
        && syntax.mentions(
            syntax.directives[chain.directive].tokens.clone(),
            &["__CUDA_ARCH__"],
        )
}

fn in_body(cx: &Context, at: usize) -> Option<Finding> {
    let (syntax, word) = (cx.syntax, cx.syntax.word(at));
    let allocation = || {
        let help = "Allocate a pool on the host and hand each thread its part, or use an array of fixed size.";
        Some((
            Code::DeviceAllocation,
            format!("SYCL has no `{word}` in device code"),
            help,
        ))
    };
    match word {
        _ if syntax.is(at - 1, "operator") => None,
        "new" if !syntax.is(at + 1, "(") => allocation(),
        "delete" if !syntax.is(at - 1, "=") => allocation(),
        "__int128" | "__int128_t" | "__uint128_t" => Some((
            Code::NoEquivalent,
            "SPIR-V has no 128-bit integers".into(),
            "Use two 64-bit halves, with `sycl::mul_hi` for products.",
        )),
        _ if !syntax.is_name(at) || !syntax.is(at + 1, "(") => None,
        "malloc" | "free" | "calloc" | "alloca"
            if !syntax.is_member(at) && cx.view.functions(word).next().is_none() =>
        {
            allocation()
        }
        _ if is_virtual_call(cx, at) => {
            let help = "Give the objects a tag and `switch` on it, or make the class a template parameter.";
            Some((
                Code::VirtualCall,
                format!("`{word}` is virtual, which SYCL kernels cannot call"),
                help,
            ))
        }
        _ if is_recursive_call(cx, at) => {
            let help =
                "Use a loop with a stack of your own, or make the depth a template parameter.";
            Some((
                Code::Recursion,
                format!("`{word}` is called recursively, which SYCL kernels cannot do"),
                help,
            ))
        }
        _ if is_host_call(cx, at) => Some((
            Code::DeviceLaunch,
            format!("`{word}` cannot be called from a SYCL kernel"),
            "Make this call on the host.",
        )),
        _ => None,
    }
}

fn is_host_call(cx: &Context, at: usize) -> bool {
    let Some(Meaning {
        what: What::Name(entry),
        key,
        ..
    }) = cx.meaning(at)
    else {
        return false;
    };
    key.starts_with("cuda")
        && !key.contains("::")
        && entry.rule.to.is_some()
        && !entry.rule.traits.contains(&Trait::DeviceCode)
        && !cx.rules.families[entry.family].builtin
        && !cx.is_local(at)
        && cx
            .syntax
            .functions_around(at)
            .any(|index| cx.qualifiers[index].is_device_only())
}

fn is_virtual_call(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_virtual = |(found, function): (Found, &Function)| {
        found.syntax.mentions(function.head.clone(), &["virtual"])
            && cx
                .view
                .qualifiers(found.syntax, function.head.clone())
                .any(Qualifiers::DEVICE)
    };
    // A call on an object whose declaration is in sight needs no table.
    let is_on_object = || {
        syntax.is(at - 1, ".")
            && cx
                .declaration(at - 2)
                .is_some_and(|it| !matches!(syntax.word(it.name - 1), "&" | "&&"))
    };
    !syntax.is(at - 1, "::")
        && cx.view.functions(syntax.word(at)).any(is_virtual)
        && !is_on_object()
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

fn is_recursive_call(cx: &Context, at: usize) -> bool {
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

/// A device function that is named without being called, other than as a template argument.
fn function_value(cx: &Context, at: usize) -> Option<Finding> {
    let (syntax, word) = (cx.syntax, cx.syntax.word(at));
    let before = at - 1 - usize::from(syntax.is(at - 1, "&"));
    let is_operand = matches!(
        syntax.word(before),
        "=" | "(" | "," | "{" | "?" | ":" | "return"
    ) && matches!(syntax.word(at + 1), ";" | "," | ")" | "}" | ":");
    let is_device = |(found, function): (Found, &Function)| {
        found.syntax.owner(function) != Some(word)
            && found.syntax.scopes[function.parent].kind == ScopeKind::Namespace
            && cx
                .view
                .function_qualifiers(found.syntax, function)
                .any(Qualifiers::DEVICE)
    };
    if !is_operand || !cx.view.functions(word).any(is_device) || cx.is_local(at) {
        return None;
    }
    let start = syntax.statement_start(
        syntax
            .scopes_from(syntax.scope_of(at))
            .map(|it| syntax.scopes[it].tokens.start)
            .find(|&open| syntax.is(open.saturating_sub(1), "="))
            .unwrap_or(at),
    );
    // A pointer that is known at compile time is no obstacle.
    let mut heads = syntax
        .functions_around(at)
        .map(|index| syntax.functions[index].head.clone());
    if heads.any(|head| syntax.mentions(head, &["constexpr"])) {
        return None;
    }
    let is_stored = cx.in_device_function(at)
        || cx
            .view
            .qualifiers(syntax, start..at)
            .any(Qualifiers::STORAGE);
    let in_template =
        (start..at).any(|open| syntax.angle_closer(open).is_some_and(|close| close > at));
    let in_macro = syntax
        .enclosing(at)
        .is_some_and(|open| cx.view.macros(syntax.word(open - 1)).next().is_some());
    let help = "Pass a lambda or a function object, make the function a template argument, or `switch` on a tag.";
    (is_stored
        && !in_template
        && !in_macro
        && !syntax.mentions(start..at, &["constexpr", "decltype"]))
    .then(|| {
        (
            Code::FunctionPointer,
            format!("SYCL kernels cannot call `{word}` through a pointer"),
            help,
        )
    })
}
