//! `cuport completions` and `cuport man`, both made from the definition of the command line.

use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use clap::{CommandFactory, ValueHint};
use clap_complete::Shell;

use super::{Cli, Status, print};

/// Print a shell's completions for cuport
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuport completions bash > ~/.local/share/bash-completion/completions/cuport
  cuport completions fish > ~/.config/fish/completions/cuport.fish")]
pub struct CompletionsArgs {
    /// The shell
    shell: Shell,
}

pub fn completions(args: CompletionsArgs) -> Result<Status> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "cuport", &mut script);
    print(io::stdout(), |out| out.write_all(&script))?;
    Ok(Status::Done)
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuport man | man -l -
  cuport man -o ~/.local/share/man/man1")]
pub struct ManArgs {
    /// The folder to write the pages to
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: Option<PathBuf>,
}

pub fn man(args: ManArgs) -> Result<Status> {
    match args.output {
        Some(folder) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
        None => print(io::stdout(), |out| {
            clap_mangen::Man::new(Cli::command()).render(out)
        })?,
    }
    Ok(Status::Done)
}
