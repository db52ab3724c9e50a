//! Calls by which a device function reaches itself.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::{Call, CallRef, FnRef, Form, Kind, Model};
use crate::syntax::ast::{ExprKind, Says};

/// The calls that lie on a circle, sorted. A `delete` is no part of any: it ends with its object.
pub fn recursive_calls(model: &Model) -> Vec<CallRef> {
    let mut edges: Vec<(FnRef, FnRef, CallRef)> = Vec::new();
    for caller in model.functions().filter(|&it| model.runs_on_device(it)) {
        for &id in model.calls_of(caller) {
            let call = model.call(id);
            let is_chosen = (call.callees.is_indirect && model.is_through_pointer(id).is_some())
                || model.needs_table(id.file(), call);
            let is_delete = call
                .expr
                .is_some_and(|it| matches!(model[id.with(it)].kind, ExprKind::Delete(_)));
            match is_chosen {
                true => edges.extend(call.callees.functions.iter().map(|&it| (caller, it, id))),
                false if is_delete => {}
                false => edges.extend(same_instance(model, call).map(|it| (caller, it, id))),
            }
        }
    }
    let graph: DiGraphMap<FnRef, ()> = edges.iter().map(|it| (it.0, it.1)).collect();
    let numbered = kosaraju_scc(&graph).into_iter().enumerate();
    let circle: FxHashMap<FnRef, usize> = numbered
        .flat_map(|(index, all)| all.into_iter().map(move |it| (it, index)))
        .collect();
    let is_circular =
        |(caller, callee, _): &&(FnRef, FnRef, CallRef)| circle[caller] == circle[callee];
    // The compiler works a `constexpr` function out, unless a caller gives it a run-time value.
    let gets_value = |function: FnRef| {
        let mut entries = edges
            .iter()
            .filter(|it| circle[&it.1] == circle[&function] && !is_circular(it));
        entries.any(|&(caller, _, id)| {
            !model.says(caller, Says::CONSTEXPR)
                && model
                    .call(id)
                    .arguments
                    .iter()
                    .any(|&it| !model.is_fixed(id.with(it)))
        })
    };
    let runs =
        |it: &&(FnRef, FnRef, CallRef)| !model.says(it.0, Says::CONSTEXPR) || gets_value(it.0);
    let mut calls = Vec::from_iter(edges.iter().filter(is_circular).filter(runs).map(|it| it.2));
    calls.sort_unstable();
    calls.dedup();
    calls
}

/// The callee, unless it may be another function or another instance of a template each time.
fn same_instance(model: &Model, call: &Call) -> Option<FnRef> {
    // What a template makes of its parameter's type is never the instance that is being made.
    let makes_parameter =
        call.form == Form::Construct && matches!(call.receiver.kind, Kind::Parameter(_));
    let callee = call.callees.one().filter(|_| !makes_parameter)?;
    let is_passed_on = |it: &(_, crate::sema::Ty)| match &it.1.kind {
        Kind::Parameter(_) => it.1.depth == 0,
        Kind::Scalar(_) => true,
        _ => false,
    };
    let has_choice =
        call.found.len() > model.declarations(callee).count() && model.is_template(callee);
    let can_end = model.is_template(callee)
        && (model[callee].says.contains(Says::VARIADIC) || model.has_static_branch(callee));
    (call.callees.bindings.iter().all(is_passed_on) && !has_choice && !can_end).then_some(callee)
}
