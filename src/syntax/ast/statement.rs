//! Parses statements.

use super::parser::Parser;
use super::*;
use crate::syntax::TokenKind;

impl Parser<'_, '_> {
    pub(super) fn statement(&mut self) -> StmtId {
        let start = self.at;
        let kind = deeper(|| self.statement_kind()).unwrap_or_else(|| {
            self.at = start;
            let end = self.find(&[";", "{"]).map(|at| self.words.skip(at));
            self.at = end.unwrap_or(self.limit).min(self.limit);
            StmtKind::Expr(self.unread(self.since(start)))
        });
        self.add_statement(start, kind)
    }

    /// An arm or a loop's body, whose locals end with it.
    fn inner(&mut self) -> StmtId {
        self.in_block(Self::statement)
    }

    fn statement_kind(&mut self) -> Option<StmtKind> {
        self.at = self.words.skip_attributes(self.at);
        let word = self.peek();
        let kind = match word {
            "{" => return self.bracket("{", Self::block).map(StmtKind::Block),
            "if" => return self.in_block(Self::branch),
            "for" | "while" | "do" => return self.in_block(Self::repetition).map(StmtKind::Loop),
            "switch" => {
                self.at += 1;
                return self.in_block(|parser| {
                    let (init, condition) = parser.bracket("(", Self::condition)?;
                    Some(StmtKind::Switch {
                        init,
                        condition,
                        body: parser.inner(),
                    })
                });
            }
            "try" => {
                self.at += 1;
                let mut blocks = vec![self.statement()];
                while self.eat("catch") {
                    self.bracket("(", |_| ())?;
                    blocks.push(self.statement());
                }
                return Some(StmtKind::Block(blocks));
            }
            _ if word == "case" || (self.ahead(1) == ":" && word != "return") => {
                self.at = self.find(&[":"])? + 1;
                return Some(StmtKind::Label);
            }
            "return" => {
                self.at += 1;
                StmtKind::Return(self.until_semicolon())
            }
            "break" | "continue" | "goto" | "static_assert" | ";" => {
                self.at = self.find(&[";"])?;
                match word {
                    "break" => StmtKind::Break,
                    "continue" => StmtKind::Continue,
                    "goto" => StmtKind::Goto,
                    _ => StmtKind::Declare(Vec::new()),
                }
            }
            "using" | "namespace" => {
                self.using()?;
                StmtKind::Declare(Vec::new())
            }
            "asm" | "__asm__" | "__asm" => StmtKind::Expr(self.assembly()?),
            _ if self.is_declaration() => StmtKind::Declare(self.declaration(Role::Local)?),
            _ => StmtKind::Expr(self.simple()?),
        };
        // A macro from outside the project may bring its own semicolon, or stand for a loop's head.
        let is_macro = matches!(kind, StmtKind::Expr(_))
            && (self.words.kind(self.at) == TokenKind::Word || matches!(self.peek(), "{" | ""));
        (self.eat(";") || is_macro).then_some(kind)
    }

    fn simple(&mut self) -> Option<ExprId> {
        let start = self.at;
        self.expression().filter(|_| self.at > start)
    }

    fn until_semicolon(&mut self) -> Option<ExprId> {
        let span = Span::new(self.at, self.find(&[";"]).unwrap_or(self.limit));
        self.at = span.end;
        (!span.is_empty()).then(|| self.within(span, Self::rest))
    }

    fn block(&mut self) -> Vec<StmtId> {
        self.in_block(|parser| {
            std::iter::from_fn(|| (!parser.is_done()).then(|| parser.statement())).collect()
        })
    }

    fn branch(&mut self) -> Option<StmtKind> {
        self.at += 1;
        let is_constexpr = self.eat("constexpr");
        let (init, condition) = self.bracket("(", Self::condition)?;
        Some(StmtKind::If {
            init,
            condition,
            then: self.inner(),
            otherwise: self.eat("else").then(|| self.inner()),
            is_constexpr,
        })
    }

