//! Which classes derive from which, and so which functions a virtual call may reach.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{DESTRUCTOR, Item, member_key};
use super::{Call, FnRef, Form, Key, Meaning, Model, Ref, Storage, Ty, is_same_type};
use crate::syntax::ast::*;

pub type ClassRef = Ref<ClassId>;

#[derive(Debug, Default)]
pub struct Hierarchy {
    bases: FxHashMap<ClassRef, Vec<ClassRef>>,
    derived: FxHashMap<ClassRef, Vec<ClassRef>>,
    virtuals: FxHashSet<FnRef>,
    polymorphic: FxHashSet<ClassRef>,
}

/// A class, and all that some links lead to from it.
fn reach(class: ClassRef, links: &FxHashMap<ClassRef, Vec<ClassRef>>) -> BTreeSet<ClassRef> {
    let (mut pending, mut found) = (vec![class], BTreeSet::from([class]));
    while let Some(next) = pending.pop() {
        let linked = links.get(&next).into_iter().flatten();
        pending.extend(linked.filter(|it| found.insert(**it)));
    }
    found
}

impl<'a> Model<'a> {
    /// Links the classes, and adds the overriders to each virtual call's callees.
    pub(super) fn add_overriders(&mut self) {
        if self.items.virtuals.is_empty() {
            return;
        }
        let links = self.each_file(|file| {
            let with_bases = self
                .classes_in(file)
                .filter(|&it| !self[it].bases.is_empty());
            let bases = |class: ClassRef| {
                let resolver = self.resolver(file, self[class].scope);
                let written = self[class].bases.iter().map(|&it| resolver.named_type(it));
                let all = written.flat_map(|it| self.classes_of(file, &it));
                (class, Vec::from_iter(all.filter(|&it| it != class)))
            };
            Vec::from_iter(with_bases.map(bases))
        });
        for (class, bases) in links.into_iter().flatten() {
            for &base in &bases {
                self.hierarchy.derived.entry(base).or_default().push(class);
            }
            self.hierarchy.bases.insert(class, bases);
        }
        let around = |&method: &FnRef| {
            let tree = self.tree(method.file());
            tree.scopes_from(self[method].scope)
                .find_map(|it| match tree[it].kind {
                    ScopeKind::Class(class) => Some(method.with(class)),
                    _ => None,
                })
        };
        let bases = BTreeSet::from_iter(self.items.virtuals.values().flatten().filter_map(around));
        self.hierarchy.polymorphic = bases
            .into_iter()
            .flat_map(|it| self.descendants(it))
            .collect();
        let names = &self.items.virtuals;
        let virtuals = self.each_file(|file| {
            let namesakes = self
                .functions_in(file)
                .filter(|&it| names.contains_key(self.identity(it).name));
            Vec::from_iter(namesakes.filter(|&it| self.is_or_overrides_virtual(it)))
        });
        self.hierarchy.virtuals = virtuals.into_iter().flatten().collect();
        let found = self.each_file(|file| {
            let calls = self
                .calls_in(file)
                .filter(|&it| self.needs_table(file, self.call(it)));
            Vec::from_iter(calls.map(|it| (it.id, self.overriders(file, self.call(it)))))
        });
        for (typed, found) in self.typed.iter_mut().zip(found) {
            for (index, overriders) in found {
                let functions = &mut typed.calls[index].callees.functions;
                functions.extend(overriders);
                functions.sort_unstable();
                functions.dedup();
            }
        }
    }

    fn overriders(&self, file: usize, call: &Call<'a>) -> Vec<FnRef> {
        let classes = self.receivers(file, call).into_iter();
        let methods = classes.flat_map(|it| self.methods(it, call.name));
        let fits = |it: &FnRef| {
            let mut callees = call.callees.functions.iter();
            callees.any(|&callee| self.has_same_parameters(*it, callee))
        };
        methods
            .filter(fits)
            .flat_map(|it| self.definitions(it))
            .collect()
    }

