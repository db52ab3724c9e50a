//! Finds the compiler, what it needs for each target, and the devices that are at hand.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, anyhow};

use super::plugin::Plugin;
use super::{Target, acpp, process};
use crate::build::compiler_flags;
use crate::source::Target as Language;

const INSTALL: &str = "run `cuport toolchain install`";

/// One GPU for data centres, and one for desktops.
const INTEL_ARCH: &str = "pvc,bmg_g21";

/// Where `toolchain install` puts the compilers.
pub fn folder() -> Result<PathBuf> {
    match variable("CUPORT_TOOLCHAIN") {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => (dirs::data_dir().map(|data| data.join("cuport/toolchain")))
            .context("there is no home folder; set CUPORT_TOOLCHAIN to a folder for the compilers"),
    }
}

/// A SYCL or HIP compiler, and the vendors' files that go with it.
#[derive(Debug)]
pub struct Toolchain {
    pub language: Language,
    pub compiler: PathBuf,
    /// The first line of `--version`.
    pub version: String,
    /// The folder that holds the compiler's `bin`, `include` and `lib`.
    pub prefix: PathBuf,
    pub cuda: Option<PathBuf>,
    pub rocm_device_libs: Option<PathBuf>,
    devices: OnceLock<Vec<String>>,
    pocl_devices: OnceLock<Vec<String>>,
    fpga_devices: OnceLock<Vec<String>>,
    gpus: OnceLock<String>,
    has_ocloc: OnceLock<bool>,
}

/// A device that programs can run on.
#[derive(Clone, Debug)]
pub struct Device {
    pub name: String,
    /// The variables that leave a program no other.
    pub environment: Vec<(&'static str, OsString)>,
}

impl Toolchain {
    /// Takes the `named` compiler, else the one on PATH, else the installed one.
    pub fn find(language: Language, named: Option<&Path>) -> Result<Toolchain> {
        let compiler = match (named, language) {
            (Some(name), _) => which::which(name)
                .map_err(|_| anyhow!("the compiler {} was not found", name.display()))?,
            (None, Language::Sycl) => (which::which("icpx").ok())
                .or_else(|| {
                    which::which_all("clang++")
                        .ok()?
                        .find(|path| has_sycl(path))
                })
                .or_else(|| which::which(folder().ok()?.join("bin/icpx")).ok())
                .with_context(|| {
                    format!("no SYCL compiler was found; {INSTALL}, or name one with --compiler")
                })?,
            (None, Language::Hip) => (which::which("hipcc").ok())
                .or_else(|| which::which(rocm().join("bin/hipcc")).ok())
                .context("hipcc was not found; install ROCm, or name it with --compiler")?,
        };
        let compiler = std::path::absolute(compiler)?;
        let mut query = Command::new(&compiler);
        let version = process::ask(query.arg("--version").env("HIP_PLATFORM", "amd"))
            .with_context(|| format!("`{} --version` fails", compiler.display()))?;
        let prefix = prefix_of(&compiler).unwrap_or_default();
        Ok(Toolchain {
            language,
            version: version.lines().next().unwrap_or_default().to_owned(),
            cuda: find_cuda(&prefix),
            rocm_device_libs: find_rocm_device_libs(&prefix),
            compiler,
            prefix,
            devices: OnceLock::new(),
            pocl_devices: OnceLock::new(),
            fpga_devices: OnceLock::new(),
            gpus: OnceLock::new(),
            has_ocloc: OnceLock::new(),
        })
    }

    pub fn is_acpp(&self) -> bool {
        self.language == Language::Sycl && acpp::is_named(&self.compiler)
    }

    /// What shows that a file holds its device code for `target`.
    pub fn mark(&self, target: Target) -> &'static str {
        match self.is_acpp() {
            true => acpp::MARK,
            false => target.instruction_set(),
        }
    }

