//! `__shared__` variables.

use super::context::Context;
use super::declaration::{self, Base, NAME_HELP};
use crate::edit::Part;
use crate::sema::{Model, Node, Place, Ref};
use crate::syntax::ast::{ExprId, ExprKind, FunctionId, Role, Span, VariableId};
use crate::syntax::{Declarator, VariableDeclaration};

pub fn rewrite(cx: &mut Context, declaration: &VariableDeclaration) {
    let (syntax, first) = (cx.syntax, declaration.tokens.start);
    let base = Base::of(cx, declaration);
    let mut lines = base.lines.clone();
    for declarator in &declaration.declarators {
        let is_dynamic = syntax.is_unsized(declarator);
        let (mut arguments, alignment) = base.type_of(cx, declarator);
        let name = cx.keep(declarator.name.clone());
        let function = if is_dynamic { "dynamic_local" } else { "local" };
        let is_object = needs_object(cx, declarator);
        if is_object && syntax.is(declarator.name.end - 1, ")") {
            return declaration::unread(cx, declaration.tokens.clone(), NAME_HELP);
        }
        if is_object && !is_dynamic {
            arguments.push(Part::from(&format!(
                ", struct {}",
                declaration::derived_name(cx, declarator, "_tag")
            )));
        }
        if let Some(alignment) = alignment.filter(|_| !is_dynamic) {
            arguments.extend([", cuport::aligned<".into(), cx.keep(alignment), ">".into()]);
        }
        lines.push(if is_object {
            cx.wrapped.insert(declarator.name.start);
            let opening = Part::from(&format!("static constexpr cuport::{function}_variable<"));
            [vec![opening], arguments, vec!["> ".into(), name]].concat()
        } else {
            let call = Part::from(&format!(" = cuport::{function}<"));
            [
                vec!["auto& ".into(), name, call],
                arguments,
                vec![">()".into()],
            ]
            .concat()
        });
        cx.need(first, &format!("cuport/{function}.hpp"));
    }
    declaration::replace(cx, declaration, lines);
}

/// `__shared__` is static storage, which a reference cannot stand for outside a function, where a
/// jump passes it, or where a lambda would have to capture it.
fn needs_object(cx: &Context, declarator: &Declarator) -> bool {
    let (syntax, name) = (cx.syntax, declarator.name.start);
    if syntax.define_of(name).is_some() {
        return macro_needs_object(cx.model, cx.place(name));
    }
    let Some(function) = syntax.body_around(name) else {
        return true;
    };
    let rest = name + 1..syntax.scopes[syntax.scope_of(name)].tokens.end;
    let is_label = |at: usize| {
        matches!(syntax.word(at), "case" | "default")
            || (syntax.is(at + 1, ":") && matches!(syntax.word(at - 1), ";" | "}"))
    };
    let is_captured = |at: usize| {
        let inner = || {
            syntax
                .functions_around(at)
                .take_while(|&index| index != function)
        };
        syntax.word(at) == syntax.word(name)
            && inner()
                .map(|index| syntax.functions[index].head.start)
                .any(|open| !(syntax.is(open + 1, "&") && syntax.is(open + 2, "]")))
    };
    syntax.outermost(rest.clone()).any(is_label) || rest.into_iter().any(is_captured)
}

/// The same for a variable that a macro declares, in any of its uses.
pub fn macro_needs_object(model: &Model, name: Place) -> bool {
    let needs_one = |variable: Ref<VariableId>| {
        let (file, tree, words) = (
            variable.file(),
            model.tree(variable.file()),
            model.words(variable.file()),
        );
        let Some(function) = tree[model[variable].scope].function else {
            return true;
        };
        let rest = Span::new(model[variable].span.end, tree[function].span.end);
        let copies = |id: FunctionId| {
            !(words.is(tree[id].span.start + 1, "&") && words.is(tree[id].span.start + 2, "]"))
        };
        let is_captured = |expr: ExprId| {
            matches!(tree[expr].kind, ExprKind::Local(id) if id == variable.id)
                && tree
                    .scopes_from(tree[expr].scope)
                    .filter_map(|it| tree[it].function)
                    .take_while(|&it| it != function)
                    .any(copies)
        };
        model.expressions_within(file, rest).any(is_captured)
    };
    let is_in_macro = model.inputs.facts[name.file()]
        .syntax
        .define_of(name.token())
        .is_some();
    model.nodes_at(name).iter().any(|node| matches!(*node, Node::Declaration(it) if model[it].role == Role::Global || is_in_macro && needs_one(it)))
}
