//! PTX's types, and the C++ that moves a value from one to another.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
    /// A 16-bit float, or a pair of them.
    Narrow,
    Predicate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub bits: u32,
    pub cpp: &'static str,
}

impl Type {
    pub fn named(name: &str) -> Option<Type> {
        let (kind, bits, cpp) = match name {
            "b8" | "u8" => (Kind::Unsigned, 8, "uint8_t"),
            "b16" | "u16" | "e4m3x2" | "e5m2x2" => (Kind::Unsigned, 16, "uint16_t"),
            "b32" | "u32" | "tf32" => (Kind::Unsigned, 32, "uint32_t"),
            "b64" | "u64" => (Kind::Unsigned, 64, "uint64_t"),
            "s8" => (Kind::Signed, 8, "int8_t"),
            "s16" => (Kind::Signed, 16, "int16_t"),
            "s32" => (Kind::Signed, 32, "int32_t"),
            "s64" => (Kind::Signed, 64, "int64_t"),
            "f32" => (Kind::Float, 32, "float"),
            "f64" => (Kind::Float, 64, "double"),
            "f16" => (Kind::Narrow, 16, "cuport::half"),
            "f16x2" => (Kind::Narrow, 32, "cuport::half2"),
            "bf16" => (Kind::Narrow, 16, "cuport::bfloat16"),
            "bf16x2" => (Kind::Narrow, 32, "cuport::bfloat16x2"),
            "pred" => (Kind::Predicate, 1, "bool"),
            _ => return None,
        };
        Some(Type { kind, bits, cpp })
    }

    pub fn unsigned(bits: u32) -> Option<Type> {
        Type::named(&format!("u{bits}"))
    }

    /// The register that a constraint such as `=r` asks for.
    pub fn of_constraint(constraint: &str) -> Option<Type> {
        Type::named(match constraint.trim_start_matches(['=', '+', '&']) {
            "c" => "u8",
            "h" => "u16",
            "r" => "u32",
            "l" | "n" => "u64",
            "f" => "f32",
            "d" => "f64",
            _ => return None,
        })
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Unsigned | Kind::Signed)
    }

    /// The integer of twice the width.
    pub fn widened(self) -> Option<Type> {
        let sign = if self.kind == Kind::Signed { 's' } else { 'u' };
        Type::named(&format!("{sign}{}", 2 * self.bits))
    }
}

/// A C++ expression for a value of a PTX type.
#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub of: Type,
    /// The expression is a single operand of just that type. Otherwise it only converts to it.
    pub exact: bool,
}

impl Value {
    pub fn exact(text: impl Into<String>, of: Type) -> Value {
        Value {
            text: text.into(),
            of,
            exact: true,
        }
    }

    pub fn loose(text: impl Into<String>, of: Type) -> Value {
        Value {
            exact: false,
            ..Value::exact(text, of)
        }
    }

    pub fn cast(&self) -> String {
        let small = self.text.parse::<u16>().is_ok();
        match self.of.cpp {
            _ if self.exact => self.text.clone(),
            "int32_t" if small => self.text.clone(),
            "uint32_t" if small => format!("{}u", self.text),
            cpp => format!("{cpp}({})", self.text),
        }
    }

    /// The same bits as another type. Integers may also grow and shrink.
    pub fn reinterpret(self, to: Type) -> Option<Value> {
        let from = self.of;
        if from == to {
            Some(self)
        } else if from.is_integer() && to.is_integer() {
            let grows = from.bits < to.bits;
            Some(Value::loose(
                if grows { self.cast() } else { self.text },
                to,
            ))
        } else if from.bits == to.bits {
            let text = format!("sycl::bit_cast<{}>({})", to.cpp, self.cast());
            Some(Value::exact(text, to))
        } else if from.is_integer() != to.is_integer() {
            let bits = if from.is_integer() {
                to.bits
            } else {
                from.bits
            };
            self.reinterpret(Type::unsigned(bits)?)?.reinterpret(to)
        } else {
            None
        }
    }
}
