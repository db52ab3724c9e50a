//! Qualifiers and device variables as they are written, in the branches that are compiled or not.

use super::{Found, SymbolKind, View};
use crate::syntax::{Function, Qualifiers, Syntax};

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

    /// The qualifiers of each of the file's functions.
    pub fn written_qualifiers(&self) -> Vec<Qualifiers> {
        let functions = self.syntax.functions.iter();
        functions
            .map(|it| self.function_qualifiers(self.syntax, it))
            .collect()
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
        let nearest = super::nearest(
            &self.inputs.project.files,
            file,
            candidates,
            |it| it.file,
            |_| true,
        );
        nearest.iter().map(|found| found.file).collect()
    }
}

/// `template void f<int>(...);`
fn is_instantiation(syntax: &Syntax, function: &Function) -> bool {
    let mut words = syntax.head_words(function.head.clone());
    words.any(|at| syntax.is(at, "template") && !syntax.is(at + 1, "<"))
}
