//! A CMake project's targets, with their sources and their flags.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::values::split;
use super::walker::Walker;
use crate::build::tree::{self, Tree};

/// A command, by the path of its file and its index there.
pub type Site<'a> = (&'a str, usize);

#[derive(Debug, Default)]
pub struct Target<'a> {
    pub site: Site<'a>,
    pub dir: String,
    pub sources: Vec<String>,
    /// A variable among its sources has no known value.
    pub uncertain: bool,
    /// Compiler options for itself, and for the targets that link it. Their paths are absolute.
    /// One that is for some languages only has those after it, each behind a tab.
    pub own: Vec<String>,
    pub passed_on: Vec<String>,
    pub links: Vec<String>,
}

/// One run of `file(GLOB)`.
#[derive(Debug)]
pub struct Glob<'a> {
    pub site: Site<'a>,
    pub dir: String,
    pub patterns: Vec<String>,
    pub recursive: bool,
}

impl Glob<'_> {
    pub fn matches(&self, tree: &Tree, patterns: &[String]) -> BTreeSet<String> {
        let found = patterns
            .iter()
            .flat_map(|pattern| match pattern.rsplit_once('/') {
                _ if !self.recursive => tree.glob(&self.dir, pattern),
                Some((start, name)) => tree.find(&self.dir, start.trim_end_matches("/**"), name),
                None => tree.find(&self.dir, ".", pattern),
            });
        found.map(|file| tree.resolve(&self.dir, &file)).collect()
    }
}

#[derive(Debug, Default)]
pub struct Model<'a> {
    pub targets: BTreeMap<(usize, String), Target<'a>>,
    pub globs: Vec<Glob<'a>>,
    /// Sources whose `LANGUAGE` is CUDA.
    pub as_cuda: BTreeSet<String>,
    pub as_hip: BTreeSet<String>,
    /// The CUDA files that commands make, each with a file that it is made from.
    pub generated: Vec<(String, String)>,
    /// The files and folders that an earlier migration has listed.
    pub listed: BTreeSet<String>,
    /// By folder, the options that its variables give CUDA and C++ files.
    pub language_options: FxHashMap<String, [Vec<String>; 2]>,
    pub functions: FxHashMap<String, Site<'a>>,
    pub visited: BTreeSet<&'a str>,
}

impl Walker<'_> {
    pub fn sources(&self, words: &[String]) -> Vec<String> {
        let words = words.iter().flat_map(|word| split(word));
        let path = |word: String| {
            if word.starts_with("$<TARGET_OBJECTS") {
                word
            } else {
                self.path(plain(&word))
            }
        };
        words
            .filter(|word| word.contains(['.', ':']))
            .map(path)
            .collect()
    }

    /// The compiler options that a command's items stand for.
    pub fn options(&self, command: &str, words: &[String]) -> Vec<String> {
        let items = words.iter().flat_map(|word| word.split(';'));
        let items = items.filter(|item| !item.starts_with("$<$<") || item.contains("COMPILE_LANG"));
        let items = items.filter(|item| {
            !matches!(*item, "" | "SYSTEM" | "BEFORE" | "AFTER") && !item.starts_with("$<INSTALL")
        });
        let option = |item: &str| match plain(item) {
            item if command.ends_with("directories") => {
                format!("-I{}", tree::absolute(&self.path(item)))
            }
            item if command.ends_with("compile_definitions") => {
                format!("-D{}", item.trim_start_matches("-D"))
            }
            item => item.to_owned(),
        };
        let for_languages = |item: &str| {
            let languages = item
                .split_once("COMPILE_LANG")
                .and_then(|(_, rest)| rest.split([':', '>']).nth(1));
            let languages = languages.into_iter().flat_map(|list| list.split(','));
            languages.fold(option(item), |all, language| format!("{all}\t{language}"))
        };
        let is_for_clang = |item: &&str| item.contains("CUDA,Clang>") || item.contains("$<NOT:");
        items
            .filter(|item| !is_for_clang(item))
            .map(for_languages)
            .collect()
    }

    pub fn describe(&mut self, command: &str, name: &str, words: &[String], certain: bool) {
        let is_scope = |word: &String| matches!(word.as_str(), "PRIVATE" | "PUBLIC" | "INTERFACE");
        for group in words.chunk_by(|_, next| !is_scope(next)) {
            let (scope, items) = if is_scope(&group[0]) {
                (group[0].as_str(), &group[1..])
            } else {
                ("PUBLIC", group)
            };
            let (sources, options) = (self.sources(items), self.options(command, items));
            let Some(target) = self.model.targets.get_mut(&(self.project, name.to_owned())) else {
                return;
            };
            match command {
                "target_sources" => {
                    target.sources.extend(sources);
                    target.uncertain |= !certain;
                }
                "target_link_libraries" => target.links.extend(options),
                "target_include_directories"
                | "target_compile_definitions"
                | "target_compile_options" => {
                    target
                        .own
                        .extend(options.iter().filter(|_| scope != "INTERFACE").cloned());
                    target
                        .passed_on
                        .extend(options.into_iter().filter(|_| scope != "PRIVATE"));
                }
                _ => {}
            }
        }
    }
}

/// An item without the generator expression around it.
fn plain(item: &str) -> &str {
    let value = if item.starts_with("$<") {
        item.rsplit(':').next().unwrap_or(item)
    } else {
        item
    };
    value.trim_end_matches('>')
}
