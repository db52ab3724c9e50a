//! CUDA that HIP cannot compile.

use super::Finding;
use super::device_code::is_host_function;
use crate::diagnostic::Code;
use crate::sema::{Form, Model};
use crate::syntax::ast::*;
use crate::syntax::unquote;

pub fn check(model: &Model, file: usize) -> Vec<Finding> {
    let (words, tree, mut findings) = (model.words(file), model.tree(file), Vec::new());
    for expr in model.expressions_in(file) {
        let Expr { span, kind, .. } = &model[expr];
        let function = tree.function_of(expr.id).map(|it| expr.with(it));
        let is_device_only = model.is_device_code(expr)
            && function.is_some_and(|it| model.qualifiers(it).is_device_only());
        let is_address = |it: ExprId| model.type_of(expr.with(it)).library() == Some("CUdeviceptr");
        let is_runtime_call = || {
            model.call_of(expr).is_some_and(|call| {
                call.form == Form::Free
                    && call.callees.functions.is_empty()
                    && is_host_function(model, call.name)
            })
        };
        // An empty statement, which only orders the compiler's work, is valid for every target.
        let has_text = || {
            span.range()
                .take_while(|&at| !words.text(at).starts_with(':'))
                .any(|at| unquote(words.text(at)).is_some_and(|it| !it.is_empty()))
        };
        let (at, code, message, help) = match *kind {
            ExprKind::Asm { .. } if model.is_device_code(expr) && has_text() => (
                span.start,
                Code::NvidiaAssembly,
                "inline PTX does not assemble for AMD GPUs",
                "Write it in C++, or with an intrinsic.",
            ),
            ExprKind::Binary("+" | "-", left, _) | ExprKind::Assign("+=" | "-=", left, _)
                if is_address(left) =>
            {
                (
                    tree[left].span.end,
                    Code::NoEquivalent,
                    "`hipDeviceptr_t` is `void*`, which has no arithmetic",
                    "Cast it to `char*` first.",
                )
            }
            _ if is_device_only
                && (matches!(kind, ExprKind::Launch { .. }) || is_runtime_call()) =>
            {
                (
                    span.start,
                    Code::NoEquivalent,
                    "HIP kernels cannot launch kernels or call the runtime",
                    "Do this from the host.",
                )
            }
            _ => continue,
        };
        let place = if matches!(kind, ExprKind::Asm { .. }) {
            model.spelled(file, at)
        } else {
            model.site(file, at)
        };
        findings.push(Finding::new(place, code, message, help));
    }
    findings
}
