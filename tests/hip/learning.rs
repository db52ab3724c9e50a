//! cuDNN's and NCCL's calls against MIOpen's and RCCL's headers. Nothing runs.

use std::process::Command;

use tempfile::TempDir;

use super::{cuport, link, repository, rocm, succeed};

#[test]
fn calls_to_miopen_fit_its_header() {
    let mut hipcc = Command::new("hipcc");
    hipcc.env("HIP_PLATFORM", "amd");
    hipcc.args([
        "--offload-arch=gfx90a",
        "--cuda-host-only",
        "-std=c++17",
        "-fsyntax-only",
    ]);
    for folder in ["rules/hip/include", "rules/common/include"] {
        hipcc.arg("-I").arg(repository(folder));
    }
    hipcc.arg("-idirafter").arg(rocm::prefix().join("include"));
    succeed(hipcc.arg(repository("tests/hip/miopen.hip")));
}

#[test]
fn a_cudnn_program_links() {
    let source = repository("tests/fixtures/cudnn_elsewhere.cu");
    assert!(link(&[source], &TempDir::new().unwrap())[0].exists());
}

#[test]
fn both_libraries_are_called_from_c() {
    let scratch = TempDir::new().unwrap();
    for (fixture, source) in [
        ("cudnn-layers", "describe.c"),
        ("nccl-collectives", "one_thread.c"),
    ] {
        let out = scratch.path().join(fixture);
        let fixture = repository("fixtures/libraries").join(fixture);
        succeed(cuport("migrate").arg(fixture).arg("-o").arg(&out));
        let mut cc = Command::new("cc");
        cc.args([
            "-fsyntax-only",
            "-Werror=implicit-function-declaration",
            "-D__HIP_PLATFORM_AMD__",
        ]);
        cc.arg("-isystem").arg(rocm::prefix().join("include"));
        succeed(cc.arg("-I").arg(&out).arg(out.join(source)));
    }
}
