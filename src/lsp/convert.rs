//! Between byte offsets and paths on our side, and positions and URIs on the client's.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use line_index::{LineIndex, TextSize, WideEncoding};
use lsp_types::{DiagnosticSeverity, Position, TextEdit, Uri};
use similar::{DiffTag, TextDiff};

use crate::diagnostic::{Diagnostic, Severity};

/// The lines of a text. Positions count UTF-16 units.
pub struct Lines<'a> {
    text: &'a str,
    index: LineIndex,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        // The protocol also ends a line at a carriage return that stands alone.
        let mut ends = text.to_owned();
        for (at, _) in text.match_indices('\r') {
            if !text[at..].starts_with("\r\n") {
                ends.replace_range(at..=at, "\n");
            }
        }
        let index = LineIndex::new(&ends);
        Lines { text, index }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let narrow = self.index.line_col(TextSize::new(offset as u32));
        let wide = self.index.to_wide(WideEncoding::Utf16, narrow);
        Position::new(narrow.line, wide.map_or(narrow.col, |wide| wide.col))
    }

    pub fn range(&self, range: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.index.line(position.line) else {
            return self.text.len();
        };
        let content = self.text[line].trim_end_matches(['\r', '\n']);
        let mut units = 0;
        let found = content.find(|c: char| {
            units += c.len_utf16();
            units > position.character as usize
        });
        usize::from(line.start()) + found.unwrap_or(content.len())
    }
}

/// The path of a file's URI, spelt as the loader spells it, even if the file does not exist.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    path.ancestors().find_map(|ancestor| {
        let mut real = dunce::canonicalize(ancestor).ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    })
}

pub fn uri(path: &Path) -> Result<Uri> {
    Uri::from_file_path(path).map_err(|()| anyhow!("{} has no URI", path.display()))
}

pub fn diagnostic(found: &Diagnostic, lines: &Lines) -> lsp_types::Diagnostic {
    let message = format!("{}\n{}", found.message, found.help);
    lsp_types::Diagnostic {
        range: lines.range(&found.range),
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        }),
        code: Some(found.code.name().to_owned().into()),
        source: Some("cuport".to_owned()),
        message: message.trim_end().to_owned().into(),
        ..Default::default()
    }
}

/// Edits of whole lines, so that the editor keeps its marks and cursor on the others.
pub fn text_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let lines = Lines::new(old);
    let diff = TextDiff::from_lines(old, new);
    let mut starts = vec![0];
    for line in diff.iter_old_slices() {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    let changes = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    let edits = changes.map(|op| TextEdit {
        range: lines.range(&(starts[op.old_range().start]..starts[op.old_range().end])),
        new_text: op.new_range().filter_map(|at| diff.new_slice(at)).collect(),
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn positions_count_utf16_units_after_any_line_end() {
        let text = "a\r\nb\ré😀x\r\n";
        let lines = Lines::new(text);
        let x = text.find('x').unwrap();
        assert_eq!(lines.position(x), Position::new(2, 3));
        assert_eq!(lines.offset(Position::new(2, 3)), x);
        assert_eq!(lines.offset(Position::new(2, 99)), x + 1);
        assert_eq!(lines.offset(Position::new(99, 0)), text.len());
    }

    proptest! {
        #[test]
        fn the_edits_give_the_new_text(old in "[ab😀\r\n]{0,20}", new in "[ab😀\r\n]{0,20}") {
            let lines = Lines::new(&old);
            let mut text = old.clone();
            for edit in text_edits(&old, &new).iter().rev() {
                let range = lines.offset(edit.range.start)..lines.offset(edit.range.end);
                text.replace_range(range, &edit.new_text);
            }
            prop_assert_eq!(text, new);
        }
    }
}
