//! Finds the kernels that Python libraries compile, which cuport does not migrate.

use super::inline::{Inlined, is_source};
use super::script::{Notes, Script};
use super::setup::is_within;
use crate::diagnostic::{Code, Diagnostic, Severity};

/// Each library, with what makes a kernel in it.
const MAKERS: &[(&str, &[&str])] = &[
    (
        "CuPy",
        &[
            "cupy.RawKernel",
            "cupy.RawModule",
            "cupy.ElementwiseKernel",
            "cupy.ReductionKernel",
            "cupy.fuse",
            "cupy.cuda.compile_with_cache",
            "cupyx.jit.rawkernel",
        ],
    ),
    (
        "PyCUDA",
        &[
            "pycuda.compiler",
            "pycuda.elementwise",
            "pycuda.reduction",
            "pycuda.scan",
        ],
    ),
    ("Numba", &["numba.cuda.jit", "numba.cuda.reduce"]),
    ("Triton", &["triton.jit"]),
];

/// Tells whether there are any.
pub fn report_libraries(script: &Script, notes: &mut Notes) -> bool {
    let count = notes.diagnostics.len();
    for (node, name) in script.uses() {
        let makes = |(_, names): &&(&str, &[&str])| names.iter().any(|it| is_within(&name, it));
        if let Some((library, _)) = MAKERS.iter().find(makes) {
            let help = match *library {
                "Triton" => {
                    "It runs on the GPUs that Triton serves. If that is enough, mark it with `# cuport: ignore`."
                }
                _ => {
                    "It runs on NVIDIA's GPUs. Move it to a PyTorch extension in CUDA C++, and migrate again."
                }
            };
            notes.report(
                Code::OtherLanguage,
                node,
                format!("this is a {library} kernel, which is not migrated"),
                help,
            );
        }
    }
    notes.diagnostics.len() > count
}

/// Warns of the first use of a library that needs NVIDIA's GPUs, kernels or not.
pub fn report_imports(script: &Script, notes: &mut Notes) {
    let libraries = ["cupy", "cupyx", "pycuda", "numba.cuda", "cuda"];
    let is_nvidias = |(_, name): &(_, String)| libraries.iter().any(|it| is_within(name, it));
    if let Some((node, name)) = script.uses().find(is_nvidias) {
        let message = format!("`{name}` needs an NVIDIA GPU, and is not migrated");
        let help = "Use PyTorch's tensors, if the project needs this file elsewhere.";
        notes.report_as(
            Severity::Warning,
            Diagnostic::new(Code::OtherLanguage, node.byte_range(), message, help),
        );
    }
}

/// Reports the strings with kernels that were not migrated.
pub fn report_strings(script: &Script, inlined: &Inlined, notes: &mut Notes) {
    for string in script.of_kind("string").filter(|it| is_source(script, *it)) {
        if !inlined.done.contains(&string.id()) {
            let message = "this string holds CUDA, but the file does not pass it to `load_inline`";
            let help = "Move it to a `.cu` file, or beside the call, and migrate again.";
            notes.report(
                Code::RuntimeCompilation,
                string.child(0).unwrap_or(string),
                message,
                help,
            );
        }
    }
}
