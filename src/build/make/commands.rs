//! Gives each command of a recipe the compiler that its inputs need now.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::graph::Step;
use super::syntax::Span;
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::options::Reach;
use crate::build::plan::Plan;
use crate::build::sink::{Notes, Sink, line_end};
use crate::build::tree;

/// The objects and libraries that hold migrated code, whichever Makefile makes them.
pub struct Products<'a> {
    plan: &'a Plan<'a>,
    libraries: FxHashMap<String, BTreeSet<String>>,
}

impl<'a> Products<'a> {
    pub fn new(plan: &'a Plan, units: &[Unit]) -> Self {
        let mut products = Products {
            plan,
            libraries: FxHashMap::default(),
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for step in units.iter().flat_map(Unit::steps) {
                if !products.holds_device_code(step) {
                    continue;
                }
                let needed = products.libraries(step);
                for output in &step.call.outputs {
                    changed |= products
                        .libraries
                        .get(output)
                        .is_none_or(|old| !old.is_superset(&needed));
                    products
                        .libraries
                        .entry(output.clone())
                        .or_default()
                        .extend(needed.clone());
                }
            }
        }
        products
    }

    pub fn holds_device_code(&self, step: &Step) -> bool {
        step.call
            .sources
            .iter()
            .any(|source| self.plan.is_ported(source))
            || step
                .call
                .inputs
                .iter()
                .any(|input| self.libraries.contains_key(input))
    }

    pub fn libraries(&self, step: &Step) -> BTreeSet<String> {
        let compiled = step
            .call
            .sources
            .iter()
            .flat_map(|source| self.plan.libraries(source));
        let linked = step
            .call
            .inputs
            .iter()
            .filter_map(|input| self.libraries.get(input));
        compiled.chain(linked.flatten().cloned()).collect()
    }
}

/// The recipes whose options reach the target's compiler, by their text.
#[derive(Default)]
pub struct Reached {
    pub recipes: FxHashMap<String, Reach>,
    /// The words of recipes that expand to nvcc.
    pub programs: BTreeSet<String>,
}

pub fn migrate(plan: &Plan, products: &Products, unit: &Unit, sink: &mut Sink) -> Reached {
    let mut reached = Reached::default();
    let mut settings = BTreeSet::new();
    // One line of a pattern rule may compile files of several kinds.
    let mut lines: FxHashMap<(usize, usize), Vec<&Step>> = FxHashMap::default();
    for step in unit.steps() {
        let is_nvcc = step.call.tool == Tool::Nvcc;
        let needs = step.call.tool == Tool::Host && products.holds_device_code(step);
        if is_nvcc || (needs && !is_c_compile(step)) {
            let is_cuda = is_nvcc
                || step
                    .call
                    .sources
                    .iter()
                    .any(|source| plan.is_renamed(source));
            let reach = reached
                .recipes
                .entry(step.recipe.text.clone())
                .or_insert(Reach::Ported);
            *reach = if is_cuda { Reach::Nvcc } else { *reach };
        }
        if is_nvcc {
            reached
                .programs
                .insert(step.recipe.text[step.command.spans[0].clone()].to_owned());
        }
        match (&step.recipe.place, step.recipe.offset) {
            (Some(place), Some(offset)) => {
                let key = (place.script.index, offset + step.command.spans[0].start);
                lines.entry(key).or_default().push(step);
            }
            (None, _) if is_nvcc || needs => settings.extend(built_in_setting(plan, step)),
            _ => {}
        }
    }
    for ((file, _), steps) in lines {
        let mut line = Line {
            plan,
            unit,
            steps: &steps,
            notes: sink.entry(file).or_default(),
        };
        match steps[0].call.tool {
            Tool::Remover => line.spare_sources(),
            Tool::Other => line.quote_compilers(),
            Tool::Nvcc | Tool::Host | Tool::Linker => line.choose_compiler(products),
            Tool::Ported | Tool::Packer => {}
        }
    }
    if !settings.is_empty() {
        let (text, end) = (&unit.root.text, line_end(&unit.root.text));
        let start = if text.ends_with('\n') {
            end.to_owned()
        } else {
            end.repeat(2)
        };
        let lines = settings.iter().fold(start, |all, line| all + line + end);
        sink.entry(unit.root.index)
            .or_default()
            .insert(text.len(), lines);
    }
    reached
}

