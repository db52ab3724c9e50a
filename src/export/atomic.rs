//! Atomic operations.

use super::printer::{ASSIGNMENT, PREFIX, Printer, Result, Value};
use super::types::{Region, Space, Ty};
use crate::syntax::ast::Scalar;

impl Printer<'_, '_> {
    pub fn atomic(&mut self, operation: &str, mut values: Vec<Value>) -> Result<Value> {
        let pointer = self.operand(values.remove(0))?;
        let found = pointer
            .ty
            .as_pointer()
            .and_then(|it| Some((it.to.number()?, it.region.clone())));
        let is_common = |it: &(Scalar, Region)| {
            matches!(it.1.space, Space::Global | Space::Shared) && Ty::Scalar(it.0).size() >= 4
        };
        let unknown = self.refusal(format!("`atomic{operation}` on `{}`", pointer.ty.label()));
        let (scalar, region) = found.filter(is_common).ok_or_else(|| unknown.clone())?;
        let ty = Ty::Scalar(scalar);
        let mut texts = Vec::new();
        for value in values {
            texts.push(self.cast(value, &ty)?.at(if operation == "Sub" {
                PREFIX + 1
            } else {
                ASSIGNMENT
            }));
        }
        let (is_wide, is_real, operands) = (ty.size() == 8, !ty.is_integer(), texts.join(", "));
        self.effects += 1;
        if self.is_glsl() {
            let (function, sign) = match operation {
                "Add" => ("Add", ""),
                "Exch" => ("Exchange", ""),
                _ if is_real => return Err(unknown),
                "Sub" => ("Add", "-"),
                "CAS" => ("CompSwap", ""),
                "Min" | "Max" | "And" | "Or" | "Xor" => (operation, ""),
                _ => return Err(unknown),
            };
            self.features
                .extend(match (region.space == Space::Shared, is_real, is_wide) {
                    (false, true, false) => Some("shaderBufferFloat32AtomicAdd"),
                    (false, true, true) => Some("shaderBufferFloat64AtomicAdd"),
                    (true, true, false) => Some("shaderSharedFloat32AtomicAdd"),
                    (true, true, true) => Some("shaderSharedFloat64AtomicAdd"),
                    (false, false, true) => Some("shaderBufferInt64Atomics"),
                    (true, false, true) => Some("shaderSharedInt64Atomics"),
                    _ => None,
                });
            let object = self.dereference(pointer)?;
            return Ok(Value::atom(
                format!("atomic{function}({}, {sign}{operands})", object.text),
                ty,
            ));
        }
        let prefix = if is_wide { "atom" } else { "atomic" };
        if is_wide {
            let is_basic = matches!(operation, "Add" | "Sub" | "Exch" | "CAS");
            self.features.insert(if is_basic {
                "cl_khr_int64_base_atomics"
            } else {
                "cl_khr_int64_extended_atomics"
            });
        }
        let function = match (operation, is_real) {
            ("Add", true) => self.exchange_loop("add", "old + value", &ty, region.space)?,
            ("Inc", false) => {
                self.exchange_loop("inc", "old >= value ? 0 : old + 1", &ty, region.space)?
            }
            ("Dec", false) => self.exchange_loop(
                "dec",
                "old == 0 || old > value ? value : old - 1",
                &ty,
                region.space,
            )?,
            ("Exch", _) if !(is_real && is_wide) => format!("{prefix}_xchg"),
            ("CAS", false) => format!("{prefix}_cmpxchg"),
            ("Add" | "Sub" | "Min" | "Max" | "And" | "Or" | "Xor", false) => {
                format!("{prefix}_{}", operation.to_lowercase())
            }
            _ => return Err(unknown),
        };
        Ok(Value::atom(
            format!("{function}({}, {operands})", pointer.at(ASSIGNMENT)),
            ty,
        ))
    }

    /// An atomic operation that OpenCL C 1.2 lacks.
    fn exchange_loop(&mut self, name: &str, result: &str, ty: &Ty, space: Space) -> Result<String> {
        let (bits, swap) = if ty.size() == 8 {
            ("ulong", "atom_cmpxchg")
        } else {
            ("uint", "atomic_cmpxchg")
        };
        let (ty, space) = (
            self.spell(ty)?,
            if space == Space::Shared {
                "local"
            } else {
                "global"
            },
        );
        let text = format!(
            "static {ty} $(volatile __{space} {ty}* address, {ty} value) {{
  volatile __{space} {bits}* bits = (volatile __{space} {bits}*)address;
  for ({bits} seen = *bits;;) {{
    {ty} old = as_{ty}(seen);
    {bits} found = {swap}(bits, seen, as_{bits}({result}));
    if (found == seen) return old;
    seen = found;
  }}
}}
"
        );
        Ok(self.helper(&format!("fetch_{name}_{space}_{ty}"), &text))
    }
}
