//! Reads the migrated Makefiles, and reports where they do not do what the originals did.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::commands::is_c_compile;
use super::effect::differs;
use super::graph::Step;
use super::products::Products;
use super::reader::Place;
use super::unit::{self, Unit};
use crate::build::SourcePlan;
use crate::build::invocation::Tool;
use crate::build::nvcc::{self, is_foreign, is_toolkit_library};
use crate::build::plan::{MENTION, Plan};
use crate::build::sink::{Sink, line_at};
use crate::build::tree::{self, Script, UNKNOWN, same_length_text};
use crate::diagnostic::Code;
use crate::edit::compose;
use crate::source::BuildSystem;

/// Returns the Makefiles whose calls of nvcc have not become commands of the same effect.
pub fn check(plan: &Plan, before: &[Unit], sink: &mut Sink) -> BTreeSet<usize> {
    let mut tree = plan.after.clone();
    let mut origins = FxHashMap::default();
    for script in tree.scripts.values_mut() {
        let list = (script.system == BuildSystem::List).then(|| plan.renamed_list(script));
        let notes = list
            .as_ref()
            .or(sink.get(&script.index))
            .filter(|notes| notes.has_edits());
        if let Some(Ok(composed)) =
            notes.map(|notes| compose(script.text.as_bytes(), &notes.edits()))
        {
            origins.insert(script.index, composed.origins);
            *script = Arc::new(Script {
                text: same_length_text(&composed.text),
                ..Script::clone(script)
            });
        }
    }
    let sources: Vec<SourcePlan> = plan.as_migrated();
    let migrated = Plan::new(&tree, plan.toolchain, &sources);
    let mut after = unit::units(&tree);
    let key = |unit: &Unit, step: &Step| (unit.root.index, plan.new_pattern(&step.target));
    let steps = before
        .iter()
        .flat_map(|unit| unit.steps().map(move |step| (unit, step)));
    let apart: BTreeSet<_> = steps
        .filter(|it| it.1.is_apart)
        .map(|it| key(it.0, it.1))
        .collect();
    for unit in &mut after {
        for step in unit.graphs.iter_mut().flat_map(|graph| &mut graph.steps) {
            let is_host = matches!(step.call.tool, Tool::Host | Tool::Linker | Tool::Packer);
            let was_apart = apart.contains(&(unit.root.index, step.target.clone()));
            step.is_apart = step.call.tool == Tool::Foreign || (is_host && was_apart);
        }
    }
    let products = Products::new(&migrated, &after);

    let mut groups: BTreeMap<usize, (Vec<&Unit>, Vec<&Unit>)> = BTreeMap::new();
    before
        .iter()
        .for_each(|unit| groups.entry(unit.root.index).or_default().0.push(unit));
    for unit in &after {
        groups
            .get_mut(&unit.root.index)
            .into_iter()
            .for_each(|group| group.1.push(unit));
    }
    let differing = (groups.par_iter())
        .filter(|(_, (before, after))| differs(plan, &migrated, before, after))
        .map(|(&root, _)| root)
        .collect();
    for (before, after) in groups.into_values() {
        let has_error = |it: &Arc<Script>| sink.get(&it.index).is_some_and(|it| it.has_errors());
        // What is reported already has its effects here.
        if before[0].scripts.iter().any(has_error) {
            continue;
        }
        let mut checker = Checker {
            plan,
            migrated: &migrated,
            root: &before[0].root,
            origins: &origins,
            sink,
        };
        if before.iter().any(|unit| unit.reader.fuel == 0) {
            checker.error(
                None,
                false,
                Code::BuildStep,
                "this Makefile expands without end".to_owned(),
                "Check its migration by hand.",
            );
            continue;
        }
        let steps = after.iter().flat_map(|unit| unit.steps());
        for step in steps.filter(|step| !is_made_elsewhere(&before, step)) {
            checker.step(step, &products);
        }
        checker.compare(&before, &after);
        checker.report_unknown_sources(&before);
    }
    drop(products);
    after.into_par_iter().for_each(drop);
    differing
}

/// Whether a built-in rule has come to fit an object that another Makefile makes first.
fn is_made_elsewhere(before: &[&Unit], step: &Step) -> bool {
    let graphs = before.iter().flat_map(|unit| &unit.graphs);
    let mut missing = graphs.flat_map(|graph| &graph.missing);
    step.recipe.place.is_none() && missing.any(|(path, _)| step.call.outputs.contains(path))
}

struct Checker<'a> {
    plan: &'a Plan<'a>,
    /// The migrated project, as a project that has nothing left to rename.
    migrated: &'a Plan<'a>,
    root: &'a Script,
    origins: &'a FxHashMap<usize, Vec<usize>>,
    sink: &'a mut Sink,
}

