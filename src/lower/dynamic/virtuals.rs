//! Virtual calls. Each class notes itself in its objects, and a call chooses by that note.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::super::editor::Editor;
use super::lists::{Entry, List, Lists};
use super::{classes, device_calls, finding, heap};
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{CONSTRUCTOR, Call, ClassRef, DESTRUCTOR, FnRef, Form, Model, Ref};
use crate::syntax::ast::*;

const HELP: &str =
    "Give the objects a tag and `switch` on it, or make the class a template parameter.";

/// A virtual call, or a `delete` through a virtual destructor.
struct Site<'a> {
    file: usize,
    at: At,
    name: &'a str,
    classes: BTreeSet<ClassRef>,
}

/// Returns the calls to rewrite.
pub fn plan(
    editor: &mut Editor,
    lists: &mut Lists,
    findings: &mut Vec<Finding>,
) -> FxHashSet<Ref<ExprId>> {
    let (model, mut calls) = (editor.model, FxHashSet::default());
    if !model
        .functions()
        .any(|it| model[it].says.contains(Says::VIRTUAL))
    {
        return calls;
    }
    let mut sites = deletions(model);
    let mut report = |file, at, message: &str| {
        findings.push(finding(model, file, at, Code::VirtualCall, message, HELP));
    };
    for id in device_calls(model) {
        let (file, call) = (id.file(), model.call(id));
        let at = model.name_at(file, call);
        if model
            .caller(id)
            .is_some_and(|it| calls_through_helper(model, it, call))
        {
            report(
                file,
                at,
                "this method makes a virtual call on an object that is not whole",
            );
        }
        let ends = model.words(file).is(at, "~") && !call.is_qualified;
        if ends
            && model
                .classes_of(file, &call.receiver)
                .iter()
                .any(|&it| model.has_virtual_destructor(it))
        {
            calls.extend(call.expr.map(|it| id.with(it)));
        } else if model.needs_table(file, call) {
            calls.extend(call.expr.map(|it| id.with(it)));
            if own_class(model, file, call).is_some() {
                continue;
            }
        } else {
            continue;
        }
        let classes = model.receivers(file, call);
        if let Some(problem) = obstacle(model, call, &classes) {
            report(file, at, problem);
        }
        sites.push(Site {
            file,
            at,
            name: call.name,
            classes,
        });
    }
    let has_main = model.inputs.facts.iter().any(|it| it.mentions("main"));
    let mut prepared: BTreeMap<ClassRef, Result<Vec<Entry>, &str>> = BTreeMap::new();
    let mut published = BTreeSet::new();
    for Site {
        file,
        at,
        name,
        classes,
    } in sites
    {
        let is_shared = |it: &ClassRef| {
            model
                .index
                .units_of(it.file())
                .all(|unit| unit.file != it.file())
        };
        let is_whole = |it: &ClassRef| !is_abstract(model, *it);
        if !classes.iter().any(is_whole) || (!has_main && classes.iter().any(is_shared)) {
            report(
                file,
                at,
                "code outside the project may add to the classes that this call can reach",
            );
            continue;
        }
        for class in classes {
            let entries = prepared.entry(class).or_insert_with(|| {
                classes::mark(editor, class)?;
                classes::entries(model, class).ok_or("cannot be named at the end of a source")
            });
            let owners = model.ancestors(class).into_iter();
            let methods = owners.flat_map(|it| {
                model
                    .methods(it, name)
                    .into_iter()
                    .map(move |method| (it, method))
            });
            let is_public = methods
                .filter(|it| published.insert(*it))
                .all(|(owner, method)| classes::publish(editor, owner, method).is_some());
            match entries
                .clone()
                .and_then(|it| is_public.then_some(it).ok_or("hides the method"))
            {
                Ok(entries) => lists.add(List::Classes, model.site(file, at), entries),
                Err(problem) => {
                    let name = model
                        .words(class.file())
                        .last_name(model[class].name.unwrap_or_default());
                    report(
                        file,
                        at,
                        &format!("this call may reach the class `{name}`, which {problem}"),
                    );
                }
            }
        }
    }
    // Their constructors would refer to their tables too.
    let bases = prepared.keys().flat_map(|&it| model.ancestors(it));
    for base in BTreeSet::from_iter(bases) {
        if model.is_polymorphic(base) && !prepared.contains_key(&base) {
            _ = classes::mark(editor, base);
        }
    }
    calls
}

fn deletions<'a>(model: &Model<'a>) -> Vec<Site<'a>> {
    let site = |expr: Ref<ExprId>| {
        let (file, ExprKind::Delete(pointer)) = (expr.file(), &model[expr].kind) else {
            return None;
        };
        let (ty, at) = (
            model.type_of(expr.with(*pointer)).element(),
            model[expr].span.start,
        );
        let mut declared = model.classes_of(file, &ty);
        if model.possible(file, &ty).iter().any(|it| it.is_unknown()) {
            declared.extend(
                model
                    .index
                    .related(file)
                    .iter()
                    .flat_map(|&it| model.classes_in(it)),
            );
        }
        declared.retain(|&it| model.has_virtual_destructor(it));
        let classes = declared
            .iter()
            .flat_map(|&it| model.descendants(it))
            .collect();
        (heap::applies(model, expr) && !declared.is_empty() && !heap::is_for_array(model, expr))
            .then_some(Site {
                file,
                at,
                name: DESTRUCTOR,
                classes,
            })
    };
    let all = model.each_file(|file| Vec::from_iter(model.expressions_in(file).filter_map(site)));
    all.into_iter().flatten().collect()
}

