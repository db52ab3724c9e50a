//! Splits a Makefile into statements, and its text into words and references.
//!
//! Make's syntax is one of lines whose meaning hangs on the lines before them, and tree-sitter's
//! grammar rejects ordinary ones, such as `$(NAME)_FLAGS := ...` and `all: export X := 1`.

use std::ops::Range;

use crate::source::bom_length;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Statement {
    /// The whole logical line, or the whole `define`.
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Assign(Assignment),
    Rule {
        targets: Span,
        pattern: Option<Span>,
        prerequisites: Span,
    },
    Recipe(Span),
    If(Span),
    Else(Option<Span>),
    EndIf,
    Include {
        files: Span,
        optional: bool,
    },
    Export(Span),
    SearchPath(Span),
    /// A line that is expanded for its effects, such as `$(eval ...)`.
    Other(Span),
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// The targets that it is specific to.
    pub targets: Option<Span>,
    pub name: Span,
    /// The operator's first character: one of `=:+?!`.
    pub operator: u8,
    pub value: Span,
    pub exported: bool,
    /// It is a `define`.
    pub block: bool,
}

pub fn parse(text: &str) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut in_rule = false;
    let mut lines = logical_lines(text).into_iter();
    while let Some(mut span) = lines.next() {
        if in_rule && text[span.clone()].starts_with('\t') {
            let form = Form::Recipe(span.start + 1..span.end);
            statements.push(Statement { span, form });
            continue;
        }
        let code = trim(text, span.start..comment_start(text, span.clone()));
        if code.is_empty() {
            continue;
        }
        let (mut form, recipe) = classify(text, code);
        if let Form::Assign(Assignment {
            block: true, value, ..
        }) = &mut form
        {
            *value = span.end..span.end;
            let mut depth = 1;
            for line in lines.by_ref() {
                span.end = line.end;
                match text[line.clone()].split_whitespace().next() {
                    Some("define") => depth += 1,
                    Some("endef") => depth -= 1,
                    _ => {}
                }
                if depth == 0 {
                    break;
                }
                value.end = line.end;
            }
        }
        in_rule = match form {
            Form::Rule { .. } => true,
            Form::If(_) | Form::Else(_) | Form::EndIf => in_rule,
            _ => false,
        };
        statements.push(Statement {
            span: span.clone(),
            form,
        });
        statements.extend(recipe.map(|start| Statement {
            form: Form::Recipe(start..span.end),
            span,
        }));
    }
    statements
}

fn logical_lines(text: &str) -> Vec<Span> {
    let mut lines = Vec::new();
    let mut start = bom_length(text.as_bytes());
    let mut at = start;
    for line in text[start..].split_inclusive('\n') {
        let content = line.trim_end_matches(['\n', '\r']);
        let slashes = content.len() - content.trim_end_matches('\\').len();
        let end = at + content.len();
        at += line.len();
        if slashes % 2 == 0 || at == text.len() {
            lines.push(start..end);
            start = at;
        }
    }
    lines
}

fn comment_start(text: &str, span: Span) -> usize {
    let mut marks = outside_references(text, span.clone());
    let found = marks.find(|&(at, byte)| byte == b'#' && !text[..at].ends_with('\\'));
    found.map_or(span.end, |(at, _)| at)
}

/// A line's form, and where a recipe after `;` starts.
fn classify(text: &str, code: Span) -> (Form, Option<usize>) {
    let (keyword, rest) = first_word(text, code.clone());
    let is_name =
        text[rest.clone()].starts_with(['=', ':']) || text[rest.clone()].get(1..2) == Some("=");
    let form = match keyword {
        "ifeq" | "ifneq" | "ifdef" | "ifndef" => Form::If(code),
        "else" if !is_name => Form::Else((!rest.is_empty()).then_some(rest)),
        "endif" if !is_name => Form::EndIf,
        "include" | "-include" | "sinclude" if !is_name => Form::Include {
            files: rest,
            optional: keyword != "include",
        },
        "vpath" if !is_name => Form::SearchPath(rest),
        _ => match assignment(text, code.clone()) {
            Some(assignment) => Form::Assign(assignment),
            None if keyword == "export" && !is_name => Form::Export(rest),
            None => return rule(text, code),
        },
    };
    (form, None)
}

