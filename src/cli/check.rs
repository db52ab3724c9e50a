//! `cuport check`

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;

use super::options::Input;
use super::{Status, print, progress, summary};
use crate::analysis::Analysis;
use crate::output::baseline::{self, Baseline};
use crate::output::findings::{self, Finding};
use crate::output::{github, gitlab, identity, json, markdown, sarif, since, terminal};

/// List what a migration would leave for a person, and write nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    input: Input,

    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,

    /// Report only what came after the current branch left a git revision
    #[arg(long, value_name = "REF")]
    since: Option<String>,

    /// Report only what a baseline does not hold
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    baseline: Option<PathBuf>,

    /// Record the diagnostics as a baseline instead of printing them
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["format", "since", "baseline"])]
    write_baseline: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  cuport check app
  cuport check app --format json > findings.json
  cuport check src/solver.cu --root . -I include
  cuport check . --since origin/main --format github
  cuport check . --write-baseline cuport-baseline.json";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// With the line of source and the help
    Human,
    /// One line each
    Concise,
    /// An array of objects
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
    /// A summary for a pull request comment
    Markdown,
}

pub fn run(args: Args) -> Result<Status> {
    let analysis = args.input.analyse()?;
    let project = analysis.project();
    let migration = progress::migrate(&analysis);
    let all = findings::collect(project, &migration);
    summary::remarks(project, &migration);
    if let Some(path) = &args.write_baseline {
        Baseline::new(&all, &baseline::naming(path, &project.root)?).write(path)?;
        anstream::eprintln!("Wrote {}: {}.", path.display(), terminal::tally(&all));
        let failed = Status::of(&all) == Status::Failed;
        return Ok(if failed { Status::Failed } else { Status::Done });
    }

    // Fingerprints count equal lines, so they are taken before any is left out.
    let mut hosted = identity::hosted(project, &all);
    let mut is_known = args.known(&analysis, &all)?.into_iter();
    hosted.retain(|_| is_known.next() == Some(false));
    let findings: Vec<Finding> = hosted.iter().map(|one| one.finding.clone()).collect();
    let known = all.len() - findings.len();
    match args.format {
        Format::Human => print(anstream::stdout(), |out| terminal::human(out, &findings)),
        Format::Concise => print(io::stdout(), |out| terminal::concise(out, &findings)),
        Format::Json => print(io::stdout(), |out| json::write(out, &findings)),
        Format::Sarif => print(io::stdout(), |out| sarif::write(out, &hosted)),
        Format::Github => print(io::stdout(), |out| github::write(out, &hosted)),
        Format::Gitlab => print(io::stdout(), |out| gitlab::write(out, &hosted)),
        Format::Markdown => print(io::stdout(), |out| markdown::write(out, &hosted, known)),
    }?;
    if args.format == Format::Sarif && hosted.len() > sarif::MOST_RESULTS {
        let (most, all) = (sarif::MOST_RESULTS, hosted.len());
        summary::warn(&format!(
            "GitHub takes {most} results, so of {all} the least severe are left out"
        ));
    }
    if args.format == Format::Human {
        let files = terminal::counted(project.files.len(), "file");
        anstream::eprintln!("Checked {files}: {}.", terminal::tally(&findings));
        summary::optional_errors(project, &findings);
        summary::by_cause(&findings);
        if known > 0 {
            let known = terminal::counted(known, "known diagnostic");
            anstream::eprintln!("Left out: {known}.");
        }
    }
    Ok(Status::of(&findings))
}

impl Args {
    /// For each finding, whether the baseline or the earlier revision has it.
    fn known(&self, analysis: &Analysis, all: &[Finding]) -> Result<Vec<bool>> {
        let mut known = vec![false; all.len()];
        if let Some(path) = &self.baseline {
            let baseline = Baseline::read(path)?;
            known = baseline.knows(all, &baseline::naming(path, &analysis.project().root)?);
        }
        if let Some(revision) = &self.since {
            let since::Earlier { project, renamed } = since::earlier(analysis.project(), revision)?;
            let earlier = Analysis::new(project, analysis.rules().clone());
            let migration = progress::migrate(&earlier);
            let present = |path: &Path| renamed.get(path).map_or(path, |new| new).to_owned();
            let then = Baseline::new(&findings::collect(earlier.project(), &migration), &present);
            for (known, was_there) in known.iter_mut().zip(then.knows(all, &Path::to_owned)) {
                *known |= was_there;
            }
        }
        Ok(known)
    }
}
