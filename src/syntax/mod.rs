//! The shape of one file: tokens, directives, scopes and declarations. It knows no rule and no
//! other file.
//!
//! Tokens are named by their index. Reading past either end gives an empty token, so that looking
//! at neighbours needs no checks.

pub mod ast;
mod bracket;
mod declarable;
mod directive;
mod expression;
mod mask;
mod piece;
mod qualifiers;
mod scope;
mod statement;
mod token;
mod tree;
mod variable;

use std::ops::Range;
use std::sync::OnceLock;

pub use directive::{Branch, Define, Directive, Include, includes_in};
pub use qualifiers::Qualifiers;
pub use scope::{Function, Scope, ScopeKind};
pub use statement::{Statement, StatementKind};
pub use token::{Token, TokenKind, Tokens, tokenize, unquote};
pub use tree::{Declaration, DeclarationKind, parse_errors};
pub use variable::{Declarator, VariableDeclaration};

/// The deepest nesting of brackets and `#if` that cuport reads. Compilers stop at 256 to 2,048.
pub const MAX_NESTING: usize = 2048;

/// Brackets nest deeper than [`MAX_NESTING`] at these bytes.
#[derive(Clone, Debug)]
pub struct TooDeep(pub Range<usize>);

#[derive(Debug, Default)]
pub struct Syntax {
    /// The file, with `?` for each byte that is not UTF-8.
    pub text: String,
    tokens: Vec<Token>,
    partners: Vec<u32>,
    /// The tokens outside directives.
    pub code: Range<usize>,
    pub directives: Vec<Directive>,
    pub includes: Vec<Include>,
    pub defines: Vec<Define>,
    /// The name in each `#undef`.
    pub undefs: Vec<usize>,
    pub branches: Vec<Branch>,
    /// The offsets at which the innermost branch changes, and to which.
    branch_starts: Vec<(usize, usize)>,
    pub scopes: Vec<Scope>,
    pub functions: Vec<Function>,
    pieces: piece::Pieces,
    /// For each branch, whether it repeats a bracket that an earlier one left open or closed.
    unbalanced: OnceLock<Vec<bool>>,
}

impl Syntax {
    pub fn new(bytes: &[u8]) -> Result<Syntax, TooDeep> {
        let mut syntax = Syntax::with_directives(bytes);
        if let Some(token) = syntax.pair_brackets(MAX_NESTING) {
            return Err(TooDeep(syntax.span(token..token + 1)));
        }
        syntax.read_scopes();
        Ok(syntax)
    }

    /// With no brackets or scopes yet.
    fn with_directives(bytes: &[u8]) -> Syntax {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let Tokens {
            mut all,
            code,
            directives,
        } = tokenize(bytes);
        all.shrink_to_fit();
        let directives = directives
            .into_iter()
            .map(|(tokens, bytes)| Directive { tokens, bytes });
        let directives = directives.collect();
        let mut syntax = Syntax {
            text,
            tokens: all,
            code,
            directives,
            ..Syntax::default()
        };
        syntax.read_directives();
        syntax
    }

    /// The number of tokens, in the code and in directives.
    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub fn word(&self, token: usize) -> &str {
        let text = |token: &Token| self.text.get(token.start as usize..token.end as usize);
        self.tokens
            .get(token)
            .map_or("", |token| text(token).unwrap_or("?"))
    }

    pub fn is(&self, token: usize, word: &str) -> bool {
        self.word(token) == word
    }

    pub fn kind(&self, token: usize) -> TokenKind {
        self.tokens
            .get(token)
            .map_or(TokenKind::End, |token| token.kind)
    }

    pub fn is_word(&self, token: usize) -> bool {
        self.kind(token) == TokenKind::Word
    }

    /// A word that is no keyword.
    pub fn is_name(&self, token: usize) -> bool {
        self.is_word(token) && !is_keyword(self.word(token))
    }

