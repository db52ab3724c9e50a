//! A last look at a file's edits, for faults that would otherwise be silent.

use rustc_hash::FxHashSet;

use super::context::Context;
use crate::diagnostic::{Code, Severity};
use crate::edit::Part;
use crate::index::Qualifiers;
use crate::index::language::opens_launch;

pub fn check(cx: &mut Context) {
    keywords_are_gone(cx);
    new_names_are_free(cx);
}

/// Counts CUDA's keywords and launches against the edits.
fn keywords_are_gone(cx: &mut Context) {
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

/// A macro of the program's would replace a name that an edit brings in.
fn new_names_are_free(cx: &mut Context) {
    let mut seen = FxHashSet::default();
    let mut clashes = Vec::new();
    for edit in &cx.out.edits {
        for part in &edit.parts {
            let Part::Text(text) = part else { continue };
            for name in String::from_utf8_lossy(text).split("::").skip(1) {
                let name = name
                    .split(|it: char| !it.is_alphanumeric() && it != '_')
                    .next()
                    .unwrap_or(name);
                let is_earlier = |found: &crate::index::Found| {
                    found.define().is_some_and(|it| it.parameters.is_none())
                        && !found.syntax.mentions(found.body(), &[name])
                        && (found.file != cx.view.file
                            || found.syntax.start(found.token) < edit.range.start)
                };
                if cx.view.macros(name).any(|it| is_earlier(&it)) && seen.insert(name.to_owned()) {
                    clashes.push((cx.syntax.token_at(edit.range.start), name.to_owned()));
                }
            }
        }
    }
    for (at, name) in clashes {
        let message =
            format!("the program's macro `{name}` would replace a name in the migrated code");
        cx.report(
            Code::UnreadConstruct,
            at..at + 1,
            message,
            "Rename the macro.",
        );
    }
}
