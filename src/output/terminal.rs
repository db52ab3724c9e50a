//! Diagnostics for people to read. The colours are ANSI codes, which `anstream` strips or adapts.

use std::io::{self, Write};
use std::ops::Range;

use bstr::ByteSlice;
use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor::Ansi};

use super::findings::{self, Finding};
use crate::diagnostic::Severity;
use crate::source::without_bom;

/// The most bytes of a line that are shown on either side of a finding's start.
const REACH: usize = 160;

/// Each finding with its line of source.
pub fn human(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let config = term::Config::default();
    for finding in findings {
        let found = finding.diagnostic;
        let severity = match found.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
            Severity::Note => codespan::Severity::Note,
        };
        let excerpt = Excerpt::of(finding);
        let mut report = codespan::Diagnostic::new(severity)
            .with_code(found.code.name())
            .with_message(printable(&found.message));
        report = match finding.text {
            [] => report.with_note(format!("in {}", excerpt.file)),
            _ => report.with_label(Label::primary((), excerpt.marked.clone())),
        };
        if !found.help.is_empty() {
            let lines: Vec<String> = found.help.lines().map(printable).collect();
            report = report.with_note(format!("help: {}", lines.join("\n")));
        }
        let mut rendered = Ansi::new(Vec::new());
        term::emit_to_write_style(&mut rendered, &config, &excerpt, &report)
            .map_err(io::Error::other)?;
        out.write_all(&rendered.into_inner())?;
    }
    Ok(())
}

/// One line a finding, as compilers print them.
pub fn concise(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    for finding in findings {
        let found = finding.diagnostic;
        let (file, message) = (printable(&finding.file), printable(&found.message));
        let (severity, code) = (found.severity.name(), found.code.name());
        let Finding { line, column, .. } = finding;
        writeln!(out, "{file}:{line}:{column}: {severity}[{code}]: {message}")?;
    }
    Ok(())
}

/// As in `2 errors in 1 file, 1 warning`.
pub fn tally(findings: &[Finding]) -> String {
    let errors = (findings.iter()).filter(|finding| finding.diagnostic.severity == Severity::Error);
    let mut files: Vec<_> = errors.map(|finding| finding.path).collect();
    let errors = files.len();
    files.dedup();
    let mut parts = vec![match errors {
        0 => "no errors".to_owned(),
        _ => counted(errors, "error") + " in " + &counted(files.len(), "file"),
    }];
    for severity in [Severity::Warning, Severity::Note] {
        let count = findings::count(findings, severity);
        parts.extend((count > 0).then(|| counted(count, severity.name())));
    }
    parts.join(", ")
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text` without the control characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    let harmless = |c: char| match c {
        '\n' | '\r' => ' ',
        c if c.is_control() && c != '\t' => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(harmless).collect()
}

/// `word` as it must be typed in a shell.
pub fn quoted(word: &str) -> String {
    let word = printable(word);
    let word = if word.starts_with('-') {
        format!("./{word}")
    } else {
        word
    };
    shlex::try_quote(&word).map_or_else(|_| word.clone(), |quoted| quoted.into_owned())
}

/// The line of one finding, as valid and bounded text.
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn of(finding: &Finding) -> Excerpt {
        let range = &finding.diagnostic.range;
        let (before, after) = finding.text.split_at(range.start.min(finding.text.len()));
        let before = without_bom(&before[before.len().saturating_sub(REACH)..]);
        let before = before.rsplit_str("\n").next().unwrap_or_default();
        let after = after[..after.len().min(REACH)].lines().next();
        let after = after.unwrap_or_default();
        let (marked, rest) = after.split_at(range.len().min(after.len()));
        let rest = if range.start == 0 {
            without_bom(rest)
        } else {
            rest
        };
        let [before, marked, rest] = [before, marked, rest].map(|s| printable(&s.to_str_lossy()));
        Excerpt {
            file: printable(&finding.file),
            line: finding.line,
            column: finding.column,
            marked: before.len()..before.len() + marked.len(),
            text: before + &marked + &rest,
        }
    }
}

impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.file)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), _: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _: usize) -> Result<usize, files::Error> {
        Ok(self.line)
    }

    fn column_number(&'a self, (): (), _: usize, _: usize) -> Result<usize, files::Error> {
        Ok(self.column)
    }

    fn line_range(&'a self, (): (), _: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.text.len())
    }
}
