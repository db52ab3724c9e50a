//! CMake files: reads their targets and flags, and migrates them command by command.

mod command;
mod file;
mod items;
mod layout;
mod model;
mod names;
mod needs;
mod probes;
mod sources;
mod syntax;
mod values;
mod walker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::invocation::read_flags;
use super::optional::Reach;
use super::plan::Plan;
use super::sink::Sink;
use super::tree::{self, Script, Tree};
use super::{Compiles, back_ends, nvcc};
use crate::source::{BuildSystem, Target};
use model::Model;
use needs::{Needs, needs};

#[derive(Debug)]
pub struct File {
    script: Arc<Script>,
    parsed: syntax::Parsed,
}

/// By path.
pub type Files = BTreeMap<String, File>;

pub fn files(tree: &Tree) -> Files {
    // What CMake itself wrote into a build folder is no part of the project.
    let is_written = |script: &&Arc<Script>| {
        !script.path.contains("CMakeFiles/") && !script.path.ends_with("cmake_install.cmake")
    };
    let scripts: Vec<&Arc<Script>> = tree
        .scripts(BuildSystem::CMake)
        .filter(is_written)
        .collect();
    let read = |script: &&Arc<Script>| {
        let (script, parsed) = (Arc::clone(script), syntax::parse(&script.text));
        (script.path.clone(), File { script, parsed })
    };
    scripts.par_iter().map(read).collect()
}

pub fn compiles(tree: &Tree, files: &Files) -> Compiles {
    let mut compiles = compiles_of(tree, &walker::walk(tree, files, false));
    let mut optional = compiles_of(tree, &walker::walk(tree, files, true));
    // With every branch taken, the macros contradict each other.
    optional
        .0
        .values_mut()
        .for_each(|flags| flags.defines.clear());
    compiles.fall_back_on(optional);
    compiles
}

/// Adds what the default configuration compiles to `plain`, and what any does to `all`. If CUDA
/// itself is off by default, nothing counts as an option.
pub(super) fn reach(tree: &Tree, plain: &mut Reach, all: &mut Reach) {
    let files = files(tree);
    let [default, any] = [false, true].map(|it| compiles_of(tree, &walker::walk(tree, &files, it)));
    let has_cuda = default.0.keys().any(|source| tree::is_cuda(source));
    any.0
        .iter()
        .for_each(|(source, flags)| all.add(source, flags));
    let chosen = if has_cuda { default } else { any };
    chosen
        .0
        .iter()
        .for_each(|(source, flags)| plain.add(source, flags));
}

fn compiles_of(tree: &Tree, model: &Model) -> Compiles {
    let mut compiles = Compiles::default();
    let is_cuda = |it: &String| tree::is_cuda(it) || model.as_cuda.contains(it);
    let targets = model.targets.iter();
    let with_cuda = targets.filter(|(_, it)| it.sources.iter().any(is_cuda));
    let with_cuda = BTreeSet::from_iter(with_cuda.map(|((project, _), _)| *project));
    let has_cuda = tree.paths.iter().any(is_cuda);
    for ((project, _), target) in &model.targets {
        let mut options = target.own.clone();
        let mut seen = BTreeSet::new();
        let mut pending: Vec<&String> = target.links.iter().collect();
        while let Some(name) = pending.pop() {
            if let Some(linked) = model
                .targets
                .get(&(*project, name.clone()))
                .filter(|_| seen.insert(name))
            {
                options.extend(linked.passed_on.iter().cloned());
                pending.extend(&linked.links);
            }
        }
        let flags = [0, 1].map(|language| {
            let general = model
                .language_options
                .get(&target.dir)
                .map_or(&[][..], |both| &both[language]);
            let own = if language == 0 { "\tCUDA" } else { "\tCXX" };
            let applies = |word: &&String| !word.contains('\t') || word.contains(own);
            let words = general.iter().chain(&options).filter(applies);
            let words =
                Vec::from_iter(words.filter_map(|it| Some(it.split('\t').next()?.to_owned())));
            match language {
                0 => read_flags(
                    tree,
                    &target.dir,
                    &nvcc::Command::new(&words, Target::Sycl).options(false),
                ),
                _ => read_flags(tree, &target.dir, &words),
            }
        });
        for source in target
            .sources
            .iter()
            .filter(|source| tree.paths.contains(*source))
        {
            let as_cuda = model.as_cuda.contains(source);
            let mut flags = flags[usize::from(!as_cuda && !tree::is_cuda(source))].clone();
            flags.as_cuda = as_cuda;
            // The macros of a configuration without CUDA, such as `CPU_ONLY`, are not those of the migrated one.
            if has_cuda && !with_cuda.contains(project) {
                flags.defines.clear();
            }
            compiles.add(source, &flags);
        }
    }
    compiles
}

/// Tells whether any of the files includes cuport's now.
pub fn migrate(plan: &mut Plan, files: &Files, sink: &mut Sink) -> bool {
    let model = walker::walk(plan.before, files, true);
    for (made, template) in &model.generated {
        if plan.is_ported(template) && !plan.before.paths.contains(made) {
            plan.generate(made, template);
        }
    }
    let plan = &*plan;
    let is_left_out = |path: &str| {
        let mut cuda = plan
            .before
            .below(tree::parent(path))
            .filter(|it| tree::is_cuda(it))
            .peekable();
        cuda.peek().is_some()
            && cuda.all(|it| plan.is_left_out(it))
            && plan.ported_below(tree::parent(path)).next().is_none()
    };
    let is_foreign = |path: &str| {
        let text = &files[path].script.text;
        let is_shared = || has_own_cuda(plan, path) || text.contains("CMAKE_CUDA_");
        (back_ends::is_foreign(text) && !is_shared()) || is_left_out(path)
    };
    let foreign: BTreeSet<&String> = files.keys().filter(|path| is_foreign(path)).collect();
    let is_foreign = |path: &str| foreign.contains(&path.to_owned());
    let mut needs = needs(plan, files, &model);
    let enables = |file: &File| {
        file::ENABLES_CUDA.is_match(&file.script.text)
            || file.script.text.contains("cuport/")
            || file.script.text.contains("cudart")
    };
    if plan.toolchain.rules.target == Target::Sycl {
        needs.targets.clear();
        if files.values().any(enables) {
            needs.lists = sources::lists(plan, files, &model, &is_foreign);
        }
    }
    let own = files.par_iter().filter(|(path, _)| !is_foreign(path));
    let migrated: Vec<_> = own
        .map(|(_, one)| (one.script.index, file::migrate(plan, files, one, &needs)))
        .collect();
    let mut included = false;
    for (index, notes) in migrated {
        included |= notes.writes(&plan.toolchain.path("cmake"));
        sink.entry(index).or_default().absorb(notes);
    }
    included
}

/// Whether migrated CUDA files lie in or below the folder of a build file.
fn has_own_cuda(plan: &Plan, path: &str) -> bool {
    plan.ported_below(tree::parent(path))
        .any(|it| tree::is_cuda(it))
}
