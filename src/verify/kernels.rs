//! Compiles exported kernels: OpenCL C with Clang, and GLSL with glslang.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::Serialize;
use tempfile::NamedTempFile;

use super::{process, toolchain};
use crate::export::Language;
use crate::export::manifest::Manifest;

/// What became of one folder that `export` wrote.
#[derive(Debug, Serialize)]
pub struct Compiled {
    pub dir: PathBuf,
    pub target: Language,
    pub compiler: PathBuf,
    pub kernels: Vec<Kernel>,
}

#[derive(Debug, Serialize)]
pub struct Kernel {
    pub file: String,
    /// What the compiler said, if it failed.
    pub error: Option<String>,
}

fn compiler(language: Language, named: Option<&Path>) -> Result<PathBuf> {
    let installed = || which::which(toolchain::folder().ok()?.join("bin/compiler/clang")).ok();
    match (named, language) {
        (Some(name), _) => which::which(name)
            .with_context(|| format!("the compiler {} was not found", name.display())),
        (None, Language::Opencl) => (which::which("clang").ok().or_else(installed)).context(
            "clang was not found; run `cuport toolchain install`, or name one with --compiler",
        ),
        (None, Language::Vulkan) => (which::which("glslangValidator").ok())
            .context("glslangValidator was not found; install glslang, or name it with --compiler"),
    }
}

pub fn compile(
    dir: &Path,
    list: &Manifest,
    named: Option<&Path>,
    limit: Duration,
) -> Result<Compiled> {
    let compiler = compiler(list.target, named)?;
    let flags = match list.target {
        Language::Opencl => {
            "-x cl -cl-std=CL1.2 --target=spir64 -O0 -c -emit-llvm -Werror=implicit-function-declaration -Werror=incompatible-pointer-types"
        }
        Language::Vulkan => "-V --target-env vulkan1.1",
    };
    let one = |file: &String| {
        let (log, output) = (NamedTempFile::new()?, NamedTempFile::new()?);
        let mut command = Command::new(&compiler);
        command.args(flags.split(' ')).arg("-o").arg(output.path());
        command.arg(std::path::absolute(dir.join(file))?);
        let ending = process::run(
            &mut command,
            log.as_file(),
            log.as_file(),
            Instant::now() + limit,
        )?;
        let said = String::from_utf8_lossy(&std::fs::read(log.path())?).into_owned();
        let error = (!ending.is_success()).then(|| format!("{said}The compiler {ending}."));
        Ok(Kernel {
            file: file.clone(),
            error,
        })
    };
    let kernels = list
        .kernels
        .par_iter()
        .map(|it| one(&it.file))
        .collect::<Result<_>>()?;
    Ok(Compiled {
        dir: dir.to_owned(),
        target: list.target,
        compiler,
        kernels,
    })
}
