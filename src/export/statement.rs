//! Prints statements.

use super::printer::{Printer, Result, Value};
use super::types::{Space, Ty, VOID, common};
use crate::sema::Ref;
use crate::syntax::ast::*;

impl Printer<'_, '_> {
    /// The statements of a block, or one statement, indented and without braces.
    pub fn body(&mut self, id: Ref<StmtId>) -> Result<()> {
        let all = match &self.model[id].kind {
            StmtKind::Block(all) => all.as_slice(),
            _ => std::slice::from_ref(&id.id),
        };
        self.frame.indent += 1;
        self.scoped(id, |printer| {
            for (index, &next) in all.iter().enumerate() {
                let statement = id.with(next);
                printer.comments(statement);
                printer.statement(statement)?;
                // A label needs a statement after it, and C takes no declaration for one.
                let after = all
                    .get(index + 1)
                    .map(|&it| &printer.model[id.with(it)].kind);
                match (&printer.model[statement].kind, after) {
                    (StmtKind::Label, None) if printer.is_glsl() => printer.line("break;"),
                    (StmtKind::Label, None | Some(StmtKind::Declare(_))) => printer.line(";"),
                    _ => {}
                }
            }
            Ok(())
        })?;
        self.frame.indent -= 1;
        Ok(())
    }

    /// Forgets, after some work, the locals that a statement declares.
    fn scoped(
        &mut self,
        id: Ref<StmtId>,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (model, span) = (self.model, self.model[id].span);
        work(self)?;
        (self.frame.locals).retain(|&it, _| !span.holds(model[it].span.start));
        Ok(())
    }

    /// Copies the blank line and the lines of `//` comments before a statement.
    fn comments(&mut self, id: Ref<StmtId>) {
        let (model, start) = (self.model, self.model[id].span.start);
        let (place, before) = (
            model.site(id.file(), start),
            model.site(id.file(), start - 1),
        );
        let syntax = &model.inputs.facts[id.file()].syntax;
        if before == place || place.token() == 0 {
            return;
        }
        let text = &model.inputs.project.files[id.file()].text;
        let gap = text.get(syntax.end(place.token() - 1)..syntax.start(place.token()));
        let gap = String::from_utf8_lossy(gap.unwrap_or_default()).into_owned();
        let lines: Vec<&str> = gap.split('\n').map(str::trim).collect();
        for line in lines.get(1..lines.len() - 1).unwrap_or_default() {
            let last = self.frame.lines.last();
            if line.is_empty() && last.is_some_and(|it| !it.is_empty() && !it.ends_with('{')) {
                self.frame.lines.push(String::new());
            } else if line.starts_with("//")
                && !line.contains(['\\', '\r'])
                && !line.ends_with("??/")
            {
                self.line(line);
            }
        }
    }

    fn statement(&mut self, id: Ref<StmtId>) -> Result<()> {
        self.at(id.file(), self.model[id].span.start, |it| it.guarded(id))
    }

    /// A statement, as the threads that have returned must treat it.
    fn guarded(&mut self, id: Ref<StmtId>) -> Result<()> {
        let Some((flag, plan)) = &self.frame.active else {
            return self.statement_here(id);
        };
        let (flag, is_skipped, leaves) = (
            flag.clone(),
            plan.skipped.contains(&id.id),
            plan.leaves.contains(&id.id),
        );
        if plan.end == Some(id.id) {
            self.line(format!("if (!{flag}) return;"));
        }
        match &self.model[id].kind {
            _ if leaves => self.line(format!("{flag} = false;")),
            StmtKind::Declare(all) if is_skipped => {
                for &variable in all {
                    if let Some(text) = self.local(id.with(variable), Some(&flag))? {
                        self.line(format!("{text};"));
                    }
                }
            }
            _ if is_skipped => {
                self.line(format!("if ({flag}) {{"));
                self.frame.indent += 1;
                self.statement_here(id)?;
                self.frame.indent -= 1;
                self.line("}");
            }
            _ => self.statement_here(id)?,
        }
        Ok(())
    }

