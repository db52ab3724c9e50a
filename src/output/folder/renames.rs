//! Finds the new name of each file that the user has worked on, so that the work can follow.
//!
//! A file keeps its original and gets another name, as when `a.cpp` becomes `a.cu.cpp`; or its
//! original was renamed, which only the text shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::likeness::Lines;
use super::plan::Planner;
use crate::output::on_disk::Found;
use crate::output::state::{Digest, Record};
use crate::output::tree::Entry;

/// The percentage from which two texts are versions of one file.
const ALIKE: usize = 50;

/// What the same file name in another folder adds to that.
const SAME_NAME: usize = 20;

/// A line that more files have is no lead, which keeps the search linear.
const COMMON: usize = 32;

/// The number of leads that are compared in full.
const COMPARED: usize = 8;

#[derive(Default)]
pub struct Renames<'a> {
    /// The last record of each file that moves, by its new path.
    pub to: BTreeMap<&'a Path, &'a Record>,
    /// The old paths of those.
    pub vacated: BTreeSet<&'a Path>,
    /// From the old path to the likely new one, for files that cannot move: they would land on other
    /// work, or the new text is too different to be sure.
    pub hints: BTreeMap<&'a Path, &'a Path>,
}

/// One version of a file.
struct Version<'a> {
    path: &'a Path,
    digest: Digest,
    lines: Lines,
}

impl Version<'_> {
    fn likeness(&self, other: &Version) -> usize {
        match self.digest == other.digest {
            true => 101,
            false => self.lines.likeness(&other.lines),
        }
    }

    /// Its digest, its lines and the tails of its path.
    fn leads(&self) -> impl Iterator<Item = u64> {
        let tails = self.path.iter().rev().scan(0, |hash, part| {
            *hash = FxBuildHasher.hash_one((*hash, part));
            Some(*hash)
        });
        tails
            .chain([self.digest.0 as u64])
            .chain(self.lines.hashes())
    }
}

