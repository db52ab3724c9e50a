//! The migrated project as a list of files. The folder and the patch are both made from it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use path_clean::PathClean;

use crate::migration::Migration;
use crate::source::Project;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content<'a> {
    Text(&'a [u8]),
    /// The bytes of the original, which are not in memory.
    Asset,
    /// A symbolic link, with its target as it would be written in the root.
    Link(PathBuf),
}

/// The file of the project that an entry stems from.
#[derive(Clone, Debug)]
pub struct Original<'a> {
    pub path: &'a Path,
    pub content: Content<'a>,
}

/// One file of the migrated project.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub path: &'a Path,
    pub content: Content<'a>,
    /// `None` for a new file.
    pub original: Option<Original<'a>>,
    /// cuport supplies it, even if the project has a file of that name already.
    pub supplied: bool,
    /// For each line, an offset in the original; empty if the text is unchanged.
    pub origins: &'a [usize],
}

impl Entry<'_> {
    /// Whether it is a script that cuport supplies, and so must be executable.
    pub fn is_program(&self) -> bool {
        self.supplied && matches!(self.content, Content::Text(text) if text.starts_with(b"#!"))
    }

    pub fn is_changed(&self) -> bool {
        let is_same = |old: &Original| old.path == self.path && old.content == self.content;
        !self.original.as_ref().is_some_and(is_same)
    }
}

/// Every file of the migrated project, by path.
#[derive(Debug)]
pub struct Tree<'a> {
    pub project: &'a Project,
    pub migration: &'a Migration,
    pub entries: BTreeMap<&'a Path, Entry<'a>>,
}

impl<'a> Tree<'a> {
    pub fn new(project: &'a Project, migration: &'a Migration) -> Result<Tree<'a>> {
        let mut entries = originals(project, migration);
        relink(project, &mut entries);

        let mut by_path = BTreeMap::new();
        for entry in entries.into_values() {
            if let Some(other) = by_path.insert(entry.path, entry) {
                bail!("two files would be written to {}", other.path.display());
            }
        }
        for file in &migration.added {
            let mut original = by_path.remove(&*file.path).and_then(|old| old.original);
            if let Some(old) = original
                .as_mut()
                .filter(|old| old.content == Content::Asset)
            {
                let path = project.root.join(old.path);
                let text = fs::read(&path);
                if text.with_context(|| format!("cannot read {}", path.display()))? == file.text {
                    old.content = Content::Text(&file.text);
                }
            }
            let entry = Entry {
                path: &file.path,
                content: Content::Text(&file.text),
                original,
                supplied: true,
                origins: &[],
            };
            by_path.insert(&file.path, entry);
        }
        for path in by_path.keys() {
            let mut folders = path.ancestors().skip(1);
            if let Some(file) = folders.find(|folder| by_path.contains_key(folder)) {
                bail!(
                    "{} is not a plain folder, and {} must go there: rename it",
                    project.root.join(file).display(),
                    path.display()
                );
            }
        }
        Ok(Tree {
            project,
            migration,
            entries: by_path,
        })
    }

    pub fn changed(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.entries.values().filter(|entry| entry.is_changed())
    }
}

/// What each of the project's files becomes, by its original path.
fn originals<'a>(project: &'a Project, migration: &'a Migration) -> BTreeMap<&'a Path, Entry<'a>> {
    let entry = |from, to, old, content, origins| Entry {
        path: to,
        content,
        original: Some(Original {
            path: from,
            content: old,
        }),
        supplied: false,
        origins,
    };
    let mut entries = BTreeMap::new();
    for path in project.assets.iter().map(PathBuf::as_path) {
        entries.insert(path, entry(path, path, Content::Asset, Content::Asset, &[]));
    }
    for (file, result) in project.files.iter().zip(&migration.files) {
        let (text, origins) = match &result.output {
            Some(output) => (&output.text, output.origins.as_slice()),
            None => (&file.text, &[][..]),
        };
        let (old, new) = (Content::Text(&file.text), Content::Text(text));
        entries.insert(&file.path, entry(&file.path, &result.to, old, new, origins));
    }
    // A header that was included through a linked folder is written under its real name only.
    let is_link = |folder: &Path| project.links.contains_key(folder);
    entries.retain(|path, _| !path.ancestors().skip(1).any(is_link));
    entries
}

/// A link stays one, and follows its target's renaming, wherever that gives it the right text.
fn relink(project: &Project, entries: &mut BTreeMap<&Path, Entry>) {
    let mut contents = Vec::new();
    for (path, written) in &project.links {
        let Some(entry) = entries.get(path.as_path()) else {
            continue;
        };
        let real = dunce::canonicalize(project.root.join(path)).ok();
        let inside = real
            .as_deref()
            .and_then(|real| real.strip_prefix(&project.root).ok());
        let folder = path.parent().unwrap_or(Path::new(""));
        let link_to = |old: &Path, new: &Path| match folder.join(written).clean() == new.clean() {
            true => written.clone(),
            false if old == new && written.is_relative() && entry.content == Content::Asset => {
                written.clone()
            }
            false => relative(new, folder),
        };
        let target = inside.map(|old| (old, entries.get(old)));
        let content = match (target, &entry.content) {
            (Some((old, Some(target))), content)
                if *content == Content::Asset || *content == target.content =>
            {
                Content::Link(link_to(old, target.path))
            }
            (Some((old, None)), Content::Asset) => Content::Link(link_to(old, old)),
            (None, Content::Asset) => Content::Link(written.clone()),
            (_, text) => text.clone(),
        };
        contents.push((path.as_path(), written, content));
    }
    for (path, written, content) in contents {
        if let Some(entry) = entries.get_mut(path) {
            entry.content = content;
            entry.original = Some(Original {
                path: entry.original.as_ref().map_or(entry.path, |old| old.path),
                content: Content::Link(written.clone()),
            });
        }
    }
}

/// The way from `folder` to `path`.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let way = pathdiff::diff_paths(path, folder);
    way.unwrap_or_else(|| path.to_owned()).clean()
}
