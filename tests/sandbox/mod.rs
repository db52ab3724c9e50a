//! A temporary folder to run cuport and git in. Projects go in `in/`, and are migrated to `out/`.

#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::{BString, ByteSlice};
use serde_json::Value;
use tempfile::TempDir;

pub const CUPORT: &str = env!("CARGO_BIN_EXE_cuport");

pub const KERNEL: &str = "\
// First line.

__global__ void fill(int* x) {
  x[threadIdx.x] = 1;
}

// Middle.

void run(int* x) {
  fill<<<1, 32>>>(x);
}

// Last line.
";

pub const HEADER: &str = "#pragma once\n__device__ inline int lane() { return threadIdx.x; }\n";

/// Has an error at line 2, column 3.
pub const UNKNOWN: &str = "void run() {\n  cudaNoSuchCall();\n}\n";

pub struct Sandbox {
    _folder: TempDir,
    pub top: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: BString,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output();
        let output = output.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
        Run {
            code: output.status.code(),
            stdout: output.stdout.into(),
            stderr: output.stderr.to_str_lossy().into_owned(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    pub fn text(&self) -> String {
        self.stdout.to_string()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let json = serde_json::from_slice(&self.stdout);
        json.unwrap_or_else(|error| panic!("{error}: {}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in: {}",
            self.stderr
        );
        self
    }
}

/// A file as git sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    File { text: BString, runs: bool },
    Link(PathBuf),
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Sandbox {
        let folder = TempDir::with_prefix("cuport-é").unwrap();
        let sandbox = Sandbox {
            top: dunce::canonicalize(folder.path()).unwrap(),
            _folder: folder,
        };
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// A git repository with the files committed on `main`.
    pub fn committed(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new(files);
        sandbox.commit("");
        sandbox
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.top.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> BString {
        match fs::read(self.path(path)) {
            Ok(text) => text.into(),
            Err(error) => panic!("{path}: {error}"),
        }
    }

    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        self.read(path).to_string()
    }

    #[track_caller]
    pub fn holds(&self, path: &str, text: impl AsRef<[u8]>) -> bool {
        self.read(path).contains_str(text)
    }

    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        assert!(self.holds(path, old), "no {old:?} in {path}");
        self.write(path, self.read(path).replace(old, new));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// A command that runs in `folder`, and finds this build of cuport on PATH.
    pub fn command(&self, program: &str, folder: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let own = Path::new(CUPORT).parent().unwrap().to_owned();
        let folders = std::iter::once(own).chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command
            .current_dir(self.path(folder))
            .env("PATH", std::env::join_paths(folders).unwrap())
            .env("GIT_CONFIG_GLOBAL", self.path("no-git-settings"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("CLICOLOR_FORCE");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Run {
        Run::of(self.command(program, "").args(args))
    }

    /// Runs cuport with the words of `line`.
    pub fn cuport(&self, line: &str) -> Run {
        Run::of(self.command(CUPORT, "").args(shlex::split(line).unwrap()))
    }

    pub fn migrate(&self) -> Run {
        self.cuport("migrate in -o out")
    }

    /// Runs `script` in a shell, where `$0` is cuport.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        Run::of(self.command("sh", "").args(["-c", script, CUPORT]))
    }

    #[track_caller]
    pub fn git(&self, folder: &str, line: &str) {
        Run::of(self.command("git", folder).args(line.split(' '))).exits(0);
    }

    pub fn commit(&self, folder: &str) {
        for line in [
            "init -q --initial-branch=main",
            "add -A",
            "commit -qm input",
        ] {
            self.git(folder, line);
        }
    }

    /// The files under `folder`, without git's and cuport's state.
    pub fn tree(&self, folder: &str) -> BTreeMap<PathBuf, Node> {
        let walk = ignore::WalkBuilder::new(self.path(folder))
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".cuport")
            .build();
        let node = |entry: ignore::DirEntry| {
            let node = match fs::read_link(entry.path()) {
                Ok(target) => Node::Link(target),
                Err(_) => Node::File {
                    text: fs::read(entry.path()).ok()?.into(),
                    runs: runs(entry.path()),
                },
            };
            Some((
                entry
                    .path()
                    .strip_prefix(self.path(folder))
                    .ok()?
                    .to_owned(),
                node,
            ))
        };
        walk.map(Result::unwrap).filter_map(node).collect()
    }

    /// The paths under `folder`, without the support headers.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let paths = self
            .tree(folder)
            .into_keys()
            .filter(|path| !path.starts_with("cuport"));
        paths
            .map(|path| path.to_string_lossy().replace('\\', "/"))
            .collect()
    }

    /// Migrates `in` to `out`, then patches `in`, and asserts that the two are the same.
    #[track_caller]
    pub fn migrate_and_patch(&self) -> Run {
        let before = self.tree("in");
        let migrated = self.migrate();
        assert!(matches!(migrated.code, Some(0 | 1)), "{}", migrated.stderr);
        let diff = self.cuport("diff in");
        assert_eq!(diff.code, migrated.code, "{}", diff.stderr);
        assert_eq!(self.tree("in"), before, "the input was changed");
        self.write("patch", diff.stdout);
        self.git("in", "apply --allow-empty ../patch");
        assert_eq!(self.tree("in"), self.tree("out"));
        migrated
    }
}

#[cfg(unix)]
fn runs(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).unwrap().permissions().mode() & 0o100 != 0
}

#[cfg(not(unix))]
fn runs(_: &Path) -> bool {
    false
}
