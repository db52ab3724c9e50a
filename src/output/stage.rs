//! Writes the files of a tree into the staging folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use path_clean::PathClean;

use super::findings::Finding;
use super::journal::{Step, Store};
use super::merge;
use super::on_disk::{self, Found};
use super::state::{self, Record, StoredError};
use super::tree::{self, Content, Entry, Tree};
use crate::diagnostic::Severity;

/// Text assets up to this size are kept for merging.
const MERGEABLE_ASSET: u64 = 1 << 20;

pub struct Stager<'a> {
    store: &'a Store,
    tree: &'a Tree<'a>,
    errors: BTreeMap<&'a Path, Vec<StoredError>>,
}

impl<'a> Stager<'a> {
    pub fn new(store: &'a Store, tree: &'a Tree, found: &[Finding<'a>]) -> Self {
        let mut errors: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for finding in found
            .iter()
            .filter(|f| f.diagnostic.severity == Severity::Error)
        {
            errors.entry(finding.path).or_default().push(StoredError {
                line: finding.line,
                code: finding.diagnostic.code.name().to_owned(),
                message: finding.diagnostic.message.clone(),
            });
        }
        Stager {
            store,
            tree,
            errors,
        }
    }

    pub fn has_errors(&self, original: &Path) -> bool {
        self.errors.contains_key(original)
    }

    /// Describes an entry, and keeps its text as the base of the next merge.
    pub fn prepare<'e>(&self, number: usize, entry: &Entry<'e>) -> Result<Prepared<'e>> {
        let original = entry.original.as_ref().filter(|_| !entry.supplied);
        let from = original.map_or(Path::new(""), |old| old.path);
        let source = self.tree.project.root.join(from);
        let metadata = original.and_then(|_| fs::metadata(&source).ok());
        let cannot_read = || format!("cannot read {}", source.display());
        let mut content = entry.content.clone();
        let mut text = None;
        let digest = match &mut content {
            Content::Text(bytes) => on_disk::text_digest(text.insert(Cow::Borrowed(*bytes))),
            Content::Link(target) => {
                *target = self.retarget(entry.path, target);
                on_disk::link_digest(target)
            }
            Content::Asset
                if metadata
                    .as_ref()
                    .is_some_and(|m| m.len() <= MERGEABLE_ASSET) =>
            {
                let bytes = fs::read(&source).with_context(cannot_read)?;
                let digest = on_disk::text_digest(&bytes);
                text = merge::is_text(&bytes).then_some(bytes.into());
                digest
            }
            Content::Asset => on_disk::file_digest(&source).with_context(cannot_read)?,
        };
        let old_text = self
            .tree
            .project
            .file(from)
            .map_or(&[][..], |file| &file.text);
        let record = Record {
            path: entry.path.to_owned(),
            from: from.to_owned(),
            digest,
            executable: (metadata.as_ref()).is_some_and(on_disk::is_executable),
            conflict: false,
            lines: state::line_runs(old_text, entry.origins),
            errors: self.errors.get(from).cloned().unwrap_or_default(),
        };
        let base = record.base_path(&self.store.out);
        if let Some(text) = text.as_ref().filter(|_| !base.exists()) {
            let staged = self.store.staged(format!("base-{number}"));
            on_disk::create(&staged, metadata.as_ref())
                .and_then(|mut file| file.write_all(text))
                .and_then(|()| fs::rename(staged, base))
                .with_context(|| self.cannot_write(entry.path))?;
        }
        Ok(Prepared {
            record,
            content,
            text,
            source,
            metadata,
        })
    }

    /// A link to something that is not migrated must reach it from the output folder too.
    fn retarget(&self, link: &Path, target: &Path) -> PathBuf {
        let folder = link.parent().unwrap_or(Path::new(""));
        let root = &self.tree.project.root;
        let real = root.join(folder).join(target).clean();
        let is_migrated = real.strip_prefix(root).is_ok_and(|inside| {
            let mut later = self.tree.entries.range(inside..);
            later
                .next()
                .is_some_and(|(path, _)| path.starts_with(inside))
                || inside
                    .ancestors()
                    .any(|above| self.tree.entries.contains_key(above))
        });
        match is_migrated || target.is_absolute() || !real.exists() || *root == self.store.out {
            true => target.to_owned(),
            false => tree::relative(&real, &self.store.out.join(folder)),
        }
    }

    /// Stages the new output, or `merged` in its stead, with the permissions of `model`.
    pub fn stage(
        &self,
        number: usize,
        new: &Prepared,
        merged: Option<&[u8]>,
        found: Found,
        model: Option<&Path>,
    ) -> Result<Step> {
        let path = self.store.staged(number);
        let write = || -> io::Result<()> {
            if let (Content::Link(target), None) = (&new.content, merged) {
                return on_disk::link(target, &path, new.source.is_dir());
            }
            let mut file = on_disk::create(&path, new.metadata.as_ref())?;
            match merged.or(new.text.as_deref()) {
                Some(text) => file.write_all(text)?,
                None => drop(io::copy(&mut File::open(&new.source)?, &mut file)?),
            }
            match (model, &new.metadata) {
                (Some(model), _) => {
                    file.set_permissions(fs::metadata(model)?.permissions())?;
                    file.sync_all()
                }
                // Objects of the CUDA build must stay older than the sources, or make would use them.
                (None, Some(old)) if new.content == Content::Asset => {
                    file.set_modified(old.modified()?)
                }
                (None, _) => Ok(()),
            }
        };
        write().with_context(|| self.cannot_write(&new.record.path))?;
        Ok(Step {
            path: new.record.path.clone(),
            expected: found.digest(),
            staged: Some(number),
        })
    }

    fn cannot_write(&self, path: &Path) -> String {
        format!("cannot write {}", self.store.out.join(path).display())
    }
}

/// An entry that is ready to be compared and written.
pub struct Prepared<'a> {
    pub record: Record,
    content: Content<'a>,
    /// Its bytes, if they can be merged.
    pub text: Option<Cow<'a, [u8]>>,
    pub source: PathBuf,
    metadata: Option<fs::Metadata>,
}
