//! What verifying found, as plain data. It is also the form of `--format json`.

use std::path::PathBuf;

use serde::Serialize;

use super::{Difference, Place, System, Target};

/// How one project fared.
#[derive(Debug, Serialize)]
pub struct Report {
    pub dir: PathBuf,
    pub verdict: Verdict,
    /// The migration's errors that are still marked in the files that it uses.
    pub todos: usize,
    pub build_system: Option<System>,
    pub targets: Vec<TargetReport>,
    pub errors: Vec<CompileError>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Everything that was asked for passed, and no error is marked.
    Clean,
    /// The migration reported errors, and they are still marked or the project fails.
    NeedsAPerson,
    /// It fails, and the migration reported no error.
    FailedThoughClean,
    /// It fails, and there is no record of its migration.
    Failed,
    /// Nothing failed, but something that was asked for could not be tried.
    Incomplete,
}

/// How far one target got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    NotTried,
    BuildFailed,
    Built,
    /// It links, but with a library that does not run on this vendor's GPUs.
    BuiltCannotRun,
    RunFailed,
    Ran,
    WrongOutput,
    Matched,
}

impl Status {
    pub fn is_failure(self) -> bool {
        matches!(
            self,
            Status::BuildFailed | Status::RunFailed | Status::WrongOutput
        )
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct TargetReport {
    pub target: Target,
    pub status: Status,
    /// Why it got no further.
    pub reason: Option<String>,
    pub cached: bool,
    pub programs: Vec<PathBuf>,
    pub log: Option<PathBuf>,
    pub run: Option<RunReport>,
}

impl TargetReport {
    pub fn not_tried(target: Target, reason: String) -> Self {
        TargetReport {
            target,
            status: Status::NotTried,
            reason: Some(reason),
            cached: false,
            programs: Vec::new(),
            log: None,
            run: None,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct RunReport {
    pub device: String,
    /// `None` if it did not exit by itself.
    pub exit_code: Option<i32>,
    pub timed_out: bool,
    pub seconds: f64,
    pub stdout: String,
    pub stderr: String,
    /// `stdout` or `stderr` holds only the end of what was printed.
    pub truncated: bool,
    pub difference: Option<Difference>,
}

/// One error, however many builds gave it.
#[derive(Clone, Debug, Serialize)]
pub struct CompileError {
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    /// The line of the CUDA project that it stems from.
    pub original: Option<Place>,
    pub targets: Vec<Target>,
}
