//! Builds a PyTorch extension with pip and runs its tests, with the `python3` on PATH.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use super::Target;

const PYTHON: &str = "python3";

/// What builds extensions in a migrated tree.
const BUILDER: &str = "cuport/torch_build.py";

/// Where the package is installed, inside the copy.
const SITE: &str = "cuport-build";

pub fn is_in(root: &Path) -> bool {
    root.join(BUILDER).is_file()
}

/// Whether pip can build the folder. If not, its code builds when it is imported.
pub fn is_package(dir: &Path) -> bool {
    dir.join("setup.py").is_file() || dir.join("pyproject.toml").is_file()
}

/// Why this Python can build no extension, or, given a target, why it cannot run tests on that.
pub fn lack(root: &Path, run_on: Option<Target>) -> Option<String> {
    let mut python = Command::new(PYTHON);
    python
        .arg("-B")
        .arg(root.join(BUILDER))
        .args(run_on.map(Target::name));
    match python.output() {
        Ok(output) if output.status.success() => None,
        Ok(output) => {
            let last = output
                .stderr
                .lines()
                .next_back()
                .unwrap_or_default()
                .to_str_lossy();
            Some(last.trim_start_matches("ImportError: ").to_owned())
        }
        Err(error) => Some(format!("cannot run {PYTHON}: {error}")),
    }
}

/// The words of the command that builds the package in the working folder.
pub const INSTALL: &[&str] = &[
    PYTHON,
    "-m",
    "pip",
    "install",
    "--verbose",
    "--no-build-isolation",
    "--no-deps",
    "--no-index",
    "--target",
    SITE,
    ".",
];

/// Runs the tests in the working folder. The installed package comes before its sources.
pub fn tests(arguments: impl Iterator<Item = OsString>) -> Command {
    let mut pytest = Command::new(PYTHON);
    pytest.args(["-m", "pytest", "--import-mode=append", "--ignore", SITE]);
    pytest.args(arguments);
    pytest
}

/// What lets a command in the copy's folder `dir` import the package, and keeps its builds there.
pub fn environment(dir: &Path) -> Vec<(&'static str, OsString)> {
    let paths = [dir.join(SITE), dir.to_owned()];
    vec![
        (
            "PYTHONPATH",
            std::env::join_paths(paths).unwrap_or_default(),
        ),
        ("PYTHONSAFEPATH", "1".into()),
        ("TORCH_EXTENSIONS_DIR", dir.join(SITE).join("loaded").into()),
    ]
}

/// What makes PyTorch, and what it builds on import, take a target.
pub fn settings(target: Target, compiler: &Path) -> Vec<(&'static str, OsString)> {
    let is_gpu = matches!(target, Target::Nvidia | Target::Amd);
    let built_for = if is_gpu { target } else { Target::Cpu };
    let mut settings = vec![
        ("CUPORT_TARGETS", built_for.name().into()),
        ("CUPORT_CXX", compiler.into()),
    ];
    let hidden = ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"].map(|it| (it, OsString::new()));
    settings.extend(hidden.into_iter().filter(|_| !is_gpu));
    settings
}
