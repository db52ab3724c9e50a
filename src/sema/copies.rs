//! Whether copying an object does more than copy its bytes.

use super::items::{CONSTRUCTOR, DESTRUCTOR};
use super::{FnRef, Meaning, Model, Ty, language};
use crate::syntax::ast::*;

impl<'a> Model<'a> {
    /// Whether a copy constructor or a destructor of a type, or of one of its parts, does any work.
    /// A dependent type counts if any of the project's arguments for it does.
    pub fn copying_works(&self, file: usize, ty: &Ty<'a>) -> bool {
        let resolver = self.resolver(file, ScopeId::new(0));
        let (mut pending, mut seen) = (vec![ty.clone()], Vec::new());
        while let Some(next) = pending.pop() {
            for ty in self.possible(file, &next).iter().map(Ty::without_arrays) {
                if ty.library().is_some_and(language::owns_memory) {
                    return true;
                }
                let Some(key) = ty.class().filter(|_| !seen.contains(&ty)) else {
                    continue;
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
                if special.any(|it| self.works(it)) {
                    return true;
                }
                pending.extend(resolver.bases(&ty));
                for class in resolver.classes(key) {
                    let fields = self[class].fields.iter().map(|&it| class.with(it));
                    let types = fields
                        .filter(|&it| !self[it].ty.is_reference())
                        .map(|it| self.declared_type(it));
                    pending.extend(types.map(|it| resolver.substitute(&it, &ty.bindings())));
                }
                seen.push(ty);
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
