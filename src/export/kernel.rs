//! Writes a kernel's entry point, and puts its file together.

use super::manifest::{self, Argument, Kind, Values};
use super::memory::Purpose;
use super::printer::{Printer, Result, Value};
use super::types::{Bindings, Root, Space, Ty};
use crate::sema::{FnRef, Ref};
use crate::syntax::ast::{ExprId, ExprKind, Scalar, VariableId};

/// One of the CUDA kernel's parameters.
pub enum Parameter {
    Buffer(usize),
    Value {
        original: String,
        name: String,
        ty: Ty,
    },
}

#[derive(Default)]
pub struct Printed {
    pub text: String,
    pub entry: String,
    pub arguments: Vec<Argument>,
    pub structures: Vec<manifest::Structure>,
    pub shared_bytes: usize,
    pub values: Option<Values>,
    pub features: Vec<String>,
}

impl Printer<'_, '_> {
    pub fn kernel(&mut self, function: FnRef, bindings: &Bindings, name: &str) -> Result<Printed> {
        let mut printed = Printed {
            entry: if self.is_glsl() {
                "main".to_owned()
            } else {
                self.file_name(name)
            },
            ..Printed::default()
        };
        let types = self.parameters(function, bindings)?;
        let (parameters, frame) = self.within(bindings.clone(), |printer| {
            let mut parameters = Vec::new();
            for (ty, &id) in types.into_iter().zip(&printer.model[function].parameters) {
                let at = printer.model[function.with(id)].span.start;
                let declare = |it: &mut Self| it.kernel_parameter(function, function.with(id), ty);
                parameters.push(printer.at(function.file(), at, declare)?);
            }
            printer.function_body(function)?;
            Ok(parameters)
        })?;
        let (globals, head) = match self.is_glsl() {
            true => (
                self.glsl_interface(&parameters, &mut printed)?,
                "void main() {\n".to_owned(),
            ),
            false => (String::new(), self.opencl_head(&parameters, &mut printed)?),
        };
        let body: String = frame.lines.iter().map(|it| format!("{it}\n")).collect();
        let mut parts = vec![self.preamble()];
        parts.append(&mut self.types);
        parts.extend([self.constants.concat(), globals]);
        parts.append(&mut self.functions);
        parts.push(format!("{head}{body}}}\n"));
        parts.retain(|it| !it.is_empty());
        let shared = self
            .memories
            .iter()
            .filter(|it| matches!(it.purpose, Purpose::Shared(_)));
        let add = |end: usize, ty: &Ty| end.next_multiple_of(ty.align().max(1)) + ty.size();
        Ok(Printed {
            text: parts.join("\n"),
            structures: self.records.iter().map(|it| structure(&it.0)).collect(),
            shared_bytes: shared.map(|it| &it.ty).fold(0, add),
            features: self.features.iter().map(|it| (*it).to_owned()).collect(),
            ..printed
        })
    }

    fn kernel_parameter(
        &mut self,
        function: FnRef,
        id: Ref<VariableId>,
        ty: Ty,
    ) -> Result<Parameter> {
        let original = Some(self.model.name_of(id))
            .filter(|it| !it.is_empty())
            .unwrap_or("unused");
        let Ty::Pointer(pointer) = ty else {
            let (name, ty) = (self.file_name(original), ty.stored());
            if self.is_glsl() {
                let own = ty.plain();
                let value = self.cast(Value::atom(format!("args.{name}"), ty.clone()), &own)?;
                let declaration = self.declare(&own, &name)?;
                self.line(format!("  {declaration} = {};", value.text));
            }
            let object = self.object(
                &name,
                self.pick(ty.clone(), ty.plain()),
                Space::Private,
                false,
            );
            self.frame.locals.insert(id, object);
            return Ok(Parameter::Value {
                original: original.to_owned(),
                name,
                ty,
            });
        };
        let name = self.file_name(original);
        let purpose = Purpose::Buffer {
            is_const: pointer.region.is_const,
        };
        let index = self.add_memory(name.clone(), original, pointer.to.clone(), purpose);
        let mut region = self.memories[index].region();
        (region.is_volatile, region.root) = (
            pointer.region.is_volatile,
            self.pick(None, Some(Root::Buffer(index))),
        );
        let ty = Ty::pointer(pointer.to, region);
        let tree = self.model.tree(function.file());
        let moves = |it: ExprId| match tree[it].kind {
            ExprKind::Assign(_, target, _) | ExprKind::Unary("++" | "--", target) => {
                matches!(tree[tree.without_parentheses(target)].kind, ExprKind::Local(own) if own == id.id)
            }
            _ => false,
        };
        let value = match self.is_glsl() {
            false => self.object(&name, ty, Space::Private, false),
            true if self.model[function]
                .body
                .is_some_and(|it| tree.expressions_in(it).any(moves)) =>
            {
                let at = self.file_name(&format!("{name}_at"));
                self.line(format!("  int {at} = 0;"));
                self.object(&at, ty, Space::Private, false)
            }
            true => Value::atom("0", ty),
        };
        self.frame.locals.insert(id, value);
        Ok(Parameter::Buffer(index))
    }

