//! A project's errors by cause and by API, the commonest first: what a planner needs of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::findings::Finding;
use super::terminal::{counted, printable};
use crate::diagnostic::Severity;

/// Fewer errors are read one by one.
const FEW: usize = 5;
const CAUSES: usize = 8;
const NAMES: usize = 4;

/// One cause is the errors of one code that call for the same work.
pub fn write(out: &mut dyn Write, findings: &[Finding]) -> io::Result<()> {
    let errors = findings
        .iter()
        .filter(|one| one.diagnostic.severity == Severity::Error);
    if errors.clone().count() <= FEW {
        return Ok(());
    }
    let causes = commonest(errors, |one| {
        Some((one.diagnostic.code, &one.diagnostic.help))
    });
    writeln!(out, "Errors by cause:")?;
    let width = causes[0].1.len().to_string().len();
    for ((code, help), places) in causes.iter().take(CAUSES) {
        let files = BTreeSet::from_iter(places.iter().map(|one| one.path));
        let (count, files) = (places.len(), counted(files.len(), "file"));
        write!(out, "  {count:width$} {} in {files}", code.name())?;
        let names = commonest(places.iter().copied(), subject);
        for (at, (name, uses)) in names.iter().take(NAMES).enumerate() {
            let before = if at == 0 { ':' } else { ',' };
            write!(out, "{before} {} ({})", printable(name), uses.len())?;
        }
        if names.len() > NAMES {
            write!(out, ", and {} more", names.len() - NAMES)?;
        }
        let advice = help.lines().next().unwrap_or(code.summary());
        writeln!(out, "\n  {:width$} {}", "", printable(advice))?;
    }
    let rest = causes.get(CAUSES..).unwrap_or_default();
    if !rest.is_empty() {
        let count: usize = rest.iter().map(|(_, places)| places.len()).sum();
        writeln!(
            out,
            "  {count:width$} with {}",
            counted(rest.len(), "other cause")
        )?;
    }
    Ok(())
}

/// The name that a message starts with, which is the API or the option at fault.
fn subject<'a>(finding: &'a Finding) -> Option<&'a str> {
    let (name, _) = finding
        .diagnostic
        .message
        .strip_prefix('`')?
        .split_once('`')?;
    Some(name)
}

fn commonest<'a, K: Ord>(
    findings: impl Iterator<Item = &'a Finding<'a>>,
    key: impl Fn(&'a Finding) -> Option<K>,
) -> Vec<(K, Vec<&'a Finding<'a>>)> {
    let mut groups: BTreeMap<K, Vec<&Finding>> = BTreeMap::new();
    for finding in findings {
        if let Some(key) = key(finding) {
            groups.entry(key).or_default().push(finding);
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|(_, members)| Reverse(members.len()));
    groups
}
