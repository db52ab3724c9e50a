//! The closing lines of a migration: what changed, what needs a person, what to type next.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anstream::eprintln;
use bstr::ByteSlice;

use super::Status;
use crate::build;
use crate::diagnostic::Severity;
use crate::migration::{FileMigration, Migration};
use crate::output::causes;
use crate::output::findings::{Finding, count, shown, with_ignored};
use crate::output::folder::{Note, Outcome, Written};
use crate::output::package;
use crate::output::terminal::{self, counted, printable, quoted};
use crate::output::tree::{Entry, Tree};
use crate::rules::Rules;
use crate::source::{Kind, Project, SourceFile, git, is_build_file};
use crate::syntax::includes_in;

/// Longer lists end in a count.
const LISTED: usize = 10;

/// As in `3 files changed, 5 added, 2 unchanged`.
pub fn changes(tree: &Tree) -> String {
    let added = tree
        .changed()
        .filter(|entry| entry.original.is_none())
        .count();
    let changed = tree.changed().count() - added;
    let unchanged = tree.entries.len() - changed - added;
    format!(
        "{} changed, {added} added, {unchanged} unchanged",
        counted(changed, "file")
    )
}

/// Says what was passed over, so that "no errors" is not taken for more than it is.
pub fn remarks(project: &Project, migration: &Migration) {
    let shown_all = |paths: Vec<&PathBuf>| {
        paths
            .iter()
            .map(|path| path.display().to_string())
            .collect()
    };
    let skipped = project.skipped.iter().collect();
    list(
        "Left out, as ignored or generated folders",
        shown_all(skipped),
    );
    let excluded = project.excluded.iter();
    let excluded = excluded.filter(|path| Kind::of_source(path).is_some() || is_build_file(path));
    list(
        "Not migrated, as the patterns ask",
        shown_all(excluded.collect()),
    );
    project.remarks.iter().for_each(|remark| warn(remark));
    let has_cuda = |file: &FileMigration| file.is_changed() || !file.diagnostics.is_empty();
    if !migration.files.iter().any(has_cuda) && project.problems.is_empty() {
        warn(&format!(
            "no CUDA found in {}, so there is nothing to migrate",
            shown(&project.root)
        ));
    }
}

/// The new names that the project's patterns hide from git. For a copy of the project, which may
/// itself lie in an ignored folder, only those count whose old names are not hidden.
pub fn hidden_from_git(tree: &Tree, in_place: bool) -> Vec<String> {
    let root = &tree.project.root;
    let old_name = |entry: &Entry| entry.original.as_ref().map(|old| root.join(old.path));
    let pairs = tree
        .changed()
        .map(|entry| (old_name(entry), root.join(entry.path)));
    let pairs: Vec<_> = pairs
        .filter(|(old, new)| old.as_ref() != Some(new))
        .collect();
    let (old, new): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let old: Vec<PathBuf> = old
        .into_iter()
        .map(|old| old.unwrap_or_else(|| root.join("-")))
        .collect();
    let ignored = git::ignored(&[&old[..], &new].concat()).unwrap_or_default();
    let is_hidden = |(old, new): &(&PathBuf, &PathBuf)| {
        ignored.contains(*new) && (in_place || !ignored.contains(*old))
    };
    let hidden = old.iter().zip(&new).filter(is_hidden);
    let inside = hidden.filter_map(|(_, new)| new.strip_prefix(root).ok());
    inside
        .map(|path| printable(&path.to_string_lossy()))
        .collect()
}

pub fn warn_of_hidden(names: Vec<String>) {
    if !names.is_empty() {
        warn(&format!(
            "git ignores these new files; change .gitignore before you commit: {}",
            listed(names)
        ));
    }
}

pub fn warn(message: &str) {
    let yellow = anstyle::AnsiColor::Yellow.on_default().bold();
    eprintln!("{yellow}warning{yellow:#}: {}", printable(message));
}

