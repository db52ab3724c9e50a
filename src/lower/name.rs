//! Applies the rules for names, and reports the CUDA names that have none.

use std::collections::BTreeSet;
use std::ops::Range;

use super::call;
use super::context::Context;
use super::meaning::{Meaning, Route, What};
use super::owner::Owner;
use crate::diagnostic::{Code, Severity};
use crate::edit::Part;
use crate::rules::{Entry, Namespace, Rule, Trait};
use crate::sema::{Seen, SymbolKind, Usage};
use crate::source::Kind;
use crate::syntax::DeclarationKind;

const UNKNOWN_HELP: &str = "Port this line by hand, or map the name in a file for `--rules`.";

pub fn rewrite(cx: &mut Context) {
    let has_prefixes = |start: &String| cx.rules.prefixes.keys().any(|it| it.starts_with(start));
    let directives: BTreeSet<&str> = cx.routes.iter().filter_map(Route::directive).collect();
    let opened = directives.into_iter().map(|it| format!("{it}::"));
    let opened: Vec<String> = opened.filter(has_prefixes).collect();
    cx.each_open(|cx, at| {
        if !cx.syntax.is_name(at) {
            return;
        }
        match cx.meaning(at) {
            Some(meaning) => match meaning.what {
                What::Name(entry) => name(cx, &meaning, entry),
                What::Namespace(entry) | What::Member(entry) => namespace(cx, &meaning, entry),
            },
            None => unknown(cx, at, &opened),
        }
    });
}

/// Whether a rule holds where its name stands.
fn applies(cx: &Context, meaning: &Meaning, entry: &Entry<Rule>) -> bool {
    let (syntax, Range { start: at, end }) = (cx.syntax, meaning.tokens.clone());
    let has = |wanted: Trait| entry.rule.traits.contains(&wanted);
    let is_called = || {
        syntax.is_called(end - 1)
            || cx.usage(end - 1).contains(Usage::CALLED)
            || cx.planned.called.contains(&(end - 1))
    };
    let is_alias = || {
        syntax
            .define_of(at)
            .is_some_and(|it| it.parameters.is_none() && it.body == meaning.tokens)
    };
    let is_declared = !cx.rules.families[entry.family].builtin
        || (cx.view.compiled_as(Kind::Cuda) && !cx.view.truth(at).in_c)
        || cx.in_device_function(at);
    is_declared
        && (!has(Trait::Called) || is_called() || is_alias() || is_imported(cx, at))
        && (!has(Trait::DeviceCode) || cx.runs_on_device(at))
}

/// Whether the name is that of `using ::name;`, which brings in all its overloads.
fn is_imported(cx: &Context, at: usize) -> bool {
    cx.syntax.is(at - 1, "::") && cx.syntax.is(at - 2, "using") && cx.syntax.is(at + 1, ";")
}

