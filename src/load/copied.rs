//! Finds what the migration would miss: CUDA in the files that it only copies, and the old names
//! of renamed files where it does not follow them.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use path_clean::PathClean;
use rayon::prelude::*;
use regex::bytes::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::named::BuildWords;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{Kind, Project, SourceFile, new_paths, read};
use crate::syntax::includes_in;

/// A larger file that is no source is data.
const LARGEST_LIST: u64 = 1 << 20;

const FORTRAN: &[&str] = &[
    "cuf", "f", "for", "ftn", "fpp", "f77", "f90", "f95", "f03", "f08",
];

/// Files for people or for another back end, in which a name or a kernel does nothing here.
const INERT: &[&str] = &[
    "md", "markdown", "rst", "adoc", "org", "tex", "html", "htm", "dox", "log", "out", "err",
    "patch", "diff", "orig", "bak", "svg", "ptx", "ll", "ii", "s", "hip", "cl", "metal", "mu",
    "muh",
];
const INERT_STEMS: &[&str] = &[
    "readme",
    "changelog",
    "changes",
    "news",
    "license",
    "notice",
    "todo",
    ".gitignore",
    "cuport",
];

pub fn inspect(project: &mut Project, words: &BuildWords) {
    let new = new_paths(project);
    let paths = project
        .files
        .iter()
        .map(|file| file.path.as_path())
        .zip(&new);
    let mut renamed: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (old, new) in paths.filter(|(old, new)| old != new) {
        renamed
            .entry(folded_name(old))
            .or_default()
            .push((old, &**new));
    }
    let inspector = Inspector {
        project,
        words,
        renamed,
    };
    let found = (project.assets.par_iter()).filter_map(|path| inspector.inspect(path));
    let found: Vec<_> = found.collect();
    let sources = project
        .files
        .par_iter()
        .filter(|file| file.kind != Kind::Build);
    let in_sources = sources.flat_map_iter(|file| {
        let problems = inspector.unfollowed_includes(file).into_iter();
        problems.map(|problem| (file.path.clone(), problem))
    });
    let in_sources: Vec<_> = in_sources.collect();
    project.problems.extend(in_sources);
    for (path, text, problems) in found {
        (project.problems).extend(problems.into_iter().map(|found| (path.clone(), found)));
        project.asset_texts.insert(path, text);
    }
}

struct Inspector<'a> {
    project: &'a Project,
    words: &'a BuildWords,
    /// The old and new paths of the renamed files, by their old name in lower case.
    renamed: FxHashMap<OsString, Vec<(&'a Path, &'a Path)>>,
}

impl Inspector<'_> {
    fn inspect(&self, path: &Path) -> Option<(PathBuf, Vec<u8>, Vec<Diagnostic>)> {
        let lower = PathBuf::from(folded_name(path));
        let extension = lower
            .extension()
            .and_then(|it| it.to_str())
            .unwrap_or_default();
        let stem = lower
            .file_prefix()
            .and_then(|it| it.to_str())
            .unwrap_or_default();
        let is_excluded = self.project.excluded.contains(path);
        let is_source = Kind::of_source(path).is_some();
        let is_fortran = FORTRAN.contains(&extension);
        if INERT.contains(&extension)
            || (INERT_STEMS.contains(&stem) && !is_source && !is_fortran)
            || (is_source && !is_excluded)
        {
            return None;
        }
        let limit = if is_source || is_fortran {
            read::SIZE_LIMIT
        } else {
            LARGEST_LIST
        };
        let text = text_of(&self.project.root.join(path), limit);
        let text = text.or_else(|| (extension == "cuf").then(Vec::new))?;
        let mut found = Vec::new();
        if is_source {
            found.extend(self.old_includes(path, &text));
        } else {
            found.extend(self.old_names(path, &text, extension));
        }
        match (is_excluded, is_fortran) {
            (true, _) => {}
            (false, true) => found.extend(cuda_fortran(&text, extension)),
            (false, false) => found.extend(other_cuda(&text)),
        }
        (!found.is_empty()).then(|| (path.to_owned(), text, found))
    }

    /// An include that only Windows or macOS would find, and a test for a file that is renamed.
    fn unfollowed_includes(&self, file: &SourceFile) -> Vec<Diagnostic> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let name = r#"[<"]([^>"\n]+\.(?i:cuh?))[>"]"#;
            let pattern = format!(r"(?-u)(?:(__has_include)\s*\(|#[ \t]*include)[ \t]*{name}");
            Regex::new(&pattern).expect("a valid pattern")
        });
        let is_left = |found: &Captures| {
            let written = found[2].to_str_lossy().replace('\\', "/");
            let (name, tail) = (Path::new(&written), written.trim_start_matches(['.', '/']));
            let mut namesakes = self.renamed.get(&folded_name(name)).into_iter().flatten();
            match found.get(1) {
                Some(_) => namesakes.any(|(old, _)| old.ends_with(tail)),
                // With its extension in lower case, it is reported as a missing file.
                None => {
                    written
                        .rsplit('.')
                        .next()
                        .is_some_and(|last| last.contains(['C', 'U', 'H']))
                        && namesakes.all(|(old, _)| old.file_name() != name.file_name())
                }
            }
        };
        let help = "Write the new name in the output, or pass `--keep-names`.";
        let names = NAME.captures_iter(&file.text).filter(is_left);
        let report =
            |found: Captures| self.old_name(&file.path, &file.text, found.get(2)?.range(), help);
        names.filter_map(report).collect()
    }

    fn old_includes(&self, path: &Path, text: &[u8]) -> Vec<Diagnostic> {
        let help = "This file is excluded, so it is copied as it is. Migrate it too, exclude the \
            other as well, or pass `--keep-names`.";
        let includes = includes_in(text).into_iter();
        includes
            .filter_map(|one| self.old_name(path, text, one.range, help))
            .collect()
    }

    fn old_names(&self, path: &Path, text: &[u8], extension: &str) -> Vec<Diagnostic> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?mi-u)^\xef\xbb\xbf|^[ \t]*(?:#|//).*|([\w+/\\.\x80-\xff-]+)")
                .expect("a valid pattern")
        });
        static EXTENSION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?i-u)\.cuh?\b").expect("a valid pattern"));
        let is_baseline = || extension == "json" && text.contains_str("\"findings\":");
        if self.renamed.is_empty() || !EXTENSION.is_match(text) || is_baseline() {
            return Vec::new();
        }
        let is_stale = extension == "d" && self.words.has_dependency_files;
        let help = match is_stale {
            true => "The CUDA build wrote this file, and make would stop at it. Delete it.",
            false => "This file is copied as it is. Write the new name, or pass `--keep-names`.",
        };
        let words = NAME
            .find_iter(text)
            .filter(|it| EXTENSION.is_match(it.as_bytes()));
        let names = words.filter_map(|it| NAME.captures_at(text, it.start())?.get(1));
        let mut found = names.filter_map(|name| self.old_name(path, text, name.range(), help));
        if self.words.mention(path) && !is_stale && !self.project.excluded.contains(path) {
            return found.collect();
        }
        let severity = if is_stale {
            Severity::Error
        } else {
            Severity::Warning
        };
        Vec::from_iter(found.next().map(|first| Diagnostic { severity, ..first }))
    }

    /// Reports the name at `range`, if it can only mean a file that is renamed.
    fn old_name(
        &self,
        path: &Path,
        text: &[u8],
        range: Range<usize>,
        help: &str,
    ) -> Option<Diagnostic> {
        let written = text[range.clone()].to_str_lossy();
        let name = PathBuf::from(written.replace('\\', "/"));
        let namesakes = self.renamed.get(&folded_name(&name))?;
        let beside = path.with_file_name(&name).clean();
        if self.project.excluded.contains(&beside) || self.project.excluded.contains(&name) {
            return None;
        }
        let exact = namesakes.binary_search_by(|(old, _)| (*old).cmp(&beside));
        let new = namesakes[exact.unwrap_or(0)].1.file_name()?.display();
        let message = format!("`{written}` is renamed to `{new}`, and is still named here");
        Some(Diagnostic::new(Code::OldName, range, message, help))
    }
}