impl Checker<'_> {
    /// Reports a place in an original file, or in a migrated one if `new`.
    fn error(&mut self, place: Option<&Place>, new: bool, code: Code, message: String, help: &str) {
        let (path, at) = place.map_or((&self.root.path, 0), |place| {
            let line = place.script.text[..place.span.start].matches('\n').count();
            let origin = self
                .origins
                .get(&place.script.index)
                .and_then(|origins| origins.get(line));
            (
                &place.script.path,
                *origin.filter(|_| new).unwrap_or(&place.span.start),
            )
        });
        if let Some(script) = self.plan.before.scripts.get(path) {
            let range = line_at(&script.text, at);
            let notes = self.sink.entry(script.index).or_default();
            if notes.diagnostics.iter().all(|old| old.range != range) {
                notes.error(code, range, message, help);
            }
        }
    }

    fn step(&mut self, step: &Step, products: &Products) {
        let Step { call, command, .. } = step;
        let plan = self.plan;
        let compiler = self.plan.toolchain.make("CXX");
        let use_compiler = format!(
            "Use `{compiler}`, which `{}` defines.",
            self.plan.toolchain.path("mk")
        );
        let mut report = |code, message, help: &str| {
            self.error(step.recipe.place.as_ref(), true, code, message, help)
        };
        let is_c = is_c_compile(step);
        let is_left = |word: &&String| {
            let is_library = word.strip_prefix("-l").is_some_and(is_toolkit_library);
            is_library
                || word.starts_with("arch=compute")
                || (call.tool == Tool::Ported && is_foreign(word))
        };
        if let Some(source) = call.sources.iter().find(|it| plan.is_left_out(it))
            && matches!(call.tool, Tool::Ported | Tool::Driver)
        {
            let message = format!(
                "`{}` is not migrated, and needs nvcc",
                tree::file_name(source)
            );
            let help = "Migrate it too, or give it a rule of its own that calls nvcc.";
            return report(Code::BuildSource, message, help);
        }
        let unknown = match call.tool {
            Tool::Driver => {
                nvcc::Command::new(&command.words[1..], plan.toolchain.rules.target).options(false)
            }
            _ => Vec::new(),
        };
        match call.tool {
            Tool::Nvcc => report(
                Code::BuildStep,
                "this command still calls nvcc".to_owned(),
                &use_compiler,
            ),
            Tool::Host | Tool::Linker if products.holds_device_code(step) && !is_c => {
                let program = tree::file_name(&command.words[0]);
                report(
                    Code::BuildStep,
                    format!("`{program}` cannot compile or link the migrated code"),
                    &use_compiler,
                );
            }
            Tool::Host | Tool::Ported | Tool::Driver if !step.is_apart => {
                let left = match call.tool {
                    Tool::Driver => unknown.iter().find(|word| is_foreign(word)),
                    _ => command.words.iter().skip(1).find(is_left),
                };
                if let Some(option) = left {
                    let message =
                        format!("`{option}` reaches the compiler, and could not be migrated");
                    report(
                        Code::BuildOption,
                        message,
                        "Remove it where it is set, or give the new compiler's form.",
                    );
                }
            }
            _ => {}
        }
        let is_source = |file: &&String| {
            self.migrated.is_source(file) && self.migrated.before.paths.contains(*file)
        };
        if let Some(source) = call
            .inputs
            .iter()
            .find(is_source)
            .filter(|_| call.tool == Tool::Remover)
        {
            let message = format!(
                "this command would delete the source `{}`",
                tree::file_name(source)
            );
            self.error(
                step.recipe.place.as_ref(),
                true,
                Code::BuildSource,
                message,
                "Take the sources out of its list before you run it.",
            );
        }
    }

    /// A list of sources that a command prints cannot be followed to the new names.
    fn report_unknown_sources(&mut self, before: &[&Unit]) {
        let graphs = before.iter().flat_map(|unit| &unit.graphs);
        let mut missing = graphs.flat_map(|graph| &graph.missing);
        let Some((_, place)) = missing.find(|(path, _)| tree::file_name(path).starts_with(UNKNOWN))
        else {
            return;
        };
        let steps = before.iter().flat_map(|unit| unit.steps());
        let compiled = BTreeSet::from_iter(steps.flat_map(|step| &step.call.sources));
        let mut sources = self.plan.ported_below(&before[0].reader.dir);
        let is_lost = |it: &&String| {
            tree::is_cuda(it) && !compiled.contains(it) && self.plan.new_path(it) != **it
        };
        if sources.find(is_lost).is_some() {
            let message = "these prerequisites come from a command that cuport does not run";
            let help =
                "Check that it lists the sources by their new names, or pass `--keep-names`.";
            self.error(
                place.as_ref(),
                false,
                Code::BuildSource,
                message.to_owned(),
                help,
            );
        }
    }

    fn compare(&mut self, before: &[&Unit], after: &[&Unit]) {
        let plan = self.plan;
        let old = compiled(before, &|source| {
            plan.is_source(source).then(|| plan.new_path(source))
        });
        let new = compiled(after, &|source| {
            self.migrated.is_source(source).then(|| source.to_owned())
        });
        let help = "Name the migrated sources and their objects in this rule by hand, or pass `--keep-names`.";
        for (source, (step, macros)) in &old {
            let name = tree::file_name(source);
            let message = match new.get(source) {
                None => format!("no rule compiles `{name}` after the migration"),
                Some((_, now)) if !macros.is_empty() && now != macros => {
                    format!("`{name}` would be compiled with other macros than before")
                }
                Some(_) => continue,
            };
            self.error(
                step.recipe.place.as_ref(),
                false,
                Code::BuildSource,
                message,
                help,
            );
        }
        let mut added = new.iter().filter(|(source, _)| !old.contains_key(*source));
        if let Some((source, (step, _))) =
            added.find(|(_, (step, _))| !is_made_elsewhere(before, step))
        {
            let message = format!(
                "`{}` was not compiled before the migration, and would be now",
                tree::file_name(source)
            );
            self.error(
                step.recipe.place.as_ref(),
                true,
                Code::BuildSource,
                message,
                help,
            );
        }

        let missing = |units: &[&Unit]| -> Vec<(String, Option<Place>)> {
            units
                .iter()
                .flat_map(|unit| &unit.graphs)
                .filter(|graph| {
                    graph
                        .steps
                        .iter()
                        .all(|step| step.call.tool != Tool::Foreign)
                })
                .flat_map(|graph| graph.missing.clone())
                .collect()
        };
        let known: BTreeSet<String> = missing(before)
            .into_iter()
            .flat_map(|(path, _)| [plan.new_pattern(&path), path])
            .collect();
        for (path, place) in missing(after)
            .iter()
            .filter(|(path, _)| !known.contains(path))
        {
            let message = format!(
                "nothing makes `{}` after the migration",
                tree::file_name(path)
            );
            self.error(place.as_ref(), true, Code::BuildSource, message, help);
        }
        if before
            .iter()
            .flat_map(|unit| unit.steps())
            .all(|step| repeated(step).is_none())
        {
            for step in after.iter().flat_map(|unit| unit.steps()) {
                if let Some(file) = repeated(step) {
                    let message = format!("`{}` would be linked twice", tree::file_name(file));
                    self.error(
                        step.recipe.place.as_ref(),
                        true,
                        Code::BuildSource,
                        message,
                        help,
                    );
                }
            }
        }
    }
}

