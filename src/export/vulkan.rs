//! Declares what a Vulkan host gives a kernel: buffers, push constants and the block's size.

use super::kernel::{Parameter, Printed};
use super::manifest::{Argument, Kind, Values};
use super::memory::Purpose;
use super::printer::{Printer, Result};
use super::types::{Ty, UINT};

/// Every Vulkan device has this many bytes of push constants.
const PUSH_BYTES: usize = 128;

/// The specialisation constant that gives the bytes of dynamic shared memory.
const DYNAMIC_ID: usize = 3;

impl Printer<'_, '_> {
    /// Notes what Vulkan needs for a type to lie in a buffer, or among the push constants.
    fn store(&mut self, ty: &Ty, is_pushed: bool) {
        match ty.innermost() {
            Ty::Record(record) if !record.fields.is_empty() => record
                .fields
                .iter()
                .for_each(|it| self.store(&it.ty, is_pushed)),
            Ty::Vector(scalar, _) => self.store(&Ty::Scalar(*scalar), is_pushed),
            ty => self.features.extend(match (ty.size(), is_pushed) {
                (1, false) => Some("storageBuffer8BitAccess"),
                (2, false) => Some("storageBuffer16BitAccess"),
                (1, true) => Some("storagePushConstant8"),
                (2, true) => Some("storagePushConstant16"),
                _ => None,
            }),
        }
    }

    pub fn glsl_interface(
        &mut self,
        parameters: &[Parameter],
        printed: &mut Printed,
    ) -> Result<String> {
        let mut text =
            "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n"
                .to_owned();
        let added: Vec<Parameter> = self.added().into_iter().map(Parameter::Buffer).collect();
        let flags = self
            .memories
            .iter()
            .filter_map(|it| Some((it.original.clone(), it.null_flag.clone()?)));
        let flags: Vec<Parameter> = flags
            .map(|(original, name)| Parameter::Value {
                original,
                name,
                ty: UINT,
            })
            .collect();
        let (mut fields, mut size, mut binding) = (Vec::new(), 0_usize, 0);
        for (index, parameter) in parameters.iter().chain(&added).chain(&flags).enumerate() {
            match parameter {
                Parameter::Value { original, name, ty } => {
                    let offset = size.next_multiple_of(self.target_align(ty));
                    let kind = if index < parameters.len() {
                        Kind::Value
                    } else {
                        Kind::IsNull
                    };
                    printed.arguments.push(Argument {
                        offset: Some(offset),
                        ..Argument::new(original, kind, ty)
                    });
                    fields.push((self.declare(ty, name)?, ty));
                    size = offset + ty.size();
                }
                Parameter::Buffer(memory) if self.memories[*memory].purpose == Purpose::Dynamic => {
                    printed
                        .arguments
                        .extend(self.describe(*memory).map(|it| Argument {
                            constant_id: Some(DYNAMIC_ID),
                            ..it
                        }));
                }
                Parameter::Buffer(memory) => {
                    printed
                        .arguments
                        .extend(self.describe(*memory).map(|it| Argument {
                            binding: Some(binding),
                            ..it
                        }));
                    text += &self.buffer(*memory, binding)?;
                    binding += 1;
                }
            }
        }
        if !fields.is_empty() {
            let is_pushed = size <= PUSH_BYTES;
            let layout = match is_pushed {
                true => "layout(push_constant) uniform".to_owned(),
                false => format!("layout(std430, binding = {binding}) readonly buffer"),
            };
            text += &format!("{layout} {} {{\n", self.file_name("Arguments"));
            for (field, ty) in fields {
                self.store(ty, is_pushed);
                text += &format!("  {field};\n");
            }
            text += "} args;\n";
            printed.values = Some(Values {
                size: size.next_multiple_of(4),
                binding: (!is_pushed).then_some(binding),
            });
        }
        for memory in self.memories.clone() {
            match (&memory.purpose, memory.views.first()) {
                (Purpose::Shared(_), _) => {
                    text += &format!("shared {};\n", self.declare(&memory.ty, &memory.name)?)
                }
                (Purpose::Dynamic, Some((ty, name))) => {
                    let (bytes, size) = (self.file_name("dynamic_shared_bytes"), ty.size());
                    text +=
                        &format!("layout(constant_id = {DYNAMIC_ID}) const uint {bytes} = 0u;\n");
                    let sized = format!("{name}[{bytes} < {size}u ? 1u : {bytes} / {size}u]");
                    text += &format!("shared {};\n", self.declare(ty, &sized)?);
                }
                _ => {}
            }
        }
        Ok(text)
    }

    fn buffer(&mut self, index: usize, binding: usize) -> Result<String> {
        let (memory, mut text) = (self.memories[index].clone(), String::new());
        for (ty, name) in &memory.views {
            self.store(ty, false);
            let access = if self.has_barrier && !memory.region().is_const {
                "coherent "
            } else {
                ""
            };
            let (block, field) = (
                self.file_name(&format!("{name}_buffer")),
                self.declare(ty, &format!("{name}[]"))?,
            );
            text += &format!(
                "layout(std430, binding = {binding}) {access}buffer {block} {{ {field}; }};\n"
            );
        }
        Ok(text)
    }
}
