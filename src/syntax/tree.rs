//! What the tree gives: the declared names. All knowledge of grammar node names is here.

use std::cell::RefCell;
use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

use super::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Variable,
    Parameter,
    TemplateParameter,
    Function,
    Type,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: usize,
    pub kind: DeclarationKind,
    /// The scope that the name belongs to.
    pub scope: usize,
    /// The first token that no longer sees it.
    pub end: usize,
    /// The type's specifier, without qualifiers and the declarator's `*`.
    pub specifier: Range<usize>,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

fn parse(text: &[u8], language: tree_sitter::Language) -> Tree {
    PARSER.with_borrow_mut(|parser| {
        parser
            .set_language(&language)
            .expect("the grammar fits the linked tree-sitter");
        parser.parse(text, None).expect("parsing has no time limit")
    })
}

/// Calls `visit` with each node and its ancestors, and enters the node if it returns true.
fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

/// The number of places where masked `text` does not parse, as CUDA or as plain C++.
pub fn parse_errors(text: &[u8], as_cuda: bool) -> usize {
    let Ok(syntax) = Syntax::new(text) else {
        return 1;
    };
    let language = if as_cuda {
        tree_sitter_cuda::LANGUAGE
    } else {
        tree_sitter_cpp::LANGUAGE
    };
    let mut errors = 0;
    walk(&parse(&syntax.masked(), language.into()), |node, _| {
        errors += usize::from(node.is_error() || node.is_missing());
        node.has_error() && !node.is_error()
    });
    errors
}

impl Syntax {
    /// What some tokens of the code declare, sorted by name and then by scope.
    pub(super) fn read_declarations(&self, tokens: Range<usize>) -> Vec<Declaration> {
        let tree = parse(
            &self.skeleton(tokens.clone()),
            tree_sitter_cuda::LANGUAGE.into(),
        );
        let start = self.start(tokens.start);
        let tokens_of = |node: Node| {
            self.token_at(start + node.start_byte())..self.token_at(start + node.end_byte())
        };
        let mut found = Vec::new();
        walk(&tree, |node, ancestors| {
            let (kind, field) = match node.kind() {
                "declaration" | "field_declaration" | "function_definition" | "for_range_loop" => {
                    (DeclarationKind::Variable, "declarator")
                }
                "parameter_declaration" | "optional_parameter_declaration" => {
                    (DeclarationKind::Parameter, "declarator")
                }
                "type_definition" => (DeclarationKind::Type, "declarator"),
                "alias_declaration" | "optional_type_parameter_declaration" => {
                    (DeclarationKind::Type, "name")
                }
                "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier"
                    if node.child_by_field_name("body").is_some() =>
                {
                    (DeclarationKind::Type, "name")
                }
                "enumerator" => (DeclarationKind::Variable, "name"),
                "type_parameter_declaration" => {
                    let name = node.named_child(0);
                    found.extend(name.and_then(|name| {
                        self.declare(name, DeclarationKind::Type, node, ancestors, &tokens_of)
                    }));
                    return false;
                }
                // An expression declares nothing, unless it holds a lambda.
                kind if kind.ends_with("expression") || kind == "expression_statement" => {
                    return tokens_of(node).any(|at| self.is(at, "{"));
                }
                _ => return true,
            };
            for declarator in node.children_by_field_name(field, &mut node.walk()) {
                for name in names(declarator) {
                    found.extend(self.declare(name, kind, node, ancestors, &tokens_of));
                }
            }
            true
        });
        found.extend(tokens.filter_map(|at| self.plainly_declared(at)));
        found.sort_by_key(|declaration| declaration.name);
        found.dedup_by_key(|declaration| declaration.name);
        found.sort_by_key(|declaration| (self.word(declaration.name), declaration.scope));
        found
    }

    /// A variable whose declaration is plain from its tokens, in case the parse went wrong there.
    fn plainly_declared(&self, name: usize) -> Option<Declaration> {
        let is_capture = self.is(name + 1, "=")
            && self.is_name(name)
            && self
                .functions_around(name)
                .next()
                .map(|at| &self.functions[at])
                .is_some_and(|it| it.name.is_none() && self.enclosing(name) == Some(it.head.start));
        let is_plain = matches!(self.word(name + 1), "=" | ";" | "[")
            && self.is_name(name)
            && self.follows_type(name)
            && !self.is_macro_name(name - 1);
        if !is_capture
            && (!is_plain || self.enclosing(name).is_some_and(|open| !self.is(open, "{")))
        {
            return None;
        }
        let scope = self.scope_of(name);
        let end = self.scopes[scope].tokens.end;
        Some(Declaration {
            name,
            kind: DeclarationKind::Variable,
            scope,
            end,
            specifier: 0..0,
        })
    }

    fn declare(
        &self,
        name: Node,
        mut kind: DeclarationKind,
        node: Node,
        ancestors: &[Node],
        tokens_of: &dyn Fn(Node) -> Range<usize>,
    ) -> Option<Declaration> {
        let name = tokens_of(name).start;
        if !self.may_be_declared(name) {
            return None;
        }
        let mut scope = self.scope_of(name);
        let function = self
            .functions_around(name)
            .next()
            .map(|at| &self.functions[at]);
        let in_body = self.body_around(name).is_some();
        let open = self.scopes[scope].tokens.start;
        let is_scoped = || self.mentions(self.statement_start(open)..open, &["class", "struct"]);
        if self.scopes[scope].name == Some(name) || (node.kind() == "enumerator" && !is_scoped()) {
            scope = self.scopes[scope].parent;
        }
        let mut end = self.scopes[scope].tokens.end;
        let above = |steps: usize| ancestors.len().checked_sub(steps).map(|at| ancestors[at]);
        let until = |node: Node| tokens_of(node).end;
        match above(1)?.kind() {
            "template_parameter_list" => {
                kind = DeclarationKind::TemplateParameter;
                end = end.min(until(above(2)?));
            }
            "parameter_list" if above(2)?.kind() == "catch_clause" => end = until(above(2)?),
            "parameter_list" if function.is_none_or(|it| it.parameters != self.enclosing(name)) => {
                // In a body, `dim3 grid(n * warpSize)` is no function's declaration.
                if in_body {
                    return None;
                }
                end = until(above(1)?);
            }
            "for_statement" => end = until(above(1)?),
            "condition_clause" => end = until(above(2)?),
            _ if node.kind() == "for_range_loop" => end = until(node),
            _ if kind == DeclarationKind::Variable && self.is(name + 1, "(") && !in_body => {
                kind = DeclarationKind::Function;
            }
            _ => {}
        }
        let specifier = node.child_by_field_name("type");
        let specifier = specifier.map_or(0..0, tokens_of);
        Some(Declaration {
            name,
            kind,
            scope,
            end,
            specifier,
        })
    }
}

/// The names that a declarator declares.
fn names(mut declarator: Node) -> Vec<Node> {
    loop {
        let inner = match declarator.kind() {
            "identifier" | "field_identifier" | "type_identifier" | "primitive_type" => {
                return vec![declarator];
            }
            "structured_binding_declarator" => {
                return declarator.named_children(&mut declarator.walk()).collect();
            }
            "reference_declarator" | "parenthesized_declarator" | "attributed_declarator" => {
                declarator.named_child(0)
            }
            _ => declarator.child_by_field_name("declarator"),
        };
        match inner {
            Some(inner) => declarator = inner,
            None => return Vec::new(),
        }
    }
}
