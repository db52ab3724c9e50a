//! Blanks out what the grammar cannot read, or need not. Every length stays as it is.

use std::ops::Range;

use super::Syntax;

impl Syntax {
    /// The code without comments, directives, statement macros, the contents of tables, and
    /// alternatives that repeat a bracket.
    pub fn masked(&self) -> Vec<u8> {
        self.mask(self.code.clone(), 0..self.text.len())
    }

    /// The same for some bytes, which hold `tokens`.
    fn mask(&self, tokens: Range<usize>, within: Range<usize>) -> Vec<u8> {
        let mut masked = vec![b' '; within.len()];
        let dropped = self.unbalanced.get_or_init(|| self.unbalanced_branches());
        let mut at = tokens.start;
        while at < tokens.end {
            if dropped[self.branch_of(at)] {
                at += 1;
            } else if let Some(end) = self.noise_end(at) {
                at = end;
            } else {
                let bytes = self.start(at)..self.end(at);
                masked[bytes.start - within.start..][..bytes.len()]
                    .copy_from_slice(self.text[bytes].as_bytes());
                at = self.table_end(at).unwrap_or(at + 1);
            }
        }
        masked
    }

    /// Some tokens masked, and also without the expressions in function bodies, which declare nothing and
    /// are most of the parser's work.
    pub(super) fn skeleton(&self, tokens: Range<usize>) -> Vec<u8> {
        let bytes = self.span(tokens.clone());
        let mut masked = self.mask(tokens.clone(), bytes.clone());
        let mut at = tokens.start;
        while at < tokens.end {
            let offset = self.start(at) - bytes.start;
            let is_value = self.is(at - 1, "=") || self.is(at - 1, "return");
            let is_statement = matches!(self.word(at - 1), ";" | "{" | "}")
                && self.is_name(at)
                && (matches!(self.word(at + 1), "[" | "." | "->") || self.writes(at + 1));
            let rest = if is_value || is_statement {
                self.rest_of_expression(at)
            } else {
                at..at
            };
            let is_plain = !rest.is_empty()
                && rest.end < tokens.end
                && self.is(rest.end, ";")
                && !self.mentions(rest.clone(), &["{"])
                && self.branch_of(at) == self.branch_of(rest.end)
                && masked[offset] != b' '
                && self.body_around(at).is_some();
            if is_plain {
                masked[offset..][..self.span(rest.clone()).len()].fill(b' ');
                masked[offset] = b'x';
            }
            at = if is_plain { rest.end } else { at + 1 };
        }
        masked
    }

    fn table_end(&self, open: usize) -> Option<usize> {
        let close = self
            .closer(open)
            .filter(|_| self.is(open, "{") && self.is(open - 1, "="))?;
        (!self.mentions(open..close, &["["])).then_some(close)
    }

    /// The end of a macro or attribute at `at` that stands where the grammar has no place for it.
    fn noise_end(&self, at: usize) -> Option<usize> {
        if !self.is_word(at) {
            return None;
        }
        let end = if self.is(at + 1, "(") {
            self.skip(at + 1)
        } else {
            at + 1
        };
        if matches!(
            self.word(at),
            "__align__" | "__launch_bounds__" | "__cluster_dims__"
        ) {
            return Some(end);
        }
        if !self.is_macro_name(at) || !self.is_word(end) {
            let is_for_destructor = self.is_macro_name(at) && end == at + 1 && self.is(end, "~");
            return is_for_destructor.then_some(end);
        }
        let starts_statement = matches!(self.word(at - 1), ";" | "{" | "}" | ")" | ":" | "");
        let stands_alone = starts_statement && (end > at + 1 || !self.same_line(at, end));
        let precedes_type =
            matches!(self.word(end + 1), "*" | "&" | "<" | "::") || self.is_word(end + 1);
        (stands_alone || (precedes_type && !self.is(end, "const"))).then_some(end)
    }

    fn unbalanced_branches(&self) -> Vec<bool> {
        let mut dropped = vec![false; self.branches.len()];
        for at in self
            .code
            .clone()
            .filter(|&at| matches!(self.word(at), "{" | "}" | "(" | ")"))
        {
            let branch = self.branch_of(at);
            let partner = self.closer(at).or(self.opener(at));
            if !partner.is_some_and(|partner| self.branch_covers(at, partner)) {
                dropped[branch] |= self.branches[branch].previous.is_some();
            }
        }
        for branch in 1..dropped.len() {
            dropped[branch] |= dropped[self.branches[branch].parent];
        }
        dropped
    }
}
