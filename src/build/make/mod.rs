//! Makefiles: reads them as make would, edits them, then reads the result to check it.

mod check;
mod chores;
mod commands;
mod effect;
mod expand;
mod graph;
mod harm;
mod includes;
mod patterns;
mod products;
mod reader;
mod roles;
mod shell;
mod summary;
mod syntax;
mod tidy;
mod unit;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::back_ends;
use super::invocation::Tool;
use super::options::has_overrides;
use super::plan::Plan;
use super::sink::{Notes, Sink, after_heading, line_at, line_end};
use super::tree::{self, Script, UNKNOWN};
use crate::diagnostic::{Code, Severity};
use crate::source::Target;
use products::Products;
pub(super) use summary::summary;
use unit::Unit;

static USES_CUDA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[^#\n]*(nvcc|NVCC|\.(?i-u:cuh?\b)|-lcu(da|blas|fft|rand|s[po])|-gencode)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Tells whether any of the Makefiles includes cuport's now.
pub fn migrate(plan: &mut Plan, sink: &mut Sink) -> bool {
    let mut units = unit::units(plan.before);
    let graphs = units.iter().flat_map(|unit| &unit.graphs);
    for (made, template) in graphs.flat_map(|graph| &graph.generated) {
        if plan.is_ported(template) && !plan.before.paths.contains(made) {
            plan.generate(made, template);
        }
    }
    let plan = &*plan;
    products::set_apart(&mut units);
    let products = Products::new(plan, &units);
    units.retain(|unit| is_concerned(plan, &products, unit));
    let mut libraries: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for unit in &units {
        let used = unit.steps().flat_map(|step| products.libraries(step));
        libraries.entry(unit.root.index).or_default().extend(used);
    }
    let lacks_openmp = lacking_openmp(&products, &units);
    let scripts = units.iter().flat_map(|unit| &unit.scripts);
    let scripts: BTreeMap<usize, Arc<Script>> = scripts.map(|it| (it.index, it.clone())).collect();

    // Options are translated where they stand. If the result does not compile as the original did,
    // the second try leaves them to the driver.
    let mut driven = BTreeSet::from_iter(
        units
            .iter()
            .filter(|it| is_opaque(it))
            .map(|it| it.root.index),
    );
    let mut sinks = vec![Sink::new(); units.len()];
    let (mut own, mut included) = (Sink::new(), false);
    for is_last in [false, true] {
        let changed = use_driver(&mut units, &driven);
        let redo = units.par_iter_mut().zip(&mut sinks).zip(changed);
        redo.filter(|(_, changed)| !is_last || *changed)
            .for_each(|((unit, sink), _)| *sink = migrate_unit(plan, &products, unit));
        own = Sink::new();
        for (file, notes) in sinks.iter().flatten() {
            own.entry(*file).or_default().absorb(notes.clone());
        }
        tidy::tidy(&units, &mut own);
        for script in scripts.values() {
            let notes = own.entry(script.index).or_default();
            if lacks_openmp.contains(&script.index) && plan.toolchain.rules.target == Target::Sycl {
                let line = format!("{}_OPENMP = yes", plan.toolchain.prefix());
                if !script.text.contains(&line) {
                    notes.prepend(after_heading(&script.text), line + line_end(&script.text));
                }
            }
            included |= add_include(plan, script, libraries.get(&script.index), notes);
        }
        let differing = check::check(plan, &units, &mut own);
        if differing.is_subset(&driven) {
            break;
        }
        driven.extend(differing);
    }
    for (file, mut notes) in own {
        if let Some(script) = scripts.get(&file) {
            anchor(script, &mut notes);
        }
        sink.entry(file).or_default().absorb(notes);
    }
    included
}

/// The Makefiles that link migrated code with OpenMP in it, and would bring GCC's runtime or none.
fn lacking_openmp(products: &Products, units: &[Unit]) -> BTreeSet<usize> {
    let is_migrated =
        |step: &&graph::Step| step.call.tool == Tool::Nvcc || products.holds_device_code(step);
    let has_openmp =
        |step: &graph::Step| step.command.words.iter().any(|it| it.contains("-fopenmp"));
    let mut steps = units.iter().flat_map(Unit::steps).filter(is_migrated);
    if !steps.any(|step| !step.call.sources.is_empty() && has_openmp(step)) {
        return BTreeSet::new();
    }
    let lacks = |step: &graph::Step| {
        step.call.links && (step.call.tool == Tool::Linker || !has_openmp(step))
    };
    let lacking = units
        .iter()
        .filter(|unit| unit.steps().filter(is_migrated).any(lacks));
    lacking.map(|unit| unit.root.index).collect()
}

/// Whether the Makefile builds what is migrated.
fn is_concerned(plan: &Plan, products: &Products, unit: &Unit) -> bool {
    let is_ported =
        |step: &graph::Step| step.call.tool.compiles() && products.holds_device_code(step);
    let is_for_others = |step: &graph::Step| {
        let mut sources = step.call.sources.iter();
        step.call.tool == Tool::Foreign || sources.any(|source| plan.is_left_out(source))
    };
    let mentions = |script: &Arc<Script>| USES_CUDA.is_match(&script.text);
    unit.steps().any(is_ported)
        || (unit.scripts.iter().any(mentions) && !unit.steps().any(is_for_others))
}

/// Whether nvcc gets options that cannot be read, or not one by one.
fn is_opaque(unit: &Unit) -> bool {
    let hides = |script: &Arc<Script>| {
        let mut variables = graph::NVCC_VARIABLES.iter().chain(&["NVCC_CCBIN"]);
        variables.any(|name| script.text.contains(name)) || has_overrides(&script.text)
    };
    let mut calls = unit
        .steps()
        .filter(|step| step.call.tool.takes_nvcc_options());
    let is_misread = |step: &graph::Step| {
        let mut recorded = step
            .call
            .sources
            .iter()
            .filter_map(|it| unit.reader.tree.recorded.get(it));
        recorded.any(|macros| *macros != step.call.flags.defines)
    };
    unit.reader.is_partial
        || unit.graphs[0].steps.iter().any(is_misread)
        || unit.reader.tree.keeps_names
        || unit.scripts.iter().any(hides)
        || calls.any(|it| {
            it.call.tool == Tool::Driver || it.command.words.iter().any(|word| word == UNKNOWN)
        })
}

/// Gives the driver to the Makefiles of `roots`, and to those that share a file or a variable with
/// them. Tells for each unit whether that is new.
fn use_driver(units: &mut [Unit], roots: &BTreeSet<usize>) -> Vec<bool> {
    let before = Vec::from_iter(units.iter().map(|unit| unit.uses_driver));
    let (mut files, mut folders) = (roots.clone(), BTreeSet::new());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for unit in units.iter_mut().filter(|unit| !unit.uses_driver) {
            let children = unit.graphs[0].children.iter();
            let children = children.filter(|child| !child.variables.is_empty());
            let related = Vec::from_iter(children.map(|child| child.dir.clone()));
            if unit
                .scripts
                .iter()
                .any(|script| files.contains(&script.index))
                || related
                    .iter()
                    .chain([&unit.reader.dir])
                    .any(|it| folders.contains(it))
            {
                files.extend(unit.scripts.iter().map(|script| script.index));
                folders.extend(related.into_iter().chain([unit.reader.dir.clone()]));
                (unit.uses_driver, changed) = (true, true);
            }
        }
    }
    let after = units.iter().map(|unit| unit.uses_driver);
    after.zip(before).map(|(now, then)| now != then).collect()
}

