//! The output that a migrated program must match: recorded, or from running the original.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::origin::Origin;
use super::project::{self, Project};
use super::recipe::Cook;
use super::run::Outcome;
use super::{Comparison, Invocation, Options, build, inputs, process};

/// In either path, `{dir}` stands for the project's folder and `{name}` for that folder's name.
#[derive(Clone, Debug)]
pub enum Reference {
    Recorded(String),
    Original(String),
    /// The original that the migration's record names, where this machine can run it.
    WhereAtHand,
}

pub struct Expected {
    pub output: Vec<u8>,
    pub comparison: Comparison,
    /// Otherwise the user has not said which lines to leave out, such as those that name the device.
    pub is_asked_for: bool,
}

/// What the original is built and run with.
pub struct Trial<'a> {
    pub migrated: &'a Project,
    pub origin: Option<&'a Origin>,
    pub invocation: &'a Invocation,
    pub folder: PathBuf,
    pub options: &'a Options,
}

impl Trial<'_> {
    /// A comparison that nobody asked for fails nothing: `notes` get the reason.
    pub fn expected(&self, notes: &mut Vec<String>) -> Result<Option<Expected>> {
        let path = |pattern| expand(pattern, &self.migrated.inputs.dir);
        let (pattern, output) = match &self.options.reference {
            None => return Ok(None),
            Some(Reference::Recorded(file)) => (file, recorded(&path(file))?),
            Some(Reference::Original(dir)) => (dir, self.original(&path(dir), &nvcc()?)?()?),
            Some(Reference::WhereAtHand) => {
                return Ok(self.unasked().unwrap_or_else(|error| {
                    notes.push(format!("not compared with the original: {error:#}"));
                    None
                }));
            }
        };
        let comparison = self.options.comparison.clone();
        ensure!(
            comparison.sees(&output),
            "{} gives no line to compare",
            path(pattern).display()
        );
        Ok(Some(Expected {
            output,
            comparison,
            is_asked_for: true,
        }))
    }

    fn unasked(&self) -> Result<Option<Expected>> {
        let dir = (self.origin).and_then(|it| it.original_folder(&self.migrated.inputs.dir));
        let Some((dir, nvcc)) = dir.and_then(|dir| Some((dir, nvcc().ok()?))) else {
            return Ok(None);
        };
        let run = self.original(&dir, &nvcc)?;
        let (output, again) = (run()?, run()?);
        let comparison = self.options.comparison.allowing_for(&output, &again);
        let comparison = comparison.context("it prints other words in each run")?;
        ensure!(comparison.sees(&output), "it prints nothing");
        Ok(Some(Expected {
            output,
            comparison,
            is_asked_for: false,
        }))
    }

    /// Builds the original, and gives a function that runs it.
    fn original(&self, dir: &Path, nvcc: &Path) -> Result<impl Fn() -> Result<Vec<u8>>> {
        let Trial {
            migrated,
            folder,
            options,
            ..
        } = self;
        let dir = project::folder(dir)?;
        let below = migrated.inputs.dir.strip_prefix(&migrated.inputs.root)?;
        let root = dir.ancestors().nth(below.iter().count());
        let root = root.filter(|_| dir.ends_with(below)).unwrap_or(&dir);
        let mut extra = self.invocation.paths(root, &dir);
        let include_dirs = options.include_dirs.iter();
        extra.extend(include_dirs.filter(|path| path.starts_with(root)).cloned());
        let mut project = Project::open(root, &dir, options.system, &extra, &options.build_dir)?;
        let read_only = &mut project.inputs.shield.read_only;
        read_only.insert(migrated.inputs.root.clone());
        let cook = Cook {
            project: &project,
            tree: &build::tree(folder),
            options,
        };
        let compiler = (nvcc, inputs::stamp(nvcc));
        let built = build::build(&project, cook.original(nvcc)?, compiler, folder, options)?;
        ensure!(
            built.failure.is_none(),
            "the original does not build; see {}",
            built.log.display()
        );
        Ok(move || {
            let Outcome { ending, stdout, .. } =
                self.invocation.run(&project, &built, &[], "original")?;
            ensure!(ending.is_success(), "the original {ending}");
            Ok(stdout)
        })
    }
}

/// NVIDIA's compiler, if there is a GPU for what it builds.
fn nvcc() -> Result<PathBuf> {
    let nvcc = which::which("nvcc").ok();
    let nvcc = nvcc.context("--against needs nvcc on PATH; record the output and use --expect")?;
    let gpus = process::ask(Command::new("nvidia-smi").arg("-L")).unwrap_or_default();
    ensure!(
        gpus.contains("GPU"),
        "--against needs an NVIDIA GPU, and `nvidia-smi -L` lists none; \
         record the output and use --expect"
    );
    Ok(nvcc)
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
