//! Writes a device function, once for each set of template arguments and of pointers' regions.

use std::collections::BTreeSet;

use super::overload::Choice;
use super::printer::{ASSIGNMENT, Printer, Result, Value};
use super::types::{Bindings, Region, Root, Space, Ty, instance_name};
use crate::sema::{CONSTRUCTOR, Effects, FnRef};
use crate::syntax::ast::Says;

/// A kernel may use no more functions than this.
const MAX_INSTANCES: usize = 2000;

/// How a parameter is handed over.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// A pointer, if it is a reference.
    pub ty: Ty,
    pub is_reference: bool,
    /// The caller's variable that GLSL copies in and out, since it cannot point to it.
    pub copied: Option<Ty>,
}

#[derive(Clone)]
pub struct Instance {
    key: (FnRef, Bindings, Vec<Slot>),
    pub name: String,
    result: Ty,
    returns_reference: bool,
    memories: BTreeSet<usize>,
}

fn operator_name(symbol: &str) -> String {
    let word = |it: char| match it {
        '+' => "_add",
        '-' => "_sub",
        '*' => "_mul",
        '/' => "_div",
        '%' => "_rem",
        '=' => "_eq",
        '<' => "_less",
        '>' => "_greater",
        '!' => "_not",
        '&' => "_and",
        '|' => "_or",
        '^' | '~' => "_xor",
        '(' => "_call",
        '[' => "_at",
        '{' => "_make",
        _ => "",
    };
    let words: String = symbol.chars().map(word).collect();
    words.strip_prefix('_').unwrap_or(symbol).to_owned()
}

/// The variable that the text of an object or of its address starts with.
fn base(text: &str) -> &str {
    let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.find(|it| !it.is_empty()).unwrap_or(text)
}

