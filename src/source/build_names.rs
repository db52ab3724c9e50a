//! Tells build files by their names.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::Kind;

/// The language of a build file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildSystem {
    Make,
    CMake,
    /// A `compile_commands.json`.
    Database,
    /// A shell script, which may call the compiler itself.
    Script,
    /// `configure.ac`, `Makefile.am` and their kin.
    Autotools,
    Meson,
    /// Text that a build reads or runs, such as a list of sources, options or a generator.
    List,
    /// One that cuport reports but does not migrate, with its name.
    Other(&'static str),
}

impl BuildSystem {
    /// The language of a file that is known to be part of the build, whatever its name.
    pub fn of_text(path: &Path, text: &[u8]) -> BuildSystem {
        static MAKE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?m-u)^ *([\w$%.][^=:\n]*[=:]|-?include |ifn?(eq|def)|define |export )";
            Regex::new(pattern).expect("a valid pattern")
        });
        let first_line = text.lines().next().unwrap_or_default();
        let is_program = path.extension().is_some_and(|it| it == "py" || it == "pl")
            || path.ends_with("pyproject.toml");
        let named = BuildSystem::of(path)
            .filter(|_| path.extension().is_some() || !first_line.ends_with(b"sh"));
        named.unwrap_or(match first_line.starts_with(b"#!") {
            _ if path.extension().is_some_and(|it| it == "m4") => BuildSystem::Autotools,
            true if first_line.contains_str("sh") => BuildSystem::Script,
            false if !is_program && MAKE.is_match(text) => BuildSystem::Make,
            _ => BuildSystem::List,
        })
    }

    pub fn of(path: &Path) -> Option<BuildSystem> {
        use BuildSystem::{Autotools, CMake, Database, Make, Meson, Other, Script};

        let name = path.file_name()?.to_str()?.to_ascii_lowercase();
        let extension = name.rsplit_once('.').map_or("", |(_, last)| last);
        let stem = name.split(['.', '_', '-']).next().unwrap_or_default();
        Some(match (name.as_str(), extension) {
            ("compile_commands.json", _) => Database,
            (_, "cmake") if Kind::of_source(&path.with_extension("")).is_some() => return None,
            ("cmakelists.txt", _) | (_, "cmake") => CMake,
            ("makefile.in" | "configure.ac" | "configure.in", _) | (_, "am") => Autotools,
            ("meson.build", _) => Meson,
            ("build" | "build.bazel", _) | (_, "bzl") => Other("Bazel"),
            ("setup.py", _) => Other("setuptools"),
            ("sconstruct" | "sconscript", _) => Other("SCons"),
            ("xmake.lua", _) => Other("Xmake"),
            ("premake5.lua", _) => Other("Premake"),
            ("build.py" | "make.py" | "compile.py" | "wscript", _) => Other("Python build"),
            ("build.rs", _) => Other("Cargo"),
            ("justfile", _) => Other("just"),
            ("rakefile", _) => Other("Rake"),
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
