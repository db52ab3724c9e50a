//! `cuport lsp`

use anyhow::Result;

use super::Status;
use super::options::{FileOptions, ProjectOptions};

/// Run the language server on standard input and output
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ProjectOptions,

    #[command(flatten)]
    files: FileOptions,

    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(args: Args) -> Result<Status> {
    // The protocol asks for status 1 when the client leaves without a `shutdown` request.
    match crate::lsp::serve(&|paths| args.options.resolve(&args.files, paths))? {
        true => Ok(Status::Done),
        false => Ok(Status::Errors),
    }
}
