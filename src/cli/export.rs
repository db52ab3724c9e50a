//! `cuport export`

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::options::{self, ProjectOptions};
use super::{Status, print, progress};
use crate::export::{self, Language};
use crate::migration::{FileMigration, Migration};
use crate::output::{findings, terminal};
use crate::rules::Rules;
use crate::source::Target;

/// Write a project's kernels as OpenCL C or GLSL, for your own host code
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Folders and files of the CUDA project
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,

    /// The API that will run the kernels
    #[arg(long, value_name = "API", value_parser = language_parser())]
    to: Language,

    /// The folder to write
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,

    /// The project's top folder [default: the one folder given, else the paths' common parent]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    root: Option<PathBuf>,

    /// Search a folder for included files; may be repeated
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(value_parser = clap::builder::PathBufValueParser::new().try_map(options::include_dir))]
    include_dirs: Vec<PathBuf>,

    /// Take a macro as defined; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = options::define)]
    defines: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  cuport export app --to opencl -o kernels
  cuport export src/blur.cu --to vulkan -o shaders -D RADIUS=4
  cuport verify shaders";

fn language_parser() -> impl TypedValueParser<Value = Language> {
    let names = PossibleValuesParser::new(["opencl", "vulkan"]);
    names.try_map(|name| toml::Value::String(name).try_into::<Language>())
}

pub fn run(args: Args) -> Result<Status> {
    let options = ProjectOptions {
        root: args.root,
        include_dirs: args.include_dirs,
        defines: args.defines,
        ..ProjectOptions::default()
    };
    let (mut request, _) = options.resolve(&Default::default(), &args.paths)?;
    request.settings.target = Target::Sycl;
    request.settings.one_configuration = true;
    let analysis = options::analyse(&request, Rules::builtin(Target::Sycl))?;
    let project = analysis.project();
    let export = progress::spin("Exporting", || {
        analysis.with_model(|model| export::export(model, args.to))
    });
    export::folder::write(&args.output, &export)?;

    let unchanged = |(index, file): (usize, &crate::source::SourceFile)| FileMigration {
        from: file.path.clone(),
        to: file.path.clone(),
        output: None,
        diagnostics: analysis.unread(index),
        headers: Default::default(),
    };
    let mut found = Migration {
        files: project.files.iter().enumerate().map(unchanged).collect(),
        ..Migration::default()
    };
    for (file, diagnostic) in export.diagnostics {
        found.files[file].diagnostics.push(diagnostic);
    }
    let mut findings = findings::collect(project, &found);
    findings.retain(|it| project.file(it.path).is_some());
    print(anstream::stdout(), |out| terminal::human(out, &findings))?;
    let (written, refused) = (export.manifest.kernels.len(), export.manifest.refused.len());
    anstream::eprintln!(
        "Exported {written} of {} to {}: {}.",
        terminal::counted(written + refused, "kernel"),
        terminal::printable(&args.output.to_string_lossy()),
        terminal::tally(&findings),
    );
    Ok(Status::of(&findings))
}
