//! Extreme input neither crashes nor hangs, and the other files are still migrated.

use crate::sandbox::{KERNEL, Run, Sandbox};

/// Migrates `files` beside an ordinary one, with 4 GB of memory and 20 s of processor time.
#[track_caller]
fn capped(files: &[(&str, &str)]) -> (Sandbox, Run) {
    let sandbox = Sandbox::new(files);
    sandbox.write("in/good.cu", KERNEL);
    let run = sandbox.shell("ulimit -v 4000000; ulimit -t 20; exec \"$0\" migrate in -o out -j 2");
    assert!(
        matches!(run.code, Some(0 | 1)),
        "{:?}: {}",
        run.code,
        run.stderr
    );
    assert!(sandbox.holds("out/good.cpp", "launch<fill>"));
    (sandbox, run)
}

fn kernel(body: &str) -> String {
    format!("__global__ void k(int* x) {{\n{body}\n}}\n")
}

fn table(megabytes: usize) -> String {
    let row = "0x12345678, 0x12345678, 0x12345678, 0x12345678,  \n";
    format!(
        "unsigned table[] = {{\n{}}};\n",
        row.repeat(megabytes * 20_000)
    )
}

#[test]
fn a_table_of_20_megabytes() {
    let main = format!("#include \"table.h\"\n{KERNEL}");
    capped(&[("in/table.h", &table(20)), ("in/a.cu", &main)])
        .1
        .exits(0);
}

#[test]
fn a_table_of_20_megabytes_on_the_device() {
    let (sandbox, run) = capped(&[("in/a.cu", &format!("__device__ {}", table(20)))]);
    run.exits(0);
    assert!(sandbox.holds("out/a.cpp", "device_variable"));
}

#[test]
fn a_file_over_the_size_limit() {
    let (sandbox, run) = capped(&[("in/a.cu", &table(34))]);
    run.exits(1)
        .says("too-large")
        .says("32 MiB")
        .says("in/a.cu");
    assert!(sandbox.read("out/a.cu") == table(34));
}

#[test]
fn calls_nested_50_000_deep() {
    let calls = format!("*x = {}1{};", "__popc(".repeat(50_000), ")".repeat(50_000));
    let run = capped(&[("in/a.cu", &kernel(&calls))])
        .1
        .exits(1)
        .says("in/a.cu:2")
        .says("nest");
    assert!(run.stderr.len() < 2000);
}

#[test]
fn nesting_just_under_the_limit() {
    let depth = cuport::syntax::MAX_NESTING - 10;
    let nested = |open: &str, inner: &str, close: &str| {
        kernel(&format!(
            "{}{inner}{};",
            open.repeat(depth),
            close.repeat(depth)
        ))
    };
    let (_, run) = capped(&[
        ("in/calls.cu", &nested("sqrtf(", "threadIdx.x", ")")),
        (
            "in/blocks.cu",
            &nested("if (*x) {\n", "__syncthreads();", "}\n"),
        ),
        (
            "in/branches.cu",
            &nested("#ifdef A\n", "__syncthreads();\n", "#endif\n"),
        ),
    ]);
    run.exits(0);
}

#[test]
fn a_chain_of_10_000_else_ifs() {
    let branches = (1..10_000).map(|n| format!("else if (*x == {n}) x[threadIdx.x] = {n};\n"));
    let chain = format!(
        "if (!*x) return;\n{}__syncthreads();",
        branches.collect::<String>()
    );
    let (sandbox, _) = capped(&[("in/a.cu", &kernel(&chain))]);
    assert!(!sandbox.holds("out/a.cpp", "threadIdx"));
}

#[test]
fn long_chains_without_brackets() {
    capped(&[
        (
            "in/ifs.cu",
            &kernel(&format!(
                "{}return;\n__syncthreads();",
                "if (*x) ".repeat(20_000)
            )),
        ),
        (
            "in/sum.cu",
            &kernel(&format!("*x = 0{};", " + threadIdx.x".repeat(20_000))),
        ),
        (
            "in/not.cu",
            &format!("#if {}1\n#endif\n{KERNEL}", "!".repeat(50_000)),
        ),
        (
            "in/angles.cu",
            &kernel(&format!(
                "{}int{} a;",
                "A<".repeat(20_000),
                ">".repeat(20_000)
            )),
        ),
    ]);
}

#[test]
fn include_cycles() {
    let (sandbox, run) = capped(&[
        (
            "in/a.cu",
            &format!("#include \"a.cu\"\n#include \"b.cuh\"\n{KERNEL}"),
        ),
        ("in/b.cuh", "#include \"c.cuh\"\n"),
        ("in/c.cuh", "#include \"b.cuh\"\n#include \"a.cu\"\n"),
        (
            "in/Makefile",
            "include Makefile\nA = $(B)\nB = $(A) $(A)\na: a.cu\n\tnvcc $(A) a.cu\n",
        ),
        (
            "in/CMakeLists.txt",
            "include(CMakeLists.txt)\nadd_subdirectory(.)\n",
        ),
    ]);
    assert!(sandbox.holds("out/c.hpp", "b.hpp"), "{}", run.stderr);
}

#[test]
fn macros_that_refer_to_themselves() {
    let doubling = (1..60).map(|n| format!("#define M{n} M{0} + M{0}\n", n - 1));
    let macros = format!(
        "#define A A\n#define B C\n#define C B + threadIdx.x\n#define F(x) F(F(x))\n\
         #define M0 1\n{}#if A || B || F(1) || M59\n#endif\n",
        doubling.collect::<String>()
    );
    let body = "if (M59) return;\n__syncthreads();\n*x = A + B + F(C);";
    capped(&[("in/a.cu", &(macros + &kernel(body)))]);
}

#[test]
fn a_file_cut_off_at_any_byte() {
    let whole = format!(
        "#define S(x) \\\n  k<<<1, 1>>>(x)\n#if A\n__constant__ int c[2] = {{1, 2}};\n#endif\n{}{KERNEL}",
        kernel("__shared__ int t[4]; /* c */ printf(\"%d\", t[0]); asm(\"bar.sync 0;\");")
    );
    let names: Vec<String> = (0..whole.len())
        .map(|end| format!("in/{end}/a.cu"))
        .collect();
    let files = names
        .iter()
        .enumerate()
        .map(|(end, name)| (name.as_str(), &whole[..end]));
    capped(&files.collect::<Vec<_>>());
}
