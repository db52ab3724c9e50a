//! Includes, and the toolkit's macros in conditions and in code.

use std::path::PathBuf;

use super::context::Context;
use super::{hip, one_pass, stand_in};
use crate::diagnostic::Code;
use crate::edit::Edit;
use crate::rules::Macro;
use crate::source::Kind;
use crate::syntax::Include;

/// Makes includes follow renamed files. `renamed` has each file's new path.
pub fn follow_renames(cx: &mut Context, renamed: &[PathBuf]) {
    let inputs = cx.view.inputs;
    for (include, target) in cx.syntax.includes.iter().zip(&inputs.targets[cx.view.file]) {
        let Some(target) = *target else { continue };
        let (old, new) = (&inputs.project.files[target].path, &renamed[target]);
        let end = cx.syntax.end(include.token) - 1;
        // Only the ending changes, and the bytes before it may be in any encoding.
        if let (Some(stem), Some(name), Some(dot)) =
            (old.file_stem(), new.file_name(), include.path.rfind('.'))
            && old != new
        {
            let ending = &name.as_encoded_bytes()[stem.len()..];
            cx.out
                .edits
                .push(Edit::replace(end - (include.path.len() - dot)..end, ending));
        }
        let start = cx.syntax.start(include.token);
        for (at, _) in cx.syntax.word(include.token).match_indices('\\') {
            cx.out
                .edits
                .push(Edit::replace(start + at..start + at + 1, "/"));
        }
    }
}

pub fn rewrite_includes(cx: &mut Context) {
    let targets = &cx.view.inputs.targets[cx.view.file];
    for (include, target) in cx.syntax.includes.iter().zip(targets) {
        if target.is_none() && !cx.view.truth(include.token).foreign && !cx.view.link().foreign {
            rewrite_include(cx, include);
        }
    }
}

fn rewrite_include(cx: &mut Context, include: &Include) {
    let (syntax, token) = (cx.syntax, include.token);
    let Some((entry, matched)) = cx.rules.header(&include.path) else {
        if include.path.ends_with(".cu") || include.path.ends_with(".cuh") {
            let help = "Pass a `--root` that holds it, and its folder with `-I`.";
            cx.report(
                Code::MissingInclude,
                token..token + 1,
                format!("`{}` was not found", include.path),
                help,
            );
        }
        return;
    };
    let (rules, rule) = (cx.rules, &entry.rule);
    let c_header = rules
        .c_header(entry.family)
        .filter(|_| cx.view.truth(token).in_c);
    if let Some(code) = rule.code {
        let message = format!("`{}` has no portable counterpart", include.path);
        cx.report(
            code,
            token..token + 1,
            message,
            rule.help.as_deref().unwrap_or(code.summary()),
        );
    }
    let Some(headers) = &rule.to else { return };
    let mut lines = Vec::new();
    for header in headers.iter().map(|header| header.replace('*', matched)) {
        match cx.rules.support_file(&header) {
            Some(_) => cx.need(token, c_header.unwrap_or(&header)),
            None if hip::comes_first(cx, &header) => {}
            None => lines.push(format!("<{header}>")),
        }
    }
    let is_lacking = |header: &&String| {
        c_header.is_some() && syntax.includes.iter().all(|it| it.path != **header)
    };
    lines.extend(rule.c.iter().filter(is_lacking).map(|it| format!("<{it}>")));
    stand_in::bring_in(cx, token);
    let bytes = syntax.directives[include.directive].bytes.clone();
    if !lines.is_empty() || !bytes.contains(&syntax.start(token)) {
        let separator = format!("{}#include ", syntax.newline(syntax.end(token)));
        return cx.replace(
            token..token + 1,
            &if lines.is_empty() {
                "<stddef.h>".to_owned()
            } else {
                lines.join(&separator)
            },
        );
    }
    let comment = syntax.text[syntax.end(token)..bytes.end].trim_start();
    let line_start = syntax.line_start(bytes.start);
    let is_alone =
        comment.is_empty() && line_start + syntax.indent(bytes.start).len() == bytes.start;
    cx.out.edits.push(Edit::delete(
        if is_alone { line_start } else { bytes.start }..bytes.end - comment.len(),
    ));
}

