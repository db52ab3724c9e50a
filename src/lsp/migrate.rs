//! The migration of one file, as an edit that the client applies.
//!
//! The server writes nothing. Open files are changed in their buffers, at the version that was
//! analysed, and no file is overwritten or deleted.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use lsp_types::{
    CreateFile, DocumentChange, OptionalVersionedTextDocumentIdentifier, RenameFile,
    TextDocumentEdit, TextDocumentIdentifier, Uri, WorkspaceEdit,
};

use super::convert;
use super::workspace::View;
use crate::build::Build;
use crate::diagnostic::Code;
use crate::edit::{self, Edit};
use crate::migration::Migration;
use crate::output::patch;
use crate::output::tree::Tree;
use crate::source::includes::{Include, Resolver};
use crate::source::{Kind, Project, SourceFile};
use crate::source::{NewFile, without_bom};
use crate::syntax::includes_in;

pub struct Plan<'a> {
    view: &'a View<'a>,
    /// The project's migration, cut down to the file and the headers that it includes.
    migration: Migration,
    /// What the user must still know or do.
    pub remarks: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(view: &'a View<'a>) -> Result<Plan<'a>> {
        let project = view.analysis.project();
        let mut migration = view.analysis.migrate(&|| {});
        let includes = resolved_includes(project);
        let mut chosen = BTreeSet::new();
        let mut pending = vec![view.file];
        while let Some(file) = pending.pop() {
            if chosen.insert(file) {
                pending.extend(includes[file].iter().map(|(_, included)| included));
            }
        }

        let mut headers = BTreeSet::new();
        for (index, file) in migration.files.iter_mut().enumerate() {
            if chosen.contains(&index) {
                let failed = (file.diagnostics.iter())
                    .any(|found| matches!(found.code, Code::Internal | Code::TooDeep));
                ensure!(!failed, "cuport failed on {}", file.from.display());
                headers.extend(file.headers.iter().cloned());
            } else {
                (file.to, file.output) = (file.from.clone(), None);
            }
        }
        for index in (0..project.files.len()).filter(|index| !chosen.contains(index)) {
            let renames = includes[index].iter().filter_map(|(include, included)| {
                let included = &migration.files[*included];
                (included.from != included.to).then(|| follow(include, &included.to))
            });
            let edits: Vec<Edit> = renames.collect();
            if !edits.is_empty() {
                let output = edit::compose(&project.files[index].text, &edits)?;
                migration.files[index].output = Some(output);
            }
        }

        let added = std::mem::take(&mut migration.added);
        let mut plan = Plan {
            view,
            migration,
            remarks: Vec::new(),
        };
        plan.add_support(added, &headers)?;
        plan.remark_on_the_rest(&chosen);
        Ok(plan)
    }

    fn project(&self) -> &'a Project {
        self.view.analysis.project()
    }

    /// Takes the files that `headers` need from `added`, unless the project has them.
    fn add_support(&mut self, added: Vec<NewFile>, headers: &BTreeSet<String>) -> Result<()> {
        let rules = self.view.analysis.rules();
        let needed = headers.iter().flat_map(|name| rules.support_closure(name));
        let needed = match self.project().settings.acpp {
            true => rules.with_acpp(needed),
            false => needed.collect(),
        };
        let needed: BTreeSet<PathBuf> = needed.into_iter().map(PathBuf::from).collect();
        for file in added {
            if !needed.contains(&file.path) {
                continue;
            }
            let path = self.project().root.join(&file.path);
            let present = match self.view.documents.get(&path) {
                Some(document) => document.text.clone().into_bytes(),
                None => match fs::read(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
                    read => read.with_context(|| format!("cannot read {}", path.display()))?,
                },
            };
            // An editor creates a file empty, and fills it when the user saves.
            if present.is_empty() {
                self.migration.added.push(file);
            } else if !present.lines().eq(file.text.lines()) {
                let name = file.path.display();
                let remark = format!("{name} differs from this release's and was left as it is");
                self.remarks.push(remark);
            }
        }
        Ok(())
    }

    fn remark_on_the_rest(&mut self, chosen: &BTreeSet<usize>) {
        let files = self.migration.files.iter().enumerate();
        let followers = files.filter(|(index, file)| !chosen.contains(index) && file.is_changed());
        if followers.count() > 0 {
            let remark = "other files include a renamed header; migrate them before you build";
            self.remarks.push(remark.to_owned());
        }
        let is_build = |file: &SourceFile| file.kind == Kind::Build;
        if self.project().files.iter().any(is_build) {
            let remark = "build files are not changed here; `cuport migrate` changes them";
            self.remarks.push(remark.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.migration.files.iter().any(|file| file.is_changed())
    }

    pub fn patch_name(&self) -> PathBuf {
        let path = &self.project().files[self.view.file].path;
        Path::new(path.file_name().unwrap_or_default()).with_added_extension("diff")
    }

    /// The change to the project's own files.
    pub fn patch(&self) -> Result<Vec<u8>> {
        let own = Migration {
            files: self.migration.files.clone(),
            ..Migration::default()
        };
        let mut text = Vec::new();
        patch::write(&mut text, &Tree::new(self.project(), &own)?, Path::new(""))?;
        Ok(text)
    }

    pub fn workspace_edit(&self) -> Result<WorkspaceEdit> {
        let project = self.project();
        let (mut changes, mut renames) = (Vec::new(), Vec::new());
        for file in &self.migration.added {
            let path = project.root.join(&file.path);
            if !path.exists() {
                changes.push(CreateFile::new(self.uri(&path)?, None, None).into());
            }
            changes.push(self.rewrite(&path, b"", &file.text)?);
        }
        for (old, new) in project.files.iter().zip(&self.migration.files) {
            let (from, to) = (project.root.join(&new.from), project.root.join(&new.to));
            // Its target is in the project too, and would get the same edits twice.
            if new.is_changed() && from.is_symlink() {
                anyhow::bail!("{} is a link; use `cuport migrate`", from.display());
            }
            if let Some(output) = &new.output {
                changes.push(self.rewrite(&from, &old.text, &output.text)?);
            }
            if from != to {
                let is_taken = to.symlink_metadata().is_ok();
                ensure!(!is_taken, "{} is in the way; move it", to.display());
                ensure!(from.exists(), "save {} first", from.display());
                let old_uri = self.uri(&from)?;
                let mut new_uri = old_uri.to_file_path().unwrap_or(from);
                new_uri.set_file_name(to.file_name().unwrap_or_default());
                renames.push(RenameFile::new(old_uri, convert::uri(&new_uri)?, None, None).into());
            }
        }
        changes.append(&mut renames);
        Ok(WorkspaceEdit {
            document_changes: Some(changes),
            ..Default::default()
        })
    }

    fn uri(&self, path: &Path) -> Result<Uri> {
        match self.view.documents.get(path) {
            Some(document) => Ok(document.uri.clone()),
            None => convert::uri(path),
        }
    }

    fn rewrite(&self, path: &Path, old: &[u8], new: &[u8]) -> Result<DocumentChange> {
        let version = self.view.documents.get(path).map(|open| open.version);
        let [old, new] = [old, new].map(|text| {
            // An editor hides the byte order mark of a file that it opens for the edit.
            let text = if version.is_some() {
                text
            } else {
                without_bom(text)
            };
            let advice = || format!("{} is not UTF-8: open it, then try again", path.display());
            str::from_utf8(text).ok().with_context(advice)
        });
        let edits = convert::text_edits(old?, new?);
        let document = TextDocumentIdentifier::new(self.uri(path)?);
        Ok(DocumentChange::from(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier::new(version, document),
            edits: edits.into_iter().map(Into::into).collect(),
        }))
    }
}

/// For each file, its includes of the project's files.
fn resolved_includes(project: &Project) -> Vec<Vec<(Include, usize)>> {
    let resolver = Resolver::new(project.files.iter().map(|file| &file.path));
    let build = Build::read(project);
    let sources = project.files.iter().map(|file| {
        if file.kind == Kind::Build {
            return Vec::new();
        }
        let mut folders = project.settings.include_dirs.clone();
        folders.extend(build.flags(&file.path).include_dirs);
        let found = includes_in(&file.text).into_iter().filter_map(|include| {
            let index = resolver.resolve(&file.path, &include.name, include.angled, &folders)?;
            Some((include, index))
        });
        found.collect()
    });
    sources.collect()
}

/// Points `include` at the new name of its file.
fn follow(include: &Include, to: &Path) -> Edit {
    let old_name = include.name.rsplit(['/', '\\']).next().unwrap_or_default();
    let start = include.range.end.saturating_sub(old_name.len());
    let new_name = to.file_name().unwrap_or_default();
    Edit::replace(start..include.range.end, new_name.as_encoded_bytes())
}