/// Whether a class's own body leaves a method without a definition.
fn is_abstract(model: &Model, class: ClassRef) -> bool {
    let (words, span) = (model.words(class.file()), model[class].span);
    model
        .tree(class.file())
        .functions
        .iter()
        .any(|it| span.holds(it.span.start) && it.body.is_none() && words.is(it.span.last(), "0"))
}

fn is_on_this(model: &Model, file: usize, call: &Call) -> bool {
    call.form == Form::Method
        && call
            .object
            .is_none_or(|it| matches!(model.tree(file)[it].kind, ExprKind::This))
}

/// The class of the constructor or destructor that makes a call on its own object.
fn own_class(model: &Model, file: usize, call: &Call) -> Option<ClassRef> {
    let caller = Ref::new(file, model.tree(file)[call.scope].function?);
    let is_special = matches!(model.identity(caller).name, CONSTRUCTOR | DESTRUCTOR);
    model
        .owners(caller)
        .next()
        .filter(|_| is_special && is_on_this(model, file, call))
}

/// An object has no note while it is destroyed, and none of use while it is abstract.
fn calls_through_helper(model: &Model, caller: FnRef, call: &Call) -> bool {
    let Some(class) = own_class(model, caller.file(), call) else {
        return false;
    };
    let inner = || {
        model
            .closure(call.callees.functions.iter().copied())
            .into_iter()
    };
    model.is_polymorphic(class)
        && (model.identity(caller).name == DESTRUCTOR || is_abstract(model, class))
        && inner().flat_map(|it| model.calls_of(it)).any(|&it| {
            is_on_this(model, it.file(), model.call(it))
                && model.needs_table(it.file(), model.call(it))
        })
}

/// Why naming the method with each class would not be the same call.
fn obstacle(model: &Model, call: &Call, classes: &BTreeSet<ClassRef>) -> Option<&'static str> {
    let callees = &call.callees.functions;
    let defaults = |method: FnRef| {
        let omitted = model[method].parameters.iter().skip(call.arguments.len());
        let text = |it: ExprId| {
            model
                .words(method.file())
                .spelling(model[method.with(it)].span)
        };
        Vec::from_iter(omitted.map(|&it| model[method.with(it)].value.map(text)))
    };
    let is_called = |it: &FnRef| model.definitions(*it).iter().any(|it| callees.contains(it));
    let declared = classes.iter().map(|&it| model.methods(it, call.name));
    let declared: Vec<Vec<FnRef>> = declared.filter(|it| !it.is_empty()).collect();
    let hides = |all: &Vec<FnRef>| {
        let is_kept = |callee: &FnRef| all.iter().any(|&it| model.has_same_parameters(it, *callee));
        !call.callees.is_guess && call.name != DESTRUCTOR && !callees.iter().all(is_kept)
    };
    let given: BTreeSet<_> = declared
        .iter()
        .flatten()
        .copied()
        .filter(is_called)
        .map(defaults)
        .collect();
    match () {
        _ if call.form == Form::Convert => Some("this conversion is virtual"),
        _ if call.form == Form::Operator && call.callees.is_guess => {
            Some("this operator may be virtual, and its operand's type is not known")
        }
        _ if declared.iter().any(hides) => {
            Some("a derived class hides this method behind another of its name")
        }
        _ if given.len() > 1 => {
            Some("the overriders of this method differ in their default arguments")
        }
        _ => None,
    }
}

pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>) -> Option<()> {
    let (model, file) = (editor.model, expr.file());
    let (tree, words, span) = (model.tree(file), model.words(file), model[expr].span);
    let call = model.call_of(expr)?;
    let word = |at: At| Span::new(at, at + 1);
    if let Some(class) = own_class(model, file, call) {
        let name = model.words(class.file()).last_name(model[class].name?);
        return editor.wrap(
            file,
            word(model.name_at(file, call)),
            &format!("{name}::"),
            "",
        );
    }
    editor.need(file, span.start, "cuport/virtual_call.hpp");
    let Some(object) = call.object.map(|it| tree[it].span) else {
        return editor.wrap(file, span, "CUPORT_VIRTUAL(*this, ", ")");
    };
    let has_comma = words
        .outermost(object)
        .any(|at| words.is(at, ",") || words.is(at, "{"));
    let (open, close) = if has_comma { ("(", ")") } else { ("", "") };
    let (sign, name) = (object.end, call.name);
    match (call.form, &model[expr].kind) {
        (Form::Method, &ExprKind::Call(callee, _)) if tree[callee].span.start == object.start => {
            let star = if words.is(sign, "->") { "*" } else { "" };
            if words.is(sign + 1, "~") {
                editor.wrap(file, span, &format!("cuport::destruct({star}"), "")?;
                return editor.replace(file, Span::new(sign, span.end), ")");
            }
            editor.wrap(file, span, &format!("CUPORT_VIRTUAL({star}{open}"), ")")?;
            editor.replace(file, word(sign), &format!("{close}, "))
        }
        (Form::Object, &ExprKind::Call(callee, _)) => {
            editor.wrap(file, span, "CUPORT_VIRTUAL(", ")")?;
            editor.wrap(
                file,
                tree[callee].span,
                open,
                &format!("{close}, operator()"),
            )
        }
        (Form::Operator, ExprKind::Index(..)) => {
            editor.wrap(file, span, &format!("CUPORT_VIRTUAL({open}"), ")")?;
            editor.replace(file, word(sign), &format!("{close}, operator[]("))?;
            editor.replace(file, word(span.last()), ")")
        }
        (Form::Operator, &(ExprKind::Binary(_, _, right) | ExprKind::Assign(_, _, right))) => {
            editor.wrap(file, span, &format!("CUPORT_VIRTUAL({open}"), "))")?;
            let symbol = Span::new(sign, tree[right].span.start);
            editor.replace_with_blanks(file, symbol, &format!("{close}, operator{name}("))
        }
        _ => None,
    }
}