pub fn migrated(
    out: &Path,
    tree: &Tree,
    rules: &Rules,
    findings: &[Finding],
    written: &Written,
) -> Status {
    let (place, tally) = (printable(&shown(out)), terminal::tally(findings));
    let again = if written.updated == 0 {
        " (already up to date)"
    } else {
        ""
    };
    eprintln!("Migrated to {place}{again}: {}; {tally}.", changes(tree));
    let all = with_ignored(tree.project, tree.migration);
    let ignored =
        count(&all, Severity::Error) - count(findings, Severity::Error) - written.ported.len();
    if !written.ported.is_empty() {
        eprintln!(
            "Ported by hand: {}.",
            counted(written.ported.len(), "error")
        );
    }
    if ignored > 0 {
        let errors = counted(ignored, "error");
        eprintln!("Ignored by comments, and still marked `TODO(cuport`: {errors}.");
    }
    by_cause(findings);
    optional_errors(tree.project, findings);
    remarks(tree.project, tree.migration);
    if let Some(command) = build_command(tree, rules) {
        eprintln!(
            "It has no Makefile or CMakeLists.txt. To build it there: {}",
            printable(&command)
        );
    }
    hand_edits(out, written).max(Status::of(findings))
}

pub fn next_steps(out: &Path, findings: &[Finding], status: Status, will_build: bool) {
    if !will_build {
        eprintln!("Nothing has been compiled yet.");
    }
    let verify = format!("cuport verify {} --run", quoted(&shown(out)));
    let mut errors = findings
        .iter()
        .filter(|found| found.diagnostic.severity == Severity::Error);
    match errors.next() {
        Some(first) => {
            let code = first.diagnostic.code.name();
            eprintln!(
                "The errors need a person: `cuport explain {code}` says more, and lines to port are marked `TODO(cuport`."
            );
            eprintln!("Then: {verify}");
        }
        None if status == Status::Errors => eprintln!("Resolve the conflicts, then: {verify}"),
        None if will_build => eprintln!("Building it. To run it too: {verify}"),
        None => eprintln!("Next: {verify}"),
    }
}

pub fn by_cause(findings: &[Finding]) {
    // Like every message, this is dropped if nobody reads it.
    let _ = causes::write(&mut anstream::stderr(), findings);
}

/// Says how many of the errors the default build never meets.
pub fn optional_errors(project: &Project, findings: &[Finding]) {
    let is_error = |found: &&Finding| found.diagnostic.severity == Severity::Error;
    let errors = Vec::from_iter(findings.iter().filter(is_error));
    if errors.is_empty() {
        return;
    }
    let optional = build::Optional::read(project);
    let in_file = |all: &[&Finding]| {
        let offsets = Vec::from_iter(all.iter().map(|it| it.diagnostic.range.start));
        optional.count(all[0].path, all[0].text, &offsets)
    };
    let apart: usize = errors.chunk_by(|a, b| a.path == b.path).map(in_file).sum();
    if apart > 0 {
        eprintln!(
            "In options that are off by default: {}. In the default build: {}.",
            counted(apart, "error"),
            counted(errors.len() - apart, "error")
        );
    }
}

/// For a project that is one program and has no build file.
fn build_command(tree: &Tree, rules: &Rules) -> Option<String> {
    let project = tree.project;
    if build::has_build_file(project) {
        return None;
    }
    // A source that another one includes is not compiled by itself.
    let scanned = project
        .files
        .iter()
        .flat_map(|file| includes_in(&file.text));
    let included: BTreeSet<_> = scanned
        .filter_map(|found| Path::new(&found.name).file_name().map(OsStr::to_owned))
        .collect();
    let is_compiled = |file: &SourceFile| {
        matches!(file.kind, Kind::Cuda | Kind::Cpp | Kind::C)
            && !included.contains(file.path.file_name().unwrap_or_default())
    };
    let files = project.files.iter().zip(&tree.migration.files);
    let compiled = files.filter(|(file, _)| is_compiled(file));
    let (texts, paths): (Vec<_>, Vec<_>) = compiled
        .map(|(file, new)| (&file.text, new.to.clone()))
        .unzip();
    let mains = texts
        .iter()
        .filter(|text| text.contains_str(" main(") || text.contains_str(" main ("));
    let command = build::build_command(rules, &paths, &tree.migration.libraries);
    let shared = package::way(tree.migration).map(|way| quoted(&format!("{way}/include")));
    (mains.count() == 1).then(|| command + &shared.map_or(String::new(), |it| format!(" -I {it}")))
}

