//! Turns a file's tokens into the words that a compiler would see, with a way back to the written
//! bytes. Includes are not followed: a file is expanded once, with the macros that it sees.

mod choice;
pub(super) mod condition;
mod expand;
mod origin;
mod select;

pub use origin::{Origins, Paste, Place, Spot, Usage};

use super::View;
use crate::syntax::ast::Words;

/// Keeps the words that `##` makes.
pub type Pasted = lasso::ThreadedRodeo;

/// What the uses of macros in one file show about written tokens, in that file or the macro's.
#[derive(Debug, Default)]
pub struct Survey {
    pub usage: rustc_hash::FxHashMap<Place, Usage>,
    /// By the first token of the run of `##`.
    pub pastes: std::collections::BTreeSet<(Place, Paste)>,
}

pub fn expand<'a>(view: &View<'a>, pasted: &'a Pasted) -> (Words<'a>, Origins, Survey) {
    let selected = select::branches(view);
    let (syntax, mut survey) = (view.syntax, Survey::default());
    let mut expander = expand::Expander::new(view, pasted, &mut survey);
    let words = expander.run(&select::tokens(view, &|branch| selected[branch]));
    let origins = expander.take_origins();

    // Names are migrated in the other branches too, and under a macro's other definitions.
    if expander.take_other_definitions() {
        expander.run(&select::tokens(view, &|branch| selected[branch]));
    }
    let truths = &view.link().truths;
    let is_left = |branch: usize| !selected[branch] && !truths[branch].foreign;
    if (0..syntax.branches.len()).any(is_left) {
        expander.run(&select::tokens(view, &is_left));
    }
    (Words::new(words), origins, survey)
}
