//! How a launch names its kernel and hands it its arguments.

use std::ops::Range;

use super::context::Context;
use crate::diagnostic::Code;
use crate::index::language::{is_c_function, is_std_name};
use crate::index::{Expansions, Found, View, is_instantiation};
use crate::syntax::{DeclarationKind, Function, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// One function, which can be a template argument.
    Named,
    /// The arguments choose the function, or the call supplies some.
    Deduced,
    /// A value known at run time.
    Pointer,
}

/// A possibly qualified name with its template arguments.
pub struct Name {
    pub last: usize,
    pub template: Option<Range<usize>>,
    pub end: usize,
}

pub fn name_from(syntax: &Syntax, first: usize) -> Option<Name> {
    let mut last = first + usize::from(syntax.is(first, "::"));
    while syntax.is(last + 1, "::") {
        last += 2;
    }
    let template = syntax.angle_closer(last + 1).map(|close| last + 2..close);
    let end = template
        .as_ref()
        .map_or(last + 1, |template| template.end + 1);
    syntax.is_name(last).then_some(Name {
        last,
        template,
        end,
    })
}

/// The name that a callee is, apart from its parentheses.
pub fn callee_name(syntax: &Syntax, mut callee: Range<usize>) -> Option<Name> {
    while syntax.is(callee.start, "(") && syntax.skip(callee.start) == callee.end {
        callee = callee.start + 1..callee.end - 1;
    }
    name_from(syntax, callee.start).filter(|name| name.end == callee.end)
}

pub fn classify(
    cx: &mut Context,
    callee: Range<usize>,
    arguments: &[Range<usize>],
    expansions: &Expansions,
) -> Callee {
    let syntax = cx.syntax;
    let Some(name) = callee_name(syntax, callee.clone()) else {
        let is_built = syntax.mentions(callee.clone(), &["##"])
            || cx.view.macros(syntax.word(callee.start)).next().is_some();
        return if is_built {
            Callee::Deduced
        } else {
            Callee::Pointer
        };
    };
    let is_counted = !arguments
        .iter()
        .any(|it| syntax.mentions(it.clone(), &["...", "__VA_ARGS__"]));
    if let Some(define) = syntax.define_of(name.last)
        && let Some(parameter) = syntax.parameter_of(define, name.last)
    {
        let is_pointer = |(file, given): &(usize, Vec<Vec<String>>)| {
            let first = given
                .get(parameter)?
                .iter()
                .find(|word| !matches!(word.as_str(), "(" | "*"))?;
            Some(is_variable(
                &View::new(cx.view.inputs, cx.view.index, *file),
                first,
            ))
        };
        let mut forms: Vec<bool> = expansions
            .uses
            .get(&define.name)
            .into_iter()
            .flatten()
            .filter_map(is_pointer)
            .collect();
        forms.dedup();
        if forms.len() > 1 {
            let message = "this macro launches both kernels by name and pointers to kernels";
            cx.report(
                Code::UnreadConstruct,
                callee,
                message,
                "Use one macro for each.",
            );
        }
        return if forms == [true] {
            Callee::Pointer
        } else {
            Callee::Deduced
        };
    }
    match cx
        .declaration(name.last)
        .filter(|_| cx.is_local(name.last) && !cx.is_qualified(name.last))
        .map(|it| it.kind)
    {
        Some(DeclarationKind::TemplateParameter) => Callee::Named,
        Some(DeclarationKind::Variable | DeclarationKind::Parameter) => Callee::Pointer,
        _ if is_variable(cx.view, syntax.word(name.last)) => Callee::Pointer,
        _ if is_one_function(cx, &name, is_counted.then_some(arguments.len())) => Callee::Named,
        _ => Callee::Deduced,
    }
}

/// Whether a word names a variable, and no kernel or macro.
fn is_variable(view: &View, word: &str) -> bool {
    view.kernels(word).is_empty()
        && view.macros(word).next().is_none()
        && (view.declares(word, DeclarationKind::Variable)
            || view.declares(word, DeclarationKind::Parameter))
}

/// Whether a function is neither an instantiation nor a specialisation of a template.
pub fn is_primary(syntax: &Syntax, function: &Function) -> bool {
    !is_instantiation(syntax, function)
        && (syntax.template_parameters(function)).is_none_or(|it| !it.is_empty())
}

