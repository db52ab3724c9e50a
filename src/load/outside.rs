//! Reports the files that a project needs, but that are excluded or outside the root.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use path_clean::PathClean;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;

use super::Loader;
use crate::diagnostic::{Code, Diagnostic};
use crate::rules::{Rules, Trait};
use crate::source::read::{self, Read};
use crate::source::{Kind, includes, walk};
use crate::syntax::includes_in;

/// What is known about the outside files met so far, by their real path.
#[derive(Default)]
pub struct Outside {
    files: FxHashMap<PathBuf, Verdict>,
}

#[derive(Clone)]
struct Verdict {
    /// It, or a file that it includes, uses CUDA.
    uses_cuda: bool,
    /// It includes another vendor's runtime, and so is for that back end.
    is_foreign: bool,
    /// The root that would hold them all, and the project.
    root: PathBuf,
}

impl Outside {
    /// Records that `range` in `from` includes the excluded file `path`.
    pub(super) fn note_excluded(
        &mut self,
        loader: &mut Loader,
        from: &Path,
        range: Range<usize>,
        path: &Path,
        folders: &[PathBuf],
    ) {
        let verdict = self.verdict(loader, &loader.project.root.join(path), folders);
        if verdict.uses_cuda && !verdict.is_foreign {
            let message = format!("{} uses CUDA, and is excluded", path.display());
            let help = "Take it out of the patterns, or exclude this file too.";
            let problem = Diagnostic::new(Code::Excluded, range, message, help);
            loader.project.problems.push((from.to_owned(), problem));
        }
    }

    fn verdict(&mut self, loader: &Loader, real: &Path, folders: &[PathBuf]) -> &Verdict {
        let entry = self.files.entry(real.to_owned());
        entry.or_insert_with(|| judge(loader, real, folders))
    }

    /// Records that `range` in `from` names `path`, which is the outside file `real`.
    pub(super) fn note(
        &mut self,
        loader: &mut Loader,
        from: &Path,
        range: Range<usize>,
        path: &Path,
        real: &Path,
        folders: &[PathBuf],
    ) {
        let project = &loader.project;
        let is_toolkit = |folder: &Path| folder.join("cuda_runtime_api.h").exists();
        let own_folders = |folder: &&Path| !project.root.starts_with(folder);
        if real
            .ancestors()
            .skip(1)
            .take_while(own_folders)
            .any(is_toolkit)
        {
            return;
        }
        let verdict = self.verdict(loader, real, folders);
        let project = &mut loader.project;
        let mut given = project.settings.include_dirs.iter();
        if verdict.uses_cuda {
            let message = format!("{} uses CUDA, and is outside the root", path.display());
            let help = format!("Pass `--root {}` to migrate it too.", typed(&verdict.root));
            let problem = Diagnostic::new(Code::OutsideRoot, range, message, help);
            project.problems.push((from.to_owned(), problem));
        } else if path.starts_with("..")
            && !given.any(|folder| folder.starts_with("..") && path.starts_with(folder))
            && loader
                .output
                .is_some_and(|out| !out.join(path).clean().is_file())
        {
            let both = [project.root.clone(), project.root.join(path).clean()];
            let root = walk::common_folder(&both).unwrap_or_default();
            let message = format!(
                "{} is outside the root, and is not found from the output folder",
                path.display()
            );
            let help = format!("Pass `--root {}` to bring it along.", typed(&root));
            let problem = Diagnostic::new(Code::OutsideRoot, range, message, help);
            project.problems.push((from.to_owned(), problem));
        }
    }
}

/// An absolute path as it must be typed in a shell.
fn typed(path: &Path) -> String {
    let word = path.to_string_lossy();
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

fn judge(loader: &Loader, file: &Path, folders: &[PathBuf]) -> Verdict {
    let (root, rules) = (&loader.project.root, loader.rules);
    let folders: Vec<PathBuf> = folders.iter().map(|dir| root.join(dir).clean()).collect();
    let mut reached = BTreeSet::from([root.to_owned()]);
    let mut pending = vec![file.to_owned()];
    let (mut uses_cuda, mut is_foreign) = (false, false);
    while let Some(path) = pending.pop() {
        let is_migrated = (path.strip_prefix(root)).is_ok_and(|inside| !loader.is_excluded(inside));
        if is_migrated || !reached.insert(path.clone()) {
            continue;
        }
        let kind = Kind::of_source(&path).unwrap_or(Kind::Header);
        uses_cuda |= kind == Kind::Cuda;
        let Ok(Read::Text(text)) = read::read(&path, kind) else {
            continue;
        };
        uses_cuda = uses_cuda || names_cuda(&text, rules);
        for include in includes_in(&text) {
            is_foreign |= matches!(&*include.name, "hip/hip_runtime.h" | "musa_runtime.h");
            if rules.header(&include.name).is_some() {
                uses_cuda |= !includes::is_system_header(&include.name);
                continue;
            }
            let mut candidates =
                includes::candidates(&path, &include.name, include.angled, &folders);
            let found = candidates.find(|path| path.is_file());
            pending.extend(found.and_then(|path| dunce::canonicalize(path).ok()));
        }
    }
    let reached: Vec<PathBuf> = reached.into_iter().collect();
    Verdict {
        uses_cuda,
        is_foreign,
        root: walk::common_folder(&reached).unwrap_or_else(|| root.to_owned()),
    }
}

pub(super) fn names_cuda(text: &[u8], rules: &Rules) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s-u)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\w+"#).expect("a valid pattern")
    });
    let words = WORDS
        .find_iter(text)
        .filter_map(|word| str::from_utf8(word.as_bytes()).ok());
    let is_cuda = |word: &str| match rules.names.get(word) {
        Some(entry) => !entry.rule.traits.contains(&Trait::Common),
        None => matches!(word, "__global__" | "__device__" | "__host__" | "threadIdx"),
    };
    words.into_iter().any(is_cuda)
}
