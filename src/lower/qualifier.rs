//! CUDA's function qualifiers and attributes.

use super::context::Context;
use crate::diagnostic::Code;
use crate::syntax::Qualifiers;

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    cx.each_open(|cx, at| match syntax.word(at) {
        "__forceinline__" if !is_inline(cx, at) => cx.replace(at..at + 1, "inline"),
        "__noinline__" if !syntax.is(at - 1, "(") => {
            cx.replace(at..at + 1, "__attribute__((noinline))")
        }
        "__align__" | "__builtin_align__" if syntax.closer(at + 1).is_some() => {
            if matches!(syntax.word(at - 1), "struct" | "class" | "union")
                && !cx.view.truth(at).in_c
            {
                cx.replace(at..at + 1, "alignas");
            } else {
                cx.replace(at..at + 1, "__attribute__((aligned");
                cx.after(syntax.skip(at + 1) - 1, "))");
            }
        }
        "__cluster_dims__" => {
            let help = "Exchange data between blocks through global memory, or merge the blocks.";
            cx.report(
                Code::NoEquivalent,
                at..at + 1,
                "SYCL has no thread block clusters",
                help,
            );
        }
        _ => {
            let mut end = at;
            while let Some(next) =
                dropped_end(cx, end).filter(|_| end == at || syntax.blanks_before(end).is_some())
            {
                end = next;
            }
            if end > at {
                cx.remove(at..end);
            }
        }
    });
}

/// The end of a qualifier at `at` that SYCL needs nothing for.
fn dropped_end(cx: &Context, at: usize) -> Option<usize> {
    let end = match cx.syntax.word(at) {
        "__launch_bounds__" | "__maxnreg__" => cx.syntax.closer(at + 1)? + 1,
        "__grid_constant__" | "__device_builtin__" => at + 1,
        "__forceinline__" if is_inline(cx, at) => at + 1,
        "__restrict__" | "__restrict" if is_before_pointer(cx, at) => at + 1,
        word if !Qualifiers::of(word).is_empty() => at + 1,
        _ => return None,
    };
    (at..end).all(|at| cx.is_open(at)).then_some(end)
}

/// Whether a qualifier stands with what a pointer points to, as in `float __restrict__* p`. nvcc lets that pass.
fn is_before_pointer(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let before = (0..at).rfind(|&it| !matches!(syntax.word(it), "const" | "volatile"));
    let after = (at + 1..).find(|&it| !syntax.is_word(it) && !syntax.is(it, "::"));
    before.is_some_and(|it| !syntax.is(it, "*")) && after.is_some_and(|it| syntax.is(it, "*"))
}

/// Whether the declaration around a token says `inline` in another way.
fn is_inline(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_specifier =
        |other: &usize| syntax.is_word(*other) && syntax.branch_of(*other) == syntax.branch_of(at);
    let mut neighbours = (1..at)
        .rev()
        .take_while(is_specifier)
        .chain((at + 1..).take_while(is_specifier));
    neighbours.any(|at| matches!(syntax.word(at), "inline" | "__inline__" | "__inline"))
}
