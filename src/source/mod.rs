//! Finds a project's files and holds their bytes and its settings.

mod build_names;
pub mod config;
pub mod git;
pub mod includes;
mod project;
pub mod read;
mod rename;
pub mod select;
pub mod toml_file;
pub mod walk;

use std::path::Path;

use bstr::{ByteSlice, ByteVec};

pub use build_names::{BuildSystem, is_build_file};
pub use project::{Kind, NewFile, Project, Settings, SourceFile, Target};
pub use rename::{TEMPLATES, is_template, made_header, new_paths};

/// The folder in which a migration keeps its state.
pub const STATE_FOLDER: &str = ".cuport";

/// A file in the state folder of an output that stands apart from its input.
pub const OUTPUT_MARK: &str = "output";

/// The bytes of a path, with slashes on every system.
pub fn slashed(path: &Path) -> Vec<u8> {
    Vec::from_path_lossy(path).replace(std::path::MAIN_SEPARATOR_STR, "/")
}

/// The length of the byte order mark that starts a text, or 0.
pub fn bom_length(text: &[u8]) -> usize {
    text.len() - without_bom(text).len()
}

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The line end in use at a byte offset: that of its line or, on a last line without one, of the
/// line before.
pub fn line_end(text: &[u8], offset: usize) -> &'static str {
    let (before, after) = text.split_at(offset.min(text.len()));
    let next = after.find_byte(b'\n').map(|at| before.len() + at);
    match next.or_else(|| before.rfind_byte(b'\n')) {
        Some(end) if text[..end].ends_with(b"\r") => "\r\n",
        _ => "\n",
    }
}
