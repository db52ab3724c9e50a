//! The rewrites that start from the model. One of them may edit several files.

use super::editor::{Editor, Planned};
use super::{
    aggregate, aligned, arguments, bound, dependent, dynamic, external, hardware, hip, host_copy,
    import, inactive, incomplete, item, kernel_value, lambda, negation, shift, unaliased, whole,
};
use crate::checks::{self, Finding};
use crate::sema::Model;
use crate::source::Target;
use crate::syntax::ast::ExprKind;

/// What the rewrites of each file need to know of the whole project.
#[derive(Default)]
struct Plans {
    dynamic: dynamic::Plan,
    negations: negation::Plan,
    aligned: aligned::Plan,
}

/// For each of the project's files, its share of the edits and diagnostics.
pub fn plan(model: &Model) -> Vec<Planned> {
    let (mut editor, mut findings) = (Editor::new(model), checks::all(model));
    let target = model.inputs.rules.target;
    let mut plans = Plans::default();
    if target == Target::Sycl {
        let restructure = || {
            let dynamic = dynamic::Plan::new(&mut editor, &mut findings);
            findings.extend(inactive::rewrite(&mut editor));
            hardware::separate_calls(&mut editor);
            external::rewrite(&mut editor);
            dynamic
        };
        let others = || (negation::Plan::new(model), aligned::Plan::new(model));
        (plans.dynamic, (plans.negations, plans.aligned)) = rayon::join(restructure, others);
    }
    let of_file = |file: usize| {
        let (mut editor, mut findings) = (Editor::new(model), Vec::new());
        match target {
            Target::Sycl => to_sycl(&mut editor, &plans, file, &mut findings),
            Target::Hip => hip::plan(&mut editor, file, &mut findings),
        }
        (editor, findings)
    };
    for (edits, found) in model.each_file(of_file) {
        editor.append(edits);
        findings.extend(found);
    }
    if target == Target::Sycl {
        findings.extend(kernel_value::rewrite(&mut editor));
    }
    let mut files = model.each_file(|_| Planned::default());
    editor.finish(&mut files);
    if target == Target::Sycl {
        item::plan(model, &mut files);
        import::plan(model, &mut files);
        unaliased::plan(model, &mut files);
    }
    findings
        .into_iter()
        .for_each(|it| files[it.place.file()].findings.push(it));
    files
}

fn to_sycl(editor: &mut Editor, plans: &Plans, file: usize, findings: &mut Vec<Finding>) {
    let model = editor.model;
    for function in model.functions_in(file) {
        host_copy::rewrite(editor, function);
        unaliased::rewrite(editor, function);
        whole::rewrite(editor, function);
        plans.aligned.rewrite(editor, function);
        bound::rewrite(editor, function, findings);
    }
    aggregate::rewrite(editor, file);
    incomplete::rewrite(editor, file);
    lambda::rewrite(editor, file);
    kernel_value::rewrite_given(editor, file);
    // Outer expressions come first, so that their edits lie outside.
    for expr in model.expressions_in(file).rev() {
        plans.dynamic.rewrite(editor, expr, findings);
        hardware::mark_steps(editor, expr);
        plans.negations.rewrite(editor, expr);
        match model[expr].kind {
            ExprKind::Launch { .. } => arguments::rewrite(editor, expr, findings),
            ExprKind::Call(..) => dependent::rewrite(editor, expr),
            ExprKind::Binary(..) | ExprKind::Assign(..) | ExprKind::Index(..)
                if model.is_device_code(expr) =>
            {
                shift::rewrite(editor, expr);
                hardware::rewrite(editor, expr);
            }
            _ => {}
        }
    }
}
