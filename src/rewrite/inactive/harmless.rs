//! The expressions that inactive threads may work out, whatever values they hold.

use std::ops::Range;

use crate::index::View;
use crate::syntax::{DeclarationKind, Syntax, TokenKind, is_type_keyword};

/// How many macros deep an expression is followed.
const MACRO_DEPTH: usize = 8;

/// Whether an expression touches no memory, calls nothing and divides by no variable.
pub fn is_harmless(view: &View, syntax: &Syntax, tokens: Range<usize>) -> bool {
    within(view, syntax, tokens, MACRO_DEPTH)
}

fn within(view: &View, syntax: &Syntax, tokens: Range<usize>, depth: usize) -> bool {
    let is_unevaluated = |at: usize| {
        matches!(syntax.word(at), "sizeof" | "alignof" | "decltype") && syntax.is(at + 1, "(")
    };
    let next = |&at: &usize| {
        Some(if is_unevaluated(at) {
            syntax.skip(at + 1)
        } else {
            at + 1
        })
    };
    let mut evaluated =
        std::iter::successors(Some(tokens.start), next).take_while(|&at| at < tokens.end);
    evaluated.all(|at| match syntax.word(at) {
        "[" | "->" => false,
        "*" => at > tokens.start && ends_operand(view, syntax, at - 1),
        "/" | "%" | "/=" | "%=" => {
            syntax.kind(at + 1) == TokenKind::Number
                || syntax.is_macro_name(at + 1)
                || is_unevaluated(at + 1)
        }
        "(" if at > tokens.start && (syntax.is_name(at - 1) || syntax.is(at - 1, ">")) => matches!(
            syntax.word(at - 1),
            "min" | "max" | "size" | "thread_rank" | "this_thread_block"
        ),
        word if syntax.is_name(at) && !syntax.is(at + 1, "(") && depth > 0 => view
            .macros(word)
            .all(|it| it.token == at || within(view, it.syntax, it.body(), depth - 1)),
        _ => true,
    })
}

/// Whether a `*` after this token multiplies, or is part of a type.
fn ends_operand(view: &View, syntax: &Syntax, last: usize) -> bool {
    let Some(open) = syntax.opener(last).filter(|_| syntax.is(last, ")")) else {
        return syntax.kind(last) != TokenKind::Punct;
    };
    let is_value = |at: usize| {
        let kinds = [DeclarationKind::Variable, DeclarationKind::Parameter];
        let word = syntax.word(at);
        syntax.is_macro_name(at) || kinds.into_iter().any(|kind| view.declares(word, kind))
    };
    let is_cast = syntax.is(last - 1, "*")
        || is_type_keyword(syntax.word(last - 1))
        || (open + 2 == last && syntax.is_name(open + 1) && !is_value(open + 1));
    !is_cast || syntax.is(open - 1, "sizeof")
}
