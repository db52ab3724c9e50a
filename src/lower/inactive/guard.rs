//! Keeps inactive threads from the work between barriers.

use super::{Planner, Planning};
use crate::sema::{Effects, FnRef, Form, Storage};
use crate::syntax::ast::*;

/// What inactive threads must not do. They may have been given no valid object.
const HARM: Effects = Effects::WORK.union(Effects::OBJECT).union(Effects::BARRIER);

impl Planner<'_, '_, '_> {
    /// Whether inactive threads may work out an expression, whatever values they hold.
    pub(super) fn is_harmless(&self, expr: ExprId) -> bool {
        self.is_harmless_without(expr, &[])
    }

    /// The same for what is left of it once some of its parts have been worked out.
    pub(super) fn is_harmless_without(&self, expr: ExprId, parts: &[ExprId]) -> bool {
        let is_apart = |it: &ExprId| {
            !parts
                .iter()
                .any(|&part| self.tree[part].span.holds(self.tree[*it].span.start) && *it <= part)
        };
        let mut rest = self.tree.subexpressions(expr).filter(is_apart);
        self.model.is_fixed(self.function.with(expr))
            || (!self
                .model
                .effects_without(self.function.with(expr), parts)
                .intersects(HARM)
                && rest.all(|it| {
                    self.written_by(it)
                        .into_iter()
                        .all(|variable| self.may_spoil(variable))
                }))
    }

    /// Whether it also gives inactive threads what it gives the others.
    pub(super) fn is_known_to_all(&self, expr: ExprId) -> bool {
        let is_fresh = |it: ExprId| match self.tree[it].kind {
            ExprKind::Local(id) => {
                !self.stale.contains(&id)
                    && self.tree[self.tree[id].scope].function == Some(self.function.id)
            }
            ExprKind::Call(callee, _) => !matches!(self.tree[callee].kind, ExprKind::Local(_)),
            _ => true,
        };
        self.flags.is_empty()
            || self.model.is_fixed(self.function.with(expr))
            || (self.is_harmless(expr) && self.tree.subexpressions(expr).all(is_fresh))
    }

    /// Whether threads that are inactive now will never need a variable again.
    pub(super) fn may_spoil(&self, variable: VariableId) -> bool {
        let innermost = self.flags.iter().rev().find_map(|flag| flag.until);
        innermost.is_none_or(|until| self.tree[until].span.holds(self.tree[variable].span.start))
            && self.tree[self.tree[variable].scope].function == Some(self.function.id)
    }

    /// The private variables that one node of an expression may change.
    pub(super) fn written_by(&self, expr: ExprId) -> Vec<VariableId> {
        let (model, tree) = (self.model, self.tree);
        let private = |it: ExprId| match model.storage(self.function.with(it)) {
            Storage::Private(id) => Some(id),
            _ => None,
        };
        let mut targets: Vec<ExprId> = match tree[expr].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Unary("++" | "--", target) => vec![target],
            ExprKind::Asm { .. } | ExprKind::Unread(_) => tree.operands(expr).collect(),
            _ => Vec::new(),
        };
        if let Some(call) = model.call_of(self.function.with(expr)) {
            let effects = model.call_effects(self.file, call);
            let changes_object = model.candidates(call).any(|it| {
                model.effects(it).contains(Effects::OBJECT) && !model.says(it, Says::CONST)
            });
            targets.extend(call.object.filter(|_| changes_object));
            let takes_reference = |index: usize| {
                let is_shared = |function: &FnRef| {
                    model[*function].parameters.get(index).is_some_and(|&it| {
                        let ty = &model[function.with(it)].ty;
                        ty.is_reference() && !ty.is_const
                    })
                };
                model.candidates(call).any(|it| is_shared(&it))
                    || (call.callees.is_outside && call.form == Form::Method && index > 0)
            };
            let arguments = call
                .arguments
                .iter()
                .enumerate()
                .filter(|it| effects.contains(Effects::WRITES) && takes_reference(it.0));
            targets.extend(arguments.map(|it| *it.1));
        }
        targets.into_iter().filter_map(private).collect()
    }

    /// Inactive threads skip some words, so what those may change is stale.
    pub(super) fn note_writes(&mut self, span: Span) {
        let (model, tree) = (self.model, self.tree);
        let Some(body) = model[self.function].body.filter(|_| !self.flags.is_empty()) else {
            return;
        };
        // An address that is taken, or a lambda, may be used for a write anywhere.
        for expr in model.expressions_within(self.file, tree[body].span) {
            let is_elsewhere = tree.function_of(expr) != Some(self.function.id);
            if span.holds(tree[expr].span.start) || is_elsewhere {
                self.stale.extend(self.written_by(expr));
            }
            let address = match tree[expr].kind {
                ExprKind::Unary("&", object) => Some(object),
                _ => Some(expr).filter(|&it| model.type_of(self.function.with(it)).is_array()),
            };
            if let Some(Storage::Private(id)) =
                address.map(|it| model.storage(self.function.with(it)))
            {
                self.stale.insert(id);
            }
        }
        for statement in tree.substatements(body) {
            let StmtKind::Declare(all) = &tree[statement].kind else {
                continue;
            };
            for value in all
                .iter()
                .filter(|&&it| tree[it].ty.is_reference())
                .filter_map(|&it| tree[it].value)
            {
                if let Storage::Private(id) = model.storage(self.function.with(value)) {
                    self.stale.insert(id);
                }
            }
        }
    }

    /// Guards statements that hold no barrier. Declarations that are needed later, up to `end`, stay
    /// outside the guard.
    pub(super) fn guard(&mut self, run: &[StmtId], end: At) -> Planning {
        if self.flags.is_empty() {
            return Ok(());
        }
        let (mut pieces, mut last) = (Vec::new(), run.len());
        for (index, &statement) in run.iter().enumerate().rev() {
            let after = run[..last].last().map_or(end, |&it| self.tree[it].span.end);
            let is_alone = |it: StmtId| !self.is_in_one_branch(statement, it);
            if self.must_stay(statement, Span::new(after, end)) {
                pieces.extend(
                    [&run[index + 1..last], &run[index..=index]]
                        .map(|it| (it, it.first() == Some(&statement))),
                );
                last = index;
            } else if run[..last].last().is_some_and(|&it| is_alone(it)) {
                pieces.push((&run[index + 1..last], false));
                last = index + 1;
                if self.must_stay(statement, Span::new(self.tree[statement].span.end, end)) {
                    pieces.push((&run[index..=index], true));
                    last = index;
                }
            }
        }
        pieces.push((&run[..last], false));
        for (piece, stays) in pieces.into_iter().rev() {
            match (piece.first().map(|&it| &self.tree[it].kind), stays) {
                (Some(StmtKind::Declare(all)), true) => {
                    all.iter().try_for_each(|&it| self.declare(it))?
                }
                _ => self.guard_together(piece)?,
            }
        }
        Ok(())
    }

    /// Whether one pair of braces can hold two statements and those between them.
    pub(super) fn is_in_one_branch(&self, first: StmtId, last: StmtId) -> bool {
        first == last
            || self
                .editor
                .tokens(
                    self.file,
                    Span::new(self.tree[first].span.start, self.tree[last].span.end),
                )
                .is_some()
    }

    /// Whether a statement declares something that is needed among some later words.
    fn must_stay(&self, statement: StmtId, later: Span) -> bool {
        let StmtKind::Declare(all) = &self.tree[statement].kind else {
            return false;
        };
        let syntax = self.editor.syntax(self.file);
        let is_needed = |&id: &VariableId| {
            let name = self.model.name_of(self.function.with(id));
            let mut calls = self
                .model
                .calls_within(self.function, self.tree[statement].span);
            // A branch that is not compiled today may use it too.
            let written = self.site(later.start).token()..self.site(later.end).token();
            later.range().any(|at| self.words.is(at, name))
                || syntax.mentions(written, &[name])
                || calls.any(|it| {
                    it.variable == Some(id)
                        && it.form == Form::Destroy
                        && !it.callees.functions.is_empty()
                })
        };
        all.is_empty() || all.iter().any(is_needed)
    }

    fn guard_together(&mut self, run: &[StmtId]) -> Planning {
        let (Some(&first), Some(&last), Some(flag)) = (run.first(), run.last(), self.flag()) else {
            return Ok(());
        };
        let is_free = |&it: &StmtId| match &self.tree[it].kind {
            StmtKind::Expr(expr) => self.is_known_to_all(*expr),
            StmtKind::Declare(all) => {
                all.iter().all(|&id| self.tree[id].value.is_none())
                    && self.model.effects_in(self.function, it).is_empty()
            }
            _ => false,
        };
        if run.iter().all(is_free) {
            return Ok(());
        }
        let span = Span::new(self.tree[first].span.start, self.tree[last].span.end);
        self.note_writes(span);
        let guard = format!("if ({flag})");
        let edit = match self.tree[first].kind {
            StmtKind::If {
                init: None,
                condition,
                otherwise: None,
                is_constexpr: false,
                ..
            } if first == last && self.is_written_apart(condition, span) => {
                return self.and_flag(condition, "", "");
            }
            StmtKind::If { .. } | StmtKind::Declare(_) => self.enclose(span, &guard),
            _ if first == last => self.editor.before_statement(self.file, span, &guard, false),
            _ => self.enclose(span, &guard),
        };
        self.edited(edit, span.start)
    }

    /// Whether a condition is written in its statement, and not in a macro that others use too.
    fn is_written_apart(&self, condition: ExprId, statement: Span) -> bool {
        let start = self.tree[condition].span.start;
        self.editor
            .keep(self.file, Span::new(start - 1, start), statement)
            .is_some()
    }

    /// Puts some statements into an indented block.
    fn enclose(&mut self, span: Span, guard: &str) -> Option<()> {
        let line = self.editor.line_break(self.file, span);
        self.editor
            .before_statement(self.file, span, &format!("{guard} {{"), true)?;
        if line != " " {
            let own = line.trim_start_matches(['\r', '\n']);
            let body = self.model[self.function]
                .body
                .and_then(|it| self.tree.children(it).next())?;
            let outer = self.editor.line_break(
                self.file,
                Span::new(
                    self.model[self.function].span.start,
                    self.model[self.function].span.start + 1,
                ),
            );
            let inner = self.editor.line_break(self.file, self.tree[body].span);
            let step = inner
                .strip_prefix(outer.as_str())
                .filter(|it| !it.is_empty());
            let step = step.unwrap_or(if own.starts_with('\t') { "\t" } else { "  " });
            self.editor.wrap(self.file, span, step, "")?;
            self.editor.indent(self.file, span, step)?;
        }
        self.editor.wrap(self.file, span, "", &format!("{line}}}"))
    }

    /// Guards the initialiser of a variable that all threads declare.
    pub(super) fn declare(&mut self, id: VariableId) -> Planning {
        let (model, variable) = (self.model, &self.tree[id]);
        if !variable.is_private() || variable.says.contains(Says::CONSTEXPR) {
            return Ok(());
        }
        let span = Span::new(
            variable.span.start,
            variable
                .value
                .map_or(variable.span, |it| self.tree[it].span)
                .end,
        );
        let mut is_carried = false;
        for call in model
            .calls_within(self.function, span)
            .filter(|it| it.variable == Some(id))
        {
            if model.call_effects(self.file, call).intersects(HARM) {
                is_carried |= call.form == Form::Construct;
                self.bring(call)?;
                self.stale.insert(id);
            }
        }
        let Some(value) = variable.value.filter(|_| !is_carried) else {
            return Ok(());
        };
        if !self.is_known_to_all(value) {
            self.stale.insert(id);
        }
        let is_typed = !matches!(variable.ty.base, Base::Auto | Base::Missing);
        match variable.ty.is_reference() {
            true => self.address(value),
            false => self.value(
                value,
                is_typed
                    && variable.ty.layers.last() != Some(&Layer::Array)
                    && model.declared_type(self.function.with(id)).is_builtin(),
            ),
        }
    }

    /// The text around a value that only active threads are to work out. If the value `is_converted`
    /// to a number or a pointer anyway, a plain 0 serves the others.
    pub(super) fn value_guard(&self, expr: ExprId, is_converted: bool) -> (String, String) {
        let (flag, ty) = (
            self.flag().unwrap_or_default(),
            self.model.type_of(self.function.with(expr)),
        );
        let is_loose = matches!(
            self.tree[expr].kind,
            ExprKind::Conditional(..) | ExprKind::Assign(..)
        );
        let (open, close) = if is_loose { ("(", ")") } else { ("", "") };
        let keeps_type = ty.common(ty).is_some_and(|it| Some(it) == ty.scalar());
        match () {
            _ if ty.depth > 0 => (format!("{flag} ? {open}"), format!("{close} : nullptr")),
            _ if keeps_type || (is_converted && ty.scalar().is_some()) => {
                (format!("{flag} ? {open}"), format!("{close} : 0"))
            }
            _ => (
                format!("cuport::if_active({flag}, [&] {{ return "),
                "; })".to_owned(),
            ),
        }
    }

    /// Guards a value that all threads need.
    pub(super) fn value(&mut self, expr: ExprId, is_converted: bool) -> Planning {
        let span = self.tree[expr].span;
        match &self.tree[expr].kind {
            _ if self.is_harmless(expr) => Ok(()),
            _ if self.exits.waits_in(span) => {
                self.obstacle(span.start, "The barrier in this value")
            }
            ExprKind::List(all) => all.iter().try_for_each(|&it| self.value(it, false)),
            ExprKind::Unary("...", pattern) => self.value(*pattern, false),
            _ if self.model.type_of(self.function.with(expr)).is_array() => self.address(expr),
            _ => {
                let (opening, closing) = self.value_guard(expr, is_converted);
                self.note_writes(span);
                self.wrap(span, &opening, &closing)
            }
        }
    }

    /// Guards what an object's address is worked out from. The object itself is not read.
    pub(super) fn address(&mut self, expr: ExprId) -> Planning {
        let (model, span) = (self.model, self.tree[expr].span);
        let ty = |it: ExprId| model.type_of(self.function.with(it));
        let is_overloaded = model
            .call_of(self.function.with(expr))
            .is_some_and(|it| !it.callees.functions.is_empty());
        match self.tree[expr].kind {
            ExprKind::Local(_) | ExprKind::Name | ExprKind::This => Ok(()),
            _ if self.is_harmless(expr) => Ok(()),
            ExprKind::Call(..) | ExprKind::Index(..) | ExprKind::Unary(..) if is_overloaded => {
                let returns_reference = |call| {
                    model
                        .candidates(call)
                        .any(|it| model[it].result.is_reference())
                };
                match model
                    .call_of(self.function.with(expr))
                    .is_some_and(returns_reference)
                {
                    true => self.wrap(
                        span,
                        &format!(
                            "cuport::refer_if({}, [&]() -> auto& {{ return ",
                            self.flag().unwrap_or_default()
                        ),
                        "; })",
                    ),
                    false => self.value(expr, false),
                }
            }
            ExprKind::Member {
                object,
                arrow: false,
                ..
            }
            | ExprKind::Paren(object) => self.address(object),
            ExprKind::Cast(ref to, object) if to.is_reference() => self.address(object),
            ExprKind::List(ref all) if all.len() == 1 => self.address(all[0]),
            ExprKind::Member { object, .. }
            | ExprKind::Index(object, _)
            | ExprKind::Unary("*", object) => {
                if ty(object).is_array() {
                    self.address(object)?;
                } else if !self.is_harmless(object) {
                    self.wrap(self.tree[object].span, "(", ")")?;
                    self.value(object, false)?;
                }
                match self.tree[expr].kind {
                    ExprKind::Index(_, index) => self.value(index, true),
                    _ => Ok(()),
                }
            }
            _ => self.value(expr, false),
        }
    }
}
