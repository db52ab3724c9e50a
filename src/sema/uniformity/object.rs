//! The values that new objects start with.

use super::call::own_part;
use super::{Frame, Value, Varies, this};
use crate::sema::{CONSTRUCTOR, ClassRef, Effects, Form, Ref, Storage, Ty};
use crate::syntax::ast::*;

impl<'a> Frame<'_, '_, 'a> {
    /// The value that an object of a type gets from an expression.
    pub(super) fn initialise(&mut self, ty: &Ty<'a>, value: ExprId) -> Value<'a> {
        match &self.tree[value].kind {
            ExprKind::List(all) => {
                let mut value = self.aggregate(ty, all);
                value.join(&self.made_from(self.function.file(), ty, all.len()));
                value
            }
            _ => self.stored(value),
        }
    }

    /// Values in brackets, which fill a class's fields in order if it has no constructor.
    pub(super) fn aggregate(&mut self, ty: &Ty<'a>, values: &[ExprId]) -> Value<'a> {
        let (model, words) = (self.model, self.model.words(self.function.file()));
        let class = model
            .definition_of(self.function.file(), ty)
            .filter(|&it| model[it].bases.is_empty());
        let mut whole = self.defaults(ty);
        for (index, &expr) in values.iter().enumerate() {
            let field = class.and_then(|class| Some(class.with(*model[class].fields.get(index)?)));
            let is_copy =
                self.type_of(expr).class() == ty.class() || self.type_of(expr).is_unknown();
            let is_listed = |it: &_| {
                !model.declared_type(*it).is_array()
                    && !words.is(self.tree[expr].span.start - 1, "=")
            };
            match field.filter(|it| (values.len() > 1 || !is_copy) && is_listed(it)) {
                Some(field) => {
                    let value = match model[field].ty.is_reference() {
                        true => self.escape_from(expr, true),
                        false => self.initialise(&model.declared_type(field), expr),
                    };
                    whole.update(&[model.name_of(field)], &value, true);
                }
                None if values.len() == 1 || ty.is_array() => whole.join(&self.stored(expr)),
                None => whole = whole.with(self.stored(expr).whole()),
            }
        }
        whole
    }

    /// What a new object gets from its parts, and from the initialisers of its fields.
    pub(super) fn defaults(&mut self, ty: &Ty<'a>) -> Value<'a> {
        let class = self
            .model
            .definition_of(self.function.file(), &ty.without_arrays());
        class.map(|it| self.defaults_of(it)).unwrap_or_default()
    }

    fn defaults_of(&mut self, class: ClassRef) -> Value<'a> {
        if let Some(known) = self.analysis.defaults.get(&class) {
            return known.clone();
        }
        self.analysis.defaults.insert(class, Value::default());
        let (model, tree, mut whole) =
            (self.model, self.model.tree(class.file()), Value::default());
        for base in model
            .resolver(class.file(), model[class].scope)
            .read_bases(class)
        {
            whole.join(&self.made_from(class.file(), &base, 0));
        }
        for field in model[class].fields.iter().map(|&it| class.with(it)) {
            let differs = |it: ExprId| {
                let called = model
                    .call_of(field.with(it))
                    .map(|call| model.call_effects(field.file(), call));
                let copied = model
                    .variable_of(field.with(it))
                    .map(|it| whole.member(model.name_of(it)));
                called
                    .unwrap_or_else(|| model.effects_of(field.with(it)))
                    .contains(Effects::PER_THREAD)
                    || copied.is_some_and(|it| it.whole().differs())
            };
            let value = match model[field].value {
                Some(value) if tree.subexpressions(value).any(differs) => Varies::THREAD.into(),
                _ if model[field].ty.is_reference() => Value::default(),
                _ => self.made_from(field.file(), &model.declared_type(field), 0),
            };
            whole.update(&[model.name_of(field)], &value, true);
        }
        self.analysis.defaults.insert(class, whole.clone());
        whole
    }

    /// An object that the language makes from some number of values, where no call shows it.
    fn made_from(&mut self, file: usize, ty: &Ty<'a>, count: usize) -> Value<'a> {
        let model = self.model;
        let Some(class) = model.definition_of(file, &ty.without_arrays()) else {
            return Value::default();
        };
        let fitting = model
            .methods(class, CONSTRUCTOR)
            .into_iter()
            .filter(|&it| model.takes(it, count));
        let mut bodies = fitting.flat_map(|it| model.definitions(it));
        match bodies.any(|it| model.effects(it).contains(Effects::PER_THREAD)) {
            true => Varies::THREAD.into(),
            false => deeper(|| self.defaults_of(class)),
        }
    }

    /// How an object differs that a constructor makes of an argument or a result of another type.
    pub(super) fn constructed(&self, value: ExprId) -> Varies {
        let calls = self
            .model
            .calls_within(self.function, self.tree[value].span);
        let own = calls.filter(|it| it.form == Form::Convert && it.name == CONSTRUCTOR);
        own.map(|it| own_part(self.model.call_effects(self.function.file(), it)))
            .collect()
    }

    /// Declares what a lambda's list of captures initialises, and returns its closure.
    pub(super) fn closure(&mut self, lambda: FunctionId) -> Value<'a> {
        let (model, tree, file) = (self.model, self.tree, self.function.file());
        let Function {
            span, list, body, ..
        } = &tree[lambda];
        let captures = Span::new(span.start + 2, list.start);
        if captures.range().any(|at| model.words(file).is(at, "=")) {
            let all = (0..tree.variables.len()).map(VariableId::new);
            for id in all
                .filter(|&it| tree[it].span.start > span.start && tree[it].span.start < list.start)
            {
                match tree[id].value.filter(|_| tree[id].ty.is_reference()) {
                    Some(value) => _ = self.escape_from(value, true),
                    None => self.declare(id),
                }
            }
        }
        // Its stores to the method's object are not followed.
        let stores = |it: ExprId| match tree[it].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Unary("++" | "--", target)
                if model.storage(Ref::new(file, target)) == Storage::Object =>
            {
                Some(target)
            }
            _ => None,
        };
        let uses_object = model
            .effects(Ref::new(file, lambda))
            .contains(Effects::OBJECT);
        let inside = body
            .iter()
            .filter(|_| uses_object)
            .flat_map(|&it| tree.expressions_in(it));
        for target in inside.filter_map(stores) {
            let location = self.locate(target);
            self.add_to(&location, Varies::THREAD.into());
        }
        self.load(&self.behind(this())).whole().uneven().into()
    }
}
