//! Keeps all threads in a loop that holds barriers, until the last is done.

use super::{Planner, Planning};
use crate::syntax::ast::*;

impl Planner<'_, '_, '_> {
    pub(super) fn repetition(&mut self, statement: StmtId, repetition: Loop) -> Planning {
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

    pub(super) fn loop_head(
        &mut self,
        statement: StmtId,
        repetition: Loop,
        must_end: bool,
    ) -> Planning {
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
    pub(super) fn element(&mut self, init: StmtId) -> Planning {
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