fn first_word(text: &str, span: Span) -> (&str, Span) {
    let line = &text[span.clone()];
    let length = line.find([' ', '\t', '(', '\\', '"']).unwrap_or(line.len());
    (&line[..length], trim(text, span.start + length..span.end))
}

fn assignment(text: &str, mut code: Span) -> Option<Assignment> {
    let (mut exported, mut block) = (false, false);
    loop {
        let (keyword, rest) = first_word(text, code.clone());
        match keyword {
            _ if text[rest.clone()].starts_with(['=', ':', '+', '?']) => break,
            "export" => exported = true,
            "define" => block = true,
            "override" | "private" => {}
            _ => break,
        }
        code = rest;
    }
    let mark = outside_references(text, code.clone()).find(|(_, byte)| b"=:;".contains(byte));
    let (name_end, operator, value_start) = match mark {
        None if block => (code.end, b'=', code.end),
        Some((at, b'=')) if text[code.start..at].ends_with(['+', '?', '!']) => {
            (at - 1, text.as_bytes()[at - 1], at + 1)
        }
        Some((at, b'=')) => (at, b'=', at + 1),
        Some((at, b':')) => {
            let after = text[at..code.end]
                .trim_start_matches(':')
                .strip_prefix('=')?;
            (at, b':', code.end - after.len())
        }
        _ => return None,
    };
    let (name, value) = (
        trim(text, code.start..name_end),
        trim(text, value_start..code.end),
    );
    Some(Assignment {
        targets: None,
        name,
        operator,
        value,
        exported,
        block,
    })
}

fn rule(text: &str, code: Span) -> (Form, Option<usize>) {
    let find = |span: Span, mark: u8| {
        outside_references(text, span)
            .find(|&(_, byte)| byte == mark)
            .map(|(at, _)| at)
    };
    let Some(colon) = find(code.clone(), b':') else {
        return (Form::Other(code), None);
    };
    let targets = trim(text, code.start..colon);
    let start = code.end - text[colon..code.end].trim_start_matches(':').len();
    if let Some(assignment) = assignment(text, trim(text, start..code.end)).filter(|a| !a.block) {
        let targets = Some(targets);
        return (
            Form::Assign(Assignment {
                targets,
                ..assignment
            }),
            None,
        );
    }
    let semicolon = find(start..code.end, b';');
    let end = semicolon.unwrap_or(code.end);
    let second = find(start..end, b':');
    let form = Form::Rule {
        targets,
        pattern: second.map(|at| trim(text, start..at)),
        prerequisites: trim(text, second.map_or(start, |at| at + 1)..end),
    };
    (form, semicolon.map(|at| at + 1))
}

/// Whether the byte at an offset is white space or continues the line.
fn is_space(bytes: &[u8], at: usize) -> bool {
    bytes[at].is_ascii_whitespace()
        || (bytes[at] == b'\\' && matches!(bytes.get(at + 1), Some(b'\n' | b'\r')))
}

pub fn trim(text: &str, mut span: Span) -> Span {
    while !span.is_empty() && is_space(text.as_bytes(), span.start) {
        span.start += 1;
    }
    while !span.is_empty() && is_space(text.as_bytes(), span.end - 1) {
        span.end -= 1;
    }
    span
}

/// Where the reference that starts with the `$` at `at` ends.
pub fn reference_end(text: &str, at: usize, limit: usize) -> usize {
    let bytes = &text.as_bytes()[..limit];
    let (open, close) = match bytes.get(at + 1) {
        Some(b'(') => (b'(', b')'),
        Some(b'{') => (b'{', b'}'),
        Some(byte) if byte.is_ascii_graphic() => return at + 2,
        _ => return at + 1,
    };
    let mut depth = 0;
    for (index, &byte) in bytes.iter().enumerate().skip(at + 1) {
        depth += i32::from(byte == open) - i32::from(byte == close);
        if depth == 0 {
            return index + 1;
        }
    }
    at + 1
}

