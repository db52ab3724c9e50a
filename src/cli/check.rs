//! `cuport check`

use std::io;

use anyhow::Result;

use super::options::Input;
use super::{Status, print, progress};
use crate::output::{findings, json, terminal};

/// List what a migration would leave for a person, and write nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

const EXAMPLES: &str = "\
Examples:
  cuport check app
  cuport check app --format json > findings.json
  cuport check src/solver.cu --root . -I include";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// With the line of source and the help
    Human,
    /// One line each
    Concise,
    /// An array of objects
    Json,
}

pub fn run(args: Args) -> Result<Status> {
    let analysis = args.input.analyse()?;
    let migration = progress::migrate(&analysis);
    let findings = findings::collect(analysis.project(), &migration);
    match args.format {
        Format::Human => print(anstream::stdout(), |out| terminal::human(out, &findings)),
        Format::Concise => print(io::stdout(), |out| terminal::concise(out, &findings)),
        Format::Json => print(io::stdout(), |out| json::write(out, &findings)),
    }?;
    if args.format == Format::Human {
        let files = terminal::counted(analysis.project().files.len(), "file");
        anstream::eprintln!("Checked {files}: {}.", terminal::tally(&findings));
    }
    Ok(Status::of(&findings))
}
