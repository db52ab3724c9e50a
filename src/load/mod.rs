//! Reads a project from the disk: the paths asked for, and what they need from under the root.

mod builds;
mod copied;
mod folders;
mod includes;
mod named;
mod outside;
mod python;
mod vendored;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use path_clean::PathClean;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::rules::Rules;
use crate::source::read::{self, Read};
use crate::source::select::Selection;
use crate::source::{Kind, Project, Settings, SourceFile, is_build_file, walk};

/// What to load. Its paths are absolute, or relative to the working folder.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub root: Option<PathBuf>,
    /// The real paths of folders that are no input, such as the output folder.
    pub skip: Vec<PathBuf>,
    /// The output folder, from which relative includes must still lead somewhere.
    pub output: Option<PathBuf>,
    pub settings: Settings,
    pub selection: Selection,
}

pub fn project(request: &Request, rules: &Rules) -> Result<Project> {
    let (root, paths) = walk::locate(&request.paths, request.root.as_deref())?;
    let listing = walk::list(&root, &paths, &request.skip)?;
    let mut settings = request.settings.clone();
    let mut remarks = listing.remarks;
    for folder in &mut settings.include_dirs {
        if !folder.exists() {
            remarks.push(format!(
                "the include folder {} does not exist",
                folder.display()
            ));
        }
        let real = dunce::canonicalize(&*folder).or_else(|_| std::path::absolute(&*folder));
        let real = real.context("an include folder has no name")?.clean();
        *folder = pathdiff::diff_paths(&real, &root).unwrap_or(real);
    }
    let is_whole = paths.contains(&PathBuf::new());
    let mut loader = Loader {
        project: Project {
            root,
            settings,
            empty_folders: listing.empty_folders,
            skipped: listing.skipped,
            remarks,
            ..Project::default()
        },
        rules,
        selection: &request.selection,
        skip: &request.skip,
        output: request.output.as_deref(),
        is_whole,
        assets: BTreeSet::new(),
        read: FxHashSet::default(),
    };
    let files = listing
        .files
        .iter()
        .map(|path| (path.clone(), loader.chosen_kind(path)));
    loader.add(files.collect())?;
    loader.add_build_inputs()?;
    loader.follow_build_files()?;
    loader.follow_includes(is_whole.then_some(listing.files))?;
    loader.add_python()?;

    loader.sort();
    loader.settle_selection();
    loader.settle_builds();
    loader.list_assets();
    let mut project = loader.project;
    let words = named::BuildWords::of(&project);
    folders::add_needed(&mut project, &words);
    copied::inspect(&mut project, &words);
    Ok(project)
}

fn kind_of(path: &Path) -> Option<Kind> {
    Kind::of_source(path).or_else(|| is_build_file(path).then_some(Kind::Build))
}

fn is_under_root(path: &Path) -> bool {
    path.is_relative() && !path.starts_with("..")
}

struct Loader<'a> {
    project: Project,
    rules: &'a Rules,
    selection: &'a Selection,
    skip: &'a [PathBuf],
    output: Option<&'a Path>,
    /// The whole root has been listed.
    is_whole: bool,
    assets: BTreeSet<PathBuf>,
    /// The files that have been read, whatever came of it.
    read: FxHashSet<PathBuf>,
}

/// Where a path leads.
enum Place {
    /// To a file under the root, with its real path there.
    Inside(PathBuf),
    /// To a file elsewhere, with its absolute path.
    Outside(PathBuf),
}