/// The branches of conditionals that are another back end's.
fn foreign_branches(text: &str) -> Vec<syntax::Span> {
    let (mut open, mut branches) = (Vec::new(), Vec::new());
    for statement in syntax::parse(text) {
        if matches!(statement.form, syntax::Form::Else(_) | syntax::Form::EndIf) {
            branches.extend(open.pop().map(|start| start..statement.span.start));
        }
        if matches!(statement.form, syntax::Form::If(_) | syntax::Form::Else(_)) {
            open.push(statement.span.end);
        }
    }
    branches.retain(|branch| back_ends::is_foreign(&text[branch.clone()]));
    branches
}

fn migrate_unit(plan: &Plan, products: &Products, unit: &mut Unit) -> Sink {
    let mut sink = Sink::new();
    let reached = commands::migrate(plan, products, unit, &mut sink);
    patterns::migrate(plan, unit, &mut sink);
    words::migrate(plan, unit, &reached, &mut sink);
    excuse_stale_rules(unit, &mut sink);
    for script in unit
        .scripts
        .iter()
        .filter(|it| back_ends::names_another(&it.text))
    {
        let notes = sink.entry(script.index).or_default();
        foreign_branches(&script.text)
            .iter()
            .for_each(|it| notes.spare(it));
    }
    harm::disarm(plan, unit, &mut sink);
    for (place, name) in &unit.unread {
        let (message, help) = if tree::is_outside(&plan.before.resolve(&unit.reader.dir, name)) {
            (
                format!("`{name}` lies outside the root, so it is not migrated"),
                "Pass a `--root` that holds it.",
            )
        } else {
            (
                format!("`{name}` was not read as a Makefile"),
                "Give it a name that ends in `.mk`, and migrate again.",
            )
        };
        let notes = sink.entry(place.script.index).or_default();
        notes.error(Code::BuildStep, place.span.clone(), message, help);
    }
    sink
}

