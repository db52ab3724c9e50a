//! Migrates one CMake file: its commands, and the lines that it gains.

use std::sync::LazyLock;

use regex::Regex;

use super::command::{Outcome, Rewriter};
use super::syntax::{Command, Span};
use super::{File, Files, Needs};
use crate::build::plan::Plan;
use crate::build::sink::{Notes, line_at, line_end};
use crate::build::tree;
use crate::diagnostic::{Code, Diagnostic, Severity};

static USES_CUDA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)cuda|nvcc|\.cuh?\b").expect("the pattern is valid"));

static LANGUAGE_MACRO: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"COMPILE_LANGUAGE:(CUDA|CXX)>:(?:[^>]*-D)?([A-Za-z_][A-Za-z0-9_]*)")
        .expect("the pattern is valid")
});

/// CMake's own commands that may name a source, by their start.
const BUILT_IN: &[&str] = &[
    "set",
    "list",
    "add_executable",
    "add_library",
    "add_custom_",
    "add_test",
    "target_",
    "file",
    "foreach",
    "if",
    "else",
    "install",
    "configure_file",
    "string",
    "get_",
    "source_group",
    "cuda_",
    "try_",
    "message",
    "execute_process",
    "cmake_",
];

pub fn migrate(plan: &Plan, files: &Files, file: &File, needs: &Needs) -> Notes {
    let (path, text) = (file.script.path.as_str(), file.script.text.as_str());
    let in_file = (path, 0)..(path, usize::MAX);
    let has_strays = needs
        .strays
        .range(in_file.clone())
        .any(|(_, strays)| !strays.is_empty());
    let concerned =
        USES_CUDA.is_match(text) || has_strays || needs.targets.range(in_file).next().is_some();
    let mut migration = Migration {
        plan,
        file,
        text,
        notes: Notes::default(),
        included: text.contains(&plan.toolchain.path("cmake")),
    };
    if !concerned {
        return migration.notes;
    }
    if let Some(span) = &file.parsed.error {
        let message = "this is not valid CMake, so it is not migrated".to_owned();
        migration.notes.error(
            Code::BuildStep,
            line_at(text, span.start),
            message,
            "Mend it, and migrate again.",
        );
    }
    let mut first_need = None;
    for (index, command) in file.parsed.commands.iter().enumerate() {
        if migration.command(command, index, needs) && !migration.included {
            first_need.get_or_insert(index);
        }
    }
    if let Some(index) = first_need.filter(|_| !is_included_above(files, path)) {
        migration.include_before(index);
    }
    migration.report_clashing_macros();
    migration.notes
}

/// Whether the top-level project of a folder that is no project itself brings in cuport's file.
fn is_included_above(files: &Files, path: &str) -> bool {
    let is_project = |file: &File| {
        file.parsed
            .commands
            .iter()
            .any(|command| command.name == "project")
    };
    let enables = |file: &File| {
        let text = |command: &Command| &file.script.text[command.span.clone()];
        let mut commands = file
            .parsed
            .commands
            .iter()
            .filter(|command| command.name == "project" && command.depth == 0);
        commands.any(|command| {
            text(command)
                .split([' ', '\n', '\r', ')'])
                .skip(1)
                .any(|word| word == "CUDA")
        })
    };
    let folders = std::iter::successors(Some(tree::parent(path)), |dir| {
        (!dir.is_empty()).then(|| tree::parent(dir))
    });
    let list = |dir: &str| files.get(format!("{dir}/CMakeLists.txt").trim_start_matches('/'));
    let nearest = folders.filter_map(list).find(|file| is_project(file));
    tree::file_name(path) == "CMakeLists.txt"
        && nearest.is_some_and(|file| file.script.path != path && enables(file))
}

struct Migration<'a> {
    plan: &'a Plan<'a>,
    file: &'a File,
    text: &'a str,
    notes: Notes,
    /// Whether cuport's file is included on every way to the command at hand.
    included: bool,
}