fn is_c_compile(step: &Step) -> bool {
    let call = &step.call;
    !call.links && !call.sources.is_empty() && call.sources.iter().all(|source| call.is_c(source))
}

/// The line that has one of make's built-in rules use the right compiler for a target.
fn built_in_setting(plan: &Plan, step: &Step) -> Option<String> {
    let variable = step.recipe.text[step.command.spans[0].clone()].trim_matches(['$', '(', ')']);
    let setting = match (is_c_compile(step), step.call.tool) {
        (true, Tool::Nvcc) => format!("{variable} = {}", plan.toolchain.make("CC")),
        (true, _) => format!("CPPFLAGS += {}", plan.toolchain.make("INCLUDE")),
        (false, Tool::Nvcc) => return None,
        (false, _) => format!("{variable} = {}", plan.toolchain.make("CXX")),
    };
    Some(format!(
        "{}: private {setting}",
        plan.new_pattern(&step.target)
    ))
}

/// One command of a recipe, in all the runs of it.
struct Line<'a> {
    plan: &'a Plan<'a>,
    unit: &'a Unit<'a>,
    steps: &'a [&'a Step],
    notes: &'a mut Notes,
}

impl Line<'_> {
    /// Where a word of a step stands in the file, and how it is spelled there.
    fn word(step: &Step, index: usize) -> (Span, &str) {
        let (span, offset) = (
            step.command.spans[index].clone(),
            step.recipe.offset.unwrap_or(0),
        );
        let text = step.recipe.text[span.clone()].trim_end_matches([';', '&', '|']);
        (offset + span.start..offset + span.start + text.len(), text)
    }

    fn choose_compiler(&mut self, products: &Products) {
        let toolchain = self.plan.toolchain;
        let first = self.steps[0];
        let (head, spelled) = Self::word(first, 0);
        let is_nvcc = self.steps.iter().any(|step| step.call.tool == Tool::Nvcc);
        let needs = self
            .steps
            .iter()
            .any(|step| products.holds_device_code(step));
        let program = tree::file_name(&first.command.words[0]);
        let is_fortran = first.call.tool == Tool::Linker && !program.starts_with("ld");
        if !(is_nvcc || needs)
            || !first.command.leads
            || is_fortran
            || (is_nvcc && self.other_job())
        {
            return;
        }
        let has_c = |step: &&Step| {
            step.call
                .sources
                .iter()
                .any(|source| step.call.is_c(source))
        };
        let compiles_c = is_nvcc || program.ends_with("cc");
        let role = if self.steps.iter().all(|step| is_c_compile(step)) && compiles_c {
            "CC"
        } else if self.steps.iter().any(has_c) && compiles_c {
            "MIXED"
        } else {
            "CXX"
        };
        let stands_alone = |step: &&Step| step.command.spans.get(1) != Some(&step.command.spans[0]);
        let alone = self.steps.iter().all(stands_alone) && !program.starts_with("mpi");
        let (new, cxx) = (toolchain.make(role), toolchain.make("CXX"));
        match (is_nvcc, role) {
            (true, "CXX") => {}
            (false, "CC") => self
                .notes
                .insert(head.end, format!(" {}", toolchain.make("INCLUDE"))),
            _ if alone => self.notes.replace(head, new),
            (true, _) if !spelled.contains("nvcc") => {
                self.notes.wrap(head, &format!("$(subst {cxx},{new},"), ")")
            }
            _ => self.notes.wrap(
                head,
                &format!("$(call {}_INSTEAD_OF,", toolchain.prefix()),
                ")",
            ),
        }
        let is_standard = |word: &String| word.trim_start_matches('-').starts_with("std");
        let last_standard = |step: &&Step| {
            step.command
                .words
                .iter()
                .rfind(|word| is_standard(word))
                .cloned()
        };
        let sets_cxx = self
            .steps
            .iter()
            .filter_map(last_standard)
            .any(|word| word.contains("++"));
        if is_nvcc && role == "CC" && sets_cxx {
            let (last, _) = Self::word(first, first.command.words.len() - 1);
            self.notes.insert(last.end, " -std=gnu17");
        }
    }

    /// Rewrites a call in which nvcc links device code alone, or makes an archive.
    fn other_job(&mut self) -> bool {
        let step = self.steps[0];
        let (words, toolchain) = (&step.command.words, self.plan.toolchain);
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let output = words
            .iter()
            .position(|word| word == "-o")
            .filter(|at| at + 1 < words.len());
        let Some(output) =
            output.filter(|&at| step.command.spans[at] != step.command.spans[at + 1])
        else {
            return false;
        };
        let spelled = |index| Self::word(step, index).1;
        let whole = Self::word(step, 0).0.start..Self::word(step, words.len() - 1).0.end;
        let new = if has(&["-dlink", "--device-link"]) {
            // The program's link takes in the device code of all objects.
            format!(
                "{} -c -x c /dev/null -o {}",
                toolchain.make("CC"),
                spelled(output + 1)
            )
        } else if has(&["-lib", "--lib"]) && step.call.sources.is_empty() {
            let objects =
                (1..words.len()).filter(|&at| at != output + 1 && words[at].ends_with(".o"));
            let mut objects: Vec<&str> = objects.map(spelled).collect();
            objects.dedup();
            format!(
                "$(AR) rcs {} {}",
                spelled(output + 1),
                self.plan.new_pattern(&objects.join(" "))
            )
        } else {
            return false;
        };
        self.notes.replace(whole, new);
        true
    }

    /// A compiler that is handed to a sub-make is several words now.
    fn quote_compilers(&mut self) {
        let step = self.steps[0];
        let mut words = step.command.words.iter().skip_while(|word| *word != "-C");
        let dir = self
            .plan
            .before
            .resolve(&step.dir, words.nth(1).map_or("", String::as_str));
        for (index, word) in step.command.words.iter().enumerate().skip(1) {
            let (span, spelled) = Self::word(step, index);
            let Some((name, _)) = word
                .split_once('=')
                .filter(|(_, value)| Tool::of(value) == Tool::Nvcc)
            else {
                continue;
            };
            let Some(value) = spelled
                .strip_prefix(name)
                .and_then(|rest| rest.strip_prefix('='))
            else {
                continue;
            };
            let span = span.end - value.len()..span.end;
            let is_cxx =
                |path: &String| matches!(tree::extension(path), "cu" | "cpp" | "cc" | "cxx");
            if name == "CC" && !self.plan.ported_below(&dir).any(is_cxx) {
                self.notes
                    .replace(span, format!("\"{}\"", self.plan.toolchain.make("CC")));
            } else if value.ends_with("nvcc") {
                self.notes
                    .replace(span, format!("\"{}\"", self.plan.toolchain.make("CXX")));
            } else if !value.starts_with(['"', '\'']) {
                self.notes.wrap(span, "\"", "\"");
            }
        }
    }

    /// Keeps `rm` from sources that a list of objects holds, as after `$(sources:.cu=.o)`.
    fn spare_sources(&mut self) {
        let plan = self.plan;
        let substitutes = |text: &str| text.contains(".cu=") || text.contains("%.cu,");
        let substitutes = self
            .unit
            .scripts
            .iter()
            .any(|script| substitutes(&script.text));
        let new_extension = plan.toolchain.extension();
        let mut lists: FxHashMap<Span, BTreeSet<String>> = FxHashMap::default();
        for step in self.steps {
            for (index, word) in step.command.words.iter().enumerate().skip(1) {
                let (span, spelled) = Self::word(step, index);
                let extension = tree::extension(word);
                let is_mended = substitutes && extension == new_extension;
                if spelled.starts_with('$')
                    && !is_mended
                    && plan.is_source(&plan.before.resolve(&step.dir, word))
                {
                    lists
                        .entry(span)
                        .or_default()
                        .insert(plan.new_pattern(&format!("%.{extension}")));
                }
                let is_ours = |file: &String| {
                    !plan
                        .before
                        .paths
                        .contains(&plan.before.resolve(&step.dir, file))
                };
                let hit: Vec<String> = plan
                    .after
                    .glob(&step.dir, word)
                    .into_iter()
                    .filter(is_ours)
                    .collect();
                if word.contains('*') && spelled == word && !hit.is_empty() {
                    let (span, _) = Self::word(step, index);
                    self.notes.wrap(
                        span,
                        &format!("$(filter-out {},$(wildcard ", hit.join(" ")),
                        "))",
                    );
                }
            }
        }
        for (span, patterns) in lists {
            self.notes.wrap(
                span,
                &format!("$(filter-out {},", Vec::from_iter(patterns).join(" ")),
                ")",
            );
        }
    }
}
