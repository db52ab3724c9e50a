//! Changes a folder so that a kill or a full disk leaves every file whole.
//!
//! New files are first written under `.cuport/staged/`. Once they are all there, `journal.json`
//! lists where they go, and from then on any run can finish the job, by renaming alone.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::on_disk::Found;
use super::state::{self, Digest, State, stored_path};
use crate::source::{OUTPUT_MARK, STATE_FOLDER};

/// Replaces or removes one file.
#[derive(Debug, Deserialize, Serialize)]
pub struct Step {
    #[serde(with = "stored_path")]
    pub path: PathBuf,
    /// What was there when the step was planned. If that has changed, the step is left out.
    pub expected: Option<Digest>,
    /// The number of the staged file; `None` removes.
    pub staged: Option<usize>,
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
        journal_path(out).exists()
    }

    /// Empties the staging folder.
    pub fn begin(&self) -> Result<()> {
        self.discard();
        let staged = self.own.join("staged");
        fs::create_dir(&staged).with_context(|| format!("cannot create {}", staged.display()))
    }

    pub fn discard(&self) {
        let _ = fs::remove_dir_all(self.own.join("staged"));
    }

    pub fn staged(&self, name: impl ToString) -> PathBuf {
        self.own.join("staged").join(name.to_string())
    }

    /// Writes one of cuport's own files, whole or not at all.
    fn put(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut file = File::create_new(self.staged("own"))?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(self.staged("own"), path)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Promises `steps`, whose files are staged, and the `state` that follows them.
    pub fn commit(&self, steps: Vec<Step>, state: State) -> Result<()> {
        // Git must not convert the line ends of what is kept for merging.
        self.put(&self.own.join(".gitattributes"), b"* -text\n")?;
        if !state.is_in_place() {
            self.put(&self.own.join(OUTPUT_MARK), b"")?;
        }
        let journal = Journal {
            version: state::VERSION,
            steps,
            state,
        };
        self.put(&journal_path(&self.out), &serde_json::to_vec(&journal)?)
    }

    /// Carries out the journal, if there is one. Returns the files that were left out because
    /// they had been edited in the meantime.
    pub fn finish(&self) -> Result<Vec<PathBuf>> {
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
        let mut edited = Vec::new();
        for step in steps {
            let context = || format!("cannot write {}", self.out.join(&step.path).display());
            if !self.take(&step).with_context(context)? {
                edited.push(step.path);
            }
        }
        if !edited.is_empty() {
            let old = State::read(&self.out)?.unwrap_or_default();
            state.files.retain(|record| !edited.contains(&record.path));
            let records = edited.iter().filter_map(|path| old.record(path));
            state.files.extend(records.cloned());
            state.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
        fs::create_dir_all(&staged)?;
        let _ = fs::remove_file(self.staged("own"));
        self.put(&State::path(&self.out), &serde_json::to_vec(&state)?)?;
        fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        self.discard();
        self.forget_bases(&state)?;
        Ok(edited)
    }

    /// Whether the step has now been taken, by this run or an earlier one.
    fn take(&self, step: &Step) -> io::Result<bool> {
        let staged = step.staged.map(|number| self.staged(number));
        if staged
            .as_ref()
            .is_some_and(|file| file.symlink_metadata().is_err())
        {
            return Ok(true);
        }
        let path = self.out.join(&step.path);
        match (Found::at(&self.out, &step.path)?, staged) {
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
    out.join(STATE_FOLDER).join("journal.json")
}
