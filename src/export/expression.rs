//! Prints expressions.

use super::printer::{POSTFIX, Printer, Result, Source, Value};
use super::types::{Argument, Space, Ty, UINT};
use crate::sema::{Meaning, Parameter, Ref};
use crate::syntax::ast::*;

impl Printer<'_, '_> {
    pub fn expr(&mut self, source: Source, id: ExprId) -> Result<Value> {
        self.at(source.file, source.tree[id].span.start, |it| {
            it.expression(source, id)
        })
    }

    pub fn exprs(&mut self, source: Source, all: &[ExprId]) -> Result<Vec<Value>> {
        all.iter().map(|&it| self.expr(source, it)).collect()
    }

    fn expression(&mut self, source: Source, id: ExprId) -> Result<Value> {
        let (words, scope) = (self.model.words(source.file), source.scope_of(id));
        let Expr { span, kind, .. } = &source.tree[id];
        match *kind {
            ExprKind::Literal => self.literal(words.text(span.start)),
            ExprKind::This => match self.frame.this.clone() {
                Some(object) => self.address(object),
                None => self.refuse("`this`"),
            },
            ExprKind::Local(variable) => self.variable(scope.with(variable), Vec::new()),
            ExprKind::Name => self.name(scope, *span),
            ExprKind::Member {
                object,
                name,
                arrow,
            } => self.member(source, object, name, arrow),
            ExprKind::Assign(..)
                if source.scope.is_none() && self.model.reordered(scope.with(id)).is_some() =>
            {
                self.refuse("a reordering that needs a warp's threads to run in step")
            }
            ExprKind::Index(base, index) => {
                let (base, mut index) = (self.expr(source, base)?, self.expr(source, index)?);
                if source.scope.is_none() && self.model.backward_index(scope.with(id)).is_some() {
                    index = self.cast(index, &super::types::INT)?;
                }
                match base.ty {
                    Ty::Record(_) => self.method(base, "[]", Vec::new(), vec![index]),
                    _ => self.index(base, index),
                }
            }
            ExprKind::Call(callee, ref arguments) => self.call(source, callee, arguments),
            ExprKind::Unary("..." | ":", _) => self.refuse("a pack or a range"),
            ExprKind::Unary(operator, inner) => {
                let (value, is_postfix) = (
                    self.expr(source, inner)?,
                    source.tree[inner].span.start == span.start,
                );
                match value.ty.is_object() && operator != "&" && !is_postfix {
                    true => self.overloaded(scope, operator, vec![value]),
                    false => self.unary(operator, value, is_postfix),
                }
            }
            ExprKind::Binary("->*", ..) => self.refuse("a pointer to a member"),
            ExprKind::Binary(operator, left, right) => {
                let left = self.expr(source, left)?;
                if let ("&&", Some(0)) | ("||", Some(1)) = (operator, left.known) {
                    return Ok(self.number((operator == "||").into(), Scalar::Bool));
                }
                let right = self.expr(source, right)?;
                match (left.ty.is_object() || right.ty.is_object()) && operator != "," {
                    true => self.overloaded(scope, operator, vec![left, right]),
                    false => self.binary(left, operator, right),
                }
            }
            ExprKind::Assign(symbol, left, right) => self.assignment(source, symbol, left, right),
            ExprKind::Conditional(test, yes, no) => {
                let test = self.expr(source, test)?;
                let test = self.condition(test)?;
                let (yes, no) = (self.expr(source, yes)?, self.expr(source, no)?);
                let taken = test
                    .known
                    .map(|it| if it != 0 { yes.clone() } else { no.clone() });
                match taken {
                    Some(taken) if yes.ty == no.ty => Ok(taken),
                    _ => {
                        let result = self.choose(&test, yes, no)?;
                        let known = taken
                            .and_then(|it| super::types::wrapped(it.known?, result.ty.number()?));
                        Ok(result.knowing(known))
                    }
                }
            }
            ExprKind::Paren(inner) => {
                let value = self.expr(source, inner)?;
                // Keep those that help a reader; a macro's do not.
                Ok(
                    match (3..=12).contains(&value.level)
                        && value.ty.as_pointer().is_none()
                        && words.get(span.start).is_some_and(|it| it.origin == 0)
                    {
                        true => Value {
                            text: value.at(POSTFIX),
                            level: POSTFIX,
                            ..value
                        },
                        false => value,
                    },
                )
            }
            ExprKind::Cast(ref syntax, inner) => {
                let open = span.range().find(|&at| words.is(at, "[")).unwrap_or(0);
                let ty = self.written(scope, syntax, open)?;
                if matches!(source.tree[inner].kind, ExprKind::List(_)) && ty.number().is_none() {
                    return self.initial(source, inner, &ty);
                }
                let value = match source.tree[inner].kind {
                    ExprKind::List(ref all) if all.len() == 1 => self.expr(source, all[0])?,
                    ExprKind::List(_) => return self.initial(source, inner, &ty),
                    _ => self.expr(source, inner)?,
                };
                if !syntax.is_reference() {
                    return self.cast(value, &ty);
                }
                let pointer = self.address(value)?;
                let pointer = self.cast(pointer, &Ty::pointer(ty, Default::default()))?;
                self.dereference(pointer)
            }
            ExprKind::Unevaluated
                if words.is(span.start, "sizeof") && !words.is(span.start + 1, "...") =>
            {
                self.size_of(scope, Span::new(span.start + 1, span.end))
            }
            ExprKind::Launch { .. } => self.refuse("a launch from a kernel"),
            ExprKind::Lambda(_) => self.refuse("a lambda"),
            ExprKind::New { .. } | ExprKind::Delete(_) => self.refuse("allocation"),
            ExprKind::Asm { .. } => self.refuse("inline PTX"),
            ExprKind::List(_) => self.refuse("a list in braces in this place"),
            _ => self.refuse("this expression"),
        }
    }

