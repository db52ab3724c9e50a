//! Prints statements.

use super::printer::{Printer, Result, Value};
use super::types::{Space, VOID};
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

    pub fn statement(&mut self, id: Ref<StmtId>) -> Result<()> {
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

    pub fn braced(&mut self, head: &str, body: Ref<StmtId>) -> Result<()> {
        self.line(format!("{head} {{").trim_start());
        self.body(body)?;
        self.line("}");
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
