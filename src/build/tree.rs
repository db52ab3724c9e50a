//! The project's files as a build sees them. Paths are strings, relative to the root.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use crate::source::{BuildSystem, Kind, Project};

/// Stands for the root wherever a build asks for an absolute path.
const ROOT: &str = "/@root";

/// Stands for text that only running the build would tell, such as what a command prints.
pub const UNKNOWN: &str = "\u{2026}";

/// A build file.
#[derive(Clone, Debug)]
pub struct Script {
    /// Its index in the project's `files`.
    pub index: usize,
    pub path: String,
    pub system: BuildSystem,
    /// Has the offsets of the file's bytes, whatever their encoding.
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub paths: BTreeSet<String>,
    pub scripts: BTreeMap<String, Arc<Script>>,
    /// The sources that a compile database has nvcc compile, each with its macros.
    pub recorded: BTreeMap<String, Vec<String>>,
    pub keeps_names: bool,
    pub root: String,
}

impl Tree {
    pub fn new(project: &Project) -> Tree {
        let all = project.files.iter().map(|file| &file.path);
        let files = project.files.iter().enumerate();
        let scripts = files.filter_map(|(index, file)| {
            let path = slashed(&file.path);
            let script = (file.kind == Kind::Build && !is_ours(&path)).then(|| Script {
                index,
                path: path.clone(),
                system: BuildSystem::of_text(&file.path, &file.text),
                text: same_length_text(&file.text),
            })?;
            Some((path, Arc::new(script)))
        });
        let mut tree = Tree {
            paths: all.chain(&project.assets).map(|p| slashed(p)).collect(),
            scripts: scripts.collect(),
            recorded: BTreeMap::new(),
            keeps_names: project.settings.keep_names,
            root: slashed(&project.root),
        };
        tree.recorded = super::database::compiled_by_nvcc(&tree);
        tree
    }

    pub fn scripts(&self, system: BuildSystem) -> impl Iterator<Item = &Arc<Script>> {
        self.scripts.values().filter(move |s| s.system == system)
    }

    /// What `path` names for a command that runs in `dir`. It stays absolute if it is foreign.
    pub fn resolve(&self, dir: &str, path: &str) -> String {
        if path.split('/').all(|part| !matches!(part, "" | "." | "..")) {
            return match dir {
                "" => path.to_owned(),
                _ => [dir.trim_end_matches('/'), path].join("/"),
            };
        }
        let below = |root: &str| {
            let rest = path.strip_prefix(root).filter(|_| root.starts_with('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then_some(rest)
        };
        let joined = match below(ROOT).or_else(|| below(&self.root)) {
            Some(rest) => format!(".{rest}"),
            None if path.starts_with('/') || dir.is_empty() => path.to_owned(),
            None => format!("{dir}/{path}"),
        };
        let clean = slashed(&path_clean::clean(joined));
        if clean == "." { String::new() } else { clean }
    }

    /// The files in `dir`, at any depth.
    pub fn below(&self, dir: &str) -> impl Iterator<Item = &String> + use<'_> {
        let prefix = match dir {
            "" => String::new(),
            _ => format!("{dir}/"),
        };
        let from = (Bound::Included(prefix.clone()), Bound::Unbounded);
        let rest = self.paths.range(from);
        rest.take_while(move |path| path.starts_with(&prefix))
    }

    pub fn exists(&self, path: &str) -> bool {
        let from = (Bound::Included(path), Bound::Unbounded);
        let longer = self
            .paths
            .range::<str, _>(from)
            .map_while(|it| it.strip_prefix(path));
        let mut next = longer.map(|rest| rest.bytes().next().filter(|_| !path.is_empty()));
        next.find(|byte| byte.is_none_or(|it| it >= b'/'))
            .is_some_and(|it| it.is_none_or(|it| it == b'/'))
    }

    /// The matches of a shell pattern, spelled as the pattern is.
    pub fn glob(&self, dir: &str, pattern: &str) -> Vec<String> {
        let Some(magic) = pattern.find(['*', '?', '[']) else {
            let found = self.exists(&self.resolve(dir, pattern));
            return found.then(|| pattern.to_owned()).into_iter().collect();
        };
        let (fixed, rest) = pattern.split_at(pattern[..magic].rfind('/').map_or(0, |at| at + 1));
        let depth = rest.trim_end_matches('/').matches('/').count();
        let Ok(matcher) = glob::Pattern::new(&rest.trim_end_matches('/').replace("**", "*")) else {
            return Vec::new();
        };
        let base = self.resolve(dir, fixed);
        let found = self.below(&base).filter_map(|path| {
            let path = path[base.len()..].trim_start_matches('/');
            let end = path.match_indices('/').nth(depth).map(|(at, _)| at);
            let entry = &path[..end.unwrap_or(path.len())];
            let slash = if rest.ends_with('/') {
                end.map(|_| "/")?
            } else {
                ""
            };
            matcher
                .matches(entry)
                .then(|| format!("{fixed}{entry}{slash}"))
        });
        found.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The files at any depth in `start` whose names match, as `find` spells them.
    pub fn find(&self, dir: &str, start: &str, name: &str) -> Vec<String> {
        let Ok(matcher) = glob::Pattern::new(name) else {
            return Vec::new();
        };
        let base = self.resolve(dir, start);
        let start = start.trim_end_matches('/');
        let found = self.below(&base).filter(|p| matcher.matches(file_name(p)));
        found
            .map(|path| format!("{start}/{}", path[base.len()..].trim_start_matches('/')))
            .collect()
    }
}

/// Whether an earlier migration added the file.
pub fn is_ours(path: &str) -> bool {
    let starts = ["sycl.", "hip.", "mixed.", "gpus.", "language.", "meson."];
    let is_named = starts.iter().any(|it| file_name(path).starts_with(it));
    (file_name(parent(path)) == "cuport" && is_named) || parent(path).ends_with("cuport/bin")
}

/// Whether a name ends in `.cu`, in any letter case.
pub fn is_cuda(path: &str) -> bool {
    extension(path).eq_ignore_ascii_case("cu")
}

pub fn absolute(path: &str) -> String {
    match path {
        "" => ROOT.to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => format!("{ROOT}/{path}"),
    }
}

pub fn is_outside(path: &str) -> bool {
    path.starts_with('/') || path == ".." || path.starts_with("../")
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, end)| end)
}

/// The way from a file's folder up to the root, as in `../../`.
pub fn way_up(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

pub fn slashed(path: &Path) -> String {
    String::from_utf8_lossy(&crate::source::slashed(path)).into_owned()
}

pub fn same_length_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '_'));
    }
    text
}
