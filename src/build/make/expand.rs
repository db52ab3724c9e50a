//! Expands Make's variables and functions, without running anything.

use std::collections::BTreeSet;

use super::reader::Reader;
use super::syntax::{self, Span};
use crate::build::tree::{self, UNKNOWN};

/// The compiler that a variable such as `NVCC` names if the Makefile leaves it to the environment.
pub const NVCC_OF_ENVIRONMENT: &str = "/@environment/bin/nvcc";

/// A call that picks files by their extension.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Selection {
    /// As the file spells it.
    pub call: String,
    pub patterns: Vec<String>,
    pub among: Among,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Among {
    Folder,
    /// The folders that `find` starts in.
    Trees(Vec<String>),
    /// What `filter` is given.
    List(Vec<String>),
}

const MAX_DEPTH: usize = 48;

impl Reader<'_> {
    pub fn expand(&mut self, text: &str) -> String {
        if self.depth > MAX_DEPTH || !self.spend(text.len()) {
            return String::new();
        }
        self.depth += 1;
        let mut out = String::new();
        let mut at = 0;
        while let Some(found) = text[at..].find('$') {
            let start = at + found;
            push_joined(&mut out, &text[at..start]);
            at = syntax::reference_end(text, start, text.len());
            match &text[start + 1..at] {
                "$" => out.push('$'),
                name if name.len() < 2 => out += &self.value(name),
                _ => out += &self.reference(text, start..at),
            }
            // The environment is expected to give the value that an option lacks.
            let is_last = text[at..].chars().next().is_none_or(char::is_whitespace);
            let lacks = |it: &&str| text[..start].ends_with(it) && out.ends_with(it) && is_last;
            if ["-I", "-L", "-isystem ", "-ccbin ", "-arch "]
                .iter()
                .any(lacks)
            {
                out += &format!("/{UNKNOWN}");
            }
        }
        push_joined(&mut out, &text[at..]);
        self.depth -= 1;
        if self.spend(out.len()) {
            out
        } else {
            String::new()
        }
    }

    /// For a test, which takes a command that cannot be known to print nothing.
    pub fn known(&mut self, text: &str) -> String {
        self.expand(text).replace(UNKNOWN, "").trim().to_owned()
    }

    pub fn expand_words(&mut self, text: &str) -> Vec<String> {
        self.expand(text)
            .split_whitespace()
            .map(str::to_owned)
            .collect()
    }

    pub fn value(&mut self, name: &str) -> String {
        if let Some((_, value)) = self.locals.iter().rev().find(|(local, _)| local == name) {
            return value.clone();
        }
        match self.variables.get(name).cloned() {
            Some(variable) if variable.lazy => {
                // Make lets a variable refer to itself only through `call`.
                let this = (name.to_owned(), self.locals.len());
                if self.open.contains(&this) {
                    return String::new();
                }
                self.open.push(this);
                let value = self.expand(&variable.text);
                self.open.pop();
                value
            }
            Some(variable) => variable.text,
            // The environment is expected to name a compiler.
            None if matches!(name, "NVCC" | "CUDACXX") => NVCC_OF_ENVIRONMENT.to_owned(),
            None => String::new(),
        }
    }

    fn reference(&mut self, text: &str, span: Span) -> String {
        if let Some((function, arguments)) = syntax::call(text, span.clone()) {
            let arguments: Vec<&str> = arguments.into_iter().map(|at| &text[at]).collect();
            return self.function(function, &arguments, &text[span]);
        }
        let inner = self.expand(&text[span.start + 2..span.end - 1]);
        let substitution = inner
            .split_once(':')
            .and_then(|(name, rest)| Some((name, rest.split_once('=')?)));
        let Some((name, (from, to))) = substitution else {
            return self.value(&inner);
        };
        let stem = if from.contains('%') { "" } else { "%" };
        let (from, to) = (format!("{stem}{from}"), format!("{stem}{to}"));
        each(&self.value(name), |word| Some(substitute(&from, &to, word)))
    }

    /// The functions that decide themselves what to expand.
    fn function(&mut self, name: &str, arguments: &[&str], call: &str) -> String {
        let argument = |index: usize| arguments.get(index).copied().unwrap_or_default();
        let outer = self.locals.len();
        let result = match name {
            "if" => {
                let holds = !self.known(argument(0)).is_empty();
                self.expand(argument(if holds { 1 } else { 2 }))
            }
            "foreach" => {
                let variable = self.expand(argument(0)).trim().to_owned();
                let mut results = Vec::new();
                for word in self.expand_words(argument(1)) {
                    self.locals.truncate(outer);
                    self.locals.push((variable.clone(), word));
                    results.push(self.expand(argument(2)));
                }
                results.join(" ")
            }
            "call" => {
                let values: Vec<String> = arguments.iter().map(|text| self.expand(text)).collect();
                let numbered = values
                    .iter()
                    .enumerate()
                    .map(|(n, value)| (n.to_string(), value.clone()));
                self.locals.extend(numbered);
                self.value(values[0].trim())
            }
            "eval" => {
                let text = self.expand(argument(0));
                self.read_generated(&text);
                String::new()
            }
            _ => {
                let values: Vec<String> = arguments.iter().map(|text| self.expand(text)).collect();
                self.plain_function(name, &values, call)
            }
        };
        self.locals.truncate(outer);
        result
    }

    fn plain_function(&mut self, name: &str, values: &[String], call: &str) -> String {
        let [a, b, c] = [0, 1, 2].map(|index| values.get(index).map_or("", String::as_str));
        let number = |text: &str| text.trim().parse::<usize>().unwrap_or(0);
        let filters = a.split_whitespace().filter(|_| name.starts_with("filter"));
        let (patterns, names): (BTreeSet<_>, BTreeSet<_>) =
            filters.partition(|it| it.contains('%'));
        let matches =
            |word: &str| names.contains(word) || patterns.iter().any(|it| stem(it, word).is_some());
        let dot = |word: &str| word.rfind('.').filter(|&at| !word[at..].contains('/'));
        let (tree, dir) = (self.tree, self.dir.clone());
        match name {
            "subst"
                if a.is_empty() || !self.spend(b.len().saturating_mul(c.matches(a).count())) =>
            {
                c.to_owned()
            }
            "subst" => c.replace(a, b),
            "patsubst" => each(c, |word| Some(substitute(a.trim(), b, word))),
            "strip" => each(a, |word| Some(word.to_owned())),
            "findstring" if b.contains(a) => a.to_owned(),
            "filter" => {
                self.select(call, a, Among::List(list(b)));
                each(b, |word| matches(word).then(|| word.to_owned()))
            }
            "filter-out" => each(b, |word| (!matches(word)).then(|| word.to_owned())),
            "sort" => Vec::from_iter(BTreeSet::from_iter(a.split_whitespace())).join(" "),
            "word" => list(b)
                .get(number(a).wrapping_sub(1))
                .cloned()
                .unwrap_or_default(),
            "wordlist" => {
                let chosen = c
                    .split_whitespace()
                    .take(number(b))
                    .skip(number(a).saturating_sub(1));
                Vec::from_iter(chosen).join(" ")
            }
            "words" => a.split_whitespace().count().to_string(),
            "firstword" => a.split_whitespace().next().unwrap_or_default().to_owned(),
            "lastword" => a.split_whitespace().last().unwrap_or_default().to_owned(),
            "dir" => each(a, |word| {
                Some(word.rfind('/').map_or("./", |at| &word[..=at]).to_owned())
            }),
            "notdir" => each(a, |word| Some(tree::file_name(word).to_owned())),
            "suffix" => each(a, |word| Some(word[dot(word)?..].to_owned())),
            "basename" => each(a, |word| {
                Some(word[..dot(word).unwrap_or(word.len())].to_owned())
            }),
            "addprefix" => each(b, |word| Some(format!("{a}{word}"))),
            "addsuffix" => each(b, |word| Some(format!("{word}{a}"))),
            "abspath" | "realpath" => {
                each(a, |word| Some(tree::absolute(&tree.resolve(&dir, word))))
            }
            "wildcard" if a.contains(UNKNOWN) => UNKNOWN.to_owned(),
            "wildcard" => {
                self.select(call, a, Among::Folder);
                let installed = |word: &str| word.starts_with('/') && word.ends_with("/nvcc");
                each(a, |word| {
                    Some(if installed(word) {
                        word.to_owned()
                    } else {
                        tree.glob(&dir, word).join(" ")
                    })
                })
            }
            "or" => values
                .iter()
                .find(|value| !value.trim().is_empty())
                .cloned()
                .unwrap_or_default(),
            "and" if values.iter().all(|value| !value.trim().is_empty()) => {
                values[values.len() - 1].clone()
            }
            "value" => self
                .variables
                .get(a)
                .map(|v| v.text.clone())
                .unwrap_or_default(),
            "origin" if self.variables.contains_key(a) => "file".to_owned(),
            "origin" => "undefined".to_owned(),
            "shell" => self.shell(a, call),
            "file" if a.starts_with('<') => self.contents(a[1..].trim()),
            _ => String::new(),
        }
    }

    /// What the commands that builds usually ask would print on Linux with CUDA installed.
    pub fn shell(&mut self, command: &str, call: &str) -> String {
        let first = command
            .split(['|', ';', '&', '>'])
            .next()
            .unwrap_or_default();
        let words = shlex::split(first.trim_end_matches(" 2")).unwrap_or_default();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (tree, dir) = (self.tree, self.dir.clone());
        match words[..] {
            ["git", "rev-parse", "--show-toplevel"] => tree::absolute(""),
            ["cd", folder] if command.trim_end().ends_with("pwd") => {
                tree::absolute(&tree.resolve(&dir, folder))
            }
            ["cat", file] if first.len() == command.len() => self.contents(file),
            // These print a host compiler's options.
            [program, ..] if program.ends_with("-config") || program.starts_with("mpi") => {
                String::new()
            }
            ["pwd"] => tree::absolute(&dir),
            ["uname", "-m" | "-p"] => "x86_64".to_owned(),
            ["uname", ..] if command.contains("tr ") => "linux".to_owned(),
            ["uname", ..] => "Linux".to_owned(),
            ["which", name] | ["command", "-v", name] => {
                format!("/usr/bin/{}", tree::file_name(name))
            }
            ["dirname", path] => tree::parent(path).to_owned(),
            ["realpath", path] | ["readlink", "-f", path] => {
                tree::absolute(&tree.resolve(&dir, path))
            }
            ["ls" | "echo", ref patterns @ ..] if command.contains('*') => {
                self.select(call, &patterns.join(" "), Among::Folder);
                each(&patterns.join(" "), |word| {
                    Some(tree.glob(&dir, word).join(" "))
                })
            }
            ["echo", ref rest @ ..] if first.len() == command.len() => rest.join(" "),
            ["find", ref rest @ ..] => {
                let starts = rest.iter().take_while(|word| !word.starts_with(['-', '(']));
                let starts: Vec<String> = starts.map(|&start| start.to_owned()).collect();
                let pairs = rest
                    .windows(2)
                    .filter(|pair| matches!(pair[0], "-name" | "-iname"));
                let names = Vec::from_iter(pairs.map(|pair| pair[1])).join(" ");
                let found =
                    |start: &str| each(&names, |name| Some(tree.find(&dir, start, name).join(" ")));
                let result = each(&starts.join(" "), |start| Some(found(start)));
                self.select(call, &names, Among::Trees(starts));
                result
            }
            _ => UNKNOWN.to_owned(),
        }
    }

    fn contents(&self, file: &str) -> String {
        let script = self.tree.scripts.get(&self.tree.resolve(&self.dir, file));
        script.map_or(UNKNOWN.to_owned(), |it| {
            each(&it.text, |word| Some(word.to_owned()))
        })
    }

    fn select(&mut self, call: &str, patterns: &str, among: Among) {
        let patterns = list(patterns);
        if patterns.iter().any(|pattern| pattern.contains(['*', '%'])) {
            let call = call.to_owned();
            self.selections.insert(Selection {
                call,
                patterns,
                among,
            });
        }
    }
}

fn push_joined(out: &mut String, text: &str) {
    if text.contains('\n') {
        out.push_str(&text.replace('\r', "").replace("\\\n", " "));
    } else {
        out.push_str(text);
    }
}

fn list(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}

fn each(text: &str, map: impl FnMut(&str) -> Option<String>) -> String {
    let mapped = text.split_whitespace().filter_map(map);
    Vec::from_iter(mapped.filter(|word| !word.is_empty())).join(" ")
}

/// What the `%` of a pattern matches in a word.
pub fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

fn substitute(from: &str, to: &str, word: &str) -> String {
    stem(from, word).map_or_else(|| word.to_owned(), |stem| to.replacen('%', stem, 1))
}
