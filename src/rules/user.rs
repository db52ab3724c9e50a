//! Reads a user's rule file, and finds the mistakes that its schema cannot.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::{Form, RuleFile};
use crate::source::toml_file::TomlFile;

impl RuleFile {
    pub fn read(path: &Path) -> Result<RuleFile> {
        let file = TomlFile::read(path)?;
        let rules: RuleFile = file.parse()?;
        for (name, rule) in &rules.names {
            for (position, form) in rule.0.forms.iter().enumerate() {
                if let Some((key, message)) = mistake(form) {
                    let keys = ["names", name, "forms", &position.to_string(), key];
                    return Err(file.mistake_at(&keys.map(str::to_owned), &message));
                }
            }
        }
        Ok(rules)
    }
}

/// The key of a form that is wrong, and why.
fn mistake(form: &Form) -> Option<(&'static str, String)> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(?:[*P]?([0-9]+)|\{([0-9]+)\}|(T|item|pointer|element|count)\b|[^\s,()]*)")
            .unwrap()
    });
    let is_argument = |number: &str| number.parse().is_ok_and(|n| (1..=form.args).contains(&n));
    let no_argument = |shown: &str| {
        format!(
            "`{shown}` names no argument: they count from 1, and this form has `args = {}`",
            form.args
        )
    };
    for found in PLACEHOLDER.captures_iter(&form.to) {
        match found.get(1).or(found.get(2)) {
            Some(number) if is_argument(number.as_str()) => {}
            Some(_) => return Some(("to", no_argument(&found[0]))),
            None if matches!(&found[0], "$pointer" | "$element" | "$count") && form.args < 2 => {
                let message = format!("`{}` needs a pointer's address and a size", &found[0]);
                return Some(("to", message));
            }
            None if found.get(3).is_some() => {}
            None => {
                let known = "`$1`, `${1}`, `$T`, `$item`, `$pointer`, `$element` or `$count`";
                let message = format!("unknown placeholder `{}`; expected {known}", &found[0]);
                return Some(("to", message));
            }
        }
    }
    let wrong = form.when.keys().find(|number| !is_argument(number))?;
    Some(("when", no_argument(wrong)))
}
