//! `cuport toolchain`: sets up, or lists, the compilers that `verify` uses.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Subcommand, ValueHint};

use super::Status;
use crate::source::Target as Language;
use crate::source::config::Config;
use crate::verify::{self, Extras, Target, Toolchain, toolchain};

/// Set up, or list, the compilers that `verify` uses
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Install a SYCL compiler and run-time plug-ins for every vendor, in a per-user folder, or in $CUPORT_TOOLCHAIN
    Install {
        /// Also install the libraries for this machine's devices, for projects that used CUDA's
        #[arg(long)]
        libraries: bool,

        /// Also install PoCL, for `verify --target pocl`
        #[arg(long)]
        pocl: bool,

        /// Also install Intel's FPGA emulator, for `verify --target fpga`
        #[arg(long)]
        fpga: bool,
    },
    /// Say what can be built and run here, and what is missing
    Show {
        #[command(flatten)]
        compiler: Compiler,

        /// The same as `toolchain env`
        #[arg(long)]
        env: bool,
    },
    /// Print the shell commands that make `make`, `cmake` and built programs work
    Env(Compiler),
}

#[derive(clap::Args)]
struct Compiler {
    /// The SYCL compiler [default: $CUPORT_CXX, icpx on PATH, or the installed one]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    compiler: Option<PathBuf>,
}

impl Compiler {
    fn find(self) -> Result<Result<Toolchain>> {
        let named = named_compiler(self.compiler, &Config::find(Path::new("."))?);
        Ok(Toolchain::find(Language::Sycl, named.as_deref()))
    }
}

pub fn run(args: Args) -> Result<Status> {
    let mut out = anstream::stdout();
    match args.action {
        Action::Install {
            libraries,
            pocl,
            fpga,
        } => install(Extras {
            libraries,
            pocl,
            fpga,
        }),
        Action::Show { compiler, env } if !env => show(&mut out, compiler.find()?),
        Action::Show { compiler, .. } | Action::Env(compiler) => {
            writeln!(out, "{}", exports(&compiler.find()??)?.join("\n"))?;
            Ok(Status::Done)
        }
    }
}

/// The compiler that the command line, the environment or the settings name.
pub fn named_compiler(option: Option<PathBuf>, config: &Config) -> Option<PathBuf> {
    let from_environment = toolchain::variable("CUPORT_CXX").map(PathBuf::from);
    option.or(from_environment).or(config.compiler.clone())
}

fn install(extras: Extras) -> Result<Status> {
    let folder = toolchain::folder()?;
    verify::install(&folder, extras, &|text| anstream::eprintln!("{text}"))?;
    let installed = Toolchain::find(Language::Sycl, Some(&folder.join("bin/icpx")))?;
    let mut out = anstream::stdout().lock();
    writeln!(out, "{} is in {}", installed.version, folder.display())?;
    if let Ok(chosen) = Toolchain::find(Language::Sycl, None)
        && chosen.prefix != installed.prefix
    {
        let chosen = chosen.compiler.display();
        writeln!(
            out,
            "{chosen} is on PATH, and is used unless --compiler names another."
        )?;
    }
    writeln!(out, "Next: cuport toolchain show")?;
    Ok(Status::Done)
}

fn show(out: &mut impl Write, sycl: Result<Toolchain>) -> Result<Status> {
    let hip = Toolchain::find(Language::Hip, None);
    for (name, found) in [("SYCL", &sycl), ("HIP", &hip)] {
        match found {
            Ok(found) => {
                writeln!(out, "{name:11}{}", found.compiler.display())?;
                writeln!(out, "{:11}{}", "", found.version)?;
            }
            Err(error) => writeln!(out, "{name:11}{error:#}")?,
        }
    }
    if let Ok(sycl) = &sycl {
        for (name, folder) in [("CUDA", &sycl.cuda), ("ROCm", &sycl.rocm_device_libs)] {
            if let Some(folder) = folder {
                writeln!(out, "{name:11}{}", folder.display())?;
            }
        }
        for (name, header) in [("oneDPL", "oneapi/dpl"), ("oneMKL", "oneapi/mkl.hpp")] {
            let state = match sycl.prefix.join("include").join(header).exists() {
                true => "installed",
                false => "not beside the compiler; `toolchain install --libraries` adds it",
            };
            writeln!(out, "{name:11}{state}")?;
        }
        let ocloc = match sycl.arch(Target::Intel) {
            "" => "none that is current is on PATH, so code for Intel GPUs stays SPIR-V".to_owned(),
            gpus => format!("`verify` compiles ahead of time for {gpus}"),
        };
        writeln!(out, "{:11}{ocloc}", "ocloc")?;
    }

    writeln!(
        out,
        "\n{:11}{:8}{:6}on, or what is missing",
        "target", "builds", "runs"
    )?;
    let rows = Target::ALL.map(|target| (target.name(), &sycl, target));
    for (name, found, target) in rows.into_iter().chain([("amd (HIP)", &hip, Target::Amd)]) {
        let (builds, runs, detail) = match found {
            Err(_) => ("no", "no", "the compiler".to_owned()),
            Ok(found) => match (found.lacks(target), found.device(target)) {
                (Some(lack), _) => ("no", "no", lack),
                (None, Err(lack)) => ("yes", "no", lack),
                (None, Ok(device)) => ("yes", "yes", device.name),
            },
        };
        writeln!(out, "{name:11}{builds:8}{runs:6}{detail}")?;
    }

    let Ok(sycl) = sycl else {
        return Ok(Status::Errors);
    };
    if let exports @ [_, ..] = &exports(&sycl)?[..] {
        writeln!(
            out,
            "\nTo use plain make or cmake, and to run what they build:"
        )?;
        writeln!(out, "  {}", exports.join("\n  "))?;
        writeln!(out, "or: eval \"$(cuport toolchain env)\"")?;
    }
    Ok(Status::Done)
}

fn exports(toolchain: &Toolchain) -> Result<Vec<String>> {
    let quote = |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from);
    let mut lines = Vec::new();
    for (name, folder) in toolchain.search_paths() {
        lines.push(format!(
            "export {name}=\"${{{name}:+${name}:}}\"{}",
            quote(&folder)?
        ));
    }
    if let Some(folder) = toolchain.opencl_vendors() {
        lines.push(format!("export OCL_ICD_VENDORS={}", quote(&folder)?));
    }
    Ok(lines)
}
