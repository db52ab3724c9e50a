//! The compiler names a kernel's closure types by counting the lambdas of a function, and the host's
//! pass and the device's must count alike. A lambda that only one pass sees moves out of the count,
//! into a lambda whose parameters no other has.

use super::editor::Editor;
use crate::sema::{Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

pub fn rewrite(editor: &mut Editor, file: usize) {
    let (model, tree) = (editor.model, editor.model.tree(file));
    let in_both = |span: Span| {
        let branch = model.inputs.facts[file]
            .syntax
            .branch_of(model.site(file, span.start).token());
        let truth = model.index.links[file].truths[branch];
        truth.on_host == truth.on_device
    };
    let lambdas = model
        .expressions_in(file)
        .filter(|&it| matches!(model[it].kind, ExprKind::Lambda(_)));
    let (shared, single): (Vec<ExprId>, Vec<ExprId>) = lambdas
        .map(|it| it.id)
        .partition(|&it| in_both(tree[it].span));
    for lambda in single {
        let Some(around) = tree
            .function_of(lambda)
            .map(|it| tree[it].span)
            .filter(|&it| in_both(it))
        else {
            continue;
        };
        let later = shared[shared.partition_point(|&it| it < lambda)..].iter();
        if later
            .take_while(|&&it| around.holds(tree[it].span.start))
            .any(|&it| may_name_kernel(model, file, it))
        {
            editor.wrap(
                file,
                tree[lambda].span,
                "[&](cuport::one_pass) { return ",
                "; }({})",
            );
            editor.need(file, tree[lambda].span.start, "cuport/one_pass.hpp");
        }
    }
}

/// Whether a lambda's type may come to stand in a kernel's name.
fn may_name_kernel(model: &Model, file: usize, lambda: ExprId) -> bool {
    let ExprKind::Lambda(function) = model.tree(file)[lambda].kind else {
        return false;
    };
    model
        .qualifiers(Ref::new(file, function))
        .any(Qualifiers::DEVICE)
}
