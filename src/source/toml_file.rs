//! Reads the TOML files that users write, and shows a mistake at its line.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

/// The version of the formats of settings and rule files.
const VERSION: i64 = 1;

/// The text of a settings or rule file.
pub struct TomlFile {
    path: PathBuf,
    text: String,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<TomlFile> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = valid.find_iter("\n").count() + 1;
            anyhow!(
                "{}:{line}: this is not UTF-8, which TOML requires; save the file as UTF-8",
                path.display()
            )
        })?;
        Ok(TomlFile {
            path: path.to_owned(),
            text: text.trim_start_matches('\u{feff}').to_owned(),
        })
    }

    /// Reads the file as `T`, unless its `version` is one that this release does not know.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<i64>,
        }
        let message = match self.deserialize::<Versioned>()?.version {
            None | Some(1..=VERSION) => return self.deserialize(),
            Some(..1) => "versions count from 1".to_owned(),
            Some(_) => format!("this cuport reads formats up to version {VERSION}: update cuport"),
        };
        Err(self.mistake_at(&["version".to_owned()], &message))
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let message = with_suggestion(error.message());
            self.mistake(error.span().unwrap_or_default(), &message)
        })
    }

    /// An error at the value that `keys` lead to. In an array, the key is the position.
    pub fn mistake_at(&self, keys: &[String], message: &str) -> anyhow::Error {
        let span = || {
            let document = DeTable::parse(&self.text).ok()?;
            let (first, rest) = keys.split_first()?;
            let mut value = document.get_ref().get(first.as_str())?;
            for key in rest {
                value = match value.get_ref() {
                    DeValue::Array(items) => items.get(key.parse::<usize>().ok()?)?,
                    table => table.get(key.as_str())?,
                };
            }
            Some(value.span())
        };
        self.mistake(span().unwrap_or_default(), message)
    }

    fn mistake(&self, span: Range<usize>, message: &str) -> anyhow::Error {
        let (before, after) = self
            .text
            .split_at(self.text.floor_char_boundary(span.start));
        let number = before.matches('\n').count() + 1;
        let left = before.rsplit('\n').next().unwrap_or_default();
        let right = after.lines().next().unwrap_or_default();
        let column = left.chars().count();
        let marked = right.char_indices().take_while(|(at, _)| *at < span.len());
        let gutter = " ".repeat(number.to_string().len());
        anyhow!(
            "{}:{number}:{}: {message}\n{number} | {}\n{gutter} | {}{}",
            self.path.display(),
            column + 1,
            format!("{left}{right}").replace(char::is_control, " "),
            " ".repeat(column),
            "^".repeat(marked.count().max(1)),
        )
    }
}

/// Rewords serde's ``unknown field `a`, expected one of `b`, `c` `` around the nearest choice.
fn with_suggestion(message: &str) -> String {
    let reworded = || {
        let (head, expected) = message.rsplit_once("`, expected ")?;
        let (kind, given) = match head.split_once(" `")? {
            ("unknown field", given) => ("key", given),
            ("unknown variant", given) => ("value", given),
            _ => return None,
        };
        let choices = expected.split('`').skip(1).step_by(2);
        let likeness = |choice: &&str| strsim::jaro_winkler(&given.to_lowercase(), choice);
        let nearest = choices.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        Some(format!(
            "unknown {kind} `{given}`; did you mean `{nearest}`? Expected {expected}"
        ))
    };
    reworded().unwrap_or_else(|| message.to_owned())
}
