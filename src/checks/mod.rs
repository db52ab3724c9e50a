//! Questions to the model that end in diagnostics. They make no edits.

mod device_code;
mod hip;
pub mod spin;
mod warps;

pub use device_code::is_host_function;

use crate::diagnostic::Code;
use crate::sema::{Model, Place};
use crate::source::Target;

/// A diagnostic at a written token.
#[derive(Clone, Debug)]
pub struct Finding {
    pub place: Place,
    pub code: Code,
    pub message: String,
    pub help: String,
}

impl Finding {
    pub fn new(
        place: Place,
        code: Code,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Finding {
            place,
            code,
            message: message.into(),
            help: help.into(),
        }
    }
}

pub fn all(model: &Model) -> Vec<Finding> {
    let target = model.inputs.rules.target;
    let of_file = |file: usize| {
        let mut findings = spin::check(model, file);
        findings.extend(match target {
            Target::Sycl => device_code::check(model, file),
            Target::Hip => hip::check(model, file),
        });
        findings.extend(warps::check(model, file));
        findings
    };
    model.each_file(of_file).into_iter().flatten().collect()
}
