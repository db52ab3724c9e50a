//! Variables: where each lives, and how it is declared and initialised.

use super::memory::Purpose;
use super::printer::{Place, Printer, Result, Value};
use super::types::{BOOL, Bindings, INT, Region, Root, Space, Ty};
use crate::sema::{self, Ref};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

impl<'a> Printer<'_, 'a> {
    /// What the parameters of a member's class stand for.
    pub fn bindings_of(
        &mut self,
        file: usize,
        class: Option<&sema::Ty<'a>>,
        name: &str,
    ) -> Result<Bindings> {
        let Some(class) = class.filter(|it| !it.arguments().is_empty()) else {
            return Ok(Vec::new());
        };
        match self.concrete(file, class, name)? {
            Ty::Record(record) => Ok(record.bindings.clone()),
            _ => Ok(Vec::new()),
        }
    }

    /// The use of a variable.
    pub fn variable(&mut self, id: Ref<VariableId>, mut bindings: Bindings) -> Result<Value> {
        let variable = &self.model[id];
        if self.model.tree(id.file())[variable.scope]
            .function
            .is_some()
        {
            bindings = self.frame.bindings.clone();
        }
        let is_it = |it: &&(_, Bindings, Value)| it.0 == id && it.1 == bindings;
        let local = self.frame.locals.get(&id).cloned();
        let value = match local.or_else(|| self.globals.iter().find(is_it).map(|it| it.2.clone())) {
            Some(value) if !self.is_static || value.ty.number().is_none() => value,
            Some(value) if let Some(known) = value.known.zip(value.ty.number()) => {
                return Ok(self.number(known.0, known.1));
            }
            _ => {
                let value = self.within(bindings.clone(), |it| it.global(id))?.0;
                if !self.is_static {
                    self.globals.push((id, bindings, value.clone()));
                }
                value
            }
        };
        self.frame
            .memories
            .extend(self.memories.iter().position(|it| it.is_used_by(&value)));
        Ok(value)
    }

    fn is_constant(&self, id: Ref<VariableId>) -> bool {
        let variable = &self.model[id];
        variable.says.contains(Says::CONSTEXPR) || variable.ty.is_constant()
    }

    /// A variable's type, with the length that its initialiser gives an array.
    pub fn complete(&mut self, id: Ref<VariableId>) -> Result<Ty> {
        let ty = self.declared(id)?;
        let text = self.model[id]
            .value
            .and_then(|it| self.characters(self.source(id.file()), it));
        if let (Ty::Array(element, 0), Some(text)) = (&ty, text) {
            return Ok(Ty::Array(element.clone(), text.len()));
        }
        let list = self.model[id].value.map(|it| &self.model[id.with(it)].kind);
        let (Ty::Array(element, 0), Some(ExprKind::List(all))) = (&ty, list) else {
            return Ok(ty);
        };
        let is_list = |it: &ExprId| {
            !matches!(
                self.model[id.with(*it)].kind,
                ExprKind::Literal | ExprKind::Unary(..)
            )
        };
        match element.number().is_some() || all.iter().all(is_list) {
            true => Ok(Ty::Array(element.clone(), all.len())),
            false => self.refuse("an array whose length only its values give"),
        }
    }

    fn enumerator(&mut self, id: Ref<VariableId>) -> Result<i64> {
        let words = self.model.words(id.file());
        let (mut at, mut steps) = (id, 0);
        loop {
            let variable = &self.model[at];
            if let Some(value) = variable.value {
                let span = self.model[at.with(value)].span;
                return Ok(self.constant(at.with(variable.scope), span)?.0 + steps);
            }
            if !words.is(variable.span.start - 1, ",") {
                return Ok(steps);
            }
            (at, steps) = (at.with(VariableId::new(at.id.index() - 1)), steps + 1);
        }
    }

    /// Defines a variable that outlives a thread's function.
    fn global(&mut self, id: Ref<VariableId>) -> Result<Value> {
        let (variable, name) = (&self.model[id], self.model.name_of(id));
        self.ensure_settled(id.file(), variable.span)?;
        if variable.name == Some(variable.span) && variable.says.contains(Says::CONSTEXPR) {
            let value = self.enumerator(id)?;
            let scalar = if i32::try_from(value).is_ok() {
                Scalar::INT
            } else {
                Scalar::UNSIGNED
            };
            let value = self.number(value, scalar);
            return self.define(name, value);
        }
        let is_table =
            variable.qualifiers.any(Qualifiers::CONSTANT) && !self.model.is_used_as_symbol(id);
        let is_fixed = variable.role != Role::Parameter && (self.is_constant(id) || is_table);
        let initial = |it: &mut Self| {
            let Some(value) = variable.value else {
                return Ok(None);
            };
            it.ensure_settled(id.file(), it.model[id.with(value)].span)?;
            let (was_static, effects) = (std::mem::replace(&mut it.is_static, true), it.effects);
            let value = it.initialiser(id, value);
            it.is_static = was_static;
            match it.effects == effects {
                true => value.map(Some),
                false => it.refuse(format!("`{name}`, whose value needs a call,")),
            }
        };
        match is_fixed.then(|| initial(self)) {
            Some(Ok(Some(value))) => return self.define(name, value),
            // What a `constexpr` function gives is worked out at each use.
            Some(Err(refusal)) => {
                return match variable
                    .value
                    .filter(|_| !self.is_static && variable.role == Role::Global)
                {
                    Some(value) if self.declared(id)?.number().is_some() => {
                        let value = self.initialiser(id, value)?;
                        self.exact(value)
                    }
                    _ => Err(refusal),
                };
            }
            _ => {}
        }
        if !variable.qualifiers.any(Qualifiers::STORAGE) && !variable.says.contains(Says::STATIC)
            || self.is_static
        {
            return self.refuse(format!("`{name}`, whose value is not known,"));
        }
        let ty = self.complete(id)?.stored();
        if ty.as_pointer().is_some() {
            return self.refuse(format!("`{name}`, a pointer in memory,"));
        }
        if self.model.declared_type(id).is_volatile {
            return self.refuse("`volatile` memory, through which threads talk without a barrier,");
        }
        if variable.qualifiers.any(Qualifiers::SHARED) {
            return match ty {
                Ty::Array(element, 0) => self.dynamic_shared(*element),
                _ => {
                    let align = self.alignment(id.with(variable.scope), variable.span)?;
                    self.memory(name, ty, Purpose::Shared(align))
                }
            };
        }
        let purpose = Purpose::Variable {
            is_const: variable.qualifiers.any(Qualifiers::CONSTANT),
            initial: initial(self)?.map(|it| it.text),
        };
        self.memory(name, ty, purpose)
    }

    /// A constant at file scope.
    fn define(&mut self, name: &str, value: Value) -> Result<Value> {
        if value.ty.as_pointer().is_some() {
            return self.refuse(format!("`{name}`, a pointer in memory,"));
        }
        if self.is_static && value.ty.number().is_some() {
            return self.exact(value);
        }
        let name = self.file_name(name);
        let declaration = self.declare(&value.ty, &name)?;
        let text = match value.known {
            Some(known) if value.ty == INT && !self.is_glsl() => {
                self.constants
                    .push(format!("enum {{ {name} = {} }};\n", value.text));
                return Ok(Value::atom(name, INT).knowing(Some(known)));
            }
            _ => self.braces(&value),
        };
        let keyword = self.pick("__constant", "const");
        self.constants
            .push(format!("{keyword} {declaration} = {text};\n"));
        Ok(self
            .object(&name, value.ty, Space::Constant, true)
            .knowing(value.known))
    }

    /// The declaration of a local without its `;`, unless it needs none in the function.
    /// With a `flag`, only the threads that have it set work out its value.
    pub fn local(&mut self, id: Ref<VariableId>, flag: Option<&str>) -> Result<Option<String>> {
        let variable = &self.model[id];
        if !variable.is_private() {
            return Ok(None);
        }
        if flag.is_some()
            && variable.value.is_some()
            && variable
                .ty
                .layers
                .iter()
                .any(|it| !matches!(it, Layer::Pointer { .. }))
        {
            return self.refuse("this declaration between a `return` and a barrier");
        }
        if variable.ty.is_reference() {
            return self.reference(id);
        }
        let mut value = variable
            .value
            .map(|it| self.initialiser(id, it))
            .transpose()?;
        let ty = match &value {
            Some(value) => value.ty.clone(),
            None => self.declared(id)?,
        };
        if ty == Ty::Block {
            self.frame.locals.insert(id, Value::atom("", ty));
            return Ok(None);
        }
        if let (Some(flag), Some(given)) = (flag, value.take_if(|_| flag.is_some())) {
            let zero = self.zero(&ty)?;
            value = Some(self.choose(&Value::atom(flag, BOOL), given, zero)?);
        }
        if value.is_none() && self.needs_construction(ty.innermost()) {
            value = Some(self.zero(&ty)?);
        }
        if let Some(pointer) = ty
            .as_pointer()
            .filter(|it| it.region.space != Space::Open && self.is_glsl())
        {
            self.root(pointer)?;
        }
        let name = self.local_name(self.model.name_of(id));
        let is_const = self.is_constant(id) && ty.as_pointer().is_none();
        let known = value.as_ref().and_then(|it| it.known).filter(|_| is_const);
        let mut text = self.declare(&ty, &name)?;
        if is_const && ty.number().is_some() {
            text.insert_str(0, "const ");
        }
        if let Some(align) = self
            .alignment(id.with(variable.scope), variable.span)?
            .filter(|_| !self.is_glsl())
        {
            text += &format!(" __attribute__((aligned({align})))");
        }
        if let Some(value) = value {
            text += &format!(" = {}", self.braces(&value));
        }
        if ty
            .as_pointer()
            .is_some_and(|it| it.region.space == Space::Open)
        {
            self.frame.open.insert(id, self.frame.lines.len());
        }
        let object = self
            .object(&name, ty, Space::Private, is_const)
            .knowing(known);
        self.frame.locals.insert(id, object);
        Ok(Some(text))
    }

    /// A reference becomes a pointer, or a copy if it refers to a temporary.
    fn reference(&mut self, id: Ref<VariableId>) -> Result<Option<String>> {
        let (variable, source) = (&self.model[id], self.source(id.file()));
        let value = variable
            .value
            .ok_or_else(|| self.refusal("this reference"))?;
        let mut value = self.expr(source, value)?;
        if variable.ty.base != Base::Auto {
            let ty = self.declared(id)?;
            if ty.plain() != value.ty.plain() {
                value = self.convert(value, &ty)?;
            }
        }
        let name = self.local_name(self.model.name_of(id));
        let (value, object) = match &value.place {
            None => (
                value.clone(),
                self.object(&name, value.ty, Space::Private, false),
            ),
            Some(Place {
                region:
                    Region {
                        root: Some(Root::Variable(_, whole)),
                        ..
                    },
                ..
            }) if self.is_glsl() && *whole == value.ty => {
                self.frame.locals.insert(id, value);
                return Ok(None);
            }
            Some(_) => {
                let pointer = self.address(value)?;
                let object = self.dereference(Value::atom(&name, pointer.ty.clone()))?;
                (pointer, object)
            }
        };
        self.frame.locals.insert(id, object);
        Ok(Some(format!(
            "{} = {}",
            self.declare(&value.ty, &name)?,
            self.braces(&value)
        )))
    }

    /// Gives a pointer that was declared without a target the type of its first value.
    pub fn settle(&mut self, id: Ref<VariableId>, ty: Ty) -> Result<Value> {
        let (Some(old), Some(&line)) = (
            self.frame.locals.get(&id).cloned(),
            self.frame.open.get(&id),
        ) else {
            return self.refuse("a pointer whose target is not known");
        };
        if let Some(pointer) = ty
            .as_pointer()
            .filter(|it| it.region.space != Space::Open && self.is_glsl())
        {
            self.root(pointer)?;
        }
        let (before, after) = (
            self.declare(&old.ty, &old.text)?,
            self.declare(&ty, &old.text)?,
        );
        let Some(text) = self
            .frame
            .lines
            .get_mut(line)
            .filter(|it| it.contains(&before))
        else {
            return self.refuse("a pointer whose target is not known");
        };
        *text = text.replacen(&before, &after, 1);
        let object = self.object(&old.text, ty, Space::Private, false);
        self.frame.locals.insert(id, object.clone());
        Ok(object)
    }
}