    /// A word in capitals, as macros are by custom.
    pub fn is_macro_name(&self, token: usize) -> bool {
        let word = self.word(token);
        self.is_word(token) && word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase())
    }

    /// A word whose parentheses hold no parameters, though they stand in a declaration's head.
    pub fn is_attribute(&self, token: usize) -> bool {
        is_attribute(self.word(token))
    }

    /// Whether a word follows `.` or `->`.
    pub fn is_member(&self, token: usize) -> bool {
        let before = token - 1 - usize::from(self.is(token - 1, "template"));
        matches!(self.word(before), "." | "->")
            && self
                .opener(before - 1)
                .is_none_or(|open| !self.is_head(open))
    }

    /// Whether the parentheses at `open` are parameters, so that `->` after them starts a type.
    fn is_head(&self, open: usize) -> bool {
        self.functions_around(open)
            .next()
            .is_some_and(|at| self.functions[at].parameters == Some(open))
    }

    /// Whether a word stands where a declared name can.
    pub fn may_be_declared(&self, token: usize) -> bool {
        let ends = matches!(
            self.word(token + 1),
            "=" | "," | ";" | ")" | "[" | "]" | "(" | "{" | "}" | ":" | ">" | "__attribute__"
        );
        let starts = matches!(
            self.word(token - 1),
            "*" | "&" | "&&" | ">" | "," | "{" | "}" | "[" | "..." | ")"
        ) || self.is_word(token - 1);
        self.is_word(token) && starts && ends
    }

    /// Whether a word follows a type, as far as tokens can tell.
    pub fn follows_type(&self, token: usize) -> bool {
        let before = token - 1;
        let is_type = |at: usize| self.is_name(at) || is_type_keyword(self.word(at));
        let is_own_name = self
            .define_of(token)
            .is_some_and(|define| define.name == before);
        let is_pointer = matches!(self.word(before), "*" | "&")
            && is_type(before - 1)
            && matches!(self.word(token + 1), "=" | ";")
            && matches!(self.word(before.wrapping_sub(2)), ";" | "{" | "const");
        self.may_be_declared(token) && !is_own_name && (is_type(before) || is_pointer)
    }

    pub fn start(&self, token: usize) -> usize {
        self.tokens
            .get(token)
            .map_or(self.text.len(), |token| token.start as usize)
    }

    pub fn end(&self, token: usize) -> usize {
        self.tokens
            .get(token)
            .map_or(self.text.len(), |token| token.end as usize)
    }

    /// The bytes of some tokens, with what lies between them.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let start = self.start(tokens.start);
        start..if tokens.is_empty() {
            start
        } else {
            self.end(tokens.end - 1).max(start)
        }
    }

    /// Tokens as one line, with a space wherever the source has a gap.
    pub fn spelling(&self, tokens: Range<usize>) -> String {
        let mut text = String::new();
        for at in tokens {
            if !text.is_empty() && !self.touch(at - 1, at) {
                text.push(' ');
            }
            text.push_str(self.word(at));
        }
        text
    }

    /// Whether one of the tokens is one of the words.
    pub fn mentions(&self, mut tokens: Range<usize>, words: &[&str]) -> bool {
        tokens.any(|at| words.contains(&self.word(at)))
    }

    /// The first code token that ends after a byte offset.
    pub fn token_at(&self, offset: usize) -> usize {
        let code = &self.tokens[self.code.clone()];
        self.code.start + code.partition_point(|token| token.end as usize <= offset)
    }

    /// The bytes of each comment, in order. `text` is the file as it was read.
    pub fn comments(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut tokens: Vec<&Token> = self.tokens.iter().collect();
        tokens.sort_by_key(|token| (token.start, token.end));
        let gaps = tokens
            .windows(2)
            .map(|pair| pair[0].end as usize..pair[1].start as usize);
        gaps.flat_map(|gap| token::comments_in(text, gap)).collect()
    }

    pub fn touch(&self, left: usize, right: usize) -> bool {
        self.end(left) == self.start(right)
    }

    /// The number of spaces and tabs between a token and the one before, if nothing else is there.
    pub fn blanks_before(&self, token: usize) -> Option<usize> {
        let gap = self.text.get(self.end(token - 1)..self.start(token))?;
        (gap.trim_matches([' ', '\t']).is_empty() && !self.is(token - 1, "")).then_some(gap.len())
    }

    pub fn same_line(&self, left: usize, right: usize) -> bool {
        let between = self.text.as_bytes().get(self.end(left)..self.start(right));
        between.is_some_and(|between| !between.contains(&b'\n'))
    }

    /// The start of the line that holds a byte offset, past any byte-order mark.
    pub fn line_start(&self, offset: usize) -> usize {
        let line_end = memchr::memrchr(b'\n', &self.text.as_bytes()[..offset]);
        line_end.map_or(self.start(0).min(offset), |end| end + 1)
    }

    /// The white space that starts the line of a byte offset.
    pub fn indent(&self, offset: usize) -> &str {
        let line = &self.text[self.line_start(offset)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The line end in use at a byte offset.
    pub fn newline(&self, offset: usize) -> &'static str {
        crate::source::line_end(self.text.as_bytes(), offset)
    }
}

/// CUDA's own word, or one of PyTorch's macros for it.
fn is_launch_bounds(word: &str) -> bool {
    matches!(
        word,
        "__launch_bounds__" | "C10_LAUNCH_BOUNDS_1" | "C10_LAUNCH_BOUNDS_2"
    )
}

fn is_attribute(word: &str) -> bool {
    is_launch_bounds(word)
        || matches!(
            word,
            "__cluster_dims__"
                | "__maxnreg__"
                | "__align__"
                | "__attribute__"
                | "__declspec"
                | "alignas"
                | "decltype"
                | "typeof"
                | "__typeof__"
                | "noexcept"
                | "throw"
                | "requires"
                | "_Pragma"
                | "__pragma"
        )
}

/// A keyword that names a built-in type, or can end one.
pub fn is_type_keyword(word: &str) -> bool {
    matches!(
        word,
        "void"
            | "bool"
            | "char"
            | "short"
            | "int"
            | "long"
            | "float"
            | "double"
            | "signed"
            | "unsigned"
            | "auto"
            | "const"
            | "volatile"
            | "wchar_t"
    )
}

fn is_keyword(word: &str) -> bool {
    is_type_keyword(word)
        || matches!(
            word,
            "alignas"
                | "alignof"
                | "and"
                | "asm"
                | "break"
                | "case"
                | "catch"
                | "class"
                | "const_cast"
                | "constexpr"
                | "continue"
                | "decltype"
                | "default"
                | "delete"
                | "do"
                | "dynamic_cast"
                | "else"
                | "enum"
                | "explicit"
                | "extern"
                | "false"
                | "for"
                | "friend"
                | "goto"
                | "if"
                | "inline"
                | "mutable"
                | "namespace"
                | "new"
                | "noexcept"
                | "not"
                | "nullptr"
                | "operator"
                | "or"
                | "override"
                | "private"
                | "protected"
                | "public"
                | "register"
                | "reinterpret_cast"
                | "return"
                | "sizeof"
                | "static"
                | "static_assert"
                | "static_cast"
                | "struct"
                | "switch"
                | "template"
                | "this"
                | "throw"
                | "true"
                | "try"
                | "typedef"
                | "typename"
                | "union"
                | "using"
                | "virtual"
                | "while"
                | "__restrict__"
                | "__restrict"
        )
}
