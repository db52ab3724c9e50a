//! A file for the host's compiler may declare `float3` and its kin in the branch that does not include
//! the toolkit. Their uses stay as they are, and the other branch brings in the new ones.

use std::collections::BTreeSet;

use super::context::Context;
use crate::edit::Edit;
use crate::sema::{Found, View};
use crate::source::Kind;

/// Whether a declaration is such a stand-in.
pub fn is_one(cx: &Context, found: &Found) -> bool {
    if cx.view.truth_of(found).certain || cx.view.compiled_as(Kind::Cuda) {
        return false;
    }
    let view = View::new(cx.view.inputs, cx.view.index, found.file);
    let includes = found
        .syntax
        .includes
        .iter()
        .zip(&view.inputs.targets[found.file]);
    let mut toolkit =
        includes.filter(|(it, target)| target.is_none() && cx.rules.header(&it.path).is_some());
    toolkit.any(|(it, _)| takes_place_of(&view, found.token, it.token))
}

fn takes_place_of(view: &View, declared: usize, include: usize) -> bool {
    !view.compiled_as(Kind::Cuda)
        && !view.truth(include).in_c
        && !view.syntax.branch_covers(include, declared)
        && !view.syntax.branch_covers(declared, include)
}

/// Ends the branch of an include of the toolkit with a `using` line for each name that has a stand-in.
pub fn bring_in(cx: &mut Context, include: usize) {
    let (syntax, rules) = (cx.syntax, cx.rules);
    if cx.view.truth(include).certain {
        return;
    }
    let declared = syntax.code.clone().filter_map(|at| {
        let entry = rules.active(syntax.word(at))?;
        let is_it = |it: Found| it.file == cx.view.file && it.token == at;
        let is_replaced =
            cx.keeps_name(at, Some(&entry.rule)) && takes_place_of(cx.view, at, include);
        (is_replaced && cx.view.symbols(syntax.word(at)).any(is_it)).then_some(entry)
    });
    let mut names = BTreeSet::new();
    for entry in Vec::from_iter(declared) {
        cx.need_all(include, rules.includes(&entry.rule.include, entry.family));
        names.extend(&entry.rule.to);
    }
    let end = syntax.line_start(syntax.branches[syntax.branch_of(include)].bytes.end);
    let line = |name: &String| {
        Edit::insert(
            end,
            format!("using {name};{}", syntax.newline(syntax.end(include))),
        )
    };
    cx.out.edits.extend(names.into_iter().map(line));
}
