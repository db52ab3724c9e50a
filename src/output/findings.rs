//! Diagnostics with their file, line and column: what every format prints.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::diagnostic::{Diagnostic, Severity, ignore};
use crate::migration::Migration;
use crate::source::{Project, bom_length};

/// A diagnostic, placed in its original file.
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    /// Relative to the root.
    pub path: &'a Path,
    /// The path as people see it: see [`shown`].
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The whole file; empty if it was not read.
    pub text: &'a [u8],
    pub diagnostic: &'a Diagnostic,
}

impl Finding<'_> {
    pub fn is_ignored(&self) -> bool {
        ignore::is_ignored(self.text, self.diagnostic)
    }
}

/// The findings that no comment ignores.
pub fn collect<'a>(project: &'a Project, migration: &'a Migration) -> Vec<Finding<'a>> {
    let mut findings = with_ignored(project, migration);
    findings.retain(|finding| !finding.is_ignored());
    findings
}

/// All that loading and migrating found, sorted by file and position.
pub fn with_ignored<'a>(project: &'a Project, migration: &'a Migration) -> Vec<Finding<'a>> {
    let migrated = migration.files.iter().flat_map(|file| {
        let path = file.from.as_path();
        file.diagnostics.iter().map(move |found| (path, found))
    });
    let loaded = (project.problems.iter()).filter(|(path, _)| project.file(path).is_none());
    let mut all: Vec<_> = migrated
        .chain(loaded.map(|(path, found)| (path.as_path(), found)))
        .collect();
    all.sort_by_key(|&(path, found)| (path, found.range.start, found.code, &found.message));
    all.dedup();

    let mut findings = Vec::new();
    for of_file in all.chunk_by(|a, b| a.0 == b.0) {
        let path = of_file[0].0;
        let text = project.text(path);
        let file = shown(&project.root.join(path));
        let mut cursor = Cursor::new(text);
        findings.extend(of_file.iter().map(|&(_, diagnostic)| {
            let (line, column) = cursor.advance(diagnostic.range.start);
            Finding {
                path,
                file: file.clone(),
                line,
                column,
                text,
                diagnostic,
            }
        }));
    }
    findings
}

pub fn count(findings: &[Finding], severity: Severity) -> usize {
    let has_it = |finding: &&Finding| finding.diagnostic.severity == severity;
    findings.iter().filter(has_it).count()
}

/// An absolute path as it is printed: relative to the working folder if it lies there.
pub fn shown(path: &Path) -> String {
    let here = dunce::canonicalize(".").unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(inside) if inside == PathBuf::new() => ".".to_owned(),
        Ok(inside) => inside.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// Turns rising byte offsets into lines and columns, in one pass over the text.
pub struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Cursor {
            text,
            offset: bom_length(text),
            line: 1,
            column: 1,
        }
    }

    pub fn advance(&mut self, offset: usize) -> (usize, usize) {
        let offset = offset.clamp(self.offset, self.text.len());
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = passed.rfind_byte(b'\n') {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            self.column = 1;
            passed = &passed[last + 1..];
        }
        self.column += passed.chars().count();
        self.offset = offset;
        (self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_after_the_byte_order_mark() {
        let mut cursor = Cursor::new("\u{feff}a\r\né = b; c".as_bytes());
        assert_eq!(cursor.advance(3), (1, 1));
        assert_eq!(cursor.advance(11), (2, 5));
        assert_eq!(cursor.advance(14), (2, 8));
    }
}
