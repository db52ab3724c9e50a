//! `kernels.json`: what a host program needs to know of each exported kernel.

use serde::{Deserialize, Serialize};

use super::Language;

pub const NAME: &str = "kernels.json";
pub const VERSION: u32 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub struct Manifest {
    pub version: u32,
    pub target: Language,
    pub kernels: Vec<Kernel>,
    /// The kernels that could not be exported.
    pub refused: Vec<Origin>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Origin {
    /// The CUDA kernel's name, with its template arguments.
    pub kernel: String,
    pub path: String,
    pub line: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Kernel {
    pub name: String,
    pub file: String,
    pub entry: String,
    pub source: Origin,
    pub arguments: Vec<Argument>,
    pub structures: Vec<Structure>,
    /// The bytes of `__shared__` variables.
    pub shared_bytes: usize,
    /// Vulkan's block of values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Values>,
    pub features: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Value,
    Buffer,
    /// The buffer of a `__device__` or `__constant__` variable.
    Variable,
    DynamicShared,
    /// Says that the buffer of the same name is a null pointer.
    IsNull,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Argument {
    pub name: String,
    pub kind: Kind,
    /// For a buffer, that of an element.
    #[serde(rename = "type")]
    pub ty: String,
    pub size: usize,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    /// For `clSetKernelArg`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<usize>,
    /// In Vulkan's block of values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constant_id: Option<usize>,
    /// A variable's initialiser, in the kernel's language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<String>,
}

impl Argument {
    pub fn new(name: &str, kind: Kind, ty: &super::types::Ty) -> Argument {
        Argument {
            name: name.to_owned(),
            kind,
            ty: ty.label(),
            size: ty.size(),
            read_only: false,
            index: None,
            binding: None,
            offset: None,
            constant_id: None,
            initial: None,
        }
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Values {
    pub size: usize,
    /// The storage buffer that holds them, if they are too large for push constants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub binding: Option<usize>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Structure {
    pub name: String,
    pub size: usize,
    pub alignment: usize,
    pub fields: Vec<Field>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub offset: usize,
}
