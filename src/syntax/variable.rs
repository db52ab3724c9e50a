//! Reads a declaration of variables from its tokens, so that macro bodies are read as code is.

use std::ops::Range;

use super::Syntax;

#[derive(Clone, Debug)]
pub struct VariableDeclaration {
    /// Without the `;`, and without a `template <...>` before it.
    pub tokens: Range<usize>,
    /// What the declarators share: the type's specifier, storage classes and attributes.
    pub specifiers: Range<usize>,
    pub declarators: Vec<Declarator>,
    pub is_template: bool,
}

#[derive(Clone, Debug)]
pub struct Declarator {
    /// Without the initialiser.
    pub tokens: Range<usize>,
    /// More than one token if it is qualified, pasted or made by a macro.
    pub name: Range<usize>,
    /// Without the `=`, with its own braces or parentheses.
    pub initialiser: Option<Range<usize>>,
}

impl Syntax {
    /// The declaration that the specifier at `anchor` belongs to, if it declares variables.
    pub fn variable_declaration(&self, anchor: usize) -> Option<VariableDeclaration> {
        let (start, is_template) = self.declaration_start(anchor);
        let limit = self
            .define_of(anchor)
            .map_or(self.code.end, |define| define.body.end);
        let mut end = limit;
        for at in self.outermost(anchor..limit) {
            match self.word(at) {
                ";" => {
                    end = at;
                    break;
                }
                ")" | "]" | "}" | "operator" | "typedef" | "using" | "asm" | "__asm__" => {
                    return None;
                }
                "{" if self.is(at - 1, ")") && !self.is_attribute(self.opener(at - 1)? - 1) => {
                    return None;
                }
                _ => {}
            }
        }
        if end == limit && self.define_of(anchor).is_none() {
            return None;
        }
        let mut declarators = Vec::new();
        let mut specifiers = start..start;
        for piece in self.declarations_in(start..end) {
            let mut declarator = self.declarator(piece.clone())?;
            let initialiser = declarator.initialiser.clone().unwrap_or_default();
            // Nothing follows the brackets of an initialiser without `=`.
            if initialiser.start == declarator.tokens.end
                && self.skip(initialiser.start) < piece.end
            {
                return None;
            }
            if declarators.is_empty() {
                let is_operator = |&at: &usize| {
                    matches!(self.word(at), "*" | "&") || (self.is(at, "(") && self.is(at + 1, "*"))
                };
                let name = declarator.name.start;
                specifiers.end = self
                    .head_words(start..name)
                    .find(is_operator)
                    .unwrap_or(name);
                declarator.tokens.start = specifiers.end;
            }
            declarators.push(declarator);
        }
        let is_whole = specifiers.contains(&anchor) && specifiers.len() > 1
            || declarators
                .first()
                .is_some_and(|first| first.tokens.contains(&anchor) && first.name.start > anchor);
        is_whole.then_some(VariableDeclaration {
            tokens: start..end,
            specifiers,
            declarators,
            is_template,
        })
    }

    fn declaration_start(&self, anchor: usize) -> (usize, bool) {
        let first = self
            .define_of(anchor)
            .map_or(self.code.start, |define| define.body.start);
        let mut start = anchor;
        while start > first && self.branch_of(start - 1) == self.branch_of(anchor) {
            let before = start - 1;
            start = match self.word(before) {
                ")" => match self.opener(before) {
                    Some(open) if self.is_attribute(open - 1) => open - 1,
                    _ => break,
                },
                ">" => match self.angle_opener(before) {
                    Some(open) if self.is(open - 1, "template") => return (start, true),
                    Some(open) if self.enclosing(open) == self.enclosing(before) => open,
                    _ => break,
                },
                "else" | "do" => break,
                "::" | "*" | "&" => before,
                "\"C\"" => break,
                _ if self.is_macro_name(before) && !self.same_line(before, start) => break,
                _ if self.is_word(before) => before,
                _ => break,
            };
        }
        (start, false)
    }

    /// Reads one declarator, with any specifiers before it.
    pub fn declarator(&self, piece: Range<usize>) -> Option<Declarator> {
        let mut name = None;
        let mut made_until = None;
        let mut is_named = false;
        let mut end = piece.end;
        let mut initialiser = None;
        for at in self.head_words(piece.clone()) {
            let defines_type = |at: usize| {
                let head = self
                    .head_words(piece.start..at)
                    .filter(|&at| self.is_word(at));
                let words: Vec<&str> = head
                    .filter(|&at| !self.is_attribute(at))
                    .map(|at| self.word(at))
                    .collect();
                words
                    .iter()
                    .rev()
                    .take(2)
                    .any(|word| matches!(*word, "struct" | "union" | "class" | "enum"))
            };
            match self.word(at) {
                "=" => (end, initialiser) = (at, Some(at + 1..piece.end)),
                "{" if !is_named && defines_type(at) => name = None,
                "(" if self.is_attribute(at - 1) => {}
                "(" if self.is(at + 1, "*") && !is_named => {
                    let inner = self.outermost(at + 1..self.skip(at) - 1);
                    (name, is_named) = (inner.filter(|&at| self.is_name(at)).last(), true);
                }
                "(" if self.is(at - 1, ")") => {}
                "(" if name == Some(at - 1) && self.is(self.skip(at), "[") => {
                    made_until = Some(self.skip(at))
                }
                "(" if self.is_macro_name(at - 1) && self.is_word(self.skip(at)) => name = None,
                "(" if !self.holds_values(at) => return None,
                "(" | "{" => (end, initialiser) = (at, Some(at..piece.end)),
                "." => return None,
                "[" => is_named |= name.is_some(),
                _ if self.is_name(at) && !is_named && !self.is_attribute(at) => name = Some(at),
                _ => {}
            }
            if initialiser.is_some() {
                break;
            }
        }
        let last = name?;
        let mut first = last;
        while matches!(self.word(first - 1), "##" | "::") && first - 2 >= piece.start {
            first -= 2;
        }
        Some(Declarator {
            tokens: piece.start..end,
            name: first..made_until.unwrap_or(last + 1),
            initialiser,
        })
    }

    /// Whether a declarator is of an array without a size.
    pub fn is_unsized(&self, declarator: &Declarator) -> bool {
        self.is(declarator.name.end, "[") && self.is(declarator.name.end + 1, "]")
    }

    /// Whether the parentheses at `open` start with a literal, which no parameter list does.
    fn holds_values(&self, open: usize) -> bool {
        !self.is_word(open + 1) && !matches!(self.word(open + 1), ")" | "::" | "..." | "[")
    }
}
