//! `cuport migrate`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, ValueHint};
use path_clean::PathClean;

use super::options::{self, Input};
use super::{Status, beside, print, progress, summary};
use crate::output::by_hand::HandWritten;
use crate::output::folder::Consent;
use crate::output::tree::Tree;
use crate::output::{findings, folder, package, terminal};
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

    /// Keep CUDA, and add the migrated project as one more back end, in DIR [default: sycl or hip]
    #[arg(long, value_name = "DIR", group = "destination", require_equals = true, value_hint = ValueHint::DirPath)]
    beside: Option<Option<PathBuf>>,

    /// With --in-place, change files that have uncommitted changes or are untracked
    #[arg(long, conflicts_with_all = ["output", "beside"])]
    allow_dirty: bool,

    /// With --in-place, change files that have staged changes
    #[arg(long, conflicts_with_all = ["output", "beside"])]
    allow_staged: bool,

    /// With --in-place, change files without asking git
    #[arg(long, conflicts_with_all = ["output", "beside"])]
    allow_no_vcs: bool,

    /// Settle the conflicts without markers in a file or folder of the output for your copy
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    keep_yours: Vec<PathBuf>,

    /// Take OUT as this project's, though it was last written from another place and looks different
    #[arg(long, conflicts_with = "in_place")]
    same_project: bool,

    /// Then build it for every vendor, and show the compiler's errors at their CUDA lines
    #[cfg_attr(unix, arg(long))]
    #[cfg_attr(not(unix), arg(skip))]
    verify: bool,

    /// Write the support headers to DIR as a CMake package that projects share, and not to the project
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    package: Option<PathBuf>,

    #[command(flatten)]
    input: Input,
}

const EXAMPLES: &str = "\
Examples:
  cuport migrate app -o app-sycl
  cuport migrate app -o app-sycl --verify
  cuport migrate . --in-place
  cuport migrate . --beside                            Keeps CUDA, and adds the folder sycl
  cuport migrate samples/scan --root samples -o out    Also takes the headers that it shares
  cuport migrate app --to hip -o app-hip";

pub fn run(args: Args) -> Result<Status> {
    let (mut request, rules) = args.input.resolve()?;
    let (root, _) = walk::locate(&request.paths, request.root.as_deref())?;
    let default = || beside::default_folder(&root, rules.target);
    let copy = args
        .beside
        .clone()
        .map(|named| named.unwrap_or_else(default));
    let out = match args.output.as_ref().or(copy.as_ref()) {
        Some(out) => {
            let out = folder::locate(out)?;
            folder::check(&out, &root, &request.paths)?;
            request.skip.push(out.clone());
            request.output = Some(out.clone());
            out
        }
        None => match folder::resume(&root)? {
            Some(written) => return args.finish(summary::resumed(&root, &written), &root, &root),
            None => root.clone(),
        },
    };

    let consent = Consent {
        same_project: args.same_project,
        keep_yours: args
            .keep_yours
            .iter()
            .map(|path| inside(&out, path))
            .collect::<Result<_>>()?,
    };

    let shared = args.package.clone().or(args.input.config()?.package);
    let shared = shared.or_else(|| package::of(&out));
    let shared = shared.as_deref().map(folder::locate).transpose()?;
    request
        .skip
        .extend(shared.iter().map(|folder| folder.join("include/cuport")));

    let analysis = options::analyse(&request, rules)?;
    let project = analysis.project();
    let mut migration = progress::migrate(&analysis);
    let by_hand = HandWritten::find(&out, analysis.rules())?;
    by_hand.supply(&mut migration, analysis.rules());
    let with_old_launches = by_hand.with_old_launches(&migration);
    if let Some(folder) = &shared {
        package::depend_on(&mut migration, analysis.rules(), folder, &out)?;
    }
    let mut findings = findings::collect(project, &migration);
    let mut tree = Tree::new(project, &migration)?;
    let switches = copy.map(|_| beside::prepare(&mut tree, &out)).transpose()?;
    if args.in_place && !args.allow_no_vcs {
        args.ensure_restorable(&tree)?;
    }
    let hidden = summary::hidden_from_git(&tree, args.in_place);
    if args.in_place && !(args.allow_dirty || args.allow_no_vcs || hidden.is_empty()) {
        bail!(
            "--in-place would make files that git ignores, which no commit would hold: \
             change .gitignore, or pass --keep-names or --allow-dirty\n  {}",
            hidden.join("\n  ")
        );
    }
    if let Some(folder) = &shared {
        package::write(folder, analysis.rules())?;
    }
    let written = progress::spin("Writing", || {
        folder::write(&out, &tree, &findings, &consent)
    })?;
    let mut positions = 0..;
    findings.retain(|_| {
        positions
            .next()
            .is_some_and(|at| written.ported.binary_search(&at).is_err())
    });

    print(anstream::stderr(), |out| terminal::human(out, &findings))?;
    for (path, header) in by_hand.add_includes(analysis.rules())? {
        let path = terminal::printable(&findings::shown(path));
        anstream::eprintln!(
            "Added `#include <{header}>` to {path}, for names that have moved there."
        );
    }
    for path in with_old_launches {
        summary::warn(&format!(
            "{} has a launch that you wrote. If its kernel uses warps, it must now say so: \
             `cuport::launch<k, cuport::warps>`, from <cuport/launch_needs.hpp>",
            terminal::printable(&findings::shown(path))
        ));
    }
    summary::warn_of_hidden(hidden);
    if let Some(switches) = &switches {
        beside::add_switches(switches, &tree)?;
    }
    for path in &consent.keep_yours {
        if !written.notes.iter().any(|note| note.path.starts_with(path)) {
            summary::warn(&format!(
                "--keep-yours: nothing to settle in {}",
                path.display()
            ));
        }
    }
    let status = summary::migrated(&out, &tree, analysis.rules(), &findings, &written);
    summary::next_steps(&out, &findings, status, args.verify);
    args.finish(status, &root, &out)
}

/// A path that the user gives, as seen from the output folder. It need not exist.
fn inside(out: &Path, path: &Path) -> Result<PathBuf> {
    let full = std::path::absolute(path)?.clean();
    let folder = folder::locate(full.parent().unwrap_or(&full))?;
    let real = folder.join(full.file_name().unwrap_or_default());
    let inside = real.strip_prefix(out).ok().map(Path::to_owned);
    inside.with_context(|| {
        format!(
            "--keep-yours: {} is not in {}",
            path.display(),
            out.display()
        )
    })
}

impl Args {
    #[cfg_attr(not(unix), allow(unused_variables))]
    fn finish(&self, status: Status, root: &Path, out: &Path) -> Result<Status> {
        #[cfg(unix)]
        if self.verify {
            let (paths, options) = (&self.input.paths, self.input.options.clone());
            return Ok(status.max(super::verify::after_migration(paths, root, out, options)?));
        }
        Ok(status)
    }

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
