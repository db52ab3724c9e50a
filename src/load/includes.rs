//! Adds the files that sources include.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::outside::Outside;
use super::{Loader, Place};
use crate::build::Build;
use crate::source::includes::{self, Include, Resolver};
use crate::source::{Kind, walk};
use crate::syntax::includes_in;

/// Every file under the root, for names that no include path leads to.
struct Everything {
    paths: Vec<PathBuf>,
    resolver: Resolver,
}

impl Everything {
    fn new(paths: BTreeSet<PathBuf>) -> Everything {
        Everything {
            resolver: Resolver::new(&paths),
            paths: paths.into_iter().collect(),
        }
    }
}

impl Loader<'_> {
    /// `listed` is the whole root's files, if they are known already.
    pub(super) fn follow_includes(&mut self, listed: Option<BTreeSet<PathBuf>>) -> Result<()> {
        self.sort();
        self.list_assets();
        let build = Build::read(&self.project);
        let files = self
            .project
            .files
            .par_iter()
            .filter(|file| file.kind != Kind::Build);
        let scanned = files.map(|file| (file.path.clone(), includes_in(&file.text)));
        let mut unvisited: FxHashMap<PathBuf, Vec<Include>> = scanned.collect();

        // A header is searched from with the include paths of the first source that reaches it.
        let mut starts: Vec<_> = (self.project.files.iter())
            .map(|file| (file.kind == Kind::Header, file.path.clone()))
            .collect();
        starts.sort();
        let mut everything = listed.map(Everything::new);
        let mut outside = Outside::default();
        for (_, start) in starts {
            if !unvisited.contains_key(&start) {
                continue;
            }
            let own = self.project.settings.include_dirs.iter().cloned();
            let folders: Vec<PathBuf> = own.chain(build.flags(&start).include_dirs).collect();
            let mut pending = vec![start];
            while let Some(from) = pending.pop() {
                for include in unvisited.remove(&from).unwrap_or_default() {
                    match self.find(&from, &include, &folders, &mut everything) {
                        None => {}
                        Some((path, Place::Outside(real))) => {
                            outside.note(self, &from, include.range, &path, &real, &folders);
                        }
                        Some((path, Place::Inside(real))) if self.is_excluded(&real) => {
                            self.add_reached(&path, real.clone(), None)?;
                            outside.note_excluded(self, &from, include.range, &real, &folders);
                        }
                        Some((path, Place::Inside(real))) => {
                            let known = self.project.files.len();
                            let kind = Kind::of_source(&real).unwrap_or(Kind::Header);
                            self.add_reached(&path, real.clone(), Some(kind))?;
                            for file in &self.project.files[known..] {
                                unvisited.insert(file.path.clone(), includes_in(&file.text));
                            }
                            pending.push(real);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// The path that an include names, and where that leads.
    fn find(
        &self,
        from: &Path,
        include: &Include,
        folders: &[PathBuf],
        everything: &mut Option<Everything>,
    ) -> Option<(PathBuf, Place)> {
        let Include { name, angled, .. } = include;
        let is_toolkit = self.rules.header(name).is_some();
        let folders = if is_toolkit { &[] } else { folders };
        let mut candidates = includes::candidates(from, name, *angled, folders);
        let found = candidates.find_map(|path| self.place(&path).map(|place| (path, place)));
        if found.is_some() || is_toolkit || includes::is_system_header(name) {
            return found;
        }
        // A folder that cannot be listed is no reason to fail here: nobody asked for it.
        let everything = everything.get_or_insert_with(|| {
            let listing = walk::list(&self.project.root, &[PathBuf::new()], self.skip);
            Everything::new(listing.unwrap_or_default().files)
        });
        let path = &everything.paths[everything.resolver.resolve(from, name, *angled, &[])?];
        self.place(path).map(|place| (path.clone(), place))
    }
}
