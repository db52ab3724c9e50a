//! A struct whose only constructor is `S() = default;` could be filled from braces. Under C++20 it
//! can only without that line, which says nothing else.

use super::editor::Editor;
use crate::syntax::ast::*;

pub fn rewrite(editor: &mut Editor, file: usize) {
    let (model, words) = (editor.model, editor.model.words(file));
    for class in model.classes_in(file) {
        let Some(name) = model[class].name.map(|it| words.last_name(it)) else {
            continue;
        };
        let span = model[class].span;
        // Most classes default nothing, and need no search among the file's functions.
        if model[class].fields.is_empty() || !span.range().any(|at| words.is(at, "default")) {
            continue;
        }
        let is_constructor = |it: &&Function| {
            let is_named = |own: Span| words.is(own.last(), name) && !words.is(own.last() - 1, "~");
            span.holds(it.span.start) && it.name.is_some_and(is_named)
        };
        let all = model.functions_in(file).map(|it| &model[it]);
        let [only] = Vec::from_iter(all.filter(is_constructor))[..] else {
            continue;
        };
        let is_closed = |at: At| matches!(words.text(at), "private" | "protected" | "explicit");
        let end = only.list.end;
        if only.parameters.is_empty()
            && words.is(end + 1, "default")
            && !words.is(span.start, "class")
            && !span.range().any(is_closed)
            && !model.is_polymorphic(class)
        {
            editor.wrap(file, Span::new(only.span.start, end + 3), "/* ", " */");
        }
    }
}
