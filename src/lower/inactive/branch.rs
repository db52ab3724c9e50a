//! Takes all threads through both arms of an `if` that holds barriers.

use super::{Flag, Planner, Planning};
use crate::edit::Part;
use crate::sema::Effects;
use crate::syntax::ast::*;

impl Planner<'_, '_, '_> {
    /// An `if` whose barriers only some threads come to.
    pub(super) fn split(
        &mut self,
        statement: StmtId,
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    ) -> Planning {
        let (span, test) = (self.tree[statement].span, self.tree[condition].span);
        let (arm, other) = match otherwise {
            Some(otherwise) if !self.waits(then) => (otherwise, Some(then)),
            _ => (then, otherwise),
        };
        if other.is_some_and(|it| self.waits(it))
            || self.exits.waits_in(test)
            || self.meets_other_barrier(statement, arm)
        {
            return self.obstacle(
                span.start,
                "That the other threads wait at a barrier of their own, after the `if`",
            );
        }
        let (name, vote) = (self.new_name(&["taken"]), self.vote());
        let outer = self
            .flag()
            .map(|flag| format!("{flag} && "))
            .unwrap_or_default();
        let line = self.editor.line_break(self.file, span);
        self.editor.need(self.file, span.start, "cuport/active.hpp");
        let Some(other) = other else {
            self.and_flag(
                condition,
                &format!("bool {name} = "),
                &format!("; {vote}{name})"),
            )?;
            return self.under(name, statement, |planner| planner.arm(arm));
        };
        // The threads that go the other way have done their work when the barrier lets go.
        let skips = format!(";{line}if ({outer}!{name})");
        let takes = format!("if ({vote}{name}))");
        self.note_writes(test);
        if arm == then {
            self.replace(span.start, &format!("bool {name} = {outer}bool"))?;
            let whole = Span::new(test.end, span.end);
            let keep = |it: StmtId| self.editor.keep(self.file, self.tree[it].span, whole);
            let parts = keep(other).zip(keep(arm)).map(|(other, arm)| {
                vec![
                    Part::from(&format!("){skips} ")),
                    other,
                    Part::from(&format!("{line}{takes} ")),
                    arm,
                ]
            });
            let edit = parts.and_then(|parts| self.editor.rebuild(self.file, whole, parts));
            self.edited(edit, span.start)?;
        } else {
            self.replace(span.start, &format!("bool {name} = {outer}!"))?;
            self.replace(test.end, &format!("){skips}"))?;
            self.replace(self.tree[then].span.end, &takes)?;
        }
        self.note_writes(self.tree[other].span);
        let jumps = self.jumps_out(other);
        match &self.tree[other].kind {
            _ if jumps.is_empty() => {}
            _ if !jumps.iter().all(|&it| {
                self.is_converted(it) || matches!(self.tree[it].kind, StmtKind::Return(_))
            }) || !self.jumps_are_last(other, &jumps, true) =>
            {
                return self.obstacle(self.tree[jumps[0]].span.start, "The jump");
            }
            _ => self.convert_jumps(other, &jumps)?,
        }
        self.under(name, statement, |planner| planner.arm(arm))
    }

    /// Whether the threads that skip an arm meet its barriers at their own, which CUDA's hardware
    /// allows, and the arm then goes on with what they have done.
    pub(super) fn meets_other_barrier(&self, statement: StmtId, arm: StmtId) -> bool {
        let (tree, span) = (self.tree, self.tree[arm].span);
        let first = self.exits.first_wait(span).unwrap_or(span.end);
        let works = |it: StmtId| {
            tree[it].span.start > first
                && self
                    .model
                    .effects_in(self.function, it)
                    .intersects(Effects::WORK)
        };
        if !self.exits.splits[&statement] || !tree.substatements(arm).any(works) {
            return false;
        }
        let last = tree.children(arm).next_back().unwrap_or(arm);
        let next = self
            .exits
            .first_wait(Span::new(tree[statement].span.end, At::MAX));
        let is_rival = |other: &StmtId| {
            next.is_some_and(|at| tree[*other].span.holds(at))
                && self.exclude_each_other(statement, *other)
        };
        matches!(tree[last].kind, StmtKind::Return(_)) || self.exits.splits.keys().any(is_rival)
    }

    pub(super) fn exclude_each_other(&self, one: StmtId, other: StmtId) -> bool {
        let condition = |it: StmtId| {
            self.tree
                .own_expressions(it)
                .first()
                .map(|&it| self.tree.without_parentheses(it))
        };
        let text = |it: ExprId| {
            self.words
                .spelling(self.tree[self.tree.without_parentheses(it)].span)
        };
        let Some((one, other)) = condition(one).zip(condition(other)) else {
            return false;
        };
        match (&self.tree[one].kind, &self.tree[other].kind) {
            (&ExprKind::Unary("!", inner), _) if text(inner) == text(other) => true,
            (_, &ExprKind::Unary("!", inner)) => text(inner) == text(one),
            (&ExprKind::Binary(first, a, b), &ExprKind::Binary(second, c, d))
                if text(a) == text(c) =>
            {
                match (first, second) {
                    ("==", "==") => text(b) != text(d),
                    ("==", "!=") | ("!=", "==") => text(b) == text(d),
                    _ => {
                        first.starts_with('<') != second.starts_with('<')
                            && first.starts_with('>') != second.starts_with('>')
                    }
                }
            }
            _ => false,
        }
    }

    /// Plans something with one more flag in force.
    pub(super) fn under(
        &mut self,
        name: String,
        until: StmtId,
        plan: impl FnOnce(&mut Self) -> Planning,
    ) -> Planning {
        self.flags.push(Flag {
            name,
            until: Some(until),
        });
        plan(self)?;
        self.flags.pop();
        Ok(())
    }
}
