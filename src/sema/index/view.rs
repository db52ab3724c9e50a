//! The index as one file sees it.

use std::cell::OnceCell;
use std::ops::Range;

use super::symbols::Place;
use super::{Facts, Files, Index, Inputs, Link, SymbolKind, Truth, Unit, Using, key};
use crate::sema::language;
use crate::source::Kind;
use crate::syntax::{Declaration, Define, Function, Qualifiers, ScopeKind, Syntax};

/// A symbol, with its file.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub file: usize,
    pub syntax: &'a Syntax,
    pub token: usize,
    pub kind: SymbolKind,
}

impl<'a> Found<'a> {
    pub fn define(&self) -> Option<&'a Define> {
        let SymbolKind::Macro(index) = self.kind else {
            return None;
        };
        Some(&self.syntax.defines[index])
    }

    pub fn function(&self) -> Option<&'a Function> {
        let SymbolKind::Function(index) = self.kind else {
            return None;
        };
        Some(&self.syntax.functions[index])
    }

    pub fn declaration(&self) -> Option<&'a Declaration> {
        let SymbolKind::Declaration(index) = self.kind else {
            return None;
        };
        Some(&self.syntax.declarations_around(self.token)[index])
    }

    /// The scope that the name belongs to.
    pub fn scope(&self) -> usize {
        let function = self.function().map(|function| function.parent);
        let declaration = self.declaration().map(|declaration| declaration.scope);
        function
            .or(declaration)
            .unwrap_or_else(|| self.syntax.scope_of(self.token))
    }

    /// The class or named namespace that the name belongs to.
    pub fn namespace(&self) -> Option<&'a str> {
        self.function().map_or_else(
            || self.syntax.scope_name(self.scope()),
            |it| self.syntax.owner(it),
        )
    }

    /// The body of a macro or function; empty for anything else.
    pub fn body(&self) -> Range<usize> {
        let function = self.function().map(|function| self.syntax.body(function));
        function
            .or(self.define().map(|define| define.body.clone()))
            .unwrap_or(0..0)
    }
}

pub struct View<'a> {
    pub inputs: Inputs<'a>,
    pub index: &'a Index,
    pub file: usize,
    pub facts: &'a Facts,
    pub syntax: &'a Syntax,
    /// The files that every unit with this file holds.
    visible: &'a Files,
    reads_last_error: OnceCell<bool>,
}

impl<'a> View<'a> {
    pub fn new(inputs: Inputs<'a>, index: &'a Index, file: usize) -> Self {
        let facts = &inputs.facts[file];
        View {
            inputs,
            index,
            file,
            facts,
            syntax: &facts.syntax,
            visible: index.visible(file),
            reads_last_error: OnceCell::new(),
        }
    }

