//! Merges two texts that stem from a third, and finds the markers that it left.

use bstr::{ByteSlice, ByteVec};
use similar::{Algorithm, DiffTag, MergeResolution, TextMerge};

use crate::output::patch::lines;
use crate::source::line_end;

const MARKERS: [&str; 3] = ["<<<<<<< yours", "=======", ">>>>>>> cuport"];

pub fn is_text(bytes: &[u8]) -> bool {
    bytes.find_byte(0).is_none()
}

/// A line as a formatter leaves it.
pub fn without_spaces(line: &[u8]) -> Vec<u8> {
    let filled = line.iter().filter(|byte| !byte.is_ascii_whitespace());
    filled.copied().collect()
}

/// Whether `yours` has more markers than the `new` output has lines that look like one. In a file
/// that is known to have had a conflict, they count without their labels too.
pub fn has_markers(yours: &[u8], new: &[u8], was_marked: bool) -> bool {
    let is_marker = |line: &&[u8]| {
        line.trim_ascii_start()
            .first()
            .is_some_and(|first| b"<=>".contains(first))
            && {
                let line = without_spaces(line);
                let starts = |starts: [&str; 2]| starts.iter().any(|one| line.starts_with_str(one));
                starts(["<<<<<<<yours", ">>>>>>>cuport"])
                    || (was_marked && (line == b"=======" || starts(["<<<<<<<", ">>>>>>>"])))
            }
    };
    yours.lines().filter(is_marker).count() > new.lines().filter(is_marker).count()
}

/// A merged text.
#[derive(Default)]
pub struct Merged {
    pub text: Vec<u8>,
    pub has_conflicts: bool,
}

/// Without a `base`, nothing says which side made a difference, so each is a conflict.
pub fn merge(base: Option<&[u8]>, yours: &[u8], new: &[u8]) -> Merged {
    // An editor or a checkout that changed every line end has changed no line.
    let ends = [base.unwrap_or(new), yours].map(only_line_end);
    let convert = |text: &[u8]| match ends {
        [Some(old), Some(end)] if only_line_end(text) == Some(old) => text.replace(old, end),
        _ => text.to_vec(),
    };
    let (new, end) = (convert(new), line_end(yours, 0));
    let mut merged = Merged::default();
    let Some(base) = base.map(convert) else {
        let (yours, new) = (lines(yours), lines(&new));
        for change in similar::capture_diff_slices(Algorithm::Myers, &yours, &new) {
            let (tag, ours, theirs) = change.as_tag_tuple();
            match tag {
                DiffTag::Equal => merged.text.extend(yours[ours].concat()),
                _ => merged.mark([yours[ours].concat(), new[theirs].concat()], end),
            }
        }
        return merged;
    };
    let three = TextMerge::from_lines(&base[..], yours, &new[..]);
    for region in three.regions() {
        let ours = bstr::concat(region.ours_range().filter_map(|at| three.ours_line(at)));
        let theirs = || bstr::concat(region.theirs_range().filter_map(|at| three.theirs_line(at)));
        match region.resolution() {
            MergeResolution::Conflict => merged.mark([ours, theirs()], end),
            MergeResolution::Theirs => merged.text.extend(theirs()),
            _ => merged.text.extend(ours),
        }
    }
    merged
}

impl Merged {
    fn mark(&mut self, [yours, new]: [Vec<u8>; 2], end: &str) {
        self.has_conflicts = true;
        for (marker, side) in MARKERS.into_iter().zip([yours, new, Vec::new()]) {
            if self.text.last().is_some_and(|&last| last != b'\n') {
                self.text.push_str(end);
            }
            self.text
                .extend([marker.as_bytes(), end.as_bytes(), &side].concat());
        }
    }
}

/// The line end of `text`, if it has just one kind.
fn only_line_end(text: &[u8]) -> Option<&'static str> {
    let mut ends = text.find_iter("\n").map(|at| line_end(text, at));
    ends.next().filter(|first| ends.all(|end| end == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converted_line_ends_do_not_conflict() {
        let merged = merge(Some(b"a\nb\nc\n"), b"A\r\nb\r\nc\r\n", b"a\nb\nC\n");
        assert_eq!(merged.text.as_bstr(), "A\r\nb\r\nC\r\n");
    }

    #[test]
    fn markers_stand_on_lines_of_their_own_with_the_files_line_end() {
        let marked = merge(Some(b"a\r\nb"), b"a\r\nx", b"a\r\ny").text;
        let expected = "a\r\n<<<<<<< yours\r\nx\r\n=======\r\ny\r\n>>>>>>> cuport\r\n";
        assert_eq!(marked.as_bstr(), expected);
    }

    #[test]
    fn without_a_base_a_line_on_one_side_only_is_a_conflict() {
        let marked = merge(None, b"a\nc\n", b"a\nb\nc\n").text;
        let expected = "a\n<<<<<<< yours\n=======\nb\n>>>>>>> cuport\nc\n";
        assert_eq!(marked.as_bstr(), expected);
    }
}
