//! What a migration leaves under `OUT/.cuport/`, for the next one and for `verify`.
//!
//! `state` lists the files, as JSON. `base/` holds the last output of each, under its digest. Both
//! are [`sealed`]. `state.json` gives the format's version; in version 1 it was the list itself,
//! and nothing was sealed.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::on_disk::text_digest;
use super::patch::lines;
use super::sealed;
use crate::source::{STATE_FOLDER, Target};

pub const VERSION: u32 = 2;

/// The last migration into a folder.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct State {
    pub version: u32,
    pub target: Target,
    /// The way from this folder to the CUDA project; `.` after `--in-place`.
    #[serde(with = "stored_path")]
    pub root: PathBuf,
    /// The keys, in the rules, of the libraries that the output needs.
    pub libraries: BTreeSet<String>,
    /// Sorted by path. After `--in-place`, only files that changed or have errors.
    pub files: Vec<Record>,
}

/// One file as cuport last produced it, before any merging.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Record {
    #[serde(with = "stored_path")]
    pub path: PathBuf,
    /// Its original, relative to the root; empty for a file that cuport added.
    #[serde(with = "stored_path")]
    pub from: PathBuf,
    pub digest: Digest,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub executable: bool,
    /// Merging it left conflict markers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
    /// It has a conflict that no markers show. The record stays as it was until that is settled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsettled: bool,
    /// Something else is in its place, and the user has said that it is to stay.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub displaced: bool,
    /// Pairs of a line and the original's line, wherever the two stop rising together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<(usize, usize)>,
    /// What needs a person, and has not been ported by hand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<StoredError>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct StoredError {
    /// In the original, from 1.
    pub line: usize,
    pub code: String,
    pub message: String,
}

/// Identifies the content of a file: its 128-bit XXH3, in hexadecimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub u128);

impl From<Digest> for String {
    fn from(digest: Digest) -> String {
        format!("{:032x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Digest, Self::Error> {
        u128::from_str_radix(&text, 16).map(Digest)
    }
}

impl State {
    /// The state in the output folder `out`, if it has one.
    pub fn read(out: &Path) -> Result<Option<State>> {
        let state: Option<State> = read_versioned(&State::path(out))?;
        let paths = state.iter().flat_map(|state| &state.files);
        ensure_inside(paths.map(|record| &record.path), &State::path(out))?;
        Ok(state)
    }

    pub(super) fn path(out: &Path) -> PathBuf {
        out.join(STATE_FOLDER).join("state")
    }

    pub fn is_in_place(&self) -> bool {
        self.root == Path::new(".")
    }

    /// The record of a path relative to the output folder.
    pub fn record(&self, path: &Path) -> Option<&Record> {
        let index = (self.files).binary_search_by(|record| record.path.as_path().cmp(path));
        index.ok().map(|index| &self.files[index])
    }

    /// Where the original of a file is, if it still exists.
    pub fn original(&self, out: &Path, record: &Record) -> Option<PathBuf> {
        let path = dunce::canonicalize(out.join(&self.root).join(&record.from)).ok()?;
        (!self.is_in_place() && !record.is_added()).then_some(path)
    }
}

impl Record {
    pub fn is_added(&self) -> bool {
        self.from.as_os_str().is_empty()
    }

    pub(super) fn base_path(&self, out: &Path) -> PathBuf {
        base_folder(out).join(String::from(self.digest))
    }

    /// The last output, if it is kept and whole. Large and binary assets are not kept.
    pub(super) fn base(&self, out: &Path) -> Option<Vec<u8>> {
        let stored = fs::read(self.base_path(out)).ok()?;
        let text = sealed::unseal(&stored).unwrap_or(stored);
        (text_digest(&text) == self.digest).then_some(text)
    }

    /// The original's line for a `line` of the file as it is now, both from 1. `None` for a line
    /// that was written by hand, and in a file that cuport added.
    pub fn original_line(&self, out: &Path, line: usize) -> Option<usize> {
        if self.is_added() {
            return None;
        }
        let (base, now) = (self.base(out)?, fs::read(out.join(&self.path)).ok()?);
        let changes = similar::capture_diff_slices(Algorithm::Myers, &lines(&base), &lines(&now));
        let index = line.checked_sub(1)?;
        let same = changes
            .iter()
            .find(|change| change.tag() == DiffTag::Equal && change.new_range().contains(&index))?;
        let line = same.old_range().start + (line - same.new_range().start);
        let run = self.lines.iter().rfind(|(start, _)| *start <= line);
        Some(run.map_or(line, |(start, original)| original + (line - start)))
    }
}

/// [`Record::lines`] for output whose lines stem from the offsets `origins` in `original`.
pub(super) fn line_runs(original: &[u8], origins: &[usize]) -> Vec<(usize, usize)> {
    let mut runs = Vec::new();
    let mut expected = 1;
    for (index, line) in original_lines(original, origins).enumerate() {
        if line != expected {
            runs.push((index + 1, line));
        }
        expected = line + 1;
    }
    runs
}

/// The lines, from 1, of the offsets `origins` in `original`.
pub(super) fn original_lines(original: &[u8], origins: &[usize]) -> impl Iterator<Item = usize> {
    let ends: Vec<usize> = memchr::memchr_iter(b'\n', original).collect();
    (origins.iter()).map(move |origin| ends.partition_point(|end| end < origin) + 1)
}

pub(super) fn base_folder(out: &Path) -> PathBuf {
    out.join(STATE_FOLDER).join("base")
}

/// Reads the sealed file at `path`, or else its plain form of version 1, if either exists.
pub(super) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let read = |path: &Path| match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        bytes => (bytes.map(Some)).with_context(|| format!("cannot read {}", path.display())),
    };
    let plain_path = path.with_extension("json");
    let plain = read(&plain_path)?;
    let unsealed = read(path)?.map(|stored| sealed::unseal(&stored).unwrap_or_default());
    let forms = [(&*plain_path, plain), (path, unsealed)];
    let mut content = None;
    for (path, json) in &forms {
        let Some(json) = json else { continue };
        if let Ok(Versioned { version }) = serde_json::from_slice(json) {
            ensure!(
                version <= VERSION,
                "{} has format version {version}, and this cuport reads up to {VERSION}: update cuport",
                path.display()
            );
        }
        content = Some((path, json));
    }
    let parse = |(path, json): (&&Path, &Vec<u8>)| {
        let advice = "restore it from version control, or use a new folder";
        serde_json::from_slice(json)
            .ok()
            .with_context(|| format!("{} is damaged; {advice}", path.display()))
    };
    content.map(parse).transpose()
}

/// Stored paths are written to and removed, so none may lead out of the folder.
pub(super) fn ensure_inside<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    file: &Path,
) -> Result<()> {
    for path in paths {
        ensure!(
            (path.components()).all(|part| matches!(part, Component::Normal(_))),
            "{} is damaged: {} is outside the folder",
            file.display(),
            path.display()
        );
    }
    Ok(())
}

/// A path with slashes on every system: a string, or an array of bytes if it is not UTF-8.
pub(super) mod stored_path {
    use std::path::{Path, PathBuf};

    use bstr::ByteVec;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Deserialize, Serialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        let text = String::from_utf8(crate::source::slashed(path));
        let stored = text.map_or_else(|error| Stored::Bytes(error.into_bytes()), Stored::Text);
        stored.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => bytes.into_path_buf_lossy(),
        })
    }
}
