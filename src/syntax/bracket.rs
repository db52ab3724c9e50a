//! Pairs brackets across `#if` branches, and cuts lists at their commas.

use std::ops::Range;

use super::{Syntax, TokenKind};

/// How far the search for the `>` of a template argument list goes, in tokens.
const ANGLE_REACH: usize = 600;

/// The open brackets at an `#if`, and at the end of each of its branches so far.
struct Chain {
    before: Vec<usize>,
    ends: Vec<Vec<usize>>,
    is_disabled: bool,
}

impl Syntax {
    /// Fills `partners` and returns the first token that nests deeper than `limit`.
    pub(super) fn pair_brackets(&mut self, limit: usize) -> Option<usize> {
        let mut partners = vec![0; self.tokens.len()];
        let mut open: Vec<usize> = Vec::new();
        let mut chains: Vec<Chain> = Vec::new();
        // Branches may each open a bracket that one later token closes.
        let mut twins: Vec<(usize, usize)> = Vec::new();
        let mut directives = self.directives.iter().peekable();
        for at in 1..self.tokens.len() {
            while let Some(directive) = directives.next_if(|it| it.bytes.start < self.start(at)) {
                self.cross(
                    directive.tokens.start + 1,
                    &mut open,
                    &mut chains,
                    &mut twins,
                );
            }
            match self.word(at) {
                "(" | "[" | "{" => open.push(at),
                closer @ (")" | "]" | "}") => {
                    let opener = match closer {
                        ")" => "(",
                        "]" => "[",
                        _ => "{",
                    };
                    // A brace recovers from brackets that half-typed code left open.
                    while closer == "}" && open.pop_if(|top| !self.is(*top, "{")).is_some() {}
                    if let Some(top) = open.pop_if(|top| self.is(*top, opener)) {
                        partners[at] = top as u32;
                        partners[top] = at as u32;
                    }
                }
                "" => open.clear(),
                _ => {}
            }
            if open.len() + chains.len() > limit {
                return Some(at);
            }
        }
        for (twin, chosen) in twins.into_iter().rev() {
            if partners[chosen] as usize > twin {
                partners[twin] = partners[chosen];
            }
        }
        self.partners = partners;
        None
    }

    fn cross(
        &self,
        name: usize,
        open: &mut Vec<usize>,
        chains: &mut Vec<Chain>,
        twins: &mut Vec<(usize, usize)>,
    ) {
        let is_disabled = self.is(name + 1, "0") && self.kind(name + 2) == TokenKind::End;
        match self.word(name) {
            "if" | "ifdef" | "ifndef" => {
                chains.push(Chain {
                    before: open.clone(),
                    ends: Vec::new(),
                    is_disabled,
                });
            }
            word @ ("elif" | "elifdef" | "elifndef" | "else" | "endif") => {
                let Some(mut chain) = chains.pop() else {
                    return;
                };
                let end = std::mem::replace(open, chain.before.clone());
                if !chain.is_disabled {
                    chain.ends.push(end);
                }
                if word != "endif" {
                    chains.push(Chain {
                        is_disabled,
                        ..chain
                    });
                } else if let Some((chosen, others)) = chain.ends.split_first() {
                    for other in others.iter().filter(|other| other.len() == chosen.len()) {
                        let pairs = other.iter().copied().zip(chosen.iter().copied());
                        twins.extend(pairs.filter(|(twin, chosen)| twin != chosen));
                    }
                    open.clone_from(chosen);
                }
            }
            _ => {}
        }
    }

    /// The bracket that closes the one at `open`.
    pub fn closer(&self, open: usize) -> Option<usize> {
        self.partners
            .get(open)
            .map(|&close| close as usize)
            .filter(|&close| close > open)
    }

    /// The bracket that the one at `close` closes.
    pub fn opener(&self, close: usize) -> Option<usize> {
        self.partners
            .get(close)
            .map(|&open| open as usize)
            .filter(|&open| (1..close).contains(&open))
    }

