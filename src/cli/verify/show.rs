//! Prints what `verify` found for people: the details of each project, then one table.

use std::io::{self, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use bstr::ByteSlice;
use indicatif::{ProgressBar, ProgressStyle};

use crate::output::{findings, terminal};
use crate::verify::{CompileError, Place, Report, Status, Target, TargetReport, Verdict, list};

const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();
const BOLD: Style = Style::new().bold();

const SHOWN_ERRORS: usize = 20;
const SHOWN_LINES: usize = 10;

/// Hidden unless standard error is a terminal.
pub fn progress(projects: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
    let bar = ProgressBar::new(projects as u64).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

pub fn reports(out: &mut impl Write, reports: &[Report]) -> io::Result<()> {
    for report in reports {
        let mut text = Vec::new();
        details(&mut text, report, reports.len() == 1)?;
        if !text.is_empty() {
            writeln!(
                out,
                "{BOLD}{}{BOLD:#}",
                clean(&report.dir.to_string_lossy())
            )?;
            out.write_all(&text)?;
            writeln!(out)?;
        }
    }
    table(out, reports)
}

/// Among many projects, only what went wrong.
fn details(out: &mut impl Write, report: &Report, is_alone: bool) -> io::Result<()> {
    if !is_alone && report.verdict == Verdict::Clean && report.notes.is_empty() {
        return Ok(());
    }
    for error in report.errors.iter().take(SHOWN_ERRORS) {
        compile_error(out, error)?;
    }
    if let more @ 1.. = report.errors.len().saturating_sub(SHOWN_ERRORS) {
        writeln!(out, "{more} more errors are in the log.")?;
    }
    for target in &report.targets {
        program_output(out, target, is_alone)?;
    }
    let is_alike = |a: &TargetReport, b: &TargetReport| {
        (a.status, &a.reason, &a.log) == (b.status, &b.reason, &b.log)
    };
    for group in report.targets.chunk_by(is_alike) {
        let (first, targets) = (&group[0], group.iter().map(|one| one.target));
        let Some(reason) = &first.reason else {
            continue;
        };
        let (word, style) = match first.status {
            Status::Built => ("not run", Style::new()),
            status => status_word(status),
        };
        let targets = list(&targets.collect::<Vec<_>>());
        writeln!(out, "{targets}: {style}{word}{style:#}: {}", clean(reason))?;
        if let (Status::BuildFailed, Some(log)) = (first.status, &first.log) {
            if !report
                .errors
                .iter()
                .any(|e| e.targets.contains(&first.target))
            {
                indented(out, &std::fs::read(log)?.to_str_lossy(), SHOWN_LINES)?;
            }
            writeln!(out, "  log: {}", log.display())?;
        }
        if let Some(difference) = first.run.as_ref().and_then(|run| run.difference.as_ref()) {
            let shown = |line: &Option<String>| clean(line.as_deref().unwrap_or("(no more lines)"));
            writeln!(out, "  expected: {}", shown(&difference.expected))?;
            writeln!(out, "  actual:   {}", shown(&difference.actual))?;
        }
    }
    if report.todos > 0 {
        let todos = report.todos;
        writeln!(out, "note: places still marked `TODO(cuport ...)`: {todos}")?;
    }
    for note in &report.notes {
        writeln!(out, "note: {note}")?;
    }
    let mut programs: Vec<_> = report
        .targets
        .iter()
        .flat_map(|one| &one.programs)
        .collect();
    programs.dedup();
    if is_alone
        && !report
            .targets
            .iter()
            .any(|one| one.status == Status::BuildFailed)
    {
        for program in programs {
            writeln!(out, "program: {}", clean(&program.to_string_lossy()))?;
        }
    }
    Ok(())
}

fn program_output(out: &mut impl Write, target: &TargetReport, is_alone: bool) -> io::Result<()> {
    let lines = match target.status {
        Status::Ran | Status::RunFailed if is_alone => usize::MAX,
        Status::RunFailed => SHOWN_LINES,
        _ => return Ok(()),
    };
    for run in target.run.iter() {
        writeln!(out, "output on {}:", run.device)?;
        // What a program that had to be ended printed may have no end.
        let lines = run.exit_code.map_or(SHOWN_LINES, |_| lines);
        indented(out, &run.stdout, lines)?;
        indented(out, &run.stderr, lines)?;
    }
    Ok(())
}

/// The last `count` lines of `text`.
fn indented(out: &mut impl Write, text: &str, count: usize) -> io::Result<()> {
    let skipped = text.lines().count().saturating_sub(count);
    (text.lines().skip(skipped)).try_for_each(|line| writeln!(out, "  | {}", clean(line)))
}

fn compile_error(out: &mut impl Write, error: &CompileError) -> io::Result<()> {
    let (targets, message) = (list(&error.targets), clean(&error.message));
    writeln!(out, "{RED}error{RED:#} [{targets}]: {message}")?;
    for (label, place) in [("at", &error.place), ("from", &error.original)] {
        let Some(Place { file, line, column }) = place else {
            continue;
        };
        let column = column
            .map(|column| format!(":{column}"))
            .unwrap_or_default();
        let shown = clean(&findings::shown(file));
        writeln!(out, "  {label:>4} {shown}:{line}{column}")?;
        let text = std::fs::read(file).unwrap_or_default();
        if let Some(text) = text.lines().nth(line.saturating_sub(1)) {
            writeln!(out, "     | {}", clean(text.to_str_lossy().trim()))?;
        }
    }
    Ok(())
}

/// A project's text must not move the terminal's cursor.
fn clean(text: &str) -> String {
    terminal::printable(&anstream::adapter::strip_str(text).to_string())
}

fn table(out: &mut impl Write, reports: &[Report]) -> io::Result<()> {
    let of = |report: &Report, target: Target| {
        let mut targets = report.targets.iter();
        Some(targets.find(|one| one.target == target)?.status)
    };
    let mut targets = Target::ALL.to_vec();
    targets.retain(|&target| reports.iter().any(|report| of(report, target).is_some()));

    let titles = targets.iter().map(|target| target.name());
    let titles = ["project"].into_iter().chain(titles).chain(["verdict"]);
    let mut rows: Vec<Vec<_>> = vec![titles.map(|title| (title.to_owned(), BOLD)).collect()];
    for report in reports {
        let statuses = targets.iter().map(|&target| of(report, target));
        let words = statuses.map(|status| status.map_or(("-", Style::new()), status_word));
        let words = words.chain([verdict_word(report.verdict)]);
        let name = (clean(&report.dir.to_string_lossy()), Style::new());
        let cells = words.map(|(word, style)| (word.to_owned(), style));
        rows.push([name].into_iter().chain(cells).collect());
    }
    let width = |column: usize| rows.iter().map(|row| row[column].0.chars().count()).max();
    let mut widths: Vec<_> = (0..=targets.len())
        .filter_map(width)
        .map(|n| n + 2)
        .collect();
    widths.push(0);
    for row in &rows {
        for ((text, style), width) in row.iter().zip(&widths) {
            write!(out, "{style}{text:width$}{style:#}")?;
        }
        writeln!(out)?;
    }
    if reports.len() > 1 {
        let mut verdicts: Vec<_> = reports.iter().map(|report| report.verdict).collect();
        verdicts.sort();
        let count = |same: &[Verdict]| format!("{}: {}", verdict_word(same[0]).0, same.len());
        let counts: Vec<_> = verdicts.chunk_by(Verdict::eq).map(count).collect();
        writeln!(out, "\n{} projects; {}", reports.len(), counts.join(", "))?;
    }
    Ok(())
}

fn status_word(status: Status) -> (&'static str, Style) {
    match status {
        Status::NotTried => ("not tried", YELLOW),
        Status::BuildFailed => ("build failed", RED),
        Status::Built => ("built", GREEN),
        Status::BuiltCannotRun => ("built, cannot run", YELLOW),
        Status::RunFailed => ("run failed", RED),
        Status::Ran => ("ran", GREEN),
        Status::WrongOutput => ("wrong output", RED),
        Status::Matched => ("matched", GREEN),
    }
}

fn verdict_word(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Clean => ("clean", GREEN),
        Verdict::NeedsAPerson => ("needs a person", YELLOW),
        Verdict::FailedThoughClean => ("failed though reported clean", RED),
        Verdict::Failed => ("failed", RED),
        Verdict::Incomplete => ("incomplete", YELLOW),
    }
}
