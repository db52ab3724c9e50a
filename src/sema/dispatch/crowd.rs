//! The guesses at a callee, where they are too many to list with each call. A template library has
//! thousands of `operator()`, and as many calls of one on an object of unknown type.

use rustc_hash::FxHashMap;

use crate::sema::{FnRef, Model};

/// What a call asks of a function that it may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape<'a> {
    pub name: &'a str,
    /// It is a method or a lambda.
    pub of_object: bool,
    pub on_device: bool,
    /// The number of arguments, if that is known.
    pub count: Option<u16>,
}

/// All the functions of a shape that share a unit with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Crowd<'a> {
    pub shape: Shape<'a>,
    /// The first of the files that see the same.
    pub viewer: u32,
}

/// The definitions of each shape.
#[derive(Clone, Debug, Default)]
pub struct Members<'a>(FxHashMap<Shape<'a>, Vec<FnRef>>);

impl<'a> Members<'a> {
    fn all(&mut self, model: &Model<'a>, shape: Shape<'a>) -> &mut Vec<FnRef> {
        self.0.entry(shape).or_insert_with(|| {
            let declared = model.namesakes(shape.name).iter();
            let fitting = declared.filter(|&&it| model.has_shape(it, shape));
            let mut all = Vec::from_iter(fitting.flat_map(|&it| model.bodies(it)));
            all.sort_unstable();
            all.dedup();
            all
        })
    }

    pub fn list(&mut self, model: &Model<'a>, crowd: Crowd<'a>) {
        self.all(model, crowd.shape);
    }

    /// The members of a crowd that has been listed.
    pub fn of<'m>(&'m self, model: &'m Model<'a>, crowd: Crowd<'a>) -> impl Iterator<Item = FnRef> {
        let all = self.0.get(&crowd.shape).into_iter().flatten().copied();
        all.filter(model.crowd_test(crowd))
    }

    /// Those members of a crowd that have not been taken before.
    pub fn take(&mut self, model: &Model<'a>, crowd: Crowd<'a>) -> Vec<FnRef> {
        let (all, is_seen) = (self.all(model, crowd.shape), model.crowd_test(crowd));
        all.extract_if(.., |it| is_seen(it)).collect()
    }
}

impl<'a> Model<'a> {
    /// The functions of a name, whatever their scope.
    pub(in crate::sema) fn namesakes(&self, name: &str) -> &[FnRef] {
        self.items.by_name.get(name).map_or(&[], |all| all)
    }

    pub(in crate::sema) fn has_shape(&self, function: FnRef, shape: Shape) -> bool {
        shape.of_object == (self.identity(function).is_member || self[function].name.is_none())
            && (!shape.on_device || self.suits_device(function))
            && shape.count.is_none_or(|it| self.takes(function, it.into()))
    }

    /// Tells whether a function of a crowd's shape is in it.
    pub(in crate::sema) fn crowd_test(&self, crowd: Crowd) -> impl Fn(&FnRef) -> bool {
        let related = self.index.related(crowd.viewer as usize);
        |&function| {
            related.holds(function.file())
                || (self.identity(function).twins.iter()).any(|it| related.holds(it.file()))
        }
    }
}
