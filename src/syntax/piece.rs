//! Finds declarations by parsing only the pieces of a file that may hold them. A piece is what
//! stands in a namespace by itself: a function, a class, or a declaration up to its `;`.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Declaration, DeclarationKind, ScopeKind, Syntax};

#[derive(Debug, Default)]
pub(super) struct Pieces {
    all: OnceLock<Vec<Piece>>,
    /// By the hash of each name that may be declared.
    names: OnceLock<FxHashMap<u64, Name>>,
}

#[derive(Debug)]
struct Piece {
    tokens: Range<usize>,
    /// Sorted by name, and then by scope.
    declarations: OnceLock<Vec<Declaration>>,
}

#[derive(Debug, Default)]
struct Name {
    /// Where it may be declared.
    tokens: SmallVec<[u32; 4]>,
    /// Its declarations that belong to namespaces, sorted by scope.
    outer: OnceLock<Vec<Declaration>>,
}

impl Name {
    fn tokens(&self) -> impl Iterator<Item = usize> + '_ {
        self.tokens.iter().map(|&it| it as usize)
    }

    fn is_within(&self, tokens: &Range<usize>) -> bool {
        let first = (self.tokens).partition_point(|&it| (it as usize) < tokens.start);
        (self.tokens.get(first)).is_some_and(|&it| (it as usize) < tokens.end)
    }
}

impl Syntax {
    fn cut_pieces(&self) -> Vec<Piece> {
        let (mut pieces, mut start, mut at) = (Vec::new(), self.code.start, self.code.start);
        while at < self.code.end {
            let opened = self
                .is(at, "{")
                .then(|| self.scopes[self.scope_of(at)].kind);
            let (next, is_last) = match opened {
                Some(ScopeKind::Namespace) => (at + 1, true),
                Some(ScopeKind::Function(index)) => {
                    let function = &self.functions[index];
                    let is_body = function.name.is_some() && function.body == Some(at);
                    (self.skip(at), is_body)
                }
                _ => (self.skip(at), matches!(self.word(at), ";" | "}")),
            };
            at = next.min(self.code.end);
            if is_last || at == self.code.end {
                pieces.push(Piece {
                    tokens: std::mem::replace(&mut start, at)..at,
                    declarations: OnceLock::new(),
                });
            }
        }
        pieces
    }

    fn piece_of(&self, token: usize) -> Option<&Piece> {
        let all = self.pieces.all.get_or_init(|| self.cut_pieces());
        let piece = all.get(all.partition_point(|it| it.tokens.end <= token))?;
        piece.tokens.contains(&token).then_some(piece)
    }

    fn declared(&self, name: &str) -> Option<&Name> {
        let names = self.pieces.names.get_or_init(|| {
            let mut names: FxHashMap<u64, Name> = FxHashMap::default();
            for at in self.code.clone().filter(|&at| self.is_declarable(at)) {
                let key = FxBuildHasher.hash_one(self.word(at));
                names.entry(key).or_default().tokens.push(at as u32);
            }
            names
        });
        names.get(&FxBuildHasher.hash_one(name))
    }

    /// All that the piece around a token declares.
    pub fn declarations_around(&self, token: usize) -> &[Declaration] {
        let Some(piece) = self.piece_of(token) else {
            return &[];
        };
        (piece.declarations).get_or_init(|| self.read_declarations(piece.tokens.clone()))
    }

    /// Those of them that have the token's name.
    fn namesakes_around(&self, token: usize) -> &[Declaration] {
        let (all, name) = (self.declarations_around(token), self.word(token));
        let all = &all[all.partition_point(|it| self.word(it.name) < name)..];
        &all[..all.partition_point(|it| self.word(it.name) == name)]
    }

