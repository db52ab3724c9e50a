//! Names such as `float4`, which a file brings in once by a `using` line and then writes unqualified.

use std::collections::BTreeSet;
use std::ops::Range;

use super::context::Context;
use super::editor::Planned;
use super::header::is_between_declarations;
use crate::sema::Model;
use crate::syntax::Syntax;

/// Marks the files that are included inside a declaration, where a `using` line may not stand.
pub fn plan(model: &Model, files: &mut [Planned]) {
    let inputs = model.inputs;
    let included = |file: usize, is_wanted: fn(&Syntax, usize) -> bool| {
        let syntax = &inputs.facts[file].syntax;
        let includes = syntax.includes.iter().zip(&inputs.targets[file]);
        includes.filter_map(move |(it, target)| {
            target.filter(|_| is_wanted(syntax, syntax.start(it.token)))
        })
    };
    let is_inside = |syntax: &Syntax, offset: usize| !is_between_declarations(syntax, offset);
    let read = (0..files.len()).filter(|&it| model.has_read(it));
    let mut pending = Vec::from_iter(read.flat_map(|it| included(it, is_inside)));
    while let Some(file) = pending.pop() {
        if !std::mem::replace(&mut files[file].is_fragment, true) {
            pending.extend(included(file, |_, _| true));
        }
    }
}

/// Writes the uses that the rules for names have set aside, by their new names.
pub fn rewrite(cx: &mut Context) {
    for (to, uses) in std::mem::take(&mut cx.imports) {
        let (syntax, name) = (cx.syntax, to.rsplit("::").next().unwrap_or(to));
        let is_renamed = |it: &Range<usize>| !syntax.is(it.end - 1, name);
        // The line stands at the top of the file, so the header must be needed there anyway.
        let is_at_top = |it: &Range<usize>| {
            let branch = syntax.branch_of(it.start);
            branch == 0 || syntax.branches[branch].is_guard
        };
        let is_imported = !cx.planned.is_fragment
            && uses.iter().any(is_at_top)
            && !cx.view.is_global_nearby(name)
            && (!uses.iter().any(is_renamed) || !is_taken(cx, name, &uses));
        if is_imported {
            cx.out.usings.insert(format!("using {to};"));
        }
        for tokens in uses {
            // A new word in a macro's body could meet a variable of that name where it is used.
            let is_safe = !is_renamed(&tokens) || syntax.code.contains(&tokens.start);
            let text = if is_imported && is_safe { name } else { to };
            if tokens.len() > 1 || !syntax.is(tokens.start, text) {
                cx.replace(tokens, text);
            }
        }
    }
}

/// Whether the program has a meaning of its own for a word that some uses would newly spell.
fn is_taken(cx: &Context, name: &str, uses: &[Range<usize>]) -> bool {
    let known = BTreeSet::from_iter(uses.iter().map(|it| it.end - 1));
    let is_other = |at: usize| cx.syntax.is(at, name) && !known.contains(&at);
    match cx.rules.active(name) {
        Some(_) => (0..cx.syntax.token_count()).any(is_other),
        None => (cx.model.index.related(cx.view.file).iter())
            .any(|&it| cx.view.inputs.facts[it].mentions(name)),
    }
}
