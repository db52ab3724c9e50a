//! Gives each expression of a file its type, and lists the calls that it makes, written or not.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dispatch::{Call, Callees, Form};
use super::items::{CALL, CONSTRUCTOR, CONVERSION, DESTRUCTOR};
use super::resolve::{Meaning, Resolver, plain};
use super::types::{Kind, Ty};
use super::{FnRef, Model, Ref, library};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

#[derive(Debug, Default)]
pub struct Typed<'a> {
    /// For each expression, an index into `distinct`.
    types: Vec<u32>,
    distinct: Vec<Ty<'a>>,
    /// The variable or field that a name or a member access means.
    pub variables: FxHashMap<ExprId, Ref<VariableId>>,
    /// Sorted by where they end, but for mentions of kernels.
    pub calls: Vec<Call<'a>>,
    /// The index of the call that an expression is.
    pub written: FxHashMap<ExprId, usize>,
}

impl<'a> Typed<'a> {
    pub fn of(&self, expr: ExprId) -> &Ty<'a> {
        const UNKNOWN: &Ty = &Ty::UNKNOWN;
        self.types
            .get(expr.index())
            .map_or(UNKNOWN, |&it| &self.distinct[it as usize])
    }

    /// A variable's type, with what its initialiser makes of `auto`.
    pub fn of_variable(&self, model: &Model<'a>, id: Ref<VariableId>) -> Ty<'a> {
        let (tree, variable) = (model.tree(id.file()), &model[id]);
        let Some(value) = variable
            .value
            .filter(|_| variable.ty.base == Base::Auto && variable.role != Role::Parameter)
        else {
            return model.declared_type(id);
        };
        let value = match &tree[value].kind {
            ExprKind::List(all) if all.len() == 1 => all[0],
            _ => value,
        };
        match variable.ty.is_reference() {
            true => self.of(value).clone(),
            false => self.of(value).clone().decayed(),
        }
    }
}

/// What stands around an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Value,
    Callee,
    /// It is used as the object that it is, and not converted.
    Object,
}

struct Inference<'m, 'a> {
    model: &'m Model<'a>,
    file: usize,
    words: &'m Words<'a>,
    tree: &'m Tree,
    positions: Vec<Position>,
    typed: Typed<'a>,
    numbers: FxHashMap<Ty<'a>, u32>,
}

pub fn file<'a>(model: &Model<'a>, file: usize) -> Typed<'a> {
    let tree = model.tree(file);
    let mut positions = vec![Position::Value; tree.expressions.len()];
    for expr in &tree.expressions {
        let (mut inner, position) = match expr.kind {
            ExprKind::Call(callee, _) | ExprKind::Launch { kernel: callee, .. } => {
                (callee, Position::Callee)
            }
            ExprKind::Member { object, .. }
            | ExprKind::Assign(_, object, _)
            | ExprKind::Unary("&", object) => (object, Position::Object),
            _ => continue,
        };
        while let ExprKind::Paren(next) = tree[inner].kind {
            positions[inner.index()] = position;
            inner = next;
        }
        positions[inner.index()] = position;
    }
    let mut inference = Inference {
        model,
        file,
        words: model.words(file),
        tree,
        positions,
        typed: Typed::default(),
        numbers: FxHashMap::default(),
    };
    (0..tree.expressions.len()).for_each(|index| inference.visit(ExprId::new(index)));
    (0..tree.variables.len()).for_each(|index| inference.variable(VariableId::new(index)));
    tree.functions
        .iter()
        .for_each(|function| inference.initialisers(function));

    let mut typed = inference.typed;
    typed.calls.sort_by_key(|call| call.span.end);
    typed.calls.shrink_to_fit();
    let is_written =
        |call: &Call| !matches!(call.form, Form::Destroy | Form::Convert | Form::Mention);
    let calls = typed.calls.iter().enumerate().filter(|it| is_written(it.1));
    typed.written = calls
        .filter_map(|(index, call)| Some((call.expr?, index)))
        .collect();
    typed
}

impl<'m, 'a> Inference<'m, 'a> {
    fn resolver(&self, scope: ScopeId) -> Resolver<'m, 'a> {
        self.model.resolver(self.file, scope)
    }

    /// Whether the calls that the language makes by itself matter here.
    fn is_device(&self, scope: ScopeId) -> bool {
        self.tree[scope].function.is_some_and(|function| {
            let function = Ref::new(self.file, function);
            self.model.qualifiers(function).any(Qualifiers::ON_DEVICE)
                || self.model.says(function, Says::CONSTEXPR)
        })
    }

