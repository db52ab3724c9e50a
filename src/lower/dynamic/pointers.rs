//! Pointers to device functions. They keep their types and hold numbers, by which a call chooses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::editor::Editor;
use super::direct::Direct;
use super::lists::{Entry, List, Lists};
use super::{classes, device_calls, finding};
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{CallRef, FnRef, Kind, Model, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

const HELP: &str = "Pass a lambda or a function object, make the function a template argument, or `switch` on a tag.";

#[derive(Default)]
pub struct Pointers {
    /// What goes around each name of a function, and around each callee.
    wraps: FxHashMap<Ref<ExprId>, (&'static str, &'static str)>,
}

pub fn plan(
    model: &Model,
    direct: &Direct,
    lists: &mut Lists,
    findings: &mut Vec<Finding>,
) -> Pointers {
    let (mut wraps, mut named) = (FxHashMap::default(), FxHashMap::default());
    let mut report = |file, at, message: &str| {
        findings.push(finding(
            model,
            file,
            at,
            Code::FunctionPointer,
            message,
            HELP,
        ));
    };
    let given = given_to_libraries(model);
    for &id in model.addresses() {
        let (call, caller) = (model.call(id), model.caller(id));
        let Some(expr) = call.expr.map(|it| id.with(it)) else {
            continue;
        };
        if caller.is_some_and(|it| !model.runs_on_device(it)) || direct.given.contains(&expr) {
            continue;
        }
        let is_stored = model.initialised_by(id).is_some_and(|it| !it.is_private());
        let wrap = match entries(model, id) {
            // A library is given something that it can call, and the compiler can follow.
            _ if given.contains(&expr) => ("[](auto&&... x) { return ", "(decltype(x)(x)...); }"),
            Ok(entries) => {
                named.insert(id, entries);
                let is_numbered =
                    is_stored && caller.is_none_or(|it| model.qualifiers(it).is_device_only());
                match (is_numbered, model.is_one_function(call)) {
                    (true, true) => ("cuport::device_function<", ">()"),
                    (true, false) => ("cuport::device_function<CUPORT_OVERLOADS(", ")>()"),
                    (false, true) => ("cuport::function<", ">()"),
                    (false, false) => ("cuport::function<CUPORT_OVERLOADS(", ")>()"),
                }
            }
            Err(problem) => {
                report(id.file(), call.span.start, problem);
                continue;
            }
        };
        wraps.insert(expr, wrap);
    }
    for id in device_calls(model) {
        let Some(is_sure) = model.is_through_pointer(id) else {
            continue;
        };
        let (call, file) = (model.call(id), id.file());
        let addresses = model.addresses_for(id);
        let entries: Vec<Entry> = addresses
            .iter()
            .filter_map(|it| named.get(it))
            .flatten()
            .cloned()
            .collect();
        match call.expr.map(|it| &model[id.with(it)].kind) {
            _ if !entries.is_empty() && model.needs_table(file, call) => {
                report(
                    file,
                    call.span.start,
                    "this may be a pointer to a function, or an object with a virtual `operator()`",
                );
            }
            Some(&ExprKind::Call(callee, _)) if !entries.is_empty() => {
                wraps.insert(id.with(callee), ("cuport::indirect(", ")"));
                lists.add(List::Functions, model.site(file, call.span.start), entries);
            }
            Some(&ExprKind::Call(callee, _)) if direct.is_called(model, id.with(callee)) => {}
            _ if is_sure && addresses.is_empty() => {
                let message = "the project takes the address of no device function that this call could reach";
                report(file, call.span.start, message);
            }
            _ => {}
        }
    }
    let unlisted = unlisted_values(model).into_iter();
    for value in unlisted.filter(|it| !direct.given.contains(it)) {
        report(
            value.file(),
            model[value].span.start,
            "this lambda, or function of a library, becomes a pointer",
        );
    }
    Pointers { wraps }
}

/// The arguments that device code passes to the algorithms of libraries.
fn given_to_libraries(model: &Model) -> FxHashSet<Ref<ExprId>> {
    let calls = device_calls(model).filter(|&id| {
        let call = model.call(id);
        !model.addresses().is_empty()
            && call.callees.is_outside
            && !call.callees.is_guess
            && !matches!(
                call.name,
                "forward" | "move" | "exchange" | "printf" | "make_pair" | "make_tuple"
            )
    });
    calls
        .flat_map(|id| model.call(id).arguments.iter().map(move |&it| id.with(it)))
        .collect()
}

/// How the end of a source names the function of a mention.
fn entries(model: &Model, id: CallRef) -> Result<Vec<Entry>, &'static str> {
    const UNNAMED: &str = "this function cannot be named at the end of a source";
    let call = model.call(id);
    let is_one = model.is_one_function(call);
    let Some(&function) = (call.found.first()).filter(|_| is_one || has_known_taker(model, id))
    else {
        return Err("this name stands for more than one function");
    };
    let identity = model.identity(function);
    if identity.is_member && !model.says(function, Says::STATIC) {
        return Err("SYCL kernels cannot call a method through a pointer");
    }
    let is_in_template =
        |it: Ref<ClassId>| model.tree(it.file()).template_of(model[it].scope).is_some();
    let scope = identity
        .home
        .filter(|_| !model.owners(function).any(is_in_template));
    let name = match scope
        .and_then(|it| model.qualified_name(it))
        .ok_or(UNNAMED)?
        .as_str()
    {
        "" => format!("::{}", call.name),
        scope => format!("{scope}::{}", call.name),
    };
    let all = call.found.iter().flat_map(|&it| model.definitions(it));
    let homes = all
        .flat_map(|it| model.declarations(it))
        .map(|it| it.file());
    let entry = Entry {
        name,
        homes: vec![homes.collect()],
    };
    let instances = classes::with_arguments(model, id.file(), entry.clone(), &call.explicit, 0);
    match instances.filter(|_| is_one) {
        Some(instances) => Ok(instances),
        None if call.found.iter().all(|&it| is_told_by_type(model, it)) => Ok(vec![Entry {
            name: format!("CUPORT_OVERLOADS({})", entry.name),
            ..entry
        }]),
        None => Err(UNNAMED),
    }
}

