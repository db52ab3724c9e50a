//! Works out which memory an expression names or points to.

use super::{Frame, Location, Place, Slot, Value, Varies, this};
use crate::syntax::ast::*;

impl<'a> Frame<'_, '_, 'a> {
    /// A value that is put where its further uses are not followed.
    pub(super) fn stored(&mut self, expr: ExprId) -> Value<'a> {
        match self.type_of(expr).depth > 0 {
            true => self.escape(expr),
            false => self.value(expr),
        }
    }

    pub(super) fn escape(&mut self, pointer: ExprId) -> Value<'a> {
        self.escape_from(pointer, false)
    }

    /// Anything may be written to a thread's variable whose address is kept out of sight.
    pub(super) fn escape_from(&mut self, expr: ExprId, is_reference: bool) -> Value<'a> {
        let location = if is_reference {
            self.locate(expr)
        } else {
            self.pointee(expr)
        };
        if location.places.is_empty() {
            return location.rest;
        }
        self.store(&location.offset(Varies::empty()), Varies::THREAD.into());
        Varies::THREAD.into()
    }

    pub(super) fn variable(id: VariableId) -> Location<'a> {
        let (slot, path) = (Slot::Variable(id), Default::default());
        Location {
            places: [Place { slot, path }].into(),
            ..Location::default()
        }
    }

    /// What a local pointer or reference leads to.
    pub(super) fn behind(&self, id: VariableId) -> Location<'a> {
        let state = self
            .state
            .as_ref()
            .and_then(|state| state.get(&Slot::Variable(id)));
        let captured = self.analysis.captured.get(&self.function.with(id));
        let mut location = Location {
            places: self.aliases.get(&id).cloned().unwrap_or_default(),
            rest: state.or(captured).cloned().unwrap_or_default(),
            is_partial: true,
        };
        // A parameter that is a reference stands for all that its caller gave.
        let is_reference = |id: VariableId| id != this() && self.tree[id].ty.is_reference();
        location.is_partial = !matches!(&location.places[..], [Place { slot: Slot::Target(own), .. }] if *own == id && is_reference(id));
        // A lambda reaches the target through the variable itself.
        if captured.is_some()
            && self.tree[self.tree[id].scope].function != Some(self.function.id)
            && self.tree[id].ty.is_reference()
        {
            location.places.extend(Self::variable(id).places);
        }
        location
    }

    pub(super) fn locate(&mut self, expr: ExprId) -> Location<'a> {
        let (model, words) = (self.model, self.model.words(self.function.file()));
        deeper(|| match self.tree[expr].kind {
            _ if self.is_overloaded(expr) => self.through_call(expr),
            ExprKind::Local(id) if self.tree[id].ty.is_reference() => self.behind(id),
            ExprKind::Local(id) if self.tree[id].is_private() => Self::variable(id),
            ExprKind::Local(_) => Location::default(),
            ExprKind::Name => match (
                model.variable_of(self.function.with(expr)),
                words.last_name(self.tree[expr].span),
            ) {
                (Some(id), name)
                    if model[id].role == Role::Field && !model[id].says.contains(Says::STATIC) =>
                {
                    self.behind(this()).member(name)
                }
                (None, "threadIdx") => {
                    let mut id = Value::from(Varies::WARP | Varies::EVENLY);
                    id.update(&["x"], &Varies::LANE.into(), false);
                    id.into()
                }
                _ => Location::default(),
            },
            ExprKind::Member {
                object,
                name,
                arrow,
            } => {
                let is_static = model
                    .variable_of(self.function.with(expr))
                    .is_some_and(|it| model[it].says.contains(Says::STATIC));
                let owner = if arrow {
                    self.pointee(object)
                } else {
                    self.locate(object)
                };
                let is_union = self.type_of(object).class().is_some()
                    && model.variable_of(self.function.with(expr)).is_none();
                match () {
                    _ if is_static => Location::default(),
                    _ if is_union => owner.offset(Varies::empty()),
                    _ => owner.member(words.last_name(name)),
                }
            }
            ExprKind::Index(array, index) => {
                let element = match self.type_of(array).is_pointer() {
                    true => self.pointee(array),
                    false => self.contents(array),
                };
                element.offset(self.whole(index).uneven())
            }
            ExprKind::Unary("*" | ":", pointer) if self.type_of(pointer).depth == 0 => {
                self.contents(pointer).offset(self.cursor(expr))
            }
            ExprKind::Unary("*" | ":", pointer) => self.pointee(pointer),
            ExprKind::Paren(inner) => self.locate(inner),
            ExprKind::Cast(ref ty, inner) if ty.is_reference() => {
                self.locate(inner).offset(Varies::empty())
            }
            ExprKind::Call(..) => self.through_call(expr),
            _ => self.value(expr).into(),
        })
    }

    /// The elements of an array, or of something that may be one or may be a pointer.
    pub(super) fn contents(&mut self, expr: ExprId) -> Location<'a> {
        let ty = self.type_of(expr);
        match (
            ty.is_array() || ty.class().is_some() || ty.library() == Some("array"),
            &self.tree[expr].kind,
        ) {
            (true, _) => self.locate(expr),
            (false, ExprKind::Local(id)) => {
                let own = self.value(expr);
                self.behind(*id).or(own.into())
            }
            _ => self.value(expr).into(),
        }
    }

    /// A call that returns a reference may return part of its object.
    pub(super) fn through_call(&mut self, expr: ExprId) -> Location<'a> {
        let (model, result) = (self.model, self.value(expr));
        let call = model.call_of(self.function.with(expr));
        let object = call.and_then(|call| match call.name {
            "forward" | "move" if call.callees.is_outside => call.arguments.first().copied(),
            _ => call.object.filter(|_| {
                call.callees
                    .functions
                    .iter()
                    .any(|&it| model[it].result.is_reference())
            }),
        });
        match object.filter(|&it| matches!(self.tree[it].kind, ExprKind::Local(_) | ExprKind::Name))
        {
            Some(object) => self.locate(object).or(result.into()),
            None => result.into(),
        }
    }

    /// What an expression of pointer or array type points to.
    pub(super) fn pointee(&mut self, expr: ExprId) -> Location<'a> {
        let is_pointer = |frame: &Self, it: ExprId| frame.type_of(it).depth > 0;
        deeper(|| match self.tree[expr].kind {
            _ if self.type_of(expr).is_array() => self.locate(expr).offset(Varies::empty()),
            ExprKind::This => self.behind(this()),
            ExprKind::Local(id)
                if !self.tree[id].ty.is_reference() && self.tree[id].is_private() =>
            {
                self.analysis.capture_reads +=
                    usize::from(self.analysis.captured.contains_key(&self.function.with(id)));
                self.behind(id)
            }
            ExprKind::Unary("&", object) => self.locate(object),
            ExprKind::Paren(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Unary("++" | "--", inner)
                if is_pointer(self, inner) =>
            {
                if matches!(self.tree[expr].kind, ExprKind::Unary(..)) {
                    self.value(expr);
                }
                self.pointee(inner)
            }
            ExprKind::Binary("+" | "-", left, right)
                if is_pointer(self, left) != is_pointer(self, right) =>
            {
                let (pointer, offset) = if is_pointer(self, left) {
                    (left, right)
                } else {
                    (right, left)
                };
                self.pointee(pointer).offset(self.whole(offset))
            }
            ExprKind::Conditional(test, yes, no) => {
                let varies = self.whole(test);
                let varies = self.note(test, varies);
                self.pointee(yes).or(self.pointee(no)).offset(varies)
            }
            _ => self.value(expr).into(),
        })
    }
}