    fn visit(&mut self, expr: ExprId) {
        let ty = self.type_of(expr);
        let may_convert = self.positions[expr.index()] == Position::Value
            && ty.depth == 0
            && (ty.class().is_some() || ty.is_dependent())
            && self.model.items.has_name(CONVERSION);
        let distinct = &mut self.typed.distinct;
        let number = self.numbers.entry(ty).or_insert_with_key(|ty| {
            distinct.push(ty.clone());
            distinct.len() as u32 - 1
        });
        self.typed.types.push(*number);
        if may_convert && self.is_device(self.tree[expr].scope) {
            let call = self.call_on(expr, Form::Convert, CONVERSION, expr);
            self.add(call);
        }
    }

    fn type_of(&mut self, expr: ExprId) -> Ty<'a> {
        let Expr { span, scope, kind } = &self.tree[expr];
        let resolver = self.resolver(*scope);
        let of = |operand: &ExprId| self.typed.of(*operand).clone();
        match kind {
            ExprKind::Literal => library::literal(self.words.text(span.start)),
            ExprKind::This => self.own_class(*scope).pointer(),
            ExprKind::Local(local) => self
                .typed
                .of_variable(self.model, Ref::new(self.file, *local)),
            ExprKind::Name => match resolver.path(*span) {
                Meaning::Unknown => library::variable_type(self.words.last_name(*span)),
                meaning => self.named(expr, meaning),
            },
            ExprKind::Member {
                object,
                name,
                arrow,
            } => {
                let owner = self.owner(*object, *arrow);
                let mut member = match self.words.last_segment(*name) {
                    Some(last) if let Some(library) = owner.library() => {
                        library::member_type(library, last.name)
                    }
                    Some(last) => self.named(expr, resolver.member(&owner, last)),
                    None => Ty::default(),
                };
                member.is_volatile |= owner.is_volatile && !member.is_pointer();
                member
            }
            ExprKind::Index(array, index) => {
                let builtin = of(array).element();
                self.operator(expr, "[]", *array, Some(*index))
                    .unwrap_or(builtin)
            }
            ExprKind::Call(callee, arguments) => self.call(expr, *callee, arguments),
            ExprKind::Launch {
                kernel, arguments, ..
            } => self.call(expr, *kernel, arguments),
            ExprKind::Unary("&", operand) => match of(operand) {
                function @ Ty {
                    kind: Kind::Functions(_),
                    ..
                } => function,
                ty => ty.pointer(),
            },
            ExprKind::Unary("...", operand) | ExprKind::Paren(operand) => of(operand),
            ExprKind::Unary(":", range) => {
                let element = of(range).element();
                for name in ["begin", "end"]
                    .into_iter()
                    .filter(|_| element.is_unknown())
                {
                    let call = self.call_on(expr, Form::Method, name, *range);
                    self.add(call);
                }
                element
            }
            ExprKind::Unary(symbol, operand) => {
                let ty = of(operand);
                let builtin = match *symbol {
                    "*" => ty.element(),
                    "!" => Scalar::Bool.into(),
                    "++" | "--" => ty,
                    _ => ty.common(&ty).map_or(ty, Ty::from),
                };
                self.operator(expr, symbol, *operand, None)
                    .unwrap_or(builtin)
            }
            ExprKind::Binary(symbol, left, right) => {
                let builtin = binary(symbol, of(left), of(right));
                self.operator(expr, symbol, *left, Some(*right))
                    .unwrap_or(builtin)
            }
            ExprKind::Assign(symbol, target, value) => {
                let ty = of(target);
                self.operator(expr, symbol, *target, Some(*value));
                ty
            }
            ExprKind::Conditional(_, yes, no) => match (of(yes), of(no)) {
                (yes, no) if yes == no => yes,
                (yes, no) if let Some(scalar) = yes.common(&no) => scalar.into(),
                (yes, no) if yes.depth > 0 && (no.depth == 0 || no.is_unknown()) => yes.decayed(),
                (yes, no) if yes.depth == no.depth && yes.kind == no.kind => yes.decayed(),
                _ => Ty::default(),
            },
            ExprKind::Cast(syntax, value) => {
                let ty = resolver.ty(syntax);
                if !syntax.is_reference() && of(value) != ty {
                    self.temporary(expr, &ty, self.values(Some(*value)));
                }
                ty
            }
            ExprKind::New { ty, value, .. } => {
                let ty = resolver.ty(ty);
                self.special(
                    self.call_at(expr, Form::Construct, CONSTRUCTOR),
                    &ty,
                    self.values(*value),
                );
                if ty.is_array() {
                    ty.decayed()
                } else {
                    ty.pointer()
                }
            }
            ExprKind::Lambda(function) => {
                Kind::Functions([Ref::new(self.file, *function)].into()).into()
            }
            ExprKind::Unevaluated => Scalar::SIZE.into(),
            ExprKind::Delete(pointer) => {
                let object = of(pointer).element();
                self.special(
                    self.call_at(expr, Form::Destroy, DESTRUCTOR),
                    &object,
                    [].into(),
                );
                Scalar::Void.into()
            }
            ExprKind::List(_) | ExprKind::Block(_) | ExprKind::Asm { .. } | ExprKind::Unread(_) => {
                Ty::default()
            }
        }
    }

    fn own_class(&self, scope: ScopeId) -> Ty<'a> {
        let functions = self
            .tree
            .scopes_from(scope)
            .filter_map(|it| self.tree[it].function);
        let method = functions
            .map(|it| self.model.identity(Ref::new(self.file, it)))
            .find(|it| it.is_member);
        method
            .and_then(|it| it.home)
            .map(|key| self.resolver(scope).own_type(key))
            .unwrap_or_default()
    }

    /// The class whose member `.` or `->` takes.
    fn owner(&self, object: ExprId, arrow: bool) -> Ty<'a> {
        let ty = self.typed.of(object);
        match arrow {
            true => ty.element(),
            false if ty.depth > 0 => Ty::default(),
            false => ty.clone(),
        }
    }

    fn named(&mut self, expr: ExprId, meaning: Meaning<'a>) -> Ty<'a> {
        let (Expr { span, scope, .. }, model) = (&self.tree[expr], self.model);
        let resolver = self.resolver(*scope);
        match &meaning {
            Meaning::Variable(variable, _) => {
                self.typed.variables.insert(expr, *variable);
                if variable.file() == self.file && model[*variable].ty.base == Base::Auto {
                    return self.typed.of_variable(model, *variable);
                }
            }
            Meaning::Functions(all, _) if self.positions[expr.index()] != Position::Callee => {
                let mut call = self.call_at(expr, Form::Mention, self.words.last_name(*span));
                call.explicit = self
                    .words
                    .last_segment(*span)
                    .map(|it| resolver.arguments(it))
                    .unwrap_or_default();
                call.found.clone_from(all);
                self.add(call);
            }
            _ => {}
        }
        resolver.type_of(&meaning)
    }

    fn call_at(&self, expr: ExprId, form: Form, name: &'a str) -> Call<'a> {
        Call {
            expr: Some(expr),
            ..Call::new(self.tree[expr].span, self.tree[expr].scope, form, name)
        }
    }

    fn call_on(&self, expr: ExprId, form: Form, name: &'a str, object: ExprId) -> Call<'a> {
        Call {
            object: Some(object),
            receiver: self.typed.of(object).clone(),
            ..self.call_at(expr, form, name)
        }
    }

    fn values(&self, value: Option<ExprId>) -> Box<[ExprId]> {
        match value.map(|it| &self.tree[it].kind) {
            Some(ExprKind::List(all)) => all.clone(),
            _ => value.into_iter().collect(),
        }
    }

    /// Dispatches a call and lists it, unless it is implicit and reaches nothing. Returns its type.
    fn add(&mut self, mut call: Call<'a>) -> Option<Ty<'a>> {
        let arguments: SmallVec<[Ty; 4]> = call
            .arguments
            .iter()
            .map(|&it| self.typed.of(it).clone())
            .collect();
        let resolver = self.resolver(call.scope);
        let by_argument =
            resolver.by_argument(&call, &mut arguments.iter().chain([&call.receiver]));
        call.callees = resolver.dispatch(&call, &call.receiver, &arguments, &by_argument);
        let is_implicit = !matches!(call.form, Form::Free | Form::Method | Form::Object);
        let Callees {
            functions,
            bindings,
            is_outside,
            is_guess,
            ..
        } = &call.callees;
        let is_open = call.receiver.is_dependent() || arguments.iter().any(Ty::is_dependent);
        if is_implicit
            && functions.is_empty()
            && !is_open
            && !(*is_outside && call.form == Form::Construct)
        {
            return None;
        }
        let mut results = functions
            .iter()
            .map(|&it| resolver.substitute(&self.result(it), bindings));
        let result = match results.next() {
            _ if *is_guess => Ty::default(),
            Some(first)
                if results.all(|it| it == first)
                    && (!is_outside || call.form == Form::Operator) =>
            {
                first
            }
            _ if call.form == Form::Free => library::result(
                self.model.inputs.rules,
                call.name,
                &call.explicit,
                &arguments,
            ),
            _ => Ty::default(),
        };
        let is_builtin = is_implicit && (functions.is_empty() || *is_guess);
        self.typed.calls.push(call);
        Some(result).filter(|_| !is_builtin)
    }

    fn result(&self, function: FnRef) -> Ty<'a> {
        let Function { result, body, .. } = &self.model[function];
        let returned = |statement: StmtId| match self.tree[statement].kind {
            StmtKind::Return(value) => value,
            _ => None,
        };
        match body {
            Some(body) if result.base == Base::Auto && function.file() == self.file => {
                let value = self.tree.substatements(*body).find_map(returned);
                value.map_or(Scalar::Void.into(), |it| {
                    self.typed.of(it).clone().decayed()
                })
            }
            _ => self.model.declared_result(function).clone(),
        }
    }

    /// The type of an operator's result, if the project overloads it for these operands.
    fn operator(
        &mut self,
        expr: ExprId,
        symbol: &'a str,
        left: ExprId,
        right: Option<ExprId>,
    ) -> Option<Ty<'a>> {
        let (scope, is_builtin) = (self.tree[expr].scope, |it: ExprId| {
            self.typed.of(it).is_builtin()
        });
        let is_plain =
            is_builtin(left) && (matches!(symbol, "=" | "[]") || right.is_none_or(is_builtin));
        if is_plain || !self.model.items.has_name(symbol) || !self.is_device(scope) {
            return None;
        }
        let mut call = self.call_on(expr, Form::Operator, symbol, left);
        call.arguments = right.into_iter().collect();
        call.found = self.resolver(scope).operators(symbol);
        self.add(call)
    }

    fn call(&mut self, expr: ExprId, callee: ExprId, arguments: &[ExprId]) -> Ty<'a> {
        let (callee, scope) = (self.tree.without_parentheses(callee), self.tree[expr].scope);
        let (resolver, span) = (self.resolver(scope), self.tree[callee].span);
        let mut call = self.call_on(expr, Form::Object, CALL, callee);
        let path = match self.tree[callee].kind {
            _ if self.typed.variables.contains_key(&callee) => None,
            ExprKind::Member {
                object,
                name,
                arrow,
            } => {
                (call.form, call.object, call.receiver) =
                    (Form::Method, Some(object), self.owner(object, arrow));
                Some(name)
            }
            ExprKind::Name => {
                match resolver.path(span) {
                    Meaning::Type(ty) => {
                        self.temporary(expr, &ty, arguments.into());
                        return ty;
                    }
                    Meaning::Functions(_, Some(class)) => {
                        (call.form, call.receiver) = (Form::Method, class)
                    }
                    Meaning::Dependent(Ty {
                        kind: Kind::Member(class, _),
                        ..
                    }) => {
                        (call.form, call.receiver) = (Form::Method, Ty::clone(&class));
                    }
                    Meaning::Functions(all, None) => (call.form, call.found) = (Form::Free, all),
                    Meaning::Unknown => call.form = Form::Free,
                    _ => {}
                }
                call.object = call.object.filter(|_| call.form == Form::Object);
                (call.form != Form::Object).then_some(span)
            }
            _ => None,
        };
        if let Some((path, last)) = path.and_then(|it| Some((it, self.words.last_segment(it)?))) {
            (call.name, call.explicit) = (last.name, resolver.arguments(last));
            call.is_qualified =
                self.words.is(last.at.wrapping_sub(1), "::") && last.at > path.start;
        }
        call.arguments = arguments.into();
        call.is_launch = matches!(self.tree[expr].kind, ExprKind::Launch { .. });
        let result = self.add(call).unwrap_or_default();
        if result.class().is_some() && self.positions[expr.index()] == Position::Object {
            self.special(
                self.call_at(expr, Form::Destroy, DESTRUCTOR),
                &result,
                [].into(),
            );
        }
        result
    }

    fn temporary(&mut self, expr: ExprId, ty: &Ty<'a>, arguments: Box<[ExprId]>) {
        self.special(
            self.call_at(expr, Form::Construct, CONSTRUCTOR),
            ty,
            arguments,
        );
        self.special(self.call_at(expr, Form::Destroy, DESTRUCTOR), ty, [].into());
    }

    /// A constructor's or a destructor's call.
    fn special(&mut self, call: Call<'a>, ty: &Ty<'a>, arguments: Box<[ExprId]>) {
        let receiver = ty.without_arrays();
        let is_made = call.form == Form::Construct;
        let may_run = is_made || self.model.items.has_name(call.name);
        // On the host only a template's constructor matters, for the arguments that it is given.
        let matters = self.is_device(call.scope) || (is_made && receiver.class().is_some());
        if may_run && matters && !receiver.is_builtin() && !receiver.is_unknown() {
            self.add(Call {
                receiver,
                arguments,
                ..call
            });
        }
    }

    fn variable(&mut self, id: VariableId) {
        let variable = &self.tree[id];
        if variable.role != Role::Local || !variable.is_private() || variable.ty.is_reference() {
            return;
        }
        let ty = self.typed.of_variable(self.model, Ref::new(self.file, id));
        let name = variable.name.unwrap_or(variable.span);
        let span = Span::new(
            name.start,
            variable.value.map_or(name, |it| self.tree[it].span).end,
        );
        let call = |form: Form, name: &'a str| Call {
            variable: Some(id),
            ..Call::new(span, variable.scope, form, name)
        };
        // A call's result, or a temporary, becomes the variable itself.
        let is_elided = variable.value.is_some_and(|value| {
            matches!(
                self.tree[value].kind,
                ExprKind::Call(..) | ExprKind::Cast(..)
            ) && *self.typed.of(value) == ty
        });
        if !is_elided {
            self.special(
                call(Form::Construct, CONSTRUCTOR),
                &ty,
                self.values(variable.value),
            );
        }
        self.special(call(Form::Destroy, DESTRUCTOR), &ty, [].into());
    }

    fn initialisers(&mut self, function: &Function) {
        let resolver = self.resolver(function.scope);
        for &(name, list) in &function.initialisers {
            let ty = resolver.type_of(&resolver.path(name));
            self.special(
                self.call_at(list, Form::Construct, CONSTRUCTOR),
                &ty,
                self.values(Some(list)),
            );
        }
    }
}

