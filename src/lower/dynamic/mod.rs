//! What SYCL forbids in kernels: virtual calls, function pointers, recursion, allocation, static
//! variables and launches. What cannot be rewritten is reported.

mod classes;
mod heap;
mod lists;
mod pointers;
mod runtime;
mod statics;
mod virtuals;

use rustc_hash::FxHashSet;

pub use runtime::LAUNCH_HEADER;
pub use statics::keep_static;

use super::editor::Editor;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{CallRef, Effects, FnRef, Form, Model, Ref, recursive_calls};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

/// The expressions that need more than a look at themselves.
#[derive(Default)]
pub struct Plan {
    recursive: FxHashSet<Ref<ExprId>>,
    virtuals: FxHashSet<Ref<ExprId>>,
    pointers: pointers::Pointers,
}

const IN_PIECES: &str = "Write the expression in one piece, outside macros.";

fn finding(model: &Model, file: usize, at: At, code: Code, message: &str, help: &str) -> Finding {
    Finding::new(model.site(file, at), code, message, help)
}

/// The calls that are made on a device.
fn device_calls<'m>(model: &'m Model) -> impl Iterator<Item = CallRef> + 'm {
    let functions = model.functions().filter(|&it| model.runs_on_device(it));
    functions.flat_map(|it| model.calls_of(it).iter().copied())
}

impl Plan {
    /// Makes the edits that lie outside expressions too.
    pub fn new(editor: &mut Editor, findings: &mut Vec<Finding>) -> Plan {
        let mut lists = lists::Lists::default();
        let plan = Plan {
            recursive: recursive(editor.model, findings),
            virtuals: virtuals::plan(editor, &mut lists, findings),
            pointers: pointers::plan(editor.model, &mut lists, findings),
        };
        lists.write(editor, findings);
        runtime::check_parents(editor.model, findings);
        plan
    }

    /// Call this for outer expressions first.
    pub fn rewrite(&self, editor: &mut Editor, expr: Ref<ExprId>, findings: &mut Vec<Finding>) {
        let (model, file) = (editor.model, expr.file());
        let span = model[expr].span;
        let mut check = |edit: Option<()>, code: Code| {
            let message = "SYCL kernels cannot do this, and cuport cannot rewrite it as it is written";
            if edit.is_none() {
                findings.push(finding(model, file, span.start, code, message, IN_PIECES));
            }
        };
        if self.recursive.contains(&expr) {
            editor.need(file, span.start, "cuport/recursion.hpp");
            check(editor.wrap(file, span, "CUPORT_RECURSE(", ")"), Code::Recursion);
        }
        if self.virtuals.contains(&expr) {
            check(virtuals::rewrite(editor, expr), Code::VirtualCall);
        }
        check(self.pointers.rewrite(editor, expr), Code::FunctionPointer);
        heap::rewrite(editor, expr, findings);
        runtime::rewrite(editor, expr, findings);
    }
}

/// Whether a call reaches local memory by name, and more than one kernel may make it.
fn shares_local_memory(model: &Model, id: CallRef) -> bool {
    let is_local = |expr: Ref<ExprId>| match model.variable_of(expr) {
        Some(variable) => model[variable].qualifiers.any(Qualifiers::SHARED),
        None => matches!(model.words(expr.file()).text(model[expr].span.start), "threadIdx" | "blockDim"),
    };
    let uses_it = |it: FnRef| model.expressions_within(it.file(), model[it].span).any(|expr| is_local(it.with(expr)));
    let reaches = |it: &FnRef| model.caller(id).is_some_and(|caller| model.closure([*it]).contains(&caller));
    let kernels = model.functions().filter(|&it| model.is_kernel(it)).filter(reaches);
    model.closure(model.call(id).callees.functions.iter().copied()).into_iter().any(uses_it)
        && kernels.map(|it| 1 + usize::from(model.is_template(it))).sum::<usize>() != 1
}

fn recursive(model: &Model, findings: &mut Vec<Finding>) -> FxHashSet<Ref<ExprId>> {
    let mut found = FxHashSet::default();
    for id in recursive_calls(model) {
        let (call, file) = (model.call(id), id.file());
        let is_written = |it: &ExprId| {
            !matches!(call.form, Form::Destroy | Form::Convert)
                && !matches!(model[id.with(*it)].kind, ExprKind::List(_))
        };
        let waits = model.call_effects(file, call).intersects(Effects::BARRIER | Effects::WARP);
        let (message, help) = match call.expr.filter(is_written) {
            _ if waits => (
                "this recursive call reaches a barrier or an operation on a warp",
                "Use a loop, or make the depth a template parameter.",
            ),
            _ if shares_local_memory(model, id) => (
                "this recursive call uses `threadIdx`, `blockDim` or shared memory, for several kernels",
                "Intel's CPU device cannot compile that. Pass the values and pointers as arguments.",
            ),
            Some(expr) => {
                found.insert(id.with(expr));
                continue;
            }
            None => (
                "a constructor, destructor or conversion is called recursively here",
                "Move its work into a method, and call that.",
            ),
        };
        let at = model.name_at(file, call);
        findings.push(finding(model, file, at, Code::Recursion, message, help));
    }
    found
}
