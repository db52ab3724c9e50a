//! Builds what is in `plugin/`: the run-time plug-ins for NVIDIA and AMD, and the layer for PoCL.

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

/// A library that programs load to reach one vendor's devices.
#[derive(Clone, Copy)]
pub struct Plugin {
    pub vendor: &'static str,
    /// SYCL's name for the way to them.
    pub back_end: &'static str,
    source: &'static str,
    library: &'static str,
}

impl Plugin {
    const NVIDIA: Plugin = Plugin {
        vendor: "NVIDIA",
        back_end: "cuda",
        source: "plugin.cpp",
        library: "libur_adapter_cuda.so.0",
    };
    const AMD: Plugin = Plugin {
        vendor: "AMD",
        back_end: "hip",
        source: "plugin.cpp",
        library: "libur_adapter_hip.so.0",
    };
    /// OpenCL's loader opens this one, when `OPENCL_LAYERS` names it.
    pub const POCL: Plugin = Plugin {
        vendor: "PoCL",
        back_end: "opencl",
        source: "pocl/layer.cpp",
        library: "libcuport_pocl_layer.so",
    };

    /// The one without which SYCL finds no device of this kind.
    pub fn of(target: Target) -> Option<Plugin> {
        match target {
            Target::Nvidia => Some(Plugin::NVIDIA),
            Target::Amd => Some(Plugin::AMD),
            _ => None,
        }
    }

    /// Where the SYCL runtime in `prefix` looks for it.
    pub fn path(self, prefix: &Path) -> PathBuf {
        prefix.join("lib").join(self.library)
    }

    /// It is missing, or is cuport's but from other sources. Anyone else's stays.
    fn is_due(self, prefix: &Path) -> bool {
        let is_outdated = |file: Vec<u8>| {
            file.contains_str("cuport's ") && !file.contains_str(build_id().to_be_bytes())
        };
        fs::read(self.path(prefix)).map_or(true, is_outdated)
    }

    fn build(self, prefix: &Path, sources: &Path) -> Result<()> {
        let built = sources.join(self.library);
        let mut compile = Command::new(prefix.join("bin/icpx"));
        compile
            .arg(sources.join(self.source))
            .args(FLAGS.split_whitespace())
            .arg(format!("-DCUPORT_{}", self.vendor))
            .arg(format!("-Wl,--build-id=0x{:032x}", build_id()))
            .arg(format!("-Wl,-soname,{}", self.library))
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
    let all = [Plugin::NVIDIA, Plugin::AMD, Plugin::POCL].into_iter();
    all.filter(|plugin| plugin.is_due(prefix)).collect()
}

/// Builds with the compiler in `prefix`, against the interface that comes with it.
pub fn build(plugins: &[Plugin], prefix: &Path) -> Result<()> {
    let sources = tempfile::tempdir_in(prefix)?;
    for (name, file) in files() {
        let path = sources.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(prefix))?;
        fs::write(path, file.data)?;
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
