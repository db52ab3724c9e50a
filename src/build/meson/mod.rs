//! Migrates Meson files. Former CUDA sources are C++ now, so where a target has other C++ too they
//! move to a library of their own, and each kind keeps its arguments.

mod syntax;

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

/// What the sources in an expression are.
#[derive(Clone, Copy, Default)]
struct Holds {
    cuda: bool,
    /// C++ that calls the runtime.
    ported: bool,
    cxx: bool,
}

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

    fn holds(self, value: &Span) -> Holds {
        let plan = self.project.plan;
        let (mut holds, mut seen) = (Holds::default(), BTreeSet::new());
        let mut pending = vec![(self.index, value.clone())];
        while let Some((index, value)) = pending.pop() {
            let (script, parsed) = &self.project.files[index];
            for word in parsed
                .tokens_in(&value)
                .iter()
                .map(|it| &script.text[it.clone()])
            {
                let name = unquote(word);
                if name == word && seen.insert(word) {
                    pending.extend(self.project.values.get(word).into_iter().flatten().cloned());
                }
                let is_cxx = matches!(tree::extension(name), "cpp" | "cc" | "cxx");
                holds.cuda |= tree::is_cuda(name);
                holds.cxx |= is_cxx;
                holds.ported |= is_cxx
                    && plan.is_ported(&plan.before.resolve(tree::parent(&script.path), name));
            }
        }
        holds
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
                    notes.replace(call.span.clone(), format!("{prefix}_dep"))
                }
                "find_program" if first.ends_with("nvcc") => {
                    notes.replace(call.span.clone(), format!("{prefix}_driver"))
                }
                "get_compiler" | "import" if first.ends_with("cuda") => {
                    let message = "this asks for CUDA's compiler, which the build no longer uses";
                    let help =
                        "Remove it, and what depends on it: `CUPORT_TARGETS` chooses the devices.";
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
            format!("{it}_dep = declare_dependency(link_args: {it}_args)"),
        ];
        lines.retain(|line| {
            !line.starts_with("add_")
                || !["'cpp'", "'cuda'"]
                    .iter()
                    .any(|it| self.text(&call.span).contains(it))
        });
        if text.contains("'nvcc'") {
            lines.push(format!(
                "add_project_link_arguments({it}_args, language: 'cpp')"
            ));
        }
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

    fn target(self, call: &'a Call, notes: &mut Notes) {
        let Project {
            prefix,
            has_cuda_arguments,
            has_host_arguments,
            ..
        } = *self.project;
        let is_source = |(at, it): &(usize, &Argument)| {
            *at > 0
                && it
                    .key
                    .as_ref()
                    .is_none_or(|key| self.text(key) == "sources")
        };
        let sources = call.arguments.iter().enumerate().filter(is_source);
        let sources = Vec::from_iter(sources.map(|(at, it)| (at, self.holds(&it.value))));
        let any = |test: fn(&Holds) -> bool| sources.iter().any(|(_, it)| test(it));
        let value = |key: &str| {
            self.keyed(call, key)
                .map(|it| self.now(&it.value, notes))
                .filter(|it| it != "[]")
        };
        let list = |items: Vec<String>| match &items[..] {
            [] => None,
            [one] => Some(one.clone()),
            _ => Some(format!("[{}]", items.join(", "))),
        };

        let options = has_cuda_arguments.then(|| format!("{prefix}_options"));
        let options = Vec::from_iter(options.into_iter().chain(value("cuda_args")));
        let for_cuda = if options.is_empty() {
            format!("{prefix}_args")
        } else {
            self.flags(&options)
        };
        let for_host = has_host_arguments.then(|| format!("{prefix}_host_args"));
        let for_host = Vec::from_iter(for_host.into_iter().chain(value("cpp_args")));
        let is_mixed = any(|it| it.cuda && it.cxx);
        let splits = any(|it| it.cuda)
            && any(|it| it.cxx)
            && !is_mixed
            && self.keyed(call, "objects").is_none();

        let mut new: Vec<(&str, Option<String>)> = Vec::new();
        let mut problem = false;
        if any(|it| it.cuda) && !splits {
            problem = any(|it| it.cxx) && !(options.is_empty() && for_host.is_empty());
            new.push(("cpp_args", Some(for_cuda.clone())));
        } else if any(|it| it.ported) {
            let standard = (!for_host.is_empty()).then(|| "'-std=c++20'".to_owned());
            new.push((
                "cpp_args",
                list(
                    [
                        vec![format!("{prefix}_args")],
                        for_host,
                        Vec::from_iter(standard),
                    ]
                    .concat(),
                ),
            ));
        } else if has_host_arguments {
            new.push(("cpp_args", list(for_host)));
        }
        let dependencies = value("dependencies");
        if any(|it| it.cuda || it.ported)
            && dependencies.as_deref() != Some(&format!("{prefix}_dep"))
        {
            new.push((
                "dependencies",
                list(
                    dependencies
                        .clone()
                        .into_iter()
                        .chain([format!("{prefix}_dep")])
                        .collect(),
                ),
            ));
        }
        let moved = Vec::from_iter(
            sources
                .iter()
                .filter(|(_, it)| splits && it.cuda)
                .map(|(at, _)| *at),
        );
        let text = &self.script().text;
        let line = &text[line_at(text, call.span.start)];
        let indent = format!(
            "{}{}  ",
            line_end(text),
            &line[..line.len() - line.trim_start().len()]
        );
        if splits {
            let name = format!("{} + '_{prefix}'", self.text(&call.arguments[0].value))
                .replace("' + '_", "_");
            let files = moved
                .iter()
                .map(|&at| self.now(&call.arguments[at].value, notes));
            let keyed = [
                ("cpp_args", Some(for_cuda)),
                ("include_directories", value("include_directories")),
                ("dependencies", dependencies),
            ];
            let keyed = keyed
                .into_iter()
                .filter_map(|(key, it)| Some(format!("{indent}  {key}: {}", it?)));
            let head = Vec::from_iter([name].into_iter().chain(files)).join(", ");
            let all = Vec::from_iter([head].into_iter().chain(keyed)).join(",");
            new.push((
                "objects",
                Some(format!(
                    "static_library({all},{indent}).extract_all_objects(recursive: true)"
                )),
            ));
        }

        let is_gone = |at: usize| {
            moved.contains(&at)
                || call.arguments[at]
                    .key
                    .as_ref()
                    .is_some_and(|it| self.text(it) == "cuda_args")
        };
        self.remove(call, &is_gone, notes);
        for (key, value) in new.into_iter().filter_map(|(key, it)| Some((key, it?))) {
            match (self.keyed(call, key), call.arguments.last()) {
                (Some(old), _) => notes.replace(old.value.clone(), value),
                (None, Some(last)) => {
                    notes.insert(last.value.end, format!(",{indent}{key}: {value}"))
                }
                (None, None) => {}
            }
        }
        if problem {
            let message = "this target's CUDA and C++ sources have their own arguments, but stand in one list";
            let help = "Name the CUDA sources in an argument of their own, and migrate again.";
            notes.error(
                Code::BuildOption,
                call.name.clone(),
                message.to_owned(),
                help,
            );
        }
    }
}
