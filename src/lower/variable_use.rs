//! Uses of device variables, and of shared ones that have become objects.

use super::context::Context;
use super::variable::{has_object, is_wrapped};
use crate::diagnostic::Code;
use crate::rules::Trait;
use crate::sema::{Found, Node, Ref, Seen};
use crate::syntax::Qualifiers;
use crate::syntax::ast::VariableId;

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| {
        if !syntax.is_name(at) || syntax.is_member(at) {
            return;
        }
        let Some(Named {
            storage,
            is_object,
            is_template,
        }) = compiled(cx, at).or_else(|| uncompiled(cx, at))
        else {
            return;
        };
        let is_typed =
            syntax.is(at - 1, "(") && syntax.is(at - 2, "decltype") && syntax.is(at + 1, ")");
        if is_typed && (is_object || storage.any(Qualifiers::SHARED)) {
            cx.before(at - 2, "std::remove_reference_t<");
            cx.after(at + 1, ">");
        }
        let end = syntax
            .angle_closer(at + 1)
            .filter(|_| is_template)
            .map_or(at + 1, |close| close + 1);
        let call = syntax.enclosing(at).filter(|&open| {
            cx.has_trait(open - 1, Trait::TakesSymbol)
                && matches!(syntax.word(end), "," | ")")
                && syntax
                    .operand_start(end)
                    .is_some_and(|start| matches!(syntax.word(start - 1), "(" | ","))
        });
        if !is_object {
            if call.is_some() && !storage.any(Qualifiers::SHARED) {
                let message = format!(
                    "`{}` is a constant, which has no address on the device",
                    syntax.word(at)
                );
                cx.report(
                    Code::UnreadConstruct,
                    at..end,
                    message,
                    "Remove its `const`, or read it directly on the host.",
                );
            }
        } else if call.is_none() || storage.any(Qualifiers::MANAGED) {
            cx.rebuild(at..end, vec![cx.keep(at..end), ".get()".into()]);
        }
        cx.close(at..at + 1);
    });
}

/// A device variable that a token names.
struct Named {
    storage: Qualifiers,
    is_object: bool,
    is_template: bool,
}

fn compiled(cx: &Context, at: usize) -> Option<Named> {
    let (model, variable) = (cx.model, named(cx, at).next()?);
    let scope = &model[variable.with(model[variable].scope)];
    Some(Named {
        storage: model[variable].qualifiers,
        is_object: is_object(cx, at)?,
        is_template: matches!(scope.kind, crate::syntax::ast::ScopeKind::Template(_)),
    })
}

/// In a branch that no pass takes, and where the model parses no expression, as in `sizeof`.
fn uncompiled(cx: &Context, at: usize) -> Option<Named> {
    let syntax = cx.syntax;
    let may_be_stored =
        cx.shared.contains(syntax.word(at)) || cx.view.has_variable(syntax.word(at));
    if !may_be_stored
        || cx.seen(at).intersects(Seen::LOCAL | Seen::OUTER)
        || !cx.nodes(at).is_empty()
    {
        return None;
    }
    if let Some(local) = cx
        .declaration(at)
        .filter(|it| it.name != at && syntax.body_around(it.name).is_some())
    {
        let storage = cx
            .view
            .qualifiers(syntax, syntax.statement_start(local.name)..local.name);
        let is_object = cx.wrapped.contains(&local.name);
        return storage.any(Qualifiers::SHARED).then_some(Named {
            storage,
            is_object,
            is_template: false,
        });
    }
    let mut variables = cx.view.symbols_at(at).into_iter().filter(|it| {
        let storage = cx.view.storage(it);
        // A macro's `__shared__` variable is a local reference wherever the macro is used.
        storage.any(Qualifiers::STORAGE)
            && !(storage.any(Qualifiers::SHARED) && it.syntax.define_of(it.token).is_some())
    });
    let found = variables.find(|found| is_meant(cx, found, at))?;
    Some(Named {
        storage: cx.view.storage(&found),
        is_object: is_wrapped(cx, &found),
        is_template: found
            .syntax
            .is(found.syntax.statement_start(found.token), "template"),
    })
}

/// Whether the name at a token means a variable outside any function.
fn is_meant(cx: &Context, found: &Found, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_earlier =
        found.file != cx.view.file || found.token < at || !syntax.code.contains(&found.token);
    // Another branch of an `#if` may declare a plain variable of the name, for its own code.
    let is_alternative = cx.declaration(at).is_some_and(|it| {
        let mut symbols = cx
            .view
            .symbols_at(at)
            .into_iter()
            .filter(|found| found.file == cx.view.file && found.token == it.name);
        syntax.branch_of(it.name) != found.syntax.branch_of(found.token)
            && syntax.branch_covers(it.name, at)
            && !symbols.any(|found| !cx.view.storage(&found).is_empty())
    });
    let is_using = syntax.is(at + 1, ";") && syntax.is(syntax.statement_start(at), "using");
    let is_use = !(is_alternative || is_using || matches!(syntax.word(at - 1), "struct" | "goto"));
    let is_alias = |name: usize| {
        cx.usings_at(at)
            .any(|it| it.name.as_deref() == Some(syntax.word(name)))
    };
    match found.namespace() {
        _ if !is_earlier || !is_use => false,
        namespace if cx.is_qualified(at) => {
            namespace == Some(syntax.word(at - 2)) || is_alias(at - 2)
        }
        _ if cx.is_local(at) => false,
        Some(namespace) => {
            is_alias(at)
                || cx.is_inside(at, namespace)
                || cx.uses_namespace(at, namespace)
                || syntax.define_of(at).is_some()
        }
        None => cx
            .declaration(at)
            .is_none_or(|it| syntax.scope_name(it.scope).is_none()),
    }
}

/// The device variables that a token names, in the uses of its macro.
fn named<'a>(cx: &Context<'a>, token: usize) -> impl Iterator<Item = Ref<VariableId>> + use<'a> {
    cx.nodes(token).iter().filter_map(|node| match node {
        Node::Use(variable) => Some(*variable),
        _ => None,
    })
}

/// If a token names a device variable in compiled code, whether that has become an object.
pub fn is_object(cx: &Context, token: usize) -> Option<bool> {
    let (model, variable) = (cx.model, named(cx, token).next()?);
    let name = model[variable].name.unwrap_or_default().last();
    let is_shared_object = |place: crate::sema::Place| {
        (place.file() == cx.view.file && cx.wrapped.contains(&place.token()))
            || super::shared::macro_needs_object(model, place)
    };
    let is_shared = model[variable].qualifiers.any(Qualifiers::SHARED);
    Some(
        has_object(model, variable)
            || (is_shared
                && model
                    .before(variable.file(), name)
                    .any(|it| is_shared_object(it.place))),
    )
}