/// Whether a name denotes a single kernel, which takes `count` arguments if that is known.
pub fn is_one_function(cx: &Context, name: &Name, count: Option<usize>) -> bool {
    let word = cx.syntax.word(name.last);
    let functions: Vec<(Found, &Function)> = cx
        .view
        .functions(word)
        .filter(|(found, it)| is_primary(found.syntax, it))
        .collect();
    let given = name
        .template
        .clone()
        .map(|it| cx.syntax.declarations_in(it).len());
    let fits = |(found, function): &(Found, &Function)| {
        let syntax = found.syntax;
        let parameters = syntax.parameters(function);
        let has_default = |it: &Range<usize>| syntax.mentions(it.clone(), &["="]);
        let is_deducible = |it: &Range<usize>| {
            let names = it
                .clone()
                .take_while(|&at| !syntax.is(at, "="))
                .filter(|&at| syntax.is_name(at));
            names.last().is_some_and(|name| {
                parameters
                    .iter()
                    .any(|it| syntax.mentions(it.clone(), &[syntax.word(name)]))
            })
        };
        let is_complete = syntax.template_parameters(function).is_none_or(|all| {
            given.is_some_and(|given| {
                all.iter()
                    .skip(given)
                    .all(|it| has_default(it) && !is_deducible(it))
            }) && !all.iter().any(|it| syntax.mentions(it.clone(), &["..."]))
        });
        is_complete
            && (count == Some(parameters.len()) || !parameters.iter().any(has_default))
            && signature(syntax, function) == signature(functions[0].0.syntax, functions[0].1)
    };
    !cx.view.kernels(word).is_empty()
        && functions.iter().all(fits)
        && !is_c_function(word)
        && !cx.rules.names.contains_key(word)
}

fn signature<'s>(syntax: &'s Syntax, function: &Function) -> (usize, Vec<Vec<&'s str>>) {
    let of_parameter = |parameter: Range<usize>| {
        let is_significant =
            |word: &&str| !matches!(*word, "const" | "__restrict__" | "__restrict");
        parameter_type(syntax, parameter)
            .map(|at| syntax.word(at))
            .filter(is_significant)
            .collect()
    };
    let template = syntax
        .template_parameters(function)
        .map_or(0, |it| it.len());
    (
        template,
        syntax
            .parameters(function)
            .into_iter()
            .map(of_parameter)
            .collect(),
    )
}

/// A parameter without its name and default.
pub fn parameter_type(syntax: &Syntax, parameter: Range<usize>) -> Range<usize> {
    let end = syntax
        .outermost(parameter.clone())
        .find(|&at| syntax.is(at, "="))
        .unwrap_or(parameter.end);
    let type_start = parameter.start + usize::from(syntax.is(parameter.start, "const"));
    let is_named = end > type_start + 1 && syntax.is_name(end - 1) && !syntax.is(end - 2, "::");
    parameter.start..end - usize::from(is_named)
}

/// Keeps other rewrites away from a kernel's name, and `std`'s namesakes out of its overload set.
pub fn settle_name(cx: &mut Context, callee: Range<usize>) {
    let Some(Name { last, .. }) = callee_name(cx.syntax, callee) else {
        return;
    };
    let word = cx.syntax.word(last);
    let is_global = || {
        cx.view
            .kernels(word)
            .iter()
            .map(|(found, _)| found.namespace())
            .max()
            == Some(None)
    };
    if is_std_name(word)
        && cx.uses_namespace(last, "std")
        && !cx.syntax.is(last - 1, "::")
        && !cx.is_local(last)
        && is_global()
    {
        cx.before(last, "::");
    }
    cx.close(last..last + 1);
}

/// The block size that a kernel's `__launch_bounds__` promises, if it means the same at a launch.
pub fn bounds(cx: &Context, callee: Range<usize>) -> Option<String> {
    let name = callee_name(cx.syntax, callee)?;
    cx.view
        .kernels(cx.syntax.word(name.last))
        .into_iter()
        .find_map(|(found, function)| {
            let syntax = found.syntax;
            let attribute = function.head.clone().find(|&at| {
                syntax.is(at, "__launch_bounds__")
                    && syntax.branch_of(at) == syntax.branch_of(found.token)
            })?;
            let threads = syntax.arguments(attribute + 1)?.into_iter().next()?;
            let is_number = |found: Found| found.body().all(|at| !found.syntax.is_word(at));
            let is_constant = |at: usize| {
                let mut macros = cx.view.macros(syntax.word(at));
                !syntax.is_word(at) && !syntax.is(at, ">")
                    || (macros.next().is_some_and(is_number) && macros.next().is_none())
            };
            (threads.clone().all(is_constant) && cx.view.truth_of(&found).certain)
                .then(|| syntax.spelling(threads))
        })
}

