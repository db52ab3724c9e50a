//! Facts across files: who includes whom, which branches nvcc takes, and what each name means.
//!
//! A fact reaches a file only through the translation units that hold it, so that programs in one
//! tree do not change each other.

mod branches;
mod configured;
mod device;
mod facts;
mod files;
mod symbols;
mod view;

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use facts::{Facts, Key, SymbolKind, Using, key};
pub use files::Files;
pub use view::{Found, View};

use super::preprocess::condition::Truth;
use crate::build::Flags;
use crate::rules::Rules;
use crate::source::{Kind, Project, SourceFile};
use symbols::Symbols;

/// The longest chain of macros, each defined under a test of the one before, that is followed.
const ROUNDS: usize = 4;

/// A source with all that it includes. A header that nothing includes is a unit of its own.
#[derive(Debug)]
pub struct Unit {
    pub file: usize,
    /// `Cuda`, `Cpp` or `C`.
    pub language: Kind,
    /// With `file`.
    pub closure: Files,
    pub uses_cuda: bool,
    pub uses_torch: bool,
}

/// What linking found out about one file.
#[derive(Debug, Default)]
pub struct Link {
    /// The units that hold it, sorted.
    pub units: Vec<usize>,
    /// For each of its branches.
    pub truths: Vec<Truth>,
    /// Only another vendor's code includes it.
    pub foreign: bool,
    /// An index into [`Index::sights`].
    sight: usize,
}

/// What the files that the same units hold can see.
#[derive(Debug, Default)]
struct Sight {
    first: usize,
    visible: OnceLock<Files>,
    related: OnceLock<Files>,
}

/// What the index is made from; each slice has an element for each of the project's files.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub project: &'a Project,
    pub rules: &'a Rules,
    pub facts: &'a [Facts],
    pub flags: &'a [Flags],
    /// For each include, the file that it names.
    pub targets: &'a [Vec<Option<usize>>],
}

#[derive(Debug, Default)]
pub struct Index {
    pub units: Vec<Unit>,
    pub links: Vec<Link>,
    pub uses_cuda: bool,
    sights: Vec<Sight>,
    /// The units that read the last error.
    error_readers: Vec<usize>,
    symbols: Symbols,
}

impl Index {
    pub fn link(inputs: Inputs) -> Index {
        let mut index = Index::default();
        for (file, facts) in inputs.facts.iter().enumerate() {
            index.symbols.add(file, facts);
        }
        // Branches depend on what is included, and what is included on the branches.
        index.find_units(inputs, &|_, _| true);
        let mut truths: Vec<Vec<Truth>> = Vec::new();
        // Each round learns which branches define the macros that others test.
        for _ in 0..ROUNDS {
            let files = (0..inputs.facts.len()).into_par_iter();
            let next: Vec<Vec<Truth>> = files
                .map(|file| index.judge(inputs, file, &truths))
                .collect();
            if std::mem::replace(&mut truths, next) == truths {
                break;
            }
        }
        let truth = |file: usize, token| truths[file][inputs.facts[file].syntax.branch_of(token)];
        index.find_units(inputs, &|file, token| truth(file, token).live);
        for (file, facts) in inputs.facts.iter().enumerate() {
            for (include, target) in facts.syntax.includes.iter().zip(&inputs.targets[file]) {
                let Some(target) = *target else { continue };
                let is_alone = index.links[target]
                    .units
                    .iter()
                    .all(|&unit| index.units[unit].file == target);
                index.links[target].foreign |= is_alone && truth(file, include.token).foreign;
            }
        }
        for (link, truths) in index.links.iter_mut().zip(truths) {
            link.truths = truths;
        }
        let reads_error = |unit: &usize| {
            index.units[*unit]
                .closure
                .iter()
                .any(|&file| inputs.facts[file].reads_last_error)
        };
        index.error_readers = (0..index.units.len()).filter(reads_error).collect();
        index.uses_cuda = index.units.iter().any(|unit| unit.uses_cuda);
        index
    }

