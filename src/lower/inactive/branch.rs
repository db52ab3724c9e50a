//! Takes all threads through both arms of an `if` that holds barriers.

use std::ops::Range;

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
        // An `else` that only meets the barriers may stay, for when no thread takes the arm.
        let is_idle = |it: StmtId| it != then && self.only_meets(it, arm);
        let (is_met, other) = (other.is_some_and(is_idle), other.filter(|&it| !is_idle(it)));
        if let Some(other) = other
            && self.waits(other)
            && self
                .interleave(statement, condition, [arm, other])
                .is_some()
        {
            return Ok(());
        }
        if other.is_some_and(|it| self.waits(it))
            || self.exits.waits_in(test)
            || (!is_met && self.meets_other_barrier(statement, arm))
        {
            return self.obstacle(
                span.start,
                "The barrier that other threads meet in place of the one under the `if`",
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
            self.replace(
                span.start,
                format!("bool {name} = {outer}{}", self.conversion(condition)).trim_end(),
            )?;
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

    /// Whether a statement does nothing but wait, as often as `arm` does.
    fn only_meets(&self, statement: StmtId, arm: StmtId) -> bool {
        let tree = self.tree;
        let is_idle = |it: StmtId| match tree[it].kind {
            StmtKind::Block(_) => true,
            StmtKind::If {
                init: None,
                otherwise: None,
                condition,
                ..
            } => self.model.is_fixed(self.function.with(condition)),
            _ => self.is_one_barrier(it),
        };
        let count = |whole: StmtId| {
            tree.substatements(whole)
                .filter(|&it| self.is_idle_wait(it))
                .count()
        };
        let is_plain = |it: StmtId| !self.waits(it) || self.is_one_barrier(it);
        self.waits(statement)
            && tree.substatements(statement).all(is_idle)
            && tree.children(arm).all(is_plain)
            && count(statement) == count(arm)
    }

    /// What must stand before a condition's brackets for it to initialise a `bool`.
    fn conversion(&self, condition: ExprId) -> &'static str {
        if self
            .model
            .type_of(self.function.with(condition))
            .is_builtin()
        {
            ""
        } else {
            "bool"
        }
    }

    /// Arms that meet at the same number of barriers become one `if` for each stretch between those.
    fn interleave(
        &mut self,
        statement: StmtId,
        condition: ExprId,
        arms: [StmtId; 2],
    ) -> Option<()> {
        let (span, test) = (self.tree[statement].span, self.tree[condition].span);
        let (first, second) = (self.barriers_of(arms[0])?, self.barriers_of(arms[1])?);
        let whole = Span::new(test.end, span.end);
        let syntax = self
            .editor
            .syntax(self.editor.tokens(self.file, span)?.file);
        if first.len() != second.len() || !self.flags.is_empty() || self.exits.waits_in(test) {
            return None;
        }
        let bytes = |span: Span| match self.editor.keep(self.file, span, whole)? {
            Part::Keep(range) => Some(range),
            Part::Text(_) => None,
        };
        // Each stretch with its comments, from the line after one barrier to the line before the next.
        let stretches = |arm: StmtId, barriers: &[Span]| {
            let (all, mut found) = (bytes(self.tree[arm].span)?, Vec::new());
            let mut from = all.start + 1;
            let last = all.end - 1..all.end;
            for next in barriers.iter().map(|&it| bytes(it)).chain([Some(last)]) {
                let next = next?;
                found.push(from..from + syntax.text[from..next.start].trim_end().len());
                from = next.end;
            }
            Some(found)
        };
        let all = [stretches(arms[0], &first)?, stretches(arms[1], &second)?];
        // An `#if` moves with the stretch that holds all of it.
        let (own, branch) = (
            bytes(whole)?,
            syntax.branch_of(self.editor.tokens(self.file, span)?.range.start),
        );
        let is_whole = |it: &Range<usize>| {
            [it.start - 1, it.end]
                .iter()
                .all(|&at| syntax.branch_of(syntax.token_at(at)) == branch)
        };
        let mut directives = syntax
            .directives
            .iter()
            .map(|it| it.bytes.start)
            .filter(|at| own.contains(at));
        if !directives.all(|at| {
            all.iter()
                .flatten()
                .any(|it| it.contains(&at) && is_whole(it))
        }) {
            return None;
        }
        let [ones, others] = all;
        let pairs = ones.into_iter().zip(others);
        let barriers = first
            .iter()
            .map(|&it| bytes(it))
            .collect::<Option<Vec<_>>>()?;
        let (name, line) = (
            self.new_name(&["taken"]),
            self.editor.line_break(self.file, span),
        );
        let text = |text: String| Part::from(&text);
        let mut parts = vec![text(");".into())];
        for (index, (one, other)) in pairs.enumerate() {
            let block = |head: String, range| {
                [
                    text(format!("{head} {{")),
                    Part::Keep(range),
                    text(format!("{line}}}")),
                ]
            };
            match (one.is_empty(), other.is_empty()) {
                (true, true) => {}
                (true, false) => parts.extend(block(format!("{line}if (!{name})"), other)),
                (false, is_alone) => {
                    parts.extend(block(format!("{line}if ({name})"), one));
                    parts.extend(
                        (!is_alone)
                            .then(|| block(" else".into(), other))
                            .into_iter()
                            .flatten(),
                    );
                }
            }
            parts.extend(
                barriers
                    .get(index)
                    .into_iter()
                    .flat_map(|it| [text(line.clone()), Part::Keep(it.clone())]),
            );
        }
        // A stretch may end in a directive or a `//` comment only where a line break follows.
        if line == " "
            && ["//", "#"]
                .iter()
                .any(|it| syntax.text[own.clone()].contains(it))
        {
            return None;
        }
        self.editor.rebuild(self.file, whole, parts)?;
        self.replace(
            span.start,
            format!("bool {name} = {}", self.conversion(condition)).trim_end(),
        )
        .ok()
    }

    /// The barriers of a block, if each is a statement of it, and no jump or variable crosses one.
    fn barriers_of(&self, arm: StmtId) -> Option<Vec<Span>> {
        let StmtKind::Block(all) = &self.tree[arm].kind else {
            return None;
        };
        let waiting: Vec<StmtId> = all.iter().copied().filter(|&it| self.waits(it)).collect();
        let barriers: Vec<Span> = waiting.iter().map(|&it| self.tree[it].span).collect();
        let stretch = |at: At| barriers.partition_point(|it| it.start < at);
        let crosses = |it: ExprId| match self.tree[it].kind {
            ExprKind::Local(id) => {
                self.tree[arm].span.holds(self.tree[id].span.start)
                    && stretch(self.tree[id].span.start) != stretch(self.tree[it].span.start)
            }
            _ => false,
        };
        // What a declaration makes may live on through a pointer or a destructor.
        let outlives = |&it: &StmtId| match &self.tree[it].kind {
            StmtKind::Declare(ids) if stretch(self.tree[it].span.start) < barriers.len() => {
                let is_addressed = self.tree.expressions_in(arm).any(|it| matches!(self.tree[it].kind, ExprKind::Unary("&", inner) if matches!(self.tree[inner].kind, ExprKind::Local(id) if ids.contains(&id))));
                ids.is_empty()
                    || is_addressed
                    || ids.iter().any(|&id| {
                        let ty = self.model.type_of_variable(self.function.with(id));
                        ty.is_array() || !(ty.is_pointer() || ty.scalar().is_some())
                    })
            }
            _ => false,
        };
        let is_plain = waiting.iter().all(|&it| self.is_one_barrier(it))
            && self.jumps_out(arm).is_empty()
            && !all.iter().any(outlives);
        (is_plain
            && !self
                .model
                .expressions_within(self.file, self.tree[arm].span)
                .any(crosses))
        .then_some(barriers)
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
