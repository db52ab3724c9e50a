//! Takes all threads through the branches and loops that hold barriers.

use super::{Flag, Planner, Planning};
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
        if let Some(skipped) = self.skipped(all) {
            self.statements(&all[..skipped.start], end)?;
            self.up_to_label(&all[skipped.clone()], all[skipped.end], end)?;
            return self.statements(&all[skipped.end..], end);
        }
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
    pub(super) fn is_converted(&self, statement: StmtId) -> bool {
        let jump = self.exits.jumps[&statement];
        match (&self.tree[statement].kind, jump.target) {
            (StmtKind::Return(_) | StmtKind::Goto, _) => jump.parts || !self.flags.is_empty(),
            (_, Some(target)) => jump.parts || self.converted.contains(&target),
            (_, None) => false,
        }
    }

    pub(super) fn begin_own_flag(&mut self) {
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

    pub(super) fn convert_jumps(&mut self, statement: StmtId, jumps: &[StmtId]) -> Planning {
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
                (StmtKind::Goto, _)
                    if let Some(label) = self.label_of(jump)
                        && self.flags.iter().any(|it| it.until == Some(label)) =>
                {
                    Some(label)
                }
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
                None => {
                    let edit = self.editor.replace(
                        self.file,
                        Span::new(span.start, span.last()),
                        &(text + &more),
                    );
                    self.edited(edit, span.start)?;
                }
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
    pub(super) fn jumps_are_last(
        &self,
        statement: StmtId,
        jumps: &[StmtId],
        is_last: bool,
    ) -> bool {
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
    pub(super) fn head(&mut self, init: Option<StmtId>) -> Planning {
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

    pub(super) fn clause(&mut self, expr: ExprId) -> Planning {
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

    pub(super) fn vote(&self) -> &'static str {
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
    pub(super) fn condition(&mut self, condition: ExprId, must_end: bool) -> Planning {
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
}