    pub fn classes_in(&self, file: usize) -> impl Iterator<Item = ClassRef> + use<> {
        (0..self.tree(file).classes.len()).map(move |index| Ref::new(file, ClassId::new(index)))
    }

    /// The definitions of each class that a type may be.
    pub fn classes_of(&self, file: usize, ty: &Ty<'a>) -> Vec<ClassRef> {
        let resolver = self.resolver(file, ScopeId::new(0));
        let keys = self
            .possible(file, ty)
            .into_iter()
            .filter_map(|it| it.class());
        keys.flat_map(|key| resolver.classes(key)).collect()
    }

    pub fn class_key(&self, class: ClassRef) -> Key {
        self.scope_key(class.with(self[class].scope))
    }

    pub fn bases_of(&self, class: ClassRef) -> &[ClassRef] {
        self.hierarchy.bases.get(&class).map_or(&[], |all| all)
    }

    /// A class with its bases, near and far.
    pub fn ancestors(&self, class: ClassRef) -> BTreeSet<ClassRef> {
        reach(class, &self.hierarchy.bases)
    }

    /// A class with all that derive from it.
    pub fn descendants(&self, class: ClassRef) -> BTreeSet<ClassRef> {
        reach(class, &self.hierarchy.derived)
    }

    /// What a class's own body declares under a name.
    pub fn methods(&self, class: ClassRef, name: &str) -> Vec<FnRef> {
        let all = self.items.all(member_key(self.class_key(class), name));
        let functions = all.iter().filter_map(|it| match it.id {
            Item::Function(id) if it.file() == class.file() => Some(it.with(id)),
            _ => None,
        });
        functions
            .filter(|&it| self[class].span.holds(self[it].span.start))
            .collect()
    }