/// A rule may still name a source that is long gone. If no command uses it, nothing breaks, and if
/// only a side target does, that target was broken before.
fn excuse_stale_rules(unit: &Unit, sink: &mut Sink) {
    for script in &unit.scripts {
        let found = sink
            .get_mut(&script.index)
            .into_iter()
            .flat_map(|notes| &mut notes.diagnostics);
        for diagnostic in found.filter(|diagnostic| diagnostic.code == Code::BuildSource) {
            let name = tree::file_name(&script.text[diagnostic.range.clone()]);
            let uses = |step: &graph::Step| step.command.words.iter().any(|it| it.ends_with(name));
            let is_used = unit.steps().any(uses);
            let is_in_default = |it: &graph::Graph| it.steps[..it.default_steps].iter().any(uses);
            let may_exist = |step: &graph::Step| {
                let mut named = step.call.sources.iter().filter(|it| it.ends_with(name));
                named.any(|it| tree::is_outside(it) || unit.reader.tree.paths.contains(it))
            };
            let is_generated = |it: &graph::Graph| {
                it.other_steps.iter().any(|it| {
                    it.target.ends_with(name)
                        || uses(it)
                        || it.command.writes.iter().any(|it| it.ends_with(name))
                })
            };
            if is_used
                && name.ends_with(".cu")
                && !unit
                    .graphs
                    .iter()
                    .any(|it| is_in_default(it) || is_generated(it))
                && !unit
                    .steps()
                    .any(|it| may_exist(it) || it.target.ends_with(name))
            {
                diagnostic.severity = Severity::Warning;
            }
            let holds =
                |statement: &syntax::Statement| statement.span.contains(&diagnostic.range.start);
            let holder = syntax::parse(&script.text).into_iter().find(holds);
            if !is_used
                && holder.is_some_and(|holder| matches!(holder.form, syntax::Form::Rule { .. }))
            {
                diagnostic.severity = Severity::Note;
            }
        }
    }
}

/// Has the file include cuport's, if it needs that. A file that others include must work alone.
fn add_include(
    plan: &Plan,
    script: &Script,
    libraries: Option<&BTreeSet<String>>,
    notes: &mut Notes,
) -> bool {
    let (prefix, path) = (plan.toolchain.prefix(), plan.toolchain.path("mk"));
    if script.text.contains(&path) || script.text.contains(&format!("{prefix}_LIBRARIES =")) {
        return false;
    }
    let mut lines = Vec::new();
    if let Some(keys) = libraries.filter(|keys| !keys.is_empty()) {
        lines.push(format!(
            "{prefix}_LIBRARIES = {}",
            Vec::from_iter(keys.iter().map(String::as_str)).join(" ")
        ));
    }
    if notes.writes("-fgpu-rdc") {
        // The link needs it too, and often has other flags than the compile.
        lines.push(format!("{prefix}_RELOCATABLE = -fgpu-rdc"));
    }
    let needed = notes.writes("$(cuport_")
        || notes.writes(&format!("$({prefix}_"))
        || notes.writes(&format!("$(call {prefix}_"));
    if needed {
        lines.push(format!(
            "include $(dir $(lastword $(MAKEFILE_LIST))){}{path}",
            tree::way_up(&script.path)
        ));
    }
    if !lines.is_empty() {
        let end = line_end(&script.text);
        notes.prepend(
            after_heading(&script.text),
            format!("{}{end}{end}", lines.join(end)),
        );
    }
    needed
}

/// Moves errors to the first line of their statements, since a comment cannot stand inside one.
fn anchor(script: &Script, notes: &mut Notes) {
    let errors = notes
        .diagnostics
        .iter_mut()
        .filter(|found| found.severity == Severity::Error);
    let mut errors = errors.peekable();
    let statements = errors
        .peek()
        .map(|_| syntax::parse(&script.text))
        .unwrap_or_default();
    for error in errors {
        let holder = statements
            .iter()
            .find(|statement| statement.span.contains(&error.range.start));
        let line = line_at(
            &script.text,
            holder.map_or(error.range.start, |statement| statement.span.start),
        );
        error.range = if line.contains(&error.range.start) {
            error.range.start..error.range.end.min(line.end)
        } else {
            line
        };
    }
}
