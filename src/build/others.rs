//! Reports the build files and scripts that use CUDA and that cuport does not migrate.

use std::sync::LazyLock;

use regex::Regex;

use super::database;
use super::plan::Plan;
use super::sink::{Notes, Sink, line_at};
use super::tree::{self, Script};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::BuildSystem;

static USES_CUDA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?-u)\bnvcc\b|\.cu\b|['"]cuda['"]|CUDAExtension|<CudaCompile|\bcuda_(library|binary)"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static CALLS_NVCC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(\bnvcc(\.exe)?|\$[({]?NVCC[)}]?|%NVCC%)"?[ \t]+(-[^-V]|--[^v]|[\w./$"{*-]+\.(cu|o)\b|[$"\\])"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn report(plan: &Plan, sink: &mut Sink) {
    for script in plan.before.scripts.values() {
        let (signs, message) = match script.system {
            BuildSystem::Other(name) => (&USES_CUDA, format!("{name} files are not migrated")),
            BuildSystem::Script => (
                &CALLS_NVCC,
                "this script calls nvcc, and is not migrated".to_owned(),
            ),
            BuildSystem::Database => {
                report_unreadable(script, sink);
                continue;
            }
            BuildSystem::Make | BuildSystem::CMake => {
                report_old_line_ends(script, sink);
                continue;
            }
        };
        let is_code = |at: usize| {
            let line = script.text[line_at(&script.text, at)].trim_start();
            !line.starts_with('#') && !line.starts_with("echo ")
        };
        let Some(found) = signs
            .find_iter(&script.text)
            .find(|found| is_code(found.start()))
        else {
            continue;
        };
        let dir = tree::parent(&script.path);
        let libraries = plan
            .ported_below(dir)
            .flat_map(|path| plan.libraries(path))
            .collect();
        let toolchain = plan.toolchain;
        let help = format!(
            "Name the `.cu` files by their new names, and compile and link with `{}{}`, where `.` \
             is the project's root.",
            toolchain.compiler(&libraries),
            toolchain.link_flags(&libraries),
        );
        let severity = if is_spare(plan, script) {
            Severity::Warning
        } else {
            Severity::Error
        };
        let diagnostic = Diagnostic::new(Code::BuildSystem, found.range(), message, help);
        sink.entry(script.index)
            .or_default()
            .report(severity, diagnostic);
    }
}

/// Make and CMake take such a file for one line, and so does cuport.
fn report_old_line_ends(script: &Script, sink: &mut Sink) {
    if !script.text.contains('\n') && script.text.trim_end().contains('\r') {
        let mut notes = Notes::default();
        let message = "the file's lines end in CR alone, so it is not migrated".to_owned();
        notes.error(
            Code::BuildSystem,
            0..0,
            message,
            "Save it with LF line ends, and migrate again.",
        );
        sink.insert(script.index, notes);
    }
}

fn report_unreadable(script: &Script, sink: &mut Sink) {
    if let Err(error) = database::parse(script) {
        let message = format!("the compile database is not used: {error}");
        let diagnostic = Diagnostic::new(
            Code::BuildSystem,
            0..0,
            message,
            "Generate it again, or delete it.",
        );
        sink.entry(script.index)
            .or_default()
            .report(Severity::Warning, diagnostic);
    }
}

/// Whether a Make or CMake build in the file's folder or above builds the project as well.
fn is_spare(plan: &Plan, script: &Script) -> bool {
    let mut dirs = std::iter::successors(Some(script.path.as_str()), |dir| {
        (!dir.is_empty()).then(|| tree::parent(dir))
    });
    let builds = |dir: &str| {
        let has = |name: &str| {
            plan.before
                .scripts
                .contains_key(&plan.before.resolve(dir, name))
        };
        ["Makefile", "makefile", "GNUmakefile", "CMakeLists.txt"]
            .into_iter()
            .any(has)
    };
    dirs.any(builds)
}
