//! Fills in the forms that rules give for whole calls.

use std::ops::Range;

use super::context::Context;
use super::item::Query;
use crate::edit::Part;
use crate::rules::{Form, Rule};
use crate::syntax::TokenKind;

struct Call {
    tokens: Range<usize>,
    template: Option<Range<usize>>,
    arguments: Vec<Range<usize>>,
}

enum Piece<'f> {
    Text(&'f str),
    Tokens(Range<usize>),
    Item(Query),
}

/// Rewrites the call of the name in `name`, if one of the rule's forms fits.
pub fn rewrite(cx: &mut Context, name: Range<usize>, rule: &Rule, headers: &[String]) -> bool {
    let Some(call) = (!rule.forms.is_empty()).then(|| read(cx, name)).flatten() else {
        return false;
    };
    for form in &rule.forms {
        let Some(pieces) = fits(cx, &call, form)
            .then(|| fill(cx, &call, &form.to))
            .flatten()
        else {
            continue;
        };
        let kept = |piece: &Piece| match piece {
            Piece::Tokens(tokens) => Some(cx.keep(tokens.clone())),
            _ => None,
        };
        let kept: Vec<Part> = pieces.iter().filter_map(kept).collect();
        // An earlier rewrite of a part that the form drops would be lost.
        let is_spoken_for = call.tokens.clone().any(|at| {
            !cx.is_open(at)
                && !pieces
                    .iter()
                    .any(|it| matches!(it, Piece::Tokens(tokens) if tokens.contains(&at)))
        });
        if is_spoken_for || cx.loses_directive(call.tokens.clone(), &kept) {
            continue;
        }
        let at = call.tokens.start;
        let parts = pieces.into_iter().map(|piece| match piece {
            Piece::Text(text) => Part::from(text),
            Piece::Tokens(tokens) => cx.keep(tokens),
            Piece::Item(query) => Part::from(cx.item(at, query)),
        });
        let parts = parts.collect();
        cx.rebuild(call.tokens, parts);
        cx.need_all(at, form.include.as_deref().unwrap_or(headers));
        return true;
    }
    false
}

fn read(cx: &Context, name: Range<usize>) -> Option<Call> {
    let syntax = cx.syntax;
    let template = syntax
        .angle_closer(name.end)
        .map(|close| name.end + 1..close);
    let open = template
        .as_ref()
        .map_or(name.end, |template| template.end + 1);
    let arguments = syntax.arguments(open)?;
    let tokens = name.start..syntax.skip(open);
    let is_plain = |argument: &Range<usize>| {
        !argument.is_empty()
            && !syntax
                .outermost(argument.clone())
                .any(|at| matches!(syntax.word(at), "..." | "__VA_ARGS__"))
    };
    let has_directive =
        (tokens.start + 1..tokens.end).any(|at| !syntax.directives_before(at).is_empty());
    (arguments.iter().all(is_plain) && !has_directive).then_some(Call {
        tokens,
        template,
        arguments,
    })
}

fn fits(cx: &Context, call: &Call, form: &Form) -> bool {
    let has_spelling = |(number, spellings): (&String, &Vec<String>)| {
        let argument = number
            .parse::<usize>()
            .ok()
            .and_then(|it| call.arguments.get(it.checked_sub(1)?));
        argument.is_some_and(|it| spellings.contains(&cx.syntax.spelling(it.clone())))
    };
    form.args == call.arguments.len()
        && form.when.iter().all(has_spelling)
        && !cx.macro_takes(&form.to)
        && form.to.contains("$T") == call.template.is_some()
        && (!form.unchecked
            || (cx.syntax.is_statement(call.tokens.clone()) && !cx.view.reads_last_error()))
        && !(has_bare_comma(&form.to) && may_be_in_macro(cx, call.tokens.start))
        && super::typed::fits(cx, call.tokens.start, form)
}

/// Whether a text has a comma that no parentheses hold, at which a macro would cut it in two.
fn has_bare_comma(text: &str) -> bool {
    let before = |at: usize, bracket: char| text[..at].matches(bracket).count();
    (text.match_indices(',')).any(|(at, _)| before(at, '(') == before(at, ')'))
}

/// Whether a token is in a macro's body, or directly among what may be a macro's arguments.
fn may_be_in_macro(cx: &Context, token: usize) -> bool {
    let syntax = cx.syntax;
    let mut around = std::iter::successors(syntax.enclosing(token), |&it| syntax.enclosing(it));
    syntax.define_of(token).is_some()
        || around
            .find(|&it| syntax.is(it, "("))
            .is_some_and(|it| syntax.is_name(it - 1))
}

