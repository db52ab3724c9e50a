//! Rewrites one CMake command.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::syntax::Command;
use crate::build::options::{is_toolkit_library, remove_words, unquote};
use crate::build::plan::Plan;
use crate::build::sink::{Notes, line_at, line_end};
use crate::build::tree::same_length_text;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::compose;
use crate::source::Target;

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u)\b(
            (?P<flags>CMAKE_CUDA_FLAGS|CUDA_NVCC_FLAGS)(?P<config>_[A-Z]+)?
            |(?P<found>CUDAToolkit_FOUND|CUDA_FOUND|CUDATOOLKIT_FOUND)
            |(CUDAToolkit|CUDA|CMAKE_CUDA_COMPILER)_VERSION(?P<part>_MAJOR|_MINOR)?(_STRING)?
            |(?P<id>CMAKE_CUDA_COMPILER_ID)
            |(?P<compiler>CMAKE_CUDA_COMPILER|CUDA_NVCC_EXECUTABLE|CUDAToolkit_NVCC_EXECUTABLE)
            |(?P<language>(COMPILE|LINK)_LANG)(UAGE|_AND_ID):(CXX,|C,CXX,)?CUDA(,NVIDIA|,Clang|,CXX)*
        )\b",
    )
});

static EMPTY_CONDITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s*"?\$<\$<[^<>]*(<[^<>]*>[^<>]*)*>:(SHELL:)?>"?"#));

static EMPTY_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\s*"""#));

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

    fn error(&mut self, message: String, help: &str) {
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
                            format!(
                                "){}{indent}target_compile_options({target} PRIVATE",
                                line_end(self.text)
                            )
                        });
                }
            }
            "cuda_compile" => self
                .notes
                .replace(span.start..span.start + name.len(), "set"),
            "find_library"
                if words
                    .iter()
                    .skip(1)
                    .take(2)
                    .any(|word| is_toolkit_library(word)) =>
            {
                let message = "this looked for a library of the toolkit, and now finds nothing";
                let diagnostic = Diagnostic::new(
                    Code::BuildStep,
                    span.clone(),
                    message,
                    "Check what tests the result.",
                );
                self.notes.report(Severity::Warning, diagnostic);
                return Outcome::Text(format!("set({first} \"\")"));
            }
            "set" | "set_property" | "set_target_properties"
                if is_hip && original.contains("CUDA_SEPARABLE_COMPILATION") =>
            {
                let at = span.start + original.find("CUDA_SEPARABLE_COMPILATION").unwrap_or(0);
                self.notes.replace(at..at + "CUDA".len(), "HIP");
            }
            "set" if self.is_dead_setting(first) => return Outcome::Removed,
            "add_custom_command" | "add_custom_target" | "execute_process" | "try_run"
            | "try_compile"
                if self.report_toolkit_call(&words) =>
            {
                return Outcome::Text(original.to_owned());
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
        let new = self.variables(&self.edited());
        if new != original && does_nothing(name, &new) {
            return Outcome::Removed;
        }
        Outcome::Text(new)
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
        steers && (name.ends_with("COMPILER") || !self.text.contains(&format!("${{{name}}}")))
    }

    fn report_toolkit_call(&mut self, words: &[&str]) -> bool {
        let is_nvcc = |word: &&str| {
            word.ends_with("nvcc")
                || word.contains("CMAKE_CUDA_COMPILER}")
                || word.contains("NVCC_EXECUTABLE")
                || *word == "-Xcompiler"
        };
        let is_try = self.command.name.starts_with("try_");
        let calls = words
            .iter()
            .any(|word| is_nvcc(word) || (is_try && word.ends_with(".cu")));
        if calls && self.command.name.starts_with("add_") {
            self.error(
                "this command calls nvcc".to_owned(),
                "Add its sources to a target, and launch their kernels from there.",
            );
        } else if calls {
            let message = "this asks nvcc, which the build no longer uses";
            let diagnostic = Diagnostic::new(
                Code::BuildStep,
                self.command.span.clone(),
                message,
                "Check what depends on the answer.",
            );
            self.notes.report(Severity::Warning, diagnostic);
        }
        calls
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
                (name, _) if name.starts_with("CUDA_") => {
                    removed.extend(at..words.len().min(at + step))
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
        let mut edits = self.notes.edits();
        for edit in &mut edits {
            edit.range = edit.range.start.max(span.start) - span.start
                ..edit.range.end.min(span.end) - span.start;
        }
        let Some(composed) = compose(original.as_bytes(), &edits)
            .ok()
            .filter(|_| !edits.is_empty())
        else {
            return original.to_owned();
        };
        let new = same_length_text(&composed.text);
        let new = EMPTY_CONDITION.replace_all(&new, "");
        let keeps_empty =
            original.contains("\"\"") || matches!(self.command.name.as_str(), "set" | "string");
        if keeps_empty {
            new.into_owned()
        } else {
            EMPTY_ARGUMENT.replace_all(&new, "").into_owned()
        }
    }

    fn variables(&self, text: &str) -> String {
        let toolchain = self.plan.toolchain;
        let (prefix, language) = (toolchain.prefix(), toolchain.language());
        let is_test = matches!(self.command.name.as_str(), "if" | "elseif");
        let new_name = |found: &Captures| {
            let part = |name| found.name(name).map(|part| part.as_str());
            let start = found.get(0).map_or(0, |all| all.start());
            if self.command.name == "message" && !text[..start].ends_with("${") {
                found[0].to_owned()
            } else if part("flags").is_some() {
                format!("{prefix}_FLAGS{}", part("config").unwrap_or_default())
            } else if part("found").is_some() || (part("compiler").is_some() && is_test) {
                format!("{prefix}_FOUND")
            } else if part("id").is_some() {
                "CUPORT_FORMER_COMPILER_ID".to_owned()
            } else if part("compiler").is_some() {
                format!("CMAKE_{language}_COMPILER")
            } else if let Some(step) = part("language") {
                let with_c = if found[0].contains(":C,") { "C," } else { "" };
                let with_cxx = if found[0].contains("CXX") && language != "CXX" {
                    "CXX,"
                } else {
                    ""
                };
                format!("{step}UAGE:{with_c}{with_cxx}{language}")
            } else {
                format!("CUPORT_RUNTIME_VERSION{}", part("part").unwrap_or_default())
            }
        };
        VARIABLE.replace_all(text, new_name).into_owned()
    }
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
