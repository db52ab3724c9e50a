//! The options of `verify` that say what to run, and what to compare it with.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueHint;

use super::parse_seconds;
use crate::verify::{Comparison, Invocation, Reference, Tolerance};

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    /// Run the program on the CPU and on each GPU here; with nvcc, compare it with the original
    #[arg(long)]
    run: bool,

    /// Do not build and run the original, though nvcc and a GPU are there
    #[arg(long, requires = "runs", conflicts_with = "compares")]
    no_compare: bool,

    /// Run this shell command in the built copy, in place of the program
    #[arg(long, conflicts_with = "args")]
    command: Option<String>,

    /// Which program to run, if the build makes several
    #[arg(long, value_name = "NAME", requires = "runs")]
    program: Option<PathBuf>,

    /// The time limit for each run
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = parse_seconds)]
    timeout: Duration,

    /// Run, and compare with the original's output in this file; {dir} and {name} are the project's
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    expect: Option<String>,

    /// Run, and compare with the CUDA original in this folder; needs nvcc and a GPU
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    against: Option<String>,

    /// How far numbers with a fraction or an exponent may differ, relative to their size
    #[arg(long, value_name = "BOUND", default_value = "1e-5", value_parser = parse_bound)]
    #[arg(requires = "compares")]
    tolerance: f64,

    /// How far they may differ whatever their size
    #[arg(long, value_name = "BOUND", default_value = "0", value_parser = parse_bound)]
    #[arg(requires = "compares")]
    abs_tolerance: f64,

    /// Allow no difference within a line
    #[arg(long, requires = "compares", conflicts_with_all = ["tolerance", "abs_tolerance"])]
    exact: bool,

    /// Leave out lines that match a regular expression; may be repeated
    #[arg(long, value_name = "REGEX", requires = "compares")]
    ignore: Vec<regex::bytes::Regex>,

    /// The program's arguments
    #[arg(last = true, requires = "runs")]
    args: Vec<OsString>,
}

impl RunArgs {
    pub fn invocation(&self) -> Option<Invocation> {
        let is_asked = self.run || [&self.command, &self.expect, &self.against] != [&None; 3];
        is_asked.then(|| Invocation {
            program: self.program.clone(),
            args: self.args.clone(),
            command: self.command.clone(),
            timeout: self.timeout,
        })
    }

    pub fn reference(&self) -> Option<Reference> {
        let recorded = self.expect.clone().map(Reference::Recorded);
        let named = recorded.or(self.against.clone().map(Reference::Original));
        named.or((!self.no_compare).then_some(Reference::WhereAtHand))
    }

    pub fn comparison(&self) -> Comparison {
        Comparison {
            tolerance: (!self.exact).then_some(Tolerance {
                relative: self.tolerance,
                absolute: self.abs_tolerance,
            }),
            ignore: self.ignore.clone(),
            varying: None,
        }
    }
}

fn parse_bound(text: &str) -> Result<f64> {
    let bound: f64 = text.parse()?;
    ensure!(bound >= 0.0 && bound.is_finite(), "it must be 0 or more");
    Ok(bound)
}
