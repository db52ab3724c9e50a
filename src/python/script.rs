//! One Python file: its tree, what its imports name, and the changes to it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use tree_sitter::{Node, Parser, Tree};

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::Edit;
use crate::source::{SourceFile, bom_length, line_end};

pub fn parse(text: &[u8]) -> Tree {
    let mut parser = Parser::new();
    let language = tree_sitter_python::LANGUAGE.into();
    parser.set_language(&language).expect("the grammar fits");
    parser.parse(text, None).expect("nothing cancels a parse")
}

pub struct Script<'a> {
    pub path: &'a Path,
    pub text: &'a [u8],
    /// Every named node, in the order of the text.
    pub nodes: Vec<Node<'a>>,
    /// The full name of each name that an import binds, in whatever scope.
    imports: FxHashMap<String, String>,
    /// The assignments, loops and parameters that bind each name, in whatever scope.
    bindings: FxHashMap<String, Vec<Node<'a>>>,
    uses: OnceCell<Vec<(Node<'a>, String)>>,
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    let mut cursor = node.walk();
    let named = node.named_children(&mut cursor);
    named.filter(|it| !it.is_extra()).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// The call that has a node as its function.
pub fn call_of(node: Node<'_>) -> Option<Node<'_>> {
    let is_function = |call: &Node| call.child_by_field_name("function") == Some(node);
    node.parent().filter(is_function)
}

pub fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    let list = call.child_by_field_name("arguments");
    list.map(children).unwrap_or_default()
}

impl<'a> Script<'a> {
    pub fn new(file: &'a SourceFile, tree: &'a Tree) -> Self {
        let mut script = Script {
            path: &file.path,
            text: &file.text,
            nodes: Vec::new(),
            imports: FxHashMap::default(),
            bindings: FxHashMap::default(),
            uses: OnceCell::new(),
        };
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            pending.extend(children(node).into_iter().rev());
            script.nodes.push(node);
            for (bound, full) in script.imported(node) {
                script.imports.insert(bound, full);
            }
            let bound = match node.kind() {
                "assignment" | "for_in_clause" | "for_statement" => {
                    vec![script.field(node, "left")]
                }
                "parameters" => script.parameters(node),
                _ => continue,
            };
            for name in bound {
                script.bindings.entry(name.into()).or_default().push(node);
            }
        }
        script
    }

    pub fn source(&self, node: Node) -> Cow<'a, str> {
        self.text[node.byte_range()].to_str_lossy()
    }

    /// The text of a node's field, or nothing.
    pub fn field(&self, node: Node, name: &str) -> Cow<'a, str> {
        let field = node.child_by_field_name(name);
        field.map(|it| self.source(it)).unwrap_or_default()
    }

    pub fn of_kind(&self, kind: &'static str) -> impl Iterator<Item = Node<'a>> + '_ {
        self.nodes
            .iter()
            .copied()
            .filter(move |it| it.kind() == kind)
    }

    pub fn parameters(&self, list: Node) -> Vec<Cow<'a, str>> {
        let name = |it: Node| self.source(it.named_child(0).unwrap_or(it));
        children(list).into_iter().map(name).collect()
    }

    /// The names that an import statement binds, each with its full name.
    pub fn imported(&self, node: Node) -> Vec<(String, String)> {
        let from = match node.kind() {
            "import_statement" => String::new(),
            "import_from_statement" => format!("{}.", self.field(node, "module_name")),
            _ => return Vec::new(),
        };
        let binding = |name: Node| match (name.kind(), self.source(name)) {
            ("aliased_import", _) => (
                self.field(name, "alias").into(),
                format!("{from}{}", self.field(name, "name")),
            ),
            (_, path) => {
                let first = path.split('.').next().unwrap_or_default();
                (first.to_owned(), format!("{from}{first}"))
            }
        };
        let names = children(node)
            .into_iter()
            .skip(usize::from(!from.is_empty()));
        names.map(binding).collect()
    }

    /// Whether a module has its own name at an offset, whichever branches run.
    pub fn has_imported(&self, module: &str, at: usize) -> bool {
        let earlier = children(self.nodes[0])
            .into_iter()
            .filter(|it| it.end_byte() <= at);
        earlier
            .flat_map(|it| self.imported(it))
            .any(|it| it.0 == module && it.1 == module)
    }

    /// The one place that gives a variable its value, if there is just one.
    pub fn only_binding(&self, name: Node) -> Option<Node<'a>> {
        match self.bindings.get(&*self.source(name))?[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Every value that an assignment gives a variable.
    pub fn assigned(&self, name: Node) -> impl Iterator<Item = Node<'a>> + '_ {
        let all = self.bindings.get(&*self.source(name)).into_iter().flatten();
        let assignments = all.filter(|it| it.kind() == "assignment");
        assignments.filter_map(|it| it.child_by_field_name("right"))
    }

    /// What a chain such as `a.b.c` names, if it starts with an import.
    pub fn full_name(&self, mut node: Node) -> Option<String> {
        let mut rest = String::new();
        while node.kind() == "attribute" {
            rest = format!(".{}{rest}", self.field(node, "attribute"));
            node = node.child_by_field_name("object")?;
        }
        let first = (node.kind() == "identifier").then(|| self.source(node))?;
        Some(format!("{}{rest}", self.imports.get(&*first)?))
    }

    /// Each use of an imported name, as the longest chain that starts with it.
    pub fn uses(&self) -> impl Iterator<Item = (Node<'a>, String)> + '_ {
        let all = self.uses.get_or_init(|| self.find_uses().collect());
        all.iter().cloned()
    }

    fn find_uses(&self) -> impl Iterator<Item = (Node<'a>, String)> + '_ {
        let is_imported = |it: &Node| self.imports.contains_key(&*self.source(*it));
        let starts = self.of_kind("identifier").filter(is_imported);
        starts.filter_map(|mut node| {
            let parent = node.parent()?;
            let is_label = ["attribute", "name", "alias"]
                .iter()
                .any(|field| parent.child_by_field_name(field) == Some(node));
            if is_label || matches!(parent.kind(), "dotted_name" | "parameters") {
                return None;
            }
            while let Some(chain) = node.parent().filter(|it| it.kind() == "attribute") {
                node = chain;
            }
            Some((node, self.full_name(node)?))
        })
    }

    /// The last part of the name that a call calls.
    pub fn callee(&self, call: Node) -> String {
        let function = call.child_by_field_name("function");
        let full = function.and_then(|it| self.full_name(it));
        let name = full.unwrap_or_else(|| self.field(call, "function").into());
        name.rsplit('.').next().unwrap_or_default().to_owned()
    }

    pub fn keyword(&self, call: Node<'a>, name: &str) -> Option<Node<'a>> {
        let is_named =
            |it: &Node| it.kind() == "keyword_argument" && self.field(*it, "name") == name;
        let found = arguments(call).into_iter().find(is_named);
        found?.child_by_field_name("value")
    }

    pub fn argument(&self, call: Node<'a>, position: usize, name: &str) -> Option<Node<'a>> {
        let plain = arguments(call).get(position).copied();
        (plain.filter(|it| it.kind() != "keyword_argument")).or_else(|| self.keyword(call, name))
    }

    /// What stands between the quotes of a string.
    pub fn inside(&self, string: Node) -> Range<usize> {
        let parts = children(string);
        let start = parts.first().map_or(string.start_byte(), Node::end_byte);
        start..parts.last().map_or(start, Node::start_byte).max(start)
    }

    pub fn content(&self, string: Node) -> Cow<'a, str> {
        self.text[self.inside(string)].to_str_lossy()
    }

    /// Where a statement can go that runs before `node`: after the imports that come before it.
    pub fn place_before(&self, node: Node) -> usize {
        let statements = children(self.nodes[0]);
        let earlier = statements
            .iter()
            .filter(|it| it.end_byte() <= node.start_byte());
        let is_opening = |it: &&Node| {
            it.kind().contains("import_")
                || (**it == statements[0]
                    && it.named_child(0).is_some_and(|it| it.kind() == "string"))
        };
        let line_after =
            |it: &Node| Some(it.end_byte() + self.text[it.end_byte()..].find_byte(b'\n')? + 1);
        let mut places = earlier.filter(is_opening).filter_map(line_after);
        let first = statements.first().map_or(0, Node::start_byte);
        (places.rfind(|at| *at <= node.start_byte())).unwrap_or(first.max(bom_length(self.text)))
    }

    /// Inserts whole lines, with the file's own line ends.
    pub fn lines(&self, at: usize, text: &str) -> Edit {
        Edit::insert(at, text.replace('\n', line_end(self.text, at)))
    }
}

/// What is to change in one file.
#[derive(Default)]
pub struct Notes {
    pub edits: Vec<Edit>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Notes {
    pub fn replace(&mut self, node: Node, text: &str) {
        self.edits.push(Edit::replace(node.byte_range(), text));
    }

    pub fn report(&mut self, code: Code, node: Node, message: impl Into<String>, help: &str) {
        let found = Diagnostic::new(code, node.byte_range(), message, help);
        self.diagnostics.push(found);
    }

    pub fn report_as(&mut self, severity: Severity, found: Diagnostic) {
        self.diagnostics.push(Diagnostic { severity, ..found });
    }
}
