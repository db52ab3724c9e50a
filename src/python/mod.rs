//! Migrates the Python of PyTorch extensions: their builds, their inline sources and their devices.
//! It never runs any.

mod device_names;
mod devices;
mod inline;
mod kernels;
mod packages;
mod script;
mod setup;
mod values;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use rayon::prelude::*;
use regex::bytes::Regex;
use tree_sitter::Node;

use crate::build::{FileChange, Flags};
use crate::diagnostic::Code;
use crate::edit::Edit;
use crate::migration::Migration;
use crate::source::{Kind, NewFile, Project, SourceFile, Target, includes};
use crate::syntax::includes_in;
use script::{Notes, Script};

/// The source that each migrated extension is linked with.
pub const RUNTIME: &str = "cuport/torch/runtime.cpp";

/// The modules that build extensions.
const MODULES: &[(&str, &str)] = &[
    (
        "cpp_extension.py",
        include_str!("../../rules/python/cpp_extension.py"),
    ),
    (
        "torch_build.py",
        include_str!("../../rules/python/torch_build.py"),
    ),
    (
        "with_package.py",
        include_str!("../../rules/python/with_package.py"),
    ),
];

/// Migrates some sources as a project of their own.
pub type Nested<'a> = &'a (dyn Fn(Vec<SourceFile>) -> Migration + Sync);

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn is_python(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "py") || path.ends_with("pyproject.toml")
}

/// Whether a file may have anything to migrate or to report.
pub fn matters(text: &[u8]) -> bool {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| pattern("cuda|CUDA|cupy|triton|cpp_extension|autocast|__global__"));
    SIGN.is_match(text)
}

/// Whether a file uses PyTorch's own way to build extensions.
pub fn builds(text: &[u8]) -> bool {
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m-u)^[^#\n]*((torch\.utils|cuport)\.cpp_extension|from (torch\.utils|cuport) import[^\n#]*\bcpp_extension)",
        )
    });
    USE.is_match(text)
}

/// Whether it does so for kernels. `has_cuda` says that the project has CUDA sources.
pub fn builds_its_kernels(text: &[u8], has_cuda: bool) -> bool {
    let names = ["CUDAExtension", "__global__", "cuda_sources"];
    builds(text) && (has_cuda || names.iter().any(|it| text.contains_str(it)))
}

/// Whether a file has kernels for one of the libraries that compile them from Python.
pub fn has_library_kernels(path: &Path, text: &[u8]) -> bool {
    let file = SourceFile {
        path: path.into(),
        kind: Kind::Build,
        text: text.into(),
    };
    let tree = script::parse(text);
    kernels::report_libraries(&Script::new(&file, &tree), &mut Notes::default())
}

/// Whether the project has Python that builds kernels into a PyTorch extension.
pub fn builds_kernels(project: &Project) -> bool {
    let has_cuda = project.files.iter().any(|it| it.kind == Kind::Cuda);
    project.settings.target == Target::Sycl
        && scripts(project).any(|(_, file)| builds_its_kernels(&file.text, has_cuda))
}

/// Whether the project has CUDA sources, and others or the same that use PyTorch.
pub fn has_torch_sources(project: &Project) -> bool {
    let uses_torch = |file: &SourceFile| {
        file.kind != Kind::Build
            && includes::TORCH_FOLDERS
                .iter()
                .any(|it| file.text.contains_str(it))
            && includes_in(&file.text)
                .iter()
                .any(|it| includes::is_torch_header(&it.name))
    };
    project.settings.target == Target::Sycl
        && project.files.iter().any(|it| it.kind == Kind::Cuda)
        && project.files.iter().any(uses_torch)
}

fn scripts(project: &Project) -> impl Iterator<Item = (usize, &SourceFile)> {
    let files = project.files.iter().enumerate();
    files.filter(|(_, file)| file.kind == Kind::Build && is_python(&file.path))
}

/// The flags of the sources that extensions are known to have.
pub fn compiles(project: &Project) -> Vec<(PathBuf, Flags)> {
    let read = |(_, file): (usize, &SourceFile)| {
        let tree = script::parse(&file.text);
        let script = Script::new(file, &tree);
        let extensions = values::extensions(&script);
        Vec::from_iter(
            extensions
                .iter()
                .flat_map(|it| it.compiles(&script, project)),
        )
    };
    scripts(project)
        .filter(|it| builds(&it.1.text))
        .flat_map(read)
        .collect()
}

