//! The conditions of a rule's form that only the model can judge. Each use of a macro must meet them.

use super::context::Context;
use crate::edit::Edit;
use crate::rules::Form;
use crate::sema::{Call, Node, Ref, Ty};
use crate::syntax::ast::{ExprId, ExprKind, Layer, Role, Scalar, StmtKind};

/// The calls whose name starts at a token.
fn calls<'a>(cx: &Context<'a>, name: usize) -> Vec<(Ref<ExprId>, &'a Call<'a>)> {
    let call = |node: &Node| match *node {
        Node::Callee(expr) => Some((expr, cx.model.call_of(expr)?)),
        _ => None,
    };
    cx.nodes(name).iter().filter_map(call).collect()
}

pub fn fits(cx: &Context, name: usize, form: &Form) -> bool {
    if !form.is_optional() {
        return true;
    }
    let (model, calls) = (cx.model, calls(cx, name));
    let fits = |&(expr, call): &(Ref<ExprId>, &Call)| {
        let tree = model.tree(expr.file());
        let function = tree.function_of(expr.id).map(|it| expr.with(it));
        let is_statement = |body| {
            tree.substatements(body)
                .any(|it| matches!(tree[it].kind, StmtKind::Expr(it) if it == expr.id))
        };
        let may_return = || {
            let function =
                function.filter(|&it| model.declared_result(it).scalar() == Some(Scalar::Void));
            cx.syntax.code.contains(&name)
                && function
                    .and_then(|it| model[it].body)
                    .is_some_and(is_statement)
        };
        let types: Vec<&Ty> = call
            .arguments
            .iter()
            .map(|&it| model.type_of(expr.with(it)))
            .collect();
        call.callees.functions.is_empty()
            && (!form.device || function.is_some_and(|it| model.qualifiers(it).is_device_only()))
            && (!form.may_return || may_return())
            && (form.types.is_empty()
                || (!is_open_to_settings(cx, expr) && have(&types, &form.types)))
    };
    !calls.is_empty() && calls.iter().all(fits)
}

fn is_open_to_settings(cx: &Context, call: Ref<ExprId>) -> bool {
    let mut parts = cx.model.tree(call.file()).subexpressions(call.id);
    parts.any(|it| cx.model.type_of(call.with(it)).is_conditional)
}

fn have(types: &[&Ty], wanted: &[String]) -> bool {
    let mut floating = None;
    let fits = |(ty, wanted): (&&Ty, &String)| match (wanted.as_str(), wanted.strip_suffix('*')) {
        ("_", _) => true,
        ("floating", _) => name(ty).is_some_and(|it| {
            matches!(it, "float" | "double") && *floating.get_or_insert(it) == it
        }),
        (_, Some(pointee)) => {
            ty.depth == 1 && !ty.is_volatile && name(&ty.element()) == Some(pointee)
        }
        (wanted, None) => name(ty) == Some(wanted),
    };
    types.len() == wanted.len() && types.iter().zip(wanted).all(fits)
}

fn name(ty: &Ty) -> Option<&'static str> {
    match (ty.scalar(), ty.library()) {
        (Some(scalar), _) => Some(super::spell::scalar_name(scalar)),
        (_, Some("half" | "__half")) => Some("half"),
        _ => None,
    }
}

/// The type that an argument points to. `long` and `long long` are not told apart, so neither has one.
pub fn pointee(cx: &Context, callee: usize, argument: usize) -> Option<&'static str> {
    let pointee = |(expr, call): (Ref<ExprId>, &Call)| {
        name(
            &cx.model
                .type_of(expr.with(*call.arguments.get(argument)?))
                .element(),
        )
    };
    let mut names = calls(cx, callee).into_iter().map(pointee);
    let first = names.next()?.filter(|it| !it.contains("long"));
    first
        .filter(|_| names.all(|it| it == first))
        .map(|it| if it == "half" { "sycl::half" } else { it })
}

/// Whether an argument is, as a whole, the address of a number.
pub fn is_address(cx: &Context, callee: usize, argument: usize) -> bool {
    let is_address = |&(expr, call): &(Ref<ExprId>, &Call)| {
        let kind = (call.arguments.get(argument)).map(|&it| &cx.model[expr.with(it)].kind);
        matches!(kind, Some(&ExprKind::Unary("&", it)) if cx.model.type_of(expr.with(it)).scalar().is_some())
    };
    let calls = calls(cx, callee);
    !calls.is_empty() && calls.iter().all(is_address)
}

/// Drops the cast from a first argument such as `(void**)&p`, where `p` is declared as a pointer.
pub fn drop_cast_to_void(cx: &mut Context, callee: usize) {
    const CAST: [&str; 6] = ["(", "void", "*", "*", ")", "&"];
    let (model, syntax, first) = (cx.model, cx.syntax, callee + 2);
    let is_written = |(word, at): (&&str, usize)| syntax.is(at, word) && cx.is_open(at);
    if !CAST.iter().zip(first..).all(is_written) || !syntax.code.contains(&callee) {
        return;
    }
    let is_needless = |&(expr, call): &(Ref<ExprId>, &Call)| {
        let argument = call.arguments.first().map(|&it| &model[expr.with(it)].kind);
        let Some(&ExprKind::Cast(_, address)) = argument else {
            return false;
        };
        let ExprKind::Unary("&", pointer) = model[expr.with(address)].kind else {
            return false;
        };
        model.variable_of(expr.with(pointer)).is_some_and(|it| {
            let variable = &model[it];
            let is_plain = |it: &Layer| matches!(it, Layer::Pointer { is_const: false });
            // A member may belong to a const object.
            variable.role != Role::Field
                && variable.qualifiers.is_empty()
                && !variable.ty.layers.is_empty()
                && variable.ty.layers.iter().all(is_plain)
        })
    };
    let (calls, cast) = (calls(cx, callee), first..first + CAST.len() - 1);
    if !calls.is_empty()
        && calls.iter().all(is_needless)
        && cx.lost_gaps(first..cast.end + 1, &[]).is_empty()
    {
        let bytes = syntax.start(first)..syntax.start(cast.end);
        cx.out.edits.push(Edit::delete(bytes));
        cx.close(cast);
    }
}
