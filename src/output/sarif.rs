//! Diagnostics as SARIF 2.1.0, within the limits of GitHub's code scanning.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::identity::Hosted;
use super::line_hash::line_hashes;
use crate::diagnostic::Code;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED: &AsciiSet = &(NON_ALPHANUMERIC.remove(b'/'))
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// GitHub rejects a run with more.
pub const MOST_RESULTS: usize = 25_000;

/// GitHub's limit for a description, in characters. On messages too, it keeps the file far under
/// GitHub's 10 MB, compressed.
const LONGEST_TEXT: usize = 1_000;

pub fn write(out: &mut dyn Write, findings: &[Hosted]) -> io::Result<()> {
    let mut kept: Vec<&Hosted> = findings.iter().collect();
    let mut notifications = Vec::new();
    if kept.len() > MOST_RESULTS {
        kept.sort_by_key(|hosted| Reverse(hosted.finding.diagnostic.severity));
        let text = format!(
            "The {} least severe results are left out.",
            kept.len() - MOST_RESULTS
        );
        notifications.push(json!({ "level": "warning", "message": { "text": text } }));
        kept.truncate(MOST_RESULTS);
    }
    let mut hashes = HashMap::new();
    let results = kept.into_iter().map(|hosted| {
        let finding = hosted.finding;
        let mut result = result(hosted);
        let lines = hashes
            .entry(finding.path)
            .or_insert_with(|| line_hashes(finding.text));
        if let Some(hash) = lines.get(finding.line - 1) {
            result["partialFingerprints"]["primaryLocationLineHash"] = json!(hash);
        }
        result
    });
    let has_failed = |hosted: &Hosted| hosted.finding.diagnostic.code == Code::Internal;
    let log = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "cuport",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Value::from_iter(Code::ALL.iter().copied().map(rule)),
            } },
            "invocations": [{
                "executionSuccessful": !findings.iter().any(has_failed),
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

fn rule(code: Code) -> Value {
    let paragraphs: Vec<&str> = code.explanation().split("\n\n").take(2).collect();
    let description = paragraphs.join(" ").trim().replace('\n', " ");
    json!({
        "id": code.name(),
        "shortDescription": { "text": code.summary() },
        "fullDescription": { "text": shortened(&description) },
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
        "message": { "text": plain(&shortened(&finding.full_message())) },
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

fn shortened(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT - 1) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// SARIF reads `{0}` as a placeholder and `[text](target)` as a link, even in plain text.
fn plain(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    match text.contains("](") {
        true => text.replace('[', "\\[").replace(']', "\\]"),
        false => text,
    }
}
