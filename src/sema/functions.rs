//! Which scope each function belongs to, and which declarations are of one function.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::items::{
    CALL, CONSTRUCTOR, CONVERSION, DESTRUCTOR, Item, local_key, member_key, within,
};
use super::resolve::Meaning;
use super::types::{Kind, Parameter, Ty};
use super::{FnRef, Key, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

#[derive(Clone, Debug, Default)]
pub struct Identity<'a> {
    /// As `items` lists it. Empty for what is no function after all.
    pub name: &'a str,
    /// Its namespace or class. A lambda has none.
    pub home: Option<Key>,
    pub is_member: bool,
    /// Its own, and those of its other declarations or, for a lambda, of the function around it.
    pub qualifiers: Qualifiers,
    /// For a declaration, its definitions; for a definition, its declarations.
    pub twins: SmallVec<[FnRef; 1]>,
}

/// What one file's declarations come to, before any body is looked at.
#[derive(Debug, Default)]
pub struct Declared<'a> {
    pub functions: Vec<Identity<'a>>,
    /// The class whose parameters a `template <...>` gives.
    templates: FxHashMap<ScopeId, Key>,
    /// For each class.
    pub bases: Vec<Vec<Ty<'a>>>,
    variables: Vec<Ty<'a>>,
    results: Vec<Ty<'a>>,
}

impl<'a> Model<'a> {
    pub(super) fn declare(&mut self) {
        self.declared = self.each_file(|file| self.identify(file));
        for (file, declared) in self.declared.iter().enumerate() {
            for (index, it) in declared.functions.iter().enumerate() {
                let function = Ref::new(file, FunctionId::new(index));
                if self.files[file].tree[function.id]
                    .says
                    .contains(Says::VIRTUAL)
                {
                    self.items
                        .virtuals
                        .entry(it.name)
                        .or_default()
                        .push(function);
                }
                if let Some(home) = it.home {
                    self.items
                        .add(home, it.name, function.with(Item::Function(function.id)));
                }
                self.items
                    .by_name
                    .entry(it.name)
                    .or_default()
                    .push(function);
            }
        }
        let bases = self.each_file(|file| {
            let read = |class| self.resolver(file, ScopeId::new(0)).read_bases(class);
            Vec::from_iter(self.classes_in(file).map(read))
        });
        for (declared, bases) in self.declared.iter_mut().zip(bases) {
            declared.bases = bases;
        }
        let types = self.each_file(|file| self.read_types(file));
        for (declared, types) in self.declared.iter_mut().zip(types) {
            (declared.variables, declared.results) = types;
        }
        self.link_twins();
    }

