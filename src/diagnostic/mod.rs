//! What cuport tells people about a line: codes, severities and explanations.

mod code;
pub mod ignore;

use std::ops::Range;

use serde::Serialize;

pub use code::Code;

/// How much a diagnostic asks of a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    /// Translated, but behaviour or speed may differ.
    Warning,
    /// A person must act.
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

/// One finding in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    /// Bytes of the original file.
    pub range: Range<usize>,
    /// What was found, in one line.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Diagnostic {
    pub fn new(
        code: Code,
        range: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        let (message, help) = (message.into(), help.into());
        Diagnostic {
            code,
            severity: code.severity(),
            range,
            message,
            help,
        }
    }

    /// The same finding in another version of its file, if that has the marked text.
    pub fn moved(mut self, from: &[u8], to: &[u8]) -> Option<Self> {
        let marked = from.get(self.range.clone())?;
        let starts = memchr::memmem::find_iter(to, marked);
        let start = starts.min_by_key(|start| start.abs_diff(self.range.start))?;
        self.range = start..start + marked.len();
        Some(self)
    }
}