    /// What keeps it from building for `target`.
    pub fn lacks(&self, target: Target) -> Option<String> {
        match (self.language, target) {
            (Language::Hip, Target::Amd) => None,
            (Language::Hip, _) => Some("HIP projects build for amd only".into()),
            _ if self.is_acpp() => acpp::lacks(target),
            (_, Target::Pocl) if find_pocl().and(find_pocl_layer()).is_none() => Some(
                "PoCL or its layer was not found; run `cuport toolchain install --pocl`".into(),
            ),
            (_, Target::Fpga) if find_fpga().is_none() => Some(
                "the FPGA emulator was not found; run `cuport toolchain install --fpga`".into(),
            ),
            (_, Target::Nvidia) if self.cuda.is_none() => Some(format!(
                "CUDA's libdevice and ptxas were not found; {INSTALL}, or set CUDA_PATH"
            )),
            (_, Target::Amd) if self.rocm_device_libs.is_none() => Some(format!(
                "ROCm's device libraries were not found; {INSTALL}, or set ROCM_PATH"
            )),
            _ => None,
        }
    }

    /// The architectures of this machine's GPUs, as `CUPORT_GPUS` holds them.
    pub fn gpus(&self) -> &str {
        self.gpus.get_or_init(|| {
            let set = env::var("CUPORT_GPUS").ok();
            let found = set.or_else(|| match self.language {
                Language::Hip => Some(self.device(Target::Amd).ok()?.name),
                Language::Sycl => {
                    let mut script = Command::new("/bin/sh");
                    script.args(["-c", compiler_flags::GPU_SCRIPT, "sh"]);
                    process::ask(script.arg(&self.prefix).envs(self.environment()))
                }
            });
            let words: Vec<_> = found
                .iter()
                .flat_map(|all| all.split_whitespace())
                .collect();
            words.join(" ")
        })
    }

    /// The architectures to build for unless the user names some. Empty for SPIR-V alone.
    pub fn arch(&self, target: Target) -> &str {
        let present = |start| self.gpus().split(' ').find(|gpu| gpu.starts_with(start));
        // HIP knows gfx942 from 6 on.
        let is_old = self.version.starts_with("HIP version: 5.");
        match target {
            Target::Nvidia => present("sm_").unwrap_or(compiler_flags::NVIDIA_ARCH),
            Target::Amd if is_old => present("gfx").unwrap_or("gfx90a"),
            Target::Amd => present("gfx").unwrap_or(compiler_flags::AMD_ARCH),
            Target::Intel if self.has_ocloc() => INTEL_ARCH,
            _ => "",
        }
    }

    /// Whether Intel's offline compiler is there, and new enough to know all of [`INTEL_ARCH`].
    fn has_ocloc(&self) -> bool {
        *self.has_ocloc.get_or_init(|| {
            let mut query = Command::new("ocloc");
            query.args(["ids", "bmg-g21"]).envs(self.environment());
            process::ask(&mut query).is_some_and(|answer| answer.contains("Matched ids"))
        })
    }

    /// The flags that tell a SYCL compiler where the vendors' files are.
    pub fn path_flags(&self, targets: &[Target]) -> Vec<String> {
        let flag = |target: &Target| match (self.language, target) {
            (Language::Sycl, Target::Nvidia) => Some(("--cuda-path", self.cuda.as_ref()?)),
            (Language::Sycl, Target::Amd) => {
                Some(("--rocm-device-lib-path", self.rocm_device_libs.as_ref()?))
            }
            _ => None,
        };
        let flags = targets.iter().filter_map(flag);
        flags
            .map(|(name, path)| format!("{name}={}", path.display()))
            .collect()
    }

    /// Search paths that builds and programs need, each with the folder to put at its end.
    pub fn search_paths(&self) -> Vec<(&'static str, PathBuf)> {
        if self.prefix == Path::new("/usr") {
            return Vec::new();
        }
        vec![
            ("PATH", self.prefix.join("bin")),
            ("LD_LIBRARY_PATH", self.prefix.join("lib")),
        ]
    }

