//! What became of the sources, and how build files must spell their names now.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::SourcePlan;
use super::sink::Notes;
use super::toolchain::Toolchain;
use super::tree::{self, Script, Tree};
use crate::diagnostic::Code;
use crate::source::is_template;

/// Everything that the migration of a build file looks at.
pub struct Plan<'a> {
    pub before: &'a Tree,
    /// The same files under their new names.
    pub after: Tree,
    pub toolchain: Toolchain<'a>,
    /// By their old paths, with those that the build generates.
    sources: FxHashMap<String, SourcePlan>,
    /// The old paths of the files that are renamed, by their file name in small letters.
    renamed: FxHashMap<String, Vec<String>>,
}

/// The extension of a CUDA file.
pub static MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\.(?i:cuh?)\b").expect("the pattern is valid"));

impl<'a> Plan<'a> {
    pub fn new(before: &'a Tree, toolchain: Toolchain<'a>, sources: &[SourcePlan]) -> Self {
        let mut plan = Plan {
            before,
            after: before.clone(),
            toolchain,
            sources: FxHashMap::default(),
            renamed: FxHashMap::default(),
        };
        for source in sources {
            if source.from != source.to && plan.after.paths.remove(&tree::slashed(&source.from)) {
                plan.after.paths.insert(tree::slashed(&source.to));
            }
            plan.add(source.clone());
        }
        for template in sources.iter().filter(|it| is_template(&it.from)) {
            plan.add_generated(SourcePlan {
                from: template.from.with_extension(""),
                to: template.to.with_extension(""),
                ..template.clone()
            });
        }
        plan
    }

    fn add(&mut self, source: SourcePlan) {
        let from = tree::slashed(&source.from);
        if source.from != source.to {
            let name = tree::file_name(&from).to_lowercase();
            self.renamed.entry(name).or_default().push(from.clone());
        }
        self.sources.insert(from, source);
    }

    fn add_generated(&mut self, source: SourcePlan) {
        if !self.is_source(&tree::slashed(&source.from)) {
            self.add(source);
        }
    }

    /// Takes note of a CUDA file that the build makes from a migrated one.
    pub fn generate(&mut self, path: &str, template: &str) {
        self.add_generated(SourcePlan {
            from: path.into(),
            to: self.new_pattern(path).into(),
            uses_support: true,
            libraries: self.libraries(template),
        });
    }

    /// The plan for the migrated project, in which nothing is left to rename.
    pub fn as_migrated(&self) -> Vec<SourcePlan> {
        let migrated = |source: &SourcePlan| SourcePlan {
            from: source.to.clone(),
            uses_support: self.is_ported(&tree::slashed(&source.from)),
            ..source.clone()
        };
        self.sources.values().map(migrated).collect()
    }

    pub fn is_source(&self, path: &str) -> bool {
        self.sources.contains_key(path)
    }

    /// Whether it is a migrated file that nvcc compiled as CUDA by its name.
    pub fn is_cuda(&self, path: &str) -> bool {
        tree::is_cuda(path) && self.is_source(path)
    }

    /// Whether a file has this path only after the migration.
    pub fn is_new(&self, path: &str) -> bool {
        self.after.paths.contains(path) && !self.before.paths.contains(path)
    }

    /// Whether it is a CUDA file that is copied as it is.
    pub fn is_left_out(&self, path: &str) -> bool {
        tree::is_cuda(path) && !self.is_source(path) && self.before.paths.contains(path)
    }

    pub fn new_path(&self, path: &str) -> String {
        let source = self.sources.get(path);
        source.map_or_else(|| path.to_owned(), |source| tree::slashed(&source.to))
    }

    /// The new form of a path that is spelled relative to `dir`.
    pub fn new_spelling(&self, dir: &str, spelled: &str) -> String {
        let path = self.before.resolve(dir, spelled);
        match spelled.strip_suffix(tree::file_name(&path)) {
            Some(start) => format!("{start}{}", tree::file_name(&self.new_path(&path))),
            None => spelled.to_owned(),
        }
    }

    /// Whether the file needs the support library or the target's compiler.
    pub fn is_ported(&self, path: &str) -> bool {
        let source = self.sources.get(path);
        source.is_some_and(|it| it.uses_support || it.from != it.to || tree::is_cuda(path))
    }