/// Each source, with a step that compiles it and its sets of macros in the default configuration.
type Compiled<'a> = BTreeMap<String, (&'a Step, BTreeSet<BTreeSet<String>>)>;

fn compiled<'a>(units: &[&'a Unit], name: &dyn Fn(&str) -> Option<String>) -> Compiled<'a> {
    let mut found = Compiled::new();
    for (index, graph) in units.iter().flat_map(|unit| unit.graphs.iter().enumerate()) {
        // Another back end's build of the migrated sources is not kept up.
        let is_foreign = graph
            .steps
            .iter()
            .any(|step| step.call.tool == Tool::Foreign)
            && index > 0;
        for step in graph.steps.iter().filter(|_| !is_foreign) {
            for source in step.call.sources.iter().filter_map(|source| name(source)) {
                let (_, macros) = found.entry(source).or_insert((step, BTreeSet::new()));
                let defines = step.call.flags.defines.iter().filter(|it| {
                    !it.starts_with("CUPORT_") && !it.starts_with("CUDA_API_PER_THREAD")
                });
                let defines = defines.map(|it| {
                    MENTION
                        .replace_all(it, "")
                        .replace(".cpp", "")
                        .replace(".hpp", "")
                });
                macros.extend((index == 0).then(|| defines.collect()));
            }
        }
    }
    found
}

fn repeated(step: &Step) -> Option<&String> {
    let objects = step
        .call
        .inputs
        .iter()
        .filter(|input| input.ends_with(".o"));
    let mut seen = BTreeSet::new();
    let mut files = step
        .call
        .sources
        .iter()
        .chain(objects)
        .filter(|_| step.call.links);
    files.find(|file| !seen.insert(*file))
}
