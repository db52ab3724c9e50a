//! The types of exported code. Unlike the model's, each is complete: it has a size and a layout.

use std::rc::Rc;

use crate::sema::{Parameter, Ref};
use crate::syntax::ast::{ClassId, Scalar, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Scalar(Scalar),
    /// A `bool` in memory, which is one byte as in CUDA.
    Flag,
    Narrow(Narrow),
    Vector(Scalar, usize),
    Record(Rc<Record>),
    /// A length of 0 is one that the declaration leaves open.
    Array(Box<Ty>, usize),
    Pointer(Box<Pointer>),
    Null,
    /// Cooperative groups' handle on the block, which holds nothing.
    Block,
}

/// A floating-point type of 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrow {
    Half,
    Brain,
}

pub const VOID: Ty = Ty::Scalar(Scalar::Void);
pub const BOOL: Ty = Ty::Scalar(Scalar::Bool);
pub const INT: Ty = Ty::Scalar(Scalar::INT);
pub const UINT: Ty = Ty::Scalar(Scalar::UNSIGNED);
pub const FLOAT: Ty = Ty::Scalar(Scalar::Float);
pub const DOUBLE: Ty = Ty::Scalar(Scalar::Double);

/// What a template parameter stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Type(Ty),
    Number(i64, Scalar),
}

pub type Bindings = Vec<(Parameter, Argument)>;

#[derive(Debug, PartialEq)]
pub struct Record {
    pub class: Ref<ClassId>,
    pub name: String,
    pub bindings: Bindings,
    pub fields: Vec<Field>,
    pub size: usize,
    pub align: usize,
    pub is_union: bool,
    /// It asks for more alignment than its fields have.
    pub is_aligned: bool,
}

#[derive(Debug, PartialEq)]
pub struct Field {
    pub variable: Ref<VariableId>,
    pub name: String,
    pub ty: Ty,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// No value has settled it yet.
    #[default]
    Open,
    Global,
    Shared,
    Constant,
    Private,
}

/// What a GLSL pointer is an index into.
#[derive(Clone, Debug, PartialEq)]
pub enum Root {
    /// One of the kernel's buffers, seen as an array of what the pointer points to.
    Buffer(usize),
    /// Dynamic shared memory, seen in the same way.
    Dynamic,
    Variable(String, Ty),
}

/// Where an object lies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub space: Space,
    pub is_const: bool,
    pub is_volatile: bool,
    /// Only GLSL has one, and only where an index can express the address.
    pub root: Option<Root>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub to: Ty,
    pub region: Region,
}

impl Ty {
    pub fn pointer(to: Ty, region: Region) -> Ty {
        Ty::Pointer(Box::new(Pointer { to, region }))
    }

