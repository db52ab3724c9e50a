//! Settles which headers each file includes, and where.
//!
//! A source includes at its very top whatever its own headers need, before the program's macros
//! can reach SYCL's headers, and outside any namespace or `extern "C"`.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::context::Rewritten;
use super::{hip, shield};
use crate::edit::Edit;
use crate::sema::{Index, Inputs, Unit, View};
use crate::source::{Kind, Target};
use crate::syntax::Syntax;

type Headers<'a> = BTreeSet<&'a str>;

/// The support library includes this if it is there, for sources that name one of these.
const FAST_MATH: &str = "cuport/backend/dpcpp/fast_math.hpp";
const APPROXIMATED: [&str; 11] = [
    "sin", "cos", "tan", "sincos", "exp", "exp10", "log", "log2", "log10", "pow", "tanh",
];

/// The includes of one file.
#[derive(Debug, Default)]
pub struct Settled {
    pub edits: Vec<Edit>,
    pub headers: BTreeSet<String>,
    /// What the file needs, itself or through its includes.
    pub libraries: BTreeSet<String>,
    pub uses_support: bool,
}

/// A file's own needs.
#[derive(Default)]
struct Placed<'a> {
    /// By the branch at whose start they go; 0 is the top of the file.
    by_branch: BTreeMap<usize, Headers<'a>>,
    /// Those that a CUDA source takes over, though they stand in a branch.
    hoisted: Headers<'a>,
    /// Those that a build with default settings may compile.
    compiled: Headers<'a>,
}

pub struct Planner<'a> {
    inputs: Inputs<'a>,
    index: &'a Index,
    files: &'a [Rewritten],
    /// What each header brings with it, itself too.
    closures: FxHashMap<String, BTreeSet<String>>,
    placed: Vec<Placed<'a>>,
    /// For each unit, whether it is C++ that reads SYCL's headers, if at all, after its own.
    is_late: Vec<bool>,
    /// For each unit, what it includes for the sake of the others in its program.
    program_wide: Vec<BTreeSet<String>>,
}

impl<'a> Planner<'a> {
    pub fn new(inputs: Inputs<'a>, index: &'a Index, files: &'a [Rewritten]) -> Self {
        let needed = files
            .iter()
            .flat_map(|file| &file.needs)
            .map(|need| need.header.as_str());
        let mut headers: Headers = needed.collect();
        let mut definitions = inputs.rules.c_definitions();
        let of_c = headers.iter().filter(|it| it.ends_with(".h"));
        let brought = BTreeSet::from_iter(of_c.flat_map(|it| inputs.rules.support_closure(it)));
        definitions.retain(|header, _| brought.contains(*header));
        headers.extend(definitions.values().map(String::as_str));
        let closures = headers
            .into_iter()
            .map(|it| (it.to_owned(), inputs.rules.support_closure(it)))
            .collect();
        let mut planner = Planner {
            inputs,
            index,
            files,
            closures,
            placed: Vec::new(),
            is_late: Vec::new(),
            program_wide: Vec::new(),
        };
        planner.placed = (0..files.len()).map(|file| planner.place(file)).collect();
        let is_late = |unit: &Unit| {
            unit.language == Kind::Cpp
                && unit.uses_cuda
                && !planner.top_of(unit).iter().any(|it| planner.is_support(it))
        };
        planner.is_late = index.units.iter().map(is_late).collect();
        planner.program_wide = vec![BTreeSet::new(); index.units.len()];
        for (header, definitions) in &definitions {
            planner.define(header, definitions);
        }
        planner
    }

    fn brings(&self, header: &str, other: &str) -> bool {
        self.closures[header].contains(other)
    }

