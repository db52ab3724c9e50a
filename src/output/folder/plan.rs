//! Works out the steps that bring a folder up to date with a tree.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::decide::{Action, Sides};
use super::journal::{Step, Store};
use super::merge::has_markers;
use super::renames::Renames;
use super::stage::{Prepared, Stager};
use super::{Note, Outcome};
use crate::diagnostic::Severity;
use crate::output::findings::Finding;
use crate::output::on_disk::Found;
use crate::output::state::{Record, State};
use crate::output::tree::{Content, Entry, Tree};

/// What a run does to some files.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub records: Vec<Record>,
    pub notes: Vec<Note>,
    /// The positions of the findings that the user has dealt with.
    pub ported: Vec<usize>,
}

pub struct Planner<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree<'a>,
    pub last: &'a State,
    pub stager: Stager<'a>,
    /// The errors of each original, with their positions among the findings.
    pub errors: BTreeMap<&'a Path, Vec<(usize, &'a Finding<'a>)>>,
    /// The files and folders in which the user has settled conflicts for their copy.
    settled: &'a [PathBuf],
    /// What stands at each path that the plan may touch.
    found: BTreeMap<&'a Path, Found>,
    /// The records of files that an earlier run made from other paths under the same root.
    carried: BTreeSet<&'a Path>,
}

impl<'a> Planner<'a> {
    pub fn new(
        stager: Stager<'a>,
        findings: &'a [Finding<'a>],
        last: &'a State,
        settled: &'a [PathBuf],
    ) -> Self {
        let mut errors: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, finding) in findings.iter().enumerate() {
            if finding.diagnostic.severity == Severity::Error {
                errors
                    .entry(finding.path)
                    .or_default()
                    .push((index, finding));
            }
        }
        Planner {
            store: stager.store,
            tree: stager.tree,
            last,
            errors,
            settled,
            found: BTreeMap::new(),
            carried: carried(stager.tree, last),
            stager,
        }
    }

    /// The plan for an output folder apart from the input.
    pub fn apart(mut self) -> Result<Plan> {
        let old = self.last.files.iter().filter(|old| !self.is_carried(old));
        let paths = self
            .tree
            .entries
            .keys()
            .copied()
            .chain(old.map(|old| &*old.path));
        self.look_at(paths.collect())?;
        let renames = self.find_renames()?;
        let entries = self.tree.entries.values().collect();
        let mut plan = each(entries, |number, entry| {
            self.merged(number, entry, &renames)
        })?;
        let is_gone = |old: &&Record| !self.tree.entries.contains_key(&*old.path);
        for old in self.last.files.iter().filter(is_gone) {
            self.gone(old, &renames, &mut plan);
        }
        Ok(plan)
    }

    pub fn look_at(&mut self, paths: BTreeSet<&'a Path>) -> Result<()> {
        let out = &self.store.out;
        let look = |path: &'a Path| {
            let cannot_read = || format!("cannot read {}", out.join(path).display());
            Ok((path, Found::at(out, path).with_context(cannot_read)?))
        };
        self.found = paths.into_par_iter().map(look).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn found(&self, path: &Path) -> Found {
        self.found.get(path).copied().unwrap_or(Found::Nothing)
    }

    /// Whether the user has edited or deleted a file.
    pub fn is_touched(&self, old: &Record) -> bool {
        self.found(&old.path).digest() != Some(old.digest)
    }

    pub fn is_carried(&self, old: &Record) -> bool {
        self.carried.contains(&*old.path)
    }

    fn is_settled(&self, path: &Path) -> bool {
        self.settled.iter().any(|given| path.starts_with(given))
    }

    /// Deals with a file at whose path the output has none any more.
    fn gone(&self, old: &Record, renames: &Renames, plan: &mut Plan) {
        let text = || fs::read(self.store.out.join(&old.path)).unwrap_or_default();
        let is_settled = self.is_settled(&old.path);
        let is_marked = || old.conflict && has_markers(&text(), b"", !is_settled);
        let outcome = match self.found(&old.path).digest() {
            _ if self.is_carried(old) => {
                let unsettled = old.unsettled && !is_settled;
                plan.records.push(Record {
                    unsettled,
                    ..old.clone()
                });
                let outcome = (unsettled || is_marked()).then_some(Outcome::Earlier);
                return plan
                    .notes
                    .extend(outcome.map(|it| Note::new(&old.path, it)));
            }
            None => return,
            Some(now) if renames.vacated.contains(&*old.path) => {
                return plan.steps.push(Step::removal(&old.path, now));
            }
            Some(now) if now == old.digest => {
                return plan.steps.push(Step::removal(&old.path, now));
            }
            Some(_) if is_settled && !is_marked() => Outcome::Kept,
            Some(_) => Outcome::EditedButGone,
        };
        if outcome.is_conflict() {
            plan.records.push(Record {
                unsettled: true,
                ..old.clone()
            });
        }
        plan.notes.push(Note {
            other: renames
                .hints
                .get(&*old.path)
                .map(|new| self.store.out.join(new)),
            ..Note::new(&old.path, outcome)
        });
    }

    /// Brings an entry together with what the user has made of its last version.
    pub fn merged(&self, number: usize, entry: &Entry, renames: &Renames) -> Result<Plan> {
        let mut new = self.stager.prepare(entry)?;
        let (out, here) = (&self.store.out, self.found(entry.path));
        let at_path = self.last.record(entry.path);
        let moved = renames.to.get(entry.path).copied();
        let (last, place, found) = match moved {
            // The user has made the same move.
            Some(old) if at_path.is_none() && here != Found::Nothing => {
                (Some(old), entry.path, here)
            }
            Some(old) => (moved, &*old.path, self.found(&old.path)),
            None if renames.vacated.contains(entry.path) => (None, entry.path, Found::Nothing),
            None => (at_path, entry.path, here),
        };
        let (yours, is_move) = (out.join(place), place != entry.path);
        let cannot_read = || format!("cannot read {}", yours.display());
        let sides = Sides {
            out,
            last,
            new: &new.record,
            text: new.text.as_deref(),
            yours: &yours,
            found,
            is_settled: self.is_settled(entry.path),
        };
        let (mut action, outcome) = sides.decide().with_context(cannot_read)?;
        let has_new_mode = last.is_some_and(|last| last.executable != new.record.executable);
        if matches!(action, Action::Leave) && (is_move || has_new_mode) {
            action = match found {
                _ if outcome.is_none() => Action::Replace,
                Found::File(_) => Action::Write(fs::read(&yours).with_context(cannot_read)?),
                _ => Action::Leave,
            };
        }

        let mut plan = Plan::default();
        let model = (matches!(found, Found::File(_)) && !has_new_mode).then_some(&*yours);
        let stage = |text| self.stager.stage(number, &new, text, here, model);
        plan.steps.extend(match &action {
            Action::Leave => {
                (here.digest().filter(|_| is_move)).map(|old| Step::removal(entry.path, old))
            }
            Action::Replace => Some(stage(None)?),
            Action::Write(text) => Some(Step {
                is_move,
                ..stage(Some(text))?
            }),
        });
        if self.errors.contains_key(&*new.record.from) {
            plan.ported = match (outcome, action) {
                (Some(Outcome::KeptDeleted), _) => self.ported(entry, &new, b""),
                (Some(_), Action::Write(text)) => self.ported(entry, &new, &text),
                (Some(Outcome::Kept | Outcome::Unresolved), _) => {
                    self.ported(entry, &new, &fs::read(&yours).unwrap_or_default())
                }
                _ => Vec::new(),
            };
        }
        self.record_errors(&mut new.record, &plan.ported);
        if let Some(old) = moved.filter(|_| found != Found::Nothing && is_move) {
            plan.notes.push(Note {
                other: Some(out.join(&old.path)),
                ..Note::new(entry.path, Outcome::Moved)
            });
        }
        self.conclude(number, new, last, outcome, &mut plan)?;
        Ok(plan)
    }

    /// A file that could not take the new output keeps its last record, and so its conflict.
    fn conclude(
        &self,
        number: usize,
        new: Prepared,
        last: Option<&Record>,
        outcome: Option<Outcome>,
        plan: &mut Plan,
    ) -> Result<()> {
        let mut note = outcome.map(|outcome| Note::new(&new.record.path, outcome));
        let is_held =
            |note: &&mut Note| note.outcome.is_conflict() && note.outcome != Outcome::Markers;
        if let Some(note) = note.as_mut().filter(is_held) {
            let is_marked = note.outcome == Outcome::Unresolved;
            note.other = match &new.content {
                Content::Text(text) if !is_marked => {
                    Some(self.store.offer(new.record.digest, text)?)
                }
                _ => Some(new.source),
            };
            plan.records.extend(last.map(|last| Record {
                path: new.record.path,
                from: new.record.from,
                conflict: is_marked || last.conflict,
                unsettled: !is_marked,
                errors: new.record.errors,
                ..last.clone()
            }));
        } else {
            self.stager.keep_base(number, &new, outcome.is_some())?;
            plan.records.push(Record {
                conflict: outcome == Some(Outcome::Markers),
                displaced: self.found(&new.record.path) == Found::Obstacle,
                ..new.record
            });
        }
        plan.notes.extend(note);
        Ok(())
    }
}

