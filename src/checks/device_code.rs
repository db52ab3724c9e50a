//! Device code that SYCL does not allow. Some of it compiles and then crashes.

use super::Finding;
use crate::diagnostic::Code;
use crate::rules::Trait;
use crate::sema::{Call, FnRef, Form, Model, Ref, Storage};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

const ALLOCATION_HELP: &str =
    "Allocate a pool on the host and hand each thread its part, or use an array of fixed size.";

pub fn check(model: &Model, file: usize) -> Vec<Finding> {
    let (words, mut findings) = (model.words(file), Vec::new());
    let mut report = |at: At, code, message: String, help: &str| {
        findings.push(Finding::new(model.site(file, at), code, message, help))
    };
    let allocation = |name: &str| format!("SYCL has no `{name}` in device code");
    for expr in model
        .expressions_in(file)
        .filter(|&it| model.is_device_code(it))
    {
        let start = model[expr].span.start;
        match model[expr].kind {
            ExprKind::New {
                is_placed: false, ..
            }
            | ExprKind::Delete(_) => {
                report(
                    start,
                    Code::DeviceAllocation,
                    allocation(words.text(start)),
                    ALLOCATION_HELP,
                );
            }
            ExprKind::Launch { .. } => {
                let help = "Return what is to be launched to the host, and launch it there.";
                report(
                    start,
                    Code::DeviceLaunch,
                    "a kernel cannot launch a kernel in SYCL".into(),
                    help,
                );
            }
            _ => {}
        }
    }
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
        for call in model.calls_of(function).iter().map(|&it| model.call(it)) {
            let (name, at) = (call.name, model.name_at(file, call));
            let is_outside = call.form == Form::Free && call.callees.functions.is_empty();
            if is_outside && matches!(name, "malloc" | "free" | "calloc" | "alloca") {
                report(
                    at,
                    Code::DeviceAllocation,
                    allocation(name),
                    ALLOCATION_HELP,
                );
            } else if is_outside
                && is_host_function(model, name)
                && model.qualifiers(function).is_device_only()
            {
                report(
                    at,
                    Code::DeviceLaunch,
                    format!("`{name}` cannot be called from a SYCL kernel"),
                    "Make this call on the host.",
                );
            } else if needs_table(model, file, call) {
                let help = "Give the objects a tag and `switch` on it, or make the class a template parameter.";
                report(
                    at,
                    Code::VirtualCall,
                    format!("`{name}` is virtual, which SYCL kernels cannot call"),
                    help,
                );
            }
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
    for call in model
        .calls_in(file)
        .map(|it| model.call(it))
        .filter(|it| is_device_pointer(model, file, it))
    {
        let help = "Pass a lambda or a function object, make the function a template argument, or `switch` on a tag.";
        report(
            call.span.start,
            Code::FunctionPointer,
            format!("SYCL kernels cannot call `{}` through a pointer", call.name),
            help,
        );
    }
    findings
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

fn needs_table(model: &Model, file: usize, call: &Call) -> bool {
    let callees = &call.callees;
    let is_virtual = |it: &FnRef| model.says(*it, Says::VIRTUAL);
    // An object whose declaration is in sight is of its declared class.
    let is_exact = |object: ExprId| {
        let object = Ref::new(file, object);
        let is_member = matches!(model[object].kind, ExprKind::Member { .. })
            && model
                .variable_of(object)
                .is_some_and(|it| !model[it].ty.is_reference());
        let is_whole = !matches!(
            model[object].kind,
            ExprKind::Unary(..) | ExprKind::Cast(..) | ExprKind::Paren(_)
        );
        model.type_of(object).depth == 0
            && (is_member || (is_whole && !matches!(model.storage(object), Storage::Behind(_))))
    };
    let is_virtual = match callees.is_guess {
        true => !callees.functions.is_empty() && callees.functions.iter().all(is_virtual),
        false => callees.is_virtual,
    };
    is_virtual && !call.object.is_some_and(is_exact)
}

/// A device function that device code names without calling it, unless the compiler can follow it.
fn is_device_pointer(model: &Model, file: usize, call: &Call) -> bool {
    let (tree, is_device) = (model.tree(file), |it: &FnRef| {
        model.qualifiers(*it).any(Qualifiers::DEVICE)
    });
    let Some(expr) = call
        .expr
        .filter(|_| call.form == Form::Mention && call.found.iter().any(is_device))
    else {
        return false;
    };
    let holds = |it: &&Variable| {
        it.value
            .is_some_and(|value| tree[value].span.holds(call.span.start))
    };
    let variable = tree.variables.iter().rfind(holds);
    let function = tree.function_of(expr).map(|it| Ref::new(file, it));
    let is_stored = model.is_device_code(Ref::new(file, expr))
        || variable.is_some_and(|it| it.qualifiers.any(Qualifiers::STORAGE));
    let is_member = call.found.iter().all(|&it| model.identity(it).is_member)
        && !model.words(file).is(call.span.start - 1, "&")
        && variable.is_none();
    is_stored
        && !is_member
        && !variable.is_some_and(|it| it.says.contains(Says::CONSTEXPR))
        && !function.is_some_and(|it| model.says(it, Says::CONSTEXPR))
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
