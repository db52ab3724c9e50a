//! Whether device code comes to a name. The search goes back from the name through its users, so it
//! costs nothing for the code that has no bearing on it.

use rustc_hash::FxHashSet;

use super::{Found, Qualifiers, SymbolKind, View, key};

impl<'a> View<'a> {
    /// Whether device code in a unit with this file mentions a name, directly or through calls.
    pub fn is_reached(&self, name: &str) -> bool {
        let mut known = self.reached.borrow_mut();
        *known
            .entry(key(name))
            .or_insert_with(|| self.is_reached_in(self.related_files(), name))
    }

    pub(super) fn is_reached_in(&self, files: &[usize], name: &str) -> bool {
        let mut pending = vec![(key(name), files)];
        let mut seen = FxHashSet::from_iter([(key(name), files.as_ptr())]);
        while let Some((name, files)) = pending.pop() {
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
                    let Some(user) = user.map(|at| syntax.word(at)) else {
                        continue;
                    };
                    for files in self.other_callers(file, user).into_iter().chain([files]) {
                        if seen.insert((key(user), files.as_ptr())) {
                            pending.push((key(user), files));
                        }
                    }
                }
            }
        }
        false
    }

    /// The files of each other unit that declares a function which the source `file` defines.
    fn other_callers(&self, file: usize, name: &str) -> Vec<&'a [usize]> {
        if !self.index.units_of(file).any(|unit| unit.file == file) {
            return Vec::new();
        }
        let functions = self.anywhere(name).filter(|it| it.function().is_some());
        let (prototypes, definitions): (Vec<Found>, Vec<Found>) =
            functions.partition(|it| it.function().is_some_and(|it| it.body.is_none()));
        let units = prototypes
            .iter()
            .flat_map(|it| self.index.units_of(it.file));
        units
            .filter(|it| it.file != file && self.nearest(it.file, &definitions).contains(&file))
            .map(|it| &it.closure[..])
            .collect()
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
