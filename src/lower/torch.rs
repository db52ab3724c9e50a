//! PyTorch's ways to say "CUDA" that need none of CUDA's headers, and so stand in any source.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::context::Context;
use crate::diagnostic::Code;
use crate::edit::Part;

const DEVICE: &str = "cuport/torch/device.h";

const OTHER_KEYS_HELP: &str = "Register the operator for the keys of the CPU and XPU as well.";

/// Whether support headers need PyTorch, which the program does not use. Benchmarks copy its
/// helpers, names and all.
pub fn is_absent(cx: &Context, headers: &[String]) -> bool {
    headers.iter().any(|it| it.starts_with("cuport/torch/"))
        && !cx.view.units().any(|unit| unit.uses_torch)
}

pub fn rewrite(cx: &mut Context) {
    if !cx.view.units().any(|unit| unit.uses_torch) {
        return;
    }
    let syntax = cx.syntax;
    cx.each_open(|cx, at| match syntax.word(at) {
        "is_cuda" if is_method_call(cx, at) => test_of_device(cx, at),
        "cuda" if is_method_call(cx, at) => {
            cx.replace(at..at + 3, "to(cuport::torch::device_type())");
            cx.need(at, DEVICE);
        }
        "kCUDA" if matches!(qualifier(cx, at), "at" | "c10" | "torch") => constant(cx, at),
        "kCUDA" if qualifier(cx, at).is_empty() && !cx.view.is_declared_nearby("kCUDA") => {
            constant(cx, at)
        }
        "CUDA" if is_of_pytorch(cx, at) => constant(cx, at),
        "TORCH_LIBRARY_IMPL" => registration(cx, at),
        "STABLE_TORCH_LIBRARY_IMPL" if syntax.mentions(at..syntax.skip(at + 1), &["CUDA"]) => {
            let message = "kernels behind PyTorch's stable interface cannot be migrated";
            let help = "Use `at::Tensor` and `TORCH_LIBRARY_IMPL`.";
            cx.report(Code::NoEquivalent, at..at + 1, message, help);
        }
        "CUDA_KERNEL_LOOP" | "CUDA_KERNEL_LOOP_TYPE" => grid_loop(cx, at),
        word if word.starts_with("AT_DISPATCH_") => dispatch(cx, at),
        word if word.starts_with("\"cuda") => device_string(cx, at),
        _ => {}
    });
}

fn is_method_call(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    matches!(syntax.word(at - 1), "." | "->") && syntax.is(at + 1, "(") && syntax.is(at + 2, ")")
}

/// The name before a token's `::`.
fn qualifier<'a>(cx: &Context<'a>, at: usize) -> &'a str {
    match cx.is_qualified(at) {
        true => cx.syntax.word(at - 2),
        false => "",
    }
}

/// A name with all its qualifiers.
fn whole_name(cx: &Context, last: usize) -> Range<usize> {
    let mut first = last;
    while cx.is_qualified(first) {
        first -= 2;
    }
    first - usize::from(cx.syntax.is(first - 1, "::"))..last + 1
}

/// Whether a `CUDA` belongs to one of PyTorch's enumerations, or is its function of that name.
fn is_of_pytorch(cx: &Context, at: usize) -> bool {
    match qualifier(cx, at) {
        "at" | "torch" => true,
        name @ ("DeviceType" | "DispatchKey" | "Type" | "Backend") => {
            matches!(qualifier(cx, at - 2), "at" | "c10" | "torch" | "Device")
                || (qualifier(cx, at - 2).is_empty() && !cx.view.is_declared_nearby(name))
        }
        _ => false,
    }
}

fn test_of_device(cx: &mut Context, at: usize) {
    let syntax = cx.syntax;
    let Some(start) = syntax.operand_start(at - 1) else {
        let help = "Write `cuport::torch::on_device(x)`.";
        let message = "`is_cuda` could not be migrated here";
        return cx.report(Code::UnreadConstruct, at..at + 1, message, help);
    };
    // On the CPU every tensor is on the kernels' device, and a demand for a CPU tensor still holds.
    let check = syntax.enclosing(start).map_or("", |it| syntax.word(it - 1));
    let is_check = ["CHECK", "ASSERT", "assert"].map(|it| check.contains(it));
    let test = match syntax.is(start - 1, "!") && is_check.contains(&true) {
        true => "on_gpu",
        false => "on_device",
    };
    let star = if syntax.is(at - 1, "->") { "*" } else { "" };
    let parts = vec![
        Part::from(&format!("cuport::torch::{test}({star}")),
        cx.keep(start..at - 1),
        Part::from(")"),
    ];
    cx.rebuild(start..at + 3, parts);
    cx.need(at, DEVICE);
}

