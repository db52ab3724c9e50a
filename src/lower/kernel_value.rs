//! Kernels that are used as values. Each is registered, so that it can be launched through the pointer.

use std::collections::BTreeMap;
use std::iter::successors;

use super::editor::Editor;
use super::needs::{BOUNDS_HELP, BOUNDS_LOST, Needs};
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::language::is_std_name;
use crate::sema::{CONSTRUCTOR, Call, Callee, Form, Kind, Model, Place, Ref, Ty};
use crate::syntax::ast::*;

/// What a kernel's name is put into.
#[derive(Clone, Copy)]
enum Taker {
    /// A cast to a pointer to a function, which picks one of the name's functions.
    Cast(ExprId),
    /// A variable, or a member, with these words.
    Variable(Span),
    Reference,
    Other,
}

pub fn rewrite(outer: &mut Editor) -> Vec<Finding> {
    let (model, mut findings) = (outer.model, Vec::new());
    let is_kernel = |(file, call): &(usize, &Call)| {
        // In code that could not be read, a launch is a mention too.
        call.form == Form::Mention
            && !model.words(*file).opens_launch(call.span.end)
            && call.found.iter().any(|&it| model.is_kernel(it))
    };
    let mentions: Vec<_> = model
        .all_calls()
        .map(|it| (it.file(), model.call(it)))
        .filter(is_kernel)
        .collect();
    // All that one place in a macro's body may name share one text.
    let place = |(file, call): (usize, &Call)| {
        model
            .tokens(file, call.span)
            .map(|it| Place::new(it.file, it.range.start))
    };
    let mut alike: BTreeMap<Option<Place>, Vec<_>> = BTreeMap::new();
    mentions
        .iter()
        .for_each(|&it| alike.entry(place(it)).or_default().push(it));
    let needs: BTreeMap<_, _> = alike
        .into_iter()
        .map(|(place, all)| (place, Needs::of(model, all)))
        .collect();
    let mut editor = Editor::new(model);
    for &(file, call) in &mentions {
        let Some(name) = call.expr else { continue };
        let (tree, words, needs) = (
            model.tree(file),
            model.words(file),
            &needs[&place((file, call))],
        );
        let is_address = tree
            .expressions
            .get(name.index() + 1)
            .is_some_and(|it| matches!(it.kind, ExprKind::Unary("&", _)));
        let value = if is_address {
            ExprId::new(name.index() + 1)
        } else {
            name
        };
        let more = needs
            .argument()
            .map(|it| format!(", {it}"))
            .unwrap_or_default();
        let is_hidden = is_std_name(call.name)
            && !call.is_qualified
            && words.is(call.span.start, call.name)
            && model.is_global(call.found[0])
            && !call.receiver.is_dependent();
        let global = if is_hidden && model.uses_std(file) {
            "::"
        } else {
            ""
        };
        let is_whole = call.receiver.is_dependent()
            || model.is_one_function(call)
            || (call.callees.functions.len() == 1 && !call.explicit.is_empty());
        let (span, opening, closing) = match taker(model, Ref::new(file, value)) {
            Taker::Cast(cast) => (tree[cast].span, "cuport::kernel<".to_owned(), ""),
            Taker::Variable(target)
                if !model.is_one_function(call) && !call.receiver.is_dependent() =>
            {
                let target = words.spelling(target);
                (
                    tree[value].span,
                    format!(
                        "cuport::kernel<static_cast<std::decay_t<decltype({target})>>({global}"
                    ),
                    ")",
                )
            }
            Taker::Reference if is_whole && !is_address => {
                (call.span, format!("*cuport::kernel<{global}"), "")
            }
            _ if is_whole => (tree[value].span, format!("cuport::kernel<{global}"), ""),
            _ => {
                findings.push(Finding {
                    place: model.site(file, call.span.start),
                    code: Code::UnreadConstruct,
                    message: format!("`{}` names more than one kernel here", call.name),
                    help: "Give all its template arguments, or cast it to the pointer type."
                        .to_owned(),
                });
                continue;
            }
        };
        // The comma of a template's arguments would part a macro's.
        let (opening, closing) = match !more.is_empty() && is_argument(model, file, span) {
            true => (format!("({opening}"), format!("{closing}{more}>())")),
            false => (opening, format!("{closing}{more}>()")),
        };
        // The address needs no `&`, and a qualifier could not stand before one.
        let sign = Span::new(span.start, span.start + 1);
        let edit = match is_address && span == tree[value].span {
            true => editor
                .replace(file, sign, &opening)
                .and_then(|()| editor.wrap(file, span, "", &closing)),
            false => editor.wrap(file, span, &opening, &closing),
        };
        editor.close(
            file,
            words
                .last_segment(call.span)
                .map_or(call.span.start, |it| it.at),
        );
        editor.need(file, call.span.start, "cuport/kernel_pointer.hpp");
        if !more.is_empty() {
            editor.need(file, call.span.start, needs.header());
        }
        let problem = match edit {
            None => Some((
                Code::UnreadConstruct,
                "this kernel's name is put together in a way that cuport cannot follow",
                "Write it out.",
            )),
            Some(()) => needs
                .loses_bounds
                .then_some((Code::Differs, BOUNDS_LOST, BOUNDS_HELP)),
        };
        findings.extend(problem.map(|(code, message, help)| {
            Finding::new(model.site(file, call.span.start), code, message, help)
        }));
    }
    let message =
        "this stands for a kernel in some uses of its macro, and for something else in others";
    findings.extend(editor.disputed().into_iter().map(|place| {
        Finding::new(
            place,
            Code::UnreadConstruct,
            message,
            "Use one macro for each.",
        )
    }));
    outer.append(editor);
    findings
}