    /// The definitions of a method's class.
    pub fn owners(&self, method: FnRef) -> impl Iterator<Item = ClassRef> + '_ {
        let resolver = self.resolver(method.file(), ScopeId::new(0));
        self.home(method)
            .into_iter()
            .flat_map(move |key| resolver.classes(key))
    }

    /// Whether a name that a method calls is found in a base of its class, and nowhere else.
    pub fn is_only_inherited(&self, caller: FnRef, call: &Call<'a>) -> bool {
        let resolver = self.resolver(caller.file(), call.scope);
        self.home(caller).is_some_and(|own| {
            call.receiver.class() != Some(own)
                && resolver.member_named(&resolver.own_type(own), call.name) != Meaning::Unknown
                && resolver.free_functions(call.name).is_empty()
        })
    }

    pub fn has_same_parameters(&self, one: FnRef, other: FnRef) -> bool {
        let mut pairs = self.parameter_types(one).zip(self.parameter_types(other));
        self[one].parameters.len() == self[other].parameters.len()
            && pairs.all(|(one, other)| is_same_type(&one, &other))
    }

    /// Whether a method says so, or overrides one that does.
    pub fn is_virtual(&self, method: FnRef) -> bool {
        self.hierarchy.virtuals.contains(&method)
    }

    fn is_or_overrides_virtual(&self, method: FnRef) -> bool {
        let Some(name) = Some(self.identity(method))
            .filter(|it| it.is_member)
            .map(|it| it.name)
        else {
            return false;
        };
        let classes = self.owners(method).flat_map(|it| self.ancestors(it));
        let mut namesakes = classes.flat_map(|it| self.methods(it, name));
        namesakes
            .any(|it| self[it].says.contains(Says::VIRTUAL) && self.has_same_parameters(it, method))
    }

    pub fn has_virtual_destructor(&self, class: ClassRef) -> bool {
        if !self.is_polymorphic(class) {
            return false;
        }
        let mut all = self
            .ancestors(class)
            .into_iter()
            .flat_map(|it| self.methods(it, DESTRUCTOR));
        all.any(|it| self[it].says.contains(Says::VIRTUAL))
    }

    pub fn is_polymorphic(&self, class: ClassRef) -> bool {
        self.hierarchy.polymorphic.contains(&class)
    }

    /// Whether a class is polymorphic, or a base or a member of one that is, at any depth.
    pub fn is_within_polymorphic(&self, class: ClassRef) -> bool {
        let all = (0..self.inputs.facts.len()).flat_map(|file| self.classes_in(file));
        let mut pending = Vec::from_iter(all.filter(|&it| self.is_polymorphic(it)));
        let mut seen = BTreeSet::new();
        while let Some(whole) = pending.pop() {
            if seen.insert(whole) {
                let types =
                    (self[whole].fields.iter()).map(|&it| self.declared_type(whole.with(it)));
                let held = types
                    .map(|it| it.without_arrays())
                    .filter(|it| it.depth == 0);
                pending.extend(held.flat_map(|it| self.classes_of(whole.file(), &it)));
                pending.extend(self.bases_of(whole));
            }
        }
        seen.contains(&class)
    }

    /// The classes that the object of a virtual call may have.
    pub fn receivers(&self, file: usize, call: &Call<'a>) -> BTreeSet<ClassRef> {
        let mut declared = self.classes_of(file, &call.receiver);
        if call.callees.is_guess || declared.is_empty() {
            declared.extend(
                call.callees
                    .functions
                    .iter()
                    .flat_map(|&it| self.owners(it)),
            );
        }
        let polymorphic = declared.into_iter().filter(|&it| self.is_polymorphic(it));
        polymorphic.flat_map(|it| self.descendants(it)).collect()
    }

    /// Whether only the running program knows which method a call means.
    pub fn needs_table(&self, file: usize, call: &Call<'a>) -> bool {
        // An object whose declaration is in sight is of its declared class.
        let is_exact = |object: ExprId| {
            let object = Ref::new(file, object);
            let is_member = matches!(self[object].kind, ExprKind::Member { .. })
                && self
                    .variable_of(object)
                    .is_some_and(|it| !self[it].ty.is_reference());
            let is_whole = !matches!(
                self[object].kind,
                ExprKind::Unary(..) | ExprKind::Cast(..) | ExprKind::Paren(_)
            );
            let is_followed =
                call.form == Form::Method && self.words(file).is(self[object].span.end, "->");
            !is_followed
                && (is_member || (is_whole && !matches!(self.storage(object), Storage::Behind(_))))
        };
        let is_final = || {
            let classes = self.classes_of(file, &call.receiver);
            !classes.is_empty()
                && !call.callees.is_guess
                && classes.iter().all(|&it| self[it].is_final)
        };
        let is_function = |object: ExprId| {
            let mut inner = self
                .tree(file)
                .subexpressions(object)
                .map(|it| Ref::new(file, it));
            let named = inner
                .find(|&it| !matches!(self[it].kind, ExprKind::Paren(_) | ExprKind::Unary("*", _)));
            named
                .and_then(|it| self.variable_of(it))
                .is_some_and(|it| self.holds_function(it))
        };
        let is_open = |it: &FnRef| self.is_virtual(*it) && !self.says(*it, Says::FINAL);
        matches!(
            call.form,
            Form::Method | Form::Object | Form::Operator | Form::Convert
        ) && !call.is_qualified
            && call.callees.functions.iter().any(is_open)
            && !is_final()
            && !call.object.is_some_and(is_function)
            && !call.object.is_some_and(is_exact)
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    #[test]
    fn a_virtual_call_reaches_the_overriders_below_its_class() {
        let source = "struct A { __device__ virtual int f() { return 0; } };
            struct B : A { __device__ int f() { return 1; } };
            struct C : B { __device__ int f() { return 2; } };
            struct D : A { __device__ int f() { return 3; } };
            __global__ void k(A* a, B* b) { B whole; a->f(); b->f(); whole.f(); }";
        with_model(source, |model| {
            assert_eq!(model.callee_lines("a->f()"), [1, 2, 3, 4]);
            assert_eq!(model.callee_lines("b->f()"), [2, 3]);
            assert_eq!(model.callee_lines("whole.f()"), [2]);
        });
    }
}
