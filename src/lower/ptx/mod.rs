//! `asm` statements. PTX becomes C++, or else is kept for NVIDIA; the host's assembly stays.

mod composed;

use std::ops::Range;

use super::context::Context;
use crate::diagnostic::Code;
use crate::edit::{Edit, Part};
use crate::ptx::{self, Asm, Dialect, Operand, Translation};
use crate::syntax::{Syntax, unquote};

/// Other devices stop at a statement in the first macro, and pass over one in the second.
const REQUIRED: &str = "CUPORT_NVIDIA_ONLY";
const OPTIONAL: &str = "CUPORT_ON_NVIDIA";

struct Statement {
    /// From `asm` to its closing parenthesis.
    tokens: Range<usize>,
    template: Range<usize>,
    /// The outputs and inputs, each as `"constraint"(expression)`.
    operands: Vec<Range<usize>>,
}

/// What a statement says besides its expressions.
#[derive(Clone, PartialEq, Eq)]
struct Strings {
    template: String,
    constraints: Vec<String>,
}

impl Statement {
    fn read(syntax: &Syntax, at: usize) -> Option<Statement> {
        if !matches!(syntax.word(at), "asm" | "__asm" | "__asm__") {
            return None;
        }
        let open = (at + 1..).find(|&token| !syntax.is_word(token))?;
        let close = syntax.closer(open).filter(|_| syntax.is(open, "("))?;
        let mut sections = Vec::new();
        let mut start = open + 1;
        for token in syntax.outermost(start..close) {
            if syntax.is(token, ":") || syntax.is(token, "::") {
                sections.push(start..token);
                sections.extend(syntax.is(token, "::").then_some(token..token));
                start = token + 1;
            }
        }
        sections.push(start..close);
        let lists = sections
            .iter()
            .skip(1)
            .take(2)
            .filter(|list| !list.is_empty());
        Some(Statement {
            tokens: at..close + 1,
            operands: lists
                .flat_map(|list| operands(syntax, list.clone()))
                .collect(),
            template: sections.swap_remove(0),
        })
    }

    /// The template, with a `?` for each piece that is no string literal.
    fn text(&self, syntax: &Syntax) -> String {
        let pieces = self
            .template
            .clone()
            .map(|at| unquote(syntax.word(at)).unwrap_or("?".into()));
        pieces.collect()
    }

    /// The tokens of each operand's expression.
    fn expressions(&self, syntax: &Syntax) -> Option<Vec<Range<usize>>> {
        let inside = |operand: &Range<usize>| {
            let open = syntax.outermost(operand.clone()).last()?;
            (syntax.is(open, "(") && open + 2 < operand.end).then(|| open + 1..operand.end - 1)
        };
        self.operands.iter().map(inside).collect()
    }

    /// Its strings, if they are all written out.
    fn literal(&self, syntax: &Syntax, expressions: &[Range<usize>]) -> Option<Strings> {
        let joined = |tokens: Range<usize>| -> Option<String> {
            tokens.map(|at| unquote(syntax.word(at))).collect()
        };
        let constraints = std::iter::zip(&self.operands, expressions)
            .map(|(operand, expression)| joined(operand.start..expression.start - 1));
        Some(Strings {
            template: joined(self.template.clone())?,
            constraints: constraints.collect::<Option<_>>()?,
        })
    }
}

/// Cuts a list of operands. nvcc does not insist on the commas.
fn operands(syntax: &Syntax, list: Range<usize>) -> Vec<Range<usize>> {
    let cut = |piece: Range<usize>| {
        let is_start = |&at: &usize| syntax.is(at - 1, ")") && syntax.word(at).starts_with('"');
        let starts = syntax.outermost(piece.clone()).skip(1).filter(is_start);
        let bounds: Vec<usize> = [piece.start]
            .into_iter()
            .chain(starts)
            .chain([piece.end])
            .collect();
        Vec::from_iter(bounds.windows(2).map(|pair| pair[0]..pair[1]))
    };
    syntax.expressions(list).into_iter().flat_map(cut).collect()
}

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| {
        let Some(statement) = Statement::read(syntax, at) else {
            return;
        };
        if at >= 2 && syntax.mentions(at - 2..at - 1, &[REQUIRED, OPTIONAL]) {
            return;
        }
        let text = composed::template(cx, &statement).unwrap_or_else(|| statement.text(syntax));
        let on_device = cx.view.truth(at).live && cx.runs_on_device(at);
        match ptx::dialect(&text) {
            // Other compilers do not know PTX's constraints.
            Dialect::Empty if on_device && !statement.operands.is_empty() => wrap(cx, &statement, OPTIONAL),
            Dialect::Hint => wrap(cx, &statement, OPTIONAL),
            Dialect::Empty => {}
            Dialect::Other if !on_device => {}
            // Some CPUs have instructions of the same names.
            Dialect::Ptx if !on_device && syntax.body_around(at).is_some() && !cx.in_device_function(at) => {}
            Dialect::Ptx | Dialect::Other => {
                if let Err(message) = translate(cx, &statement, &text) {
                    wrap(cx, &statement, REQUIRED);
                    let help = "It is kept for NVIDIA's GPUs, and other devices stop here. Write it in C++ for them.";
                    cx.report(Code::InlinePtx, statement.tokens.clone(), message, help);
                }
            }
        }
    });
}

