//! The open documents, and the analysed projects that they belong to.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lsp_types::Uri;

use super::Resolve;
use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, ignore};
use crate::load;
use crate::migration::FileMigration;
use crate::source::{Kind, SourceFile, config};

/// An editor's buffer, which counts in place of its file.
pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

/// A document in its project.
pub struct View<'a> {
    pub document: &'a Document,
    pub documents: &'a BTreeMap<PathBuf, Document>,
    pub analysis: &'a Analysis,
    /// Its index in the project's `files`.
    pub file: usize,
    found: &'a OnceCell<FileMigration>,
}

impl View<'_> {
    /// What `cuport check` would find in the buffer.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.migration().diagnostics
    }

    pub fn migration(&self) -> &FileMigration {
        self.found.get_or_init(|| {
            let mut file = self.analysis.alone(self.file);
            let text = self.document.text.as_bytes();
            (file.diagnostics).retain(|found| !ignore::is_ignored(text, found));
            file
        })
    }
}

struct Loaded {
    /// `None` if the settings or the files could not be read.
    analysis: Option<Analysis>,
    /// Paths that need no new reading to tell whether they are among its files.
    seen: BTreeSet<PathBuf>,
    /// Files whose buffer or content on disk may have changed.
    touched: BTreeSet<PathBuf>,
    /// What becomes of each document, kept until any file changes.
    found: BTreeMap<PathBuf, OnceCell<FileMigration>>,
}

pub struct Workspace<'a> {
    resolve: Resolve<'a>,
    pub folders: Vec<PathBuf>,
    /// By absolute path.
    pub documents: BTreeMap<PathBuf, Document>,
    /// Why projects could not be read, until the user has been told.
    pub failures: Vec<anyhow::Error>,
    /// By the folder, or the lone file, that was loaded.
    projects: BTreeMap<PathBuf, Loaded>,
}

impl<'a> Workspace<'a> {
    pub fn new(resolve: Resolve<'a>) -> Self {
        Workspace {
            resolve,
            folders: Vec::new(),
            documents: BTreeMap::new(),
            failures: Vec::new(),
            projects: BTreeMap::new(),
        }
    }

    /// Has every project read from the disk again when it is next needed.
    pub fn forget(&mut self) {
        self.projects.clear();
    }

    /// Notes that a file was edited, closed, written, created or deleted.
    pub fn touch(&mut self, path: &Path) {
        if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            return self.forget();
        }
        for loaded in self.projects.values_mut() {
            loaded.touched.insert(path.to_owned());
        }
    }

    /// The document at `path`, with its project up to date.
    pub fn view(&mut self, path: &Path) -> Option<View<'_>> {
        if !self.documents.contains_key(path) || path.ends_with(config::FILE_NAME) {
            return None;
        }
        let key = self.key(path);
        // It is out of the map while the engine works on it, so that a panic leaves no half state.
        let current = (self.projects.remove(&key))
            .and_then(|loaded| self.refresh(loaded, path))
            .unwrap_or_else(|| self.load(&key));
        let loaded = self.projects.entry(key).or_insert(current);
        let found = &*loaded.found.entry(path.to_owned()).or_default();
        let analysis = loaded.analysis.as_ref()?;
        Some(View {
            document: &self.documents[path],
            documents: &self.documents,
            file: position(analysis, path)?,
            analysis,
            found,
        })
    }

    /// The folder of the nearest settings, else the editor's folder, else the file alone.
    fn key(&self, path: &Path) -> PathBuf {
        let has_settings = |folder: &&Path| folder.join(config::FILE_NAME).is_file();
        let is_open = |folder: &&Path| self.folders.iter().any(|open| open == folder);
        let folder = (path.ancestors().find(has_settings)).or(path.ancestors().find(is_open));
        folder.unwrap_or(path).to_owned()
    }

    /// Parses the touched files again. `None` if the set of files may have changed.
    fn refresh(&self, mut loaded: Loaded, wanted: &Path) -> Option<Loaded> {
        let Some(analysis) = &mut loaded.analysis else {
            return loaded.seen.contains(wanted).then_some(loaded);
        };
        if position(analysis, wanted).is_none() && !loaded.seen.contains(wanted) {
            return None;
        }
        for path in std::mem::take(&mut loaded.touched) {
            let buffer = self.documents.get(&path);
            let Some(file) = position(analysis, &path) else {
                let is_inside = path.starts_with(&analysis.project().root);
                let is_source = Kind::of_source(&path).is_some();
                if is_inside && is_source && loaded.seen.insert(path) {
                    return None;
                }
                continue;
            };
            let text = match buffer {
                Some(document) => document.text.clone().into_bytes(),
                None => fs::read(&path).ok()?,
            };
            if analysis.project().files[file].text != text {
                analysis.update(file, text);
                loaded.found.clear();
            }
        }
        Some(loaded)
    }

    fn load(&mut self, key: &Path) -> Loaded {
        let analysis = self.analyse(key).map_err(|error| self.failures.push(error));
        Loaded {
            analysis: analysis.ok(),
            seen: self.documents.keys().cloned().collect(),
            touched: BTreeSet::new(),
            found: BTreeMap::new(),
        }
    }

    fn analyse(&self, key: &Path) -> Result<Analysis> {
        let (mut request, rules) = (self.resolve)(&[key.to_owned()])?;
        if let Some(root) = request.root.clone().filter(|_| key.is_dir()) {
            request.paths = vec![root];
        }
        let mut project = load::project(&request, &rules)?;
        for (path, document) in &self.documents {
            let Ok(path) = path.strip_prefix(&project.root) else {
                continue;
            };
            let (files, text) = (&mut project.files, document.text.clone().into_bytes());
            match files.binary_search_by(|file| file.path.as_path().cmp(path)) {
                Ok(at) => project.replace_text(at, text),
                Err(at) => {
                    let is_excluded = project.excluded.contains(path)
                        || request.selection.excludes(&project.root, path);
                    if let Some(kind) = Kind::of_source(path).filter(|_| !is_excluded) {
                        let path = path.to_owned();
                        files.insert(at, SourceFile { path, kind, text });
                    }
                }
            }
        }
        Ok(Analysis::new(project, rules))
    }
}

fn position(analysis: &Analysis, path: &Path) -> Option<usize> {
    let project = analysis.project();
    let path = path.strip_prefix(&project.root).ok()?;
    let order = |file: &SourceFile| file.path.as_path().cmp(path);
    project.files.binary_search_by(order).ok()
}
