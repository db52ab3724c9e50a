//! The command line. Each subcommand has a file with its `Args` and a `run` function.
//!
//! Results go to standard output through [`print`], never `println!`, which panics on a
//! closed pipe. Messages go to standard error through `anstream::eprintln!`, which does not.

mod beside;
mod check;
mod diff;
mod explain;
mod export;
mod lsp;
mod manual;
mod migrate;
mod options;
mod progress;
mod report;
mod summary;
#[cfg(unix)]
mod toolchain;
#[cfg(unix)]
mod verify;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::diagnostic::{Code, Severity};
use crate::output::findings::Finding;
use crate::output::terminal::printable;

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
  cuport verify app-sycl --run      Build it for every vendor, and run it on this machine's devices

Exit status:
  0  Done, and nothing needs a person
  1  Done, but errors remain
  2  Could not do the job";

#[derive(Subcommand)]
enum Command {
    Migrate(migrate::Args),
    Diff(diff::Args),
    Check(check::Args),
    Export(export::Args),
    #[cfg(unix)]
    Verify(Box<verify::Args>),
    #[cfg(unix)]
    Toolchain(toolchain::Args),
    Report(report::Args),
    Explain(explain::Args),
    Lsp(lsp::Args),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Command {
    fn run(self) -> Result<Status> {
        match self {
            Command::Migrate(args) => migrate::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Check(args) => check::run(args),
            Command::Export(args) => export::run(args),
            #[cfg(unix)]
            Command::Verify(args) => verify::run(*args),
            #[cfg(unix)]
            Command::Toolchain(args) => toolchain::run(args),
            Command::Report(args) => report::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Lsp(args) => lsp::run(args),
            Command::Completions(args) => manual::completions(args),
            Command::Man(args) => manual::man(args),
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

impl Status {
    fn of(findings: &[Finding]) -> Status {
        let of_one = |finding: &Finding| match finding.diagnostic {
            found if found.code == Code::Internal => Status::Failed,
            found if found.severity == Severity::Error => Status::Errors,
            _ => Status::Done,
        };
        findings.iter().map(of_one).max().unwrap_or(Status::Done)
    }
}

/// Writes a result to `out`. A reader that has left, as `head` does, changes no exit status.
fn print(out: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(out);
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        result => result.context("cannot write the result"),
    }
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let status = match Cli::parse().command.run() {
        Ok(status) => status,
        Err(error) if error.chain().any(is_closed_pipe) => Status::Done,
        Err(error) => {
            let red = anstyle::AnsiColor::Red.on_default().bold();
            let message = format!("{error:#}");
            let lines: Vec<String> = message.lines().map(printable).collect();
            anstream::eprintln!("{red}error{red:#}: {}", lines.join("\n"));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Analysis;
    use crate::output::findings;
    use crate::rules::Rules;
    use crate::source::{Kind, Project, SourceFile, Target};

    #[test]
    fn a_panic_in_one_file_names_it_spares_the_others_and_fails() {
        let mut rules = Rules::builtin(Target::Sycl);
        let broken = rules.names.get_mut("cudaFree").unwrap();
        (broken.family, broken.rule.include) = (usize::MAX, None);
        let file = |path: &str, text: &str| SourceFile {
            path: path.into(),
            kind: Kind::Cuda,
            text: text.into(),
        };
        let files = vec![
            file("a.cu", "int f(int* p) { return cudaFree(p); }"),
            file("b.cu", "__global__ void k() {}"),
        ];
        let project = Project {
            files,
            ..Project::default()
        };
        let analysis = Analysis::new(project, rules);
        let migration = analysis.migrate(&|| {});
        let findings = findings::collect(analysis.project(), &migration);
        assert_eq!(Status::of(&findings), Status::Failed);
        assert_eq!(
            findings.iter().map(|found| found.path).collect::<Vec<_>>(),
            ["a.cu"]
        );
        assert!(migration.files[0].output.is_none() && migration.files[1].output.is_some());
    }
}
