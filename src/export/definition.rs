//! Prints a function's parameters and body.

use super::function::Slot;
use super::printer::{Printer, Result, Value};
use super::types::{INT, Region, Root, Space, Ty};
use super::{Refusal, exits};
use crate::sema::{CONSTRUCTOR, Effects, FnRef};
use crate::syntax::ast::Base;

impl Printer<'_, '_> {
    /// Prints a function's body into the frame, and returns its parameters.
    pub fn definition(
        &mut self,
        function: FnRef,
        slots: &[Slot],
        class: Option<&Ty>,
    ) -> Result<Vec<String>> {
        let (model, mut parameters) = (self.model, Vec::new());
        let own = &model[function];
        let (this, slots) = slots.split_at(slots.len() - own.parameters.len());
        if let Some(slot) = this.first() {
            self.frame.this = Some(self.parameter("self", slot, &mut parameters)?);
        }
        for (slot, id) in slots
            .iter()
            .zip(own.parameters.iter().map(|&it| function.with(it)))
        {
            let value = self.parameter(model.name_of(id), slot, &mut parameters)?;
            self.frame.locals.insert(id, value);
        }
        self.frame.returns_reference = own.result.is_reference();
        match class.filter(|_| model.identity(function).name == CONSTRUCTOR) {
            Some(class) => self.initialise_fields(function, class)?,
            None if own.result.base == Base::Auto || own.result.is_reference() => {}
            None => {
                self.frame.result = Some(self.written(function.with(own.scope), &own.result, 0)?)
            }
        }
        self.function_body(function)?;
        if let Some(this) = self
            .frame
            .this
            .clone()
            .filter(|_| self.frame.is_constructor)
        {
            self.line(format!("  return {};", this.text));
        }
        Ok(parameters)
    }

    pub fn function_body(&mut self, function: FnRef) -> Result<()> {
        let (model, file) = (self.model, function.file());
        self.ensure_settled(file, model[function].span)?;
        let parts = |at| Refusal {
            file,
            at,
            what: "a barrier that only some of a block's threads reach".to_owned(),
        };
        if let Some(plan) = exits::plan(model, function).map_err(parts)? {
            let flag = self.file_name("active");
            self.line(format!("  bool {flag} = true;"));
            self.frame.active = Some((flag, plan));
        }
        if model.effects(function).contains(Effects::POLLS) {
            let spins = crate::checks::spin::check(model, file);
            let spins_at = |&at: &u32| spins.iter().any(|it| it.place == model.site(file, at));
            if let Some(at) = model[function].span.range().find(spins_at) {
                return self.at(file, at, |it| {
                    it.refuse("a loop that waits for another thread")
                });
            }
        }
        // On a GPU, the readers of one call have mostly finished when the next call writes.
        if !model.is_kernel(function) && model.leaves_readers(function) {
            let barrier = self.barrier();
            self.line(format!("  {};", barrier.text));
        }
        self.active.push((function, self.frame.bindings.clone()));
        let printed = model[function]
            .body
            .map_or(Ok(()), |it| self.body(function.with(it)));
        self.active.pop();
        printed
    }

    /// Declares a parameter, and returns what its name stands for.
    fn parameter(&mut self, name: &str, slot: &Slot, list: &mut Vec<String>) -> Result<Value> {
        if slot.ty == Ty::Block {
            return Ok(Value::atom("", Ty::Block));
        }
        let name = self.local_name(&if name.is_empty() {
            format!("unused{}", list.len())
        } else {
            name.to_owned()
        });
        let value = match (&slot.ty, &slot.copied) {
            (Ty::Pointer(pointer), Some(whole)) => {
                let direction = if pointer.region.is_const {
                    ""
                } else {
                    "inout "
                };
                list.push(format!("{direction}{}", self.declare(whole, &name)?));
                let root = Some(Root::Variable(name.clone(), whole.clone()));
                let ty = Ty::pointer(
                    pointer.to.clone(),
                    Region {
                        root,
                        ..pointer.region.clone()
                    },
                );
                if *whole == pointer.to {
                    Value::atom("0", ty)
                } else {
                    let index = self.local_name(&format!("{name}_at"));
                    list.push(self.declare(&INT, &index)?);
                    self.object(&index, ty, Space::Private, false)
                }
            }
            _ => {
                list.push(self.declare(&slot.ty, &name)?);
                self.object(&name, slot.ty.clone(), Space::Private, false)
            }
        };
        if slot.is_reference {
            self.dereference(value)
        } else {
            Ok(value)
        }
    }

    fn initialise_fields(&mut self, function: FnRef, class: &Ty) -> Result<()> {
        let Ty::Record(record) = class else {
            return Ok(());
        };
        let (words, source) = (
            self.model.words(function.file()),
            self.source(function.file()),
        );
        let given = &self.model[function].initialisers;
        let name = self.local_name("self");
        let this = self.object(&name, class.clone(), Space::Private, false);
        let declaration = self.declare(class, &name)?;
        self.line(format!("  {declaration};"));
        (self.frame.this, self.frame.result) = (Some(this.clone()), Some(class.clone()));
        self.frame.is_constructor = true;
        if given.iter().any(|it| {
            record
                .fields
                .iter()
                .all(|field| field.name != words.last_name(it.0))
        }) {
            return self.refuse("a constructor that calls another");
        }
        for (index, field) in record.fields.iter().enumerate() {
            let value = match given.iter().find(|it| words.last_name(it.0) == field.name) {
                Some(&(_, list)) => self.initial(source, list, &field.ty)?,
                None if let Some(value) = self.field_default(class, index)? => value,
                None if self.needs_construction(field.ty.innermost()) => self.zero(&field.ty)?,
                None => continue,
            };
            if matches!(field.ty, Ty::Array(..)) && !self.is_glsl() {
                return self.refuse("a constructor that initialises an array");
            }
            let (target, value) = (
                self.field_name(record, &field.name),
                self.convert(value, &field.ty)?,
            );
            self.line(format!("  {name}.{target} = {};", value.text));
        }
        Ok(())
    }
}
