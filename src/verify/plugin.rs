//! Builds the run-time plug-ins for NVIDIA and AMD, whose sources are in `plugin/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use super::Target;

#[derive(rust_embed::Embed)]
#[folder = "plugin"]
struct Sources;

/// `-z nodelete`, since SYCL still holds handles when its loader closes the plug-in.
const FLAGS: &str = "-std=c++17 -O2 -ffp-model=precise -no-intel-lib -shared -fPIC \
                     -fvisibility=hidden -Wl,-z,nodelete,-z,defs -pthread -ldl";

/// A GPU vendor's plug-in.
#[derive(Clone, Copy)]
pub struct Plugin {
    pub vendor: &'static str,
    /// SYCL's name for it.
    pub back_end: &'static str,
}

impl Plugin {
    pub fn of(target: Target) -> Option<Plugin> {
        let (vendor, back_end) = match target {
            Target::Nvidia => ("NVIDIA", "cuda"),
            Target::Amd => ("AMD", "hip"),
            _ => return None,
        };
        Some(Plugin { vendor, back_end })
    }

    /// Where the SYCL runtime in `prefix` looks for it.
    pub fn path(self, prefix: &Path) -> PathBuf {
        prefix.join(format!("lib/libur_adapter_{}.so.0", self.back_end))
    }

    /// It is missing, or is cuport's but from other sources. Anyone else's stays.
    fn is_due(self, prefix: &Path) -> bool {
        let is_outdated = |file: Vec<u8>| {
            file.contains_str("cuport's ") && !file.contains_str(build_id().to_be_bytes())
        };
        fs::read(self.path(prefix)).map_or(true, is_outdated)
    }

    fn build(self, prefix: &Path, sources: &Path) -> Result<()> {
        let built = sources.join(self.back_end);
        let mut compile = Command::new(prefix.join("bin/icpx"));
        compile
            .arg(sources.join("plugin.cpp"))
            .args(FLAGS.split_whitespace())
            .arg(format!("-DCUPORT_{}", self.vendor))
            .arg(format!("-Wl,--build-id=0x{:032x}", build_id()))
            .arg(format!("-Wl,-soname,libur_adapter_{}.so.0", self.back_end))
            .arg("-idirafter")
            .arg(prefix.join("include"))
            .arg("-o")
            .arg(&built);
        let output = compile.output().context("cannot run icpx")?;
        ensure!(
            output.status.success(),
            "the {} plug-in does not build; is g++ installed?\n{}",
            self.vendor,
            output.stderr.to_str_lossy()
        );
        // Programs that are running keep the file that they have opened.
        Ok(fs::rename(built, self.path(prefix))?)
    }
}

fn files() -> impl Iterator<Item = (String, rust_embed::EmbeddedFile)> {
    let mut names: Vec<_> = Sources::iter().collect();
    names.sort();
    (names.into_iter()).filter_map(|name| Some((name.to_string(), Sources::get(&name)?)))
}

fn build_id() -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(FLAGS.as_bytes());
    files().for_each(|(_, file)| hasher.update(&file.data));
    hasher.digest128()
}

/// Those that `prefix` needs built.
pub fn due(prefix: &Path) -> Vec<Plugin> {
    let all = Target::ALL.into_iter().filter_map(Plugin::of);
    all.filter(|plugin| plugin.is_due(prefix)).collect()
}

/// Builds with the compiler in `prefix`, against the interface that comes with it.
pub fn build(plugins: &[Plugin], prefix: &Path) -> Result<()> {
    let sources = tempfile::tempdir_in(prefix)?;
    for (name, file) in files() {
        fs::write(sources.path().join(name), file.data)?;
    }
    (plugins.par_iter()).try_for_each(|plugin| plugin.build(prefix, sources.path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_missing_or_an_older_one_of_ours_is_built() {
        let prefix = tempfile::tempdir().unwrap();
        let plugin = Plugin::of(Target::Nvidia).unwrap();
        assert!(plugin.is_due(prefix.path()));
        fs::create_dir(prefix.path().join("lib")).unwrap();
        let is_due = |file: &[u8]| {
            fs::write(plugin.path(prefix.path()), file).unwrap();
            plugin.is_due(prefix.path())
        };
        assert!(!is_due(b"the compiler's own"));
        assert!(is_due(b"cuport's "));
        assert!(!is_due(
            &[b"cuport's ", &build_id().to_be_bytes()[..]].concat()
        ));
    }
}
