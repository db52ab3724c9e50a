//! C++17 that is not valid C++20, or that the headers behind SYCL would make ambiguous.

use super::context::Context;
use crate::edit::Edit;
use crate::index::Found;
use crate::index::language::{is_new_std_function, is_std_name};
use crate::syntax::{DeclarationKind, ScopeKind};

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    let keywords: Vec<&str> = cx
        .view
        .visible_facts()
        .flat_map(|it| it.keywords_as_names.iter().copied())
        .collect();
    let knows_char8 = !keywords.contains(&"char8_t")
        && cx
            .view
            .visible_facts()
            .any(|it| it.mentions("char8_t") || it.mentions("u8string"));
    cx.each_open(|cx, at| match syntax.word(at) {
        "register" if !syntax.mentions(at..at + 6, &["asm", "__asm__"]) => cx.remove(at..at + 1),
        word if keywords.contains(&word) => cx.replace(at..at + 1, &format!("{word}_")),
        word if (word.starts_with("u8\"") || word.starts_with("u8R\"")) && !knows_char8 => {
            cx.out
                .edits
                .push(Edit::delete(syntax.start(at)..syntax.start(at) + 2));
        }
        word if is_std_name(word) && !syntax.is_member(at) => clash_with_std(cx, at),
        _ => {}
    });
}

fn clash_with_std(cx: &mut Context, at: usize) {
    let (syntax, word) = (cx.syntax, cx.syntax.word(at));
    let is_global = |found: &Found| {
        let is_entity = found
            .declaration()
            .is_some_and(|it| matches!(it.kind, DeclarationKind::Variable | DeclarationKind::Type))
            || (found.function().is_some() && is_new_std_function(word));
        is_entity
            && found.syntax.scopes[found.scope()].kind == ScopeKind::Namespace
            && found.namespace().is_none()
    };
    let symbols = cx.view.symbols_at(at);
    let is_shadowed = |it: &Found| {
        it.define().is_some()
            || it
                .namespace()
                .is_some_and(|name| it.function().is_some() && cx.is_inside(at, name))
    };
    if !symbols.iter().any(is_global)
        || symbols.iter().any(is_shadowed)
        || cx.is_qualified(at)
        || cx.is_local(at)
    {
        return;
    }
    let is_declaration = symbols
        .iter()
        .any(|it| it.file == cx.view.file && it.token == at);
    let can_qualify = syntax.code.contains(&at)
        && !syntax.is_name(at - 1)
        && !matches!(syntax.word(at - 1), "::" | "struct" | "class" | "~");
    // `<math.h>` declares `lerp` outside `std` too, so qualifying it would not help.
    if word == "lerp" {
        cx.replace(at..at + 1, "lerp_");
    } else if cx.uses_namespace(at, "std") && !is_declaration && can_qualify {
        cx.before(
            at,
            if syntax.is(at - 1, ":") && syntax.touch(at - 1, at) {
                " ::"
            } else {
                "::"
            },
        );
    }
}