    /// The folder in which the OpenCL loader finds the CPU device, if the prefix has its own.
    pub fn opencl_vendors(&self) -> Option<PathBuf> {
        Some(self.prefix.join("etc/OpenCL/vendors")).filter(|folder| folder.is_dir())
    }

    /// The variables to set for builds and programs.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let extend = |(name, folder): (&'static str, PathBuf)| {
            let old = variable(name).into_iter();
            let old = old.flat_map(|old| env::split_paths(&old).collect::<Vec<_>>());
            Some((name, env::join_paths(old.chain([folder])).ok()?))
        };
        let mut variables: Vec<_> = self.search_paths().into_iter().filter_map(extend).collect();
        if self.language == Language::Hip {
            // hipcc would call nvcc wherever it finds one.
            variables.push(("HIP_PLATFORM", "amd".into()));
        } else if variable("OCL_ICD_VENDORS").is_none() {
            let vendors = self.opencl_vendors();
            variables.extend(vendors.map(|folder| ("OCL_ICD_VENDORS", folder.into())));
        }
        variables
    }

    /// The device that runs `target` here, or what is missing.
    pub fn device(&self, target: Target) -> Result<Device, String> {
        if self.is_acpp() {
            return acpp::lacks(target).map_or(Ok(acpp::device()), Err);
        }
        let (cell, environment) = match target {
            Target::Pocl => (&self.pocl_devices, pocl_environment()),
            Target::Fpga => (&self.fpga_devices, only_runtime(find_fpga())),
            _ => (&self.devices, Vec::new()),
        };
        let devices = cell.get_or_init(|| self.list_devices(&environment));
        if self.language == Language::Hip {
            let name = devices.iter().find(|name| *name != "gfx000").cloned();
            let name = name.ok_or("no AMD GPU was found")?;
            return Ok(Device { name, environment });
        }
        let find = |&selector: &&'static str| {
            let start = format!("[{selector}]");
            let line = devices.iter().find(|line| line.starts_with(&start))?;
            Some(Device {
                name: line.split_once(' ')?.1.trim().to_owned(),
                environment: [
                    &environment[..],
                    &[("ONEAPI_DEVICE_SELECTOR", selector.into())],
                ]
                .concat(),
            })
        };
        let missing = || self.why_no_device(target);
        target.selectors().iter().find_map(find).ok_or_else(missing)
    }

    fn list_devices(&self, environment: &[(&str, OsString)]) -> Vec<String> {
        let listing = process::ask(self.lister().envs(environment.iter().cloned()));
        let lines = listing.iter().flat_map(|listing| listing.lines());
        lines.map(str::to_owned).collect()
    }

    fn lister(&self) -> Command {
        let name = match self.language {
            Language::Sycl => "sycl-ls",
            Language::Hip => "rocm_agent_enumerator",
        };
        let mut command = Command::new(self.prefix.join("bin").join(name));
        command
            .envs(self.environment())
            .env_remove("ONEAPI_DEVICE_SELECTOR");
        command
    }

    fn why_no_device(&self, target: Target) -> String {
        let Some(plugin) = Plugin::of(target) else {
            let reason = match target {
                Target::Cpu => "sycl-ls lists no CPU; it needs Intel's OpenCL runtime",
                Target::Pocl => "sycl-ls does not list PoCL; it must be 6 or later",
                Target::Fpga => "sycl-ls does not list the FPGA emulator",
                _ => "sycl-ls lists no Intel GPU; one needs Intel's compute runtime",
            };
            return reason.into();
        };
        let (vendor, back_end) = (plugin.vendor, plugin.back_end);
        if !plugin.path(&self.prefix).exists() {
            let installed = folder().unwrap_or_default().join("bin/icpx");
            let switch = match prefix_of(&installed).as_ref() == Some(&self.prefix) {
                true => String::new(),
                false => format!(", and set CUPORT_CXX={}", installed.display()),
            };
            return format!("this compiler has no {vendor} run-time plug-in; {INSTALL}{switch}");
        }
        // cuport's plug-in says what it lacks when it is asked for by name.
        let selector = format!("{back_end}:*");
        let said = process::complaints(self.lister().env("ONEAPI_DEVICE_SELECTOR", selector));
        let cause = said.lines().find_map(|line| line.split_once(" plug-in: "));
        cause.map_or(format!("sycl-ls lists no {vendor} GPU"), |(_, cause)| {
            cause.to_owned()
        })
    }
}

