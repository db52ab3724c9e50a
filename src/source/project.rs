//! A project as plain data. Every path in it is relative to the root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;

/// The language that a project is migrated to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Sycl,
    Hip,
}

impl Target {
    /// The name on the command line, which is also the target's folder under `rules/`.
    pub fn name(self) -> &'static str {
        match self {
            Target::Sycl => "sycl",
            Target::Hip => "hip",
        }
    }
}

/// What the command line and `cuport.toml` say about how to migrate.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub target: Target,
    /// Searched for includes after the including file's own folder.
    pub include_dirs: Vec<PathBuf>,
    /// `NAME` or `NAME=VALUE`, as after `-D`.
    pub defines: Vec<String>,
    /// `.cu` and `.cuh` files are not renamed.
    pub keep_names: bool,
    /// The support headers for AdaptiveCpp are written too.
    pub acpp: bool,
    /// Only the device code of these settings counts: other branches of an `#if` are not read.
    pub one_configuration: bool,
}

/// What a file's name says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cuda,
    Cpp,
    C,
    /// A header, or any other file that a source includes.
    Header,
    /// A Make or CMake file, a compile database, or a file of another build system.
    Build,
}

impl Kind {
    /// The kind of a C-family source, by its extension.
    pub fn of_source(path: &Path) -> Option<Kind> {
        let extension = path.extension()?.to_str()?;
        match extension.to_ascii_lowercase().as_str() {
            "cu" => Some(Kind::Cuda),
            "c" if extension == "c" => Some(Kind::C),
            "c" | "cc" | "cpp" | "cxx" | "c++" => Some(Kind::Cpp),
            "cuh" | "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "inc" | "ipp" | "tpp" | "tcc"
            | "icc" => Some(Kind::Header),
            _ => None,
        }
    }
}

/// A file that cuport reads.
#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub kind: Kind,
    pub text: Vec<u8>,
}

/// Everything that a migration depends on, apart from the rules.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub root: PathBuf,
    pub settings: Settings,
    /// Sources and build files, sorted by path.
    pub files: Vec<SourceFile>,
    /// The other files, which are copied as they are. Sorted by path.
    pub assets: Vec<PathBuf>,
    /// What was found wrong while reading, each with the path of its file.
    pub problems: Vec<(PathBuf, Diagnostic)>,
    /// The files and assets that are symbolic links, each with its target as it is written.
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub empty_folders: Vec<PathBuf>,
    /// Folders that were left out: ignored ones, and those that a build or cuport made.
    pub skipped: Vec<PathBuf>,
    /// The `assets` that the patterns of `--exclude` and `--include` keep from being migrated.
    pub excluded: BTreeSet<PathBuf>,
    /// The text of the `assets` that have `problems`.
    pub asset_texts: BTreeMap<PathBuf, Vec<u8>>,
    /// Warnings that belong to no file.
    pub remarks: Vec<String>,
}

/// A file that cuport adds, such as a support header.
#[derive(Clone, Debug)]
pub struct NewFile {
    pub path: PathBuf,
    pub text: Vec<u8>,
}

impl Project {
    /// Gives one of the `files` new text. Its problems move with the text that they mark.
    pub fn replace_text(&mut self, file: usize, text: Vec<u8>) {
        let file = &mut self.files[file];
        let own = self.problems.extract_if(.., |(path, _)| *path == file.path);
        let moved = own.filter_map(|(path, found)| Some((path, found.moved(&file.text, &text)?)));
        let moved: Vec<_> = moved.collect();
        self.problems.extend(moved);
        file.text = text;
    }

    /// The text that diagnostics of `path` refer to; empty if it was not read.
    pub fn text(&self, path: &Path) -> &[u8] {
        let text = self.file(path).map(|file| &file.text);
        text.or(self.asset_texts.get(path))
            .map_or(&[], Vec::as_slice)
    }

    pub fn file(&self, path: &Path) -> Option<&SourceFile> {
        let index = (self.files).binary_search_by(|file| file.path.as_path().cmp(path));
        index.ok().map(|index| &self.files[index])
    }
}
