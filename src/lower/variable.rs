//! Declarations of `__device__`, `__constant__` and `__managed__` variables.

use super::context::Context;
use super::declaration::{self, Base, unread};
use crate::edit::Part;
use crate::sema::{Found, Model, Node, Ref, SymbolKind};
use crate::syntax::ast::{Role, Says, VariableId};
use crate::syntax::{Declarator, Qualifiers, ScopeKind, Syntax, VariableDeclaration};

pub fn rewrite_declarations(cx: &mut Context) {
    let syntax = cx.syntax;
    let only_for_variables = Qualifiers::SHARED | Qualifiers::CONSTANT | Qualifiers::MANAGED;
    let mut read_until = 0;
    cx.each_open(|cx, at| {
        let own = if syntax.is_name(at) {
            cx.view.qualifiers_at(syntax, at)
        } else {
            Qualifiers::default()
        };
        let in_body = || {
            syntax.scopes[syntax.scope_of(at)].kind != ScopeKind::Class
                && syntax.body_around(at).is_some()
        };
        let is_static = syntax.is(at, "static") && in_body() && cx.runs_on_device(at);
        // No variable is `__host__`: these belong to a function that `#if` parts them from.
        let is_for_function =
            syntax.is(at.wrapping_sub(1), "__host__") || syntax.is(at + 1, "__host__");
        if at < read_until || is_for_function || !(is_static || own.any(Qualifiers::STORAGE)) {
            return;
        }
        // A macro that only stands for qualifiers is dealt with where it is used.
        let is_alias = syntax.define_of(at).is_some_and(|it| {
            !syntax.mentions(it.body.clone(), &[";", "[", "="])
                && !it.body.clone().any(|at| {
                    cx.nodes(at)
                        .iter()
                        .any(|it| matches!(it, Node::Declaration(_)))
                })
                && (!own.any(only_for_variables)
                    || it
                        .body
                        .clone()
                        .filter(|&at| !declaration::is_storage(cx, at) && !syntax.is(at, "const"))
                        .count()
                        < 2)
        });
        let is_head = syntax
            .functions_around(at)
            .next()
            .is_some_and(|index| syntax.functions[index].head.contains(&at));
        let Some(declaration) = syntax
            .variable_declaration(at)
            .filter(|_| !is_head && !is_alias)
        else {
            if own.any(only_for_variables) && !is_alias {
                unread(cx, at..at + 1, "Declare a named variable, in one piece.");
            }
            return;
        };
        read_until = declaration.tokens.end;
        let storage = cx.view.qualifiers(
            syntax,
            declaration.tokens.start..declaration.declarators[0].name.start,
        );
        if storage.any(Qualifiers::SHARED) {
            let names = declaration.declarators.iter().map(|it| it.name.end - 1);
            cx.shared.extend(names.map(|at| syntax.word(at)));
            super::shared::rewrite(cx, &declaration);
        } else if declaration
            .declarators
            .iter()
            .any(|it| syntax.is(it.name.end - 1, ")"))
        {
            unread(cx, declaration.tokens.clone(), declaration::NAME_HELP);
        } else if needs_objects(cx, &declaration) {
            rewrite_device(cx, &declaration, storage);
        }
    });
}

/// Whether the variables are initialised constants, which kernels can read as they are.
fn is_plain_constant(syntax: &Syntax, declaration: &VariableDeclaration) -> bool {
    let says = |word: &str| {
        syntax
            .head_words(declaration.specifiers.clone())
            .any(|at| syntax.is(at, word))
    };
    let is_constant = |it: &Declarator| {
        let is_pointer = syntax.mentions(it.tokens.start..it.name.start, &["*"]);
        it.initialiser.is_some()
            && (says("constexpr")
                || if is_pointer {
                    syntax.is(it.name.start - 1, "const")
                } else {
                    says("const") || says("__const__")
                })
    };
    !says("extern") && declaration.declarators.iter().all(is_constant)
}

/// The model knows what macros make of a declaration, where it is compiled.
fn needs_objects(cx: &Context, declaration: &VariableDeclaration) -> bool {
    let nodes = declaration
        .declarators
        .iter()
        .flat_map(|it| cx.nodes(it.name.end - 1));
    let variables = nodes.filter_map(|node| match node {
        Node::Declaration(it) => Some(*it),
        _ => None,
    });
    let outer: Vec<_> = variables
        .filter(|&it| matches!(cx.model[it].role, Role::Global | Role::Field))
        .collect();
    match outer.is_empty() {
        true => !is_plain_constant(cx.syntax, declaration),
        false => outer.into_iter().any(|it| has_object(cx.model, it)),
    }
}

