//! Keeps the program's macros, and their parameters, from replacing a name that an edit brings in.
//! The macro or the parameter gets another name.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::Rewritten;
use crate::diagnostic::{Code, Diagnostic};
use crate::edit::{Edit, Part};
use crate::sema::{Found, Index, Inputs, View};
use crate::syntax::{Syntax, TokenKind, tokenize};

pub fn free_names(inputs: Inputs, index: &Index, files: &mut [Rewritten]) {
    let of_file = |(file, rewritten): (usize, &mut Rewritten)| {
        in_file(&View::new(inputs, index, file), rewritten)
    };
    let clashes: BTreeSet<(usize, String)> = files
        .par_iter_mut()
        .enumerate()
        .flat_map_iter(of_file)
        .collect();
    let mut renamed = BTreeSet::new();
    for (home, name) in &clashes {
        let is_taken = |new: &String| {
            index
                .related(*home)
                .iter()
                .any(|&it| inputs.facts[it].mentions(new))
        };
        let new = std::iter::successors(Some(format!("{name}_")), |it| Some(format!("{it}x")))
            .find(|it| !is_taken(it));
        for &file in index
            .related(*home)
            .iter()
            .filter(|&&it| inputs.facts[it].mentions(name) && renamed.insert((it, name)))
        {
            let (view, syntax) = (View::new(inputs, index, file), &inputs.facts[file].syntax);
            let start = |it: Found| {
                if it.file == file {
                    syntax.start(it.token)
                } else {
                    0
                }
            };
            let from = view.all_macros(name).map(start).min().unwrap_or(usize::MAX);
            let uses = (0..syntax.token_count()).filter(|&at| {
                syntax.is(at, name) && (syntax.start(at) >= from || !syntax.code.contains(&at))
            });
            rename(
                syntax,
                uses,
                new.as_deref().unwrap_or(name),
                &mut files[file].edits,
            );
        }
    }
}

/// The qualified names and members in an edit's own text. Other new names are chosen to be free.
fn new_names(edit: &Edit) -> Vec<String> {
    let mut names = Vec::new();
    for part in &edit.parts {
        let Part::Text(text) = part else { continue };
        let tokens = tokenize(text);
        let word = |at: usize| {
            String::from_utf8_lossy(
                &text[tokens.all[at].start as usize..tokens.all[at].end as usize],
            )
        };
        let is_ours = |&at: &usize| {
            tokens.all[at].kind == TokenKind::Word
                && (matches!(&*word(at - 1), "::" | ".") || word(at + 1) == "::")
        };
        names.extend(
            tokens
                .code
                .clone()
                .filter(is_ours)
                .map(|at| word(at).into_owned()),
        );
    }
    names
}

/// Renames the parameters that clash. Returns the macros that do, each with a file that defines it.
fn in_file(view: &View, rewritten: &mut Rewritten) -> Vec<(usize, String)> {
    let (syntax, mut macros) = (view.syntax, Vec::new());
    let mut parameters: BTreeMap<usize, &crate::syntax::Define> = BTreeMap::new();
    for edit in &rewritten.edits {
        let after = syntax
            .defines
            .partition_point(|it| syntax.start(it.name) <= edit.range.start);
        let define = syntax.defines[..after]
            .last()
            .filter(|it| edit.range.start < syntax.directives[it.directive].bytes.end);
        for name in new_names(edit) {
            let own = define.and_then(|it| {
                Some((
                    *it.parameters
                        .as_ref()?
                        .iter()
                        .find(|&&at| syntax.is(at, &name))?,
                    it,
                ))
            });
            parameters.extend(own);
            let replaces = |found: &Found| {
                found.define().is_some_and(|it| it.parameters.is_none())
                    && !found.syntax.mentions(found.body(), &[&name])
                    && (found.file != view.file
                        || define.is_some()
                        || found.syntax.start(found.token) < edit.range.start)
            };
            match view.build_define(&name) {
                Some(_)
                    if !rewritten
                        .diagnostics
                        .iter()
                        .any(|it| it.message.contains(&format!("`{name}` would"))) =>
                {
                    let message = format!(
                        "the build's macro `{name}` would replace a name in the migrated code"
                    );
                    rewritten.diagnostics.push(Diagnostic::new(
                        Code::UnreadConstruct,
                        edit.range.clone(),
                        message,
                        "Rename the macro.",
                    ));
                }
                _ if view.index.has_macro(&name) => macros.extend(
                    view.macros(&name)
                        .find(replaces)
                        .map(|it| (it.file, name.clone())),
                ),
                _ => {}
            }
        }
    }
    for (parameter, define) in parameters {
        let (name, tokens) = (syntax.word(parameter), define.name + 1..define.body.end);
        let is_free = |new: &String| !syntax.mentions(tokens.clone(), &[new]);
        let new = std::iter::successors(Some(format!("{name}_")), |it| Some(format!("{it}x")))
            .find(is_free);
        rename(
            syntax,
            tokens.clone().filter(|&at| syntax.is(at, name)),
            new.as_deref().unwrap_or(name),
            &mut rewritten.edits,
        );
    }
    macros
}

fn rename(syntax: &Syntax, tokens: impl Iterator<Item = usize>, name: &str, edits: &mut Vec<Edit>) {
    let is_kept = |&at: &usize| !edits.iter().any(|it| it.drops(syntax.start(at) + 1));
    let renames: Vec<Edit> = tokens
        .filter(is_kept)
        .map(|at| Edit::replace(syntax.span(at..at + 1), name))
        .collect();
    edits.extend(renames);
}
