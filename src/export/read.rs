//! Reads written types and template arguments, under the bindings of the printer's frame.

use super::narrow;
use super::printer::{Printer, Result, Source, Value};
use super::types::{Argument, Region, Ty};
use crate::sema::{self, Kind, Meaning, Parameter, Ref, library};
use crate::syntax::ast::*;

impl<'a> Printer<'_, 'a> {
    /// An expression that the file's tree leaves unparsed.
    pub fn loose(&mut self, scope: Ref<ScopeId>, span: Span) -> Result<Value> {
        let (tree, expr) = Tree::parse_expression(self.model.words(scope.file()), span);
        let source = Source {
            file: scope.file(),
            tree: &tree,
            scope: Some(scope.id),
        };
        self.expr(source, expr)
    }

    /// The value of an integer constant, of which nothing else is written.
    pub fn constant(&mut self, scope: Ref<ScopeId>, span: Span) -> Result<(i64, Scalar)> {
        let features = self.features.clone();
        let was_static = std::mem::replace(&mut self.is_static, true);
        let value = self.loose(scope, span);
        (self.features, self.is_static) = (features, was_static);
        let value = value?;
        let text = || self.model.words(scope.file()).spelling(span);
        (value.known.zip(value.ty.number()))
            .ok_or_else(|| self.refusal(format!("`{}`, which is no known constant,", text())))
    }

    pub fn bound(&self, parameter: Parameter) -> Result<Argument> {
        let found = self.frame.bindings.iter().find(|it| it.0 == parameter);
        (found.map(|it| it.1.clone()))
            .ok_or_else(|| self.refusal("a template argument that the program does not show"))
    }

    /// The type that some words are, if they are one.
    pub fn type_in(&mut self, scope: Ref<ScopeId>, span: Span) -> Result<Option<Ty>> {
        let words = self.model.words(scope.file());
        let Some(syntax) = words.type_in(span) else {
            return Ok(None);
        };
        let is_type = match syntax.base {
            Base::Named(path) => self.names_type(scope, path),
            _ => true,
        };
        let name = span.range().find(|&at| words.is(at, "[")).unwrap_or(0);
        (is_type.then(|| self.written(scope, &syntax, name))).transpose()
    }

    pub fn names_type(&self, scope: Ref<ScopeId>, path: Span) -> bool {
        let resolver = self.model.resolver(scope.file(), scope.id);
        match resolver.path(path) {
            Meaning::Type(_) => true,
            Meaning::Dependent(_) => {
                (self.model.words(scope.file())).is(path.start.wrapping_sub(1), "typename")
            }
            Meaning::Unknown => {
                let ty = resolver.named_type(path);
                let is_known = |it| library::vector(it).is_some() || narrow::named(it).is_some();
                ty.scalar().is_some() || ty.library().is_some_and(is_known)
            }
            _ => false,
        }
    }

    pub fn argument(&mut self, scope: Ref<ScopeId>, span: Span) -> Result<Argument> {
        Ok(match self.type_in(scope, span)? {
            Some(ty) => Argument::Type(ty),
            None => {
                let (value, scalar) = self.constant(scope, span)?;
                Argument::Number(value, scalar)
            }
        })
    }

    /// The template arguments at the end of a name.
    pub fn arguments(&mut self, scope: Ref<ScopeId>, path: Span) -> Result<Vec<Argument>> {
        let words = self.model.words(scope.file());
        let list = words.last_segment(path).and_then(|it| it.arguments);
        let pieces = list.map(|it| words.split(it)).unwrap_or_default();
        (pieces.into_iter().map(|it| self.argument(scope, it))).collect()
    }

    /// A variable's type, without its reference.
    pub fn declared(&mut self, id: Ref<VariableId>) -> Result<Ty> {
        let variable = &self.model[id];
        let words = self.model.words(id.file());
        let start = variable.name.map_or(variable.span.start, |it| it.end);
        let open = (start..variable.span.end).find(|&at| words.is(at, "["));
        let at = variable.name.unwrap_or(variable.span).start;
        self.at(id.file(), at, |it| {
            it.written(id.with(variable.scope), &variable.ty, open.unwrap_or(0))
        })
    }

    /// `open` is the `[` of the first length, if the type has any.
    pub fn written(
        &mut self,
        scope: Ref<ScopeId>,
        syntax: &TypeSyntax,
        mut open: At,
    ) -> Result<Ty> {
        let (file, words) = (scope.file(), self.model.words(scope.file()));
        let resolver = self.model.resolver(file, scope.id);
        let bare = TypeSyntax {
            layers: Vec::new(),
            ..syntax.clone()
        };
        let found = resolver.ty(&bare);
        let mut ty = match syntax.base {
            Base::Of(span) => self.loose(scope, span)?.ty,
            Base::Named(path) if found.is_array() => {
                self.array_alias(file, words.last_name(path))?
            }
            Base::Named(path)
                if let Kind::Class(key, Some(all)) = &found.kind
                    && found.depth == 0
                    && all.iter().any(sema::Ty::is_unknown) =>
            {
                let arguments = self.arguments(scope, path)?;
                self.class(file, *key, arguments, words.last_name(path))?
            }
            Base::Named(path) => self.concrete(file, &found, words.last_name(path))?,
            Base::Defined(_) => self.concrete(file, &found, "Unnamed")?,
            _ => self.concrete(file, &found, words.text(syntax.at))?,
        };
        let mut lengths = Vec::new();
        for _ in syntax.layers.iter().filter(|it| **it == Layer::Array) {
            if !words.is(open, "[") {
                return self.refuse("this array type");
            }
            let inside = Span::new(open, words.skip(open)).inside();
            let length = match inside.is_empty() {
                true => 0,
                false => self.constant(scope, inside)?.0,
            };
            lengths.push(usize::try_from(length).or(self.refuse("a negative length"))?);
            open = words.skip(open);
        }
        for layer in &syntax.layers {
            ty = match layer {
                Layer::Reference => ty,
                Layer::Function(_) => return self.refuse("a pointer to a function"),
                _ if ty.as_pointer().is_some() => return self.refuse("a pointer in memory"),
                Layer::Array => Ty::Array(Box::new(ty.stored()), lengths.pop().unwrap_or(0)),
                Layer::Pointer { .. } => {
                    let region = Region {
                        is_const: syntax.is_const,
                        is_volatile: found.is_volatile,
                        ..Region::default()
                    };
                    Ty::pointer(ty.stored(), region)
                }
            };
        }
        Ok(ty)
    }

    /// The model's types have no lengths, so the alias of an array is read from its declaration.
    fn array_alias(&mut self, file: usize, name: &str) -> Result<Ty> {
        let model = self.model;
        let aliases = |&file: &usize| model.tree(file).aliases.iter().map(move |it| (file, it));
        let all = model.index.related(file).iter().flat_map(aliases);
        let all: Vec<_> = all
            .filter(|(file, it)| model.words(*file).is(it.name, name))
            .collect();
        let [(file, alias)] = all[..] else {
            return self.refuse(format!("the array type `{name}`"));
        };
        let words = model.words(file);
        let open = (alias.name..words.count()).find(|&at| matches!(words.text(at), "[" | ";"));
        let read =
            |it: &mut Self| it.written(Ref::new(file, alias.scope), &alias.ty, open.unwrap_or(0));
        Ok(self.within(self.frame.bindings.clone(), read)?.0)
    }

    /// One of the model's types. `name` is how the program writes it.
    pub fn concrete(&mut self, file: usize, ty: &sema::Ty<'a>, name: &str) -> Result<Ty> {
        if ty.is_array() {
            return self.refuse(format!("the array type `{name}`"));
        }
        if ty.depth > 0 {
            let region = Region {
                is_volatile: ty.is_volatile,
                ..Region::default()
            };
            return match self.concrete(file, &ty.element(), name)? {
                Ty::Pointer(_) => self.refuse("a pointer in memory"),
                to => Ok(Ty::pointer(to.stored(), region)),
            };
        }
        match &ty.kind {
            Kind::Scalar(Scalar::Integer { bits: 128, .. }) => self.refuse("a 128-bit integer"),
            Kind::Scalar(scalar) => Ok(Ty::Scalar(*scalar)),
            Kind::Parameter(parameter) => match self.bound(*parameter)? {
                Argument::Type(ty) => Ok(ty),
                Argument::Number(_, scalar) => Ok(Ty::Scalar(scalar)),
            },
            Kind::Library("thread_block", _) => Ok(Ty::Block),
            Kind::Library(name, _) if let Some(it) = narrow::named(name) => Ok(Ty::Narrow(it)),
            Kind::Library(name, _) => match library::vector(name) {
                Some((scalar, count)) => Ok(Ty::Vector(scalar, count)),
                None => self.refuse(format!("the type `{name}`")),
            },
            Kind::Class(key, _) => {
                let mut arguments = Vec::new();
                for argument in ty.arguments() {
                    arguments.push(match argument.kind {
                        Kind::Number(value) => Argument::Number(value, Scalar::INT),
                        Kind::Parameter(it) if argument.depth == 0 => self.bound(it)?,
                        _ => Argument::Type(self.concrete(file, argument, name)?),
                    });
                }
                self.class(file, *key, arguments, name)
            }
            Kind::Pointer | Kind::Functions(_) => self.refuse("a function as a value"),
            _ => self.refuse(format!("the type `{name}`")),
        }
    }

    /// Refuses words that stand under an `#if` whose condition cannot be worked out.
    pub fn ensure_settled(&mut self, file: usize, span: Span) -> Result<()> {
        let model = self.model;
        let is_open = |place: sema::Place| {
            let branch = model.inputs.facts[place.file()]
                .syntax
                .branch_of(place.token());
            !model.index.links[place.file()].truths[branch].certain
        };
        let is_doubtful = |&at: &At| model.before(file, at).any(|it| is_open(it.place));
        match span.range().find(is_doubtful) {
            Some(at) => self.at(file, at, |it| {
                it.refuse("code under an `#if` that is not settled")
            }),
            None => Ok(()),
        }
    }
}
