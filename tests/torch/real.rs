//! With the real compiler and the CPU's PyTorch, which `tests/run` installs. The code for XPU, CUDA
//! and ROCm is compiled here, and not run.

use std::path::{Path, PathBuf};

use crate::migrate;
use crate::sandbox::{CUPORT, Run, Sandbox};

fn pytorch() -> PathBuf {
    let prefix = std::env::var_os("CUPORT_TEST_PYTORCH");
    prefix
        .expect("tests/run names PyTorch's environment")
        .into()
}

/// Runs a script with that Python and the toolchain first on PATH. `$0` is cuport.
pub fn shell(sandbox: &Sandbox, script: &str) -> Run {
    let script =
        format!("set -e; eval \"$(\"$0\" toolchain env)\"; PATH=$TORCH/bin:$PATH; {script}");
    let mut shell = sandbox.command("bash", "");
    Run::of(shell.args(["-c", &script, CUPORT]).env("TORCH", pytorch()))
}

fn migrated(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    let project = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/torch")
        .join(name);
    sandbox
        .run(CUPORT, &["migrate", project.to_str().unwrap(), "-o", "out"])
        .exits(0);
    sandbox
}

#[test]
fn an_extension_builds_for_every_vendor_and_passes_its_tests_on_the_cpu() {
    let sandbox = migrated("project");
    let verify = "\"$0\" verify out --run --timeout 1500 --build-dir builds --format json";
    let report = shell(&sandbox, verify).exits(0).json();
    let targets = report[0]["targets"].as_array().unwrap();
    let statuses = Vec::from_iter(targets.iter().map(|it| it["status"].as_str().unwrap()));
    assert_eq!(statuses, ["ran", "built", "built", "built"]);
    assert!(
        targets[0]["run"]["stdout"]
            .as_str()
            .unwrap()
            .contains("13 passed")
    );
}

#[test]
fn a_library_that_cmake_builds_has_finished_when_it_returns() {
    let sandbox = migrated("cmake");
    let test = "import torch\ntorch.ops.load_library('build/libtwice.so')\n\
        x = torch.ones(100000)\ntorch.ops.by_cmake.twice(x)\nassert x[-1] == 2 and x.sum() == 200000\n";
    sandbox.write("test.py", test);
    let build = "CXX=icpx cmake -S out -B build -DCMAKE_PREFIX_PATH=$TORCH -DCUPORT_TARGETS=cpu
        cmake --build build; python3 test.py";
    shell(&sandbox, build).exits(0);
}

/// Before 2.11, PyTorch tells a stream's handle only through each vendor's own class.
#[test]
fn the_runtime_names_what_the_headers_for_xpu_and_rocm_declare() {
    let sandbox = migrate(&[]).sandbox;
    let uses = |header: &str, class: &str, member: &str| {
        format!(
            "#include <{header}>\nstatic_assert(sizeof({class}) == sizeof(c10::Stream));\nauto used = &{class}::{member};\n"
        )
    };
    sandbox.write(
        "xpu.cpp",
        uses("c10/xpu/XPUStream.h", "c10::xpu::XPUStream", "queue"),
    );
    sandbox.write(
        "hip.cpp",
        uses("c10/hip/HIPStream.h", "c10::hip::HIPStream", "stream"),
    );
    // ROCm's PyTorch has its headers from this script of PyTorch's.
    let hipify = "from torch.utils.hipify.hipify_python import hipify\nimport os\n\
        hipify(os.getcwd(), output_directory=os.getcwd(), includes=['*/c10/cuda/*'])\n";
    sandbox.write("convert.py", hipify);
    let compile = "mkdir c10; cp -r $TORCH/include/c10/cuda c10; python3 convert.py >&2
        mkdir -p c10/xpu/impl; touch c10/{hip/impl/hip,xpu/impl/xpu}_cmake_macros.h
        icpx -fsycl -c -w -std=c++20 -I. -idirafter $TORCH/include xpu.cpp
        c++ -c -w -std=c++20 -I. -idirafter $TORCH/include -D__HIP_PLATFORM_AMD__ hip.cpp
        nm --undefined-only --format=just-symbols xpu.o hip.o | grep -E 'Stream(5queue|6stream)'";
    let symbols = shell(&sandbox, compile).exits(0).text();
    assert_eq!(symbols.lines().count(), 2, "{symbols}");
    for symbol in symbols.lines() {
        assert!(
            sandbox.holds("out/cuport/torch/runtime.cpp", format!("\"{symbol}\"")),
            "{symbol}"
        );
    }
}

#[test]
fn verify_says_that_pytorch_is_missing_or_too_old() {
    let sandbox = migrate(&[]).sandbox;
    let modules = [
        (
            "raise ModuleNotFoundError(name='torch')",
            "has no module `torch`",
        ),
        ("__version__ = '2.3.1+cu121'", "has 2.3.1+cu121"),
    ];
    for (text, message) in modules {
        sandbox.write("other/torch/__init__.py", text);
        sandbox.write("other/torch/utils/cpp_extension.py", "");
        let run = shell(
            &sandbox,
            "PYTHONPATH=other \"$0\" verify out --build-dir builds --format json",
        );
        let report = &run.json()[0];
        let reason = report["targets"][0]["reason"].as_str().unwrap();
        assert_eq!(report["verdict"], "incomplete");
        assert!(
            reason.contains("needs PyTorch 2.7") && reason.contains(message),
            "{reason}"
        );
    }
}
