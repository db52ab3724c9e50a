//! Runs git, and asks it which files it tracks, ignores or could restore.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::slashed;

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
    let mut risks = Vec::new();
    for (top, paths) in by_top(paths) {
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

/// The files that git tracks under `folder`, relative to it.
pub fn tracked(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = git(folder, &["ls-files", "-z", "--recurse-submodules"])?;
    Ok(paths_in(&listed))
}

/// Those of the absolute `paths` that a pattern keeps `git add` from taking.
pub fn ignored(paths: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let mut ignored = BTreeSet::new();
    for (top, paths) in by_top(paths) {
        let Some(top) = top else { continue };
        let mut input = tempfile::tempfile()?;
        let names = paths
            .iter()
            .flat_map(|path| [slashed(path), vec![0]].concat());
        input.write_all(&Vec::from_iter(names))?;
        input.rewind()?;
        let arguments = ["check-ignore", "--no-index", "--stdin", "-z"];
        ignored.extend(paths_in(&run(top, &arguments, input.into())?.stdout));
    }
    Ok(ignored)
}

fn by_top(paths: &[PathBuf]) -> BTreeMap<Option<&Path>, Vec<&Path>> {
    let mut by_top: BTreeMap<_, Vec<&Path>> = BTreeMap::new();
    for path in paths {
        let top = path.parent().and_then(work_tree);
        by_top.entry(top).or_default().push(path);
    }
    by_top
}

fn paths_in(listed: &[u8]) -> Vec<PathBuf> {
    let names = listed.split_str("\0").filter(|name| !name.is_empty());
    names.map(|name| name.to_path_lossy().into()).collect()
}

/// What a command prints, if it succeeds.
pub fn git(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let output = run(folder, args, Stdio::null())?;
    let message = output.stderr.trim().as_bstr();
    ensure!(
        output.status.success(),
        "git failed in {}: {message}",
        folder.display()
    );
    Ok(output.stdout)
}

fn run(folder: &Path, args: &[&str], input: Stdio) -> Result<Output> {
    Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(args)
        .current_dir(folder)
        .stdin(input)
        .output()
        .context("cannot run git")
}
