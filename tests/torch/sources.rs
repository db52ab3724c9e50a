//! Kernels inside Python files.

use crate::sandbox::Sandbox;
use crate::{findings, migrate};

const IMPORT: &str = "from torch.utils.cpp_extension import load_inline\n";

#[test]
fn strings_are_migrated_together_and_keep_their_quoting() {
    let text = r#"helper = r"""__device__ int lane() { printf("\n"); return __shfl_sync(~0u, 1, 0); }"""
kernel = '__global__ void k(int* x) { *x = lane() + \'0\'; }\nvoid f(int* x) { k<<<1, 32>>>(x); }'
load_inline("a", "bool g(at::Tensor x) { return x.is_cuda(); }", [helper, kernel])
"#;
    let migrated = migrate(&[("a.py", &format!("{IMPORT}{text}"))]);
    migrated.finds(&[]);
    let parts = [
        "int lane() { CUPORT_PRINTF(\"\\n\"); return cuport::shuffle(",
        r"+ \'0\'; }\nvoid f(int* x) { cuport::launch<k, cuport::warps>(",
        r##""#include <cuport/torch/device.h>\nbool g(at::Tensor x) { return cuport::torch::on_device(x)"##,
    ];
    migrated.has("a.py", &parts);
    assert!(!migrated.sandbox.holds("out/a.py", "TODO"));
    migrated
        .sandbox
        .run("python3", &["-m", "py_compile", "out/a.py"])
        .exits(0);
}

#[test]
fn a_string_s_errors_are_on_its_lines() {
    let text = "plain = '''\nvoid f() {\n  cudaNoSuchCall();\n}'''\n\
        filled = f'__global__ void k(int* x) {{ *x = {n}; }}'\n\
        template = '__global__ void k(int* x) { *x = %d; }'\n\
        load_inline('a', '', plain)\nload_inline('b', '', filled)\nload_inline('c', '', template % 1)\n";
    migrate(&[("a.py", &format!("{IMPORT}{text}"))]).finds(&[
        "a.py:4 error[unknown-name]",
        "a.py:6 error[runtime-compilation]",
        "a.py:7 error[runtime-compilation]",
    ]);
}

#[test]
fn other_libraries_kernels_are_errors_that_name_them() {
    let files = [
        (
            "CuPy",
            "import cupy as cp\nk = cp.RawKernel('__global__ void k() {}', 'k')\n",
        ),
        (
            "PyCUDA",
            "from pycuda.compiler import SourceModule\nm = SourceModule(text)\n",
        ),
        (
            "Numba",
            "from numba import cuda\n@cuda.jit\ndef k(x): pass\n",
        ),
        ("Triton", "import triton\n@triton.jit\ndef k(x): pass\n"),
    ];
    for (library, text) in files {
        let migrated = migrate(&[("a.py", text)]);
        migrated.finds(&["a.py:2 error[other-language]"]);
        migrated.has("a.py", &[&format!("this is a {library} kernel")]);
        assert_eq!(
            findings(&Sandbox::new(&[("in/a.py", text)])),
            migrated.findings
        );
    }
}

#[test]
fn launch_bounds_by_its_macros_are_kept() {
    let source = "#include <torch/extension.h>\n\
        C10_LAUNCH_BOUNDS_2(512, 2) __global__ void fill(float *x) { x[threadIdx.x] = 1; }\n\
        void run(float *x, int n) { fill<<<1, n>>>(x); }\n";
    let launch = "cuport::launch<fill, cuport::resident<2>, cuport::bounds<512>>(";
    migrate(&[("k.cu", source)]).has("k.cu", &[launch]);
}
