//! Adds the files that build files name: sources in sibling folders, included makefiles, data.
//!
//! Every word is tried as a path, in every branch, since the output must hold what any
//! configuration of the build needs.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use bstr::ByteSlice;
use path_clean::PathClean;
use rayon::prelude::*;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;

use super::outside::Outside;
use super::{Loader, Place, is_under_root, kind_of};
use crate::source::{BuildSystem, Kind, Project, SourceFile, walk};

/// A word of a build file that may be a path.
struct Word {
    range: Range<usize>,
    path: PathBuf,
    /// It is a folder with a build of its own, which this one runs.
    is_built: bool,
}

/// What the project's build files mention, in any branch.
#[derive(Default)]
pub struct BuildWords {
    /// The parts of every word, between its slashes.
    names: FxHashSet<OsString>,
    /// The folders outside a build file's own that it names, relative to the root.
    pub folders: BTreeSet<PathBuf>,
    /// A Makefile names the dependency files that compilers write.
    pub has_dependency_files: bool,
}

impl BuildWords {
    pub fn of(project: &Project) -> BuildWords {
        let mut all = BuildWords::default();
        let files = project
            .files
            .par_iter()
            .filter(|file| file.kind == Kind::Build);
        for (file, words) in files.map(|it| (it, words(&it.text))).collect::<Vec<_>>() {
            for Word { path, .. } in words {
                all.names.extend(path.iter().map(OsStr::to_owned));
                all.has_dependency_files |= path.as_os_str().as_encoded_bytes().ends_with(b".d");
                if path.starts_with("..") {
                    let beside = file.path.with_file_name(path).clean();
                    let mut above = beside.ancestors().take(2).filter(|up| is_under_root(up));
                    let folder = above.find(|up| project.root.join(up).is_dir());
                    all.folders.extend(folder.map(Path::to_owned));
                }
            }
        }
        all
    }

    /// Whether the last part of `path` is among the words.
    pub fn mention(&self, path: &Path) -> bool {
        path.file_name()
            .is_some_and(|name| self.names.contains(name))
    }
}

