//! Finds what a Makefile's variables are used for, in any branch.

use super::commands::Reached;
use super::reader::Reader;
use super::syntax::{self, Assignment, Form, Span, Statement};
use crate::build::invocation::Tool;
use crate::build::nvcc::is_older;
use crate::build::options::{Reach, unquote};
use crate::build::plan::Plan;
use crate::build::tree::Script;
use regex::Regex;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static NAMES_NVCC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i)nvcc|^cu_?(cc|cxx|c?flags)$|^cuda_?(cc|cxx|c?flags|compiler)$")
        .expect("the pattern is valid")
});

static COMPUTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$[({](\w*)\$[({]\w+[)}](\w*)[)}]").expect("the pattern is valid")
});

/// What the variables are used for.
pub struct Roles {
    pub nvcc: BTreeSet<String>,
    pub ported: BTreeSet<String>,
    /// They reach a host's compiler that stays.
    pub host: BTreeSet<String>,
    /// The recipes that take an old `-std` from one of those.
    pub outdated: BTreeSet<String>,
    /// They name the program of a command.
    pub programs: BTreeSet<String>,
}

pub fn roles(
    plan: &Plan,
    parsed: &[(&Script, Vec<Statement>)],
    reached: &Reached,
    reader: &mut Reader,
) -> Roles {
    let mut values: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let with = |reach| {
        reached
            .recipes
            .iter()
            .filter(move |(_, own)| **own == reach)
            .map(|(text, _)| text.as_str())
    };
    let (mut nvcc, ported) = (
        Vec::from_iter(with(Reach::Nvcc)),
        Vec::from_iter(with(Reach::Ported)),
    );
    let mut programs: Vec<&str> = reached.programs.iter().map(String::as_str).collect();
    for (script, statements) in parsed {
        let text = script.text.as_str();
        for statement in statements {
            match &statement.form {
                Form::Assign(Assignment { name, value, .. }) => {
                    values
                        .entry(&text[name.clone()])
                        .or_default()
                        .push(&text[value.clone()]);
                }
                Form::Recipe(span) => {
                    for words in segments(text, span.clone()) {
                        programs.push(&text[words[0].clone()]);
                        if tool(reader, text, &words) == Tool::Nvcc {
                            nvcc.push(&text[span.clone()]);
                        }
                    }
                }
                _ => {}
            }
        }
    }
    let named: Vec<&str> = values
        .keys()
        .copied()
        .filter(|name| NAMES_NVCC.is_match(name))
        .collect();
    // Such as `CC_cuda` for `$(CC_$(BACKEND))`.
    let parts = programs
        .iter()
        .flat_map(|text| COMPUTED.captures_iter(text));
    let parts = Vec::from_iter(parts.map(|it| (it[1].to_owned(), it[2].to_owned())));
    let fits = |name: &&str| {
        parts
            .iter()
            .any(|it| name.starts_with(&it.0) && name.ends_with(&it.1))
    };
    let computed = Vec::from_iter(values.keys().copied().filter(fits));
    let closure = |texts: &[&str], names: &[&str]| {
        let mut found = BTreeSet::new();
        let mentioned = texts
            .iter()
            .flat_map(|text| syntax::mentioned_variables(text));
        let mut pending: Vec<&str> = mentioned.chain(names.iter().copied()).collect();
        while let Some(name) = pending.pop() {
            if found.insert(name.to_owned()) {
                let texts = values.get(name).into_iter().flatten();
                pending.extend(texts.flat_map(|text| syntax::mentioned_variables(text)));
            }
        }
        found
    };
    let host = closure(
        &Vec::from_iter(reached.unchanged.iter().map(String::as_str)),
        &[],
    );
    let is_old = |name: &String| {
        let texts = values.get(name.as_str()).into_iter().flatten();
        let mut words = texts.flat_map(|text| text.split_whitespace());
        words.any(|word| {
            let is_old = word.contains('$') || is_older(word, plan.toolchain.standard());
            word.starts_with("-std=") && word.contains("++") && is_old
        })
    };
    let old: BTreeSet<String> = host.iter().filter(|it| is_old(it)).cloned().collect();
    let is_outdated = |text: &&String| !closure(&[text.as_str()], &[]).is_disjoint(&old);
    let outdated = reached
        .recipes
        .keys()
        .filter(|_| !old.is_empty())
        .filter(is_outdated);
    Roles {
        outdated: outdated.cloned().collect(),
        host,
        nvcc: closure(&nvcc, &named),
        ported: closure(&ported, &[]),
        programs: closure(&programs, &[named, computed].concat()),
    }
}

/// The words of each command on a recipe's line.
pub fn segments(text: &str, span: Span) -> Vec<Vec<Span>> {
    let mut segments = vec![Vec::new()];
    for mut word in syntax::words(text, span) {
        let ends =
            text[word.clone()].ends_with(';') || matches!(&text[word.clone()], "&&" | "||" | "|");
        word.end = word.start + text[word.clone()].trim_end_matches([';', '&', '|']).len();
        segments
            .last_mut()
            .into_iter()
            .for_each(|last| last.extend((!word.is_empty()).then(|| word.clone())));
        segments.extend(ends.then(Vec::new));
    }
    segments.retain(|words| !words.is_empty());
    segments
}

pub fn is_message(text: &str, words: &[Span]) -> bool {
    let first = text[words[0].clone()]
        .trim_start_matches(['@', '-', '+'])
        .to_lowercase();
    first.contains("echo") || first == "printf" || first.starts_with('#')
}

/// The compiler that a command calls, behind any launchers.
pub fn tool(reader: &mut Reader, text: &str, words: &[Span]) -> Tool {
    if is_message(text, words) {
        return Tool::Other;
    }
    let first_words = words.iter().take(4).map(|word| {
        let expanded = reader.expand(&text[word.clone()]);
        let mut words = expanded
            .split_whitespace()
            .take(2)
            .filter(|word| !word.contains('='));
        let mut tools = std::iter::from_fn(|| words.next())
            .map(|word| Tool::of(unquote(word.trim_start_matches(['@', '+']))));
        tools.find(|tool| (tool.compiles() && *tool != Tool::Unknown) || *tool == Tool::Linker)
    });
    first_words.flatten().next().unwrap_or_default()
}
