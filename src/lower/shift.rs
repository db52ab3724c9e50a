//! Left shifts by a count that grows with the thread's id, which Intel's CPU runtime miscompiles.

use super::editor::Editor;
use crate::sema::{Ref, Tokens, Varies};
use crate::syntax::ast::{ExprId, ExprKind};

pub fn rewrite(editor: &mut Editor, shift: Ref<ExprId>) {
    let model = editor.model;
    let (ExprKind::Binary("<<", left, count) | ExprKind::Assign("<<=", left, count)) =
        model[shift].kind
    else {
        return;
    };
    let is_overloaded = model
        .call_of(shift)
        .is_some_and(|call| !call.callees.functions.is_empty())
        || model.type_of(shift.with(left)).library().is_some();
    if is_overloaded || !model.varies(shift.with(count)).contains(Varies::EVENLY) {
        return;
    }
    let (file, count) = (shift.file(), &model[shift.with(count)]);
    // A parameter's brackets are the macro's own, and serve all its uses.
    let is_written = |it: Tokens| editor.syntax(it.file).is(it.range.start, "(");
    let (opening, closing) = match count.kind {
        ExprKind::Paren(_) if editor.tokens(file, count.span).is_some_and(is_written) => {
            ("cuport::shift_count", "")
        }
        _ => ("cuport::shift_count(", ")"),
    };
    if editor.wrap(file, count.span, opening, closing).is_some() {
        editor.need(file, count.span.start, "cuport/shift.hpp");
    }
}
