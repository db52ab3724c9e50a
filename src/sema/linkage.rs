//! Device functions that one source calls and another defines.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{FnRef, Model};
use crate::syntax::Qualifiers;
use crate::syntax::ast::Says;

impl Model<'_> {
    /// Their definitions, and their declarations.
    pub fn external_functions(&self) -> BTreeSet<FnRef> {
        let is_apart = |file: usize, definition: FnRef| {
            let mut own = self.index.units_of(file).filter(|it| it.file == file);
            file != definition.file()
                && (!self.index.visible(file).holds(definition.file())
                    || own.any(|it| !it.closure.holds(definition.file())))
        };
        // A source that makes virtual calls comes to include the headers of the derived classes.
        let bases = self.each_file(|file| {
            let classes = self.classes_in(file).filter(|&it| self.is_polymorphic(it));
            let bases = classes
                .flat_map(|it| self.bases_of(it))
                .flat_map(|&it| self.ancestors(it));
            BTreeSet::from_iter(
                bases
                    .filter(|&it| self.is_polymorphic(it))
                    .map(|it| it.file()),
            )
        });
        let lacks = |file: usize, definition: FnRef| {
            is_apart(file, definition)
                || (file != definition.file()
                    && bases[file].iter().any(|&it| is_apart(it, definition)))
        };
        let can_cross = |it: &FnRef| {
            !self.identity(*it).twins.is_empty()
                && self[*it].body.is_some()
                && !self.is_internal(*it)
        };
        let found = self.each_file(|file| {
            let (mut found, mut crowds) = (FxHashSet::default(), FxHashSet::default());

            for call in self.calls_in(file) {
                let (caller, call) = (self.caller(call), self.call(call));
                let is_kernel = |it: &FnRef| self.is_kernel(*it);
                let runs = self.words(file).on_device(call.span.start)
                    && caller.is_some_and(|it| self.runs_on_device(it));
                let new = call
                    .callees
                    .crowds
                    .iter()
                    .filter(|it| runs && crowds.insert(**it));
                let members = new.flat_map(|&it| self.members(it));
                let callees = call.callees.functions.iter().copied().chain(members);
                found.extend(callees.filter(|it| (runs || is_kernel(it)) && can_cross(it)));
            }
            // A header's call is only compiled by the sources that see a declaration.
            found.retain(|&it| lacks(file, it));
            // The language calls these where no text shows it.
            let is_implicit = |it: &FnRef| {
                !self
                    .identity(*it)
                    .name
                    .starts_with(|it: char| it.is_alphabetic() || it == '_')
                    || self.identity(*it).name == super::CONVERSION
            };
            let special = self
                .functions_in(file)
                .filter(can_cross)
                .filter(is_implicit);
            let special = special.filter(|&it| self.runs_on_device(it));
            found.extend(special.filter(|&it| {
                self.identity(it)
                    .twins
                    .iter()
                    .any(|twin| lacks(twin.file(), it))
            }));
            found
        });
        let is_device = |it: &FnRef| {
            self.qualifiers(*it).any(Qualifiers::ON_DEVICE)
                && !self[*it].says.contains(Says::INSTANTIATION)
        };
        let definitions: BTreeSet<FnRef> = found.into_iter().flatten().collect();
        definitions
            .into_iter()
            .flat_map(|it| self.declarations(it))
            .filter(is_device)
            .collect()
    }
}
