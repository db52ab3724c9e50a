//! The output that a migrated program must match: recorded, or from running the original.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::project::{self, Project};
use super::recipe::Cook;
use super::{Invocation, Options, build, inputs, process};

/// In either path, `{dir}` stands for the project's folder and `{name}` for that folder's name.
#[derive(Clone, Debug)]
pub enum Reference {
    Recorded(String),
    Original(String),
}

impl Reference {
    /// The output for `migrated`. The original is built in `folder`.
    pub(super) fn output(
        &self,
        migrated: &Project,
        invocation: &Invocation,
        folder: &Path,
        options: &Options,
    ) -> Result<Vec<u8>> {
        let (Reference::Recorded(pattern) | Reference::Original(pattern)) = self;
        let path = expand(pattern, &migrated.inputs.dir);
        let output = match self {
            Reference::Recorded(_) => recorded(&path)?,
            Reference::Original(_) => original(&path, migrated, invocation, folder, options)?,
        };
        ensure!(
            options.comparison.sees(&output),
            "{} gives no line to compare",
            path.display()
        );
        Ok(output)
    }
}

fn expand(pattern: &str, dir: &Path) -> PathBuf {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let parts = pattern.split("{dir}");
    let parts: Vec<_> = parts.map(|part| part.replace("{name}", &name)).collect();
    parts.join(&dir.to_string_lossy()).into()
}

fn recorded(path: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        !bytes.starts_with(b"\xff\xfe") && !bytes.starts_with(b"\xfe\xff"),
        "{} is in UTF-16; save it as UTF-8",
        path.display()
    );
    Ok(bytes)
}

fn original(
    dir: &Path,
    migrated: &Project,
    invocation: &Invocation,
    folder: &Path,
    options: &Options,
) -> Result<Vec<u8>> {
    let dir = project::folder(dir)?;
    let nvcc = which::which("nvcc").ok();
    let nvcc = nvcc.context("--against needs nvcc on PATH; record the output and use --expect")?;
    let gpus = process::ask(Command::new("nvidia-smi").arg("-L")).unwrap_or_default();
    ensure!(
        gpus.contains("GPU"),
        "--against needs an NVIDIA GPU, and `nvidia-smi -L` lists none; \
         record the output and use --expect"
    );

    let below = migrated.inputs.dir.strip_prefix(&migrated.inputs.root)?;
    let root = dir.ancestors().nth(below.iter().count());
    let root = root.filter(|_| dir.ends_with(below)).unwrap_or(&dir);
    let mut extra = invocation.paths(root, &dir);
    extra.extend(
        options
            .include_dirs
            .iter()
            .filter(|path| path.starts_with(root))
            .cloned(),
    );
    let mut project = Project::open(root, &dir, options.system, &extra, &options.build_dir)?;
    project
        .inputs
        .shield
        .read_only
        .insert(migrated.inputs.root.clone());
    let cook = Cook {
        project: &project,
        tree: &build::tree(folder),
        options,
    };
    let compiler = (&nvcc, inputs::stamp(&nvcc));
    let built = build::build(&project, cook.original(&nvcc)?, compiler, folder, options)?;
    ensure!(
        built.failure.is_none(),
        "the original does not build; see {}",
        built.log.display()
    );
    let outcome = invocation.run(&project, &built, &[], "original")?;
    ensure!(
        outcome.ending.is_success(),
        "the original {}",
        outcome.ending
    );
    Ok(outcome.stdout)
}
