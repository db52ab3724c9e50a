//! Runs a built program.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use path_clean::PathClean;

use super::build::{self, Build};
use super::extension;
use super::inputs::inside;
use super::process::{self, Ending};
use super::project::{Project, System};

/// What to run, and for how long.
#[derive(Clone, Debug)]
pub struct Invocation {
    /// Picks one of several programs by its name, or by the end of its path.
    pub program: Option<PathBuf>,
    pub args: Vec<OsString>,
    /// A shell command to run in place of the program.
    pub command: Option<String>,
    pub timeout: Duration,
}

pub struct Outcome {
    pub ending: Ending,
    pub time: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Invocation {
    /// The files and folders that its words name from the project's folder `dir`.
    pub fn paths(&self, root: &Path, dir: &Path) -> Vec<PathBuf> {
        let line = self
            .command
            .as_deref()
            .and_then(shlex::split)
            .unwrap_or_default();
        let words = self
            .args
            .iter()
            .map(|word| word.to_string_lossy().into_owned())
            .chain(line);
        let named = words.filter_map(|word| {
            let word = Path::new(word.rsplit(['=', '<', '>']).next()?);
            let path = dir.join(word).clean();
            let is_in_reach = path.starts_with(root) || (word.is_relative() && path.is_file());
            is_in_reach.then_some(path)
        });
        named.collect()
    }

    /// Runs what `build` made. Its output stays beside the build's log, under `name`.
    pub fn run(
        &self,
        project: &Project,
        build: &Build,
        environment: &[(&str, OsString)],
        name: &str,
    ) -> Result<Outcome> {
        let program = self.program(build, &inside(&build.tree, &project.inputs.dir));
        let folder = build::working_folder(project, build, program.as_deref().ok())?;
        let in_copy = |word: &OsString| match Path::new(word).starts_with(&project.inputs.root) {
            true => inside(&build.tree, word.as_ref()).into(),
            false => word.clone(),
        };
        let mut command = match &self.command {
            Some(line) => {
                let mut shell = Command::new("sh");
                shell.args(["-c", line]);
                shell.envs(program.iter().map(|path| ("CUPORT_PROGRAM", path)));
                shell
            }
            None if project.system == System::Pip => {
                extension::tests(self.args.iter().map(in_copy))
            }
            None => {
                let mut command = Command::new(program?);
                command.args(self.args.iter().map(in_copy));
                command
            }
        };
        command.current_dir(&folder).env("PWD", &folder);
        if project.system == System::Pip {
            command.envs(extension::environment(&folder));
        }
        command.envs(environment.iter().cloned());
        project.inputs.shield.cover(&mut command);

        let path = |stream: &str| build.log.with_file_name(format!("{name}.{stream}"));
        let (out, err) = (File::create(path("stdout"))?, File::create(path("stderr"))?);
        let start = Instant::now();
        let ending = process::run(&mut command, &out, &err, start + self.timeout)?;
        Ok(Outcome {
            ending,
            time: start.elapsed(),
            stdout: fs::read(path("stdout"))?,
            stderr: fs::read(path("stderr"))?,
        })
    }

    fn program(&self, build: &Build, dir: &Path) -> Result<PathBuf> {
        let wanted = self.program.as_deref().map(super::scan::tail);
        let is_wanted = |path: &&PathBuf| wanted.iter().all(|name| path.ends_with(name));
        let mut found: Vec<_> = build.programs.iter().filter(is_wanted).collect();
        // Builds often copy their program to a `bin` folder.
        found.sort_by_key(|path| !path.starts_with(dir));
        if let [first, others @ ..] = &found[..]
            && (others.iter()).all(|other| fs::read(other).ok() == fs::read(first).ok())
        {
            return Ok(first.to_path_buf());
        }
        let names = build.programs.iter().filter_map(|path| path.file_name());
        let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
        if names.is_empty() {
            bail!("the build made no program; say what to run with --command");
        }
        bail!(
            "the build made {}; choose one with --program",
            names.join(", ")
        )
    }
}