impl Loader<'_> {
    /// Builds may name any file, so the project must hold the assets before they are read.
    fn list_assets(&mut self) {
        self.project.assets = self.assets.iter().cloned().collect();
    }

    /// The kind of a file that no source includes; none for a source that is not asked for.
    fn chosen_kind(&self, path: &Path) -> Option<Kind> {
        let is_asked_for = || self.selection.includes(&self.project.root, path);
        kind_of(path).filter(|kind| *kind == Kind::Build || is_asked_for())
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.selection.excludes(&self.project.root, path)
    }

    /// Lists the files that the patterns kept from being read, and the patterns that name nothing.
    fn settle_selection(&mut self) {
        let is_passed_over = |path: &&PathBuf| {
            let is_asked_for = self.selection.includes(&self.project.root, path);
            !self.read.contains(*path) && (!is_asked_for || self.is_excluded(path))
        };
        self.project.excluded = self.assets.iter().filter(is_passed_over).cloned().collect();
        let Selection { exclude, include } = self.selection;
        for pattern in exclude.iter().chain(include).filter(|_| self.is_whole) {
            let mut paths = self
                .read
                .iter()
                .chain(&self.assets)
                .chain(&self.project.skipped);
            if !paths.any(|path| pattern.names(&self.project.root, path)) {
                let remark = format!("the pattern `{}` matches no file", pattern.text);
                self.project.remarks.push(remark);
            }
        }
    }

    /// Adds files that are not there yet: those without a kind as assets.
    fn add(&mut self, files: Vec<(PathBuf, Option<Kind>)>) -> Result<()> {
        let mut to_read = Vec::new();
        for (path, kind) in files {
            if self.read.contains(&path) {
                continue;
            }
            if let Ok(target) = fs::read_link(self.project.root.join(&path)) {
                self.project.links.insert(path.clone(), target);
            }
            match kind.filter(|_| !self.rules.is_support_file(&path) && !self.is_excluded(&path)) {
                Some(kind) => {
                    self.assets.remove(&path);
                    self.read.insert(path.clone());
                    to_read.push((path, kind));
                }
                None => drop(self.assets.insert(path)),
            }
        }
        if to_read.is_empty() {
            return Ok(());
        }
        let root = &self.project.root;
        let results: Vec<_> = (to_read.par_iter())
            .map(|(path, kind)| read::read(&root.join(path), *kind))
            .collect();
        for ((path, kind), result) in to_read.into_iter().zip(results) {
            match result.with_context(|| format!("cannot read {}", root.join(&path).display()))? {
                Read::Text(text) if vendored::is_toolkit_copy(root, &path, &text, self.rules) => {
                    self.assets.insert(path);
                }
                Read::Text(text) => self.project.files.push(SourceFile { path, kind, text }),
                Read::Asset(problem) => {
                    let problem = problem.map(|problem| (path.clone(), problem));
                    self.project.problems.extend(problem);
                    self.assets.insert(path);
                }
            }
        }
        Ok(())
    }

    /// Where the file is that `path`, relative to the root, names.
    fn place(&self, path: &Path) -> Option<Place> {
        if !self.is_behind_link(path) {
            if self.read.contains(path) {
                return Some(Place::Inside(path.to_owned()));
            }
            if self.is_listed(path) && !self.assets.contains(path) {
                return None;
            }
        }
        let full = self.project.root.join(path).clean();
        if !full.is_file() {
            return None;
        }
        let real = dunce::canonicalize(full.parent()?)
            .ok()?
            .join(full.file_name()?);
        if self.skip.iter().any(|skipped| real.starts_with(skipped)) {
            return None;
        }
        Some(match real.strip_prefix(&self.project.root) {
            Ok(inside) => Place::Inside(inside.to_owned()),
            Err(_) => Place::Outside(real),
        })
    }

    /// Whether a file at `path` would be known already, which spares a look at the disk.
    fn is_listed(&self, path: &Path) -> bool {
        let mut skipped = self.project.skipped.iter();
        self.is_whole && is_under_root(path) && !skipped.any(|folder| path.starts_with(folder))
    }

    fn is_behind_link(&self, path: &Path) -> bool {
        let links = &self.project.links;
        !links.is_empty()
            && path
                .ancestors()
                .skip(1)
                .any(|folder| links.contains_key(folder))
    }

    /// Adds the file that `path` names and `real` is. If they differ, a linked folder lies on the
    /// way: the link comes along, and the file is known by both names.
    fn add_reached(&mut self, path: &Path, real: PathBuf, kind: Option<Kind>) -> Result<()> {
        let mut files = Vec::new();
        if path != real && is_under_root(path) {
            let is_link = |folder: &&Path| self.project.root.join(folder).is_symlink();
            let link = path.ancestors().skip(1).filter(is_link).last();
            files.extend(link.map(|link| (link.to_owned(), None)));
            files.push((path.to_owned(), kind));
        }
        files.push((real, kind));
        self.add(files)
    }

    fn sort(&mut self) {
        self.project.files.sort_by(|a, b| a.path.cmp(&b.path));
    }
}
