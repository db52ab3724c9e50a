//! Which words a file may declare, as far as tokens tell. For any other, it need not be parsed.

use super::{Syntax, TokenKind};

/// How many tokens back the start of a declarator is looked for.
const REACH: usize = 64;

impl Syntax {
    /// Whether a token may be the name in a declaration.
    pub fn is_declarable(&self, token: usize) -> bool {
        self.may_be_declared(token)
            && match self.word(token - 1) {
                "return" | "else" | "case" | "new" | "delete" | "throw" | "namespace" => false,
                "..." => true,
                _ if self.is(token + 1, ">") => self.is_word(token - 1),
                "," if self.is(token + 1, ",") && self.is_template_argument(token) => false,
                _ if self.is_word(token - 1) || self.body_around(token).is_none() => true,
                "{" | "}" | ")" if self.is(token + 1, "(") => false,
                _ => !self.is_in_expression(token),
            }
    }

    /// Whether a token stands in a list of plain names such as `Shape<a, b, c>`.
    fn is_template_argument(&self, token: usize) -> bool {
        let is_plain = |at: &usize| self.is(*at, ",") || self.kind(*at) != TokenKind::Punct;
        let before = (0..token).rev().take(REACH).find(|at| !is_plain(at));
        let after = (token..).take(REACH).find(|at| !is_plain(at));
        before.is_some_and(|at| self.is(at, "<") && self.is_name(at - 1))
            && after.is_some_and(|at| self.word(at).starts_with('>'))
    }

    /// Whether a token of a function's body is sure to stand in a value, an argument or an index.
    fn is_in_expression(&self, token: usize) -> bool {
        let (mut at, mut is_same_piece) = (token - 1, true);
        for _ in 0..REACH {
            let before = at.wrapping_sub(1);
            match self.word(at) {
                "=" | "+=" | "-=" | "*=" | "return" if is_same_piece => return true,
                "," => is_same_piece = false,
                "(" => {
                    return self.is_name(before)
                        && !(matches!(self.word(at + 1), "*" | "&") && at + 2 == token);
                }
                "[" => return self.is_name(before) || self.is(before, "]"),
                ";" | "{" | "}" | "" => return false,
                _ => {}
            }
            at = self.opener(at).unwrap_or(at) - 1;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::Syntax;

    fn may_declare(body: &str) -> bool {
        let syntax = Syntax::new(format!("void f() {{ {body} }}").as_bytes()).unwrap();
        (syntax.code.clone()).any(|at| syntax.is(at, "it") && syntax.is_declarable(at))
    }

    #[test]
    fn every_form_of_declarator_counts() {
        for body in [
            "int it;",
            "int a = 1, *it = 0;",
            "T<int> it(1);",
            "dim3 a(1), it(2);",
            "T (*it)[3];",
            "auto [a, it] = g();",
            "for (T &it : all) {}",
            "g([it = 1](T *a) {});",
            "x = [](T *a, T *it) {};",
            "enum { a, it };",
            "struct { int a; } it;",
        ] {
            assert!(may_declare(body), "{body}");
        }
    }

    #[test]
    fn plain_uses_do_not() {
        for body in [
            "it(1);",
            "g(a, it);",
            "x = a * it;",
            "a[b * it] = 0;",
            "return it;",
            "using T = Shape<a, it, b>;",
        ] {
            assert!(!may_declare(body), "{body}");
        }
    }
}
