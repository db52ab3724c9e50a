//! Sees to the build files that are neither Make's nor CMake's, and to the old names that are left
//! in any.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::plan::{MENTION, Plan};
use super::script::{self, CALLS_NVCC};
use super::sink::{Notes, Sink, line_at};
use super::tree::{self, Script, Tree};
use super::{SHARED_HELP, autotools, back_ends, database, driver, meson, pattern};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::python;
use crate::source::{BuildSystem, Target};

static USES_CUDA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?-u)\bnvcc\b|\.(?i:cu)\b|['"]cuda['"]|CUDAExtension|<CudaCompile|\bcuda_(library|binary)"#,
    )
});

/// Whether the project has a build that cannot follow new names, and no better one.
pub fn needs_old_names(tree: &Tree) -> bool {
    let of_cuda = tree
        .scripts
        .values()
        .filter(|it| USES_CUDA.is_match(&it.text));
    let is_fixed = |script: &Script| match script.system {
        BuildSystem::Autotools => !autotools::is_generated(script),
        BuildSystem::Other(_) => !is_spare(tree, script),
        BuildSystem::Script => {
            CALLS_NVCC.is_match(&script.text)
                && script::has_ambiguous_pattern(tree, script)
                && !is_spare(tree, script)
        }
        _ => false,
    };
    of_cuda.into_iter().any(|script| is_fixed(script))
}

/// Tells whether any of the files needs the driver.
pub fn migrate(plan: &Plan, sink: &mut Sink) -> bool {
    let has_code = plan.ported_below("").next().is_some();
    let is_autotools = |it: &&Arc<Script>| it.system == BuildSystem::Autotools;
    let mut of_autotools = plan.before.scripts.values().filter(is_autotools);
    let configures_cuda = has_code && of_autotools.any(|it| USES_CUDA.is_match(&it.text));
    let mut needs_driver = meson::migrate(plan, sink);
    for script in plan.before.scripts.values() {
        let notes = sink.entry(script.index).or_default();
        let is_shell = script.system == BuildSystem::Script && !script.path.ends_with(".bat");
        match script.system {
            _ if autotools::is_generated(script) => autotools::report_generated(script, notes),
            BuildSystem::Database => report_unreadable(script, notes),
            BuildSystem::Make | BuildSystem::CMake => report_old_line_ends(script, notes),
            BuildSystem::Autotools if configures_cuda => {
                autotools::migrate(plan, script, notes);
                needs_driver = true;
            }
            BuildSystem::List => notes.absorb(plan.renamed_list(script)),
            BuildSystem::Script
                if !CALLS_NVCC.is_match(&script.text) || script.text.contains("cuport_bin") => {}
            BuildSystem::Script if is_shell && has_code => {
                script::migrate(plan, script, notes);
                if is_spare(plan.before, script) {
                    let errors = notes.diagnostics.iter_mut();
                    errors.for_each(|it| it.severity = it.severity.min(Severity::Warning));
                }
                needs_driver = true;
            }
            BuildSystem::Script if has_code => needs_driver |= report(plan, script, "Batch", notes),
            BuildSystem::Other(name) if has_code => {
                needs_driver |= report(plan, script, name, notes)
            }
            _ => {}
        }
    }
    // A build that cuport does not know finds the files that it knew.
    let is_known = |it: &Arc<Script>| matches!(it.system, BuildSystem::Make | BuildSystem::CMake);
    needs_driver
        || (has_code && plan.before.keeps_names && !plan.before.scripts.values().any(is_known))
}

/// Tells whether the file builds CUDA.
fn report(plan: &Plan, script: &Script, system: &str, notes: &mut Notes) -> bool {
    let mut signs = USES_CUDA.find_iter(&script.text);
    let Some(found) = signs.find(|it| is_code(&script.text, it.start())) else {
        return false;
    };
    let is_extension =
        plan.toolchain.rules.target == Target::Sycl && python::builds(script.text.as_bytes());
    if is_extension || script.text.contains(driver::NVCC) {
        return true;
    }
    let names = match plan.before.keeps_names {
        true => "",
        false => " Give the sources their new names, or pass `--keep-names`.",
    };
    let help = format!(
        "Have it call `{}` in place of nvcc. If another compiler links the program, or compiles \
         code that calls CUDA, put `{}` before that one.{names}",
        driver::NVCC,
        driver::launcher(plan.toolchain),
    );
    let severity = match is_spare(plan.before, script) {
        true => Severity::Warning,
        false => Severity::Error,
    };
    let message = format!("{system} files are not migrated");
    notes.report(
        severity,
        Diagnostic::new(Code::BuildSystem, found.range(), message, help),
    );
    true
}

