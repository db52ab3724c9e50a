//! Reads one file, or says why it is copied as it is.

use std::fs;
use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::Kind;
use crate::diagnostic::{Code, Diagnostic};

/// The largest source that is migrated, in bytes.
pub const SIZE_LIMIT: u64 = 32 << 20;

/// What came of reading a file.
pub enum Read {
    Text(Vec<u8>),
    Asset(Option<Diagnostic>),
}

/// Reads the file at `full`, which its name or an include says is of `kind`.
pub fn read(full: &Path, kind: Kind) -> io::Result<Read> {
    let problem = |code, message: String, help: &str| {
        Ok(Read::Asset(Some(Diagnostic::new(
            code,
            0..0,
            message,
            help,
        ))))
    };
    let size = match fs::metadata(full) {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        Ok(_) => return Ok(Read::Asset(None)),
        Err(_) if full.is_symlink() && kind == Kind::Build => return Ok(Read::Asset(None)),
        Err(error) if full.is_symlink() => {
            let message = format!("this link leads to no file: {error}");
            return problem(
                Code::BrokenLink,
                message,
                "Mend the link if the build needs it.",
            );
        }
        Err(error) => return Err(error),
    };
    if size > SIZE_LIMIT {
        if kind == Kind::Build {
            return Ok(Read::Asset(None));
        }
        let limit = SIZE_LIMIT >> 20;
        let message = format!("the file has {size} bytes, over the size limit of {limit} MiB");
        let help = "It is copied unchanged. Split it, or port its CUDA by hand.";
        return problem(Code::TooLarge, message, help);
    }
    let text = fs::read(full)?;
    let is_wide = text.starts_with(b"\xff\xfe") || text.starts_with(b"\xfe\xff");
    // Compilers pass over a stray NUL, as in a comment.
    let is_narrow =
        !is_wide && text.find_iter(b"\0").count() * 100 <= text.len() && !text.starts_with(b"\0");
    if is_narrow && (kind == Kind::Build || !has_old_mac_lines(&text)) {
        return Ok(Read::Text(text));
    }
    let narrow = text.replace(b"\0", b"");
    if kind != Kind::Cuda && !shows_cuda(&text) {
        return Ok(Read::Asset(None));
    }
    let is_letters = |byte: &u8| !byte.is_ascii_control() || byte.is_ascii_whitespace();
    if is_narrow {
        let message = "the file's lines end in CR alone, so it is not migrated".to_owned();
        let help = "Save it with LF or CRLF line ends, and migrate again.";
        problem(Code::Encoding, message, help)
    } else if is_wide || (!narrow.is_empty() && narrow.iter().all(is_letters)) {
        let message = "the file is saved as UTF-16 or UTF-32, so it is not migrated".to_owned();
        problem(
            Code::Encoding,
            message,
            "Save it as UTF-8, and migrate again.",
        )
    } else if kind == Kind::Build {
        Ok(Read::Asset(None))
    } else {
        let message = "the file is binary, so it is not migrated".to_owned();
        let help = "It is copied unchanged. If it should be source, restore it as text.";
        problem(Code::BinaryFile, message, help)
    }
}

/// Whether a text that cannot be parsed looks as if it had to do with CUDA, in any encoding.
pub fn shows_cuda(text: &[u8]) -> bool {
    let narrow = text.replace(b"\0", b"").to_ascii_lowercase();
    let signs = [
        "cuda",
        "nvcc",
        ".cu",
        "__global__",
        "__device__",
        "__constant__",
        "<<<",
    ];
    signs.iter().any(|sign| narrow.contains_str(sign))
}

fn has_old_mac_lines(text: &[u8]) -> bool {
    let is_alone = |&at: &usize| !matches!(text.get(at + 1), None | Some(b'\r' | b'\n'));
    let alone = memchr::memchr_iter(b'\r', text).filter(is_alone).count();
    alone > 0 && alone > memchr::memchr_iter(b'\n', text).count()
}
