//! In CUDA, `threadIdx` and its kin are objects. Where the program needs one to be, for a
//! reference, the function gets a variable of that name.

use std::collections::BTreeSet;

use super::builtin::whole_query;
use super::editor::Editor;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{FnRef, Model};
use crate::syntax::ast::*;

pub fn rewrite(editor: &mut Editor, function: FnRef, findings: &mut Vec<Finding>) {
    let (model, file, tree) = (
        editor.model,
        function.file(),
        editor.model.tree(function.file()),
    );
    let Some(body) = model[function]
        .body
        .filter(|_| model.runs_on_device(function))
    else {
        return;
    };
    let (syntax, mut declared) = (editor.syntax(file), BTreeSet::new());
    for (name, query) in bound_values(model, function, body)
        .into_iter()
        .filter_map(|it| builtin(model, function, it))
        .chain(unevaluated(model, function, body))
    {
        let text = model.words(file).text(name);
        let [open, site] = [tree[body].span.start, name].map(|at| model.site(file, at).token());
        let is_apart = model.site(file, name) != model.spelled(file, name)
            || !syntax.branch_covers(open, site);
        if is_apart && !is_pasted(model, file, name) {
            // A macro has other uses, and a brace under `#if` has other forms. A const temporary
            // still binds to a reference.
            editor.replace(
                file,
                Span::new(name, name + 1),
                &format!("cuport::{query}(cuport::this_item())"),
            );
            editor.need(file, name, "cuport/ids.hpp");
            continue;
        }
        let (open, first) = (
            tree[body].span.start,
            tree.children(body).next().unwrap_or(body),
        );
        let line = editor.line_break(file, Span::new(tree[first].span.start, tree[body].span.end));
        let declaration =
            format!("{line}const auto {text} = cuport::{query}(cuport::this_item());");
        if declared.insert(text)
            && editor
                .wrap(file, Span::new(open, open + 1), "", &declaration)
                .is_none()
        {
            continue;
        }
        if !is_pasted(model, file, name) {
            editor.close(file, name);
        }
        editor.need(file, name, "cuport/ids.hpp");
    }
    for statement in tree
        .substatements(body)
        .filter(|_| model[function].result.is_reference())
    {
        if let StmtKind::Return(Some(value)) = tree[statement].kind
            && let Some((name, _)) = builtin(model, function, value)
        {
            let message = format!(
                "a reference to `{}` cannot outlive this function",
                model.words(file).text(name)
            );
            findings.push(Finding::new(
                model.site(file, name),
                Code::NoEquivalent,
                message,
                "Return it by value.",
            ));
        }
    }
}

fn is_pasted(model: &Model, file: usize, word: At) -> bool {
    let place = model.spelled(file, word);
    model
        .pastes(place)
        .any(|it| it.result == model.words(file).text(word))
}

/// The names that macros paste, and the expressions that bind to a reference which a temporary would not serve.
fn bound_values(model: &Model, function: FnRef, body: StmtId) -> Vec<ExprId> {
    let tree = model.tree(function.file());
    let is_made = |it: &ExprId| {
        matches!(tree[*it].kind, ExprKind::Name)
            && is_pasted(model, function.file(), tree[*it].span.start)
    };
    let mut found: Vec<ExprId> = tree.expressions_in(body).filter(is_made).collect();

    for statement in tree.substatements(body) {
        if let StmtKind::Declare(all) = &tree[statement].kind {
            found.extend(
                all.iter()
                    .filter(|&&it| tree[it].ty.is_reference() && !tree[it].ty.is_const)
                    .filter_map(|&it| tree[it].value),
            );
        }
    }
    for call in model.calls_of(function).iter().map(|&it| model.call(it)) {
        for &callee in &call.callees.functions {
            for (argument, &parameter) in model
                .passed(call, callee)
                .into_iter()
                .zip(&model[callee].parameters)
            {
                let ty = &model[callee.with(parameter)].ty;
                // A constructor may keep the reference.
                if ty.is_reference() && (!ty.is_const || call.form == crate::sema::Form::Construct)
                {
                    found.push(argument);
                }
            }
        }
    }
    found
}

/// Those that a `sizeof` gives to one of the project's functions, which may take a reference.
fn unevaluated<'m>(
    model: &'m Model,
    function: FnRef,
    body: StmtId,
) -> impl Iterator<Item = (At, &'static str)> + 'm {
    let (tree, words) = (model.tree(function.file()), model.words(function.file()));
    let operands = tree
        .expressions_in(body)
        .filter(move |&it| matches!(tree[it].kind, ExprKind::Unevaluated));
    let is_call = move |at: At| words.is(at + 1, "(") && model.declares(words.text(at));
    let given =
        operands.flat_map(move |it| tree[it].span.range().skip_while(move |&at| !is_call(at)));
    given.filter_map(move |at| Some((at, whole_query(words.text(at))?)))
}

/// The word of the built-in variable that an expression is, or is a member of, and its query.
fn builtin(model: &Model, function: FnRef, expr: ExprId) -> Option<(At, &'static str)> {
    let tree = model.tree(function.file());
    let expr = tree.without_parentheses(expr);
    match tree[expr].kind {
        ExprKind::Member { object, .. } => builtin(model, function, object),
        ExprKind::Name
            if model.variable_of(function.with(expr)).is_none()
                && tree[expr].span.range().len() == 1 =>
        {
            let name = tree[expr].span.start;
            let is_own = tree.function_of(expr) == Some(function.id);
            Some((
                name,
                whole_query(model.words(function.file()).text(name)).filter(|_| is_own)?,
            ))
        }
        _ => None,
    }
}
