//! What sources become, and what is reported.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{cuport, succeed};

fn project(name: &str, source: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), source).unwrap();
    folder
}

fn migrated(name: &str, source: &str) -> String {
    let (input, out) = (project(name, source), TempDir::new().unwrap());
    succeed(
        cuport("migrate")
            .arg(input.path())
            .arg("-o")
            .arg(out.path()),
    );
    fs::read_to_string(out.path().join(name.replace(".cu", ".hip"))).unwrap()
}

/// `LINE SEVERITY CODE` for each diagnostic.
fn findings(source: &str) -> Vec<String> {
    let input = project("a.cu", source);
    let output = cuport("check")
        .arg(input.path())
        .args(["--format", "json"])
        .output();
    let found: Vec<Value> = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let brief = |it: &Value| format!("{} {} {}", it["line"], it["severity"], it["code"]);
    found.iter().map(|it| brief(it).replace('"', "")).collect()
}

#[test]
fn launches_comments_strings_and_own_names_stay() {
    let source = r#"#include <cuda_runtime.h>
#include <cublas_v2.h>
__global__ void k(int *p) { p[threadIdx.x] = 1; }  // cudaMalloc
int cudaMallocs;
void f(int *p, cudaStream_t s, cublasHandle_t h) {
  k<<<1, 32, 0, s>>>(p);
  puts("cudaFree"); cudaFree(p); cudaMallocs--;
}
"#;
    let expected = r#"#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
__global__ void k(int *p) { p[threadIdx.x] = 1; }  // cudaMalloc
int cudaMallocs;
void f(int *p, hipStream_t s, hipblasHandle_t h) {
  k<<<1, 32, 0, s>>>(p);
  puts("cudaFree"); hipFree(p); cudaMallocs--;
}
"#;
    assert_eq!(migrated("a.cu", source), expected);
}

#[test]
fn c_gets_no_cpp_name() {
    let source = "#include <cuda_runtime.h>\nint f(struct cudaDeviceProp *p) { return cudaGetDeviceProperties(p, 0); }\n";
    let expected = "#include <hip/hip_runtime.h>\nint f(struct hipDeviceProp_t *p) { return hipGetDeviceProperties(p, 0); }\n";
    assert_eq!(migrated("a.c", source), expected);
}

#[test]
fn what_hip_lacks_or_does_differently_is_reported_on_its_line() {
    let source = r#"__global__ void k(int *p) {
  asm("mov.u32 %0, %%laneid;" : "=r"(*p));
  asm volatile("" ::: "memory");
  *p = __vadd4(*p, 1);
  while (atomicCAS(p, 0, 1) != 0);
  k<<<1, 1>>>(p);
}
float2 operator+(float2 z, float real) { return make_float2(z.x + real, z.y); }
float2 operator*(float2 z, float k) { return make_float2(z.x * k, z.y * k); }
void f(CUmodule *m, CUdeviceptr d) {
  asm("pause");
  cudaCtxResetPersistingL2Cache();
  cuModuleLoad(m, "k.ptx");
  cuMemFree(d + 4);
}
"#;
    let expected = [
        "2 error nvidia-assembly",
        "4 error no-equivalent",
        "5 warning wavefront-lock",
        "6 error no-equivalent",
        "8 warning vector-operator",
        "12 error unknown-name",
        "13 error device-binary",
        "14 error no-equivalent",
    ];
    assert_eq!(findings(source), expected);
}

#[test]
fn the_other_commands_take_the_target() {
    let input = project("a.cu", "void f(void *p) { cudaFree(p); }\n");
    let patch = succeed(cuport("diff").arg(input.path()));
    assert!(
        patch.contains("rename to a.hip") && patch.contains("+void f(void *p) { hipFree(p); }")
    );
    assert!(succeed(cuport("explain").arg("cudaMallocHost")).contains("hipHostMalloc"));
    let page = input.path().join("report.html");
    succeed(cuport("report").arg(input.path()).arg("-o").arg(&page));
    assert!(fs::read_to_string(page).unwrap().contains("hipFree"));
}
