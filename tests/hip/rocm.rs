//! AMD's side of the libraries against current ROCm headers, which `tests/run` unpacks. Nothing runs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use cuport::rules::Rules;
use cuport::source::Target;
use regex::Regex;
use tempfile::TempDir;

use super::{cuport, repository, succeed};

pub fn prefix() -> PathBuf {
    let folder = std::env::var_os("CUPORT_TEST_ROCM");
    folder.expect("tests/run sets CUPORT_TEST_ROCM").into()
}

/// HIP's names in `text`.
pub fn words(text: &str) -> Vec<String> {
    static WORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?i:(make_|__|i)?hip)\w+").unwrap());
    Vec::from_iter(WORD.find_iter(text).map(|found| found.as_str().to_owned()))
}

/// The names that AMD's headers in these folders of `prefix` declare.
pub fn declared(prefix: &Path, folders: &[&str]) -> BTreeSet<String> {
    let folders = folders.iter().map(|it| prefix.join("include").join(it));
    let paths = (folders.flat_map(walkdir::WalkDir::new)).map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.is_file() && !path.to_string_lossy().contains("/nv"));
    paths
        .flat_map(|path| words(&String::from_utf8_lossy(&fs::read(path).unwrap())))
        .collect()
}

pub const LIBRARY_FOLDERS: [&str; 7] = [
    "hipblas",
    "hipblas-common",
    "hipblaslt",
    "hipfft",
    "hiprand",
    "hipsolver",
    "hipsparse",
];

fn toolchain() -> PathBuf {
    cuport::verify::toolchain::folder().unwrap()
}

/// Checks each function and constant that the SYCL rules give for the libraries that AMD's serve.
#[test]
fn what_is_forwarded_to_amd_has_its_names_arguments_and_numbers() {
    let declared = declared(&prefix(), &LIBRARY_FOLDERS);
    let family = Regex::new("^(?i)cu(blaslt|blasxt|blas|fft|sparse|solver)").unwrap();
    let is_type = Regex::new("(_t|Context|Status|Handle|Result|Type|Real|Complex)(_v2)?$").unwrap();
    let rules = Rules::builtin(Target::Sycl);
    let mut checks = String::new();
    let mut count = 0;
    for (name, entry) in &rules.names {
        let (Some(to), Some(found)) = (&entry.rule.to, family.captures(name)) else {
            continue;
        };
        // On AMD's GPUs these run on the host.
        if to.starts_with("cuport::sparse_solver::") || to.starts_with("cuport::refactor::") {
            continue;
        }
        let is_constant = name.starts_with("CU");
        let twin = format!("{}{}", if is_constant { "HIP" } else { "hip" }, &name[2..]);
        let library = match &*found[1].to_lowercase() {
            "blaslt" => "matmul".to_owned(),
            "blasxt" => continue,
            other => other.to_owned(),
        };
        match (is_constant, declared.contains(&twin)) {
            (true, true) => writeln!(checks, "CONSTANT({library}, {twin}, {to})"),
            (true, false) => continue,
            _ if is_type.is_match(name) => continue,
            (false, true) => writeln!(checks, "FUNCTION({twin}, {to})"),
            (false, false) => writeln!(checks, "WITHOUT_TWIN({twin}, {to})"),
        }
        .unwrap();
        count += 1;
    }
    assert!(count > 800, "{count}");

    let scratch = TempDir::new().unwrap();
    fs::write(scratch.path().join("checks.inc"), checks).unwrap();
    let mut compiler = Command::new(toolchain().join("bin/icpx"));
    compiler.args([
        "-fsycl",
        "-fsycl-device-only",
        "-fsyntax-only",
        "-std=c++20",
    ]);
    compiler.args(["-w", "-ferror-limit=0", "-fno-caret-diagnostics"]);
    for folder in ["rules/sycl/include", "rules/common/include"].map(repository) {
        compiler.arg("-I").arg(folder);
    }
    compiler.arg("-I").arg(scratch.path());
    compiler.arg("-isystem").arg(prefix().join("include"));
    compiler.arg("-idirafter").arg(toolchain().join("include"));
    succeed(compiler.arg(repository("tests/hip/forwarding.cpp")));
}

#[test]
fn library_programs_compile_as_hip() {
    let scratch = TempDir::new().unwrap();
    let out = scratch.path().join("out");
    let programs = [
        "libraries/cublas-gemm-and-index/main.cu",
        "libraries/cublas-gradients-and-graphs/old.cu",
        "libraries/cufft-real-2d/main.cu",
        "libraries/cusparse-factors-and-sorts/main.cu",
        "libraries/cusparse-formats/main.cu",
        "libraries/sparse-product-dense-solve/main.cu",
        "libraries/nvml-queries/main.cu",
    ];
    for (index, program) in programs.iter().enumerate() {
        let (source, out) = (
            repository("fixtures").join(program),
            out.join(index.to_string()),
        );
        succeed(cuport("migrate").arg(&source).arg("-o").arg(&out));
        let mut compiler = Command::new(toolchain().join("bin/compiler/clang++"));
        compiler.args(["-std=c++17", "-fsyntax-only", "-xc++"]);
        compiler.args(["-D__HIP_PLATFORM_AMD__", "-DHIPBLAS_V2"]);
        compiler.arg("-I").arg(&out);
        compiler.arg("-isystem").arg(prefix().join("include"));
        succeed(compiler.arg(out.join(source.with_extension("hip").file_name().unwrap())));
    }
}
