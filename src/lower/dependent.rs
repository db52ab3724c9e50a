//! nvcc takes a member of a dependent type for a template without the keyword `template`.

use super::editor::Editor;
use crate::sema::{Form, Ref, Ty};
use crate::syntax::ast::{ExprId, Span};

/// Adds the keyword in a macro's body, where only the macro's uses show what the names mean.
pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>) {
    let (model, file, words) = (editor.model, expr.file(), editor.model.words(expr.file()));
    let Some(call) = model.call_of(expr).filter(|it| it.form == Form::Method) else {
        return;
    };
    let (name, owner) = (model.name_at(file, call), &call.receiver);
    let place = model.spelled(file, name);
    if words.is(name + 1, "<")
        && matches!(words.text(name.wrapping_sub(1)), "::" | "." | "->")
        && editor
            .syntax(place.file())
            .define_of(place.token())
            .is_some()
        && (owner.is_dependent() || owner.arguments().iter().any(Ty::is_dependent))
        && model.candidates(call).any(|it| model.is_template(it))
        && editor
            .wrap(file, Span::new(name, name + 1), "template ", "")
            .is_some()
    {
        editor.close(file, name);
    }
}
