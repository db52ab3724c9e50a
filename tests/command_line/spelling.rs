//! Where the output takes the shorter spelling, and where that would be wrong.

use crate::sandbox::Sandbox;

const PLAIN: &str = "auto item = sycl::khr::this_nd_item<3>();";
const NARROW: &str = "auto item = cuport::this_item();";
const FILL: &str = "__global__ void fill(int* p) { p[threadIdx.y] = 1; }\n";

fn migrated(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(files);
    sandbox.migrate().exits(0);
    sandbox
}

#[test]
fn a_kernel_that_may_run_as_one_row_keeps_the_librarys_item() {
    let others =
        "#include \"fill.cuh\"\n__global__ void vote(int* p) { *p = __any_sync(~0u, *p); }\n";
    for (launches, item) in [
        (
            "void f(int* p) { fill<<<1, 1>>>(p); vote<<<1, 1>>>(p); }",
            PLAIN,
        ),
        (
            "#define GO(k) k<<<1, 1>>>(p)\nvoid f(int* p) { GO(fill); GO(vote); }",
            NARROW,
        ),
        (
            "void f(int* p) {\n#if 0\nfill<<<1, 1>>>(p);\n#endif\n}",
            NARROW,
        ),
    ] {
        let main = format!("{others}{launches}\n");
        let sandbox = migrated(&[("in/fill.cuh", FILL), ("in/main.cu", &main)]);
        assert!(sandbox.holds("out/fill.hpp", item), "{launches}");
    }
}

#[test]
fn a_type_is_brought_in_once_unless_that_could_clash() {
    let sandbox = migrated(&[
        (
            "in/main.cu",
            "#include <cuda_fp16.h>\n#include \"optional.h\"\n#include \"usual.h\"\nvoid g() {}\nstruct Body {\n#include \"fields.h\"\n};\n\
             struct float4 a; __half2 b;\nvoid f(int half) { __half h = half; }\nvoid a(int* p, size_t n) { cudaMalloc((void**)&p, 4); cudaMalloc((void**)&n, 4); }\n",
        ),
        ("in/usual.h", "int2 twice(int2);\n"),
        ("in/fields.h", "int3 cell;\n"),
        (
            "in/optional.h",
            "#ifdef WITH_GPU\nextern uint2 size;\n#endif\n",
        ),
    ]);
    for (file, text) in [
        ("main.cpp", "using cuport::float4;\nusing cuport::half2;\n"),
        ("main.cpp", "\nfloat4 a; half2 b;"),
        ("main.cpp", "cuport::half h = half;"),
        ("usual.h", "using cuport::int2;\n\nint2 twice(int2);"),
        (
            "main.cpp",
            "cuport::malloc(&p, 4); cuport::malloc((void**)&n, 4);",
        ),
        ("fields.h", "cuport::int3 cell;"),
        ("optional.h", "extern cuport::uint2 size;"),
    ] {
        assert!(
            sandbox.holds(&format!("out/{file}"), text),
            "{file}: {text}"
        );
    }
}

#[test]
fn a_copy_of_one_of_pytorchs_helpers_does_not_bring_pytorch_in() {
    let source = "__device__ void gpuAtomicAdd(int* p, int n) { atomicAdd(p, n); }\n\
                  __global__ void count(int* p) { gpuAtomicAdd(p, 1); }\n";
    let text = migrated(&[("in/main.cu", source)]).text("out/main.cpp");
    assert!(
        text.contains("gpuAtomicAdd(p, 1)") && !text.contains("torch"),
        "{text}"
    );
}

#[test]
fn a_local_alias_may_have_the_name_of_a_librarys_class() {
    let source = "#include <cub/cub.cuh>\nusing namespace cub;\n\
                  __global__ void load(int* p) {\n  using BlockLoad = cub::BlockLoad<int, 32, 2>;\n  \
                  __shared__ BlockLoad::TempStorage room;\n  int items[2];\n  \
                  BlockLoad(room).Load(p, items);\n}\n";
    let text = migrated(&[("in/main.cu", source)]).text("out/main.cpp");
    assert!(text.contains("  BlockLoad(room).Load(p, items);"), "{text}");
}
