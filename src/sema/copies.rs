//! What copying an object involves.

use super::items::{CONSTRUCTOR, DESTRUCTOR};
use super::{FnRef, Meaning, Model, Ty, language};
use crate::syntax::ast::*;

impl<'a> Model<'a> {
    /// Whether a copy constructor or a destructor of a type, or of one of its parts, does any work.
    /// A dependent type counts if any of the project's arguments for it does.
    pub fn copying_works(&self, file: usize, ty: &Ty<'a>) -> bool {
        let resolver = self.resolver(file, ScopeId::new(0));
        self.has_part(file, ty, |ty| {
            let ty = ty.without_arrays();
            let Some(key) = ty.class() else {
                return ty.library().is_some_and(language::owns_memory);
            };
            let own = |name| match resolver.member_named(&ty, name) {
                Meaning::Functions(all, _) => all,
                _ => Vec::new(),
            };
            let copies = |it: &FnRef| {
                let mut types = self.parameter_types(*it);
                self[*it].parameters.len() == 1 && types.all(|it| it.class() == Some(key))
            };
            let mut special = own(CONSTRUCTOR)
                .into_iter()
                .filter(copies)
                .chain(own(DESTRUCTOR));
            special.any(|it| self.works(it))
        })
    }

    /// Whether an array is part of a type.
    pub fn holds_array(&self, file: usize, ty: &Ty<'a>) -> bool {
        self.has_part(file, ty, |it| {
            it.is_array() || it.library() == Some("array")
        })
    }

    /// Whether a test holds for a type, or for one of its bases and fields at any depth.
    fn has_part(&self, file: usize, ty: &Ty<'a>, test: impl Fn(&Ty<'a>) -> bool) -> bool {
        let resolver = self.resolver(file, ScopeId::new(0));
        let (mut pending, mut seen) = (vec![ty.clone()], Vec::new());
        while let Some(next) = pending.pop() {
            for part in self.possible(file, &next) {
                if seen.contains(&part) {
                    continue;
                } else if test(&part) {
                    return true;
                }
                let ty = part.without_arrays();
                seen.push(part);
                let Some(key) = ty.class() else { continue };
                pending.extend(resolver.bases(&ty));
                for class in resolver.classes(key) {
                    let fields = self[class].fields.iter().map(|&it| class.with(it));
                    let types = fields
                        .filter(|&it| !self[it].ty.is_reference())
                        .map(|it| self.declared_type(it));
                    pending.extend(types.map(|it| resolver.substitute(&it, &ty.bindings())));
                }
            }
        }
        false
    }

    fn works(&self, function: FnRef) -> bool {
        let works = |it: FnRef| {
            let Function {
                body,
                initialisers,
                says,
                ..
            } = &self[it];
            let is_empty = |body: StmtId| self.tree(it.file()).children(body).next().is_none();
            !(says.contains(Says::DEFAULTED)
                || body.is_some_and(is_empty) && initialisers.is_empty())
        };
        self.definitions(function).into_iter().any(works)
    }
}
