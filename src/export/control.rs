//! Prints branches and loops.

use super::printer::{Printer, Result};
use super::types::{Ty, common};
use crate::sema::Ref;
use crate::syntax::ast::*;

impl Printer<'_, '_> {
    /// An `if` or a `switch`. `lead` is `} else `, if it goes on from another `if`.
    pub fn selection(&mut self, id: Ref<StmtId>, lead: &str) -> Result<()> {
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

    pub fn repetition(&mut self, id: Ref<StmtId>, repetition: Loop) -> Result<()> {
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
}
