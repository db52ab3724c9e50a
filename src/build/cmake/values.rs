//! CMake's variables, conditions and the commands that only compute values.

use rustc_hash::FxHashMap;

use crate::build::tree;

/// Longer values are cut off, so that no file can make them grow without end.
const MAX_VALUE: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Variables(FxHashMap<String, String>);

impl Variables {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        split(self.get(name).unwrap_or_default())
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        let value = value.into();
        self.0.insert(
            name.to_owned(),
            if value.len() > MAX_VALUE {
                String::new()
            } else {
                value
            },
        );
    }

    /// The text with its references replaced, and whether all of them were set.
    pub fn expand(&self, text: &str) -> (String, bool) {
        let (mut out, mut open, mut known) = (String::new(), Vec::new(), true);
        for c in text.chars() {
            match c {
                '{' if out.ends_with('$') || out.ends_with("$ENV") => {
                    let start = out.rfind('$').unwrap_or(0);
                    open.push(start);
                    out.push(c);
                }
                '}' if !open.is_empty() => {
                    let reference = out.split_off(open.pop().unwrap_or(0).min(out.len()));
                    let value = reference.strip_prefix("${").and_then(|name| self.get(name));
                    known &= value.is_some();
                    out += value.filter(|_| out.len() < MAX_VALUE).unwrap_or_default();
                }
                _ => out.push(c),
            }
        }
        (out, known)
    }

    /// The value of an `if`, with what cannot be known taken as false.
    pub fn holds(&self, words: &[String]) -> bool {
        let all = |words: &[String]| {
            words
                .split(|word| word == "AND")
                .all(|test| self.test(test))
        };
        words.split(|word| word == "OR").any(all)
    }

    fn test(&self, words: &[String]) -> bool {
        let negations = words.iter().take_while(|word| *word == "NOT").count();
        let words: Vec<&str> = words[negations..].iter().map(String::as_str).collect();
        let value = |word| self.get(word).unwrap_or(word);
        let version = |word| {
            value(word)
                .split('.')
                .map(|n| n.parse().unwrap_or(0))
                .collect::<Vec<u64>>()
        };
        let holds = match words[..] {
            ["ON" | "TRUE" | "YES" | "1"] | ["EXISTS" | "TARGET" | "COMMAND", _] => true,
            [name] => name.ends_with("_FOUND") || self.get(name).is_some_and(is_true),
            ["DEFINED", name] => self.get(name).is_some(),
            [left, "STREQUAL" | "EQUAL", right] => value(left) == value(right),
            [left, "MATCHES", right] => value(left).contains(right.trim_matches(['^', '$'])),
            [left, test, right] if test.contains("GREATER") => version(left) >= version(right),
            [left, test, right] if test.contains("LESS") => version(left) < version(right),
            _ => false,
        };
        holds != (negations % 2 == 1)
    }

    /// Runs a command that sets variables from its arguments alone.
    pub fn compute(&mut self, command: &str, words: &[String]) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match (command, &words[..]) {
            ("option", [name, rest @ ..]) if self.get(name).is_none() => {
                self.set(name, *rest.get(1).unwrap_or(&"OFF"))
            }
            ("list", ["APPEND" | "PREPEND", name, items @ ..]) => {
                let all = self
                    .get(name)
                    .filter(|old| !old.is_empty())
                    .into_iter()
                    .chain(items.iter().copied());
                self.set(name, Vec::from_iter(all).join(";"));
            }
            ("list", ["TRANSFORM", name, action @ ("PREPEND" | "APPEND"), text]) => {
                let join = |item: &String| {
                    if *action == "APPEND" {
                        format!("{item}{text}")
                    } else {
                        format!("{text}{item}")
                    }
                };
                self.set(
                    name,
                    Vec::from_iter(self.list(name).iter().map(join)).join(";"),
                );
            }
            ("string", ["APPEND", name, items @ ..]) => {
                self.set(
                    name,
                    self.get(name).unwrap_or_default().to_owned() + &items.concat(),
                );
            }
            ("string", ["TOLOWER", text, name]) => self.set(name, text.to_lowercase()),
            ("string", ["TOUPPER", text, name]) => self.set(name, text.to_uppercase()),
            ("string", ["REPLACE", from, to, name, items @ ..])
                if !from.is_empty() && to.len() < 256 =>
            {
                self.set(name, items.concat().replace(from, to));
            }
            ("get_filename_component", [name, path, part, ..]) => {
                let file = tree::file_name(path);
                let value = match *part {
                    "NAME" => file,
                    "NAME_WE" | "NAME_WLE" => file.split('.').next().unwrap_or(file),
                    "DIRECTORY" | "PATH" => tree::parent(path),
                    _ => path,
                };
                self.set(name, value);
            }
            ("cmake_parse_arguments", ["PARSE_ARGV", skip, prefix, options, single, multiple]) => {
                let all = self.list("ARGV");
                let rest: Vec<&str> = all
                    .iter()
                    .skip(skip.parse().unwrap_or(0))
                    .map(String::as_str)
                    .collect();
                self.parse_arguments(prefix, [options, single, multiple], &rest);
            }
            ("cmake_parse_arguments", [prefix, options, single, multiple, rest @ ..]) => {
                self.parse_arguments(prefix, [options, single, multiple], rest);
            }
            _ => {}
        }
    }

    fn parse_arguments(&mut self, prefix: &str, keywords: [&str; 3], words: &[&str]) {
        let mut found: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        let (mut current, mut single) = ("UNPARSED_ARGUMENTS", false);
        for word in words {
            match keywords
                .iter()
                .position(|list| list.split(';').any(|keyword| keyword == *word))
            {
                Some(0) => drop(found.insert(word, vec!["TRUE"])),
                Some(kind) => (current, single) = (word, kind == 1),
                None => {
                    found.entry(current).or_default().push(word);
                    current = if std::mem::take(&mut single) {
                        "UNPARSED_ARGUMENTS"
                    } else {
                        current
                    };
                }
            }
        }
        for keyword in keywords
            .iter()
            .flat_map(|list| list.split(';'))
            .chain(["UNPARSED_ARGUMENTS"])
        {
            let value = found.get(keyword).map(|words| words.join(";"));
            self.set(&format!("{prefix}_{keyword}"), value.unwrap_or_default());
        }
    }
}

pub fn is_true(value: &str) -> bool {
    let value = value.to_ascii_uppercase();
    !matches!(
        value.as_str(),
        "" | "0" | "OFF" | "NO" | "FALSE" | "N" | "IGNORE"
    ) && !value.ends_with("NOTFOUND")
}

pub fn split(list: &str) -> Vec<String> {
    list.split(';')
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}
