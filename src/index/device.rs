//! Which code runs on the device, and which of it crosses from one source to another.

use std::path::Path;

use super::{Found, Qualifiers, SymbolKind, Unit, View, key};
use crate::syntax::{Function, ScopeKind, Syntax};

impl<'a> View<'a> {
    /// A function's qualifiers, with those that only its other declarations carry.
    pub fn function_qualifiers(&self, syntax: &Syntax, function: &Function) -> Qualifiers {
        let own = self.qualifiers(syntax, function.head.clone());
        let Some(name) = function
            .name
            .filter(|_| own.is_empty() && function.body.is_some())
        else {
            return own;
        };
        let is_same = |found: &Found, other: &Function| {
            other.body.is_none()
                && found.syntax.owner(other) == syntax.owner(function)
                && found.syntax.parameters(other).len() == syntax.parameters(function).len()
        };
        let others = self
            .functions(syntax.word(name))
            .filter(|(found, other)| is_same(found, other));
        others.fold(own, |all, (found, other)| {
            all | self.qualifiers(found.syntax, other.head.clone())
        })
    }

    /// The declarations and definitions of the kernels of a name.
    pub fn kernels(&self, name: &str) -> Vec<(Found<'a>, &'a Function)> {
        let is_kernel = |(found, function): &(Found, &Function)| {
            self.qualifiers(found.syntax, function.head.clone())
                .any(Qualifiers::GLOBAL)
                && !is_instantiation(found.syntax, function)
        };
        self.functions(name).filter(is_kernel).collect()
    }

    /// The kernels that macros declare, such as `k` in `KERNEL(k) { ... }`, each beside its macro.
    pub fn kernels_from_macros(&self) -> Vec<(&'a str, &'a str)> {
        let mut kernels = Vec::new();
        for syntax in self.syntaxes_with("__global__") {
            for define in &syntax.defines {
                let head = define.body.clone();
                let head = head.take_while(|&at| !matches!(syntax.word(at), "{" | ";"));
                let position = head
                    .skip_while(|&at| !syntax.is(at, "__global__"))
                    .filter(|&at| syntax.is(at + 1, "(") || at + 1 == define.body.end)
                    .filter(|&at| syntax.is_word(at - 1) || syntax.is(at - 1, ")"))
                    .find_map(|at| syntax.parameter_of(define, at));
                let Some(position) = position else { continue };
                let name = syntax.word(define.name);
                for user in self.syntaxes_with(name) {
                    let uses = user.code.clone().filter(|&at| user.is(at, name));
                    let given =
                        uses.filter_map(|at| user.arguments(at + 1)?.get(position).cloned());
                    kernels.extend(given.map(|it| (user.word(it.start), name)));
                }
            }
        }
        kernels
    }

