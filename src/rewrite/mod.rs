//! Turns one indexed file into edits and diagnostics.
//!
//! Each rewrite closes the tokens that it has dealt with, so the order below is from the most
//! particular to the most general, and what reaches the end is reported.

mod audit;
mod barrier;
mod builtin;
mod call;
pub mod comment;
mod context;
mod declaration;
mod dialect;
mod directive;
mod divergence;
mod forbidden;
mod hardware;
pub mod header;
mod hip;
mod host_copy;
mod hover;
mod inactive;
mod kernel;
mod kernel_value;
mod launch;
mod macros;
mod manual;
mod meaning;
mod name;
mod owner;
mod ptx;
mod qualifier;
mod recursion;
mod reuse;
mod shared;
mod shift;
mod texture;
pub mod todo;
mod tracer;
mod variable;
mod waits;

use std::path::PathBuf;

use context::Context;
pub use context::Rewritten;
pub use hover::name_at;

use crate::diagnostic::{Code, Diagnostic};
use crate::index::View;
use crate::source::{Kind, Target};
use crate::syntax::MAX_NESTING;

/// Rewrites the file of a view. `renamed` has the new path of each of the project's files.
pub fn file(view: &View, renamed: &[PathBuf]) -> Rewritten {
    let mut cx = Context::new(view);
    if let Some(too_deep) = &view.facts.too_deep {
        let message = format!("brackets and `#if` nest more than {MAX_NESTING} deep here");
        cx.out.diagnostics.push(Diagnostic::new(
            Code::TooDeep,
            too_deep.0.clone(),
            message,
            "Split the expression, or port this file by hand.",
        ));
        return cx.out;
    }
    directive::follow_renames(&mut cx, renamed);
    if view.units().any(|unit| unit.uses_cuda) {
        match cx.rules.target {
            Target::Sycl => to_sycl(&mut cx),
            Target::Hip => hip::rewrite(&mut cx),
        }
    }
    if cx.rules.target == Target::Sycl
        && view.index.uses_cuda
        && view.units().any(|unit| unit.language != Kind::C)
    {
        dialect::rewrite(&mut cx);
    }
    cx.out
        .diagnostics
        .sort_by_key(|diagnostic| diagnostic.range.start);
    cx.out
}

fn to_sycl(cx: &mut Context) {
    directive::rewrite_includes(cx);
    directive::rewrite_macros(cx);
    let expansions = macros::expansions(cx);
    macros::rewrite(cx, &expansions);
    forbidden::check(cx);
    reuse::rewrite(cx);
    barrier::rewrite(cx);
    ptx::rewrite(cx);
    launch::rewrite(cx, &expansions);
    kernel_value::rewrite(cx);
    host_copy::rewrite(cx);
    hardware::rewrite(cx);
    shift::rewrite(cx);
    variable::rewrite_declarations(cx);
    variable::rewrite_uses(cx);
    texture::rewrite_types(cx);
    qualifier::rewrite(cx);
    builtin::rewrite(cx);
    name::rewrite(cx);
    manual::keep_errors_to_calls(cx);
    audit::check(cx);
}
