//! Brings inactive threads through the calls that wait.

use super::{Planner, Planning};
use crate::edit::Part;
use crate::rules::Trait;
use crate::sema::{Call, Effects, Form};
use crate::syntax::ast::*;

impl<'m, 'a> Planner<'_, 'm, 'a> {
    /// The written calls in an expression that wait, inner ones first.
    fn waiting_calls(&self, expr: ExprId) -> Planning<Vec<(ExprId, &'m Call<'a>)>> {
        let (model, tree, span) = (self.model, self.tree, self.tree[expr].span);
        let mut found = Vec::new();
        // A call that a test chooses cannot move, so the rest of the expression must be harmless.
        let waiting = model
            .calls_within(self.function, span)
            .filter(|it| model.call_waits(self.file, it));
        let stays =
            self.is_harmless_without(expr, &Vec::from_iter(waiting.filter_map(|it| it.expr)));
        for call in model
            .calls_within(self.function, span)
            .filter(|it| it.variable.is_none() && model.call_waits(self.file, it))
        {
            let is_conditional = |it: ExprId| match tree[it].kind {
                ExprKind::Binary("&&" | "||", test, _) | ExprKind::Conditional(test, ..) => {
                    Span::new(tree[test].span.end, tree[it].span.end).holds(call.span.start)
                        && !(self.is_known_to_all(test) && stays)
                }
                ExprKind::Unread(_) | ExprKind::Block(_) => tree[it].span.holds(call.span.start),
                _ => false,
            };
            match call.expr {
                _ if tree.subexpressions(expr).any(is_conditional) => {
                    return self.obstacle(call.span.start, "The barrier in this expression");
                }
                Some(made) if call.form != Form::Destroy && call.form != Form::Convert => {
                    found.push((made, call))
                }
                _ => {
                    return self.obstacle(
                        call.span.start,
                        "The barrier in a temporary's destructor or a conversion",
                    );
                }
            }
        }
        Ok(found)
    }

    /// Whether a statement only waits, so that it needs no change.
    pub(super) fn is_idle_wait(&self, statement: StmtId) -> bool {
        matches!(self.tree[statement].kind, StmtKind::Expr(_)) && self.only_waits(statement)
    }

    fn only_waits(&self, statement: StmtId) -> bool {
        self.model.effects_in(self.function, statement) - Effects::WARP - Effects::WIDE_TILE
            == Effects::BARRIER
    }

    /// Whether a statement is one barrier, for which any other could stand.
    pub(super) fn is_one_barrier(&self, statement: StmtId) -> bool {
        let (tree, span) = (self.tree, self.tree[statement].span);
        let is_closed = |it: ExprId| match tree[it].kind {
            ExprKind::Local(id) => span.holds(tree[id].span.start),
            _ => !matches!(tree[it].kind, ExprKind::This),
        };
        !matches!(tree[statement].kind, StmtKind::Declare(_))
            && self.only_waits(statement)
            && self
                .model
                .expressions_within(self.file, span)
                .all(is_closed)
            && self.model.waits_once(self.function, statement)
    }

    pub(super) fn waits_in_condition(&mut self, condition: ExprId) -> Planning {
        let calls = self.waiting_calls(condition)?;
        let made: Vec<ExprId> = calls.iter().map(|it| it.0).collect();
        if !self.is_harmless_without(condition, &made) {
            return self.obstacle(
                self.tree[condition].span.start,
                "The barrier in this condition",
            );
        }
        calls.into_iter().try_for_each(|(_, call)| self.bring(call))
    }

    /// An expression, a declaration or a `return` that waits.
    pub(super) fn simple_wait(&mut self, statement: StmtId) -> Planning {
        let Stmt { span, kind } = &self.tree[statement];
        match kind {
            _ if self.flags.is_empty() => {
                self.obstacle(span.start, "The barrier in this expression")
            }
            &StmtKind::Expr(expr) if matches!(self.tree[expr].kind, ExprKind::Asm { .. }) => {
                match self.tree.operands(expr).all(|it| self.is_known_to_all(it)) {
                    true => Ok(()),
                    false => self.obstacle(span.start, "The `asm` statement"),
                }
            }
            &StmtKind::Expr(expr) => self.hoist(*span, expr, None),
            StmtKind::Declare(all) => all.iter().try_for_each(|&id| {
                let waits = |it: &ExprId| {
                    self.waiting_calls(*it)
                        .map_or(true, |calls| !calls.is_empty())
                };
                let Some(value) = self.tree[id].value.filter(waits) else {
                    return self.declare(id);
                };
                self.stale.insert(id);
                let is_first =
                    all.first() == Some(&id) && !matches!(self.tree[value].kind, ExprKind::List(_));
                let calls: Vec<ExprId> = self
                    .waiting_calls(value)?
                    .into_iter()
                    .map(|it| it.0)
                    .collect();
                match is_first || self.is_harmless_without(value, &calls) {
                    true => self.hoist(*span, value, Some(value)),
                    false => self.obstacle(span.start, "The barrier in this declaration"),
                }
            }),
            _ => self.obstacle(span.start, "The barrier in this `return`"),
        }
    }

    /// All threads make the calls that wait. If the rest of the statement is work, those come first,
    /// and the statement, or else its `value`, is guarded.
    pub(super) fn hoist(
        &mut self,
        statement: Span,
        expr: ExprId,
        value: Option<ExprId>,
    ) -> Planning {
        let calls = self.waiting_calls(expr)?;
        let is_inner = |call: ExprId| {
            calls.iter().any(|other| {
                other.0 != call
                    && self.tree[other.0].span.holds(self.tree[call].span.start)
                    && call < other.0
            })
        };
        let outer: Vec<ExprId> = calls
            .iter()
            .map(|it| it.0)
            .filter(|&it| !is_inner(it))
            .collect();
        let (flag, stays) = (
            self.flag().unwrap_or_default(),
            self.is_harmless_without(expr, &outer),
        );
        self.note_writes(statement);
        if !stays {
            let whole = Span::new(statement.start, self.tree[expr].span.end);
            let line = self.editor.line_break(self.file, whole);
            let (opening, closing) = value
                .map(|it| self.value_guard(it, false))
                .unwrap_or_default();
            self.editor
                .need(self.file, statement.start, "cuport/active.hpp");
            let names: Vec<String> = outer.iter().map(|_| self.new_name(&["result"])).collect();
            let parts = (|| {
                let tokens = self.editor.tokens(self.file, whole)?;
                let bytes = |span: Span| match self.editor.keep(self.file, span, whole)? {
                    Part::Keep(range) => Some(range),
                    Part::Text(_) => None,
                };
                let (mut first, mut rest, mut from) =
                    (Vec::new(), Vec::new(), self.editor.bytes(&tokens).start);
                match value {
                    Some(value) => {
                        let start = bytes(self.tree[value].span)?.start;
                        rest.extend([Part::Keep(from..start), Part::from(&opening)]);
                        from = start;
                    }
                    None => rest.push(Part::from(&format!("if ({flag}) "))),
                }
                for (&call, name) in outer.iter().zip(&names) {
                    let call = bytes(self.tree[call].span)?;
                    first.extend([
                        Part::from(&format!("auto {name} = ")),
                        Part::Keep(call.clone()),
                        Part::from(&format!(";{line}")),
                    ]);
                    rest.extend([Part::Keep(from..call.start), Part::from(name)]);
                    from = call.end;
                }
                rest.extend([
                    Part::Keep(from..self.editor.bytes(&tokens).end),
                    Part::from(&closing),
                ]);
                first.extend(
                    rest.into_iter()
                        .filter(|it| !matches!(it, Part::Keep(range) if range.is_empty())),
                );
                Some(first)
            })();
            let edit = parts.and_then(|parts| self.editor.rebuild(self.file, whole, parts));
            self.edited(edit, statement.start)?;
        }
        calls
            .into_iter()
            .rev()
            .try_for_each(|(_, call)| self.bring(call))
    }

    /// An argument that all threads work out. One that waits itself is brought in its turn.
    pub(super) fn argument(&mut self, argument: ExprId, is_reference: bool) -> Planning {
        let span = self.tree[argument].span;
        if self.exits.waits_in(span) {
            let calls: Vec<ExprId> = self
                .waiting_calls(argument)?
                .into_iter()
                .map(|it| it.0)
                .collect();
            return match self.is_harmless_without(argument, &calls) {
                true => Ok(()),
                false => self.obstacle(span.start, "The barrier in this argument"),
            };
        }
        if is_reference {
            self.address(argument)
        } else {
            self.value(argument, false)
        }
    }

    /// Lets inactive threads make a call.
    pub(super) fn bring(&mut self, call: &'m Call<'a>) -> Planning {
        let (model, rules, flag) = (
            self.model,
            self.model.inputs.rules,
            self.flag().unwrap_or_default(),
        );
        let outside = model.outside_effects(self.file, call);
        if !outside.contains(Effects::BARRIER) {
            return self.carry(call);
        }
        let is_collective = model.possible(self.file, &call.receiver).iter().any(|it| {
            it.library()
                .is_some_and(|it| rules.has_trait(it, Trait::Collective))
        });
        match call.arguments[..] {
            // A vote counts only the threads that have not left.
            [vote]
                if rules.has_trait(call.name, Trait::Barrier)
                    && !self.exits.waits_in(self.tree[vote].span) =>
            {
                let neutral = if call.name.ends_with("_and") {
                    format!("!{flag} || (")
                } else {
                    format!("{flag} && (")
                };
                self.wrap(self.tree[vote].span, &neutral, ")")
            }
            // They put zero into a sum or a scan, which is what NVIDIA's hardware reads from them.
            [input, ref others @ ..] if is_collective => {
                let is_own = |&it: &ExprId| {
                    self.is_harmless(it)
                        && self
                            .tree
                            .subexpressions(it)
                            .all(|it| match self.tree[it].kind {
                                ExprKind::Local(id) => {
                                    self.may_spoil(id)
                                        || self.model.is_constant(self.function.with(id))
                                }
                                _ => true,
                            })
                };
                let is_sum = ["Sum", "Scan", "Reduce"]
                    .iter()
                    .any(|it| call.name.ends_with(it));
                if !is_sum
                    || model.type_of(self.function.with(input)).is_array()
                    || !others.iter().all(is_own)
                {
                    return self.obstacle(call.span.start, "The block-wide collective");
                }
                self.wrap(
                    self.tree[input].span,
                    &format!("cuport::if_active({flag}, [&] {{ return "),
                    "; })",
                )
            }
            _ => Ok(()),
        }
    }
}
