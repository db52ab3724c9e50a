//! CUDA that HIP cannot compile, or runs differently.

use crate::diagnostic::Code;
use crate::index::language::opens_launch;
use crate::rewrite::context::Context;
use crate::syntax::{Syntax, TokenKind};

pub fn check(cx: &mut Context) {
    cx.each_open(|cx, at| {
        let (syntax, word) = (cx.syntax, cx.syntax.word(at));
        let (code, message, help) = match word {
            "asm" | "__asm__" | "__asm" if is_ptx(cx, at) => (
                Code::NvidiaAssembly,
                "inline PTX does not assemble for AMD GPUs".to_owned(),
                "Write it in C++, or with an intrinsic.",
            ),
            "while" if spins_on_lock(syntax, at) => (
                Code::WavefrontLock,
                "this loop may never end if two threads of a block want the lock".to_owned(),
                "Do the guarded work, and release the lock, inside the loop.",
            ),
            "+" | "-" | "+=" | "-=" if is_device_address(cx, at - 1) => (
                Code::NoEquivalent,
                "`hipDeviceptr_t` is `void*`, which has no arithmetic".to_owned(),
                "Cast it to `char*` first.",
            ),
            _ if (opens_launch(syntax, at) || is_runtime_call(cx, at))
                && is_device_only(cx, at) =>
            {
                (
                    Code::NoEquivalent,
                    "HIP kernels cannot launch kernels or call the runtime".to_owned(),
                    "Do this from the host.",
                )
            }
            _ => return,
        };
        cx.report(code, at..at + 1, message, help);
    });
}

/// An empty statement, which only orders the compiler's work, is valid for every target.
fn is_ptx(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let Some(open) = (at + 1..at + 4).find(|&next| syntax.is(next, "(")) else {
        return false;
    };
    let is_empty = syntax.is(open + 1, "\"\"") && syntax.kind(open + 2) != TokenKind::Text;
    !is_empty
        && (cx.in_device_function(at) || syntax.define_of(at).is_some())
        && cx.runs_on_device(at)
}

/// `while (atomicCAS(lock, 0, 1) != 0);`
fn spins_on_lock(syntax: &Syntax, at: usize) -> bool {
    let end = syntax.skip(at + 1);
    let is_idle = match syntax.word(end) {
        ";" => !syntax.is(at - 1, "}") || syntax.is(at - 2, "{") || !follows_do(syntax, at),
        "{" => syntax.is(end + 1, "}"),
        _ => false,
    };
    is_idle && syntax.mentions(at + 1..end, &["atomicCAS", "atomicExch"])
}

fn follows_do(syntax: &Syntax, at: usize) -> bool {
    syntax
        .opener(at - 1)
        .is_some_and(|open| syntax.is(open - 1, "do"))
}

fn is_device_address(cx: &Context, at: usize) -> bool {
    let syntax = cx.syntax;
    let is_cast = || {
        syntax.is(at - 1, ")")
            && syntax
                .opener(at - 1)
                .is_some_and(|open| !syntax.is_word(open - 1))
    };
    cx.view.facts.mentions("CUdeviceptr")
        && syntax.is_name(at)
        && !is_cast()
        && !syntax.is_member(at)
        && cx.declaration(at).is_some_and(|it| {
            syntax.mentions(it.specifier.clone(), &["CUdeviceptr"])
                && !syntax.is(it.name - 1, "*")
                && !syntax.is(it.name + 1, "[")
        })
}

fn is_runtime_call(cx: &Context, at: usize) -> bool {
    let word = cx.syntax.word(at);
    word.starts_with("cuda")
        && cx.syntax.is(at + 1, "(")
        && cx.rules.active(word).is_some()
        && !cx.syntax.is_member(at)
        && !cx.is_local(at)
}

fn is_device_only(cx: &Context, at: usize) -> bool {
    let mut functions = cx.syntax.functions_around(at);
    functions.any(|index| cx.qualifiers[index].is_device_only())
}
