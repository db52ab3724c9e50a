//! Writes the files of a tree into the staging folder.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use path_clean::PathClean;

use super::journal::{Step, Store};
use super::merge;
use crate::output::on_disk::{self, Found};
use crate::output::sealed;
use crate::output::state::{self, Record};
use crate::output::tree::{self, Content, Entry, Tree};

/// Text assets up to this size can be merged.
const MERGEABLE_ASSET: u64 = 1 << 20;

/// A larger one is most likely data, so its base is kept only once the user has edited it.
const SMALL_ASSET: usize = 64 << 10;

pub struct Stager<'a> {
    pub store: &'a Store,
    pub tree: &'a Tree<'a>,
}

impl Stager<'_> {
    /// Describes an entry, but for its errors.
    pub fn prepare<'e>(&self, entry: &Entry<'e>) -> Result<Prepared<'e>> {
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
        let record = Record {
            path: entry.path.to_owned(),
            from: from.to_owned(),
            digest,
            executable: entry.is_program()
                || (metadata.as_ref()).is_some_and(on_disk::is_executable),
            lines: state::line_runs(self.tree.project.text(from), entry.origins),
            ..Record::default()
        };
        Ok(Prepared {
            record,
            content,
            text,
            source,
            metadata,
        })
    }

    /// Keeps the text of an entry as the base of the next merge. One that is damaged is mended.
    pub fn keep_base(&self, number: usize, new: &Prepared, is_edited: bool) -> Result<()> {
        let base = new.record.base_path(&self.store.out);
        let is_large = new
            .text
            .as_ref()
            .is_some_and(|text| text.len() > SMALL_ASSET);
        if new.content == Content::Asset && is_large && !is_edited && !base.exists() {
            return Ok(());
        }
        let kept = || sealed::unseal(&fs::read(&base).ok()?);
        let Some(text) = new
            .text
            .as_deref()
            .filter(|text| kept().as_deref() != Some(text))
        else {
            return Ok(());
        };
        let staged = self.store.staged(format!("base-{number}"));
        on_disk::create(&staged, new.metadata.as_ref())
            .and_then(|mut file| file.write_all(&sealed::seal(text)))
            .and_then(|()| fs::rename(staged, &base))
            .with_context(|| self.cannot_write(&new.record.path))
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
                (None, None) if new.record.executable => on_disk::make_executable(&file),
                (None, _) if merged.is_some() => file.sync_all(),
                (None, _) => Ok(()),
            }
        };
        write().with_context(|| self.cannot_write(&new.record.path))?;
        Ok(Step {
            path: new.record.path.clone(),
            expected: found.digest(),
            staged: Some(number),
            is_move: false,
        })
    }

    fn cannot_write(&self, path: &Path) -> String {
        format!("cannot write {}", self.store.out.join(path).display())
    }
}

/// An entry that is ready to be compared and written.
pub struct Prepared<'a> {
    pub record: Record,
    pub content: Content<'a>,
    /// Its bytes, if they can be merged.
    pub text: Option<Cow<'a, [u8]>>,
    pub source: PathBuf,
    metadata: Option<fs::Metadata>,
}
