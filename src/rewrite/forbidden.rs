//! Device code that SYCL does not allow. Some of it compiles and then crashes.

use super::context::Context;
use super::meaning::{Meaning, What};
use super::recursion::{calls_own_instance, is_recursive_call};
use crate::diagnostic::Code;
use crate::index::{Found, Qualifiers};
use crate::rules::Trait;
use crate::syntax::{Function, ScopeKind};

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
    let recursion = || {
        let message = format!("`{word}` is called recursively, which SYCL kernels cannot do");
        let help = "Use a loop with a stack of your own, or make the depth a template parameter.";
        Some((Code::Recursion, message, help))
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
        _ if calls_own_instance(cx, at) => recursion(),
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
        _ if is_recursive_call(cx, at) => recursion(),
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
