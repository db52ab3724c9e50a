//! Parses declarations: namespaces, templates, classes, variables and aliases.

use super::parser::Parser;
use super::types::{Declarator, Specifiers};
use super::*;

impl Parser<'_, '_> {
    /// The contents of a file, a namespace or a class.
    pub(super) fn items(&mut self) {
        while !self.is_done() {
            let start = self.at;
            if self.item().is_none() || self.at == start {
                self.at = start;
                self.recover();
            }
        }
    }

    /// Passes over a declaration that could not be read. Its braces are taken for a function's.
    fn recover(&mut self) {
        let start = self.at;
        self.at = self.find(&[";", "{"]).unwrap_or(self.limit);
        if self.peek() == "{" && self.words.bracket_end(self.at).is_some() {
            let head = self.since(start).range();
            let read = Specifiers {
                qualifiers: head.map(|at| Qualifiers::of(self.words.text(at))).collect(),
                ..Specifiers::default()
            };
            self.function(
                start,
                read,
                Some(Span::default()),
                Span::new(self.at, self.at),
            );
        } else {
            self.at += 1;
        }
    }

    fn item(&mut self) -> Option<()> {
        match (self.peek(), self.ahead(1)) {
            (";", _) => self.at += 1,
            ("public" | "private" | "protected", ":") => self.at += 2,
            ("static_assert", _) => self.at = self.find(&[";"])?,
            ("using", _) => self.using()?,
            ("namespace", _) if self.ahead(2) == "=" => self.using()?,
            ("namespace", _) | ("inline", "namespace") => self.namespace()?,
            ("extern", _) if self.ahead(2) == "{" => {
                self.at += 2;
                self.bracket("{", Self::items)?;
            }
            ("template", "<") => self.template()?,
            ("template", _) | ("extern", "template") => {
                self.eat("extern");
                self.at += 1;
                let known = self.tree.functions.len();
                deeper(|| self.item())?;
                for function in &mut self.tree.functions[known..] {
                    function.says |= Says::INSTANTIATION;
                }
            }
            _ => {
                let mut scopes = self
                    .tree
                    .scopes_from(self.scope)
                    .map(|it| &self.tree[it].kind);
                let role = match scopes.find(|it| !matches!(it, ScopeKind::Template(_))) {
                    Some(ScopeKind::Class(_)) => Role::Field,
                    _ => Role::Global,
                };
                drop(scopes);
                self.declaration(role)?;
            }
        }
        Some(())
    }

    fn namespace(&mut self) -> Option<()> {
        let is_inline = self.eat("inline");
        let (start, outer) = (self.at + 1, self.scope);
        self.at = self.find(&["{", ";"])?;
        let words = self.words;
        let is_part = |&at: &At| words.is_name(at) && words.skip_attributes(at) == at;
        let parts: Vec<At> = words.outermost(self.since(start)).filter(is_part).collect();
        let is_internal = parts.is_empty();
        let names = parts.into_iter().map(|it| Some(it).filter(|_| !is_inline));
        for name in names.chain(is_internal.then_some(None)) {
            self.scope = self.new_scope(ScopeKind::Namespace { name, is_internal });
        }
        let parsed = self.bracket("{", Self::items);
        self.scope = outer;
        parsed
    }

    fn template(&mut self) -> Option<()> {
        self.at += 1;
        let scope = self.template_head()?;
        if self.eat("requires") {
            loop {
                self.eat("requires");
                let name = self.words.path(self.at, false);
                self.at = name.map_or(self.words.skip(self.at), |path| path.end);
                if !(self.eat("&&") || self.eat("||") || self.peek() == "{") {
                    break;
                }
            }
        }
        self.in_scope(scope, Self::item)
    }

