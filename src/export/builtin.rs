//! CUDA's own functions and constants, but for its mathematics.

use super::printer::{ASSIGNMENT, Printer, Result, Source, Value};
use super::types::{Argument, Ty, UINT, VOID};
use crate::sema::library;
use crate::syntax::ast::{ExprId, ExprKind, Scalar, Span};

const REALS: &[(&str, &str)] = &[
    ("M_PI", "3.14159265358979323846"),
    ("M_PI_2", "1.57079632679489661923"),
    ("M_PI_4", "0.78539816339744830962"),
    ("M_1_PI", "0.31830988618379067154"),
    ("M_2_PI", "0.63661977236758134308"),
    ("M_2_SQRTPI", "1.12837916709551257390"),
    ("M_E", "2.7182818284590452354"),
    ("M_LN2", "0.69314718055994530942"),
    ("M_LN10", "2.30258509299404568402"),
    ("M_LOG2E", "1.4426950408889634074"),
    ("M_SQRT2", "1.41421356237309504880"),
    ("M_SQRT1_2", "0.70710678118654752440"),
    ("DBL_MAX", "1.7976931348623157e308"),
    ("DBL_MIN", "2.2250738585072014e-308"),
    ("DBL_EPSILON", "2.220446049250313e-16"),
    ("FLT_MAX", "3.402823466e38"),
    ("FLT_MIN", "1.175494351e-38"),
    ("FLT_EPSILON", "1.1920928955078125e-7"),
];

impl Printer<'_, '_> {
    /// A constant of C's or CUDA's headers.
    pub fn named_constant(&mut self, name: &str) -> Option<Value> {
        if let Some((_, digits)) = REALS.iter().find(|it| it.0 == name) {
            let scalar = if name.starts_with("FLT") {
                Scalar::Float
            } else {
                Scalar::Double
            };
            return Some(self.real(digits, scalar));
        }
        let (value, scalar) = match name {
            "NULL" => return Some(Value::atom("0", Ty::Null)),
            "INFINITY" | "HUGE_VALF" | "CUDART_INF_F" => {
                return Some(Value::atom(
                    self.pick("INFINITY", "uintBitsToFloat(0x7f800000u)"),
                    super::types::FLOAT,
                ));
            }
            "NAN" | "CUDART_NAN_F" => {
                return Some(Value::atom(
                    self.pick("NAN", "uintBitsToFloat(0x7fffffffu)"),
                    super::types::FLOAT,
                ));
            }
            "warpSize" => (32, Scalar::INT),
            "CHAR_BIT" => (8, Scalar::INT),
            "UCHAR_MAX" | "UINT8_MAX" => (255, Scalar::INT),
            "SHRT_MAX" | "INT16_MAX" => (32767, Scalar::INT),
            "USHRT_MAX" | "UINT16_MAX" => (65535, Scalar::INT),
            "INT_MAX" | "INT32_MAX" | "RAND_MAX" => (i32::MAX.into(), Scalar::INT),
            "INT_MIN" | "INT32_MIN" => (i32::MIN.into(), Scalar::INT),
            "UINT_MAX" | "UINT32_MAX" => (u32::MAX.into(), Scalar::UNSIGNED),
            "LONG_MAX" | "LLONG_MAX" | "INT64_MAX" => (i64::MAX, Scalar::integer(64, false)),
            "ULONG_MAX" | "ULLONG_MAX" | "UINT64_MAX" | "SIZE_MAX" => (-1, Scalar::SIZE),
            _ => return None,
        };
        Some(self.number(value, scalar))
    }

    /// A call whose arguments, or whose name's qualifier, are not plain values.
    pub fn special_form(
        &mut self,
        source: Source,
        path: Span,
        arguments: &[ExprId],
    ) -> Result<Option<Value>> {
        let words = self.model.words(source.file);
        let name = words.last_name(path);
        let limits = words.segments(path).find(|it| it.name == "numeric_limits");
        if let Some(list) = limits.and_then(|it| it.arguments) {
            let scope = arguments.first().map(|&it| source.scope_of(it));
            let scope = scope.or(self
                .active
                .last()
                .map(|it| it.0.with(self.model[it.0].scope)));
            let ty = scope
                .map(|it| self.type_in(it, list))
                .transpose()?
                .flatten();
            return self.limit(ty.and_then(|it| it.number()), name).map(Some);
        }
        match (name, arguments) {
            ("assert", _) => {
                self.assertions.push(self.here);
                Ok(Some(Value::atom("", VOID)))
            }
            ("printf", [format, rest @ ..]) if !self.is_glsl() => {
                self.print(source, *format, rest).map(Some)
            }
            ("printf", _) => self.refuse("`printf`"),
            _ => Ok(None),
        }
    }

