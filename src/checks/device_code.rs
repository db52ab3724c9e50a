//! Device code that SYCL does not allow. Some of it compiles and then crashes.

use super::Finding;
use crate::diagnostic::Code;
use crate::rules::Trait;
use crate::sema::{FnRef, Model};
use crate::syntax::ast::*;

pub fn check(model: &Model, file: usize) -> Vec<Finding> {
    let (words, mut findings) = (model.words(file), Vec::new());
    let mut report = |at: At, code, message: String, help: &str| {
        findings.push(Finding::new(model.site(file, at), code, message, help))
    };
    for function in model
        .functions_in(file)
        .filter(|&it| model.runs_on_device(it))
    {
        let is_wide = |&at: &At| {
            words.on_device(at)
                && matches!(words.text(at), "__int128" | "__int128_t" | "__uint128_t")
        };
        for at in model[function]
            .body
            .into_iter()
            .flat_map(|it| model[function.with(it)].span.range())
            .filter(is_wide)
        {
            report(
                at,
                Code::NoEquivalent,
                "SPIR-V has no 128-bit integers".into(),
                "Use two 64-bit halves, with `sycl::mul_hi` for products.",
            );
        }
        if let Some(name) = model[function].name
            && model[function].body.is_some()
            && takes_any_arguments(model, function)
        {
            report(
                name.start,
                Code::NoEquivalent,
                "SYCL kernels cannot call a function that takes `...`".into(),
                "Make it a template with a parameter pack.",
            );
        }
        if is_switched_off(model, function) {
            let help = "If the program launches it, raise the capability with `-DCUPORT_CAPABILITY=900`, here and in the build.";
            let name = model[function].name.unwrap_or(model[function].span);
            report(
                name.start,
                Code::Differs,
                "this kernel is empty at the compute capability in use".into(),
                help,
            );
        }
    }
    findings
}

/// Whether a function's parameters end in C's `...`, and device code calls it.
fn takes_any_arguments(model: &Model, function: FnRef) -> bool {
    let is_pack = |&it: &VariableId| model[function.with(it)].says.contains(Says::VARIADIC);
    model[function].says.contains(Says::VARIADIC)
        && !model[function].parameters.iter().any(is_pack)
        && model.is_called(function)
}

/// Whether a name is a function of CUDA's runtime.
pub fn is_host_function(model: &Model, name: &str) -> bool {
    let rules = model.inputs.rules;
    let entry = rules.active(name).filter(|_| name.starts_with("cuda"));
    entry.is_some_and(|it| {
        it.rule.to.is_some()
            && !it.rule.traits.contains(&Trait::DeviceCode)
            && !rules.families[it.family].builtin
    })
}

fn is_switched_off(model: &Model, function: FnRef) -> bool {
    let (file, words) = (function.file(), model.words(function.file()));
    let Some(body) = model[function]
        .body
        .map(|it| model[function.with(it)].span)
        .filter(|_| model.is_kernel(function))
    else {
        return false;
    };
    let (syntax, first) = (
        &model.inputs.facts[file].syntax,
        model.site(file, body.start).token() + 1,
    );
    let chain = &syntax.branches[syntax.branches[syntax.branch_of(first)].first];
    !body.inside().range().any(|at| words.on_device(at))
        && first < model.site(file, body.last()).token()
        && chain.bytes.start > syntax.start(first - 1)
        && syntax.mentions(
            syntax.directives[chain.directive].tokens.clone(),
            &["__CUDA_ARCH__"],
        )
}
