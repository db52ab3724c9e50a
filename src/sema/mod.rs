//! The semantic model: what the project's code means to a compiler, as far as migration needs it.
//!
//! It is built in stages, each from those before: `preprocess`, `items`, `functions`, `infer`,
//! `calls`, `graph`, `effects` and `uniformity`. It makes no edits and reports nothing.

mod access;
mod allocations;
mod calls;
mod circles;
mod constant;
mod constant_pointers;
mod copies;
mod dispatch;
mod effects;
mod exits;
mod functions;
mod graph;
mod hardware;
mod hierarchy;
mod index;
mod infer;
mod items;
pub mod language;
mod launches;
pub mod library;
mod linkage;
mod outline;
mod pointers;
mod preprocess;
mod resolve;
mod templates;
#[cfg(test)]
pub(crate) mod testing;
mod types;
mod uniformity;
mod widths;
mod written;

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use access::Access;
pub use calls::CallRef;
pub use circles::recursive_calls;
pub(crate) use constant::apply;
pub use dispatch::{Call, Form};
pub use effects::{Effects, Storage};
pub use exits::Exits;
pub use functions::is_same_type;
pub use hierarchy::ClassRef;
pub use index::{Facts, Found, Index, Inputs, Key, SymbolKind, Unit, Using, View};
pub use items::{CONSTRUCTOR, CONVERSION, DESTRUCTOR};
pub use launches::Callee;
pub use outline::DeviceFunction;
pub use preprocess::{Paste, Pasted, Place, Usage};
pub use resolve::Meaning;
pub use types::{Kind, Parameter, Ty};
pub use uniformity::Varies;
pub use written::{Node, Seen, Tokens};

use crate::syntax::ast::{ClassId, ExprId, FunctionId, ScopeId, Span, Tree, VariableId, Words};

/// A node of one file's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref<Id> {
    file: u32,
    pub id: Id,
}

pub type FnRef = Ref<FunctionId>;

impl<Id> Ref<Id> {
    pub fn new(file: usize, id: Id) -> Self {
        let file = file as u32;
        Ref { file, id }
    }

    pub fn file(&self) -> usize {
        self.file as usize
    }

    /// Another node of the same file.
    pub fn with<Other>(&self, id: Other) -> Ref<Other> {
        Ref {
            file: self.file,
            id,
        }
    }
}

/// One file, preprocessed and parsed.
#[derive(Debug, Default)]
struct Compiled<'a> {
    words: Words<'a>,
    origins: preprocess::Origins,
    tree: Tree,
    /// For each of its scopes.
    keys: Vec<Key>,
}

pub struct Model<'a> {
    pub inputs: Inputs<'a>,
    pub index: &'a Index,
    items: items::Items<'a>,
    arguments: templates::Arguments<'a>,
    graph: graph::Graph<'a>,
    crowd_effects: FxHashMap<dispatch::Crowd<'a>, Effects>,
    hierarchy: hierarchy::Hierarchy,
    addresses: Vec<CallRef>,
    mentioned: OnceLock<FxHashSet<FnRef>>,
    uniformity: uniformity::Uniformity,
    // The rest have an element for each of the project's files.
    files: Vec<Compiled<'a>>,
    used_namespaces: Vec<resolve::UsedNamespaces>,
    declared: Vec<functions::Declared<'a>>,
    typed: Vec<infer::Typed<'a>>,
    effects: Vec<Vec<Effects>>,
    written: Vec<written::Written>,
}

impl<Id> std::ops::Index<Ref<Id>> for Model<'_>
where
    Tree: std::ops::Index<Id>,
{
    type Output = <Tree as std::ops::Index<Id>>::Output;

    fn index(&self, node: Ref<Id>) -> &Self::Output {
        &self.tree(node.file())[node.id]
    }
}

impl<'a> Model<'a> {
    /// The model of the `wanted` files; the others read as empty.
    pub fn new(
        inputs: Inputs<'a>,
        index: &'a Index,
        pasted: &'a Pasted,
        wanted: &(dyn Fn(usize) -> bool + Sync),
    ) -> Self {
        let compile = |file: usize| {
            let is_read = wanted(file)
                && !index.links[file].foreign
                && !inputs.facts[file].syntax.text.is_empty();
            let (words, origins, survey) = match is_read {
                true => preprocess::expand(&View::new(inputs, index, file), pasted),
                false => Default::default(),
            };
            let tree = Tree::parse(&words);
            let keys = items::scope_keys(file, &words, &tree);
            (
                Compiled {
                    words,
                    origins,
                    tree,
                    keys,
                },
                survey,
            )
        };
        let (files, surveys): (Vec<_>, Vec<_>) = (0..inputs.facts.len())
            .into_par_iter()
            .with_max_len(4)
            .map(compile)
            .unzip();
        let mut items = items::Items::default();
        files
            .iter()
            .enumerate()
            .for_each(|(file, compiled)| items.add_file(file, compiled));
        let mut model = Model {
            inputs,
            index,
            items,
            arguments: Default::default(),
            graph: Default::default(),
            crowd_effects: Default::default(),
            hierarchy: Default::default(),
            addresses: Vec::new(),
            mentioned: OnceLock::new(),
            uniformity: Default::default(),
            used_namespaces: files.iter().map(|_| Default::default()).collect(),
            files,
            declared: Vec::new(),
            typed: Vec::new(),
            effects: Vec::new(),
            written: Vec::new(),
        };
        model.declare();
        model.typed = model.each_file(|file| infer::file(&model, file));
        model.connect();
        model.find_effects();
        (model.uniformity, model.written) = rayon::join(
            || uniformity::find(&model),
            || written::find(&model, surveys),
        );
        model
    }

