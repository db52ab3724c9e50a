//! Turns a project into edits and diagnostics, in two steps.
//!
//! `project` starts from the model, for the rewrites that depend on what code means. Then each file's
//! tokens are gone through, in every branch and macro body. Each rewrite there closes the tokens that
//! it has dealt with, so their order is from the most particular to the most general, and what
//! reaches the end is reported.

mod aggregate;
mod aligned;
mod arguments;
mod audit;
mod bound;
mod builtin;
mod c_complex;
mod call;
pub mod capture;
pub mod comment;
mod context;
mod declaration;
mod dependent;
mod dialect;
mod directive;
mod dynamic;
mod editor;
mod external;
mod hardware;
pub mod header;
mod hip;
mod host_copy;
mod hover;
mod import;
mod inactive;
mod incomplete;
mod item;
mod kernel_value;
mod lambda;
mod launch;
mod launch_argument;
mod macros;
mod manual;
mod meaning;
mod name;
mod needs;
mod negation;
mod one_pass;
mod owner;
mod project;
mod ptx;
mod qualifier;
mod shared;
mod shield;
mod shift;
mod spell;
mod stand_in;
mod texture;
pub mod todo;
mod torch;
mod typed;
mod unaliased;
mod variable;
mod variable_use;
mod whole;

use std::path::PathBuf;

use context::Context;
pub use context::Rewritten;
pub use editor::Planned;
pub use hover::name_at;
pub use project::plan;

use crate::diagnostic::{Code, Diagnostic};
use crate::edit::Edit;
use crate::sema::{Model, View};
use crate::source::{Kind, Target};
use crate::syntax::MAX_NESTING;

/// Rewrites the file of a view. `renamed` has the new path of each of the project's files.
pub fn file(model: &Model, view: &View, planned: &Planned, renamed: &[PathBuf]) -> Rewritten {
    let mut cx = Context::new(model, view, planned);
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
        cx.start_from_plan();
        match cx.rules.target {
            Target::Sycl => to_sycl(&mut cx),
            Target::Hip => hip::rewrite(&mut cx),
        }
    }
    if cx.rules.target == Target::Sycl
        && view.index.uses_cuda
        && view.units().any(|unit| unit.language != Kind::C)
    {
        torch::rewrite(&mut cx);
        dialect::rewrite(&mut cx);
    }
    close_planned(&mut cx.out.edits, planned);
    cx.out
        .diagnostics
        .sort_by_key(|diagnostic| diagnostic.range.start);
    cx.out
}

/// Adds the planned edits that must follow the others at their offset.
fn close_planned(edits: &mut Vec<Edit>, planned: &Planned) {
    let openings: rustc_hash::FxHashSet<usize> =
        planned.opening.iter().map(|it| it.range.start).collect();
    // Where one statement ends as the next begins, the end comes first.
    let (first, last): (Vec<Edit>, Vec<Edit>) = planned
        .closing
        .iter()
        .cloned()
        .partition(|it| openings.contains(&it.range.start));
    edits.splice(0..0, first);
    edits.extend(last);
    let mut replacements: Vec<&Edit> = edits
        .iter()
        .filter(|it| !it.range.is_empty() && !planned.indents.is_empty())
        .collect();
    replacements.sort_by_key(|it| it.range.start);
    let is_kept = |indent: &&Edit| {
        let earlier =
            &replacements[..replacements.partition_point(|it| it.range.start < indent.range.start)];
        !earlier
            .iter()
            .rev()
            .take(64)
            .any(|it| it.drops(indent.range.start))
    };
    let indents: Vec<Edit> = planned.indents.iter().filter(is_kept).cloned().collect();
    edits.splice(0..0, indents);
}

fn to_sycl(cx: &mut Context) {
    directive::rewrite_includes(cx);
    directive::rewrite_macros(cx);
    macros::rewrite(cx);
    ptx::rewrite(cx);
    launch_argument::rewrite(cx);
    launch::rewrite(cx);
    variable::rewrite_declarations(cx);
    variable_use::rewrite(cx);
    texture::rewrite_types(cx);
    qualifier::rewrite(cx);
    builtin::rewrite(cx);
    name::rewrite(cx);
    import::rewrite(cx);
    item::declare(cx);
    manual::keep_errors_to_calls(cx);
    audit::check(cx);
}
