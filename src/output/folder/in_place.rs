//! Works out the steps that migrate a project where it is.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::journal::Step;
use super::plan::{Plan, Planner, each};
use super::renames::Renames;
use crate::output::on_disk::{self, Found};
use crate::output::tree::{Content, Entry};

impl Planner<'_> {
    /// The plan for the input itself.
    pub fn in_place(mut self) -> Result<Plan> {
        let has_errors = |entry: &Entry| self.errors.contains_key(entry.path);
        let entries = self.tree.entries.values();
        let entries: Vec<_> = entries
            .filter(|entry| entry.is_changed() || has_errors(entry))
            .collect();
        let originals = entries
            .iter()
            .filter_map(|entry| Some(entry.original.as_ref()?.path));
        self.look_at(
            originals
                .chain(entries.iter().map(|entry| entry.path))
                .collect(),
        )?;
        let mut plan = each(entries, |number, entry| match entry.supplied {
            true => self.merged(number, entry, &Renames::default()),
            false => self.replaced(number, entry),
        })?;
        let planned: BTreeSet<_> = plan.records.iter().map(|new| new.path.clone()).collect();
        for old in self
            .last
            .files
            .iter()
            .filter(|old| !planned.contains(&old.path))
        {
            let mut record = old.clone();
            if self.tree.entries.contains_key(&*old.path) {
                record.errors.clear();
            }
            plan.records.push(record);
        }
        Ok(plan)
    }

    /// Puts an entry in the place of its original.
    fn replaced(&self, number: usize, entry: &Entry) -> Result<Plan> {
        let mut new = self.stager.prepare(entry)?;
        self.stager.keep_base(number, &new, false)?;
        let mut plan = Plan::default();
        if let Some(original) = entry.original.as_ref().filter(|_| entry.is_changed()) {
            let shown = |path: &Path| self.store.out.join(path).display().to_string();
            let (old, found) = (self.found(original.path), self.found(entry.path));
            let is_move = original.path != entry.path;
            let is_as_read = match &original.content {
                Content::Text(text) => old == Found::File(on_disk::text_digest(text)),
                _ => old != Found::Obstacle,
            };
            ensure!(
                is_as_read,
                "{} changed during the migration: run it again",
                shown(original.path)
            );
            ensure!(
                !is_move || found == Found::Nothing,
                "{} is in the way",
                shown(entry.path)
            );
            let step = self
                .stager
                .stage(number, &new, None, found, Some(&new.source))?;
            plan.steps.push(Step { is_move, ..step });
            let old = old.digest().filter(|_| is_move);
            plan.steps
                .extend(old.map(|old| Step::removal(original.path, old)));
        }
        self.record_errors(&mut new.record, &[]);
        plan.records.push(new.record);
        Ok(plan)
    }
}
