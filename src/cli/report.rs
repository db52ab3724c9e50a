//! `cuport report`

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueHint;

use super::options::Input;
use super::{Status, progress, summary};
use crate::output::{findings, html, terminal};

/// Write one HTML page that shows what migrates and what remains
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The page to write
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    #[command(flatten)]
    input: Input,
}

const EXAMPLES: &str = "\
Examples:
  cuport report app -o report.html
  cuport report src/cuda --root . -o report.html";

pub fn run(args: Args) -> Result<Status> {
    let analysis = args.input.analyse()?;
    let project = analysis.project();
    let migration = progress::migrate(&analysis);
    let findings = findings::with_ignored(project, &migration);
    let mut page = Vec::new();
    html::write(&mut page, project, analysis.rules(), &migration, &findings)?;
    html::REPORT.write(&args.output, &page)?;
    let name = terminal::printable(&args.output.to_string_lossy());
    anstream::eprintln!("Wrote {name}: {}.", terminal::tally(&findings));
    summary::remarks(project, &migration);
    Ok(Status::of(&findings))
}