    /// What stands in the parentheses of an `if`, a `switch` or a `while`.
    fn condition(&mut self) -> (Option<StmtId>, ExprId) {
        let init = self.find(&[";"]).map(|_| self.statement());
        let start = self.at;
        if self.is_declaration()
            && self.find(&["=", "{"]).is_some()
            && let Some(variables) = self.declaration(Role::Local)
            && let [variable] = variables[..]
        {
            let init = self.add_statement(start, StmtKind::Declare(variables));
            return (Some(init), self.add(start, ExprKind::Local(variable)));
        }
        self.at = start;
        (init, self.rest())
    }

    fn repetition(&mut self) -> Option<Loop> {
        let keyword = self.peek();
        self.at += 1;
        let early_body = (keyword == "do").then(|| self.inner());
        if keyword == "do" {
            self.expect("while")?;
        }
        let (form, init, condition, step) = self.bracket("(", |parser| {
            if keyword != "for" {
                let (init, condition) = parser.condition();
                let form = early_body.map_or(LoopForm::While, |_| LoopForm::Do);
                return (form, init, Some(condition), None);
            }
            if parser.find(&[";"]).is_none() {
                return (LoopForm::Range, Some(parser.element()), None, None);
            }
            let init = parser.statement();
            let condition = parser.until_semicolon();
            parser.at += 1;
            let step = (!parser.is_done()).then(|| parser.rest());
            (LoopForm::For, Some(init), condition, step)
        })?;
        if keyword == "do" {
            self.eat(";");
        }
        Some(Loop {
            form,
            init,
            condition,
            step,
            body: early_body.unwrap_or_else(|| self.inner()),
        })
    }

    /// `T x : range`
    fn element(&mut self) -> StmtId {
        let (start, colon) = (self.at, self.find(&[":"]).unwrap_or(self.limit));
        let range = self.within(Span::new(colon + 1, self.limit), Self::rest);
        let element = self.add_at(self.tree[range].span, ExprKind::Unary(":", range));
        let declared = self.within(Span::new(start, colon), |it| it.declaration(Role::Local));
        let variables = declared.unwrap_or_default();
        for &variable in &variables {
            self.tree[variable].value = Some(element);
        }
        self.at = self.limit;
        self.add_statement(start, StmtKind::Declare(variables))
    }

    /// Whether the words from here declare something, and are no expression.
    fn is_declaration(&self) -> bool {
        let (words, start) = (self.words, self.at);
        let may_be_type = words.kind(start) == TokenKind::Word || self.peek() == "::";
        if !may_be_type || (self.local(start).is_some() && !words.is_name(start + 1)) {
            return false;
        }
        let read = words.specifiers(start, false);
        let declarator = words.declarator(read.end, true);
        let is_named = declarator.name.is_some();
        match read.ty.base {
            Base::Missing => false,
            Base::Defined(_) => true,
            Base::Auto => !words.is(read.end, "(") || is_named,
            Base::Named(path) if path.start == start && path.end == read.end => {
                let ends = matches!(
                    words.text(declarator.end),
                    "=" | ";" | "," | "(" | "{" | ":"
                ) || words.skip_attributes(declarator.end) > declarator.end;
                // `f(*p)` is a call, and `T (*p)[2]` or `T (*p)(int)` a declaration.
                let is_call = words.is(read.end, "(")
                    && (words.skip(read.end) == declarator.end
                        || !matches!(words.text(read.end + 1), "*" | "&")
                        || declarator
                            .name
                            .is_some_and(|it| self.local(it.start).is_some()));
                // `MACRO f(x);` is a statement after a macro from outside the project.
                let is_local = declarator
                    .name
                    .is_some_and(|it| self.local(it.start).is_some())
                    && words.is(declarator.end, "(");
                is_named && ends && !is_call && !is_local
            }
            _ => is_named || words.is(read.end, ";"),
        }
    }
}
