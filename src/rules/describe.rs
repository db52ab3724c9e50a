//! Says in words what the rules do with a name. `explain`, hover and the manual share this text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Entry, Form, Header, Macro, Namespace, Report, Rule, Rules, Trait, language};
use crate::diagnostic::Code;

/// What becomes of one name, header or macro.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Description {
    /// The title of its rule file.
    pub family: String,
    /// One paragraph of Markdown, with the name as its unspoken subject.
    pub text: String,
    /// The diagnostic that each use gets.
    pub code: Option<Code>,
}

impl Rules {
    /// Describes a qualified name, a namespace, a macro or the path of a header.
    pub fn describe(&self, name: &str) -> Option<Description> {
        if let Some(entry) = self.names.get(name) {
            return Some(self.describe_name(entry));
        }
        if let Some(entry) = self.macros.get(name) {
            return Some(self.describe_macro(entry));
        }
        if let Some(entry) = self.namespaces.get(name) {
            return Some(self.describe_namespace(entry));
        }
        if let Some((entry, matched)) = self.header(name) {
            return Some(self.describe_header(entry, matched));
        }
        if let Some(description) = language::describe(self.target, name) {
            return Some(description);
        }
        let mut scopes = name.rmatch_indices("::").map(|(at, _)| name.split_at(at));
        if let Some(member) = scopes.find_map(|(scope, rest)| {
            let in_namespace = || Some(self.describe_member(self.namespaces.get(scope)?, rest));
            let in_type = || {
                let mut description = self.describe_name(self.names.get(scope)?);
                description.text = format!("Belongs to `{scope}`. {}", description.text);
                Some(description)
            };
            in_namespace().or_else(in_type)
        }) {
            return Some(member);
        }
        let report = self.prefix(name)?;
        let mut entries = self.prefixes.values();
        let entry = entries.find(|entry| std::ptr::eq(&entry.rule, report))?;
        Some(self.describe_prefix(entry))
    }

    /// Every rule with its description. A prefix is written with a `*` after it.
    pub fn descriptions(&self) -> Vec<(String, Description)> {
        let keys = (self.names.keys().filter(|it| !self.twins.contains(*it)))
            .chain(self.macros.keys())
            .chain(self.namespaces.keys())
            .chain(self.headers.keys());
        let keys = keys.map(String::as_str).chain(language::words());
        let exact = keys.filter_map(|key| Some((key.to_owned(), self.describe(key)?)));
        let prefixes = self.prefixes.iter();
        let prefixes =
            prefixes.map(|(key, entry)| (format!("{key}*"), self.describe_prefix(entry)));
        let mut all: Vec<_> = exact.chain(prefixes).collect();
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all.dedup();
        all
    }

    /// The whole text on a name, in Markdown: its description, then its diagnostic's explanation.
    pub fn explain(&self, name: &str) -> Option<String> {
        let description = self.describe(name)?;
        let mut text = format!("`{name}`");
        let family = &description.family;
        if !family.is_empty() {
            text += &format!(" ({family})");
        }
        text += &format!("\n\n{}\n", description.text);
        if let Some(code) = description.code {
            text += &format!("\n{}", code.article());
        }
        Some(text)
    }

    fn describe_name(&self, entry: &Entry<Rule>) -> Description {
        let rule = &entry.rule;
        let includes = self.includes(&rule.include, entry.family);
        let from = match includes {
            [] => String::new(),
            _ => format!(", from {}", headers(includes)),
        };
        let mut sentences = Vec::new();
        match rule.to.as_deref() {
            Some("") => sentences.push("Is removed.".to_owned()),
            Some(to) => sentences.push(format!("Becomes `{to}`{from}.")),
            None if rule.forms.is_empty() && rule.code.is_none() && rule.help.is_none() => {
                sentences.push(format!("Stays as it is{from}."));
            }
            None => {}
        }
        sentences.extend(rule.c.iter().map(|c| format!("In C it becomes `{c}`.")));
        sentences.extend(rule.forms.iter().map(describe_form));
        if !rule.refuses.is_empty() {
            sentences.push(format!(
                "A call with `{}` is an error.",
                rule.refuses.join("`, `")
            ));
        }
        if rule.traits.contains(&Trait::DeviceCode) {
            sentences.push("This holds in device code only.".to_owned());
        }
        self.paragraph(entry, sentences, rule.code, rule.help.as_deref())
    }

