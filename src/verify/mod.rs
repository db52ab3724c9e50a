//! Builds migrated projects, runs them and compares what they print.
//!
//! This is the only part of cuport that runs a project's code or build files. It does so in a copy.

mod acpp;
mod build;
mod compare;
mod extension;
mod inputs;
mod install;
mod job;
pub mod kernels;
mod log;
mod origin;
mod plugin;
mod process;
mod project;
mod recipe;
mod record;
mod reference;
mod report;
mod run;
mod scan;
mod shield;
mod target;
pub mod toolchain;
pub mod vendor_libraries;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

pub use compare::{Comparison, Difference, Tolerance};
pub use install::{Extras, install};
pub use log::Place;
pub use process::end_commands_on_signal;
pub use project::{System, folder};
pub use record::record;
pub use reference::Reference;
pub use report::{CompileError, Report, RunReport, Status, TargetReport, Verdict};
pub use run::Invocation;
pub use target::{Target, list};
pub use toolchain::Toolchain;

use crate::rules::{Library, RuleFile, Rules};
use crate::source::{Settings, Target as Language};

/// What to verify, and how. Its paths are absolute.
#[derive(Debug)]
pub struct Options {
    /// Without any, all that the project's language has.
    pub targets: Vec<Target>,
    pub language: Option<Language>,
    pub root: Option<PathBuf>,
    pub system: Option<System>,
    pub compiler: Option<PathBuf>,
    /// A command that compilers are run through, such as `sccache`.
    pub launcher: Vec<String>,
    pub include_dirs: Vec<PathBuf>,
    pub defines: Vec<String>,
    pub flags: Vec<String>,
    /// Its include folders and macros stand in for a build file's, where there is none.
    pub settings: Settings,
    /// For `make`, or for `cmake` when it configures.
    pub build_args: Vec<String>,
    pub nvidia_arch: Option<String>,
    pub amd_arch: Option<String>,
    /// The Intel GPUs to compile for ahead of time. Empty for none.
    pub intel_arch: Option<String>,
    pub build_dir: PathBuf,
    pub build_timeout: Duration,
    pub jobs_per_build: usize,
    pub cache: bool,
    pub run: Option<Invocation>,
    pub reference: Option<Reference>,
    pub comparison: Comparison,
}

impl Options {
    fn arch<'a>(&'a self, toolchain: &'a Toolchain, target: Target) -> &'a str {
        let named = match target {
            Target::Nvidia => self.nvidia_arch.as_deref(),
            Target::Amd => self.amd_arch.as_deref(),
            Target::Intel => self.intel_arch.as_deref(),
            Target::Cpu | Target::Pocl | Target::Fpga => None,
        };
        named.unwrap_or_else(|| toolchain.arch(target))
    }
}

/// Verifies projects, from any number of threads.
pub struct Verifier {
    options: Options,
    sycl: OnceLock<Result<Toolchain, String>>,
    hip: OnceLock<Result<Toolchain, String>>,
    /// Those of users' rule files.
    libraries: Vec<Library>,
    origins: origin::Origins,
}

impl Verifier {
    pub fn new(options: Options, rules: Vec<RuleFile>) -> Self {
        let libraries = rules.into_iter().map(|file| file.libraries.into_values());
        Verifier {
            options,
            sycl: OnceLock::new(),
            hip: OnceLock::new(),
            libraries: libraries.flatten().collect(),
            origins: Default::default(),
        }
    }

    /// What keeps a project from being tried is part of its report, and never stops the others.
    pub fn verify(&self, dir: &Path) -> Report {
        job::verify(self, dir).unwrap_or_else(|error| {
            let not_tried =
                |&target: &Target| TargetReport::not_tried(target, format!("{error:#}"));
            Report {
                dir: dir.to_owned(),
                verdict: Verdict::Incomplete,
                todos: 0,
                build_system: None,
                targets: self.targets(Language::Sycl).iter().map(not_tried).collect(),
                errors: Vec::new(),
                notes: Vec::new(),
            }
        })
    }

    fn targets(&self, language: Language) -> &[Target] {
        let is_acpp = self.options.compiler.as_deref().is_some_and(acpp::is_named);
        match (&self.options.targets[..], language) {
            ([], Language::Sycl) if is_acpp => &[Target::Cpu],
            ([], Language::Sycl) => &Target::DEFAULT,
            ([], Language::Hip) => &[Target::Amd],
            (targets, _) => targets,
        }
    }

    fn toolchain(&self, language: Language) -> &Result<Toolchain, String> {
        let cell = match language {
            Language::Sycl => &self.sycl,
            Language::Hip => &self.hip,
        };
        let find = || Toolchain::find(language, self.options.compiler.as_deref());
        cell.get_or_init(|| find().map_err(|error| format!("{error:#}")))
    }

    fn libraries(&self, language: Language) -> impl Iterator<Item = Library> {
        let builtin = Rules::builtin(language).libraries.into_values();
        builtin.chain(self.libraries.clone())
    }
}