    /// From the `<` of template parameters.
    pub(super) fn template_head(&mut self) -> Option<ScopeId> {
        let (words, end) = (self.words, self.words.angle_end(self.at)?);
        let read = |piece: Span| {
            let nested = words.angle_end(piece.start + 1);
            let start = nested.filter(|_| words.is(piece.start, "template"));
            let piece = Span::new(start.unwrap_or(piece.start), piece.end);
            let (mut equals, mut at) = (None, piece.start);
            while at < piece.end && equals.is_none() {
                equals = words.is(at, "=").then_some(at);
                at = words.angle_end(at).unwrap_or(words.skip(at));
            }
            let head = Span::new(piece.start, equals.unwrap_or(piece.end));
            let is_pack = head.range().any(|at| words.is(at, "..."));
            let is_type = matches!(words.text(head.start), "class" | "typename")
                && head.end - head.start <= 2 + At::from(is_pack);
            let declared = || {
                words
                    .declarator(words.specifiers(head.start, false).end, false)
                    .name
            };
            TemplateParameter {
                name: match is_type {
                    true => Some(head.last()).filter(|&at| words.is_name(at)),
                    false => declared().map(|name| name.start),
                },
                is_type,
                is_pack,
                default: equals.map(|at| Span::new(at + 1, piece.end)),
            }
        };
        let pieces = words.split(Span::new(self.at, end).inside());
        let parameters: Vec<TemplateParameter> = pieces.into_iter().map(read).collect();
        let types = parameters.iter().filter(|it| it.is_type);
        self.types
            .extend(types.filter_map(|it| Some(words.text(it.name?))));
        self.at = end;
        Some(self.new_scope(ScopeKind::Template(parameters)))
    }

    /// Up to the `;` of a `using`, or of a namespace's alias.
    pub(super) fn using(&mut self) -> Option<()> {
        let (words, scope, start) = (self.words, self.scope, self.at);
        let end = self.find(&[";"])?;
        if words.is(start, "using") && words.is(words.skip_attributes(start + 2), "=") {
            let target = Span::new(words.skip_attributes(start + 2) + 1, end);
            self.add_alias(start + 1, words.type_in(target).unwrap_or_default());
        } else {
            let (name, first) = match (words.text(start), words.text(start + 1)) {
                ("namespace", _) => (Some(start + 1), start + 3),
                (_, "namespace") => (None, start + 2),
                (_, next) => (Some(end - 1), start + 1 + At::from(next == "typename")),
            };
            let target = words.path(first, false)?;
            self.tree.usings.push(Using {
                name,
                scope,
                target,
            });
        }
        self.at = end;
        Some(())
    }

    fn add_alias(&mut self, name: At, ty: TypeSyntax) {
        self.types.insert(self.words.text(name));
        let scope = self.scope;
        self.tree.aliases.push(Alias { name, scope, ty });
    }

    /// Up to the `;` of a declaration, or to the end of a function's body. Returns its variables.
    pub(super) fn declaration(&mut self, role: Role) -> Option<Vec<VariableId>> {
        let (words, start, in_body) = (self.words, self.at, role == Role::Local);
        let read = words.specifiers(start, !in_body);
        if let Base::Defined(span) = read.ty.base {
            self.within(span, |parser| parser.class(span));
        }
        self.at = read.end;
        let binding = self.at + At::from(matches!(self.peek(), "&" | "&&"));
        if read.ty.base == Base::Auto && words.is(binding, "[") {
            return self.bindings(binding);
        }
        let mut variables = Vec::new();
        while !matches!(self.peek(), ";" | "") {
            let Declarator {
                name, layers, end, ..
            } = words.declarator(self.at, in_body);
            let mut ty = TypeSyntax {
                layers,
                ..read.ty.clone()
            };
            self.at = end;
            match (name, ty.layers.last().copied()) {
                (Some(name), _) if read.says.contains(Says::TYPEDEF) => {
                    self.add_alias(name.start, ty);
                    self.at = self.find(&[",", ";"])?;
                }
                (Some(name), Some(Layer::Function(open))) if !in_body => {
                    ty.layers.pop();
                    let list = Span::new(open, words.skip(open));
                    let read = Specifiers { ty, ..read.clone() };
                    let function = self.function(start, read, Some(name), list);
                    if self.tree[function].body.is_some() || self.peek() != "," {
                        return Some(variables);
                    }
                }
                _ if read.ty.base == Base::Missing => return None,
                (None, _) if self.peek() != ":" => return None,
                _ => {
                    let span = self.since(start);
                    let variable = self.variable(span, &read, name, ty, role);
                    variables.push(variable);
                    self.at = words.skip_attributes(self.at);
                    if role == Role::Field && self.peek() == ":" {
                        self.at = self.find(&[",", ";"])?;
                    }
                    self.tree[variable].value = match self.peek() {
                        "(" | "{" => Some(self.list()?),
                        _ if self.eat("=") => Some(self.initialiser()),
                        _ => None,
                    };
                }
            }
            if !self.eat(",") {
                break;
            }
        }
        matches!(self.peek(), ";" | "").then_some(variables)
    }

