//! Conversions. OpenCL C makes the implicit ones as C++ does; GLSL is told each step.

use super::printer::{ASSIGNMENT, PREFIX, Printer, Result, Value};
use super::types::{BOOL, Ty, VOID, wrapped};
use crate::syntax::ast::Scalar;

impl Printer<'_, '_> {
    /// An implicit conversion.
    pub fn convert(&mut self, value: Value, to: &Ty) -> Result<Value> {
        match (value.ty.number(), to) {
            (Some(_), Ty::Scalar(scalar)) if !self.is_glsl() => {
                let known = value.known.and_then(|it| wrapped(it, *scalar));
                Ok(Value::new(value.text, value.level, to.clone()).knowing(known))
            }
            _ => self.cast(value, to),
        }
    }

    /// A conversion that shows in the text.
    pub fn cast(&mut self, value: Value, to: &Ty) -> Result<Value> {
        if value.ty == *to && to.as_pointer().is_none() {
            return Ok(Value {
                place: None,
                ..value
            });
        }
        let value = match value.ty {
            Ty::Array(..) => self.operand(value)?,
            _ => value,
        };
        let converted = match (&value.ty, to) {
            (_, &VOID) => return Ok(Value::new(value.text, value.level, VOID)),
            (Ty::Record(_), _) => return self.converted(value, to),
            (_, Ty::Record(_)) => return self.constructed(to, vec![value]),
            (_, Ty::Narrow(narrow)) => return self.narrowed(value, *narrow),
            (Ty::Narrow(_), _) => {
                let wide = self.widened(value)?;
                return self.cast(wide, to);
            }
            (Ty::Pointer(_), Ty::Scalar(Scalar::Integer { .. })) if !self.is_glsl() => value,
            (_, Ty::Pointer(pointer)) => return self.repoint(value, pointer),
            (Ty::Pointer(pointer), &BOOL) => return self.is_set(&value, pointer),
            (_, Ty::Flag) => self.cast(value, &BOOL)?,
            (from, Ty::Scalar(scalar)) if from.number().is_some() => {
                let is_digits = value.text.bytes().all(|it| it.is_ascii_digit());
                match value.known.filter(|_| is_digits) {
                    Some(known) => return Ok(self.number(known, *scalar)),
                    None => value,
                }
            }
            (from, _) => {
                let (from, to) = (from.label(), to.label());
                return self.refuse(format!("a conversion from `{from}` to `{to}`"));
            }
        };
        let name = self.spell(to)?;
        let known = converted
            .known
            .zip(to.number())
            .and_then(|it| wrapped(it.0, it.1));
        let result = match self.is_glsl() {
            true => Value::atom(format!("{name}({})", converted.at(ASSIGNMENT)), to.clone()),
            false => Value::new(
                format!("({name}){}", converted.at(PREFIX)),
                PREFIX,
                to.clone(),
            ),
        };
        Ok(result.knowing(known))
    }

    /// A value whose text has its type by itself, though a conversion was left implicit.
    pub fn exact(&mut self, value: Value) -> Result<Value> {
        match (value.known, value.ty.number()) {
            (Some(known), Some(scalar)) => Ok(self.number(known, scalar)),
            _ if self.is_glsl() => Ok(value),
            _ => {
                let text = format!("({}){}", self.spell(&value.ty)?, value.at(PREFIX));
                Ok(Value::new(text, PREFIX, value.ty))
            }
        }
    }

    /// A value as a condition. OpenCL C allows `?:` no floating-point one.
    pub fn condition(&mut self, value: Value) -> Result<Value> {
        match value.ty.number() {
            Some(scalar)
                if scalar != Scalar::Bool && (self.is_glsl() || !value.ty.is_integer()) =>
            {
                let zero = self.number(0, scalar);
                self.binary(value, "!=", zero)
            }
            _ => self.convert(value, &BOOL),
        }
    }
}
