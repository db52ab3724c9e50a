//! Tells build files by their names.

use std::path::Path;

/// The language of a build file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildSystem {
    Make,
    CMake,
    /// A `compile_commands.json`.
    Database,
    /// A shell script, which may call the compiler itself.
    Script,
    /// One that cuport reports but does not migrate, with its name.
    Other(&'static str),
}

impl BuildSystem {
    pub fn of(path: &Path) -> Option<BuildSystem> {
        use BuildSystem::{CMake, Database, Make, Other, Script};

        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, last)| last);
        let stem = name.split(['.', '_', '-']).next().unwrap_or_default();
        Some(match (name.as_str(), extension) {
            ("compile_commands.json", _) => Database,
            ("cmakelists.txt", _) | (_, "cmake") => CMake,
            ("makefile.am" | "makefile.in" | "configure.ac", _) => Other("Autotools"),
            ("meson.build", _) => Other("Meson"),
            ("build" | "build.bazel", _) | (_, "bzl") => Other("Bazel"),
            ("setup.py", _) => Other("setuptools"),
            ("sconstruct" | "sconscript", _) => Other("SCons"),
            ("xmake.lua", _) => Other("Xmake"),
            ("premake5.lua", _) => Other("Premake"),
            (_, "vcxproj") => Other("MSBuild"),
            (_, "pro") => Other("qmake"),
            (_, "sh" | "bash" | "sbatch" | "slurm" | "bat") => Script,
            (_, "mk" | "mak" | "make" | "makefile") => Make,
            _ if NOT_MAKE.contains(&extension) => return None,
            ("make_targets" | "make_rules" | "make_config" | "makedefs" | "makerules", _) => Make,
            _ if matches!(stem, "makefile" | "gnumakefile") || name.starts_with("make.") => Make,
            _ => return None,
        })
    }
}

/// What `make.c` or `Makefile.orig` is, in spite of its start.
const NOT_MAKE: &[&str] = &[
    "c", "cc", "cpp", "cxx", "cu", "cuh", "h", "hh", "hpp", "hxx", "hip", "o", "py", "pl", "m",
    "md", "txt", "rst", "html", "log", "out", "exe", "json", "yml", "yaml", "orig", "bak", "swp",
];

/// Whether cuport reads the file as part of the build.
pub fn is_build_file(path: &Path) -> bool {
    BuildSystem::of(path).is_some()
}