impl Printer<'_, '_> {
    /// Calls a function. A constructor's `object` gives only its type.
    pub fn invoke(
        &mut self,
        choice: Choice,
        object: Option<Value>,
        mut values: Vec<Value>,
    ) -> Result<Value> {
        let (model, function) = (self.model, choice.function);
        let types = self.parameters(function, &choice.bindings)?;
        for (index, ty) in types.iter().enumerate().skip(values.len()) {
            let default =
                |it: FnRef| Some(it.with(model[it.with(*model[it].parameters.get(index)?)].value?));
            let value = model.declarations(function).find_map(default);
            let value = value.ok_or_else(|| self.refusal("this call"))?;
            let read = |it: &mut Self| it.initial(it.source(value.file()), value.id, ty);
            values.push(self.within(choice.bindings.clone(), read)?.0);
        }
        let class = object.as_ref().map(|it| it.ty.clone());
        let mut given = Vec::new();
        if let Some(object) = object.filter(|_| model.identity(function).name != CONSTRUCTOR) {
            given.push((
                object.ty.clone(),
                object,
                Some(model[function].says.contains(Says::CONST)),
            ));
        }
        for ((ty, value), &id) in types
            .into_iter()
            .zip(values)
            .zip(&model[function].parameters)
        {
            let syntax = &model[function.with(id)].ty;
            given.push((
                ty,
                value,
                syntax.is_reference().then_some(syntax.is_constant()),
            ));
        }
        let changes =
            |it: &&(Ty, Value, Option<bool>)| it.2 == Some(false) || it.0.as_pointer().is_some();
        let changed: Vec<String> = given
            .iter()
            .filter(changes)
            .map(|it| base(&it.1.text).to_owned())
            .collect();
        let stores = model
            .effects(function)
            .intersects(Effects::STORES | Effects::BARRIER);
        let (mut slots, mut texts, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for (ty, value, reference) in given {
            let is_object =
                ty.plain() == value.ty.plain() && value.place.is_some() && ty != Ty::Block;
            let is_private = value
                .place
                .as_ref()
                .is_some_and(|it| it.region.space == Space::Private);
            // A constant reference is a copy, unless the function may change the original.
            let may_change = if is_private {
                changed.iter().any(|it| it == base(&value.text))
            } else {
                stores && value.known.is_none()
            };
            let is_array = matches!(ty, Ty::Array(..));
            let is_reference =
                is_object && reference.is_some_and(|is_const| !is_const || may_change || is_array);
            let value = match is_reference {
                true => self.address(value)?,
                false => self.passed(value, &ty)?,
            };
            let (slot, text) = self.slot(value, is_reference)?;
            if slot.copied.is_some() {
                let is_const = reference == Some(true)
                    || slot.ty.as_pointer().is_some_and(|it| it.region.is_const);
                copies.push((text[0].clone(), is_const));
            }
            texts.extend(text);
            slots.push(slot);
        }
        for (index, (one, is_const)) in copies.iter().enumerate() {
            let overlaps = |(other, is_other_const): &(String, bool)| {
                let is_apart =
                    !one.contains('[') && !one.starts_with(other) && !other.starts_with(one);
                base(one) == base(other) && !is_apart && !(*is_const && *is_other_const)
            };
            if copies[..index].iter().any(overlaps) {
                return self.refuse(format!(
                    "a call that is given `{}` twice by address",
                    base(one)
                ));
            }
        }
        let instance = self.instance((function, choice.bindings, slots), class)?;
        if !self.is_glsl() {
            texts.extend(
                instance
                    .memories
                    .iter()
                    .map(|&it| self.memories[it].name.clone()),
            );
        }
        self.frame.memories.extend(instance.memories);
        self.effects += 1;
        let result = Value::atom(
            format!("{}({})", instance.name, texts.join(", ")),
            instance.result,
        );
        if instance.returns_reference {
            self.dereference(result)
        } else {
            Ok(result)
        }
    }

    /// An argument in its parameter's type. A template's parameter has lost any `const`.
    fn passed(&mut self, value: Value, ty: &Ty) -> Result<Value> {
        let value = self.operand(value)?;
        match (ty, &value.ty) {
            (Ty::Pointer(wanted), Ty::Pointer(given)) if given.region.is_const => {
                let region = Region {
                    is_const: true,
                    ..wanted.region.clone()
                };
                self.convert(value, &Ty::pointer(wanted.to.clone(), region))
            }
            _ => self.convert(value, ty),
        }
    }

    fn slot(&mut self, value: Value, is_reference: bool) -> Result<(Slot, Vec<String>)> {
        let mut slot = Slot {
            ty: value.ty.clone(),
            is_reference,
            copied: None,
        };
        let text = value.at(ASSIGNMENT);
        let texts = match &mut slot.ty {
            Ty::Block => Vec::new(),
            Ty::Pointer(pointer) if !self.is_glsl() => {
                pointer.region.root = None;
                vec![text]
            }
            Ty::Pointer(pointer) if pointer.region.space == Space::Private => {
                let (name, whole) = match (pointer.region.root.take(), value.pointee) {
                    (Some(Root::Variable(name, whole)), _) if !is_reference => (name, whole),
                    (_, Some(object)) => (object.text, object.ty),
                    _ => return self.refuse("a pointer that is no index into one array"),
                };
                let index = (whole != pointer.to).then_some(text);
                slot.copied = Some(whole);
                std::iter::once(name).chain(index).collect()
            }
            Ty::Pointer(pointer) if pointer.region.space != Space::Open => {
                self.root(pointer)?;
                vec![text]
            }
            _ => vec![text],
        };
        Ok((slot, texts))
    }

    fn instance(
        &mut self,
        key: (FnRef, Bindings, Vec<Slot>),
        class: Option<Ty>,
    ) -> Result<Instance> {
        if let Some(known) = self.instances.iter().find(|it| it.key == key) {
            return Ok(known.clone());
        }
        let (function, own) = (key.0, self.model.identity(key.0).name);
        if self
            .active
            .iter()
            .any(|it| it.0 == function && it.1 == key.1)
        {
            return self.refuse("recursion");
        }
        if self.model[function].body.is_none() {
            return self.refuse(format!("`{own}`, which the project does not define,"));
        }
        if self.instances.len() == MAX_INSTANCES {
            return self.refuse(format!("a kernel with more than {MAX_INSTANCES} functions"));
        }
        let was_static = std::mem::take(&mut self.is_static);
        let printed = self.within(key.1.clone(), |it| {
            it.definition(function, &key.2, class.as_ref())
        });
        self.is_static = was_static;
        let (mut parameters, frame) = printed?;
        let mut wanted = operator_name(own);
        let first = key
            .2
            .first()
            .map(|it| it.ty.as_pointer().map_or(&it.ty, |it| &it.to));
        wanted = match class.as_ref().or(first.filter(|_| wanted != own)) {
            Some(class) => format!("{}_{wanted}", class.label()),
            None => instance_name(&wanted, &key.1),
        };
        let name = self.file_name(&wanted);
        for &memory in &frame.memories {
            parameters.extend(self.memory_parameter(memory)?);
        }
        let result = frame.result.unwrap_or(super::types::VOID);
        let list = if parameters.is_empty() {
            self.pick("void", "").to_owned()
        } else {
            parameters.join(", ")
        };
        let head = self.declare(&result, &format!("{name}({list})"))?;
        let body: String = frame.lines.iter().map(|it| format!("{it}\n")).collect();
        self.functions
            .push(format!("{}{head} {{\n{body}}}\n", self.pick("static ", "")));
        let instance = Instance {
            key,
            name,
            result,
            returns_reference: frame.returns_reference,
            memories: frame.memories,
        };
        self.instances.push(instance.clone());
        Ok(instance)
    }
}
