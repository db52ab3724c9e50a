//! Works out integer constants.

use super::preprocess::condition::number;
use super::resolve::{Meaning, Resolver};
use super::{Ref, library};
use crate::syntax::ast::*;

impl Resolver<'_, '_> {
    /// The value of some words that the file's own tree has no expression for.
    pub fn constant(self, span: Span) -> Option<i64> {
        let words = self.model.words(self.file);
        number(words.text(span.start))
            .filter(|_| span.end == span.start + 1)
            .or_else(|| {
                let (tree, expr) = Tree::parse_expression(words, span);
                self.evaluate(&tree, expr)
            })
    }

    pub fn value_of(self, expr: ExprId) -> Option<i64> {
        self.evaluate(self.model.tree(self.file), expr)
    }

    fn variable(self, id: Ref<VariableId>) -> Option<i64> {
        let variable = &self.model[id];
        let is_constant = variable.says.contains(Says::CONSTEXPR) || variable.ty.is_constant();
        let value = variable
            .value
            .filter(|_| is_constant && variable.role != Role::Parameter)?;
        self.step(id.file(), variable.scope)?.value_of(value)
    }

    fn evaluate(self, tree: &Tree, expr: ExprId) -> Option<i64> {
        let (words, span) = (self.model.words(self.file), tree[expr].span);
        let value = |expr: ExprId| deeper(|| self.evaluate(tree, expr));
        match tree[expr].kind {
            ExprKind::Literal => match words.text(span.start) {
                word @ ("true" | "false") => Some((word == "true").into()),
                word => number(word),
            },
            ExprKind::Local(variable) => self.variable(Ref::new(self.file, variable)),
            ExprKind::Name => match self.path(span) {
                Meaning::Variable(variable, class) => {
                    self.agreed(variable, class.as_ref(), |it| self.variable(it))?
                }
                Meaning::Unknown => library::constant(words.last_name(span)),
                _ => None,
            },
            ExprKind::Paren(inner) | ExprKind::Cast(_, inner) | ExprKind::Unary("+", inner) => {
                value(inner)
            }
            ExprKind::List(ref all) if all.len() == 1 => value(all[0]),
            ExprKind::Unary("-", inner) => value(inner)?.checked_neg(),
            ExprKind::Unary("~", inner) => Some(!value(inner)?),
            ExprKind::Unary("!", inner) => Some((value(inner)? == 0).into()),
            ExprKind::Conditional(test, yes, no) => value(if value(test)? != 0 { yes } else { no }),
            ExprKind::Binary(operator, left, right) => apply(operator, value(left)?, value(right)?),
            _ => None,
        }
    }
}

/// A binary operator on integers, unless it overflows.
pub(crate) fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => return None,
    })
}
