//! Kernel parameters whose class only the host can copy or destroy. CUDA hands a kernel their
//! bytes. A SYCL kernel is an ordinary call, so it takes them by rvalue reference instead.

use std::ops::Range;

use super::context::Context;
use super::kernel::{is_primary, parameter_type};
use crate::index::{Qualifiers, View, is_instantiation};
use crate::syntax::{DeclarationKind, Function, ScopeKind, Syntax};

/// Library classes that own host memory.
const OWNERS: &[&str] = &[
    "deque",
    "device_vector",
    "function",
    "host_vector",
    "list",
    "map",
    "set",
    "shared_ptr",
    "string",
    "unordered_map",
    "unordered_set",
    "vector",
];

/// How many levels of members, bases and aliases are followed.
const DEPTH: usize = 4;

/// A name that more classes and aliases than this bear, such as `Params`, tells nothing.
const MAX_NAMESAKES: usize = 3;

pub fn rewrite(cx: &mut Context) {
    let syntax = cx.syntax;
    for (index, function) in syntax.functions.iter().enumerate() {
        let is_kernel = cx.qualifiers[index].any(Qualifiers::GLOBAL)
            || (is_instantiation(syntax, function)
                && (function.name).is_some_and(|at| !cx.view.kernels(syntax.word(at)).is_empty()));
        if is_kernel && function.parameters.is_some_and(|open| cx.is_open(open)) {
            for parameter in host_parameters(cx.view, syntax, function) {
                cx.after(parameter.end - 1, "&&");
            }
        }
    }
}

/// Whether a kernel of this name has such a parameter.
pub fn is_taken_by(view: &View, name: &str) -> bool {
    let mut kernels = view.kernels(name).into_iter();
    kernels.any(|(found, function)| !host_parameters(view, found.syntax, function).is_empty())
}

/// The types of those parameters. A template's instantiation follows the template.
fn host_parameters(view: &View, syntax: &Syntax, function: &Function) -> Vec<Range<usize>> {
    let types = |syntax: &Syntax, function: &Function| -> Vec<Range<usize>> {
        let parameters = syntax.parameters(function).into_iter();
        parameters.map(|it| parameter_type(syntax, it)).collect()
    };
    let primary = (function.name.filter(|_| !is_primary(syntax, function))).and_then(|name| {
        let mut kernels = view.kernels(syntax.word(name)).into_iter();
        kernels.find(|(found, function)| is_primary(found.syntax, function))
    });
    let (model_syntax, model) = primary.map_or((syntax, function), |(it, f)| (it.syntax, f));
    let pairs = types(syntax, function).into_iter();
    pairs
        .zip(types(model_syntax, model))
        .filter(|(_, model)| needs_host(view, model_syntax, model.clone(), DEPTH))
        .map(|(own, _)| own)
        .collect()
}

/// Whether some tokens are a type, and no pointer or reference, that only the host can copy.
fn needs_host(view: &View, syntax: &Syntax, tokens: Range<usize>, depth: usize) -> bool {
    let words: Vec<usize> = syntax.head_words(tokens).collect();
    let is_opaque =
        |&at: &usize| matches!(syntax.word(at), "*" | "&" | "&&" | "[" | "(" | "typename");
    let Some(name) = words.iter().copied().rfind(|&at| syntax.is_name(at)) else {
        return false;
    };
    let word = syntax.word(name);
    if depth == 0
        || words.iter().any(is_opaque)
        || (syntax.lookup(name).next())
            .is_some_and(|it| it.kind == DeclarationKind::TemplateParameter)
    {
        return false;
    }
    let is_library = syntax.is(name - 1, "::") && matches!(syntax.word(name - 2), "std" | "thrust");
    if OWNERS.contains(&word) && (is_library || !view.declares(word, DeclarationKind::Type)) {
        return true;
    }
    let definitions = view.syntaxes_with(word).flat_map(|syntax| {
        let tokens = syntax.code.clone().filter(move |&at| syntax.is(at, word));
        tokens.filter_map(move |at| Some((syntax, definition(syntax, at)?)))
    });
    let definitions: Vec<_> = definitions.take(MAX_NAMESAKES + 1).collect();
    definitions.len() <= MAX_NAMESAKES
        && definitions.into_iter().any(|(syntax, it)| match it {
            Definition::Class { scope, name } => {
                class_needs_host(view, syntax, scope, name, depth - 1)
            }
            Definition::Alias(target) => needs_host(view, syntax, target, depth - 1),
        })
}

enum Definition {
    Class { scope: usize, name: usize },
    Alias(Range<usize>),
}

/// The type that the name at a token defines.
fn definition(syntax: &Syntax, name: usize) -> Option<Definition> {
    let scope = syntax.scope_of(name);
    if syntax.scopes[scope].kind == ScopeKind::Class && syntax.scopes[scope].name == Some(name) {
        Some(Definition::Class { scope, name })
    } else if syntax.is(name - 1, "using") && syntax.is(name + 1, "=") {
        let mut words = syntax.head_words(name + 2..syntax.code.end);
        Some(Definition::Alias(
            name + 2..words.find(|&at| syntax.is(at, ";"))?,
        ))
    } else {
        let start = syntax
            .is(name + 1, ";")
            .then(|| syntax.statement_start(name))?;
        (syntax.is(start, "typedef")).then_some(Definition::Alias(start..name))
    }
}

fn class_needs_host(view: &View, syntax: &Syntax, class: usize, name: usize, depth: usize) -> bool {
    let tokens = syntax.scopes[class].tokens.clone();
    let open = (name..tokens.end).find(|&at| syntax.is(at, "{"));
    let has_base = |colon: usize| {
        let bases = syntax.declarations_in(colon + 1..open.unwrap_or(colon + 1));
        bases
            .into_iter()
            .any(|it| needs_host(view, syntax, it, depth))
    };
    let is_member = |at: usize| {
        let declarations = syntax.declarations_of(syntax.word(at)).iter();
        let mut members = declarations.filter(|it| it.name == at && it.scope == class);
        members.any(|it| {
            it.kind == DeclarationKind::Variable
                && !syntax.mentions(syntax.statement_start(at)..at, &["static"])
                && !syntax.mentions(at - 1..at, &["*", "&", "const", "__restrict__"])
                && needs_host(view, syntax, it.specifier.clone(), depth)
        })
    };
    let mut methods = syntax.functions.iter().filter(|it| it.parent == class);
    methods.any(|it| copies_on_host(view, syntax, it, syntax.word(name)))
        || (syntax.is(name + 1, ":") && has_base(name + 1))
        || tokens.filter(|&at| syntax.is_name(at)).any(is_member)
}

/// Whether a method is a copy constructor or destructor that does some work, and only on the host.
fn copies_on_host(view: &View, syntax: &Syntax, method: &Function, class: &str) -> bool {
    let Some(name) = method.name.filter(|&at| syntax.is(at, class)) else {
        return false;
    };
    let copies = matches!(&syntax.parameters(method)[..], [only]
        if syntax.mentions(only.clone(), &[class]) && syntax.mentions(only.clone(), &["&"]));
    let works = match method.body {
        Some(open) => !syntax.is(open + 1, "}") || syntax.mentions(method.head.clone(), &["new"]),
        None => !syntax.mentions(method.head.clone(), &["default", "delete"]),
    };
    (copies || syntax.is(name - 1, "~"))
        && works
        && !(view.function_qualifiers(syntax, method)).any(Qualifiers::ON_DEVICE)
}
