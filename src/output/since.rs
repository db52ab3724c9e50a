//! The project as it was where the current branch left a git revision.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use path_clean::PathClean;

use crate::source::git::{self, git};
use crate::source::{Kind, Project, SourceFile};

pub struct Earlier {
    pub project: Project,
    /// From each renamed file's earlier path to its present one.
    pub renamed: BTreeMap<PathBuf, PathBuf>,
}

/// Takes the changes since `revision` back, in memory. Uncommitted and untracked files count.
pub fn earlier(now: &Project, revision: &str) -> Result<Earlier> {
    let root = &now.root;
    git::work_tree(root).with_context(|| {
        format!(
            "--since needs git, and {} is in no repository",
            root.display()
        )
    })?;
    let base =
        git(root, &["merge-base", "--end-of-options", revision, "HEAD"]).with_context(|| {
            format!(
                "cannot find where HEAD left `{revision}`; a shallow clone must fetch its history"
            )
        })?;
    let base = base.trim().to_str()?;

    let mut files: BTreeMap<PathBuf, SourceFile> = (now.files.iter())
        .map(|file| (file.path.clone(), file.clone()))
        .collect();
    let mut asset_texts = now.asset_texts.clone();
    let mut problems = now.problems.clone();
    let untracked = git(root, &["ls-files", "-z", "--others", "--directory"])?;
    for name in untracked.split_str("\0").filter(|name| !name.is_empty()) {
        let added = name.to_path()?.clean();
        let is_added = |path: &Path| added == Path::new(".") || path.starts_with(&added);
        files.retain(|path, _| !is_added(path));
        problems.retain(|(path, _)| !is_added(path));
    }

    let diff = [
        "diff",
        "--raw",
        "-z",
        "--no-abbrev",
        "-M",
        "--relative",
        base,
        "--",
    ];
    let listing = git(root, &diff)?;
    let mut fields = listing.split_str("\0");
    let (mut restored, mut renamed) = (Vec::new(), BTreeMap::new());
    while let (Some(record), Some(old)) = (fields.next(), fields.next()) {
        let [mode, _, blob, _, status] = record.to_str()?.split(' ').collect::<Vec<_>>()[..] else {
            anyhow::bail!("cannot read this from git diff: {}", record.as_bstr());
        };
        let old = old.to_path()?;
        let new = match status.starts_with('R') {
            true => fields.next().unwrap_or_default().to_path()?,
            false => old,
        };
        renamed.insert(old.to_owned(), new.to_owned());
        let present = files.remove(new);
        let own: Vec<_> = problems.extract_if(.., |(path, _)| path == new).collect();
        let kind = match &present {
            Some(file) => Kind::of_source(old)
                .filter(|_| old != new)
                .or(Some(file.kind)),
            None => Kind::of_source(old).filter(|_| status == "D"),
        };
        let copied = asset_texts.remove(new);
        if (kind.is_some() || copied.is_some()) && mode.starts_with(":100") {
            let (path, text) = (old.to_owned(), git(root, &["cat-file", "blob", blob])?);
            let present = present.map(|file| file.text).or(copied).unwrap_or_default();
            let kept = (own.into_iter()).filter_map(|(_, found)| found.moved(&present, &text));
            problems.extend(kept.map(|found| (path.clone(), found)));
            match kind {
                Some(kind) => restored.push((path.clone(), SourceFile { path, kind, text })),
                None => drop(asset_texts.insert(path, text)),
            }
        }
    }
    files.extend(restored);
    let project = Project {
        files: files.into_values().collect(),
        problems,
        asset_texts,
        ..now.clone()
    };
    Ok(Earlier { project, renamed })
}
