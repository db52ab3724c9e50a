//! HIP's vector types and indices are classes, where CUDA's are plain structs and numbers.

use crate::lower::editor::Editor;
use crate::sema::library::vector;
use crate::sema::{Model, Ref, Ty, language};
use crate::syntax::ast::*;

/// The number of components, if a type is a vector.
pub fn size(ty: &Ty) -> Option<usize> {
    ty.library()
        .filter(|&name| name != "dim3")
        .and_then(vector)
        .map(|it| it.1)
}

/// `float4 v{1}` leaves three zeros in CUDA. In HIP it is four ones, and `= {1}` does not compile.
pub fn fill_initialisers(editor: &mut Editor, file: usize) {
    let (model, tree) = (editor.model, editor.model.tree(file));
    let declared = (0..tree.variables.len()).map(|index| Ref::new(file, VariableId::new(index)));
    let declared = declared.filter_map(|it| Some((model.declared_type(it), model[it].value?)));
    let given = model
        .expressions_in(file)
        .filter_map(|it| match model[it].kind {
            ExprKind::Cast(_, list) | ExprKind::Assign("=", _, list) => {
                Some((model.type_of(it).clone(), list))
            }
            _ => None,
        });
    for (ty, list) in declared.chain(given) {
        let (ExprKind::List(values), Some(size)) = (&tree[list].kind, size(&ty)) else {
            continue;
        };
        let is_number =
            |&it: &ExprId| values.len() > 1 || model.type_of(Ref::new(file, it)).scalar().is_some();
        let is_plain = |&it: &ExprId| {
            !matches!(tree[it].kind, ExprKind::Unary("...", _))
                && !model.words(file).is(tree[it].span.start - 1, "=")
        };
        if let Some(&last) = values
            .last()
            .filter(|_| values.len() < size && model.words(file).is(tree[list].span.start, "{"))
            && values.iter().all(is_number)
            && values.iter().all(is_plain)
        {
            editor.wrap(
                file,
                tree[last].span,
                "",
                &", 0".repeat(size - values.len()),
            );
        }
    }
}

/// In ROCm 5 `threadIdx.x` is an empty object that converts to a number, so it needs a cast where
/// nothing asks for that conversion.
pub fn cast_indices(editor: &mut Editor, file: usize) {
    let (model, tree) = (editor.model, editor.model.tree(file));
    let deduced = tree
        .variables
        .iter()
        .filter(|it| it.ty.base == Base::Auto)
        .filter_map(|it| it.value);
    let mut values: Vec<ExprId> = deduced.collect();
    for expr in model.expressions_in(file) {
        match &model[expr].kind {
            ExprKind::Call(_, arguments)
                if model.call_of(expr).is_some_and(|it| it.name == "printf") =>
            {
                values.extend(arguments)
            }
            &ExprKind::Conditional(_, yes, no) if is_index(model, expr.with(no)) => {
                values.push(yes)
            }
            _ => {}
        }
    }
    for value in values
        .into_iter()
        .filter(|&it| is_index(model, Ref::new(file, it)))
    {
        editor.wrap(file, tree[value].span, "unsigned(", ")");
    }
}

fn is_index(model: &Model, expr: Ref<ExprId>) -> bool {
    let ExprKind::Member { object, .. } = model[expr].kind else {
        return false;
    };
    let object = expr.with(object);
    language::is_index_builtin(model.words(expr.file()).text(model[object].span.start))
        && model.variable_of(object).is_none()
}
