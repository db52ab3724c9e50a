//! Answers the commands that look for nvcc or the toolkit, or ask them questions.

use super::command::{Outcome, Rewriter};
use crate::build::nvcc::{self, is_toolkit_library};
use crate::build::tree;
use crate::diagnostic::Code;
use crate::source::Target;

const SUPPLIED_HEADERS: [&str; 5] = [
    "cuda.h",
    "cuda_runtime.h",
    "cuda_runtime_api.h",
    "cudnn.h",
    "nccl.h",
];

/// The toolkit's libraries whose work the support headers do.
const SUPPLIED: [&str; 8] = [
    "cuda",
    "cudart",
    "cudadevrt",
    "cublas",
    "cufft",
    "curand",
    "cusparse",
    "cusolver",
];

impl Rewriter<'_> {
    /// What becomes of the command, if it is a probe whose answer is settled.
    pub fn probe(&mut self, words: &[&str]) -> Option<Outcome> {
        let (command, first) = (self.command, self.word(0));
        let original = &self.text[command.span.clone()];
        let language = self.plan.toolchain.language();
        let driver = format!("${{CMAKE_{language}_COMPILER}}");
        let has_driver = self.plan.toolchain.rules.target == Target::Sycl;
        let mut names = words.iter().skip(1).take(2).copied();
        let set = |name: &str, value: &str| Some(Outcome::Text(format!("set({name} {value})")));
        // FindCUDA has its own forms of `find_library`.
        let is_search = command.name.starts_with("cuda_find_library");
        match if is_search {
            "find_library"
        } else {
            &command.name
        } {
            // Tests of the result pass, and to link it does nothing.
            "find_library"
                if names
                    .clone()
                    .any(|it| SUPPLIED.contains(&it.trim_end_matches("_static"))) =>
            {
                set(first, "m")
            }
            // These are often made imported targets, which need a file.
            "find_library" if names.clone().any(|it| matches!(it, "cudnn" | "nccl")) => {
                Some(Outcome::Text(format!("find_library({first} m)")))
            }
            "find_library" if names.any(is_toolkit_library) => {
                let message = "this looked for a library of the toolkit, and now finds nothing";
                let help = "Check what tests the result.";
                self.notes.warn(
                    Code::BuildStep,
                    command.span.clone(),
                    message.to_owned(),
                    help,
                );
                set(first, "\"\"")
            }
            "find_path" if names.clone().any(|it| SUPPLIED_HEADERS.contains(&it)) => {
                set(first, "\"${CUPORT_ROOT}/cuport/bin\"")
            }
            "find_program" if has_driver && names.any(|it| it == "nvcc") => {
                set(first, "\"${CUPORT_ROOT}/cuport/bin/nvcc\"")
            }
            "check_compiler_flag" if first == "CUDA" => {
                let option = self.word(1).split([' ', ';']).next().and_then(nvcc::option);
                set(self.word(2), if option.is_some() { "1" } else { "0" })
            }
            "check_source_compiles" | "check_source_runs" | "check_linker_flag"
                if first == "CUDA" =>
            {
                let message = "this test needs CMake's support for CUDA".to_owned();
                self.error(message, "Set its result by hand.");
                Some(Outcome::Text(original.to_owned()))
            }
            "execute_process"
                if has_driver && (original.contains("--version") || original.contains("-dump")) =>
            {
                self.replace_words(words, &|word| tree::file_name(word) == "nvcc", &driver);
                None
            }
            "if" | "elseif" | "list"
                if self.text.contains("ENABLED_LANGUAGES")
                    && (words.contains(&"IN_LIST") || first == "FIND") =>
            {
                self.replace_words(words, &|word| word == "CUDA", &format!("\"{language}\""));
                None
            }
            "add_custom_command" | "add_custom_target" if self.drive_module(words) => None,
            "add_custom_command" | "add_custom_target" | "execute_process" | "try_run"
            | "try_compile" => self
                .report_toolkit_call(words)
                .then(|| Outcome::Text(original.to_owned())),
            _ => None,
        }
    }

    fn replace_words(&mut self, words: &[&str], is_old: &dyn Fn(&str) -> bool, new: &str) {
        let all = self.command.arguments.iter().zip(words);
        for (span, _) in all.filter(|(_, word)| is_old(word)) {
            self.notes.replace(span.clone(), new);
        }
    }

    /// Gives a command that makes a module to the driver, and tells whether it is one.
    fn drive_module(&mut self, words: &[&str]) -> bool {
        let is_module = |word: &&str| {
            let entry = nvcc::option(word).and_then(|it| nvcc::entry(it.0));
            entry.is_some_and(|it| it.role == Some(nvcc::Role::Module))
        };
        let (toolchain, mut is_driven) = (self.plan.toolchain, false);
        let script = format!("\"${{{}_NVCC}}\"", toolchain.prefix());
        for at in (0..words.len()).filter(|&at| toolchain.loads_modules && words[at] == "COMMAND") {
            let mut own = words[at + 1..].iter().take_while(|it| **it != "COMMAND");
            if own.any(is_module) {
                let spans = &self.command.arguments;
                // The script changes with the settings.
                if words[0] == "OUTPUT" {
                    let keywords = format!("DEPENDS {script} COMMAND");
                    self.notes.replace(spans[at].clone(), keywords);
                }
                (self.notes).replace(spans[at + 1].clone(), format!("bash {script}"));
                is_driven = true;
            }
        }
        is_driven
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
            .any(|word| is_nvcc(word) || (is_try && tree::is_cuda(word)));
        if calls && self.command.name.starts_with("add_") {
            self.error(
                "this command calls nvcc".to_owned(),
                "Add its sources to a target, and launch their kernels from there.",
            );
        } else if calls {
            let message = "this asks nvcc, which the build no longer uses";
            self.notes.warn(
                Code::BuildStep,
                self.command.span.clone(),
                message.to_owned(),
                "Check what depends on the answer.",
            );
        }
        calls
    }
}
