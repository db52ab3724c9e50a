//! C++17, or GNU's dialect of it, that is not valid C++20, or that the headers behind SYCL would make ambiguous.

use super::c_complex;
use super::context::Context;
use crate::edit::Edit;
use crate::sema::language::{is_new_std_function, is_std_name};
use crate::sema::{Found, Seen, Usage};
use crate::source::Kind;
use crate::syntax::{DeclarationKind, Function, ScopeKind};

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
    c_complex::open(cx);
    cx.each_open(|cx, at| match syntax.word(at) {
        "typeof"
            if syntax.is(at + 1, "(")
                && !syntax.is_member(at)
                && !cx.view.is_declared_nearby("typeof") =>
        {
            cx.replace(at..at + 1, "__typeof__");
        }
        "register" if !syntax.mentions(at..at + 6, &["asm", "__asm__"]) => cx.remove(at..at + 1),
        word if keywords.contains(&word) => cx.replace(at..at + 1, &format!("{word}_")),
        word if (word.starts_with("u8\"") || word.starts_with("u8R\"")) && !knows_char8 => {
            cx.out
                .edits
                .push(Edit::delete(syntax.start(at)..syntax.start(at) + 2));
        }
        "long" if syntax.is(at + 1, "double") && is_device_only(cx, at) => cx.remove(at..at + 1),
        word if is_long_double_literal(word) && is_device_only(cx, at) => {
            cx.replace(at..at + 1, &word[..word.len() - 1]);
        }
        _ if lacks_template_keyword(cx, at) => cx.before(at, "template "),
        word if is_std_name(word) && !syntax.is_member(at) => clash_with_std(cx, at),
        _ => {}
    });
}

/// There nvcc takes `long double` for `double`, and SYCL refuses it.
fn is_device_only(cx: &Context, at: usize) -> bool {
    (cx.syntax.body_around(at)).is_some_and(|function| cx.qualifiers[function].is_device_only())
}

fn is_long_double_literal(word: &str) -> bool {
    (word.strip_suffix(['l', 'L'])).is_some_and(|digits| {
        digits.contains(['.', 'e', 'E'])
            && digits.starts_with(|first: char| first == '.' || first.is_ascii_digit())
            && digits.parse::<f64>().is_ok()
    })
}

/// Whether a token names a member template of a dependent type, as only nvcc allows without the
/// keyword.
fn lacks_template_keyword(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_member = syntax.is(at + 1, "<")
        && matches!(syntax.word(at - 1), "::" | "." | "->")
        && syntax.is_name(at);
    let Some(start) = is_member.then(|| syntax.operand_start(at - 1)).flatten() else {
        return false;
    };
    let is_template = |(found, function): (Found, &Function)| {
        found.syntax.template_parameters(function).is_some()
    };
    let is_call = || syntax.is_called(at) && cx.view.functions(syntax.word(at)).any(is_template);
    if !cx.view.compiled_as(Kind::Cuda) || !(syntax.is(start - 1, "typename") || is_call()) {
        return false;
    }
    // In a macro, a name means what it does where the macro is used.
    let is_parameter = |at: usize| {
        syntax
            .lookup(at)
            .next()
            .is_some_and(|it| it.kind == DeclarationKind::TemplateParameter)
            || (syntax.define_of(at).is_some()
                && (syntax.declarations_of(syntax.word(at)))
                    .any(|it| it.kind == DeclarationKind::TemplateParameter))
    };
    let is_dependent = |at: usize| {
        let declaration = syntax.lookup(at).next().filter(|_| cx.is_local(at));
        is_parameter(at)
            || declaration.is_some_and(|it| {
                (syntax.statement_start(it.name).max(it.specifier.start)
                    ..syntax.rest_of_expression(it.name).end)
                    .any(is_parameter)
            })
    };
    (start..at).any(is_dependent)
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
    let follows_word =
        syntax.is_name(at - 1) || matches!(syntax.word(at - 1), "::" | "struct" | "class" | "~");
    let is_hidden = match syntax.define_of(at) {
        None => {
            // A header is also under the `using` lines that its includers have before it.
            let is_included = || cx.view.units().any(|unit| unit.file != cx.view.file);
            syntax.code.contains(&at)
                && !follows_word
                && (cx.uses_namespace(at, "std")
                    || is_included() && cx.model.uses_std(cx.view.file))
        }
        // A macro may be used in any namespace.
        Some(_) => {
            cx.seen(at).intersection(Seen::OUTER | Seen::LOCAL) == Seen::OUTER
                && !syntax.is(at - 1, "::")
                && !cx.usage(at).contains(Usage::PASTED)
                && !(symbols.iter()).any(|it| it.function().is_some() && it.namespace().is_some())
                && cx.model.uses_std(cx.view.file)
        }
    };
    // `<math.h>` declares `lerp` outside `std` too, so qualifying it would not help.
    if word == "lerp" {
        cx.replace(at..at + 1, "lerp_");
    } else if is_hidden && !is_declaration {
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