    pub fn link(&self) -> &'a Link {
        &self.index.links[self.file]
    }

    pub fn units(&self) -> impl Iterator<Item = &'a Unit> + use<'a> {
        self.index.units_of(self.file)
    }

    pub fn compiled_as(&self, language: Kind) -> bool {
        self.units().any(|unit| unit.language == language)
    }

    pub fn visible_facts(&self) -> impl Iterator<Item = &'a Facts> + '_ {
        self.visible.iter().map(|&file| &self.inputs.facts[file])
    }

    /// The files that this one sees and that mention a word.
    pub fn syntaxes_with<'s>(&'s self, word: &'s str) -> impl Iterator<Item = &'a Syntax> + 's {
        let word = key(word);
        self.visible_facts()
            .filter(move |facts| facts.count(word) > 0)
            .map(|facts| &facts.syntax)
    }

    /// Whether the whole project has a word in one place only.
    pub fn is_said_once(&self, word: &str) -> bool {
        let word = key(word);
        let counts = self.inputs.facts.iter().map(|facts| facts.count(word));
        counts.filter(|&it| it > 0).take(2).eq([1])
    }

    /// Whether the last error may be read after a call in this file: by a unit that holds the
    /// file, by a source in the same folder, or by one that calls it or that it calls.
    pub fn reads_last_error(&self) -> bool {
        *self.reads_last_error.get_or_init(|| {
            let folder = |unit: &Unit| self.inputs.project.files[unit.file].path.parent();
            let mut readers = self
                .index
                .error_readers
                .iter()
                .map(|&unit| &self.index.units[unit]);
            readers.any(|reader| self.units().any(|unit| folder(unit) == folder(reader)))
                || self
                    .partners()
                    .any(|unit| self.index.error_readers.binary_search(&unit).is_ok())
        })
    }

    /// The units that define a function which this file only declares or sees declared, and those
    /// that declare one which it defines.
    fn partners(&self) -> impl Iterator<Item = usize> + '_ {
        let has_body = |found: &Found| found.function().is_some_and(|it| it.body.is_some());
        let is_prototype = |found: &Found| found.function().is_some_and(|it| it.body.is_none());
        let functions = self.visible_facts().flat_map(|facts| {
            let names = facts
                .syntax
                .functions
                .iter()
                .filter(|it| it.body.is_none() || std::ptr::eq(facts, self.facts));
            names.filter_map(|it| Some(facts.syntax.word(it.name?)))
        });
        let files = functions
            .filter(|name| self.facts.mentions(name))
            .flat_map(move |name| {
                let definitions: Vec<Found> = self.anywhere(name).filter(has_body).collect();
                if !definitions.iter().any(|it| it.file == self.file) {
                    return self.nearest(self.file, &definitions);
                }
                let files = self.anywhere(name).filter(is_prototype).map(|it| it.file);
                files
                    .filter(|&file| self.nearest(file, &definitions).contains(&self.file))
                    .collect()
            });
        files.flat_map(|file| self.index.links[file].units.iter().copied())
    }

    /// The files that share a unit with this one.
    pub fn related_files(&self) -> &'a Files {
        self.index.related(self.file)
    }

    pub fn truth(&self, token: usize) -> Truth {
        self.link().truths[self.syntax.branch_of(token)]
    }

    pub fn truth_of(&self, found: &Found) -> Truth {
        self.index.links[found.file].truths[found.syntax.branch_of(found.token)]
    }

    /// A name's symbols in the whole project, in any branch.
    pub(super) fn anywhere(&self, name: &str) -> impl Iterator<Item = Found<'a>> + use<'a> {
        let (facts, all) = (self.inputs.facts, self.index.symbols.named(key(name)));
        all.iter().map(move |&entry| found(facts, entry))
    }

    /// A name's symbols in some sorted files, in any branch.
    pub(super) fn within(&self, name: &str, files: &Files) -> Vec<Found<'a>> {
        self.those_within(self.index.symbols.named(key(name)), files)
    }

    fn those_within(&self, all: &[Place], files: &Files) -> Vec<Found<'a>> {
        if all.is_empty() {
            return Vec::new();
        }
        let to_found = |&entry: &Place| found(self.inputs.facts, entry);
        if all.len() <= 8 * files.len() {
            let is_within = |entry: &&Place| files.holds(entry.0 as usize);
            return all.iter().filter(is_within).map(to_found).collect();
        }
        let of_file = |&file: &usize| {
            let start = all.partition_point(|entry| (entry.0 as usize) < file);
            all[start..]
                .iter()
                .take_while(move |entry| entry.0 as usize == file)
        };
        files.iter().flat_map(of_file).map(to_found).collect()
    }

    /// The symbols of a name that this file sees, in the branches that may be compiled.
    pub fn symbols(&self, name: &str) -> impl Iterator<Item = Found<'a>> + '_ {
        self.within(name, self.visible)
            .into_iter()
            .filter(|found| self.truth_of(found).live)
    }

    /// The symbols that the name at a token may mean: those that the file sees, and those of the
    /// token's own branch though no pass takes it.
    pub fn symbols_at(&self, token: usize) -> Vec<Found<'a>> {
        let mut symbols = self.within(self.syntax.word(token), self.visible);
        symbols.retain(|found| {
            self.truth_of(found).live
                || (found.file == self.file && self.syntax.branch_covers(found.token, token))
        });
        symbols
    }

    /// Whether this file sees a variable of a name that may be the device's.
    pub fn has_variable(&self, name: &str) -> bool {
        let all = self.index.symbols.variables(key(name));
        !self.those_within(all, self.visible).is_empty()
    }

    /// Whether a file that shares a unit with this one declares a name, in whatever scope.
    pub fn is_declared_nearby(&self, name: &str) -> bool {
        let nearby = self.within(name, self.related_files());
        nearby.iter().any(|found| !self.truth_of(found).foreign)
            || self.build_define(name).is_some()
    }

    /// The same, for what could clash with a name of the global namespace.
    pub fn is_global_nearby(&self, name: &str) -> bool {
        let is_global = |found: &Found| match found.kind {
            SymbolKind::Loose => false,
            SymbolKind::Declaration(_) => {
                found.syntax.scopes[found.scope()].kind == ScopeKind::Namespace
            }
            _ => true,
        };
        let nearby = self.within(name, self.related_files());
        nearby.iter().any(is_global) || self.build_define(name).is_some()
    }

    /// Whether a unit of one language, that holds this file, has a macro of this name.
    pub(super) fn is_defined_in(&self, language: Kind, name: &str) -> bool {
        let all = self.index.symbols.macros(key(name));
        let mut units = self.units().filter(|unit| unit.language == language);
        !all.is_empty() && units.any(|unit| !self.those_within(all, &unit.closure).is_empty())
    }

    pub fn all_macros(&self, name: &str) -> impl Iterator<Item = Found<'a>> + use<'a> {
        self.those_within(self.index.symbols.macros(key(name)), self.visible)
            .into_iter()
    }

    pub fn macros(&self, name: &str) -> impl Iterator<Item = Found<'a>> + '_ {
        self.all_macros(name)
            .filter(|found| self.truth_of(found).live)
    }

    pub fn functions(&self, name: &str) -> impl Iterator<Item = (Found<'a>, &'a Function)> + '_ {
        self.symbols(name)
            .filter_map(|found| Some((found, found.function()?)))
    }

    /// The qualifiers that a word is, or that the macro of that name stands for.
    pub fn qualifiers_of(&self, word: &str) -> Qualifiers {
        self.qualifiers_within(word, 4)
    }

    fn qualifiers_within(&self, word: &str, depth: usize) -> Qualifiers {
        let mut all = Qualifiers::of(word);
        if !all.is_empty() || depth == 0 {
            return all;
        }
        let is_specifier = |found: &Found| {
            found.body().len() < 32 && !found.syntax.mentions(found.body(), &["{", ";", "=", "["])
        };
        for found in self.macros(word).filter(is_specifier) {
            for at in found
                .syntax
                .outermost(found.body())
                .filter(|&at| found.syntax.is_name(at))
            {
                all |= self.qualifiers_within(found.syntax.word(at), depth - 1);
            }
        }
        all
    }

    /// The qualifiers among some tokens of a file.
    pub fn qualifiers(&self, syntax: &Syntax, tokens: Range<usize>) -> Qualifiers {
        let words = syntax.outermost(tokens).filter(|&at| syntax.is_name(at));
        words.fold(Qualifiers::default(), |all, at| {
            all | self.qualifiers_at(syntax, at)
        })
    }

    /// What one name says. A texture or surface reference lives on the device without saying so.
    pub fn qualifiers_at(&self, syntax: &Syntax, at: usize) -> Qualifiers {
        let is_variable = || {
            syntax.code.contains(&at)
                && syntax.functions_around(at).next().is_none()
                && syntax.scopes[syntax.scope_of(at)].kind == ScopeKind::Namespace
                && !syntax.mentions(syntax.statement_start(at)..at, &["typedef", "using"])
        };
        if self.is_image_reference(syntax, at) && is_variable() {
            return Qualifiers::DEVICE;
        }
        self.qualifiers_of(syntax.word(at))
    }

    /// Whether a token is CUDA's `texture` or `surface` template, and not one of the program's.
    pub fn is_image_reference(&self, syntax: &Syntax, at: usize) -> bool {
        language::is_image_reference(syntax, at)
            && !self
                .symbols(syntax.word(at))
                .any(|it| language::hides_image_reference(it.syntax, it.token))
    }

    /// The value that the settings or the build give a macro in every unit.
    pub fn build_define(&self, name: &str) -> Option<&'a str> {
        let find = |defines: &'a [String]| {
            defines
                .iter()
                .rev()
                .find_map(|define| match define.strip_prefix(name)? {
                    "" => Some("1"),
                    rest => rest.strip_prefix('='),
                })
        };
        find(&self.inputs.project.settings.defines).or_else(|| {
            let mut values = self
                .units()
                .map(|unit| find(&self.inputs.flags[unit.file].defines));
            let first = values.next()??;
            values.all(|value| value == Some(first)).then_some(first)
        })
    }

    /// Whether a unit with this file includes one of the headers, which may end in `*`.
    pub fn includes_any(&self, headers: &[String]) -> bool {
        let matches = |path: &str| {
            headers.iter().any(|it| {
                it.strip_suffix('*')
                    .map_or(it == path, |it| path.starts_with(it))
            })
        };
        let files = self
            .related_files()
            .iter()
            .map(|&file| &self.inputs.facts[file]);
        files
            .flat_map(|facts| &facts.syntax.includes)
            .any(|include| matches(&include.path))
    }

    /// The `using` lines and namespace aliases of this file, and those outside functions in the
    /// files that it sees, each with its file.
    pub fn usings(&self) -> Vec<(usize, &'a Using)> {
        let of_file = |&file: &usize| {
            let facts = &self.inputs.facts[file];
            let is_seen = move |using: &&Using| {
                file == self.file || facts.syntax.body_around(using.token).is_none()
            };
            facts
                .usings
                .iter()
                .filter(is_seen)
                .map(move |using| (file, using))
        };
        self.visible.iter().flat_map(of_file).collect()
    }
}

fn found(facts: &[Facts], (file, symbol): Place) -> Found<'_> {
    let facts = &facts[file as usize];
    let symbol = facts.symbols[symbol as usize];
    Found {
        file: file as usize,
        syntax: &facts.syntax,
        token: symbol.token,
        kind: symbol.kind,
    }
}
