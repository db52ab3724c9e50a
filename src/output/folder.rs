//! Writes a migrated project into a folder, and loses nothing that people did there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use path_clean::PathClean;

use super::findings::Finding;
use super::journal::Store;
pub use super::merge::Outcome;
use super::on_disk::Found;
use super::plan::Planner;
use super::state::{self, State};
use super::tree::{self, Tree};
use crate::source::STATE_FOLDER;

/// What a run did.
#[derive(Debug, Default)]
pub struct Written {
    /// How many files were created, replaced or removed.
    pub updated: usize,
    /// The files that the user had touched, relative to the output folder.
    pub outcomes: Vec<(PathBuf, Outcome)>,
    pub state: State,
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
pub fn write(out: &Path, tree: &Tree, findings: &[Finding]) -> Result<Written> {
    let own = out.join(STATE_FOLDER);
    let missing = own
        .ancestors()
        .take_while(|path| path.symlink_metadata().is_err());
    let created: Vec<&Path> = missing.collect();
    let store = Store::open(out)?;
    store.finish()?;
    let written = stage(&store, tree, findings).inspect_err(|_| {
        store.discard();
        if !created.is_empty() {
            let _ = fs::remove_dir_all(&own);
            let _ = created[1..].iter().try_for_each(fs::remove_dir);
        }
    })?;
    for folder in &tree.project.empty_folders {
        let path = out.join(folder);
        if Found::at(out, folder).is_ok_and(|found| found == Found::Nothing) {
            fs::create_dir_all(&path)
                .with_context(|| format!("cannot create {}", path.display()))?;
        }
    }
    finish(&store, written)
}

fn stage(store: &Store, tree: &Tree, findings: &[Finding]) -> Result<Written> {
    let (out, project) = (&store.out, tree.project);
    let last = State::read(out)?;
    let is_in_place = *out == project.root;
    if let Some(last) = last.as_ref().filter(|_| !is_in_place) {
        ensure_same_project(out, tree, last)?;
    }
    let none = State::default();
    store.begin()?;
    let planner = Planner::new(store, tree, findings, last.as_ref().unwrap_or(&none));
    let mut plan = if is_in_place {
        planner.in_place()?
    } else {
        planner.apart()?
    };
    plan.records.sort_by(|a, b| a.path.cmp(&b.path));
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
        outcomes: plan.outcomes,
        state: State::default(),
    })
}

fn finish(store: &Store, mut written: Written) -> Result<Written> {
    let edited = store
        .finish()
        .context("run the command again to finish the job")?;
    let outcomes = edited
        .into_iter()
        .map(|path| (path, Outcome::EditedMeanwhile));
    written.outcomes.extend(outcomes);
    written.state = State::read(&store.out)?.unwrap_or_default();
    Ok(written)
}

/// A project may move, but one that has no file in common with the last is another project.
fn ensure_same_project(out: &Path, tree: &Tree, last: &State) -> Result<()> {
    let last_root = out.join(&last.root).clean();
    let before: BTreeSet<&Path> = last.files.iter().map(|record| &*record.from).collect();
    let mut originals = tree
        .entries
        .values()
        .filter_map(|entry| entry.original.as_ref());
    ensure!(
        last_root == tree.project.root
            || before.is_empty()
            || originals.any(|original| before.contains(original.path)),
        "{} holds the migration of {}: name another output folder",
        out.display(),
        last_root.display()
    );
    Ok(())
}
