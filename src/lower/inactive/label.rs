//! Threads that skip barriers by a `goto` are inactive up to its label.

use super::{Planner, Planning};
use crate::syntax::ast::*;

impl Planner<'_, '_, '_> {
    /// The label of a `goto` that goes forwards.
    pub(super) fn label_of(&self, goto: StmtId) -> Option<StmtId> {
        let label = self.exits.label_of(goto)?;
        Some(label).filter(|&it| self.tree[it].span.start > self.tree[goto].span.start)
    }

    fn gotos_in(&self, statement: StmtId) -> impl Iterator<Item = StmtId> {
        let all = self.tree.substatements(statement);
        all.filter(|&it| matches!(self.tree[it].kind, StmtKind::Goto) && self.is_compiled(it))
    }

    /// Among a block's statements, those from the first `goto` that only some threads may take to
    /// the label, if that is one of them too.
    pub(super) fn skipped(&self, all: &[StmtId]) -> Option<std::ops::Range<usize>> {
        let counts = |it: &StmtId| self.exits.jumps.contains_key(it) && self.is_converted(*it);
        let gotos = all.iter().flat_map(|&it| self.gotos_in(it)).filter(counts);
        let labels = gotos.filter_map(|it| self.label_of(it));
        let is_new = |label: &StmtId| self.flags.iter().all(|it| it.until != Some(*label));
        let end = labels
            .filter(is_new)
            .filter_map(|label| all.iter().position(|&it| it == label))
            .max()?;
        let leads_there = |&it: &StmtId| {
            self.gotos_in(it)
                .any(|it| self.label_of(it) == Some(all[end]))
        };
        Some(all.iter().position(leads_there)?..end)
    }

    /// `end` is where the variables that the statements declare go out of scope.
    pub(super) fn up_to_label(&mut self, all: &[StmtId], label: StmtId, end: At) -> Planning {
        let (name, outer) = (self.new_name(&["going"]), self.flag());
        let value = outer.as_deref().unwrap_or("true");
        self.line_before(self.tree[all[0]].span, &format!("bool {name} = {value};"))?;
        self.under(name, label, |planner| planner.statements(all, end))
    }
}
