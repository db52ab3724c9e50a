//! Changes a folder so that a kill or a full disk leaves every file whole.
//!
//! New files are first written under `.cuport/staged/`. Once they are all there, `journal`
//! lists where they go, and from then on any run can finish the job, by renaming alone.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Note, Outcome};
use crate::output::on_disk::Found;
use crate::output::state::{self, Digest, Record, State, stored_path};
use crate::output::{guard, sealed};
use crate::source::{OUTPUT_MARK, STATE_FOLDER};

/// Holds, as plain text, the new output of files that could not take it.
const NEW_VERSIONS: &str = "new";

/// The extension of a moved file that could not be put in its place.
const RESCUED: &str = "yours";

/// What git must and must not do with the state, whatever the project's own patterns say.
const GIT_FILES: [(&str, &str); 2] = [
    (".gitattributes", "* binary\n"),
    (".gitignore", "!*\n/journal\n/lock\n/new/\n/staged/\n"),
];

/// Replaces or removes one file.
#[derive(Debug, Deserialize, Serialize)]
pub struct Step {
    #[serde(with = "stored_path")]
    pub path: PathBuf,
    /// What was there when the step was planned. If that has changed, the step is left out.
    pub expected: Option<Digest>,
    /// The number of the staged file; `None` removes.
    pub staged: Option<usize>,
    /// The staged file takes over from one that another step removes, so it must not be dropped.
    #[serde(default)]
    pub is_move: bool,
}

impl Step {
    pub fn removal(path: &Path, expected: Digest) -> Step {
        Step {
            path: path.to_owned(),
            expected: Some(expected),
            staged: None,
            is_move: false,
        }
    }
}

#[derive(Deserialize, Serialize)]
struct Journal {
    version: u32,
    steps: Vec<Step>,
    state: State,
}

/// A folder that this process alone is changing.
pub struct Store {
    pub out: PathBuf,
    own: PathBuf,
    _lock: File,
}

