//! What HIP needs beyond new names. Kernels, launches and qualifiers stay as they are.

mod hazard;
mod overload;
mod vector;

use super::context::Context;
use super::{directive, macros, name};
use crate::index::language::is_builtin;
use crate::index::{Inputs, Unit};
use crate::source::Kind;

pub const RUNTIME_HEADER: &str = "hip/hip_runtime.h";

pub fn rewrite(cx: &mut Context) {
    if comes_first(cx, RUNTIME_HEADER) {
        cx.need(0, RUNTIME_HEADER);
    }
    directive::rewrite_includes(cx);
    directive::rewrite_macros(cx);
    let expansions = macros::expansions(cx);
    macros::rewrite(cx, &expansions);
    hazard::check(cx);
    overload::prefer_own(cx);
    vector::fill_initialisers(cx);
    cx.each_open(|cx, at| match cx.syntax.word(at) {
        // nvcc still takes it in C++17.
        "register" if !cx.view.truth(at).in_c && !cx.syntax.mentions(at..at + 6, &["asm"]) => {
            cx.remove(at..at + 1);
        }
        _ => cast_index(cx, at),
    });
    name::rewrite(cx);
}

/// nvcc included its runtime before a source's first line, where no macro of the program reaches it.
pub fn comes_first(cx: &Context, header: &str) -> bool {
    let is_own = |unit: &Unit| unit.file == cx.view.file && unit.language == Kind::Cuda;
    header == RUNTIME_HEADER && cx.view.units().any(is_own)
}

/// Whether one of a unit's own `#include` lines has become `header`, so that it needs no other.
pub fn is_included(inputs: Inputs, unit: &Unit, header: &str) -> bool {
    let files = unit.closure.iter().map(|&file| &inputs.facts[file]);
    let includes = files.flat_map(|facts| &facts.syntax.includes);
    let mut replacements = includes.filter_map(|it| inputs.rules.header(&it.path)?.0.to.as_ref());
    (header != RUNTIME_HEADER || unit.language != Kind::Cuda)
        && replacements.any(|headers| headers.iter().any(|it| it == header))
}

/// In ROCm 5 `threadIdx.x` is an empty object that converts to a number, so it needs a cast where
/// nothing asks for that conversion.
fn cast_index(cx: &mut Context, at: usize) {
    let syntax = cx.syntax;
    let is_index = is_builtin(syntax.word(at)) && syntax.is(at + 1, ".") && !syntax.is_member(at);
    if !is_index || cx.is_local(at) {
        return;
    }
    let is_printed = || {
        let callee = syntax.enclosing(at).map(|open| syntax.word(open - 1));
        let prints = |name: &str| {
            let mut bodies = cx.view.macros(name);
            name == "printf" || bodies.any(|it| it.syntax.mentions(it.body(), &["printf"]))
        };
        matches!(syntax.word(at + 3), "," | ")") && callee.is_some_and(prints)
    };
    let needs_cast = match syntax.word(at - 1) {
        "," => is_printed(),
        "=" => syntax.is(at + 3, ";") && syntax.mentions(at.saturating_sub(4)..at - 2, &["auto"]),
        "?" => syntax.is(at + 3, ":") && is_builtin(syntax.word(at + 4)),
        _ => false,
    };
    if needs_cast {
        cx.before(at, "unsigned(");
        cx.after(at + 2, ")");
    }
}