impl<'a> Planner<'a> {
    pub(super) fn find_renames(&self) -> Result<Renames<'a>> {
        let entries = self.tree.entries.values();
        let by_original =
            entries.filter_map(|entry| Some((entry.original.as_ref()?.path, entry.path)));
        let by_original: BTreeMap<&Path, &Path> = by_original.collect();
        let mut wanted = BTreeMap::new();
        let mut unplaced = Vec::new();
        for record in self
            .last
            .files
            .iter()
            .filter(|old| self.is_touched(old) && !self.is_carried(old))
        {
            match by_original.get(&*record.from) {
                Some(&path) if path != record.path => drop(wanted.entry(path).or_insert(record)),
                _ => unplaced.push(record),
            }
        }
        let homeless = unplaced.par_iter().map(|record| self.homeless(record));
        let homeless: Vec<_> = homeless
            .filter_map(Result::transpose)
            .collect::<Result<_>>()?;
        let mut hints = BTreeMap::new();
        if !homeless.is_empty() {
            let entries = self
                .tree
                .entries
                .par_iter()
                .filter(|(path, _)| !wanted.contains_key(*path));
            let digests = homeless.iter().map(|(_, old)| old.digest).collect();
            let homes = entries.filter_map(|(_, entry)| self.home(entry, &digests).transpose());
            let homes: Vec<_> = homes.collect::<Result<_>>()?;
            wanted.extend(best_pairs(&homeless, &homes));
            let is_new = |home: &&Version| {
                !wanted.contains_key(home.path) && self.last.record(home.path).is_none()
            };
            let mut by_extension: BTreeMap<_, Vec<&Path>> = BTreeMap::new();
            for home in homes.iter().filter(is_new) {
                by_extension
                    .entry(home.path.extension())
                    .or_default()
                    .push(home.path);
            }
            for (_, old) in &homeless {
                if let Some(&[only]) = by_extension.get(&old.path.extension()).map(Vec::as_slice) {
                    hints.insert(old.path, only);
                }
            }
        }
        Ok(self.without_blocked(wanted, hints))
    }

    /// The last version of a file, if nothing like it stays at its path.
    fn homeless(&self, record: &'a Record) -> Result<Option<(&'a Record, Version<'a>)>> {
        let here = self.tree.entries.get(&*record.path);
        let here = here.map(|entry| self.stager.prepare(entry)).transpose()?;
        if here
            .as_ref()
            .is_some_and(|new| new.record.digest == record.digest)
        {
            return Ok(None);
        }
        let old = self.last_version(record);
        let stays = here.is_some_and(|new| {
            old.lines
                .likeness(&Lines::of(new.text.as_deref().unwrap_or_default()))
                >= ALIKE
        });
        Ok((!stays).then_some((record, old)))
    }

    /// The new version of a file, unless it goes on from the last one at its path.
    fn home(&self, entry: &Entry<'a>, sought: &BTreeSet<Digest>) -> Result<Option<Version<'a>>> {
        let new = self.stager.prepare(entry)?;
        let last = self.last.record(entry.path);
        if last.is_some_and(|last| last.digest == new.record.digest) {
            return Ok(None);
        }
        let new = Version {
            path: entry.path,
            digest: new.record.digest,
            lines: Lines::of(new.text.as_deref().unwrap_or_default()),
        };
        let goes_on = |last| self.last_version(last).likeness(&new) >= ALIKE;
        Ok((sought.contains(&new.digest) || !last.is_some_and(goes_on)).then_some(new))
    }

    fn last_version(&self, record: &'a Record) -> Version<'a> {
        Version {
            path: &record.path,
            digest: record.digest,
            lines: Lines::of(&record.base(&self.store.out).unwrap_or_default()),
        }
    }

    /// A file may move onto nothing, onto untouched output, or onto one that moves on itself.
    fn without_blocked(
        &self,
        mut to: BTreeMap<&'a Path, &'a Record>,
        mut hints: BTreeMap<&'a Path, &'a Path>,
    ) -> Renames<'a> {
        let mut vacated: BTreeSet<&Path> = to.values().map(|old| &*old.path).collect();
        let mut pending: Vec<&Path> = to.keys().copied().collect();
        while let Some(path) = pending.pop() {
            let Some(&old) = to.get(path) else { continue };
            let is_free = match (
                self.found(&old.path),
                self.found(path),
                self.last.record(path),
            ) {
                (Found::Link(_) | Found::Obstacle, ..) | (_, Found::Obstacle, _) => false,
                // In the second case the user has made the same move.
                (_, Found::Nothing, _) | (Found::Nothing, _, None) => true,
                (_, _, Some(there)) => !self.is_touched(there) || vacated.contains(path),
                (_, _, None) => false,
            };
            if !is_free {
                to.remove(path);
                vacated.remove(&*old.path);
                hints.insert(&*old.path, path);
                pending.push(&old.path);
            }
        }
        Renames { to, vacated, hints }
    }
}

/// Pairs old and new versions, the most alike first, and of those the ones with the closest paths.
fn best_pairs<'a>(
    homeless: &[(&'a Record, Version<'a>)],
    homes: &[Version<'a>],
) -> BTreeMap<&'a Path, &'a Record> {
    let mut by_lead: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (index, home) in homes.iter().enumerate() {
        home.leads()
            .for_each(|lead| by_lead.entry(lead).or_default().push(index));
    }
    let offers = homeless.par_iter().flat_map_iter(|(record, old)| {
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        let lists = old.leads().filter_map(|lead| by_lead.get(&lead));
        for list in lists.filter(|list| list.len() <= COMMON) {
            list.iter()
                .for_each(|&home| *votes.entry(home).or_default() += COMMON / list.len());
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| Reverse(count));
        votes
            .into_iter()
            .take(COMPARED)
            .filter_map(move |(home, _)| {
                let new = &homes[home];
                let parts = old.path.iter().rev().zip(new.path.iter().rev());
                let tail = parts.take_while(|(a, b)| a == b).count();
                let score = old.likeness(new) + tail.min(1) * SAME_NAME;
                (score >= ALIKE).then_some((Reverse((score, tail)), new.path, *record))
            })
    });
    let mut offers: Vec<_> = offers.collect();
    offers.sort_by_key(|&(rank, new, old)| (rank, new, &old.path));
    let (mut pairs, mut placed) = (BTreeMap::new(), BTreeSet::new());
    for (_, new, old) in offers {
        if !pairs.contains_key(new) && placed.insert(&old.path) {
            pairs.insert(new, old);
        }
    }
    pairs.retain(|new, old| *new != old.path);
    pairs
}
