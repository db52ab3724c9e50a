//! Static variables that cannot move out of their function, as those of templates and methods.

use super::super::context::Context;
use super::super::declaration::unread;
use crate::syntax::VariableDeclaration;

/// Makes the variables the members of a local class, of which the device has one object.
pub fn keep_static(cx: &mut Context, declaration: &VariableDeclaration) {
    let (syntax, tokens) = (cx.syntax, declaration.tokens.clone());
    let specifiers = declaration.specifiers.clone();
    let is_odd = declaration
        .declarators
        .iter()
        .any(|it| syntax.is_unsized(it) || it.name.len() > 1 || syntax.is(it.tokens.end, "("));
    let keyword = specifiers.clone().find(|&at| syntax.is(at, "static"));
    let Some(keyword) = keyword.filter(|_| {
        !is_odd
            && syntax.is(tokens.end, ";")
            && !syntax.mentions(specifiers, &["auto", "__managed__"])
    }) else {
        let help = "Declare it as a `__device__` variable outside the function.";
        return unread(cx, tokens, help);
    };
    let names = || {
        declaration
            .declarators
            .iter()
            .map(|it| syntax.word(it.name.start))
    };
    let class = format!("static_{}", names().next().unwrap_or_default());
    // Two sources may each have a function of this name.
    let is_private = syntax
        .functions_around(keyword)
        .last()
        .is_some_and(|index| {
            let function = &syntax.functions[index];
            let is_free =
                syntax.scopes[function.parent].kind == crate::syntax::ScopeKind::Namespace;
            is_free && syntax.mentions(function.head.clone(), &["static"])
        });
    let file = if is_private {
        ", cuport::this_file"
    } else {
        ""
    };
    let gap = cx.line_break(tokens.start);
    let reference =
        |name| format!("{gap}auto& {name} = cuport::static_local<{class}{file}>().{name};");
    cx.before(tokens.start, &format!("struct {class} {{ "));
    cx.remove(keyword..keyword + 1);
    cx.after(
        tokens.end,
        &format!(" }};{}", names().map(reference).collect::<String>()),
    );
    cx.need(keyword, "cuport/static_local.hpp");
}
