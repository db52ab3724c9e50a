//! Writes a migrated project into a folder, and loses nothing that people did there.

mod belonging;
mod decide;
mod in_place;
mod journal;
mod likeness;
mod merge;
mod plan;
mod ported;
mod renames;
mod stage;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use path_clean::PathClean;

use self::journal::Store;
use self::plan::Planner;
use self::stage::Stager;
use super::findings::Finding;
use super::on_disk::Found;
use super::state::{self, State};
use super::tree::{self, Tree};
use crate::source::STATE_FOLDER;

/// What the user has said about the folder.
#[derive(Debug, Default)]
pub struct Consent {
    /// It holds this project, whatever it looks like.
    pub same_project: bool,
    /// Files and folders in it where the user's copy wins a conflict that no markers show.
    pub keep_yours: Vec<PathBuf>,
}

/// What a run did.
#[derive(Debug, Default)]
pub struct Written {
    /// How many files were created, replaced or removed.
    pub updated: usize,
    pub notes: Vec<Note>,
    /// The positions of the findings that are dealt with by hand, in rising order.
    pub ported: Vec<usize>,
    pub state: State,
}

/// What became of a file that the user had touched.
#[derive(Debug)]
pub struct Note {
    /// Relative to the output folder.
    pub path: PathBuf,
    pub outcome: Outcome,
    /// The full path of the file that the outcome speaks of.
    pub other: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Edited by hand, and cuport's output is as before.
    Kept,
    /// Deleted by hand, and cuport's output is as before.
    KeptDeleted,
    Merged,
    /// The edits came here from the other file, whose name has changed.
    Moved,
    /// The file now holds conflict markers.
    Markers,
    /// It still holds the markers of an earlier run.
    Unresolved,
    /// Both sides changed something that is not text. The other file is the new version.
    Unmergeable,
    /// Deleted by hand, though cuport's output has changed. The other file is the new version.
    DeletedButChanged,
    /// Edited by hand, and no longer part of the output. The other file may be its successor.
    EditedButGone,
    /// A folder, a link or a file is in the way. The other file is the new version.
    Obstructed,
    /// It changed between the planning and the writing. The other file was to be moved here.
    EditedMeanwhile,
    /// It is no part of this run, and has a conflict from an earlier one.
    Earlier,
}

impl Note {
    fn new(path: &Path, outcome: Outcome) -> Note {
        Note {
            path: path.to_owned(),
            outcome,
            other: None,
        }
    }
}

impl Outcome {
    pub fn is_conflict(self) -> bool {
        use Outcome::{Kept, KeptDeleted, Merged, Moved};
        !matches!(self, Kept | KeptDeleted | Merged | Moved)
    }
}

/// The real path of an output folder, which need not exist yet.
pub fn locate(out: &Path) -> Result<PathBuf> {
    let full = std::path::absolute(out).context("the output folder has no name")?;
    let real = full.ancestors().find_map(|above| {
        let rest = full.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.join(rest).clean())
    });
    let real = real.with_context(|| format!("cannot find {}", out.display()))?;
    // Taking `..` out of the part that does not exist may have led back to one that does.
    Ok(dunce::canonicalize(&real).unwrap_or(real))
}

/// Refuses an output folder that would put the input, or somebody's files, at risk.
pub fn check(out: &Path, root: &Path, paths: &[PathBuf]) -> Result<()> {
    let shown = out.display();
    ensure!(
        out != root,
        "the output folder {shown} is the input: name another, or pass --in-place"
    );
    let inputs = paths
        .iter()
        .filter_map(|path| dunce::canonicalize(path).ok());
    if let Some(input) = inputs
        .chain([root.to_owned()])
        .find(|path| path.starts_with(out))
    {
        bail!(
            "the output folder {shown} contains the input {}",
            input.display()
        );
    }
    if out.symlink_metadata().is_err() {
        return Ok(());
    }
    ensure!(
        out.is_dir(),
        "the output {shown} exists and is not a folder"
    );
    let is_ours = match State::read(out)? {
        Some(state) => !state.is_in_place(),
        None => Store::is_interrupted(out),
    };
    let mut names = fs::read_dir(out).with_context(|| format!("cannot read {shown}"))?;
    ensure!(
        is_ours || names.all(|name| name.is_ok_and(|name| name.file_name() == STATE_FOLDER)),
        "{shown} is not empty, and is not cuport's output: name a new or empty folder"
    );
    Ok(())
}

/// Completes a run that was cut short in `out`, if there was one.
pub fn resume(out: &Path) -> Result<Option<Written>> {
    if !Store::is_interrupted(out) {
        return Ok(None);
    }
    finish(&Store::open(out)?, Written::default()).map(Some)
}

/// Brings `out` up to date with `tree`. It is the root itself for a migration in place.
pub fn write(out: &Path, tree: &Tree, findings: &[Finding], consent: &Consent) -> Result<Written> {
    let own = out.join(STATE_FOLDER);
    let missing = own
        .ancestors()
        .take_while(|path| path.symlink_metadata().is_err());
    let created: Vec<&Path> = missing.collect();
    let store = Store::open(out)?;
    store.finish()?;
    let written = stage(&store, tree, findings, consent).inspect_err(|_| {
        store.discard();
        if !created.is_empty() {
            let _ = fs::remove_dir_all(&own);
            let _ = created[1..].iter().try_for_each(fs::remove_dir);
        }
    })?;
    let written = finish(&store, written)?;
    for folder in &tree.project.empty_folders {
        let path = out.join(folder);
        if Found::at(out, folder).is_ok_and(|found| found == Found::Nothing) {
            fs::create_dir_all(&path)
                .with_context(|| format!("cannot create {}", path.display()))?;
        }
    }
    Ok(written)
}

fn stage(store: &Store, tree: &Tree, findings: &[Finding], consent: &Consent) -> Result<Written> {
    let (out, project) = (&store.out, tree.project);
    let last = State::read(out)?;
    let is_in_place = *out == project.root;
    if let Some(last) = last
        .as_ref()
        .filter(|_| !is_in_place && !consent.same_project)
    {
        belonging::ensure_same_project(out, tree, last)?;
    }
    let none = State::default();
    store.begin()?;
    let planner = Planner::new(
        Stager { store, tree },
        findings,
        last.as_ref().unwrap_or(&none),
        &consent.keep_yours,
    );
    let mut plan = if is_in_place {
        planner.in_place()?
    } else {
        planner.apart()?
    };
    plan.records.sort_by(|a, b| a.path.cmp(&b.path));
    plan.ported.sort();
    // A moved file goes only once its successor is there.
    (plan.steps).sort_by_key(|step| (!step.is_move, step.staged.is_none()));
    let mut state = State {
        version: state::VERSION,
        target: project.settings.target,
        root: tree::relative(&project.root, out),
        libraries: tree.migration.libraries.clone(),
        files: plan.records,
    };
    match last {
        // To the migration that made this folder, these changes are edits by hand.
        Some(last) if is_in_place && !last.is_in_place() => state = last,
        Some(last) if is_in_place || state.files.len() > tree.entries.len() => {
            state.libraries.extend(last.libraries);
        }
        _ => {}
    }
    let updated = plan.steps.len();
    store.commit(plan.steps, state)?;
    Ok(Written {
        updated,
        notes: plan.notes,
        ported: plan.ported,
        state: State::default(),
    })
}

fn finish(store: &Store, mut written: Written) -> Result<Written> {
    let left_out = store
        .finish()
        .context("run the command again to finish the job")?;
    written.notes.extend(left_out);
    written.state = State::read(&store.out)?.unwrap_or_default();
    Ok(written)
}