/// An environment variable that is set to something.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn prefix_of(program: &Path) -> Option<PathBuf> {
    let program = fs::canonicalize(program).ok()?;
    let bin = program.ancestors().take(3).find(|bin| bin.ends_with("bin"));
    Some(bin.or(program.parent())?.parent()?.to_owned())
}

fn has_sycl(compiler: &Path) -> bool {
    prefix_of(compiler).is_some_and(|prefix| prefix.join("lib/libsycl.so").exists())
}

fn rocm() -> PathBuf {
    variable("ROCM_PATH").map_or("/opt/rocm".into(), PathBuf::from)
}

fn find_pocl() -> Option<PathBuf> {
    let installed = folder().ok().map(|folder| folder.join("pocl"));
    let places = installed.into_iter().chain(["/".into()]);
    let mut files = places.map(|place| place.join("etc/OpenCL/vendors/pocl.icd"));
    files.find(|file| file.is_file())
}

fn find_pocl_layer() -> Option<PathBuf> {
    Some(Plugin::POCL.path(&folder().ok()?)).filter(|file| file.is_file())
}

fn find_fpga() -> Option<PathBuf> {
    Some(folder().ok()?.join(super::install::FPGA_ENTRY)).filter(|file| file.is_file())
}

/// Leaves the OpenCL loader one runtime, by the file that names it.
fn only_runtime(entry: Option<PathBuf>) -> Vec<(&'static str, OsString)> {
    vec![
        ("OCL_ICD_VENDORS", entry.unwrap_or_default().into()),
        ("OCL_ICD_FILENAMES", "".into()),
    ]
}

/// Intel's DPC++ takes no CPU runtime but its own. These are the settings that PoCL's manual gives
/// for using the two together: PoCL then reports Intel's vendor number and driver version.
fn pocl_environment() -> Vec<(&'static str, OsString)> {
    let own = [
        ("POCL_DEVICES", "cpu"),
        ("POCL_CPU_VENDOR_ID_OVERRIDE", "32902"),
        ("POCL_DRIVER_VERSION_OVERRIDE", "2023.16.7.0.21_160000"),
    ];
    let own = own.map(|(name, value)| (name, value.into()));
    let layer = find_pocl_layer().map(|file| ("OPENCL_LAYERS", file.into()));
    [only_runtime(find_pocl()), own.into(), Vec::from_iter(layer)].concat()
}

fn find_cuda(prefix: &Path) -> Option<PathBuf> {
    let places = [
        Some(prefix.to_owned()),
        variable("CUDA_PATH").map(PathBuf::from),
        variable("CUDA_HOME").map(PathBuf::from),
        folder().ok(),
        which::which("ptxas").ok().and_then(|path| prefix_of(&path)),
        Some("/usr/local/cuda".into()),
        Some("/opt/cuda".into()),
        Some("/usr/lib/cuda".into()),
    ];
    let is_complete = |place: &PathBuf| {
        place.join("nvvm/libdevice/libdevice.10.bc").is_file()
            && (place.join("bin/ptxas").is_file() || which::which("ptxas").is_ok())
    };
    places.into_iter().flatten().find(is_complete)
}

fn find_rocm_device_libs(prefix: &Path) -> Option<PathBuf> {
    let places = [
        Some(prefix.join("lib")),
        Some(rocm()),
        folder().ok().map(|folder| folder.join("lib")),
        Some("/usr/lib/x86_64-linux-gnu".into()),
    ];
    let places = places.into_iter().flatten();
    places
        .map(|place| place.join("amdgcn/bitcode"))
        .find(|libs| libs.join("ocml.bc").is_file())
}
