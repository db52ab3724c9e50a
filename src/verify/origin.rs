//! What the record of a migration says about a project's files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::Place;
use crate::output::state::{Record, State};
use crate::source::Target as Language;

/// The record in each root, read once for all the projects under it.
#[derive(Default)]
pub struct Origins(Mutex<BTreeMap<PathBuf, Option<Arc<Origin>>>>);

pub struct Origin {
    root: PathBuf,
    state: State,
}

impl Origins {
    pub fn of(&self, root: &Path) -> Result<Option<Arc<Origin>>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(root) {
            let origin = State::read(root)?.map(|state| {
                let root = root.to_owned();
                Arc::new(Origin { root, state })
            });
            known.insert(root.to_owned(), origin);
        }
        Ok(known[root].clone())
    }
}

impl Origin {
    pub fn language(&self) -> Language {
        self.state.target
    }

    /// The real root of the CUDA project, if it is still there.
    pub fn cuda_project(&self) -> Option<PathBuf> {
        let original = |record| self.state.original(&self.root, record);
        self.state.files.iter().find_map(original)?;
        self.root.join(&self.state.root).canonicalize().ok()
    }

    /// Whether the migration reported an error in any of `files`.
    pub fn reported_errors<'a>(&self, files: impl Iterator<Item = &'a Path>) -> bool {
        let mut records = files.filter_map(|file| self.record(file));
        records.any(|record| !record.errors.is_empty() || record.conflict)
    }

    /// The line of the CUDA project that `place` stems from.
    pub fn original(&self, place: &Place) -> Option<Place> {
        let record = self.record(&place.file)?;
        Some(Place {
            file: self.state.original(&self.root, record)?,
            line: record.original_line(&self.root, place.line)?,
            column: None,
        })
    }

    /// The folder of the CUDA project that `dir` stems from, if it is still there.
    pub fn original_folder(&self, dir: &Path) -> Option<PathBuf> {
        let below = dir.strip_prefix(&self.root).ok()?;
        let folder = self.root.join(&self.state.root).join(below);
        (!self.state.is_in_place() && folder.is_dir()).then_some(folder)
    }

    fn record(&self, file: &Path) -> Option<&Record> {
        self.state.record(file.strip_prefix(&self.root).ok()?)
    }
}
