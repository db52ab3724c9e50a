//! The uses of `threadIdx.x` and its kin that give the same result, at the same cost, if the value
//! has 64 bits and not 32.

use super::language::is_index_builtin;
use super::{FnRef, Model, Ty};
use crate::syntax::ast::*;

/// Constants up to this cannot make a sum of ids wrap.
const SMALL: i64 = 1 << 24;

impl Model<'_> {
    /// The words that name the built-in variable in each such use.
    pub fn ids_of_any_width(&self, function: FnRef) -> Vec<At> {
        let (tree, mut found) = (self.tree(function.file()), Vec::new());
        let Some(body) = self[function].body else {
            return found;
        };
        let repeated = |statement: StmtId| match tree[statement].kind {
            StmtKind::Loop(it) => {
                let start = it
                    .init
                    .map_or(tree[statement].span.start, |it| tree[it].span.end);
                Some(Span::new(start, tree[statement].span.end))
            }
            _ => None,
        };
        let uses = Uses {
            model: self,
            function,
            tree,
            loops: tree.substatements(body).filter_map(repeated).collect(),
        };
        for statement in tree.substatements(body) {
            let StmtKind::Declare(variables) = &tree[statement].kind else {
                continue;
            };
            for &variable in variables {
                let Variable { ty, value, .. } = &tree[variable];
                if let Some(value) = value.filter(|_| ty.base != Base::Auto && !ty.is_reference()) {
                    let ty = self.declared_type(function.with(variable));
                    uses.converted(value, &ty, &mut found);
                }
            }
        }
        tree.expressions_in(body)
            .for_each(|it| uses.operands(it, &mut found));
        found
    }
}

struct Uses<'m, 'a> {
    model: &'m Model<'a>,
    function: FnRef,
    tree: &'m Tree,
    /// The words that loops repeat.
    loops: Vec<Span>,
}

fn integer_bits(ty: &Ty) -> Option<u8> {
    match ty.scalar() {
        Some(Scalar::Integer { bits, .. }) if !ty.is_conditional => Some(bits),
        _ => None,
    }
}