fn name<'a>(cx: &mut Context<'a>, meaning: &Meaning, entry: &'a Entry<Rule>) {
    if !applies(cx, meaning, entry) {
        return;
    }
    let (syntax, rule, Range { start: at, end }) = (cx.syntax, &entry.rule, meaning.tokens.clone());
    let is_active = cx.rules.active(&meaning.key).is_some();
    let owner = match () {
        _ if is_active && meaning.tokens.len() == 1 => cx.owner(at, Some(rule)),
        _ if is_active
            && is_program_namespace(cx, meaning)
            && cx.view.is_declared_nearby(syntax.word(end - 1)) =>
        {
            Owner::Program
        }
        _ => Owner::Cuda,
    };
    let is_label = syntax.is(at - 1, "case") && rule.traits.contains(&Trait::PlainAsLabel);
    let headers = cx
        .rules
        .includes(if is_label { &None } else { &rule.include }, entry.family);
    match (owner, &rule.to) {
        (Owner::Program, _) | (Owner::Both, None) => return,
        (Owner::Both, _) if super::torch::is_absent(cx, headers) => return,
        (Owner::Both, Some(to)) => {
            cx.need_all(at, headers);
            return add_overload(cx, meaning, rule, to, headers);
        }
        (Owner::Cuda, _) => {}
    }
    if let Some(code) = rule.code {
        let verdict = if rule.to.is_some() || code.severity() != Severity::Error {
            "may behave differently"
        } else {
            "cannot be migrated"
        };
        cx.report(
            code,
            at..end,
            format!("`{}` {verdict}", meaning.key),
            rule.help.as_deref().unwrap_or(code.summary()),
        );
    }
    report_refused(cx, meaning, rule);
    let whole = at - usize::from(syntax.is(at - 1, "::") && cx.is_open(at - 1))..end;
    if is_active
        && cx.view.truth(at).in_c
        && let Some(header) = cx.rules.c_header(entry.family)
    {
        return in_c_code(cx, whole, rule, header);
    }
    if let Some(name) = rule.c.as_ref().filter(|_| cx.view.truth(at).in_c) {
        cx.replace(whole, name);
        return cx.need_all(at, &cx.rules.families[entry.family].include);
    }
    if rule.traits.contains(&Trait::Allocates) {
        super::typed::drop_cast_to_void(cx, end - 1);
    }
    let is_cudas = || cx.in_device_function(at) && cx.owner(at, Some(rule)) == Owner::Cuda;
    if (is_active || (!rule.forms.is_empty() && is_cudas()))
        && call::rewrite(cx, whole.clone(), rule, headers)
    {
        return;
    }
    let is_called = syntax.is_called(end - 1) || cx.usage(end - 1).contains(Usage::CALLED);
    let is_unused = syntax.define_of(at).is_some() && !cx.seen(at).contains(Seen::COMPILED);
    if let Some(value) = rule
        .value
        .as_ref()
        .filter(|_| !is_called && !is_unused && !is_imported(cx, at))
    {
        if value.is_empty() {
            let message = format!("`{}` can be called, but not used as a value", meaning.key);
            return cx.report(
                Code::NoEquivalent,
                whole,
                message,
                "Pass a function or a lambda that calls it.",
            );
        }
        cx.need(at, "cuport/functions.hpp");
        cx.need_all(at, headers);
        return cx.replace(whole, value);
    }
    match &rule.to {
        Some(to) if to.is_empty() => cx.remove(whole),
        Some(to) if cx.pasted.contains(&at) && to.contains("::") => {
            cx.out.usings.insert(format!("using {to};"));
            cx.replace(whole, to.rsplit("::").next().unwrap_or(to));
        }
        // Parentheses keep a call from the program's macro of the same name.
        Some(to)
            if to.contains("::") && syntax.is(end, "(") && cx.macro_takes(&format!("{to}(")) =>
        {
            cx.replace(whole, &format!("({to})"));
        }
        Some(to) if rule.traits.contains(&Trait::Imported) && meaning.via.is_none() => {
            let tokens = with_class_key(cx, whole);
            cx.close(tokens.clone());
            cx.imports.entry(to).or_default().push(tokens);
        }
        Some(to) if to.contains("::") => respell(cx, meaning, with_class_key(cx, whole), to),
        Some(to) => respell(cx, meaning, whole, to),
        None if rule.code.is_some() => return cx.close(whole),
        None if is_active => {
            let message = format!("`{}` is not used in a way that a rule knows", meaning.key);
            let help = format!(
                "Write the call out with all its arguments; `cuport explain {}` shows the forms.",
                meaning.key
            );
            return cx.report(Code::NoEquivalent, whole, message, help);
        }
        None => {}
    }
    cx.need_all(at, headers);
}

fn report_refused(cx: &mut Context, meaning: &Meaning, rule: &Rule) {
    let (syntax, open) = (cx.syntax, meaning.tokens.end);
    let is_refused = |&at: &usize| rule.refuses.iter().any(|word| syntax.is(at, word));
    if !rule.refuses.is_empty()
        && let Some(at) = (open..syntax.skip(open)).find(is_refused)
    {
        let message = format!(
            "`{}` cannot be migrated with `{}`",
            meaning.key,
            syntax.word(at)
        );
        let help = rule.help.as_deref().unwrap_or(Code::NoEquivalent.summary());
        cx.report(Code::NoEquivalent, at..at + 1, message, help);
    }
}