    /// Follows a change to one file, which had the facts `before`. Most edits leave the units and
    /// branches as they are, and then cost what that file does.
    pub fn update(&mut self, inputs: Inputs, file: usize, before: &Facts) {
        if !before.links_like(&inputs.facts[file]) {
            return *self = Index::link(inputs);
        }
        self.symbols.remove(file, before);
        self.symbols.add(file, &inputs.facts[file]);
    }

    /// `follows` says whether the include at a file's token takes effect.
    fn find_units(&mut self, inputs: Inputs, follows: &(dyn Fn(usize, usize) -> bool + Sync)) {
        let includes = |file: usize| {
            let all = inputs.facts[file]
                .syntax
                .includes
                .iter()
                .zip(&inputs.targets[file]);
            all.filter(move |(include, _)| follows(file, include.token))
        };
        let files = &inputs.project.files;
        let has_sign: Vec<bool> = (0..files.len())
            .map(|file| {
                let is_toolkit = |path: &str| inputs.rules.header(path).is_some();
                inputs.facts[file].names_cuda
                    || includes(file)
                        .any(|(include, target)| target.is_none() && is_toolkit(&include.path))
            })
            .collect();
        let unit = |file: usize| {
            let mut closure = vec![file];
            let mut seen = FxHashSet::from_iter([file]);
            let mut next = 0;
            while let Some(&from) = closure.get(next) {
                closure.extend(
                    includes(from).filter_map(|(_, target)| target.filter(|&it| seen.insert(it))),
                );
                next += 1;
            }
            let closure = Files::from_iter(closure);
            let language = language_of(inputs, file);
            let uses_cuda = language == Kind::Cuda || closure.iter().any(|&file| has_sign[file]);
            let uses_torch = closure
                .iter()
                .any(|&file| inputs.facts[file].includes_torch);
            Unit {
                file,
                language,
                closure,
                uses_cuda,
                uses_torch,
            }
        };

        let included: FxHashSet<usize> = (0..files.len())
            .flat_map(|file| includes(file).filter_map(|(_, target)| *target))
            .collect();
        let is_source = |file: &usize| match files[*file].kind {
            Kind::Cpp | Kind::C => !included.contains(file),
            kind => kind == Kind::Cuda,
        };
        self.units = (0..files.len())
            .into_par_iter()
            .filter(is_source)
            .map(unit)
            .collect();
        self.links = files.iter().map(|_| Link::default()).collect();
        for (index, unit) in self.units.iter().enumerate() {
            unit.closure
                .iter()
                .for_each(|&file| self.links[file].units.push(index));
        }
        // Outermost headers come first, so that they adopt those that they include.
        let mut headers: Vec<usize> = (0..files.len())
            .filter(|&file| files[file].kind != Kind::Build)
            .collect();
        headers.sort_by_key(|file| included.contains(file));
        let orphans: Vec<bool> = self
            .links
            .iter()
            .map(|link| link.units.is_empty())
            .collect();
        for header in headers {
            if self.links[header].units.is_empty() {
                let unit = unit(header);
                for &file in unit.closure.iter().filter(|&&file| orphans[file]) {
                    self.links[file].units.push(self.units.len());
                }
                self.units.push(unit);
            }
        }
        let mut sights = FxHashMap::default();
        self.sights.clear();
        for (file, Link { units, sight, .. }) in self.links.iter_mut().enumerate() {
            let own = units.iter().find(|&&unit| self.units[unit].file == file);
            *sight = *sights.entry((&*units, own)).or_insert_with(|| {
                self.sights.push(Sight {
                    first: file,
                    ..Sight::default()
                });
                self.sights.len() - 1
            });
        }
    }

    /// The first of the files that the same units hold as this one.
    pub fn peer(&self, file: usize) -> usize {
        self.sights[self.links[file].sight].first
    }

    /// The files that every unit with a file holds.
    pub fn visible(&self, file: usize) -> &Files {
        self.sights[self.links[file].sight].visible.get_or_init(|| {
            // A source that another includes is not compiled alone, as a rule.
            let is_included = self.links[file].units.len() > 1;
            let mut units = self
                .units_of(file)
                .filter(|unit| !is_included || unit.file != file);
            let mut visible = units
                .next()
                .map(|unit| unit.closure.to_vec())
                .unwrap_or_default();
            for unit in units {
                visible.retain(|&file| unit.closure.holds(file));
            }
            Files::from_iter(visible)
        })
    }

