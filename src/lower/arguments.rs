//! Spells out the conversions of a launch's arguments that a forwarding call could not make, and
//! those that would otherwise happen on the device.

use super::editor::Editor;
use super::spell::Speller;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{CONSTRUCTOR, CONVERSION, Call, Callee, FnRef, Meaning, Model, Ref, Ty};
use crate::syntax::ast::*;

pub fn rewrite(editor: &mut Editor, launch: Ref<ExprId>, findings: &mut Vec<Finding>) {
    let (model, file) = (editor.model, launch.file());
    let Some(call) = model.call_of(launch).filter(|it| it.is_launch) else {
        return;
    };
    let is_deduced = model.launched(launch) == Callee::Deduced;
    for (position, &argument) in call.arguments.iter().enumerate() {
        let Expr { span, kind, .. } = &model[launch.with(argument)];
        let parameter = |it: &FnRef| {
            model[*it]
                .parameters
                .get(position)
                .map(|&id| (*it, it.with(id)))
        };
        let parameters: Vec<_> = call
            .callees
            .functions
            .iter()
            .filter_map(parameter)
            .collect();
        let written = || {
            let mut all = parameters
                .iter()
                .map(|&(kernel, id)| type_text(model, kernel, id, file, call));
            let first = all.next()??;
            all.all(|it| it.as_ref() == Some(&first)).then_some(first)
        };
        let types = || parameters.iter().map(|it| model.declared_type(it.1));
        let is_pointer = !parameters.is_empty() && types().all(|it| it.depth > 0);
        let text = model
            .words(file)
            .spelling(model[launch.with(model.tree(file).without_parentheses(argument))].span);
        let given = model.type_of(launch.with(argument));
        let edit = match kind {
            ExprKind::List(_) => written().and_then(|name| match name.contains([' ', '*']) {
                true => editor.wrap(file, *span, &format!("std::type_identity_t<{name}>"), ""),
                false => editor.wrap(file, *span, &name, ""),
            }),
            _ if !is_deduced => continue,
            _ if (text == "0" && is_pointer)
                || (text == "NULL" && (is_pointer || parameters.is_empty())) =>
            {
                editor.replace(file, *span, "nullptr")
            }
            _ if types().any(|wanted| may_convert_by_code(model, file, given, &wanted)) => {
                let cast = written().and_then(|name| {
                    editor.wrap(file, *span, &format!("static_cast<{name}>("), ")")
                });
                // If the type is not known, most likely it is the parameter's own.
                cast.or(Some(()).filter(|()| given.is_open()))
            }
            _ => continue,
        };
        findings.extend(edit.is_none().then(|| Finding {
            place: model.site(file, span.start),
            code: Code::UnreadConstruct,
            message: "this argument must be converted on the host, to a type that cuport cannot name here".to_owned(),
            help: "Write the parameter's type before it.".to_owned(),
        }));
    }
}

/// Whether a constructor or a conversion function may run to make the parameter from the argument.
fn may_convert_by_code<'a>(
    model: &Model<'a>,
    file: usize,
    given: &Ty<'a>,
    wanted: &Ty<'a>,
) -> bool {
    let resolver = model.resolver(file, ScopeId::new(0));
    let has = |ty: &Ty<'a>, name| {
        ty.class().is_some() && matches!(resolver.member_named(ty, name), Meaning::Functions(..))
    };
    let converts = |given: &Ty<'a>| match () {
        _ if given.class().is_some() && given.class() == wanted.class() => false,
        _ if given.is_unknown() => {
            given.depth == 0
                && wanted.class().is_some()
                && (model.declares(CONVERSION) || has(wanted, CONSTRUCTOR))
        }
        _ if given.class().is_some() => has(given, CONVERSION) || wanted.class().is_some(),
        _ if given.library().is_some() => {
            wanted.class().is_some()
                || (given.library() == Some("device_reference") && wanted.is_builtin())
        }
        _ => has(wanted, CONSTRUCTOR),
    };
    let is_deduced = wanted.is_unknown() || matches!(wanted.kind, crate::sema::Kind::Parameter(_));
    !is_deduced && model.possible(file, given).iter().any(converts)
}

/// A parameter's type as the place of a launch can write it.
fn type_text(
    model: &Model,
    kernel: FnRef,
    parameter: Ref<VariableId>,
    file: usize,
    call: &Call,
) -> Option<String> {
    let given = super::needs::given(model, kernel, file, call)?;
    let elsewhere = Some((Ref::new(file, call.scope), &given[..]));
    Speller {
        model,
        scope: kernel.with(model[kernel].scope),
        elsewhere,
    }
    .ty(&model[parameter].ty)
}
