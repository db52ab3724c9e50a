//! A pointer parameter that is only called or passed on becomes a template parameter, where it is
//! given something that no list can hold: overloads, a library's function or a lambda.

use std::collections::{BTreeMap, BTreeSet};

use super::super::editor::Editor;
use super::super::spell::Speller;
use crate::sema::{FnRef, Form, Kind, Model, Ref};
use crate::syntax::ast::*;

const HEADER: &str = "cuport/function_parameter.hpp";

type Parameter = Ref<VariableId>;

/// An argument, with the pointer parameters that it may be for.
type Site = (Ref<ExprId>, Vec<Parameter>);

#[derive(Default)]
pub struct Direct {
    /// The functions and lambdas that are given to such parameters.
    pub given: BTreeSet<Ref<ExprId>>,
    /// The names of such parameters where they are called, with the pointer's type.
    called: BTreeMap<Ref<ExprId>, String>,
}

pub fn plan(editor: &mut Editor) -> Direct {
    let model = editor.model;
    let sites: Vec<Site> = model.each_file(|file| sites(model, file)).concat();
    let is_template =
        |it: &Parameter| owner(model, *it).is_some_and(|it| model.template(it).is_some());
    let is_seed = |it: &&Site| match given(model, it.0).filter(|_| model.is_device_code(it.0)) {
        Some(Given::Unlisted) => true,
        Some(Given::Overloads) => it.1.iter().any(is_template),
        Some(Given::Function) | None => false,
    };
    let mut direct = Direct::default();
    let mut changed = BTreeMap::new();
    for (_, seed) in sites.iter().filter(is_seed) {
        let is_new = seed.iter().any(|it| !changed.contains_key(it));
        if let Some(all) = is_new.then(|| reach(model, &sites, seed)).flatten() {
            changed.extend(all);
        }
    }
    let mut heads: BTreeMap<FnRef, Vec<String>> = BTreeMap::new();
    for (&parameter, (pointer, calls)) in &changed {
        let file = parameter.file();
        let name = model[parameter]
            .name
            .map_or("unused", |_| model.name_of(parameter));
        let head = format!("cuport::function_value {name}_type = std::decay_t<{pointer}>");
        let own = model[parameter].name.map(|_| format!(" {name}"));
        let text = format!("{name}_type{}", own.unwrap_or_default());
        editor.replace(file, model[parameter].span, &text);
        editor.need(file, model[parameter].span.start, HEADER);
        if let Some(function) = owner(model, parameter) {
            heads.entry(function).or_default().push(head);
        }
        (direct.called).extend(calls.iter().map(|&it| (it, pointer.clone())));
    }
    for (function, parts) in heads {
        let (file, list) = (function.file(), parts.join(", "));
        match head_end(model, function) {
            Some(at) => editor.open(file, at, &format!(", {list}")),
            None => editor.open(
                file,
                model[function].span.start,
                &format!("template <{list}> "),
            ),
        }
    }
    let takes = |it: &&Site| it.1.iter().all(|it| changed.contains_key(it));
    let values = sites.iter().filter(takes).map(|it| it.0);
    direct.given = values.filter(|&it| given(model, it).is_some()).collect();
    direct
}

fn sites(model: &Model, file: usize) -> Vec<Site> {
    let mut found = Vec::new();
    for call in model.calls_in(file).map(|it| model.call(it)) {
        for (position, &argument) in call.arguments.iter().enumerate() {
            let value = Ref::new(file, argument);
            let is_function = matches!(
                model.type_of(value).kind,
                Kind::Functions(_) | Kind::Pointer | Kind::Unknown
            ) || model
                .variable_of(value)
                .is_some_and(|it| model.holds_function(it));
            let is_simple = matches!(
                model[value].kind,
                ExprKind::Name | ExprKind::Local(_) | ExprKind::Lambda(_)
            );
            if !is_function || !is_simple || call.form == Form::Operator {
                continue;
            }
            let parameter = |it: &FnRef| Some(it.with(*model[*it].parameters.get(position)?));
            let all = call.callees.functions.iter().filter_map(parameter);
            let all = Vec::from_iter(all.filter(|&it| model.holds_function(it)));
            found.extend((!all.is_empty()).then_some((value, all)));
        }
    }
    found
}

enum Given {
    Function,
    /// A list can hold them, but a template cannot deduce their type from it.
    Overloads,
    /// A lambda, or a library's function.
    Unlisted,
}

/// What kind of function a value names, if it names one.
fn given(model: &Model, value: Ref<ExprId>) -> Option<Given> {
    match (&model[value].kind, &model.type_of(value).kind) {
        (ExprKind::Lambda(_), _) => Some(Given::Unlisted),
        (ExprKind::Name, _) if model.variable_of(value).is_some() => None,
        (ExprKind::Name, Kind::Functions(_) | Kind::Unknown) => {
            Some(match model.address_at(value) {
                Some(mention) if model.is_one_function(mention) => Given::Function,
                Some(_) => Given::Overloads,
                None => Given::Unlisted,
            })
        }
        _ => None,
    }
}

