//! Namespaces, classes, functions and blocks, read from brackets so that a bad parse loses none.

use std::ops::Range;

use super::{Syntax, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// The file, a namespace or an `extern "C"` block.
    Namespace,
    Class,
    /// A function or lambda, by its index in `functions`.
    Function(usize),
    /// A block, an initialiser or an enumeration.
    Block,
}

/// Scope 0 is the file. Scopes are sorted by their start.
#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: usize,
    /// A class or function starts with its head.
    pub tokens: Range<usize>,
    pub name: Option<usize>,
}

/// A function's declaration or definition, or a lambda.
#[derive(Clone, Debug)]
pub struct Function {
    /// Up to the body or the `;`. A lambda's starts with its `[`.
    pub head: Range<usize>,
    /// The last part of its name, or the word `operator`. A lambda has none.
    pub name: Option<usize>,
    /// The `(` of the parameter list.
    pub parameters: Option<usize>,
    /// The `{`.
    pub body: Option<usize>,
    /// The scope that it stands in.
    pub parent: usize,
}

impl Syntax {
    pub(super) fn read_scopes(&mut self) {
        let tokens = 0..self.tokens.len();
        self.scopes = vec![Scope {
            kind: ScopeKind::Namespace,
            parent: 0,
            tokens,
            name: None,
        }];
        let mut current = 0;
        // For each open scope, where the statement around it began.
        let mut outer_starts: Vec<usize> = Vec::new();
        let mut start = self.code.start;
        for at in self.code.clone() {
            let is_twin = |scope: &Scope| {
                self.is(at, "{")
                    && self
                        .closer(at)
                        .is_some_and(|close| close + 1 == scope.tokens.end)
            };
            let has_opened = |scope: &Scope| match scope.kind {
                ScopeKind::Function(function) => self.functions[function].body != Some(at),
                _ => true,
            };
            while current != 0 {
                let scope = &self.scopes[current];
                if scope.tokens.end > at && !(is_twin(scope) && has_opened(scope)) {
                    break;
                }
                let outer = outer_starts.pop().unwrap_or(at);
                let goes_on = match scope.kind {
                    ScopeKind::Function(function) => self.functions[function].name.is_none(),
                    ScopeKind::Block => !self.is_in_function(scope.parent),
                    _ => false,
                };
                if scope.tokens.end <= at {
                    start = if goes_on { outer } else { at };
                }
                current = scope.parent;
            }
            let opened = match self.word(at) {
                "[" => self.read_lambda(at, current),
                "{" if has_opened(&self.scopes[current]) => {
                    Some(self.read_brace(start..at, current))
                }
                ";" if !self.is_in_function(current) => {
                    let prototype = self.read_function(start..at, current);
                    // Statements stand outside any function in a file that is included in one.
                    let is_call = |name: usize| {
                        self.scopes[current].kind != ScopeKind::Class
                            && !self.is(name, "operator")
                            && (name == start
                                || matches!(self.word(name - 1), "return" | "else" | "." | "->"))
                    };
                    let prototype = prototype.filter(|it| !it.name.is_some_and(is_call));
                    self.functions.extend(prototype);
                    None
                }
                _ => None,
            };
            if let Some(mut scope) = opened {
                // Scopes stay sorted where a head holds an initialiser or a lambda.
                let last = &self.scopes[self.scopes.len() - 1];
                let inner = self
                    .scopes
                    .partition_point(|it| it.tokens.start < scope.tokens.start);
                if inner < self.scopes.len() {
                    let only_blocks = self.scopes[inner..]
                        .iter()
                        .all(|it| it.kind == ScopeKind::Block);
                    if only_blocks && inner > current {
                        self.scopes.truncate(inner);
                        let latest = self.functions.iter_mut().rev();
                        for function in latest.take_while(|it| it.head.start >= start) {
                            if function.parent >= inner {
                                function.parent = current;
                            }
                        }
                    } else {
                        scope.tokens.start = last.tokens.start + 1;
                    }
                }
                current = self.scopes.len();
                self.scopes.push(scope);
                outer_starts.push(start);
            }
            let ends_label =
                self.is(at, ":") && matches!(self.word(at - 1), "public" | "private" | "protected");
            if matches!(self.word(at), ";" | "{") || ends_label {
                start = at + 1;
            }
        }
    }

