//! Reads written types, and puts template arguments into them.

use super::*;

impl<'m, 'a> Resolver<'m, 'a> {
    pub(super) fn class_type(self, class: Ref<ClassId>, segment: Segment<'a>) -> Ty<'a> {
        let (file, scope) = (class.file(), self.model[class].scope);
        let key = self.model.files[file].keys[scope.index()];
        if segment.arguments.is_none() {
            return self.own_type(key);
        }
        let mut arguments = self.arguments(segment);
        let template = self.model.tree(file).template_of(scope);
        if let Some((head, parameters)) = template
            && let Some(inner) = self.step(file, head)
        {
            for default in parameters
                .iter()
                .skip(arguments.len())
                .map_while(|it| it.default)
            {
                let so_far = Ty::from(Kind::Class(key, Some(arguments.as_slice().into())));
                arguments.push(self.substitute(&inner.argument(default), &so_far.bindings()));
            }
        }
        Kind::Class(key, Some(arguments.into())).into()
    }

    pub(super) fn alias(
        self,
        alias: Ref<AliasId>,
        segment: Segment<'a>,
        class: Option<&Ty<'a>>,
    ) -> Option<Ty<'a>> {
        let Alias { scope, ty, name } = &self.model[alias];
        // `typedef struct S S;` names itself.
        let words = self.model.words(alias.file());
        if matches!(ty.base, Base::Named(path) if path.end == path.start + 1 && words.is(path.start, words.text(*name)))
        {
            return None;
        }
        let target = self.step(alias.file(), *scope)?.ty(ty);
        let mut bindings = class.map(Ty::bindings).unwrap_or_default();
        if segment.arguments.is_some() {
            let owner = self.model.template_owner(alias.with(*scope));
            let bind = |(index, ty)| (Parameter { owner, index }, ty);
            bindings.extend(self.arguments(segment).into_iter().enumerate().map(bind));
        }
        Some(self.substitute(&target, &bindings))
    }

    /// The template arguments that follow a name.
    pub fn arguments(self, segment: Segment<'a>) -> Vec<Ty<'a>> {
        let Some(list) = segment.arguments else {
            return Vec::new();
        };
        let inner = self.step(self.file, self.scope);
        let read = |span: Span| inner.map(|it| it.argument(span)).unwrap_or_default();
        self.model
            .words(self.file)
            .split(list)
            .into_iter()
            .map(read)
            .collect()
    }

    pub(in crate::sema) fn argument(self, mut span: Span) -> Ty<'a> {
        let words = self.model.words(self.file);
        span.start += At::from(words.is(span.start, "&"));
        let meaning = match words
            .path(span.start, false)
            .filter(|path| path.end == span.end)
        {
            Some(path) => self.path(path),
            None => Meaning::Unknown,
        };
        let ty = match meaning {
            Meaning::Functions(all, _) => Kind::Functions(all.into()).into(),
            Meaning::Value(parameter) => Kind::Parameter(parameter).into(),
            Meaning::Type(ty) | Meaning::Dependent(ty) => ty,
            Meaning::Unknown if let Some(ty) = words.type_in(span) => self.ty(&ty),
            _ => self
                .constant(span)
                .map_or(Kind::Unknown, Kind::Number)
                .into(),
        };
        Some(ty)
            .filter(|it| it.height() < MAX_HEIGHT)
            .unwrap_or_default()
    }

    pub fn named_type(self, path: Span) -> Ty<'a> {
        match self.path(path) {
            Meaning::Type(ty) | Meaning::Dependent(ty) => ty,
            // A function may hide a class of its name.
            Meaning::Functions(all, _) => {
                let key = self.model.key_of(all[0]);
                self.classes(key)
                    .next()
                    .map(|_| self.own_type(key))
                    .unwrap_or_default()
            }
            Meaning::Unknown if let Some(last) = self.model.words(self.file).last_segment(path) => {
                library::named_type(last.name, self.arguments(last))
            }
            _ => Ty::default(),
        }
    }

    pub fn ty(self, syntax: &TypeSyntax) -> Ty<'a> {
        let (words, tree) = (self.model.words(self.file), self.model.tree(self.file));
        let mut base: Ty = match syntax.base {
            Base::Scalar(scalar) => scalar.into(),
            Base::Named(path) => self.named_type(path),
            Base::Defined(span) => {
                let at = tree
                    .classes
                    .partition_point(|it| it.span.start < span.start);
                let key = |class: &Class| self.model.files[self.file].keys[class.scope.index()];
                tree.classes
                    .get(at)
                    .map_or(Kind::Unknown, |it| Kind::Class(key(it), None))
                    .into()
            }
            Base::Of(span) if words.path(span.start, false) == Some(span) => {
                match self.path(span) {
                    Meaning::Variable(variable, _)
                        if let Some(inner) =
                            self.step(variable.file(), self.model[variable].scope) =>
                    {
                        inner.ty(&self.model[variable].ty)
                    }
                    _ => Ty::default(),
                }
            }
            Base::Of(_) | Base::Auto | Base::Missing => Ty::default(),
        };
        base.is_volatile |= syntax.is_volatile;
        base.is_conditional |= self.model.is_conditional(self.file, syntax.at);
        syntax.layers.iter().fold(base, Ty::under)
    }

    pub fn substitute(self, ty: &Ty<'a>, bindings: &Bindings<'a>) -> Ty<'a> {
        let each =
            |all: &Arc<[Ty<'a>]>| all.iter().map(|it| self.substitute(it, bindings)).collect();
        let inner: Ty = match &ty.kind {
            _ if bindings.is_empty() => return ty.clone(),
            Kind::Parameter(own)
                if let Some((_, bound)) = bindings.iter().find(|it| it.0 == *own) =>
            {
                bound.clone()
            }
            Kind::Class(key, Some(all)) => Kind::Class(*key, Some(each(all))).into(),
            Kind::Library(name, Some(all)) => Kind::Library(name, Some(each(all))).into(),
            Kind::Member(owner, name) => self.member_type(&self.substitute(owner, bindings), name),
            _ => return ty.clone(),
        };
        Some(ty.around(inner))
            .filter(|it| it.height() <= MAX_HEIGHT)
            .unwrap_or_default()
    }

    /// The type that a member is or has.
    pub fn member_type(self, class: &Ty<'a>, name: &'a str) -> Ty<'a> {
        let Some(inner) = self.step(self.file, self.scope) else {
            return Ty::default();
        };
        match (inner.member_named(class, name), &class.kind) {
            (_, Kind::Library(owner, _)) => library::member_type(owner, name),
            (meaning, _) => inner.type_of(&meaning),
        }
    }

    pub fn type_of(self, meaning: &Meaning<'a>) -> Ty<'a> {
        match meaning {
            Meaning::Type(ty) | Meaning::Dependent(ty) => ty.clone(),
            Meaning::Functions(all, _) => Kind::Functions(all.as_slice().into()).into(),
            Meaning::Value(parameter) => Kind::Parameter(*parameter).into(),
            Meaning::Variable(variable, class) => {
                let bindings = class.as_ref().map(Ty::bindings).unwrap_or_default();
                let declared = |it| self.model.declared_type(it);
                let ty = self.agreed(*variable, class.as_ref(), declared);
                self.substitute(&ty.unwrap_or_default(), &bindings)
            }
            Meaning::Unknown | Meaning::Namespace(_) => Ty::default(),
        }
    }
}
