//! `threadIdx`, `blockIdx`, `blockDim` and `gridDim`.

use super::context::Context;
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
        let first = at - usize::from(syntax.is(at - 1, "::"));
        let is_parameter = syntax
            .define_of(at)
            .is_some_and(|it| syntax.parameter_of(it, at + 2).is_some());
        let dimension = ["z", "y", "x"]
            .iter()
            .position(|member| syntax.is(at + 2, member));
        let item = cx.item(at);
        match dimension.filter(|_| syntax.is(at + 1, ".") && !is_parameter) {
            Some(dimension) => cx.replace(first..at + 3, &format!("{item}.{query}({dimension})")),
            None => {
                cx.replace(first..at + 1, &format!("cuport::{whole}({item})"));
                cx.need(at, "cuport/ids.hpp");
            }
        }
    });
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
