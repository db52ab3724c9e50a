//! `cuport verify` on the folders that `export` wrote.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{Args, Format};
use crate::cli::{Status, print};
use crate::export::folder;
use crate::output::terminal::{counted, printable};
use crate::verify::{self, kernels};

/// `None` if the folders hold migrated projects.
pub(super) fn run(args: &Args, dirs: &[&Path]) -> Result<Option<Status>> {
    let lists: Vec<_> = dirs.iter().filter_map(|dir| folder::read(dir)).collect();
    if lists.is_empty() {
        return Ok(None);
    }
    ensure!(
        lists.len() == dirs.len(),
        "verify exported kernels and migrated projects in separate commands"
    );
    ensure!(
        args.running.invocation().is_none()
            && !args.record
            && args.target.is_empty()
            && args.build.flags.is_empty(),
        "exported kernels are only compiled; leave out the options for targets, flags and running"
    );
    verify::end_commands_on_signal()?;
    let (compiler, limit) = (args.build.compiler.as_deref(), args.build.build_timeout);
    let compile = |(dir, list): (&&Path, _)| kernels::compile(dir, list, compiler, limit);
    let all = dirs
        .iter()
        .zip(&lists)
        .map(compile)
        .collect::<Result<Vec<_>>>()?;
    print(anstream::stdout(), |out| {
        if let Format::Json = args.format {
            return writeln!(out, "{}", serde_json::to_string_pretty(&all)?);
        }
        for folder in &all {
            let errors: Vec<&String> = folder.kernels.iter().flat_map(|it| &it.error).collect();
            for line in errors.iter().flat_map(|it| it.lines()) {
                writeln!(out, "{}", printable(line))?;
            }
            let (dir, count) = (
                printable(&folder.dir.to_string_lossy()),
                folder.kernels.len(),
            );
            let (compiled, language) = (count - errors.len(), folder.target.name());
            writeln!(
                out,
                "{dir}: {compiled} of {} compiled as {language}, and not run",
                counted(count, "kernel")
            )?;
        }
        Ok(())
    })?;
    let has_failed = all
        .iter()
        .flat_map(|it| &it.kernels)
        .any(|it| it.error.is_some());
    Ok(Some(if has_failed {
        Status::Errors
    } else {
        Status::Done
    }))
}
