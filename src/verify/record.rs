//! Runs a CUDA project's build with a stand-in for nvcc, and writes down what it was asked to compile.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::project::{self, Project, System};
use super::recipe::Cook;
use super::{Options, build};
use crate::source::Kind;

/// Each call leaves a file: its folder and its arguments, with a NUL after each.
const STAND_IN: &str = r#"#!/bin/sh
case " $* " in *" --version "* | *" -V "*) exec echo "Cuda compilation tools, release 13.0, V13.0.0" ;; esac
printf '%s\0' "$PWD" nvcc $NVCC_PREPEND_FLAGS "$@" $NVCC_APPEND_FLAGS >"$(mktemp "${0%/*}/../calls/XXXXXXXX")"
for word; do
  [ "$last" != -o ] || { : >"$word"; exit; }
  last=$word
done
for word; do
  case $word in -*) ;; *.cu | *.cpp | *.cc | *.c) name=${word##*/} && : >"${name%.*}.o" ;; esac
done
"#;

/// The entries of a `compile_commands.json` for the project in `dir`, which is built in a copy.
pub fn record(dir: &Path, options: &Options) -> Result<Vec<Value>> {
    let dir = project::folder(dir)?;
    let root = options.root.as_deref().unwrap_or(&dir);
    let project = Project::open(
        root,
        &dir,
        options.system,
        &options.include_dirs,
        &options.build_dir,
    )?;
    ensure!(
        !matches!(
            project.system,
            System::CMake | System::Meson | System::Sources
        ),
        "--record takes Makefiles, Autotools and scripts; CMake and Meson write a compile_commands.json themselves"
    );
    let scratch = tempfile::tempdir_in(&options.build_dir)?;
    let [bin, calls, folder] = ["bin", "calls", "build"].map(|name| scratch.path().join(name));
    let nvcc = bin.join("nvcc");
    fs::create_dir(&bin)?;
    fs::create_dir(&calls)?;
    fs::write(&nvcc, STAND_IN)?;
    fs::set_permissions(&nvcc, fs::Permissions::from_mode(0o755))?;

    let tree = &build::tree(&folder);
    let cook = Cook {
        project: &project,
        tree,
        options,
    };
    let mut recipe = cook.original(&nvcc)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([bin].into_iter().chain(env::split_paths(&path)))?;
    for command in recipe.stages.iter_mut().flatten() {
        // The objects are empty, so a link by another compiler fails.
        command
            .env("PATH", &path)
            .env("MAKEFLAGS", "--ignore-errors");
        command.envs(["CUDA_HOME", "CUDA_PATH"].map(|name| (name, scratch.path())));
    }
    build::build(&project, recipe, (), &folder, options)?;

    let mut entries = Vec::new();
    for call in fs::read_dir(&calls)? {
        let text =
            String::from_utf8_lossy(&fs::read(call?.path())?).replace(&*tree.to_string_lossy(), "");
        let mut words = text.split_terminator('\0');
        let (directory, arguments) = (words.next(), Vec::from_iter(words));
        let is_source = |it: &&&str| {
            !it.starts_with('-')
                && Kind::of_source(Path::new(it)).is_some_and(|it| it != Kind::Header)
        };
        let sources = arguments.iter().filter(is_source);
        entries.extend(
            sources
                .map(|file| json!({"directory": directory, "file": file, "arguments": arguments})),
        );
    }
    ensure!(
        !entries.is_empty(),
        "the build in {} called no `nvcc` on PATH or in CUDA_HOME; name its compiler with --build-arg, as in --build-arg NVCC=nvcc",
        dir.display()
    );
    entries.sort_by_key(Value::to_string);
    Ok(entries)
}