    fn size_of(&mut self, scope: Ref<ScopeId>, mut span: Span) -> Result<Value> {
        let words = self.model.words(scope.file());
        if words.bracket_end(span.start) == Some(span.end) {
            span = span.inside();
        }
        let ty = match self.type_in(scope, span)? {
            Some(ty) => ty,
            None => self.loose(scope, span)?.ty,
        };
        match ty.size() {
            0 => self.refuse("the size of an array of unknown length"),
            size => Ok(self.number(size as i64, Scalar::SIZE)),
        }
    }

    fn assignment(
        &mut self,
        source: Source,
        symbol: &str,
        left: ExprId,
        right: ExprId,
    ) -> Result<Value> {
        let effects = self.effects;
        let mut target = self.expr(source, left)?;
        let is_pure = effects == self.effects;
        let value = match source.tree[right].kind {
            ExprKind::List(_) => self.initial(source, right, &target.ty)?,
            _ => self.expr(source, right)?,
        };
        let is_overloaded = match symbol {
            "=" => self.has_assignment(&target.ty),
            _ => target.ty.is_object() || value.ty.is_object(),
        };
        if is_overloaded {
            return self.overloaded(source.scope_of(left), symbol, vec![target, value]);
        }
        if let Some(pointer) = target.ty.as_pointer().filter(|_| symbol == "=") {
            let given = self.convert(value.clone(), &target.ty)?;
            let is_open = pointer.region.space == Space::Open;
            match source.tree[source.tree.without_parentheses(left)].kind {
                ExprKind::Local(id) if is_open => {
                    target = self.settle(Ref::new(source.file, id), given.ty)?
                }
                _ if is_open => return self.refuse("a pointer whose target is not known"),
                _ => {}
            }
        }
        // C++ works out the right side first, and neither language promises that.
        let changes = |it: ExprId| match source.tree[it].kind {
            ExprKind::Unary("++" | "--", inner) | ExprKind::Assign(_, inner, _) => Some(inner),
            _ => None,
        };
        let local = |it: ExprId| match source.tree[it].kind {
            ExprKind::Local(id) => Some(id),
            _ => None,
        };
        let clashes = |one: ExprId, other: ExprId| {
            let mut changed = source
                .tree
                .subexpressions(one)
                .filter_map(changes)
                .filter_map(local);
            changed.any(|id| {
                source
                    .tree
                    .subexpressions(other)
                    .any(|it| local(it) == Some(id))
            })
        };
        if clashes(left, right) || clashes(right, left) {
            return self.refuse("an assignment whose sides depend on their order");
        }
        self.assign(target, symbol, value, is_pure)
    }

    fn member(&mut self, source: Source, object: ExprId, name: Span, arrow: bool) -> Result<Value> {
        let words = self.model.words(source.file);
        let (name, span) = (words.last_name(name), source.tree[object].span);
        let axis = ["x", "y", "z"].iter().position(|it| *it == name);
        if let (ExprKind::Name, Some(axis)) = (&source.tree[object].kind, axis)
            && let Some(value) = self.coordinate(words.last_name(span), axis)
        {
            return Ok(value);
        }
        let mut object = self.expr(source, object)?;
        if arrow {
            object = self.dereference(object)?;
        }
        let field = self.field(&object, name)?;
        field.ok_or_else(|| self.refusal(format!("the member `{name}` of `{}`", object.ty.label())))
    }

