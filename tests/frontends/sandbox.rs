//! A temporary project, and the programs that run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const CUPORT: &str = env!("CARGO_BIN_EXE_cuport");

/// One construct needs a person: at line 6, column 13, after wide characters and CRLF.
pub const MANUAL: &str = "#include <cuda.h>\r\n\
    __global__ void fill(int* x) { x[threadIdx.x] = 1; }\r\n\
    \r\n\
    void load() {\r\n\
    \x20 cudaDeviceSynchronize();\r\n\
    \x20 /* é😀 */  cuModuleLoad(nullptr, \"a.ptx\");\r\n\
    }\r\n";

/// A file name that means something in HTML, Markdown, URIs and workflow commands.
pub const ODD_NAME: &str = "<img src=x>::a,b%0A `c` [d](e)\n::error::#.cu";

pub struct Sandbox(TempDir);

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn ended(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "{}\n{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}\n{}", self.out, self.err))
    }
}

pub fn run(command: &mut Command) -> Ran {
    let output = command.output();
    let output = output.unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    Ran {
        status: output.status.code().unwrap_or(-1),
        out: String::from_utf8_lossy(&output.stdout).into_owned(),
        err: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A file of this repository.
pub fn source(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The first block of a language in a page of the manual.
pub fn from_manual(page: &str, language: &str) -> String {
    let text = fs::read_to_string(source(page)).unwrap();
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

/// A copy of a folder with a `package.json`, with its packages installed.
pub fn npm_project(folder: &str) -> Sandbox {
    let copy = Sandbox::with(&[]);
    for entry in fs::read_dir(source(folder)).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), copy.root().join(entry.file_name())).unwrap();
        }
    }
    copy.run("npm", &["ci", "--ignore-scripts", "--no-audit"])
        .ended(0);
    copy
}

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(TempDir::with_prefix("cuport é").unwrap());
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    /// A git repository with the files committed on `main`.
    pub fn committed(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::with(files);
        sandbox.git(&["init", "--initial-branch=main"]);
        sandbox.commit();
        sandbox
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// A command that runs here, and finds this build of cuport on PATH.
    pub fn command(&self, program: &str) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let own = Path::new(CUPORT).parent().unwrap().to_owned();
        let folders = std::iter::once(own).chain(std::env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.current_dir(self.root());
        command.env("PATH", std::env::join_paths(folders).unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command.env("GIT_CONFIG_GLOBAL", "/dev/null");
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        run(self.command(program).args(args))
    }

    /// Runs cuport with arguments that are parted by spaces.
    pub fn cuport(&self, args: &str) -> Ran {
        run(self.command(CUPORT).args(args.split(' ')))
    }

    pub fn git(&self, args: &[&str]) {
        self.run("git", args).ended(0);
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=change"]);
    }
}
