//! PyTorch extensions: what becomes of their files, and that they run with the real PyTorch.
#![cfg(target_os = "linux")]

mod builds;
mod devices;
mod real;
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod sources;

use sandbox::{KERNEL, Sandbox};

const SETUP: &str = "\
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(ext_modules=[CUDAExtension('k', ['k.cu'])], cmdclass={'build_ext': BuildExtension})
";

/// An extension with some more files, or others in place of its own, after its migration.
struct Migrated {
    sandbox: Sandbox,
    /// Each as `file:line severity[code]`.
    findings: Vec<String>,
}

fn migrate(files: &[(&str, &str)]) -> Migrated {
    let sandbox = Sandbox::new(&[("in/setup.py", SETUP), ("in/k.cu", KERNEL)]);
    for (path, text) in files {
        sandbox.write(format!("in/{path}"), text);
    }
    let findings = findings(&sandbox);
    assert!(matches!(sandbox.migrate().code, Some(0 | 1)));
    Migrated { sandbox, findings }
}

fn findings(sandbox: &Sandbox) -> Vec<String> {
    let line = regex::Regex::new(r"(?m)^in/(\S+:\d+):\d+: (\w+\[[\w-]+\])").unwrap();
    let run = sandbox.cuport("check in --format concise");
    let text = run.text() + &run.stderr;
    let found = line.captures_iter(&text);
    found.map(|it| format!("{} {}", &it[1], &it[2])).collect()
}

impl Migrated {
    #[track_caller]
    fn has(&self, path: &str, parts: &[&str]) {
        let text = self.sandbox.text(&format!("out/{path}"));
        for part in parts {
            assert!(text.contains(part), "no {part:?} in:\n{text}");
        }
    }

    #[track_caller]
    fn finds(&self, expected: &[&str]) {
        assert_eq!(self.findings, expected);
    }
}
