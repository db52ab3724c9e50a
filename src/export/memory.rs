//! The memories that a kernel uses: its buffers, the program's variables, and shared memory.

use super::printer::{Place, Printer, Result, Value};
use super::types::{Region, Root, Space, Ty};
use crate::syntax::ast::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    /// What one of the kernel's parameters points to.
    Buffer {
        is_const: bool,
    },
    Variable {
        is_const: bool,
        initial: Option<String>,
    },
    /// With the alignment that it asks for.
    Shared(Option<usize>),
    Dynamic,
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    /// As the program calls it.
    pub original: String,
    pub ty: Ty,
    pub purpose: Purpose,
    /// GLSL declares it once for each type of element that it is used with.
    pub views: Vec<(Ty, String)>,
    pub null_flag: Option<String>,
}

impl Memory {
    /// Whether OpenCL C's text for a variable needs this memory.
    pub fn is_used_by(&self, value: &Value) -> bool {
        let is_common = |it: &Place| matches!(it.region.space, Space::Shared | Space::Global);
        value.place.as_ref().is_some_and(is_common)
            && !matches!(self.purpose, Purpose::Buffer { .. })
            && value.text.rsplit(['*', ')']).next() == Some(&self.name)
    }

    pub fn region(&self) -> Region {
        let (space, is_const) = match self.purpose {
            Purpose::Buffer { is_const } | Purpose::Variable { is_const, .. } => {
                (Space::Global, is_const)
            }
            Purpose::Shared(_) | Purpose::Dynamic => (Space::Shared, false),
        };
        Region {
            space,
            is_const,
            ..Region::default()
        }
    }

    /// What OpenCL C's pointer to it points to.
    pub fn element(&self) -> &Ty {
        match (&self.ty, &self.purpose) {
            (_, Purpose::Buffer { .. }) => &self.ty,
            (Ty::Array(element, _), _) => element,
            _ => &self.ty,
        }
    }
}

impl Printer<'_, '_> {
    pub fn add_memory(&mut self, name: String, original: &str, ty: Ty, purpose: Purpose) -> usize {
        let original = original.to_owned();
        self.memories.push(Memory {
            name,
            original,
            ty,
            purpose,
            views: Vec::new(),
            null_flag: None,
        });
        self.memories.len() - 1
    }

    /// A variable that threads share, as an object.
    pub fn memory(&mut self, original: &str, ty: Ty, purpose: Purpose) -> Result<Value> {
        let name = self.file_name(original);
        let index = self.add_memory(name.clone(), original, ty.clone(), purpose);
        let memory = self.memories[index].clone();
        let mut region = memory.region();
        if self.is_glsl() && region.space == Space::Global {
            region.root = Some(Root::Buffer(index));
            self.view(&Root::Buffer(index), memory.element())?;
        } else if self.is_glsl() {
            return Ok(self.object(&name, ty, Space::Shared, false));
        }
        match ty {
            Ty::Array(..) => Ok(self.array(name, ty, region)),
            _ => self.dereference(Value::atom(
                self.pick(name.as_str(), "0"),
                Ty::pointer(ty, region),
            )),
        }
    }

    fn array(&self, text: String, ty: Ty, region: Region) -> Value {
        let address = self
            .is_glsl()
            .then(|| ("0".to_owned(), super::printer::POSTFIX));
        Value {
            place: Some(Place { region, address }),
            ..Value::atom(text, ty)
        }
    }

    /// An `extern __shared__` array.
    pub fn dynamic_shared(&mut self, element: Ty) -> Result<Value> {
        let found = self
            .memories
            .iter()
            .position(|it| it.purpose == Purpose::Dynamic);
        let index = found.unwrap_or_else(|| {
            // OpenCL aligns the memory as the parameter's type needs.
            let name = self.file_name("dynamic_shared");
            self.add_memory(
                name,
                "dynamic_shared",
                Ty::Vector(Scalar::Float, 4),
                Purpose::Dynamic,
            )
        });
        let region = Region {
            root: self.pick(None, Some(Root::Dynamic)),
            ..self.memories[index].region()
        };
        if self.is_glsl() {
            return Ok(Value::atom("0", Ty::pointer(element, region)));
        }
        let cast = self.spell(&Ty::pointer(element.clone(), region.clone()))?;
        let text = format!("({cast}){}", self.memories[index].name);
        Ok(Value {
            level: super::printer::PREFIX,
            ..self.array(text, Ty::Array(Box::new(element), 0), region)
        })
    }

    /// The name of the GLSL array through which a memory has elements of some type.
    pub fn view(&mut self, root: &Root, element: &Ty) -> Result<String> {
        let index = match root {
            Root::Buffer(index) => Some(*index),
            _ => self
                .memories
                .iter()
                .position(|it| it.purpose == Purpose::Dynamic),
        };
        let index = index.ok_or_else(|| self.refusal("this pointer"))?;
        let memory = &self.memories[index];
        if let Some((_, name)) = memory.views.iter().find(|it| it.0 == *element) {
            return Ok(name.clone());
        }
        if *element == super::types::VOID || element.size() == 0 {
            return self.refuse("a pointer to `void`");
        }
        let name = match memory.views.is_empty() {
            true => memory.name.clone(),
            false if *root == Root::Dynamic => {
                return self.refuse("dynamic shared memory that holds two types");
            }
            false => self.file_name(&format!("{}_as_{}", memory.name, element.label())),
        };
        self.spell(element)?;
        self.memories[index]
            .views
            .push((element.clone(), name.clone()));
        Ok(name)
    }

    /// The value by which a Vulkan host says that a buffer is a null pointer.
    pub fn null_flag(&mut self, index: usize) -> String {
        let memory = &self.memories[index];
        let flag = memory.null_flag.clone();
        let flag = flag
            .unwrap_or_else(|| self.file_name(&format!("{}_is_null", self.memories[index].name)));
        self.memories[index].null_flag = Some(flag.clone());
        flag
    }

    /// The parameter by which OpenCL C hands a memory on.
    pub fn memory_parameter(&mut self, index: usize) -> Result<Option<String>> {
        if self.is_glsl() {
            return Ok(None);
        }
        let memory = self.memories[index].clone();
        self.declare(
            &Ty::pointer(memory.element().clone(), memory.region()),
            &memory.name,
        )
        .map(Some)
    }
}
