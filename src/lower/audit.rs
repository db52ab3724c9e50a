//! A last look at a file's edits, for faults that would otherwise be silent.

use super::context::Context;
use crate::diagnostic::{Code, Severity};
use crate::sema::language::opens_launch;
use crate::syntax::Qualifiers;

/// Counts CUDA's keywords and launches against the edits.
pub fn check(cx: &mut Context) {
    let syntax = cx.syntax;
    let mut edits: Vec<_> = cx
        .out
        .edits
        .iter()
        .filter(|edit| !edit.range.is_empty())
        .collect();
    edits.sort_by_key(|edit| edit.range.start);
    let is_rewritten = |at: usize| {
        let earlier = &edits[..edits.partition_point(|edit| edit.range.start <= syntax.start(at))];
        earlier
            .iter()
            .rev()
            .any(|edit| edit.drops(syntax.start(at) + 1))
    };
    let is_reported = |at: usize| {
        let statement =
            syntax.span(syntax.statement_start(at)..syntax.rest_of_expression(at).end + 1);
        let mut errors = cx
            .out
            .diagnostics
            .iter()
            .filter(|it| it.severity != Severity::Warning);
        errors.any(|it| it.range.start < statement.end && statement.start < it.range.end)
    };
    let is_left = |&at: &usize| {
        let word = syntax.word(at);
        (!Qualifiers::of(word).is_empty() || word == "__forceinline__" || opens_launch(syntax, at))
            && !cx.view.truth(at).foreign
            && !cx.view.link().foreign
            && !cx.quoted.iter().any(|text| text.contains(&at))
            && !is_rewritten(at)
            && !is_reported(at)
    };
    let bodies = syntax.defines.iter().flat_map(|define| define.body.clone());
    let left: Vec<usize> = syntax.code.clone().chain(bodies).filter(is_left).collect();
    for at in left {
        let message = format!("`{}` could not be migrated here", syntax.word(at));
        cx.report(
            Code::UnreadConstruct,
            at..at + 1,
            message,
            "Write the construct out without macros.",
        );
    }
}
