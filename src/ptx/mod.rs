//! Translates inline PTX into C++. It knows nothing of the file around the `asm` statement.
//!
//! `instructions.toml` says what each instruction becomes.

mod emit;
mod entry;
mod matrix;
mod operands;
mod read;
mod table;
#[cfg(test)]
mod tests;
mod types;

use std::collections::BTreeSet;

use read::Statement;

/// One `"constraint"(expression)` of an `asm` statement.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub constraint: &'a str,
    pub expression: &'a str,
}

/// The parts of an `asm` statement.
#[derive(Clone, Copy, Debug)]
pub struct Asm<'a> {
    /// The template, with its string literals joined and their escapes resolved.
    pub text: &'a str,
    /// Outputs, then inputs.
    pub operands: &'a [Operand<'a>],
    /// In a macro's body, a plain name may stand for any expression.
    pub in_macro: bool,
}

/// C++ that does what the statement did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Translation {
    /// Statements without their last `;`, in which `$0` stands for the first operand's expression.
    pub statements: Vec<String>,
    pub includes: BTreeSet<&'static str>,
}

/// Why a statement has no translation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untranslated {
    #[error("the PTX instruction `{0}` has no translation")]
    Instruction(String),
    #[error("the PTX instruction `{0}` has no translation with the operand `{1}`")]
    Operand(String, String),
    #[error("the PTX register `{0}` is shared with other `asm` statements")]
    SharedRegister(String),
    #[error("this PTX opens or closes a scope of another `asm` statement")]
    SharedScope,
}

/// What kind of assembly a template holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Nothing but comments.
    Empty,
    /// PTX that changes no result, such as a prefetch.
    Hint,
    Ptx,
    /// Another processor's, as far as the text tells.
    Other,
}

pub fn dialect(text: &str) -> Dialect {
    let statements = read::statements(text);
    let names = || {
        statements.iter().filter_map(|statement| match statement {
            Statement::Instruction(instruction) => Some(instruction.name.as_str()),
            Statement::Registers(..) => Some(".reg"),
            Statement::Open | Statement::Close => None,
        })
    };
    if statements.is_empty() {
        Dialect::Empty
    } else if names().next().is_some() && names().all(table::is_hint) {
        Dialect::Hint
    } else if names().any(table::is_ptx) {
        Dialect::Ptx
    } else {
        Dialect::Other
    }
}

/// What a template does, as far as threads' control flow is concerned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Behaviour {
    /// For the whole block.
    pub waits: bool,
    pub uses_lanes: bool,
    /// Its results may differ between threads though its inputs do not.
    pub differs: bool,
    /// It reads what other threads may be writing.
    pub polls: bool,
    pub reads_time: bool,
}

pub fn behaviour(text: &str) -> Behaviour {
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    // Reading is costly, and most templates have no barrier.
    let waits = has(&["bar"])
        && read::statements(text).iter().any(|statement| {
            matches!(statement, Statement::Instruction(instruction)
                if table::find(&instruction.name, instruction.arguments.len())
                    .is_some_and(|found| found.barrier))
        });
    let uses_lanes = has(&[
        "shfl",
        "vote",
        "match",
        "redux",
        "activemask",
        "%lane",
        "warp",
        "mma",
        "matrix",
        "elect",
    ]);
    Behaviour {
        waits,
        reads_time: has(&["%clock", "%globaltimer"]),
        uses_lanes,
        differs: uses_lanes || has(&["%tid", "atom", "%clock"]),
        polls: has(&[
            "ld.volatile",
            "ld.acquire",
            "ld.relaxed",
            "ld.global.acquire",
            "ld.global.cv",
            "ld.cv",
        ]),
    }
}

pub fn translate(asm: Asm) -> Result<Translation, Untranslated> {
    emit::translate(asm, &read::statements(asm.text))
}
