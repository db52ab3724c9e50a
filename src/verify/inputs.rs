//! The files that a project's build may read, and a copy of them to build in.
//!
//! A project may be one folder among hundreds under its root. Of its surroundings, what its files
//! name is copied, and so is the rest if it is small. What is too large to copy is linked to, but
//! only where the [`Shield`] makes it read-only. So no path in the copy leads to a file that a
//! build or a program could change.

mod collect;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use path_clean::PathClean;

use super::scan::{self, Scan};
use super::shield::Shield;

enum Entry {
    Folder,
    Copy(Scan),
    /// Copied without being read.
    Data,
    /// Nothing names it, so it is copied anew for each run, and a build does not depend on it.
    Spare,
    Link,
}

/// Every path in it is absolute.
pub struct Inputs {
    pub root: PathBuf,
    pub dir: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
    pub shield: Shield,
}

impl Inputs {
    /// What is too large to copy, on a system that cannot keep it from being written to.
    pub fn left_out(&self) -> impl Iterator<Item = &Path> {
        let is_left_out = |entry: &Entry| matches!(entry, Entry::Link) && !Shield::works();
        (self.entries.iter()).filter_map(move |(path, entry)| is_left_out(entry).then_some(&**path))
    }

    /// The copied files, with what they hold.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &Scan)> {
        self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Copy(scan) => Some((path.as_path(), scan)),
            _ => None,
        })
    }

    /// The project's own files and those that they include or name, directly or not.
    pub fn used(&self) -> BTreeMap<&Path, &Scan> {
        let files: BTreeMap<_, _> = self.files().collect();
        let mut by_name: BTreeMap<Option<&OsStr>, Vec<&Path>> = BTreeMap::new();
        for path in files.keys() {
            by_name.entry(path.file_name()).or_default().push(path);
        }
        let mut pending: Vec<&Path> = files.keys().copied().collect();
        pending.retain(|path| path.starts_with(&self.dir));
        let mut used = BTreeMap::new();
        while let Some(path) = pending.pop() {
            if used.insert(path, files[path]).is_some() {
                continue;
            }
            for name in &files[path].names {
                let beside = path.with_file_name(name).clean();
                match files.get_key_value(beside.as_path()) {
                    Some((found, _)) => pending.push(found),
                    None => {
                        let tail = scan::tail(name);
                        let namesakes = by_name.get(&tail.file_name()).into_iter().flatten();
                        pending.extend(namesakes.filter(|other| other.ends_with(&tail)));
                    }
                }
            }
        }
        used
    }

    /// Changes whenever a file does that is named, or that lies in a folder above the project's.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        for (path, entry) in &self.entries {
            match entry {
                Entry::Folder => path.hash(hasher),
                Entry::Copy(scan) => (path, scan.hash).hash(hasher),
                Entry::Spare if !self.dir.starts_with(path.with_file_name("")) => {}
                _ if path.is_file() => (path, stamp(path)).hash(hasher),
                _ => {}
            }
        }
    }

    /// Makes the copy. Each file lies at its whole path under `tree`, so `..` leads where it did.
    pub fn copy_to(&self, tree: &Path) -> Result<()> {
        self.place(tree, |_| true)
    }

    /// Where the spare files lie in `tree`.
    pub fn spares(&self, tree: &Path) -> impl Iterator<Item = PathBuf> {
        let spares = self
            .entries
            .iter()
            .filter(|(_, entry)| matches!(entry, Entry::Spare));
        let spares = spares.filter(|(path, _)| !path.is_dir());
        spares.map(move |(path, _)| inside(tree, path))
    }

    /// Puts them back into a copy that is used again.
    pub fn copy_spares_to(&self, tree: &Path) -> Result<()> {
        self.place(tree, |entry| matches!(entry, Entry::Spare))
    }

    fn place(&self, tree: &Path, is_wanted: fn(&Entry) -> bool) -> Result<()> {
        // One time for all, so that make regenerates nothing that is checked in; and objects and
        // programs of an earlier build are older, so that it takes none as up to date.
        let now = SystemTime::now() - Duration::from_secs(2);
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(86_400);
        for (path, entry) in self.entries.iter().filter(|(_, entry)| is_wanted(entry)) {
            let copy = inside(tree, path);
            let place = || {
                fs::create_dir_all(copy.parent().unwrap_or(tree))?;
                match entry {
                    Entry::Folder => fs::create_dir_all(&copy),
                    Entry::Link if Shield::works() => symlink(path, &copy),
                    Entry::Link => Ok(()),
                    Entry::Spare if path.is_dir() => fs::create_dir_all(&copy),
                    // The build has made it anew.
                    Entry::Spare if copy.symlink_metadata().is_ok() => Ok(()),
                    Entry::Copy(_) | Entry::Data | Entry::Spare => {
                        fs::copy(path, &copy)?;
                        let mode = fs::metadata(&copy)?.permissions().mode();
                        fs::set_permissions(&copy, fs::Permissions::from_mode(mode | 0o600))?;
                        let time = if scan::is_compiled(path) {
                            long_ago
                        } else {
                            now
                        };
                        fs::File::open(&copy)?.set_modified(time)
                    }
                }
            };
            place().with_context(|| format!("cannot copy {}", path.display()))?;
        }
        Ok(())
    }
}

/// Where the copy of `path` lies.
pub fn inside(tree: &Path, path: &Path) -> PathBuf {
    tree.join(path.strip_prefix("/").unwrap_or(path))
}

/// A file's size and the time of its last change.
pub fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
