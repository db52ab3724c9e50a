//! What each file declares, by qualified name.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::index::Files;
use super::{Compiled, FnRef, Key, Model, Ref};
use crate::syntax::ast::*;

/// The global namespace.
pub const GLOBAL: Key = 0;

/// The names under which a scope keeps what has none of its own.
pub const CONSTRUCTOR: &str = "{}";
pub const DESTRUCTOR: &str = "~";
pub const CONVERSION: &str = "operator";
pub const CALL: &str = "()";
pub(super) const DIRECTIVES: &str = "using";

/// The key of `scope::name`. All the specialisations of a class template share one.
pub fn member_key(scope: Key, name: &str) -> Key {
    FxBuildHasher.hash_one((scope, name))
}

/// The key of something that has no name outside its file.
pub(super) fn local_key(file: usize, kind: &str, index: usize) -> Key {
    FxBuildHasher.hash_one((kind, file, index))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Item {
    Namespace(Key),
    Class(ClassId),
    Function(FunctionId),
    Variable(VariableId),
    Alias(AliasId),
    Using(UsingId),
}

#[derive(Debug, Default)]
pub struct Items<'a> {
    /// Each list is sorted by file.
    table: FxHashMap<Key, SmallVec<[Ref<Item>; 1]>>,
    /// For each namespace and class, the one around it and its own name.
    pub parents: FxHashMap<Key, (Key, &'a str)>,
    /// The keys that a class has in some file. A namespace has an entry for each file that opens it.
    pub classes: FxHashSet<Key>,
    /// Every name in the table, whatever its scope.
    pub names: FxHashSet<&'a str>,
    /// The functions of each name, whatever their scope, sorted. Lambdas are under [`CALL`].
    pub by_name: FxHashMap<&'a str, Vec<FnRef>>,
    /// Those of them that say `virtual`.
    pub virtuals: FxHashMap<&'a str, Vec<FnRef>>,
}

impl<'a> Items<'a> {
    /// Adds all that a file declares, but for its functions, whose scopes may need looking up.
    pub fn add_file(&mut self, file: usize, compiled: &Compiled<'a>) {
        let Compiled {
            words, tree, keys, ..
        } = compiled;
        for (scope, &key) in tree.scopes.iter().zip(keys) {
            let Some(outer) = scope.parent.map(|parent| keys[parent.index()]) else {
                continue;
            };
            let (path, item) = match scope.kind {
                ScopeKind::Namespace { name: Some(at), .. } => {
                    (Span::new(at, at + 1), Item::Namespace(key))
                }
                ScopeKind::Class(class) => {
                    self.classes.insert(key);
                    (tree[class].name.unwrap_or_default(), Item::Class(class))
                }
                _ => continue,
            };
            let name = words.last_name(path);
            self.parents
                .insert(key, (qualified(words, outer, path), name));
            self.insert(key, name, Ref::new(file, item));
        }
        let mut add = |scope: ScopeId, path: Span, name: &'a str, item: Item| {
            let scope = qualified(words, keys[scope.index()], path);
            self.add(scope, name, Ref::new(file, item));
        };
        for (index, variable) in tree.variables.iter().enumerate() {
            let is_constant = variable.says.contains(Says::CONSTEXPR) || variable.ty.is_const;
            let is_listed = match variable.role {
                Role::Global | Role::Field => true,
                // Template arguments may name it.
                Role::Local => is_constant && variable.ty.layers.is_empty(),
                Role::Parameter => false,
            };
            if let Some(path) = variable.name.filter(|_| is_listed) {
                let item = Item::Variable(VariableId::new(index));
                add(variable.scope, path, words.last_name(path), item);
            }
        }
        let none = Span::default();
        for (index, alias) in tree.aliases.iter().enumerate() {
            add(
                alias.scope,
                none,
                words.text(alias.name),
                Item::Alias(AliasId::new(index)),
            );
        }
        for (index, using) in tree.usings.iter().enumerate() {
            let name = using.name.map_or(DIRECTIVES, |at| words.text(at));
            add(using.scope, none, name, Item::Using(UsingId::new(index)));
        }
    }

    pub fn add(&mut self, scope: Key, name: &'a str, item: Ref<Item>) {
        self.insert(member_key(scope, name), name, item);
    }

    fn insert(&mut self, key: Key, name: &'a str, item: Ref<Item>) {
        self.names.insert(name);
        let all = self.table.entry(key).or_default();
        // One entry is enough for each time that a file opens a namespace.
        if all.last() != Some(&item) {
            all.insert(all.partition_point(|it| it.file() <= item.file()), item);
        }
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn all(&self, key: Key) -> &[Ref<Item>] {
        self.table.get(&key).map_or(&[], |all| all)
    }
}

impl Model<'_> {
    /// A word of an item's declaration.
    pub(super) fn start_of(&self, item: Ref<Item>) -> At {
        match item.id {
            Item::Namespace(_) => At::MAX,
            Item::Class(id) => self[item.with(id)].span.start,
            Item::Function(id) => self[item.with(id)].span.start,
            Item::Variable(id) => self[item.with(id)].span.start,
            Item::Alias(id) => self[item.with(id)].name,
            Item::Using(id) => self[item.with(id)].target.start,
        }
    }
}

/// Those of `all`, which is sorted by file, that are in one of `files`.
pub fn within<T: Copy>(all: &[Ref<T>], files: &Files) -> SmallVec<[Ref<T>; 2]> {
    if all.len() <= 8 * files.len() {
        return all
            .iter()
            .copied()
            .filter(|it| files.holds(it.file()))
            .collect();
    }
    let of_file = |&file: &usize| {
        let rest = &all[all.partition_point(|it| it.file() < file)..];
        rest.iter().copied().take_while(move |it| it.file() == file)
    };
    files.iter().flat_map(of_file).collect()
}

/// The scope that all but the last part of a declared name lead to.
fn qualified(words: &Words, scope: Key, path: Span) -> Key {
    let mut parts = words.segments(path).peekable();
    let mut key = scope;
    while let Some(part) = parts.next().filter(|_| parts.peek().is_some()) {
        key = member_key(key, part.name);
    }
    key
}

/// The key of each of a file's scopes. A template's head and an unnamed namespace take the outer.
pub fn scope_keys(file: usize, words: &Words, tree: &Tree) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::with_capacity(tree.scopes.len());
    for (index, scope) in tree.scopes.iter().enumerate() {
        let outer = scope.parent.map_or(GLOBAL, |parent| keys[parent.index()]);
        keys.push(match scope.kind {
            ScopeKind::Namespace { name: Some(at), .. } => member_key(outer, words.text(at)),
            ScopeKind::Namespace { .. } | ScopeKind::Template(_) => outer,
            ScopeKind::Class(class) if let Some(path) = tree[class].name => {
                member_key(qualified(words, outer, path), words.last_name(path))
            }
            ScopeKind::Class(_) | ScopeKind::Function(_) => local_key(file, "scope", index),
        });
    }
    keys
}
