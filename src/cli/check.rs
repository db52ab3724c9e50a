//! `cuport check`

use anyhow::Result;

use super::Status;
use super::options::Input;
use crate::diagnostic::Severity;

/// List what a migration would leave for a person, and write nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> Result<Status> {
    let migration = args.input.analyse()?.migrate(&|| {});
    Ok(match migration.count(Severity::Error) {
        0 => Status::Done,
        _ => Status::Errors,
    })
}
