//! The change as a patch that `git apply` takes.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use bstr::{ByteSlice, ByteVec};
use rayon::prelude::*;
use similar::{Algorithm, DiffTag};

use super::on_disk;
use super::tree::{Content, Entry, Tree};
use crate::source::slashed;

const CONTEXT: usize = 3;
const LINK_MODE: &str = "120000";

/// A file before or after the change.
struct Side<'a> {
    path: Vec<u8>,
    mode: &'static str,
    text: Cow<'a, [u8]>,
}

/// Writes the patch. `prefix` goes before every path.
pub fn write(out: &mut dyn Write, tree: &Tree, prefix: &Path) -> io::Result<()> {
    let changed: Vec<&Entry> = tree.changed().collect();
    let root = &tree.project.root;
    let patches: io::Result<Vec<_>> = (changed.par_iter())
        .map(|entry| of_entry(entry, root, prefix))
        .collect();
    patches?.iter().try_for_each(|patch| out.write_all(patch))
}

fn of_entry(entry: &Entry, root: &Path, prefix: &Path) -> io::Result<Vec<u8>> {
    let source = root.join(entry.original.as_ref().map_or(entry.path, |old| old.path));
    let runs =
        entry.is_program() || fs::metadata(&source).is_ok_and(|file| on_disk::is_executable(&file));
    let file_mode = if runs { "100755" } else { "100644" };
    let side = |path: &Path, content| -> io::Result<Side> {
        let (mode, text) = match content {
            &Content::Text(text) => (file_mode, text.into()),
            Content::Asset => (file_mode, fs::read(&source)?.into()),
            Content::Link(target) => (LINK_MODE, slashed(target).into()),
        };
        let path = slashed(&prefix.join(path));
        Ok(Side { path, mode, text })
    };
    let old = entry.original.as_ref();
    let old = old.map(|old| side(old.path, &old.content)).transpose()?;
    let new = side(entry.path, &entry.content)?;

    let mut patch = Vec::new();
    match old {
        // Git has no patch that turns a link into a file.
        Some(old) if old.mode != new.mode => {
            section(&mut patch, Some(&old), None)?;
            section(&mut patch, None, Some(&new))?;
        }
        old => section(&mut patch, old.as_ref(), Some(&new))?,
    }
    Ok(patch)
}

fn section(out: &mut Vec<u8>, old: Option<&Side>, new: Option<&Side>) -> io::Result<()> {
    let (Some(first), Some(last)) = (old.or(new), new.or(old)) else {
        return Ok(());
    };
    let (from, to) = (&first.path, &last.path);
    writeln!(out, "diff --git {} {}", quote("a/", from), quote("b/", to))?;
    match (old, new) {
        (None, _) => writeln!(out, "new file mode {}", last.mode)?,
        (_, None) => writeln!(out, "deleted file mode {}", first.mode)?,
        _ if from != to => {
            writeln!(out, "rename from {}", quote("", from))?;
            writeln!(out, "rename to {}", quote("", to))?;
        }
        _ => {}
    }
    let [before, after] = [old, new].map(|side| side.map_or(&[][..], |side| &side.text));
    if before != after {
        for (marker, letter, side) in [("---", "a/", old), ("+++", "b/", new)] {
            let name = side.map_or("/dev/null".to_owned(), |side| quote(letter, &side.path));
            let end = if name.contains(' ') { "\t" } else { "" };
            writeln!(out, "{marker} {name}{end}")?;
        }
        hunks(out, before, after)?;
    }
    Ok(())
}

/// Lines end at `\n` alone, as they do for git.
pub(super) fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.lines_with_terminator().collect()
}

fn hunks(out: &mut Vec<u8>, old: &[u8], new: &[u8]) -> io::Result<()> {
    let (old, new) = (lines(old), lines(new));
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let (mut at_old, mut at_new, mut passed) = (0, 0, 0);
    for hunk in similar::group_diff_ops(changes, CONTEXT) {
        let old_count: usize = hunk.iter().map(|change| change.old_range().len()).sum();
        let new_count: usize = hunk.iter().map(|change| change.new_range().len()).sum();
        if let Some(context) = hunk.first().filter(|first| first.tag() == DiffTag::Equal) {
            passed = context.old_range().start - at_old;
        }
        (at_old, at_new) = (at_old + passed, at_new + passed);
        let (from, to) = (at_old..at_old + old_count, at_new..at_new + new_count);
        (at_old, at_new) = (from.end, to.end);
        writeln!(out, "@@ -{} +{} @@", span(from), span(to))?;
        for change in hunk {
            let (tag, from, to) = change.as_tag_tuple();
            if tag == DiffTag::Equal {
                push_lines(out, b' ', &old[from]);
            } else {
                push_lines(out, b'-', &old[from]);
                push_lines(out, b'+', &new[to]);
            }
        }
    }
    Ok(())
}

fn span(lines: Range<usize>) -> String {
    let first = lines.start + usize::from(!lines.is_empty());
    format!("{first},{}", lines.len())
}

fn push_lines(out: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(sign);
        out.push_str(line);
        if !line.ends_with(b"\n") {
            out.push_str("\n\\ No newline at end of file\n");
        }
    }
}

/// A path as git writes it: in C's quotes unless it is plain ASCII.
fn quote(prefix: &str, path: &[u8]) -> String {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    let escape = |byte: &u8| match is_plain(byte) {
        true => char::from(*byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    let name: String = path.iter().map(escape).collect();
    match path.iter().all(is_plain) {
        true => format!("{prefix}{name}"),
        false => format!("\"{prefix}{name}\""),
    }
}
