//! Rewrites one CMake command.

use std::sync::LazyLock;

use regex::Regex;

use super::Needs;
use super::syntax::{Command, atoms};
use crate::build::options::{remove_words, unquote};
use crate::build::pattern;
use crate::build::plan::Plan;
use crate::build::sink::{Notes, edited, line_at, line_end};
use crate::diagnostic::{Code, Severity};
use crate::source::Target;

static EMPTY_CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s*"?\$<\$<[^<>]*(<[^<>]*>[^<>]*)*>:(SHELL:)?>"?"#));

static EMPTY_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\s+" *""#));

/// What becomes of a command.
#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Text(String),
    /// It brought in CUDA. What is left of it, if anything, comes before cuport's file.
    Enables(Option<String>),
    Removed,
}

pub struct Rewriter<'a> {
    pub plan: &'a Plan<'a>,
    pub needs: &'a Needs<'a>,
    pub dir: &'a str,
    pub text: &'a str,
    pub command: &'a Command,
    /// Its diagnostics are the file's; its edits end up in the outcome.
    pub notes: Notes,
}

impl<'a> Rewriter<'a> {
    pub fn word(&self, index: usize) -> &'a str {
        self.command
            .arguments
            .get(index)
            .map_or("", |span| unquote(&self.text[span.clone()]))
    }

    fn words(&self) -> Vec<&'a str> {
        (0..self.command.arguments.len())
            .map(|index| self.word(index))
            .collect()
    }

    pub fn error(&mut self, message: String, help: &str) {
        self.notes
            .error(Code::BuildStep, self.command.span.clone(), message, help);
    }

    pub fn rewrite(&mut self) -> Outcome {
        let Command {
            name,
            span,
            arguments,
            ..
        } = self.command;
        let (words, first) = (self.words(), self.word(0));
        let original = &self.text[span.clone()];
        let is_hip = self.plan.toolchain.rules.target == Target::Hip;
        if let Some(outcome) = self.probe(&words) {
            return outcome;
        }
        match name.as_str() {
            "project" | "enable_language"
                if words
                    .iter()
                    .skip(usize::from(name == "project"))
                    .any(|word| *word == "CUDA") =>
            {
                let at = words.iter().rposition(|word| *word == "CUDA").unwrap_or(0);
                if name == "enable_language"
                    && words
                        .iter()
                        .all(|word| matches!(*word, "CUDA" | "OPTIONAL"))
                {
                    return Outcome::Enables(None);
                } else if words.contains(&"CXX") {
                    remove_words(self.text, arguments, &[at], &mut self.notes);
                } else {
                    self.notes.replace(arguments[at].clone(), "CXX");
                }
                return Outcome::Enables(Some(self.edited()));
            }
            "project" | "enable_language"
                if original.contains("LANG")
                    && original.contains("${")
                    && self.names_cuda_language() =>
            {
                return Outcome::Enables(Some(original.to_owned()));
            }
            "set" | "list" if is_language_list(&words) => {
                let atoms = atoms(self.text, arguments);
                for atom in atoms
                    .into_iter()
                    .filter(|it| &self.text[it.clone()] == "CUDA")
                {
                    self.notes.replace(atom, "CXX");
                }
            }
            "find_package" | "check_language" | "include"
                if matches!(
                    first,
                    "CUDA"
                        | "CUDAToolkit"
                        | "FindCUDA"
                        | "FindCUDAToolkit"
                        | "CCCL"
                        | "CUB"
                        | "Thrust"
                ) =>
            {
                return Outcome::Enables(None);
            }
            "cuda_add_cublas_to_target"
            | "cuda_add_cufft_to_target"
            | "cuda_select_nvcc_arch_flags"
            | "cuda_build_clean_target" => {
                return Outcome::Removed;
            }
            "cuda_detect_installed_gpus" => return Outcome::Text(format!("set({first} 8.0)")),
            "cuda_compile" | "cuda_wrap_srcs"
                if name == "cuda_compile" || self.word(1) == "OBJ" =>
            {
                return Outcome::Text(self.list_sources(&words));
            }
            "cuda_compile_ptx"
            | "cuda_compile_fatbin"
            | "cuda_compile_cubin"
            | "cuda_wrap_srcs" => {
                self.error(
                    format!("`{name}` has no counterpart"),
                    "Add the sources to a target, and launch their kernels from there.",
                );
                return Outcome::Text(original.to_owned());
            }
            "cuda_add_executable" | "cuda_add_library" | "cuda_include_directories" => {
                self.notes
                    .replace(span.start..span.start + "cuda_".len(), "");
                self.put_keywords_first(&words);
                if let Some(at) = words
                    .iter()
                    .position(|word| *word == "OPTIONS")
                    .filter(|&at| at > 0)
                {
                    let target = &self.text[arguments[0].clone()];
                    self.notes
                        .replace(arguments[at - 1].end..arguments[at].end, {
                            let indent =
                                &self.text[line_at(self.text, span.start).start..span.start];
                            let call = match is_hip {
                                true => format!("target_compile_options({target} PRIVATE"),
                                false => format!("cuport_options({target}"),
                            };
                            format!("){}{indent}{call}", line_end(self.text))
                        });
                }
            }
            "set" | "set_property" | "set_target_properties"
                if is_hip && original.contains("CUDA_SEPARABLE_COMPILATION") =>
            {
                let at = span.start + original.find("CUDA_SEPARABLE_COMPILATION").unwrap_or(0);
                self.notes.replace(at..at + "CUDA".len(), "HIP");
            }
            "set" if self.is_dead_setting(first) => return Outcome::Removed,
            _ if name.starts_with("cuda_") && !self.needs.functions.contains(name) => {
                let message = format!("`{name}` is FindCUDA's, and has no counterpart");
                self.error(message, "Remove it, or write what it does in plain CMake.");
            }
            _ => {}
        }
        if name != "message" {
            arguments.iter().for_each(|span| {
                self.plan
                    .rename(self.dir, self.text, span.clone(), &mut self.notes)
            });
        }
        if matches!(
            name.as_str(),
            "set_property" | "set_target_properties" | "set_source_files_properties"
        ) && self.properties(&words)
        {
            return Outcome::Removed;
        }
        self.items();
        self.excuse_probe();
        let new = self.new_names(&self.edited());
        let is_emptied = name == "set"
            && new != original
            && new.trim_end_matches([')', '"', ' ']).ends_with(first);
        if is_emptied && self.text.contains("FATAL_ERROR") && self.needs.read.contains(first) {
            let message = format!("`{first}` named a part of the toolkit, and is empty now");
            self.notes.warn(
                Code::BuildStep,
                span.clone(),
                message,
                "Check what tests it.",
            );
        }
        if new != original && does_nothing(name, &new) {
            return Outcome::Removed;
        }
        Outcome::Text(new)
    }

    /// FindCUDA took words such as `SHARED` anywhere, and CMake takes them after the name.
    fn put_keywords_first(&mut self, words: &[&str]) {
        let is_keyword = |at: &usize| {
            matches!(
                words[*at],
                "STATIC" | "SHARED" | "MODULE" | "EXCLUDE_FROM_ALL" | "WIN32" | "MACOSX_BUNDLE"
            )
        };
        let rest = (1..words.len()).skip_while(is_keyword);
        let Some(first_source) = rest.clone().next() else {
            return;
        };
        let arguments = &self.command.arguments;
        let mut moved = String::new();
        for at in rest.filter(is_keyword) {
            moved += &format!(" {}", words[at]);
            self.notes
                .replace(arguments[at - 1].end..arguments[at].end, "");
        }
        if !moved.is_empty() {
            let end = arguments[first_source - 1].end;
            self.notes.replace(end..end, moved);
        }
    }

    /// A command that made objects for a target now lists their sources, with their options.
    fn list_sources(&mut self, words: &[&str]) -> String {
        let (text, command) = (self.text, self.command);
        for span in &command.arguments {
            (self.plan).rename(self.dir, text, span.clone(), &mut self.notes);
        }
        let edits = self.notes.edits();
        let first = if command.name == "cuda_compile" { 0 } else { 2 };
        let end = words
            .iter()
            .position(|it| *it == "OPTIONS")
            .unwrap_or(words.len());
        let is_source = |at: &usize| !matches!(words[*at], "STATIC" | "SHARED" | "MODULE");
        let spelled = |at: usize| edited(text, &command.arguments[at], &edits);
        let list = Vec::from_iter((first..end).filter(is_source).map(spelled));
        let mut new = format!("set({})", list.join(" "));
        let options = Vec::from_iter((end + 1..words.len()).map(spelled));
        if let (Some(variable), false) = (list.first(), options.is_empty()) {
            let indent = &text[line_at(text, command.span.start).start..command.span.start];
            let sources = format!("${{{variable}}}");
            let options = format!("\"{}\"", options.join(";").replace('"', ""));
            new += &format!(
                "{}{indent}set_property(SOURCE {sources} APPEND PROPERTY COMPILE_OPTIONS {options})",
                line_end(text)
            );
        }
        self.new_names(&new)
    }

    /// A source that a module writes only to ask the toolkit a question is no part of the program.
    fn excuse_probe(&mut self) {
        if self.notes.diagnostics.is_empty() {
            return;
        }
        let text = self.text.to_lowercase();
        let has = |names: &[&str]| names.iter().any(|it| text.contains(it));
        if has(&["file(write"])
            && has(&["try_run", "try_compile", "execute_process"])
            && !has(&["add_library", "add_executable", "target_sources"])
        {
            let of_sources = self
                .notes
                .diagnostics
                .iter_mut()
                .filter(|it| it.code == Code::BuildSource);
            of_sources.for_each(|it| it.severity = Severity::Warning);
        }
    }

    /// Whether the variable only steered CMake's CUDA support, and the file does not read it.
    fn is_dead_setting(&self, name: &str) -> bool {
        let steers = (name.starts_with("CMAKE_CUDA_") && !name.contains("FLAGS"))
            || matches!(
                name,
                "CUDA_SEPARABLE_COMPILATION"
                    | "CUDA_PROPAGATE_HOST_FLAGS"
                    | "CUDA_HOST_COMPILER"
                    | "CUDA_NVCC_EXECUTABLE"
            );
        steers && (name.ends_with("COMPILER") || !self.needs.read.contains(name))
    }

    /// Whether the file has a list of languages with CUDA in it.
    fn names_cuda_language(&self) -> bool {
        static LIST: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\((APPEND )?\w*LANG\w* [^)]*CUDA"));
        LIST.is_match(self.text)
    }

    /// Migrates the properties that a command sets, and tells whether none is left.
    fn properties(&mut self, words: &[&str]) -> bool {
        let Some(start) = words
            .iter()
            .position(|word| matches!(*word, "PROPERTIES" | "PROPERTY"))
        else {
            return false;
        };
        let is_hip = self.plan.toolchain.rules.target == Target::Hip;
        let step = if words[start] == "PROPERTY" {
            words.len()
        } else {
            2
        };
        let mut removed = Vec::new();
        for at in (start + 1..words.len()).step_by(step) {
            match (words[at], words.get(at + 1).copied()) {
                (
                    "CUDA_PTX_COMPILATION" | "CUDA_FATBIN_COMPILATION" | "CUDA_CUBIN_COMPILATION",
                    _,
                ) => {
                    self.error(
                        format!("`{}` has no counterpart", words[at]),
                        "Link the kernels into the program, and launch them from there.",
                    );
                }
                ("CUDA_SEPARABLE_COMPILATION", _) if is_hip => {}
                (name, _) if name.starts_with("CUDA_") && !self.needs.read.contains(name) => {
                    removed.extend(at..words.len().min(at + step))
                }
                ("LINKER_LANGUAGE", Some("CUDA")) if !is_hip => {
                    self.notes
                        .replace(self.command.arguments[at + 1].clone(), "CXX");
                }
                ("LANGUAGE" | "LINKER_LANGUAGE", Some("CUDA")) => {
                    self.notes.replace(
                        self.command.arguments[at + 1].clone(),
                        self.plan.toolchain.language(),
                    );
                }
                _ => {}
            }
        }
        remove_words(
            self.text,
            &self.command.arguments,
            &removed,
            &mut self.notes,
        );
        !removed.is_empty() && start + 1 + removed.len() == words.len()
    }

    /// The command with the edits so far.
    pub fn edited(&self) -> String {
        let span = self.command.span.clone();
        let original = &self.text[span.clone()];
        let new = edited(self.text, &span, &self.notes.edits());
        if new == original {
            return new;
        }
        let new = EMPTY_CONDITION.replace_all(&new, "");
        // A variable's only value stays, since to set nothing is to unset it.
        let is_sole = self.command.arguments.len() < 3
            || original.contains("CACHE")
            || self.command.name == "string";
        let keeps_empty = EMPTY_ARGUMENT.is_match(original)
            || (is_sole && matches!(self.command.name.as_str(), "set" | "string"));
        if keeps_empty {
            new.into_owned()
        } else {
            EMPTY_ARGUMENT.replace_all(&new, "").into_owned()
        }
    }
}

fn is_language_list(words: &[&str]) -> bool {
    let name = words.iter().find(|word| **word != "APPEND");
    name.is_some_and(|it| it.contains("LANG") && !it.contains("CLANG")) && !words.contains(&"CACHE")
}

/// Whether a command has nothing left to say.
fn does_nothing(name: &str, command: &str) -> bool {
    let inner = command
        .split_once('(')
        .map_or("", |(_, rest)| rest.strip_suffix(')').unwrap_or(rest));
    let words = inner.split(|c: char| c.is_whitespace() || c == '"' || c == ';');
    let is_item = |word: &&str| {
        !matches!(
            *word,
            "" | "PRIVATE" | "PUBLIC" | "INTERFACE" | "SYSTEM" | "BEFORE"
        )
    };
    let words: Vec<&str> = words.filter(is_item).collect();
    match (name, &words[..]) {
        ("set", [variable, value]) => *value == format!("${{{variable}}}"),
        ("list" | "string", ["APPEND" | "PREPEND", _]) | (_, []) => true,
        (_, [_]) => name.starts_with("target_"),
        _ => false,
    }
}
