//! Files that are generated from the rules and the code. `CUPORT_UPDATE=1` rewrites them.

mod api;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use cuport::diagnostic::Code;
use cuport::rules::RuleFile;
use cuport::source::Target;
use cuport::source::config::Config;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;

const NOTICE: &str = "<!-- Generated: `CUPORT_UPDATE=1 cargo test --test generated` -->\n";
const TARGETS: [Target; 2] = [Target::Sycl, Target::Hip];

/// The files under a folder of the repository, which is the tests' working folder.
fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(folder);
    let entries = walk.sort_by_file_name(Ord::cmp).build().flatten();
    let paths = entries.map(ignore::DirEntry::into_path);
    paths.filter(|path| path.is_file()).collect()
}

fn schema<T: JsonSchema>() -> String {
    let generator = SchemaSettings::draft07().into_generator();
    serde_json::to_string_pretty(&generator.into_root_schema_for::<T>()).unwrap() + "\n"
}

fn diagnostics_page() -> String {
    let mut codes = Code::ALL.to_vec();
    codes.sort_by_key(|code| code.name());
    let mut page = format!(
        "{NOTICE}# Diagnostics\n\n\
         An `error` needs a person. A `warning` marks code that is translated but may differ in\n\
         behaviour or speed. `cuport explain CODE` prints these texts.\n\n\
         | Code | Severity | Meaning |\n|---|---|---|\n"
    );
    for code in &codes {
        let (name, severity) = (code.name(), code.severity().name());
        let summary = code.summary().replace('|', "\\|");
        page += &format!("| [`{name}`](#{name}) | {severity} | {summary} |\n");
    }
    for code in codes {
        page += &format!("\n## {}\n\n{}", code.name(), code.explanation());
    }
    page
}

#[test]
fn generated_files_are_up_to_date() {
    let mut wanted = api::pages();
    wanted.insert("docs/diagnostics.md".into(), diagnostics_page());
    wanted.insert("schemas/rules.json".into(), schema::<RuleFile>());
    wanted.insert("schemas/settings.json".into(), schema::<Config>());

    let mut stale = files_in("docs/api");
    stale.retain(|path| !wanted.contains_key(path));
    let differs = |path: &&PathBuf| fs::read_to_string(path).ok().as_ref() != wanted.get(*path);
    stale.extend(wanted.keys().filter(differs).cloned());
    if std::env::var("CUPORT_UPDATE").is_ok_and(|value| value == "1") {
        for path in stale.drain(..) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match wanted.get(&path) {
                Some(text) => fs::write(path, text).unwrap(),
                None => fs::remove_file(path).unwrap(),
            }
        }
    }
    assert!(
        stale.is_empty(),
        "run again with CUPORT_UPDATE=1 to rewrite {stale:#?}"
    );
}

/// The built-in rule files of a target, held to the same checks as a user's.
fn rule_files(target: Target) -> Vec<(PathBuf, RuleFile)> {
    let mut paths = files_in(Path::new("rules").join(target.name()));
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    let read = |path: PathBuf| (path.clone(), RuleFile::read(&path).unwrap());
    paths.into_iter().map(read).collect()
}

#[test]
fn no_rule_stands_in_two_files() {
    let mut owners: BTreeMap<_, Vec<PathBuf>> = BTreeMap::new();
    for target in TARGETS {
        for (path, file) in rule_files(target) {
            let names = (file.names.into_keys())
                .chain(file.namespaces.into_keys())
                .chain(file.macros.into_keys());
            let keys = (names.map(|key| ("name", key)))
                .chain(file.headers.into_keys().map(|key| ("header", key)))
                .chain(file.prefixes.into_keys().map(|key| ("prefix", key)))
                .chain(file.libraries.into_keys().map(|key| ("library", key)));
            for key in keys {
                let files = owners.entry((target.name(), key)).or_default();
                files.push(path.clone());
                files.dedup();
            }
        }
    }
    assert!(!owners.is_empty());
    owners.retain(|_, files| files.len() > 1);
    let lines = owners
        .iter()
        .map(|((_, key), files)| format!("{key:?} in {files:?}\n"));
    assert!(owners.is_empty(), "{}", String::from_iter(lines));
}
