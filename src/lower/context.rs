//! What the rewrites of one file share, and what they collect.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::editor::Planned;
use super::item::Item;
use super::meaning::{Route, routes};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::{Edit, Part};
use crate::rules::Rules;
use crate::sema::{Model, Node, Place, Seen, Usage, Using, View};
use crate::syntax::{Define, Qualifiers, Syntax};

/// A header that the output needs for the sake of a token.
#[derive(Clone, Debug)]
pub struct Need {
    pub header: String,
    pub token: usize,
}

/// A file's changes, before its includes are settled.
#[derive(Debug, Default)]
pub struct Rewritten {
    pub edits: Vec<Edit>,
    pub diagnostics: Vec<Diagnostic>,
    pub needs: Vec<Need>,
    /// Lines to follow the file's own includes.
    pub usings: BTreeSet<String>,
    /// Lines that must stand once in each unit that holds the file.
    pub forwarders: BTreeSet<String>,
    /// Macros that each CUDA source that holds the file must define.
    pub markers: BTreeSet<String>,
}

pub struct Context<'a> {
    pub model: &'a Model<'a>,
    pub view: &'a View<'a>,
    pub syntax: &'a Syntax,
    pub rules: &'a Rules,
    pub usings: Vec<(usize, &'a Using)>,
    pub routes: Vec<Route<'a>>,
    /// For each of the file's functions.
    pub qualifiers: Vec<Qualifiers>,
    /// Local variables that have become objects with a `get()`, by their name token.
    pub wrapped: BTreeSet<usize>,
    /// The names of the file's `__shared__` variables.
    pub shared: BTreeSet<&'a str>,
    /// Tokens in a macro's argument that is pasted, where a new name must be one word.
    pub pasted: BTreeSet<usize>,
    /// The arguments that a macro only turns into text.
    pub quoted: Vec<Range<usize>>,
    pub out: Rewritten,
    /// The work-item, by the index of the function that declares it.
    pub items: BTreeMap<usize, Item>,
    /// The uses of each name that a `using` line may bring in.
    pub imports: BTreeMap<&'a str, Vec<Range<usize>>>,
    pub planned: &'a Planned,
    /// The tokens that are dealt with.
    done: Vec<bool>,
    reported: BTreeSet<(usize, Code)>,
    hoisted: BTreeSet<String>,
}

impl<'a> Context<'a> {
    pub fn new(model: &'a Model<'a>, view: &'a View<'a>, planned: &'a Planned) -> Self {
        let syntax = view.syntax;
        let mut done = vec![true; syntax.token_count()];
        let is_unroll = |tokens: &Range<usize>| syntax.is(tokens.start + 2, "unroll");
        let pragmas = syntax
            .directives
            .iter()
            .map(|it| it.tokens.clone())
            .filter(is_unroll);
        let bodies = syntax.defines.iter().map(|define| define.body.clone());
        for at in syntax
            .code
            .clone()
            .chain(bodies.flatten())
            .chain(pragmas.flatten())
        {
            done[at] = view.truth(at).foreign || view.link().foreign;
        }
        let usings = view.usings();

        Context {
            model,
            view,
            syntax,
            rules: view.inputs.rules,
            routes: routes(&usings, view.inputs.rules),
            usings,
            qualifiers: view.written_qualifiers(),
            wrapped: BTreeSet::new(),
            shared: BTreeSet::new(),
            pasted: BTreeSet::new(),
            quoted: Vec::new(),
            out: Rewritten::default(),
            done,
            items: BTreeMap::new(),
            imports: BTreeMap::new(),
            planned,
            reported: BTreeSet::new(),
            hoisted: BTreeSet::new(),
        }
    }

    /// Takes over what the rewrites of the whole project have for this file, but for its closing edits.
    pub fn start_from_plan(&mut self) {
        let planned = self.planned;
        self.out.edits.extend_from_slice(&planned.opening);
        self.out.needs.extend_from_slice(&planned.needs);
        planned.closed.iter().for_each(|&at| self.close(at..at + 1));
        for it in &planned.findings {
            self.report(
                it.code,
                it.place.token()..it.place.token() + 1,
                &it.message,
                &it.help,
            );
        }
    }

    pub fn place(&self, token: usize) -> Place {
        Place::new(self.view.file, token)
    }

    pub fn seen(&self, token: usize) -> Seen {
        self.model.seen(self.place(token))
    }

