//! Has a build that is not Python's link what ties migrated kernels to PyTorch.

use std::sync::LazyLock;

use regex::Regex;

use super::plan::Plan;
use super::sink::{Sink, line_at, line_end};
use super::{pattern, tree};
use crate::diagnostic::Code;
use crate::python::{self, RUNTIME};
use crate::source::{BuildSystem, Kind, NewFile, Project, includes};
use crate::syntax::includes_in;

const INCLUDE: &str = "cuport/torch.cmake";

static FINDS_TORCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^([ \t]*)(?i:find_package)\s*\(\s*Torch\b[^)]*\)"));

/// Gives the file that CMake's files now include, if they do.
pub fn migrate(project: &Project, plan: &Plan, sink: &mut Sink) -> Option<NewFile> {
    let names_ours = |text: &str| text.contains(INCLUDE) || text.contains(RUNTIME);
    if !python::has_torch_sources(project)
        || plan.before.scripts.values().any(|it| names_ours(&it.text))
    {
        return None;
    }
    let mut is_found = false;
    for script in plan.before.scripts(BuildSystem::CMake) {
        for found in FINDS_TORCH.captures_iter(&script.text) {
            let (end, up) = (line_end(&script.text), tree::way_up(&script.path));
            let line = format!(
                "{end}{}include(${{CMAKE_CURRENT_LIST_DIR}}/{up}{INCLUDE})",
                &found[1]
            );
            let at = line_at(&script.text, found.get_match().end()).end;
            sink.entry(script.index).or_default().insert(at, line);
            is_found = true;
        }
    }
    if !is_found && !python::builds_kernels(project) {
        report_unlinked(project, sink);
    }
    is_found.then(|| NewFile {
        path: INCLUDE.into(),
        text: include_str!("../../rules/python/torch.cmake").into(),
    })
}

/// Without that source, kernels would run beside PyTorch's work, and not in order with it.
fn report_unlinked(project: &Project, sink: &mut Sink) {
    let sources = project
        .files
        .iter()
        .enumerate()
        .filter(|it| it.1.kind != Kind::Build);
    let mut uses = sources.filter_map(|(index, file)| {
        let mut all = includes_in(&file.text).into_iter();
        Some((index, all.find(|it| includes::is_torch_header(&it.name))?))
    });
    if let Some((index, include)) = uses.next() {
        let message = "this uses PyTorch, and no build that cuport migrates links it".to_owned();
        let help = format!("Add `{RUNTIME}` to the sources of what links it.");
        sink.entry(index)
            .or_default()
            .error(Code::BuildStep, include.range, message, &help);
    }
}
