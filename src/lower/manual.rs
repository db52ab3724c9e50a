//! Keeps a feature that must be ported by hand to one error for each call.

use super::context::Context;
use crate::diagnostic::{Code, Diagnostic, Severity};

const FEATURES: [Code; 5] = [
    Code::ModuleLoading,
    Code::RuntimeCompilation,
    Code::GraphicsInterop,
    Code::InterProcess,
    Code::VirtualMemory,
];

/// Makes notes of the errors on a feature's headers, types and constants. A file without a call
/// keeps its first error, since it does not compile either.
pub fn keep_errors_to_calls(cx: &mut Context) {
    let syntax = cx.syntax;
    let is_call = |it: &Diagnostic| syntax.text[it.range.end..].trim_start().starts_with('(');
    for code in FEATURES {
        let diagnostics = cx.out.diagnostics.iter_mut();
        let mut errors: Vec<&mut Diagnostic> = diagnostics
            .filter(|it| it.code == code && it.severity == Severity::Error)
            .collect();
        errors.sort_by_key(|it| it.range.start);
        let kept = usize::from(!errors.iter().any(|it| is_call(it)));
        for diagnostic in errors.into_iter().skip(kept).filter(|it| !is_call(it)) {
            diagnostic.severity = Severity::Note;
        }
    }
}
