//! Calls of functions, methods, operators and constructors.

use super::overload::Rank;
use super::printer::{Printer, Result, Source, Value};
use super::types::{Argument, Ty};
use crate::sema::{CONSTRUCTOR, CONVERSION, FnRef, Meaning, Ref};
use crate::syntax::ast::*;

impl Printer<'_, '_> {
    pub fn call(&mut self, source: Source, callee: ExprId, arguments: &[ExprId]) -> Result<Value> {
        let callee = source.tree.without_parentheses(callee);
        let (words, scope) = (self.model.words(source.file), source.scope_of(callee));
        let path = match source.tree[callee].kind {
            ExprKind::Name => source.tree[callee].span,
            ExprKind::Member {
                object,
                name,
                arrow,
            } => {
                let mut object = self.expr(source, object)?;
                if arrow {
                    object = self.dereference(object)?;
                }
                let (explicit, values) =
                    (self.arguments(scope, name)?, self.exprs(source, arguments)?);
                return match self.field(&object, words.last_name(name))? {
                    Some(functor) => self.method(functor, "()", explicit, values),
                    None => self.method(object, words.last_name(name), explicit, values),
                };
            }
            _ => {
                let (object, values) = (self.expr(source, callee)?, self.exprs(source, arguments)?);
                return self.method(object, "()", Vec::new(), values);
            }
        };
        let name = words.last_name(path);
        if let Some(ty) = self.type_in(scope, path)? {
            let mut values = self.exprs(source, arguments)?;
            return match (ty.is_object(), values.len()) {
                (true, _) => self.constructed(&ty, values),
                (false, 1) => self.cast(values.remove(0), &ty),
                _ => self.zero(&ty),
            };
        }
        let resolver = self.model.resolver(source.file, scope.id);
        let (found, class) = match resolver.path(path) {
            Meaning::Functions(found, class) => (found, class),
            Meaning::Variable(..) => {
                let (object, values) = (self.expr(source, callee)?, self.exprs(source, arguments)?);
                return self.method(object, "()", Vec::new(), values);
            }
            Meaning::Unknown => match self.special_form(source, path, arguments)? {
                Some(value) => return Ok(value),
                None => (Vec::new(), None),
            },
            _ => return self.refuse(format!("`{}`", words.spelling(path))),
        };
        let (explicit, values) = (self.arguments(scope, path)?, self.exprs(source, arguments)?);
        let is_static = found.iter().all(|&it| self.model.says(it, Says::STATIC));
        if let Some(this) = self
            .frame
            .this
            .clone()
            .filter(|_| class.is_some() && !is_static)
        {
            return self.method(this, name, explicit, values);
        }
        let outer = self.bindings_of(source.file, class.as_ref(), name)?;
        let found = [found, self.associated(scope, name, &values)].concat();
        let choice = self.choose_function(&found, &outer, &explicit, &values);
        // CUDA's function of the same name is among the overloads.
        let is_exact = |ranks: &[Rank]| ranks.iter().all(|it| *it == Rank::Exact);
        let is_plain =
            values.iter().all(|it| !it.ty.is_object()) && explicit.is_empty() && class.is_none();
        match choice {
            Ok(Some(it))
                if self.model[it.function].body.is_some()
                    && (is_exact(&it.ranks) || !is_plain || !super::math::is_math(name)) =>
            {
                self.invoke(it, None, values)
            }
            Err(refusal) if !is_plain || !super::math::is_math(name) => Err(refusal),
            _ => self.builtin(name, &explicit, values),
        }
    }

    /// The functions that the namespaces of some arguments' classes add.
    fn associated(&self, scope: Ref<ScopeId>, name: &str, values: &[Value]) -> Vec<FnRef> {
        let homes = values.iter().filter_map(|it| match &it.ty {
            Ty::Record(record) => Some(record.class),
            _ => None,
        });
        let of_class = |class: Ref<ClassId>| {
            let resolver = self.model.resolver(scope.file(), scope.id);
            let own = resolver.own_type(self.model.scope_key(class.with(self.model[class].scope)));
            Some(resolver.functions_in(
                resolver.namespace_of(&own)?,
                self.model.declared_name(name)?,
            ))
        };
        homes.filter_map(of_class).flatten().collect()
    }

    /// A class's member functions of one name.
    pub fn members(&self, ty: &Ty, name: &str) -> Vec<FnRef> {
        let (Ty::Record(record), Some(name)) = (ty, self.model.declared_name(name)) else {
            return Vec::new();
        };
        let scope = record.class.with(self.model[record.class].scope);
        let resolver = self.model.resolver(scope.file(), scope.id);
        match resolver.member_named(&resolver.own_type(self.model.scope_key(scope)), name) {
            Meaning::Functions(mut all, _) => {
                all.retain(|&it| !self.model[it].says.contains(Says::DEFAULTED));
                all
            }
            _ => Vec::new(),
        }
    }

