//! `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.

use super::context::Context;
use super::item::Query;
use super::owner::Owner;

/// Each variable, with the item's query for one dimension and the function for all three.
const QUERIES: [(&str, &str, &str); 4] = [
    ("threadIdx", "get_local_id", "local_id"),
    ("blockIdx", "get_group", "group_id"),
    ("blockDim", "get_local_range", "local_range"),
    ("gridDim", "get_group_range", "group_range"),
];

pub fn whole_query(name: &str) -> Option<&'static str> {
    QUERIES.iter().find(|it| it.0 == name).map(|it| it.2)
}

pub fn rewrite(cx: &mut Context) {
    cx.each_open(|cx, at| {
        let syntax = cx.syntax;
        let Some(&(_, query, whole)) = QUERIES.iter().find(|it| syntax.is(at, it.0)) else {
            return;
        };
        if !is_builtin(cx, at) {
            return;
        }
        if rewrite_global(cx, at) {
            return;
        }
        let first = at - usize::from(syntax.is(at - 1, "::"));
        let is_parameter = syntax
            .define_of(at)
            .is_some_and(|it| syntax.parameter_of(it, at + 2).is_some());
        let dimension = ["z", "y", "x"]
            .iter()
            .position(|member| syntax.is(at + 2, member));
        match dimension.filter(|_| syntax.is(at + 1, ".") && !is_parameter) {
            Some(dimension) => {
                let item = cx.item(at, Query::Number);
                cx.replace(first..at + 3, &format!("{item}.{query}({dimension})"));
            }
            None => {
                let item = cx.item(at, Query::Whole);
                cx.replace(first..at + 1, &format!("cuport::{whole}({item})"));
                cx.need(at, "cuport/ids.hpp");
            }
        }
    });
}

/// The usual sums and products of these, by their names and operators, and the query for each.
const GLOBAL: [(&[&str], &str); 6] = [
    (
        &["blockIdx", "*", "blockDim", "+", "threadIdx"],
        "get_global_id",
    ),
    (
        &["blockDim", "*", "blockIdx", "+", "threadIdx"],
        "get_global_id",
    ),
    (
        &["threadIdx", "+", "blockIdx", "*", "blockDim"],
        "get_global_id",
    ),
    (
        &["threadIdx", "+", "blockDim", "*", "blockIdx"],
        "get_global_id",
    ),
    (&["gridDim", "*", "blockDim"], "get_global_range"),
    (&["blockDim", "*", "gridDim"], "get_global_range"),
];

/// Writes one query for such an expression at a token, if it is one operand where it stands.
fn rewrite_global(cx: &mut Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let member = syntax.word(at + 2);
    let Some(dimension) = ["z", "y", "x"].iter().position(|it| *it == member) else {
        return false;
    };
    let is_name = |token: usize, name: &str| {
        [name, ".", member]
            .iter()
            .zip(token..)
            .all(|(word, it)| syntax.is(it, word))
            && is_builtin(cx, token)
    };
    let end_of = |pattern: &[&str]| {
        pattern.iter().try_fold(at, |token, &word| match word {
            "*" | "+" => syntax.is(token, word).then_some(token + 1),
            _ => is_name(token, word).then_some(token + 3),
        })
    };
    let Some((end, query)) = GLOBAL
        .iter()
        .find_map(|(it, query)| Some((end_of(it)?, query)))
    else {
        return false;
    };
    let fits = syntax.define_of(at).is_none()
        && matches!(syntax.word(at - 1), "=" | "+=" | "(" | "[" | "," | "return")
        && matches!(
            syntax.word(end),
            ";" | ")" | "]" | "," | "+" | "-" | "<" | ">="
        )
        && (at..=end).all(|it| syntax.directives_before(it).is_empty())
        && (at..end).all(|it| cx.is_open(it));
    if fits {
        let item = cx.item(at, Query::Number);
        cx.replace(at..end, &format!("{item}.{query}({dimension})"));
    }
    fits
}

/// Whether the name at a token is CUDA's, and not a variable that the program calls so.
fn is_builtin(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_callers_variable = || {
        syntax.define_of(at).is_some()
            && cx.view.is_declared_nearby(syntax.word(at))
            && !cx.runs_on_device(at)
    };
    !syntax.is_member(at)
        && !cx.is_qualified(at)
        && cx.owner(at, None) == Owner::Cuda
        && !is_callers_variable()
}
