//! Parses functions and lambdas.

use super::parser::Parser;
use super::types::Specifiers;
use super::*;
use crate::syntax::TokenKind;
use crate::syntax::is_launch_bounds;

impl Parser<'_, '_> {
    /// From the end of a function's parameters, which are in `list`.
    pub(super) fn function(
        &mut self,
        start: At,
        read: Specifiers,
        name: Option<Span>,
        list: Span,
    ) -> FunctionId {
        let id = FunctionId::new(self.tree.functions.len());
        let scope = self.new_scope(ScopeKind::Function(id));
        self.tree.functions.push(Function {
            span: self.since(start),
            name,
            scope,
            qualifiers: read.qualifiers,
            says: read.says,
            bounds: read.bounds,
            result: read.ty,
            list,
            parameters: Vec::new(),
            initialisers: Vec::new(),
            body: None,
        });
        self.in_scope(scope, |parser| {
            if !list.is_empty() {
                parser.within(list.inside(), |parser| parser.parameters(id));
            }
            parser.trailer(id);
            if parser.peek() == "{" {
                parser.tree[id].body = Some(parser.statement());
            }
        });
        self.tree[id].span.end = self.at;
        id
    }

    fn parameters(&mut self, function: FunctionId) {
        let words = self.words;
        while !self.is_done() {
            let start = self.at;
            let read = words.specifiers(start, false);
            let declarator = words.declarator(read.end, false);
            self.at = words.skip_attributes(declarator.end).max(start);
            let is_void =
                read.ty.base == Base::Scalar(Scalar::Void) && declarator.layers.is_empty();
            if declarator.is_pack {
                self.tree[function].says |= Says::VARIADIC;
            }
            if read.ty.base != Base::Missing && !is_void {
                let ty = TypeSyntax {
                    layers: declarator.layers,
                    ..read.ty.clone()
                };
                let span = Span::new(start, declarator.end);
                let variable = self.variable(span, &read, declarator.name, ty, Role::Parameter);
                self.tree[variable]
                    .says
                    .set(Says::VARIADIC, declarator.is_pack);
                self.tree[variable].value = self.eat("=").then(|| self.initialiser());
                self.tree[function].parameters.push(variable);
            }
            self.at = self.find(&[","]).map_or(self.limit, |comma| comma + 1);
        }
    }

    /// What stands between a function's parameters and its body.
    fn trailer(&mut self, id: FunctionId) {
        let words = self.words;
        let is_macro = self.tree[id].result.base == Base::Missing && self.tree[id].name.is_some();
        loop {
            if is_launch_bounds(self.peek()) {
                self.tree[id].bounds = words.specifiers(self.at, true).bounds;
            }
            self.at = words.skip_attributes(self.at);
            match self.peek() {
                "override" => self.tree[id].says |= Says::VIRTUAL,
                "final" => self.tree[id].says |= Says::VIRTUAL | Says::FINAL,
                "const" => self.tree[id].says |= Says::CONST,
                "volatile" | "&" | "&&" | "noexcept" | "mutable" | "try" => {}
                "=" => {
                    self.at += 1;
                    self.tree[id]
                        .says
                        .set(Says::DEFAULTED, self.words.kind(self.at) == TokenKind::Word);
                }
                "->" if let Some((ty, end)) = words.type_at(self.at + 1) => {
                    self.tree[id].result = ty;
                    self.at = end - 1;
                }
                "->" | "requires" => self.at = self.find(&["{", ";"]).unwrap_or(self.limit) - 1,
                ":" => return self.member_initialisers(id),
                // The use of a macro from outside the project ends where the next item starts.
                _ if words.kind(self.at) != TokenKind::Word || is_macro || self.is_done() => return,
                word => self.tree[id].qualifiers |= Qualifiers::of(word),
            }
            self.at += 1;
        }
    }

    fn member_initialisers(&mut self, id: FunctionId) {
        while self.eat(":") || self.eat(",") {
            let Some(name) = self.words.path(self.at, false) else {
                return;
            };
            self.at = name.end;
            let Some(list) = self.list() else { return };
            self.eat("...");
            self.tree[id].initialisers.push((name, list));
        }
    }

    /// From the `[` of a lambda.
    pub(super) fn lambda(&mut self) -> Option<FunctionId> {
        let (words, start, outer) = (self.words, self.at, self.scope);
        self.in_block(|parser| {
            parser.bracket("[", Self::captures)?;
            let mut read = words.specifiers(parser.at, true);
            parser.at = read.end;
            read.ty.base = Base::Auto;
            if parser.peek() == "<" {
                parser.scope = parser.template_head()?;
            }
            let open = parser.at;
            parser.bracket("(", |_| ());
            let id = parser.function(start, read, None, parser.since(open));
            parser.scope = outer;
            parser.tree[id].body.map(|_| id)
        })
    }

    fn captures(&mut self) {
        while !self.is_done() {
            let is_reference = self.eat("&");
            let name = self.at;
            if self.words.is_name(name) && self.ahead(1) == "=" {
                self.at += 2;
                let ty = TypeSyntax {
                    base: Base::Auto,
                    layers: is_reference
                        .then_some(Layer::Reference)
                        .into_iter()
                        .collect(),
                    ..TypeSyntax::default()
                };
                let value = self.initialiser();
                self.add_plain(name, ty, Some(value));
            }
            self.at = self.find(&[","]).map_or(self.limit, |comma| comma + 1);
        }
    }
}