    /// The token after `at`, or after the whole bracket that opens there.
    pub fn skip(&self, at: usize) -> usize {
        self.closer(at).unwrap_or(at) + 1
    }

    /// The tokens of `range` that no bracket in it holds; a bracket stands for its contents.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(range.start), |&at| Some(self.skip(at)))
            .take_while(move |&at| at < range.end)
    }

    /// The bracket that most closely encloses a token, if it opens in the same statement.
    pub fn enclosing(&self, token: usize) -> Option<usize> {
        let mut at = token - 1;
        loop {
            match self.word(at) {
                "(" | "[" | "{" => return Some(at),
                ";" | "" => return None,
                _ => at = self.opener(at).unwrap_or(at) - 1,
            }
        }
    }

    /// The `>` that would close a template argument list opening at `open`.
    pub fn angle_closer(&self, open: usize) -> Option<usize> {
        if !self.is(open, "<") {
            return None;
        }
        let mut depth = 0;
        for at in self.outermost(open..open + ANGLE_REACH) {
            match self.word(at) {
                "<" if at == open || self.is_word(at - 1) => depth += 1,
                ">" if depth == 1 => return Some(at),
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" | "" => return None,
                _ => {}
            }
        }
        None
    }

    /// The token after a name and its template arguments.
    pub fn after_name(&self, name: usize) -> usize {
        self.angle_closer(name + 1).unwrap_or(name) + 1
    }

    pub fn is_called(&self, name: usize) -> bool {
        self.is(self.after_name(name), "(")
    }

    /// The `<` that opens the template argument list closing at `close`.
    pub fn angle_opener(&self, close: usize) -> Option<usize> {
        let mut at = close;
        while self.is(close, ">") && close - at < ANGLE_REACH {
            at = self.opener(at).unwrap_or(at) - 1;
            match self.word(at) {
                "<" if self.is_word(at - 1) && self.angle_closer(at) == Some(close) => {
                    return Some(at);
                }
                ";" | "(" | "[" | "{" | "" => break,
                _ => {}
            }
        }
        None
    }

    /// Cuts a list of expressions at its commas.
    pub fn expressions(&self, range: Range<usize>) -> Vec<Range<usize>> {
        self.split(range, |open, close| {
            matches!(
                self.word(close + 1),
                "(" | "::" | "{" | "," | ")" | ";" | "<<" | "="
            ) && !(open..close).any(|at| matches!(self.word(at), "&&" | "||" | "?"))
        })
    }

    /// Cuts a list of declarations or types at its commas.
    pub fn declarations_in(&self, range: Range<usize>) -> Vec<Range<usize>> {
        self.split(range, |_, _| true)
    }

    /// The arguments of the call whose parenthesis is at `open`.
    pub fn arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.closer(open).filter(|_| self.is(open, "("))?;
        Some(self.expressions(open + 1..close))
    }

    /// The arguments of a macro, where only parentheses protect a comma.
    pub fn macro_arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.closer(open).filter(|_| self.is(open, "("))?;
        let mut arguments = Vec::new();
        let (mut start, mut at) = (open + 1, open + 1);
        while at < close {
            if self.is(at, ",") {
                arguments.push(start..at);
                start = at + 1;
            }
            at = if self.is(at, "(") {
                self.skip(at)
            } else {
                at + 1
            };
        }
        arguments.push(start..close);
        Some(arguments)
    }

    fn split(
        &self,
        range: Range<usize>,
        is_template: impl Fn(usize, usize) -> bool,
    ) -> Vec<Range<usize>> {
        let mut pieces = Vec::new();
        let (mut start, mut at) = (range.start, range.start);
        while at < range.end {
            if self.is(at, ",") {
                pieces.push(start..at);
                start = at + 1;
            }
            let close = self.angle_closer(at).filter(|&close| {
                close < range.end && self.is_word(at - 1) && is_template(at, close)
            });
            at = close.map_or(self.skip(at), |close| close + 1);
        }
        if start < range.end {
            pieces.push(start..range.end);
        }
        pieces
    }
}
