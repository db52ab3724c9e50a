//! Local structs that device code reads or writes as one vector, as in `*(float4*)&colour`. nvcc keeps
//! those in registers. One that stays in memory here must be aligned as the vector is.

use std::collections::BTreeMap;

use super::editor::Editor;
use crate::sema::{FnRef, Key, Model, Ref, Storage, library};
use crate::syntax::ast::{ExprId, ExprKind, Scalar, StmtKind};

/// For each class, the alignment of the widest vector that a pointer to it is cast to.
#[derive(Default)]
pub struct Plan(BTreeMap<Key, usize>);

impl Plan {
    pub fn new(model: &Model) -> Self {
        let of_file = |file: usize| {
            Vec::from_iter(
                model
                    .expressions_in(file)
                    .filter_map(|it| recast(model, it)),
            )
        };
        let mut casts = model.each_file(of_file).concat();
        casts.sort_unstable();
        Plan(BTreeMap::from_iter(casts))
    }

    /// Aligns the variables of those classes whose address a function takes.
    pub fn rewrite(&self, editor: &mut Editor, function: FnRef) -> Option<()> {
        let (model, tree) = (editor.model, editor.model.tree(function.file()));
        let body = model[function]
            .body
            .filter(|_| !self.0.is_empty() && model.runs_on_device(function))?;
        let addressed = tree
            .expressions_in(body)
            .filter_map(|it| match tree[it].kind {
                ExprKind::Unary("&", object) => match model.storage(function.with(object)) {
                    Storage::Private(variable) => Some(variable),
                    _ => None,
                },
                _ => None,
            });
        let addressed = Vec::from_iter(addressed);
        for statement in tree.substatements(body) {
            let StmtKind::Declare(all) = &tree[statement].kind else {
                continue;
            };
            let own = all
                .iter()
                .filter(|it| addressed.contains(it) && !tree[**it].ty.is_reference());
            let wanted = own.filter_map(|&it| {
                self.0
                    .get(&model.type_of_variable(function.with(it)).class()?)
            });
            if let Some(bytes) = wanted.max() {
                editor.wrap(
                    function.file(),
                    tree[statement].span,
                    &format!("alignas({bytes}) "),
                    "",
                );
            }
        }
        Some(())
    }
}

/// The class and the alignment, if an expression casts a pointer to a struct to one to a wider vector.
fn recast(model: &Model, expr: Ref<ExprId>) -> Option<(Key, usize)> {
    let ExprKind::Cast(_, pointer) = model[expr].kind else {
        return None;
    };
    let [to, from] = [expr, expr.with(pointer)].map(|it| model.type_of(it));
    let [to, from] = [to, from].map(|it| (it.depth == 1).then(|| it.element()));
    let (part, count) = library::vector(to?.library()?).filter(|it| it.1 % 2 == 0)?;
    let (from, wanted) = (from?, (bytes(part)? * count).min(16));
    let class = model.definition_of(expr.file(), &from)?;
    let words = model.words(class.file());
    let is_less_aligned = |&field: &_| {
        let scalar = model
            .declared_type(class.with(field))
            .without_arrays()
            .scalar();
        scalar.and_then(bytes).is_some_and(|it| it < wanted)
    };
    let says_alignment = model[class]
        .span
        .range()
        .any(|at| words.text(at).contains("align"));
    let is_plain = model[class].bases.is_empty() && model[class].fields.iter().all(is_less_aligned);
    (is_plain && !says_alignment && model.is_device_code(expr)).then_some((from.class()?, wanted))
}

fn bytes(scalar: Scalar) -> Option<usize> {
    match scalar {
        Scalar::Integer { bits, .. } => Some(usize::from(bits) / 8),
        Scalar::Float => Some(4),
        Scalar::Double => Some(8),
        _ => None,
    }
}
