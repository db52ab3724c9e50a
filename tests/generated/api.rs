//! The tables of `docs/api/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use cuport::diagnostic::Severity;
use cuport::rules::{Description, Rules};
use cuport::source::Kind;
use cuport::syntax::includes_in;
use regex::Regex;

use crate::{NOTICE, TARGETS, files_in};

const INTRODUCTION: &str = "# CUDA names\n\n\
    What each name, header and macro becomes. `cuport explain NAME` prints the same text. A name that\n\
    ends in `*` stands for all that start that way and have no rule of their own. *In a fixture* says\n\
    whether a program under `fixtures/` uses the name.\n";

/// The words, outside comments and strings, and the included headers of each fixture file.
struct Fixtures(Vec<BTreeSet<String>>);

impl Fixtures {
    fn read() -> Fixtures {
        let token =
            Regex::new(r#"//.*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|([0-9A-Za-z_]+|<<<)"#).unwrap();
        let mut paths = files_in("fixtures");
        paths.retain(|path| Kind::of_source(path).is_some());
        let files = paths.iter().map(|path| {
            let bytes = fs::read(path).unwrap();
            let text = String::from_utf8_lossy(&bytes);
            let words = token.captures_iter(&text).filter_map(|found| found.get(1));
            let headers = includes_in(&bytes).into_iter().map(|found| found.name);
            words
                .map(|word| word.as_str().to_owned())
                .chain(headers)
                .collect()
        });
        Fixtures(files.collect())
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|words| match name.strip_suffix('*') {
            Some(start) => start.contains('/') && words.iter().any(|word| word.starts_with(start)),
            None => name.split("::").all(|part| words.contains(part)),
        })
    }
}

fn needs_a_person(description: &Description) -> bool {
    (description.code).is_some_and(|code| code.severity() == Severity::Error)
}

/// Rules' help is text apart from its backticks, and a table cell cannot hold a bare `|`.
fn cell(text: &str) -> String {
    let parts = text.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part
            .replace('<', "\\<")
            .replace('*', "\\*")
            .replace("__", "\\_\\_"),
        _ => part.to_owned(),
    });
    Vec::from_iter(parts).join("`").replace('|', "\\|")
}

pub fn pages() -> BTreeMap<PathBuf, String> {
    let fixtures = Fixtures::read();
    let mut pages = BTreeMap::new();
    let mut index = format!("{NOTICE}{INTRODUCTION}");
    for target in TARGETS {
        let rules = Rules::builtin(target);
        let mut families: BTreeMap<String, Vec<(String, Description)>> = BTreeMap::new();
        for (name, description) in rules.descriptions() {
            let title = description.family.clone();
            families.entry(title).or_default().push((name, description));
        }
        let language = target.name().to_uppercase();
        if !families.is_empty() {
            index += &format!(
                "\n## {language}\n\n| Family | Migrated | Of those, in a fixture | Need a person |\n\
                 |---|---:|---:|---:|\n"
            );
        }
        for (title, rows) in families {
            let mut page = format!(
                "{NOTICE}# {title} in {language}\n\n| Name | Outcome | In a fixture |\n|---|---|---|\n"
            );
            let (mut migrated, mut tested) = (0, 0);
            for (name, description) in &rows {
                let is_used = fixtures.has(name);
                if !needs_a_person(description) {
                    migrated += 1;
                    tested += usize::from(is_used);
                }
                let used = if is_used { "yes" } else { "no" };
                page += &format!("| `{name}` | {} | {used} |\n", cell(&description.text));
            }
            let words = title.split(|c: char| !c.is_alphanumeric());
            let slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
            let path = format!("{}/{}.md", target.name(), slug.to_lowercase());
            let manual = rows.len() - migrated;
            index += &format!("| [{title}]({path}) | {migrated} | {tested} | {manual} |\n");
            let earlier = pages.insert(format!("docs/api/{path}").into(), page);
            assert!(earlier.is_none(), "two families would be in {path}");
        }
    }
    pages.insert("docs/api/README.md".into(), index);
    pages
}