    fn identify(&self, file: usize) -> Declared<'a> {
        let (words, tree, keys) = (self.words(file), self.tree(file), &self.files[file].keys);
        let mut declared = Declared::default();
        for class in &tree.classes {
            let is_primary = |path| {
                words
                    .last_segment(path)
                    .is_some_and(|it| it.arguments.is_none())
            };
            if let Some((head, _)) = tree
                .template_of(class.scope)
                .filter(|_| class.name.is_some_and(is_primary))
            {
                declared.templates.insert(head, keys[class.scope.index()]);
            }
        }
        for function in &tree.functions {
            let mut identity = Identity {
                qualifiers: function.qualifiers,
                ..Identity::default()
            };
            let Some(path) = function.name else {
                declared.functions.push(Identity {
                    name: CALL,
                    ..identity
                });
                continue;
            };
            let segments: SmallVec<[Segment; 2]> = words.segments(path).collect();
            let mut outer = tree.scopes_from(function.scope).skip(1);
            let lexical = match function.says.contains(Says::FRIEND) {
                true => outer.find(|&it| matches!(tree[it].kind, ScopeKind::Namespace { .. })),
                false => outer.next(),
            };
            let lexical = lexical.unwrap_or(function.scope);
            let resolver = self.resolver(file, lexical);
            if let Some((last, qualifier)) = segments.split_last() {
                let home = match qualifier {
                    [] => keys[lexical.index()],
                    _ => match resolver.path(Span::new(path.start, last.at - 1)) {
                        Meaning::Namespace(key) => key,
                        Meaning::Type(ty) if let Some(key) = ty.class() => key,
                        _ => qualifier
                            .iter()
                            .fold(keys[lexical.index()], |key, it| member_key(key, it.name)),
                    },
                };
                let is_typed = function.result.base != Base::Missing;
                identity.is_member = resolver.classes(home).next().is_some();
                identity.name = match last.name {
                    name if is_typed || matches!(name, DESTRUCTOR | CONVERSION) => name,
                    name if self.items.parents.get(&home).is_some_and(|it| it.1 == name) => {
                        CONSTRUCTOR
                    }
                    _ => "",
                };
                identity.home = Some(home).filter(|_| !identity.name.is_empty());
                if qualifier.iter().any(|it| it.arguments.is_some()) {
                    let is_head = |it: &ScopeId| matches!(tree[*it].kind, ScopeKind::Template(_));
                    let heads = tree.scopes_from(lexical).take_while(is_head);
                    declared
                        .templates
                        .extend(heads.last().map(|head| (head, home)));
                }
            }
            declared.functions.push(identity);
        }
        declared
    }

    fn read_types(&self, file: usize) -> (Vec<Ty<'a>>, Vec<Ty<'a>>) {
        let tree = self.tree(file);
        let variable = |(index, variable): (usize, &Variable)| {
            let ty = self.resolver(file, variable.scope).ty(&variable.ty);
            let is_open = variable.ty.base == Base::Auto
                || ty.kind == Kind::Pointer
                || ty.library() == Some("thread_group");
            let owner = local_key(file, "parameter", index);
            match variable.role {
                Role::Parameter if is_open => {
                    ty.around(Kind::Parameter(Parameter { owner, index: 0 }).into())
                }
                Role::Parameter if !variable.ty.is_reference() => {
                    let is_volatile = ty.is_volatile;
                    let mut ty = ty.decayed();
                    ty.is_volatile = is_volatile;
                    ty
                }
                _ => ty,
            }
        };
        let result = |it: &Function| self.resolver(file, it.scope).ty(&it.result);
        let variables = tree.variables.iter().enumerate().map(variable).collect();
        (variables, tree.functions.iter().map(result).collect())
    }

    fn link_twins(&mut self) {
        let mut bodies: FxHashMap<Key, Vec<FnRef>> = FxHashMap::default();
        for function in self.functions().filter(|&it| self[it].body.is_some()) {
            bodies
                .entry(self.key_of(function))
                .or_default()
                .push(function);
        }
        let is_prototype = |it: &FnRef| self[*it].body.is_none() && self.home(*it).is_some();
        let prototypes: Vec<FnRef> = self.functions().filter(is_prototype).collect();
        let definitions =
            |&it: &FnRef| Some((it, self.definitions_of(it, bodies.get(&self.key_of(it))?)));
        let pairs: Vec<_> = prototypes.par_iter().filter_map(definitions).collect();
        for (prototype, definitions) in pairs {
            for definition in definitions {
                for (one, other) in [(prototype, definition), (definition, prototype)] {
                    let qualifiers = self[other].qualifiers;
                    let identity = &mut self.declared[one.file()].functions[one.id.index()];
                    identity.twins.push(other);
                    identity.qualifiers |= qualifiers;
                }
            }
        }
        for (declared, compiled) in self.declared.iter_mut().zip(&self.files) {
            let tree = &compiled.tree;
            for (index, function) in tree.functions.iter().enumerate() {
                let outer = tree
                    .scopes_from(function.scope)
                    .skip(1)
                    .find_map(|it| tree[it].function);
                if let Some(outer) = outer.filter(|_| function.qualifiers.is_empty()) {
                    let mut qualifiers = declared.functions[outer.index()].qualifiers;
                    if qualifiers.any(Qualifiers::GLOBAL) {
                        qualifiers = Qualifiers::DEVICE;
                    }
                    declared.functions[index].qualifiers = qualifiers;
                }
            }
        }
    }

    /// Those of `bodies` that define a declaration: in its own units, or else in the nearest source.
    fn definitions_of(&self, prototype: FnRef, bodies: &[FnRef]) -> SmallVec<[FnRef; 2]> {
        let count = self[prototype].parameters.len();
        let is_template =
            self.is_template(prototype) || self[prototype].says.contains(Says::INSTANTIATION);
        let fits = |it: &FnRef| {
            let is_variadic = self[*it].says.contains(Says::VARIADIC);
            self[*it].parameters.len() == count || (is_template && is_variadic)
        };
        let is_same = |it: &FnRef| {
            let mut pairs = self
                .parameter_types(prototype)
                .zip(self.parameter_types(*it));
            pairs.all(|(own, other)| is_same_type(&own, &other))
        };
        let mut found = within(bodies, self.index.related(prototype.file()));
        found.retain(|it| fits(it) && is_same(it));
        if found.is_empty() && !self.is_internal(prototype) {
            let is_wanted = |it: &FnRef| fits(it) && is_same(it) && !self.is_internal(*it);
            let (files, file) = (&self.inputs.project.files, prototype.file());
            found = super::index::nearest(files, file, bodies, |it| it.file(), is_wanted).into();
        }
        found
    }

    pub fn identity(&self, function: FnRef) -> &Identity<'a> {
        &self.declared[function.file()].functions[function.id.index()]
    }

    /// Not known until the functions have been identified.
    pub(super) fn home(&self, function: FnRef) -> Option<Key> {
        self.declared.get(function.file())?.functions[function.id.index()].home
    }

    pub(super) fn key_of(&self, function: FnRef) -> Key {
        let Identity { name, home, .. } = self.identity(function);
        home.map_or(Key::MAX, |home| member_key(home, name))
    }

    pub fn qualifiers(&self, function: FnRef) -> Qualifiers {
        self.identity(function).qualifiers
    }

    pub fn is_kernel(&self, function: FnRef) -> bool {
        self.qualifiers(function).any(Qualifiers::GLOBAL)
    }

    /// A function with its other declarations.
    pub fn declarations(&self, function: FnRef) -> impl Iterator<Item = FnRef> + '_ {
        std::iter::once(function).chain(self.identity(function).twins.iter().copied())
    }

    /// Whether any declaration of a function says something.
    pub fn says(&self, function: FnRef, wanted: Says) -> bool {
        self.declarations(function)
            .any(|it| self[it].says.intersects(wanted))
    }

    /// A function's definitions, or itself if the project has none.
    pub fn definitions(&self, function: FnRef) -> SmallVec<[FnRef; 1]> {
        let twins = &self.identity(function).twins;
        match self[function].body.is_some() || twins.is_empty() {
            true => [function].into(),
            false => twins.clone(),
        }
    }

    /// The function's own template parameters, not its class's.
    pub fn template(&self, function: FnRef) -> Option<(Key, &[TemplateParameter])> {
        let (head, parameters) = self
            .tree(function.file())
            .template_of(self[function].scope)?;
        let owner = self.template_owner(function.with(head));
        (Some(owner) != self.home(function)).then_some((owner, parameters))
    }

    pub fn is_template(&self, function: FnRef) -> bool {
        self.template(function)
            .is_some_and(|(_, parameters)| !parameters.is_empty())
    }

    pub fn is_global(&self, function: FnRef) -> bool {
        self.home(function) == Some(super::items::GLOBAL)
    }

    /// The template that a function specialises or instantiates, or else its own definition.
    pub fn primary(&self, function: FnRef) -> FnRef {
        let is_special = self[function].says.contains(Says::INSTANTIATION)
            || self.template(function).is_some_and(|it| it.1.is_empty());
        let namesakes = is_special.then(|| {
            within(
                self.items.all(self.key_of(function)),
                self.index.related(function.file()),
            )
        });
        let template = namesakes.into_iter().flatten().find_map(|it| match it.id {
            Item::Function(id) => Some(it.with(id)).filter(|&it| {
                self.is_template(it) && self[it].parameters.len() == self[function].parameters.len()
            }),
            _ => None,
        });
        self.definitions(template.unwrap_or(function))[0]
    }

    /// Whether a function has an `if constexpr`.
    pub fn has_static_branch(&self, function: FnRef) -> bool {
        let tree = self.tree(function.file());
        let mut statements = self[function]
            .body
            .into_iter()
            .flat_map(|body| tree.substatements(body));
        statements.any(|it| {
            matches!(
                tree[it].kind,
                StmtKind::If {
                    is_constexpr: true,
                    ..
                }
            )
        })
    }

    /// Whether other sources cannot call it.
    pub fn is_internal(&self, function: FnRef) -> bool {
        let (tree, is_member) = (
            self.tree(function.file()),
            self.identity(function).is_member,
        );
        let is_hidden = |scope: ScopeId| match tree[scope].kind {
            ScopeKind::Namespace { is_internal, .. } => is_internal,
            ScopeKind::Class(_) => self[function].body.is_some(),
            _ => false,
        };
        (!is_member && self[function].says.contains(Says::STATIC))
            || tree.scopes_from(self[function].scope).any(is_hidden)
    }

    pub fn template_owner(&self, head: Ref<ScopeId>) -> Key {
        let class = self
            .declared
            .get(head.file())
            .and_then(|it| it.templates.get(&head.id));
        class
            .copied()
            .unwrap_or_else(|| local_key(head.file(), "template", head.id.index()))
    }

    /// A variable's type as its declaration gives it, which for `auto` is not known.
    pub fn declared_type(&self, variable: Ref<VariableId>) -> Ty<'a> {
        let all = self
            .declared
            .get(variable.file())
            .map_or(&[][..], |it| &it.variables);
        all.get(variable.id.index()).cloned().unwrap_or_default()
    }

    pub fn parameter_types(&self, function: FnRef) -> impl Iterator<Item = Ty<'a>> + '_ {
        let parameters = self[function].parameters.iter();
        parameters.map(move |&it| self.declared_type(function.with(it)))
    }

    pub fn declared_result(&self, function: FnRef) -> &Ty<'a> {
        &self.declared[function.file()].results[function.id.index()]
    }
}

/// Whether two declarations may give a parameter the same type.
pub fn is_same_type<'a>(one: &Ty<'a>, other: &Ty<'a>) -> bool {
    one.is_open()
        || other.is_open()
        || match (&one.kind, &other.kind) {
            _ if one.depth != other.depth => false,
            (Kind::Class(one, _), Kind::Class(other, _)) => one == other,
            (Kind::Library(one, _), Kind::Library(other, _)) => {
                one.trim_start_matches('_') == other.trim_start_matches('_')
            }
            // One of the two files may see only a declaration of the class, or no `typedef`.
            (Kind::Library(name, _), _) | (_, Kind::Library(name, _)) => {
                super::library::vector(name).is_none()
            }
            (one, other) => one == other,
        }
}
