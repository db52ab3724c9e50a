//! The command's files, errors and exit statuses.

use serde_json::{Value, json};

use crate::sandbox::{KERNEL, Sandbox};

fn list(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&sandbox.read("out/kernels.json")).unwrap()
}

/// What each language says of a kernel on line 2, or "" if it is exported.
const CASES: &[(&str, &str, &str, &str)] = &[
    (
        "",
        "x[0] = __shfl_down_sync(~0u, x[1], 1);",
        "needs warps",
        "needs warps",
    ),
    (
        "",
        "if (x[threadIdx.x]) __syncthreads();",
        "only some",
        "only some",
    ),
    (
        "",
        "if (x[threadIdx.x]) return; for (int i = 0, n = x[0]; i < n; i++) __syncthreads();",
        "only some",
        "only some",
    ),
    (
        "",
        "__shared__ int s[64]; volatile int* v = s; v[0] += v[1];",
        "`volatile`",
        "`volatile`",
    ),
    (
        "",
        "while (atomicCAS(x, 0, 1) != 0) {}",
        "waits for another",
        "waits for another",
    ),
    (
        "",
        "__shared__ int s[4]; int* p = s; if (x[0]) p = x; *p = 1;",
        "two kinds",
        "two arrays",
    ),
    ("", "int i = 0; x[i++] = i;", "their order", "their order"),
    ("", "x[0] = exp(x[1] * 0.5);", "", "double precision"),
    ("", "float f = 1; x[0] = *(int*)&f;", "", "another type"),
    (
        "",
        "int a[2]; memset(a, 0, 8); memcpy(x, a, 8);",
        "",
        "`memset`",
    ),
    (
        "",
        "union { int i; float f; } u; u.f = 1; x[0] = u.i;",
        "",
        "union",
    ),
    ("", "again: if (--x[0]) goto again;", "", "`goto`"),
    ("", "printf(\"%lld\", 1ll);", "", "`printf`"),
    (
        "__device__ int f(int n) { return n ? f(n - 1) : 0; }",
        "x[0] = f(x[1]);",
        "recursion",
        "recursion",
    ),
    (
        "__device__ void f(int& a, int& b) { a++, b++; }",
        "int a = 0; f(a, a);",
        "",
        "twice",
    ),
    (
        "struct S { int* p; };",
        "S s{x};",
        "holds the pointer",
        "holds the pointer",
    ),
    ("struct S { int a : 3; };", "S s;", "layout", "layout"),
    (
        "struct S { int a; __device__ S() {} __device__ S(const S& o) : a(o.a + 1) {} };",
        "S s; S t = s;",
        "copy",
        "copy",
    ),
    (
        "struct S { __device__ ~S() { __syncthreads(); } };",
        "S s;",
        "destructor",
        "destructor",
    ),
];

#[test]
fn what_a_language_cannot_express_is_an_error_and_other_kernels_are_written() {
    let sandbox = Sandbox::new(&[("in/good.cu", KERNEL)]);
    for (index, (before, body, ..)) in CASES.iter().enumerate() {
        sandbox.write(
            format!("in/k{index}.cu"),
            format!("{before}\n__global__ void k{index}(int* x) {{ {body} }}\n"),
        );
    }
    for (api, extension) in [("opencl", "cl"), ("vulkan", "comp")] {
        let output = sandbox
            .cuport(&format!("export in --to {api} -o out"))
            .exits(1)
            .text();
        assert!(sandbox.exists(&format!("out/fill.{extension}")));
        for (index, case) in CASES.iter().enumerate() {
            let expected = if api == "opencl" { case.2 } else { case.3 };
            let mut errors = output.split("error[not-exportable]");
            let error = errors.find(|it| it.contains(&format!("in/k{index}.cu:")));
            let message = error.and_then(|it| it.lines().next());
            assert_eq!(
                sandbox.exists(&format!("out/k{index}.{extension}")),
                expected.is_empty(),
                "{api} {case:?}"
            );
            assert_eq!(
                message.is_some_and(|it| it.contains(expected)),
                !expected.is_empty(),
                "{api} {case:?} {message:?}"
            );
        }
        sandbox.cuport("verify out").exits(0);
    }
}

#[test]
fn the_settings_pick_one_branch_and_an_open_condition_is_an_error() {
    let source = "__global__ void k(int* x) {\n#ifdef FAST\n  *x = 11;\n#elif (LEVEL & 1)\n  *x = 22;\n#endif\n}\n";
    let sandbox = Sandbox::new(&[("in/k.cu", source)]);
    sandbox
        .cuport("export in --to opencl -o out -D FAST")
        .exits(0);
    assert!(sandbox.holds("out/k.cl", "11") && !sandbox.holds("out/k.cl", "= 22"));
    let output = sandbox
        .cuport("export in --to opencl -o out -D LEVEL=1")
        .exits(1)
        .text();
    assert!(
        output.contains("not settled") && output.contains("k.cu:5:3"),
        "{output}"
    );
    assert!(!sandbox.exists("out/k.cl"));
    assert_eq!(
        list(&sandbox)["refused"],
        json!([{"kernel": "k", "path": "k.cu", "line": 1}])
    );
}

#[test]
fn the_list_gives_layouts_shared_memory_and_features() {
    let source = "struct P { char c; double d; };
        __global__ void k(const P* p, char c, float2 v) { __shared__ float s[8]; s[0] = p->d; }";
    let sandbox = Sandbox::new(&[("in/k.cu", source)]);
    sandbox.cuport("export in --to vulkan -o out").exits(0);
    let kernel = &list(&sandbox)["kernels"][0];
    assert_eq!(
        kernel["arguments"][0],
        json!({"name": "p", "kind": "buffer", "type": "P", "size": 16, "read_only": true, "binding": 0})
    );
    assert_eq!(kernel["arguments"][2]["offset"], 8);
    assert_eq!(
        kernel["structures"][0]["fields"][1],
        json!({"name": "d", "type": "double", "offset": 8})
    );
    assert_eq!(kernel["shared_bytes"], 32);
    assert_eq!(
        kernel["features"],
        json!([
            "shaderFloat64",
            "shaderInt8",
            "storageBuffer8BitAccess",
            "storagePushConstant8"
        ])
    );
}

#[test]
fn only_its_own_unedited_files_are_replaced() {
    let sandbox = Sandbox::new(&[("in/k.cu", KERNEL), ("out/fill.cl", "mine")]);
    let export = || sandbox.cuport("export in --to opencl -o out");
    export().exits(2).says("is not an exported kernel");
    assert_eq!(sandbox.text("out/fill.cl"), "mine");
    sandbox.remove("out/fill.cl");
    export().exits(0);
    sandbox.edit("in/k.cu", "= 1", "= 77");
    export().exits(0);
    sandbox.edit("out/fill.cl", "= 77", "= by_hand");
    export().exits(2).says("was edited");
    assert!(
        sandbox
            .cuport("verify out")
            .exits(1)
            .text()
            .contains("by_hand")
    );
    sandbox.edit("in/k.cu", "void fill", "void other");
    export().exits(0);
    assert!(sandbox.holds("out/fill.cl", "by_hand"));
}
