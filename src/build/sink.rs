//! Collects the edits and diagnostics of build files, which several builds may share.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::FileChange;
use super::tree::same_length_text;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::{Edit, compose};
use crate::source::bom_length;

/// What is to change in one text.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    edits: Vec<(Range<usize>, String)>,
    /// The same, to tell quickly whether one is there.
    seen: FxHashSet<(Range<usize>, String)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// [`Notes`] by the file's index.
pub type Sink = BTreeMap<usize, Notes>;

impl Notes {
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        let edit = (range, text.into());
        if self.seen.insert(edit.clone()) {
            self.edits.push(edit);
        }
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Inserts before whatever else is inserted there.
    pub fn prepend(&mut self, at: usize, text: impl Into<String>) {
        let edit = (at..at, text.into());
        self.seen.insert(edit.clone());
        self.edits.insert(0, edit);
    }

    pub fn wrap(&mut self, range: Range<usize>, before: &str, after: &str) {
        self.insert(range.start, before);
        self.insert(range.end, after);
    }

    pub fn writes(&self, needle: &str) -> bool {
        self.edits.iter().any(|(_, text)| text.contains(needle))
    }

    /// Takes back what was to change in a part of the text, and what was reported there.
    pub fn spare(&mut self, part: &Range<usize>) {
        let is_inside = |at: &Range<usize>| part.start <= at.start && at.end <= part.end;
        self.edits.retain(|(at, _)| !is_inside(at));
        self.seen.retain(|(at, _)| !is_inside(at));
        self.diagnostics.retain(|found| !is_inside(&found.range));
    }

    /// A test of whether an edit or a diagnostic deals with the byte at an offset.
    pub fn coverage(&self) -> impl Fn(usize) -> bool + use<'_> {
        let edits = self.edits();
        move |at| {
            let next = edits.get(edits.partition_point(|edit| edit.range.end <= at));
            next.is_some_and(|edit| edit.range.contains(&at))
                || (self.diagnostics.iter()).any(|found| found.range.contains(&at))
        }
    }

    pub fn has_errors(&self) -> bool {
        (self.diagnostics.iter()).any(|found| found.severity == Severity::Error)
    }

    pub fn warn(&mut self, code: Code, range: Range<usize>, message: String, help: &str) {
        self.report(
            Severity::Warning,
            Diagnostic::new(code, range, message, help),
        );
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    pub fn report(&mut self, severity: Severity, mut diagnostic: Diagnostic) {
        diagnostic.severity = severity;
        let same = |old: &Diagnostic| {
            old.range.start == diagnostic.range.start && old.message == diagnostic.message
        };
        if !self.diagnostics.iter().any(same) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn error(&mut self, code: Code, range: Range<usize>, message: String, help: &str) {
        self.report(Severity::Error, Diagnostic::new(code, range, message, help));
    }

    pub fn absorb(&mut self, other: Notes) {
        for (range, text) in other.edits {
            self.replace(range, text);
        }
        for diagnostic in other.diagnostics {
            self.report(diagnostic.severity, diagnostic);
        }
    }

    /// In order. An edit of text that another one replaces as a whole has nothing left to do.
    pub fn edits(&self) -> Vec<Edit> {
        let mut sorted: Vec<_> = self.edits.iter().collect();
        sorted.sort_by_key(|(at, _)| (at.start, !at.is_empty(), std::cmp::Reverse(at.end)));
        let mut done = 0;
        let mut edits = Vec::new();
        for (range, text) in sorted {
            if range.start >= done || (text.is_empty() && range.end > done) {
                edits.push(Edit::replace(range.start.max(done)..range.end, text));
                done = range.end;
            }
        }
        edits
    }

    pub fn into_change(mut self, file: usize) -> FileChange {
        self.diagnostics.sort_by_key(|found| found.range.start);
        FileChange {
            file,
            edits: self.edits(),
            diagnostics: self.diagnostics,
        }
    }
}

/// A part of a text with the `edits` that lie in it. They are in order.
pub fn edited(text: &str, part: &Range<usize>, edits: &[Edit]) -> String {
    let first = edits.partition_point(|edit| edit.range.start < part.start);
    let inside = edits[first..]
        .iter()
        .take_while(|edit| edit.range.end <= part.end);
    let moved = |edit: &Edit| Edit {
        range: edit.range.start - part.start..edit.range.end - part.start,
        parts: edit.parts.clone(),
    };
    let old = &text[part.clone()];
    let new = compose(old.as_bytes(), &Vec::from_iter(inside.map(moved)));
    new.map_or_else(|_| old.to_owned(), |new| same_length_text(&new.text))
}

/// The line end of a text's first line.
pub fn line_end(text: &str) -> &'static str {
    crate::source::line_end(text.as_bytes(), 0)
}

/// A part of a text from the start of its first line to the start of the line after its last.
pub fn whole_lines(text: &str, part: &Range<usize>) -> Range<usize> {
    let end = text[part.end..]
        .find('\n')
        .map_or(text.len(), |at| part.end + at + 1);
    line_at(text, part.start)
        .start
        .max(bom_length(text.as_bytes()))..end
}

/// The line that holds an offset, without its end.
pub fn line_at(text: &str, at: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let at = at.min(bytes.len());
    let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
    let length = memchr::memchr2(b'\r', b'\n', &bytes[at..]).unwrap_or(bytes.len() - at);
    start..at + length
}

/// The start of the file, or the end of the comments that open it, such as its licence.
pub fn after_heading(text: &str) -> usize {
    let mut at = bom_length(text.as_bytes());
    let mut heading_end = at;
    for line in text[at..].split_inclusive('\n') {
        at += line.len();
        match line.trim() {
            "" if line.ends_with('\n') => heading_end = at,
            comment if comment.starts_with('#') && !comment.ends_with('\\') => {}
            _ => break,
        }
    }
    heading_end
}
