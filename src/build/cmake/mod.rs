//! CMake files: reads their targets and flags, and migrates them command by command.

mod command;
mod file;
mod items;
mod model;
mod syntax;
mod values;
mod walker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::Compiles;
use super::invocation::read_flags;
use super::plan::Plan;
use super::sink::Sink;
use super::tree::{self, Script, Tree};
use crate::source::BuildSystem;
use crate::source::NewFile;
use model::{Model, Site};

struct File {
    script: Arc<Script>,
    parsed: syntax::Parsed,
}

/// By path.
type Files = BTreeMap<String, File>;

fn files(tree: &Tree) -> Files {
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

pub fn compiles(tree: &Tree) -> Compiles {
    let files = files(tree);
    let mut compiles = compiles_of(tree, &walker::walk(tree, &files, false));
    let mut optional = compiles_of(tree, &walker::walk(tree, &files, true));
    // With every branch taken, the macros contradict each other.
    optional
        .0
        .values_mut()
        .for_each(|flags| flags.defines.clear());
    compiles.fall_back_on(optional);
    compiles
}

fn compiles_of(tree: &Tree, model: &Model) -> Compiles {
    let mut compiles = Compiles::default();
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
            read_flags(tree, &target.dir, &[general, &options].concat())
        });
        for source in target
            .sources
            .iter()
            .filter(|source| tree.paths.contains(*source))
        {
            let as_cuda = model.as_cuda.contains(source);
            let mut flags = flags[usize::from(!as_cuda && !source.ends_with(".cu"))].clone();
            flags.as_cuda = as_cuda;
            compiles.add(source, &flags);
        }
    }
    compiles
}

/// What the project as a whole asks of single commands.
#[derive(Default)]
struct Needs<'a> {
    /// The commands that add a target with migrated sources, and the libraries of those.
    targets: BTreeMap<Site<'a>, BTreeSet<String>>,
    /// The files, relative to the folder that it runs in, that a glob is not to pick up.
    strays: BTreeMap<Site<'a>, BTreeSet<String>>,
    /// The commands that the project defines.
    functions: BTreeSet<String>,
}

fn needs<'a>(plan: &Plan, files: &'a Files, model: &Model<'a>) -> Needs<'a> {
    let mut needs = Needs::default();
    let is_compiled =
        |path: &&String| !matches!(tree::extension(path), "h" | "hpp" | "cuh" | "hh" | "inl");
    let claimed: BTreeSet<&String> = model
        .targets
        .values()
        .flat_map(|target| &target.sources)
        .collect();
    let strays: Vec<&String> = plan
        .ported_below("")
        .filter(is_compiled)
        .filter(|path| !claimed.contains(path))
        .collect();
    let holds_code = |sources: &[String]| {
        sources
            .iter()
            .filter(is_compiled)
            .any(|source| plan.is_ported(source))
    };
    for ((project, _), target) in &model.targets {
        let objects = target
            .sources
            .iter()
            .filter_map(|source| source.strip_prefix("$<TARGET_OBJECTS:"));
        let objects = objects.filter_map(|name| {
            model
                .targets
                .get(&(*project, name.trim_end_matches('>').to_owned()))
        });
        let mut sources: Vec<String> = objects
            .chain([target])
            .flat_map(|part| part.sources.clone())
            .collect();
        // Sources that could not be followed to a target are taken to be in every one that may hold them.
        let nearby = strays
            .iter()
            .filter(|path| target.uncertain && path.starts_with(&target.dir));
        sources.extend(nearby.map(|path| (*path).clone()));
        if holds_code(&sources) {
            let libraries = sources.iter().flat_map(|source| plan.libraries(source));
            needs
                .targets
                .entry(target.site)
                .or_default()
                .extend(libraries);
        }
    }
    let reached: BTreeSet<Site> = model.targets.values().map(|target| target.site).collect();
    for (path, file) in files {
        for (index, command) in file.parsed.commands.iter().enumerate() {
            let adds = matches!(
                command.name.trim_start_matches("cuda_"),
                "add_executable" | "add_library"
            );
            if adds && !reached.contains(&(path.as_str(), index)) && !strays.is_empty() {
                needs.targets.insert(
                    (path, index),
                    strays
                        .iter()
                        .flat_map(|path| plan.libraries(path))
                        .collect(),
                );
            }
            if let ("function" | "macro", Some(name)) =
                (command.name.as_str(), command.arguments.first())
            {
                needs
                    .functions
                    .insert(file.script.text[name.clone()].to_lowercase());
            }
        }
    }
    for glob in &model.globs {
        let meant: BTreeSet<String> = glob
            .matches(plan.before, &glob.patterns)
            .iter()
            .map(|file| plan.new_path(file))
            .collect();
        let patterns: Vec<String> = glob
            .patterns
            .iter()
            .map(|pattern| plan.new_pattern(pattern))
            .collect();
        let found = &glob.matches(&plan.after, &patterns) - &meant;
        let extra = found
            .iter()
            .filter(is_compiled)
            .filter_map(|file| pathdiff::diff_paths(file, &glob.dir));
        needs
            .strays
            .entry(glob.site)
            .or_default()
            .extend(extra.map(|path| tree::slashed(&path)));
    }
    needs
}

/// Returns the file that the migrated project includes, if it does.
pub fn migrate(plan: &Plan, sink: &mut Sink) -> Option<NewFile> {
    let files = files(plan.before);
    let needs = needs(plan, &files, &walker::walk(plan.before, &files, true));
    let migrated: Vec<_> = files
        .par_iter()
        .map(|(_, one)| (one.script.index, file::migrate(plan, &files, one, &needs)))
        .collect();
    let included = migrated
        .iter()
        .any(|(_, notes)| notes.writes(&plan.toolchain.path("cmake")));
    for (index, notes) in migrated {
        sink.entry(index).or_default().absorb(notes);
    }
    included.then(|| {
        plan.toolchain
            .cmake_file(&needs.targets.into_values().flatten().collect())
    })
}