impl Migration<'_> {
    fn include_line(&self) -> String {
        let up = tree::way_up(&self.file.script.path);
        format!(
            "include(${{CMAKE_CURRENT_LIST_DIR}}/{up}{})",
            self.plan.toolchain.path("cmake")
        )
    }

    /// Migrates a command, and tells whether it needs cuport's file now.
    fn command(&mut self, command: &Command, index: usize, needs: &Needs) -> bool {
        let (plan, text, path) = (self.plan, self.text, self.file.script.path.as_str());
        let mut rewriter = Rewriter {
            plan,
            dir: tree::parent(path),
            text,
            command,
            notes: Notes::default(),
        };
        let outcome = rewriter.rewrite();
        let first_line = line_at(text, command.span.start);
        for mut diagnostic in rewriter.notes.diagnostics {
            // A comment cannot stand everywhere inside a command.
            if !first_line.contains(&diagnostic.range.start) {
                diagnostic.range.start = command.span.start;
            }
            diagnostic.range.end = diagnostic.range.end.min(first_line.end);
            self.notes.report(diagnostic.severity, diagnostic);
        }
        let prefix = plan.toolchain.prefix();
        let mut needed = false;
        match outcome {
            Outcome::Removed => self.remove(command),
            Outcome::Text(new) => {
                let ours = [
                    format!("{prefix}_FOUND"),
                    format!("{prefix}_FAST_MATH"),
                    "CUPORT_".to_owned(),
                ];
                needed =
                    new != text[command.span.clone()] && ours.iter().any(|name| new.contains(name));
                self.replace(command.span.clone(), &new);
            }
            Outcome::Enables(rest) => {
                // In a function, the folder of the file at hand is the caller's.
                let include = (!self.included && !command.in_function).then(|| self.include_line());
                needed = command.in_function;
                self.included |= command.depth == 0;
                match (rest, include) {
                    (None, None) => self.remove(command),
                    (None, Some(line)) => self.notes.replace(command.span.clone(), line),
                    (Some(new), line) => {
                        self.replace(command.span.clone(), &new);
                        line.iter().for_each(|line| self.add_after(command, line));
                    }
                }
            }
        }
        let argument = |at: usize| {
            command
                .arguments
                .get(at)
                .map_or("", |span| &text[span.clone()])
        };
        let has_no_code = (1..command.arguments.len())
            .any(|at| matches!(argument(at), "ALIAS" | "IMPORTED" | "INTERFACE"));
        let is_done = text[line_at(text, command.span.end).end..]
            .trim_start()
            .starts_with("cuport_target(");
        if let Some(libraries) = needs
            .targets
            .get(&(path, index))
            .filter(|_| !has_no_code && !is_done)
        {
            let words = [argument(0)]
                .into_iter()
                .chain(libraries.iter().map(String::as_str));
            self.add_after(
                command,
                &format!("cuport_target({})", Vec::from_iter(words).join(" ")),
            );
            needed = true;
        }
        if let Some(strays) = needs
            .strays
            .get(&(path, index))
            .filter(|strays| !strays.is_empty())
        {
            let is_relative = (0..command.arguments.len()).any(|at| argument(at) == "RELATIVE");
            let start = if is_relative {
                ""
            } else {
                "${CMAKE_CURRENT_SOURCE_DIR}/"
            };
            let items =
                Vec::from_iter(strays.iter().map(|file| format!("\"{start}{file}\""))).join(" ");
            self.add_after(
                command,
                &format!("list(REMOVE_ITEM {} {items})", argument(1)),
            );
        }
        self.report_foreign_command(command, needs);
        needed
    }

    /// A command from elsewhere that is given CUDA sources makes a target that cuport cannot see.
    fn report_foreign_command(&mut self, command: &Command, needs: &Needs) {
        let is_known = BUILT_IN.iter().any(|start| command.name.starts_with(start));
        let names_cuda = |span: &Span| {
            self.text[span.clone()]
                .trim_end_matches('"')
                .ends_with(".cu")
        };
        if is_known
            || needs.functions.contains(&command.name)
            || !command.arguments.iter().any(names_cuda)
        {
            return;
        }
        // A part of a larger CMake project, with a Makefile to build it alone.
        let dir = tree::parent(&self.file.script.path);
        let has_makefile = self
            .plan
            .before
            .scripts
            .contains_key(&self.plan.before.resolve(dir, "Makefile"));
        let is_project = self
            .file
            .parsed
            .commands
            .iter()
            .any(|command| command.name == "project");
        let severity = if has_makefile && !is_project {
            Severity::Note
        } else {
            Severity::Error
        };
        let message = format!("`{}` is defined outside the migrated files", command.name);
        let help = format!(
            "Include `{}`, and call `cuport_target` on the target that it makes.",
            self.plan.toolchain.path("cmake")
        );
        let name = command.span.start..command.span.start + command.name.len();
        self.notes.report(
            severity,
            Diagnostic::new(Code::BuildStep, name, message, help),
        );
    }

    /// CUDA and C++ files are one language now, so a macro cannot have a value for each.
    fn report_clashing_macros(&mut self) {
        let found: Vec<_> = LANGUAGE_MACRO.captures_iter(self.text).collect();
        for cuda in found
            .iter()
            .filter(|one| &one[1] == "CUDA" && self.plan.toolchain.language() == "CXX")
        {
            if &cuda[2] != "SHELL"
                && found
                    .iter()
                    .any(|cxx| &cxx[1] == "CXX" && cxx[2] == cuda[2])
            {
                let at = cuda.get(0).map_or(0, |all| all.start());
                let holder = self
                    .file
                    .parsed
                    .commands
                    .iter()
                    .find(|command| command.span.contains(&at));
                let message = format!(
                    "`{}` is set for CUDA and for C++ files, which are both C++ now",
                    &cuda[2]
                );
                let range = line_at(self.text, holder.map_or(at, |command| command.span.start));
                self.notes.error(
                    Code::BuildOption,
                    range,
                    message,
                    "Set it for each file with `set_source_files_properties`.",
                );
            }
        }
    }

    /// Replaces the parts of a command that differ, so that the bytes of the others stay.
    fn replace(&mut self, span: Span, new: &str) {
        let old = &self.text[span.clone()];
        if old == new {
            return;
        }
        let [old_words, new_words] =
            [old, new].map(|text| Vec::from_iter(text.split_inclusive(char::is_whitespace)));
        let length = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
        for step in similar::capture_diff_slices(similar::Algorithm::Myers, &old_words, &new_words)
        {
            let (tag, from, to) = step.as_tag_tuple();
            if tag != similar::DiffTag::Equal {
                let start = span.start + length(&old_words[..from.start]);
                self.notes.replace(
                    start..start + length(&old_words[from]),
                    new_words[to].concat(),
                );
            }
        }
    }

    fn remove(&mut self, command: &Command) {
        let (text, Span { start, end }) = (self.text, command.span.clone());
        let (first, last) = (line_at(text, start), line_at(text, end));
        let rest = text[end..last.end].trim_start();
        let next_line = text[last.end..]
            .find('\n')
            .map_or(text.len(), |at| last.end + at + 1);
        let is_alone = rest.is_empty() && text[first.start..start].trim().is_empty();
        self.notes.replace(
            if is_alone {
                first.start..next_line
            } else {
                start..last.end - rest.len()
            },
            "",
        );
    }

    fn indent(&self, command: &Command) -> &str {
        let line = &self.text[line_at(self.text, command.span.start)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    fn add_after(&mut self, command: &Command, line: &str) {
        let new = format!("{}{}{line}", line_end(self.text), self.indent(command));
        self.notes
            .insert(line_at(self.text, command.span.end).end, new);
    }

    /// Includes cuport's file outside all blocks, before a command and after `project`.
    fn include_before(&mut self, index: usize) {
        let commands = &self.file.parsed.commands;
        let line = self.include_line();
        let opening = commands[..index].iter().rfind(|c| {
            c.depth == 0 && matches!(c.name.as_str(), "project" | "cmake_minimum_required")
        });
        match opening {
            Some(command) => self.add_after(command, &line),
            None => self.notes.prepend(
                commands[0].span.start,
                format!("{line}{}", line_end(self.text).repeat(2)),
            ),
        }
    }
}