/// Whether a variable outside any function becomes an object with a `get()`. A constant does only
/// if the host needs its address on the device.
pub fn has_object(model: &Model, id: Ref<VariableId>) -> bool {
    let is_constant = model.is_constant(id) && !model[id].says.contains(Says::EXTERN);
    matches!(model[id].role, Role::Global | Role::Field)
        && (!is_constant
            || (!model[id].says.contains(Says::CONSTEXPR) && model.is_used_as_symbol(id)))
}

/// Whether a symbol is a device variable that has become an object with a `get()`.
pub(super) fn is_wrapped(cx: &Context, found: &Found) -> bool {
    let SymbolKind::Variable(anchor) = found.kind else {
        return false;
    };
    let declaration = || found.syntax.variable_declaration(anchor);
    cx.view.storage(found).any(Qualifiers::STORAGE)
        && declaration().is_some_and(|it| !is_plain_constant(found.syntax, &it))
}

fn rewrite_device(cx: &mut Context, declaration: &VariableDeclaration, storage: Qualifiers) {
    let (syntax, first) = (cx.syntax, declaration.tokens.start);
    let says = |word: &str| syntax.mentions(declaration.specifiers.clone(), &[word]);
    if declaration
        .declarators
        .iter()
        .any(|it| syntax.is_unsized(it) && it.initialiser.is_none())
    {
        return unread(
            cx,
            declaration.tokens.clone(),
            "Give the array its size here too.",
        );
    }
    let takes_address = |at: usize| {
        syntax.is_name(at)
            && !syntax.is(at - 2, "sizeof")
            && !syntax.is(at - 1, "sizeof")
            && !syntax.is_member(at)
            && cx.view.symbols_at(at).iter().any(|it| {
                !cx.view.storage(it).is_empty() && (is_wrapped(cx, it) || syntax.is(at - 1, "&"))
            })
    };
    if declaration
        .declarators
        .iter()
        .filter_map(|it| it.initialiser.clone())
        .flatten()
        .any(takes_address)
    {
        return unread(
            cx,
            declaration.tokens.clone(),
            "Set the pointer in a kernel, or from the host with the symbol's address.",
        );
    }
    let function = syntax.functions_around(first).last();
    let (class, header) = match storage {
        it if it.any(Qualifiers::MANAGED) => ("managed_variable", "cuport/managed_variable.hpp"),
        it if it.any(Qualifiers::CONSTANT) => ("constant_variable", "cuport/variable.hpp"),
        _ => ("device_variable", "cuport/variable.hpp"),
    };
    let base = Base::of(cx, declaration);
    let mut lines = base.lines.clone();
    let mut references = Vec::new();
    for declarator in &declaration.declarators {
        let own_name = syntax.word(declarator.name.end - 1);
        let name = match function.and_then(|index| syntax.functions[index].name) {
            Some(function) => cx.hoisted_name(format!("{}_{own_name}", syntax.word(function))),
            None => syntax.spelling(declarator.name.clone()),
        };
        let derived = |ending: &str| match function {
            Some(_) => format!("{name}{ending}"),
            None => declaration::derived_name(cx, declarator, ending),
        };
        let is_pasted = syntax.mentions(declarator.name.clone(), &["##"]);
        // Without `extern`, nvcc gives each source its own copy of a variable.
        let linkage = match () {
            _ if says("extern") => "extern SYCL_EXTERNAL ",
            _ if says("inline") => "inline ",
            _ if is_constant_per_type(cx, declaration, storage) => "static ",
            _ if declaration.is_template || (declarator.name.len() > 1 && !is_pasted) => "",
            _ if function.is_none() && !says("static") && cx.view.is_shared_variable(own_name) => {
                "SYCL_EXTERNAL "
            }
            _ => "static ",
        };
        let mut value_type = base.type_of(cx, declarator).0;
        let mut initialiser = initialiser(cx, declarator);
        // The compiler counts the elements of an array that has no size.
        if let Some(tokens) = declarator
            .initialiser
            .clone()
            .filter(|_| syntax.is_unsized(declarator))
        {
            let initial = derived("_initial");
            let element = Declarator {
                tokens: declarator.tokens.start..declarator.name.end,
                ..declarator.clone()
            };
            let rest = vec![
                Part::from(&format!(" {initial}")),
                cx.keep(declarator.name.end..tokens.end),
            ];
            lines.push(
                [
                    vec![Part::from("constexpr ")],
                    base.type_of(cx, &element).0,
                    rest,
                ]
                .concat(),
            );
            value_type = vec![Part::from(&format!(
                "std::remove_const_t<decltype({initial})>"
            ))];
            initialiser = vec![Part::from(&format!("{{{initial}}}"))];
        }
        // The tag puts it in constant memory, which only a variable of one file can be in.
        if class == "constant_variable" && linkage == "static " {
            value_type.push(Part::from(&format!(", struct {}", derived("_tag"))));
        }
        let opening = Part::from(&format!("{linkage}cuport::{class}<"));
        lines.push(
            [
                vec![opening],
                value_type,
                vec![Part::from(&format!("> {name}"))],
                initialiser,
            ]
            .concat(),
        );
        references.push(format!("auto& {own_name} = {name}.get()"));
    }
    cx.need(first, header);
    match function {
        None => declaration::replace(cx, declaration, lines),
        Some(index) => hoist(cx, index, declaration, lines, &references.join("; ")),
    }
}