fn is_code(text: &str, at: usize) -> bool {
    let before = text[line_at(text, at).start..at].trim_start_matches([' ', '\t', '@']);
    let shows = [
        "echo ",
        "printf ",
        "message",
        "$(info ",
        "$(warning ",
        "$(error ",
        "dnl ",
        "//",
    ];
    !before.contains('#') && !shows.iter().any(|start| before.starts_with(start))
}

/// Reports the first name of a renamed file that is left in each build file.
pub fn report_old_names(plan: &Plan, sink: &mut Sink) {
    let is_read =
        |it: &&Arc<Script>| it.system != BuildSystem::Database && !autotools::is_generated(it);
    for script in plan.before.scripts.values().filter(is_read) {
        let (text, dir) = (script.text.as_str(), tree::parent(&script.path));
        let notes = sink.entry(script.index).or_default();
        if notes.has_errors()
            || notes
                .diagnostics
                .iter()
                .any(|it| it.code == Code::BuildSystem)
        {
            continue;
        }
        let has_others = back_ends::names_another(text);
        let mentions = MENTION
            .find_iter(text)
            .filter(|it| is_code(text, it.start()));
        let is_left = |found: &regex::Match| {
            let mut renames = Notes::default();
            let line = line_at(text, found.start());
            plan.rename(dir, text, line.start..line.end, &mut renames);
            renames.diagnostics.clear();
            let is_pattern = text[..found.start()].ends_with(['*', '%', '.', '}', ')', ':']);
            renames.coverage()(found.start()) && (!is_pattern || has_others)
        };
        let found = {
            let is_covered = notes.coverage();
            mentions.filter(|it| !is_covered(it.start())).find(is_left)
        };
        let Some(found) = found else {
            continue;
        };
        let (message, help) = match has_others {
            true => (
                "another back end builds CUDA sources here, which are migrated now",
                SHARED_HELP,
            ),
            false => (
                "this names a file that is renamed",
                "Write the new name, or pass `--keep-names`.",
            ),
        };
        notes.warn(Code::OldName, found.range(), message.to_owned(), help);
    }
}

/// Make and CMake take such a file for one line, and so does cuport.
fn report_old_line_ends(script: &Script, notes: &mut Notes) {
    if !script.text.contains('\n') && script.text.trim_end().contains('\r') {
        *notes = Notes::default();
        let message = "the file's lines end in CR alone, so it is not migrated".to_owned();
        let help = "Save it with LF line ends, and migrate again.";
        notes.error(Code::BuildSystem, 0..0, message, help);
    }
}

fn report_unreadable(script: &Script, notes: &mut Notes) {
    if let Err(error) = database::parse(script) {
        let message = format!("the compile database is not used: {error}");
        notes.warn(
            Code::BuildSystem,
            0..0,
            message,
            "Generate it again, or delete it.",
        );
    }
}

/// Whether a build that is migrated builds the project as well: one in the file's folder or above,
/// or one anywhere if no CUDA source lies below the file.
fn is_spare(tree: &Tree, script: &Script) -> bool {
    let mut dirs = std::iter::successors(Some(script.path.as_str()), |dir| {
        (!dir.is_empty()).then(|| tree::parent(dir))
    });
    let names = [
        "Makefile",
        "makefile",
        "GNUmakefile",
        "CMakeLists.txt",
        "meson.build",
        "configure.ac",
    ];
    let builds_cuda = |it: &Arc<Script>| {
        names.contains(&tree::file_name(&it.path)) && USES_CUDA.is_match(&it.text)
    };
    let is_aside = || {
        !tree
            .below(tree::parent(&script.path))
            .any(|it| tree::is_cuda(it))
    };
    dirs.any(|dir| {
        names
            .iter()
            .any(|it| tree.scripts.contains_key(&tree.resolve(dir, it)))
    }) || (matches!(script.system, BuildSystem::Other(_))
        && is_aside()
        && tree.scripts.values().any(builds_cuda))
}
