//! Works out what the project as a whole asks of single commands.

use super::model::{Model, Site};
use super::syntax::adds_target;
use super::{Files, model, sources};
use crate::build::back_ends;
use crate::build::options::has_overrides;
use crate::build::plan::Plan;
use crate::build::tree::{self};
use std::collections::{BTreeMap, BTreeSet};

/// What the project as a whole asks of single commands.
#[derive(Default)]
pub struct Needs<'a> {
    /// The commands that add a target with migrated sources, and the libraries of those.
    pub targets: BTreeMap<Site<'a>, BTreeSet<String>>,
    /// The files, relative to the folder that it runs in, that a glob is not to pick up.
    pub strays: BTreeMap<Site<'a>, BTreeSet<String>>,
    /// The commands that the project defines.
    pub functions: BTreeSet<String>,
    /// The variables that the project sets, and those that it reads.
    pub assigned: BTreeSet<String>,
    pub read: BTreeSet<String>,
    pub lists: sources::Lists,
    /// The commands that give a target a CUDA file that is not migrated.
    pub left_out: BTreeMap<Site<'a>, String>,
    /// Some of its options may take back others.
    pub has_overrides: bool,
    /// FindCUDA would give nvcc flags that the project sets for C++.
    pub propagates_flags: bool,
}

pub fn needs<'a>(plan: &Plan, files: &'a Files, model: &Model<'a>) -> Needs<'a> {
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
    let foreign = files
        .iter()
        .filter(|it| back_ends::names_another(&it.1.script.text));
    let foreign = BTreeSet::from_iter(foreign.map(|(path, _)| path));
    let is_own = |target: &&model::Target| {
        !foreign.contains(&plan.before.resolve(&target.dir, "CMakeLists.txt"))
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
            let adds = adds_target(command.name.trim_start_matches("cuda_"));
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