    pub fn nodes(&self, token: usize) -> &'a [Node] {
        self.model.nodes_at(self.place(token))
    }

    pub fn usage(&self, token: usize) -> Usage {
        self.model.usage(self.place(token))
    }

    pub fn is_open(&self, token: usize) -> bool {
        self.done.get(token) == Some(&false)
    }

    /// Calls `rewrite` with each token that is still to be dealt with.
    pub fn each_open(&mut self, mut rewrite: impl FnMut(&mut Self, usize)) {
        for token in 0..self.done.len() {
            if !self.done[token] {
                rewrite(self, token);
            }
        }
    }

    /// Keeps later rewrites away from some tokens.
    pub fn close(&mut self, tokens: Range<usize>) {
        self.done[tokens].fill(true);
    }

    pub fn replace(&mut self, tokens: Range<usize>, text: &str) {
        self.out
            .edits
            .push(Edit::replace(self.syntax.span(tokens.clone()), text));
        self.close(tokens);
    }

    /// Replaces tokens by `parts`, and closes those that no part keeps.
    pub fn rebuild(&mut self, tokens: Range<usize>, parts: Vec<Part>) {
        for at in tokens.clone() {
            let start = self.syntax.start(at);
            self.done[at] |= !kept(&parts).any(|range| range.contains(&start));
        }
        self.out.edits.push(Edit {
            range: self.syntax.span(tokens),
            parts,
        });
    }

    pub fn keep(&self, tokens: Range<usize>) -> Part {
        Part::Keep(self.syntax.span(tokens))
    }

    pub fn before(&mut self, token: usize, text: &str) {
        self.out
            .edits
            .push(Edit::insert(self.syntax.start(token), text));
    }

    pub fn after(&mut self, token: usize, text: &str) {
        self.out
            .edits
            .push(Edit::insert(self.syntax.end(token), text));
    }

    /// Deletes tokens with the blanks beside them, and their line if nothing else is on it.
    pub fn remove(&mut self, tokens: Range<usize>) {
        let text = &self.syntax.text;
        let Range { mut start, end } = self.syntax.span(tokens.clone());
        let drops_next = |edit: &Edit| {
            edit.range.contains(&end) && !kept(&edit.parts).any(|it| it.contains(&end))
        };
        if !self.is_open(tokens.end) && self.out.edits.iter().any(drops_next) {
            return self.replace(tokens, "");
        }
        let blanks_before = start - text[..start].trim_end_matches([' ', '\t']).len();
        let rest = text[end..].trim_start_matches([' ', '\t']);
        let starts_line = self.syntax.line_start(start) == start - blanks_before;
        let line_end = ["\r\n", "\n"].into_iter().find(|it| rest.starts_with(it));
        let in_code = self.syntax.code.contains(&tokens.start);
        let touches_bracket = in_code
            && self.syntax.touch(tokens.end - 1, tokens.end)
            && !self.syntax.is_word(tokens.end);
        let is_taken = self
            .out
            .edits
            .last()
            .is_some_and(|last| last.range.end == start);
        if (line_end.is_some() || touches_bracket) && !is_taken {
            start -= blanks_before;
        }
        let line_end = line_end
            .filter(|_| starts_line && in_code)
            .map_or(0, str::len);
        self.out
            .edits
            .push(Edit::delete(start..text.len() - rest.len() + line_end));
        self.close(tokens);
    }

    /// The gaps between `tokens` that hold a comment or a directive, and that `parts` drop.
    pub fn lost_gaps(&self, tokens: Range<usize>, parts: &[Part]) -> Vec<Range<usize>> {
        let is_lost = |gap: &Range<usize>| {
            !self.syntax.text[gap.clone()]
                .bytes()
                .all(|byte| byte <= b' ' || byte == b'\\')
                && !kept(parts).any(|it| it.start <= gap.start && gap.end <= it.end)
        };
        let gaps =
            (tokens.start + 1..tokens.end).map(|at| self.syntax.end(at - 1)..self.syntax.start(at));
        gaps.filter(is_lost).collect()
    }

    /// Whether `parts` drop a directive that stands between `tokens`.
    pub fn loses_directive(&self, tokens: Range<usize>, parts: &[Part]) -> bool {
        let directives = &self.syntax.directives;
        let before = |offset| directives.partition_point(|it| it.bytes.start < offset);
        let gaps = self.lost_gaps(tokens, parts);
        gaps.iter().any(|gap| before(gap.start) < before(gap.end))
    }

    /// What starts a new line under a token: in a macro's body, only a space.
    pub fn line_break(&self, token: usize) -> String {
        let offset = self.syntax.start(token);
        match self.syntax.code.contains(&token) {
            true => format!(
                "{}{}",
                self.syntax.newline(offset),
                self.syntax.indent(offset)
            ),
            false => " ".to_owned(),
        }
    }

    pub fn need(&mut self, token: usize, header: &str) {
        let is_repeat = |last: &Need| {
            last.header == header
                && self.syntax.branch_of(last.token) == self.syntax.branch_of(token)
        };
        if !self.out.needs.iter().rev().take(8).any(is_repeat) {
            self.out.needs.push(Need {
                header: header.to_owned(),
                token,
            });
        }
    }

    pub fn need_all(&mut self, token: usize, headers: &[String]) {
        headers.iter().for_each(|header| self.need(token, header));
    }

    /// Reports once for each code and statement, and as a note where nvcc would not compile it.
    pub fn report(
        &mut self,
        code: Code,
        tokens: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        if self
            .reported
            .insert((self.syntax.statement_start(tokens.start), code))
        {
            let mut diagnostic =
                Diagnostic::new(code, self.syntax.span(tokens.clone()), message, help);
            if !self.view.truth(tokens.start).live {
                diagnostic.severity = Severity::Note;
            }
            self.out.diagnostics.push(diagnostic);
        }
    }

    /// Whether a token stands in a function that is compiled for the device.
    pub fn in_device_function(&self, token: usize) -> bool {
        self.syntax
            .functions_around(token)
            .any(|at| self.qualifiers[at].any(Qualifiers::ON_DEVICE))
    }

    /// Whether a token may run on the device.
    pub fn runs_on_device(&self, token: usize) -> bool {
        let (syntax, seen) = (self.syntax, self.seen(token));
        let runs = |at: usize| self.seen(at).contains(Seen::ON_DEVICE);
        // Code that no pass compiles counts as the macro or function around it does.
        match syntax.define_of(token) {
            _ if seen.contains(Seen::COMPILED) => seen.contains(Seen::ON_DEVICE),
            _ if self.view.truth(token).live && !self.view.truth(token).on_device => false,
            Some(define) => {
                let mut before =
                    (define.body.start..token).map(|at| self.view.qualifiers_of(syntax.word(at)));
                let mut rivals = self.view.macros(syntax.word(define.name));
                let is_used = |it: crate::sema::Found| {
                    it.body().any(|at| {
                        self.model
                            .seen(Place::new(it.file, at))
                            .contains(Seen::ON_DEVICE)
                    })
                };
                before.any(|it| it.any(Qualifiers::ON_DEVICE)) || rivals.any(is_used)
            }
            None => syntax.functions_around(token).any(|at| {
                let is_device = self.qualifiers[at].is_device_only();
                is_device
                    || syntax.functions[at].body.is_some_and(|open| {
                        runs(open)
                            || (!self.seen(open).contains(Seen::COMPILED)
                                && self.qualifiers[at].any(Qualifiers::DEVICE))
                    })
            }),
        }
    }

    /// Whether a function-like macro of the program's would take a call in some new text.
    pub fn macro_takes(&self, text: &str) -> bool {
        let mut calls = text.match_indices('(').map(|(open, _)| {
            text[..open]
                .rsplit(|it: char| !it.is_alphanumeric() && it != '_')
                .next()
        });
        calls.any(|name| {
            name.is_some_and(|name| {
                self.view
                    .macros(name)
                    .any(|it| it.define().is_some_and(|it| it.parameters.is_some()))
            })
        })
    }

    /// The first of `names` that neither some tokens nor a macro use.
    pub fn unused_name(&self, tokens: Range<usize>, names: &[&'static str]) -> &'static str {
        let is_free = |name: &&&str| {
            let is_in_macro = |syntax: &Syntax| {
                let uses = |define: &Define| {
                    let is_free = |at: usize| {
                        syntax.is(at, name) && syntax.parameter_of(define, at).is_none()
                    };
                    define.body.clone().any(is_free)
                        && self
                            .syntax
                            .mentions(tokens.clone(), &[syntax.word(define.name)])
                };
                syntax.defines.iter().any(uses)
            };
            !self.syntax.mentions(tokens.clone(), &[name])
                && self.view.macros(name).next().is_none()
                && !self.view.syntaxes_with(name).any(is_in_macro)
        };
        names
            .iter()
            .find(is_free)
            .unwrap_or(&names[names.len() - 1])
    }

    /// `wanted`, or that with a number, as the name of a variable that leaves its function.
    pub fn hoisted_name(&mut self, wanted: String) -> String {
        let numbered = (2..).map(|number: usize| format!("{wanted}_{number}"));
        let mut names = std::iter::once(wanted.clone()).chain(numbered);
        let is_free = |name: &String| {
            self.view.syntaxes_with(name).next().is_none() && self.hoisted.insert(name.clone())
        };
        names.find(is_free).unwrap_or_default()
    }
}

fn kept(parts: &[Part]) -> impl Iterator<Item = &Range<usize>> {
    parts.iter().filter_map(|part| match part {
        Part::Keep(range) => Some(range),
        Part::Text(_) => None,
    })
}
