//! Reads flags from, and migrates, Make and CMake files. It never runs them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::edit::Edit;
use crate::migration::NewFile;
use crate::rules::Rules;
use crate::source::Project;

/// How the CUDA build compiles one source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// Relative to the root; one outside it starts with `..`.
    pub include_dirs: Vec<PathBuf>,
    /// `NAME` or `NAME=VALUE`, for the macros that the default build sets.
    pub defines: Vec<String>,
    /// nvcc compiles the file as CUDA, whatever its extension.
    pub as_cuda: bool,
}

/// What the project's build files say.
#[derive(Debug, Default)]
pub struct Build {}

/// What the migration of the sources decided about one C-family file.
#[derive(Clone, Debug)]
pub struct SourcePlan {
    pub from: PathBuf,
    pub to: PathBuf,
    /// It includes support headers, itself or through other files.
    pub uses_support: bool,
    /// The keys, in the rules, of the libraries that it needs, itself or through its includes.
    pub libraries: BTreeSet<String>,
}

/// What changes in one of the project's files.
#[derive(Debug)]
pub struct FileChange {
    /// Its index in the project's `files`.
    pub file: usize,
    pub edits: Vec<Edit>,
    pub diagnostics: Vec<Diagnostic>,
}

/// The migrated build.
#[derive(Debug, Default)]
pub struct Changes {
    pub files: Vec<FileChange>,
    pub added: Vec<NewFile>,
}

impl Build {
    pub fn read(_project: &Project) -> Build {
        Build {}
    }

    pub fn flags(&self, _source: &Path) -> Flags {
        Flags::default()
    }

    pub fn migrate(&self, _project: &Project, _rules: &Rules, _plan: &[SourcePlan]) -> Changes {
        Changes::default()
    }
}
