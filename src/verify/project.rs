//! One folder to verify: its root, its files and how it is built.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use serde::Serialize;

use super::inputs::Inputs;
use super::{extension, scan};
use crate::source::{Kind, Target as Language};

/// How a project is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Make,
    CMake,
    Meson,
    Autotools,
    /// The one that [`build_script`] finds.
    Script,
    /// A PyTorch extension.
    Pip,
    /// All of the folder's sources, as one program.
    Sources,
}

pub struct Project {
    pub inputs: Inputs,
    pub system: System,
    /// The folder that CMake configures: the project's, or the one above it that adds it.
    pub cmake_top: PathBuf,
}

/// The top of the migrated tree that holds `dir`, or else `dir`.
pub fn root_of(dir: &Path) -> &Path {
    dir.ancestors().find(|up| is_root(up)).unwrap_or(dir)
}

fn is_root(folder: &Path) -> bool {
    let marks = [".cuport", "cuport/base.hpp", "cuport/sycl.mk"];
    let more = ["cuport/sycl.cmake", "cuport/hip.mk", "cuport/hip.cmake"];
    (marks.iter().chain(&more)).any(|mark| folder.join(mark).exists())
}

/// The folder's script that calls nvcc, or cuport's driver by that name.
pub fn build_script(dir: &Path) -> Option<&'static str> {
    let calls = |name: &&str| fs::read(dir.join(name)).is_ok_and(|text| text.contains_str("nvcc"));
    ["build.sh", "compile.sh", "make.sh", "build", "compile"]
        .into_iter()
        .find(calls)
}

/// An existing folder's path, without links.
pub fn folder(path: &Path) -> Result<PathBuf> {
    let open = || fs::read_dir(path).and_then(|_| fs::canonicalize(path));
    open().with_context(|| format!("cannot open the folder {}", path.display()))
}

impl Project {
    /// Reads the project in `dir`. `extra` is what the command line adds to its inputs.
    pub fn open(
        root: &Path,
        dir: &Path,
        system: Option<System>,
        extra: &[PathBuf],
        skip: &Path,
    ) -> Result<Project> {
        let mut within_root = dir.ancestors().take_while(|up| up.starts_with(root));
        let cmake_top = within_root.find(|up| declares_cmake_project(up));
        let has = |name: &str| dir.join(name).is_file();
        let has_makefile = ["GNUmakefile", "makefile", "Makefile"].into_iter().any(has);
        let system = system.unwrap_or(match (has("CMakeLists.txt"), has_makefile) {
            _ if extension::is_in(root) && extension::is_package(dir) => System::Pip,
            (true, _) if cmake_top == Some(dir) => System::CMake,
            (_, true) => System::Make,
            (true, false) => System::CMake,
            _ if has("meson.build") => System::Meson,
            _ if has("configure.ac") => System::Autotools,
            _ if build_script(dir).is_some() => System::Script,
            _ if extension::is_in(root) => System::Pip,
            _ => System::Sources,
        });
        let cmake_top = cmake_top.filter(|_| system == System::CMake).unwrap_or(dir);
        let mut extra = extra.to_vec();
        if cmake_top != dir {
            let above = dir.ancestors().take_while(|up| up.starts_with(cmake_top));
            extra.extend(above.map(|up| up.join("CMakeLists.txt")));
        }
        Ok(Project {
            inputs: Inputs::collect(root, dir, &extra, skip)?,
            system,
            cmake_top: cmake_top.to_owned(),
        })
    }

    /// The language that its files show, for a project without a record of its migration.
    pub fn language(&self) -> Language {
        let used = self.inputs.used();
        let is_hip = |path: &&Path| {
            path.extension() == Some("hip".as_ref())
                || path.ends_with("cuport/hip.mk")
                || path.ends_with("cuport/hip.cmake")
        };
        let is_sycl = self.includes("sycl/sycl.hpp");
        if !is_sycl && (used.keys().any(is_hip) || self.includes("hip/hip_runtime.h")) {
            Language::Hip
        } else {
            Language::Sycl
        }
    }

    /// Whether cuport has written its tree.
    pub fn is_migrated(&self) -> bool {
        is_root(&self.inputs.root)
    }

    /// Whether any of its files, or of those that they include, includes `header`.
    pub fn includes(&self, header: &str) -> bool {
        let used = self.inputs.used();
        used.values()
            .any(|scan| scan.names.contains(Path::new(header)))
    }

    /// The folder's sources of some kinds, without those that another source includes.
    pub fn sources(&self, kinds: &[Kind]) -> Vec<&Path> {
        let own = || {
            let files = self.inputs.files();
            files.filter(|(path, _)| path.starts_with(&self.inputs.dir))
        };
        let code = own().filter(|(path, _)| scan::source_kind(path).is_some());
        let included: Vec<_> = code
            .flat_map(|(_, scan)| &scan.names)
            .filter(|name| scan::source_kind(name).is_some_and(|kind| kind != Kind::Header))
            .map(|name| scan::tail(name))
            .collect();
        own()
            .map(|(path, _)| path)
            .filter(|path| scan::source_kind(path).is_some_and(|kind| kinds.contains(&kind)))
            .filter(|path| !included.iter().any(|name| path.ends_with(name)))
            .collect()
    }
}

fn declares_cmake_project(folder: &Path) -> bool {
    let text = fs::read(folder.join("CMakeLists.txt")).unwrap_or_default();
    let declares = |line: &[u8]| {
        let command = line.split_once_str("(").map(|(name, _)| name.trim());
        command.is_some_and(|name| name.eq_ignore_ascii_case(b"project"))
    };
    text.lines().any(declares)
}