    pub fn each_file<T: Send>(&self, work: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.files.len())
            .into_par_iter()
            .with_max_len(8)
            .map(work)
            .collect()
    }

    /// Whether it holds any code of a file.
    pub fn has_read(&self, file: usize) -> bool {
        self.words(file).count() > 0
    }

    pub fn words(&self, file: usize) -> &Words<'a> {
        &self.files[file].words
    }

    pub fn tree(&self, file: usize) -> &Tree {
        &self.files[file].tree
    }

    pub fn functions_in(&self, file: usize) -> impl Iterator<Item = FnRef> + use<> {
        (0..self.tree(file).functions.len())
            .map(move |index| Ref::new(file, FunctionId::new(index)))
    }

    pub fn functions(&self) -> impl Iterator<Item = FnRef> + '_ {
        (0..self.files.len()).flat_map(|file| self.functions_in(file))
    }

    pub fn expressions_in(
        &self,
        file: usize,
    ) -> impl DoubleEndedIterator<Item = Ref<ExprId>> + use<> {
        (0..self.tree(file).expressions.len()).map(move |index| Ref::new(file, ExprId::new(index)))
    }

    /// The expressions among some words, those in lambdas too.
    pub fn expressions_within(&self, file: usize, span: Span) -> impl Iterator<Item = ExprId> + '_ {
        let all = &self.tree(file).expressions;
        let first = all.partition_point(|it| it.span.end <= span.start);
        (first..all.len())
            .take_while(move |&index| all[index].span.start < span.end)
            .map(ExprId::new)
    }

    /// Whether an expression may be evaluated on a device.
    pub fn is_device_code(&self, expr: Ref<ExprId>) -> bool {
        let function = self.tree(expr.file()).function_of(expr.id);
        self.words(expr.file()).on_device(self[expr].span.start)
            && function.is_some_and(|it| self.runs_on_device(expr.with(it)))
    }

    pub fn type_of(&self, expr: Ref<ExprId>) -> &Ty<'a> {
        self.typed[expr.file()].of(expr.id)
    }

    pub fn type_of_variable(&self, variable: Ref<VariableId>) -> Ty<'a> {
        self.typed[variable.file()].of_variable(self, variable)
    }

    /// The variable or field that a name or a member access means.
    pub fn variable_of(&self, expr: Ref<ExprId>) -> Option<Ref<VariableId>> {
        match self[expr].kind {
            crate::syntax::ast::ExprKind::Local(id) => Some(expr.with(id)),
            _ => self.typed[expr.file()].variables.get(&expr.id).copied(),
        }
    }

    pub fn name_of(&self, variable: Ref<VariableId>) -> &'a str {
        self[variable]
            .name
            .map_or("", |name| self.words(variable.file()).last_name(name))
    }

    /// The definition of a class as a file sees it: the first, if it has specialisations.
    pub fn definition_of(&self, file: usize, ty: &Ty) -> Option<Ref<ClassId>> {
        self.resolver(file, ScopeId::new(0))
            .classes(ty.class()?)
            .next()
    }

    /// A namespace's or class's name from the global namespace, if code elsewhere can write it.
    pub fn qualified_name(&self, mut key: Key) -> Option<String> {
        let mut parts = Vec::new();
        while key != items::GLOBAL {
            let (outer, name) = self.items.parents.get(&key).filter(|it| !it.1.is_empty())?;
            parts.push(*name);
            key = *outer;
        }
        parts.reverse();
        Some(parts.join("::"))
    }

    /// The key of the namespace or class that a scope is, or lies in as a template's head.
    pub fn scope_key(&self, scope: Ref<ScopeId>) -> Key {
        self.files[scope.file()].keys[scope.id.index()]
    }

    /// Whether a file is under a `using namespace std` at its top level.
    pub fn uses_std(&self, file: usize) -> bool {
        let directives = items::within(
            self.items
                .all(items::member_key(items::GLOBAL, items::DIRECTIVES)),
            self.index.related(file),
        );
        directives.iter().any(|it| matches!(it.id, items::Item::Using(id) if self.words(it.file()).last_name(self[it.with(id)].target) == "std"))
    }

    /// A name as the project's own text, if it declares anything of that name.
    pub fn declared_name(&self, name: &str) -> Option<&'a str> {
        self.items.names.get(name).copied()
    }

    /// Whether the project declares anything of this name, in whatever scope.
    pub fn declares(&self, name: &str) -> bool {
        self.items.has_name(name)
    }
}
