//! Writes the C++ for a list of PTX statements.

use std::collections::BTreeSet;

use super::entry::Entry;
use super::matrix::{self, Matrix};
use super::operands::{self, Bound};
use super::read::{Argument, Form, Instruction, Statement};
use super::table;
use super::types::{Kind, Type, Value};
use super::{Asm, Translation, Untranslated};

/// A `.reg` name, or a run of them, and the variables made for it so far.
struct Declared<'a> {
    name: &'a str,
    of: Option<Type>,
    variables: Vec<(String, String)>,
    read: bool,
}

impl Declared<'_> {
    fn covers(&self, name: &str) -> bool {
        let run = || {
            let (stem, count) = self.name.strip_suffix('>')?.split_once('<')?;
            let index: usize = name.strip_prefix(stem.trim())?.parse().ok()?;
            Some(index < count.trim().parse().ok()?)
        };
        run().unwrap_or(self.name == name)
    }
}

struct Emitter<'a> {
    asm: Asm<'a>,
    operands: Vec<Option<Bound>>,
    scopes: Vec<Vec<Declared<'a>>>,
    names: Vec<String>,
    declarations: Vec<String>,
    includes: BTreeSet<&'static str>,
    /// Whether the current instruction's result may be an address.
    gives_address: bool,
}

pub fn translate<'a>(
    asm: Asm<'a>,
    statements: &'a [Statement],
) -> Result<Translation, Untranslated> {
    let mut names = Vec::new();
    let (operands, declarations) = operands::bind(asm, statements, &mut names);
    let mut emitter = Emitter {
        asm,
        operands,
        scopes: vec![Vec::new()],
        names,
        declarations,
        includes: BTreeSet::from(["cuport/base.hpp"]),
        gives_address: false,
    };
    let mut body = Vec::new();
    for statement in statements {
        match statement {
            Statement::Open => emitter.scopes.push(Vec::new()),
            Statement::Close if emitter.scopes.len() == 1 => return Err(Untranslated::SharedScope),
            Statement::Close => drop(emitter.scopes.pop()),
            Statement::Registers(of, names) => emitter.declare(Type::named(of), names),
            Statement::Instruction(instruction) => body.extend(emitter.guarded(instruction)?),
        }
    }
    let [outermost] = emitter.scopes.as_slice() else {
        return Err(Untranslated::SharedScope);
    };
    if let Some(unread) = outermost.iter().find(|declared| !declared.read) {
        return Err(Untranslated::SharedRegister(unread.name.to_owned()));
    }
    if emitter.includes.len() > 1 {
        emitter.includes.remove("cuport/base.hpp");
    }
    Ok(Translation {
        statements: [emitter.declarations, body].concat(),
        includes: emitter.includes,
    })
}

impl<'a> Emitter<'a> {
    fn declare(&mut self, of: Option<Type>, names: &'a [String]) {
        let declared = names.iter().map(|name| Declared {
            name,
            of,
            variables: Vec::new(),
            read: false,
        });
        if let Some(scope) = self.scopes.last_mut() {
            scope.extend(declared);
        }
    }

    fn fresh(&mut self, stem: &str) -> String {
        operands::fresh(self.asm, stem, &mut self.names)
    }

    /// The variable for a declared register.
    fn register(&mut self, name: &str, reading: bool) -> Option<Value> {
        let mut all = self.scopes.iter_mut().flatten();
        let declared = all.rfind(|declared| declared.covers(name))?;
        let of = declared.of?;
        declared.read |= reading;
        if let Some((_, variable)) = declared.variables.iter().find(|(known, _)| known == name) {
            return Some(Value::exact(variable, of));
        }
        let variable = operands::fresh(self.asm, name, &mut self.names);
        declared.variables.push((name.to_owned(), variable.clone()));
        self.declarations.push(format!("{} {variable}{{}}", of.cpp));
        if of.kind == Kind::Narrow {
            self.includes.insert("cuport/half.hpp");
        }
        Some(Value::exact(variable, of))
    }

    fn helper(&mut self, name: &str, value: Value) -> Value {
        self.includes.insert("cuport/ptx.hpp");
        Value::exact(format!("cuport::ptx::{name}({})", value.text), value.of)
    }

