//! Decides what to do with one file, from cuport's last output, its new output and the user's copy.

use std::fs;
use std::io;
use std::path::Path;

use super::Outcome;
use super::merge::{has_markers, is_text, merge};
use crate::output::on_disk::Found;
use crate::output::state::Record;

/// What the file is to hold.
pub enum Action {
    /// What the user has made of it.
    Leave,
    /// The new output.
    Replace,
    Write(Vec<u8>),
}

/// The three sides of one file.
pub struct Sides<'a> {
    pub out: &'a Path,
    pub last: Option<&'a Record>,
    pub new: &'a Record,
    /// The new output, if it is text.
    pub text: Option<&'a [u8]>,
    /// The full path of the user's copy.
    pub yours: &'a Path,
    pub found: Found,
    /// The user has settled any conflict for their copy.
    pub is_settled: bool,
}

impl Sides<'_> {
    pub fn decide(&self) -> io::Result<(Action, Option<Outcome>)> {
        let last = self.last.map(|last| last.digest);
        let was_marked = self.last.is_some_and(|last| last.conflict) && !self.is_settled;
        let is_as_before = last == Some(self.new.digest);
        let leave = |outcome| Ok((Action::Leave, Some(outcome)));
        let keep_or = |kept, conflict| match self.is_settled || (is_as_before && !was_marked) {
            true => leave(kept),
            false => leave(conflict),
        };
        let now = match self.found {
            Found::Obstacle if self.is_settled => return leave(Outcome::KeptDeleted),
            Found::Obstacle if self.last.is_some_and(|last| last.displaced) && is_as_before => {
                return leave(Outcome::KeptDeleted);
            }
            Found::Obstacle => return leave(Outcome::Obstructed),
            Found::Nothing if last.is_none() => return Ok((Action::Replace, None)),
            Found::Nothing => return keep_or(Outcome::KeptDeleted, Outcome::DeletedButChanged),
            Found::File(digest) | Found::Link(digest) => digest,
        };
        if now == self.new.digest {
            return Ok((Action::Leave, None));
        }
        if Some(now) == last {
            return Ok((Action::Replace, None));
        }
        let (Found::File(_), Some(new)) = (self.found, self.text) else {
            return keep_or(Outcome::Kept, Outcome::Unmergeable);
        };
        let yours = fs::read(self.yours)?;
        if has_markers(&yours, new, was_marked) {
            return leave(Outcome::Unresolved);
        }
        if is_as_before {
            return leave(Outcome::Kept);
        }
        if !is_text(&yours) {
            return keep_or(Outcome::Kept, Outcome::Unmergeable);
        }
        let base = self.last.and_then(|last| last.base(self.out));
        let merged = merge(base.as_deref(), &yours, new);
        let outcome = match merged.has_conflicts {
            true => Outcome::Markers,
            false => Outcome::Merged,
        };
        Ok((Action::Write(merged.text), Some(outcome)))
    }
}
