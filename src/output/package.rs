//! The support headers as a CMake package that several projects share.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::{ByteSlice, ByteVec};
use path_clean::PathClean;
use tempfile::NamedTempFile;

use super::tree;
use crate::migration::Migration;
use crate::rules::Rules;
use crate::source::{NewFile, slashed};

/// In a project that uses a package, the file that holds the way to it.
const NOTE: &str = "cuport/package.txt";
const CONFIG: &str = "share/cmake/cuport/cuport-config.cmake";
const CONFIG_VERSION: &str = "share/cmake/cuport/cuport-config-version.cmake";

/// The package that the migrated project in `root` uses.
pub fn of(root: &Path) -> Option<PathBuf> {
    let note = fs::read(root.join(NOTE)).ok()?;
    Some(root.join(note.trim_end().to_path().ok()?).clean())
}

/// The way from a migrated project to its package.
pub fn way(migration: &Migration) -> Option<&str> {
    let note = migration
        .added
        .iter()
        .find(|file| file.path == Path::new(NOTE))?;
    note.text.trim_end().to_str().ok()
}

pub fn leave_out_headers(migration: &mut Migration, rules: &Rules) {
    (migration.added).retain(|file| !rules.is_support_file(&file.path));
}

/// Has the project that goes to `out` take its headers from the package in `folder`.
pub fn depend_on(
    migration: &mut Migration,
    rules: &Rules,
    folder: &Path,
    out: &Path,
) -> Result<()> {
    ensure!(
        !out.starts_with(folder.join("include")) && !folder.starts_with(out.join("cuport")),
        "the package {} and the project {} would overlap",
        folder.display(),
        out.display()
    );
    let way = String::from_utf8(slashed(&tree::relative(folder, out))).ok();
    let way = way.filter(|way| !way.contains(['$', '#', '\'', '"', ';', '\\', '\n']));
    let way =
        way.context("Make and CMake cannot both take the package's path: choose a plainer one")?;
    leave_out_headers(migration, rules);
    let fill = |template: &str| {
        let prefix = rules.target.name().to_uppercase();
        with_version(template)
            .replace("@PREFIX@", &prefix)
            .replace("@way@", &way)
    };
    let build_file = Path::new("cuport").join(rules.target.name());
    for file in &mut migration.added {
        if file.path == build_file.with_extension("mk") {
            (file.text).push_str(fill(include_str!("../../rules/build/package/use.mk")));
        } else if file.path == build_file.with_extension("cmake") {
            (file.text).push_str(fill(include_str!("../../rules/build/package/use.cmake")));
        }
    }
    migration.added.push(NewFile {
        path: NOTE.into(),
        text: format!("{way}\n").into(),
    });
    Ok(())
}

/// Writes what the package in `folder` lacks. It replaces nothing, since other projects rely on it.
pub fn write(folder: &Path, rules: &Rules) -> Result<()> {
    let headers = rules.support_names().filter_map(|name| {
        let text = rules.support_file(&name)?.into_owned();
        Some((folder.join("include").join(name), text))
    });
    let config = include_str!("../../rules/build/package/cuport-config.cmake");
    let version = include_str!("../../rules/build/package/cuport-config-version.cmake");
    let cmake = [(CONFIG, config), (CONFIG_VERSION, version)];
    let cmake = cmake.map(|(name, text)| (folder.join(name), with_version(text).into_bytes()));
    let mut missing = Vec::new();
    for (path, text) in headers.chain(cmake) {
        match fs::read(&path) {
            Ok(found) => ensure!(
                found.replace("\r\n", "\n") == text,
                "{} was edited, or is of another release or target: \
                 give each its own package folder, or remove this one",
                path.display()
            ),
            Err(error) if error.kind() == ErrorKind::NotFound => missing.push((path, text)),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display()))?,
        }
    }
    missing.iter().try_for_each(|(path, text)| {
        create(path, text).with_context(|| format!("cannot write {}", path.display()))
    })
}

fn with_version(template: &str) -> String {
    template.replace("@version@", env!("CARGO_PKG_VERSION"))
}

/// The file appears whole, since other projects may be building, or migrating too.
fn create(path: &Path, text: &[u8]) -> Result<()> {
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut file: NamedTempFile =
        tempfile::Builder::new().make_in(folder, |new| fs::File::create_new(new))?;
    file.write_all(text)?;
    file.persist(path)?;
    Ok(())
}