    fn statement_here(&mut self, id: Ref<StmtId>) -> Result<()> {
        let (source, words) = (self.source(id.file()), self.model.words(id.file()));
        let Stmt { span, kind } = &self.model[id];
        match *kind {
            StmtKind::Declare(ref all) => {
                for &variable in all {
                    if let Some(text) = self.local(id.with(variable), None)? {
                        self.line(format!("{text};"));
                    }
                }
            }
            StmtKind::Expr(expr) => {
                let value = self.expr(source, expr)?;
                if !value.text.is_empty() {
                    let is_discarded = value.text.starts_with('*') && value.place.is_some();
                    self.line(format!("{};", &value.text[usize::from(is_discarded)..]));
                }
            }
            StmtKind::Block(_) => self.braced("", id)?,
            StmtKind::If {
                init: Some(init), ..
            }
            | StmtKind::Switch {
                init: Some(init), ..
            } => {
                self.line("{");
                self.frame.indent += 1;
                self.scoped(id, |it| {
                    it.statement(id.with(init))
                        .and_then(|()| it.selection(id, ""))
                })?;
                self.frame.indent -= 1;
                self.line("}");
            }
            StmtKind::If { .. } | StmtKind::Switch { .. } => self.selection(id, "")?,
            StmtKind::Loop(repetition) => self.scoped(id, |it| it.repetition(id, repetition))?,
            StmtKind::Label if words.is(span.start, "case") => {
                let function = self
                    .active
                    .last()
                    .map(|it| it.0.with(self.model[it.0].scope));
                let scope = function.ok_or_else(|| self.refusal("this label"))?;
                let value = self.constant(scope, span.inside())?.0;
                self.line(format!(
                    "case {}:",
                    if self.is_glsl() {
                        (value as i32).into()
                    } else {
                        value
                    }
                ));
            }
            StmtKind::Label if words.is(span.start, "default") => self.line("default:"),
            StmtKind::Label | StmtKind::Goto if self.is_glsl() => return self.refuse("`goto`"),
            StmtKind::Label => self.line(format!("{}:", words.text(span.start))),
            StmtKind::Goto => self.line(format!("goto {};", words.text(span.start + 1))),
            StmtKind::Break => self.line("break;"),
            StmtKind::Continue => self.line("continue;"),
            StmtKind::Return(Some(expr)) => {
                let value = self.returned(id.with(expr))?;
                match value.ty == VOID {
                    true => self.line(format!("{}; return;", value.text)),
                    false => self.line(format!("return {};", value.text)),
                }
            }
            StmtKind::Return(None) => match self
                .frame
                .this
                .clone()
                .filter(|_| self.frame.is_constructor)
            {
                Some(this) => self.line(format!("return {};", this.text)),
                None => self.line("return;"),
            },
        }
        Ok(())
    }

    fn braced(&mut self, head: &str, body: Ref<StmtId>) -> Result<()> {
        self.line(format!("{head} {{").trim_start());
        self.body(body)?;
        self.line("}");
        Ok(())
    }

    /// An `if` or a `switch`. `lead` is `} else `, if it goes on from another `if`.
    fn selection(&mut self, id: Ref<StmtId>, lead: &str) -> Result<()> {
        let source = self.source(id.file());
        let (condition, then, otherwise, is_constexpr) = match self.model[id].kind {
            StmtKind::If {
                condition,
                then,
                otherwise,
                is_constexpr,
                ..
            } => (condition, then, otherwise, is_constexpr),
            StmtKind::Switch {
                condition, body, ..
            } => {
                let value = self.expr(source, condition)?;
                let scalar = common(value.ty.number().unwrap_or(Scalar::INT), Scalar::INT);
                if self.is_glsl() && Ty::Scalar(scalar).size() > 4 {
                    return self.refuse("a `switch` on a 64-bit integer");
                }
                let value = self.convert(value, &Ty::Scalar(self.pick(scalar, Scalar::INT)))?;
                return self.braced(&format!("switch ({})", value.text), id.with(body));
            }
            _ => return self.braced(lead.trim_end(), id),
        };
        let test = self.expr(source, condition)?;
        let test = self.condition(test)?;
        let is_label = |it: StmtId| matches!(source.tree[it].kind, StmtKind::Label);
        // Only the branch that a template's arguments choose is written.
        if let Some(known) = test
            .known
            .filter(|_| is_constexpr || !source.tree.substatements(id.id).any(is_label))
        {
            return match if known != 0 { Some(then) } else { otherwise } {
                Some(taken) => self.braced(lead.trim_end(), id.with(taken)),
                None if lead.is_empty() => Ok(()),
                None => {
                    self.line("}");
                    Ok(())
                }
            };
        }
        if is_constexpr {
            return self.refuse("an `if constexpr` whose condition is not known");
        }
        self.line(format!("{lead}if ({}) {{", test.text));
        self.body(id.with(then))?;
        match otherwise.map(|it| id.with(it)) {
            Some(next) if matches!(self.model[next].kind, StmtKind::If { init: None, .. }) => {
                deeper(|| self.selection(next, "} else "))
            }
            Some(next) => self.braced("} else", next),
            None => {
                self.line("}");
                Ok(())
            }
        }
    }

