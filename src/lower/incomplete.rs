//! Members that are vectors of a class that is defined later. A constructor or destructor in their
//! class's body was compiled at the end of the source; under C++20 it is compiled where it stands.

use super::editor::Editor;
use crate::sema::{Model, Ref};
use crate::syntax::ast::*;

/// It stands in the class, since builds without SYCL may compile the file too.
const WRAPPER: [&str; 10] = [
    "// Unlike a vector's own members, these are compiled at the end of the source.",
    "template <class V> struct of_incomplete : V {",
    "  using V::V;",
    "  of_incomplete() {}",
    "  of_incomplete(const of_incomplete& other) : V(other) {}",
    "  of_incomplete(of_incomplete&& other) noexcept { V::swap(other); }",
    "  of_incomplete(V other) { V::swap(other); }",
    "  ~of_incomplete() {}",
    "  of_incomplete& operator=(of_incomplete other) { return V::swap(other), *this; }",
    "};",
];

pub fn rewrite(editor: &mut Editor, file: usize) {
    let model = editor.model;
    for class in model.classes_in(file) {
        let mut is_defined = false;
        for &field in &model[class].fields {
            let field = class.with(field);
            let (Base::Named(path), []) = (model[field].ty.base, &model[field].ty.layers[..])
            else {
                continue;
            };
            let span = model[field].span;
            let line = editor.line_break(file, span);
            if model.declared_type(field).library() != Some("vector")
                || !is_only_announced(model, file, path.last() - 1)
                || !makes_members_in_body(model, class)
            {
                continue;
            }
            if !std::mem::replace(&mut is_defined, true) {
                let lines = WRAPPER.into_iter().skip(usize::from(line == " "));
                let text = Vec::from_iter(lines).join(&line);
                editor.before_statement(file, span, &text, true);
            }
            editor.wrap(file, path, "of_incomplete<", ">");
        }
    }
}

fn makes_members_in_body(model: &Model, class: Ref<ClassId>) -> bool {
    let (words, own) = (model.words(class.file()), &model[class]);
    let is_special = |it: Span| {
        own.name
            .is_some_and(|name| words.is(it.last(), words.last_name(name)))
    };
    let mut functions = model.functions_in(class.file()).map(|it| &model[it]);
    functions.any(|it| {
        own.span.holds(it.span.start) && it.body.is_some() && it.name.is_some_and(is_special)
    })
}

/// Whether the name at `at` is that of a class which the file has declared and not yet defined.
fn is_only_announced(model: &Model, file: usize, at: At) -> bool {
    let words = model.words(file);
    let is_key = |key: At| matches!(words.text(key), "struct" | "class");
    // `struct X;` or `typedef struct Y X;`
    let announced = |key: At| {
        let last = key + 1 + At::from(words.is(key.wrapping_sub(1), "typedef"));
        let is_it = is_key(key) && words.is(last, words.text(at)) && words.is(last + 1, ";");
        (is_it && !words.is(key.wrapping_sub(1), "friend")).then(|| words.text(key + 1))
    };
    let is_defined = |name: &str| {
        let mut classes = model.classes_in(file).map(|it| &model[it]);
        classes
            .any(|it| it.span.start < at && it.name.is_some_and(|it| words.last_name(it) == name))
    };
    words.is_name(at)
        && (0..at)
            .find_map(announced)
            .is_some_and(|name| !is_defined(name))
}
