//! Writes an export's files, over none but those that an earlier export left as they are.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::Export;
use super::manifest::{self, Manifest};
use crate::output::guard::{Maker, Product};

const STAMP: &str = "// Exported by cuport; checksum ";

const KERNEL: Product = Product {
    name: "an exported kernel",
    maker,
};

const LIST: Product = Product {
    name: "a list of kernels",
    maker: |old| match serde_json::from_slice::<Manifest>(old) {
        Ok(list) if json(&list).as_bytes() == old => Maker::Cuport,
        Ok(_) => Maker::Edited,
        Err(_) => Maker::Other,
    },
};

fn stamped(text: &str) -> String {
    format!("{text}\n{STAMP}{:016x}\n", xxh3_64(text.as_bytes()))
}

fn maker(old: &[u8]) -> Maker {
    let old = String::from_utf8_lossy(old).replace("\r\n", "\n");
    match old.rsplit_once(&format!("\n{STAMP}")) {
        Some((text, _)) if stamped(text) == old => Maker::Cuport,
        Some(_) => Maker::Edited,
        None => Maker::Other,
    }
}

fn json(list: &Manifest) -> String {
    serde_json::to_string_pretty(list).unwrap_or_default() + "\n"
}

/// The list in a folder, if an export made the folder.
pub fn read(dir: &Path) -> Option<Manifest> {
    serde_json::from_slice(&fs::read(dir.join(manifest::NAME)).ok()?).ok()
}

pub fn write(dir: &Path, export: &Export) -> Result<()> {
    fs::create_dir_all(dir).with_context(|| format!("cannot make {}", dir.display()))?;
    let (old, kernels) = (read(dir), &export.manifest.kernels);
    for (kernel, text) in kernels.iter().zip(&export.texts) {
        let (path, text) = (dir.join(&kernel.file), stamped(text));
        if !fs::read(&path).is_ok_and(|it| it == text.as_bytes()) {
            KERNEL.write(&path, text.as_bytes())?;
        }
    }
    LIST.write(&dir.join(manifest::NAME), json(&export.manifest).as_bytes())?;
    // A kernel that is gone, or is now refused, must not leave its old code to be run.
    for stale in old.into_iter().flat_map(|it| it.kernels) {
        let path = dir.join(Path::new(&stale.file).file_name().unwrap_or_default());
        let is_own = || fs::read(&path).is_ok_and(|it| maker(&it) == Maker::Cuport);
        if kernels.iter().all(|it| it.file != stale.file) && is_own() {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}
