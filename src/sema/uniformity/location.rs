//! Works out which memory an expression names or points to.

use super::{Frame, Location, Place, Slot, Value, Varies, this};
use crate::sema::{Call, Form, Ref};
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
                let owner = if arrow && self.type_of(object).class().is_some() {
                    self.locate(object).offset(self.implied(expr))
                } else if arrow {
                    self.pointee(object)
                } else {
                    self.locate(object)
                };
                let is_overlaid = |field: Ref<VariableId>| matches!(model[field.with(model[field].scope)].kind, ScopeKind::Class(it) if model[field.with(it)].is_union);
                let is_union = match model.variable_of(self.function.with(expr)) {
                    Some(field) => is_overlaid(field),
                    None => self.type_of(object).class().is_some(),
                };
                match () {
                    _ if is_static => Location::default(),
                    _ if is_union || (arrow && self.type_of(object).depth == 0) => {
                        owner.offset(Varies::empty())
                    }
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
                self.contents(pointer).offset(self.implied(expr))
            }
            ExprKind::Unary("*" | ":", pointer) => self.pointee(pointer),
            ExprKind::Paren(inner) => self.locate(inner),
            ExprKind::Cast(ref ty, inner) if ty.is_reference() => {
                self.locate(inner).offset(Varies::empty())
            }
            ExprKind::Call(..) => self.through_call(expr),
            ExprKind::Conditional(..) | ExprKind::Binary("->*" | ",", ..) => {
                self.within(expr, true).or(self.value(expr).into())
            }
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
            (false, ExprKind::Call(..)) => self.pointee(expr),
            _ => self.value(expr).into(),
        }
    }

    /// The same for what is assigned to, which a call gives as a reference whatever its type says.
    pub(super) fn locate_written(&mut self, expr: ExprId) -> Location<'a> {
        let location = self.locate(expr);
        match self.tree[expr].kind {
            ExprKind::Call(..) if location.places.is_empty() => {
                self.within(expr, true).or(location)
            }
            _ => location,
        }
    }

    /// A call that returns a reference may return part of what it is given.
    pub(super) fn through_call(&mut self, expr: ExprId) -> Location<'a> {
        let (model, result) = (self.model, self.value(expr));
        let refers = |call: &Call| match call.callees.functions[..] {
            [] => matches!(call.name, "forward" | "move" | "get"),
            ref all => all.iter().any(|&it| model[it].result.is_reference()),
        };
        match model.call_of(self.function.with(expr)).is_some_and(refers) {
            true => self.within(expr, true).or(result.into()),
            false => result.into(),
        }
    }

    /// The thread's own memory that an expression may lead into by some way that is not followed.
    /// It may be in the variables themselves if the expression `is_object`, and not just a pointer.
    fn within(&self, expr: ExprId, is_object: bool) -> Location<'a> {
        let (model, tree, mut found) = (self.model, self.tree, Location::default());
        let mut pending = vec![(expr, is_object)];
        while let Some((next, is_object)) = pending.pop() {
            let ty = self.type_of(next);
            let is_object = ty.is_array() || (is_object && !ty.is_pointer());
            let call = model
                .call_of(self.function.with(next))
                .filter(|it| it.form != Form::Construct);
            match tree[next].kind {
                _ if let Some(call) =
                    call.filter(|it| it.form != Form::Operator || self.is_overloaded(next)) =>
                {
                    let is_kept = |at: usize| {
                        let mut parameters = call
                            .callees
                            .functions
                            .iter()
                            .filter_map(|it| Some(it.with(*model[*it].parameters.get(at)?)));
                        call.callees.functions.is_empty()
                            || parameters
                                .any(|it| model[it].ty.is_reference() && !model[it].ty.is_const)
                    };
                    let holds_array = |it: ExprId| self.type_of(it).library() == Some("array");
                    pending.extend(call.object.map(|it| (it, is_object || holds_array(it))));
                    let arguments = call.arguments.iter().enumerate();
                    pending.extend(arguments.map(|(at, &it)| {
                        (it, is_object && call.form == Form::Free && is_kept(at))
                    }));
                }
                ExprKind::Local(id) => {
                    let own = (is_object && tree[id].is_private() && !tree[id].ty.is_reference())
                        .then(|| Self::variable(id).places);
                    let leads_on = is_object || ty.depth > 0;
                    found.places.extend(
                        own.into_iter().flatten().chain(
                            self.aliases
                                .get(&id)
                                .filter(|_| leads_on)
                                .into_iter()
                                .flatten()
                                .cloned(),
                        ),
                    );
                }
                ExprKind::Unary("&", inner) => pending.push((inner, true)),
                ExprKind::Conditional(_, yes, no) => {
                    pending.extend([yes, no].map(|it| (it, is_object)))
                }
                ExprKind::Member { object: inner, .. }
                | ExprKind::Index(inner, _)
                | ExprKind::Unary("*", inner)
                | ExprKind::Binary("->*", inner, _)
                    if is_object =>
                {
                    pending.push((inner, true))
                }
                ExprKind::Paren(inner)
                | ExprKind::Cast(_, inner)
                | ExprKind::Binary(",", _, inner) => pending.push((inner, is_object)),
                ExprKind::Binary("+" | "-", left, _) if ty.depth > 0 => pending.push((left, false)),
                _ => {}
            }
        }
        found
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
            ExprKind::Unary("&", object) => {
                // What a pointer leads to is out of sight once the pointer itself can be reached.
                if self.type_of(object).is_pointer() {
                    self.add_to(&self.within(object, false), Varies::THREAD.into());
                }
                self.locate(object)
            }
            ExprKind::Call(..) => {
                let result = self.value(expr);
                match self.within(expr, false) {
                    own if own.places.is_empty() => result.into(),
                    own => own.or(result.into()),
                }
            }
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
