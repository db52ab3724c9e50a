//! C's complex numbers in C++. `<complex.h>` has them only in GNU's dialect, which was the default.

use super::context::Context;
use crate::edit::Edit;

pub const HEADER: &str = "complex.h";
const SIGNS: [&str; 6] = [
    "_Complex",
    "creal",
    "crealf",
    "cimag",
    "cimagf",
    "_Complex_I",
];

/// Has each include of the header bring them in, if the program uses them.
pub fn open(cx: &mut Context) {
    let (syntax, view, model) = (cx.syntax, cx.view, cx.model);
    let is_used = |name: &str| {
        let mut files = view.related_files().iter();
        let is_own = !name.starts_with('_') && model.declares(name);
        !is_own && files.any(|&it| view.inputs.facts[it].mentions(name))
    };
    let is_wanted = || {
        view.macros("I").next().is_none()
            && view.units().any(|it| it.uses_cuda)
            && SIGNS.into_iter().any(is_used)
    };
    for include in syntax
        .includes
        .iter()
        .filter(|it| it.path == HEADER && is_wanted())
    {
        let end = syntax.directives[include.directive].bytes.end;
        let line = format!("#define I _Complex_I{}", syntax.newline(0));
        cx.need(include.token, "cuport/c_complex.hpp");
        cx.out.edits.push(Edit::insert(end, line));
    }
}
