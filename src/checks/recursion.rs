//! Calls by which a device function reaches itself.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::Finding;
use crate::diagnostic::Code;
use crate::sema::{Call, CallRef, FnRef, Form, Kind, Model};
use crate::syntax::ast::Says;

pub fn check(model: &Model) -> Vec<Finding> {
    let mut edges: Vec<(FnRef, FnRef, CallRef)> = Vec::new();
    for caller in model.functions().filter(|&it| model.runs_on_device(it)) {
        let edge = |&id: &CallRef| Some((caller, same_instance(model, model.call(id))?, id));
        edges.extend(model.calls_of(caller).iter().filter_map(edge));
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
    let finding = |&(_, _, id): &(FnRef, FnRef, CallRef)| {
        let (call, at) = (model.call(id), model.name_at(id.file(), model.call(id)));
        let name = if call.form == Form::Free {
            call.name
        } else {
            model.words(id.file()).text(at)
        };
        Finding::new(
            model.site(id.file(), at),
            Code::Recursion,
            format!("`{name}` is called recursively, which SYCL kernels cannot do"),
            "Use a loop with a stack of your own, or make the depth a template parameter.",
        )
    };
    edges
        .iter()
        .filter(is_circular)
        .filter(runs)
        .map(finding)
        .collect()
}

/// The callee, unless it may be another function or another instance of a template each time.
fn same_instance(model: &Model, call: &Call) -> Option<FnRef> {
    let callee = call.callees.one()?;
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
