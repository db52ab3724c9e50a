//! Looks at and creates single files. All that differs between systems is here.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128, xxh3_128_with_seed};

use super::state::Digest;
use crate::source::slashed;

/// What stands at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    File(Digest),
    Link(Digest),
    /// A folder or a device, or the way there leads through a file or a link.
    Obstacle,
}

impl Found {
    /// Looks at `path` in `folder`, following no link.
    pub fn at(folder: &Path, path: &Path) -> io::Result<Found> {
        let mut full = folder.to_owned();
        let mut parts = path.iter().peekable();
        while let Some(part) = parts.next() {
            full.push(part);
            let kind = match fs::symlink_metadata(&full) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Found::Nothing),
                metadata => metadata?.file_type(),
            };
            match parts.peek() {
                Some(_) if kind.is_dir() => {}
                None if kind.is_file() => return Ok(Found::File(file_digest(&full)?)),
                None if kind.is_symlink() => {
                    return Ok(Found::Link(link_digest(&fs::read_link(&full)?)));
                }
                _ => break,
            }
        }
        Ok(Found::Obstacle)
    }

    pub fn digest(self) -> Option<Digest> {
        match self {
            Found::File(digest) | Found::Link(digest) => Some(digest),
            Found::Nothing | Found::Obstacle => None,
        }
    }
}

pub fn text_digest(text: &[u8]) -> Digest {
    Digest(xxh3_128(text))
}

pub fn link_digest(target: &Path) -> Digest {
    Digest(xxh3_128_with_seed(&slashed(target), 1))
}

pub fn file_digest(path: &Path) -> io::Result<Digest> {
    let (mut file, mut hasher) = (File::open(path)?, Xxh3Default::new());
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(Digest(hasher.digest128())),
            count => hasher.update(&buffer[..count]),
        }
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt, PermissionsExt};

    use super::*;

    pub fn is_executable(metadata: &Metadata) -> bool {
        metadata.permissions().mode() & 0o100 != 0
    }

    pub fn make_executable(file: &File) -> io::Result<()> {
        let mode = file.metadata()?.permissions().mode();
        file.set_permissions(PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))
    }

    /// A pipe or a terminal, which holds nothing that could be lost.
    pub fn is_stream(metadata: &Metadata) -> bool {
        metadata.file_type().is_fifo() || metadata.file_type().is_char_device()
    }

    /// Creates a file that its owner can edit, and that is otherwise as open as `model`.
    pub fn create(path: &Path, model: Option<&Metadata>) -> io::Result<File> {
        let mode = model.map_or(0o666, |model| model.permissions().mode() & 0o777 | 0o600);
        (File::options().write(true).create_new(true).mode(mode)).open(path)
    }

    pub fn link(target: &Path, path: &Path, _to_folder: bool) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    use super::*;

    pub fn make_executable(_: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn is_executable(_: &Metadata) -> bool {
        false
    }

    pub fn is_stream(_: &Metadata) -> bool {
        false
    }

    pub fn create(path: &Path, _model: Option<&Metadata>) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn link(target: &Path, path: &Path, to_folder: bool) -> io::Result<()> {
        match to_folder {
            true => symlink_dir(target, path),
            false => symlink_file(target, path),
        }
    }
}

pub use system::{create, is_executable, is_stream, link, make_executable};