/// A type's name with the `struct` or `enum` before it, which cannot stand before an alias.
fn with_class_key(cx: &Context, name: Range<usize>) -> Range<usize> {
    let key = name.start - 1;
    let is_elaborated = matches!(cx.syntax.word(key), "struct" | "enum" | "union" | "class")
        && cx.is_open(key)
        && !cx.loses_directive(key..name.start + 1, &[])
        && !cx.syntax.is(name.end, "<");
    if is_elaborated { key..name.end } else { name }
}

fn in_c_code(cx: &mut Context, tokens: Range<usize>, rule: &Rule, header: &str) {
    let files = &cx.view.inputs.project.files;
    match &rule.c {
        Some(_)
            if cx.syntax.is(tokens.end, "(")
                && !files
                    .iter()
                    .any(|it| matches!(it.kind, Kind::Cuda | Kind::Cpp)) =>
        {
            let target = cx.rules.target.name().to_uppercase();
            let help = format!(
                "Add an empty `.cu` file to the program, where the {target} calls can be compiled."
            );
            cx.report(
                Code::NoEquivalent,
                tokens,
                format!("{target} cannot be called from a program that is all C"),
                help,
            );
        }
        Some(name) => {
            cx.replace(with_class_key(cx, tokens.clone()), name);
            cx.need(tokens.start, header);
        }
        None if rule.code.is_some() => {}
        None if rule.to.as_deref() == Some("") => cx.remove(tokens),
        None => {
            let message = format!("`{}` has no form for C", cx.syntax.spelling(tokens.clone()));
            cx.report(
                Code::NoEquivalent,
                tokens,
                message,
                "Move this into a C++ file, behind an `extern \"C\"` function.",
            );
        }
    }
}

/// Makes CUDA's overloads visible beside the program's.
fn add_overload(cx: &mut Context, meaning: &Meaning, rule: &Rule, to: &str, headers: &[String]) {
    let at = meaning.tokens.start;
    if meaning.via.is_some() {
        // The `using` that brought CUDA's in now brings in the new ones.
    } else if cx.keeps_name(at, Some(rule)) {
        cx.out.usings.insert(format!("using {to};"));
    } else if to.contains("::") && cx.view.truth(at).live {
        // The line stands at the top of the source, whatever branch this use is in.
        cx.need_all(0, headers);
        cx.out
            .forwarders
            .insert(format!("CUPORT_OVERLOAD({}, {to})", cx.syntax.word(at)));
        cx.need(0, "cuport/overload.hpp");
    }
}

/// Writes `to` for a name, through the source's alias or `using` if that still leads there.
fn respell(cx: &mut Context, meaning: &Meaning, tokens: Range<usize>, to: &str) {
    let Some(via) = &meaning.via else {
        return cx.replace(tokens, to);
    };
    let namespace = cx
        .rules
        .namespaces
        .get(&via.target)
        .and_then(|it| it.rule.to.as_deref());
    match namespace.and_then(|namespace| to.strip_prefix(namespace)?.strip_prefix("::")) {
        _ if via.target == meaning.key && matches!(meaning.what, What::Namespace(_)) => {}
        _ if via.target == meaning.key => cx.replace(tokens, to.rsplit("::").next().unwrap_or(to)),
        Some(rest) if via.is_spelled => {
            let alias = meaning.tokens.start;
            cx.close(tokens.clone());
            cx.rebuild(tokens, vec![cx.keep(alias..alias + 2), Part::from(rest)]);
        }
        rest => cx.replace(tokens, rest.unwrap_or(to)),
    }
}

