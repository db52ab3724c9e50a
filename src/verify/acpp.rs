//! What differs when the compiler is AdaptiveCpp.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Target;
use super::toolchain::Device;
use crate::rules::Rules;
use crate::source::Target as Language;

/// What it writes beside its device code, which is of no instruction set yet.
pub const MARK: &str = "hipSYCL SSCP";

pub fn is_named(compiler: &Path) -> bool {
    compiler.ends_with("acpp")
}

pub fn lacks(target: Target) -> Option<String> {
    (target != Target::Cpu).then(|| "with AdaptiveCpp, the only target is cpu".into())
}

pub fn device() -> Device {
    Device {
        name: "AdaptiveCpp's CPU device".into(),
        environment: vec![("ACPP_VISIBILITY_MASK", "omp".into())],
    }
}

/// Writes into `folder` the support headers that the project in `root` would have got from `--acpp`.
pub fn supply_headers(root: &Path, folder: &Path) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let rules = Rules::builtin(Language::Sycl);
    let is_there = |name: &String| root.join(name).exists();
    let needed = rules.with_acpp(rules.support_names().filter(is_there));
    let missing = needed.into_iter().filter(|name| !is_there(name));
    let file = |name: String| Some((folder.join(&name), rules.support_file(&name)?.into_owned()));
    let files: Vec<_> = missing.filter_map(file).collect();
    let write = || {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        files.iter().try_for_each(|(path, text)| {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, text)
        })
    };
    write().with_context(|| format!("cannot write {}", folder.display()))?;
    Ok(files)
}