impl Store {
    pub fn open(out: &Path) -> Result<Store> {
        let own = out.join(STATE_FOLDER);
        for path in [&own, &own.join("lock"), &state::base_folder(out)] {
            ensure!(
                !path.is_symlink(),
                "{} is a link: remove it",
                path.display()
            );
        }
        let create = || {
            fs::create_dir_all(state::base_folder(out))?;
            File::options()
                .append(true)
                .create(true)
                .open(own.join("lock"))
        };
        let lock = create().with_context(|| format!("cannot write to {}", out.display()))?;
        // Some network file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another cuport is writing to {}", out.display());
        }
        Ok(Store {
            out: out.to_owned(),
            own,
            _lock: lock,
        })
    }

    pub fn is_interrupted(out: &Path) -> bool {
        let path = journal_path(out);
        path.exists() || path.with_extension("json").exists()
    }

    /// Empties the staging folder.
    pub fn begin(&self) -> Result<()> {
        self.discard();
        let _ = fs::remove_dir_all(self.own.join(NEW_VERSIONS));
        let staged = self.own.join("staged");
        fs::create_dir(&staged).with_context(|| format!("cannot create {}", staged.display()))
    }

    pub fn discard(&self) {
        let _ = fs::remove_dir_all(self.own.join("staged"));
    }

    pub fn staged(&self, name: impl ToString) -> PathBuf {
        self.own.join("staged").join(name.to_string())
    }

    /// Writes one of cuport's own files, unless it is as it should be.
    fn put(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if fs::read(path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        guard::replace_own(path, bytes, &self.own.join("staged"))
    }

    /// Keeps a file's new output where people can read it, under a name that no build takes.
    pub fn offer(&self, digest: Digest, text: &[u8]) -> Result<PathBuf> {
        let folder = self.own.join(NEW_VERSIONS);
        fs::create_dir_all(&folder)?;
        let path = folder.join(String::from(digest));
        self.put(&path, text).map(|()| path)
    }

    /// Promises `steps`, whose files are staged, and the `state` that follows them.
    pub fn commit(&self, steps: Vec<Step>, state: State) -> Result<()> {
        for (name, text) in GIT_FILES {
            self.put(&self.own.join(name), text.as_bytes())?;
        }
        if !state.is_in_place() {
            self.put(&self.own.join(OUTPUT_MARK), b"")?;
        }
        let journal = Journal {
            version: state::VERSION,
            steps,
            state,
        };
        self.put(
            &journal_path(&self.out),
            &sealed::seal(&serde_json::to_vec(&journal)?),
        )
    }

    /// Carries out the journal, if there is one. Returns the files that were left out because
    /// they had been edited in the meantime.
    pub fn finish(&self) -> Result<Vec<Note>> {
        let path = journal_path(&self.out);
        let Some(Journal {
            steps, mut state, ..
        }) = state::read_versioned(&path)?
        else {
            return Ok(Vec::new());
        };
        state::ensure_inside(steps.iter().map(|step| &step.path), &path)?;
        let staged = self.own.join("staged");
        ensure!(
            !staged.is_symlink(),
            "{} is a link: remove it",
            staged.display()
        );
        fs::create_dir_all(&staged)?;
        let mut left_out = Vec::new();
        for step in steps {
            let context = || format!("cannot write {}", self.out.join(&step.path).display());
            if !self.take(&step).with_context(context)? {
                left_out.push(Note {
                    other: self.rescue(&step).with_context(context)?,
                    ..Note::new(&step.path, Outcome::EditedMeanwhile)
                });
            }
        }
        if !left_out.is_empty() {
            self.take_back(&mut state, &left_out)?;
        }
        state.version = state::VERSION;
        let state_path = State::path(&self.out);
        self.put(&state_path, &sealed::seal(&serde_json::to_vec(&state)?))?;
        let version = format!("{{\"version\":{}}}\n", state::VERSION);
        self.put(&state_path.with_extension("json"), version.as_bytes())?;
        for path in [path.with_extension("json"), path]
            .iter()
            .filter(|path| path.exists())
        {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        self.discard();
        self.forget_bases(&state)?;
        Ok(left_out)
    }

    /// Gives the files that were left out their old records, and the rescued ones a conflict.
    fn take_back(&self, state: &mut State, left_out: &[Note]) -> Result<()> {
        let old = State::read(&self.out)?.unwrap_or_default();
        let paths: BTreeSet<&Path> = left_out.iter().map(|note| &*note.path).collect();
        state.files.retain(|record| !paths.contains(&*record.path));
        let records = paths.iter().filter_map(|path| old.record(path));
        state.files.extend(records.cloned());
        // The shorter names may be those of an earlier try, edited since.
        let tries =
            |last: PathBuf| std::iter::successors(Some(last), |it| Some(it.with_extension("")));
        let is_rescued = |path: &PathBuf| path.extension().is_some_and(|last| last == RESCUED);
        let rescued = left_out.iter().filter_map(|note| note.other.clone());
        for rescued in rescued.flat_map(|last| tries(last).take_while(is_rescued)) {
            state.files.push(Record {
                path: rescued.strip_prefix(&self.out)?.to_owned(),
                unsettled: true,
                ..Record::default()
            });
        }
        state.files.sort_by(|a, b| a.path.cmp(&b.path));
        state.files.dedup_by(|a, b| a.path == b.path);
        Ok(())
    }

    /// Copies a moved file whose new place is taken to the top of the folder, under a free name. It
    /// stays staged, so that a run that must start this over comes to the same end.
    fn rescue(&self, step: &Step) -> Result<Option<PathBuf>> {
        let staged = step.staged.map(|number| self.staged(number));
        let Some(staged) = staged.filter(|file| step.is_move && file.exists()) else {
            return Ok(None);
        };
        let mut path = self.out.join(step.path.file_name().unwrap_or_default());
        let text = fs::read(staged)?;
        let is_free = |path: &Path| {
            path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|there| there == text)
        };
        while path.add_extension(RESCUED) && !is_free(&path) {}
        self.put(&path, &text).map(|()| Some(path))
    }

    /// Whether the step has now been taken, by this run or an earlier one.
    fn take(&self, step: &Step) -> io::Result<bool> {
        let staged = step.staged.map(|number| self.staged(number));
        let found = Found::at(&self.out, &step.path)?;
        if staged.iter().any(|file| file.symlink_metadata().is_err()) {
            // It was renamed into place, unless somebody has cleaned the staging folder out.
            return Ok(found.digest() != step.expected);
        }
        let path = self.out.join(&step.path);
        match (found, staged) {
            (Found::Nothing, None) => {}
            (found, _) if found == Found::Obstacle || found.digest() != step.expected => {
                return Ok(false);
            }
            (_, Some(staged)) => {
                fs::create_dir_all(path.parent().unwrap_or(&self.out))?;
                fs::rename(staged, path)?;
            }
            (_, None) => {
                fs::remove_file(&path)?;
                let folders = path.ancestors().skip(1);
                let mut inner = folders.take_while(|folder| *folder != self.out);
                let _ = inner.try_for_each(fs::remove_dir);
            }
        }
        Ok(true)
    }

    fn forget_bases(&self, state: &State) -> io::Result<()> {
        let records = state.files.iter();
        let needed: BTreeSet<_> = records.map(|record| record.base_path(&self.out)).collect();
        for base in fs::read_dir(state::base_folder(&self.out))? {
            let path = base?.path();
            if !needed.contains(&path) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

fn journal_path(out: &Path) -> PathBuf {
    out.join(STATE_FOLDER).join("journal")
}