/// The bytes of a span with their offsets. A reference yields only its `$`.
pub fn outside_references(text: &str, span: Span) -> impl Iterator<Item = (usize, u8)> {
    let mut at = span.start;
    std::iter::from_fn(move || {
        let (here, byte) = (at, *text.as_bytes()[..span.end].get(at)?);
        at = if byte == b'$' {
            reference_end(text, at, span.end)
        } else {
            at + 1
        };
        Some((here, byte))
    })
}

/// Splits at white space outside references and quotes.
pub fn words(text: &str, span: Span) -> Vec<Span> {
    let mut words = Vec::new();
    let (mut start, mut quote) = (None, None);
    for (at, byte) in outside_references(text, span.clone()) {
        if quote.is_none() && is_space(text.as_bytes(), at) {
            words.extend(start.take().map(|start| start..at));
            continue;
        }
        start.get_or_insert(at);
        match quote {
            Some(open) if open == byte => quote = None,
            None if b"\"'".contains(&byte) && text[at + 1..span.end].contains(char::from(byte)) => {
                quote = Some(byte)
            }
            _ => {}
        }
    }
    words.extend(start.map(|start| start..span.end));
    words
}

/// The bracketed references that stand directly in a span.
pub fn references(text: &str, span: Span) -> impl Iterator<Item = Span> {
    let end = span.end;
    let dollars = outside_references(text, span).filter(|&(_, byte)| byte == b'$');
    let all = dollars.map(move |(at, _)| at..reference_end(text, at, end));
    all.filter(|reference| reference.len() > 2)
}

/// The function that a reference calls, and its arguments.
pub fn call(text: &str, reference: Span) -> Option<(&str, Vec<Span>)> {
    let inner = reference.start + 2..reference.end - 1;
    let length = text[inner.clone()].find(|c: char| !c.is_ascii_lowercase() && c != '-')?;
    let name = &text[inner.start..inner.start + length];
    if name.is_empty() || !is_space(text.as_bytes(), inner.start + length) {
        return None;
    }
    let start = trim(text, inner.start + length..inner.end).start;
    let count = match name {
        "call" | "and" | "or" => usize::MAX,
        "subst" | "patsubst" | "foreach" | "if" | "wordlist" => 3,
        "filter" | "filter-out" | "findstring" | "addprefix" | "addsuffix" | "word" | "join" => 2,
        _ => 1,
    };
    Some((name, arguments(text, start..inner.end, count)))
}

/// Splits at commas outside brackets, into at most `count` parts.
pub fn arguments(text: &str, span: Span, count: usize) -> Vec<Span> {
    let (mut parts, mut start, mut depth) = (Vec::new(), span.start, 0);
    for (at, byte) in outside_references(text, span.clone()) {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if byte == b',' && depth == 0 && parts.len() + 1 < count {
            parts.push(start..at);
            start = at + 1;
        }
    }
    parts.push(start..span.end);
    parts
}

/// The two sides of an `ifeq` or `ifneq`, or the name after `ifdef` or `ifndef`.
pub fn condition(text: &str, span: Span) -> (&str, Vec<Span>) {
    let (keyword, rest) = first_word(text, span);
    let line = &text[rest.clone()];
    let sides = match line.rfind(')').filter(|_| line.starts_with('(')) {
        Some(close) => arguments(text, rest.start + 1..rest.start + close, 2),
        None => words(text, rest),
    };
    (keyword, sides)
}

/// The names of the variables that a text refers to.
pub fn mentioned_variables(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        let rest = rest.strip_prefix(['(', '{'])?;
        let rest = rest.strip_prefix("call ").unwrap_or(rest).trim_start();
        rest.split([')', '}', ':', ',', ' ']).next()
    })
}
