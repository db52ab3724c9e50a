//! The types of texture and surface references. Their variables are device variables.

use super::context::Context;
use super::declaration::unread;
use crate::syntax::ScopeKind;

pub fn rewrite_types(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| {
        if !cx.view.is_image_reference(syntax, at) {
            return;
        }
        let in_head = syntax
            .functions_around(at)
            .any(|index| syntax.functions[index].head.contains(&at));
        let is_global = syntax.code.contains(&at)
            && syntax.scopes[syntax.scope_of(at)].kind == ScopeKind::Namespace;
        let is_alias = syntax.mentions(syntax.statement_start(at)..at, &["typedef", "using"]);
        if in_head || (is_global && !is_alias) {
            let name = format!("{}_reference", syntax.word(at));
            cx.need(at, &format!("cuport/{name}.hpp"));
            cx.replace(at..at + 1, &format!("cuport::{name}"));
        } else if is_alias || syntax.define_of(at).is_some() {
            let help =
                "Write the type out where the reference is declared, so that its uses can be found.";
            unread(cx, at..at + 1, help);
        }
    });
}
