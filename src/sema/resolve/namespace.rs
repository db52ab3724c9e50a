//! Looks names up in namespaces, and in those that they use.

use super::*;

impl<'a> Resolver<'_, 'a> {
    /// The declarations of a name in a namespace, or in those that it uses.
    pub(super) fn in_namespace(self, key: Key, name: &str) -> Found {
        let mut found = self.items(member_key(key, name));
        let overloads = |found: &Found| found.iter().all(|it| matches!(it.id, Item::Function(_)));
        if overloads(&found) && !self.model.items.all(member_key(key, DIRECTIVES)).is_empty() {
            let known = &self.model.used_namespaces[self.model.index.peer(self.viewer)];
            let mut known = known.lock().unwrap_or_else(|it| it.into_inner());
            let all = Arc::clone(
                known
                    .entry(key)
                    .or_insert_with(|| self.directives(key).into()),
            );
            drop(known);
            for used in all.iter() {
                found.extend(self.items(member_key(*used, name)));
            }
        }
        found
    }

    /// The namespaces that `using namespace` lines in a scope lead to.
    fn directives(self, key: Key) -> Vec<Key> {
        let mut used = vec![key];
        let mut next = 0;
        while let Some(&key) = used.get(next) {
            let mut followed: SmallVec<[(&str, &str, u32); 8]> = SmallVec::new();
            for item in self.items(member_key(key, DIRECTIVES)) {
                let Item::Using(using) = item.id else {
                    continue;
                };
                let using = &self.model[item.with(using)];
                let (words, items) = (self.model.words(item.file()), &self.model.items);
                // Many files repeat the same line.
                let Span { start, end } = using.target;
                let line = (
                    words.text(start),
                    words.text(using.target.last()),
                    end - start,
                );
                if followed.contains(&line) {
                    continue;
                }
                followed.extend((end - start <= 3).then_some(line));
                let keys = &self.model.files[item.file()].keys;
                let outer = self.model.tree(item.file()).scopes_from(using.scope);
                let follow = |start: Key| {
                    let mut parts = words.segments(using.target);
                    parts.try_fold(start, |key, part| {
                        self.namespace(member_key(key, part.name))
                    })
                };
                let starts = outer.map(|it| keys[it.index()]).chain(used.iter().copied());
                let target = starts
                    .filter_map(follow)
                    .find(|it| items.parents.contains_key(it));
                used.extend(target.filter(|it| !used.contains(it)));
            }
            next += 1;
        }
        used.split_off(1)
    }

    /// The namespace that a key is, or is an alias of.
    fn namespace(self, key: Key) -> Option<Key> {
        self.items(key).into_iter().find_map(|item| match item.id {
            Item::Namespace(key) => Some(key),
            Item::Using(using) => {
                let using = &self.model[item.with(using)];
                let parts = self.model.words(item.file()).segments(using.target);
                Some(parts.fold(GLOBAL, |key, part| member_key(key, part.name)))
            }
            _ => None,
        })
    }

    /// The namespace of an argument's class.
    pub fn namespace_of(self, argument: &Ty<'a>) -> Option<Key> {
        let Kind::Class(key, _) = argument.kind else {
            return None;
        };
        let items = &self.model.items;
        let mut outer = std::iter::successors(Some(key), |key| Some(items.parents.get(key)?.0));
        outer.find(|&key| self.classes(key).next().is_none())
    }

    pub fn functions_in(self, namespace: Key, name: &'a str) -> Vec<FnRef> {
        let found = self.items(member_key(namespace, name));
        match self.meaning(found, plain(name), None) {
            Meaning::Functions(all, _) => all,
            _ => Vec::new(),
        }
    }
}