    fn repetition(&mut self, id: Ref<StmtId>, repetition: Loop) -> Result<()> {
        let (source, body) = (self.source(id.file()), id.with(repetition.body));
        match (repetition.form, repetition.init) {
            (LoopForm::Range, _) => return self.refuse("a `for` over a range"),
            (LoopForm::While | LoopForm::Do, Some(_)) => {
                return self.refuse("a declaration in a loop's condition");
            }
            _ => {}
        }
        let start = self.frame.lines.len();
        self.frame.indent += 1;
        repetition
            .init
            .map(|it| self.statement(id.with(it)))
            .transpose()?;
        self.frame.indent -= 1;
        let firsts = self.frame.lines.split_off(start);
        // Several declarations stand in a block around the loop.
        let is_wrapped = firsts.len() > 1;
        if is_wrapped {
            self.line("{");
            self.frame.lines.extend_from_slice(&firsts);
            self.frame.indent += 1;
        }
        if repetition.form == LoopForm::Do {
            self.line("do {");
            self.body(body)?;
        }
        let test = repetition
            .condition
            .map(|it| self.expr(source, it).and_then(|it| self.condition(it)));
        let test = test.transpose()?.map_or(String::new(), |it| it.text);
        let step = repetition
            .step
            .map(|it| self.expr(source, it))
            .transpose()?;
        let first = if let [only] = &firsts[..] {
            only.trim()
        } else {
            ";"
        };
        match repetition.form {
            LoopForm::Do => self.line(format!("}} while ({test});")),
            LoopForm::While => self.braced(&format!("while ({test})"), body)?,
            _ => {
                let head = format!(
                    "{first} {test}; {}",
                    step.map_or(String::new(), |it| it.text)
                );
                self.braced(&format!("for ({})", head.trim_end()), body)?;
            }
        }
        if is_wrapped {
            self.frame.indent -= 1;
            self.line("}");
        }
        Ok(())
    }

    /// The value of a `return`. The first settles a result that is `auto` or a pointer.
    fn returned(&mut self, expr: Ref<ExprId>) -> Result<Value> {
        let source = self.source(expr.file());
        let mut value = match self
            .frame
            .result
            .clone()
            .filter(|_| !self.frame.returns_reference)
        {
            Some(ty) => self.initial(source, expr.id, &ty)?,
            None => self.expr(source, expr.id)?,
        };
        if self.frame.returns_reference {
            let is_private = value
                .place
                .as_ref()
                .is_none_or(|it| it.region.space == Space::Private);
            // GLSL cannot refer to a caller's variable, so the result is a copy.
            match (self.is_glsl() && is_private) || value.place.is_none() {
                true if self.frame.result.is_none() => self.frame.returns_reference = false,
                _ => value = self.address(value)?,
            }
            if let Some(ty) = self.frame.result.clone() {
                value = self.convert(value, &ty)?;
            }
        }
        let value = self.operand(value)?;
        if let Some(pointer) = value.ty.as_pointer().filter(|_| self.is_glsl()) {
            self.root(pointer)?;
            if pointer.region.space == Space::Private {
                return self.refuse("a result that points to a variable");
            }
        }
        self.frame.result = Some(value.ty.clone());
        Ok(value)
    }
}
