//! Includes, macro definitions and conditional branches.

use std::ops::Range;

use super::{Syntax, TokenKind};
use crate::source::includes;

#[derive(Clone, Debug)]
pub struct Directive {
    /// From the `#` on; the next token is its name.
    pub tokens: Range<usize>,
    /// From the `#` to past the line end.
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Include {
    pub directive: usize,
    /// The token of the path with its quotes.
    pub token: usize,
    pub path: String,
    pub angled: bool,
}

#[derive(Clone, Debug)]
pub struct Define {
    pub directive: usize,
    pub name: usize,
    /// The parameters' tokens, if the macro is function-like.
    pub parameters: Option<Vec<usize>>,
    pub body: Range<usize>,
}

/// The lines that one `#if`, `#elif` or `#else` governs. Branch 0 is the whole file.
#[derive(Clone, Debug)]
pub struct Branch {
    pub parent: usize,
    /// The branch before this one in its `#if` chain.
    pub previous: Option<usize>,
    /// The first branch of its chain.
    pub first: usize,
    pub directive: usize,
    pub bytes: Range<usize>,
    /// The branch is a header's include guard.
    pub is_guard: bool,
}

/// The `#include` lines of any branch, for those who need no more of a file.
pub fn includes_in(text: &[u8]) -> Vec<includes::Include> {
    let last = memchr::memmem::rfind(text, b"include").unwrap_or(0);
    let rest = memchr::memchr(b'\n', &text[last..]).map_or(text.len(), |end| last + end);
    let is_continued = text[..rest].trim_ascii_end().ends_with(b"\\");
    let syntax = Syntax::with_directives(if is_continued { text } else { &text[..rest] });
    let describe = |it: &Include| includes::Include {
        name: it.path.clone(),
        angled: it.angled,
        range: syntax.start(it.token) + 1..syntax.start(it.token) + 1 + it.path.len(),
    };
    syntax.includes.iter().map(describe).collect()
}

impl Syntax {
    pub(super) fn read_directives(&mut self) {
        let bytes = 0..self.text.len() + 1;
        self.branches = vec![Branch {
            parent: 0,
            previous: None,
            first: 0,
            directive: 0,
            bytes,
            is_guard: false,
        }];
        let mut current = 0;
        for directive in 0..self.directives.len() {
            let Directive { tokens, bytes } = self.directives[directive].clone();
            let operand = tokens.start + 2;
            let mut enter = None;
            match self.word(tokens.start + 1) {
                "include" if self.kind(operand) == TokenKind::Text => {
                    let quoted = self.word(operand);
                    let path = quoted.trim_matches(['"', '<', '>']).to_owned();
                    let angled = quoted.starts_with('<');
                    self.includes.push(Include {
                        directive,
                        token: operand,
                        path,
                        angled,
                    });
                }
                "include" => {
                    let is_named = |define: &&Define| self.word(define.name) == self.word(operand);
                    let paths = self
                        .defines
                        .iter()
                        .filter(is_named)
                        .map(|define| define.body.start);
                    for token in paths
                        .filter(|&token| self.word(token).starts_with('"'))
                        .collect::<Vec<_>>()
                    {
                        let path = self.word(token).trim_matches('"').to_owned();
                        if self.includes.iter().all(|include| include.token != token) {
                            self.includes.push(Include {
                                directive,
                                token,
                                path,
                                angled: false,
                            });
                        }
                    }
                }
                "define" if self.is_word(operand) => {
                    let define = self.read_define(directive, operand, tokens.end);
                    self.defines.push(define);
                }
                "undef" => self.undefs.push(operand),
                "if" | "ifdef" | "ifndef" => enter = Some((current, None)),
                name @ ("elif" | "elifdef" | "elifndef" | "else" | "endif") if current != 0 => {
                    let parent = self.branches[current].parent;
                    enter = (name != "endif").then_some((parent, Some(current)));
                    self.branches[current].bytes.end = bytes.start;
                    self.branch_starts.push((bytes.start, parent));
                    current = parent;
                }
                _ => {}
            }
            if let Some((parent, previous)) = enter {
                current = self.branches.len();
                let first = previous.map_or(current, |previous| self.branches[previous].first);
                self.branch_starts.push((bytes.end, current));
                let bytes = bytes.end..self.text.len() + 1;
                self.branches.push(Branch {
                    parent,
                    previous,
                    first,
                    directive,
                    bytes,
                    is_guard: false,
                });
            }
        }
        if self.has_include_guard() {
            self.branches[1].is_guard = true;
        }
    }

    fn read_define(&self, directive: usize, name: usize, end: usize) -> Define {
        if !(self.is(name + 1, "(") && self.touch(name, name + 1)) {
            return Define {
                directive,
                name,
                parameters: None,
                body: name + 1..end,
            };
        }
        let close = (name..end).find(|&at| self.is(at, ")")).unwrap_or(end - 1);
        let is_parameter =
            |&at: &usize| self.is_word(at) || (self.is(at, "...") && !self.is_word(at - 1));
        let parameters = Some((name + 2..close).filter(is_parameter).collect());
        Define {
            directive,
            name,
            parameters,
            body: close + 1..end,
        }
    }

