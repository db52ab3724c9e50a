//! `cuport diff`

use std::io;
use std::path::Path;

use anstream::eprintln;
use anyhow::Result;

use super::options::Input;
use super::{Status, print, progress, summary};
use crate::output::tree::Tree;
use crate::output::{findings, git, patch, terminal};

/// Print the migration as a patch that `git apply` takes in the root
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,
}

const EXAMPLES: &str = "\
Examples:
  cuport diff app | less
  cd app && cuport diff . | git apply";

pub fn run(args: Args) -> Result<Status> {
    let analysis = args.input.analyse()?;
    let project = analysis.project();
    let migration = progress::migrate(&analysis);
    let findings = findings::collect(project, &migration);
    let tree = Tree::new(project, &migration)?;

    // Git reads a patch's paths from the top of the repository, and silently passes over those
    // that then lie outside the folder it runs in.
    let top = git::work_tree(&project.root).unwrap_or(&project.root);
    let below_top = project.root.strip_prefix(top)?;
    let is_here = dunce::canonicalize(".").is_ok_and(|here| here.starts_with(&project.root));
    let prefix = if is_here { below_top } else { Path::new("") };
    print(io::stdout(), |out| patch::write(out, &tree, prefix))?;

    print(anstream::stderr(), |out| terminal::human(out, &findings))?;
    eprintln!(
        "{}: {}.",
        summary::changes(&tree),
        terminal::tally(&findings)
    );
    if prefix != below_top && tree.changed().next().is_some() {
        let folder = terminal::quoted(&below_top.to_string_lossy());
        eprintln!("The root is a subfolder of a repository: use `git apply --directory {folder}`.");
    }
    Ok(Status::of(&findings))
}
