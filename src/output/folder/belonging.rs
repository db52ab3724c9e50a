//! Tells whether an output folder holds the migration of this project or of another.

use std::path::Path;

use anyhow::{Result, ensure};
use path_clean::PathClean;

use super::likeness::Lines;
use crate::output::state::State;
use crate::output::tree::{Content, Tree};
use crate::source::Kind;

/// The percentage of its CUDA sources that a project in a new place must share with the last run.
const IF_MOVED: usize = 33;

/// The same, while the old place still exists: a copy or a new release, or else a neighbour.
const IF_COPIED: usize = 66;

pub fn ensure_same_project(out: &Path, tree: &Tree, last: &State) -> Result<()> {
    ensure!(
        last.target == tree.project.settings.target,
        "{} holds a migration to {1}: pass `--to {1}`, or name another output folder",
        out.display(),
        last.target.name()
    );
    let last_root = out.join(&last.root).clean();
    let least = if last_root.exists() {
        IF_COPIED
    } else {
        IF_MOVED
    };
    ensure!(
        dunce::canonicalize(&last_root).is_ok_and(|real| real == tree.project.root)
            || overlap(out, tree, last).is_none_or(|shared| shared >= least),
        "{} holds the migration of {}: name another output folder or, if that project has \
         become this one, pass --same-project",
        out.display(),
        last_root.display()
    );
    Ok(())
}

/// Compares the `.cu` files alone if there were any: projects share headers and licences.
fn overlap(out: &Path, tree: &Tree, last: &State) -> Option<usize> {
    let is_cuda = |path: &Path| Kind::of_source(path) == Some(Kind::Cuda);
    let had_cuda = last.files.iter().any(|record| is_cuda(&record.from));
    let counts = |path: &Path| is_cuda(path) || (!had_cuda && Kind::of_source(path).is_some());
    let (mut old, mut new) = (Lines::default(), Lines::default());
    let mut records = last
        .files
        .iter()
        .filter(|record| counts(&record.from))
        .peekable();
    records.peek()?;
    for record in records {
        let text = record
            .base(out)
            .or_else(|| std::fs::read(out.join(&record.path)).ok());
        old.add(&text.unwrap_or_default());
    }
    for entry in tree.entries.values() {
        if let (Some(original), Content::Text(text)) = (&entry.original, &entry.content)
            && counts(original.path)
        {
            new.add(text);
        }
    }
    (!old.is_empty()).then(|| old.overlap(&new))
}
