//! Finds the root, and lists the files under it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{OUTPUT_MARK, STATE_FOLDER, git};

/// What some folders hold, relative to the root.
#[derive(Debug, Default)]
pub struct Listing {
    /// Files and links. No link is followed.
    pub files: BTreeSet<PathBuf>,
    pub empty_folders: Vec<PathBuf>,
    /// Ignored and generated folders.
    pub skipped: Vec<PathBuf>,
    /// Why the files that git tracks in them may be missing.
    pub remarks: Vec<String>,
}

/// The real root, and `paths` relative to it.
pub fn locate(paths: &[PathBuf], root: Option<&Path>) -> Result<(PathBuf, Vec<PathBuf>)> {
    let real: Vec<PathBuf> = paths.iter().map(|path| real(path)).collect::<Result<_>>()?;
    let root = match root {
        Some(root) => {
            let real = self::real(root)?;
            ensure!(real.is_dir(), "the root {} is not a folder", root.display());
            real
        }
        None => common_folder(&real).context("the paths have no folder in common")?,
    };
    let relative = real.iter().zip(paths).map(|(real, given)| {
        let inside = real.strip_prefix(&root).ok().map(Path::to_owned);
        inside
            .with_context(|| format!("{} is outside the root {}", given.display(), root.display()))
    });
    let relative = relative.collect::<Result<_>>()?;
    Ok((root, relative))
}

/// The innermost folder that holds, or is, each of the absolute `paths`.
pub fn common_folder(paths: &[PathBuf]) -> Option<PathBuf> {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let mut folders = paths.first()?.ancestors().filter(holds_all);
    folders.find(|folder| folder.is_dir()).map(Path::to_owned)
}

/// An absolute path without links, but for a link to a file, which keeps its own name.
fn real(path: &Path) -> Result<PathBuf> {
    let cannot_read = || format!("cannot read {}", path.display());
    let real = dunce::canonicalize(path).with_context(cannot_read)?;
    if real.is_dir() {
        return Ok(real);
    }
    ensure!(
        real.is_file(),
        "{} is neither a file nor a folder",
        path.display()
    );
    let full = std::path::absolute(path)?;
    match full.parent().zip(full.file_name()) {
        Some((folder, name)) => Ok(dunce::canonicalize(folder)
            .with_context(cannot_read)?
            .join(name)),
        None => Ok(real),
    }
}

/// Lists `paths`, leaving out the absolute folders in `skip`.
///
/// Ignore files take effect on folders only: a file that they name may be data that the program
/// reads. What git tracks in an ignored folder is listed too.
pub fn list(root: &Path, paths: &[PathBuf], skip: &[PathBuf]) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut folders = BTreeSet::new();
    for path in paths {
        let full = root.join(path);
        if !full.is_dir() {
            listing.files.insert(path.clone());
            continue;
        }
        let skip = skip.to_vec();
        let walk = ignore::WalkBuilder::new(full)
            .standard_filters(false)
            .git_ignore(true)
            .ignore(true)
            .require_git(false)
            .filter_entry(move |entry| {
                let path = entry.path();
                entry.file_type().is_some_and(|kind| kind.is_dir())
                    && !skip.iter().any(|skipped| skipped == path)
                    && !is_bookkeeping(path)
                    && !is_generated(path)
            })
            .build();
        for folder in walk {
            folders.insert(folder?.path().strip_prefix(root)?.to_owned());
        }
    }
    for folder in &folders {
        let full = root.join(folder);
        let cannot_read = || format!("cannot read {}", full.display());
        let mut is_empty = true;
        for entry in fs::read_dir(&full).with_context(cannot_read)? {
            let entry = entry.with_context(cannot_read)?;
            let kind = entry.file_type().with_context(cannot_read)?;
            let path = folder.join(entry.file_name());
            if is_bookkeeping(&path) || skip.contains(&entry.path()) {
                continue;
            }
            if kind.is_dir() && !folders.contains(&path) {
                listing.skipped.push(path);
                continue;
            }
            is_empty = false;
            if kind.is_file() || kind.is_symlink() {
                listing.files.insert(path);
            }
        }
        if is_empty && *folder != PathBuf::new() {
            listing.empty_folders.push(folder.clone());
        }
    }
    listing.skipped.sort();
    listing.add_tracked(root, skip);
    Ok(listing)
}

impl Listing {
    fn add_tracked(&mut self, root: &Path, skip: &[PathBuf]) {
        let mut by_top: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
        for folder in self.skipped.iter().map(|folder| root.join(folder)) {
            if let Some(top) = folder.parent().and_then(git::work_tree) {
                let top = if top.starts_with(root) { top } else { root };
                by_top.entry(top.to_owned()).or_default().insert(folder);
            }
        }
        for (top, skipped) in by_top {
            let tracked = git::tracked(&top).unwrap_or_else(|error| {
                let remark = "files that git tracks in ignored folders are left out";
                self.remarks.push(format!("{remark}: {error:#}"));
                Vec::new()
            });
            for full in tracked.iter().map(|path| top.join(path)) {
                let mut above = full.ancestors().skip(1).take_while(|up| *up != top);
                let is_no_input = |up: &Path| {
                    is_bookkeeping(up)
                        || up.is_symlink()
                        || is_generated(up)
                        || skip.iter().any(|one| one == up)
                };
                if above.clone().any(|up| skipped.contains(up))
                    && !above.any(is_no_input)
                    && (full.is_file() || full.is_symlink())
                {
                    self.files
                        .extend(full.strip_prefix(root).map(Path::to_owned));
                }
            }
        }
    }
}

fn is_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    [".git", ".hg", ".svn", ".jj", STATE_FOLDER]
        .iter()
        .any(|own| name == *own)
}

/// CMake's build folders hold CUDA sources of its own, and cuport's output is no input.
pub fn is_generated(folder: &Path) -> bool {
    let is_build =
        folder.join("CMakeCache.txt").exists() && !folder.join("CMakeLists.txt").exists();
    let is_output = folder.join(STATE_FOLDER).join(OUTPUT_MARK).exists();
    is_build || is_output || folder.ends_with("CMakeFiles")
}
