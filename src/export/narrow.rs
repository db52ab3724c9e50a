//! CUDA's `__half` and `__nv_bfloat16`, as 16 bits that are worked on in `float`.
//!
//! One operation in `float`, rounded to 16 bits, gives what CUDA's gives, and needs no extension.

use super::printer::{ASSIGNMENT, Printer, Result, Value};
use super::types::{FLOAT, Narrow, Ty};

const FROM_HALF: &str = "float $(U16 value) {
  uint bits = (uint)(value), rest = bits & 0x7fffu;
  float size = rest < 0x400u ? (float)(rest) / 16777216.0f
                             : as_float((rest << 13) + (rest < 0x7c00u ? 0x38000000u : 0x70000000u));
  return as_float(as_uint(size) | (bits & 0x8000u) << 16);
}
";

const TO_HALF: &str = "U16 $(float value) {
  uint bits = as_uint(value), rest = bits & 0x7fffffffu;
  uint size = rest > 0x7f800000u    ? 0x7fffu
              : rest >= 0x477ff000u ? 0x7c00u
              : rest < 0x38800000u  ? (uint)(rint(as_float(rest) * 16777216.0f))
                                    : (rest - 0x38000000u + 0xfffu + (rest >> 13 & 1u)) >> 13;
  return (U16)(size | (bits >> 16 & 0x8000u));
}
";

const FROM_BRAIN: &str = "float $(U16 value) { return as_float((uint)(value) << 16); }\n";

const TO_BRAIN: &str = "U16 $(float value) {
  uint bits = as_uint(value);
  return (U16)(isnan(value) ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16);
}
";

/// GLSL's words for those above.
const GLSL: [(&str, &str); 6] = [
    ("(uint)", "uint"),
    ("(float)", "float"),
    ("(U16)", "U16"),
    ("as_float", "uintBitsToFloat"),
    ("as_uint", "floatBitsToUint"),
    ("rint(", "roundEven("),
];

pub fn named(name: &str) -> Option<Narrow> {
    match name.trim_start_matches("__") {
        "half" => Some(Narrow::Half),
        "nv_bfloat16" => Some(Narrow::Brain),
        _ => None,
    }
}

impl Printer<'_, '_> {
    fn through(&mut self, name: &str, text: &str, value: &Value, ty: Ty) -> Result<Value> {
        let text = match self.is_glsl() {
            true => GLSL
                .iter()
                .fold(text.to_owned(), |text, (old, new)| text.replace(old, new)),
            false => format!("static {text}"),
        };
        let bits = self.spell(&Ty::Narrow(Narrow::Half))?;
        let function = self.helper(name, &text.replace("U16", &bits));
        self.effects += usize::from(self.is_static);
        Ok(Value::atom(
            format!("{function}({})", value.at(ASSIGNMENT)),
            ty,
        ))
    }

    /// A value, as a `float` if it has 16 bits.
    pub fn widened(&mut self, value: Value) -> Result<Value> {
        match value.ty {
            Ty::Narrow(Narrow::Half) => self.through("from_half", FROM_HALF, &value, FLOAT),
            Ty::Narrow(Narrow::Brain) => self.through("from_bfloat16", FROM_BRAIN, &value, FLOAT),
            _ => Ok(value),
        }
    }

    pub fn narrowed(&mut self, value: Value, to: Narrow) -> Result<Value> {
        let value = self.cast(value, &FLOAT)?;
        match to {
            Narrow::Half => self.through("to_half", TO_HALF, &value, Ty::Narrow(to)),
            Narrow::Brain => self.through("to_bfloat16", TO_BRAIN, &value, Ty::Narrow(to)),
        }
    }

    /// The call of one of CUDA's functions on these types.
    pub fn narrow_function(&mut self, name: &str, values: &[Value]) -> Option<Result<Value>> {
        let operator = match name {
            "__hadd" => "+",
            "__hsub" => "-",
            "__hmul" => "*",
            "__hdiv" => "/",
            "__hgt" => ">",
            "__hlt" => "<",
            "__hge" => ">=",
            "__hle" => "<=",
            "__heq" => "==",
            _ => "",
        };
        let (first, name) = (values.first()?.clone(), name.trim_end_matches("_rn"));
        Some(match (name, &first.ty, &values[1..]) {
            ("__half2float" | "__bfloat162float", Ty::Narrow(_), []) => self.widened(first),
            ("__float2half" | "__int2half", _, []) => self.narrowed(first, Narrow::Half),
            ("__float2bfloat16", _, []) => self.narrowed(first, Narrow::Brain),
            ("__hmax" | "__hmin", &Ty::Narrow(own), [_]) => {
                let result = self.math(&name.replace("__h", "f"), values.to_vec());
                result.and_then(|it| self.narrowed(it, own))
            }
            (_, Ty::Narrow(_), [second]) if !operator.is_empty() => {
                self.binary(first, operator, second.clone())
            }
            _ => return None,
        })
    }
}
