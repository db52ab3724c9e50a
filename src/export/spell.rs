//! Writes types, declarations and constants in the printer's language.

use std::rc::Rc;

use super::names;
use super::printer::{PREFIX, Printer, Result, Value};
use super::types::{Record, Space, Ty, scalar_name};
use crate::syntax::ast::Scalar;

pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

impl Printer<'_, '_> {
    pub fn scalar(&mut self, scalar: Scalar) -> String {
        let feature = match scalar {
            Scalar::Double => Some(self.pick("cl_khr_fp64", "shaderFloat64")),
            Scalar::Integer { bits: 8, .. } => self.pick(None, Some("shaderInt8")),
            Scalar::Integer { bits: 16, .. } => self.pick(None, Some("shaderInt16")),
            Scalar::Integer { bits: 64, .. } => self.pick(None, Some("shaderInt64")),
            _ => None,
        };
        self.features.extend(feature);
        match scalar {
            Scalar::Integer { bits, unsigned } if self.is_glsl() && bits != 32 => {
                format!("{}int{bits}_t", if unsigned { "u" } else { "" })
            }
            _ => scalar_name(scalar).to_owned(),
        }
    }

    /// A type as a cast or a constructor names it.
    pub fn spell(&mut self, ty: &Ty) -> Result<String> {
        Ok(self
            .declare(ty, "")?
            .replace(" [", "[")
            .trim_end()
            .to_owned())
    }

    /// The declaration of `name`, without its `;`.
    pub fn declare(&mut self, ty: &Ty, name: &str) -> Result<String> {
        let base = match ty {
            Ty::Scalar(scalar) => self.scalar(*scalar),
            Ty::Narrow(_) => self.scalar(Scalar::integer(16, true)),
            Ty::Flag => self.scalar(Scalar::integer(8, true)),
            Ty::Vector(scalar, count) => self.vector(*scalar, *count),
            Ty::Record(record) => self.record_name(record)?,
            Ty::Array(_, 0) => return self.refuse("an array of unknown length"),
            Ty::Array(element, length) => {
                return self.declare(element, &format!("{name}[{length}]"));
            }
            Ty::Pointer(_) if self.is_glsl() => "int".to_owned(),
            Ty::Pointer(pointer) => {
                let space = match pointer.region.space {
                    Space::Global | Space::Open => "__global ",
                    Space::Shared => "__local ",
                    Space::Constant => "__constant ",
                    Space::Private => "",
                };
                let word = |is_there: bool, word| if is_there { word } else { "" };
                let constant = word(pointer.region.is_const, "const ");
                let volatile = word(pointer.region.is_volatile, "volatile ");
                let rest = match pointer.to {
                    Ty::Array(..) => self.declare(&pointer.to, &format!("(*{name})"))?,
                    _ => format!("{}* {name}", self.spell(&pointer.to)?),
                };
                return Ok(format!("{space}{constant}{volatile}{rest}"));
            }
            Ty::Null | Ty::Block => return self.refuse(format!("a stored `{}`", ty.label())),
        };
        Ok(format!("{base} {name}"))
    }

    /// Both languages pad a vector of three to four, and CUDA does not. It becomes a structure.
    fn vector(&mut self, scalar: Scalar, count: usize) -> String {
        let element = self.scalar(scalar);
        if count % 2 == 1 {
            let fields = format!("{element} {};", COMPONENTS[..count].join(", "));
            let text = self.pick(
                format!("typedef struct {{ {fields} }} $;\n"),
                format!("struct $ {{ {fields} }};\n"),
            );
            return self.helper(&format!("packed_{}{count}", scalar_name(scalar)), &text);
        }
        let prefix = match scalar {
            _ if !self.is_glsl() => return format!("{element}{count}"),
            Scalar::Integer { bits, unsigned } => {
                let width = if bits == 32 {
                    String::new()
                } else {
                    bits.to_string()
                };
                format!("{}{width}", if unsigned { "u" } else { "i" })
            }
            Scalar::Double => "d".to_owned(),
            _ => String::new(),
        };
        format!("{prefix}vec{count}")
    }

