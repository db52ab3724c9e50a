//! `cuport migrate`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{ArgGroup, ValueHint};

use super::options::{self, Input};
use super::{Status, print, progress, summary};
use crate::output::tree::Tree;
use crate::output::{findings, folder, terminal};
use crate::source::git::{self, Risk};
use crate::source::walk;

/// Write the migrated project: sources, build files, support headers and all other files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("destination").required(true))]
pub struct Args {
    /// The folder to write; edits made there since the last run are kept
    #[arg(short, long, value_name = "OUT", group = "destination", value_hint = ValueHint::DirPath)]
    output: Option<PathBuf>,

    /// Change the project itself
    #[arg(long, group = "destination")]
    in_place: bool,

    /// With --in-place, change files that have uncommitted changes or are untracked
    #[arg(long, conflicts_with = "output")]
    allow_dirty: bool,

    /// With --in-place, change files that have staged changes
    #[arg(long, conflicts_with = "output")]
    allow_staged: bool,

    /// With --in-place, change files without asking git
    #[arg(long, conflicts_with = "output")]
    allow_no_vcs: bool,

    #[command(flatten)]
    input: Input,
}

const EXAMPLES: &str = "\
Examples:
  cuport migrate app -o app-sycl
  cuport migrate . --in-place
  cuport migrate samples/scan --root samples -o out    Also takes the headers that it shares
  cuport migrate app --to hip -o app-hip";

pub fn run(args: Args) -> Result<Status> {
    let (mut request, rules) = args.input.resolve()?;
    let (root, _) = walk::locate(&request.paths, request.root.as_deref())?;
    let out = match &args.output {
        Some(out) => {
            let out = folder::locate(out)?;
            folder::check(&out, &root, &request.paths)?;
            request.skip.push(out.clone());
            request.output = Some(out.clone());
            out
        }
        None => match folder::resume(&root)? {
            Some(written) => return Ok(summary::resumed(&root, &written)),
            None => root,
        },
    };

    let analysis = options::analyse(&request, rules)?;
    let project = analysis.project();
    let migration = progress::migrate(&analysis);
    let findings = findings::collect(project, &migration);
    let tree = Tree::new(project, &migration)?;
    if args.in_place && !args.allow_no_vcs {
        args.ensure_restorable(&tree)?;
    }
    let written = progress::spin("Writing", || folder::write(&out, &tree, &findings))?;

    print(anstream::stderr(), |out| terminal::human(out, &findings))?;
    Ok(summary::migrated(
        &out,
        &tree,
        analysis.rules(),
        &findings,
        &written,
    ))
}

impl Args {
    fn ensure_restorable(&self, tree: &Tree) -> Result<()> {
        let originals = tree.changed().filter_map(|entry| entry.original.as_ref());
        let paths: Vec<_> = originals
            .map(|old| tree.project.root.join(old.path))
            .collect();
        let mut risks = git::at_risk(&paths)?;
        risks.retain(|(_, risk)| match risk {
            Risk::NoRepository => true,
            Risk::Untracked | Risk::Modified => !self.allow_dirty,
            Risk::Staged => !self.allow_dirty && !self.allow_staged,
        });
        if risks.iter().any(|(_, risk)| *risk == Risk::NoRepository) {
            bail!(
                "{} is not in a git repository, so --in-place could not be undone: \
                 commit it, write elsewhere with -o, or pass --allow-no-vcs",
                tree.project.root.display()
            );
        }
        let line = |(path, risk): &(&Path, Risk)| {
            let state = format!("{risk:?}").to_lowercase();
            format!(
                "\n  {} ({state})",
                terminal::printable(&findings::shown(path))
            )
        };
        if !risks.is_empty() {
            let files: String = risks.iter().map(line).collect();
            bail!(
                "--in-place would change files that are not committed: \
                 commit them, or pass --allow-dirty{files}"
            );
        }
        Ok(())
    }
}
