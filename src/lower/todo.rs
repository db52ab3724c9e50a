//! The `TODO(cuport CODE)` comment that an error leaves above its line.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use crate::diagnostic::{Diagnostic, Severity};
use crate::edit::Edit;
use crate::syntax::Syntax;

/// The comments for a source, which must go before its other `edits`.
pub fn in_source(syntax: &Syntax, diagnostics: &[Diagnostic], edits: &[Edit]) -> Vec<Edit> {
    let line_of = |offset: usize| {
        let after = syntax
            .directives
            .partition_point(|it| it.bytes.start <= offset);
        let first = match syntax.directives[..after]
            .last()
            .filter(|it| offset < it.bytes.end)
        {
            Some(directive) => directive.bytes.start,
            None => {
                let token = syntax.token_at(offset);
                let first = (1..=token).rfind(|&at| at == 1 || !syntax.same_line(at - 1, at));
                syntax.start(first.unwrap_or(token))
            }
        };
        let start = syntax.line_start(first);
        if start + syntax.indent(first).len() == first {
            start
        } else {
            first
        }
    };
    comments(syntax.text.as_bytes(), "//", diagnostics, edits, &line_of)
}

/// The comments for a Make or CMake file, which must go before its other `edits`.
pub fn in_build_file(text: &[u8], diagnostics: &[Diagnostic], edits: &[Edit]) -> Vec<Edit> {
    let line_of = |offset: usize| {
        let is_start = |&end: &usize| !text[..end].trim_end_with(|it| it == '\r').ends_with(b"\\");

        memchr::memrchr_iter(b'\n', &text[..offset])
            .find(is_start)
            .map_or(crate::source::bom_length(text), |end| end + 1)
    };
    comments(text, "#", diagnostics, edits, &line_of)
}

/// `line_of` gives the place of the comment for an offset.
pub fn comments(
    text: &[u8],
    marker: &str,
    diagnostics: &[Diagnostic],
    edits: &[Edit],
    line_of: &dyn Fn(usize) -> usize,
) -> Vec<Edit> {
    let mut seen = BTreeSet::new();
    let mut comments = Vec::new();
    for diagnostic in diagnostics
        .iter()
        .filter(|it| it.severity == Severity::Error)
    {
        let mut at = line_of(diagnostic.range.start);
        while let Some(edit) = edits.iter().find(|edit| edit.drops(at)) {
            at = line_of(edit.range.start).min(edit.range.start);
        }
        let message = diagnostic.message.replace(['\n', '\r', '\\'], " ");
        let label = format!("TODO(cuport {})", diagnostic.code.name());
        let mut above = text[..at]
            .lines()
            .rev()
            .take_while(|line| line.contains_str("TODO(cuport "));
        if above.any(|line| line.contains_str(&label)) || !seen.insert((at, diagnostic.code)) {
            continue;
        }
        // In a Makefile, a comment after a tab would be part of a recipe.
        let indent = text[at..]
            .iter()
            .take_while(|&&byte| byte == b' ' || (byte == b'\t' && marker != "#"));
        let newline = crate::source::line_end(text, at);
        let comment = format!("{marker} {label}: {message}{newline}");
        comments.push(Edit::insert(
            at,
            [&text[at..at + indent.count()], comment.as_bytes()].concat(),
        ));
    }
    comments
}
