//! The control flow of a function's body.

use std::ops::Range;

use super::Syntax;

/// Statements nested more deeply than this are not read.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub struct Statement {
    pub tokens: Range<usize>,
    pub kind: StatementKind,
    /// The tokens of the condition of an `if`, a `switch` or a loop.
    pub condition: Range<usize>,
    /// A block's statements, a loop's body, or the arms of an `if`.
    pub children: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// An expression, a declaration, a jump or a label.
    Simple,
    Block,
    If,
    Switch,
    /// A `while`, a `do` or a `for`, with the first and the last clause of a `for`.
    Loop {
        start: Range<usize>,
        step: Range<usize>,
    },
}

impl Statement {
    /// The statement and all those in it, each before its children.
    pub fn all(&self) -> Vec<&Statement> {
        let mut all = vec![self];
        all.extend(self.children.iter().flat_map(Statement::all));
        all
    }
}

impl Syntax {
    /// Reads the statement that starts at a token.
    pub fn statement(&self, start: usize) -> Option<Statement> {
        self.statement_within(start, 0)
    }

    fn statement_within(&self, start: usize, depth: usize) -> Option<Statement> {
        if depth > MAX_DEPTH {
            return None;
        }
        let child = |at: usize| self.statement_within(at, depth + 1);
        let inside = |open: usize| Some(open + 1..self.closer(open)?);
        let done = |end, kind, condition, children| {
            Some(Statement {
                tokens: start..end,
                kind,
                condition,
                children,
            })
        };
        let plain_loop = StatementKind::Loop {
            start: 0..0,
            step: 0..0,
        };
        match self.word(start) {
            "{" => {
                let close = self.closer(start)?;
                let mut children = Vec::new();
                let mut at = start + 1;
                while at < close {
                    children.push(child(at)?);
                    at = children[children.len() - 1].tokens.end;
                }
                done(close + 1, StatementKind::Block, 0..0, children)
            }
            "if" => {
                let condition = inside(start + 1 + usize::from(self.is(start + 1, "constexpr")))?;
                let mut arms = vec![child(condition.end + 1)?];
                if self.is(arms[0].tokens.end, "else") {
                    arms.push(child(arms[0].tokens.end + 1)?);
                }
                done(
                    arms[arms.len() - 1].tokens.end,
                    StatementKind::If,
                    condition,
                    arms,
                )
            }
            keyword @ ("while" | "switch" | "for") => {
                let head = inside(start + 1)?;
                let body = child(head.end + 1)?;
                let stops: Vec<usize> = self
                    .outermost(head.clone())
                    .filter(|&at| self.is(at, ";"))
                    .collect();
                let (kind, condition) = match (keyword, &stops[..]) {
                    ("switch", _) => (StatementKind::Switch, head),
                    ("for", &[first, second]) => {
                        let (start, step) = (head.start..first, second + 1..head.end);
                        (StatementKind::Loop { start, step }, first + 1..second)
                    }
                    _ => (plain_loop, head),
                };
                done(body.tokens.end, kind, condition, vec![body])
            }
            "do" => {
                let body = child(start + 1)?;
                let condition = inside(body.tokens.end + 1)?;
                done(condition.end + 2, plain_loop, condition, vec![body])
            }
            _ => done(
                self.simple_end(start)?,
                StatementKind::Simple,
                0..0,
                Vec::new(),
            ),
        }
    }

    fn simple_end(&self, start: usize) -> Option<usize> {
        let is_label = self.is(start, "case") || self.is(start + 1, ":");
        for at in self.outermost(start..self.tokens.len()) {
            match self.word(at) {
                ";" => return Some(at + 1),
                ":" if is_label => return Some(at + 1),
                // A macro that brings its own semicolon.
                "}" | "if" | "for" | "while" | "do" | "switch" | "else" if at > start => {
                    return Some(at);
                }
                "}" | "" => return None,
                _ => {}
            }
        }
        None
    }

    /// The first token of the statement that holds `token`, or of its clause in a `for`.
    pub fn statement_start(&self, token: usize) -> usize {
        let first = self.define_of(token).map_or(0, |define| define.body.start);
        let mut at = token;
        while at > first && !matches!(self.word(at - 1), ";" | "{" | "}" | "") {
            at -= 1;
        }
        at
    }

    /// Whether the expression in `tokens` is a whole statement, so that its value is not used.
    pub fn is_statement(&self, tokens: Range<usize>) -> bool {
        let before = tokens.start - 1;
        let follows_head = self.opener(before).is_some_and(|open| {
            self.is(before, ")") && matches!(self.word(open - 1), "if" | "for" | "while")
        });
        let in_call = || {
            self.enclosing(tokens.start)
                .is_some_and(|open| !self.is(open, "{"))
        };
        // The last statement of a GNU statement expression is its value.
        let is_value = self.is(tokens.end + 1, "}") && self.is(tokens.end + 2, ")");
        self.is(tokens.end, ";")
            && (follows_head || matches!(self.word(before), ";" | "{" | "}" | "else"))
            && !in_call()
            && !is_value
    }
}
