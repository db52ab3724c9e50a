//! The variable through which a function asks for its ids. It is a `sycl::nd_item` where that gives
//! CUDA's values as fast, and otherwise the support library's item, whose ids have 32 bits and
//! which knows the shape of a block that its launch has turned into one row.

use std::collections::BTreeSet;

use super::context::Context;
use super::editor::Planned;
use super::needs::Needs;
use crate::edit::Edit;
use crate::sema::language::opens_launch;
use crate::sema::{Callee, Effects, FnRef, Form, Model, Place};

const PLAIN: &str = "sycl::khr::this_nd_item<3>()";
const NARROW: &str = "cuport::this_item()";

/// What a use asks of the work-item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Query {
    Group,
    /// One id or range.
    Number,
    Whole,
}

/// A function's variable.
pub struct Item {
    name: &'static str,
    is_plain: bool,
}

/// Lists for each file the built-in variables that a `sycl::nd_item` can stand in for.
pub fn plan(model: &Model, files: &mut [Planned]) {
    let flattened: BTreeSet<FnRef> = (model.each_file(|file| flattened_from(model, file)))
        .into_iter()
        .flatten()
        .collect();
    let of_file = |file: usize| -> BTreeSet<usize> {
        let keeps_shape = |it: &FnRef| {
            let lanes = Effects::WARP | Effects::WIDE_TILE | Effects::UNKNOWN;
            model.is_kernel(*it)
                && !model.effects(*it).intersects(lanes)
                && !family(model, *it).any(|it| flattened.contains(&it))
        };
        let kernels = model.functions_in(file).filter(keeps_shape);
        let words = kernels.flat_map(|it| model.ids_of_any_width(it));
        let places = words.map(|at| (model.site(file, at), model.spelled(file, at)));
        // What a macro is given may be used in it in other ways too.
        places
            .filter(|(site, spelled)| site == spelled && site.file() == file)
            .map(|(site, _)| site.token())
            .collect()
    };
    for (planned, ids) in files.iter_mut().zip(model.each_file(of_file)) {
        planned.plain_ids = ids;
    }
}

/// The kernels that a file may launch with `cuport::warps`, itself or through a pointer.
fn flattened_from(model: &Model, file: usize) -> Vec<FnRef> {
    if !model.has_read(file) && model.inputs.facts[file].syntax.defines.is_empty() {
        return Vec::new();
    }
    let (syntax, truths) = (
        &model.inputs.facts[file].syntax,
        &model.index.links[file].truths,
    );
    let calls = model.calls_in(file).map(|it| model.call(it));
    let mentions = calls.filter(|it| it.form == Form::Mention);
    let mut kernels: Vec<FnRef> = mentions.flat_map(|it| &it.found).copied().collect();
    let mut is_any = false;
    let is_launch = |&at: &usize| opens_launch(syntax, at) && !truths[syntax.branch_of(at)].foreign;
    for at in (0..syntax.token_count()).filter(is_launch) {
        let launches = model
            .launches_at(Place::new(file, at))
            .filter_map(|it| Some((it, model.call_of(it)?)));
        let launches: Vec<_> = launches.collect();
        let is_whole = (syntax.operand_start(at)).is_some_and(|it| syntax.branch_covers(it, at));
        is_any |= launches.is_empty() || !is_whole;
        if Needs::of(model, launches.iter().map(|(it, call)| (it.file(), *call))).has_warps() {
            for (launch, call) in launches {
                is_any |=
                    call.callees.functions.is_empty() && model.launched(launch) != Callee::Pointer;
                kernels.extend(call.found.iter().chain(&call.callees.functions));
            }
        }
    }
    if is_any {
        let related = model.index.related(file).iter();
        kernels.extend(related.flat_map(|&it| model.functions_in(it)));
    }
    // A module's kernels are launched by their names.
    let lanes = Effects::WARP | Effects::WIDE_TILE | Effects::UNKNOWN;
    let defined = model
        .functions_in(file)
        .filter(|&it| model[it].body.is_some());
    kernels.extend(defined.filter(|&it| model.effects(it).intersects(lanes)));
    kernels.retain(|&it| model.is_kernel(it));
    kernels
        .into_iter()
        .flat_map(|it| family(model, it))
        .collect()
}

/// A kernel's definitions, and those of the template that it specialises.
fn family(model: &Model, kernel: FnRef) -> impl Iterator<Item = FnRef> {
    let own = model.definitions(kernel).into_iter();
    own.chain(model.definitions(model.primary(kernel)))
}

impl Context<'_> {
    /// An expression for the work-item at a token. A device function gets a variable for it.
    pub fn item(&mut self, token: usize, query: Query) -> &'static str {
        let syntax = self.syntax;
        let home = syntax
            .body_around(token)
            .filter(|_| self.in_device_function(token));
        let home = home.and_then(|index| Some((index, syntax.functions[index].body?)));
        let Some((index, open)) = home.filter(|&(_, open)| syntax.branch_covers(open, token))
        else {
            self.need(token, "cuport/kernel.hpp");
            return NARROW;
        };
        if !self.items.contains_key(&index) {
            let head = syntax.functions[index].head.clone();
            let names = ["item", "work_item", "this_item", "cuport_item"];
            let item = Item {
                name: self.unused_name(head.start..syntax.skip(open), &names),
                // SYCL's query throws on the host, and is no constant expression.
                is_plain: self.qualifiers[index].is_device_only()
                    && !syntax.mentions(head, &["constexpr"]),
            };
            self.items.insert(index, item);
        }
        let item = self.items.get_mut(&index).expect("it was just inserted");
        item.is_plain &= match query {
            Query::Group => true,
            Query::Number => self.planned.plain_ids.contains(&token),
            Query::Whole => false,
        };
        item.name
    }
}

/// Declares the variables that the file's rewrites have asked for.
pub fn declare(cx: &mut Context) {
    let (syntax, mut edits) = (cx.syntax, Vec::new());
    for (index, Item { name, is_plain }) in std::mem::take(&mut cx.items) {
        let Some(open) = syntax.functions[index].body else {
            continue;
        };
        let (value, header) = match is_plain {
            true => (PLAIN, "cuport/base.hpp"),
            false => (NARROW, "cuport/kernel.hpp"),
        };
        cx.need(open, header);
        let declaration = format!("auto {name} = {value};");
        let gap = &syntax.text[syntax.end(open)..syntax.start(open + 1)];
        edits.push(match gap.split_once('\n') {
            Some((rest, _)) if !rest.contains("/*") && !rest.contains('\\') => {
                let at = syntax.end(open) + rest.len() + 1;
                let indent = syntax.indent(syntax.start(open + 1));
                Edit::insert(
                    at,
                    format!("{indent}{declaration}{}", syntax.newline(at - 1)),
                )
            }
            _ => Edit::insert(syntax.end(open), format!(" {declaration}")),
        });
    }
    // They must precede whatever else is inserted at the start of a body.
    cx.out.edits.splice(0..0, edits);
}