    /// The old paths of the files in a folder that [`Plan::is_ported`] holds for.
    pub fn ported_below(&self, dir: &str) -> impl Iterator<Item = &String> + use<'_> {
        self.before.below(dir).filter(|path| self.is_ported(path))
    }

    pub fn libraries(&self, path: &str) -> BTreeSet<String> {
        let source = self.sources.get(path);
        source.map(|s| s.libraries.clone()).unwrap_or_default()
    }

    /// A pattern with the new extensions.
    pub fn new_pattern(&self, pattern: &str) -> String {
        let new = |found: &regex::Captures| self.new_extension(&found[0]);
        MENTION.replace_all(pattern, new).into_owned()
    }

    fn new_extension(&self, old: &str) -> String {
        match old {
            _ if self.before.keeps_names => old.to_owned(),
            _ if tree::is_cuda(old) => format!(".{}", self.toolchain.extension()),
            _ => self.toolchain.header_extension().to_owned(),
        }
    }

    /// Renames the CUDA files and patterns in a part of a build file that is read in `dir`.
    pub fn rename(&self, dir: &str, text: &str, range: Range<usize>, notes: &mut Notes) {
        if self.before.keeps_names {
            return;
        }
        let in_path = |c: char| c.is_alphanumeric() || "_+-./".contains(c);
        for found in MENTION.find_iter(&text[range.clone()]) {
            let suffix = range.start + found.start()..range.start + found.end();
            let before = text[range.start..suffix.start].trim_end_matches(in_path);
            let start = range.start + before.len();
            let spelled = &text[start..suffix.end];
            let computed = before.ends_with([')', '}', '%', '*', '?', ']', '$', '@', '<', '\\']);
            let name = tree::file_name(spelled);
            let is_pattern = name == found.as_str() || (computed && name == spelled);
            let rest = &text[suffix.end..range.end];
            let derived = rest.starts_with(['.', '-']);
            // `x.cu.cc` is no CUDA file, and `x.cu.o` is named after one.
            let next = rest
                .split(|c: char| !c.is_ascii_alphanumeric())
                .nth(1)
                .filter(|_| derived);
            if matches!(next, Some("cc" | "cpp" | "cxx" | "h" | "hpp" | "hip")) {
                continue;
            }
            match self.lookup(dir, spelled, computed).filter(|_| !is_pattern) {
                Some(path) => {
                    let new = self.new_path(path);
                    let name_range = suffix.end - name.len()..suffix.end;
                    notes.replace(name_range, tree::file_name(&new));
                }
                None if is_pattern || derived => {
                    notes.replace(suffix, self.new_extension(found.as_str()));
                }
                None if self.has_namesake(dir, spelled) => {}
                None if tree::is_cuda(found.as_str()) => notes.error(
                    Code::BuildSource,
                    start..suffix.end,
                    format!("`{name}` is not among the migrated files"),
                    "Migrate it too (`--root` names a folder that holds both), or, if the build \
                     generates it, port the generator. Then give its new name here.",
                ),
                None => {}
            }
        }
    }

    /// The new names in a list or a generator, which may name files of any project.
    pub fn renamed_list(&self, list: &Script) -> Notes {
        let mut notes = Notes::default();
        self.rename(
            tree::parent(&list.path),
            &list.text,
            0..list.text.len(),
            &mut notes,
        );
        notes.diagnostics.clear();
        notes
    }

    /// Whether a path may mean a file of the project that keeps its name.
    fn has_namesake(&self, dir: &str, spelled: &str) -> bool {
        let ending = format!("/{}", spelled.trim_start_matches(['.', '/']));
        self.before
            .paths
            .contains(&self.before.resolve(dir, spelled))
            || self.before.below(dir).any(|path| path.ends_with(&ending))
    }

    /// The renamed file that a path most likely means: search paths make that inexact.
    pub fn lookup(&self, dir: &str, spelled: &str, computed: bool) -> Option<&String> {
        let candidates = self.renamed.get(&tree::file_name(spelled).to_lowercase())?;
        let exact = self.before.resolve(dir, spelled.trim_start_matches('/'));
        if let Some(found) = candidates.iter().find(|path| **path == exact) {
            return Some(found);
        }
        if !computed && (tree::is_outside(&exact) || self.before.paths.contains(&exact)) {
            return None;
        }
        let tail = spelled.trim_start_matches(['.', '/']);
        let shared = |path: &str| {
            let pairs = path.split('/').zip(dir.split('/'));
            pairs.take_while(|(a, b)| a == b).count()
        };
        candidates
            .iter()
            .max_by_key(|path| (path.ends_with(tail), shared(path)))
    }
}
