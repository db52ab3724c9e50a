//! Findings that are known already, so that only new ones are reported.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::findings::Finding;
use super::guard::{Maker, Product};
use super::identity::without_spaces;
use super::tree::relative;
use crate::diagnostic::Code;
use crate::source::slashed;
use crate::source::without_bom;

const VERSION: u32 = 1;

/// Entries may be taken out by hand. A key that cuport does not write is somebody's note.
const BASELINE: Product = Product {
    name: "a baseline",
    maker: |bytes| {
        let json: Value = serde_json::from_slice(without_bom(bytes)).unwrap_or_default();
        let keys = |object: &Value| object.as_object().map_or(0, serde_json::Map::len);
        let mut entries = json["findings"].as_array().into_iter().flatten();
        match Baseline::deserialize(&json) {
            Ok(read) if read.version > VERSION => Maker::Other,
            Ok(_) if keys(&json) > 2 || entries.any(|entry| keys(entry) > 5) => Maker::Edited,
            Ok(_) => Maker::Cuport,
            Err(_) => Maker::Other,
        }
    },
};

#[derive(Deserialize, Serialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Known>,
}

/// Codes and severities are strings here, so that a file opens whichever a release has.
#[derive(Clone, Deserialize, Serialize)]
struct Known {
    file: String,
    code: String,
    severity: String,
    source: String,
    #[serde(default)]
    surroundings: String,
}

impl Known {
    fn new(finding: &Finding, file: &Path) -> Known {
        Known {
            file: slashed(file).to_str_lossy().into_owned(),
            code: finding.diagnostic.code.name().to_owned(),
            severity: finding.diagnostic.severity.name().to_owned(),
            source: finding.source_line(),
            surroundings: finding.surroundings(),
        }
    }

    fn key(&self) -> (&str, &str, &str, String) {
        let source = without_spaces(&self.source);
        (&self.file, &self.code, &self.severity, source)
    }
}

/// Gives the name that a file of the project, relative to the root, has in a baseline.
pub type Naming<'a> = &'a dyn Fn(&Path) -> PathBuf;

/// A stored baseline names files from its own folder, so that it holds for any root.
pub fn naming(stored: &Path, root: &Path) -> Result<impl Fn(&Path) -> PathBuf + use<>> {
    let folder = std::path::absolute(stored)?.with_file_name("");
    let folder = dunce::canonicalize(folder)
        .with_context(|| format!("cannot find the folder of {}", stored.display()))?;
    let root = root.to_owned();
    Ok(move |path: &Path| relative(&root.join(path), &folder))
}

impl Baseline {
    pub fn new(findings: &[Finding], name: Naming) -> Baseline {
        // A failure of cuport hides whatever else the file holds, so it is never accepted.
        let accepted = (findings.iter()).filter(|one| one.diagnostic.code != Code::Internal);
        let known = accepted.map(|finding| Known::new(finding, &name(finding.path)));
        Baseline {
            version: VERSION,
            findings: known.collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Baseline> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let name = path.display();
        let bytes = fs::read(path).with_context(|| format!("cannot read the baseline {name}"))?;
        let invalid = || format!("{name} is not a baseline in UTF-8, as `--write-baseline` makes");
        let bytes = without_bom(&bytes);
        let Versioned { version } = serde_json::from_slice(bytes).with_context(invalid)?;
        ensure!(
            version <= VERSION,
            "{name} has format version {version}, which needs a newer cuport"
        );
        serde_json::from_slice(bytes).with_context(invalid)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        BASELINE.write(path, text.as_bytes())
    }

    /// For each finding, whether an entry accounts for it. An entry accounts for one at most.
    pub fn knows(&self, findings: &[Finding], name: Naming) -> Vec<bool> {
        let mut unused: HashMap<_, Vec<&str>> = HashMap::new();
        for known in &self.findings {
            let equal_lines = unused.entry(known.key()).or_default();
            equal_lines.push(&known.surroundings);
        }
        let current = findings.iter().map(|one| Known::new(one, &name(one.path)));
        let current: Vec<Known> = current.collect();
        let mut matched = vec![false; findings.len()];
        // Of equal lines, those that keep the most neighbours are the old ones.
        for least in (0..=4).rev() {
            for (finding, matched) in current.iter().zip(&mut matched) {
                if !*matched && let Some(left) = unused.get_mut(&finding.key()) {
                    let fits = |old: &&str| {
                        let pairs = old.split(' ').zip(finding.surroundings.split(' '));
                        pairs.filter(|(old, new)| old == new).count() >= least
                    };
                    *matched = left
                        .iter()
                        .position(fits)
                        .map(|at| left.swap_remove(at))
                        .is_some();
                }
            }
        }
        matched
    }
}
