//! Adds the folders that a build writes into, though nothing in them is part of the project.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::named::BuildWords;
use crate::source::{Kind, Project, walk};

/// Makes empty folders of the ignored ones that are empty already or that the project names, and of
/// those that a build file names beside the paths asked for.
pub fn add_needed(project: &mut Project, words: &BuildWords) {
    let targets = targets(project);
    let mut pending = project.skipped.clone();
    let is_apart = |folder: &&PathBuf| {
        let after = project.files.partition_point(|file| file.path < **folder);
        let first = project.files.get(after);
        folder.file_name().is_some() && first.is_none_or(|file| !file.path.starts_with(folder))
    };
    pending.extend(words.folders.iter().filter(is_apart).cloned());
    let mut needed = BTreeSet::from_iter(project.empty_folders.clone());
    while let Some(folder) = pending.pop() {
        let full = project.root.join(&folder);
        let entries = Vec::from_iter(fs::read_dir(&full).into_iter().flatten().flatten());
        // Make would take an empty folder for one that its rule has fetched or built.
        let is_made = full.join(".git").exists()
            || walk::is_generated(&full)
            || targets.contains(folder.file_name().unwrap_or_default().as_encoded_bytes());
        let is_named = || words.mention(&folder) || is_in_a_string(project, &folder);
        if !full.is_symlink() && (entries.is_empty() || (!is_made && is_named())) {
            let inner = entries.iter().filter(|entry| entry.path().is_dir());
            pending.extend(inner.map(|entry| folder.join(entry.file_name())));
            needed.insert(folder);
        }
    }
    project.empty_folders = needed.into_iter().collect();
}

/// Whether a source near `folder` has a path that starts there, as for the results of its program.
fn is_in_a_string(project: &Project, folder: &Path) -> bool {
    let parent = folder.parent().unwrap_or(folder);
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    let starts = [&b"\""[..], b"./"].map(|before| [before, name, b"/"].concat());
    let first = project.files.partition_point(|file| *file.path < *parent);
    let mut near = project.files[first..]
        .iter()
        .take_while(|file| file.path.starts_with(parent));
    near.any(|file| starts.iter().any(|start| file.text.contains_str(start)))
}

/// The last parts of the names that rules are written for.
fn targets(project: &Project) -> BTreeSet<&[u8]> {
    let files = project.files.iter().filter(|file| file.kind == Kind::Build);
    let lines = files.flat_map(|file| file.text.lines());
    let rules = lines.filter_map(|line| {
        line.split_once_str(":")
            .filter(|_| !line.starts_with(b"\t"))
    });
    let rules = rules.filter(|(before, after)| !before.contains(&b'=') && !after.starts_with(b"="));
    let names = rules.flat_map(|(before, _)| before.fields());
    let last = names.filter_map(|name| Path::file_name(name.to_path().ok()?));
    last.map(|name| name.as_encoded_bytes()).collect()
}
