//! Looks names up through scopes, namespaces, classes and `using`, and reads written types.

mod member;
mod namespace;
mod ty;

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::items::{DIRECTIVES, GLOBAL, Item, member_key, within};
use super::types::{Bindings, Kind, Parameter, Ty, distinct};
use super::{FnRef, Key, Model, Ref, library};
use crate::syntax::ast::*;

/// How many aliases, bases and `using` lines one lookup goes through.
const STEPS: u8 = 12;

/// How many it goes through in all its branches, whose number could otherwise grow exponentially.
const BRANCHES: u32 = 96;

thread_local! {
    /// What the current lookup has left of [`BRANCHES`].
    static LEFT: Cell<u32> = const { Cell::new(0) };
}

/// A name with more definitions than this in one class is a trait's, which specialisations decide.
const MAX_ALIASES: usize = 8;

/// Types that nest deeper than this are not known.
const MAX_HEIGHT: usize = 5;

/// What a name means.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Meaning<'a> {
    /// Nothing that the project declares.
    #[default]
    Unknown,
    Namespace(Key),
    Type(Ty<'a>),
    /// With its class, if it is a member.
    Variable(Ref<VariableId>, Option<Ty<'a>>),
    /// The candidates, with their class if they are members.
    Functions(Vec<FnRef>, Option<Ty<'a>>),
    /// A template parameter that is no type.
    Value(Parameter),
    /// A member of a type that a template parameter decides.
    Dependent(Ty<'a>),
}

/// A place in a file from which names are looked up.
#[derive(Clone, Copy)]
pub struct Resolver<'m, 'a> {
    pub(super) model: &'m Model<'a>,
    pub(super) file: usize,
    pub(super) scope: ScopeId,
    /// The file whose neighbours' declarations count. It stays as aliases are followed.
    viewer: usize,
    steps: u8,
}

/// For each scope that has been looked into from a file, where its `using namespace` lines lead.
pub type UsedNamespaces = Mutex<FxHashMap<Key, Arc<[Key]>>>;

type Found = SmallVec<[Ref<Item>; 2]>;

impl<'a> Model<'a> {
    pub fn resolver(&self, file: usize, scope: ScopeId) -> Resolver<'_, 'a> {
        Resolver {
            model: self,
            file,
            scope,
            viewer: file,
            steps: STEPS,
        }
    }
}

impl<'m, 'a> Resolver<'m, 'a> {
    /// Goes on from another declaration, unless the lookup has gone too far.
    pub(super) fn step(self, file: usize, scope: ScopeId) -> Option<Self> {
        let left = if self.steps == STEPS {
            BRANCHES
        } else {
            LEFT.get()
        };
        LEFT.set(left.checked_sub(1)?);
        Some(Resolver {
            file,
            scope,
            steps: self.steps.checked_sub(1)?,
            ..self
        })
    }

    fn items(self, key: Key) -> Found {
        match self.model.items.all(key) {
            [] => Found::new(),
            // A library may open its namespace in thousands of files, of which one will do.
            all @ [first, ..]
                if matches!(first.id, Item::Namespace(_))
                    && !self.model.items.classes.contains(&key) =>
            {
                let related = self.model.index.related(self.viewer);
                all.iter()
                    .copied()
                    .find(|it| related.holds(it.file()) && it.id == first.id)
                    .map_or_else(|| within(all, related), |it| [it].into_iter().collect())
            }
            all => within(all, self.model.index.related(self.viewer)),
        }
    }

    /// The definitions of a class: more than one if it is specialised.
    pub fn classes(self, key: Key) -> impl Iterator<Item = Ref<ClassId>> + use<> {
        let all = self
            .model
            .items
            .classes
            .contains(&key)
            .then(|| self.items(key));
        all.into_iter().flatten().filter_map(|it| match it.id {
            Item::Class(class) => Some(it.with(class)),
            _ => None,
        })
    }

    pub fn path(self, path: Span) -> Meaning<'a> {
        let words = self.model.words(self.file);
        let mut segments = words.segments(path);
        let Some(first) = segments.next() else {
            return Meaning::Unknown;
        };
        let start = match words.is(path.start, "::") {
            true => self.inside(Meaning::Namespace(GLOBAL), first),
            false => self.name(first),
        };
        segments.fold(start, |outer, segment| self.inside(outer, segment))
    }

    /// The member or base that an initialiser of this constructor names. No parameter hides it.
    pub fn initialised(self, path: Span) -> Meaning<'a> {
        let (model, tree) = (self.model, self.model.tree(self.file));
        let found = self.path(path);
        let (Meaning::Variable(id, _), ScopeKind::Function(function), Some(segment)) = (
            &found,
            &tree[self.scope].kind,
            model.words(self.file).segments(path).next(),
        ) else {
            return found;
        };
        if model[*id].role != Role::Parameter {
            return found;
        }
        let home = model.home(Ref::new(self.file, *function));
        match (
            self.outwards(home, self.scope, segment),
            tree[self.scope].parent,
        ) {
            (Meaning::Unknown, Some(scope)) => Resolver { scope, ..self }.name(segment),
            (member, _) => member,
        }
    }

    fn inside(self, outer: Meaning<'a>, segment: Segment<'a>) -> Meaning<'a> {
        match outer {
            Meaning::Namespace(key) => {
                self.meaning(self.in_namespace(key, segment.name), segment, None)
            }
            Meaning::Type(ty) | Meaning::Dependent(ty) => self.member(&ty, segment),
            _ => Meaning::Unknown,
        }
    }

    /// An unqualified name.
    pub fn name(self, segment: Segment<'a>) -> Meaning<'a> {
        let (model, name) = (self.model, segment.name);
        let (tree, keys) = (model.tree(self.file), &model.files[self.file].keys);
        let is_declared = model.items.has_name(name);
        for scope in tree.scopes_from(self.scope) {
            let key = keys[scope.index()];
            let found = match &tree[scope].kind {
                ScopeKind::Template(parameters) => self.parameter(scope, parameters, name),
                _ if !is_declared => continue,
                ScopeKind::Class(class) => {
                    self.own_member(Ref::new(self.file, *class), key, segment)
                }
                ScopeKind::Function(function) => {
                    let home = model.home(Ref::new(self.file, *function));
                    match self.meaning(self.in_namespace(key, name), segment, None) {
                        Meaning::Unknown => self.outwards(home, scope, segment),
                        found => found,
                    }
                }
                ScopeKind::Namespace { .. } => {
                    self.meaning(self.in_namespace(key, name), segment, None)
                }
            };
            if found != Meaning::Unknown {
                return found;
            }
        }
        Meaning::Unknown
    }

    /// The scopes that the qualifier of a function's name leads into.
    fn outwards(self, home: Option<Key>, scope: ScopeId, segment: Segment<'a>) -> Meaning<'a> {
        let (tree, items) = (self.model.tree(self.file), &self.model.items);
        let is_shadowed = tree.scopes_from(scope).any(|it| match &tree[it].kind {
            ScopeKind::Template(all) => self.parameter(it, all, segment.name) != Meaning::Unknown,
            _ => false,
        });
        let lexical = tree[scope]
            .parent
            .map(|it| self.model.files[self.file].keys[it.index()]);
        let keys = std::iter::successors(home, |key| Some(items.parents.get(key)?.0));
        let look = |key: Key| match self.classes(key).next() {
            Some(_) => self.member(&self.own_type(key), segment),
            None => self.meaning(self.in_namespace(key, segment.name), segment, None),
        };
        let mut found = keys
            .take_while(|&key| !is_shadowed && Some(key) != lexical)
            .map(look);
        found.find(|it| *it != Meaning::Unknown).unwrap_or_default()
    }

    fn parameter(self, scope: ScopeId, all: &[TemplateParameter], name: &str) -> Meaning<'a> {
        let words = self.model.words(self.file);
        let is_named = |it: &TemplateParameter| it.name.is_some_and(|at| words.is(at, name));
        let Some(index) = all.iter().position(is_named) else {
            return Meaning::Unknown;
        };
        let owner = self.model.template_owner(Ref::new(self.file, scope));
        let parameter = Parameter { owner, index };
        match all[index].is_type {
            true => Meaning::Type(Kind::Parameter(parameter).into()),
            false => Meaning::Value(parameter),
        }
    }

    /// What some declarations of one name come to.
    fn meaning(self, found: Found, segment: Segment<'a>, class: Option<&Ty<'a>>) -> Meaning<'a> {
        let (model, mut functions, mut other) = (self.model, Vec::new(), Meaning::Unknown);
        let is_earlier = |item: Ref<Item>, at: At| item.file() != self.file || at < segment.at;
        if class.is_some()
            && found
                .iter()
                .filter(|it| matches!(it.id, Item::Alias(_)))
                .count()
                > MAX_ALIASES
        {
            return Meaning::Type(Ty::default());
        }
        let mut has_alias = false;
        for item in found {
            let next = match item.id {
                Item::Function(function) => {
                    functions.push(item.with(function));
                    continue;
                }
                Item::Namespace(key) => Meaning::Namespace(key),
                Item::Variable(id) => {
                    let variable = &model[item.with(id)];
                    if variable.role == Role::Local && !is_earlier(item, variable.span.start) {
                        continue;
                    }
                    Meaning::Variable(item.with(id), class.cloned())
                }
                Item::Class(id) if other == Meaning::Unknown => {
                    Meaning::Type(self.class_type(item.with(id), segment))
                }
                Item::Alias(id)
                    if other == Meaning::Unknown || is_earlier(item, model[item.with(id)].name) =>
                {
                    // As in `typedef struct Name Name`, a class's own name comes first.
                    let is_class = matches!(&other, Meaning::Type(ty) if ty.class().is_some());
                    let is_rival = std::mem::replace(&mut has_alias, true) && class.is_some();
                    match self.alias(item.with(id), segment, class) {
                        Some(ty) if !is_class || is_rival => Meaning::Type(ty),
                        _ => continue,
                    }
                }
                Item::Using(id) => {
                    let using = &model[item.with(id)];
                    let inner = self
                        .step(item.file(), using.scope)
                        .filter(|it| it.steps > STEPS - 5);
                    inner.map_or(Meaning::Unknown, |it| it.path(using.target))
                }
                Item::Class(_) | Item::Alias(_) => continue,
            };
            match next {
                Meaning::Functions(more, _) => functions.extend(more),
                Meaning::Unknown => {}
                // A class's specialisations may each give the name another type.
                Meaning::Type(_)
                    if class.is_some() && matches!(other, Meaning::Type(_)) && other != next =>
                {
                    return Meaning::Type(Ty::default());
                }
                _ => other = next,
            }
        }
        let is_scope = model.words(self.file).is(segment.at + 1, "::") && other != Meaning::Unknown;
        match functions.is_empty() || is_scope {
            true => other,
            false => Meaning::Functions(functions, class.cloned()),
        }
    }
}

/// A name that is written nowhere.
pub(super) fn plain(name: &str) -> Segment<'_> {
    Segment {
        name,
        at: At::MAX - 1,
        arguments: None,
    }
}
