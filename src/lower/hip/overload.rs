//! Functions and operators that CUDA leaves to the program and HIP defines itself.

use super::vector;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::lower::editor::Editor;
use crate::sema::{FnRef, Model};
use crate::syntax::ast::*;

/// Marks the program's own as the better match. Every declaration of one must carry the mark.
pub fn prefer_own(editor: &mut Editor, function: FnRef, findings: &mut Vec<Finding>) {
    let (model, file) = (editor.model, function.file());
    let (
        identity,
        Function {
            name, list, scope, ..
        },
    ) = (model.identity(function), &model[function]);
    let Some(name) =
        name.filter(|it| !it.is_empty() && model.words(file).segments(*it).count() == 1)
    else {
        return;
    };
    let place = model.site(file, name.start);
    let truth =
        model.index.links[file].truths[model.inputs.facts[file].syntax.branch_of(place.token())];
    if identity.is_member || model.tree(file).template_of(*scope).is_some() || truth.in_c {
        return;
    }
    let collides = match identity.name {
        _ if model.words(file).is(name.start, "operator") => {
            check_operator(model, function, findings)
        }
        "min" | "max" => true,
        name => name.starts_with("atomic") && model.inputs.rules.names.contains_key(name),
    };
    if collides {
        editor.wrap(file, *list, "", " CUPORT_PREFERRED");
        editor.need(file, name.start, "cuport/preferred.hpp");
    } else if ["__shfl", "__ballot", "__any", "__all"]
        .iter()
        .any(|it| identity.name.starts_with(it))
    {
        let message = format!(
            "HIP has its own `{}`, which works on a whole wavefront",
            identity.name
        );
        findings.push(Finding::new(
            place,
            Code::NoEquivalent,
            message,
            "Remove this overload; cuport's takes every type.",
        ));
    }
}

/// Whether HIP may have an operator that matches just as well. Warns where its own matches better.
fn check_operator(model: &Model, function: FnRef, findings: &mut Vec<Finding>) -> bool {
    let sizes: Vec<_> = model
        .parameter_types(function)
        .map(|it| vector::size(&it))
        .collect();
    match sizes[..] {
        [Some(_)] => true,
        [Some(left), Some(right)] => left == right,
        [Some(size), None] | [None, Some(size)] => {
            let number = model[function].parameters[usize::from(sizes[0].is_some())];
            if treats_components_apart(model, function, number, size) {
                findings.push(Finding::new(
                    model.site(function.file(), model[function].name.unwrap_or_default().start),
                    Code::VectorOperator,
                    format!("HIP's own `operator{}` is called where the number has another type", model.identity(function).name),
                    "It applies the number to every component. Give the number this parameter's type at each use.",
                ));
            }
            false
        }
        _ => false,
    }
}

/// Whether the body works on components, and uses a number for fewer than all of them.
fn treats_components_apart(
    model: &Model,
    function: FnRef,
    number: VariableId,
    size: usize,
) -> bool {
    let (tree, Some(body)) = (model.tree(function.file()), model[function].body) else {
        return false;
    };
    let kinds = || tree.expressions_in(body).map(|it| &tree[it].kind);
    // `float inverse = 1 / number;` goes on under another name.
    let declares = tree.substatements(body).any(|it| matches!(&tree[it].kind, StmtKind::Declare(all) if all.iter().any(|&it| tree[it].value.is_some())));
    model
        .declared_type(function.with(number))
        .scalar()
        .is_some()
        && !declares
        && kinds().any(|it| matches!(it, ExprKind::Member { .. }))
        && kinds()
            .filter(|it| matches!(it, ExprKind::Local(id) if *id == number))
            .count()
            < size
}
