//! Migrates one CMake file: its commands, and the lines that it gains.

use std::sync::LazyLock;

use regex::Regex;

use super::command::{Outcome, Rewriter};
use super::syntax::{Command, Span, adds_target, block_end};
use super::{File, Files, Needs, sources};
use crate::build::plan::Plan;
use crate::build::sink::{Notes, line_at, line_end};
use crate::build::text::cmake_escaped;
use crate::build::{back_ends, pattern, tree};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Target;

static USES_CUDA: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)cuda|nvcc|\.cuh?\b").expect("the pattern is valid"));

pub static ENABLES_CUDA: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i:project|enable_language|find_package|check_language|include)\s*\([^)]*CUDA|LANG\w* [^)]*CUDA|\(\s*Torch\b",
    )
});

/// What only CMake's support for CUDA defines.
static LEFT_OVER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"OpenMP::OpenMP_CUDA|TARGET_FILE\w*:CUDA::|(?m:^\s*)get_target_property\([^)]*CUDA::")
});

/// CMake's own commands that may name a source, by their start.
const BUILT_IN: &[&str] = &[
    "set",
    "list",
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
    let concerned = USES_CUDA.is_match(text)
        || has_strays
        || needs.lists.contains_key(path)
        || needs.targets.range(in_file).next().is_some();
    let mut migration = Migration {
        plan,
        file,
        text,
        notes: Notes::default(),
        removed: Vec::new(),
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
    let commands = &file.parsed.commands;
    let (has_others, mut foreign_end) = (back_ends::names_another(text), 0);
    for (index, command) in commands.iter().enumerate() {
        if index < foreign_end {
            continue;
        }
        if matches!(command.name.as_str(), "if" | "elseif" | "else") && has_others {
            let end = block_end(commands, index);
            let branch = command.span.end..commands.get(end).map_or(text.len(), |it| it.span.start);
            foreign_end = if back_ends::is_foreign(&text[branch]) {
                end
            } else {
                0
            };
        }
        if migration.command(command, index, needs) && !migration.included {
            first_need.get_or_insert(index);
        }
    }
    if let Some(index) = first_need.filter(|_| !is_included_above(files, path)) {
        migration.include_before(index);
    }
    migration.remove_empty_blocks();
    if let Some(lists) = needs.lists.get(path) {
        migration.add_lists(sources::commands(plan, path, lists, line_end(text)));
    }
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

pub struct Migration<'a> {
    pub plan: &'a Plan<'a>,
    pub file: &'a File,
    pub text: &'a str,
    pub notes: Notes,
    /// Whether cuport's file is included on every way to the command at hand.
    pub included: bool,
    /// Where the commands start that were removed.
    pub removed: Vec<usize>,
}

impl Migration<'_> {
    pub fn include_line(&self) -> String {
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
            needs,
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
                    "cuport_".to_owned(),
                ];
                needed =
                    new != text[command.span.clone()] && ours.iter().any(|name| new.contains(name));
                self.report_left_over(command, &new);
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
        if plan.toolchain.rules.target == Target::Sycl {
            if command.name.starts_with("cuda_add_")
                && command.arguments.len() > 1
                && needs.propagates_flags
            {
                self.add_after(
                    command,
                    &format!("cuport_propagate_host_flags({})", argument(0)),
                );
            }
            self.list_generated(command);
        }
        if let Some(source) = needs.left_out.get(&(path, index)) {
            let message = format!(
                "`{}` is not migrated, and needs nvcc",
                tree::file_name(source)
            );
            let help = "Migrate it too, or take it out of this target.";
            self.notes
                .error(Code::BuildSource, first_line.clone(), message, help);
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
            let items = Vec::from_iter(
                strays
                    .iter()
                    .map(|file| format!("\"{start}{}\"", cmake_escaped(file))),
            );
            let gap = if items.len() > 1 {
                format!("{}{}  ", line_end(text), self.indent(command))
            } else {
                " ".to_owned()
            };
            self.add_after(
                command,
                &format!("list(REMOVE_ITEM {}{gap}{})", argument(1), items.join(&gap)),
            );
        }
        self.report_foreign_command(command, needs);
        needed
    }

    /// A command from elsewhere that is given CUDA sources makes a target that cuport cannot see.
    fn report_foreign_command(&mut self, command: &Command, needs: &Needs) {
        let is_known = BUILT_IN.iter().any(|start| command.name.starts_with(start));
        let names_cuda = |span: &Span| tree::is_cuda(self.text[span.clone()].trim_end_matches('"'));
        if is_known
            || adds_target(&command.name)
            || command.name.starts_with("hip_")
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

    fn report_left_over(&mut self, command: &Command, new: &str) {
        if let Some(found) = LEFT_OVER.find(new) {
            let message = format!("`{}` needs CMake's support for CUDA", found.as_str().trim());
            let line = line_at(self.text, command.span.start);
            self.notes.error(
                Code::BuildStep,
                line,
                message,
                "Remove it, or name its C++ counterpart.",
            );
        }
    }

    /// Lists the source that a command generates, and reports one that would take a source's place.
    fn list_generated(&mut self, command: &Command) {
        let words = Vec::from_iter(
            command
                .arguments
                .iter()
                .map(|it| self.text[it.clone()].trim_matches('"')),
        );
        let outputs = match command.name.as_str() {
            "configure_file" => words.get(1..2),
            "add_custom_command" | "file" => words
                .iter()
                .position(|it| *it == "OUTPUT")
                .map(|at| &words[at + 1..]),
            _ => None,
        };
        let is_keyword = |word: &&&str| word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        let dir = tree::parent(&self.file.script.path);
        for output in outputs
            .unwrap_or_default()
            .iter()
            .take_while(|it| !is_keyword(it))
        {
            let in_sources = output
                .split_once("SOURCE_DIR}/")
                .map(|(_, rest)| self.plan.before.resolve(dir, rest));
            if let Some(source) = in_sources.filter(|it| self.plan.is_new(it)) {
                let message = format!(
                    "this command would overwrite the source `{}`",
                    tree::file_name(&source)
                );
                let line = line_at(self.text, command.span.start);
                self.notes.error(
                    Code::BuildSource,
                    line,
                    message,
                    "Give its file another name.",
                );
            }
            let from_template = output.ends_with('}') && words.iter().any(|it| it.contains(".cu."));
            if (tree::is_cuda(output) || from_template) && !self.plan.before.keeps_names {
                let (prefix, name) = (self.plan.toolchain.prefix(), self.plan.new_pattern(output));
                let start = "${CMAKE_CURRENT_BINARY_DIR}/";
                let paths = match name.contains("_DIR}") {
                    true => format!("\"{name}\""),
                    false if name.starts_with('$') => format!("\"{name}\" \"{start}{name}\""),
                    false => format!("\"{start}{name}\""),
                };
                self.add_after(
                    command,
                    &format!("set_property(DIRECTORY APPEND PROPERTY {prefix}_SOURCES {paths})"),
                );
            }
        }
    }
}