fn fill<'f>(cx: &Context, call: &Call, template: &'f str) -> Option<Vec<Piece<'f>>> {
    let mut uses = vec![0; call.arguments.len()];
    let mut texts = template.split('$');
    let mut pieces = vec![Piece::Text(texts.next()?)];
    for text in texts {
        if let Some(rest) = text.strip_prefix(['*', 'P']) {
            let (number, rest) = rest.split_at(
                rest.find(|it: char| !it.is_ascii_digit())
                    .unwrap_or(rest.len()),
            );
            let index = number.parse::<usize>().ok()?.checked_sub(1)?;
            let (argument, syntax) = (call.arguments.get(index)?.clone(), cx.syntax);
            uses[index] += usize::from(text.starts_with('*'));
            let object = argument.start + 1..argument.end;
            match text.starts_with('*') {
                false => pieces.push(Piece::Text(super::typed::pointee(
                    cx,
                    call.tokens.start,
                    index,
                )?)),
                true if syntax.is(argument.start, "&")
                    && (is_single_operand(cx, object.clone())
                        || super::typed::is_address(cx, call.tokens.start, index)) =>
                {
                    pieces.push(Piece::Tokens(object))
                }
                true if is_single_operand(cx, argument.clone()) => {
                    pieces.extend([Piece::Text("*"), Piece::Tokens(argument)])
                }
                true => {
                    pieces.extend([Piece::Text("*("), Piece::Tokens(argument), Piece::Text(")")])
                }
            }
            pieces.push(Piece::Text(rest));
            continue;
        }
        let is_operand = text.starts_with('{');
        let length = match text.chars().next()? {
            '{' => text.find('}').map(|close| close + 1),
            '0'..='9' => text.find(|it: char| !it.is_ascii_digit()),
            _ => text.find(|it: char| !it.is_ascii_alphabetic()),
        };
        let (name, rest) = text.split_at(length.unwrap_or(text.len()));
        match name.trim_matches(['{', '}']) {
            "item" if rest.starts_with(".get_group()") => pieces.push(Piece::Item(Query::Group)),
            "item" => pieces.push(Piece::Item(Query::Whole)),
            "T" => pieces.push(Piece::Tokens(call.template.clone()?)),
            part @ ("pointer" | "element" | "count") => {
                let (pointer, element, count) = allocation(cx, &call.arguments)?;
                uses[..2].fill(1);
                pieces.push(match part {
                    "pointer" => Piece::Tokens(pointer),
                    "element" => Piece::Tokens(element),
                    _ => count.map_or(Piece::Text("1"), Piece::Tokens),
                });
            }
            number => {
                let index = number.parse::<usize>().ok()?.checked_sub(1)?;
                let argument = call.arguments.get(index)?.clone();
                uses[index] += 1;
                match &mut pieces[..] {
                    _ if is_operand && !is_single_operand(cx, argument.clone()) => {
                        pieces.extend([
                            Piece::Text("("),
                            Piece::Tokens(argument),
                            Piece::Text(")"),
                        ]);
                    }
                    // Arguments that stay neighbours keep the layout between them.
                    [.., Piece::Tokens(earlier), Piece::Text(", ")]
                        if earlier.end + 1 == argument.start =>
                    {
                        earlier.end = argument.end;
                        pieces.pop();
                    }
                    _ => pieces.push(Piece::Tokens(argument)),
                }
            }
        }
        pieces.push(Piece::Text(rest));
    }
    let is_safe = |(argument, uses): (&Range<usize>, usize)| {
        uses == 1 || !cx.syntax.has_effects(argument.clone())
    };
    call.arguments
        .iter()
        .zip(uses)
        .all(is_safe)
        .then_some(pieces)
}

fn is_single_operand(cx: &Context, tokens: Range<usize>) -> bool {
    let (syntax, first) = (cx.syntax, tokens.start);
    let is_expanded = |at: usize| {
        cx.view
            .macros(syntax.word(at))
            .any(|it| it.syntax.outermost(it.body()).count() > 1)
            || syntax
                .define_of(at)
                .is_some_and(|it| syntax.parameter_of(it, at).is_some())
    };
    syntax.outermost(tokens).all(|at| match syntax.word(at) {
        "." | "->" | "::" | "[" | "(" => at == first || !syntax.is(first, "("),
        _ => {
            syntax.kind(at) != TokenKind::Punct
                && !is_expanded(at)
                && !(at > first && syntax.is(at - 1, ")"))
        }
    })
}

type Allocation = (Range<usize>, Range<usize>, Option<Range<usize>>);

/// The `p`, `T` and `n` of the arguments `&p, n * sizeof(T)`, where `p` is declared as `T*`.
fn allocation(cx: &Context, arguments: &[Range<usize>]) -> Option<Allocation> {
    let syntax = cx.syntax;
    let [address, size, ..] = arguments else {
        return None;
    };
    let words: String = address.clone().map(|at| syntax.word(at)).collect();
    let pointer = address.end - 1;
    if !matches!(words.strip_suffix(syntax.word(pointer))?, "&" | "(void**)&") {
        return None;
    }
    let declaration = cx.declaration(pointer)?;
    let is_plain_pointer = syntax.is(declaration.name - 1, "*")
        && (declaration.name - 1 == declaration.specifier.end
            || syntax.is(declaration.name - 2, ","))
        && !syntax.is(declaration.name + 1, "[");

    let factors: Vec<usize> = syntax.outermost(size.clone()).collect();
    let is_product = factors.iter().all(|&at| match syntax.word(at) {
        "*" | "(" | "[" | "." | "->" => true,
        _ => is_single_operand(cx, at..at + 1),
    });
    let keyword = *factors.iter().find(|&&at| syntax.is(at, "sizeof"))?;
    let end = syntax.closer(keyword + 1)? + 1;
    let count = match (keyword == size.start, end == size.end) {
        (true, true) => None,
        (false, true) if syntax.is(keyword - 1, "*") => Some(size.start..keyword - 1),
        // `sizeof(T) * a * b` multiplies in 64 bits, and `a * b` alone may not.
        (true, false) if syntax.is(end, "*") && is_single_operand(cx, end + 1..size.end) => {
            Some(end + 1..size.end)
        }
        _ => return None,
    };
    let element = keyword + 2..end - 1;
    let is_same_type =
        syntax.spelling(element.clone()) == syntax.spelling(declaration.specifier.clone());
    (is_plain_pointer && is_product && is_same_type).then_some((
        pointer..pointer + 1,
        element,
        count,
    ))
}