/// Whether a function's type names each of its template parameters.
fn is_told_by_type(model: &Model, function: FnRef) -> bool {
    let (words, list) = (model.words(function.file()), model[function].list);
    let parameters = model.template(function).map_or(&[][..], |it| it.1);
    parameters.iter().all(|it| {
        let is_named = |name: At| list.range().any(|at| words.is(at, words.text(name)));
        it.is_type && it.name.is_some_and(is_named)
    })
}

/// Whether no template has to deduce the type of the pointer that a mention becomes.
fn has_known_taker(model: &Model, mention: CallRef) -> bool {
    let span = model.call(mention).span;
    let is_mention = |&it: &ExprId| {
        let argument = model[mention.with(it)].span;
        argument.end == span.end && argument.start + 1 >= span.start
    };
    let calls = model.calls_in(mention.file()).map(|it| model.call(it));
    calls
        .filter(|it| it.arguments.iter().any(is_mention))
        .all(|call| {
            let mut templates =
                (call.callees.functions.iter()).filter_map(|&it| model.template(it));
            templates.all(|it| it.1.len() <= call.explicit.len())
        })
}

/// The lambdas and the libraries' functions in device code that are given to a variable or a
/// parameter of a pointer's type.
fn unlisted_values(model: &Model) -> Vec<Ref<ExprId>> {
    let of_file = |file: usize| {
        let (tree, mut found) = (model.tree(file), Vec::new());
        let mut add = |value: ExprId, is_pointer: &dyn Fn() -> bool| {
            let values = match &tree[value].kind {
                ExprKind::List(all) => all.to_vec(),
                &ExprKind::Conditional(_, yes, no) => vec![yes, no],
                &(ExprKind::Unary("&", inner) | ExprKind::Paren(inner)) => vec![inner],
                _ => vec![value],
            };
            let is_lambda = |it: &Ref<ExprId>| match &model.type_of(*it).kind {
                Kind::Functions(all) => all.iter().any(|&it| {
                    model[it].name.is_none() && model.qualifiers(it).any(Qualifiers::DEVICE)
                }),
                Kind::Unknown if matches!(model[*it].kind, ExprKind::Name) => {
                    let name = model.words(file).last_name(model[*it].span);
                    model.inputs.rules.names.contains_key(name) && !model.declares(name)
                }
                _ => false,
            };
            let lambdas = values
                .into_iter()
                .map(|it| Ref::new(file, it))
                .filter(is_lambda);
            found.extend(lambdas.filter(|&it| model.is_device_code(it) && is_pointer()));
        };
        for (index, variable) in tree.variables.iter().enumerate() {
            let id = Ref::new(file, VariableId::new(index));
            variable
                .value
                .into_iter()
                .for_each(|it| add(it, &|| model.holds_function(id)));
        }
        for expr in model.expressions_in(file) {
            match model[expr].kind {
                ExprKind::Unary("+", value) => add(value, &|| true),
                ExprKind::Assign("=", _, value) | ExprKind::Cast(_, value) => {
                    add(value, &|| model.type_of(expr).kind == Kind::Pointer);
                }
                _ => {}
            }
        }
        for call in model.calls_in(file).map(|it| model.call(it)) {
            for (position, &value) in call.arguments.iter().enumerate() {
                let parameter =
                    |it: &Ref<FunctionId>| Some(it.with(*model[*it].parameters.get(position)?));
                add(value, &|| {
                    call.callees
                        .functions
                        .iter()
                        .filter_map(parameter)
                        .any(|it| model.holds_function(it))
                });
            }
        }
        found
    };
    model.each_file(of_file).concat()
}

impl Pointers {
    pub fn rewrite(&self, editor: &mut Editor, expr: Ref<ExprId>) -> Option<()> {
        let Some(&(opening, closing)) = self.wraps.get(&expr) else {
            return Some(());
        };
        let (file, span) = (expr.file(), editor.model[expr].span);
        if opening.starts_with("cuport") {
            editor.need(file, span.start, "cuport/function_pointer.hpp");
        }
        match closing {
            ")" => editor.wrap(file, span, opening, closing),
            // A name may end a declaration that is rewritten as a whole, and must stay inside it.
            _ => {
                let name = editor.keep(file, span, span)?;
                editor.rebuild(file, span, vec![opening.into(), name, closing.into()])
            }
        }
    }
}
