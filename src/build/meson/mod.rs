//! Migrates Meson files. Former CUDA sources are C++ now, so where a target has other C++ too they
//! move to a library of their own, and each kind keeps its arguments.

mod syntax;
mod target;

use std::collections::{BTreeMap, BTreeSet};

use super::nvcc::is_toolkit_library;
use super::options::{Extent, Reach, Translator, unquote};
use super::plan::Plan;
use super::sink::{Notes, Sink, edited, line_at, line_end};
use super::tree::{self, Script};
use super::{driver, nvcc};
use crate::diagnostic::Code;
use crate::source::BuildSystem;
use syntax::{Argument, Call, Parsed, Span};

const TARGETS: [&str; 7] = [
    "executable",
    "library",
    "static_library",
    "shared_library",
    "shared_module",
    "both_libraries",
    "build_target",
];

struct Project<'a> {
    plan: &'a Plan<'a>,
    files: Vec<(&'a Script, Parsed)>,
    /// For each variable, its values, each by its file's index.
    values: BTreeMap<&'a str, Vec<(usize, Span)>>,
    /// What our variables start with.
    prefix: &'static str,
    /// The project has arguments for all of its CUDA, and for all of its other C++.
    has_cuda_arguments: bool,
    has_host_arguments: bool,
}

/// Tells whether any file was migrated.
pub fn migrate(plan: &Plan, sink: &mut Sink) -> bool {
    let scripts = plan.before.scripts(BuildSystem::Meson);
    let files = Vec::from_iter(scripts.map(|it| (&**it, syntax::parse(&it.text))));
    let says = |text: &str| files.iter().any(|(script, _)| script.text.contains(text));
    if says(driver::NVCC)
        || !(says("'cuda") || says("'nvcc'"))
        || plan.ported_below("").next().is_none()
    {
        return false;
    }
    let mut project = Project {
        plan,
        prefix: if says("sycl_") { "cuport" } else { "sycl" },
        values: BTreeMap::new(),
        files,
        has_cuda_arguments: false,
        has_host_arguments: false,
    };
    for (index, (script, parsed)) in project.files.iter().enumerate() {
        for (name, value) in &parsed.assignments {
            let values = project
                .values
                .entry(&script.text[name.clone()])
                .or_default();
            values.push((index, value.clone()));
        }
    }
    let files = || {
        (0..project.files.len()).map(|index| File {
            project: &project,
            index,
        })
    };
    let languages =
        files().flat_map(|file| Vec::from_iter(file.calls().filter_map(|it| file.only_for(it))));
    let languages = BTreeSet::from_iter(languages);
    (project.has_cuda_arguments, project.has_host_arguments) =
        (languages.contains("cuda"), languages.contains("cpp"));
    for index in 0..project.files.len() {
        let file = File {
            project: &project,
            index,
        };
        file.migrate(sink.entry(project.files[index].0.index).or_default());
    }
    true
}

#[derive(Clone, Copy)]
struct File<'a> {
    project: &'a Project<'a>,
    index: usize,
}

