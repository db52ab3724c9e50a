//! nvcc finds members of dependent types that C++ finds only after `template` or `this->`.

use super::editor::Editor;
use crate::sema::{Call, Form, Ref, Ty};
use crate::syntax::ast::{ExprId, Says, Span};

pub fn rewrite(editor: &mut Editor, expr: Ref<ExprId>) {
    let call = editor.model.call_of(expr);
    if let Some(call) = call.filter(|it| it.form == Form::Method) {
        add_keyword(editor, expr.file(), call);
        name_object(editor, expr, call);
    }
}

/// In device code, nvcc looks for a plain name in the dependent bases too, if nothing else has it.
fn name_object(editor: &mut Editor, expr: Ref<ExprId>, call: &Call) -> Option<()> {
    let (model, file) = (editor.model, expr.file());
    let is_plain = call.object.is_none() && !call.is_qualified;
    if !is_plain || !call.receiver.arguments().iter().any(Ty::is_open) {
        return None;
    }
    let caller = expr.with(model.tree(file).function_of(expr.id)?);
    let own = model.owners(caller).next()?;
    let is_cudas = model.inputs.rules.names.contains_key(call.name);
    if is_cudas || !model.is_device_code(expr) || !model.is_only_inherited(caller, call) {
        return None;
    }
    let name = model.name_at(file, call);
    let mut object = match model.says(caller, Says::STATIC) {
        true => format!("{}::", model.words(own.file()).last_name(model[own].name?)),
        false => "this->".to_owned(),
    };
    if model.words(file).is(name + 1, "<") {
        object += "template ";
    }
    editor.wrap(file, Span::new(name, name + 1), &object, "")
}

/// Adds the keyword in a macro's body, where only the macro's uses show what the names mean.
fn add_keyword(editor: &mut Editor, file: usize, call: &Call) {
    let (model, words) = (editor.model, editor.model.words(file));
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