fn folded_name(path: &Path) -> OsString {
    path.file_name().unwrap_or_default().to_ascii_lowercase()
}

/// The text of a regular file, unless it is binary or over `limit`.
fn text_of(path: &Path, limit: u64) -> Option<Vec<u8>> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() <= limit)?;
    let (mut file, mut text) = (File::open(path).ok()?, Vec::new());
    file.by_ref().take(1024).read_to_end(&mut text).ok()?;
    (!text.contains(&0) && file.read_to_end(&mut text).is_ok()).then_some(text)
}

fn cuda_fortran(text: &[u8], extension: &str) -> Vec<Diagnostic> {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mix-u) ^[\ \t]* ( ![$@]cuf\b ) | ^[^!\n]*? (
            \buse\b [\ \t,:]* (?:intrinsic[\ \t:]*)? cu(?:dafor|dadevice|blas|fft|rand|sparse|solver|tensor)\w*
            | \battributes [\ \t]* \( [\ \t]* (?:host[\ \t]*,[\ \t]*)? (?:global|device|grid_global)\b [^)\n]* \)
            | <<< [^\n]* >>> )";
        Regex::new(pattern).expect("a valid pattern")
    });
    let signs = SIGN
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(2)));
    let is_fixed_form = matches!(extension, "f" | "for" | "ftn" | "f77");
    let is_comment = |at: usize| {
        let start = text[..at].rfind_byte(b'\n').map_or(0, |end| end + 1);
        is_fixed_form && matches!(text[start], b'c' | b'C' | b'*')
    };
    let mut ranges: Vec<_> = signs.map(|sign| sign.range()).collect();
    ranges.retain(|range| !is_comment(range.start));
    if ranges.is_empty() && extension == "cuf" {
        ranges.push(0..0);
    }
    let help = "The file is copied as it is. Write its kernels in SYCL, and call them through \
        `iso_c_binding`.";
    let report = |range| {
        Diagnostic::new(
            Code::OtherLanguage,
            range,
            "CUDA Fortran is not migrated",
            help,
        )
    };
    ranges.into_iter().map(report).collect()
}

/// A script or a template may be no part of the build, so this is a warning.
fn other_cuda(text: &[u8]) -> Option<Diagnostic> {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)__global__\s+void|(?:import|from) +(?:cupy|pycuda|numba\.cuda|cuda\.(?:bindings|core))\b|from numba import cuda|using CUDA(?:\s*[\n,:])";
        Regex::new(pattern).expect("a valid pattern")
    });
    let message = "this file holds CUDA, but is no C or C++ source, so it is not migrated";
    let help = "It is copied as it is. Port it by hand if the project needs it.";
    Some(Diagnostic {
        severity: Severity::Warning,
        ..Diagnostic::new(Code::OtherLanguage, SIGN.find(text)?.range(), message, help)
    })
}
