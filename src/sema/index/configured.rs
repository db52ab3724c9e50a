//! What a condition's macro is when one configuration is compiled, and no other need be kept.

use super::{Found, Truth, View};
use crate::sema::preprocess::condition::{Known, number};

/// How many macros a value may be passed through.
const STEPS: usize = 8;

/// A macro that neither the project nor the settings define is undefined.
pub(super) fn known(view: &View, name: &str, token: usize, earlier: &[Vec<Truth>]) -> Known {
    within(view, name, token, earlier, STEPS)
}

fn within(view: &View, name: &str, token: usize, earlier: &[Vec<Truth>], steps: usize) -> Known {
    let truth = |it: &Found| Some(earlier.get(it.file)?[it.syntax.branch_of(it.token)]);
    let is_later = |it: &Found| it.file == view.file && it.token > token;
    let (later, mut all): (Vec<Found>, _) = view.all_macros(name).partition(is_later);
    all.retain(|it| truth(it).is_none_or(|it| it.live));
    let undefines = |it: &crate::syntax::Syntax| it.undefs.iter().any(|&at| it.is(at, name));
    let [only] = all[..] else {
        return if all.is_empty() {
            Known::Undefined
        } else {
            Known::Unknown
        };
    };
    // Of two files that each give a default, the order of includes picks one.
    let branch = only.syntax.branch_of(only.token);
    let is_race = only.file != view.file
        && !later.is_empty()
        && branch != 0
        && !only.syntax.branches[branch].is_guard;
    if is_race
        || !truth(&only).is_some_and(|it| it.certain)
        || view.syntaxes_with(name).any(undefines)
    {
        return Known::Unknown;
    }
    let words: Vec<&str> = only.body().map(|at| only.syntax.word(at)).collect();
    Known::Defined(match words[..] {
        ["true"] => Some(1),
        ["false"] => Some(0),
        [word] | ["(", word, ")"] => number(word).or_else(|| {
            let inner = || within(view, word, token, earlier, steps - 1);
            match view.build_define(word) {
                Some(value) => number(value),
                None if steps > 0
                    && let Known::Defined(value) = inner() =>
                {
                    value
                }
                None => None,
            }
        }),
        _ => None,
    })
}
