//! Diagnostics as a GitLab Code Quality report.

use std::io::{self, Write};

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::identity::Hosted;
use crate::diagnostic::Severity;

pub fn write(out: &mut dyn Write, findings: &[Hosted]) -> io::Result<()> {
    let issues = findings.iter().map(|hosted| {
        let finding = hosted.finding;
        json!({
            "check_name": finding.diagnostic.code.name(),
            "description": finding.full_message(),
            "fingerprint": hosted.fingerprint,
            "severity": match finding.diagnostic.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": {
                "path": hosted.path.to_str_lossy(),
                "lines": { "begin": finding.line, "end": finding.end().0 },
            },
        })
    });
    serde_json::to_writer_pretty(&mut *out, &Value::from_iter(issues))?;
    writeln!(out)
}
