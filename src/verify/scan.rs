//! What verifying needs to know of one file's contents.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::source::{Kind, is_build_file};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// An included file, or a string that leads out of the folder.
static IN_SOURCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u)\binclude[ \t]*[<"]([^>"\n]+)[>"]|"(\.\./[^"\n]*[^"\n./][^"\n]*)""#)
});

/// A comment, a quoted path, or a word that may be a path, less an `-I` or `-L` before it.
static IN_BUILD_FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?-u)#[^\n]*|"(\.\./[^"\n$*]*)"|(?:-[IL])?/*([\w.+\x80-\xff][\w.+/\x80-\xff-]*)"#)
});

#[derive(Debug)]
pub struct Scan {
    pub hash: u64,
    /// The relative paths that it may name.
    pub names: BTreeSet<PathBuf>,
    /// How many of the migration's errors are still marked in it.
    pub todos: usize,
}

impl Scan {
    pub fn read(path: &Path) -> Result<Scan> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let code = if is_code(path) { &bytes[..] } else { &[] };
        let names = match source_kind(path) {
            Some(_) if !is_build_file(path) => &IN_SOURCE,
            _ => &IN_BUILD_FILE,
        };
        let names = names.captures_iter(code).filter_map(|found| {
            let name = found.get(1).or(found.get(2))?.as_bytes().to_path().ok()?;
            name.is_relative().then(|| name.to_owned())
        });
        Ok(Scan {
            hash: hasher.finish(),
            names: names.collect(),
            todos: code.find_iter("TODO(cuport ").count(),
        })
    }
}

pub fn source_kind(path: &Path) -> Option<Kind> {
    let is_hip = path.extension() == Some("hip".as_ref());
    Kind::of_source(path).or(is_hip.then_some(Kind::Cpp))
}

pub fn is_code(path: &Path) -> bool {
    source_kind(path).is_some() || is_build_file(path)
}

/// Whether the file is an object, a library or a program.
pub fn is_compiled(path: &Path) -> bool {
    let mut start = [0; 8];
    let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && (start.starts_with(b"\x7fELF") || start == *b"!<arch>\n")
}

/// `name` without its `.` and `..` parts: how the path of the file that it names must end.
pub fn tail(name: &Path) -> PathBuf {
    let parts = name.components();
    parts
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect()
}