    fn read_brace(&mut self, head: Range<usize>, parent: usize) -> Scope {
        let open = head.end;
        let end = self.closer(open).map_or(self.code.end, |close| close + 1);
        let scope = |kind, start, name| Scope {
            kind,
            parent,
            tokens: start..end,
            name,
        };
        if self.scopes[parent].kind == ScopeKind::Block && matches!(self.word(open - 1), "," | "{")
        {
            return scope(ScopeKind::Block, open, None);
        }
        let words: Vec<usize> = self.head_words(head.clone()).collect();
        let last = |word: &[&str]| words.iter().rposition(|&at| word.contains(&self.word(at)));
        let is_argument = words.last().is_some_and(|&at| self.skip(at) > open);
        if is_argument && !self.is_in_function(parent) {
            return scope(ScopeKind::Block, open, None);
        }
        if let Some(key) = last(&["namespace"]) {
            let name = Some(words[words.len() - 1]).filter(|&name| name != words[key]);
            return scope(ScopeKind::Namespace, words[key], name);
        }
        if self.kind(open - 1) == TokenKind::Text && self.is(open - 2, "extern") {
            return scope(ScopeKind::Namespace, open, None);
        }
        if let Some(key) = last(&["struct", "class", "union"]) {
            let after = words[key + 1..]
                .split(|&at| self.is(at, ":"))
                .next()
                .unwrap_or_default();
            let last_paren = after.iter().rposition(|&at| self.is(at, "("));
            let names = &after[last_paren.map_or(0, |paren| paren + 1)..];
            let name = names
                .iter()
                .copied()
                .rfind(|&at| self.is_name(at) && !self.is(at, "final"));
            let is_aligned = last_paren.is_some_and(|paren| self.is_attribute(after[paren] - 1));
            let is_class = !after
                .iter()
                .any(|&at| matches!(self.word(at), "=" | "[" | "*" | "&"))
                && (last_paren.is_none() || name.is_some() || is_aligned);
            if is_class && last(&["enum"]).is_none() {
                return scope(ScopeKind::Class, head.start, name);
            }
        }
        if !self.is_in_function(parent)
            && let Some(function) = self.read_function(head.clone(), parent)
        {
            let initialises_member = (self.is_word(open - 1) || self.is(open - 1, ">"))
                && words
                    .iter()
                    .any(|&at| self.is(at, ":") && Some(at) > function.parameters);
            if !initialises_member {
                let name = function.name;
                self.functions.push(Function {
                    body: Some(open),
                    ..function
                });
                return scope(
                    ScopeKind::Function(self.functions.len() - 1),
                    head.start,
                    name,
                );
            }
        }
        scope(ScopeKind::Block, open, None)
    }

    /// The tokens of a declaration's head, outside its brackets and template argument lists.
    pub fn head_words(&self, head: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        let next = |&at: &usize| {
            let is_list = at > 0 && self.is_word(at - 1) && !self.is(at - 1, "operator");
            let close = if is_list { self.angle_closer(at) } else { None };
            Some(close.map_or(self.skip(at), |close| close + 1))
        };
        std::iter::successors(Some(head.start), next).take_while(move |&at| at < head.end)
    }

    fn read_function(&self, head: Range<usize>, parent: usize) -> Option<Function> {
        let mut found = None;
        let mut operator = None;
        for at in self.head_words(head.clone()) {
            match self.word(at) {
                "typedef" | "using" | "enum" if found.is_none() => return None,
                "operator" => operator = Some(at),
                "=" if operator.is_none() => break,
                ":" | "->" | "=" if found.is_some() => break,
                "(" if self.is(at - 1, "operator") => {}
                "(" if !self.is_attribute(at - 1) => {
                    let before = self.angle_opener(at - 1).unwrap_or(at) - 1;
                    let name = operator
                        .take()
                        .or(Some(before).filter(|&name| self.is_name(name)));
                    // A calling convention may stand before the star.
                    let is_pointer = self.is(at + 1, "*")
                        || (self.is(at + 2, "*")
                            && self.is(self.skip(at), "(")
                            && self.skip(at) == at + 5);
                    found = name
                        .filter(|_| !is_pointer)
                        .map(|name| (name, at))
                        .or(found);
                }
                _ => {}
            }
        }
        let (name, open) = found?;
        Some(Function {
            head,
            name: Some(name),
            parameters: Some(open),
            body: None,
            parent,
        })
    }

