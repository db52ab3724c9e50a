//! What HIP needs beyond new names. Kernels, launches and qualifiers stay as they are.

mod overload;
mod vector;

use super::context::Context;
use super::editor::Editor;
use super::{directive, macros, name};
use crate::checks::Finding;
use crate::sema::{Inputs, Unit};
use crate::source::Kind;

pub const RUNTIME_HEADER: &str = "hip/hip_runtime.h";

pub fn plan(editor: &mut Editor, file: usize, findings: &mut Vec<Finding>) {
    for function in editor.model.functions_in(file) {
        overload::prefer_own(editor, function, findings);
    }
    vector::fill_initialisers(editor, file);
    vector::cast_indices(editor, file);
}

pub fn rewrite(cx: &mut Context) {
    if comes_first(cx, RUNTIME_HEADER) {
        cx.need(0, RUNTIME_HEADER);
    }
    directive::rewrite_includes(cx);
    directive::rewrite_macros(cx);
    macros::rewrite(cx);
    // nvcc still takes `register` in C++17.
    cx.each_open(|cx, at| {
        if cx.syntax.is(at, "register")
            && !cx.view.truth(at).in_c
            && !cx.syntax.mentions(at..at + 6, &["asm"])
        {
            cx.remove(at..at + 1);
        }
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
    let mut replacements =
        includes.filter_map(|it| inputs.rules.header(&it.path)?.0.rule.to.as_ref());
    (header != RUNTIME_HEADER || unit.language != Kind::Cuda)
        && replacements.any(|headers| headers.iter().any(|it| it == header))
}
