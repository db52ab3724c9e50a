//! Installs the compilers and libraries into the per-user folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Target, Toolchain, plugin, vendor_libraries};
use crate::source::Target as Language;

/// From conda-forge, each with the start of its version.
const COMPILERS: &[Package] = &[
    ("dpcpp_linux-64", "2025.3.2"),
    ("intel-opencl-rt", "2025.3.2"),
    ("llvm-openmp", "23"),
    ("rocm-device-libs", "6.4.3"),
    ("cuda-nvcc-tools", "12.9"),
    ("cuda-nvvm-impl", "12.9"),
    ("cuda-cudart-dev", "12.9"),
    ("cuda-nvcc-impl", "12.9"),
];

/// From PyPI, where Intel publishes them.
const LIBRARIES: &[Package] = &[
    ("onedpl-devel", "2022.10.0"),
    ("mkl", "2025.3.1"),
    ("mkl-include", "2025.3.1"),
    ("onemkl-sycl-include", "2025.3.1"),
    ("onemkl-sycl-blas", "2025.3.1"),
    ("onemkl-sycl-dft", "2025.3.1"),
    ("onemkl-sycl-rng", "2025.3.1"),
    ("onemkl-sycl-lapack", "2025.3.1"),
    ("onemkl-sycl-sparse", "2025.3.1"),
    ("onednn", "2025.3.0"),
    ("onednn-devel", "2025.3.0"),
];

/// It has a prefix of its own, so that programs meet it only when asked to.
const POCL: &[Package] = &[("pocl-cpu", "7.1")];

/// From PyPI, in a prefix of their own: the emulator, and the runtime that it builds on.
const FPGA: &[Package] = &[
    ("intel-opencl-fpga-emu-rt", "2025.0.5"),
    ("intel-opencl-rt", "2025.0.5"),
];

/// Names the emulator to the OpenCL loader. The package's own file has a path of its maker's.
pub const FPGA_ENTRY: &str = "fpga/emulator.icd";

/// What to install beside the compilers.
#[derive(Clone, Copy, Debug)]
pub struct Extras {
    pub libraries: bool,
    pub pocl: bool,
    pub fpga: bool,
}

const GET_MICROMAMBA: &str = "micromamba is not on PATH. It is a single program: see \
https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html, or run \
`\"${SHELL}\" <(curl -L micro.mamba.pm/install.sh)`";

/// A name and a version.
type Package = (&'static str, &'static str);

/// Installs what `folder` lacks. `say` is told of each download before it starts.
pub fn install(folder: &Path, extras: Extras, say: &dyn Fn(String)) -> Result<()> {
    download(folder, extras, say)?;
    expose_openmp(folder)?;
    if !plugin::due(folder).is_empty() {
        let _lock = lock(folder)?;
        say("Building the run-time plug-ins for NVIDIA, AMD and PoCL".into());
        plugin::build(&plugin::due(folder), folder)?;
    }
    if extras.libraries {
        add_vendor_libraries(folder, say)?;
    }
    Ok(())
}

/// Only for the GPUs that are here, which the plug-ins find.
fn add_vendor_libraries(folder: &Path, say: &dyn Fn(String)) -> Result<()> {
    let toolchain = Toolchain::find(Language::Sycl, Some(&folder.join("bin/icpx")))?;
    let missing = |target| -> Vec<Package> {
        let libraries = vendor_libraries::missing(target, folder).into_iter();
        let libraries = libraries.filter(|_| toolchain.device(target).is_ok());
        libraries.map(|it| (it.package, it.version)).collect()
    };
    if let nvidia @ [_, ..] = &missing(Target::Nvidia)[..] {
        let micromamba = which::which("micromamba").ok().context(GET_MICROMAMBA)?;
        let _lock = lock(folder)?;
        say(format!(
            "Downloading from conda-forge, for the NVIDIA GPU (up to 4 GB on disk): {}",
            specs(nvidia, " ").join(", ")
        ));
        conda(
            &micromamba,
            folder,
            &specs(&[COMPILERS, nvidia].concat(), "="),
        )?;
    }
    if let amd @ [_, ..] = &missing(Target::Amd)[..] {
        say(format!(
            "For the AMD GPU, install these from where your ROCm came from: {}",
            specs(amd, "").join(", ")
        ));
    }
    Ok(())
}

