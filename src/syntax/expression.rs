//! What can be told of an expression from its tokens.

use std::ops::Range;

use super::{Syntax, TokenKind};

impl Syntax {
    /// The first token of the postfix expression, such as `a.b[i]` or `n::f<T>`, that ends before `end`.
    pub fn operand_start(&self, end: usize) -> Option<usize> {
        let first = self.define_of(end).map_or(1, |define| define.body.start);
        let continues = |at: usize| {
            at >= first
                && self.branch_of(at) == self.branch_of(at + 1)
                && (self.is_name(at)
                    || matches!(self.word(at), "]" | "this")
                    || self.angle_opener(at).is_some())
        };
        let mut start = end;
        loop {
            let last = Some(start - 1).filter(|&last| last >= first)?;
            start = match self.word(last) {
                ")" | "]" => self.opener(last)?,
                ">" => self.angle_opener(last)?,
                _ if self.is_word(last) || self.kind(last) == TokenKind::Number => last,
                _ => return None,
            };
            if last == start || (self.is(start, "(") && !continues(start - 1)) {
                start -= usize::from(self.is(start - 1, "template"));
                match self.word(start - 1) {
                    "::" if !continues(start - 2) => return Some(start - 1),
                    "." | "->" | "::" | "##" => start -= 1,
                    _ => return Some(start),
                }
            }
        }
    }

    /// Whether an expression assigns or calls.
    pub fn has_effects(&self, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| self.writes(at) || (self.is_name(at) && self.is(at + 1, "(")))
    }

    /// The token before a declared name and its qualifiers: `*` for a pointer, `&` for a reference.
    pub fn declarator_operator(&self, name: usize) -> usize {
        let is_qualifier = |at: &usize| {
            matches!(
                self.word(*at),
                "const" | "volatile" | "__restrict__" | "__restrict"
            )
        };
        (0..name).rev().find(|at| !is_qualifier(at)).unwrap_or(0)
    }

    /// Whether a token is an operator that changes its operand.
    pub fn writes(&self, token: usize) -> bool {
        match self.word(token) {
            ">=" => self.is(token - 1, ">"),
            word => matches!(
                word,
                "=" | "++" | "--" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<="
            ),
        }
    }

    /// The operator that changes the variable at a token, or a member or an element of it.
    pub fn write_to(&self, name: usize) -> Option<usize> {
        let mut end = name + 1;
        while matches!(self.word(end), "." | "[") {
            end = if self.is(end, ".") {
                end + 2
            } else {
                self.skip(end)
            };
        }
        end += usize::from(self.is(end, ">") && self.is(end + 1, ">="));
        let is_prefixed = matches!(self.word(name - 1), "++" | "--");
        let is_variable = self.is_name(name) && !self.is_member(name);
        (is_variable && (self.writes(end) || is_prefixed)).then_some(end)
    }

    /// The rest of the expression that goes on at a token, up to a `,`, a `;` or a closing bracket.
    pub fn rest_of_expression(&self, from: usize) -> Range<usize> {
        let mut tokens = self.outermost(from..usize::MAX);
        from..tokens
            .find(|&at| matches!(self.word(at), "," | ";" | ")" | "]" | "}" | ""))
            .unwrap_or(from)
    }
}