/// The migrated Python.
#[derive(Default)]
pub struct Changes {
    pub files: Vec<FileChange>,
    pub added: Vec<NewFile>,
    /// The support files that it needs.
    pub headers: BTreeSet<String>,
    /// The keys of the libraries that each file's inline sources need.
    pub needs: Vec<(usize, BTreeSet<String>)>,
}

pub fn migrate(project: &Project, nested: Nested) -> Changes {
    let mut changes = Changes::default();
    let files = Vec::from_iter(scripts(project));
    let builds_kernels = builds_kernels(project);
    let is_extension = builds_kernels || has_torch_sources(project);
    if !is_extension && project.files.iter().any(|it| it.kind == Kind::Cuda) {
        return changes;
    }
    let has_own = |text: &[u8]| text.contains_str("def cuda(") && !text.contains_str("def to(");
    let has_own_cuda = files.iter().any(|it| has_own(&it.1.text));
    let one = |&(file, source): &(usize, &SourceFile)| {
        let (mut notes, mut inlined) = (Notes::default(), inline::Inlined::default());
        if source.path.ends_with("pyproject.toml") {
            let uses = source
                .text
                .find_iter(setup::UPSTREAM)
                .filter(|_| builds_kernels);
            let edit = |at| Edit::replace(at..at + setup::UPSTREAM.len(), setup::OURS);
            notes.edits.extend(uses.map(edit));
        } else {
            let tree = script::parse(&source.text);
            let script = Script::new(source, &tree);
            if is_extension {
                let is_setup = setup::is_setup(&script);
                if builds_kernels {
                    rewrite_build(&script, source, project, is_setup, &mut notes);
                    inline::rewrite(&script, nested, &mut notes, &mut inlined);
                }
                if !is_setup {
                    devices::rewrite(&script, has_own_cuda, &mut notes);
                }
            }
            if !kernels::report_libraries(&script, &mut notes) && is_extension {
                kernels::report_imports(&script, &mut notes);
                kernels::report_strings(&script, &inlined, &mut notes);
            }
            mark_errors(&script, &mut notes);
        }
        let Notes { edits, diagnostics } = notes;
        (
            FileChange {
                file,
                edits,
                diagnostics,
            },
            inlined,
        )
    };
    for (change, inlined) in files.par_iter().map(one).collect::<Vec<_>>() {
        changes.needs.push((change.file, inlined.libraries));
        changes.files.push(change);
        changes.headers.extend(inlined.headers);
    }
    changes
        .headers
        .extend(is_extension.then(|| RUNTIME.to_owned()));
    let file = |(name, text): &(&str, &str)| NewFile {
        path: Path::new("cuport").join(name),
        text: (*text).into(),
    };
    changes
        .added
        .extend(MODULES.iter().filter(|_| builds_kernels).map(file));
    changes
}

fn rewrite_build(
    script: &Script,
    source: &SourceFile,
    project: &Project,
    is_setup: bool,
    notes: &mut Notes,
) {
    let package = packages::of(project, script.path).filter(|_| !is_setup);
    if package.is_some() && !packages::loads(source) {
        return;
    }
    let role = setup::Role {
        is_setup,
        installs_loader: is_setup && packages::installs_loader(project, script.path),
        package: package.as_ref().map(|it| it.top.as_path()),
    };
    let Some(first) = setup::rewrite(script, role, notes) else {
        return;
    };
    for extension in values::extensions(script) {
        extension.check(script, project, notes);
    }
    if package.is_some_and(|it| it.setup.is_none()) {
        let message = "this builds with the folder `cuport`, which an installed package would lack";
        let help = "Add a `setup.py` that calls `setup()`, and migrate again.";
        notes.report(Code::BuildStep, first, message, help);
    }
}

/// Leaves a `TODO` above each statement with an error. One inside it could land in a string.
fn mark_errors(script: &Script, notes: &mut Notes) {
    let statement = |offset: usize| {
        let inner = script.nodes[0].descendant_for_byte_range(offset, offset);
        let starts_line = |it: &Node| {
            let before =
                &script.text[it.start_byte() - it.start_position().column..it.start_byte()];
            before.trim().is_empty()
                && it
                    .parent()
                    .is_some_and(|it| matches!(it.kind(), "block" | "module"))
        };
        let found = inner
            .into_iter()
            .flat_map(script::ancestors)
            .find(starts_line);
        found.map_or(0, |it| it.start_byte() - it.start_position().column)
    };
    let comments = crate::lower::todo::comments(
        script.text,
        "#",
        &notes.diagnostics,
        &notes.edits,
        &statement,
    );
    notes.edits.extend(comments);
}
