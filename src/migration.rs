//! The result of migrating a project: the one value that every front end shows or writes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Severity};
use crate::edit::Composed;
use crate::source::NewFile;

/// What becomes of one source or build file.
#[derive(Clone, Debug)]
pub struct FileMigration {
    pub from: PathBuf,
    pub to: PathBuf,
    /// `None` when no byte changes.
    pub output: Option<Composed>,
    /// Sorted by position in the original.
    pub diagnostics: Vec<Diagnostic>,
    /// The support headers that the output includes itself, as in `cuport/memory.hpp`.
    pub headers: BTreeSet<String>,
}

impl FileMigration {
    pub fn is_changed(&self) -> bool {
        self.output.is_some() || self.from != self.to
    }
}

/// A migrated project.
#[derive(Clone, Debug, Default)]
pub struct Migration {
    /// One for each of the project's `files`, in the same order.
    pub files: Vec<FileMigration>,
    pub added: Vec<NewFile>,
    /// The keys, in the rules, of the libraries that the output needs.
    pub libraries: BTreeSet<String>,
}

impl Migration {
    pub fn count(&self, severity: Severity) -> usize {
        let all = self.files.iter().flat_map(|file| &file.diagnostics);
        all.filter(|diagnostic| diagnostic.severity == severity)
            .count()
    }
}
