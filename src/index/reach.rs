//! Whether device code comes to a name. The search goes back from the name through its users, so it
//! costs nothing for the code that has no bearing on it.

use rustc_hash::FxHashSet;

use super::{Qualifiers, SymbolKind, View, key};

impl<'a> View<'a> {
    /// Whether device code in a unit with this file mentions a name, directly or through calls.
    pub fn is_reached(&self, name: &str) -> bool {
        let mut known = self.reached.borrow_mut();
        *known
            .entry(key(name))
            .or_insert_with(|| self.is_reached_in(self.related_files(), name))
    }

    pub(super) fn is_reached_in(&self, files: &[usize], name: &str) -> bool {
        let mut pending = vec![key(name)];
        let mut seen = FxHashSet::from_iter([key(name)]);
        while let Some(name) = pending.pop() {
            for &file in files {
                let facts = &self.inputs.facts[file];
                let syntax = &facts.syntax;
                for user in facts.users_of(name) {
                    let user = match *user {
                        SymbolKind::Macro(index) => Some(syntax.defines[index].name),
                        SymbolKind::Function(index) => {
                            let name = syntax.functions[index].name;
                            let qualifiers = self.qualifiers_in(file)[index];
                            let has_unseen_calls = name.is_none_or(|it| syntax.is(it, "operator"));
                            if qualifiers.is_device_only()
                                || (qualifiers.any(Qualifiers::DEVICE) && has_unseen_calls)
                            {
                                return true;
                            }
                            name.filter(|_| qualifiers.any(Qualifiers::HOST))
                        }
                        _ => None,
                    };
                    let user = user.map(|at| key(syntax.word(at)));
                    pending.extend(user.filter(|&it| seen.insert(it)));
                }
            }
        }
        false
    }

    /// The qualifiers of each of a file's functions.
    pub fn qualifiers_in(&self, file: usize) -> &'a [Qualifiers] {
        self.index.links[file].qualifiers.get_or_init(|| {
            let other = (file != self.file).then(|| View::new(self.inputs, self.index, file));
            let view = other.as_ref().unwrap_or(self);
            let functions = view.syntax.functions.iter();
            functions
                .map(|it| view.function_qualifiers(view.syntax, it))
                .collect()
        })
    }
}