    fn libraries(&self, header: &str) -> impl Iterator<Item = &'a String> {
        self.inputs
            .rules
            .libraries
            .iter()
            .filter(move |(_, it)| self.brings(header, &it.header))
            .map(|(key, _)| key)
    }

    fn place(&self, file: usize) -> Placed<'a> {
        let (syntax, truths) = (
            &self.inputs.facts[file].syntax,
            &self.index.links[file].truths,
        );
        let tests_guard = |branch: usize| {
            let mut tokens = syntax.directives[syntax.branches[branch].directive]
                .tokens
                .clone();
            tokens.any(|at| {
                self.inputs
                    .rules
                    .macros
                    .get(syntax.word(at))
                    .is_some_and(|it| !it.rule.guard.is_empty() && !it.rule.nvcc)
            })
        };
        let targets = syntax.includes.iter().zip(&self.inputs.targets[file]);
        let toolkit: Vec<usize> = targets
            .filter(|(it, target)| target.is_none() && self.inputs.rules.header(&it.path).is_some())
            .map(|(it, _)| syntax.start(it.token))
            .collect();
        let includes_toolkit = |&branch: &usize| {
            toolkit
                .iter()
                .any(|at| syntax.branches[branch].bytes.contains(at))
        };
        let from_includes =
            (self.files[file].needs.iter()).filter(|it| toolkit.contains(&syntax.start(it.token)));
        let for_c: Headers = from_includes
            .map(|it| it.header.as_str())
            .filter(|it| it.ends_with(".h"))
            .collect();
        let mut placed = Placed::default();
        for need in &self.files[file].needs {
            let (header, inner) = (need.header.as_str(), syntax.branch_of(need.token));
            let branches =
                std::iter::successors(Some(inner), |&it| Some(syntax.branches[it].parent));
            let branches: Vec<usize> = branches
                .take_while(|&it| it != 0 && !syntax.branches[it].is_guard)
                .collect();
            let is_heavy = self.libraries(header).next().is_some();
            let is_guarded = branches.iter().any(|&it| tests_guard(it));
            // A library's header goes as deep as it can, to stay out of builds that do not use it.
            let mut places = branches
                .iter()
                .copied()
                .filter(|&it| is_between_declarations(syntax, syntax.branches[it].bytes.start));
            let place = if is_heavy || is_guarded {
                places.next()
            } else {
                // A branch that includes the toolkit is the user's own line between CUDA and the rest.
                let is_told = |it: &usize| includes_toolkit(it) && !truths[*it].certain;
                places.clone().find(is_told).or(places.next_back())
            };
            // The line that included the library for C serves uses that no include can stand near.
            let is_served = place.is_none() && !branches.is_empty() && for_c.contains(header);
            if !is_served && (place.is_some() || truths[inner].live || !is_heavy) {
                placed
                    .by_branch
                    .entry(place.unwrap_or(0))
                    .or_default()
                    .insert(header);
            }
            if truths[inner].live && !is_guarded {
                placed.compiled.insert(header);
                if !is_heavy || truths[inner].certain {
                    placed.hoisted.insert(header);
                }
            }
        }
        placed
    }

    /// What a unit includes at its top for its own files. A source that is not CUDA leaves a header
    /// that it includes under `#if` to itself, so that it still builds without SYCL.
    fn top_of(&self, unit: &Unit) -> Headers<'a> {
        let is_cuda = unit.language == Kind::Cuda;
        let mut headers = Headers::new();
        for file in if is_cuda {
            unit.closure.to_vec()
        } else {
            self.always_included(unit.file)
        } {
            let (placed, is_own) = (&self.placed[file], file == unit.file);
            let top = placed.by_branch.get(&0).into_iter().flatten();
            // Only nvcc included the C library's headers unasked.
            headers.extend(top.filter(|it| is_cuda || is_own || it.contains('/')));
            headers.extend(placed.hoisted.iter().filter(|_| is_cuda));
        }
        // One that needs SYCL anyway takes over the rest, before the program's macros can reach it.
        if unit.language == Kind::Cpp && headers.iter().any(|it| self.is_support(it)) {
            let files = self.always_included(unit.file).into_iter();
            let hoisted = files.flat_map(|file| &self.placed[file].hoisted);
            headers.extend(hoisted.filter(|it| self.is_support(it)));
        }
        headers.retain(|it| unit.language != Kind::C || suits_c(it));
        headers
    }

    fn always_included(&self, file: usize) -> Vec<usize> {
        let (mut found, mut pending) = (BTreeSet::from([file]), vec![file]);
        while let Some(from) = pending.pop() {
            let (syntax, truths) = (
                &self.inputs.facts[from].syntax,
                &self.index.links[from].truths,
            );
            let includes = syntax.includes.iter().zip(&self.inputs.targets[from]);
            let certain = includes.filter(|(it, _)| truths[syntax.branch_of(it.token)].certain);
            pending.extend(certain.filter_map(|(_, target)| target.filter(|&it| found.insert(it))));
        }
        found.into_iter().collect()
    }

    /// A C header's functions are defined by the C++ sources that are closest to their callers.
    fn define(&mut self, header: &str, definitions: &str) {
        let units = &self.index.units;
        let path = |unit: &Unit| &self.inputs.project.files[unit.file].path;
        let calls_from_c = |unit: &&Unit| {
            let needs_it = |&file: &usize| {
                let mut places = self.placed[file].by_branch.values();
                places.any(|all| all.iter().any(|it| self.brings(it, header)))
            };
            unit.language == Kind::C && unit.closure.iter().any(needs_it)
        };
        for caller in Vec::from_iter(units.iter().filter(calls_from_c)) {
            let closeness = |unit: &Unit| {
                let shared = path(unit)
                    .iter()
                    .zip(path(caller))
                    .take_while(|(a, b)| a == b)
                    .count();
                let is_source = self.inputs.project.files[unit.file].kind != Kind::Header;
                (is_source && unit.language != Kind::C)
                    .then_some((shared, unit.language == Kind::Cuda))
            };
            let best = units.iter().filter_map(closeness).max();
            for (unit, wide) in units.iter().zip(&mut self.program_wide) {
                wide.extend(
                    (best.is_some() && closeness(unit) == best).then(|| definitions.to_owned()),
                );
            }
        }
    }

    pub fn settle(&self, file: usize) -> Settled {
        let (syntax, link) = (&self.inputs.facts[file].syntax, &self.index.links[file]);
        let own_unit = link
            .units
            .iter()
            .copied()
            .find(|&unit| self.index.units[unit].file == file);
        let mut by_branch = self.placed[file].by_branch.clone();
        let mut settled = Settled::default();
        let view = || View::new(self.inputs, self.index, file);
        let (mut opening, mut closing) = (Vec::new(), Vec::new());
        if let Some(index) = own_unit {
            let unit = &self.index.units[index];
            let wide = self.program_wide[index].iter().map(String::as_str);
            let top = by_branch.entry(0).or_default();
            top.extend(self.top_of(unit).into_iter().chain(wide.clone()));
            let included = unit
                .closure
                .iter()
                .flat_map(|&file| &self.inputs.facts[file].syntax.includes);
            let included: Headers = included
                .filter(|it| it.angled)
                .map(|it| it.path.as_str())
                .collect();
            let has = |header: &str| {
                included.contains(header)
                    || (header != "math.h"
                        && included
                            .contains(format!("c{}", header.trim_end_matches(".h")).as_str()))
            };
            top.retain(|header| match self.inputs.rules.target {
                _ if self.is_support(header) => true,
                Target::Sycl => !has(header),
                Target::Hip => !hip::is_included(self.inputs, unit, header),
            });

            let files = || unit.closure.iter().map(|&file| &self.files[file]);
            let compiled: Headers = unit
                .closure
                .iter()
                .flat_map(|&file| &self.placed[file].compiled)
                .copied()
                .chain(wide)
                .collect();
            settled.libraries = compiled
                .iter()
                .flat_map(|it| self.libraries(it))
                .cloned()
                .collect();
            settled.uses_support = files()
                .flat_map(|it| &it.needs)
                .any(|it| self.is_support(&it.header));
            // HIP's headers, like the support library, need the flags of their own compiler.
            settled.uses_support |= self.inputs.rules.target == Target::Hip && unit.uses_cuda;
            if unit.language == Kind::Cuda {
                let markers: BTreeSet<&String> = files().flat_map(|it| &it.markers).collect();
                opening.extend(markers.into_iter().map(|it| format!("#define {it} 1")));
            }
            let is_large = |it: &&str| self.is_support(it) || *it == hip::RUNTIME_HEADER;
            if top.iter().any(is_large) && unit.language != Kind::C {
                let (hide, restore) = shield::lines(shield::given_by_build(&view()));
                opening.extend(hide);
                closing.extend(restore);
            }
            if link.units.len() == 1 {
                let forwarders: BTreeSet<&String> = files().flat_map(|it| &it.forwarders).collect();
                closing.extend(forwarders.into_iter().cloned());
            }
        } else {
            // The sources provide the C library's headers, as nvcc did.
            by_branch.values_mut().for_each(|headers| {
                headers.retain(|it| self.is_support(it) || !it.ends_with(".h"))
            });
        }

        // `using` lines follow the includes that declare their names.
        let usings = &self.files[file].usings;
        let last = if by_branch.len() == 1 && own_unit.is_none() {
            by_branch.keys().next().copied()
        } else {
            None
        };
        let top = by_branch.remove(&0).unwrap_or_default();
        let mut all_top = top.clone();
        if last.is_none() && !usings.is_empty() {
            all_top.extend(
                self.placed[file]
                    .hoisted
                    .iter()
                    .filter(|it| self.is_support(it)),
            );
        }
        for (branch, headers) in [(0, all_top.clone())].into_iter().chain(by_branch) {
            let is_implied = |header: &str| {
                let by = |other: &&str| *other != header && self.brings(other, header);
                headers.iter().any(by)
                    || (branch != 0 && all_top.iter().any(|it| self.brings(it, header)))
            };
            let headers: Vec<&str> = headers
                .iter()
                .copied()
                .filter(|it| !is_implied(it))
                .collect();
            settled.headers.extend(
                headers
                    .iter()
                    .filter(|it| self.is_support(it))
                    .map(|it| it.to_string()),
            );
            // What is not at the top of a source comes after the program's macros.
            let is_new = |it: &&str| {
                let is_library = branch != 0 && self.libraries(it).next().is_some();
                let is_late = || link.units.iter().any(|&unit| self.is_late[unit]);
                self.is_support(it) && (is_library || is_late())
            };
            let (mut lines, mut closing) = match branch {
                0 if own_unit.is_some() => {
                    (std::mem::take(&mut opening), std::mem::take(&mut closing))
                }
                _ if headers.iter().any(is_new) => {
                    let start = syntax.branches[branch].bytes.start;
                    shield::lines(shield::defined_before(&view(), start))
                }
                _ => Default::default(),
            };
            // C may include a header whose macros hold launches, as long as it does not use them.
            let is_in_c = (link.truths.get(branch)).is_some_and(|it| it.in_c);
            let (cxx_only, for_all): (Vec<&str>, Vec<&str>) =
                headers.iter().partition(|it| is_in_c && !suits_c(it));
            let include = |it: &&str| format!("#include <{it}>");
            lines.extend(for_all.iter().map(include));
            if !cxx_only.is_empty() {
                lines.push("#ifdef __cplusplus".to_owned());
                lines.extend(cxx_only.iter().map(include));
                lines.push("#endif".to_owned());
            }
            lines.append(&mut closing);
            if branch == last.unwrap_or(0) {
                lines.extend(usings.iter().cloned());
            }
            if !lines.is_empty() {
                settled.edits.push(insertion(syntax, branch, &lines));
            }
        }
        settled.uses_support |= !settled.headers.is_empty();
        let facts = &self.inputs.facts[file];
        let is_named = |name: &&str| facts.mentions(name) || facts.mentions(&format!("{name}f"));
        let has_kernels = settled.uses_support || facts.has_device_words();
        if has_kernels && self.is_support(FAST_MATH) && APPROXIMATED.iter().any(is_named) {
            settled.headers.insert(FAST_MATH.to_owned());
        }
        settled
    }

    fn is_support(&self, header: &str) -> bool {
        header.starts_with("cuport/")
    }
}

