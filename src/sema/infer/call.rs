//! Lists the calls that an expression or a variable makes, and gives their results types.

use super::*;

impl<'m, 'a> Inference<'m, 'a> {
    pub(super) fn call_at(&self, expr: ExprId, form: Form, name: &'a str) -> Call<'a> {
        Call {
            expr: Some(expr),
            ..Call::new(self.tree[expr].span, self.tree[expr].scope, form, name)
        }
    }

    pub(super) fn call_on(
        &self,
        expr: ExprId,
        form: Form,
        name: &'a str,
        object: ExprId,
    ) -> Call<'a> {
        Call {
            object: Some(object),
            receiver: self.typed.of(object).clone(),
            ..self.call_at(expr, form, name)
        }
    }

    pub(super) fn values(&self, value: Option<ExprId>) -> Box<[ExprId]> {
        match value.map(|it| &self.tree[it].kind) {
            Some(ExprKind::List(all)) => all.clone(),
            _ => value.into_iter().collect(),
        }
    }

    /// Dispatches a call and lists it, unless it is implicit and reaches nothing. Returns its type.
    pub(super) fn add(&mut self, mut call: Call<'a>) -> Option<Ty<'a>> {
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
        call.is_open =
            call.receiver.is_dependent() || (is_open && self.model.goes_by_argument(&call));
        match call.is_open {
            true => call.callees = Callees::default(),
            false => call.callees.drop_repeated_bindings(),
        }
        self.typed.calls.push(call);
        Some(result).filter(|_| !is_builtin)
    }

    pub(super) fn result(&self, function: FnRef) -> Ty<'a> {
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
    pub(super) fn operator(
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
        call.found = self.resolver(scope).free_functions(symbol);
        self.add(call)
    }

    pub(super) fn call(&mut self, expr: ExprId, callee: ExprId, arguments: &[ExprId]) -> Ty<'a> {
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
                    // A trait such as `std::conditional_t` may have chosen one of the project's classes.
                    Meaning::Unknown if self.is_qualified_by_trait(span, resolver) => {
                        (call.form, call.receiver) = (Form::Method, Ty::default())
                    }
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
        let known = self.typed.calls.len();
        let result = self.add(call).unwrap_or_default();
        if self.is_device(scope)
            && let Some(callee) = self.typed.calls.get(known).and_then(|it| it.callees.one())
        {
            for (&argument, ty) in arguments.iter().zip(self.model.parameter_types(callee)) {
                self.conversion(argument, &ty);
            }
        }
        if result.class().is_some() && self.positions[expr.index()] == Position::Object {
            self.special(
                self.call_at(expr, Form::Destroy, DESTRUCTOR),
                &result,
                [].into(),
            );
        }
        result
    }

    fn is_qualified_by_trait(&self, path: Span, resolver: Resolver<'m, 'a>) -> bool {
        let segments: SmallVec<[Segment; 4]> = self.words.segments(path).collect();
        segments.split_last().is_some_and(|(last, qualifier)| {
            let mut given = qualifier.iter().flat_map(|&it| resolver.arguments(it));
            !self.model.namesakes(last.name).is_empty()
                && !self.model.inputs.rules.names.contains_key(last.name)
                && given.any(|it| it.class().is_some() || it.is_dependent())
        })
    }

    /// The constructor that makes an object of a class from a value of another type.
    fn conversion(&mut self, value: ExprId, ty: &Ty<'a>) {
        let is_list = matches!(self.tree[value].kind, ExprKind::List(_));
        if ty.class().is_some() && (is_list || self.typed.of(value).is_builtin()) {
            self.add(Call {
                receiver: ty.clone(),
                arguments: self.values(Some(value)),
                ..self.call_at(value, Form::Convert, CONSTRUCTOR)
            });
        }
    }

    pub(super) fn returned(&mut self, statement: &Stmt) {
        if let StmtKind::Return(Some(value)) = statement.kind
            && self.is_device(self.tree[value].scope)
            && let Some(function) = self.tree.function_of(value)
        {
            self.conversion(
                value,
                self.model.declared_result(Ref::new(self.file, function)),
            );
        }
    }

    /// The calls of a loop over a range that is no array. Returns the type of an element.
    pub(super) fn iteration(&mut self, expr: ExprId, range: ExprId) -> Ty<'a> {
        let [cursor, _] = ["begin", "end"].map(|name| {
            let (resolver, mut call) = (
                self.resolver(self.tree[expr].scope),
                self.call_on(expr, Form::Method, name, range),
            );
            let is_free = call.receiver.class().is_some()
                && resolver.member_named(&call.receiver, name) == Meaning::Unknown;
            if is_free {
                call = Call {
                    arguments: [range].into(),
                    ..self.call_at(expr, Form::Free, name)
                };
            }
            self.add(call).unwrap_or_default()
        });
        if cursor.class().is_none() {
            return cursor.element();
        }
        let [.., element] = ["!=", "++", "*"].map(|name| {
            let arguments = (name == "!=").then_some(range).into_iter().collect();
            self.add(Call {
                receiver: cursor.clone(),
                arguments,
                ..self.call_on(expr, Form::Method, name, range)
            })
        });
        element.unwrap_or_default()
    }

    pub(super) fn temporary(&mut self, expr: ExprId, ty: &Ty<'a>, arguments: Box<[ExprId]>) {
        self.special(
            self.call_at(expr, Form::Construct, CONSTRUCTOR),
            ty,
            arguments,
        );
        self.special(self.call_at(expr, Form::Destroy, DESTRUCTOR), ty, [].into());
    }

    /// A constructor's or a destructor's call.
    pub(super) fn special(&mut self, call: Call<'a>, ty: &Ty<'a>, arguments: Box<[ExprId]>) {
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

    pub(super) fn variable(&mut self, id: VariableId) {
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

    pub(super) fn initialisers(&mut self, function: &Function) {
        let resolver = self.resolver(function.scope);
        for &(name, list) in &function.initialisers {
            let ty = resolver.type_of(&resolver.initialised(name));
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
    pub(in crate::sema) fn by_argument<'t>(
        self,
        call: &Call<'a>,
        operands: &mut dyn Iterator<Item = &'t Ty<'a>>,
    ) -> Vec<FnRef>
    where
        'a: 't,
    {
        let looks = matches!(call.form, Form::Free | Form::Operator) && !call.is_qualified;
        match looks && self.model.items.has_name(call.name) {
            true => {
                let mut homes = Vec::from_iter(
                    operands
                        .flat_map(|it| self.associated(it))
                        .filter_map(|it| self.namespace_of(&it)),
                );
                homes.sort_unstable();
                homes.dedup();
                homes
                    .into_iter()
                    .flat_map(|it| self.functions_in(it, call.name))
                    .collect()
            }
            false => Vec::new(),
        }
    }

    /// A type, with its class's template arguments and bases.
    fn associated(self, ty: &Ty<'a>) -> Types<'a> {
        let given = ty
            .arguments()
            .iter()
            .filter(|it| matches!(it.kind, Kind::Class(..)))
            .cloned();
        std::iter::once(ty.clone())
            .chain(given)
            .chain(self.bases(ty))
            .collect()
    }

    /// The functions of a name, or the operators of a symbol, that are in sight and are no members.
    pub(in crate::sema) fn free_functions(self, symbol: &'a str) -> Vec<FnRef> {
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
