//! Makefiles: reads them as make would, edits them, then reads the result to check it.

mod check;
mod commands;
mod expand;
mod graph;
mod patterns;
mod reader;
mod shell;
mod syntax;
mod unit;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::Regex;

use super::Compiles;
use super::plan::Plan;
use super::sink::{Notes, Sink, line_at, line_end};
use super::tree::{self, Script, Tree};
use crate::diagnostic::{Code, Severity};
use crate::source::NewFile;
use crate::source::bom_length;
use commands::Products;
use unit::Unit;

static USES_CUDA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[^#\n]*(nvcc|NVCC|\.cuh?(?-u:\b)|-lcu(da|blas|fft|rand|s[po])|-gencode)";
    Regex::new(pattern).expect("the pattern is valid")
});

pub fn compiles(tree: &Tree) -> Compiles {
    let mut units = unit::units(tree);
    // A program's own Makefile knows a source better than a neighbour that borrows it.
    let mut own = Compiles::default();
    let mut borrowed = Compiles::default();
    for unit in units.drain(..) {
        for graph in &unit.graphs {
            let (mut inside, mut outside) = (Compiles::default(), Compiles::default());
            for call in graph.steps.iter().map(|step| &step.call) {
                for source in &call.sources {
                    let is_inside = std::path::Path::new(source).starts_with(&unit.reader.dir);
                    if is_inside { &mut inside } else { &mut outside }.add(source, &call.flags);
                }
            }
            own.fall_back_on(inside);
            borrowed.fall_back_on(outside);
        }
    }
    own.fall_back_on(borrowed);
    own
}

/// Returns the files that the migrated Makefiles need.
pub fn migrate(plan: &Plan, sink: &mut Sink) -> Vec<NewFile> {
    let mut units = unit::units(plan.before);
    let products = Products::new(plan, &units);
    units.retain(|unit| {
        let mentions = unit
            .scripts
            .iter()
            .any(|script| USES_CUDA.is_match(&script.text));
        mentions
            || unit
                .steps()
                .any(|step| step.call.tool.compiles() && products.holds_device_code(step))
    });
    let sinks: Vec<Sink> = units
        .par_iter_mut()
        .map(|unit| migrate_unit(plan, &products, unit))
        .collect();
    let mut own = Sink::new();
    for (file, notes) in sinks.into_iter().flatten() {
        own.entry(file).or_default().absorb(notes);
    }

    let scripts = units.iter().flat_map(|unit| &unit.scripts);
    let scripts: BTreeMap<usize, &Arc<Script>> =
        scripts.map(|script| (script.index, script)).collect();
    let mut libraries: BTreeMap<usize, BTreeSet<String>> = BTreeMap::new();
    for unit in &units {
        let used = unit.steps().flat_map(|step| products.libraries(step));
        libraries.entry(unit.root.index).or_default().extend(used);
    }
    let mut included = false;
    for script in scripts.values() {
        let notes = own.entry(script.index).or_default();
        included |= add_include(plan, script, libraries.get(&script.index), notes);
    }
    check::check(plan, &units, &mut own);

    let mut added = Vec::new();
    if included {
        added.push(
            plan.toolchain
                .make_file(&libraries.into_values().flatten().collect()),
        );
    }
    if own
        .values()
        .any(|notes| notes.writes(&plan.toolchain.make("MIXED")))
    {
        added.push(plan.toolchain.mixed_script());
    }
    for (file, mut notes) in own {
        if let Some(script) = scripts.get(&file) {
            anchor(script, &mut notes);
        }
        sink.entry(file).or_default().absorb(notes);
    }
    added
}

fn migrate_unit(plan: &Plan, products: &Products, unit: &mut Unit) -> Sink {
    let mut sink = Sink::new();
    let reached = commands::migrate(plan, products, unit, &mut sink);
    patterns::migrate(plan, unit, &mut sink);
    words::migrate(plan, unit, &reached, &mut sink);
    excuse_stale_rules(unit, &mut sink);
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

/// A rule may still name a source that is long gone. If no command uses it, nothing breaks.
fn excuse_stale_rules(unit: &Unit, sink: &mut Sink) {
    for script in &unit.scripts {
        let found = sink
            .get_mut(&script.index)
            .into_iter()
            .flat_map(|notes| &mut notes.diagnostics);
        for diagnostic in found.filter(|diagnostic| diagnostic.code == Code::BuildSource) {
            let name = tree::file_name(&script.text[diagnostic.range.clone()]);
            let is_used = unit
                .steps()
                .flat_map(|step| &step.command.words)
                .any(|word| word.ends_with(name));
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
    let needed =
        notes.writes(&format!("$({prefix}_")) || notes.writes(&format!("$(call {prefix}_"));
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

/// The start of the file, or the end of the comments that open it, such as its licence.
fn after_heading(text: &str) -> usize {
    let mut at = bom_length(text.as_bytes());
    let mut heading_end = at;
    for line in text[at..].split_inclusive('\n') {
        at += line.len();
        match line.trim() {
            "" if line.ends_with('\n') => heading_end = at,
            comment if comment.starts_with('#') && !comment.ends_with('\\') => {}
            _ => break,
        }
    }
    heading_end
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
