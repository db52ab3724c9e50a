//! CMake files: reads their targets and flags, and migrates them command by command.

mod command;
mod file;
mod items;
mod model;
mod names;
mod sources;
mod syntax;
mod values;
mod walker;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::invocation::read_flags;
use super::optional::Reach;
use super::options::has_overrides;
use super::plan::Plan;
use super::sink::Sink;
use super::tree::{self, Script, Tree};
use super::{Compiles, back_ends, nvcc};
use crate::source::{BuildSystem, Target};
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
    /// The variables that the project sets, and those that it reads.
    assigned: BTreeSet<String>,
    read: BTreeSet<String>,
    lists: sources::Lists,
    /// The commands that give a target a CUDA file that is not migrated.
    left_out: BTreeMap<Site<'a>, String>,
    /// Some of its options may take back others.
    has_overrides: bool,
    /// FindCUDA would give nvcc flags that the project sets for C++.
    propagates_flags: bool,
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
    let is_own = |target: &&model::Target| {
        let list = files.get(&plan.before.resolve(&target.dir, "CMakeLists.txt"));
        !list.is_some_and(|it| back_ends::names_another(&it.script.text))
    };
    for target in model.targets.values().filter(is_own) {
        let mut sources = target.sources.iter();
        let left_out = sources.find(|it| plan.is_left_out(it) && !model.as_hip.contains(*it));
        needs.left_out.extend(
            left_out
                .filter(|_| holds_code(&target.sources))
                .map(|it| (target.site, it.clone())),
        );
    }
    let says = |text: &str| files.values().any(|it| it.script.text.contains(text));
    needs.propagates_flags = says("CMAKE_CXX_FLAGS")
        && !says("CUDA_PROPAGATE_HOST_FLAGS OFF")
        && !says("CUDA_PROPAGATE_HOST_FLAGS FALSE");
    needs.has_overrides = has_overrides(&String::from_iter(
        files.values().map(|it| it.script.text.as_str()),
    ));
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
            let words = command
                .arguments
                .iter()
                .map(|it| &file.script.text[it.clone()]);
            let sets = matches!(
                command.name.as_str(),
                "set" | "math" | "string" | "option" | "execute_process"
            );
            for (at, word) in words.enumerate().filter(|(_, word)| word.contains("CUDA")) {
                let is_name = !word.contains(['$', '"']) && (at == 0 || command.name != "set");
                let is_property = word.starts_with("CUDA_") && command.name.starts_with("get_");
                if let Some((_, name)) = word
                    .split_once("PROPERTY:")
                    .or(is_property.then_some(("", word)))
                {
                    let name = name
                        .trim_end_matches(['>', '"'])
                        .rsplit(',')
                        .next()
                        .unwrap_or(name);
                    needs
                        .read
                        .extend([name.to_owned(), format!("CMAKE_{name}")]);
                } else if sets && is_name {
                    needs.assigned.insert(word.to_owned());
                } else if word.contains('$')
                    || matches!(command.name.as_str(), "if" | "elseif" | "foreach")
                {
                    needs.read.extend(
                        word.split(|c: char| !c.is_alphanumeric() && c != '_')
                            .map(str::to_owned),
                    );
                }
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

/// Tells whether any of the files includes cuport's now.
pub fn migrate(plan: &mut Plan, sink: &mut Sink) -> bool {
    let files = files(plan.before);
    let model = walker::walk(plan.before, &files, true);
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
    let mut needs = needs(plan, &files, &model);
    let enables = |file: &File| {
        file::ENABLES_CUDA.is_match(&file.script.text) || file.script.text.contains("cuport/")
    };
    if plan.toolchain.rules.target == Target::Sycl {
        needs.targets.clear();
        if files.values().any(enables) {
            needs.lists = sources::lists(plan, &files, &model, &is_foreign);
        }
    }
    let own = files.par_iter().filter(|(path, _)| !is_foreign(path));
    let migrated: Vec<_> = own
        .map(|(_, one)| (one.script.index, file::migrate(plan, &files, one, &needs)))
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
