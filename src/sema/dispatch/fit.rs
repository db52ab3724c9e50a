//! How well an argument suits a parameter.

use super::*;

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    ByUser,
    Converts,
    Exact,
    Unknown,
}

pub(super) fn fit<'a>(parameter: &Ty<'a>, given: &Ty<'a>) -> Fit {
    let is_vector = |ty: &Ty| ty.library().and_then(library::vector).is_some();
    let is_integer = matches!(given.scalar(), Some(Scalar::Integer { .. }));
    match (&parameter.kind, &given.kind) {
        _ if given.is_open() || parameter.is_unknown() => Fit::Unknown,
        (Kind::Class(own, _), Kind::Class(other, _)) if parameter.depth == given.depth => {
            // Specialisations share a key, so a template's arguments may still rule it out.
            match own == other {
                true if parameter.arguments().is_empty() => Fit::Exact,
                _ => Fit::Unknown,
            }
        }
        _ if parameter.is_dependent() && parameter.depth <= given.depth => Fit::Unknown,
        _ if parameter.class().is_some() || given.class().is_some() => Fit::ByUser,
        (own, other) if own == other && parameter.depth == given.depth => Fit::Exact,
        // The libraries' complex types are other names for vectors.
        (Kind::Library(own, _), Kind::Library(other, _))
            if parameter.depth == given.depth
                && library::vector(own).is_some_and(|it| it.1 == 2)
                && library::vector(own) == library::vector(other) =>
        {
            Fit::Unknown
        }
        (Kind::Library(..), _) if !is_vector(&parameter.element()) && !is_vector(parameter) => {
            Fit::Unknown
        }
        (_, Kind::Library(..)) if !is_vector(&given.element()) && !is_vector(given) => Fit::Unknown,
        (Kind::Library("dim3" | "uint3", _), _) => Fit::ByUser,
        (Kind::Scalar(Scalar::Void | Scalar::Bool), _) if given.depth > 0 => Fit::Converts,
        (Kind::Pointer, _) | (_, Kind::Functions(_) | Kind::Pointer) => Fit::Unknown,
        _ if parameter.scalar().is_some() && given.scalar().is_some() => Fit::Converts,
        _ if parameter.depth > 0 && is_integer => Fit::Converts,
        _ => Fit::No,
    }
}

/// Whether no arguments for a function's template can make a parameter's class that of `given`.
pub(super) fn defies_deduction(parameter: &Ty, given: &Ty, template: Key) -> bool {
    let is_deduced = |it: &Ty| matches!(it.kind, Kind::Parameter(it) if it.owner == template);
    let differs = |(own, other): (&Ty, &Ty)| matches!((&own.kind, &other.kind), (Kind::Number(own), Kind::Number(other)) if own != other);
    parameter.class().is_some()
        && parameter.arguments().iter().any(is_deduced)
        && (given.is_builtin()
            || parameter.class() != given.class()
            || parameter
                .arguments()
                .iter()
                .zip(given.arguments())
                .any(differs))
}
