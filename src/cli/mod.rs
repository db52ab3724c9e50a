//! The command line. Each subcommand has a file with its `Args` and a `run` function.
//!
//! Results go to standard output through `write!` and `?`, never `println!`, which panics on a
//! closed pipe. Messages go to standard error through `anstream::eprintln!`, which does not.

mod check;
mod options;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Migrates CUDA projects to portable SYCL
#[derive(Parser)]
#[command(name = "cuport", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  cuport check app                  List what would need a person
  cuport migrate app -o app-sycl    Write the SYCL project
  cuport verify app-sycl --run      Build it for every vendor and run it on the CPU

Exit status:
  0  Done, and nothing needs a person
  1  Done, but errors remain
  2  Could not do the job";

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
}

impl Command {
    fn run(self) -> Result<Status> {
        match self {
            Command::Check(args) => check::run(args),
        }
    }
}

/// How a command ended. Returning an error counts as `Failed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// Nothing needs a person.
    Done = 0,
    /// The job was done, but errors remain.
    Errors = 1,
    /// The job could not be done.
    Failed = 2,
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let status = match Cli::parse().command.run() {
        Ok(status) => status,
        Err(error) if error.chain().any(is_closed_pipe) => Status::Done,
        Err(error) => {
            let red = anstyle::AnsiColor::Red.on_default().bold();
            anstream::eprintln!("{red}error{red:#}: {error:#}");
            Status::Failed
        }
    };
    ExitCode::from(status as u8)
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let of_io = error.downcast_ref().map(io::Error::kind);
    let of_json = || error.downcast_ref::<serde_json::Error>()?.io_error_kind();
    of_io.or_else(of_json) == Some(io::ErrorKind::BrokenPipe)
}
