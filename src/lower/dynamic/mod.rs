//! What SYCL forbids in kernels: virtual calls, function pointers, recursion, allocation, static
//! variables, launches and modules. What cannot be rewritten is reported.

mod classes;
mod direct;
mod heap;
mod lists;
mod modules;
mod pointers;
mod recursion;
mod runtime;
mod statics;
mod virtuals;

use rustc_hash::FxHashSet;

pub use runtime::LAUNCH_HEADER;
pub use statics::keep_static;

use super::editor::Editor;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{CallRef, FnRef, Model, Ref};
use crate::syntax::ast::*;

/// The expressions that need more than a look at themselves.
#[derive(Default)]
pub struct Plan {
    recursive: FxHashSet<Ref<ExprId>>,
    virtuals: FxHashSet<Ref<ExprId>>,
    pointers: pointers::Pointers,
    direct: direct::Direct,
}

const IN_PIECES: &str = "Write the expression in one piece, outside macros.";

fn finding(model: &Model, file: usize, at: At, code: Code, message: &str, help: &str) -> Finding {
    Finding::new(model.site(file, at), code, message, help)
}

/// Puts a statement first in a function's body.
fn start_with(editor: &mut Editor, function: FnRef, statement: &str) -> Option<()> {
    let (model, file) = (editor.model, function.file());
    let open = model[function.with(model[function].body?)].span.start;
    let gap = editor.line_break(file, Span::new(open + 1, open + 2));
    let text = format!("{gap}{statement}");
    editor.wrap(file, Span::new(open, open + 1), "", &text)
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
        let direct = direct::plan(editor);
        let plan = Plan {
            recursive: recursion::plan(editor.model, findings),
            virtuals: virtuals::plan(editor, &mut lists, findings),
            pointers: pointers::plan(editor.model, &direct, &mut lists, findings),
            direct,
        };
        lists.write(editor, findings);
        modules::plan(editor, findings);
        runtime::check_parents(editor.model, findings);
        plan
    }

    /// Call this for outer expressions first.
    pub fn rewrite(&self, editor: &mut Editor, expr: Ref<ExprId>, findings: &mut Vec<Finding>) {
        let (model, file) = (editor.model, expr.file());
        let span = model[expr].span;
        let mut check = |edit: Option<()>, code: Code| {
            let message =
                "SYCL kernels cannot do this, and cuport cannot rewrite it as it is written";
            if edit.is_none() {
                findings.push(finding(model, file, span.start, code, message, IN_PIECES));
            }
        };
        if self.recursive.contains(&expr) {
            editor.need(file, span.start, "cuport/recursion.hpp");
            check(
                editor.wrap(file, span, "CUPORT_RECURSE(", ")"),
                Code::Recursion,
            );
        }
        if self.virtuals.contains(&expr) {
            check(virtuals::rewrite(editor, expr), Code::VirtualCall);
        }
        check(self.pointers.rewrite(editor, expr), Code::FunctionPointer);
        check(self.direct.rewrite(editor, expr), Code::FunctionPointer);
        heap::rewrite(editor, expr, findings);
        runtime::rewrite(editor, expr, findings);
    }
}
