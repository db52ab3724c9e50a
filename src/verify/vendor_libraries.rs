//! The vendors' own libraries, which migrated programs open on NVIDIA's and AMD's GPUs.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Target, process, toolchain};

pub struct Library {
    pub package: &'static str,
    /// The start of the version to install, which suits the packaged compilers.
    pub version: &'static str,
    /// The names that the support headers try.
    files: &'static [&'static str],
}

const fn library(
    package: &'static str,
    version: &'static str,
    files: &'static [&'static str],
) -> Library {
    Library {
        package,
        version,
        files,
    }
}

/// From conda-forge.
const NVIDIA: &[Library] = &[
    library("libcublas", "12.9", &["libcublas.so.13", "libcublas.so.12"]),
    library("libcufft", "11.4", &["libcufft.so.12", "libcufft.so.11"]),
    library("libcusparse", "12.5", &["libcusparse.so.12"]),
    library(
        "libcusolver",
        "11.7",
        &["libcusolver.so.12", "libcusolver.so.11"],
    ),
    library("libcurand", "10.3", &["libcurand.so.10"]),
    library("libcudnn", "9", &["libcudnn.so.9", "libcudnn.so.8"]),
    library("nccl", "2", &["libnccl.so.2"]),
];

/// From AMD's repository. They must match the installed ROCm, so cuport only names them.
const AMD: &[Library] = &[
    library("hipblas", "", &["libhipblas.so.3", "libhipblas.so.2"]),
    library("hipblaslt", "", &["libhipblaslt.so.1", "libhipblaslt.so.0"]),
    library("hipfft", "", &["libhipfft.so.0"]),
    library("hipsparse", "", &["libhipsparse.so.4", "libhipsparse.so.1"]),
    library("hipsolver", "", &["libhipsolver.so.1", "libhipsolver.so.0"]),
    library("miopen-hip", "", &["libMIOpen.so.1"]),
    library("rccl", "", &["librccl.so.1"]),
];

/// The libraries for `target`'s devices that a program built in `prefix` would not find.
pub fn missing(target: Target, prefix: &Path) -> Vec<&'static Library> {
    let wanted = match target {
        Target::Nvidia => NVIDIA,
        Target::Amd => AMD,
        _ => return Vec::new(),
    };
    let cached = process::ask(Command::new("/sbin/ldconfig").arg("-p")).unwrap_or_default();
    absent(wanted, &folders(prefix), &cached)
}

fn folders(prefix: &Path) -> Vec<PathBuf> {
    let named = ["CUDA_HOME", "CUDA_PATH", "ROCM_PATH"].map(toolchain::variable);
    let roots = (named.into_iter().flatten().map(PathBuf::from))
        .chain([prefix, "/usr/local/cuda".as_ref(), "/opt/rocm".as_ref()].map(PathBuf::from));
    let searched = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    (roots.flat_map(|root| [root.join("lib64"), root.join("lib")]))
        .chain(std::env::split_paths(&searched))
        .collect()
}

/// `cached` is the loader's list of the system's libraries.
fn absent<'a>(wanted: &'a [Library], folders: &[PathBuf], cached: &str) -> Vec<&'a Library> {
    let is_found = |file: &&str| {
        folders.iter().any(|folder| folder.join(file).exists())
            || cached.split_whitespace().any(|word| word == *file)
    };
    let is_absent = |library: &&Library| !library.files.iter().any(is_found);
    wanted.iter().filter(is_absent).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_of_any_usable_version_is_not_fetched_again() {
        let folder = tempfile::tempdir().unwrap();
        for file in ["libcublas.so.13", "libcufft.so.11", "libcusparse.so.11"] {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        let cached =
            "\tlibnccl.so.2 (libc6,x86-64) => /usr/lib/libnccl.so.2\n\tlibcurand.so.100 (libc6)";
        let absent = absent(NVIDIA, &[folder.path().into()], cached);
        assert_eq!(
            Vec::from_iter(absent.iter().map(|library| library.package)),
            ["libcusparse", "libcusolver", "libcurand", "libcudnn"]
        );
    }
}
