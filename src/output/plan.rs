//! Works out the steps that bring a folder up to date with a tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::findings::Finding;
use super::journal::{Step, Store};
use super::merge::{Action, Outcome, Sides};
use super::on_disk::Found;
use super::stage::Stager;
use super::state::{self, Record, State};
use super::tree::{Entry, Tree};

/// What a run does to some files.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub records: Vec<Record>,
    pub outcomes: Vec<(PathBuf, Outcome)>,
}

pub struct Planner<'a> {
    store: &'a Store,
    tree: &'a Tree<'a>,
    last: &'a State,
    stager: Stager<'a>,
    /// The last records of files whose name in the output has changed, by their original.
    renamed: BTreeMap<&'a Path, &'a Record>,
}

impl<'a> Planner<'a> {
    pub fn new(store: &'a Store, tree: &'a Tree, found: &[Finding<'a>], last: &'a State) -> Self {
        Planner {
            store,
            tree,
            last,
            stager: Stager::new(store, tree, found),
            renamed: renamed(&store.out, tree, last),
        }
    }

    /// The plan for an output folder apart from the input.
    pub fn apart(&self) -> Result<Plan> {
        let mut plan = self.each(self.tree.entries.values(), Self::merged)?;
        let root = &self.tree.project.root;
        let gone = self.last.files.iter();
        let gone: Vec<_> = gone
            .filter(|old| !self.tree.entries.contains_key(&*old.path))
            .collect();
        let is_renamed = |old: &Record| self.renamed.contains_key(&*old.from);
        // An earlier run may have been given other paths under the same root.
        let is_elsewhere = |old: &Record| {
            !old.is_added() && !is_renamed(old) && root.join(&old.from).symlink_metadata().is_ok()
        };
        let is_partial = gone.iter().any(|old| is_elsewhere(old));
        let mut removals = Vec::new();
        for old in gone.into_iter().filter(|old| !is_renamed(old)) {
            if is_elsewhere(old) || (old.is_added() && is_partial) {
                plan.records.push(old.clone());
                continue;
            }
            match self.found(&old.path)?.digest() {
                None => {}
                Some(now) if now == old.digest => removals.push(removal(&old.path, now)),
                Some(_) => plan
                    .outcomes
                    .push((old.path.clone(), Outcome::EditedButGone)),
            }
        }
        plan.steps.splice(0..0, removals);
        Ok(plan)
    }

    /// The plan for the input itself.
    pub fn in_place(&self) -> Result<Plan> {
        let has_errors = |entry: &Entry| self.stager.has_errors(entry.path);
        let entries = self.tree.entries.values();
        let entries = entries.filter(|entry| entry.is_changed() || has_errors(entry));
        let mut plan = self.each(entries, |planner, number, entry| match entry.supplied {
            true => planner.merged(number, entry),
            false => planner.replaced(number, entry),
        })?;
        let planned: BTreeSet<_> = plan.records.iter().map(|new| new.path.clone()).collect();
        let others = self
            .last
            .files
            .iter()
            .filter(|old| !planned.contains(&old.path));
        plan.records.extend(
            others.map(|old| match self.tree.entries.contains_key(&*old.path) {
                true => Record {
                    errors: Vec::new(),
                    ..old.clone()
                },
                false => old.clone(),
            }),
        );
        Ok(plan)
    }

    fn each(
        &self,
        entries: impl Iterator<Item = &'a Entry<'a>>,
        one: impl Fn(&Self, usize, &Entry) -> Result<Plan> + Sync,
    ) -> Result<Plan> {
        let entries: Vec<_> = entries.collect();
        let plans = entries.par_iter().enumerate();
        let plans: Result<Vec<_>> = plans
            .map(|(number, entry)| one(self, number, entry))
            .collect();
        let mut all = Plan::default();
        for plan in plans? {
            all.steps.extend(plan.steps);
            all.records.extend(plan.records);
            all.outcomes.extend(plan.outcomes);
        }
        // A renamed file goes only once its successor is there.
        all.steps.sort_by_key(|step| step.staged.is_none());
        Ok(all)
    }

    /// Puts an entry in the place of its original.
    fn replaced(&self, number: usize, entry: &Entry) -> Result<Plan> {
        let new = self.stager.prepare(number, entry)?;
        let mut plan = Plan::default();
        if entry.is_changed() {
            let found = self.found(entry.path)?;
            let is_renamed = new.record.from != entry.path;
            if found == Found::Obstacle || (is_renamed && found != Found::Nothing) {
                anyhow::bail!(
                    "{} is in the way",
                    self.store.out.join(entry.path).display()
                );
            }
            plan.steps.push(
                self.stager
                    .stage(number, &new, None, found, Some(&new.source))?,
            );
            if let Some(old) = self
                .found(&new.record.from)?
                .digest()
                .filter(|_| is_renamed)
            {
                plan.steps.push(removal(&new.record.from, old));
            }
        }
        plan.records.push(new.record);
        Ok(plan)
    }

    /// Brings an entry together with what the user has made of its last version.
    fn merged(&self, number: usize, entry: &Entry) -> Result<Plan> {
        let mut new = self.stager.prepare(number, entry)?;
        let out = &self.store.out;
        let here = self.found(entry.path)?;
        let at_path = self.last.record(entry.path);
        let is_vacated = at_path.is_some_and(|old| self.renamed.contains_key(&*old.from));
        let moved = self.renamed.get(&*new.record.from).copied();
        let (last, found) = match moved {
            Some(old) => (moved, self.found(&old.path)?),
            None if is_vacated && here != Found::Obstacle => (None, Found::Nothing),
            None => (at_path, here),
        };
        let sides = Sides {
            out,
            last,
            new: &new.record,
            text: new.text.as_deref(),
            found,
        };
        let yours = out.join(last.map_or(entry.path, |last| &last.path));
        let cannot_read = || format!("cannot read {}", yours.display());
        let (mut action, outcome) = sides.decide().with_context(cannot_read)?;
        let has_new_mode = last.is_some_and(|last| last.executable != new.record.executable);
        if matches!(action, Action::Leave) && (moved.is_some() || has_new_mode) {
            action = match found {
                _ if outcome.is_none() => Action::Replace,
                Found::File(_) => Action::Write(fs::read(&yours).with_context(cannot_read)?),
                _ => Action::Leave,
            };
        }

        let mut plan = Plan::default();
        let model = (matches!(found, Found::File(_)) && !has_new_mode).then_some(&*yours);
        plan.steps.extend(match &action {
            Action::Leave => None,
            Action::Replace => Some(self.stager.stage(number, &new, None, here, model)?),
            Action::Write(text) => {
                Some(self.stager.stage(number, &new, Some(text), here, model)?)
            }
        });
        if let (Some(old), Some(digest)) = (moved, found.digest())
            && !plan.steps.is_empty()
            && !self.tree.entries.contains_key(&*old.path)
        {
            plan.steps.push(removal(&old.path, digest));
        }
        new.record.conflict = outcome == Some(Outcome::Markers);
        plan.records.extend(match outcome {
            Some(Outcome::Unresolved | Outcome::Obstructed) => last.map(|last| Record {
                path: entry.path.to_owned(),
                ..last.clone()
            }),
            _ => Some(new.record),
        });
        plan.outcomes
            .extend(outcome.map(|outcome| (entry.path.to_owned(), outcome)));
        Ok(plan)
    }

    fn found(&self, path: &Path) -> Result<Found> {
        let out = &self.store.out;
        Found::at(out, path).with_context(|| format!("cannot read {}", out.join(path).display()))
    }
}

/// The files that change their name and can take their hand edits along, since nothing of the
/// user's stays at the new name.
fn renamed<'a>(out: &Path, tree: &Tree, last: &'a State) -> BTreeMap<&'a Path, &'a Record> {
    let records = last.files.iter();
    let by_original: BTreeMap<_, _> = records.map(|old| (old.from.as_path(), old)).collect();
    let moves = tree.entries.values().filter_map(|entry| {
        let old = *by_original.get(entry.original.as_ref()?.path)?;
        (old.path != entry.path).then_some((old, entry.path))
    });
    let is_free = |path: &Path| match (Found::at(out, path), last.record(path)) {
        (Ok(Found::Nothing), _) => true,
        (Ok(found), Some(occupant)) => found.digest() == Some(occupant.digest),
        _ => false,
    };
    let (mut possible, mut blocked): (Vec<_>, Vec<_>) = moves.partition(|(_, to)| is_free(to));
    blocked.retain(|(_, to)| possible.iter().any(|(leaving, _)| leaving.path == *to));
    possible.extend(blocked);
    possible
        .into_iter()
        .map(|(old, _)| (&*old.from, old))
        .collect()
}

fn removal(path: &Path, expected: state::Digest) -> Step {
    Step {
        path: path.to_owned(),
        expected: Some(expected),
        staged: None,
    }
}