    pub fn has_constructor(&self, ty: &Ty) -> bool {
        !self.members(ty, CONSTRUCTOR).is_empty()
    }

    pub fn has_assignment(&self, ty: &Ty) -> bool {
        !self.members(ty, "=").is_empty()
    }

    /// Whether a variable without an initialiser gets a value all the same.
    pub fn needs_construction(&self, ty: &Ty) -> bool {
        let Ty::Record(record) = ty else { return false };
        let has_default = |it: &super::types::Field| {
            self.model[it.variable].value.is_some() || self.needs_construction(it.ty.innermost())
        };
        self.has_constructor(ty) || record.fields.iter().any(has_default)
    }

    fn try_method(
        &mut self,
        object: &Value,
        name: &str,
        explicit: &[Argument],
        values: &[Value],
    ) -> Result<Option<Value>> {
        let Ty::Record(record) = &object.ty else {
            return Ok(None);
        };
        let mut found = self.members(&object.ty, name);
        let is_const = |it: &FnRef| self.model[*it].says.contains(Says::CONST);
        if object.place.as_ref().is_some_and(|it| it.region.is_const) && found.iter().any(is_const)
        {
            found.retain(is_const);
        }
        let choice = self.choose_function(&found, &record.bindings, explicit, values)?;
        let invoke = |choice: super::overload::Choice| {
            let object =
                Some(object.clone()).filter(|_| !self.model.says(choice.function, Says::STATIC));
            self.invoke(choice, object, values.to_vec())
        };
        choice.map(invoke).transpose()
    }

    pub fn method(
        &mut self,
        object: Value,
        name: &str,
        explicit: Vec<Argument>,
        values: Vec<Value>,
    ) -> Result<Value> {
        if object.ty == Ty::Block {
            return self.block_method(name);
        }
        let result = self.try_method(&object, name, &explicit, &values)?;
        result.ok_or_else(|| {
            self.refusal(format!("this call of `{name}` on `{}`", object.ty.label()))
        })
    }

    /// An operator on a structure or a vector.
    pub fn overloaded(
        &mut self,
        scope: Ref<ScopeId>,
        symbol: &str,
        mut values: Vec<Value>,
    ) -> Result<Value> {
        if let Some(result) = self.try_method(&values[0], symbol, &[], &values[1..])? {
            return Ok(result);
        }
        let mut found = self.associated(scope, symbol, &values);
        if let Some(name) = self.model.declared_name(symbol) {
            let segment = Segment {
                name,
                at: At::MAX - 1,
                arguments: None,
            };
            let outer = self.model.tree(scope.file()).scopes_from(scope.id);
            for resolver in outer.map(|it| self.model.resolver(scope.file(), it)) {
                if let Meaning::Functions(all, None) = resolver.name(segment) {
                    found.extend(all);
                }
            }
        }
        match self.choose_function(&found, &Vec::new(), &[], &values)? {
            Some(choice) => self.invoke(choice, None, values),
            None if symbol == "=" && values[0].ty == values[1].ty => {
                let value = values.remove(1);
                self.assign(values.remove(0), symbol, value, false)
            }
            None => self.refuse(format!("this `{symbol}` on `{}`", values[0].ty.label())),
        }
    }

    /// An object that is made from some values. A copy is taken to be one of its fields.
    pub fn constructed(&mut self, ty: &Ty, mut values: Vec<Value>) -> Result<Value> {
        if values.len() == 1 && values[0].ty == *ty {
            return self.cast(values.remove(0), ty);
        }
        let (Ty::Record(record), true) = (ty, self.has_constructor(ty)) else {
            return self.aggregate(ty, values);
        };
        match self.choose_function(
            &self.members(ty, CONSTRUCTOR),
            &record.bindings,
            &[],
            &values,
        )? {
            Some(choice) => self.invoke(choice, Some(Value::atom("", ty.clone())), values),
            None if values.is_empty() => self.aggregate(ty, values),
            None => self.refuse(format!("this construction of `{}`", ty.label())),
        }
    }

    /// An object as another type, by its one conversion function.
    pub fn converted(&mut self, value: Value, to: &Ty) -> Result<Value> {
        match to {
            Ty::Record(_) if self.has_constructor(to) => self.constructed(to, vec![value]),
            _ if self.members(&value.ty, CONVERSION).is_empty() => self.refuse(format!(
                "a conversion from `{}` to `{}`",
                value.ty.label(),
                to.label()
            )),
            _ => self.refuse("a conversion function"),
        }
    }
}