    /// One of `threadIdx.x` and its kin.
    pub fn coordinate(&mut self, name: &str, axis: usize) -> Option<Value> {
        let (function, variable) = match name {
            "threadIdx" => ("get_local_id", "gl_LocalInvocationID"),
            "blockIdx" => ("get_group_id", "gl_WorkGroupID"),
            "blockDim" => ("get_local_size", "gl_WorkGroupSize"),
            "gridDim" => ("get_num_groups", "gl_NumWorkGroups"),
            _ => return None,
        };
        Some(match self.is_glsl() {
            true => Value::atom(
                format!("{variable}.{}", super::spell::COMPONENTS[axis]),
                UINT,
            ),
            false => Value::new(
                format!("(uint){function}({axis})"),
                super::printer::PREFIX,
                UINT,
            ),
        })
    }

    fn name(&mut self, scope: Ref<ScopeId>, path: Span) -> Result<Value> {
        let words = self.model.words(scope.file());
        let name = words.last_name(path);
        // The parser has not looked for locals in words that it left unparsed.
        let is_local =
            |it: &&Ref<VariableId>| path.end == path.start + 1 && self.model.name_of(**it) == name;
        if let Some(&local) = self.frame.locals.keys().filter(is_local).max() {
            return self.variable(local, Vec::new());
        }
        match self.model.resolver(scope.file(), scope.id).path(path) {
            Meaning::Variable(variable, class) => {
                let is_field = self.model[variable].role == Role::Field
                    && !self.model[variable].says.contains(Says::STATIC);
                if let Some(this) = self.frame.this.clone().filter(|_| is_field) {
                    return self
                        .field(&this, name)?
                        .ok_or_else(|| self.refusal(format!("`{name}`")));
                }
                let mut bindings = self.bindings_of(scope.file(), class.as_ref(), name)?;
                let owner = self
                    .model
                    .template_owner(variable.with(self.model[variable].scope));
                let bind = |(index, argument)| (Parameter { owner, index }, argument);
                bindings.extend(
                    self.arguments(scope, path)?
                        .into_iter()
                        .enumerate()
                        .map(bind),
                );
                let is_special = |it: &Variable| {
                    it.name
                        .and_then(|it| self.model.words(variable.file()).last_segment(it))
                        .is_some_and(|it| it.name == name && it.arguments.is_some())
                };
                if !bindings.is_empty()
                    && self
                        .model
                        .tree(variable.file())
                        .variables
                        .iter()
                        .any(is_special)
                {
                    return self.refuse(format!("`{name}`, which is specialised,"));
                }
                self.variable(variable, bindings)
            }
            Meaning::Value(parameter) => match self.bound(parameter)? {
                Argument::Number(value, scalar) => Ok(self.number(value, scalar)),
                Argument::Type(_) => self.refuse(format!("`{name}`")),
            },
            // The parser takes `const int a(b / 2);` at file scope for a function.
            Meaning::Functions(all, None)
                if let [only] = all[..]
                    && let own = &self.model[only]
                    && own.body.is_none()
                    && own.result.is_const
                    && own.result.layers.is_empty()
                    && self.model.identity(only).twins.is_empty() =>
            {
                let scope = only.with(
                    self.model.tree(only.file())[own.scope]
                        .parent
                        .unwrap_or(own.scope),
                );
                let read = |it: &mut Self| {
                    let (ty, value) = (
                        it.written(scope, &own.result, 0)?,
                        it.loose(scope, own.list.inside())?,
                    );
                    it.cast(value, &ty)
                };
                Ok(self.within(Vec::new(), read)?.0)
            }
            Meaning::Functions(..) => self.refuse("a function as a value"),
            Meaning::Unknown
                if let Some(same) = words
                    .segments(path)
                    .find(|it| matches!(it.name, "is_same" | "is_same_v")) =>
            {
                let mut types = Vec::new();
                for span in words.split(same.arguments.unwrap_or_default()) {
                    // The printer's types have lost their `const`, and do not tell `long` from `long long`.
                    let ty = self.type_in(scope, span)?.filter(|it| {
                        it.as_pointer().is_none()
                            && !span
                                .range()
                                .any(|at| matches!(words.text(at), "const" | "long" | "char"))
                    });
                    types.push(ty.ok_or_else(|| self.refusal("this `is_same`"))?);
                }
                Ok(self.number(
                    types.windows(2).all(|it| it[0] == it[1]).into(),
                    Scalar::Bool,
                ))
            }
            Meaning::Unknown if let Some(value) = self.named_constant(name) => Ok(value),
            Meaning::Unknown if self.coordinate(name, 0).is_some() => {
                let parts = (0..3)
                    .filter_map(|axis| self.coordinate(name, axis))
                    .collect();
                self.constructed(&Ty::Vector(Scalar::UNSIGNED, 3), parts)
            }
            _ => self.refuse(format!("`{}`", words.spelling(path))),
        }
    }
}
