//! Puts back the comments that stood inside replaced text.

use std::cell::LazyCell;
use std::ops::Range;

use crate::edit::{Edit, Part};
use crate::syntax::Syntax;

/// Adds to each of `edits` the comments that it would drop from `text`.
pub fn keep(text: &[u8], syntax: &Syntax, edits: &mut [Edit]) {
    let comments = LazyCell::new(|| syntax.comments(text));
    for edit in edits {
        if !text[edit.range.clone()].contains(&b'/') {
            continue;
        }
        let Range { start, end } = edit.range;
        let later = &comments[comments.partition_point(|comment| comment.start < start)..];
        for comment in later.iter().take_while(|comment| comment.end <= end) {
            if edit.drops(comment.start + 1) {
                put_back(text, comment.clone(), edit);
            }
        }
    }
}

/// A comment stays beside the kept text that it followed or preceded, or else goes last.
fn put_back(text: &[u8], comment: Range<usize>, edit: &mut Edit) {
    let is_to_line_end = text[comment.clone()].starts_with(b"//");
    let kept = |wanted: &dyn Fn(&Range<usize>) -> bool| {
        let is_wanted = |part: &Part| matches!(part, Part::Keep(range) if wanted(range));
        edit.parts.iter().position(is_wanted)
    };
    let code_end = text[..comment.start].trim_ascii_end().len();
    let followed = kept(&|range| range.end == code_end && !is_to_line_end);
    let preceded = kept(&|range| range.start >= comment.end).filter(|_| followed.is_none());
    let at = followed
        .map(|index| index + 1)
        .or(preceded)
        .unwrap_or(edit.parts.len());

    let rest = &text[comment.end..];
    let blanks = &rest[..rest.len() - rest.trim_ascii_start().len()];
    let has_line_end = is_to_line_end && comment.end < edit.range.end;
    let is_spaced = edit.parts[..at].last().is_some_and(|before| {
        matches!(before, Part::Text(before) if before.last().is_some_and(|it| b" (\n".contains(it)))
    });
    let before: &[u8] = if is_spaced { b"" } else { b" " };
    let after: &[u8] = match preceded {
        _ if has_line_end => blanks,
        Some(_) => b" ",
        None => b"",
    };
    edit.parts.insert(
        at,
        Part::Text(bstr::concat([before, &text[comment], after])),
    );
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    #[test]
    fn comments_stay_beside_their_arguments() {
        let text = "f(a /* 1 */, // 2\r\n  b, \"//\" /* 3 */);";
        let at = |word: &str| text.find(word).unwrap();
        let (a, b) = (
            Part::Keep(at("a")..at("a") + 1),
            Part::Keep(at("b")..at("b") + 1),
        );
        let mut edits = [Edit {
            range: 0..at(";"),
            parts: vec!["g(".into(), a, ", ".into(), b, ")".into()],
        }];
        keep(
            text.as_bytes(),
            &Syntax::new(text.as_bytes()).unwrap(),
            &mut edits,
        );
        let output = crate::edit::compose(text.as_bytes(), &edits).unwrap().text;
        assert_eq!(output.as_bstr(), "g(a /* 1 */, // 2\r\n  b) /* 3 */;");
    }
}
