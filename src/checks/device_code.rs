//! Device code that SYCL does not allow. Some of it compiles and then crashes.

use super::Finding;
use crate::diagnostic::Code;
use crate::rules::Trait;
use crate::sema::{FnRef, Model, Ref};
use crate::syntax::ast::*;
use crate::syntax::unquote;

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
    for format in (model.expressions_in(file)).filter_map(|it| format_with_star(model, it)) {
        report(
            format.start,
            Code::NoEquivalent,
            "on CPUs and Intel GPUs, `printf` takes no width or precision from an argument".into(),
            "Write the number in place of the `*`, or pad in a loop.",
        );
    }
    findings
}

/// The format of a `printf` in device code, if it has a conversion such as `%*d`.
fn format_with_star(model: &Model, expr: Ref<ExprId>) -> Option<Span> {
    let call = model.call_of(expr)?;
    let is_library = call.name == "printf" && call.callees.functions.is_empty();
    let format = call.arguments.first().filter(|_| is_library)?;
    let (span, words) = (model[expr.with(*format)].span, model.words(expr.file()));
    let text = String::from_iter(span.range().filter_map(|at| unquote(words.text(at))));
    let is_flag = |it: char| it.is_ascii_digit() || "-+ #.".contains(it);
    let has_star = (text.replace("%%", "").split('%').skip(1))
        .any(|it| it.trim_start_matches(is_flag).starts_with('*'));
    (has_star && model.is_device_code(expr)).then_some(span)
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

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn a_star_is_reported_only_in_a_conversion_that_a_kernel_prints() {
        let count = |source: &str| with_model(source, |model| super::check(model, 0).len());
        let in_kernel = |call: &str| count(&format!("__global__ void k(int n) {{ {call}; }}"));
        assert_eq!(in_kernel(r#"printf("%-*s|", n, "")"#), 1);
        assert_eq!(in_kernel(r#"printf("%d" "%8.*f", n, n, 1.0)"#), 1);
        assert_eq!(in_kernel(r#"printf("%d*%d 5%%* %s", n, n, "%*d")"#), 0);
        assert_eq!(count(r#"int main() { printf("%*d", 4, 2); }"#), 0);
    }
}
