//! Uses of shared memory that count on how NVIDIA's hardware works.

use super::context::Context;
use super::shared::shared_declaration;
use crate::syntax::Syntax;

pub fn rewrite(cx: &mut Context) {
    keep_warps_in_step(cx);
    keep_reordering_in_step(cx);
    sign_backward_indices(cx);
}

/// Threads that talk through `volatile` memory, or across a block's fence, count on their warp
/// running in step, which other devices do only in programs that include the header for warps.
fn keep_warps_in_step(cx: &mut Context) {
    let syntax = cx.syntax;
    let tokens = 0..syntax.token_count();
    let mut qualifiers = tokens
        .clone()
        .filter(|&at| match syntax.word(at) {
            "volatile" => !matches!(syntax.word(at + 1), "(" | "goto"),
            word => word == "__threadfence_block",
        })
        .peekable();
    let has_shared = qualifiers.peek().is_some() && syntax.mentions(tokens, &["__shared__"]);
    for at in qualifiers {
        if cx.runs_on_device(at) || (has_shared && syntax.body_around(at).is_none()) {
            cx.need(at, "cuport/warp.hpp");
        }
    }
}

/// `s[to[i]] = s[i]` reorders a shared array in place, if the whole warp reads before it writes.
fn keep_reordering_in_step(cx: &mut Context) {
    each_subscripted(cx, |cx, target| {
        let syntax = cx.syntax;
        let source = syntax.skip(target + 1) + 1;
        let is_copy = syntax.is(source - 1, "=")
            && syntax.is(source, syntax.word(target))
            && syntax.is(source + 1, "[")
            && syntax.is(syntax.skip(source + 1), ";");
        let is_indirect = |name: usize| syntax.mentions(name + 2..syntax.skip(name + 1), &["["]);
        if is_copy
            && (is_indirect(target) || is_indirect(source))
            && shared_declaration(syntax, target).is_some()
        {
            cx.before(source, "cuport::read_in_step(");
            cx.after(syntax.skip(source + 1) - 1, ")");
            cx.need(source, "cuport/warp.hpp");
        }
    });
}

/// NVIDIA's shared addresses have 32 bits, so an unsigned index that wraps goes backwards from a
/// pointer into a shared array. Elsewhere it must be signed to do so.
fn sign_backward_indices(cx: &mut Context) {
    each_subscripted(cx, |cx, pointer| {
        let syntax = cx.syntax;
        let index = pointer + 2..syntax.skip(pointer + 1) - 1;
        let goes_back = |at: usize| matches!(syntax.word(at), "-" | "~");
        let is_unsigned = |at: usize| {
            let is_type = |at: usize| matches!(syntax.word(at), "unsigned" | "uint" | "uint32_t");
            matches!(syntax.word(at), "threadIdx" | "blockDim")
                || (syntax.lookup(at).next()).is_some_and(|it| it.specifier.clone().any(is_type))
        };
        if syntax.outermost(index.clone()).any(goes_back)
            && is_inside_shared(syntax, pointer, 3)
            && syntax.outermost(index.clone()).any(is_unsigned)
        {
            cx.before(index.start, "int(");
            cx.after(index.end - 1, ")");
        }
    });
}

/// Whether a local pointer starts at an offset from a shared array, through `depth` such pointers.
fn is_inside_shared(syntax: &Syntax, pointer: usize, depth: usize) -> bool {
    let declared = syntax.lookup(pointer).next();
    let Some(name) = declared
        .map(|it| it.name)
        .filter(|&it| it != pointer && syntax.is(it + 1, "="))
    else {
        return false;
    };
    let mut value = syntax.rest_of_expression(name + 2);
    let is_source = |at: usize| {
        syntax.is_name(at)
            && (shared_declaration(syntax, at).is_some() || is_inside_shared(syntax, at, depth - 1))
    };
    depth > 0 && syntax.mentions(value.clone(), &["+", "&"]) && value.any(is_source)
}

/// Visits each variable that a `[` follows.
fn each_subscripted(cx: &mut Context, rewrite: impl Fn(&mut Context, usize)) {
    cx.each_open(|cx, at| {
        if cx.syntax.is(at + 1, "[") && cx.syntax.is_name(at) && !cx.syntax.is_member(at) {
            rewrite(cx, at);
        }
    });
}
