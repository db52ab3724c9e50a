//! Calls of the C library's heap and of CUDA's runtime in device code.

use super::super::editor::Editor;
use super::{IN_PIECES, finding, heap};
use crate::checks::{Finding, is_host_function};
use crate::diagnostic::Code;
use crate::sema::{Callee, Effects, Form, Model, Ref};
use crate::syntax::ast::*;

pub const LAUNCH_HEADER: &str = "cuport/nested_launch.hpp";

const ON_HOST: &str = "Return what is to be done to the host, and do it there.";

/// What a kernel has in the place of a function of the runtime.
fn in_kernels(name: &str) -> Option<(&'static str, &'static str)> {
    let nested = match name {
        "cudaMalloc" => return Some(("cuport::heap::allocate", heap::HEADER)),
        "cudaFree" => return Some(("cuport::heap::release", heap::HEADER)),
        "cudaGetLastError" => "cuport::nested::get_last_error",
        "cudaPeekAtLastError" => "cuport::nested::peek_last_error",
        "cudaMemcpyAsync" => "cuport::nested::memcpy_async",
        "cudaMemsetAsync" => "cuport::nested::memset_async",
        "cudaStreamCreateWithFlags" | "cudaEventCreateWithFlags" => "cuport::nested::create",
        "cudaStreamDestroy" | "cudaStreamWaitEvent" | "cudaEventRecord" | "cudaEventDestroy" => {
            "cuport::nested::keep_order"
        }
        "cudaGetErrorString" => "cuport::nested::describe",
        _ => return None,
    };
    Some((nested, LAUNCH_HEADER))
}

pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>, findings: &mut Vec<Finding>) {
    let (model, file) = (editor.model, expr.file());
    let at = model[expr].span.start;
    let mut report =
        |code, message: &str, help| findings.push(finding(model, file, at, code, message, help));
    let callee = match model[expr].kind {
        ExprKind::Call(callee, _) => expr.with(callee),
        ExprKind::Launch { .. }
            if model.is_device_code(expr) && model.launched(expr) == Callee::Pointer =>
        {
            return report(
                Code::DeviceLaunch,
                "a kernel cannot launch through a pointer",
                "Name the kernel.",
            );
        }
        _ => return,
    };
    let call = model
        .call_of(expr)
        .filter(|it| it.form == Form::Free && it.callees.functions.is_empty());
    let Some(name) = call
        .map(|it| it.name)
        .filter(|_| heap::applies(model, expr))
    else {
        return;
    };
    let function = model.tree(file).function_of(expr.id);
    let is_device_only =
        function.is_some_and(|it| model.qualifiers(expr.with(it)).is_device_only());
    let (to, header) = match name {
        "malloc" => ("cuport::heap::malloc", heap::HEADER),
        "free" => ("cuport::heap::free", heap::HEADER),
        "calloc" | "alloca" => {
            let message = format!("SYCL has no `{name}` in device code");
            return report(
                Code::DeviceAllocation,
                &message,
                "Use `malloc`, or an array of fixed size.",
            );
        }
        _ if !is_device_only || !is_host_function(model, name) => return,
        _ if let Some(found) = in_kernels(name) => found,
        _ => {
            let message = format!("`{name}` cannot be called from a SYCL kernel");
            return report(Code::DeviceLaunch, &message, ON_HOST);
        }
    };
    editor.need(file, at, header);
    // The host's calls through the same macro must stay as they are.
    let written = model.spelled(file, model[callee].span.start);
    let is_on_host = |it: &crate::sema::Node| matches!(it, crate::sema::Node::Callee(it) if !model.is_device_code(*it));
    let is_shared = name.starts_with("cuda") && model.nodes_at(written).iter().any(is_on_host);
    if is_shared || editor.replace(file, model[callee].span, to).is_none() {
        report(
            Code::DeviceLaunch,
            &format!("this call of `{name}` in a kernel cannot be rewritten"),
            IN_PIECES,
        );
    }
}

/// Children run when the launch of their parent says that it has any, which a library's does not.
pub fn check_parents(model: &Model, findings: &mut Vec<Finding>) {
    let kernels = std::cell::LazyCell::new(|| {
        model.closure(model.functions().filter(|&it| model.is_kernel(it)))
    });
    for function in model
        .functions()
        .filter(|&it| model.effects(it).contains(Effects::LAUNCHES))
    {
        let (file, at) = (function.file(), model[function].span.start);
        let outer = model.tree(file)[model[function].scope].parent;
        let outer = outer.and_then(|it| model.tree(file)[it].function);
        let is_on_host = outer.is_none_or(|it| !model.runs_on_device(function.with(it)));

        if model.identity(function).name == "()" && is_on_host && !kernels.contains(&function) {
            let message =
                "this function object launches a kernel, and no kernel of the project calls it";
            findings.push(finding(
                model,
                file,
                at,
                Code::DeviceLaunch,
                message,
                ON_HOST,
            ));
        }
    }
}
