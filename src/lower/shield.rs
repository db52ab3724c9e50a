//! Hides a program's macros while SYCL's headers are read, since those may use the same words as names.

use std::collections::BTreeSet;

use crate::sema::View;
use crate::syntax::Syntax;

/// The longer words in capitals that those headers use as names, and programs as macros.
const CAPITALS: &str = "API COMPLEX DIMENSION DOUBLE INPLACE LHS MAX_ARRAY_SIZE MAX_DIMENSIONS
    PRECISION REAL RHS SINGLE THREAD_LIMIT TRACE_ALL VALUE VERSION WORKSPACE";

/// The lines before the includes, and those after them.
pub fn lines(names: BTreeSet<&str>) -> (Vec<String>, Vec<String>) {
    let hide = |name: &&str| {
        [
            format!("#pragma push_macro(\"{name}\")"),
            format!("#undef {name}"),
        ]
    };
    let restore = |name: &&str| format!("#pragma pop_macro(\"{name}\")");
    (
        names.iter().flat_map(hide).collect(),
        names.iter().map(restore).collect(),
    )
}

/// The macros, such as `K`, that may hold at the top of a source.
pub fn given_by_build<'a>(view: &View<'a>) -> BTreeSet<&'a str> {
    let settings = &view.inputs.project.settings;
    let defines = settings
        .defines
        .iter()
        .chain(&view.inputs.flags[view.file].defines);
    let names = defines.map(|define| define.split(['=', '(']).next().unwrap_or(define));
    let is_like_code = |name: &&str| {
        !name.starts_with('_') && (name.len() <= 2 || name.contains(char::is_lowercase))
    };
    // Some build may set a macro that the sources test, or that they use and do not declare.
    let may_be_given = |name: &&str| {
        let tests = |syntax: &Syntax| {
            let mut lines = syntax.branches[1..]
                .iter()
                .map(|it| &syntax.directives[it.directive]);
            lines.any(|it| syntax.mentions(it.tokens.clone(), &[name]))
        };
        let mut users = view.syntaxes_with(name);
        view.build_define(name).is_some()
            || users.any(|it| tests(it) || !view.is_declared_nearby(name))
    };
    let capitals = CAPITALS.split_whitespace().filter(may_be_given);
    names.filter(is_like_code).chain(capitals).collect()
}

/// Those that may hold at an offset further down.
pub fn defined_before<'a>(view: &View<'a>, offset: usize) -> BTreeSet<&'a str> {
    let is_like_code = |name: &&str| {
        let is_listed = CAPITALS.split_whitespace().any(|it| it == *name);
        !name.starts_with('_')
            && (name.len() <= 2 || !name.contains(char::is_uppercase) || is_listed)
    };
    let mut names = given_by_build(view);
    let units = view.units().flat_map(|unit| unit.closure.iter().copied());
    for file in BTreeSet::from_iter(units) {
        let syntax = &view.inputs.facts[file].syntax;
        let is_earlier = |&at: &usize| file != view.file || syntax.start(at) < offset;
        let defined = syntax.defines.iter().map(|it| it.name).filter(is_earlier);
        let has_complex = syntax
            .includes
            .iter()
            .any(|it| it.path == super::c_complex::HEADER);
        names.extend(has_complex.then_some("I"));
        names.extend(defined.map(|at| syntax.word(at)).filter(is_like_code));
    }
    names
}
