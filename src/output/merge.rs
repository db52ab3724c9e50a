//! Decides what to do with one file, from cuport's last output, its new output and the user's copy.

use std::fs;
use std::io;
use std::path::Path;

use bstr::{ByteSlice, ByteVec};
use diffy::{ConflictStyle, IncompleteHunkStyle, MergeOptions};

use super::on_disk::Found;
use super::state::Record;

/// What became of a file that the user had touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Edited by hand, and cuport's output is as before.
    Kept,
    /// Deleted by hand, and cuport's output is as before.
    KeptDeleted,
    Merged,
    /// The file now holds conflict markers.
    Markers,
    /// It still holds the markers of an earlier run.
    Unresolved,
    /// Both sides changed something that is not text.
    Unmergeable,
    /// Deleted by hand, and cuport's output has changed.
    DeletedButChanged,
    /// Edited by hand, and no longer part of the output.
    EditedButGone,
    /// A folder, a link or a file is in the way.
    Obstructed,
    /// It changed between the planning and the writing.
    EditedMeanwhile,
}

impl Outcome {
    pub fn is_conflict(self) -> bool {
        !matches!(self, Outcome::Kept | Outcome::KeptDeleted | Outcome::Merged)
    }
}

/// What to put at a path.
#[derive(Debug)]
pub enum Action {
    Leave,
    Replace,
    Write(Vec<u8>),
}

/// The three sides of one file.
pub struct Sides<'a> {
    pub out: &'a Path,
    pub last: Option<&'a Record>,
    pub new: &'a Record,
    /// The new output, if it is text.
    pub text: Option<&'a [u8]>,
    /// The user's copy, which is at the path of `last` if there is one.
    pub found: Found,
}

impl Sides<'_> {
    pub fn decide(&self) -> io::Result<(Action, Option<Outcome>)> {
        let leave = |outcome| Ok((Action::Leave, Some(outcome)));
        let last = self.last.map(|last| last.digest);
        let is_as_before = last == Some(self.new.digest);
        let now = match self.found {
            Found::Obstacle => return leave(Outcome::Obstructed),
            Found::Nothing if last.is_none() => return Ok((Action::Replace, None)),
            Found::Nothing if is_as_before => return leave(Outcome::KeptDeleted),
            Found::Nothing => return leave(Outcome::DeletedButChanged),
            Found::File(digest) | Found::Link(digest) => digest,
        };
        if now == self.new.digest {
            return Ok((Action::Leave, None));
        }
        if Some(now) == last {
            return Ok((Action::Replace, None));
        }
        let path = self.out.join(&self.last.unwrap_or(self.new).path);
        let (Found::File(_), Some(new)) = (self.found, self.text) else {
            return leave(if is_as_before {
                Outcome::Kept
            } else {
                Outcome::Unmergeable
            });
        };
        let yours = fs::read(path)?;
        if self.last.is_some_and(|last| last.conflict) && has_markers(&yours) {
            return leave(Outcome::Unresolved);
        }
        if is_as_before {
            return leave(Outcome::Kept);
        }
        if !is_text(&yours) {
            return leave(Outcome::Unmergeable);
        }
        // Without the last output, every difference is a conflict, and nothing is lost.
        let base = self
            .last
            .and_then(|last| fs::read(last.base_path(self.out)).ok());
        Ok(match merge(&base.unwrap_or_default(), &yours, new) {
            Ok(text) => (Action::Write(text), Some(Outcome::Merged)),
            Err(text) => (Action::Write(text), Some(Outcome::Markers)),
        })
    }
}

pub fn is_text(bytes: &[u8]) -> bool {
    bytes.find_byte(0).is_none()
}

fn has_markers(text: &[u8]) -> bool {
    let has = |marker: &str| text.lines().any(|line| line.starts_with_str(marker));
    has("<<<<<<< ") && has(">>>>>>> ")
}

/// The merged text; as an error, if it holds conflict markers.
fn merge(base: &[u8], yours: &[u8], new: &[u8]) -> Result<Vec<u8>, Vec<u8>> {
    // An editor or a checkout that changed every line end has changed no line.
    let end = line_end(yours);
    let convert = |text: &[u8]| match (line_end(base), end) {
        (Some(old), Some(end)) if old != end && line_end(text) == Some(old) => {
            text.replace(old, end)
        }
        _ => text.to_vec(),
    };
    MergeOptions::new()
        .set_conflict_style(ConflictStyle::Merge)
        .set_incomplete_hunk_style(IncompleteHunkStyle::Git)
        .merge_bytes(&convert(base), yours, &convert(new))
        .map_err(|text| label_markers(&text, end.unwrap_or("\n")))
}

/// The line end of `text`, if it has just one kind.
fn line_end(text: &[u8]) -> Option<&'static str> {
    match (text.find_iter("\n").count(), text.find_iter("\r\n").count()) {
        (0, _) => None,
        (_, 0) => Some("\n"),
        (all, windows) => (all == windows).then_some("\r\n"),
    }
}

fn label_markers(text: &[u8], end: &str) -> Vec<u8> {
    let mut labelled = Vec::with_capacity(text.len());
    for line in text.lines_with_terminator() {
        match line {
            b"<<<<<<< ours\n" => labelled.push_str(format!("<<<<<<< yours{end}")),
            b"=======\n" => labelled.push_str(format!("======={end}")),
            b">>>>>>> theirs\n" => labelled.push_str(format!(">>>>>>> cuport{end}")),
            line => labelled.push_str(line),
        }
    }
    labelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converted_line_ends_do_not_conflict() {
        let merged = merge(b"a\nb\nc\n", b"A\r\nb\r\nc\r\n", b"a\nb\nC\n");
        assert_eq!(merged.unwrap().as_bstr(), "A\r\nb\r\nC\r\n");
    }

    #[test]
    fn markers_stand_on_lines_of_their_own_with_the_files_line_end() {
        let marked = merge(b"a\r\nb", b"a\r\nx", b"a\r\ny").unwrap_err();
        let lines: Vec<_> = marked.lines().map(ByteSlice::as_bstr).collect();
        assert_eq!(
            lines,
            ["a", "<<<<<<< yours", "x", "=======", "y", ">>>>>>> cuport"]
        );
        assert!(marked.ends_with(b"cuport\r\n"));
    }
}
