//! Works out expressions on abstract values.

use super::{Frame, Location, Value, Varies};
use crate::sema::{CONSTRUCTOR, Effects, Form, Ty};
use crate::syntax::ast::*;

impl<'a> Location<'a> {
    pub(super) fn member(mut self, name: &'a str) -> Self {
        self.places
            .iter_mut()
            .for_each(|place| place.path.push(name));
        self.rest = self.rest.member(name);
        self
    }

    pub(super) fn offset(mut self, by: Varies) -> Self {
        self.rest = self.rest.with(by);
        self.is_partial = true;
        self
    }

    pub(super) fn or(mut self, other: Self) -> Self {
        self.places.extend(other.places);
        self.rest.join(&other.rest);
        self.offset(Varies::empty())
    }
}

impl<'a> From<Value<'a>> for Location<'a> {
    fn from(rest: Value<'a>) -> Self {
        Location {
            rest,
            ..Location::default()
        }
    }
}

impl<'a> Frame<'_, '_, 'a> {
    pub(super) fn type_of(&self, expr: ExprId) -> &Ty<'a> {
        self.model.type_of(self.function.with(expr))
    }

    /// Whether an operator is the project's own for certain, or may wait.
    pub(super) fn is_overloaded(&self, expr: ExprId) -> bool {
        self.model
            .call_of(self.function.with(expr))
            .is_some_and(|call| {
                let effects = || self.model.call_effects(self.function.file(), call);
                call.form == Form::Operator
                    && !call.callees.functions.is_empty()
                    && (!call.callees.is_outside || effects().intersects(Effects::BARRIER))
            })
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Value<'a> {
        let value = deeper(|| self.evaluate(expr));
        let converted = self.converted(expr, &value);
        value.with(converted)
    }

    /// How an object differs once a conversion operator of its class has made something of it.
    pub(super) fn converted(&mut self, expr: ExprId, object: &Value<'a>) -> Varies {
        let (model, ty) = (self.model, self.type_of(expr));
        if ty.class().is_none() && !ty.is_dependent() {
            return Varies::empty();
        }
        let mut calls = model.calls_within(self.function, self.tree[expr].span);
        let conversion = calls.find(|it| {
            it.form == Form::Convert
                && it.name != CONSTRUCTOR
                && it.expr == Some(expr)
                && !it.callees.functions.is_empty()
        });
        conversion.map_or(Varies::empty(), |call| {
            self.call_with(call, object.clone().into()).whole()
        })
    }

    pub(super) fn whole(&mut self, expr: ExprId) -> Varies {
        self.value(expr).whole()
    }

    fn evaluate(&mut self, expr: ExprId) -> Value<'a> {
        let (model, tree) = (self.model, self.tree);
        let call = model.call_of(self.function.with(expr));
        match tree[expr].kind {
            _ if let Some(call) = call.filter(|_| self.is_overloaded(expr)) => self.call(call),
            ExprKind::Literal | ExprKind::Unevaluated | ExprKind::Launch { .. } => Value::default(),
            ExprKind::Lambda(lambda) => self.closure(lambda),
            ExprKind::This | ExprKind::Unary("&", _) => self.escape(expr),
            ExprKind::Local(_)
            | ExprKind::Name
            | ExprKind::Member { .. }
            | ExprKind::Index(..)
            | ExprKind::Unary("*" | ":", _) => {
                let location = self.locate(expr);
                let value = self.load(&location);
                match tree[expr].kind {
                    ExprKind::Index(..) | ExprKind::Unary(..) if location.places.is_empty() => {
                        value.whole().uneven().into()
                    }
                    _ => value,
                }
            }
            ExprKind::Call(..) | ExprKind::Cast(..) | ExprKind::New { .. }
                if let Some(call) = call =>
            {
                match call.form {
                    Form::Construct => self.construct(call),
                    _ => self.call(call),
                }
            }
            ExprKind::Cast(_, inner) => self.initialise(&self.type_of(expr).clone(), inner),
            ExprKind::Call(_, ref all) => self.aggregate(&self.type_of(expr).clone(), all),
            ExprKind::Paren(inner) | ExprKind::Unary("-" | "+" | "..." | "++" | "--", inner) => {
                if matches!(tree[expr].kind, ExprKind::Unary("++" | "--", _)) {
                    let location = self.locate_written(inner).offset(Varies::empty());
                    self.store(&location, Value::default());
                    return self.load(&location);
                }
                self.value(inner)
            }
            ExprKind::Binary(",", left, right) => {
                self.value(left);
                self.value(right)
            }
            ExprKind::Binary("&&" | "||", left, right) => {
                let mut second = Varies::empty();
                let was_alone = self.is_alone;
                let first = self.branch(left, |frame| second = frame.whole(right), |_| {});
                self.is_alone = was_alone;
                (first | second).uneven().into()
            }
            ExprKind::Binary(symbol, left, right) => {
                let operands = (self.whole(left), self.whole(right));
                self.arithmetic(symbol, (left, right), operands).into()
            }
            ExprKind::Assign(symbol, target, source) => self.assign(symbol, target, source),
            ExprKind::Conditional(test, yes, no) => {
                let (mut one, mut other) = (Value::default(), Value::default());
                let varies = self.branch(
                    test,
                    |frame| one = frame.value(yes),
                    |frame| other = frame.value(no),
                );
                one.join(&other);
                one.with(varies)
            }
            ExprKind::Block(statement) => {
                self.statement(statement);
                let last = tree
                    .children(statement)
                    .next_back()
                    .and_then(|it| tree.own_expressions(it).pop());
                last.map(|it| self.value(it)).unwrap_or_default()
            }
            ExprKind::Asm {
                ref operands,
                outputs,
            } => {
                let (outputs, inputs) = operands.split_at(outputs as usize);
                let mut varies: Varies = inputs.iter().map(|&it| self.whole(it)).collect();
                if model
                    .effects_of(self.function.with(expr))
                    .contains(Effects::PER_THREAD)
                {
                    varies |= Varies::THREAD;
                }
                for &output in outputs {
                    let location = self.locate(output).offset(Varies::empty());
                    self.store(&location, varies.into());
                }
                Value::default()
            }
            ExprKind::Unread(ref parts) => {
                for &part in parts {
                    let location = self.locate(part);
                    self.store(&location, Varies::THREAD.into());
                }
                Varies::THREAD.into()
            }
            ExprKind::Unary(..)
            | ExprKind::List(_)
            | ExprKind::New { .. }
            | ExprKind::Delete(_) => tree
                .operands(expr)
                .map(|it| self.stored(it).whole().uneven())
                .collect::<Varies>()
                .into(),
        }
    }

    fn arithmetic(
        &mut self,
        symbol: &str,
        (left, right): (ExprId, ExprId),
        (a, b): (Varies, Varies),
    ) -> Varies {
        let resolver = self
            .model
            .resolver(self.function.file(), self.tree[right].scope);
        // A size that the launch or a template decides is taken for a whole number of warps.
        let is_warps = |expr: ExprId, varies: Varies, is_multiple: fn(i64) -> bool| {
            !varies.differs()
                && resolver.value_of(expr).map_or_else(
                    || self.model.is_fixed(self.function.with(expr)),
                    is_multiple,
                )
        };
        let is_id = a.contains(Varies::EVENLY);
        match symbol {
            "+" | "-" | "*" => a | b,
            "<<" => a | self.note(right, b),
            "/" | "<" | ">=" if is_id && is_warps(right, b, |it| it % 32 == 0) => a.by_warp(),
            "<=" | ">" if is_id && is_warps(right, b, |it| it % 32 == 31) => a.by_warp(),
            ">" | "<=" if b.contains(Varies::EVENLY) && is_warps(left, a, |it| it % 32 == 0) => {
                b.by_warp()
            }
            ">>" if is_id && is_warps(right, b, |it| it >= 5) => a.by_warp(),
            "&" if is_id && resolver.value_of(right).is_some_and(|it| it & 31 == 0) => a.by_warp(),
            _ => (a | b).uneven(),
        }
    }

    fn assign(&mut self, symbol: &str, target: ExprId, source: ExprId) -> Value<'a> {
        let target = self.tree.without_parentheses(target);
        let value = match self.tree[target].kind {
            ExprKind::Local(id) if self.type_of(target).is_pointer() && symbol == "=" => {
                let pointee = self.pointee(source);
                self.alias(id, pointee)
            }
            _ => self.initialise(&self.type_of(target).clone(), source),
        };
        let location = self.locate_written(target);
        let value = match symbol.strip_suffix('=').filter(|it| !it.is_empty()) {
            Some(operator) => {
                let operands = (self.load(&location).whole(), value.whole());
                self.arithmetic(operator, (target, source), operands).into()
            }
            None => value,
        };
        self.store(&location, value.clone());
        value
    }
}
