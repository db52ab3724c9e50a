//! Chooses what of a project and its surroundings is copied, and what is linked to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use path_clean::PathClean;
use walkdir::{DirEntry, WalkDir};

use super::{Entry, Inputs, children};
use crate::verify::scan::{self, Scan};
use crate::verify::shield::Shield;

/// The bytes that are copied of data which the project is not known to use.
const DATA_BUDGET: u64 = 32 << 20;

/// The same for data that it names, where more can be linked to.
const NAMED_BUDGET: u64 = 1 << 30;

/// The most files and folders that the rest of the root may have, to be copied.
const SPARE_FILES: usize = 2000;

struct Collector<'a> {
    inputs: Inputs,
    skip: &'a Path,
    /// What lies beside the project's folder, or beside one above it, inside the root.
    neighbours: Vec<PathBuf>,
    /// Folders above the root that the build searches, and the names that it may look for there.
    open: BTreeSet<PathBuf>,
    names: BTreeSet<PathBuf>,
    /// Each with whether it is named as a whole, and not just by a part of a name.
    pending: Vec<(PathBuf, bool)>,
    taken: BTreeSet<(PathBuf, bool)>,
    data: u64,
}

impl Inputs {
    /// Collects `dir`, the `extra` paths, and what they name. Nothing under `skip` is taken.
    pub fn collect(root: &Path, dir: &Path, extra: &[PathBuf], skip: &Path) -> Result<Inputs> {
        let above = dir
            .ancestors()
            .skip(1)
            .take_while(|up| up.starts_with(root));
        let starts = [extra, &[root.join("cuport"), dir.to_owned()]].concat();
        let mut collector = Collector {
            inputs: Inputs {
                root: root.to_owned(),
                dir: dir.to_owned(),
                entries: BTreeMap::new(),
                shield: Shield::new(skip.to_owned()),
            },
            skip,
            neighbours: above.flat_map(children).collect(),
            open: BTreeSet::new(),
            names: BTreeSet::new(),
            pending: starts.into_iter().map(|path| (path, true)).collect(),
            taken: BTreeSet::new(),
            data: 0,
        };
        collector.inputs.shield.read_only.insert(root.to_owned());
        collector.take_named()?;
        collector.take_the_rest();
        Ok(collector.inputs)
    }

    /// Links `path`, or, where part of it is copied, the other parts.
    fn link_around(&mut self, path: PathBuf) {
        match self.entries.range(path.clone()..).next() {
            Some((first, _)) if *first == path => {}
            Some((first, _)) if first.starts_with(&path) => {
                children(&path).for_each(|child| self.link_around(child));
            }
            _ => self.link(path),
        }
    }

    fn link(&mut self, path: PathBuf) {
        let below = || path.ancestors().take_while(|up| !self.root.starts_with(up));
        let outside = below()
            .take(2)
            .last()
            .filter(|up| !up.starts_with(&self.root));
        let ways_out = below().filter(|up| up.is_symlink()).chain(outside);
        (self.shield.read_only).extend(ways_out.flat_map(fs::canonicalize));
        self.entries.insert(path, Entry::Link);
    }
}

