//! Gives each command of a recipe the compiler that its inputs need now.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::expand::NVCC_OF_ENVIRONMENT;
use super::graph::Step;
use super::products::Products;
use super::syntax::Span;
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::nvcc::is_toolkit_library;
use crate::build::options::Reach;
use crate::build::plan::Plan;
use crate::build::sink::{Notes, Sink, line_end};
use crate::build::text::make_list;
use crate::build::tree;
use crate::diagnostic::Code;

/// The recipes whose options reach the target's compiler, by their text.
#[derive(Default)]
pub struct Reached {
    pub recipes: FxHashMap<String, Reach>,
    /// The words of recipes that expand to nvcc.
    pub programs: BTreeSet<String>,
    /// The recipes that a host's compiler still runs.
    pub unchanged: BTreeSet<String>,
    /// Where such recipes start, by file. Another rule may have the same text, and a new compiler.
    pub unchanged_at: BTreeSet<(usize, usize)>,
}

pub fn migrate(plan: &Plan, products: &Products, unit: &Unit, sink: &mut Sink) -> Reached {
    let mut reached = Reached::default();
    let mut settings = BTreeSet::new();
    // One line of a pattern rule may compile files of several kinds.
    let mut lines: FxHashMap<(usize, usize), Vec<&Step>> = FxHashMap::default();
    let program = |step: &Step| step.recipe.text[step.command.spans[0].clone()].to_owned();
    let is_recorded = |step: &&Step| {
        let mut sources = step.call.sources.iter();
        step.call.tool == Tool::Unknown && sources.any(|it| plan.before.recorded.contains_key(it))
    };
    let recorded: BTreeSet<String> = unit.steps().filter(is_recorded).map(program).collect();
    for step in unit.steps() {
        let is_nvcc = step.call.tool == Tool::Nvcc;
        let needs = step.call.tool == Tool::Host && products.holds_device_code(step);
        if is_nvcc || (needs && !is_c_compile(step)) {
            let reach = reached
                .recipes
                .entry(step.recipe.text.clone())
                .or_insert(Reach::Ported);
            // Clang compiles CUDA too.
            let is_cuda = is_nvcc || step.call.sources.iter().any(|it| plan.is_cuda(it));
            *reach = if is_cuda { Reach::Nvcc } else { *reach };
        }
        if is_nvcc {
            reached.programs.insert(program(step));
        }
        match (&step.recipe.place, step.recipe.offset) {
            (Some(place), Some(offset)) => {
                let key = (place.script.index, offset + step.command.spans[0].start);
                lines.entry(key).or_default().push(step);
            }
            (None, _) if needs || (is_nvcc && !unit.uses_driver) => {
                settings.extend(built_in_setting(plan, step))
            }
            _ if step.call.tool == Tool::Host && !needs => {
                reached.unchanged.insert(step.recipe.text.clone());
            }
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
        let is_compiler =
            |step: &&Step| step.call.tool.compiles() || step.call.tool == Tool::Linker;
        let is_host = |step: &&Step| matches!(step.call.tool, Tool::Host | Tool::Foreign);
        let is_changed = match steps[0].call.tool {
            _ if steps.iter().any(|step| recorded.contains(&program(step))) => {
                let head = Line::word(steps[0], 0).0;
                line.notes.replace(head, plan.toolchain.make("NVCC"));
                true
            }
            _ if steps.iter().any(is_compiler) => line.choose_compiler(products),
            Tool::Remover => line.spare_sources(),
            Tool::Other => line.quote_compilers(),
            _ => false,
        };
        if !is_changed && steps.iter().any(is_host) {
            let recipe = &steps[0].recipe;
            reached.unchanged.insert(recipe.text.clone());
            reached
                .unchanged_at
                .extend(recipe.offset.map(|it| (file, it)));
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

pub fn is_c_compile(step: &Step) -> bool {
    let call = &step.call;
    !call.links && !call.sources.is_empty() && call.sources.iter().all(|source| call.is_c(source))
}

/// The line that has one of make's built-in rules use the right compiler for a target.
fn built_in_setting(plan: &Plan, step: &Step) -> Option<String> {
    let variable = step.recipe.text[step.command.spans[0].clone()].trim_matches(['$', '(', ')']);
    let is_plain = step.command.spans.get(1) != step.command.spans.first()
        && !step
            .command
            .words
            .iter()
            .any(|word| word.contains("mpi") || word.starts_with("-std"));
    let setting = match (is_c_compile(step), step.call.tool) {
        (true, Tool::Nvcc) => format!("{variable} = {}", plan.toolchain.make("CC")),
        (true, _) => format!("CPPFLAGS += {}", plan.toolchain.make("INCLUDE")),
        (false, Tool::Nvcc) => return None,
        (false, _) if is_plain => format!("{variable} = {}", plan.toolchain.make("CXX")),
        (false, _) => format!(
            "{variable} := {} $({variable})",
            plan.toolchain.make("WITH")
        ),
    };
    let target = make_list([plan.new_pattern(&step.target)], "\n");
    Some(format!("{target}: private {setting}"))
}

/// One command of a recipe, in all the runs of it.
pub struct Line<'a> {
    pub plan: &'a Plan<'a>,
    pub unit: &'a Unit<'a>,
    pub steps: &'a [&'a Step],
    pub notes: &'a mut Notes,
}

impl Line<'_> {
    /// Where a word of a step stands in the file, and how it is spelled there.
    pub fn word(step: &Step, index: usize) -> (Span, &str) {
        let (span, offset) = (
            step.command.spans[index].clone(),
            step.recipe.offset.unwrap_or(0),
        );
        let text = step.recipe.text[span.clone()].trim_end_matches([';', '&', '|']);
        (offset + span.start..offset + span.start + text.len(), text)
    }

    /// Tells whether the command gets another compiler.
    fn choose_compiler(&mut self, products: &Products) -> bool {
        let toolchain = self.plan.toolchain;
        let with = |tool: Tool| self.steps.iter().copied().find(|it| it.call.tool == tool);
        let needing = self
            .steps
            .iter()
            .copied()
            .find(|it| products.holds_device_code(it));
        let is_nvcc = with(Tool::Nvcc).is_some();
        let Some(first) = with(Tool::Nvcc).or(needing) else {
            // What it links may come from a build that cuport does not see.
            let links_toolkit = |step: &&&Step| {
                let mut libraries = step
                    .command
                    .words
                    .iter()
                    .filter_map(|it| it.strip_prefix("-l"));
                matches!(step.call.tool, Tool::Host | Tool::Linker)
                    && step.call.links
                    && step.command.leads
                    && libraries.any(is_toolkit_library)
            };
            if let Some(step) = self.steps.iter().find(links_toolkit) {
                let launcher = format!("{} ", toolchain.make("WITH"));
                self.notes.prepend(Self::word(step, 0).0.start, launcher);
            }
            return false;
        };
        let (head, spelled) = Self::word(first, 0);
        let program = tree::file_name(&first.command.words[0]);
        match first.call.tool {
            Tool::Unknown => self.report_unknown(head.clone(), spelled),
            Tool::Nvcc if first.command.words[0] == NVCC_OF_ENVIRONMENT && first.command.leads => {
                let role = if self.unit.uses_driver { "NVCC" } else { "CXX" };
                self.notes.replace(head.clone(), toolchain.make(role));
            }
            _ => {}
        }
        if !matches!(first.call.tool, Tool::Nvcc | Tool::Host | Tool::Linker) {
            return false;
        }
        let is_host_too =
            |step: &&Step| step.call.tool == Tool::Host && products.holds_device_code(step);
        if is_nvcc && first.command.leads && self.steps.iter().any(is_host_too) {
            let launcher = format!("{} ", toolchain.make("WITH"));
            self.notes.prepend(head.start, launcher);
            return true;
        }
        if !first.command.leads || (is_nvcc && (self.unit.uses_driver || self.other_job())) {
            return is_nvcc;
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
            "NVCC"
        } else {
            "CXX"
        };
        let stands_alone = |step: &&Step| step.command.spans.get(1) != Some(&step.command.spans[0]);
        let alone = self.steps.iter().all(stands_alone) && !program.starts_with("mpi");
        let (new, cxx) = (toolchain.make(role), toolchain.make("CXX"));
        let is_shared = self.steps.iter().any(|step| step.is_apart);
        let keeps_names = first
            .call
            .sources
            .iter()
            .any(|it| tree::is_cuda(&self.plan.new_path(it)));
        match (is_nvcc, role) {
            (true, "CXX") => {}
            (false, "CC") => {
                let include = format!(" {}", toolchain.make("INCLUDE"));
                self.notes.insert(head.end, include);
                return false;
            }
            (false, _)
                if first.call.tool == Tool::Linker
                    || is_shared
                    || keeps_names
                    || role == "NVCC" =>
            {
                let launcher = format!("{} ", toolchain.make("WITH"));
                self.notes.prepend(head.start, launcher);
                return false;
            }
            _ if alone && !is_shared => self.notes.replace(head, new),
            (true, _) if !spelled.contains("nvcc") => {
                self.notes.wrap(head, &format!("$(subst {cxx},{new},"), ")")
            }
            _ => self.notes.wrap(
                head,
                &format!("$(call {}_INSTEAD_OF,", toolchain.prefix()),
                ")",
            ),
        }
        let last_standard = |step: &&Step| {
            let mut words = step.command.words.iter();
            words
                .rfind(|word| word.trim_start_matches('-').starts_with("std"))
                .cloned()
        };
        let sets_cxx = (self.steps.iter().filter_map(last_standard)).any(|it| it.contains("++"));
        if is_nvcc && role == "CC" && sets_cxx {
            self.notes.insert(Self::end(first), " -std=gnu17");
        }
        if role == "CXX" {
            self.keep_object_name(first);
        }
        true
    }

    /// Where the command ends in its file.
    fn end(step: &Step) -> usize {
        Self::word(step, step.command.words.len() - 1).0.end
    }

    /// The compiler would name the object of `x.cu.cpp` after all of that.
    fn keep_object_name(&mut self, step: &Step) {
        let is_named = step.command.words.iter().any(|word| word == "-o");
        let is_longer = |source: &String| self.plan.new_path(source).contains(".cu.");
        let makes_target =
            |step: &&Step| step.call.outputs == [self.plan.before.resolve(&step.dir, &step.target)];
        let has_longer = |step: &&Step| step.call.sources.iter().any(is_longer);
        if !is_named && self.steps.iter().any(has_longer) && self.steps.iter().all(makes_target) {
            self.notes.insert(Self::end(step), " -o $@");
        }
    }

    fn report_unknown(&mut self, head: Span, spelled: &str) {
        let message = format!("the build files do not say which compiler `{spelled}` is");
        let help = format!(
            "If it is nvcc, set it to `{}`, or put a `compile_commands.json` of the CUDA build in \
             the project and migrate again.",
            crate::build::driver::NVCC
        );
        self.notes.error(Code::BuildStep, head, message, &help);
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
}