pub fn each(
    entries: Vec<&Entry>,
    one: impl Fn(usize, &Entry) -> Result<Plan> + Sync,
) -> Result<Plan> {
    let plans = entries
        .par_iter()
        .enumerate()
        .map(|(number, entry)| one(number, entry));
    let mut all = Plan::default();
    for plan in plans.collect::<Result<Vec<_>>>()? {
        all.steps.extend(plan.steps);
        all.records.extend(plan.records);
        all.notes.extend(plan.notes);
        all.ported.extend(plan.ported);
    }
    Ok(all)
}

/// The files whose originals still exist but are no part of this run, and the support files that
/// they may need.
fn carried<'a>(tree: &Tree, last: &'a State) -> BTreeSet<&'a Path> {
    let originals = tree
        .entries
        .values()
        .filter_map(|entry| entry.original.as_ref());
    let originals: BTreeSet<&Path> = originals.map(|original| original.path).collect();
    let gone = last
        .files
        .iter()
        .filter(|old| !tree.entries.contains_key(&*old.path));
    let is_elsewhere = |old: &Record| {
        !old.is_added()
            && !originals.contains(&*old.from)
            && (tree.project.root.join(&old.from).symlink_metadata()).is_ok_and(|it| !it.is_dir())
    };
    let is_partial = gone.clone().any(is_elsewhere);
    let carried = gone.filter(|old| is_partial && (old.is_added() || is_elsewhere(old)));
    carried.map(|old| &*old.path).collect()
}
