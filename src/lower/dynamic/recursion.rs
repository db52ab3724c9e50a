//! Recursion stays recursion, wherever each device's compiler gets it right.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{finding, heap};
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{ClassRef, DESTRUCTOR, Effects, FnRef, Form, Model, Ref, recursive_calls};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

type Problem = (&'static str, &'static str);

/// Returns the calls to count.
pub fn plan(model: &Model, findings: &mut Vec<Finding>) -> FxHashSet<Ref<ExprId>> {
    let (calls, deletions) = (recursive_calls(model), recursive_deletions(model));
    let mut report = |file, at, (message, help): Problem| {
        findings.push(finding(model, file, at, Code::Recursion, message, help));
    };
    let mut launching = FxHashMap::default();
    let mut obstacle = |caller: Option<FnRef>, callees: &[FnRef]| {
        let kernels = launching.entry(caller).or_insert_with(|| {
            let leading = model.leading_to(caller).into_iter();
            Vec::from_iter(leading.filter(|&it| model.is_kernel(it)))
        });
        obstacle(model, kernels, callees)
    };
    for (expr, destructors) in deletions {
        let caller = model
            .tree(expr.file())
            .function_of(expr.id)
            .map(|it| expr.with(it));
        if let Some(problem) = obstacle(caller, &destructors) {
            report(expr.file(), model[expr].span.start, problem);
        }
    }
    let mut found = FxHashSet::default();
    for id in calls {
        let call = model.call(id);
        let is_written = |it: &ExprId| {
            !matches!(call.form, Form::Destroy | Form::Convert)
                && !matches!(model[id.with(*it)].kind, ExprKind::List(_))
        };
        let problem = obstacle(model.caller(id), &call.callees.functions);
        let unwritten = (
            "a constructor, destructor or conversion is called recursively here",
            "Move its work into a method, and call that.",
        );
        match (call.expr.filter(is_written), problem) {
            (Some(expr), None) => _ = found.insert(id.with(expr)),
            _ => report(
                id.file(),
                model.name_at(id.file(), call),
                problem.unwrap_or(unwritten),
            ),
        }
    }
    found
}

/// What Intel's CPU device would get wrong.
fn obstacle(model: &Model, kernels: &[FnRef], callees: &[FnRef]) -> Option<Problem> {
    let in_step = Effects::BARRIER | Effects::WARP | Effects::WIDE_TILE | Effects::UNKNOWN;
    if kernels
        .iter()
        .chain(callees)
        .any(|&it| model.effects(it).intersects(in_step))
    {
        return Some((
            "this recursion is in a kernel that may use barriers or warps, which CPUs cannot run",
            "Move it to a kernel of its own, use a loop, or make the depth a template parameter.",
        ));
    }
    let is_local = |expr: Ref<ExprId>| match model.variable_of(expr) {
        Some(variable) => model[variable].qualifiers.any(Qualifiers::SHARED),
        None => matches!(
            model.words(expr.file()).text(model[expr].span.start),
            "threadIdx" | "blockDim"
        ),
    };
    let is_single = matches!(kernels[..], [only] if !model.is_template(only)) || kernels.is_empty();
    (!is_single && expressions(model, callees).into_iter().any(is_local)).then_some((
        "this recursion uses `threadIdx`, `blockDim` or shared memory for several kernels, which CPUs cannot run",
        "Pass the values and pointers as arguments.",
    ))
}

/// The expressions of some functions, and of all that they call.
fn expressions(model: &Model, functions: &[FnRef]) -> Vec<Ref<ExprId>> {
    let all = model.closure(functions.iter().copied()).into_iter();
    let of = |it: FnRef| {
        model
            .expressions_within(it.file(), model[it].span)
            .map(move |expr| it.with(expr))
    };
    all.flat_map(of).collect()
}

/// The destructors that an expression may run, if it is a `delete`.
fn destructors(model: &Model, expr: Ref<ExprId>) -> Vec<FnRef> {
    let ExprKind::Delete(pointer) = model[expr].kind else {
        return Vec::new();
    };
    let declared = model.classes_of(expr.file(), &model.type_of(expr.with(pointer)).element());
    let classes: BTreeSet<ClassRef> = declared
        .into_iter()
        .flat_map(|it| model.descendants(it))
        .collect();
    let methods = classes
        .into_iter()
        .flat_map(|it| model.ancestors(it))
        .flat_map(|it| model.methods(it, DESTRUCTOR));
    methods.flat_map(|it| model.definitions(it)).collect()
}

/// Each `delete` that leads to one which leads to itself, with the destructors on the way.
fn recursive_deletions(model: &Model) -> Vec<(Ref<ExprId>, Vec<FnRef>)> {
    let is_delete = |it: &Ref<ExprId>| {
        matches!(model[*it].kind, ExprKind::Delete(_)) && heap::applies(model, *it)
    };
    let next = |expr| {
        expressions(model, &destructors(model, expr))
            .into_iter()
            .filter(is_delete)
    };
    let reach = |expr: Ref<ExprId>| {
        let (mut pending, mut seen) = (vec![expr], BTreeSet::new());
        while let Some(at) = pending.pop() {
            pending.extend(next(at).filter(|it| seen.insert(*it)));
        }
        seen
    };
    let recursive = |expr: Ref<ExprId>| {
        let inner = reach(expr);
        let all = || {
            inner
                .iter()
                .flat_map(|&it| destructors(model, it))
                .collect()
        };
        inner
            .iter()
            .any(|it| reach(*it).contains(it))
            .then(|| (expr, all()))
    };
    let of_file = |file| {
        Vec::from_iter(
            model
                .expressions_in(file)
                .filter(is_delete)
                .filter_map(recursive),
        )
    };
    model.each_file(of_file).concat()
}