/// Whether an expression is `0` or `NULL`, be it in parentheses or behind a macro.
fn is_null(view: &View, syntax: &Syntax, tokens: Range<usize>) -> bool {
    let sole = |syntax: &Syntax, tokens: Range<usize>| {
        let mut words = tokens.filter(|&at| !matches!(syntax.word(at), "(" | ")"));
        words.next().filter(|_| words.next().is_none())
    };
    let is_zero = |syntax: &Syntax, at: usize| matches!(syntax.word(at), "0" | "NULL");
    sole(syntax, tokens).is_some_and(|at| {
        let mut macros = view.macros(syntax.word(at)).peekable();
        let stands_for_zero =
            |it: Found| sole(it.syntax, it.body()).is_some_and(|at| is_zero(it.syntax, at));
        is_zero(syntax, at) || (macros.peek().is_some() && macros.all(stands_for_zero))
    })
}

/// Spells out the conversions of arguments that a forwarding call could not make, and those that
/// would otherwise happen on the device.
pub fn type_arguments(
    cx: &mut Context,
    callee: Range<usize>,
    arguments: &[Range<usize>],
    form: Callee,
) {
    let syntax = cx.syntax;
    let kernels = callee_name(syntax, callee)
        .map(|name| cx.view.kernels(syntax.word(name.last)))
        .unwrap_or_default();
    for (position, argument) in arguments.iter().enumerate() {
        let type_of = |(found, function): &(Found, &Function)| {
            let tokens = parameter_type(
                found.syntax,
                found.syntax.parameters(function).get(position)?.clone(),
            );
            let template = found
                .syntax
                .template_parameters(function)
                .unwrap_or_default();
            let is_dependent = tokens
                .clone()
                .filter(|&at| found.syntax.is_name(at))
                .any(|at| {
                    template
                        .iter()
                        .any(|it| found.syntax.mentions(it.clone(), &[found.syntax.word(at)]))
                });
            Some((
                found.syntax.spelling(tokens).replace("const ", ""),
                !is_dependent && found.namespace().is_none(),
            ))
        };
        let types: Vec<(String, bool)> = kernels.iter().filter_map(type_of).collect();
        let is_pointer = !types.is_empty() && types.iter().all(|(it, _)| it.contains('*'));
        let is_const = kernels.iter().any(|(found, function)| {
            found
                .syntax
                .parameters(function)
                .get(position)
                .is_some_and(|it| found.syntax.is(it.start, "const"))
        });
        let word = syntax.word(argument.start);
        if form == Callee::Deduced
            && ((word == "NULL" && argument.len() == 1 && types.is_empty())
                || (is_pointer && is_null(cx.view, syntax, argument.clone())))
        {
            cx.replace(argument.clone(), "nullptr");
        }
        let wanted = match &types[..] {
            [(wanted, true), others @ ..] if others.iter().all(|(other, _)| other == wanted) => {
                let renamed = cx.rules.active(wanted).and_then(|it| it.rule.to.as_ref());
                Some(renamed.unwrap_or(wanted))
            }
            _ => None,
        };
        let is_other_class = |wanted: &str| {
            let declared = cx
                .declaration(argument.start)
                .filter(|_| argument.len() == 1);
            declared.is_some_and(|it| {
                !it.specifier.is_empty()
                    && !matches!(syntax.word(it.name - 1), "*" | "const" | "__restrict__")
                    && !syntax.is(it.name + 1, "[")
                    && cx.view.defines_class(syntax.word(it.specifier.start))
                    && syntax.spelling(it.specifier.clone()) != wanted
            })
        };
        match wanted {
            Some(wanted) if word == "{" && wanted.contains([' ', '*']) => {
                cx.before(argument.start, &format!("std::type_identity_t<{wanted}>"));
            }
            Some(wanted) if word == "{" => cx.before(argument.start, wanted),
            None if word == "{" => {
                let message = "this braced argument has no type that cuport can name";
                cx.report(
                    Code::UnreadConstruct,
                    argument.clone(),
                    message,
                    "Write the type before the braces.",
                );
            }
            Some(wanted) if form == Callee::Deduced && is_other_class(wanted) => {
                let wanted = if is_pointer && is_const {
                    format!("const {wanted}")
                } else {
                    wanted.clone()
                };
                cx.before(
                    argument.start,
                    &format!(
                        "static_cast<{}>(",
                        wanted.replace("__restrict__", "").trim()
                    ),
                );
                cx.after(argument.end - 1, ")");
            }
            _ => {}
        }
    }
}