    fn describe_macro(&self, entry: &Entry<Macro>) -> Description {
        let rule = &entry.rule;
        let mut sentences = Vec::from_iter(rule.to.iter().map(|to| format!("Becomes `{to}`.")));
        if let Some(defined) = &rule.defined {
            sentences.push(format!("A test of whether it is defined uses `{defined}`."));
        }
        if let Some(mixed) = &rule.mixed {
            sentences.push(format!(
                "In files that host code shares it becomes `{mixed}`."
            ));
        }
        if sentences.is_empty() {
            sentences.push("Stays as it is, and is never defined.".to_owned());
        }
        if let Some(value) = rule.value {
            let passes = if rule.device { " in device code" } else { "" };
            sentences.push(format!("Conditions are judged with it as {value}{passes}."));
        }
        self.paragraph(entry, sentences, None, None)
    }

    fn describe_namespace(&self, entry: &Entry<Namespace>) -> Description {
        let rule = &entry.rule;
        let Some(to) = &rule.to else {
            return self.describe_member(entry, "");
        };
        let members = match rule.open {
            true => "Its names keep their spelling, unless they have a rule.",
            false => "A name in it that has no rule is reported.",
        };
        let sentences = vec![format!("Becomes `{to}`."), members.to_owned()];
        self.paragraph(entry, sentences, None, None)
    }

    /// `rest` is what follows the namespace, with its leading `::`.
    fn describe_member(&self, entry: &Entry<Namespace>, rest: &str) -> Description {
        let rule = &entry.rule;
        match &rule.to {
            Some(to) if rule.open => {
                self.paragraph(entry, vec![format!("Becomes `{to}{rest}`.")], None, None)
            }
            _ => {
                let code = rule.code.unwrap_or(Code::UnknownName);
                self.paragraph(entry, Vec::new(), Some(code), rule.help.as_deref())
            }
        }
    }

    fn describe_header(&self, entry: &Entry<Header>, matched: &str) -> Description {
        let rule = &entry.rule;
        let sentence = match rule.to.as_deref() {
            None if rule.code.is_some() => None,
            None => Some("The include stays as it is.".to_owned()),
            Some([]) => Some("The include is removed.".to_owned()),
            Some(to) => Some(format!("Becomes {}.", headers(to).replace('*', matched))),
        };
        let sentences = Vec::from_iter(sentence);
        self.paragraph(entry, sentences, rule.code, rule.help.as_deref())
    }

    fn describe_prefix(&self, entry: &Entry<Report>) -> Description {
        let Report { code, help } = &entry.rule;
        self.paragraph(entry, Vec::new(), Some(*code), Some(help))
    }

    fn paragraph<T>(
        &self,
        entry: &Entry<T>,
        mut sentences: Vec<String>,
        code: Option<Code>,
        help: Option<&str>,
    ) -> Description {
        if let Some(code) = code {
            if sentences.is_empty() {
                sentences.push("Is not migrated.".to_owned());
            }
            let (severity, name) = (code.severity().name(), code.name());
            sentences.push(format!("Each use gets the {severity} `{name}`."));
        }
        sentences.extend(help.map(|help| help.trim().replace('\n', " ")));
        Description {
            family: self.families[entry.family].title.clone(),
            text: sentences.join(" "),
            code,
        }
    }
}

/// What a description calls the argument with a number, from 1.
fn argument(number: &str) -> String {
    match number.parse::<u8>() {
        Ok(number @ 1..=26) => char::from(b'a' + number - 1).to_string(),
        _ => format!("a{number}"),
    }
}