    fn read(&mut self, argument: &Argument, wanted: Type) -> Option<Value> {
        let value = match &argument.form {
            Form::Operand(number) => {
                let bound = self.operands.get(*number)?.as_ref()?;
                match bound.maybe_pointer {
                    true => Value::exact(bound.value.cast(), bound.value.of),
                    false => bound.value.clone(),
                }
            }
            Form::Name(name) => self.register(name, true).or_else(|| {
                let (of, cpp, include) = table::special_register(name)?;
                self.includes.extend(include.iter().map(String::as_str));
                Some(Value::loose(cpp, of))
            })?,
            Form::Integer(text) if wanted.kind != Kind::Narrow => Value::loose(text, wanted),
            Form::Decimal(text) if wanted.kind == Kind::Float => Value::loose(text, wanted),
            Form::FloatBits(bits, width) => {
                let value = Value::loose(format!("{bits:#x}"), Type::unsigned(*width)?);
                match wanted.kind {
                    Kind::Float if wanted.bits != *width => {
                        let spelled = Type::named(&format!("f{width}"))?;
                        Value::loose(value.reinterpret(spelled)?.text, wanted)
                    }
                    _ => value,
                }
            }
            Form::Not(inner) if wanted.kind == Kind::Predicate => {
                Value::exact(format!("!{}", self.read(inner, wanted)?.cast()), wanted)
            }
            Form::Part(whole, width, index) if wanted.is_integer() => {
                let sign = if wanted.kind == Kind::Signed { "" } else { "u" };
                let (whole, shift) = (self.read(whole, wanted)?.cast(), width * index);
                Value::loose(format!("{sign}int{width}_t({whole} >> {shift})"), wanted)
            }
            Form::Vector(parts) => {
                let part = Type::unsigned(wanted.bits.checked_div(parts.len().try_into().ok()?)?)?;
                let parts = self.read_all(parts, part)?;
                self.includes.insert("cuport/ptx.hpp");
                Value::exact(
                    format!("cuport::ptx::join({parts})"),
                    Type::unsigned(wanted.bits)?,
                )
            }
            _ => return None,
        };
        value.reinterpret(wanted)
    }

