//! The report: one page that holds its data, style and script.
//!
//! Users' text reaches the page only as JSON, and `report.js` shows it only as text nodes.

mod rows;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;

use bstr::ByteSlice;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use self::rows::Row;
use super::findings::Finding;
use super::guard::{Maker, Product};
use super::on_disk::text_digest;
use crate::diagnostic::{Code, Severity};
use crate::migration::{FileMigration, Migration};
use crate::rules::Rules;
use crate::source::Project;

/// The last line holds a digest of the rest, which tells whether the page was edited.
pub const REPORT: Product = Product {
    name: "a report",
    maker: |bytes| {
        let bytes = bytes.replace("\r\n", "\n");
        let is_report = bytes.starts_with(b"<!doctype html>")
            && bytes.contains_str("<title>cuport report</title>")
            && bytes.contains_str(r#"<script type="application/json" id="data">"#);
        match bytes.rsplit_once_str(DIGEST_START) {
            _ if !is_report => Maker::Other,
            Some((page, _)) if bytes[page.len()..] == *digest_line(page).as_bytes() => {
                Maker::Cuport
            }
            // Release 0.1.0 wrote no digest.
            None if bytes.ends_with(b"</script>\n") => Maker::Cuport,
            _ => Maker::Edited,
        }
    },
};

const DIGEST_START: &str = "<!-- digest ";

fn digest_line(page: &[u8]) -> String {
    let digest = text_digest(&page.replace("\r\n", "\n"));
    format!("{DIGEST_START}{} -->\n", String::from(digest))
}

pub fn write(
    out: &mut Vec<u8>,
    project: &Project,
    rules: &Rules,
    migration: &Migration,
    findings: &[Finding],
) -> io::Result<()> {
    let mut shown: BTreeMap<&Path, (Option<&FileMigration>, Vec<&Finding>)> = BTreeMap::new();
    for file in migration.files.iter().filter(|file| file.is_changed()) {
        shown.entry(&file.from).or_default().0 = Some(file);
    }
    for finding in findings {
        shown.entry(finding.path).or_default().1.push(finding);
    }
    let (files, bodies): (Vec<Value>, Vec<String>) = (shown.par_iter())
        .map(|(path, (result, findings))| {
            let text = project.text(path);
            let rows = rows::rows(text, result.and_then(|file| file.output.as_ref()));
            let to = result.map_or(*path, |file| &file.to);
            (summary(path, to, &rows, findings), embedded(&rows))
        })
        .unzip();

    let codes: BTreeSet<Code> = findings.iter().map(|one| one.diagnostic.code).collect();
    let codes = codes.into_iter().map(|code| (code.name(), code.summary()));
    let libraries = (migration.libraries.iter()).filter_map(|key| rules.libraries.get(key));
    let libraries = libraries.map(|one| json!({ "title": one.title, "intelOnly": one.intel_only }));
    let added = migration
        .added
        .iter()
        .map(|file| file.path.to_string_lossy());
    let data = json!({
        "name": project.root.file_name().unwrap_or_default().to_string_lossy(),
        "target": rules.target.name().to_uppercase(),
        "version": env!("CARGO_PKG_VERSION"),
        "filesRead": project.files.len(),
        "files": files,
        "codes": Value::from_iter(codes),
        "libraries": Value::from_iter(libraries),
        "added": Value::from_iter(added),
    });

    let page = include_str!("report.html").replace("/* style */", include_str!("report.css"));
    out.write_all(page.as_bytes())?;
    let open = r#"<script type="application/json""#;
    writeln!(out, r#"{open} id="data">{}</script>"#, embedded(&data))?;
    for (index, body) in bodies.iter().enumerate() {
        writeln!(out, r#"{open} id="rows-{index}">{body}</script>"#)?;
    }
    let scripts = [
        include_str!("common.js"),
        include_str!("viewer.js"),
        include_str!("report.js"),
    ];
    writeln!(out, "<script>\n{}</script>", scripts.concat())?;
    out.extend(digest_line(out).bytes());
    Ok(())
}

fn summary(from: &Path, to: &Path, rows: &[Row], findings: &[&Finding]) -> Value {
    let errors = (findings.iter()).filter(|one| one.diagnostic.severity == Severity::Error);
    let manual: BTreeSet<usize> = errors.map(|finding| finding.line).collect();
    let original = rows
        .iter()
        .filter(|row| !matches!(row, Row::Changed(None, ..)));
    let automatic = (original.zip(1..))
        .filter(|(row, line)| matches!(row, Row::Changed(..)) && !manual.contains(line));
    let findings = findings.iter().map(|finding| {
        json!({
            "line": finding.line,
            "severity": finding.diagnostic.severity,
            "code": finding.diagnostic.code,
            "message": finding.diagnostic.message,
            "help": finding.diagnostic.help,
            "ignored": finding.is_ignored(),
        })
    });
    json!({
        "path": from.to_string_lossy(),
        "to": to.to_string_lossy(),
        "automaticLines": automatic.count(),
        "manualLines": manual.len(),
        "findings": Value::from_iter(findings),
    })
}

/// JSON that cannot end, or open a comment in, its `script` element.
fn embedded(value: &impl Serialize) -> String {
    json!(value).to_string().replace('<', "\\u003c")
}