impl<'a> File<'a> {
    fn script(self) -> &'a Script {
        self.project.files[self.index].0
    }

    fn text(self, span: &Span) -> &'a str {
        &self.script().text[span.clone()]
    }

    fn calls(self) -> impl Iterator<Item = &'a Call> {
        self.project.files[self.index].1.calls.iter()
    }

    fn keyed(self, call: &'a Call, key: &str) -> Option<&'a Argument> {
        let mut all = call.arguments.iter();
        all.find(|it| it.key.as_ref().is_some_and(|it| self.text(it) == key))
    }

    /// The one language of a call that gives arguments to a whole project, if that matters.
    fn only_for(self, call: &'a Call) -> Option<&'static str> {
        if !matches!(
            self.text(&call.name),
            "add_project_arguments" | "add_global_arguments"
        ) {
            return None;
        }
        let languages = self.text(&self.keyed(call, "language")?.value);
        let mut words = call.arguments.iter().filter(|it| it.key.is_none());
        match (
            languages.contains("'cuda'"),
            languages.contains("'cpp'"),
            languages.contains("'c'"),
        ) {
            (true, false, false) => Some("cuda"),
            (false, true, false) if !words.all(|it| self.text(&it.value).starts_with("'-W")) => {
                Some("cpp")
            }
            _ => None,
        }
    }

    fn migrate(self, notes: &mut Notes) {
        let (plan, script) = (self.project.plan, self.script());
        let strings = self.project.files[self.index].1.tokens.iter();
        for string in strings.filter(|it| self.text(it).starts_with('\'')) {
            plan.rename(
                tree::parent(&script.path),
                &script.text,
                string.clone(),
                notes,
            );
        }
        // Inner calls come first, so an outer one takes their text as it is now.
        for call in self.calls() {
            let first = call
                .arguments
                .first()
                .map_or("", |it| unquote(self.text(&it.value)));
            let (name, prefix) = (self.text(&call.name), self.project.prefix);
            match name {
                "" => {
                    let dead = self.dead_options(call, notes);
                    self.remove(call, &|at| dead.contains(&at), notes);
                }
                "project" => self.project(call, notes),
                "add_languages" if first == "cuda" => {
                    notes.replace(call.arguments[0].value.clone(), "'cpp'")
                }
                "dependency" | "find_library" if is_toolkit_library(first) => {
                    notes.replace(call.span.clone(), "declare_dependency()")
                }
                "find_program" if first.ends_with("nvcc") => {
                    notes.replace(call.span.clone(), format!("{prefix}_driver"))
                }
                "get_compiler" if first == "cuda" => {
                    notes.replace(call.arguments[0].value.clone(), "'cpp'")
                }
                "version" if self.is_of_nvcc(call) => notes.replace(call.span.clone(), "'13.0'"),
                "get_id" if self.is_of_nvcc(call) => notes.replace(call.span.clone(), "'nvcc'"),
                // The CUDA module only chooses architectures.
                "import" if first.ends_with("cuda") => notes.replace(call.span.clone(), "[]"),
                "nvcc_arch_flags" | "nvcc_arch_readable" => notes.replace(call.span.clone(), "[]"),
                "min_driver_version" => notes.replace(call.span.clone(), "'0'"),
                _ if self.is_of_nvcc(call) => {
                    let message = "this asks CUDA's compiler, which the build no longer uses";
                    let help = "Write the answer in its place.";
                    notes.error(Code::BuildStep, call.name.clone(), message.to_owned(), help);
                }
                _ if name.starts_with("add_") && name.ends_with("_arguments") => {
                    self.arguments(call, notes)
                }
                _ if TARGETS.contains(&name) => self.target(call, notes),
                _ => {}
            }
        }
    }

    /// Whether the call is a method of CUDA's compiler.
    fn is_of_nvcc(self, call: &Call) -> bool {
        let object = self
            .text(&(call.span.start..call.name.start))
            .trim_end_matches('.');
        let mut values = self.project.values.get(object).into_iter().flatten();
        values.any(|(file, at)| {
            self.project.files[*file].0.text[at.clone()].ends_with("get_compiler('cuda')")
        })
    }

    fn now(self, span: &Span, notes: &Notes) -> String {
        edited(&self.script().text, span, &notes.edits())
    }

    /// Removes some arguments, each with a comma.
    fn remove(self, call: &Call, is_removed: &dyn Fn(usize) -> bool, notes: &mut Notes) {
        let spans = Vec::from_iter(call.arguments.iter().map(Argument::span));
        let removed = Vec::from_iter((0..spans.len()).filter(|at| is_removed(*at)));
        for run in removed.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (run[0], run[run.len() - 1]);
            let range = match (first.checked_sub(1), spans.get(last + 1)) {
                (Some(before), _) => spans[before].end..spans[last].end,
                (None, Some(next)) => spans[first].start..next.start,
                (None, None) => call.name.end + 1..call.span.end - 1,
            };
            notes.replace(range, "");
        }
    }

    /// The indices of the arguments that are options or settings of nvcc, and do nothing now.
    fn dead_options(self, list: &Call, notes: &mut Notes) -> Vec<usize> {
        let word = |it: &Argument| {
            let is_one = self.project.files[self.index].1.tokens_in(&it.span()).len() == 1;
            let quotes =
                usize::from(is_one && unquote(self.text(&it.value)).len() < it.value.len());
            it.span().start + quotes..it.value.end - quotes
        };
        let words = Vec::from_iter(list.arguments.iter().map(word));
        let translator = Translator {
            text: &self.script().text,
            toolchain: self.project.plan.toolchain,
            extent: Extent::Dead,
            keeps_standard: true,
            brackets: ['{', '}'],
            separator: &|_| " ",
            expand: &str::to_owned,
            is_own: &|path| !path.starts_with('/'),
        };
        let is_setting = |at: &usize| {
            self.text(&list.arguments[*at].value).starts_with("'cuda_")
                && self.text(&words[*at]).contains('=')
        };
        let mut dead = translator.translate(&words, Reach::Unknown, notes);
        dead.extend((0..words.len()).filter(is_setting));
        dead
    }

    /// Takes CUDA from the languages that a call or its lists name.
    fn drop_language(self, call: &Call, notes: &mut Notes) {
        let has_cxx = self.text(&call.span).contains("'cpp'");
        for list in self
            .calls()
            .filter(|it| call.span.start <= it.span.start && it.span.end <= call.span.end)
        {
            let is_name = |at: usize| at == 0 && self.text(&list.name) == "project";
            let is_cuda =
                |at: usize| self.text(&list.arguments[at].value) == "'cuda'" && !is_name(at);
            match (0..list.arguments.len()).find(|at| is_cuda(*at)) {
                Some(at) if !has_cxx => notes.replace(list.arguments[at].value.clone(), "'cpp'"),
                _ => self.remove(list, &is_cuda, notes),
            }
        }
    }

    fn project(self, call: &Call, notes: &mut Notes) {
        let Project {
            prefix: it, plan, ..
        } = self.project;
        let (text, up) = (&self.script().text, tree::way_up(&self.script().path));
        self.drop_language(call, notes);
        let is_empty = Vec::from_iter(
            call.arguments
                .iter()
                .map(|it| self.now(&it.value, notes) == "[]"),
        );
        self.remove(call, &|at| is_empty[at], notes);
        let mut lines = vec![
            String::new(),
            "# The flags for migrated code. Set the build up with CXX=icpx.".to_owned(),
            format!("{it}_driver = find_program('{up}{}')", driver::NVCC),
            "add_languages('cpp', native: false)".to_owned(),
            format!(
                "{it}_flags = [{it}_driver, '--cuport-flags', meson.get_compiler('cpp').cmd_array()[-1]]"
            ),
            format!("{it}_args = {}", self.flags(&[])),
            "if meson.get_compiler('cpp').first_supported_argument('-fsycl', '--acpp-targets=generic') != []".to_owned(),
            format!("  add_project_link_arguments({it}_args, language: 'cpp')"),
            "  add_project_arguments('-ffp-model=precise', language: 'cpp')".to_owned(),
            "endif".to_owned(),
        ];
        lines.retain(|line| {
            !line.starts_with("add_")
                || !["'cpp'", "'cuda'"]
                    .iter()
                    .any(|it| self.text(&call.span).contains(it))
        });
        lines.extend(
            self.project
                .has_cuda_arguments
                .then(|| format!("{it}_options = []")),
        );
        lines.extend(
            self.project
                .has_host_arguments
                .then(|| format!("{it}_host_args = []")),
        );
        let end = line_end(text);
        notes.insert(
            line_at(text, call.span.end).end,
            format!("{end}{}", lines.join(end)),
        );
        if plan.before.keeps_names || nvcc::standard(plan.toolchain.rules.target) != 20 {
            let message =
                "Meson files are migrated only to SYCL, and only with new names".to_owned();
            let help = "Pass neither `--to hip` nor `--keep-names`.";
            notes.error(Code::BuildSystem, call.name.clone(), message, help);
        }
    }

    /// The expression for the compiler's flags, with what nvcc's `options` become.
    fn flags(self, options: &[String]) -> String {
        let words = [&[format!("{}_flags", self.project.prefix)], options].concat();
        format!(
            "run_command({}, check: true).stdout().strip().split('\\n')",
            words.join(", ")
        )
    }

    fn arguments(self, call: &'a Call, notes: &mut Notes) {
        let variable = match self.only_for(call) {
            Some("cuda") => "options",
            Some(_) => "host_args",
            None => return self.drop_language(call, notes),
        };
        let dead = self.dead_options(call, notes);
        let words = call.arguments.iter().enumerate();
        let words = words
            .filter(|(at, it)| it.key.is_none() && !dead.contains(at))
            .map(|it| it.1);
        let words = Vec::from_iter(words.map(|it| self.now(&it.value, notes))).join(", ");
        notes.replace(
            call.span.clone(),
            format!("{}_{variable} += [{words}]", self.project.prefix),
        );
    }
}
