//! Types, as far as the rewrites need them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{FnRef, Key};
use crate::syntax::ast::{Layer, Scalar};

/// A template parameter, or a function's parameter whose type only its callers show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub owner: Key,
    pub index: usize,
}

pub type Arguments<'a> = Option<Arc<[Ty<'a>]>>;

pub type Types<'a> = SmallVec<[Ty<'a>; 1]>;

/// What each of some parameters stands for.
pub type Bindings<'a> = Vec<(Parameter, Ty<'a>)>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind<'a> {
    #[default]
    Unknown,
    Scalar(Scalar),
    /// One of the project's classes or enumerations.
    Class(Key, Arguments<'a>),
    /// A type from outside the project, by the last part of its name or of the function that made it.
    Library(&'a str, Arguments<'a>),
    /// A closure, or the functions of one name.
    Functions(Arc<[FnRef]>),
    /// A function that only the running program knows.
    Pointer,
    /// A template argument that is a number.
    Number(i64),
    Parameter(Parameter),
    /// The member of this name of a type that depends on a parameter.
    Member(Arc<Ty<'a>>, &'a str),
}

/// References and `const` are left out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ty<'a> {
    pub kind: Kind<'a>,
    /// The number of pointers and arrays over the kind.
    pub depth: u8,
    /// A bit for each of those that is an array; the outermost has the lowest.
    arrays: u8,
    pub is_volatile: bool,
    /// It is written through an alias or a macro that an `#if` or the build may define otherwise.
    pub is_conditional: bool,
}

pub fn distinct<'a>(all: impl IntoIterator<Item = Ty<'a>>) -> Types<'a> {
    let mut kept = Types::new();
    for ty in all {
        if !kept.contains(&ty) {
            kept.push(ty);
        }
    }
    kept
}

impl<'a> From<Kind<'a>> for Ty<'a> {
    fn from(kind: Kind<'a>) -> Self {
        Ty {
            kind,
            ..Ty::default()
        }
    }
}

impl From<Scalar> for Ty<'_> {
    fn from(scalar: Scalar) -> Self {
        Kind::Scalar(scalar).into()
    }
}

impl<'a> Ty<'a> {
    pub const UNKNOWN: Self = Ty {
        kind: Kind::Unknown,
        depth: 0,
        arrays: 0,
        is_volatile: false,
        is_conditional: false,
    };

    pub fn pointer(self) -> Self {
        Ty {
            depth: self.depth.saturating_add(1),
            arrays: self.arrays << 1,
            ..self
        }
    }

    pub(super) fn under(self, layer: &Layer) -> Self {
        match layer {
            Layer::Function(_) => Kind::Pointer.into(),
            Layer::Pointer { .. } if self.kind == Kind::Pointer => self,
            Layer::Pointer { .. } => self.pointer(),
            Layer::Reference => self,
            Layer::Array => {
                let pointer = self.pointer();
                Ty {
                    arrays: pointer.arrays | 1,
                    ..pointer
                }
            }
        }
    }

    /// What it points to, or holds as an array.
    pub fn element(&self) -> Self {
        match self.depth.checked_sub(1) {
            Some(depth) => Ty {
                depth,
                arrays: self.arrays >> 1,
                ..self.clone()
            },
            None if matches!(self.kind, Kind::Functions(_) | Kind::Pointer) => self.clone(),
            None => Ty::default(),
        }
    }

    /// An array as the pointer that it becomes.
    pub fn decayed(mut self) -> Self {
        self.arrays &= !1;
        self.is_volatile &= self.depth > 0;
        self
    }

    /// The type of each element, if it is an array of any rank.
    pub fn without_arrays(&self) -> Self {
        let mut ty = self.clone();
        while ty.is_array() {
            ty = ty.element();
        }
        ty
    }

    pub fn is_array(&self) -> bool {
        self.arrays & 1 != 0
    }

    pub fn is_pointer(&self) -> bool {
        self.depth > 0 && !self.is_array()
    }

    pub fn is_unknown(&self) -> bool {
        self.kind == Kind::Unknown
    }

    pub fn is_dependent(&self) -> bool {
        matches!(self.kind, Kind::Parameter(_) | Kind::Member(..))
    }

    /// Whether it is not known, or depends on a template's parameters.
    pub fn is_open(&self) -> bool {
        self.is_unknown() || self.is_dependent()
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) if self.depth == 0 => Some(scalar),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<Key> {
        match self.kind {
            Kind::Class(key, _) if self.depth == 0 => Some(key),
            _ => None,
        }
    }

    pub fn library(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Library(name, _) if self.depth == 0 => Some(name),
            _ => None,
        }
    }

    /// Whether its operators are the language's own for certain.
    pub fn is_builtin(&self) -> bool {
        self.depth > 0 || matches!(self.kind, Kind::Scalar(_) | Kind::Number(_))
    }

    pub fn arguments(&self) -> &[Ty<'a>] {
        match &self.kind {
            Kind::Class(_, Some(all)) | Kind::Library(_, Some(all)) => all,
            _ => &[],
        }
    }

    /// What the parameters of its class template stand for.
    pub fn bindings(&self) -> Bindings<'a> {
        let Kind::Class(owner, _) = self.kind else {
            return Vec::new();
        };
        let bind = |(index, ty): (usize, &Ty<'a>)| (Parameter { owner, index }, ty.clone());
        self.arguments().iter().enumerate().map(bind).collect()
    }

    /// This type, with `inner` in the place of its kind.
    pub fn around(&self, inner: Ty<'a>) -> Self {
        Ty {
            kind: inner.kind,
            depth: inner.depth.saturating_add(self.depth),
            arrays: inner.arrays.unbounded_shl(self.depth.into()) | self.arrays,
            is_volatile: inner.is_volatile || self.is_volatile,
            is_conditional: inner.is_conditional || self.is_conditional,
        }
    }

    /// How deeply template arguments and members nest in it.
    pub fn height(&self) -> usize {
        match &self.kind {
            Kind::Member(owner, _) => 1 + owner.height(),
            _ => 1 + self.arguments().iter().map(Ty::height).max().unwrap_or(0),
        }
    }

    /// Adds what this parameter type's template parameters must stand for, to take `given`.
    pub fn deduce(&self, given: &Ty<'a>, bindings: &mut Bindings<'a>) {
        match (&self.kind, &given.kind) {
            (Kind::Parameter(parameter), _) => {
                let inner = (0..self.depth).fold(given.clone(), |ty, _| ty.element());
                bindings.push((*parameter, inner.decayed()));
            }
            (Kind::Class(own, _), Kind::Class(other, _)) if own != other => {}
            _ => {
                let unknown = Ty::default();
                let given = given.arguments().iter().chain(std::iter::repeat(&unknown));
                for (own, given) in self.arguments().iter().zip(given) {
                    own.deduce(given, bindings);
                }
            }
        }
    }

    /// The type of `a + b`, if both are numbers.
    pub fn common(&self, other: &Ty) -> Option<Scalar> {
        let rank = |scalar: Scalar| match scalar {
            Scalar::Double => (300, scalar),
            Scalar::Float => (299, scalar),
            Scalar::Integer { bits, unsigned } if bits >= 32 => {
                (u16::from(bits) + u16::from(unsigned), scalar)
            }
            _ => (32, Scalar::INT),
        };
        let (left, right) = (rank(self.scalar()?), rank(other.scalar()?));
        Some(if left.0 >= right.0 { left.1 } else { right.1 })
    }
}
