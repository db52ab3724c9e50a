//! `cuport completions` and `cuport man`, both made from the definition of the command line.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use clap::{CommandFactory, ValueHint};
use clap_complete::Shell;

use super::{Cli, Status, print};
use crate::output::guard::{Maker, Product};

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
        Some(folder) => {
            fs::create_dir_all(&folder)
                .with_context(|| format!("cannot create {}", folder.display()))?;
            let mut command = Cli::command().disable_help_subcommand(true);
            command.build();
            write_pages(&command, &folder)?;
        }
        None => print(io::stdout(), |out| {
            clap_mangen::Man::new(Cli::command()).render(out)
        })?,
    }
    Ok(Status::Done)
}

const PAGE: Product = Product {
    name: "a man page",
    maker: |bytes| match bytes
        .lines()
        .take(4)
        .any(|line| line.starts_with(b".TH cuport"))
    {
        true => Maker::Cuport,
        false => Maker::Other,
    },
};

fn write_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let (man, mut page) = (clap_mangen::Man::new(command.clone()), Vec::new());
    man.render(&mut page)?;
    PAGE.write(&folder.join(man.get_filename()), &page)?;
    (command.get_subcommands()).try_for_each(|inner| write_pages(inner, folder))
}
