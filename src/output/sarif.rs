//! Diagnostics as SARIF 2.1.0.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::identity::Hosted;
use crate::diagnostic::Code;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/'))
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn write(out: &mut dyn Write, findings: &[Hosted]) -> io::Result<()> {
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "cuport",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Code::ALL.iter().copied().map(rule)),
            } },
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.iter().map(result)),
        }],
    });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

fn rule(code: Code) -> Value {
    json!({
        "id": code.name(),
        "shortDescription": { "text": code.summary() },
        "fullDescription": { "text": code.summary() },
        "help": { "text": code.explanation(), "markdown": code.explanation() },
        "defaultConfiguration": { "level": code.severity() },
    })
}

fn result(hosted: &Hosted) -> Value {
    let finding = hosted.finding;
    let code = finding.diagnostic.code;
    let scheme = if hosted.path.starts_with(b"/") {
        "file://"
    } else {
        ""
    };
    let (end_line, end_column) = finding.end();
    json!({
        "ruleId": code.name(),
        "ruleIndex": Code::ALL.iter().position(|other| *other == code),
        "level": finding.diagnostic.severity,
        "message": { "text": plain(&finding.full_message()) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": {
                "uri": format!("{scheme}{}", percent_encode(&hosted.path, ESCAPED)),
            },
            "region": {
                "startLine": finding.line,
                "startColumn": finding.column,
                "endLine": end_line,
                "endColumn": end_column,
            },
        } }],
        "partialFingerprints": { "cuport/v1": hosted.fingerprint },
    })
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, even in plain text.
fn plain(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    match text.contains("](") {
        true => text.replace('[', "\\[").replace(']', "\\]"),
        false => text,
    }
}
