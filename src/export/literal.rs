//! Literals, with the types that C++ gives them.

use super::printer::{Printer, Result, Value};
use super::types::Ty;
use crate::sema::library;
use crate::syntax::ast::Scalar;

impl Printer<'_, '_> {
    pub fn literal(&mut self, text: &str) -> Result<Value> {
        let digits = text.replace('\'', "");
        let refusal = || format!("the literal `{text}`");
        let value = match library::literal(text).scalar() {
            _ if text == "nullptr" => return Ok(Value::atom("0", Ty::Null)),
            Some(Scalar::Bool) => return Ok(self.number((text == "true").into(), Scalar::Bool)),
            Some(scalar @ (Scalar::Float | Scalar::Double))
                if !digits.contains(['x', 'X']) || !self.is_glsl() =>
            {
                return Ok(self.real(digits.trim_end_matches(['f', 'F', 'l', 'L']), scalar));
            }
            Some(_) if text.starts_with('\'') => match text.as_bytes() {
                [_, byte, _] => Some(*byte),
                [_, b'\\', byte, _] => {
                    (b"0nrt\\'\"".iter().position(|it| it == byte)).map(|at| b"\0\n\r\t\\'\""[at])
                }
                _ => None,
            },
            Some(Scalar::Integer { .. }) => {
                return self.integer(&digits).ok_or_else(|| self.refusal(refusal()));
            }
            _ => None,
        };
        let value = value.ok_or_else(|| self.refusal(refusal()))?;
        Ok(self.number(value.into(), Scalar::integer(8, false)))
    }

    fn integer(&mut self, text: &str) -> Option<Value> {
        let text = text.to_ascii_lowercase();
        let digits = text.trim_end_matches(['u', 'l']);
        let (radix, bare) = match digits.split_at_checked(2) {
            Some(("0x", rest)) => (16, rest),
            Some(("0b", rest)) => (2, rest),
            _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
        };
        let value = u64::from_str_radix(bare, radix).ok()?;
        let (is_unsigned, is_long) = (text.contains('u'), text.contains('l'));
        let fits = |&(bits, unsigned): &(u8, bool)| {
            (bits == 64 || !is_long)
                && (if unsigned {
                    is_unsigned || radix != 10 || bits == 64
                } else {
                    !is_unsigned
                })
                && value >> (bits - 1) <= u64::from(unsigned)
        };
        let (bits, unsigned) = [(32, false), (32, true), (64, false), (64, true)]
            .into_iter()
            .find(fits)?;
        let mut number = self.number(value as i64, Scalar::integer(bits, unsigned));
        if radix == 16 {
            number.text = format!(
                "{digits}{}",
                number
                    .text
                    .trim_start_matches(|it: char| it.is_ascii_digit())
            );
        }
        Some(number)
    }
}
