//! `--to hip`. What is built here needs `hipcc`; device code is compiled and linked, not run.

mod rocm;
mod rules;
mod text;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn cuport(command: &str) -> Command {
    let mut cuport = Command::new(env!("CARGO_BIN_EXE_cuport"));
    cuport.args([command, "--to", "hip"]);
    cuport
}

/// The standard output of a command that must succeed.
fn succeed(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let (stdout, stderr) = (
        String::from_utf8_lossy(&stdout),
        String::from_utf8_lossy(&stderr),
    );
    assert!(status.success(), "{command:?}\n{stdout}{stderr}");
    stdout.into_owned()
}

/// Migrates each of `projects` without errors and links it for gfx90a. Gives the programs.
fn link(projects: &[PathBuf], scratch: &TempDir) -> Vec<PathBuf> {
    let mut verify = cuport("verify");
    for project in projects {
        let out = scratch.path().join(project.file_stem().unwrap());
        succeed(cuport("migrate").arg(project).arg("-o").arg(&out));
        verify.arg(out);
    }
    verify.args(["--amd-arch", "gfx90a", "--format", "json", "--build-dir"]);
    let reports = succeed(verify.arg(scratch.path().join("builds")));
    let reports: Vec<Value> = serde_json::from_str(&reports).unwrap();
    let program = |report: &Value| report["targets"][0]["programs"][0].as_str().unwrap().into();
    reports.iter().map(program).collect()
}

#[test]
fn the_core_fixtures_link() {
    let entries = fs::read_dir(repository("fixtures/core")).unwrap();
    let projects: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(
        link(&projects, &TempDir::new().unwrap()).len(),
        projects.len()
    );
}

#[test]
fn features_libraries_and_projects_link() {
    let projects = [
        "features/graph-capture-replay",
        "features/texture-filtered-2d",
        "libraries/curand-device-streams",
        "libraries/curand-host-generator",
        "projects/cmake-library",
        "projects/make-mixed-compilers",
    ];
    let projects = projects.map(|name| repository("fixtures").join(name));
    assert_eq!(
        link(&projects, &TempDir::new().unwrap()).len(),
        projects.len()
    );
}

#[test]
fn support_functions_link_and_the_programs_own_operators_are_called() {
    let scratch = TempDir::new().unwrap();
    let programs = link(&[repository("tests/hip/device.cu")], &scratch);
    assert_eq!(
        succeed(&mut Command::new(&programs[0])),
        "-3 -4, 0 0, 0.75\n"
    );
}

/// Builds one of the test programs beside this file against the support headers, and runs it.
fn run_on_host(compiler: &mut Command, source: &str) -> String {
    let scratch = TempDir::new().unwrap();
    let program = scratch.path().join("program");
    compiler.arg("-I").arg(repository("rules/hip/include"));
    succeed(compiler.arg(repository(source)).arg("-o").arg(&program));
    succeed(&mut Command::new(program))
}

#[test]
fn directed_rounding_agrees_with_the_cpus() {
    let mut hipcc = Command::new("hipcc");
    hipcc.env("HIP_PLATFORM", "amd");
    hipcc.args(["--offload-arch=gfx90a", "-std=c++17", "-O0"]);
    let printed = run_on_host(&mut hipcc, "tests/hip/host_math.hip");
    assert_eq!(printed, "1660012 checks, 0 failures\n");
}

#[test]
fn a_simulated_wavefront_acts_as_two_warps() {
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++20", "-pthread", "-I"]);
    compiler.arg(repository("tests/hip/wavefront"));
    let printed = run_on_host(&mut compiler, "tests/hip/wavefront/main.cpp");
    assert_eq!(printed, "1280 checks, 0 failures\n");
}
