//! Finds the CUDA name under a cursor.

use std::ops::Range;

use super::context::Context;
use super::editor::Planned;
use super::owner::Owner;
use crate::sema::language::opens_launch;
use crate::sema::{Model, View};

/// The CUDA name, header or macro at a byte offset, as the rules spell it, and its bytes.
pub fn name_at(model: &Model, view: &View, offset: usize) -> Option<(String, Range<usize>)> {
    let planned = Planned::default();
    let (cx, syntax) = (Context::new(model, view, &planned), view.syntax);
    let token = (0..syntax.token_count())
        .find(|&at| (syntax.start(at)..syntax.end(at)).contains(&offset))?;
    let (word, bytes) = (syntax.word(token), syntax.span(token..token + 1));
    if let Some(include) = syntax
        .includes
        .iter()
        .find(|include| include.token == token)
    {
        return cx
            .rules
            .header(&include.path)
            .map(|_| (include.path.clone(), bytes));
    }
    let mut launch = token.saturating_sub(1)..=token;
    if let Some(at) = launch.find(|&at| opens_launch(syntax, at)) {
        return Some(("<<<".to_owned(), syntax.span(at..at + 2)));
    }
    let first = (1..=token)
        .rev()
        .step_by(2)
        .find(|&at| !cx.is_qualified(at))?;
    let is_own =
        first == token && (syntax.is_member(token) || cx.owner(token, None) == Owner::Program);
    match cx
        .meaning(first)
        .filter(|meaning| meaning.tokens.contains(&token))
    {
        _ if is_own => None,
        Some(meaning) => Some((meaning.key, syntax.span(meaning.tokens))),
        None => {
            let is_cuda = cx.rules.describe(word).is_some();
            is_cuda.then(|| (word.to_owned(), bytes))
        }
    }
}
