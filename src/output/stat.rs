//! The size of a change, file by file.

use std::io::{self, Write};

use anstyle::AnsiColor;
use rayon::prelude::*;
use similar::{Algorithm, DiffTag};

use super::patch::lines;
use super::terminal::{counted, printable};
use super::tree::{Content, Entry, Tree};

/// The longest bar, in characters.
const BAR: usize = 30;

pub fn write(out: &mut dyn Write, tree: &Tree) -> io::Result<()> {
    let changed: Vec<&Entry> = tree.changed().collect();
    let rows: Vec<_> = (changed.par_iter())
        .map(|entry| (name(entry), count(entry)))
        .collect();
    let names = rows.iter().map(|(name, _)| name.chars().count());
    let width = names.max().unwrap_or(0).min(70);
    let sizes = rows.iter().map(|(_, [added, removed])| added + removed);
    let largest = sizes.max().unwrap_or(0).max(BAR);
    let digits = largest.to_string().len();
    let (green, red) = (AnsiColor::Green.on_default(), AnsiColor::Red.on_default());
    for (name, [added, removed]) in &rows {
        let bar = |sign: &str, lines: usize| sign.repeat((lines * BAR).div_ceil(largest));
        let (total, plus, minus) = (added + removed, bar("+", *added), bar("-", *removed));
        write!(out, " {name:width$} | {total:digits$} ")?;
        writeln!(out, "{green}{plus}{green:#}{red}{minus}{red:#}")?;
    }
    let sum = |side: usize| rows.iter().map(|(_, counts)| counts[side]).sum();
    let files = counted(rows.len(), "file");
    let (added, removed) = (counted(sum(0), "insertion"), counted(sum(1), "deletion"));
    writeln!(out, " {files} changed, {added}(+), {removed}(-)")
}

fn name(entry: &Entry) -> String {
    let new = entry.path.display();
    printable(&match &entry.original {
        Some(old) if old.path != entry.path => {
            let name = entry.path.file_name().unwrap_or_default().display();
            format!("{} => {name}", old.path.display())
        }
        _ => new.to_string(),
    })
}

/// Lines added and removed.
fn count(entry: &Entry) -> [usize; 2] {
    let old = entry.original.as_ref().map(|old| &old.content);
    let [old, new] = [old, Some(&entry.content)].map(|content| match content {
        Some(Content::Text(text)) => lines(text),
        Some(Content::Link(target)) => vec![target.as_os_str().as_encoded_bytes()],
        _ => Vec::new(),
    });
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let kept = changes.iter().filter(|op| op.tag() == DiffTag::Equal);
    let kept: usize = kept.map(|op| op.old_range().len()).sum();
    [new.len() - kept, old.len() - kept]
}