pub fn rewrite_macros(cx: &mut Context) {
    let (syntax, replaced) = (cx.syntax, one_pass::rewrite(cx));
    let is_ours = |parent: usize| !cx.view.link().truths[parent].foreign && !cx.view.link().foreign;
    let branches: Vec<_> = syntax.branches[1..]
        .iter()
        .filter(|it| !it.is_guard && is_ours(it.parent))
        .collect();
    for tokens in branches
        .into_iter()
        .map(|branch| &syntax.directives[branch.directive].tokens)
    {
        for at in tokens.start + 2..tokens.end {
            let word = syntax.word(at);
            match cx.rules.macros.get(word) {
                _ if replaced.contains(&at) => {}
                Some(entry) => rewrite_macro(cx, at, &entry.rule),
                None if word.starts_with("__CUDA")
                    && word.ends_with("__")
                    && !cx.view.is_declared_nearby(word) =>
                {
                    let help = "Check that the branch which is now taken is the one you want.";
                    cx.report(
                        Code::Differs,
                        at..at + 1,
                        format!("`{word}` is no longer defined"),
                        help,
                    );
                }
                None => {}
            }
        }
    }
    cx.each_open(|cx, at| {
        if let Some(entry) = cx
            .rules
            .macros
            .get(syntax.word(at))
            .filter(|_| !cx.is_local(at))
        {
            rewrite_macro(cx, at, &entry.rule);
            cx.close(at..at + 1);
        }
    });
}

fn rewrite_macro(cx: &mut Context, at: usize, rule: &Macro) {
    let syntax = cx.syntax;
    let keyword = syntax.word(at - 1 - usize::from(syntax.is(at - 1, "(")));
    let is_tested = matches!(
        keyword,
        "defined" | "ifdef" | "ifndef" | "elifdef" | "elifndef"
    );
    // A program that defines the macro itself goes on doing so.
    let is_own = cx
        .view
        .macros(syntax.word(at))
        .any(|it| cx.view.truth_of(&it).certain);
    let files = &cx.view.inputs.project.files;
    let is_mixed = cx
        .view
        .units()
        .any(|unit| unit.language != Kind::Cuda && files[unit.file].kind != Kind::Header);
    // A macro that nvcc lacks and the new compiler has is renamed only in code that was nvcc's.
    let is_migrated = || {
        cx.view.visible_facts().any(|it| {
            it.syntax
                .includes
                .iter()
                .any(|it| it.path.starts_with("cuport/"))
        })
    };
    if rule.value.is_none() && (is_mixed && !cx.view.compiled_as(Kind::Cuda) || is_migrated()) {
        return;
    }
    let name = match (&rule.mixed, &rule.defined, &rule.to) {
        _ if is_own => return,
        // A device pass's macro is a header's to define, once the source has said what it is.
        (Some(mixed), ..) if is_mixed && rule.device => {
            cx.out.markers.insert("CUPORT_DEVICE_SOURCE".to_owned());
            cx.need_all(at, &rule.include);
            mixed
        }
        (Some(mixed), ..) if is_mixed => {
            cx.out.markers.insert(mixed.clone());
            mixed
        }
        (_, Some(defined), _) if is_tested => defined,
        (.., Some(to)) => {
            // A source that never included the toolkit must not see its version now.
            if rule.guard.is_empty()
                || cx.view.compiled_as(Kind::Cuda)
                || cx.view.includes_any(&rule.guard)
            {
                cx.need_all(at, &rule.include);
            }
            to
        }
        _ => return,
    };
    cx.replace(at..at + 1, name);
}
