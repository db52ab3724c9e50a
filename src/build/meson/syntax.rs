//! The calls, assignments and strings of a Meson file.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::build::pattern;

pub type Span = Range<usize>;

pub struct Argument {
    pub key: Option<Span>,
    pub value: Span,
}

impl Argument {
    pub fn span(&self) -> Span {
        self.key.as_ref().unwrap_or(&self.value).start..self.value.end
    }
}

/// A call, or a list, which has no name.
pub struct Call {
    pub name: Span,
    pub arguments: Vec<Argument>,
    /// From its name, or that of the object that it is a method of, to its closing bracket.
    pub span: Span,
}

#[derive(Default)]
pub struct Parsed {
    pub calls: Vec<Call>,
    /// Each variable with a value that it is given, or with the list that it runs through.
    pub assignments: Vec<(Span, Span)>,
    pub tokens: Vec<Span>,
}

impl Parsed {
    pub fn tokens_in(&self, part: &Span) -> &[Span] {
        let [first, end] =
            [part.start, part.end].map(|at| self.tokens.partition_point(|it| it.start < at));
        &self.tokens[first..end]
    }
}

pub fn parse(text: &str) -> Parsed {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)#[^\n]*|'''.*?'''|'(?:\\.|[^'\\\n])*'|\w+|[+=!<>]=|[\S\n]"));
    let tokens = TOKEN
        .find_iter(text)
        .filter(|it| !it.as_str().starts_with('#'));
    let mut parsed = Parsed::default();
    // The open brackets, each with the argument that is being read.
    let mut open: Vec<(Call, Option<Argument>)> = Vec::new();
    let mut line = 0;
    for token in tokens
        .map(|it| it.range())
        .chain(std::iter::once(text.len()..text.len()))
    {
        let word = &text[token.clone()];
        let before = |back: usize| {
            parsed
                .tokens
                .iter()
                .rev()
                .nth(back)
                .cloned()
                .unwrap_or_default()
        };
        if matches!(word, "\n" | "") {
            if let (true, [name, operator, first, ..]) = (open.is_empty(), &parsed.tokens[line..]) {
                let (value, tail) = (first.start..before(0).end, first.end..before(0).end);
                match (&text[name.clone()], &text[operator.clone()]) {
                    (_, "=" | "+=") => parsed.assignments.push((name.clone(), value)),
                    ("foreach", _) => parsed.assignments.push((operator.clone(), tail)),
                    _ => {}
                }
            }
            line = if open.is_empty() {
                parsed.tokens.len()
            } else {
                line
            };
            continue;
        }
        if let (",", Some((call, argument))) | (")" | "]" | "}", Some((call, argument))) =
            (word, open.last_mut())
        {
            call.arguments.extend(argument.take());
            call.span.end = token.end;
        }
        if matches!(word, ")" | "]" | "}") {
            parsed.calls.extend(open.pop().map(|(call, _)| call));
        }
        match open
            .last_mut()
            .filter(|_| word != ",")
            .map(|(_, argument)| argument)
        {
            Some(Some(it)) if word == ":" && it.key.is_none() && it.value == before(0) => {
                it.key = Some(std::mem::replace(&mut it.value, token.end..token.end));
            }
            Some(Some(it)) if it.value.is_empty() => it.value = token.clone(),
            Some(Some(it)) => it.value.end = token.end,
            Some(none) => {
                *none = Some(Argument {
                    key: None,
                    value: token.clone(),
                })
            }
            None => {}
        }
        if matches!(word, "(" | "[" | "{") {
            let is_named = word == "(" && text[before(0)].starts_with(char::is_alphabetic);
            let name = if is_named {
                before(0)
            } else {
                token.start..token.start
            };
            let start = if is_named && &text[before(1)] == "." {
                before(2).start
            } else {
                name.start
            };
            let (arguments, span) = (Vec::new(), start..token.end);
            open.push((
                Call {
                    name,
                    arguments,
                    span,
                },
                None,
            ));
        }
        parsed.tokens.push(token);
    }
    parsed
}
