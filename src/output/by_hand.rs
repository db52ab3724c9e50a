//! Keeps the support headers that hand-written code in a migrated project needs.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use regex::bytes::Regex;
use tempfile::NamedTempFile;

use super::on_disk::text_digest;
use super::state::State;
use crate::migration::Migration;
use crate::rules::{Declared, Rules};
use crate::source::{Kind, NewFile, bom_length, line_end};

static INCLUDE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"#\s*include\s*[<"](cuport/[\w/.]+)"#).expect("a valid pattern"));

/// The sources of a folder that a migration will not write anew, or not all of.
#[derive(Debug, Default)]
pub struct HandWritten {
    sources: Vec<Source>,
}

#[derive(Debug)]
struct Source {
    path: PathBuf,
    included: BTreeSet<String>,
    /// In release 0.1.0 some headers brought more names. These now declare the ones that it uses.
    implied: BTreeSet<String>,
    /// It has a launch of its own from that release, in which a launch did not ask for warps.
    has_old_launch: bool,
}

impl HandWritten {
    pub fn find(out: &Path, rules: &Rules) -> Result<HandWritten> {
        let Some(state) = State::read(out)? else {
            return Ok(HandWritten::default());
        };
        let declared = (state.version == 1).then(|| Declared::new(rules));
        let walk = ignore::WalkBuilder::new(out).parents(false).build();
        let files = walk
            .flatten()
            .filter(|it| it.file_type().is_some_and(|it| it.is_file()));
        let source = |path: &Path| {
            let relative = path.strip_prefix(out).ok()?;
            Kind::of_source(path).filter(|_| !rules.is_support_file(relative))?;
            let record = state.record(relative);
            if record.is_some_and(|it| it.is_added()) {
                return None;
            }
            let text = fs::read(path).ok()?;
            // In place, what an earlier run wrote is the user's own source by now.
            let base = match record.filter(|_| !state.is_in_place()) {
                Some(record) if record.digest == text_digest(&text) => return None,
                Some(record) => record.base(out).unwrap_or_default(),
                None => Vec::new(),
            };
            let written: BTreeSet<&[u8]> = base.lines().collect();
            let own: Vec<&[u8]> = text.lines().filter(|it| !written.contains(it)).collect();
            let headers = |line| declared.iter().flat_map(move |it| it.headers(line));
            let is_old_launch =
                |line: &&[u8]| line.contains_str("cuport::launch<") && !line.contains_str("warps");
            Some(Source {
                has_old_launch: declared.is_some() && own.iter().any(is_old_launch),
                path: path.to_owned(),
                included: own.iter().flat_map(|line| included(line)).collect(),
                implied: own.iter().copied().flat_map(headers).cloned().collect(),
            })
        };
        let sources = files.filter_map(|entry| source(entry.path())).collect();
        Ok(HandWritten { sources })
    }

    /// Adds the headers that the sources need to those of the migration.
    pub fn supply(&self, migration: &mut Migration, rules: &Rules) {
        let named = self
            .sources
            .iter()
            .flat_map(|it| it.included.union(&it.implied));
        let mut needed = rules.closure_of(named.collect::<BTreeSet<_>>());
        needed.retain(|name| {
            !migration
                .added
                .iter()
                .any(|file| file.path == Path::new(name))
        });
        migration
            .added
            .extend(needed.into_iter().filter_map(|name| {
                let text = rules.support_file(&name)?.into_owned();
                Some(NewFile {
                    path: name.into(),
                    text,
                })
            }));
    }

    /// The sources whose own launches may have to ask for warps now, if the project has any.
    pub fn with_old_launches(&self, migration: &Migration) -> Vec<&Path> {
        let has_warps = (migration.added.iter()).any(|it| it.path.ends_with("dpcpp/warp.hpp"));
        let sources = self.sources.iter();
        let doubtful = sources.filter(|it| has_warps && it.has_old_launch);
        doubtful.map(|it| &*it.path).collect()
    }

    /// Once the folder is written, gives each source the includes that it now lacks, and lists them.
    pub fn add_includes(&self, rules: &Rules) -> Result<Vec<(&Path, String)>> {
        let mut added = Vec::new();
        for source in self.sources.iter().filter(|it| !it.implied.is_empty()) {
            let Ok(text) = fs::read(&source.path) else {
                continue;
            };
            let present = rules.closure_of(&included(&text).collect::<Vec<_>>());
            let mut missing = source.implied.difference(&present).peekable();
            if missing.peek().is_none() {
                continue;
            }
            // Beside the first support header, and so under the same conditions.
            let first = INCLUDE.find(&text).map(|it| it.start());
            let line = first.and_then(|at| text[..at].rfind_byte(b'\n'));
            let at = line.map_or(bom_length(&text), |end| end + 1);
            let mut new = text[..at].to_vec();
            for header in missing {
                write!(new, "#include <{header}>{}", line_end(&text, at))?;
                added.push((&*source.path, header.clone()));
            }
            new.extend(&text[at..]);
            replace(&source.path, &new)
                .with_context(|| format!("cannot write {}", source.path.display()))?;
        }
        Ok(added)
    }
}

fn included(text: &[u8]) -> impl Iterator<Item = String> {
    (INCLUDE.captures_iter(text)).map(|found| found[1].to_str_lossy().into_owned())
}

fn replace(path: &Path, text: &[u8]) -> Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().context("it has no folder")?)?;
    file.write_all(text)?;
    file.as_file()
        .set_permissions(path.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}