impl<'a> Uses<'_, 'a> {
    fn ty(&self, expr: ExprId) -> &Ty<'a> {
        self.model.type_of(self.function.with(expr))
    }

    /// The variable's word, if the expression is `threadIdx.x` or the like.
    fn id(&self, expr: ExprId) -> Option<At> {
        let ExprKind::Member { object, .. } = self.tree[self.tree.without_parentheses(expr)].kind
        else {
            return None;
        };
        let (words, Expr { span, kind, .. }) =
            (self.model.words(self.function.file()), &self.tree[object]);
        (matches!(kind, ExprKind::Name) && is_index_builtin(words.text(span.start)))
            .then_some(span.start)
    }

    fn small_constant(&self, expr: ExprId) -> Option<u32> {
        let resolver = (self.model).resolver(self.function.file(), self.tree[expr].scope);
        let value = resolver.value_of(expr).filter(|it| (0..SMALL).contains(it));
        value
            .filter(|_| integer_bits(self.ty(expr)).is_some())
            .map(|it| it as u32)
    }

    /// The ids that an expression's own operator makes free of their width.
    fn operands(&self, expr: ExprId, found: &mut Vec<At>) {
        match self.tree[expr].kind {
            ExprKind::Cast(ref ty, value) if !ty.is_reference() => {
                self.converted(value, self.ty(expr), found)
            }
            ExprKind::Assign("=", target, value) => self.converted(value, self.ty(target), found),
            ExprKind::Index(array, index) if self.ty(array).depth > 0 => {
                found.extend(self.offset(index).into_iter().flatten())
            }
            ExprKind::Binary("==" | "!=" | "<" | "<=" | ">" | ">=", left, right) => {
                for (id, other) in [(left, right), (right, left)] {
                    found.extend(self.id(id).filter(|_| self.small_constant(other).is_some()));
                }
            }
            ExprKind::Binary("+" | "-" | "*", left, right) => {
                let is_wide = |it: &Ty| it.scalar() == Some(Scalar::SIZE) && !it.is_conditional;
                for (id, other) in [(left, right), (right, left)] {
                    let other = self.ty(other);
                    found.extend(self.id(id).filter(|_| other.depth > 0 || is_wide(other)));
                }
            }
            _ => {}
        }
    }

    /// The ids in a value that becomes a `target`.
    fn converted(&self, value: ExprId, target: &Ty, found: &mut Vec<At>) {
        // Compilers neither unroll nor simplify a loop whose counter passes through 64 bits.
        let is_repeated = || (self.loops.iter()).any(|it| it.holds(self.tree[value].span.start));
        match integer_bits(target) {
            Some(..=32) if !is_repeated() => self.truncated(value, found),
            Some(_) => found.extend(self.id(value)),
            None => {}
        }
    }

    /// The ids in a value of which only the low 32 bits count.
    fn truncated(&self, value: ExprId, found: &mut Vec<At>) {
        let value = self.tree.without_parentheses(value);
        let is_word = |it: ExprId| matches!(integer_bits(self.ty(it)), Some(..=32));
        match self.tree[value].kind {
            ExprKind::Binary("+" | "-" | "*" | "&" | "|" | "^", left, right)
                if is_word(left) && is_word(right) =>
            {
                deeper(|| self.truncated(left, found));
                deeper(|| self.truncated(right, found));
            }
            ExprKind::Binary("<<", left, count) if self.small_constant(count).is_some() => {
                deeper(|| self.truncated(left, found))
            }
            ExprKind::Binary(operator @ (">>" | "/" | "%"), left, right) => {
                let is_cheap = |it: u32| operator == ">>" || it.is_power_of_two();
                let id = self.id(left);
                found.extend(id.filter(|_| self.small_constant(right).is_some_and(is_cheap)));
            }
            _ => found.extend(self.id(value)),
        }
    }

    /// The ids in a subscript that only adds and subtracts ids and small constants.
    fn offset(&self, index: ExprId) -> Option<Vec<At>> {
        match self.tree[self.tree.without_parentheses(index)].kind {
            ExprKind::Binary("+" | "-", left, right) => {
                let left = deeper(|| self.offset(left))?;
                Some([left, deeper(|| self.offset(right))?].concat())
            }
            _ => match self.id(index) {
                Some(id) => Some(vec![id]),
                None => self.small_constant(index).map(|_| Vec::new()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::sema::testing::with_model;

    fn count(body: &str) -> usize {
        let source = format!("__global__ void k(float* p, int n, long m, size_t s) {{ {body} }}");
        with_model(&source, |model| {
            let ids = model.ids_of_any_width(model.function_named("k"));
            std::collections::BTreeSet::from_iter(ids).len()
        })
    }

    #[test]
    fn arithmetic_that_ends_in_32_bits_may_be_wider() {
        assert_eq!(
            count("int i = (blockIdx.x * blockDim.x + threadIdx.x) * n;"),
            3
        );
        assert_eq!(count("for (int i = threadIdx.x / 32; i < n; i++) {}"), 1);
        assert_eq!(count("if (threadIdx.x < 32) p[63 - threadIdx.x] = 0;"), 2);
        assert_eq!(
            count("s = (size_t)blockIdx.x * blockDim.x + threadIdx.x;"),
            3
        );
    }

    #[test]
    fn what_could_wrap_or_change_its_type_or_be_slower_may_not() {
        for body in [
            "s = blockIdx.x * blockDim.x;",
            "for (int i = 0; i < n; i += blockDim.x) {}",
            "while (n < 9) n = n + blockDim.x;",
            "auto i = threadIdx.x;",
            "int i{threadIdx.x};",
            "if (threadIdx.x - 1 < n) {}",
            "int i = (threadIdx.x - 1) / 2;",
            "int i = threadIdx.x % n;",
            "int i = threadIdx.x * p[0];",
            "m = m - threadIdx.x;",
            "p[threadIdx.x + n] = threadIdx.x - 1;",
            "n = min(threadIdx.x, 4u);",
        ] {
            assert_eq!(count(body), 0, "{body}");
        }
    }
}