    /// One token of each piece that has any of some tokens, which are in order.
    pub fn one_of_each_piece(
        &self,
        tokens: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = usize> {
        let mut end = 0;
        tokens.filter(move |&at| {
            let piece = (at >= end).then(|| self.piece_of(at)).flatten();
            piece.inspect(|it| end = it.tokens.end).is_some()
        })
    }

    /// The declarations of a name anywhere in the file.
    pub fn declarations_of(&self, name: &str) -> impl Iterator<Item = &Declaration> {
        let tokens = self.declared(name).into_iter().flat_map(Name::tokens);
        (self.one_of_each_piece(tokens)).flat_map(|at| self.namesakes_around(at))
    }

    fn is_namespace(&self, scope: usize) -> bool {
        self.scopes[scope].kind == ScopeKind::Namespace
    }

    fn outer<'a>(&self, name: &'a Name) -> &'a [Declaration] {
        // The name of a class or a function, and an enumerator, stand inside another scope.
        let may_be_outer = |&at: &usize| {
            let scope = &self.scopes[self.scope_of(at)];
            let is_lifted = scope.name == Some(at) || scope.kind == ScopeKind::Block;
            scope.kind == ScopeKind::Namespace || (is_lifted && self.is_namespace(scope.parent))
        };
        name.outer.get_or_init(|| {
            let pieces = self.one_of_each_piece(name.tokens().filter(may_be_outer));
            let all = pieces.flat_map(|at| self.namesakes_around(at));
            let mut all = Vec::from_iter(all.filter(|it| self.is_namespace(it.scope)).cloned());
            all.sort_by_key(|it| it.scope);
            all
        })
    }

    /// The declarations in this file that the name at `token` can mean, the closest first.
    pub fn lookup(&self, token: usize) -> impl Iterator<Item = &Declaration> + '_ {
        let name = self.declared(self.word(token));
        let in_scope = move |(name, scope): (_, usize)| {
            let all = match self.piece_of(token) {
                _ if self.is_namespace(scope) => self.outer(name),
                Some(piece) if name.is_within(&piece.tokens) => self.namesakes_around(token),
                _ => &[],
            };
            let rest = &all[all.partition_point(|it| it.scope < scope)..];
            (rest[..rest.partition_point(|it| it.scope == scope)].iter()).rev()
        };
        let is_seen = move |declaration: &&Declaration| {
            let scope = &self.scopes[declaration.scope];
            let is_member = scope.kind == ScopeKind::Class
                && matches!(
                    declaration.kind,
                    DeclarationKind::Variable | DeclarationKind::Function
                );
            let start = if is_member {
                scope.tokens.start
            } else {
                declaration.name
            };
            (start..declaration.end.min(self.code.end)).contains(&token)
        };
        let scopes =
            move |name| std::iter::repeat(name).zip(self.scopes_from(self.scope_of(token)));
        (name.into_iter().flat_map(scopes))
            .flat_map(in_scope)
            .filter(is_seen)
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::Syntax;

    const SOURCE: &str = "namespace n {
        enum { it };
        void f(int other) { int it; }
        struct S { int g() { return it; } int it; } s;
        int h() { return it; }
        }";

    /// The lines of the declarations that the `it` after the nth `return` can mean.
    fn lines(syntax: &Syntax, nth: usize) -> Vec<usize> {
        let mut uses = syntax
            .code
            .clone()
            .filter(|&at| syntax.is(at - 1, "return"));
        let found = syntax.lookup(uses.nth(nth).unwrap());
        Vec::from_iter(found.map(|it| syntax.text[..syntax.start(it.name)].lines().count()))
    }

    #[test]
    fn a_name_is_found_in_its_own_piece_and_in_others() {
        let syntax = Syntax::new(SOURCE.as_bytes()).unwrap();
        assert_eq!(lines(&syntax, 0), [4, 2]);
        assert_eq!(lines(&syntax, 1), [2]);
        assert_eq!(syntax.declarations_of("it").count(), 3);
    }

    #[test]
    fn only_the_pieces_that_may_declare_it_are_parsed() {
        let syntax = Syntax::new(SOURCE.as_bytes()).unwrap();
        lines(&syntax, 1);
        let pieces = syntax.pieces.all.get().unwrap().iter();
        let parsed = pieces.filter(|it| it.declarations.get().is_some());
        assert_eq!(
            Vec::from_iter(parsed.map(|it| syntax.word(it.tokens.start))),
            ["enum"]
        );
    }
}
