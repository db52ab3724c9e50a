//! Writes a single file: whole or not at all, and never over somebody's work.
//!
//! An output folder's files go through `folder`'s journal, which keeps the same two promises.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::on_disk;
use crate::source::{Kind, git, is_build_file};

/// What an existing file is to the command that would replace it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    /// The command made it, as it is.
    Cuport,
    /// The command made it, and somebody has changed it since.
    Edited,
    Other,
}

/// A kind of file that a command writes.
pub struct Product {
    /// As in "this is not a report".
    pub name: &'static str,
    pub maker: fn(&[u8]) -> Maker,
}

impl Product {
    /// Writes `bytes` to `path`, or to the file that a link there leads to.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => {
                Ok(beside(path, bytes)?.persist_noclobber(path).map(drop)?)
            }
            Err(error) => Err(error.into()),
            Ok(old) if on_disk::is_stream(&old) => Ok(fs::write(path, bytes)?),
            Ok(old) => {
                ensure!(old.is_file(), "it is not a file");
                ensure!(!old.permissions().readonly(), "it is read-only");
                let real = dunce::canonicalize(path)?;
                let new = beside(&real, bytes)?;
                new.as_file().set_permissions(old.permissions())?;
                self.ensure_replaceable(&real)?;
                Ok(new.persist(real).map(drop)?)
            }
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    fn ensure_replaceable(&self, path: &Path) -> Result<()> {
        let old = fs::read(path)?;
        let is_code = Kind::of_source(path).is_some() || is_build_file(path);
        // `mktemp` and `touch` leave an empty file for the result.
        if old.is_empty() && !is_code {
            return Ok(());
        }
        let name = self.name;
        match (self.maker)(&old) {
            Maker::Cuport => Ok(()),
            Maker::Edited if git::at_risk(&[path.to_owned()])?.is_empty() => Ok(()),
            Maker::Edited => bail!("it is {name} that was edited; commit, move or delete it first"),
            Maker::Other => bail!("it exists, and is not {name} of cuport's; choose another name"),
        }
    }
}

/// Gives somebody's file new `bytes`, if `holds_all` finds nothing in it that they lack.
pub fn amend(path: &Path, bytes: &[u8], holds_all: impl Fn(&[u8]) -> bool) -> Result<()> {
    let write = || {
        let real = dunce::canonicalize(path)?;
        let old = fs::read(&real)?;
        if old != bytes {
            ensure!(holds_all(&old), "it has changed during the migration");
            let new = beside(&real, bytes)?;
            (new.as_file()).set_permissions(fs::metadata(&real)?.permissions())?;
            new.persist(real)?;
        }
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a file that is cuport's alone, by way of the folder `scratch`.
pub(super) fn replace_own(path: &Path, bytes: &[u8], scratch: &Path) -> Result<()> {
    let write = || io::Result::Ok(beside(&scratch.join("new"), bytes)?.persist(path)?);
    write().with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

/// A temporary file in the folder of `path`, with `bytes` on the disk.
fn beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    let mut names = tempfile::Builder::new();
    let mut file =
        (names.prefix(".cuport-")).make_in(folder, |path| on_disk::create(path, None))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