    fn read_all(&mut self, elements: &[Argument], of: Type) -> Option<String> {
        let values = elements
            .iter()
            .map(|element| Some(self.read(element, of)?.cast()));
        Some(values.collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn address(&mut self, argument: &Argument) -> Option<Value> {
        let (Form::Address(base, offset), address) = (&argument.form, Type::unsigned(64)?) else {
            return None;
        };
        // A pointer stays one, so that the compiler can tell which memory it points into.
        let mut text = match &base.form {
            Form::Operand(number) => self.operands.get(*number)?.as_ref()?.value.text.clone(),
            _ => self.read(base, address)?.text,
        };
        if let Some(offset) = offset {
            text = format!("{text}, {}", self.read(offset, Type::named("s32")?)?.text);
        }
        Some(Value::exact(text, address))
    }

    fn matrix(&mut self, matrix: &Matrix, arguments: &[Argument]) -> Option<Vec<String>> {
        fn registers(argument: &Argument, count: usize) -> Option<&[Argument]> {
            let all = match &argument.form {
                Form::Vector(all) => all,
                _ => std::slice::from_ref(argument),
            };
            Some(all).filter(|all| all.len() == count)
        }
        self.includes.insert("cuport/ptx_matrix.hpp");
        let result = *matrix
            .operands
            .first()
            .filter(|_| matrix.operands.len() == arguments.len())?;
        let (mut given, mut address) = (Vec::new(), None);
        for (operand, argument) in matrix
            .operands
            .iter()
            .zip(arguments)
            .skip(usize::from(result.is_some()))
        {
            match *operand {
                Some((of, count)) => given.push(format!(
                    "{{{}}}",
                    self.read_all(registers(argument, count)?, of)?
                )),
                None => address = Some(self.address(argument)?.text),
            }
        }
        given.extend(address);
        let call = format!("{}({})", matrix.function, given.join(", "));
        let Some((of, count)) = result else {
            return Some(vec![call]);
        };
        let name = self.fresh("matrix");
        let mut lines = vec![format!("const auto {name} = {call}")];
        for (index, to) in registers(&arguments[0], count)?.iter().enumerate() {
            lines.extend(self.write(to, Value::exact(format!("{name}[{index}]"), of))?);
        }
        Some(lines)
    }

    fn parameter(&mut self, entry: &Entry, word: &str, argument: &Argument) -> Option<Value> {
        let address = Type::unsigned(64)?;
        match (word, &argument.form) {
            ("0", form) => (*form == Form::Integer("0".into())).then(|| Value::loose("0", address)),
            ("[]", _) => self.address(argument),
            ("V", Form::Vector(elements)) if elements.len() == entry.lanes.unwrap_or(1) => {
                let of = entry.resolve(word)?;
                Some(Value::exact(
                    format!("{{{}}}", self.read_all(elements, of)?),
                    of,
                ))
            }
            ("V", _) if entry.lanes.is_some() => None,
            _ => {
                let value = self.read(argument, entry.resolve(word)?)?;
                let flushed = entry.flush && value.of.cpp == "float";
                Some(if flushed {
                    self.helper("flush", value)
                } else {
                    value
                })
            }
        }
    }

    fn write(&mut self, to: &Argument, value: Value) -> Option<Vec<String>> {
        let (target, pointer) = match &to.form {
            Form::Name(name) if name == "_" => {
                return Some(vec![format!("(void)({})", value.text)]);
            }
            Form::Name(name) => (self.register(name, false)?, false),
            Form::Operand(number) => {
                let bound = self
                    .operands
                    .get(*number)?
                    .as_ref()
                    .filter(|bound| bound.output)?;
                (
                    bound.value.clone(),
                    bound.maybe_pointer && self.gives_address,
                )
            }
            Form::Vector(parts) => {
                let count = u32::try_from(parts.len()).ok()?;
                let part = Type::unsigned(value.of.bits.checked_div(count)?)?;
                let whole = value.reinterpret(Type::unsigned(part.bits * count)?)?;
                let name = self.fresh("whole");
                let mut lines = vec![format!("const {} {name} = {}", whole.of.cpp, whole.text)];
                for (index, to) in (0..).zip(parts) {
                    let text = format!("{name} >> {}", index * part.bits);
                    lines.extend(self.write(to, Value::loose(text, part))?);
                }
                return Some(lines);
            }
            _ => return None,
        };
        let text = value.reinterpret(target.of)?.text;
        if pointer {
            self.includes.insert("cuport/ptx.hpp");
            return Some(vec![format!(
                "cuport::ptx::assign({}, {text})",
                target.text
            )]);
        }
        Some(vec![format!("{} = {text}", target.text)])
    }

    fn results(&mut self, entry: &Entry, to: &Argument, texts: &[String]) -> Option<Vec<String>> {
        let of = entry.resolve(entry.found.result?)?;
        let mut value = Value::loose(texts.first()?, of);
        for (name, applies) in [("saturate", entry.saturate), ("flush", entry.flush)] {
            if applies && of.cpp == "float" {
                value = self.helper(name, value);
            }
        }
        match (&to.form, entry.lanes) {
            (Form::Vector(elements), Some(lanes)) if elements.len() == lanes => {
                let name = self.fresh("vector");
                let mut lines = vec![format!("const auto {name} = {}", value.text)];
                for (to, member) in elements.iter().zip(["x", "y", "z", "w"]) {
                    lines.extend(self.write(to, Value::exact(format!("{name}.{member}"), of))?);
                }
                Some(lines)
            }
            (_, Some(_)) => None,
            (Form::Both(first, second), _) => {
                let name = self.fresh("second");
                let kept = vec![format!("const bool {name} = {}", texts.get(1)?)];
                let flag = Value::exact(name, Type::named("pred")?);
                Some([kept, self.write(first, value)?, self.write(second, flag)?].concat())
            }
            _ => self.write(to, value),
        }
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<Vec<String>, Untranslated> {
        let unknown = || Untranslated::Instruction(instruction.name.clone());
        let refused =
            |at: &Argument| Untranslated::Operand(instruction.name.clone(), at.text.clone());
        if let Some(matrix) = matrix::read(&instruction.name) {
            return self
                .matrix(&matrix, &instruction.arguments)
                .ok_or_else(unknown);
        }
        let entry = Entry::find(instruction).ok_or_else(unknown)?;
        let found = &entry.found;
        self.gives_address = table::gives_address(&instruction.name);
        self.includes
            .extend(found.include.iter().map(String::as_str));
        if found.types.iter().any(|of| of.kind == Kind::Narrow) {
            self.includes.insert("cuport/half.hpp");
        }
        let (to, from) = instruction
            .arguments
            .split_at(usize::from(found.result.is_some()));
        let mut arguments = Vec::new();
        for (word, argument) in found.parameters.iter().zip(from) {
            arguments.push(
                self.parameter(&entry, word, argument)
                    .ok_or_else(|| refused(argument))?,
            );
        }
        let texts = found
            .templates
            .iter()
            .map(|template| entry.fill(template, &arguments));
        let texts: Vec<String> = texts.collect::<Option<_>>().ok_or_else(unknown)?;
        match to.first() {
            Some(to) => self.results(&entry, to, &texts).ok_or_else(|| refused(to)),
            None => Ok(texts),
        }
    }

    fn guarded(&mut self, instruction: &Instruction) -> Result<Vec<String>, Untranslated> {
        let lines = self.instruction(instruction)?;
        let Some(guard) = &instruction.guard else {
            return Ok(lines);
        };
        let test = Type::named("pred").and_then(|predicate| self.read(guard, predicate));
        let refused = || Untranslated::Operand(instruction.name.clone(), guard.text.clone());
        let test = test.ok_or_else(refused)?.text;
        Ok(vec![match lines.as_slice() {
            [line] => format!("if ({test}) {line}"),
            lines => format!("if ({test}) {{ {}; }}", lines.join("; ")),
        }])
    }
}