    fn limit(&mut self, scalar: Option<Scalar>, name: &str) -> Result<Value> {
        let prefix = if scalar == Some(Scalar::Float) {
            "FLT"
        } else {
            "DBL"
        };
        let value = match (scalar, name) {
            (Some(scalar @ Scalar::Integer { bits, unsigned }), "max" | "min" | "lowest") => {
                let top = (u64::MAX >> (64 - bits + u8::from(!unsigned))) as i64;
                let bottom = if unsigned { 0 } else { -top - 1 };
                Some(self.number(if name == "max" { top } else { bottom }, scalar))
            }
            (Some(Scalar::Float | Scalar::Double), "lowest") => {
                let top = self.limit(scalar, "max")?;
                Some(self.unary("-", top, false)?)
            }
            (Some(scalar @ (Scalar::Float | Scalar::Double)), "infinity") => {
                let value = self.named_constant("INFINITY");
                value
                    .map(|it| self.cast(it, &Ty::Scalar(scalar)))
                    .transpose()?
            }
            (Some(Scalar::Float | Scalar::Double), _) => {
                self.named_constant(&format!("{prefix}_{}", name.to_uppercase()))
            }
            _ => None,
        };
        value.ok_or_else(|| self.refusal(format!("this `numeric_limits::{name}`")))
    }

    fn print(&mut self, source: Source, format: ExprId, rest: &[ExprId]) -> Result<Value> {
        let (words, expr) = (self.model.words(source.file), &source.tree[format]);
        let is_text = expr.span.range().all(|at| words.text(at).starts_with('"'));
        if !matches!(expr.kind, ExprKind::Literal) || !is_text {
            return self.refuse("a `printf` whose format is no literal");
        }
        let sizes = regex::Regex::new(r"(%%)|(%[-+ #0-9.]*)(?:ll|z)([diuxXo])")
            .expect("the pattern is valid");
        let wide = |it: &regex::Captures| match it.get(1) {
            Some(_) => "%%".to_owned(),
            None => format!("{}l{}", &it[2], &it[3]),
        };
        let mut texts = vec![
            sizes
                .replace_all(&words.spelling(expr.span), wide)
                .into_owned(),
        ];
        for value in self.exprs(source, rest)? {
            if value.ty.number().is_none() {
                return self.refuse(format!("a `printf` of `{}`", value.ty.label()));
            }
            texts.push(value.at(ASSIGNMENT));
        }
        self.effects += 1;
        Ok(Value::atom(format!("printf({})", texts.join(", ")), VOID))
    }

    pub fn barrier(&mut self) -> Value {
        self.has_barrier = true;
        let text = match self.is_glsl() {
            true => {
                self.helper(
                    "sync_threads",
                    "void $() {\n  groupMemoryBarrier();\n  barrier();\n}\n",
                ) + "()"
            }
            false => "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)".to_owned(),
        };
        Value::atom(text, VOID)
    }

    pub fn block_method(&mut self, name: &str) -> Result<Value> {
        let mut part = |name: &str, axis: usize| {
            self.coordinate(name, axis)
                .map_or(String::new(), |it| it.text)
        };
        let [x, y, z] = [0, 1, 2].map(|axis| part("threadIdx", axis));
        let [width, height, depth] = [0, 1, 2].map(|axis| part("blockDim", axis));
        match name {
            "sync" => Ok(self.barrier()),
            "thread_rank" => Ok(Value::new(
                format!("({z} * {height} + {y}) * {width} + {x}"),
                11,
                UINT,
            )),
            "size" | "num_threads" => Ok(Value::new(
                format!("{width} * {height} * {depth}"),
                12,
                UINT,
            )),
            _ => self.refuse(format!("`thread_block::{name}`")),
        }
    }