    pub fn field_name(&self, record: &Record, name: &str) -> String {
        let is_taken = |it: &str| it != name && record.fields.iter().any(|field| field.name == it);
        names::free(name, self.language, is_taken)
    }

    fn record_name(&mut self, record: &Rc<Record>) -> Result<String> {
        if let Some((_, name)) = self.records.iter().find(|it| it.0 == *record) {
            return Ok(name.clone());
        }
        if record.is_union && self.is_glsl() {
            return self.refuse(format!("the union `{}`", record.name));
        }
        let (mut body, mut end, mut align) = (String::new(), 0_usize, 1);
        for field in &record.fields {
            let own = self.target_align(&field.ty);
            if !record.is_union && end.next_multiple_of(own) != field.offset {
                return self.refuse(format!("the alignment of the field `{}`", field.name));
            }
            (end, align) = (end.max(field.offset + field.ty.size()), align.max(own));
            let name = self.field_name(record, &field.name);
            body += &format!("  {};\n", self.declare(&field.ty, &name)?);
        }
        if record.fields.is_empty() {
            (body, end) = (format!("  {};\n", self.declare(&Ty::Flag, "unused")?), 1);
        }
        let attribute = match record.is_aligned && !self.is_glsl() {
            true => format!(" __attribute__((aligned({})))", record.align),
            false => String::new(),
        };
        if end.next_multiple_of(self.target_align(&Ty::Record(record.clone())).max(align))
            != record.size
        {
            return self.refuse(format!("the alignment of `{}`", record.name));
        }
        let name = self.file_name(&Ty::Record(record.clone()).label());
        let keyword = if record.is_union { "union" } else { "struct" };
        self.types.push(self.pick(
            format!("typedef {keyword}{attribute} {{\n{body}}} {name};\n"),
            format!("struct {name} {{\n{body}}};\n"),
        ));
        self.records.push((record.clone(), name.clone()));
        Ok(name)
    }

    /// The alignment that the language gives a type, which may not be CUDA's.
    pub fn target_align(&self, ty: &Ty) -> usize {
        match ty {
            Ty::Vector(_, 2 | 4) => ty.size(),
            Ty::Array(element, _) => self.target_align(element),
            Ty::Record(record) => {
                let fields = record.fields.iter().map(|it| self.target_align(&it.ty));
                fields.fold(self.pick(record.align, 1), usize::max)
            }
            _ => ty.align(),
        }
    }

    /// An integer, as a constant of any arithmetic type.
    pub fn number(&mut self, value: i64, scalar: Scalar) -> Value {
        let name = self.scalar(scalar);
        let known = super::types::wrapped(value, scalar);
        let value = known.unwrap_or(value);
        let text = match scalar {
            Scalar::Bool => (value != 0).to_string(),
            Scalar::Float => format!("{value}.0{}", self.pick("f", "")),
            Scalar::Double => format!("{value}.0{}", self.pick("", "lf")),
            Scalar::INT if value == i64::from(i32::MIN) => "(-2147483647 - 1)".to_owned(),
            Scalar::INT => value.to_string(),
            Scalar::UNSIGNED => format!("{value}u"),
            Scalar::SIZE => format!("{}ul", value as u64),
            Scalar::Integer { bits: 64, .. } if value == i64::MIN => {
                format!("(-{}l - 1l)", i64::MAX)
            }
            Scalar::Integer { bits: 64, .. } => format!("{value}l"),
            _ => self.pick(format!("({name}){value}"), format!("{name}({value})")),
        };
        Value::new(text, PREFIX, Ty::Scalar(scalar)).knowing(known)
    }

    /// A literal with a fraction or an exponent, given without its suffix.
    pub fn real(&mut self, digits: &str, scalar: Scalar) -> Value {
        self.scalar(scalar);
        let suffix = match scalar {
            Scalar::Float => self.pick("f", ""),
            _ => self.pick("", "lf"),
        };
        Value::new(format!("{digits}{suffix}"), PREFIX, Ty::Scalar(scalar))
    }
}