/// A macro that launches pointers to kernels must be given pointers alone. These are the launches
/// at a `<<<` that are given names instead, if all of those can become pointers.
pub fn given_beside_pointers(model: &Model, place: Place) -> Vec<(Ref<ExprId>, Span)> {
    let (pointers, names): (Vec<_>, Vec<_>) = model
        .launches_at(place)
        .partition(|&it| model.launched(it) == Callee::Pointer);
    let given = names
        .into_iter()
        .filter(|_| !pointers.is_empty())
        .map(|it| Some((it, model.given_name(it)?)));
    given.collect::<Option<_>>().unwrap_or_default()
}

/// Turns those names into pointers.
pub fn rewrite_given(editor: &mut Editor, file: usize) {
    let (model, syntax) = (editor.model, editor.syntax(file));
    let bodies = syntax.defines.iter().flat_map(|it| it.body.clone());
    for (launch, name) in bodies.flat_map(|at| given_beside_pointers(model, Place::new(file, at))) {
        let file = launch.file();
        let needs = Needs::of(model, model.call_of(launch).map(|it| (file, it)));
        let more = needs.argument().map(|it| format!(", {it}"));
        // The comma of a template's arguments would part the macro's.
        let (opening, closing) = if more.is_some() { ("(", ")") } else { ("", "") };
        editor.wrap_argument(
            file,
            name,
            &format!("{opening}cuport::kernel<"),
            &format!("{}>(){closing}", more.as_deref().unwrap_or("")),
        );
        editor.close(file, name.start);
        editor.need(
            file,
            name.start,
            if more.is_some() {
                needs.header()
            } else {
                "cuport/kernel_pointer.hpp"
            },
        );
    }
}

/// Whether some words are written as the argument of a macro, with no parentheses of their own.
fn is_argument(model: &Model, file: usize, span: Span) -> bool {
    model.tokens(file, span).is_some_and(|it| {
        let syntax = &model.inputs.facts[it.file].syntax;
        let mut around = successors(syntax.enclosing(it.range.start), |&at| syntax.enclosing(at));
        let open = around.find(|&at| syntax.is(at, "("));
        open.is_some_and(|at| model.seen(Place::new(it.file, at)).is_empty())
    })
}

fn taker(model: &Model, value: Ref<ExprId>) -> Taker {
    let (tree, id) = (model.tree(value.file()), value.id);
    // An expression's parent is the first after it that holds it.
    let later = (id.index() + 1..tree.expressions.len()).map(ExprId::new);
    let mut around = later.take_while(|&it| {
        tree[it].scope == tree[id].scope || tree[it].span.start > tree[id].span.start
    });
    let parent = around
        .find(|&it| tree[it].span.start <= tree[id].span.start)
        .filter(|&it| tree.operands(it).any(|it| it == id));
    let declared = || tree.variables.iter().find(|it| it.value == Some(id));
    match parent.map(|it| (it, &tree[it].kind)) {
        Some((cast, ExprKind::Cast(..)))
            if model.type_of(value.with(cast)).kind == Kind::Pointer =>
        {
            Taker::Cast(cast)
        }
        Some((_, &ExprKind::Assign("=", target, _))) => Taker::Variable(tree[target].span),
        Some((outer, ExprKind::Paren(_) | ExprKind::Conditional(..) | ExprKind::List(_)))
            if matches!(taker(model, value.with(outer)), Taker::Reference) =>
        {
            Taker::Reference
        }
        Some((outer, _))
            if holds_reference(model, value.file(), model.type_of(value.with(outer))) =>
        {
            Taker::Reference
        }
        Some((parent, _)) => {
            let takes_reference = |call: &Call| {
                let position = call.arguments.iter().position(|&it| it == id)?;
                let parameter =
                    |it: &Ref<FunctionId>| Some(it.with(*model[*it].parameters.get(position)?));
                Some(
                    call.callees
                        .functions
                        .iter()
                        .filter_map(parameter)
                        .any(|it| model[it].ty.is_reference()),
                )
            };
            match model.call_of(value.with(parent)).and_then(takes_reference) {
                Some(true) => Taker::Reference,
                _ => Taker::Other,
            }
        }
        None => match declared() {
            Some(variable)
                if variable.ty.is_reference()
                    || holds_reference(
                        model,
                        value.file(),
                        &model
                            .resolver(value.file(), variable.scope)
                            .ty(&variable.ty),
                    ) =>
            {
                Taker::Reference
            }
            None if tree
                .function_of(id)
                .is_some_and(|it| tree[it].result.is_reference()) =>
            {
                Taker::Reference
            }
            Some(Variable {
                name: Some(name),
                ty,
                ..
            }) if ty.base != Base::Auto => Taker::Variable(*name),
            _ => Taker::Other,
        },
    }
}

/// Whether a list of values for a class may initialise a reference: a member, or a constructor's parameter.
fn holds_reference(model: &Model, file: usize, ty: &Ty) -> bool {
    model.definition_of(file, ty).is_some_and(|class| {
        let binds = |it: &VariableId| {
            let variable = class.with(*it);
            model[variable].ty.is_reference() && model.declared_type(variable).class() != ty.class()
        };
        let constructors = model.methods(class, CONSTRUCTOR);
        let mut here = constructors.iter().filter(|it| it.file() == class.file());
        model[class].fields.iter().any(binds)
            || here.any(|&it| model[it].parameters.iter().any(binds))
    })
}
