//! Diagnostics as the workflow commands that GitHub Actions shows as annotations.

use std::cmp::Reverse;
use std::io::{self, Write};

use bstr::ByteSlice;

use super::identity::Hosted;
use crate::diagnostic::Severity;

pub fn write(out: &mut dyn Write, findings: &[Hosted]) -> io::Result<()> {
    // GitHub shows only the first annotations of a job.
    let mut findings: Vec<&Hosted> = findings.iter().collect();
    findings.sort_by_key(|hosted| Reverse(hosted.finding.diagnostic.severity));
    for Hosted { finding, path, .. } in findings {
        let command = match finding.diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let file = data(&path.to_str_lossy());
        let file = file.replace(':', "%3A").replace(',', "%2C");
        let (line, code) = (finding.line, finding.diagnostic.code.name());
        // Columns are allowed only within one line.
        let place = match finding.end() {
            (end, column) if end == line => format!("col={},endColumn={column}", finding.column),
            (end, _) => format!("endLine={end}"),
        };
        let message = data(&finding.full_message());
        writeln!(
            out,
            "::{command} file={file},line={line},{place},title=cuport {code}::{message}"
        )?;
    }
    Ok(())
}

fn data(text: &str) -> String {
    let text = text.replace('%', "%25");
    text.replace('\r', "%0D").replace('\n', "%0A")
}
