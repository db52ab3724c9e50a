//! Follows the uses of a file's macros, to learn which names they paste and what they are given.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Found, Key, View, key};
use crate::syntax::{Define, Syntax};

/// The tokens that one use may produce, and how deeply its macros may nest.
const BUDGET: usize = 20_000;
const MAX_DEPTH: usize = 64;

type Words<'a> = Vec<Cow<'a, str>>;

/// One evaluation of a run of `##`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Paste {
    /// What each of its operands that is a parameter stood for.
    pub arguments: Vec<String>,
    pub result: String,
}

/// What the uses of some macros of one file come to.
#[derive(Debug, Default)]
pub struct Expansions {
    /// By the first token of the run.
    pub pastes: BTreeMap<usize, BTreeSet<Paste>>,
    /// By the macro's name token.
    pub uses: BTreeMap<usize, BTreeSet<Use>>,
}

/// The file that uses a macro, and the words of each argument.
pub type Use = (usize, Vec<Vec<String>>);

impl<'a> View<'a> {
    /// Expands every use of the macros with these names, also through other macros.
    pub fn expansions(&self, names: &[&str]) -> Expansions {
        let mut expansions = Expansions::default();
        let files = if names.is_empty() {
            Vec::new()
        } else {
            self.related_files().to_vec()
        };
        let mut wanted: FxHashSet<Key> = names.iter().map(|name| key(name)).collect();
        let mentions_any = |file: usize, wanted: &FxHashSet<Key>| {
            wanted
                .iter()
                .any(|&name| self.inputs.facts[file].count(name) > 0)
        };
        loop {
            let known = wanted.len();
            for &file in &files {
                let syntax = &self.inputs.facts[file].syntax;
                for define in if mentions_any(file, &wanted) {
                    &syntax.defines[..]
                } else {
                    &[]
                } {
                    if define
                        .body
                        .clone()
                        .any(|at| wanted.contains(&key(syntax.word(at))))
                    {
                        wanted.insert(key(syntax.word(define.name)));
                    }
                }
            }
            if wanted.len() == known {
                break;
            }
        }
        for file in files
            .into_iter()
            .filter(|&file| mentions_any(file, &wanted))
        {
            let view = View::new(self.inputs, self.index, file);
            let syntax = view.syntax;
            let mut at = syntax.code.start;
            while at < syntax.code.end {
                let start = at;
                at += 1;
                if !syntax.is_word(start) || !wanted.contains(&key(syntax.word(start))) {
                    continue;
                }
                at = if syntax.is(at, "(") {
                    syntax.skip(at)
                } else {
                    at
                };
                // A macro that `#if` defines in two ways is followed in both.
                for takes_last in [false, true] {
                    let mut expander = Expander {
                        view: &view,
                        home: self.file,
                        takes_last,
                        had_choice: false,
                        budget: BUDGET,
                        active: Vec::new(),
                        found: &mut expansions,
                    };
                    expander.expand(&words(syntax, start..at), 0);
                    if !expander.had_choice {
                        break;
                    }
                }
            }
        }
        expansions
    }
}

fn words(syntax: &Syntax, tokens: Range<usize>) -> Words<'_> {
    tokens.map(|at| Cow::Borrowed(syntax.word(at))).collect()
}

struct Expander<'v, 'a> {
    view: &'v View<'a>,
    /// The file whose macros are recorded.
    home: usize,
    takes_last: bool,
    had_choice: bool,
    budget: usize,
    /// The macros being expanded, which do not expand again.
    active: Vec<&'a str>,
    found: &'v mut Expansions,
}