pub fn resumed(out: &Path, written: &Written) -> Status {
    eprintln!(
        "Finished the interrupted migration of {}.",
        printable(&shown(out))
    );
    let errors = written.state.files.iter().map(|record| record.errors.len());
    let status = hand_edits(out, written);
    match errors.sum() {
        0 => status,
        count => {
            eprintln!("It left {}, marked `TODO(cuport`.", counted(count, "error"));
            Status::Errors
        }
    }
}

/// Says what became of each file that the user had touched.
fn hand_edits(out: &Path, written: &Written) -> Status {
    let with = |wanted: Outcome| {
        let notes = written.notes.iter().filter(|note| note.outcome == wanted);
        let name = |note: &Note| match note
            .other
            .as_ref()
            .and_then(|old| old.strip_prefix(out).ok())
        {
            Some(old) if wanted == Outcome::Moved => {
                format!("{} to {}", old.display(), note.path.display())
            }
            _ => note.path.display().to_string(),
        };
        notes.map(name).collect()
    };
    list("Moved your edits", with(Outcome::Moved));
    list("Kept your edits", with(Outcome::Kept));
    list("Merged your edits", with(Outcome::Merged));
    list("Left deleted", with(Outcome::KeptDeleted));

    let mut status = Status::Done;
    for note in written
        .notes
        .iter()
        .filter(|note| note.outcome.is_conflict())
    {
        let red = anstyle::AnsiColor::Red.on_default().bold();
        let file = shown(&out.join(&note.path));
        let (reason, way_out) = conflict(note);
        eprintln!(
            "{red}conflict{red:#}: {}",
            printable(&format!("{file}: {reason}"))
        );
        if let Some(way_out) = way_out {
            eprintln!("  {way_out}, or pass `--keep-yours {}`.", quoted(&file));
        }
        status = Status::Errors;
    }
    status
}

/// Why a file has a conflict, and the way to settle it that `--keep-yours` stands beside.
fn conflict(note: &Note) -> (String, Option<&'static str>) {
    const NEW: &str = "; the new version is";
    let (reason, other, way_out) = match note.outcome {
        Outcome::Markers => (
            "your text and the new output differ; see the markers",
            "",
            None,
        ),
        Outcome::Unresolved => (
            "it still has conflict markers, so it was not updated",
            "",
            None,
        ),
        Outcome::Unmergeable => (
            "it cannot be merged, so yours stays",
            NEW,
            Some("Copy the new version over it"),
        ),
        Outcome::DeletedButChanged => (
            "you deleted it, and it has changed since; it stays deleted",
            NEW,
            Some("Copy the new version there"),
        ),
        Outcome::EditedButGone => (
            "you edited it, and it is no longer part of the output",
            "; your edits may belong in",
            Some("Delete it once your edits are where they belong"),
        ),
        Outcome::Obstructed => (
            "not written, since a folder, link or file is in the way",
            NEW,
            Some("Move that"),
        ),
        Outcome::Earlier => ("it has a conflict from a run on other paths", "", None),
        _ => (
            "it was edited during the migration, so it was left as it is",
            "; what was to move there is in",
            None,
        ),
    };
    match note.other.as_ref().filter(|_| !other.is_empty()) {
        Some(path) => (format!("{reason}{other} {}", shown(path)), way_out),
        None => (reason.to_owned(), way_out),
    }
}

fn list(title: &str, items: Vec<String>) {
    if !items.is_empty() {
        eprintln!("{title}: {}", listed(items));
    }
}

fn listed(mut items: Vec<String>) -> String {
    if items.len() > LISTED {
        let more = items.split_off(LISTED).len();
        items.push(format!("and {more} more"));
    }
    printable(&items.join(", "))
}