    pub(super) fn variable(
        &mut self,
        span: Span,
        read: &Specifiers,
        name: Option<Span>,
        ty: TypeSyntax,
        role: Role,
    ) -> VariableId {
        self.add_variable(Variable {
            span,
            name,
            role,
            scope: self.scope,
            qualifiers: read.qualifiers,
            says: read.says,
            ty,
            value: None,
        })
    }

    pub(super) fn initialiser(&mut self) -> ExprId {
        let start = self.at;
        let value = self
            .value()
            .filter(|_| matches!(self.peek(), "," | ";" | ""));
        value.unwrap_or_else(|| {
            self.at = start;
            self.at = self.find(&[";"]).unwrap_or(self.limit);
            self.unread(self.since(start))
        })
    }

    /// `auto [a, b] = value`
    fn bindings(&mut self, open: At) -> Option<Vec<VariableId>> {
        self.at = self.words.bracket_end(open)?;
        let names = Span::new(open, self.at).inside().range().step_by(2);
        let value = match self.peek() {
            "(" | "{" => self.list(),
            _ => self.eat("=").then(|| self.initialiser()),
        };
        let is_reference = matches!(self.words.text(open - 1), "&" | "&&");
        let ty = TypeSyntax {
            layers: is_reference
                .then_some(Layer::Reference)
                .into_iter()
                .collect(),
            ..TypeSyntax::default()
        };
        let add = |name: At| self.add_plain(name, ty.clone(), value);
        Some(names.map(add).collect())
    }

    fn class(&mut self, span: Span) {
        let words = self.words;
        let (name, end) = words.class_head(span.start);
        let open = self.find(&["{"]).unwrap_or(span.last());
        let is_final = words.is(end, "final");
        let is_enum = words.is(span.start, "enum");
        let base = |piece: Span| {
            let start = piece
                .range()
                .find(|&at| words.is_name(at) || words.is(at, "::"))?;
            words.path(start, false).filter(|_| !is_enum)
        };
        let bases = words.split(Span::new(end + At::from(is_final) + 1, open));
        let id = ClassId::new(self.tree.classes.len());
        let scope = self.new_scope(ScopeKind::Class(id));
        self.types.extend(name.map(|name| words.last_name(name)));
        self.tree.classes.push(Class {
            span,
            name,
            scope,
            bases: bases.into_iter().filter_map(base).collect(),
            fields: Vec::new(),
            is_enum,
            is_union: words.is(span.start, "union"),
            is_final,
        });
        self.at = open;
        if !is_enum {
            self.in_scope(scope, |parser| parser.bracket("{", Self::items));
            return;
        }
        let is_scoped = matches!(words.text(span.start + 1), "class" | "struct");
        let read = Specifiers {
            says: Says::CONSTEXPR | Says::STATIC,
            ..Specifiers::default()
        };
        let ty = TypeSyntax {
            base: Base::Scalar(Scalar::INT),
            ..TypeSyntax::default()
        };
        self.in_scope(if is_scoped { scope } else { self.scope }, |parser| {
            for piece in words.split(Span::new(open, span.end).inside()) {
                let name = Span::new(piece.start, piece.start + 1);
                let variable = parser.variable(name, &read, Some(name), ty.clone(), Role::Global);
                let value = Span::new(name.end + 1, piece.end);
                parser.tree[variable].value =
                    (!value.is_empty()).then(|| parser.within(value, Self::rest));
            }
        });
    }
}
