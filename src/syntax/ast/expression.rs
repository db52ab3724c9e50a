//! Parses expressions.

use super::parser::Parser;
use super::*;
use crate::syntax::{TokenKind, is_type_keyword};

const ASSIGNMENT: u8 = 2;

/// An operator's symbol for keeps, and how tightly it binds.
fn infix(word: &str) -> Option<(&'static str, u8)> {
    macro_rules! levels {
        ($($level:literal: $($symbol:literal)*;)*) => {
            match word {
                $($($symbol => ($symbol, $level),)*)*
                "and" => ("&&", 4),
                "or" => ("||", 3),
                _ => return None,
            }
        };
    }
    Some(levels! {
        1: ",";
        2: "=" "+=" "-=" "*=" "/=" "%=" "&=" "|=" "^=" "<<=" ">>=" "?";
        3: "||"; 4: "&&"; 5: "|"; 6: "^"; 7: "&"; 8: "==" "!="; 9: "<" ">" "<=" ">=";
        10: "<<" ">>"; 11: "+" "-"; 12: "*" "/" "%"; 13: "->*";
    })
}

fn prefix(word: &str) -> Option<&'static str> {
    let word = if word == "not" { "!" } else { word };
    let all = ["++", "--", "*", "&", "+", "-", "!", "~"];
    all.into_iter().find(|symbol| *symbol == word)
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Option<ExprId> {
        self.binary(1)
    }

    /// An expression without a comma.
    pub(super) fn value(&mut self) -> Option<ExprId> {
        self.binary(ASSIGNMENT)
    }

    /// All the words that are left, as one expression.
    pub(super) fn rest(&mut self) -> ExprId {
        let span = Span::new(self.at, self.limit);
        let parsed = self.expression().filter(|_| self.is_done());
        self.at = self.limit;
        parsed.unwrap_or_else(|| self.unread(span))
    }

    fn binary(&mut self, floor: u8) -> Option<ExprId> {
        let start = self.at;
        let mut left = deeper(|| self.unary())?;
        loop {
            let (word, length) = match (self.peek(), self.ahead(1)) {
                (">", ">") => (">>", 2),
                (">", ">=") => (">>=", 2),
                ("<=", ">") => ("<=", 2),
                (".", "*") => ("->*", 2),
                (word, _) => (word, 1),
            };
            let Some((symbol, level)) = infix(word).filter(|it| it.1 >= floor) else {
                return Some(left);
            };
            self.at += length;
            let kind = match symbol {
                // A fold.
                _ if self.eat("...") => ExprKind::Unary("...", left),
                "?" => {
                    let yes = deeper(|| self.expression())?;
                    self.expect(":")?;
                    ExprKind::Conditional(left, yes, deeper(|| self.value())?)
                }
                _ if level == ASSIGNMENT => {
                    ExprKind::Assign(symbol, left, deeper(|| self.value())?)
                }
                _ => ExprKind::Binary(symbol, left, self.binary(level + 1)?),
            };
            left = self.add(start, kind);
        }
    }

    fn unary(&mut self) -> Option<ExprId> {
        let start = self.at;
        let kind = match self.peek() {
            _ if self.words.is_name(start) && !self.is_done() => {
                let name = self.name()?;
                return self.postfix(start, name);
            }
            "..." if infix(self.ahead(1)).is_some() => {
                self.at += 2;
                ExprKind::Unary("...", deeper(|| self.unary())?)
            }
            "sizeof" | "alignof" | "noexcept" => {
                self.at += 1;
                self.eat("...");
                if self.bracket("(", |_| ()).is_none() {
                    let known = self.tree.expressions.len();
                    deeper(|| self.unary())?;
                    self.tree.expressions[known..]
                        .iter_mut()
                        .for_each(|it| it.kind = ExprKind::Unevaluated);
                }
                ExprKind::Unevaluated
            }
            "::" if matches!(self.ahead(1), "new" | "delete") => {
                self.at += 1;
                return self.unary();
            }
            "new" => self.allocation()?,
            "delete" => {
                self.at += 1;
                self.bracket("[", |_| ());
                ExprKind::Delete(deeper(|| self.unary())?)
            }
            "throw" => {
                self.at += 1;
                ExprKind::List(self.value().into_iter().collect())
            }
            "(" if let Some(ty) = self.cast() => {
                self.at = self.words.skip(start);
                ExprKind::Cast(Box::new(ty), deeper(|| self.unary())?)
            }
            word if let Some(symbol) = prefix(word) => {
                self.at += 1;
                ExprKind::Unary(symbol, deeper(|| self.unary())?)
            }
            _ => {
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        Some(self.add(start, kind))
    }

    /// The type in the parentheses that are next, if they are a cast.
    fn cast(&self) -> Option<TypeSyntax> {
        let (words, end) = (self.words, self.words.bracket_end(self.at)?);
        let starts_type = words.kind(self.at + 1) == TokenKind::Word || self.ahead(1) == "::";
        if !starts_type || self.local(self.at + 1).is_some() || end >= self.limit {
            return None;
        }
        let ty = words.type_in(Span::new(self.at, end).inside())?;
        let is_sure = match ty.base {
            Base::Named(path) => {
                let name = words.last_name(path);
                ty.is_const
                    || ty.layers.iter().any(|layer| *layer != Layer::Array)
                    || (ty.layers.is_empty() && (self.types.contains(name) || name.ends_with("_t")))
            }
            _ => true,
        };
        let is_cast = match words.text(end) {
            "and" | "or" => false,
            "!" | "~" | "{" => true,
            "(" | "*" | "&" | "+" | "-" | "++" | "--" | "::" => is_sure,
            _ => words.kind(end) != TokenKind::Punct,
        };
        is_cast.then_some(ty)
    }

    fn allocation(&mut self) -> Option<ExprKind> {
        self.at += 1;
        let is_placed =
            self.peek() == "(" && self.words.kind(self.words.skip(self.at)) == TokenKind::Word;
        if is_placed {
            self.at = self.words.skip(self.at);
        }
        let start = self.at + At::from(self.peek() == "(");
        let (ty, end) = self.words.type_at(start)?;
        self.at = end + (start - self.at);
        let value = match self.peek() {
            "(" | "{" => Some(self.list()?),
            _ => None,
        };
        Some(ExprKind::New {
            ty: Box::new(ty),
            value,
            is_placed,
        })
    }

    fn name(&mut self) -> Option<ExprId> {
        let start = self.at;
        if let Some(local) = self.local(start) {
            self.at += 1;
            return Some(self.add(start, ExprKind::Local(local)));
        }
        let path = self.words.path(start, true)?;
        self.at = if path.end > self.limit {
            start + 1
        } else {
            path.end
        };
        if self.peek() != "{" {
            return Some(self.add(start, ExprKind::Name));
        }
        let ty = self.words.type_in(path)?;
        let list = self.list()?;
        Some(self.add(start, ExprKind::Cast(Box::new(ty), list)))
    }

    fn primary(&mut self) -> Option<ExprId> {
        let start = self.at;
        let kind = match (self.peek(), self.words.kind(start)) {
            ("", _) => return None,
            ("true" | "false" | "nullptr", _) | (_, TokenKind::Number) => {
                self.at += 1;
                ExprKind::Literal
            }
            (_, TokenKind::Text) => {
                // A name between strings is a macro such as `PRId64`.
                let goes_on =
                    |at: At| self.words.kind(at) == TokenKind::Text || self.words.is_name(at);
                self.at = (start..self.limit)
                    .find(|&at| !goes_on(at))
                    .unwrap_or(self.limit);
                ExprKind::Literal
            }
            ("this", _) => {
                self.at += 1;
                ExprKind::This
            }
            ("::" | "operator", _) => return self.name(),
            ("{", _) => return self.list(),
            ("[", _) => ExprKind::Lambda(self.lambda()?),
            ("(", _) if self.ahead(1) == "{" => {
                ExprKind::Block(self.bracket("(", Self::statement)?)
            }
            ("(", _) => ExprKind::Paren(self.bracket("(", Self::rest)?),
            ("static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast", _) => {
                let end = self.words.angle_end(start + 1)?;
                let ty = self.words.type_in(Span::new(start + 1, end).inside());
                self.at = end;
                let value = self.bracket("(", Self::rest)?;
                ExprKind::Cast(Box::new(ty.unwrap_or_default()), value)
            }
            // A static method of a class that is not known here.
            ("decltype", _)
                if let after = self.words.skip(start + 1)
                    && self.words.is(after, "::")
                    && let Some(name) = self.words.path(after + 1, true)
                    && self.words.is(name.end, "(")
                    && name.end < self.limit =>
            {
                self.at = after;
                let object = self.add(start, ExprKind::List([].into()));
                self.at = name.end;
                ExprKind::Member {
                    object,
                    name,
                    arrow: false,
                }
            }
            (word, _) if is_type_keyword(word) || matches!(word, "typename" | "decltype") => {
                let read = self.words.specifiers(start, false);
                self.at = read.end;
                let value = match self.peek() {
                    "(" | "{" => self.list()?,
                    _ => return Some(self.add(start, ExprKind::Unevaluated)),
                };
                ExprKind::Cast(Box::new(read.ty), value)
            }
            _ => return None,
        };
        Some(self.add(start, kind))
    }

    /// Values in the braces or parentheses that are next.
    pub(super) fn list(&mut self) -> Option<ExprId> {
        let start = self.at;
        let values = self.bracket(self.peek(), Self::values)?;
        Some(self.add(start, ExprKind::List(values)))
    }

    fn values(&mut self) -> Box<[ExprId]> {
        let mut values = Vec::new();
        while !self.is_done() {
            if self.peek() == "." && self.ahead(2) == "=" {
                self.at += 3;
            }
            let start = self.at;
            let mut value = self.value();
            if let Some(pattern) = value.filter(|_| self.eat("...")) {
                value = Some(self.add(start, ExprKind::Unary("...", pattern)));
            }
            let value = value.filter(|_| matches!(self.peek(), "," | ""));
            values.push(value.unwrap_or_else(|| {
                self.at = start;
                self.at = self.find(&[","]).unwrap_or(self.limit);
                self.unread(self.since(start))
            }));
            self.at += 1;
        }
        values.into()
    }

    fn postfix(&mut self, start: At, mut operand: ExprId) -> Option<ExprId> {
        loop {
            let kind = match self.peek() {
                "(" => ExprKind::Call(operand, self.bracket("(", Self::values)?),
                "[" => ExprKind::Index(operand, self.bracket("[", Self::rest)?),
                word @ ("." | "->") if self.ahead(1) != "*" => {
                    let name = self.words.path(self.at + 1, true)?;
                    let name = Span::new(name.start, name.end.min(self.limit));
                    self.at = name.end;
                    ExprKind::Member {
                        object: operand,
                        name,
                        arrow: word == "->",
                    }
                }
                word @ ("++" | "--") => {
                    self.at += 1;
                    ExprKind::Unary(prefix(word)?, operand)
                }
                "<<" if self.ahead(1) == "<" => self.launch(operand)?,
                _ => return Some(operand),
            };
            operand = self.add(start, kind);
        }
    }

    fn launch(&mut self, kernel: ExprId) -> Option<ExprKind> {
        let (words, opening) = (self.words, self.at);
        let closes = |&at: &At| (at..at + 3).all(|at| words.is(at, ">")) && words.is(at + 3, "(");
        let rest = words.outermost(Span::new(opening + 2, self.limit));
        let close = rest.take_while(|&at| !words.is(at, ";")).find(closes)?;
        self.within(Span::new(opening + 2, close), Self::values);
        self.at = close + 3;
        Some(ExprKind::Launch {
            kernel,
            opening,
            arguments: self.bracket("(", Self::values)?,
        })
    }

    /// `asm(...)`, from its keyword.
    pub(super) fn assembly(&mut self) -> Option<ExprId> {
        let start = self.at;
        self.at = self.find(&["(", ";"])?;
        let (mut operands, mut outputs, mut colons) = (Vec::new(), 0, 0);
        self.bracket("(", |parser| {
            while !parser.is_done() {
                if let Some(operand) = parser.bracket("(", Self::rest) {
                    operands.push(operand);
                    outputs += u32::from(colons == 1);
                } else {
                    colons += parser.peek().bytes().take_while(|&it| it == b':').count();
                    parser.at += 1;
                }
            }
        })?;
        let operands = operands.into();
        Some(self.add(start, ExprKind::Asm { operands, outputs }))
    }
}
