//! Takes all threads through the branches and loops that hold barriers.

use super::{Flag, Planner, Planning};
use crate::edit::Part;
use crate::sema::Effects;
use crate::syntax::ast::*;

impl Planner<'_, '_, '_> {
    /// A block's statements, or an arm that has no braces.
    pub(super) fn arm(&mut self, statement: StmtId) -> Planning {
        match &self.tree[statement].kind {
            StmtKind::Block(all) => self.statements(all, self.tree[statement].span.last()),
            _ => {
                let span = self.tree[statement].span;
                let is_left = self.flags.is_empty() && !self.parts_in(statement);
                if !is_left && !self.is_idle_wait(statement) {
                    let edit = self.editor.before_statement(self.file, span, "{", false);
                    self.edited(edit, span.start)?;
                    self.wrap(span, "", " }")?;
                }
                self.statements(&[statement], span.end)
            }
        }
    }

    /// `end` is where the variables that they declare go out of scope.
    pub(super) fn statements(&mut self, all: &[StmtId], end: At) -> Planning {
        let mut run = Vec::new();
        for &statement in all {
            let is_kept = !self.is_compiled(statement)
                || matches!(self.tree[statement].kind, StmtKind::Label);
            let jumps = if is_kept {
                Vec::new()
            } else {
                self.jumps_out(statement)
            };
            if is_kept || self.waits(statement) {
                self.guard(&std::mem::take(&mut run), end)?;
                if !is_kept && (!self.flags.is_empty() || self.parts_in(statement)) {
                    deeper(|| self.waiting(statement))?;
                }
            } else if jumps.iter().any(|&it| self.is_converted(it)) {
                run.push(statement);
                self.guard(&std::mem::take(&mut run), end)?;
                self.convert_jumps(statement, &jumps)?;
            } else if !jumps.is_empty() && !self.flags.is_empty() {
                // All threads must take the `break` of a `switch` that holds barriers.
                self.guard(&std::mem::take(&mut run), end)?;
                if jumps != [statement] {
                    return self.obstacle(self.tree[jumps[0]].span.start, "The jump");
                }
            } else {
                run.push(statement);
            }
        }
        self.guard(&run, end)
    }

    pub(super) fn parts_in(&self, statement: StmtId) -> bool {
        let span = self.tree[statement].span;
        self.exits.partings.iter().any(|&at| span.holds(at))
            || (!self.converted.is_empty() && !self.jumps_out(statement).is_empty())
    }

    /// The jumps by which threads leave a statement.
    pub(super) fn jumps_out(&self, statement: StmtId) -> Vec<StmtId> {
        let start = self.tree[statement].span.start;
        let leaves = |it: &StmtId| {
            let jump = self.exits.jumps.get(it);
            jump.is_some_and(|jump| {
                jump.target
                    .is_none_or(|target| self.tree[target].span.start < start)
            })
        };
        self.tree.substatements(statement).filter(leaves).collect()
    }

    /// Whether a jump only clears flags.
    fn is_converted(&self, statement: StmtId) -> bool {
        let jump = self.exits.jumps[&statement];
        match (&self.tree[statement].kind, jump.target) {
            (StmtKind::Return(_) | StmtKind::Goto, _) => jump.parts || !self.flags.is_empty(),
            (_, Some(target)) => jump.parts || self.converted.contains(&target),
            (_, None) => false,
        }
    }

    fn begin_own_flag(&mut self) {
        if self.flags.first().is_none_or(|it| it.until.is_some()) {
            self.own_flag.1 = true;
            self.flags.insert(
                0,
                Flag {
                    name: self.own_flag.0.clone(),
                    until: None,
                },
            );
        }
    }

    fn convert_jumps(&mut self, statement: StmtId, jumps: &[StmtId]) -> Planning {
        self.needs_all = true;
        let label =
            (!self.jumps_are_last(statement, jumps, true)).then(|| self.new_name(&["inactive"]));
        if let Some(label) = &label {
            self.wrap(self.tree[statement].span, "", &format!(" {label}:;"))?;
        }
        for &jump in jumps {
            let (Stmt { span, kind }, target) = (&self.tree[jump], self.exits.jumps[&jump].target);
            let until = match (kind, target.map(|it| &self.tree[it].kind)) {
                (StmtKind::Return(_), _) => None,
                (StmtKind::Break, Some(StmtKind::Loop(_))) => target,
                (StmtKind::Continue, Some(StmtKind::Loop(repetition))) => Some(repetition.body),
                _ => return self.obstacle(span.start, "The jump"),
            };
            if until.is_none() {
                self.begin_own_flag();
            }
            let first = self
                .flags
                .iter()
                .position(|it| it.until == until)
                .unwrap_or(0);
            let mut text: String = self.flags[first..]
                .iter()
                .map(|it| format!("{} = ", it.name))
                .collect();
            text += "false";
            let more = label
                .as_ref()
                .map(|label| format!("; goto {label}"))
                .unwrap_or_default();
            let value = self.tree.own_expressions(jump).pop();
            if value.is_some() || label.is_some() {
                self.wrap(*span, "{ ", " }")?;
            }
            match value {
                None => self.replace(span.start, &(text + &more))?,
                Some(value) => {
                    let store = self.result_variable(span.start)?;
                    self.replace(span.start, &store)?;
                    self.wrap(self.tree[value].span, "", &format!("; {text}{more}"))?;
                }
            }
        }
        Ok(())
    }

    /// Whether nothing of a statement would run after any of the jumps.
    fn jumps_are_last(&self, statement: StmtId, jumps: &[StmtId], is_last: bool) -> bool {
        let last = self.tree.children(statement).next_back();
        let child_is_last = |child: StmtId| match self.tree[statement].kind {
            StmtKind::If { .. } => is_last,
            StmtKind::Block(_) => is_last && Some(child) == last,
            _ => false,
        };
        (is_last || !jumps.contains(&statement))
            && self
                .tree
                .children(statement)
                .all(|it| deeper(|| self.jumps_are_last(it, jumps, child_is_last(it))))
    }

    /// A statement that holds a barrier.
    fn waiting(&mut self, statement: StmtId) -> Planning {
        let Stmt { span, kind } = &self.tree[statement];
        match *kind {
            StmtKind::Block(_) => self.arm(statement),
            StmtKind::If {
                init,
                condition,
                then,
                otherwise,
                is_constexpr,
            } => {
                let splits = self.exits.splits.contains_key(&statement);
                match init {
                    Some(init)
                        if splits
                            || self.tree[init].span.holds(self.tree[condition].span.start) =>
                    {
                        return self.obstacle(span.start, "The declaration in the condition");
                    }
                    _ => self.head(init)?,
                }
                if splits {
                    return self.split(statement, condition, then, otherwise);
                }
                if !is_constexpr {
                    self.condition(condition, false)?;
                }
                [Some(then), otherwise]
                    .into_iter()
                    .flatten()
                    .try_for_each(|arm| self.arm(arm))
            }
            StmtKind::Loop(repetition) => self.repetition(statement, repetition),
            StmtKind::Switch {
                init: None,
                condition,
                body,
            } if !self.exits.differs(statement) && self.is_known_to_all(condition) => {
                self.arm(body)
            }
            StmtKind::Switch { .. } => self.obstacle(span.start, "The `switch`"),
            _ => self.simple_wait(statement),
        }
    }

    /// The first clause of a `for` or an `if`.
    fn head(&mut self, init: Option<StmtId>) -> Planning {
        match init
            .filter(|_| !self.flags.is_empty())
            .map(|it| (it, &self.tree[it].kind))
        {
            Some((init, _)) if self.waits(init) => {
                self.obstacle(self.tree[init].span.start, "The barrier in this clause")
            }
            Some((_, StmtKind::Declare(all))) => all.iter().try_for_each(|&it| self.declare(it)),
            Some((_, &StmtKind::Expr(expr))) => self.clause(expr),
            _ => Ok(()),
        }
    }

    fn clause(&mut self, expr: ExprId) -> Planning {
        match self.flag() {
            Some(_) if self.exits.waits_in(self.tree[expr].span) => {
                self.obstacle(self.tree[expr].span.start, "The barrier in this clause")
            }
            Some(flag) if !self.is_known_to_all(expr) => {
                self.note_writes(self.tree[expr].span);
                self.wrap(
                    self.tree[expr].span,
                    &format!("{flag} ? void(("),
                    ")) : void()",
                )
            }
            _ => Ok(()),
        }
    }

    fn vote(&self) -> &'static str {
        if self.needs_all {
            "cuport::any_active("
        } else {
            "cuport::any_remain("
        }
    }

    /// Puts `flag && ` before a condition, inside `opening` and `closing`.
    pub(super) fn and_flag(&mut self, condition: ExprId, opening: &str, closing: &str) -> Planning {
        let (open, close) = self.brackets(condition);
        self.note_writes(self.tree[condition].span);
        match self.flag() {
            Some(flag) => self.wrap(
                self.tree[condition].span,
                &format!("{opening}{flag} && {open}"),
                &format!("{close}{closing}"),
            ),
            None if self
                .model
                .type_of(self.function.with(condition))
                .scalar()
                .is_some()
                && open.is_empty() =>
            {
                self.wrap(self.tree[condition].span, opening, closing)
            }
            None => self.wrap(
                self.tree[condition].span,
                &format!("{opening}bool("),
                &format!("){closing}"),
            ),
        }
    }

    /// The parentheses that an operand of `&&` needs.
    fn brackets(&self, operand: ExprId) -> (&'static str, &'static str) {
        match self.tree[operand].kind {
            ExprKind::Binary("||" | ",", ..)
            | ExprKind::Assign(..)
            | ExprKind::Conditional(..)
            | ExprKind::Unread(_) => ("(", ")"),
            _ => ("", ""),
        }
    }

    /// Makes all threads take the way that the active ones take together.
    fn condition(&mut self, condition: ExprId, must_end: bool) -> Planning {
        let span = self.tree[condition].span;
        let Some(flag) = self.flag() else {
            return match self.exits.partings.iter().find(|&&at| span.holds(at)) {
                Some(&at) => self.obstacle(at, "The barrier in this condition"),
                None => Ok(()),
            };
        };
        if self.exits.waits_in(span) {
            self.needs_all = true;
            self.wrap(span, "cuport::any_active((", &format!(") && {flag})"))?;
            return self.waits_in_condition(condition);
        }
        let is_never = self
            .model
            .resolver(self.file, self.tree[condition].scope)
            .value_of(condition)
            == Some(0);
        if self.is_known_to_all(condition) && (!must_end || is_never) {
            return Ok(());
        }
        self.needs_all = true;
        self.and_flag(condition, "cuport::any_active(", ")")
    }

    /// An `if` whose barriers only some threads come to.
    fn split(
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
    fn meets_other_barrier(&self, statement: StmtId, arm: StmtId) -> bool {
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

    fn exclude_each_other(&self, one: StmtId, other: StmtId) -> bool {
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
    fn under(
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

    fn repetition(&mut self, statement: StmtId, repetition: Loop) -> Planning {
        let (span, differs) = (self.tree[statement].span, self.exits.differs(statement));
        let jumps = self.jumps_out(repetition.body);
        let converts =
            !self.flags.is_empty() || differs || jumps.iter().any(|it| self.exits.jumps[it].parts);
        if !converts {
            return self.arm(repetition.body);
        }
        let has = |wanted: fn(&StmtKind) -> bool| {
            jumps.iter().any(|it| {
                wanted(&self.tree[*it].kind)
                    && self.exits.jumps[it].target.is_none_or(|it| it == statement)
            })
        };
        let (breaks, continues, returns) = (
            has(|it| matches!(it, StmtKind::Break)),
            has(|it| matches!(it, StmtKind::Continue)),
            has(|it| matches!(it, StmtKind::Return(_))),
        );
        self.head(repetition.init)?;
        let outer = self.flag().unwrap_or("true".to_owned());
        if returns {
            self.begin_own_flag();
        }
        self.converted.push(statement);
        let rounds = |planner: &mut Self| {
            planner.loop_head(statement, repetition, breaks || returns)?;
            if !continues {
                return planner.arm(repetition.body);
            }
            let (name, outer) = (
                planner.new_name(&["working"]),
                planner.flag().unwrap_or("true".to_owned()),
            );
            let is_block = matches!(planner.tree[repetition.body].kind, StmtKind::Block(_));
            match planner
                .tree
                .children(repetition.body)
                .next()
                .filter(|_| is_block)
            {
                Some(first) => planner
                    .line_before(planner.tree[first].span, &format!("bool {name} = {outer};"))?,
                None => planner.wrap(
                    planner.tree[repetition.body].span,
                    &format!("{{ bool {name} = {outer}; "),
                    " }",
                )?,
            }
            planner.under(name, repetition.body, |planner| {
                planner.arm(repetition.body)
            })
        };
        if differs || breaks {
            let name = self.new_name(&["looping"]);
            self.line_before(span, &format!("bool {name} = {outer};"))?;
            self.under(name, statement, rounds)?;
        } else {
            rounds(self)?;
        }
        self.converted.pop();
        Ok(())
    }

    fn loop_head(&mut self, statement: StmtId, repetition: Loop, must_end: bool) -> Planning {
        let (span, differs) = (self.tree[statement].span, self.exits.differs(statement));
        let flag = self.flag().unwrap_or_default();
        match (repetition.form, repetition.condition, repetition.init) {
            (LoopForm::Range, ..) if differs => {
                return self.obstacle(span.start, "The range of the loop");
            }
            (LoopForm::Range, _, Some(init)) if !self.flags.is_empty() => self.element(init)?,
            (LoopForm::While, _, Some(_)) => {
                return self.obstacle(span.start, "The declaration in the condition");
            }
            (_, Some(condition), _)
                if differs && !self.exits.waits_in(self.tree[condition].span) =>
            {
                self.and_flag(condition, &format!("{}{flag} = ", self.vote()), ")")?;
            }
            (_, Some(condition), _) if differs => {
                return self.obstacle(
                    self.tree[condition].span.start,
                    "The barrier in this condition",
                );
            }
            (_, Some(condition), _) => self.condition(condition, must_end)?,
            (LoopForm::For, None, Some(init)) if must_end => {
                self.editor.need(self.file, span.start, "cuport/active.hpp");
                let semicolon = self.tree[init].span.end;
                self.replace(semicolon, &format!(" cuport::any_active({flag});"))?;
            }
            _ => {}
        }
        repetition.step.map_or(Ok(()), |step| self.clause(step))
    }

    /// The variable of a loop over a range, which all threads must be able to go through.
    fn element(&mut self, init: StmtId) -> Planning {
        let range = self
            .tree
            .own_expressions(init)
            .pop()
            .and_then(|it| self.tree.operands(it).next());
        let is_fixed = |it: ExprId| {
            self.model.type_of(self.function.with(it)).is_array()
                || matches!(self.tree[it].kind, ExprKind::List(_))
        };
        if let StmtKind::Declare(all) = &self.tree[init].kind {
            self.stale.extend(all);
        }
        match range {
            Some(range) if is_fixed(range) && self.is_harmless(range) => Ok(()),
            _ => self.obstacle(self.tree[init].span.start, "The range of the loop"),
        }
    }
}
