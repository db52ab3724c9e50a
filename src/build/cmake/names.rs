//! Gives CUDA's variables and generator expressions their new names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::command::Rewriter;
use crate::build::pattern;
use crate::source::Target;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)(?-u:\b)(
            (?P<flags>CMAKE_CUDA_FLAGS|CUDA_NVCC_FLAGS)(?P<config>_[A-Z]+|_\$)?
            |(?P<found>CUDAToolkit_FOUND|CUDA_FOUND|CUDATOOLKIT_FOUND|CMAKE_CUDA_COMPILER_LOADED)
            |(CUDAToolkit|CUDA|CMAKE_CUDA_COMPILER)_VERSION(?P<part>_MAJOR|_MINOR|_PATCH)?(_STRING)?
            |(?P<host>CMAKE_CUDA_HOST_COMPILER)
            |(?P<id>CMAKE_CUDA_COMPILER_ID)
            |(?P<compiler>CMAKE_CUDA_COMPILER|CUDA_NVCC_EXECUTABLE|CUDAToolkit_NVCC_EXECUTABLE)
        )(?P<rest>[A-Za-z0-9_]*)",
    )
});

static EXPRESSION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\$<(?:(?<step>COMPILE|LINK)_LANG(?<form>UAGE|_AND_ID)|CUDA_COMPILER_(?<about>ID|VERSION))(?::(?<list>[\w,.]*))?>",
    )
});

/// What follows a variable whose text a condition reads.
static COMPARISON: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\}?"?\s+MATCHES\s"#));

/// An argument whose condition is known.
static SETTLED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?<before>\s)\$<1:(?<value>[^<>\s]*)>|\s+\$<0:[^<>\s]*>"));

/// What is true of the compiler whose settings are migrated.
const FORMER: [(&str, &str); 2] = [("ID", "NVIDIA"), ("VERSION", "13.0")];

impl Rewriter<'_> {
    pub fn new_names(&self, text: &str) -> String {
        let text = VARIABLE.replace_all(text, |found: &Captures| self.variable(text, found));
        let mut text = text.into_owned();
        if EXPRESSION.is_match(&text) {
            let new = EXPRESSION.replace_all(&text, |found: &Captures| self.expression(found));
            text = SETTLED.replace_all(&new, "$before$value").into_owned();
        }
        let language = self.plan.toolchain.language();
        text.replace(
            "$<COMPILE_LANGUAGE>,CUDA>",
            &format!("$<COMPILE_LANGUAGE>,{language}>"),
        )
    }

    fn variable(&self, text: &str, found: &Captures) -> String {
        let toolchain = self.plan.toolchain;
        let (prefix, language) = (toolchain.prefix(), toolchain.language());
        let part = |name| found.name(name).map(|part| part.as_str());
        let start = found.get(0).map_or(0, |all| all.start());
        let end = found.get(0).map_or(0, |all| all.end());
        let is_test = matches!(self.command.name.as_str(), "if" | "elseif")
            && !COMPARISON.is_match(&text[end..]);
        let is_text = self.command.name == "message" && !text[..start].ends_with("${");
        let is_macro = text[..start].ends_with("-D")
            || (self.command.name.ends_with("definitions") && !text[..start].ends_with("${"));
        let is_own = self.needs.assigned.contains(&found[0]) && found[0].contains("VERSION");
        if is_text || is_macro || is_own || (part("rest") != Some("") && part("config").is_none()) {
            found[0].to_owned()
        } else if let Some(flags) = part("flags") {
            let is_of_language =
                flags.starts_with("CMAKE_") && toolchain.rules.target == Target::Sycl;
            let start = if is_of_language { "CMAKE_" } else { "" };
            format!("{start}{prefix}_FLAGS{}", &found[0][flags.len()..])
        } else if part("found").is_some() || (part("compiler").is_some() && is_test) {
            format!("{prefix}_FOUND")
        } else if part("host").is_some() {
            format!("CMAKE_{language}_HOST_COMPILER")
        } else if part("id").is_some() {
            "CUPORT_FORMER_COMPILER_ID".to_owned()
        } else if part("compiler").is_some() {
            format!("CMAKE_{language}_COMPILER")
        } else {
            // The version is 13.0.0.
            format!(
                "CUPORT_RUNTIME_VERSION{}",
                part("part").unwrap_or_default().replace("PATCH", "MINOR")
            )
        }
    }

    fn expression(&self, found: &Captures) -> String {
        let list = found
            .name("list")
            .map(|it| Vec::from_iter(it.as_str().split(',')));
        let about = FORMER.iter().find(|it| {
            found
                .name("about")
                .is_some_and(|about| about.as_str() == it.0)
        });
        let language = self.plan.toolchain.language();
        match (about, list) {
            (Some((_, value)), None) => (*value).to_owned(),
            (Some((_, value)), Some(list)) => u8::from(list.contains(value)).to_string(),
            (None, Some(list)) if list.contains(&"CUDA") => match &found["form"] {
                "UAGE" => format!(
                    "$<{}_LANGUAGE:{}>",
                    &found["step"],
                    list.join(",").replace("CUDA", language)
                ),
                _ if list.contains(&"NVIDIA") => {
                    format!("$<{}_LANGUAGE:{language}>", &found["step"])
                }
                _ => "0".to_owned(),
            },
            _ => found[0].to_owned(),
        }
    }
}