impl Collector<'_> {
    fn take_named(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            while let Some(next) = self.pending.pop() {
                if self.taken.insert(next.clone()) {
                    self.take(&next.0, next.1)?;
                }
            }
            let searched = self
                .open
                .iter()
                .flat_map(|up| self.names.iter().map(|name| up.join(name)));
            let found = searched
                .filter(|path| path.is_file())
                .map(|path| (path.clean(), true));
            self.pending
                .extend(found.filter(|next| !self.taken.contains(next)));
        }
        Ok(())
    }

    /// Copies what else the root holds if that is little, and otherwise its loose files.
    fn take_the_rest(&mut self) {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        neighbours
            .retain(|path| !self.inputs.dir.starts_with(path) && !self.skip.starts_with(path));
        let (files, folders): (Vec<_>, Vec<_>) = neighbours.iter().partition(|path| path.is_file());
        for group in [files, folders] {
            let group = group.into_iter().filter(|path| !is_bookkeeping(path));
            let found = group.flat_map(|path| walk(path, self.skip));
            let is_new = |found: &DirEntry| {
                matches!(
                    self.inputs.entries.get(found.path()),
                    None | Some(Entry::Link)
                )
            };
            let found: Vec<_> = found.filter(is_new).take(SPARE_FILES + 1).collect();
            let sizes = found
                .iter()
                .flat_map(DirEntry::metadata)
                .map(|file| file.len());
            if found.len() <= SPARE_FILES && sizes.sum::<u64>() <= DATA_BUDGET {
                let spares = found
                    .into_iter()
                    .map(|found| (found.into_path(), Entry::Spare));
                self.inputs.entries.extend(spares);
            }
        }
        neighbours
            .into_iter()
            .for_each(|path| self.inputs.link_around(path));
    }

    fn take(&mut self, path: &Path, is_named: bool) -> Result<()> {
        let Inputs { root, dir, .. } = &self.inputs;
        if dir.starts_with(path) && dir != path {
            self.open
                .extend((!path.starts_with(root)).then(|| path.to_owned()));
            return Ok(());
        }
        for found in walk(path, self.skip) {
            if found.file_type().is_dir() {
                self.inputs.entries.insert(found.into_path(), Entry::Folder);
            } else {
                let size = found.metadata()?.len();
                self.take_file(found.into_path(), size, is_named)?;
            }
        }
        Ok(())
    }

    fn take_file(&mut self, path: PathBuf, size: u64, is_named: bool) -> Result<()> {
        if !matches!(self.inputs.entries.get(&path), None | Some(Entry::Link)) {
            return Ok(());
        }
        let may_be_rebuilt = || path.starts_with(&self.inputs.root) && scan::is_compiled(&path);
        if !scan::is_code(&path) && !may_be_rebuilt() {
            let total = self.data + size;
            let is_copied =
                total <= DATA_BUDGET || (is_named && (total <= NAMED_BUDGET || !Shield::works()));
            if !is_copied {
                self.inputs.link(path);
                return Ok(());
            }
            self.data = total;
            if total > DATA_BUDGET {
                self.inputs.entries.insert(path, Entry::Data);
                return Ok(());
            }
        }
        let scan = Scan::read(&path)?;
        for name in &scan.names {
            self.follow(&path, name);
        }
        self.names.extend(scan.names.iter().cloned());
        self.inputs.entries.insert(path, Entry::Copy(scan));
        Ok(())
    }

    fn follow(&mut self, file: &Path, name: &Path) {
        let Inputs { root, dir, .. } = &self.inputs;
        // With a variable or a search path in front of it, any part may be a neighbour's name.
        for neighbour in self.neighbours.iter().filter(|path| !dir.starts_with(path)) {
            let mut parts = name.iter();
            if parts.any(|part| Some(part) == neighbour.file_name()) {
                let whole =
                    Some(neighbour.join(parts.as_path()).clean()).filter(|path| path.is_file());
                self.pending.extend(whole.map(|path| (path, true)));
                self.pending.push((neighbour.clone(), false));
            }
        }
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
                self.pending.push((path, true));
            }
        }
    }
}

/// The files and folders at `path`. Broken and circular links are left out: only a build that needs
/// one should fail.
fn walk<'a>(path: &Path, skip: &'a Path) -> impl Iterator<Item = DirEntry> + use<'a> {
    let is_wanted = move |entry: &DirEntry| {
        let path = entry.path();
        let is_cmake_build = || entry.file_type().is_dir() && path.join("CMakeCache.txt").exists();
        entry.depth() == 0 || !(is_bookkeeping(path) || path == skip || is_cmake_build())
    };
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    let found = walk.into_iter().filter_entry(is_wanted).flatten();
    found.filter(|found| found.file_type().is_dir() || found.file_type().is_file())
}

fn is_bookkeeping(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name == b".git" || name.starts_with(b".cuport")
}