    fn read_lambda(&mut self, open: usize, parent: usize) -> Option<Scope> {
        let (parameters, body) = self.lambda_at(open)?;
        let function = Function {
            head: open..body,
            name: None,
            parameters,
            body: Some(body),
            parent,
        };
        let tokens = open..self.closer(body)? + 1;
        self.functions.push(function);
        Some(Scope {
            kind: ScopeKind::Function(self.functions.len() - 1),
            parent,
            tokens,
            name: None,
        })
    }

    /// The parameter list and the body of the lambda that starts at `open`.
    fn lambda_at(&self, open: usize) -> Option<(Option<usize>, usize)> {
        let follows_operand = matches!(self.word(open - 1), ")" | "]" | ">" | "[" | "*" | "&")
            || (self.is_word(open - 1) && !self.is(open - 1, "return"));
        if follows_operand || self.is(open + 1, "[") {
            return None;
        }
        let mut parameters = None;
        for at in self.head_words(self.closer(open)? + 1..self.code.end) {
            match self.word(at) {
                "{" => return Some((parameters, at)),
                "(" => parameters = parameters.or(Some(at)),
                "->" | "::" | "*" | "&" | "<" | "[" => {}
                _ if self.is_word(at) => {}
                _ => break,
            }
        }
        None
    }

    /// The innermost scope of a token. Directives are at file scope.
    pub fn scope_of(&self, token: usize) -> usize {
        let last = self
            .scopes
            .partition_point(|scope| scope.tokens.start <= token)
            - 1;
        self.scopes_from(last)
            .find(|&at| self.scopes[at].tokens.contains(&token))
            .unwrap_or(0)
    }

    /// A scope, and those around it from the inside out.
    pub fn scopes_from(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(scope), |&at| (at != 0).then(|| self.scopes[at].parent))
    }

    fn is_in_function(&self, scope: usize) -> bool {
        let mut kinds = self.scopes_from(scope).map(|at| self.scopes[at].kind);
        matches!(
            kinds.find(|&kind| kind != ScopeKind::Block),
            Some(ScopeKind::Function(_))
        )
    }

    /// The indices of the functions and lambdas around a token, from the inside out.
    pub fn functions_around(&self, token: usize) -> impl Iterator<Item = usize> + '_ {
        self.scopes_from(self.scope_of(token))
            .filter_map(|at| match self.scopes[at].kind {
                ScopeKind::Function(function) => Some(function),
                _ => None,
            })
    }

    /// The tokens between the braces of a function's body.
    pub fn body(&self, function: &Function) -> Range<usize> {
        function.body.map_or(0..0, |open| {
            open + 1..self.closer(open).unwrap_or(self.code.end)
        })
    }

    /// The function or lambda whose body most closely holds a token.
    pub fn body_around(&self, token: usize) -> Option<usize> {
        self.functions_around(token)
            .find(|&at| self.body(&self.functions[at]).contains(&token))
    }

    /// The name of the class or namespace that a function belongs to.
    pub fn owner(&self, function: &Function) -> Option<&str> {
        let name = function.name?;
        let name = name - usize::from(self.is(name - 1, "~"));
        if self.is(name - 1, "::") {
            return Some(
                self.word(
                    self.angle_opener(name - 2)
                        .map_or(name - 2, |open| open - 1),
                ),
            );
        }
        self.scope_name(function.parent)
    }

    /// The name of the closest named class or namespace, from `scope` outwards.
    pub fn scope_name(&self, scope: usize) -> Option<&str> {
        self.scopes_from(scope)
            .find_map(|at| self.scopes[at].name)
            .map(|name| self.word(name))
    }

    /// The template parameters of a function, if it is a template.
    pub fn template_parameters(&self, function: &Function) -> Option<Vec<Range<usize>>> {
        let keyword = self
            .head_words(function.head.clone())
            .filter(|&at| self.is(at, "template"))
            .last()?;
        Some(self.declarations_in(keyword + 2..self.angle_closer(keyword + 1)?))
    }

    /// The parameters of a function; `(void)` gives none.
    pub fn parameters(&self, function: &Function) -> Vec<Range<usize>> {
        let Some(open) = function.parameters else {
            return Vec::new();
        };
        let mut parameters = self.declarations_in(open + 1..self.skip(open) - 1);
        parameters.retain(|parameter| parameter.len() > 1 || !self.is(parameter.start, "void"));
        parameters
    }
}
