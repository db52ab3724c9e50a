//! The words that differ between two texts.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use similar::{Algorithm, DiffTag};

/// Longer texts are not compared, since the time can grow with the square of the length.
const LIMIT: usize = 8_000;

/// The byte ranges that changed, in `old` and in `new`.
pub fn changed(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)[0-9A-Za-z_]+| +|.").unwrap());
    let mut marks = [Vec::<Range<usize>>::new(), Vec::new()];
    if old.len() + new.len() > LIMIT || old.is_empty() || new.is_empty() {
        return marks;
    }
    let words = [old, new].map(|text| Vec::from_iter(WORD.find_iter(text)));
    let [before, after] = [0, 1].map(|at| Vec::from_iter(words[at].iter().map(|w| w.as_str())));
    for change in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        let (tag, from, to) = change.as_tag_tuple();
        for ((span, words), marks) in [from, to].into_iter().zip(&words).zip(&mut marks) {
            if tag == DiffTag::Equal || span.is_empty() {
                continue;
            }
            let range = words[span.start].start()..words[span.end - 1].end();
            match marks.last_mut() {
                // One sign in common, such as a dot, does not part two changes.
                Some(last) if range.start - last.end <= 1 => last.end = range.end,
                _ => marks.push(range),
            }
        }
    }
    marks
}
