//! A file and its migration, line beside line.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;
use serde::Serialize;

use crate::edit::Composed;
use crate::output::words;
use crate::source::without_bom;

type Line<'a> = Cow<'a, str>;

#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Row<'a> {
    Same(Line<'a>),
    /// Both sides, then the starts and ends of the changed words in each, in UTF-16 units.
    Changed(Option<Line<'a>>, Option<Line<'a>>, Vec<usize>, Vec<usize>),
}

pub fn rows<'a>(old: &'a [u8], output: Option<&'a Composed>) -> Vec<Row<'a>> {
    let text = |line: &'a [u8]| {
        without_bom(line)
            .lines()
            .next()
            .unwrap_or(&[])
            .to_str_lossy()
    };
    let Some(output) = output else {
        return old.lines().map(|line| Row::Same(text(line))).collect();
    };
    let mut new = output.text.lines().zip(&output.origins).peekable();
    let mut rows = Vec::new();
    let mut end = 0;
    for line in old.lines_with_terminator() {
        end += line.len();
        let stems = std::iter::from_fn(|| new.next_if(|(_, origin)| **origin < end));
        let stems: Vec<Line> = stems.map(|(line, _)| text(line)).collect();
        let line = text(line);
        let partner = (0..stems.len()).max_by_key(|&at| likeness(&line, &stems[at]));
        if partner.is_none() {
            rows.push(Row::Changed(Some(line.clone()), None, vec![], vec![]));
        }
        for (at, stem) in stems.into_iter().enumerate() {
            rows.push(match Some(at) == partner {
                true => pair(line.clone(), stem),
                false => Row::Changed(None, Some(stem), vec![], vec![]),
            });
        }
    }
    rows.extend(new.map(|(line, _)| Row::Changed(None, Some(text(line)), vec![], vec![])));
    rows
}

/// How much of their starts and ends two lines share.
fn likeness(old: &str, new: &str) -> (bool, usize) {
    let same = |pair: &(u8, u8)| pair.0 == pair.1;
    let start = old.bytes().zip(new.bytes()).take_while(same);
    let end = old.bytes().rev().zip(new.bytes().rev()).take_while(same);
    (old == new, start.count() + end.count())
}

fn pair<'a>(old: Line<'a>, new: Line<'a>) -> Row<'a> {
    if old == new {
        return Row::Same(old);
    }
    let units = |text: &str, marks: Vec<Range<usize>>| {
        let offsets = marks.into_iter().flat_map(|mark| [mark.start, mark.end]);
        offsets
            .map(|at| text[..at].encode_utf16().count())
            .collect()
    };
    let [old_marks, new_marks] = words::changed(&old, &new);
    let (old_marks, new_marks) = (units(&old, old_marks), units(&new, new_marks));
    Row::Changed(Some(old), Some(new), old_marks, new_marks)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::edit::{Edit, compose};

    #[test]
    fn each_line_stands_beside_what_it_became() {
        let old = "é(a);\r\nsame\r\ngone\r\nend".as_bytes();
        let edits = [
            Edit::insert(0, "// new\r\n"),
            Edit::replace(3..4, "bb"),
            Edit::delete(14..20),
        ];
        let output = compose(old, &edits).unwrap();
        let expected = json!([
            [null, "// new", [], []],
            ["é(a);", "é(bb);", [2, 3], [2, 4]],
            "same",
            ["gone", null, [], []],
            "end",
        ]);
        assert_eq!(json!(rows(old, Some(&output))), expected);
    }
}
