//! `__restrict__`, and what a launch says of its arguments so that they are read as fast as in CUDA.

use rustc_hash::FxHashSet;

use super::editor::{Editor, Planned};
use crate::sema::{Access, Call, Effects, FnRef, Model, Ref, Ty};
use crate::syntax::ast::*;

pub const HEADER: &str = "cuport/unaliased.hpp";

/// LLVM takes `__restrict__` to mean that no other thread uses the memory either, and drops or
/// moves accesses across a barrier. So it goes where threads may exchange values.
pub fn rewrite(editor: &mut Editor, function: FnRef) {
    let model = editor.model;
    if model[function].body.is_none() || !model.runs_on_device(function) {
        return;
    }
    for &parameter in &model[function].parameters {
        if let Some(at) = model.restrict_of(function.with(parameter))
            && model.may_exchange_through(function, parameter)
        {
            editor.replace_with_blanks(function.file(), Span::new(at, at + 1), "");
        }
    }
}

pub fn plan(model: &Model, files: &mut [Planned]) {
    for (planned, sole) in (files.iter_mut()).zip(model.each_file(|it| model.sole_pointers(it))) {
        planned.sole_pointers = sole;
    }
}

/// The first template argument after the kernel, for one launch that a macro may repeat.
/// `sole` holds variables that are the only pointers to their memory.
pub fn argument(
    model: &Model,
    calls: &[(usize, &Call)],
    sole: &FxHashSet<Ref<VariableId>>,
) -> Option<String> {
    let mut launches = Vec::new();
    for &(file, call) in calls {
        let has_children = model.kernel_effects(call).contains(Effects::LAUNCHES);
        if call.callees.functions.is_empty() || call.callees.is_outside || has_children {
            return None;
        }
        launches.extend(call.callees.functions.iter().map(|&it| (file, call, it)));
    }
    let count = launches.iter().map(|it| fixed_count(model, it.2)).min()?;
    let is_marked = |&position: &usize| {
        launches.iter().all(|&(file, call, kernel)| {
            let parameter = model[kernel].parameters[position];
            let is_sole = || {
                only_variable(model, file, call, position).is_some_and(|it| sole.contains(&it))
                    && model.access(kernel, parameter) == Access::READS
                    && has_loads_behind_stores(model, kernel)
            };
            match model.restrict_of(kernel.with(parameter)) {
                Some(_) => !model.may_exchange_through(kernel, parameter),
                None => is_sole(),
            }
        })
    };
    let marked = Vec::from_iter((0..count).filter(is_marked));
    let types = || launches.iter().flat_map(|it| typed(model, it.2));
    let mut others = types().filter(|it| !marked.contains(&it.1));
    let has_rival = marked.len() > 1 || others.clone().any(|it| it.2.scalar().is_none());
    if marked.is_empty() || !has_rival {
        let is_large = types().any(|(kernel, _, ty)| model.holds_array(kernel.file(), &ty));
        is_large.then(|| "cuport::in_place".to_owned())
    } else if others.all(|it| takes_no_pointer(model, it.0, &it.2)) {
        Some("cuport::unaliased".to_owned())
    } else {
        let positions = Vec::from_iter(marked.iter().map(usize::to_string));
        Some(format!("cuport::unaliased_at<{}>", positions.join(", ")))
    }
}

/// The number of a kernel's parameters before any pack. A mere declaration tells of none.
fn fixed_count(model: &Model, kernel: FnRef) -> usize {
    let is_fixed = |&&it: &&VariableId| {
        model[kernel].body.is_some() && !model[kernel.with(it)].says.contains(Says::VARIADIC)
    };
    model[kernel].parameters.iter().take_while(is_fixed).count()
}

/// The variable that an argument is, unless another argument mentions it too.
fn only_variable(model: &Model, file: usize, call: &Call, at: usize) -> Option<Ref<VariableId>> {
    let tree = model.tree(file);
    let mut expr = *call.arguments.get(at)?;
    while let ExprKind::Paren(inner) | ExprKind::Cast(_, inner) = tree[expr].kind {
        expr = inner;
    }
    let ExprKind::Local(variable) = tree[expr].kind else {
        return None;
    };
    let parts = || {
        call.arguments
            .iter()
            .flat_map(|&it| tree.subexpressions(it))
    };
    let is_it = |&it: &ExprId| matches!(tree[it].kind, ExprKind::Local(it) if it == variable);
    let has_pack = parts().any(|it| matches!(tree[it].kind, ExprKind::Unary("...", _)));
    (!has_pack && parts().filter(is_it).count() == 1).then_some(Ref::new(file, variable))
}

/// Whether a kernel stores more than once. Otherwise no load waits, and the launch can stay plain.
fn has_loads_behind_stores(model: &Model, kernel: FnRef) -> bool {
    let tree = model.tree(kernel.file());
    let weight = |statement: StmtId| {
        let stores = || (model.effects_in(kernel, statement)).contains(Effects::STORES);
        match tree[statement].kind {
            StmtKind::Loop(_) if stores() => 2,
            StmtKind::Expr(_) if stores() => 1,
            _ => 0,
        }
    };
    let all = model[kernel]
        .body
        .iter()
        .flat_map(|&it| tree.substatements(it));
    all.flat_map(|it| 0..weight(it)).nth(1).is_some()
}

fn typed<'a>(model: &Model<'a>, kernel: FnRef) -> Vec<(FnRef, usize, Ty<'a>)> {
    let types = model.parameter_types(kernel).enumerate();
    types.map(|(at, ty)| (kernel, at, ty.decayed())).collect()
}

/// Whether no argument for a parameter can be a pointer. A class or a `bool` may be made from one.
fn takes_no_pointer<'a>(model: &Model<'a>, kernel: FnRef, ty: &Ty<'a>) -> bool {
    let is_value = |it: &Ty| it.depth == 0 && !it.is_unknown() && !it.is_dependent();
    model.possible(kernel.file(), ty).iter().all(is_value)
}
