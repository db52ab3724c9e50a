//! What a project can be built for.

use serde::Serialize;

/// A kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Cpu,
    Intel,
    /// The CPU again, through a second OpenCL runtime.
    Pocl,
    /// Intel's emulator of FPGAs.
    Fpga,
    Nvidia,
    Amd,
}

impl Target {
    pub const DEFAULT: [Target; 4] = [Target::Cpu, Target::Intel, Target::Nvidia, Target::Amd];
    pub const ALL: [Target; 6] = [
        Target::Cpu,
        Target::Intel,
        Target::Pocl,
        Target::Fpga,
        Target::Nvidia,
        Target::Amd,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Target::Cpu => "cpu",
            Target::Intel => "intel",
            Target::Pocl => "pocl",
            Target::Fpga => "fpga",
            Target::Nvidia => "nvidia",
            Target::Amd => "amd",
        }
    }

    /// The instruction set of its device code, as compilers name it inside what they write.
    /// Targets that have the same one share a build.
    pub fn instruction_set(self) -> &'static str {
        match self {
            Target::Cpu | Target::Intel | Target::Pocl | Target::Fpga => "spir64",
            Target::Nvidia => "nvptx64",
            Target::Amd => "amdgcn",
        }
    }

    /// What a program's error means on this target.
    pub fn explain(self, error: &str) -> &str {
        match self {
            Target::Fpga if error.contains("submission time") => "the emulator cannot time events",
            Target::Fpga if error.contains("ERROR_UNKNOWN") => {
                "the emulator lacks a feature, most likely device variables, which `assert` and the heap use too"
            }
            _ => error,
        }
    }

    /// The SYCL back ends and device types that run it, as `sycl-ls` prints them, best first.
    pub fn selectors(self) -> &'static [&'static str] {
        match self {
            Target::Cpu | Target::Pocl => &["opencl:cpu"],
            Target::Fpga => &["opencl:fpga"],
            Target::Intel => &["level_zero:gpu", "opencl:gpu"],
            Target::Nvidia => &["cuda:gpu"],
            Target::Amd => &["hip:gpu"],
        }
    }
}

/// `cpu,amd`, as `--target` and `CUPORT_TARGETS` take it.
pub fn list(targets: &[Target]) -> String {
    let names: Vec<_> = targets.iter().map(|target| target.name()).collect();
    names.join(",")
}
