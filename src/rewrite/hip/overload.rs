//! Functions and operators that CUDA leaves to the program and HIP defines itself.

use std::ops::Range;

use super::vector;
use crate::diagnostic::Code;
use crate::rewrite::context::Context;
use crate::syntax::{Function, ScopeKind, Syntax};

/// Marks the program's own as the better match. Every declaration of one must carry the mark.
pub fn prefer_own(cx: &mut Context) {
    let syntax = cx.syntax;
    for function in &syntax.functions {
        let (Some(name), Some(open)) = (function.name, function.parameters) else {
            continue;
        };
        let is_free = syntax.scopes[function.parent].kind == ScopeKind::Namespace
            && !syntax.is(name - 1, "::")
            && !syntax.mentions(function.head.start..name, &["template"]);
        if !is_free || !cx.is_open(open) || cx.view.truth(name).in_c {
            continue;
        }
        let word = syntax.word(name);
        let collides = match word {
            "operator" => check_operator(cx, function, name, open),
            "min" | "max" => true,
            _ => word.starts_with("atomic") && cx.rules.names.contains_key(word),
        };
        if collides && syntax.closer(open).is_some() {
            cx.after(syntax.skip(open) - 1, " CUPORT_PREFERRED");
            cx.need(name, "cuport/preferred.hpp");
        } else if ["__shfl", "__ballot", "__any", "__all"]
            .iter()
            .any(|it| word.starts_with(it))
        {
            let message = format!("HIP has its own `{word}`, which works on a whole wavefront");
            let help = "Remove this overload; cuport's takes every type.";
            cx.report(Code::NoEquivalent, name..name + 1, message, help);
        }
    }
}

/// Whether HIP may have an operator that matches just as well. Warns where its own matches better.
fn check_operator(cx: &mut Context, function: &Function, name: usize, open: usize) -> bool {
    let syntax = cx.syntax;
    let parameters = syntax.parameters(function);
    let sizes: Vec<_> = (parameters.iter())
        .map(|parameter| parameter.clone().find_map(|at| vector::size(cx, at)))
        .collect();
    match sizes[..] {
        [Some(_)] => true,
        [Some(left), Some(right)] => left == right,
        [Some(size), None] | [None, Some(size)] => {
            let number = &parameters[usize::from(sizes[0].is_some())];
            if treats_components_apart(syntax, function, number, size) {
                let operator = syntax.spelling(name..open);
                let message =
                    format!("HIP's own `{operator}` is called where the number has another type");
                let help = "It applies the number to every component. Give the number this parameter's type at each use.";
                cx.report(Code::VectorOperator, name..open, message, help);
            }
            false
        }
        _ => false,
    }
}

/// Whether the body works on components, and uses a number for fewer than all of them.
fn treats_components_apart(
    syntax: &Syntax,
    function: &Function,
    number: &Range<usize>,
    size: usize,
) -> bool {
    let body = syntax.body(function);
    let (number_type, number) = (number.start..number.end - 1, syntax.word(number.end - 1));
    let uses = body
        .clone()
        .filter(|&at| syntax.is(at, number) && !syntax.is_member(at));
    let is_number = number_type
        .clone()
        .all(|at| !syntax.is_name(at) || syntax.is(at, "uint"));
    // `float inverse = 1 / number;` goes on under another name.
    let declares = body
        .clone()
        .any(|at| syntax.follows_type(at) && syntax.is(at + 1, "="));
    is_number && !declares && syntax.mentions(body.clone(), &["."]) && uses.count() < size
}