impl<'a> Resolver<'_, 'a> {
    /// The functions that the classes of a call's operands bring into sight.
    pub(super) fn by_argument<'t>(
        self,
        call: &Call<'a>,
        operands: &mut dyn Iterator<Item = &'t Ty<'a>>,
    ) -> Vec<FnRef>
    where
        'a: 't,
    {
        let looks = matches!(call.form, Form::Free | Form::Operator) && !call.is_qualified;
        match looks && self.model.items.has_name(call.name) {
            true => operands
                .flat_map(|it| self.associated(it, call.name))
                .collect(),
            false => Vec::new(),
        }
    }

    /// The operators of a symbol that are in sight and are no members.
    fn operators(self, symbol: &'a str) -> Vec<FnRef> {
        let tree = self.model.tree(self.file);
        let namespace = tree
            .scopes_from(self.scope)
            .find(|&it| matches!(tree[it].kind, ScopeKind::Namespace { .. }));
        let found = [Some(self.scope), namespace]
            .into_iter()
            .flatten()
            .find_map(
                |scope| match self.model.resolver(self.file, scope).name(plain(symbol)) {
                    Meaning::Functions(all, None) => Some(all),
                    _ => None,
                },
            );
        found.unwrap_or_default()
    }
}

/// The type of the language's own operator.
fn binary<'a>(symbol: &str, left: Ty<'a>, right: Ty<'a>) -> Ty<'a> {
    match symbol {
        "," => right,
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" => Scalar::Bool.into(),
        "<<" | ">>" => left.common(&left).map(Ty::from).unwrap_or_default(),
        "-" if left.depth > 0 && right.depth > 0 => Scalar::integer(64, false).into(),
        _ if left.depth > 0 => left.decayed(),
        _ if right.depth > 0 => right.decayed(),
        _ if let Some(scalar) = left.common(&right) => scalar.into(),
        _ if left.is_dependent() && left == right => left,
        _ => Ty::default(),
    }
}
