//! Diagnostics as a JSON array.

use std::io::{self, Write};

use serde::Serialize;

use super::findings::Finding;
use crate::diagnostic::{Code, Severity};

#[derive(Serialize)]
struct Item<'a> {
    code: Code,
    severity: Severity,
    message: &'a str,
    help: &'a str,
    file: &'a str,
    line: usize,
    column: usize,
}

pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let items = findings.iter().map(|finding| Item {
        code: finding.diagnostic.code,
        severity: finding.diagnostic.severity,
        message: &finding.diagnostic.message,
        help: &finding.diagnostic.help,
        file: &finding.file,
        line: finding.line,
        column: finding.column,
    });
    serde_json::to_writer_pretty(&mut *out, &items.collect::<Vec<_>>())?;
    writeln!(out)
}
