//! What is known of the types of names from outside the project.

use super::types::{Kind, Ty};
use crate::rules::{Rules, Trait};
use crate::syntax::ast::Scalar;

fn scalar(name: &str) -> Option<Scalar> {
    let sized = name.trim_start_matches('u').strip_prefix("int");
    let bits = sized.and_then(|it| it.strip_suffix("_t")?.parse().ok());
    Some(match name {
        _ if let Some(bits) = bits => Scalar::integer(bits, name.starts_with('u')),
        "size_t" | "uintptr_t" | "ulong" => Scalar::SIZE,
        "ptrdiff_t" | "intptr_t" | "ssize_t" => Scalar::integer(64, false),
        "uint" => Scalar::UNSIGNED,
        "ushort" => Scalar::integer(16, true),
        _ => return None,
    })
}

/// The type of the components of a vector type such as `float4`, and their number.
pub fn vector(name: &str) -> Option<(Scalar, usize)> {
    match name {
        "dim3" => return Some((Scalar::UNSIGNED, 3)),
        "cuComplex" | "cuFloatComplex" | "cufftComplex" => return Some((Scalar::Float, 2)),
        "cuDoubleComplex" | "cufftDoubleComplex" => return Some((Scalar::Double, 2)),
        _ => {}
    }
    let element = name.strip_suffix(['1', '2', '3', '4'])?;
    let integer = |bits| Scalar::integer(bits, element.starts_with('u'));
    let scalar = match element.strip_prefix('u').unwrap_or(element) {
        "char" => integer(8),
        "short" => integer(16),
        "int" => integer(32),
        "long" | "longlong" => integer(64),
        "float" => Scalar::Float,
        "double" => Scalar::Double,
        _ => return None,
    };
    Some((scalar, name[element.len()..].parse().ok()?))
}

pub fn named_type<'a>(name: &'a str, mut arguments: Vec<Ty<'a>>) -> Ty<'a> {
    match name {
        "decay_t" | "remove_cv_t" | "remove_const_t" | "remove_reference_t" | "remove_cvref_t" => {
            arguments.pop().unwrap_or_default()
        }
        "type" | "conditional_t" | "enable_if_t" => Ty::default(),
        _ if let Some(scalar) = scalar(name) => scalar.into(),
        _ => Kind::Library(name, (!arguments.is_empty()).then(|| arguments.into())).into(),
    }
}

pub fn member_type<'a>(owner: &str, name: &str) -> Ty<'a> {
    match vector(owner) {
        Some((scalar, _)) if matches!(name, "x" | "y" | "z" | "w") => scalar.into(),
        _ => Ty::default(),
    }
}

pub fn variable_type<'a>(name: &str) -> Ty<'a> {
    match name {
        "threadIdx" | "blockIdx" => Kind::Library("uint3", None).into(),
        "blockDim" | "gridDim" => Kind::Library("dim3", None).into(),
        "warpSize" => Scalar::INT.into(),
        _ => Ty::default(),
    }
}

pub fn constant(name: &str) -> Option<i64> {
    (name == "warpSize").then_some(32)
}

/// Whether a name is a cooperative group, or a function that makes one.
pub fn is_group(rules: &Rules, name: &str) -> bool {
    rules.has_trait(name, Trait::Block) || rules.has_trait(name, Trait::Group)
}

/// The result of a call of a function, or of a type's name.
pub fn result<'a>(
    rules: &Rules,
    name: &'a str,
    explicit: &[Ty<'a>],
    arguments: &[Ty<'a>],
) -> Ty<'a> {
    let has = |name: &str| rules.names.contains_key(name);
    let argument = |at: usize| arguments.get(at).cloned().unwrap_or_default();
    let numbers = || {
        let common = |all: Scalar, next: &Ty| next.common(&all.into());
        arguments.iter().try_fold(Scalar::INT, common)
    };
    let made = name.strip_prefix("make_").unwrap_or(name);
    match name {
        _ if is_group(rules, name)
            || rules.has_trait(name, Trait::Collective)
            || vector(made).is_some()
            || scalar(name).is_some() =>
        {
            named_type(made, explicit.to_vec())
        }
        "forward" | "move" if arguments.len() == 1 => argument(0),
        "min" | "max" | "abs" => numbers().map(Ty::from).unwrap_or_default(),
        _ if rules.has_trait(name, Trait::Atomic) || name == "__ldg" => {
            argument(0).element().decayed()
        }
        _ if name.starts_with("__shfl") => argument(usize::from(name.ends_with("_sync"))),
        "ilogb" | "ilogbf" | "erf" | "modf" | "printf" => Ty::default(),
        _ if name.contains("lr") => Ty::default(),
        // C's math comes in pairs such as `sin` and `sinf`, and C++ overloads the first.
        _ if name
            .strip_suffix('f')
            .is_some_and(|it| has(it.trim_start_matches('_')))
            && has(name) =>
        {
            Scalar::Float.into()
        }
        _ if has(name) && has(&format!("{name}f")) && numbers().is_some() => {
            let is_single = arguments
                .iter()
                .all(|it| it.scalar() == Some(Scalar::Float));
            if is_single {
                Scalar::Float
            } else {
                Scalar::Double
            }
            .into()
        }
        _ => Ty::default(),
    }
}

/// The type of a literal.
pub fn literal<'a>(text: &str) -> Ty<'a> {
    let is_hex = text.starts_with("0x") || text.starts_with("0X");
    let has = |letters: &[char]| text.contains(letters);
    match text {
        "true" | "false" => Scalar::Bool.into(),
        "nullptr" => Ty::default().pointer(),
        _ if text.ends_with('"') => Ty::from(Scalar::integer(8, false)).pointer(),
        _ if text.ends_with('\'') => Scalar::integer(8, false).into(),
        _ if has(&['_']) => Ty::default(),
        _ if has(&['.', 'p', 'P']) || (!is_hex && has(&['e', 'E'])) => {
            match text.ends_with(['f', 'F']) {
                true => Scalar::Float.into(),
                false => Scalar::Double.into(),
            }
        }
        _ => {
            let value = super::preprocess::condition::number(text).unwrap_or(i64::MAX);
            let may_wrap = is_hex || has(&['u', 'U']);
            let is_long = has(&['l', 'L']) || value >> (31 + u32::from(may_wrap)) != 0;
            let unsigned = has(&['u', 'U']) || (is_hex && !is_long && value >> 31 != 0);
            Scalar::integer(if is_long { 64 } else { 32 }, unsigned).into()
        }
    }
}
