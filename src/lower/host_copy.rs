//! Kernel parameters whose class does work when it is copied or destroyed. CUDA hands a kernel
//! their bytes. A SYCL kernel is an ordinary call, so it takes them by rvalue reference instead.

use super::editor::Editor;
use crate::sema::{FnRef, Model};
use crate::syntax::ast::{Says, Span};

pub fn rewrite(editor: &mut Editor, function: FnRef) {
    let (model, file) = (editor.model, function.file());
    for position in moved_parameters(model, function) {
        let Some(&parameter) = model[function].parameters.get(position) else {
            continue;
        };
        let parameter = &model[function.with(parameter)];
        let end = parameter.name.map_or(parameter.span.end, |name| name.start);
        let end = end - u32::from(parameter.says.contains(Says::VARIADIC));
        editor.wrap(file, Span::new(end - 1, end), "", "&&");
    }
}

/// The positions of a kernel's parameters of that kind. A template decides for its instances.
pub fn moved_parameters(model: &Model, function: FnRef) -> Vec<usize> {
    let kernel = model.primary(function);
    let is_moved = |(position, ty): (usize, _)| {
        let is_value = !model[kernel.with(model[kernel].parameters[position])]
            .ty
            .is_reference();
        (is_value && model.copying_works(kernel.file(), &ty)).then_some(position)
    };
    match model.is_kernel(kernel) {
        true => model
            .parameter_types(kernel)
            .enumerate()
            .filter_map(is_moved)
            .collect(),
        false => Vec::new(),
    }
}