/// Whether the program has a namespace or class of the name that a qualified name starts with.
fn is_program_namespace(cx: &Context, meaning: &Meaning) -> bool {
    let mut symbols = cx.view.symbols_at(meaning.tokens.start).into_iter();
    meaning.via.is_none()
        && symbols.any(|it| {
            it.kind == SymbolKind::Namespace
                || it
                    .declaration()
                    .is_some_and(|it| it.kind == DeclarationKind::Type)
        })
}

fn namespace<'a>(cx: &mut Context<'a>, meaning: &Meaning, entry: &'a Entry<Namespace>) {
    let (rule, tokens) = (&entry.rule, meaning.tokens.clone());
    if is_program_namespace(cx, meaning) {
        return;
    }
    let to = match &rule.to {
        Some(to) if matches!(meaning.what, What::Namespace(_)) => to.clone(),
        Some(to) if rule.open => {
            let mut lengths = meaning.key.rmatch_indices("::").map(|(length, _)| length);
            let length =
                lengths.find(|&length| cx.rules.namespaces.contains_key(&meaning.key[..length]));
            format!("{to}{}", &meaning.key[length.unwrap_or(0)..])
        }
        _ => {
            let help = rule.help.as_deref().unwrap_or(UNKNOWN_HELP);
            cx.report(
                rule.code.unwrap_or(Code::UnknownName),
                tokens.clone(),
                format!("`{}` has no mapping", meaning.key),
                help,
            );
            return cx.close(tokens);
        }
    };
    respell(cx, meaning, tokens.clone(), &to);
    cx.need_all(tokens.start, cx.rules.includes(&rule.include, entry.family));
}

/// `opened` has the qualifiers that a `using namespace` lets the source leave out.
fn unknown(cx: &mut Context, at: usize, opened: &[String]) {
    let (syntax, word) = (cx.syntax, cx.syntax.word(at));
    let qualified = |qualifier: &String| cx.rules.prefix(&format!("{qualifier}{word}"));
    let report = (cx.rules.prefix(word)).or_else(|| opened.iter().find_map(qualified));
    // nvcc's intrinsics are the functions that start with `__` and that nothing declares.
    let is_intrinsic = || {
        word.starts_with("__")
            && !word.ends_with("__")
            && ![
                "__builtin",
                "__atomic_",
                "__sync_",
                "__is_",
                "__has_",
                "__asm",
                "__attribute",
                "__alignof",
                "__typeof",
                "__volatile",
            ]
            .iter()
            .any(|it| word.starts_with(it))
            && !syntax.is_attribute(at)
            && syntax.is(at + 1, "(")
            && cx.runs_on_device(at)
    };
    let is_forward_declaration = || {
        matches!(syntax.word(at - 1), "struct" | "class")
            && matches!(syntax.word(at + 1), ";" | "*")
    };
    // A header that nothing includes does not show which macros its includer would bring.
    let is_orphan = || {
        let files = &cx.view.inputs.project.files;
        (cx.view.units()).all(|unit| files[unit.file].kind == Kind::Header)
    };
    let is_in_unused_macro = || {
        syntax.define_of(at).is_some_and(|define| {
            !cx.seen(at).contains(Seen::COMPILED) && cx.view.is_said_once(syntax.word(define.name))
        })
    };
    if (report.is_none() && !is_intrinsic())
        || syntax.is_member(at)
        || cx.is_qualified(at)
        || syntax.follows_type(at)
        || cx.seen(at).contains(Seen::OWN)
        // CMake's `generate_export_header` defines these while the project is configured.
        || word.ends_with("_EXPORT")
        || cx.is_local(at)
        || cx.view.is_declared_nearby(word)
        || is_forward_declaration()
        || (is_orphan() && cx.view.index.has_macro(word))
    {
        return;
    }
    let (code, help) = report.map_or((Code::UnknownName, UNKNOWN_HELP), |it| (it.code, &it.help));
    if code == Code::UnknownName && is_in_unused_macro() && !is_orphan() {
        return;
    }
    cx.report(
        code,
        at..at + 1,
        format!(
            "`{word}` {}",
            if code == Code::UnknownName {
                "has no mapping"
            } else {
                "cannot be migrated"
            }
        ),
        help,
    );
}
