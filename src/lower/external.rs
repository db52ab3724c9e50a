//! SYCL needs to be told of a device function that another source calls.

use super::editor::Editor;
use crate::syntax::Qualifiers;
use crate::syntax::ast::{At, Span};

pub fn rewrite(editor: &mut Editor) {
    let model = editor.model;
    for function in model.external_functions() {
        let (file, words, head) = (
            function.file(),
            model.words(function.file()),
            &model[function],
        );
        let is_qualifier =
            |&at: &At| Qualifiers::of(words.text(at)).any(Qualifiers::ON_DEVICE | Qualifiers::HOST);
        let Some(at) = (head.span.start..head.list.start).find(is_qualifier) else {
            continue;
        };
        if model.site(file, at) == model.spelled(file, at) {
            editor.replace(file, Span::new(at, at + 1), "SYCL_EXTERNAL");
        } else {
            // A macro that stands for qualifiers has other uses, so the mark goes before its name.
            let is_same_use = |&it: &At| model.site(file, it) == model.site(file, at);
            let name = head.name.map_or(at, |it| it.start);
            let start = (head.span.start..=at)
                .find(is_same_use)
                .filter(|_| !is_same_use(&name));
            editor.open(file, start.unwrap_or(at), "SYCL_EXTERNAL ");
        }
        editor.need(file, at, "cuport/base.hpp");
    }
}
