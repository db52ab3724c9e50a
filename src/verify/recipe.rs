//! The commands that build a project's copy.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::inputs::inside;
use super::project::{Project, System, build_script};
use super::{Options, Target, Toolchain, extension, target};
use crate::build::compiler_flags;
use crate::output::package;
use crate::rules::Library;
use crate::source::{Kind, Target as Language};

/// The folder, inside the copy, for what CMake or a plain compile writes.
const OUTPUT: &str = "cuport-build";

/// Commands in stages. All of a stage's run, and the next stage only if they succeed.
pub struct Recipe {
    pub stages: Vec<Vec<Command>>,
}

/// What the commands for one copy of a project are made from.
pub struct Cook<'a> {
    pub project: &'a Project,
    pub tree: &'a Path,
    pub options: &'a Options,
}

impl Cook<'_> {
    /// Builds the migrated project once, with device code for all of `targets`.
    pub fn migrated(
        &self,
        toolchain: &Toolchain,
        targets: &[Target],
        libraries: &[Library],
        more_flags: Vec<String>,
    ) -> Result<Recipe> {
        let Options {
            launcher,
            build_args,
            ..
        } = self.options;
        let flags = [toolchain.path_flags(targets), more_flags, self.flags()].concat();
        let joined = shlex::try_join(flags.iter().map(String::as_str))?;
        let targets_setting = format!("CUPORT_TARGETS={}", target::list(targets));
        let mut stages = match self.project.system {
            System::Make => {
                let mut make = self.command("make");
                make.args(["--keep-going", &targets_setting])
                    .env("CUPORT_CXX", &toolchain.compiler)
                    .env("CUPORT_FLAGS", joined.replace('$', "$$"))
                    .args(build_args);
                if !launcher.is_empty() {
                    let launcher = shlex::try_join(launcher.iter().map(String::as_str))?;
                    make.env("CUPORT_LAUNCHER", launcher);
                }
                vec![vec![make]]
            }
            System::CMake => {
                let [mut configure, build] = self.cmake();
                configure
                    .arg(format!("-D{targets_setting}"))
                    .env("CXX", &toolchain.compiler)
                    .env("CUPORT_FLAGS", joined);
                if !launcher.is_empty() {
                    configure.env("CMAKE_CXX_COMPILER_LAUNCHER", launcher.join(";"));
                }
                vec![vec![configure], vec![build]]
            }
            System::Meson | System::Autotools | System::Script | System::Pip => {
                let mut stages = self.others();
                for command in stages.iter_mut().flatten() {
                    command.env("CUPORT_TARGETS", target::list(targets));
                    command.env("CUPORT_CXX", &toolchain.compiler);
                    command.env("CUPORT_FLAGS", joined.replace('$', "$$"));
                    let is_meson = self.project.system == System::Meson;
                    command.envs(is_meson.then_some(("CXX", &toolchain.compiler)));
                }
                stages
            }
            System::Sources => {
                let left = self.project.sources(&[Kind::Cuda]);
                if let (Some(source), false) = (left.first(), self.project.is_migrated()) {
                    anyhow::bail!("{} is CUDA; run `cuport migrate` first", source.display());
                }
                let mut common = [self.language_flags(toolchain, targets), flags].concat();
                let prefix = toolchain.prefix.to_string_lossy();
                let placed = |flag: &String| flag.replace("$PREFIX", &prefix);
                common.extend(libraries.iter().flat_map(|used| &used.compile).map(placed));
                let mut link = vec![
                    format!("-L{prefix}/lib"),
                    format!("-Wl,-rpath,{prefix}/lib"),
                    compiler_flags::LINK.flags.into(),
                ];
                link.extend(libraries.iter().flat_map(|used| &used.link).map(placed));
                self.sources(&toolchain.compiler, &common, &link)?
            }
        };
        for command in stages.iter_mut().flatten() {
            command.envs(toolchain.environment());
            // Unless one is named, a Makefile's own `ARCH=` may still choose NVIDIA's.
            let nvidia = self.options.nvidia_arch.iter();
            command.envs(nvidia.map(|arch| ("CUPORT_NVIDIA_ARCH", arch)));
            command.env("CUPORT_GPUS", toolchain.gpus());
            command.env("CUPORT_AMD_ARCH", self.options.arch(toolchain, Target::Amd));
            if targets.contains(&Target::Intel) {
                command.env(
                    "CUPORT_INTEL_ARCH",
                    self.options.arch(toolchain, Target::Intel),
                );
            }
        }
        Ok(Recipe { stages })
    }

    /// Builds the CUDA original.
    pub fn original(&self, nvcc: &Path) -> Result<Recipe> {
        let stages = match self.project.system {
            System::Make => {
                let mut make = self.command("make");
                make.args(&self.options.build_args);
                vec![vec![make]]
            }
            System::CMake => self.cmake().map(|command| vec![command]).into(),
            System::Meson | System::Autotools | System::Script | System::Pip => self.others(),
            System::Sources => {
                let flags = ["-arch=native", "-rdc=true", "--extended-lambda", "-O2"];
                let flags = [flags.map(String::from).into(), self.search_flags()].concat();
                let libraries = ["cublas", "cufft", "curand", "cusparse", "cusolver"];
                let is_used = |library: &&&str| {
                    let suffixes = [".h", "_v2.h", "Dn.h"].into_iter();
                    let mut headers = suffixes.map(|suffix| format!("{library}{suffix}"));
                    headers.any(|header| self.project.includes(&header))
                };
                let link = libraries.iter().filter(is_used);
                let link: Vec<_> = link.map(|library| format!("-l{library}")).collect();
                self.sources(nvcc, &flags, &link)?
            }
        };
        Ok(Recipe { stages })
    }

    fn copy_of(&self, path: &Path) -> PathBuf {
        inside(self.tree, path)
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.copy_of(&self.project.inputs.dir))
            .env("PWD", self.copy_of(&self.project.inputs.dir))
            // The log is read for its errors.
            .env("LC_ALL", "C")
            .env_remove("MAKEFLAGS")
            .env_remove("MAKELEVEL");
        // From the copy, the project's own way to its package leads nowhere.
        command.envs(package::of(&self.project.inputs.root).map(|it| ("CUPORT_PACKAGE", it)));
        command
    }

    /// The stages of Meson, Autotools, pip or a script. The one that configures takes the user's arguments.
    fn others(&self) -> Vec<Vec<Command>> {
        let script = build_script(&self.project.inputs.dir).unwrap_or("build.sh");
        let (lines, configures): (&[&[&str]], _) = match self.project.system {
            System::Meson => (&[&["meson", "setup", OUTPUT], &["ninja", "-C", OUTPUT]], 0),
            System::Autotools => (
                &[
                    &["autoreconf", "-fi"],
                    &["sh", "configure"],
                    &["make", "-k"],
                ],
                1,
            ),
            System::Pip if extension::is_package(&self.project.inputs.dir) => {
                (&[extension::INSTALL], 0)
            }
            System::Pip => (&[], 0),
            _ => (&[&["bash", script]], 0),
        };
        let stage = |(at, line): (usize, &&[&str])| {
            let mut command = self.command(line[0]);
            let own = self.options.build_args.iter().filter(|_| at == configures);
            command.args(&line[1..]).args(own);
            vec![command]
        };
        lines.iter().enumerate().map(stage).collect()
    }

    fn cmake(&self) -> [Command; 2] {
        let Project {
            inputs, cmake_top, ..
        } = self.project;
        let output = self.copy_of(cmake_top).join(OUTPUT);
        let mut configure = self.command("cmake");
        configure
            .args(["-G", "Unix Makefiles", "-S"])
            .arg(self.copy_of(cmake_top))
            .arg("-B")
            .arg(&output)
            .args(&self.options.build_args);
        let below = inputs.dir.strip_prefix(cmake_top).unwrap_or(Path::new(""));
        let mut build = self.command("make");
        build
            .args(["--keep-going", "--directory"])
            .arg(output.join(below))
            .arg(format!("--jobs={}", self.options.jobs_per_build));
        [configure, build]
    }

    fn search_flags(&self) -> Vec<String> {
        let shared = package::of(&self.project.inputs.root).map(|it| it.join("include"));
        let mut includes: Vec<_> = self.options.include_dirs.iter().collect();
        let mut defines: Vec<_> = self.options.defines.iter().collect();
        if self.project.system == System::Sources {
            includes.extend(self.options.settings.include_dirs.iter().chain(&shared));
            defines.splice(..0, &self.options.settings.defines);
        }
        let include = |dir: &PathBuf| {
            let is_copied = dir.starts_with(&self.project.inputs.root);
            let dir = if is_copied { &self.copy_of(dir) } else { dir };
            format!("-I{}", dir.display())
        };
        let defines = defines.into_iter().map(|name| format!("-D{name}"));
        includes.into_iter().map(include).chain(defines).collect()
    }

    fn flags(&self) -> Vec<String> {
        [self.search_flags(), self.options.flags.clone()].concat()
    }

    /// The same as in the files that migrated builds include.
    fn language_flags(&self, toolchain: &Toolchain, targets: &[Target]) -> Vec<String> {
        let arch = |target| self.options.arch(toolchain, target);
        if toolchain.language == Language::Hip {
            let arch = format!("--offload-arch={}", arch(Target::Amd));
            let flags = [
                "-std=c++17",
                "-O2",
                "-fno-strict-aliasing",
                "-Wno-c++11-narrowing",
                &arch,
            ];
            let mut flags: Vec<_> = flags.map(String::from).into();
            if self.project.sources(&[Kind::Cuda, Kind::Cpp]).len() > 1 {
                flags.push("-fgpu-rdc".into());
            }
            return flags;
        }
        if toolchain.is_acpp() {
            let flags = compiler_flags::common_for_acpp();
            return flags.split(' ').map(String::from).collect();
        }
        let (mut triples, mut flags) = (Vec::new(), compiler_flags::common());
        let mut add = |target: Target, group: Option<compiler_flags::Group>| {
            if targets.contains(&target) {
                let archs = arch(target).split_terminator(',');
                triples.extend(archs.map(|arch| format!("{}_gpu_{arch}", target.name())));
                flags.extend(group.iter().flat_map(|group| [" ", group.flags]));
            }
        };
        add(Target::Nvidia, Some(compiler_flags::NVIDIA));
        add(Target::Intel, None);
        add(Target::Amd, Some(compiler_flags::AMD));
        if targets
            .iter()
            .any(|target| target.instruction_set() == "spir64")
        {
            // If AMD's comes first, the driver hands its options to the SPIR-V compiler, which fails.
            triples.insert(targets.contains(&Target::Nvidia).into(), "spir64".into());
        }
        let triples = format!("-fsycl-targets={}", triples.join(","));
        flags
            .split(' ')
            .map(String::from)
            .chain([triples])
            .collect()
    }

    /// Compiles each source by itself, which is all that a compiler cache can store, then links.
    fn sources(
        &self,
        compiler: &Path,
        flags: &[String],
        link: &[String],
    ) -> Result<Vec<Vec<Command>>> {
        let inputs = &self.project.inputs;
        let sources = self.project.sources(&[Kind::Cuda, Kind::Cpp, Kind::C]);
        ensure!(!sources.is_empty(), "it has no build file and no sources");

        let headers = inputs.used().into_keys();
        let headers = headers.filter(|path| Kind::of_source(path) == Some(Kind::Header));
        let support = inputs.root.join("cuport");
        let headers = headers.filter(|path| !path.starts_with(&support));
        let folders: BTreeSet<_> = headers.filter_map(Path::parent).collect();
        let mut search: Vec<OsString> = Vec::new();
        for folder in [inputs.root.as_path()].into_iter().chain(folders) {
            // Last in the search, so that a project's `math.h` does not hide the system's.
            let is_nvcc = compiler.ends_with("nvcc");
            search.push(if is_nvcc { "-I" } else { "-idirafter" }.into());
            search.push(self.copy_of(folder).into());
        }

        let mut prepare = self.command("mkdir");
        prepare.args(["-p", OUTPUT]);
        let mut linker = self.command(compiler);
        linker.args(flags);
        let mut compiles = Vec::new();
        for (index, source) in sources.into_iter().enumerate() {
            // A SYCL compiler takes C for C++.
            let (compiler, flags) = match Kind::of_source(source) {
                Some(Kind::C) => (Path::new("cc"), self.c_flags()),
                _ => (compiler, flags.to_vec()),
            };
            let launcher = self.options.launcher.iter().map(OsStr::new);
            let words: Vec<_> = launcher.chain([compiler.as_os_str()]).collect();
            let object = format!("{OUTPUT}/{index}.o");
            let relative = Path::new(".").join(source.strip_prefix(&inputs.dir)?);
            let mut compile = self.command(words[0]);
            compile.args(&words[1..]).args(flags).args(&search);
            // `--keep-names` leaves migrated sources their `.cu`.
            if Kind::of_source(source) == Some(Kind::Cuda) && !compiler.ends_with("nvcc") {
                let is_hip = self.project.language() == Language::Hip;
                compile.args(["-x", if is_hip { "hip" } else { "c++" }]);
            }
            compile.arg("-c").arg(relative).args(["-o", &object]);
            compiles.push(compile);
            linker.arg(object);
        }
        linker.args(["-o", &format!("{OUTPUT}/program")]).args(link);
        Ok(vec![vec![prepare], compiles, vec![linker]])
    }

    fn c_flags(&self) -> Vec<String> {
        let is_for_c = |flag: &String| flag.starts_with("-D") || flag.starts_with("-I");
        let flags = self.flags().into_iter().filter(is_for_c);
        let is_hip = self.project.language() == Language::Hip;
        let platform = is_hip.then(|| "-D__HIP_PLATFORM_AMD__".into());
        flags.chain(["-O2".into()]).chain(platform).collect()
    }
}

/// A command as a person would type it, with the settings that say what it builds for.
pub fn spell(command: &Command) -> String {
    let quote = |word: &OsStr| {
        let word = word.to_string_lossy();
        shlex::try_quote(&word).map_or_else(|_| word.to_string(), |quoted| quoted.into_owned())
    };
    let settings = command.get_envs().filter_map(|(name, value)| {
        let name = name.to_str().filter(|name| name.starts_with('C'))?;
        Some(format!("{name}={}", quote(value?)))
    });
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args());
    let words: Vec<_> = settings.chain(words.map(quote)).collect();
    words.join(" ")
}
