//! The SYCL compiler's flags, for the files that migrated builds include and for `verify`.

/// Flags that have one reason. The included files have a variable `cuport_NAME` for each group.
pub struct Group {
    pub name: &'static str,
    pub reason: &'static str,
    pub flags: &'static str,
}

/// For compiling and for linking, where device code is finished.
pub const DEVICE: Group = Group {
    name: "device",
    reason: "As under nvcc, division and square root are rounded correctly, and a grid may have 2^32 threads. The link generates device code for several sources at once. A CPU or an Intel GPU compiles only the kernels that are launched.",
    flags: "-ffp-model=precise -foffload-fp32-prec-div -foffload-fp32-prec-sqrt \
            -fno-sycl-id-queries-fit-in-int \
            -fsycl-max-parallel-link-jobs=8 -Xarch_spir64 -fsycl-device-code-split=per_kernel",
};

pub const COMPILE: Group = Group {
    name: "compile",
    reason: "Types may be punned, signed overflow wraps on the host, kernels find other sources' constructors, and lanes may pass on variables that they never set.",
    flags: "-fno-strict-aliasing -Xarch_host -fwrapv \
            -Xclang -mno-constructor-aliases -Xclang -no-enable-noundef-analysis",
};

/// For compiling and for linking.
pub const WARNINGS: Group = Group {
    name: "warnings",
    reason: "Older C++, and what GCC lets pass, still compiles; options for GCC or for other steps draw no warning, and a -Werror that was meant for its warnings stops nothing.",
    flags: "-Wno-c++11-narrowing -Wno-dynamic-exception-spec -Wno-register -Wno-increment-bool \
            -Wno-reserved-user-defined-literal -Wno-error=parentheses -Wno-invalid-constexpr \
            -Wno-missing-template-arg-list-after-template-kw -Wno-unknown-warning-option \
            -Wno-unused-command-line-argument -Wno-recommended-option -Xclang -Wno-error",
};

pub const LINK: Group = Group {
    name: "link",
    reason: "As under GCC, the system's math library comes first.",
    flags: "-Wl,-lm",
};

/// The optimiser runs when compiling and again when linking. `-Wp` reaches only the first, so that
/// loops are unrolled by 4 and not by 16.
pub const NVIDIA: Group = Group {
    name: "nvidia",
    reason: "For NVIDIA, as under nvcc: calls are inlined, inner loops unrolled but not widened, loads and what uses them stay ahead of branches, and arguments are read in place.",
    flags: "-Xarch_nvptx64 -mllvm=-inline-threshold=2000 \
            -Xarch_nvptx64 -mllvm=-unroll-threshold=800 \
            -Xarch_nvptx64 -mllvm=-unroll-partial-threshold=120 \
            -Xarch_nvptx64 -Wp,-mllvm,-unroll-runtime=false,-mllvm,-unroll-allow-partial=false \
            -Xarch_nvptx64 -mllvm=-unroll-max-count=4 -Xarch_nvptx64 -mllvm=-unroll-remainder \
            -Xarch_nvptx64 -mllvm=-scev-cheap-expansion-budget=100 \
            -Xarch_nvptx64 -fno-vectorize -Xarch_nvptx64 -fno-slp-vectorize \
            -Xarch_nvptx64 -mllvm=-disable-machine-sink \
            -Xarch_nvptx64 -mllvm=-instcombine-code-sinking=false -Xclang -fpass-by-value-is-noalias",
};

pub const AMD: Group = Group {
    name: "amd",
    reason: "icpx would turn pairs of math calls into calls of a vector library that AMD's GPUs lack.",
    flags: "-fveclib=none",
};

/// For NVIDIA, the driver keeps the exact square root that [`DEVICE`] asks for, hence `-Xclang`.
/// The flags for SPIR would give NVIDIA a division that keeps denormals, at twice the cost.
pub const FAST_MATH: Group = Group {
    name: "fast_math",
    reason: "What --use_fast_math did: device code alone is affected, and sums keep their order.",
    flags: "-DCUPORT_FAST_MATH -Xarch_spir64 -fno-offload-fp32-prec-div \
            -Xarch_spir64 -fno-offload-fp32-prec-sqrt \
            -Xclang -fno-cuda-prec-sqrt -fgpu-flush-denormals-to-zero -Xarch_device -fapprox-func",
};

/// In the place of `-fsycl`, its targets and [`DEVICE`].
pub const ACPP: Group = Group {
    name: "acpp",
    reason: "For AdaptiveCpp: one pass, kernels that find the program's variables, the linker's names for types, a standard that the project's may follow, and an address of its own for each kernel.",
    flags: "--acpp-targets=generic -fPIC -rdynamic -fms-extensions \
            -DSYCL_LANGUAGE_VERSION=202003 -Xclang=-std=c++20 -mllvm=-trap-unreachable",
};

pub const GROUPS: [Group; 8] = [
    DEVICE, COMPILE, WARNINGS, LINK, NVIDIA, AMD, FAST_MATH, ACPP,
];

/// The architectures to build for where the machine has no such GPU and the user names none.
pub const NVIDIA_ARCH: &str = "sm_90";
pub const AMD_ARCH: &str = "gfx942";

/// Prints the architectures of the GPUs that the compiler in the prefix `$1` can run programs on.
pub const GPU_SCRIPT: &str = include_str!("../../rules/build/gpus.sh");

/// What a migrated source needs whatever it is built for.
pub fn common() -> String {
    let groups = [DEVICE, COMPILE, WARNINGS].map(|group| group.flags);
    format!("-fsycl -std=c++20 -O2 {}", groups.join(" "))
}

/// The same for AdaptiveCpp.
pub fn common_for_acpp() -> String {
    let groups = [ACPP, COMPILE, WARNINGS].map(|group| group.flags);
    format!("-O2 {}", groups.join(" "))
}
