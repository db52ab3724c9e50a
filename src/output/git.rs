//! Runs git, and asks it which files it could restore.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use crate::source::slashed;

/// Why git's last commit does not hold a file as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    NoRepository,
    Untracked,
    Modified,
    Staged,
}

/// The top folder of the work tree that holds `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Those of the absolute `paths` that are not as in the last commit. They may lie in several
/// repositories, as submodules do.
pub fn at_risk(paths: &[PathBuf]) -> Result<Vec<(&Path, Risk)>> {
    let mut by_top: BTreeMap<Option<&Path>, Vec<&Path>> = BTreeMap::new();
    for path in paths {
        let top = path.parent().and_then(work_tree);
        by_top.entry(top).or_default().push(path);
    }
    let mut risks = Vec::new();
    for (top, paths) in by_top {
        let Some(top) = top else {
            risks.extend(paths.into_iter().map(|path| (path, Risk::NoRepository)));
            continue;
        };
        // Any tag but `H` marks a file whose changes git has been told to overlook.
        let listed = git(top, &["ls-files", "-v", "-z"])?;
        let tracked = listed
            .split_str("\0")
            .filter_map(|line| line.strip_prefix(b"H "));
        let tracked: BTreeSet<&[u8]> = tracked.collect();
        let status = git(
            top,
            &["status", "--porcelain", "-z", "--no-renames", "-uno"],
        )?;
        let changed: BTreeMap<&[u8], Risk> = (status.split_str("\0"))
            .filter_map(|line| match line {
                [_, b' ', _, name @ ..] => Some((name, Risk::Staged)),
                [_, _, _, name @ ..] => Some((name, Risk::Modified)),
                _ => None,
            })
            .collect();
        for path in paths {
            let name = slashed(path.strip_prefix(top)?);
            let untracked = (!tracked.contains(name.as_slice())).then_some(Risk::Untracked);
            let risk = untracked.or(changed.get(name.as_slice()).copied());
            risks.extend(risk.map(|risk| (path, risk)));
        }
    }
    Ok(risks)
}

pub(super) fn git(top: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(args)
        .current_dir(top)
        .output()
        .context("cannot run git")?;
    let message = output.stderr.trim().as_bstr();
    ensure!(
        output.status.success(),
        "git failed in {}: {message}",
        top.display()
    );
    Ok(output.stdout)
}