    /// The macros and device functions that a name may stand for, also those in another source.
    pub fn bodies(&self, name: &str) -> Vec<Found<'a>> {
        let is_device = |found: &Found| {
            found.function().is_some_and(|it| {
                self.function_qualifiers(found.syntax, it)
                    .any(Qualifiers::DEVICE)
            })
        };
        let seen: Vec<Found> = self
            .symbols(name)
            .filter(|it| it.define().is_some() || is_device(it))
            .collect();
        let has_body = |found: &Found| !found.body().is_empty();
        if seen.iter().any(has_body) || !seen.iter().any(is_device) {
            return seen.into_iter().filter(has_body).collect();
        }
        let mut elsewhere: Vec<Found> = self
            .anywhere(name)
            .filter(has_body)
            .filter(is_device)
            .collect();
        let nearest = self.nearest(self.file, &elsewhere);
        elsewhere.retain(|found| nearest.contains(&found.file));
        elsewhere
    }

    /// Where a device variable lives, or nothing if the symbol is no such variable.
    pub fn storage(&self, found: &Found) -> Qualifiers {
        let SymbolKind::Variable(anchor) = found.kind else {
            return Qualifiers::default();
        };
        let declaration = found.syntax.variable_declaration(anchor);
        declaration.map_or(Qualifiers::default(), |it| {
            self.qualifiers(
                found.syntax,
                it.specifiers.start..it.declarators[0].name.start,
            )
        })
    }

    /// If a device function is called in one source and defined in another, a file on the far side.
    pub fn external_peer(&self, function: &Function) -> Option<usize> {
        let name = self.syntax.word(function.name?);
        if is_instantiation(self.syntax, function) || is_internal(self.syntax, function) {
            return None;
        }
        let is_same = |found: &Found| {
            found.function().is_some_and(|other| {
                found.syntax.owner(other) == self.syntax.owner(function)
                    && found.syntax.parameters(other).len()
                        == self.syntax.parameters(function).len()
                    && !is_instantiation(found.syntax, other)
            })
        };
        let has_body = |found: &Found| found.function().is_some_and(|it| it.body.is_some());
        let (mut definitions, prototypes): (Vec<Found>, Vec<Found>) =
            self.anywhere(name).filter(is_same).partition(has_body);
        let holds = |unit: &Unit, file: usize| unit.closure.binary_search(&file).is_ok();
        let lacks_definition = |unit: &&Unit| !definitions.iter().any(|it| holds(unit, it.file));
        let calls = |unit: &&Unit| {
            let mentions = unit
                .closure
                .iter()
                .map(|&file| self.inputs.facts[file].count(key(name)));
            mentions.sum::<u32>() as usize
                > prototypes.iter().filter(|it| holds(unit, it.file)).count()
                || name == "operator"
        };
        let units = prototypes
            .iter()
            .flat_map(|it| self.index.units_of(it.file));
        let callers: Vec<&Unit> = units.filter(lacks_definition).filter(calls).collect();
        definitions.retain(|it| {
            it.function()
                .is_some_and(|function| !is_internal(it.syntax, function))
        });
        callers.into_iter().find_map(|caller| {
            let is_for_both = self
                .function_qualifiers(self.syntax, function)
                .any(Qualifiers::HOST);
            let nearest = self.nearest(caller.file, &definitions);
            let is_here =
                |file: usize| self.index.units_of(file).any(|unit| holds(unit, self.file));
            let peer = match nearest.first() {
                _ if holds(caller, self.file) => nearest.first().copied().unwrap_or(caller.file),
                _ if nearest.iter().any(|&file| is_here(file)) => caller.file,
                _ => return None,
            };
            let on_device = || name == "operator" || self.is_reached_in(&caller.closure, name);
            (!is_for_both || on_device()).then_some(peer)
        })
    }

    /// Whether the device variable of a name is shared with another source through `extern`.
    pub fn is_shared_variable(&self, name: &str) -> bool {
        let variables = self
            .anywhere(name)
            .filter(|found| matches!(found.kind, SymbolKind::Variable(_)));
        let is_extern = |found: &Found| {
            found.syntax.mentions(
                found.syntax.statement_start(found.token)..found.token,
                &["extern"],
            )
        };
        let (externs, definitions): (Vec<Found>, Vec<Found>) = variables.partition(is_extern);
        externs.iter().any(|it| {
            it.file == self.file || self.nearest(it.file, &definitions).contains(&self.file)
        })
    }

    /// The files of those `candidates` whose paths have most in common with a file's.
    pub(super) fn nearest(&self, file: usize, candidates: &[Found]) -> Vec<usize> {
        let path = |file: usize| -> &Path { &self.inputs.project.files[file].path };
        let shared = |other: usize| {
            let folder = path(other).parent().unwrap_or(Path::new(""));
            folder
                .iter()
                .zip(path(file))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let best = candidates.iter().map(|found| shared(found.file)).max();
        candidates
            .iter()
            .map(|found| found.file)
            .filter(|&file| Some(shared(file)) == best)
            .collect()
    }
}

/// `template void f<int>(...);`
pub fn is_instantiation(syntax: &Syntax, function: &Function) -> bool {
    let mut words = syntax.head_words(function.head.clone());
    words.any(|at| syntax.is(at, "template") && !syntax.is(at + 1, "<"))
}

fn is_internal(syntax: &Syntax, function: &Function) -> bool {
    let is_member = syntax.scopes[function.parent].kind == ScopeKind::Class;
    let is_anonymous = |scope: usize| {
        let scope = &syntax.scopes[scope];
        scope.name.is_none() && syntax.is(scope.tokens.start, "namespace")
    };
    let mut words = syntax.head_words(function.head.clone());
    (!is_member && words.any(|at| syntax.is(at, "static")))
        || (is_member && function.body.is_some())
        || syntax.scopes_from(function.parent).any(is_anonymous)
}
