//! CUDA's mathematical functions and integer intrinsics, from the table in `math.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::printer::{ASSIGNMENT, Printer, Result, Value};
use super::types::{DOUBLE, FLOAT, Ty, common, scalar_name};
use crate::syntax::ast::Scalar;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(default)]
    also: Vec<String>,
    types: String,
    opencl: Option<String>,
    glsl: Option<String>,
    /// GLSL's form is for `float` alone.
    #[serde(default)]
    single: bool,
}

static TABLE: LazyLock<BTreeMap<String, Entry>> =
    LazyLock::new(|| toml::from_str(include_str!("math.toml")).expect("the table is valid"));

/// A name's entry, and the type that the name fixes for `T`.
fn find(name: &str) -> Option<(&'static str, &'static Entry, Option<Ty>)> {
    let exact = |name: &str| {
        TABLE
            .iter()
            .find(|it| it.0 == name || it.1.also.iter().any(|it| it == name))
    };
    let single = || {
        exact(name.trim_start_matches("__").strip_suffix('f')?)
            .filter(|it| it.1.types.contains('T'))
    };
    let fixed = match name {
        _ if name.starts_with("__f") => Some(FLOAT),
        _ if name.starts_with("__d") => Some(DOUBLE),
        _ => None,
    };
    let (found, fixed) = exact(name)
        .map(|it| (it, fixed))
        .or_else(|| Some((single()?, Some(FLOAT))))?;
    Some((found.0, found.1, fixed))
}

pub fn is_math(name: &str) -> bool {
    find(name).is_some()
}

fn named(name: &str) -> Option<Scalar> {
    let integers = [32, 64]
        .into_iter()
        .flat_map(|bits| [false, true].map(|it| Scalar::integer(bits, it)));
    let mut all = [Scalar::Float, Scalar::Double, Scalar::Bool]
        .into_iter()
        .chain(integers);
    all.find(|it| scalar_name(*it) == name)
}

impl Printer<'_, '_> {
    pub fn math(&mut self, name: &str, values: Vec<Value>) -> Result<Value> {
        let unknown = self.refusal(format!("`{name}`"));
        let values = values
            .into_iter()
            .map(|it| self.widened(it))
            .collect::<Result<Vec<_>>>()?;
        let scalars: Option<Vec<Scalar>> = values.iter().map(|it| it.ty.number()).collect();
        let scalars = scalars.ok_or_else(|| unknown.clone())?;
        let widest = scalars
            .iter()
            .fold(Scalar::INT, |all, next| common(all, *next));
        let name = match (name, widest) {
            ("min", Scalar::Float | Scalar::Double) => "fmin",
            ("max", Scalar::Float | Scalar::Double) => "fmax",
            ("abs", Scalar::Float | Scalar::Double) => "fabs",
            ("abs", Scalar::Integer { unsigned: true, .. }) => return Err(unknown),
            _ => name,
        };
        let (key, entry, fixed) = find(name).ok_or_else(|| unknown.clone())?;
        let (parameters, result) = entry.types.split_once(" -> ").unwrap_or_default();
        let parameters: Vec<&str> = parameters.split(' ').collect();
        if parameters.len() != values.len() {
            return Err(unknown);
        }
        // CUDA's overloads keep a `float` that is mixed with integers in single precision.
        let open = parameters.iter().zip(&scalars).filter(|it| *it.0 == "T");
        let is_single = open.fold(Scalar::INT, |all, it| common(all, *it.1)) == Scalar::Float;
        let real = fixed.unwrap_or(if is_single { FLOAT } else { DOUBLE });
        let resolve = |word: &str| match word {
            "T" => real.clone(),
            _ => Ty::Scalar(named(word).unwrap_or(widest)),
        };
        if self.is_glsl() && entry.single && real == DOUBLE {
            return self.refuse(format!("`{name}` in double precision"));
        }
        let form = self
            .pick(&entry.opencl, &entry.glsl)
            .as_ref()
            .ok_or(unknown)?;
        let (mut texts, mut declared, mut known) = (Vec::new(), Vec::new(), Vec::new());
        for ((value, word), letter) in values.into_iter().zip(&parameters).zip(["a", "b", "c"]) {
            let value = self.cast(value, &resolve(word))?;
            declared.push(self.declare(&value.ty, letter)?);
            known.extend(value.known);
            texts.push(value.at(ASSIGNMENT));
        }
        let ty = resolve(result);
        if let ("min" | "max", &[one, other]) = (key, &known[..]) {
            return Ok(self.number(
                if key == "min" {
                    one.min(other)
                } else {
                    one.max(other)
                },
                widest,
            ));
        }
        let function = match form.contains(['(', ' ']) {
            false => form.clone(),
            true => {
                let body = if form.contains("return ") {
                    form.trim_end().to_owned()
                } else {
                    format!("return {form};")
                };
                let body = body
                    .replace("{T}", &self.spell(&resolve(parameters[0]))?)
                    .replace('\n', "\n  ");
                let (linkage, spelled) = (self.pick("static ", ""), self.spell(&ty)?);
                let text = format!(
                    "{linkage}{spelled} $({}) {{\n  {body}\n}}\n",
                    declared.join(", ")
                );
                self.helper(
                    &format!(
                        "{}_{}",
                        key.trim_start_matches('_'),
                        resolve(parameters[0]).label()
                    ),
                    &text,
                )
            }
        };
        self.effects += usize::from(self.is_static);
        Ok(Value::atom(format!("{function}({})", texts.join(", ")), ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_or_a_prefix_fixes_the_precision() {
        let fixed = |name| find(name).map(|it| (it.0, it.2));
        assert_eq!(fixed("erf"), Some(("erf", None)));
        assert_eq!(fixed("erff"), Some(("erf", Some(FLOAT))));
        assert_eq!(fixed("__expf"), Some(("exp", Some(FLOAT))));
        assert_eq!(fixed("__dsqrt_rn"), Some(("sqrt", Some(DOUBLE))));
        assert_eq!(fixed("minf"), None);
    }
}