    /// The files that share a unit with one.
    pub fn related(&self, file: usize) -> &Files {
        match self.links[file].units[..] {
            [only] => &self.units[only].closure,
            _ => self.sights[self.links[file].sight].related.get_or_init(|| {
                let mut is_taken = vec![false; self.links.len()];
                let all = self.units_of(file).flat_map(|unit| &unit.closure).copied();
                all.filter(|&it| !std::mem::replace(&mut is_taken[it], true))
                    .collect()
            }),
        }
    }

    /// Whether any file defines a macro of this name.
    pub fn has_macro(&self, name: &str) -> bool {
        !self.symbols.macros(key(name)).is_empty()
    }

    /// The files that the diagnostics of one depend on: those of its units, and of the sources that
    /// define the device functions which those only declare.
    pub fn neighbourhood(&self, inputs: Inputs, file: usize) -> FxHashSet<usize> {
        let mut files: FxHashSet<usize> = self.related(file).iter().copied().collect();
        let mut pending = Vec::from_iter(files.iter().copied());
        while let Some(file) = pending.pop() {
            let view = View::new(inputs, self, file);
            let prototypes = view.syntax.functions.iter().filter(|it| it.body.is_none());
            let prototypes = prototypes.filter(|it| {
                view.qualifiers(view.syntax, it.head.clone())
                    .any(crate::syntax::Qualifiers::ON_DEVICE)
            });
            for name in prototypes.filter_map(|it| it.name) {
                let has_body = |it: &Found| it.function().is_some_and(|it| it.body.is_some());
                let definitions: Vec<Found> = view
                    .anywhere(view.syntax.word(name))
                    .filter(has_body)
                    .collect();
                let is_known = definitions.iter().any(|it| files.contains(&it.file));
                for source in view
                    .nearest(file, &definitions)
                    .into_iter()
                    .filter(|_| !is_known)
                {
                    pending.extend(self.visible(source).iter().filter(|it| files.insert(**it)));
                }
            }
        }
        files
    }

    pub fn units_of(&self, file: usize) -> impl Iterator<Item = &Unit> {
        self.links[file].units.iter().map(|&unit| &self.units[unit])
    }
}

/// Those of `all`, which is sorted by file, that are `wanted` and whose folders have most in common
/// with a file's path.
pub(super) fn nearest<T: Copy>(
    files: &[SourceFile],
    file: usize,
    all: &[T],
    file_of: impl Fn(&T) -> usize,
    is_wanted: impl Fn(&T) -> bool,
) -> Vec<T> {
    let shared = |other: &T| {
        let folder = files[file_of(other)].path.parent().into_iter().flatten();
        folder
            .zip(&files[file].path)
            .take_while(|(a, b)| a == b)
            .count()
    };
    // Paths are sorted too, so what they have in common falls off to either side.
    let (before, after) = all.split_at(all.partition_point(|it| file_of(it) < file));
    let sides = (
        before.iter().rfind(|it| is_wanted(it)),
        after.iter().find(|it| is_wanted(it)),
    );
    let best = sides
        .0
        .map(shared)
        .max(sides.1.map(shared))
        .unwrap_or(usize::MAX);
    let start = before.len()
        - before
            .iter()
            .rev()
            .take_while(|it| shared(it) >= best)
            .count();
    let end = before.len() + after.iter().take_while(|it| shared(it) >= best).count();
    all[start..end].iter().copied().filter(is_wanted).collect()
}

fn language_of(inputs: Inputs, file: usize) -> Kind {
    let (source, facts) = (&inputs.project.files[file], &inputs.facts[file]);
    let is_cuda_header = || {
        source
            .path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("cuh"))
            || facts.has_device_words()
    };
    match source.kind {
        _ if facts.needs_nvcc || inputs.flags[file].as_cuda => Kind::Cuda,
        Kind::Header if is_cuda_header() => Kind::Cuda,
        Kind::Header => Kind::Cpp,
        kind => kind,
    }
}
