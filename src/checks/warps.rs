//! Lanes of one warp that meet in a shuffle or a vote from two branches, as only NVIDIA's can.

use super::Finding;
use crate::diagnostic::Code;
use crate::sema::{Effects, FnRef, Model, Varies};
use crate::syntax::ast::*;

pub fn check(model: &Model, file: usize) -> Vec<Finding> {
    let tree = model.tree(file);
    let mut findings = Vec::new();
    for function in model
        .functions_in(file)
        .filter(|&it| model.effects(it).contains(Effects::FULL_WARP))
    {
        let blocks = model[function]
            .body
            .into_iter()
            .flat_map(|body| tree.substatements(body));
        for block in blocks {
            for statement in tree
                .children(block)
                .filter(|&it| meets_twice(model, function, block, it))
            {
                findings.push(Finding::new(
                    model.site(file, tree[statement].span.start),
                    Code::DivergentWarp,
                    "the lanes of a warp meet from both sides of this `if`, which gives wrong results on CPUs, and on Intel's and AMD's GPUs",
                    "Choose the operand in the branches, and make one call for all lanes after them.",
                ));
            }
        }
    }
    findings
}

fn meets_twice(model: &Model, function: FnRef, block: StmtId, statement: StmtId) -> bool {
    let tree = model.tree(function.file());
    let StmtKind::If {
        condition,
        then,
        otherwise,
        ..
    } = tree[statement].kind
    else {
        return false;
    };
    let meets = |span: Span| {
        let mut calls = model.calls_within(function, span);
        calls.any(|it| {
            model
                .call_effects(function.file(), it)
                .contains(Effects::FULL_WARP)
        })
    };
    let last = tree
        .children(then)
        .next_back()
        .filter(|_| matches!(tree[then].kind, StmtKind::Block(_)));
    let returns = matches!(tree[last.unwrap_or(then)].kind, StmtKind::Return(_));
    let rest = Span::new(tree[statement].span.end, tree[block].span.end);
    let other = otherwise
        .map(|it| tree[it].span)
        .or(returns.then_some(rest));
    model
        .varies(function.with(condition))
        .contains(Varies::LANE)
        && meets(tree[then].span)
        && other.is_some_and(meets)
}