    /// The tokens outside directives that start in these bytes.
    pub fn code_in(&self, bytes: Range<usize>) -> Range<usize> {
        let tokens = &self.tokens[self.code.clone()];
        let at =
            |byte: usize| self.code.start + tokens.partition_point(|it| (it.start as usize) < byte);
        at(bytes.start)..at(bytes.end)
    }

    fn has_include_guard(&self) -> bool {
        let Some(branch) = self.branches.get(1) else {
            return false;
        };
        let test = &self.directives[branch.directive].tokens;
        let Some(next) = self.directives.get(branch.directive + 1) else {
            return false;
        };
        let holds_code = |at: usize| self.code.is_empty() || branch.bytes.contains(&self.start(at));
        (self.is(test.start + 1, "ifndef") || self.is(test.start + 2, "!"))
            && self.is(next.tokens.start + 1, "define")
            && test
                .clone()
                .any(|at| self.word(at) == self.word(next.tokens.start + 2))
            && (!self.code.is_empty() || next.tokens.len() == 3)
            && holds_code(self.code.start)
            && holds_code(self.code.end - 1)
    }

    /// Whether a macro is the file's include guard, which others may test before they include it.
    pub fn guards_with(&self, name: &str) -> bool {
        let guard = self.branches.get(1).filter(|it| it.is_guard);
        guard.is_some_and(|it| self.mentions(self.directives[it.directive].tokens.clone(), &[name]))
    }

    /// The innermost branch that holds a token.
    pub fn branch_of(&self, token: usize) -> usize {
        let offset = self.start(token);
        let after = self
            .branch_starts
            .partition_point(|&(start, _)| start <= offset);
        after
            .checked_sub(1)
            .map_or(0, |last| self.branch_starts[last].1)
    }

    /// The code, cut where the innermost branch changes, each piece with its branch.
    pub fn runs(&self) -> impl Iterator<Item = (Range<usize>, usize)> + '_ {
        let starts = std::iter::once(&(0, 0)).chain(&self.branch_starts);
        let ends = self.branch_starts.iter().map(|it| it.0).chain([usize::MAX]);
        (starts.zip(ends))
            .map(|(&(start, branch), end)| (self.token_at(start)..self.token_at(end), branch))
    }

    /// Whether `outer` is compiled whenever `inner` is.
    pub fn branch_covers(&self, outer: usize, inner: usize) -> bool {
        self.branches[self.branch_of(outer)]
            .bytes
            .contains(&self.start(inner))
    }

    /// The next token that the compiler would see, past the other branches of an `#if`.
    pub fn next_in_flow(&self, token: usize) -> usize {
        let chain = |at: usize| self.branches[self.branch_of(at)].first;
        let is_alternative = |next: usize| {
            self.kind(next) != TokenKind::End
                && self.branch_of(next) != self.branch_of(token)
                && chain(next) == chain(token)
        };
        (token + 1..)
            .find(|&next| !is_alternative(next))
            .unwrap_or(token + 1)
    }

    /// The macro definition that a token is part of.
    pub fn define_of(&self, token: usize) -> Option<&Define> {
        let after = self.defines.partition_point(|define| define.name <= token);
        self.defines[..after]
            .last()
            .filter(|define| token < define.body.end)
    }

    /// The position of the parameter that a token of a macro's body names.
    pub fn parameter_of(&self, define: &Define, token: usize) -> Option<usize> {
        let word = match self.word(token) {
            "__VA_ARGS__" => "...",
            "..." => return None,
            word => word,
        };
        define
            .parameters
            .as_ref()?
            .iter()
            .position(|&parameter| self.is(parameter, word))
    }

    /// The tokens that `##` joins to the one at `first`, with it.
    pub fn paste_run(&self, first: usize) -> Range<usize> {
        let mut last = first;
        while self.is(last + 1, "##") && self.kind(last + 2) != TokenKind::End {
            last += 2;
        }
        first..last + 1
    }

    /// The directives that stand between a code token and the one before it.
    pub fn directives_before(&self, token: usize) -> &[Directive] {
        let count = |offset: usize| {
            self.directives
                .partition_point(|it| it.bytes.start < offset)
        };
        if !self.code.contains(&token) {
            return &[];
        }
        &self.directives[count(self.end(token - 1))..count(self.start(token))]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_directives_include() {
        let text = b"#include <a.h>\n  # include /* b */ \"b.h\"\n// #include <c.h>\n/*\n#include <d.h>\n*/\n#define E \"e.h\"\n#include E";
        let found = super::includes_in(text);
        let names = found.iter().map(|it| (it.name.as_str(), it.angled));
        assert!(names.eq([("a.h", true), ("b.h", false), ("e.h", false)]));
        assert!(
            found
                .iter()
                .all(|it| text[it.range.clone()] == *it.name.as_bytes())
        );
    }
}
