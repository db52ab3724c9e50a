//! `cuport verify`: builds migrated projects, runs them and compares their output.

mod kernels;
mod running;
mod show;

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, FromArgMatches, ValueEnum, ValueHint};
use path_clean::PathClean;
use rayon::prelude::*;

use self::running::RunArgs;
use super::Status;
use super::options::ProjectOptions;
use crate::rules::RuleFile;
use crate::source::Settings;
use crate::source::config::Config;
use crate::verify::toolchain::variable;
use crate::verify::{self, Options, Report, System, Target, Verdict, Verifier};

const EXAMPLES: &str = "\
Examples:
  cuport verify app-sycl                             Build for every vendor
  cuport verify app-sycl --target cpu --run -- 1024  Build for the CPU, and run with an argument
  cuport verify out/* --expect {dir}/expected.txt    Compare many programs with recorded output";

/// Build migrated projects for each vendor, and run them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("runs").multiple(true).args(["run", "command", "expect", "against"])))]
#[command(group(ArgGroup::new("compares").args(["expect", "against"])))]
pub struct Args {
    /// Folders of migrated projects, or of exported kernels
    #[arg(value_name = "DIR", required = true, value_hint = ValueHint::DirPath)]
    dirs: Vec<PathBuf>,

    /// What to build for [default: all but pocl and fpga; amd for HIP]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    target: Vec<Target>,

    /// How to print the results
    #[arg(long, default_value = "human")]
    format: Format,

    /// Build the CUDA project in DIR with a stand-in for nvcc, and print a compile_commands.json
    #[arg(long, conflicts_with = "runs")]
    record: bool,

    /// Take only every Nth project, from the Ith on; I counts from 1
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,

    #[command(flatten)]
    project: ProjectOptions,

    #[command(flatten)]
    build: BuildArgs,

    #[command(flatten)]
    running: RunArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Building")]
struct BuildArgs {
    /// The SYCL or HIP compiler [default: $CUPORT_CXX, icpx on PATH, or the installed one]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    compiler: Option<PathBuf>,

    /// Run the compiler through this command, such as sccache [default: $CUPORT_LAUNCHER]
    #[arg(long, value_name = "COMMAND")]
    launcher: Option<String>,

    /// More flags for the compiler, after $CUPORT_FLAGS and quoted as in a shell; may be repeated
    #[arg(long, allow_hyphen_values = true)]
    flags: Vec<String>,

    /// The NVIDIA architecture, such as sm_80 [default: $CUPORT_NVIDIA_ARCH, or this machine's]
    #[arg(long, value_name = "ARCH")]
    nvidia_arch: Option<String>,

    /// The AMD architecture, such as gfx90a [default: $CUPORT_AMD_ARCH, or this machine's]
    #[arg(long, value_name = "ARCH")]
    amd_arch: Option<String>,

    /// Intel GPUs to compile for ahead of time [default: $CUPORT_INTEL_ARCH, or pvc,bmg_g21 with ocloc]
    #[arg(long, value_name = "LIST")]
    intel_arch: Option<String>,

    /// How to build [default: by the files in DIR]
    #[arg(long, value_name = "SYSTEM", value_parser = system_parser())]
    build_with: Option<System>,

    /// An argument for make, or for cmake when it configures; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    build_arg: Vec<String>,

    /// Where builds are made and kept [default: cuport/verify in the user's cache folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    build_dir: Option<PathBuf>,

    /// The time limit for each build
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = parse_seconds)]
    build_timeout: Duration,

    /// Build again even if nothing has changed
    #[arg(long)]
    no_cache: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &Target::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}

fn system_parser() -> impl TypedValueParser<Value = System> {
    PossibleValuesParser::new([
        "make",
        "cmake",
        "meson",
        "autotools",
        "script",
        "pip",
        "sources",
    ])
    .map(|name| match name.as_str() {
        "make" => System::Make,
        "cmake" => System::CMake,
        "meson" => System::Meson,
        "autotools" => System::Autotools,
        "script" => System::Script,
        "pip" => System::Pip,
        _ => System::Sources,
    })
}

fn parse_shard(text: &str) -> Result<(usize, usize)> {
    let (index, count) = text.split_once('/').context("write it as in 2/8")?;
    let (index, count) = (index.parse()?, count.parse()?);
    ensure!((1..=count).contains(&index), "I must be from 1 to N");
    Ok((index, count))
}

fn parse_seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!(
        seconds > 0.0 && seconds <= 1e9,
        "it must be above 0, and at most 1e9"
    );
    Ok(Duration::from_secs_f64(seconds))
}

/// Builds, with the default options, what `paths` in the project at `root` have become in `out`.
pub fn after_migration(
    paths: &[PathBuf],
    root: &Path,
    out: &Path,
    mut project: ProjectOptions,
) -> Result<Status> {
    let moved = |path: &Path| {
        let real = dunce::canonicalize(path)?;
        let moved = real.strip_prefix(root).map(|below| out.join(below));
        anyhow::Ok(moved.unwrap_or(real))
    };
    let here = dunce::canonicalize(".")?;
    let mut dirs = Vec::new();
    for path in paths {
        let mut dir = moved(path)?;
        if !path.is_dir() {
            dir.pop();
        }
        dirs.push(pathdiff::diff_paths(&dir, &here).unwrap_or(dir).clean());
    }
    let include_dirs = project.include_dirs.iter().flat_map(|dir| moved(dir));
    project.include_dirs = include_dirs.filter(|dir| dir.is_dir()).collect();
    project.root = None;
    let command = <Args as clap::Args>::augment_args(clap::Command::new("verify"));
    let defaults = Args::from_arg_matches(&command.get_matches_from(["verify", "."]))?;
    run(Args {
        dirs,
        project,
        ..defaults
    })
}

pub fn run(args: Args) -> Result<Status> {
    let config = Config::find(args.project.root.as_ref().unwrap_or(&args.dirs[0]))?;
    let dirs = args.selected()?;
    if let Some(status) = kernels::run(&args, &dirs)? {
        return Ok(status);
    }
    let rules = config.rules.iter().chain(&args.project.rules.rules);
    let rules = rules.map(|path| RuleFile::read(path));
    let jobs = (args.project.jobs.or(config.jobs))
        .or(std::thread::available_parallelism().ok())
        .map_or(1, crate::source::config::threads);
    let options = args.options(&config, (jobs / dirs.len().max(1)).max(1))?;
    if args.record {
        verify::end_commands_on_signal()?;
        let entries = dirs.iter().map(|dir| verify::record(dir, &options));
        let entries = entries.collect::<Result<Vec<_>>>()?.concat();
        writeln!(
            anstream::stdout(),
            "{}",
            serde_json::to_string_pretty(&entries)?
        )?;
        return Ok(Status::Done);
    }
    let verifier = Verifier::new(options, rules.collect::<Result<_>>()?);

    verify::end_commands_on_signal()?;
    let progress = show::progress(dirs.len());
    let verify_one = |dir: &&Path| {
        progress.set_message(dir.display().to_string());
        let report = verifier.verify(dir);
        progress.inc(1);
        report
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    let reports: Vec<Report> =
        pool.install(|| dirs.par_iter().with_max_len(1).map(verify_one).collect());
    progress.finish_and_clear();

    let mut out = anstream::stdout().lock();
    let printed = match args.format {
        Format::Human => show::reports(&mut out, &reports),
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&reports)?),
    };
    // `cuport verify | head` must not turn a failure into a pass.
    if let Err(error) = printed
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        return Err(error.into());
    }
    let status = |report: &Report| match report.verdict {
        Verdict::Clean => Status::Done,
        Verdict::Incomplete => Status::Failed,
        _ => Status::Errors,
    };
    Ok(reports.iter().map(status).max().unwrap_or(Status::Done))
}

impl Args {
    /// This shard's projects, each once.
    fn selected(&self) -> Result<Vec<&Path>> {
        let root = self.project.root.as_deref();
        let root = root.map(verify::folder).transpose()?;
        let mut seen = HashSet::new();
        let mut dirs = Vec::new();
        for dir in &self.dirs {
            let real = verify::folder(dir)?;
            let is_inside = root.iter().all(|root| real.starts_with(root));
            ensure!(is_inside, "{} is outside --root", dir.display());
            if seen.insert(real) {
                dirs.push(dir.as_path());
            }
        }
        // Shells on different machines sort a glob differently.
        dirs.sort();
        let (index, count) = self.shard.unwrap_or((1, 1));
        Ok(dirs.into_iter().skip(index - 1).step_by(count).collect())
    }

    fn options(&self, config: &Config, jobs_per_build: usize) -> Result<Options> {
        let Args { project, build, .. } = self;
        let mut targets = self.target.clone();
        targets.sort();
        targets.dedup();
        let cache = || dirs::cache_dir().map(|cache| cache.join("cuport/verify"));
        let build_dir = (build.build_dir.clone().or_else(cache))
            .context("there is no home folder; pass --build-dir")?;
        std::fs::create_dir_all(&build_dir)
            .with_context(|| format!("cannot make the folder {}", build_dir.display()))?;
        let include_dirs = project.include_dirs.iter().map(|dir| verify::folder(dir));
        let configured = config.include_dirs.iter();
        let setting = |name| Some(variable(name)?.to_string_lossy().into_owned());
        let launcher = build.launcher.clone().or(setting("CUPORT_LAUNCHER"));
        let flags = [setting("CUPORT_FLAGS").as_slice(), &build.flags].concat();
        Ok(Options {
            targets,
            language: project.rules.to,
            root: project.root.as_deref().map(verify::folder).transpose()?,
            system: build.build_with,
            compiler: super::toolchain::named_compiler(build.compiler.clone(), config),
            launcher: words("--launcher", launcher.as_slice())?,
            include_dirs: include_dirs.collect::<Result<_>>()?,
            defines: project.defines.clone(),
            flags: words("--flags", &flags)?,
            settings: Settings {
                include_dirs: configured.flat_map(|dir| verify::folder(dir)).collect(),
                defines: config.defines.clone(),
                ..Settings::default()
            },
            build_args: build.build_arg.clone(),
            nvidia_arch: build.nvidia_arch.clone().or(setting("CUPORT_NVIDIA_ARCH")),
            amd_arch: build.amd_arch.clone().or(setting("CUPORT_AMD_ARCH")),
            intel_arch: build.intel_arch.clone().or(setting("CUPORT_INTEL_ARCH")),
            build_dir: verify::folder(&build_dir)?,
            build_timeout: build.build_timeout,
            jobs_per_build,
            cache: !build.no_cache,
            run: self.running.invocation(),
            reference: self.running.reference(),
            comparison: self.running.comparison(),
        })
    }
}

fn words(option: &str, values: &[String]) -> Result<Vec<String>> {
    let split = |value: &String| {
        shlex::split(value).with_context(|| format!("{option} has an open quote: {value}"))
    };
    let all: Result<Vec<_>> = values.iter().map(split).collect();
    Ok(all?.concat())
}