fn constant(cx: &mut Context, at: usize) {
    let (syntax, name) = (cx.syntax, whole_name(cx, at));
    let statement = syntax.statement_start(name.start)..name.start;
    let is_fixed = syntax.is(name.start - 1, "case")
        || syntax.mentions(statement, &["constexpr", "static_assert"])
        || syntax.is(name.start - 1, "<")
        || syntax.angle_opener(name.end).is_some();
    let to = match qualifier(cx, at) {
        "Backend" => None,
        "DispatchKey" => Some("cuport::torch::dispatch_key()"),
        _ => Some("cuport::torch::device_type()"),
    };
    match to.filter(|_| !is_fixed && !syntax.is(at + 1, "(")) {
        Some(to) => {
            cx.replace(name, to);
            cx.need(at, DEVICE);
        }
        None => {
            let message = format!("`{}` names CUDA alone", syntax.spelling(name.clone()));
            let help = "Use `cuport::torch::device_type()`, which is known only at run time.";
            cx.report(Code::NoEquivalent, name, message, help);
        }
    }
}

fn registration(cx: &mut Context, at: usize) {
    let syntax = cx.syntax;
    let arguments = syntax.arguments(at + 1).unwrap_or_default();
    let Some(key) = arguments.get(1).map(|it| it.start) else {
        return;
    };
    let is_parameter =
        (syntax.define_of(key)).is_some_and(|it| syntax.parameter_of(it, key).is_some());
    match syntax.word(key) {
        word if is_parameter || matches!(word, "CUDA" | "AutogradCUDA") => {
            cx.replace(at..at + 1, "CUPORT_TORCH_LIBRARY_IMPL");
            cx.need(at, "cuport/torch/library.h");
        }
        "Autocast" | "AutocastCUDA" => {
            let message = "these casts are made under CUDA and ROCm alone";
            cx.report(Code::Differs, key..key + 1, message, OTHER_KEYS_HELP);
        }
        word if word.ends_with("CUDA") => {
            let message = format!("kernels for `{word}` serve CUDA and ROCm alone");
            cx.report(Code::NoEquivalent, key..key + 1, message, OTHER_KEYS_HELP);
        }
        _ => {}
    }
}

/// With its body it reads as the definition of a function, which the rules for names leave alone.
fn grid_loop(cx: &mut Context, at: usize) {
    let word = cx.syntax.word(at);
    let rule = cx.rules.names.get(word).map(|it| &it.rule);
    if let Some((to, headers)) = rule.and_then(|it| it.to.as_ref().zip(it.include.as_ref()))
        && cx.view.macros(word).next().is_none()
    {
        cx.replace(at..at + 1, to);
        cx.need_all(at, headers);
    }
}

/// Older extensions dispatch on `x.type()`, which newer PyTorch refuses.
fn dispatch(cx: &mut Context, at: usize) {
    let syntax = cx.syntax;
    let arguments = syntax.macro_arguments(at + 1).unwrap_or_default();
    for last in arguments.iter().filter_map(|it| it.end.checked_sub(3)) {
        if syntax.is(last, "type") && is_method_call(cx, last) {
            cx.replace(last..last + 1, "scalar_type");
        }
    }
}

fn device_string(cx: &mut Context, at: usize) {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^"cuda(?::(\d*))?"$"#).expect("the pattern is valid"));
    let syntax = cx.syntax;
    let Some(found) = NAME.captures(syntax.word(at)) else {
        return;
    };
    let takes_device = |name: usize| matches!(syntax.word(name), "Device" | "device" | "to");
    let is_whole_argument = matches!(syntax.word(at - 1), "(" | "{" | "=")
        && matches!(syntax.word(at + 1), ")" | "}" | "," | ";");
    let is_device = takes_device(at - 2) || syntax.is(at.saturating_sub(3), "Device");
    if is_whole_argument && is_device {
        let index = found.get(1).map_or("", |it| it.as_str());
        cx.replace(at..at + 1, &format!("cuport::torch::device({index})"));
        cx.need(at, DEVICE);
    } else {
        let message = "if this names a device, it is there under CUDA and ROCm alone";
        let help = "Use `cuport::torch::device()`.";
        cx.report(Code::Differs, at..at + 1, message, help);
    }
}
