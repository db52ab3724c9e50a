//! `cuport diff`

use std::io;
use std::path::Path;

use anstream::{AutoStream, ColorChoice, eprintln};
use anyhow::Result;

use super::options::Input;
use super::{Status, print, progress, summary};
use crate::output::tree::Tree;
use crate::output::{colour, findings, folder, package, patch, stat, terminal};
use crate::source::git;

/// Print the migration as a patch that `git apply` takes in the root
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// Print the number of changed lines in each file instead
    #[arg(long)]
    stat: bool,

    /// Leave the support headers out
    #[arg(long)]
    no_headers: bool,

    /// When to colour the output and mark the changed words
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = clap::ColorChoice::Auto)]
    color: clap::ColorChoice,
}

const EXAMPLES: &str = "\
Examples:
  cuport diff app --color always | less -R
  cuport diff app --stat
  cd app && cuport diff . | git apply";

pub fn run(args: Args) -> Result<Status> {
    let analysis = args.input.analyse()?;
    let project = analysis.project();
    let mut migration = progress::migrate(&analysis);
    if let Some(folder) = args.input.config()?.package {
        let folder = folder::locate(&folder)?;
        package::depend_on(&mut migration, analysis.rules(), &folder, &project.root)?;
    } else if args.no_headers {
        package::leave_out_headers(&mut migration, analysis.rules());
    }
    let findings = findings::collect(project, &migration);
    let tree = Tree::new(project, &migration)?;

    // Git reads a patch's paths from the top of the repository, and silently passes over those
    // that then lie outside the folder it runs in.
    let top = git::work_tree(&project.root).unwrap_or(&project.root);
    let below_top = project.root.strip_prefix(top)?;
    let is_here = dunce::canonicalize(".").is_ok_and(|here| here.starts_with(&project.root));
    let prefix = if is_here { below_top } else { Path::new("") };
    let choice = match args.color {
        clap::ColorChoice::Auto => AutoStream::choice(&io::stdout()),
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    };
    let styled = AutoStream::new(io::stdout(), choice);
    if args.stat {
        print(styled, |out| stat::write(out, &tree))?;
    } else if choice == ColorChoice::Never {
        print(io::stdout(), |out| patch::write(out, &tree, prefix))?;
    } else {
        let mut plain = Vec::new();
        patch::write(&mut plain, &tree, prefix)?;
        print(styled, |out| colour::write(out, &plain))?;
    }

    print(anstream::stderr(), |out| terminal::human(out, &findings))?;
    eprintln!(
        "{}: {}.",
        summary::changes(&tree),
        terminal::tally(&findings)
    );
    summary::warn_of_hidden(summary::hidden_from_git(&tree, false));
    summary::remarks(project, &migration);
    if !args.stat && prefix != below_top && tree.changed().next().is_some() {
        let folder = terminal::quoted(&below_top.to_string_lossy());
        eprintln!("The root is a subfolder of a repository: use `git apply --directory {folder}`.");
    }
    Ok(Status::of(&findings))
}
