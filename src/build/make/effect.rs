//! What a command does to the code that it compiles, in a form that two commands can be compared in.

use std::collections::BTreeSet;

use super::graph::Step;
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::nvcc::{self, Role, is_foreign};
use crate::build::plan::Plan;

/// Options that change neither what is compiled nor what it computes, by their start.
const WITHOUT_EFFECT: [&str; 16] = [
    "-W", "-g", "-std", "--std=", "-O2", "-O3", "-I", "-L", "-l", "-D", "-U", "-o", "-x",
    "-isystem", "-Xlinker", "--shared",
];

/// Whether a call of nvcc has lost or gained an effect, or left options that only the driver takes.
pub fn differs(plan: &Plan, migrated: &Plan, before: &[&Unit], after: &[&Unit]) -> bool {
    let is_complete = before.iter().chain(after).all(|unit| unit.is_complete);
    let graphs = |unit: &Unit| if is_complete { unit.graphs.len() } else { 1 };
    let effects = |plan: &Plan, units: &[&Unit], tools: &[Tool]| {
        let all = units.iter().flat_map(|unit| &unit.graphs[..graphs(unit)]);
        let steps = all
            .flat_map(|it| &it.steps)
            .filter(|it| tools.contains(&it.call.tool));
        let is_compile = |step: &&Step| {
            let command = nvcc::Command::new(&step.command.words[1..], plan.toolchain.rules.target);
            let jobs = [Role::DeviceLink, Role::Archive, Role::Version];
            jobs.into_iter().all(|role| command.value(role).is_none())
        };
        let named = |step: &Step| {
            let sources = step.call.sources.iter().map(|it| plan.new_path(it));
            let link = step.call.links.then(String::new);
            Vec::from_iter(
                sources
                    .chain(link)
                    .map(|it| (Effect::of(plan, step, &it), it)),
            )
        };
        BTreeSet::from_iter(steps.filter(is_compile).flat_map(named))
    };
    let is_left = |step: &Step| {
        step.call.tool == Tool::Ported && step.command.words[1..].iter().any(|it| is_foreign(it))
    };
    let old = effects(plan, before, &[Tool::Nvcc]);
    !old.is_empty()
        && (after.iter().flat_map(|unit| unit.steps()).any(is_left)
            || !old.is_subset(&effects(migrated, after, &[Tool::Ported, Tool::Driver])))
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Effect {
    macros: BTreeSet<String>,
    folders: Vec<String>,
    options: BTreeSet<String>,
}

impl Effect {
    /// Of a step that calls nvcc or one of the compilers in its place, on a source with its new
    /// name. Without a source it is that of the link.
    fn of(plan: &Plan, step: &Step, source: &str) -> Effect {
        let (words, call) = (&step.command.words[1..], &step.call);
        let target = plan.toolchain.rules.target;
        let is_c = call.is_c(source);
        let mut options = BTreeSet::new();
        let words = match call.tool.takes_nvcc_options() {
            true => {
                let command = nvcc::Command::new(words, target);
                let is_mpi = command
                    .value(Role::HostCompiler)
                    .is_some_and(|it| it.contains("mpi"));
                options.extend(is_mpi.then(|| "through MPI".to_owned()));
                [command.options(false), command.link].concat()
            }
            false => {
                options.extend(pitfalls(step, nvcc::standard(target), is_c));
                words.to_vec()
            }
        };
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let is_list = word.contains(',') && (word.starts_with("-l") || word.starts_with("-L"));
            if word.starts_with("-Xarch_") || word == "-include" {
                options.extend(
                    words
                        .next()
                        .map(|it| format!("{word} {}", plan.new_pattern(it))),
                );
            } else if word == "-Xlinker" {
                options.extend(words.next().filter(|it| it.contains(',')).cloned());
            } else if word.starts_with('-') && !WITHOUT_EFFECT.iter().any(|it| word.starts_with(it))
                || is_list
            {
                options.insert(word.clone());
            }
        }
        options.retain(|it| {
            !["-fgpu-rdc", "-c", "-E", "-M", "-MM", "-fsyntax-only"].contains(&it.as_str())
        });
        if options.remove("--shared") || step.command.words.iter().any(|it| it == "--shared") {
            options.insert("-shared".to_owned());
        }
        let is_named = step
            .command
            .words
            .iter()
            .any(|word| word == "-o" || word == "--output-file");
        let is_target = call.outputs == [plan.before.resolve(&step.dir, &step.target)];
        if !is_named && !is_target {
            options.extend(call.outputs.iter().cloned());
        }
        let macros = call
            .flags
            .defines
            .iter()
            .filter(|it| !it.starts_with("CUPORT_"));
        let macros = macros.filter(|it| !it.starts_with("CUDA_API_PER_THREAD"));
        let folders = call
            .flags
            .include_dirs
            .iter()
            .map(|it| it.display().to_string());
        Effect {
            macros: macros.map(|it| plan.new_pattern(it)).collect(),
            folders: folders
                .filter(|it| it.is_empty() || plan.before.exists(it))
                .collect(),
            options,
        }
    }
}

/// What nvcc puts right by itself, and the target's compiler does not.
fn pitfalls(step: &Step, standard: u32, is_c: bool) -> impl Iterator<Item = String> {
    let (words, call) = (&step.command.words, &step.call);
    let named = words.iter().rfind(|word| word.starts_with("-std="));
    let is_library = |word: &&String| {
        let is_system = |name| matches!(name, "m" | "rt" | "dl" | "pthread" | "gomp" | "stdc++");
        word.ends_with(".a") || word.strip_prefix("-l").is_some_and(|name| !is_system(name))
    };
    let is_code = |word: &String| [".o", ".cpp", ".hip"].iter().any(|it| word.ends_with(it));
    let mut after_library = words.iter().skip_while(|word| !is_library(word));
    let compiles = !call.sources.is_empty() && !is_c && call.tool == Tool::Ported;
    let names_language = words.iter().any(|word| word == "-x");
    let found = [
        (
            "old standard",
            compiles && named.is_some_and(|it| nvcc::is_older(it, standard)),
        ),
        ("library first", call.links && after_library.any(is_code)),
        (
            "objects as sources",
            names_language && call.inputs.iter().any(is_code),
        ),
    ];
    found
        .into_iter()
        .filter(|it| it.1)
        .map(|it| it.0.to_owned())
}
