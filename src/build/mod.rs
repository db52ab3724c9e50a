//! Reads flags from build files, and migrates them. It never runs them.

mod autotools;
mod back_ends;
pub mod beside;
mod bystanders;
mod cmake;
pub mod compiler_flags;
mod database;
mod driver;
mod guards;
mod invocation;
mod make;
mod meson;
mod nvcc;
mod optional;
mod options;
mod others;
mod plan;
mod script;
mod sink;
pub mod template;
mod text;
mod toolchain;
mod torch;
mod tree;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use rustc_hash::FxHashMap;

pub use back_ends::foreign_sources;
pub use optional::Optional;
pub use toolchain::build_command;

use crate::diagnostic::Diagnostic;
use crate::edit::Edit;
use crate::python;
use crate::rules::Rules;
use crate::source::NewFile;
use crate::source::{BuildSystem, Kind, Project, SourceFile, Target};
use plan::Plan;
use toolchain::Toolchain;
use tree::Tree;

/// What to do where another back end builds CUDA's own sources.
pub const SHARED_HELP: &str = "Migrate with `--beside`, which leaves CUDA's files as they are.";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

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

impl Flags {
    /// Folders of the machine that the build was written for say nothing about the project.
    fn include(&mut self, folder: &str) {
        if !folder.starts_with('/') && !self.include_dirs.iter().any(|old| old == Path::new(folder))
        {
            self.include_dirs.push(folder.into());
        }
    }

    /// Adds another compile of the same source. Only the macros that both set are certain.
    fn meet(&mut self, other: &Flags) {
        other
            .include_dirs
            .iter()
            .for_each(|folder| self.include(&tree::slashed(folder)));
        self.defines.retain(|define| other.defines.contains(define));
        self.as_cuda |= other.as_cuda;
    }
}

/// The flags of each source that one build compiles.
#[derive(Clone, Debug, Default)]
struct Compiles(FxHashMap<String, Flags>);

impl Compiles {
    fn add(&mut self, source: &str, flags: &Flags) {
        let entry = self.0.entry(source.to_owned());
        entry
            .and_modify(|old| old.meet(flags))
            .or_insert_with(|| flags.clone());
    }

    /// Takes the sources that this build does not have from another.
    fn fall_back_on(&mut self, other: Compiles) {
        for (source, flags) in other.0 {
            self.0.entry(source).or_insert(flags);
        }
    }
}

/// What the project's build files say.
#[derive(Debug, Default)]
pub struct Build {
    compiles: Compiles,
    cmake: cmake::Files,
}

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
    pub fn read(project: &Project) -> Build {
        let tree = Tree::new(project);
        let cmake = cmake::files(&tree);
        let (from_make, from_cmake) = rayon::join(
            || make::summary(&tree).compiles.clone(),
            || cmake::compiles(&tree, &cmake),
        );
        let mut compiles = database::compiles(&tree);
        let mut from_python = Compiles::default();
        for (source, flags) in python::compiles(project) {
            from_python.add(&tree::slashed(&source), &flags);
        }
        compiles.fall_back_on(from_python);
        compiles.fall_back_on(from_make);
        compiles.fall_back_on(from_cmake);
        Build { compiles, cmake }
    }

    pub fn flags(&self, source: &Path) -> Flags {
        let flags = self.compiles.0.get(&tree::slashed(source));
        flags.cloned().unwrap_or_default()
    }

    pub fn migrate(&self, project: &Project, rules: &Rules, plan: &[SourcePlan]) -> Changes {
        let tree = Tree::new(project);
        let mut toolchain = Toolchain::new(rules, &tree);
        let libraries: BTreeSet<_> = plan.iter().flat_map(|it| it.libraries.clone()).collect();
        toolchain.loads_modules = libraries.contains("modules");
        let mut plan = Plan::new(&tree, toolchain, plan);
        let mut sink = sink::Sink::new();
        let in_make = make::migrate(&mut plan, &mut sink);
        let in_cmake = cmake::migrate(&mut plan, &self.cmake, &mut sink);
        let for_torch = torch::migrate(project, &plan, &mut sink);
        let in_cmake = in_cmake || for_torch.is_some();
        let in_others = others::migrate(&plan, &mut sink) | python::builds_kernels(project);
        beside::remove_switches(&plan, &mut sink);
        others::report_old_names(&plan, &mut sink);

        let writes = |name: &str| sink.values().any(|it| it.writes(&toolchain.make(name)));
        let is_driven = in_others || writes("NVCC") || writes("WITH");
        let mut added = Vec::from_iter(for_torch);
        added.extend((in_make || in_others).then(|| toolchain.make_file(&libraries)));
        added.extend(in_cmake.then(|| toolchain.cmake_file(&libraries)));
        if is_driven || (in_cmake && rules.target == Target::Sycl) {
            added.extend(driver::files(toolchain, &libraries));
        }
        added.extend(toolchain.gpu_script(&added));
        let files = sink
            .into_iter()
            .map(|(file, notes)| notes.into_change(file));
        let files =
            files.filter(|change| !change.edits.is_empty() || !change.diagnostics.is_empty());
        Changes {
            files: files.collect(),
            added,
        }
    }
}

/// Whether the project's build can find CUDA files only under the names that they have.
pub fn needs_old_names(project: &Project) -> bool {
    let is_other = |file: &&SourceFile| {
        let system = BuildSystem::of(&file.path);
        file.kind == Kind::Build && !matches!(system, Some(BuildSystem::Make | BuildSystem::CMake))
    };
    project.files.iter().any(|file| is_other(&file)) && others::needs_old_names(&Tree::new(project))
}

/// Whether the project has a file that builds it. One without needs [`build_command`].
pub fn has_build_file(project: &Project) -> bool {
    let builds = |file: &SourceFile| match BuildSystem::of_text(&file.path, &file.text) {
        BuildSystem::Script => script::CALLS_NVCC.is_match(&tree::same_length_text(&file.text)),
        BuildSystem::Database | BuildSystem::List | BuildSystem::Other(_) => false,
        _ => true,
    };
    let mut files = project.files.iter();
    files.any(|file| file.kind == Kind::Build && builds(file)) || python::builds_kernels(project)
}