fn download(folder: &Path, extras: Extras, say: &dyn Fn(String)) -> Result<()> {
    let pocl = folder.join("pocl");
    let lacks_pocl = || extras.pocl && !missing_from_conda(POCL, &pocl).is_empty();
    let lacks_libraries = || extras.libraries && !missing_libraries(folder).is_empty();
    let lacks_fpga = || extras.fpga && !folder.join(FPGA_ENTRY).exists();
    let lacks_extras = lacks_libraries() || lacks_pocl() || lacks_fpga();
    if missing_from_conda(COMPILERS, folder).is_empty() && !lacks_extras {
        return Ok(());
    }
    ensure!(
        cfg!(all(target_os = "linux", target_arch = "x86_64")),
        "the packaged compilers are for x86-64 Linux; name another with --compiler"
    );
    let micromamba = which::which("micromamba").ok().context(GET_MICROMAMBA)?;
    let _lock = lock(folder)?;

    let compilers = missing_from_conda(COMPILERS, folder);
    if !compilers.is_empty() {
        say(format!(
            "Downloading from conda-forge, with their dependencies (4 GB on disk): {}",
            specs(&compilers, " ").join(", ")
        ));
        // All of them, so that the solver changes none that is there.
        conda(&micromamba, folder, &specs(COMPILERS, "="))?;
    }
    if lacks_pocl() {
        say(format!(
            "Downloading from conda-forge, with its dependencies: {}",
            specs(POCL, " ").concat()
        ));
        conda(&micromamba, &pocl, &specs(POCL, "="))?;
    }
    if lacks_libraries() {
        let missing = missing_libraries(folder);
        say(format!(
            "Downloading from PyPI (1 GB on disk), with a temporary pip from conda-forge: {}",
            specs(&missing, " ").join(", ")
        ));
        pip(&micromamba, folder, &missing)?;
    }
    if lacks_fpga() {
        say(format!(
            "Downloading from PyPI (0.8 GB on disk), with a temporary pip from conda-forge: {}",
            specs(FPGA, " ").join(", ")
        ));
        let prefix = folder.join("fpga");
        pip(&micromamba, &prefix, FPGA)?;
        let library = prefix.join("lib/libintelocl_emu.so").into_os_string();
        fs::write(folder.join(FPGA_ENTRY), library.as_encoded_bytes())?;
    }
    Ok(())
}

fn pip(micromamba: &Path, prefix: &Path, packages: &[Package]) -> Result<()> {
    fs::create_dir_all(prefix)?;
    let scratch = tempfile::tempdir_in(prefix)?;
    let python = scratch.path().join("python");
    conda(micromamba, &python, &["python=3.12".into(), "pip".into()])?;
    let mut pip = Command::new(python.join("bin/python"));
    pip.args(["-m", "pip", "install", "--no-deps", "--ignore-installed"])
        .args(["--root-user-action=ignore", "--disable-pip-version-check"])
        .arg("--prefix")
        .arg(prefix)
        .args(specs(packages, "=="));
    finish(&mut pip, "pip")
}

/// icpx does not search the folder in which conda puts OpenMP's header.
fn expose_openmp(folder: &Path) -> Result<()> {
    let searched = folder.join("opt/compiler/include/omp.h");
    if !searched.exists() {
        fs::copy(folder.join("include/omp.h"), &searched)
            .with_context(|| format!("cannot write {}", searched.display()))?;
    }
    Ok(())
}

fn conda(micromamba: &Path, prefix: &Path, specs: &[String]) -> Result<()> {
    let exists = prefix.join("conda-meta").is_dir();
    let mut command = Command::new(micromamba);
    command
        .arg(if exists { "install" } else { "create" })
        .args(["--yes", "--channel", "conda-forge", "--override-channels"])
        .arg("--prefix")
        .arg(prefix)
        .args(specs);
    finish(&mut command, "micromamba")
}

fn finish(command: &mut Command, name: &str) -> Result<()> {
    let status = (command.stdout(std::io::stderr()).status())
        .with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Test programs and CI jobs ask for the toolchain at the same time.
fn lock(folder: &Path) -> Result<File> {
    let mut path = OsString::from(folder);
    path.push(".lock");
    let create = || {
        fs::create_dir_all(folder.parent().unwrap_or(folder))?;
        let file = File::create(&path)?;
        file.lock().map(|()| file)
    };
    create().with_context(|| format!("cannot install in {}", folder.display()))
}

fn specs(packages: &[Package], separator: &str) -> Vec<String> {
    let spec = |(name, version): &Package| format!("{name}{separator}{version}");
    packages.iter().map(spec).collect()
}

fn missing_from_conda(packages: &[Package], folder: &Path) -> Vec<Package> {
    let records = entries(&folder.join("conda-meta"));
    missing(packages, &records, str::to_owned)
}

fn missing_libraries(folder: &Path) -> Vec<Package> {
    let pythons = entries(&folder.join("lib"));
    let sites = pythons.iter().map(|python| python.join("site-packages"));
    let records: Vec<_> = sites.flat_map(|site| entries(&site)).collect();
    missing(LIBRARIES, &records, |name| name.replace('-', "_"))
}

/// Both installers leave a record whose name starts with the package's name and version.
fn missing(packages: &[Package], records: &[PathBuf], spell: fn(&str) -> String) -> Vec<Package> {
    let is_missing = |&(name, version): &Package| {
        let start = format!("{}-{version}", spell(name));
        let mut names = records.iter().filter_map(|record| record.file_name());
        !names.any(|name| name.to_string_lossy().starts_with(&start))
    };
    packages.iter().copied().filter(is_missing).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}