/// The version's macros are all that C can use of the headers for C++.
fn suits_c(header: &str) -> bool {
    !header.ends_with(".hpp") || header == "cuport/version.hpp"
}

/// Whether a byte lies outside any declaration, where an `#include` may stand.
pub fn is_between_declarations(syntax: &Syntax, offset: usize) -> bool {
    let next = syntax.token_at(offset);
    let scope = &syntax.scopes[syntax
        .scopes_from(syntax.scope_of(next))
        .filter(|&it| it != 0)
        .last()
        .unwrap_or(0)];
    (scope.tokens.start == 0 || scope.tokens.start >= next)
        && matches!(syntax.word(next - 1), ";" | "}" | "")
}

/// Inserts lines at the start of a branch, or of the file: after its opening comment and its guard.
fn insertion(syntax: &Syntax, branch: usize, lines: &[String]) -> Edit {
    let first_code = syntax.start(syntax.code.start);
    let is_guard = |index: usize| {
        let guard = syntax.branches.get(1).filter(|it| it.is_guard);
        syntax.is(syntax.directives[index].tokens.start + 2, "once")
            || guard.is_some_and(|it| index == it.directive || index == it.directive + 1)
    };
    let leading = syntax
        .directives
        .iter()
        .take_while(|it| it.bytes.start < first_code)
        .count();
    let guards = (0..leading).take_while(|&index| is_guard(index)).count();
    let floor = guards
        .checked_sub(1)
        .map_or(syntax.start(0), |last| syntax.directives[last].bytes.end);
    let next = if guards < leading {
        syntax.directives[guards].bytes.start
    } else {
        first_code
    };
    let is_include =
        guards < leading && syntax.is(syntax.directives[guards].tokens.start + 1, "include");
    let line_start = syntax.line_start(next).max(floor);
    let at = match () {
        _ if branch != 0 => syntax.branches[branch].bytes.start,
        _ if !syntax.text[line_start..next].trim().is_empty() => floor,
        _ if is_include => line_start,
        // A comment just above the first declaration belongs to it.
        _ => {
            let comments = &syntax.text[floor..line_start];
            let is_closed =
                |&end: &usize| comments[..end].rfind("/*") <= comments[..end].rfind("*/");
            let mut blank_lines =
                comments
                    .match_indices('\n')
                    .map(|(at, _)| at + 1)
                    .filter(|&end| {
                        comments[..end - 1]
                            .trim_end_matches([' ', '\t', '\r'])
                            .chars()
                            .next_back()
                            .is_none_or(|it| it == '\n')
                    });
            floor + blank_lines.rfind(is_closed).unwrap_or(0)
        }
    };
    let newline = syntax.newline(at);
    let lead = if at > syntax.start(0) && !syntax.text[..at].ends_with('\n') {
        newline
    } else {
        ""
    };
    let gap = if branch == 0 && !is_include && at < syntax.text.len() {
        newline
    } else {
        ""
    };
    Edit::insert(at, format!("{lead}{}{newline}{gap}", lines.join(newline)))
}
