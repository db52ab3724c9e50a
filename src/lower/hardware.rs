//! Keeps what shared memory does on NVIDIA's hardware and not on others.

use super::editor::Editor;
use crate::sema::{Effects, FnRef, Ref};
use crate::syntax::ast::{ExprId, Span};

pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>) {
    let (model, file) = (editor.model, expr.file());
    if let Some(source) = model.reordered(expr).map(|it| model[expr.with(it)].span) {
        editor.wrap(file, source, "cuport::read_in_step(", ")");
        editor.need(file, source.start, "cuport/warp.hpp");
    }
    if let Some(index) = model.backward_index(expr) {
        editor.wrap(file, model[expr.with(index)].span, "int(", ")");
    }
}

/// Some back ends cannot run a warp in step, and must refuse such a source.
pub fn mark_steps(editor: &mut Editor, expr: Ref<ExprId>) {
    let model = editor.model;
    if model.counts_on_steps(expr) && model.is_device_code(expr) {
        editor.need(expr.file(), model[expr].span.start, "cuport/in_step.hpp");
    }
}

/// A GPU's warps have mostly finished with a block-wide helper's shared memory when it is called
/// again. A CPU runs them one after another.
pub fn separate_calls(editor: &mut Editor) {
    let model = editor.model;
    let is_helper = |it: &FnRef| {
        model.effects(*it).contains(Effects::BARRIER)
            && model.qualifiers(*it).is_device_only()
            && !model.is_kernel(*it)
            && model.leaves_readers(*it)
            && model.is_called_again(*it)
    };
    let helpers =
        model.each_file(|file| Vec::from_iter(model.functions_in(file).filter(is_helper)));
    for function in helpers.into_iter().flatten() {
        let (file, tree) = (function.file(), model.tree(function.file()));
        let Some(body) = model[function].body else {
            continue;
        };
        let first = tree
            .children(body)
            .next()
            .map_or(tree[body].span, |it| tree[it].span);
        let (open, line) = (tree[body].span.start, editor.line_break(file, first));
        editor.wrap(
            file,
            Span::new(open, open + 1),
            "",
            &format!("{line}cuport::wait_for_last_call();"),
        );
        editor.need(file, open, "cuport/barrier.hpp");
    }
}