    pub fn as_pointer(&self) -> Option<&Pointer> {
        match self {
            Ty::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    /// The type that it has as an element or a field.
    pub fn stored(self) -> Ty {
        if self == BOOL { Ty::Flag } else { self }
    }

    /// The type as a template parameter takes it, with no word of where it lies.
    pub fn plain(&self) -> Ty {
        match self {
            Ty::Flag => BOOL,
            Ty::Array(to, _) => Ty::pointer((**to).clone(), Region::default()),
            Ty::Pointer(it) => Ty::pointer(it.to.clone(), Region::default()),
            _ => self.clone(),
        }
    }

    pub fn number(&self) -> Option<Scalar> {
        match self {
            Ty::Flag => Some(Scalar::Bool),
            Ty::Scalar(scalar) if *scalar != Scalar::Void => Some(*scalar),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.number(), Some(Scalar::Bool | Scalar::Integer { .. }))
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Ty::Record(_) | Ty::Vector(..))
    }

    pub fn innermost(&self) -> &Ty {
        match self {
            Ty::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Ty::Scalar(Scalar::Integer { bits, .. }) => usize::from(*bits) / 8,
            Ty::Narrow(_) => 2,
            Ty::Scalar(Scalar::Float) => 4,
            Ty::Scalar(Scalar::Double) | Ty::Pointer(_) | Ty::Null => 8,
            Ty::Scalar(_) | Ty::Flag | Ty::Block => 1,
            Ty::Vector(scalar, count) => Ty::Scalar(*scalar).size() * count,
            Ty::Record(record) => record.size,
            Ty::Array(element, length) => element.size().saturating_mul(*length),
        }
    }

    pub fn align(&self) -> usize {
        match self {
            Ty::Vector(scalar, 3) => Ty::Scalar(*scalar).size(),
            Ty::Record(record) => record.align,
            Ty::Array(element, _) => element.align(),
            _ => self.size().min(16),
        }
    }

    /// The name in messages, in `kernels.json` and in the names of instances.
    pub fn label(&self) -> String {
        match self {
            Ty::Scalar(scalar) => scalar_name(*scalar).to_owned(),
            Ty::Flag => "bool".to_owned(),
            Ty::Vector(scalar, count) => format!("{}{count}", scalar_name(*scalar)),
            Ty::Record(record) => instance_name(&record.name, &record.bindings),
            Ty::Array(element, length) => match element.label().split_once('[') {
                Some((base, rest)) => format!("{base}[{length}][{rest}"),
                None => format!("{}[{length}]", element.label()),
            },
            Ty::Pointer(pointer) => format!("{}*", pointer.to.label()),
            Ty::Narrow(Narrow::Half) => "half".to_owned(),
            Ty::Narrow(Narrow::Brain) => "bfloat16".to_owned(),
            Ty::Null => "nullptr".to_owned(),
            Ty::Block => "thread_block".to_owned(),
        }
    }
}

impl Argument {
    pub fn label(&self) -> String {
        match self {
            Argument::Type(ty) => ty.label(),
            Argument::Number(value, Scalar::Bool) => (*value != 0).to_string(),
            Argument::Number(value, _) => value.to_string(),
        }
    }
}

/// A template's name with its arguments, as one identifier.
pub fn instance_name(name: &str, bindings: &Bindings) -> String {
    let part = |it: &(Parameter, Argument)| {
        let label = it.1.label().replace('*', "_ptr").replace('-', "minus");
        format!("_{}", label.replace('[', "_").replace(']', ""))
    };
    let parts: String = bindings.iter().map(part).collect();
    format!("{name}{parts}")
}

/// As OpenCL C spells it.
pub fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Void => "void",
        Scalar::Bool => "bool",
        Scalar::Float => "float",
        Scalar::Double => "double",
        Scalar::Integer { bits, unsigned } => {
            let names = match bits {
                8 => ["char", "uchar"],
                16 => ["short", "ushort"],
                32 => ["int", "uint"],
                _ => ["long", "ulong"],
            };
            names[usize::from(unsigned)]
        }
    }
}

/// The type in which C++ works out `a + b`.
pub fn common(one: Scalar, other: Scalar) -> Scalar {
    let types = (crate::sema::Ty::from(one), crate::sema::Ty::from(other));
    types.0.common(&types.1).unwrap_or(Scalar::INT)
}

/// An integer as a type holds it.
pub fn wrapped(value: i64, scalar: Scalar) -> Option<i64> {
    match scalar {
        Scalar::Bool => Some((value != 0).into()),
        Scalar::Integer { bits: 64, unsigned } => (!unsigned || value >= 0).then_some(value),
        Scalar::Integer { bits, unsigned } => {
            let unused = 64 - u32::from(bits);
            Some(match unsigned {
                true => ((value << unused) as u64 >> unused) as i64,
                false => value << unused >> unused,
            })
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_have_cudas_layout() {
        let layout = |scalar, count| {
            let ty = Ty::Vector(scalar, count);
            (ty.size(), ty.align())
        };
        assert_eq!(layout(Scalar::Float, 3), (12, 4));
        assert_eq!(layout(Scalar::Float, 4), (16, 16));
        assert_eq!(layout(Scalar::Double, 4), (32, 16));
    }

    #[test]
    fn constants_wrap_as_their_type_does() {
        assert_eq!(wrapped(-1, Scalar::UNSIGNED), Some(0xffff_ffff));
        assert_eq!(wrapped(200, Scalar::integer(8, false)), Some(-56));
        assert_eq!(wrapped(-1, Scalar::SIZE), None);
    }
}
