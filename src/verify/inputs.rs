//! The files that a project's build may read, and a copy of them to build in.
//!
//! A project may be one folder among hundreds under its root. Of its surroundings only what its
//! files name is copied; the rest of the root is reached through links.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::hash::{Hash, Hasher};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use path_clean::PathClean;
use walkdir::WalkDir;

use super::scan::{self, Scan};

/// Data files are copied, since programs may write to them, until they add up to this.
const DATA_BUDGET: u64 = 32 << 20;

enum Entry {
    Folder,
    Copy(Scan),
    Link,
}

/// Every path in it is absolute.
pub struct Inputs {
    pub root: PathBuf,
    pub dir: PathBuf,
    entries: BTreeMap<PathBuf, Entry>,
    /// The build may read folders outside the root whose changes [`Inputs::fingerprint`] misses.
    pub is_open: bool,
}

struct Collector<'a> {
    inputs: Inputs,
    skip: &'a Path,
    /// What lies beside the project's folder, or beside one above it, inside the root.
    neighbours: Vec<PathBuf>,
    pending: Vec<PathBuf>,
    data: u64,
}

impl Inputs {
    /// Collects `dir`, the `extra` paths, and what they name. Nothing under `skip` is taken.
    pub fn collect(root: &Path, dir: &Path, extra: &[PathBuf], skip: &Path) -> Result<Inputs> {
        let above = dir
            .ancestors()
            .skip(1)
            .take_while(|up| up.starts_with(root));
        let mut collector = Collector {
            inputs: Inputs {
                root: root.to_owned(),
                dir: dir.to_owned(),
                entries: BTreeMap::new(),
                is_open: false,
            },
            skip,
            neighbours: above.flat_map(children).collect(),
            pending: [extra, &[root.join("cuport"), dir.to_owned()]].concat(),
            data: 0,
        };
        while let Some(path) = collector.pending.pop() {
            collector.take(&path)?;
        }
        let mut inputs = collector.inputs;
        for path in collector.neighbours {
            if !dir.starts_with(&path) && !skip.starts_with(&path) {
                inputs.link_around(path);
            }
        }
        Ok(inputs)
    }

    /// Links `path`, or, where part of it is copied, the other parts.
    fn link_around(&mut self, path: PathBuf) {
        match self.entries.range(path.clone()..).next() {
            Some((first, _)) if *first == path => {}
            Some((first, _)) if first.starts_with(&path) => {
                children(&path).for_each(|child| self.link_around(child));
            }
            _ => drop(self.entries.insert(path, Entry::Link)),
        }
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

    /// Changes whenever a copied or linked file does.
    pub fn fingerprint(&self, hasher: &mut impl Hasher) {
        for (path, entry) in &self.entries {
            match entry {
                Entry::Folder => path.hash(hasher),
                Entry::Copy(scan) => (path, scan.hash).hash(hasher),
                Entry::Link if path.is_file() => (path, stamp(path)).hash(hasher),
                Entry::Link => {}
            }
        }
    }

    /// Makes the copy. Each file lies at its whole path under `tree`, so `..` leads where it did.
    pub fn copy_to(&self, tree: &Path) -> Result<()> {
        // One time for all, so that make regenerates nothing that is checked in; and objects and
        // programs of an earlier build are older, so that it takes none as up to date.
        let now = SystemTime::now() - Duration::from_secs(2);
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(86_400);
        for (path, entry) in &self.entries {
            let copy = inside(tree, path);
            let place = || {
                fs::create_dir_all(copy.parent().unwrap_or(tree))?;
                match entry {
                    Entry::Folder => fs::create_dir_all(&copy),
                    Entry::Link => symlink(path, &copy),
                    Entry::Copy(scan) => {
                        fs::copy(path, &copy)?;
                        let mode = fs::metadata(&copy)?.permissions().mode();
                        fs::set_permissions(&copy, fs::Permissions::from_mode(mode | 0o600))?;
                        let time = if scan.is_compiled { long_ago } else { now };
                        fs::File::open(&copy)?.set_modified(time)
                    }
                }
            };
            place().with_context(|| format!("cannot copy {}", path.display()))?;
        }
        Ok(())
    }
}

impl Collector<'_> {
    fn take(&mut self, path: &Path) -> Result<()> {
        let Inputs { root, dir, .. } = &self.inputs;
        if self.inputs.entries.contains_key(path) {
            return Ok(());
        }
        if dir.starts_with(path) && dir != path {
            if !path.starts_with(root) {
                self.inputs.is_open = true;
                self.neighbours.extend(children(path));
            }
            return Ok(());
        }
        let skip = self.skip;
        let is_wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_cmake_build =
                || entry.file_type().is_dir() && entry.path().join("CMakeCache.txt").exists();
            entry.depth() == 0
                || !(name == ".git"
                    || name.starts_with(".cuport")
                    || entry.path() == skip
                    || is_cmake_build())
        };
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        // Broken and circular links are left out: only a build that needs one should fail.
        for found in walk.into_iter().filter_entry(is_wanted).flatten() {
            if found.file_type().is_dir() {
                self.inputs.entries.insert(found.into_path(), Entry::Folder);
            } else if found.file_type().is_file() {
                let size = found.metadata()?.len();
                self.take_file(found.into_path(), size)?;
            }
        }
        Ok(())
    }

    fn take_file(&mut self, path: PathBuf, size: u64) -> Result<()> {
        if self.inputs.entries.contains_key(&path) {
            return Ok(());
        }
        let may_be_rebuilt = || path.starts_with(&self.inputs.root) && scan::is_compiled(&path);
        if !scan::is_code(&path) && !may_be_rebuilt() {
            if self.data + size > DATA_BUDGET {
                self.inputs.entries.insert(path, Entry::Link);
                return Ok(());
            }
            self.data += size;
        }
        let scan = Scan::read(&path)?;
        for name in &scan.names {
            self.follow(&path, name);
        }
        self.inputs.entries.insert(path, Entry::Copy(scan));
        Ok(())
    }

    fn follow(&mut self, file: &Path, name: &Path) {
        let Inputs { root, dir, .. } = &self.inputs;
        // With a variable or a search path in front of it, any part may be a neighbour's name.
        let parts: BTreeSet<_> = name.iter().collect();
        let is_named = |path: &&PathBuf| {
            path.file_name().is_some_and(|last| parts.contains(last))
                && path.starts_with(root)
                && !dir.starts_with(path)
        };
        let named = self.neighbours.iter().filter(is_named);
        self.pending.extend(named.cloned());
        if !name.starts_with("..") && file.starts_with(root) {
            return;
        }
        // An object beside a source elsewhere needs that whole folder.
        let is_object = name.extension() == Some("o".as_ref());
        let name = name.parent().filter(|_| is_object).unwrap_or(name);
        // A fragment's paths start where the build runs.
        let from_dir = name.file_name().map(|_| dir.join(name));
        for path in from_dir.into_iter().chain([file.with_file_name(name)]) {
            let path = path.clean();
            // `$(SDK)/../../lib` is not the system's `/lib`.
            if path.parent().and_then(Path::parent).is_some() {
                self.pending.push(path);
            }
        }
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
