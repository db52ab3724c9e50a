//! Decides which of an `asm` statement's expressions can be written where PTX mentions them.
//!
//! The statement evaluates each expression once, before its first instruction. An expression for
//! which a later place, or a second one, could give something else gets a variable.

use super::entry::Entry;
use super::read::{Form, Instruction, Statement};
use super::types::{Type, Value};
use super::{Asm, Operand};

pub struct Bound {
    pub value: Value,
    pub output: bool,
    /// The expression may be a pointer, which converts to and from a number only by a cast.
    pub maybe_pointer: bool,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    guarded: bool,
    /// It is mentioned after an instruction that wrote to an output or to memory.
    late: bool,
    /// An instruction's result goes to it.
    written: bool,
}

fn is_output(operand: &Operand) -> bool {
    operand.constraint.starts_with(['=', '+'])
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

fn may_have_effects(expression: &str) -> bool {
    let called = expression.match_indices('(').any(|(at, _)| {
        let before = expression[..at].trim_end();
        before.ends_with(|last: char| last.is_alphanumeric() || "_>)]".contains(last))
    });
    called
        || ["++", "--", "="]
            .iter()
            .any(|sign| expression.contains(sign))
}

fn writes(asm: Asm, instruction: &Instruction) -> bool {
    let mut arguments = instruction.arguments.iter();
    let mut writes = arguments.any(|argument| matches!(argument.form, Form::Address(..)));
    if let Some(first) = instruction.arguments.first() {
        first.each_operand(&mut |number| writes |= asm.operands.get(number).is_some_and(is_output));
    }
    writes
}

fn uses(asm: Asm, statements: &[Statement]) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); asm.operands.len()];
    let mut written = false;
    for statement in statements {
        let Statement::Instruction(instruction) = statement else {
            continue;
        };
        // With two results, each is computed from the arguments.
        let results = match instruction.arguments.first().map(|first| &first.form) {
            Some(Form::Both(..)) => 2,
            _ => 1,
        };
        for argument in &instruction.arguments {
            argument.each_operand(&mut |number| {
                if let Some(uses) = uses.get_mut(number) {
                    uses.count += results;
                    uses.guarded |= instruction.guard.is_some();
                    uses.late |= written;
                }
            });
        }
        written |= writes(asm, instruction);
        if let Some(Form::Operand(number)) = instruction.arguments.first().map(|it| &it.form)
            && let Some(uses) = uses.get_mut(*number)
        {
            uses.written |= Entry::find(instruction).is_some_and(|it| it.found.result.is_some());
        }
    }
    uses
}

/// A name for a new variable, which no expression holds and which is not among `taken`.
pub fn fresh(asm: Asm, stem: &str, taken: &mut Vec<String>) -> String {
    let stem: String = stem.chars().filter(char::is_ascii_alphanumeric).collect();
    let free = |name: &String| {
        let mentions = |operand: &Operand| words(operand.expression).any(|word| word == name);
        !taken.contains(name) && !asm.operands.iter().any(mentions)
    };
    let numbered = (2..).map(|number| format!("ptx_{stem}_{number}"));
    let mut names = std::iter::once(format!("ptx_{stem}")).chain(numbered);
    let name = names.find(free).unwrap_or_default();
    taken.push(name.clone());
    name
}

/// How to refer to each operand that has a known constraint, and the statements to start with.
pub fn bind(
    asm: Asm,
    statements: &[Statement],
    taken: &mut Vec<String>,
) -> (Vec<Option<Bound>>, Vec<String>) {
    let mut start = Vec::new();
    let mut bind_one = |number: usize, operand: &Operand, uses: Uses| {
        let expression = operand.expression.trim();
        if uses.count == 0 {
            start.push(format!("(void)(${number})"));
        }
        let of = Type::of_constraint(operand.constraint)?;
        let output = is_output(operand);
        let literal = expression
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric())
            && expression.starts_with(|first: char| first.is_ascii_digit());
        let constant = literal || operand.constraint == "n";
        let repeated = uses.count > 1 || uses.guarded;
        let fragile = repeated && (asm.in_macro || may_have_effects(expression));
        let mut bound = Bound {
            value: Value::loose(format!("${number}"), of),
            output,
            maybe_pointer: operand.constraint.ends_with('l') && !literal,
        };
        if output {
            let mut others = asm.operands.iter().enumerate();
            let moves = others.any(|(other, changed)| {
                other != number
                    && is_output(changed)
                    && words(expression).any(|word| word == changed.expression.trim())
            });
            if uses.count > 0 && (fragile || moves || expression.contains('?')) {
                bound.value.text = fresh(asm, &format!("out{number}"), taken);
                start.push(format!("auto& {} = ${number}", bound.value.text));
            }
        } else if uses.written || (!constant && (fragile || uses.late)) {
            let name = fresh(asm, &format!("in{number}"), taken);
            let value = match bound.maybe_pointer {
                true => bound.value.cast(),
                false => bound.value.text,
            };
            // An input is in a register, which instructions may use for values of their own.
            let qualifier = if uses.written { "" } else { "const " };
            start.push(format!("{qualifier}{} {name} = {value}", of.cpp));
            bound.output = uses.written;
            bound.value = Value::exact(name, of);
            bound.maybe_pointer = false;
        }
        Some(bound)
    };
    let operands = asm.operands.iter().zip(uses(asm, statements)).enumerate();
    let bound = operands
        .map(|(number, (operand, uses))| bind_one(number, operand, uses))
        .collect();
    (bound, start)
}