    pub fn describe(&self, index: usize) -> Option<Argument> {
        let memory = &self.memories[index];
        let (kind, initial) = match &memory.purpose {
            Purpose::Buffer { .. } => (Kind::Buffer, None),
            Purpose::Variable { initial, .. } => (Kind::Variable, initial.clone()),
            Purpose::Dynamic => {
                return Some(Argument::new(
                    &memory.original,
                    Kind::DynamicShared,
                    &Ty::Scalar(Scalar::integer(8, true)),
                ));
            }
            Purpose::Shared(_) => return None,
        };
        Some(Argument {
            initial,
            read_only: memory.region().is_const,
            ..Argument::new(&memory.original, kind, &memory.ty)
        })
    }

    /// The memories that the host gives after the CUDA kernel's own parameters.
    pub fn added(&self) -> Vec<usize> {
        let is_added = |it: &usize| {
            matches!(
                self.memories[*it].purpose,
                Purpose::Variable { .. } | Purpose::Dynamic
            )
        };
        (0..self.memories.len()).filter(is_added).collect()
    }

    fn opencl_head(&mut self, parameters: &[Parameter], printed: &mut Printed) -> Result<String> {
        let added: Vec<Parameter> = self.added().into_iter().map(Parameter::Buffer).collect();
        let mut list = Vec::new();
        for (index, parameter) in parameters.iter().chain(&added).enumerate() {
            let (text, argument) = match parameter {
                Parameter::Buffer(memory) => {
                    (self.memory_parameter(*memory)?, self.describe(*memory))
                }
                Parameter::Value { original, name, ty } => (
                    Some(self.declare(ty, name)?),
                    Some(Argument::new(original, Kind::Value, ty)),
                ),
            };
            list.extend(text);
            printed.arguments.extend(argument.map(|it| Argument {
                index: Some(index),
                ..it
            }));
        }
        let list = match list.join(", ") {
            short if short.len() + printed.entry.len() < 80 => short,
            _ => format!("\n    {}", list.join(",\n    ")),
        };
        let mut head = format!("__kernel void {}({list}) {{\n", printed.entry);
        for memory in self.memories.clone() {
            let Purpose::Shared(align) = memory.purpose else {
                continue;
            };
            // A single variable is an array too, so that functions can be handed each in one way.
            let ty = if matches!(memory.ty, Ty::Array(..)) {
                memory.ty
            } else {
                Ty::Array(Box::new(memory.ty), 1)
            };
            let attribute = align.map_or(String::new(), |it| {
                format!(" __attribute__((aligned({it})))")
            });
            head += &format!(
                "  __local {}{attribute};\n",
                self.declare(&ty, &memory.name)?
            );
        }
        Ok(head)
    }

    fn preamble(&self) -> String {
        if !self.is_glsl() {
            let enable = |it: &&str| format!("#pragma OPENCL EXTENSION {it} : enable\n");
            return self.features.iter().map(enable).collect();
        }
        let extension = |feature: &&str| match *feature {
            "shaderInt8" => Some("explicit_arithmetic_types_int8"),
            "shaderInt16" => Some("explicit_arithmetic_types_int16"),
            "shaderInt64" => Some("explicit_arithmetic_types_int64"),
            it if it.contains("8Bit") || it.ends_with('8') => Some("8bit_storage"),
            it if it.contains("16") => Some("16bit_storage"),
            it if it.ends_with("Int64Atomics") => Some("atomic_int64"),
            it if it.ends_with("AtomicAdd") => Some("atomic_float"),
            _ => None,
        };
        let all: std::collections::BTreeSet<&str> =
            self.features.iter().filter_map(extension).collect();
        let lines: String = all
            .iter()
            .map(|it| format!("#extension GL_EXT_shader_{it} : require\n"))
            .collect();
        format!("#version 450\n{lines}")
    }
}

fn structure(record: &std::rc::Rc<super::types::Record>) -> manifest::Structure {
    let field = |it: &super::types::Field| manifest::Field {
        name: it.name.clone(),
        ty: it.ty.label(),
        offset: it.offset,
    };
    manifest::Structure {
        name: Ty::Record(record.clone()).label(),
        size: record.size,
        alignment: record.align,
        fields: record.fields.iter().map(field).collect(),
    }
}
