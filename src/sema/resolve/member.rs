//! Looks names up in classes and their bases.

use super::*;

impl<'a> Resolver<'_, 'a> {
    /// A class as its own members see it.
    pub fn own_type(self, owner: Key) -> Ty<'a> {
        let count = |class: Ref<ClassId>| {
            let template = self
                .model
                .tree(class.file())
                .template_of(self.model[class].scope);
            template.map_or(0, |(_, parameters)| parameters.len())
        };
        let count = self.classes(owner).map(count).max().unwrap_or(0);
        let parameter = |index: usize| Kind::Parameter(Parameter { owner, index }).into();
        Kind::Class(
            owner,
            (count > 0).then(|| (0..count).map(parameter).collect()),
        )
        .into()
    }

    /// A member of a class or of one of its bases.
    pub fn member(self, class: &Ty<'a>, segment: Segment<'a>) -> Meaning<'a> {
        let Kind::Class(key, _) = class.kind else {
            return match class.is_dependent() && class.height() < MAX_HEIGHT {
                true => {
                    Meaning::Dependent(Kind::Member(Arc::new(class.clone()), segment.name).into())
                }
                false => Meaning::Unknown,
            };
        };
        if !self.model.items.has_name(segment.name) {
            return Meaning::Unknown;
        }
        let own = self.meaning(
            self.items(member_key(key, segment.name)),
            segment,
            Some(class),
        );
        match own {
            Meaning::Unknown => self.inherited(key, |inner| inner.bases(class), segment),
            own => own,
        }
    }

    /// A member as one definition of a class sees it, whatever its other specialisations declare.
    pub(super) fn own_member(
        self,
        class: Ref<ClassId>,
        key: Key,
        segment: Segment<'a>,
    ) -> Meaning<'a> {
        let (model, all) = (
            self.model,
            self.model.items.all(member_key(key, segment.name)),
        );
        let near = all[all.partition_point(|it| it.file() < self.file)..]
            .iter()
            .copied();
        let near = near.take_while(|it| it.file() == self.file);
        let found =
            Found::from_iter(near.filter(|&it| model[class].span.holds(model.start_of(it))));
        if found.is_empty() && !all.is_empty() && self.classes(key).nth(1).is_none() {
            // Its body may include another file.
            return self.member(&self.own_type(key), segment);
        }
        let own =
            (!found.is_empty()).then(|| self.meaning(found, segment, Some(&self.own_type(key))));
        match own.unwrap_or_default() {
            Meaning::Unknown if !model[class].bases.is_empty() => {
                self.inherited(key, |inner| inner.read_bases(class), segment)
            }
            own => own,
        }
    }

    fn inherited(
        self,
        key: Key,
        bases: impl Fn(Self) -> Vec<Ty<'a>>,
        segment: Segment<'a>,
    ) -> Meaning<'a> {
        let Some(inner) = self.step(self.file, self.scope) else {
            return Meaning::Unknown;
        };
        let bases = bases(inner)
            .into_iter()
            .filter(|it| it.class().is_some_and(|it| it != key));
        let mut inherited = bases.map(|base| inner.member(&base, segment));
        inherited
            .find(|it| *it != Meaning::Unknown)
            .unwrap_or_default()
    }

    /// What `of` gives for a data member, if that is the same in all the class's specialisations.
    /// Inside one of them, the others do not count.
    pub fn agreed<T: PartialEq>(
        self,
        member: Ref<VariableId>,
        class: Option<&Ty<'a>>,
        of: impl Fn(Ref<VariableId>) -> T,
    ) -> Option<T> {
        let own = of(member);
        let Some(key) = class
            .filter(|it| !it.arguments().is_empty())
            .and_then(Ty::class)
        else {
            return Some(own);
        };
        let differs = |it: &Ref<Item>| match it.id {
            Item::Variable(other) => {
                let other = it.with(other);
                other != member && self.model[other].role == Role::Field && of(other) != own
            }
            _ => false,
        };
        let namesakes = self.items(member_key(key, self.model.name_of(member)));
        (!namesakes.iter().any(differs) || class == Some(&self.own_type(key))).then_some(own)
    }

    pub fn member_named(self, class: &Ty<'a>, name: &'a str) -> Meaning<'a> {
        self.member(class, plain(name))
    }

    pub fn bases(self, class: &Ty<'a>) -> Vec<Ty<'a>> {
        let definitions = class.class().into_iter().flat_map(|key| self.classes(key));
        let written = distinct(definitions.flat_map(|it| self.read_bases(it)));
        let bindings = if !written.is_empty() {
            class.bindings()
        } else {
            Default::default()
        };
        written
            .iter()
            .map(|it| self.substitute(it, &bindings))
            .collect()
    }

    /// The bases of one definition, in terms of its own parameters.
    pub(in crate::sema) fn read_bases(self, class: Ref<ClassId>) -> Vec<Ty<'a>> {
        let (model, file) = (self.model, class.file());
        if let Some(known) = model
            .declared
            .get(file)
            .and_then(|it| it.bases.get(class.id.index()))
        {
            return known.clone();
        }
        let paths = &model[class].bases;
        let outer = model.tree(file)[model[class].scope]
            .parent
            .filter(|_| !paths.is_empty());
        let outer = outer.and_then(|it| self.step(file, it));
        outer.map_or(Vec::new(), |outer| {
            paths.iter().map(|&it| outer.named_type(it)).collect()
        })
    }
}
