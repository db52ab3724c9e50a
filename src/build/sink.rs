//! Collects the edits and diagnostics of build files, which several builds may share.

use std::collections::BTreeMap;
use std::ops::Range;

use super::FileChange;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::Edit;

/// What is to change in one text.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    edits: Vec<(Range<usize>, String)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// [`Notes`] by the file's index.
pub type Sink = BTreeMap<usize, Notes>;

impl Notes {
    pub fn replace(&mut self, range: Range<usize>, text: impl Into<String>) {
        let edit = (range, text.into());
        if !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.replace(at..at, text);
    }

    /// Inserts before whatever else is inserted there.
    pub fn prepend(&mut self, at: usize, text: impl Into<String>) {
        self.edits.insert(0, (at..at, text.into()));
    }

    pub fn wrap(&mut self, range: Range<usize>, before: &str, after: &str) {
        self.insert(range.start, before);
        self.insert(range.end, after);
    }

    pub fn writes(&self, needle: &str) -> bool {
        self.edits.iter().any(|(_, text)| text.contains(needle))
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

/// The line end that a text uses.
pub fn line_end(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

/// The line that holds an offset, without its end.
pub fn line_at(text: &str, at: usize) -> Range<usize> {
    let bytes = text.as_bytes();
    let at = at.min(bytes.len());
    let start = memchr::memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
    let length = memchr::memchr2(b'\r', b'\n', &bytes[at..]).unwrap_or(bytes.len() - at);
    start..at + length
}
