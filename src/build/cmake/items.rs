//! Migrates the options, folders and libraries that a CMake command lists.

use std::sync::LazyLock;

use regex::Regex;

use super::command::Rewriter;
use super::syntax::{Command, Span, atoms};
use crate::build::nvcc::{self, is_foreign, is_toolkit_library};
use crate::build::options::{Extent, Reach, Translator, remove_words, unquote};
use crate::build::pattern;
use crate::diagnostic::{Code, Severity};
use crate::source::Target;

/// Variables that hold the toolkit's folders and libraries.
static TOOLKIT_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(-[IL])?(
            \$\{(CUDAToolkit_(INCLUDE_DIRS?|LIBRARY_DIR)|CUDA_(INCLUDE_DIRS?|TOOLKIT_INCLUDE|LIBRARIES)
                |CMAKE_CUDA_(TOOLKIT_INCLUDE|IMPLICIT_LINK)_DIRECTORIES|CUDA_(?i:cu|nv|npp)[A-Za-z_]*_LIBRAR(Y|IES))\}(/cccl)?
            |\$\{(CUDA_TOOLKIT_ROOT_DIR|CUDAToolkit_(ROOT|TARGET_DIR))\}/(include|lib|lib64)(/stubs)?
            |/usr/local/cuda[-0-9.]*/(include|lib|lib64)/?
            |(CUDA|CCCL|CUB|Thrust|libcudacxx)::[A-Za-z0-9_]+
            |cuda_std_[0-9]+)$",
    )
});

static FOR_NVCC: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)nvcc|cuda.*(flags|opt)|:CUDA"));

impl Rewriter<'_> {
    pub fn items(&mut self) {
        let Command {
            name,
            span,
            arguments,
            ..
        } = self.command;
        let (text, original) = (self.text, &self.text[span.clone()]);
        let holds_value = match name.as_str() {
            "set" => true,
            "list" | "string" => matches!(self.word(0), "APPEND" | "PREPEND"),
            _ => false,
        };
        let kinds = [
            "_options",
            "_definitions",
            "_directories",
            "_libraries",
            "_features",
            "_properties",
            "set_property",
        ];
        if !holds_value
            && !kinds.iter().any(|kind| name.ends_with(kind))
            && !name.starts_with("cuda_add")
        {
            return;
        }
        let variable = if holds_value {
            self.word(usize::from(name != "set"))
        } else {
            ""
        };
        let has_driver = self.plan.toolchain.rules.target == Target::Sycl;
        let reach = match () {
            () if FOR_NVCC.is_match(variable)
                || original.contains(":CUDA")
                || name.starts_with("cuda_add") =>
            {
                Reach::Nvcc
            }
            () if has_driver => Reach::Unknown,
            () if holds_value && !variable.contains("CXX_FLAGS") => Reach::Unknown,
            () => Reach::Ported,
        };
        let described = arguments
            .iter()
            .position(|span| &text[span.clone()] == "CACHE");
        let arguments = &arguments[..described.unwrap_or(arguments.len())];
        let atoms = atoms(text, arguments);
        let separator = |at: usize| {
            let holder = arguments
                .iter()
                .find(|span| span.contains(&at))
                .map_or("", |span| &text[span.clone()]);
            let is_item =
                holder.starts_with('"') && !holder.contains(' ') && !holder.contains("SHELL:");
            if is_item && !variable.contains("CXX_FLAGS") {
                ";"
            } else {
                " "
            }
        };
        let translator = Translator {
            text,
            toolchain: self.plan.toolchain,
            extent: match has_driver {
                true if self.needs.has_overrides || original.contains("CXX>") => Extent::Dead,
                true => Extent::Plain,
                false => Extent::All,
            },
            keeps_standard: has_driver && original.contains("CXX"),
            brackets: ['{', '}'],
            separator: &separator,
            expand: &str::to_owned,
            is_own: &|path| {
                !path.starts_with('/')
                    && (!path.starts_with('$')
                        || path.contains("_SOURCE_DIR}")
                        || path.contains("_LIST_DIR}"))
            },
        };
        let mut removed = translator.translate(&atoms, reach, &mut self.notes);
        // nvcc split the value of -Xcompiler at its spaces.
        for pair in arguments
            .windows(2)
            .filter(|pair| &text[pair[0].clone()] == "-Xcompiler" && !has_driver)
        {
            let value = &text[pair[1].clone()];
            if unquote(value).starts_with("${") && !variable.starts_with("CMAKE_") {
                self.notes.insert(
                    pair[1].start + usize::from(value.starts_with('"')),
                    "SHELL:",
                );
            }
        }
        let is_toolkit = |(index, atom): &(usize, &Span)| {
            let item = &text[(*atom).clone()];
            let is_target = *index == 0 && name.starts_with("target_");
            let is_own = || text.contains(&format!("add_library({item} "));
            TOOLKIT_ITEM.is_match(item)
                || (name.ends_with("link_libraries")
                    && !is_target
                    && is_toolkit_library(item)
                    && !is_own())
        };
        removed.extend(
            atoms
                .iter()
                .enumerate()
                .filter(is_toolkit)
                .map(|(index, _)| index),
        );
        removed.sort_unstable();
        removed.dedup();

        let is_plain_gap = |a: &Span, b: &Span| {
            text[a.end..b.start]
                .chars()
                .all(|c| c == ';' || c.is_whitespace())
        };
        let mut first = 0;
        for group in atoms.chunk_by(is_plain_gap) {
            let own = removed.iter().filter_map(|index| index.checked_sub(first));
            let own: Vec<usize> = own.filter(|index| *index < group.len()).collect();
            remove_words(text, group, &own, &mut self.notes);
            first += group.len();
        }
        if reach == Reach::Nvcc
            && !self
                .notes
                .diagnostics
                .iter()
                .any(|found| found.severity == Severity::Error)
        {
            self.report_unknown_options(has_driver);
        }
    }

    fn report_unknown_options(&mut self, has_driver: bool) {
        let new = self.edited();
        let new = new.split(" CACHE ").next().unwrap_or_default();
        let words = new.split([' ', '\t', '\r', '\n', ';', '"', ':', '>', '(', ')']);
        let has_choices = new.contains("$<IF:");
        let words = words.flat_map(|it| it.split(|letter| has_choices && letter == ','));
        let is_known = |word: &str| has_driver && nvcc::option(word).is_some();
        let is_unknown = |word: &&str| !word.contains('$') && is_foreign(word) && !is_known(word);
        let mut is_value = false;
        let mut words = words.filter(|word| {
            !word.is_empty()
                && !std::mem::replace(
                    &mut is_value,
                    has_driver && word.starts_with("-X") && !word.contains('='),
                )
        });
        if let Some(option) = words.find(is_unknown) {
            let message = format!("`{option}` reaches the compiler, and could not be migrated");
            self.notes.error(
                Code::BuildOption,
                self.command.span.clone(),
                message,
                "Remove it, or give the new compiler's form.",
            );
        }
    }
}
