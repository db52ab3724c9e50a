//! Chooses the tokens that are parsed. Where the settings leave an `#if` open, all its branches
//! are, unless they are parts of one statement.

use crate::sema::View;
use crate::syntax::Syntax;

/// A table of more tokens than this, with no name in it, is read as empty.
const TABLE: usize = 64;

/// For each branch, whether it is parsed.
pub fn branches(view: &View) -> Vec<bool> {
    let (syntax, truths) = (view.syntax, &view.link().truths);
    let count = syntax.branches.len();
    // By the first branch of each chain.
    let mut chosen: Vec<Option<usize>> = vec![None; count];
    let mut is_split = vec![false; count];
    for (index, branch) in syntax.branches.iter().enumerate() {
        if truths[index].live {
            is_split[branch.first] |= index > 0 && !is_whole(syntax, index);
            let is_better = |it: usize| truths[index].on_device && !truths[it].on_device;
            if chosen[branch.first].is_none_or(is_better) {
                chosen[branch.first] = Some(index);
            }
        }
    }
    let mut selected = vec![true; count];
    for (index, branch) in syntax.branches.iter().enumerate().skip(1) {
        selected[index] = selected[branch.parent]
            && truths[index].live
            && (!is_split[branch.first] || chosen[branch.first] == Some(index));
    }
    selected
}

/// Whether a branch holds whole statements or declarations.
fn is_whole(syntax: &Syntax, branch: usize) -> bool {
    let bytes = &syntax.branches[branch].bytes;
    let tokens = syntax.token_at(bytes.start)..syntax.token_at(bytes.end);
    let is_stray = |at: usize| match syntax.word(at) {
        "{" | "(" => syntax.skip(at) > tokens.end,
        word => matches!(word, "}" | ")"),
    };
    let starts = matches!(syntax.word(tokens.start - 1), ";" | "{" | "}" | "");
    let is_macro = || {
        let last = syntax.opener(tokens.end - 1).unwrap_or(tokens.end) - 1;
        let name = syntax.is_macro_name(last) && last >= tokens.start;
        name && starts && matches!(syntax.word(last - 1), ";" | "{" | "}" | ")" | "")
    };
    tokens.is_empty()
        || (!syntax.outermost(tokens.clone()).any(is_stray)
            && (matches!(syntax.word(tokens.end - 1), ";" | "}") || is_macro()))
}

/// The file that an `#include` brings in among a function's statements, by the token of its path.
pub fn fragment(view: &View, token: usize) -> Option<usize> {
    let syntax = view.syntax;
    let index = syntax
        .includes
        .binary_search_by_key(&token, |it| it.token)
        .ok()?;
    let next = syntax.token_at(syntax.start(token));
    let starts_statement = match syntax.word(next - 1) {
        "{" => !matches!(syntax.word(next - 2), "=" | "]" | "," | "{"),
        word => matches!(word, ";" | "}" | ":" | ")" | "else"),
    };
    view.inputs.targets[view.file][index]
        .filter(|_| starts_statement && syntax.body_around(next).is_some())
}

/// The code tokens of the `wanted` branches, each with whether the device pass compiles it. The
/// path of an `#include` stands for its [`fragment`].
pub fn tokens(view: &View, wanted: &dyn Fn(usize) -> bool) -> Vec<(u32, bool)> {
    let (syntax, mut tokens) = (view.syntax, Vec::new());
    let truths = &view.link().truths;
    // Without a device pass, a header's functions may still be called from one that has.
    let is_on_device = |branch: usize| truths[branch].on_device || !truths[0].on_device;
    for (run, branch) in syntax.runs().filter(|&(_, branch)| wanted(branch)) {
        let on_device = is_on_device(branch);
        let mut at = run.start;
        while at < run.end {
            // In a template for a source, `@NAME@` stands for a name or a value.
            if !syntax.is(at, "@") {
                tokens.push((at as u32, on_device));
            }
            let close = syntax
                .closer(at)
                .filter(|&it| at + TABLE < it && it < run.end);
            let is_table = |&close: &usize| {
                syntax.is(at, "{")
                    && !view.inputs.project.settings.one_configuration
                    && syntax.is(at - 1, "=")
                    && !(at..close).any(|it| syntax.is_word(it))
            };
            at = close.filter(is_table).unwrap_or(at + 1);
        }
    }
    for path in syntax.includes.iter().map(|it| it.token) {
        let branch = syntax.branch_of(path);
        if wanted(branch) && fragment(view, path).is_some() {
            let at = tokens.partition_point(|it| syntax.start(it.0 as usize) < syntax.start(path));
            tokens.insert(at, (path as u32, is_on_device(branch)));
        }
    }
    tokens
}
