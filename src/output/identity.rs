//! What a finding is known by, wherever its line moves.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::findings::{Cursor, Finding};
use crate::source::{Project, git, slashed, without_bom};

/// The most bytes on either side of a finding that take part.
const REACH: usize = 600;

impl Finding<'_> {
    fn sides(&self) -> (&[u8], &[u8]) {
        let (before, after) =
            (self.text).split_at(self.diagnostic.range.start.min(self.text.len()));
        let before = without_bom(&before[before.len().saturating_sub(REACH)..]);
        (before, without_bom(&after[..after.len().min(REACH)]))
    }

    /// Its line of source, trimmed.
    pub fn source_line(&self) -> String {
        let (before, after) = self.sides();
        let left = before.rsplit_str("\n").next().unwrap_or_default();
        let right = after.lines().next().unwrap_or_default();
        [left, right].concat().trim().to_str_lossy().into_owned()
    }

    /// Short hashes of the two lines on either side, which tell equal lines apart.
    pub fn surroundings(&self) -> String {
        let (before, after) = self.sides();
        let is_filled = |line: &&[u8]| !line.trim().is_empty();
        let mut above = before.rsplit_str("\n").skip(1).filter(is_filled);
        let mut below = after.split_str("\n").skip(1).filter(is_filled);
        let lines = [above.next(), above.next(), below.next(), below.next()];
        let hashes = lines.map(|line| hash(line.unwrap_or_default().fields())[..4].to_owned());
        hashes.join(" ")
    }

    /// The line and column after its last character.
    pub fn end(&self) -> (usize, usize) {
        let range = &self.diagnostic.range;
        let marked = self.text.get(range.clone()).unwrap_or_default().trim_end();
        match Cursor::new(marked).advance(marked.len()) {
            (1, column) => (self.line, self.column + column - 1),
            (lines, column) => (self.line + lines - 1, column),
        }
    }

    /// Its message, and its help on the lines after that.
    pub fn full_message(&self) -> String {
        let text = format!("{}\n{}", self.diagnostic.message, self.diagnostic.help);
        text.trim_end().to_owned()
    }
}

/// A finding as a code host takes it.
pub struct Hosted<'a> {
    pub finding: &'a Finding<'a>,
    /// From the top of the git repository, if there is one.
    pub path: Vec<u8>,
    /// The same for as long as the file's name and the line's text are.
    pub fingerprint: String,
}

pub fn hosted<'a>(project: &Project, findings: &'a [Finding<'a>]) -> Vec<Hosted<'a>> {
    let folder = git::work_tree(&project.root).and_then(|top| project.root.strip_prefix(top).ok());
    let mut seen: HashMap<String, usize> = HashMap::new();
    let all = findings.iter().map(|finding| {
        let stable = slashed(&folder.unwrap_or("".as_ref()).join(finding.path));
        let line = without_spaces(&finding.source_line());
        let code = finding.diagnostic.code.name();
        let key = hash([&stable, code.as_bytes(), line.as_bytes()]);
        let count = seen.entry(key.clone()).or_default();
        *count += 1;
        Hosted {
            finding,
            path: folder.map_or_else(|| slashed(finding.file.as_ref()), |_| stable),
            fingerprint: format!("{key}:{count}"),
        }
    });
    all.collect()
}

pub fn without_spaces(line: &str) -> String {
    line.split_whitespace().collect()
}

/// Baselines and code hosts store this, so it must be the same in every release.
fn hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    format!(
        "{:016x}",
        xxhash_rust::xxh3::xxh3_64(&bstr::join("\0", parts))
    )
}
