//! Tests of `__CUDA_ARCH__`, in forms that a compiler with no device pass can take.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::context::Context;
use crate::source::Kind;
use crate::syntax::{Directive, Qualifiers, Syntax};

const ARCH: &str = "__CUDA_ARCH__";

/// Returns the tokens of directives that it has replaced.
pub fn rewrite(cx: &mut Context) -> BTreeSet<usize> {
    let syntax = cx.syntax;
    if !cx.view.inputs.project.settings.acpp || cx.view.compiled_as(Kind::C) {
        return BTreeSet::new();
    }
    let mut chains: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (at, branch) in syntax.branches.iter().enumerate().skip(1) {
        chains.entry(branch.first).or_default().push(at);
    }
    let replaced = chains.values().filter_map(|chain| rewrite_chain(cx, chain));
    replaced.flatten().collect()
}

fn rewrite_chain(cx: &mut Context, chain: &[usize]) -> Option<Vec<usize>> {
    let (syntax, truths) = (cx.syntax, &cx.view.link().truths);
    let line = |branch: usize| &syntax.directives[syntax.branches[branch].directive].tokens;
    let conditions = || (chain.iter()).flat_map(|&it| line(it).start + 2..line(it).end);
    let tests = Vec::from_iter(conditions().filter(|&at| syntax.is(at, ARCH)));
    let first = *tests.first()?;
    // Where it stays as it is, this header is what refuses it.
    cx.need(first, "cuport/capability.hpp");

    let end = syntax.branches[*chain.last()?].bytes.end;
    let whole = syntax.code_in(syntax.start(first)..end);
    let around = Vec::from_iter(syntax.functions_around(whole.start));
    let is_in = |test: fn(Qualifiers) -> bool| around.iter().any(|&it| test(cx.qualifiers[it]));
    let is_known = conditions()
        .all(|at| !syntax.is_name(at) || tests.contains(&at) || syntax.is(at, "defined"));
    let sides_agree = (chain.iter()).all(|&it| truths[it].on_device == truths[it].on_host);
    if is_in(Qualifiers::is_device_only) || (is_known && sides_agree) {
        for &at in &tests {
            cx.replace(at..at + 1, "CUPORT_CAPABILITY");
        }
        return Some(tests);
    }

    let closing = syntax.directives.partition_point(|it| it.bytes.start < end);
    let closing = syntax.directives.get(closing)?.tokens.clone();
    let body = |branch: usize| syntax.code_in(syntax.branches[branch].bytes.clone());
    let is_simple = |&branch: &usize| holds_statements(syntax, body(branch), whole.end);
    let is_pragma = |it: &Directive| syntax.is(it.tokens.start + 1, "pragma");
    let inner = &syntax.directives[syntax.branches[chain[0]].directive..];
    let inner = inner.iter().take_while(|it| it.bytes.start < end);
    if around.is_empty()
        || !is_known
        || !matches!(syntax.word(whole.start - 1), ";" | "{" | "}")
        || syntax.is(whole.end, "else")
        || !chain.iter().all(is_simple)
        || inner.filter(|it| !is_pragma(it)).count() > chain.len()
    {
        return None;
    }

    let indent = syntax.indent(syntax.start(whole.start));
    let newline = syntax.newline(syntax.start(first));
    let mut close = String::new();
    for &branch in chain {
        let (open, next_close) = match (truths[branch].on_device, truths[branch].on_host) {
            (true, _) => (
                format!("{indent}CUPORT_ON_DEVICE({{"),
                format!("{indent}}})"),
            ),
            (_, true) => (format!("{indent}CUPORT_ON_HOST({{"), format!("{indent}}})")),
            _ => ("#if 0".to_owned(), "#endif".to_owned()),
        };
        let gap = if close.is_empty() { "" } else { newline };
        cx.replace(line(branch).clone(), &format!("{close}{gap}{open}"));
        close = next_close;
    }
    cx.replace(closing, &close);
    cx.need(first, "cuport/sides.hpp");
    Some(tests)
}

/// Whether braces around these tokens change nothing. `after` is the first token past their chain.
fn holds_statements(syntax: &Syntax, tokens: Range<usize>, after: usize) -> bool {
    let mut at = tokens.start;
    while at < tokens.end {
        let outlives = syntax.may_be_declared(at) && !syntax.is(after, "}");
        if outlives || matches!(syntax.word(at), ")" | "}" | "case" | "default") {
            return false;
        }
        at = syntax.closer(at).unwrap_or(at) + 1;
    }
    at == tokens.end && (tokens.is_empty() || matches!(syntax.word(at - 1), ";" | "}"))
}