/// Each parameter's type, and the places that call it.
type Changes = BTreeMap<Parameter, (String, Vec<Ref<ExprId>>)>;

/// Some parameters, with all that they are passed to. None if one of them has to stay a pointer.
fn reach(model: &Model, sites: &[Site], seed: &[Parameter]) -> Option<Changes> {
    let (mut pending, mut found) = (seed.to_vec(), Changes::new());
    while let Some(parameter) = pending.pop() {
        if found.contains_key(&parameter) {
            continue;
        }
        let (file, tree) = (parameter.file(), model.tree(parameter.file()));
        let function = owner(model, parameter)?;
        let inside = || model.expressions_within(file, model[function].span);
        let callee = |mut it: ExprId| {
            while let ExprKind::Paren(inner) | ExprKind::Unary("*", inner) = tree[it].kind {
                it = inner;
            }
            it
        };
        let callees = inside().filter_map(|it| match tree[it].kind {
            ExprKind::Call(called, _) => Some(callee(called)),
            _ => None,
        });
        let (callees, mut calls) = (BTreeSet::from_iter(callees), Vec::new());
        for name in inside().map(|it| Ref::new(file, it)) {
            match model[name].kind {
                ExprKind::Local(it) if it == parameter.id && callees.contains(&name.id) => {
                    calls.push(name)
                }
                ExprKind::Local(it) if it == parameter.id => {
                    pending.extend(&sites.iter().find(|site| site.0 == name)?.1)
                }
                _ => {}
            }
        }
        let pointer = pointer_type(model, function, parameter)?;
        found.insert(parameter, (pointer, calls));
    }
    Some(found)
}

fn owner(model: &Model, parameter: Parameter) -> Option<FnRef> {
    let function = model.tree(parameter.file())[model[parameter].scope].function;
    function.map(|it| parameter.with(it))
}

/// The `>` of a function's own template head.
fn head_end(model: &Model, function: FnRef) -> Option<At> {
    let (words, start) = (model.words(function.file()), model[function].span.start);
    model.template(function)?;
    match words.is(start, "template") {
        true => Some(words.angle_end(start + 1)? - 1),
        false => Some(start - 1),
    }
}

/// A parameter's type, if its function can take a template parameter in the place of that.
fn pointer_type(model: &Model, function: FnRef, parameter: Parameter) -> Option<String> {
    let (file, words) = (function.file(), model.words(function.file()));
    let span = model[parameter].span;
    let name = model[parameter]
        .name
        .unwrap_or(Span::new(span.end, span.end));
    let own = model.template(function).map(|it| it.1);
    let is_deduced_elsewhere = |it: &TemplateParameter| {
        let is_named = |at: &At| it.name.is_some_and(|own| words.is(*at, words.text(own)));
        let mut others = model[function].list.range().filter(|&at| !span.holds(at));
        !it.is_pack && (!span.range().any(|at| is_named(&at)) || others.any(|at| is_named(&at)))
    };
    // A pointer made one template more special than another, which a constraint may not.
    let is_rival = |it: FnRef| {
        it != function
            && model.identity(it).name == model.identity(function).name
            && model[it].parameters.len() == model[function].parameters.len()
            && model.template(it).is_some()
    };
    let is_free = model[function].name.is_some()
        && model[function].body.is_some()
        && model[parameter].value.is_none()
        && model.declarations(function).count() == 1
        && (own.is_none() || !model.functions_in(file).any(is_rival))
        && !model.is_kernel(function)
        && !model.is_virtual(function)
        && model.tokens(file, span).is_some()
        && own.is_none_or(|all| !all.is_empty() && all.iter().all(is_deduced_elsewhere));
    let speller = Speller {
        model,
        scope: function.with(model[function].scope),
        elsewhere: None,
    };
    let before = speller.words(Span::new(span.start, name.start))?;
    let after = speller.words(Span::new(name.end, span.end))?;
    is_free.then(|| before + &after)
}

impl Direct {
    /// Whether a callee is such a parameter.
    pub fn is_called(&self, model: &Model, callee: Ref<ExprId>) -> bool {
        let mut inner = model.tree(callee.file()).subexpressions(callee.id);
        inner.any(|it| self.called.contains_key(&callee.with(it)))
    }

    pub fn rewrite(&self, editor: &mut Editor, expr: Ref<ExprId>) -> Option<()> {
        let (model, file) = (editor.model, expr.file());
        let opening = match self.called.get(&expr) {
            Some(pointer) => format!("cuport::as<{pointer}>("),
            None if self.given.contains(&expr) && matches!(model[expr].kind, ExprKind::Name) => {
                editor.call(file, model[expr].span.last());
                "CUPORT_NAMED(".to_owned()
            }
            None => return Some(()),
        };
        editor.need(file, model[expr].span.start, HEADER);
        editor.wrap(file, model[expr].span, &opening, ")")
    }
}