impl Loader<'_> {
    pub(super) fn follow_build_files(&mut self) -> Result<()> {
        let mut outside = Outside::default();
        let mut next = 0;
        while let Some(file) = self.project.files.get(next) {
            next += 1;
            // A build file whose name says nothing is one that a Makefile includes.
            let system = BuildSystem::of(&file.path).unwrap_or(BuildSystem::Make);
            if file.kind != Kind::Build || !matches!(system, BuildSystem::Make | BuildSystem::CMake)
            {
                continue;
            }
            let from = file.path.clone();
            let included = included_makefiles(&file.text);
            for (range, path) in self.named_by(file, &included)? {
                let is_included = included.iter().any(|line| line.contains(&range.start));
                let kind = if is_included {
                    Some(Kind::Build)
                } else {
                    self.chosen_kind(&path)
                };
                if is_included {
                    let known = self
                        .project
                        .files
                        .iter_mut()
                        .filter(|known| known.path == path);
                    known.for_each(|known| known.kind = Kind::Build);
                }
                match self.place(&path) {
                    Some(Place::Inside(real)) => self.add_reached(&path, real, kind)?,
                    Some(Place::Outside(real)) if Kind::of_source(&path).is_some() => {
                        outside.note(self, &from, range, &path, &real, &[]);
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The paths, relative to the root, that a build file may mean.
    fn named_by(
        &self,
        file: &SourceFile,
        included: &[Range<usize>],
    ) -> Result<Vec<(Range<usize>, PathBuf)>> {
        let own = file.path.parent().unwrap_or(Path::new(""));
        let root = &self.project.root;
        let words = words(&file.text);
        let leaves = |word: &&Word| word.path.starts_with("..");
        let folders = words
            .iter()
            .filter(leaves)
            .map(|word| own.join(&word.path).clean());
        let folders: BTreeSet<PathBuf> = folders.filter(|path| root.join(path).is_dir()).collect();

        let mut named = Vec::new();
        let mut seen = BTreeSet::new();
        for word in &words {
            let folder = own.join(&word.path).clean();
            let is_above = folder == Path::new(".") || own.starts_with(&folder);
            if word.is_built && folders.contains(&folder) && is_under_root(&folder) && !is_above {
                let listing = walk::list(root, &[folder], self.skip)?;
                named.extend(
                    listing
                        .files
                        .into_iter()
                        .map(|path| (word.range.clone(), path)),
                );
            }
            let is_object = word
                .path
                .extension()
                .is_some_and(|extension| extension == "o");
            let is_included = included.iter().any(|line| line.contains(&word.range.start));
            let is_searched = is_object || is_included || kind_of(&word.path).is_some();
            if !(is_searched || leaves(&word)) || !seen.insert(&word.path) {
                continue;
            }
            // Make finds a bare name through VPATH, a pattern rule or a variable before it.
            let others = folders.iter().map(PathBuf::as_path).filter(|_| is_searched);
            let mut matches = [own].into_iter().chain(others).map(|folder| {
                let path = folder.join(&word.path).clean();
                let sources = ["cu", "cpp", "cc", "cxx", "c"].map(|last| path.with_extension(last));
                let paths = if is_object {
                    sources.to_vec()
                } else {
                    expand(root, path)
                };
                Vec::from_iter(paths.into_iter().filter(|path| root.join(path).is_file()))
            });
            let found = matches.find(|paths| !paths.is_empty()).unwrap_or_default();
            named.extend(found.into_iter().map(|path| (word.range.clone(), path)));
        }
        Ok(named)
    }
}

/// The lists after `include`, except those of the dependency files that compilers write.
fn included_makefiles(text: &[u8]) -> Vec<Range<usize>> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^ *[-s]?include[ \t]+([^=:#\n(][^=#\n]*)").expect("a valid pattern")
    });
    let lists = INCLUDE.captures_iter(text).filter_map(|line| line.get(1));
    let is_written = |list: &[u8]| {
        list.fields()
            .any(|name| name.trim_end_with(|c| c == ')').ends_with(b".d"))
    };
    lists
        .filter(|list| !is_written(list.as_bytes()))
        .map(|list| list.range())
        .collect()
}

/// The files that a name like `*.cpp` stands for, or else `path` itself.
fn expand(root: &Path, path: PathBuf) -> Vec<PathBuf> {
    let (Some(folder), true) = (
        path.parent(),
        path.file_stem().is_some_and(|stem| stem == "*"),
    ) else {
        return vec![path];
    };
    let entries = fs::read_dir(root.join(folder))
        .into_iter()
        .flatten()
        .flatten();
    let paths = entries.map(|entry| folder.join(entry.file_name()));
    let matching = paths.filter(|file| file.extension() == path.extension());
    matching.collect::<BTreeSet<_>>().into_iter().collect()
}

/// The words outside comments, without any variable or `-I` that they start with.
fn words(text: &[u8]) -> Vec<Word> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?x-u) \#[^\n]* | /[\w./-]* |
            (?: (?<built> -C\ * | (?i:add_subdirectory)\ *\(\s*"? ) | (?<module> include\(\s* ) | -I )?
            (?: \$[({]\w+[)}]/ )?
            (?<path> [\w.*\x80-\xff] [\w.*+/\x80-\xff-]* )"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let word = |word: regex::bytes::Captures| {
        let found = word.name("path")?;
        let mut path = found.as_bytes().to_path_lossy().into_owned();
        if word.name("module").is_some() && path.extension().is_none() {
            path.set_extension("cmake");
        }
        Some(Word {
            range: found.range(),
            path,
            is_built: word.name("built").is_some(),
        })
    };
    WORD.captures_iter(text).filter_map(word).collect()
}