/// Whether this is `template <class T> __constant__ T name...`, whose instances differ in type, and
/// the one declaration of that name.
fn is_constant_per_type(
    cx: &Context,
    declaration: &VariableDeclaration,
    storage: Qualifiers,
) -> bool {
    let (syntax, first) = (cx.syntax, declaration.tokens.start);
    let name = declaration.declarators[0].name.start;
    let names_it = |at: usize| syntax.word(at) == syntax.word(name);
    let is_declared = |at: usize| names_it(at) && syntax.follows_type(at);
    declaration.is_template
        && storage.any(Qualifiers::CONSTANT)
        && syntax.is(first - 4, "<")
        && matches!(syntax.word(first - 3), "class" | "typename")
        && syntax.word(name - 1) == syntax.word(first - 2)
        && !cx.view.is_shared_variable(syntax.word(name))
        && !syntax.code.clone().any(|at| at != name && is_declared(at))
}

fn initialiser(cx: &Context, declarator: &Declarator) -> Vec<Part> {
    let syntax = cx.syntax;
    let Some(mut tokens) = declarator.initialiser.clone() else {
        return Vec::new();
    };
    if !syntax.is(tokens.start - 1, "=") && syntax.is(tokens.start, "(") {
        tokens = tokens.start + 1..tokens.end - 1;
    }
    let is_list = syntax.is(tokens.start, "{") || syntax.is(declarator.name.end, "[");
    let (open, close) = if is_list { ("{{", "}}") } else { ("{", "}") };
    vec![open.into(), cx.keep(tokens), close.into()]
}

/// Moves a function's static variable out before the function, since SYCL has none inside one.
fn hoist(
    cx: &mut Context,
    index: usize,
    declaration: &VariableDeclaration,
    lines: Vec<Vec<Part>>,
    references: &str,
) {
    let (syntax, tokens) = (cx.syntax, declaration.tokens.clone());
    let function = &syntax.functions[index];
    let is_local = |at: usize| {
        syntax.is_name(at)
            && cx.declaration(at).is_some_and(|it| it.name < tokens.start)
            && cx.is_local(at)
    };
    let can_move = syntax.scopes[function.parent].kind == ScopeKind::Namespace
        && function
            .name
            .is_some_and(|name| !syntax.is(name, "operator"))
        && syntax.template_parameters(function).is_none()
        && (syntax.enclosing(tokens.start)).is_some_and(|open| syntax.is(open, "{"))
        && !cx.qualifiers[index].any(Qualifiers::HOST)
        && syntax.branch_of(function.head.start) == syntax.branch_of(tokens.start)
        && !cx.loses_directive(tokens.clone(), &lines.concat())
        && !tokens.clone().any(is_local);
    if !can_move {
        return super::dynamic::keep_static(cx, declaration);
    }
    let separator = Part::from(&format!(";{}", cx.line_break(function.head.start)));
    let mut parts = lines.join(&separator);
    parts.extend([
        separator,
        Part::Keep(syntax.start(function.head.start)..syntax.start(tokens.start)),
        Part::from(references),
    ]);
    cx.rebuild(function.head.start..tokens.end, parts);
}
