//! Functions that inactive threads call. Each gets the flag as a last parameter.

use super::{Flag, Planner, Planning};
use crate::lower::spell::Speller;
use crate::sema::{CONSTRUCTOR, Call, DESTRUCTOR, Effects, FnRef, Form};
use crate::syntax::ast::*;

/// The member through which a destructor learns of its thread.
const MEMBER: &str = "cuport_active";

impl<'m, 'a> Planner<'_, 'm, 'a> {
    /// Passes the flag to whichever of the project's functions a call reaches.
    pub(super) fn carry(&mut self, call: &'m Call<'a>) -> Planning {
        let (model, flag) = (self.model, self.flag().unwrap_or_default());
        let busy = Effects::WORK | Effects::OBJECT | Effects::PER_THREAD;
        let is_busy = |it: &FnRef| {
            let returns = !matches!(model.declared_result(*it).scalar(), Some(Scalar::Void))
                && model[*it].result.base != Base::Missing;
            model.effects(*it).intersects(busy) || (returns && model[*it].name.is_some())
        };
        let is_shared = |&it: &ExprId| {
            let argument = self.function.with(it);
            self.is_known_to_all(it)
                && (model.is_fixed(argument) || model.type_of(argument).library().is_some())
        };
        if !model.candidates(call).any(|it| is_busy(&it))
            && call.arguments.iter().all(is_shared)
            && !call.callees.is_indirect
        {
            return Ok(());
        }
        self.needs_all = true;
        // The constructors and destructors of a class's parts are called by no text.
        let is_part = |it: &FnRef| {
            matches!(call.form, Form::Construct | Form::Destroy)
                && !model
                    .possible(self.file, &call.receiver)
                    .iter()
                    .any(|ty| ty.class() == model.identity(*it).home)
        };
        let callees: Vec<FnRef> = call
            .callees
            .functions
            .iter()
            .copied()
            .filter(|it| !is_part(it))
            .collect();
        let has_busy_part = call
            .callees
            .functions
            .iter()
            .any(|it| is_part(it) && model.effects(*it).intersects(Effects::WORK));
        let may_be_library = call.callees.is_outside && !call.callees.is_guess;
        if callees.is_empty()
            || has_busy_part
            || may_be_library
            || !call.callees.crowds.is_empty()
            || call.callees.is_indirect
            || call.form == Form::Operator
        {
            return self.obstacle(call.span.start, "The call");
        }
        if let Some(object) = call.object {
            self.argument(
                object,
                !model.type_of(self.function.with(object)).is_pointer(),
            )?;
        }
        let mut omitted = None;
        for &callee in &callees {
            let stale =
                (0..call.arguments.len()).filter(|&at| !self.is_known_to_all(call.arguments[at]));
            let stale: Vec<usize> = stale.collect();
            self.calls.entry(callee).or_default().extend(stale);
            let defaults = self.defaults(callee, call)?;
            if *omitted.get_or_insert(defaults.clone()) != defaults {
                return self.obstacle(call.span.start, "The call");
            }
        }
        for (index, &argument) in call.arguments.iter().enumerate() {
            let is_reference = |it: &FnRef| {
                model[*it]
                    .parameters
                    .get(index)
                    .is_some_and(|&id| model[it.with(id)].ty.is_reference())
            };
            self.argument(argument, callees.iter().any(is_reference))?;
        }
        let text = format!(
            "{}{}{flag}",
            if call.arguments.is_empty() { "" } else { ", " },
            omitted.unwrap_or_default()
        );
        let (end, variable) = (call.span.last(), call.variable.map(|it| &self.tree[it]));
        match (
            call.form,
            variable.map(|it| it.value.map(|it| &self.tree[it].kind)),
        ) {
            (Form::Destroy, _) => {
                let name = variable
                    .and_then(|it| it.name)
                    .filter(|_| self.words.is(end + 1, ";") && call.receiver.depth == 0);
                let name = name.map(|it| self.words.text(it.start));
                name.map_or(self.obstacle(end, "The destructor"), |name| {
                    self.replace(end + 1, &format!("; {name}.{MEMBER} = {flag};"))
                })
            }
            (_, Some(None)) => self.wrap(Span::new(end, end + 1), "", &format!("({text})")),
            (_, None | Some(Some(ExprKind::List(_))))
                if matches!(self.words.text(end), ")" | "}") =>
            {
                self.replace(end, &format!("{text}{}", self.words.text(end)))
            }
            _ => self.obstacle(call.span.start, "The constructor"),
        }
    }

    /// The default arguments that a call leaves out, each with a comma after it.
    fn defaults(&self, callee: FnRef, call: &Call) -> Planning<String> {
        let model = self.model;
        let default = |index: usize| {
            model.declarations(callee).find_map(|it| {
                let value = it.with(model[it.with(*model[it].parameters.get(index)?)].value?);
                let speller = Speller {
                    model,
                    scope: it.with(model[it].scope),
                    elsewhere: Some((self.function.with(call.scope), &[])),
                };
                model
                    .is_fixed(value)
                    .then(|| speller.words(model[value].span))?
            })
        };
        let omitted = (call.arguments.len()..model[callee].parameters.len())
            .map(|it| Some(default(it)? + ", "));
        omitted.collect::<Option<String>>().map_or(
            self.obstacle(call.span.start, "A default argument of the call"),
            Ok,
        )
    }

    /// Adds the flag to every declaration of the function.
    fn add_parameter(&mut self) -> Planning {
        let (model, function, at) = (
            self.model,
            self.function,
            self.model[self.function].span.start,
        );
        if model.identity(function).name == DESTRUCTOR {
            self.own_flag.0 = MEMBER.to_owned();
            let class = model.identity(function).home.and_then(|key| {
                model
                    .resolver(self.file, ScopeId::new(0))
                    .classes(key)
                    .next()
            });
            let edit = class.and_then(|it| {
                let close = Span::new(model[it].span.last(), model[it].span.end);
                self.editor.before_statement(
                    it.file(),
                    close,
                    &format!("public: bool {MEMBER} = true;"),
                    true,
                )
            });
            return self.edited(edit, at);
        }
        if model.says(function, Says::VARIADIC | Says::VIRTUAL)
            || model.has_fixed_signature(function)
        {
            return self.obstacle(at, "The signature of the function");
        }
        let all: Vec<FnRef> = model.declarations(function).collect();
        for &declaration in &all {
            let Function {
                list,
                parameters,
                says,
                body,
                ..
            } = &model[declaration];
            let comes_before = |other: &FnRef| match other.file() == declaration.file() {
                true => other.id < declaration.id,
                false => {
                    let is_header = |it: FnRef| {
                        !model
                            .index
                            .units_of(it.file())
                            .any(|unit| unit.file == it.file())
                    };
                    let rank = |it: FnRef| (!is_header(it), model[it].body.is_some(), it);
                    model
                        .index
                        .visible(declaration.file())
                        .contains(&other.file())
                        && rank(*other) < rank(declaration)
                }
            };
            let is_special = says.contains(Says::INSTANTIATION)
                || model
                    .template(declaration)
                    .is_some_and(|it| it.1.is_empty());
            let is_member = body.is_some() && all.len() > 1 && model.identity(function).is_member;
            let default = if is_special || is_member || all.iter().any(comes_before) {
                ""
            } else {
                " = true"
            };
            let (file, text) = (
                declaration.file(),
                format!("bool {}{default}", self.own_flag.0),
            );
            let edit = match () {
                _ if list.is_empty() => self.editor.wrap(
                    file,
                    Span::new(list.start - 1, list.start),
                    "",
                    &format!("({text})"),
                ),
                _ if parameters.is_empty() => {
                    self.editor.replace(file, *list, &format!("({text})"))
                }
                _ => self.editor.replace(
                    file,
                    Span::new(list.last(), list.end),
                    &format!(", {text})"),
                ),
            };
            self.edited(edit, at)?;
        }
        Ok(())
    }

    fn result_type(&self) -> Option<String> {
        let function = &self.model[self.function];
        let speller = Speller {
            model: self.model,
            scope: self.function.with(function.scope),
            elsewhere: None,
        };
        speller
            .ty(&function.result)
            .filter(|_| !function.result.is_reference())
    }

    fn returns_value(&self) -> bool {
        let function = &self.model[self.function];
        let has_value = |it: StmtId| matches!(self.tree[it].kind, StmtKind::Return(Some(_)));
        self.model.declared_result(self.function).scalar() != Some(Scalar::Void)
            && function
                .body
                .is_some_and(|body| self.tree.substatements(body).any(has_value))
    }

    /// What takes the place of the word `return` before a value, for a thread that goes on inactive.
    pub(super) fn result_variable(&mut self, at: At) -> Planning<String> {
        if !self.returns_value() {
            return Ok("(void)".to_owned());
        }
        if self.result_type().is_none() {
            return self.obstacle(at, "The type of the returned value");
        }
        let name = self
            .result
            .take()
            .unwrap_or_else(|| self.new_name(&["returned"]));
        Ok(format!("{} =", self.result.insert(name)))
    }

    pub(super) fn function_body(&mut self, is_carried: bool) -> Planning {
        let (model, function) = (self.model, &self.model[self.function]);
        let Some((body, StmtKind::Block(all))) = function
            .body
            .map(|it| (self.tree[it].span, &self.tree[it].kind))
        else {
            return self.obstacle(function.span.start, "The function without a definition");
        };
        if is_carried {
            self.add_parameter()?;
            self.flags.push(Flag {
                name: self.own_flag.0.clone(),
                until: None,
            });
            if model.identity(self.function).name == CONSTRUCTOR {
                function
                    .initialisers
                    .iter()
                    .try_for_each(|&(_, list)| self.value(list, false))?;
            }
        }
        let ends_waiting = self.exits.waits_in(Span::new(body.last(), body.end));
        let needed = all
            .iter()
            .rposition(|&it| self.waits(it) || self.parts_in(it))
            .map_or(0, |last| last + 1)
            .max(self.skipped(all).map_or(0, |it| it.end + 1));
        // A value of a type that cannot be written is returned by all threads, at the very end.
        let has_empty_result = !self.returns_value()
            || self
                .result_type()
                .is_some_and(|_| model.declared_result(self.function).class().is_none());
        let mut count = if ends_waiting || !has_empty_result {
            all.len()
        } else {
            needed
        };
        // Inactive threads leave at a place that is compiled whenever their flag is.
        let parting = all
            .iter()
            .copied()
            .find(|&it| !is_carried && self.parts_in(it));
        let is_stranded = |at: usize| {
            at > 0
                && !all[at - 1..=at].iter().any(|&it| self.is_at_top(it, body))
                && !parting.is_some_and(|it| self.is_in_one_branch(it, all[at]))
        };
        count += (count..all.len()).take_while(|&at| is_stranded(at)).count();
        let last_return = all
            .last()
            .copied()
            .filter(|&it| count == all.len() && matches!(self.tree[it].kind, StmtKind::Return(_)));
        count -= usize::from(last_return.is_some());

        let start = all
            .iter()
            .position(|&it| is_carried || self.parts_in(it))
            .unwrap_or(count)
            .min(self.skipped(all).map_or(count, |it| it.start));
        let first = all
            .iter()
            .take(start + 1)
            .rfind(|&&it| self.is_at_top(it, body));
        let mut inner = std::mem::replace(&mut self.editor, super::Editor::new(model));
        self.editor.refused = inner.refused;
        self.statements(&all[start..count], body.last())?;
        std::mem::swap(&mut inner, &mut self.editor);

        let mut declarations = Vec::new();
        declarations.extend(
            (self.own_flag.1 && !is_carried).then(|| format!("bool {} = true;", self.own_flag.0)),
        );
        declarations.extend(
            self.result
                .as_ref()
                .zip(self.result_type())
                .map(|(name, ty)| format!("{ty} {name}{{}};")),
        );
        for text in declarations {
            match first {
                Some(&first) => self.line_before(self.tree[first].span, &text)?,
                None => {
                    let line = all
                        .first()
                        .map(|&it| self.editor.line_break(self.file, self.tree[it].span));
                    self.wrap(
                        Span::new(body.start, body.start + 1),
                        "",
                        &(line.unwrap_or_default() + &text),
                    )?;
                }
            }
        }
        if let (Some(flag), Some(&next)) = (self.flag(), all.get(count)) {
            self.leave(
                &flag,
                next,
                last_return.is_some(),
                count.checked_sub(1).map(|it| all[it]),
            )?;
        } else if let Some(name) = self.result.clone() {
            self.line_before(Span::new(body.last(), body.end), &format!("return {name};"))?;
        }
        self.editor.append(inner);
        Ok(())
    }

    /// Whether a statement is compiled whenever the function's body is.
    fn is_at_top(&self, statement: StmtId, body: Span) -> bool {
        let syntax = self.editor.syntax(self.file);
        syntax.branch_covers(
            self.site(self.tree[statement].span.start).token(),
            self.site(body.start).token(),
        )
    }

    /// Lets inactive threads go before `next`, the first statement after the last barrier.
    fn leave(
        &mut self,
        flag: &str,
        next: StmtId,
        is_return: bool,
        previous: Option<StmtId>,
    ) -> Planning {
        let (span, value) = (self.tree[next].span, self.tree.own_expressions(next).pop());
        let waits = self.waits(next);
        match (value.filter(|_| is_return), self.result.clone()) {
            (Some(value), None) if waits => return self.hoist(span, value, Some(value)),
            (Some(_), Some(_)) if waits => {
                return self.obstacle(span.start, "The barrier in this `return`");
            }
            (Some(value), None) if self.model[self.function].result.is_reference() => {
                return self.address(value);
            }
            (Some(value), None) => return self.value(value, false),
            (None, _) if is_return => return Ok(()),
            _ => {}
        }
        let result = match &self.result {
            Some(name) => format!(" {name}"),
            None if self.returns_value() => " {}".to_owned(),
            None => String::new(),
        };
        let text = format!("if (!{flag}) return{result};");
        let body = self.model[self.function]
            .body
            .map_or(span, |it| self.tree[it].span);
        match previous.map(|it| (self.tree[it].span, self.is_at_top(it, body))) {
            _ if self.is_at_top(next, body) => self.line_before(span, &text),
            Some((previous, true)) => self.wrap(
                previous,
                "",
                &(self.editor.line_break(self.file, previous) + &text),
            ),
            None => self.wrap(
                Span::new(body.start, body.start + 1),
                "",
                &format!(" {text}"),
            ),
            _ => self.line_before(span, &text),
        }
    }
}