fn translate(cx: &mut Context, statement: &Statement, text: &str) -> Result<(), String> {
    let syntax = cx.syntax;
    let unread = || {
        let start = text.split_whitespace().find(|word| word.contains('.'));
        let start = start.unwrap_or("asm");
        format!("the PTX of `{start}` is put together by the preprocessor")
    };
    let bytes = syntax.span(statement.tokens.clone());
    let has_directive = (syntax.directives.iter()).any(|it| bytes.contains(&it.bytes.start));
    let expressions = statement.expressions(syntax).filter(|_| !has_directive);
    let expressions = expressions.ok_or_else(unread)?;
    let strings = match statement.literal(syntax, &expressions) {
        Some(strings) => strings,
        None => match composed::read(cx, statement, &expressions).ok_or_else(unread)? {
            composed::Uses::Alike(strings) => strings,
            composed::Uses::Various(table) => return table.write(cx, statement, &expressions),
        },
    };
    let translation = translation(cx, statement, &strings, &expressions)?;
    let kept: Vec<Part> = expressions.into_iter().map(|it| cx.keep(it)).collect();
    replace(cx, statement.tokens.clone(), &translation, &kept);
    Ok(())
}

/// The C++ for a statement that has these strings. The file gets the headers that it needs.
fn translation(
    cx: &mut Context,
    statement: &Statement,
    strings: &Strings,
    expressions: &[Range<usize>],
) -> Result<Translation, String> {
    let (syntax, at) = (cx.syntax, statement.tokens.start);
    let spelled = Vec::from_iter(expressions.iter().map(|it| syntax.spelling(it.clone())));
    let operands: Vec<Operand> = std::iter::zip(&strings.constraints, &spelled)
        .map(|(constraint, expression)| Operand {
            constraint,
            expression,
        })
        .collect();
    let asm = Asm {
        text: &strings.template,
        operands: &operands,
        in_macro: syntax.define_of(at).is_some(),
    };
    let translation = ptx::translate(asm).map_err(|error| error.to_string())?;
    for header in &translation.includes {
        cx.need(at, header);
    }
    if translation.includes.contains("cuport/clock.hpp") {
        let help =
            "CPUs and Intel GPUs have no clock here: the count advances each time that it is read.";
        cx.report(
            Code::Differs,
            statement.tokens.clone(),
            "this reads the device's clock",
            help,
        );
    }
    Ok(translation)
}

fn replace(
    cx: &mut Context,
    mut tokens: Range<usize>,
    translation: &Translation,
    expressions: &[Part],
) {
    let syntax = cx.syntax;
    let code = match translation.statements.as_slice() {
        [only] if !only.starts_with("if ") => only.clone(),
        statements => {
            let line = cx.line_break(tokens.start);
            let inner = if line == " " {
                line.clone()
            } else {
                format!("{line}  ")
            };
            let body: String = statements
                .iter()
                .map(|it| format!("{inner}{it};"))
                .collect();
            if syntax.is(tokens.end, ";")
                && syntax.touch(tokens.end - 1, tokens.end)
                && syntax.code.contains(&tokens.start)
            {
                tokens.end += 1;
                format!("{{{body}{line}}}")
            } else {
                format!("do {{{body}{line}}} while (0)")
            }
        }
    };
    let mut pieces = code.split('$');
    let mut parts: Vec<Part> = pieces.next().map(Part::from).into_iter().collect();
    for piece in pieces {
        let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number = piece[..piece.len() - rest.len()].parse::<usize>().ok();
        parts.extend(number.and_then(|number| expressions.get(number)).cloned());
        parts.push(rest.into());
    }
    // Comments between the statement's pieces move in front of it.
    let comments = cx
        .lost_gaps(tokens.clone(), &parts)
        .into_iter()
        .flat_map(|gap| {
            let blank = |letter: char| letter.is_ascii_whitespace() || letter == '\\';
            let text = syntax.text[gap.clone()].trim_start_matches(blank);
            let start = gap.end - text.len();
            let comment = Part::Keep(start..start + text.trim_end_matches(blank).len());
            [comment, cx.line_break(tokens.start).as_str().into()]
        });
    let parts = comments.chain(parts).collect();
    cx.rebuild(tokens, parts);
}

fn wrap(cx: &mut Context, statement: &Statement, wrapper: &str) {
    let syntax = cx.syntax;
    cx.need(statement.tokens.start, "cuport/assembly.hpp");
    let whole = vec![
        format!("{wrapper}(").as_str().into(),
        cx.keep(statement.tokens.clone()),
        ")".into(),
    ];
    cx.out.edits.push(Edit {
        range: syntax.span(statement.tokens.clone()),
        parts: whole,
    });
    if syntax.is(statement.template.end, ")") {
        return;
    }
    // Where there are operands, nvcc also takes `%laneid` for `%%laneid`.
    for token in statement.template.clone() {
        let word = syntax.word(token);
        for (at, _) in word.match_indices('%') {
            let alone = !word[..at].ends_with('%');
            if alone
                && word[at + 1..]
                    .starts_with(|next: char| next.is_ascii_alphabetic() || next == '_')
            {
                cx.out
                    .edits
                    .push(Edit::insert(syntax.start(token) + at, "%"));
            }
        }
    }
}