impl<'a> Expander<'_, 'a> {
    fn expand(&mut self, input: &[Cow<'a, str>], depth: usize) -> Words<'a> {
        let mut output = Vec::new();
        let mut at = 0;
        while at < input.len() && self.budget > 0 {
            self.budget -= 1;
            let definition = self.definition(&input[at]).filter(|_| depth < MAX_DEPTH);
            let call = definition.and_then(|(found, define)| match &define.parameters {
                None => Some((found, define, Vec::new(), 0)),
                Some(parameters) => {
                    let (arguments, length) = arguments(&input[at + 1..], parameters.len())?;
                    Some((found, define, arguments, length))
                }
            });
            match call {
                Some((found, define, arguments, length)) => {
                    let body = self.substitute(found, define, &arguments, depth);
                    self.active.push(found.syntax.word(define.name));
                    output.extend(self.expand(&body, depth + 1));
                    self.active.pop();
                    at += length;
                }
                None => match self.view.build_define(&input[at]) {
                    Some(value) => output.extend(value.split_whitespace().map(Cow::Borrowed)),
                    None => output.push(input[at].clone()),
                },
            }
            at += 1;
        }
        output
    }

    fn definition(&mut self, name: &str) -> Option<(Found<'a>, &'a Define)> {
        let all: Vec<Found> = self
            .view
            .macros(name)
            .filter(|_| !self.active.contains(&name))
            .collect();
        self.had_choice |= all.len() > 1;
        let found = *if self.takes_last {
            all.last()
        } else {
            all.first()
        }?;
        Some((found, found.define()?))
    }

    fn substitute(
        &mut self,
        found: Found<'a>,
        define: &'a Define,
        arguments: &[&[Cow<'a, str>]],
        depth: usize,
    ) -> Words<'a> {
        let syntax = found.syntax;
        let argument = |at: usize| {
            Some(
                arguments
                    .get(syntax.parameter_of(define, at)?)
                    .copied()
                    .unwrap_or(&[]),
            )
        };
        let expanded: Vec<Words> = arguments
            .iter()
            .map(|it| self.expand(it, depth + 1))
            .collect();
        if found.file == self.home {
            let owned = |words: &Words| words.iter().map(|word| word.to_string()).collect();
            let uses = self.found.uses.entry(define.name).or_default();
            uses.insert((self.view.file, expanded.iter().map(owned).collect()));
        }
        let mut body: Words = Vec::new();
        let mut at = define.body.start;
        while at < define.body.end {
            let run = syntax.paste_run(at);
            if syntax.is(at, "#") {
                body.push("\"\"".into());
                at += 2;
                continue;
            } else if run.len() > 1 {
                let operands = run.clone().step_by(2);
                let text =
                    |at: usize| argument(at).map_or(syntax.word(at).to_owned(), |it| it.join(" "));
                let result: String = operands.clone().map(text).collect();
                body.extend(
                    result
                        .split(' ')
                        .filter(|it| !it.is_empty())
                        .map(|it| Cow::Owned(it.to_owned())),
                );
                if found.file == self.home {
                    let arguments = operands
                        .filter(|&at| argument(at).is_some())
                        .map(text)
                        .collect();
                    self.found
                        .pastes
                        .entry(at)
                        .or_default()
                        .insert(Paste { arguments, result });
                }
            } else if let Some(parameter) = syntax.parameter_of(define, at) {
                body.extend(expanded.get(parameter).into_iter().flatten().cloned());
            } else {
                body.push(syntax.word(at).into());
            }
            at = run.end;
        }
        body
    }
}

/// The arguments that `input` starts with, of which the last takes any rest, and their length.
fn arguments<'w, 'a>(
    input: &'w [Cow<'a, str>],
    count: usize,
) -> Option<(Vec<&'w [Cow<'a, str>]>, usize)> {
    input.first().filter(|open| *open == "(")?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, word) in input.iter().enumerate() {
        match &**word {
            "(" => depth += 1,
            ")" if depth == 1 => {
                arguments.push(&input[start..at]);
                return Some((arguments, at + 1));
            }
            ")" => depth -= 1,
            "," if depth == 1 && arguments.len() + 1 < count => {
                arguments.push(&input[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    None
}
