//! The parser's position, and the names that it has in sight.

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;

pub(super) struct Parser<'w, 'a> {
    pub words: &'w Words<'a>,
    pub tree: Tree,
    pub at: At,
    /// The words from here on read as empty.
    pub limit: At,
    pub scope: ScopeId,
    /// The names that the file has declared as types so far.
    pub types: FxHashSet<&'a str>,
    locals: FxHashMap<&'a str, VariableId>,
    /// Each local that was declared, with the one that it hides.
    hidden: Vec<(&'a str, Option<VariableId>)>,
}

impl<'w, 'a> Parser<'w, 'a> {
    pub fn new(words: &'w Words<'a>) -> Self {
        let mut parser = Parser {
            words,
            tree: Tree::default(),
            at: 0,
            limit: words.count(),
            scope: ScopeId::new(0),
            types: FxHashSet::default(),
            locals: FxHashMap::default(),
            hidden: Vec::new(),
        };
        parser.tree.scopes.push(Scope {
            parent: None,
            kind: ScopeKind::Namespace {
                name: None,
                is_internal: false,
            },
            function: None,
        });
        parser
    }

    pub fn peek(&self) -> &'a str {
        self.ahead(0)
    }

    pub fn ahead(&self, count: At) -> &'a str {
        match self.at + count < self.limit {
            true => self.words.text(self.at + count),
            false => "",
        }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.limit
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek() == text;
        self.at += At::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    pub fn since(&self, start: At) -> Span {
        Span::new(start, self.at)
    }

    /// The first word from here, outside brackets, that is one of `wanted`.
    pub fn find(&self, wanted: &[&str]) -> Option<At> {
        let mut rest = self.words.outermost(Span::new(self.at, self.limit));
        rest.find(|&at| wanted.contains(&self.words.text(at)))
    }

    /// Parses `span` alone, and goes on from where it was.
    pub fn within<T>(&mut self, span: Span, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.at, self.limit);
        (self.at, self.limit) = (span.start, span.end);
        let parsed = deeper(|| parse(self));
        (self.at, self.limit) = outer;
        parsed
    }

    /// Parses the contents of the bracket `open`, which is next, and goes on after it.
    pub fn bracket<T>(&mut self, open: &str, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let end = self.words.bracket_end(self.at);
        let end = end.filter(|_| self.peek() == open)?;
        let parsed = self.within(Span::new(self.at, end).inside(), parse);
        self.at = end;
        Some(parsed)
    }

    pub fn new_scope(&mut self, kind: ScopeKind) -> ScopeId {
        let function = match kind {
            ScopeKind::Function(function) => Some(function),
            ScopeKind::Template(_) => self.tree[self.scope].function,
            _ => None,
        };
        self.tree.scopes.push(Scope {
            parent: Some(self.scope),
            kind,
            function,
        });
        ScopeId::new(self.tree.scopes.len() - 1)
    }

    pub fn in_scope<T>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let parsed = self.in_block(parse);
        self.scope = outer;
        parsed
    }

    /// The locals that `parse` declares are forgotten afterwards.
    pub fn in_block<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.hidden.len();
        let parsed = deeper(|| parse(self));
        for (name, hidden) in self.hidden.drain(known..).rev() {
            match hidden {
                Some(outer) => self.locals.insert(name, outer),
                None => self.locals.remove(name),
            };
        }
        parsed
    }

    pub fn local(&self, at: At) -> Option<VariableId> {
        let is_alone = !self.words.is(at + 1, "::");
        (self.locals.get(self.words.text(at)).copied()).filter(|_| is_alone)
    }

    pub fn add_variable(&mut self, variable: Variable) -> VariableId {
        let id = VariableId::new(self.tree.variables.len());
        match (variable.role, variable.name) {
            (Role::Local | Role::Parameter, Some(name)) => {
                let name = self.words.text(name.start);
                self.hidden.push((name, self.locals.insert(name, id)));
            }
            (Role::Field, _) if !variable.says.contains(Says::STATIC) => {
                if let ScopeKind::Class(class) = self.tree[variable.scope].kind {
                    self.tree[class].fields.push(id);
                }
            }
            _ => {}
        }
        self.tree.variables.push(variable);
        id
    }

    /// A variable with no more than a name, as a capture or a binding is.
    pub fn add_plain(&mut self, name: At, ty: TypeSyntax, value: Option<ExprId>) -> VariableId {
        self.add_variable(Variable {
            span: Span::new(name, name + 1),
            name: Some(Span::new(name, name + 1)),
            role: Role::Local,
            scope: self.scope,
            qualifiers: Qualifiers::default(),
            says: Says::empty(),
            ty,
            value,
        })
    }

    pub fn add_at(&mut self, span: Span, kind: ExprKind) -> ExprId {
        let scope = self.scope;
        self.tree.expressions.push(Expr { span, scope, kind });
        ExprId::new(self.tree.expressions.len() - 1)
    }

    /// Adds an expression that runs from `start` to here.
    pub fn add(&mut self, start: At, kind: ExprKind) -> ExprId {
        self.add_at(self.since(start), kind)
    }

    pub fn add_statement(&mut self, start: At, kind: StmtKind) -> StmtId {
        let span = self.since(start);
        self.tree.statements.push(Stmt { span, kind });
        StmtId::new(self.tree.statements.len() - 1)
    }

    /// Keeps the names of words that could not be parsed.
    pub fn unread(&mut self, span: Span) -> ExprId {
        let mut parts = Vec::new();
        for at in span.range().filter(|&at| self.words.is_name(at)) {
            let word = Span::new(at, at + 1);
            let after = self.words.angle_end(at + 1).unwrap_or(at + 1);
            let kind = match self.local(at) {
                _ if matches!(self.words.text(at.wrapping_sub(1)), "." | "->") => {
                    ExprKind::Member {
                        object: self.add_at(Span::new(at, at), ExprKind::Unread([].into())),
                        name: word,
                        arrow: false,
                    }
                }
                Some(local) => ExprKind::Local(local),
                None => ExprKind::Name,
            };
            let name = self.add_at(word, kind);
            parts.push(match self.words.is(after, "(") {
                true => {
                    let any = self.add_at(word, ExprKind::Unread([].into()));
                    let all = self.add_at(word, ExprKind::Unary("...", any));
                    self.add_at(word, ExprKind::Call(name, [all].into()))
                }
                false => name,
            });
        }
        self.add_at(span, ExprKind::Unread(parts.into()))
    }
}