    pub fn builtin(
        &mut self,
        name: &str,
        explicit: &[Argument],
        mut values: Vec<Value>,
    ) -> Result<Value> {
        if let Some((scalar, count)) = name.strip_prefix("make_").and_then(library::vector)
            && count == values.len()
        {
            return self.aggregate(&Ty::Vector(scalar, count), values);
        }
        if let [Argument::Type(ty)] = explicit {
            values = values
                .into_iter()
                .map(|it| self.cast(it, ty))
                .collect::<Result<_>>()?;
        }
        if let Some(result) = self.narrow_function(name, &values) {
            return result;
        }
        match (name, &values[..]) {
            ("memcpy" | "memset", [_, _, _]) if !self.is_glsl() => self.byte_loop(name, values),
            ("UINT32_C", [_]) => self.cast(values.remove(0), &UINT),
            ("UINT64_C", [_]) => self.cast(values.remove(0), &Ty::Scalar(Scalar::SIZE)),
            ("__syncthreads", []) => Ok(self.barrier()),
            ("sync", [group]) if group.ty == Ty::Block => Ok(self.barrier()),
            ("this_thread_block", []) => Ok(Value::atom("", Ty::Block)),
            ("__threadfence_block", []) => {
                self.has_barrier = true;
                let text = self.pick(
                    "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
                    "groupMemoryBarrier()",
                );
                Ok(Value::atom(text, VOID))
            }
            ("__ldg" | "__ldcs" | "__ldca" | "__ldlu", [_]) => {
                let value = self.dereference(values.remove(0))?;
                Ok(Value {
                    place: None,
                    ..value
                })
            }
            ("sincos" | "sincosf" | "__sincosf", [angle, sine, cosine])
                if self.is_repeatable(angle) =>
            {
                let mut parts = Vec::new();
                let (angle, sine, cosine) = (angle.clone(), sine.clone(), cosine.clone());
                for (function, target) in [("sin", sine), ("cos", cosine)] {
                    let target = self.dereference(target)?;
                    if angle
                        .text
                        .split(|it: char| !it.is_alphanumeric() && it != '_')
                        .any(|it| target.text.starts_with(it) && target.text.len() == it.len())
                    {
                        return self.refuse(format!("a `{name}` that overwrites its argument"));
                    }
                    let angle = self.cast(angle.clone(), &target.ty)?;
                    let value = self.math(function, vec![angle])?;
                    parts.push(self.assign(target, "=", value, false)?.text);
                }
                Ok(Value::new(parts.join(", "), 1, VOID))
            }
            (_, [_, _, ..]) if let Some(operation) = name.strip_prefix("atomic") => {
                self.atomic(operation.trim_end_matches("_block"), values)
            }
            _ if name.starts_with("__shfl")
                || matches!(
                    name,
                    "__syncwarp" | "__ballot_sync" | "__any_sync" | "__all_sync" | "__activemask"
                ) =>
            {
                self.refuse(format!("`{name}`, which needs warps of 32 threads,"))
            }
            _ => self.math(name, values),
        }
    }

    /// `memcpy` or `memset`, for the address spaces of its arguments.
    fn byte_loop(&mut self, name: &str, values: Vec<Value>) -> Result<Value> {
        let (mut declared, mut texts) = (Vec::new(), Vec::new());
        for (value, parameter) in values.into_iter().zip(["to", "from", "size"]) {
            let value = self.operand(value)?;
            let ty = match value.ty.as_pointer() {
                Some(pointer) => Ty::pointer(Ty::Flag, pointer.region.clone()),
                None => UINT,
            };
            declared.push(self.declare(&ty, parameter)?);
            texts.push(self.cast(value, &ty)?.at(ASSIGNMENT));
        }
        let (list, byte) = (
            declared.join(", "),
            if name == "memcpy" { "from[i]" } else { "from" },
        );
        let text = format!(
            "static void $({list}) {{\n  for (uint i = 0; i < size; i++) to[i] = {byte};\n}}\n"
        );
        let function = self.helper(&name.replace("mem", "bytes_"), &text);
        self.effects += 1;
        Ok(Value::atom(
            format!("{function}({})", texts.join(", ")),
            VOID,
        ))
    }
}