/// A form's replacement as it is written for arguments named by [`argument`].
fn example(to: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(?:\{([0-9]+)\}|([*P]?)([0-9]+)|(\w+))").expect("a valid pattern")
    });
    let filled = PLACEHOLDER.replace_all(to, |found: &Captures| {
        let part = |group| found.get(group).map_or("", |part| part.as_str());
        match (part(2), part(4)) {
            ("*", _) => format!("*{}", argument(part(3))),
            ("P", _) | (_, "T" | "element") => "T".to_owned(),
            (_, "pointer") => "p".to_owned(),
            (_, "count") => "n".to_owned(),
            (_, "") => argument(&[part(1), part(3)].concat()),
            (_, word) => word.to_owned(),
        }
    });
    filled.into_owned()
}

fn describe_form(form: &Form) -> String {
    let mut conditions: Vec<String> = (form.when.iter())
        .map(|(number, spellings)| {
            format!("`{}` is `{}`", argument(number), spellings.join("` or `"))
        })
        .collect();
    let names: Vec<String> = (1..=form.args)
        .map(|number| argument(&number.to_string()))
        .collect();
    for (name, kind) in names
        .iter()
        .zip(&form.types)
        .filter(|(_, kind)| *kind != "_")
    {
        conditions.push(match kind.as_str() {
            "floating" => format!("`{name}` is a `float` or `double`"),
            kind => format!("`{name}` has the type `{kind}`"),
        });
    }
    if form.device {
        conditions.push("it is in device code".to_owned());
    }
    if form.may_return {
        conditions.push("it is a statement in a function that returns nothing".to_owned());
    }
    if form.to.contains("$pointer") {
        conditions.push("it is passed `&p` and `n * sizeof(T)`, where `p` is a `T*`".to_owned());
    }
    if form.unchecked {
        conditions.push("nothing looks at its status".to_owned());
    }
    let call = match form.args {
        0 => "A call without arguments".to_owned(),
        _ => format!("A call with `({})`", names.join(", ")),
    };
    let result = match form.to.as_str() {
        "" => "is removed".to_owned(),
        to => format!("becomes `{}`", example(to)),
    };
    match conditions.as_slice() {
        [] => format!("{call} {result}."),
        _ => format!("{call} {result} if {}.", conditions.join(" and ")),
    }
}

fn headers(paths: &[String]) -> String {
    format!("`<{}>`", paths.join(">` and `<"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULES: &str = r#"
        include = ["new.hpp"]
        [names]
        oldCopy = { to = "copy", forms = [{ args = 2, to = "$1 = $2", unchecked = true }] }
        oldLoad = { code = "no-equivalent", help = "Link it." }
        [namespaces]
        wide = { to = "broad", open = true }
        shut = "closed"
        [headers]
        "old/*" = ["new/*"]
        [prefixes]
        old = { code = "unknown-name", help = "Map it." }
    "#;

    fn text(name: &str) -> Option<String> {
        let mut rules = Rules::default();
        rules.add(toml::from_str(RULES).unwrap());
        rules.describe(name).map(|description| description.text)
    }

    #[test]
    fn a_mapping_gives_its_header_and_forms() {
        assert_eq!(
            text("oldCopy").unwrap(),
            "Becomes `copy`, from `<new.hpp>`. A call with `(a, b)` becomes `a = b` if \
             nothing looks at its status."
        );
    }

    #[test]
    fn a_name_that_stays_gives_its_diagnostic() {
        assert_eq!(
            text("oldLoad").unwrap(),
            "Is not migrated. Each use gets the error `no-equivalent`. Link it."
        );
    }

    #[test]
    fn names_without_a_rule_take_their_namespace_or_prefix() {
        assert_eq!(text("wide::a::b").unwrap(), "Becomes `broad::a::b`.");
        assert!(text("shut::a").unwrap().contains("`unknown-name`"));
        assert!(text("oldThing").unwrap().ends_with("Map it."));
        assert_eq!(text("old/a.h").unwrap(), "Becomes `<new/a.h>`.");
        assert_eq!(text("older"), None);
    }
}
