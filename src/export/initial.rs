//! Initialisers, and the values of aggregates.

use std::iter::Peekable;
use std::slice::Iter;

use super::printer::{ASSIGNMENT, Printer, Result, Source, Value};
use super::types::{INT, Ty};
use crate::sema::Ref;
use crate::syntax::ast::*;

/// GLSL needs every element of an initialiser written out.
const MAX_ZEROS: usize = 4096;

impl Printer<'_, '_> {
    /// A value as an initialiser. In OpenCL C a compound literal loses its type there.
    pub fn braces(&mut self, value: &Value) -> String {
        let prefix = self.spell(&value.ty).map(|it| format!("({it}){{")).ok();
        match prefix.and_then(|it| value.text.strip_prefix(&it)) {
            Some(rest) if rest.ends_with('}') && value.level > ASSIGNMENT => format!("{{{rest}"),
            _ => value.at(ASSIGNMENT),
        }
    }

    /// The first value of a variable, in the variable's type.
    pub fn initialiser(&mut self, id: Ref<VariableId>, value: ExprId) -> Result<Value> {
        let source = self.source(id.file());
        if self.model[id].ty.base != Base::Auto {
            let ty = self.complete(id)?;
            return self.initial(source, value, &ty);
        }
        let value = match source.tree[value].kind {
            ExprKind::List(ref all) if all.len() == 1 => self.expr(source, all[0])?,
            _ => self.expr(source, value)?,
        };
        let value = self.operand(value)?;
        Ok(Value {
            place: None,
            ..value
        })
    }

    /// An initialiser, which may be a list, as a value of some type.
    pub fn initial(&mut self, source: Source, id: ExprId, ty: &Ty) -> Result<Value> {
        if let (Ty::Array(..), Some(bytes)) = (ty, self.characters(source, id)) {
            let length = ty.size().min(bytes.len());
            let values = bytes[..length]
                .iter()
                .map(|&it| self.number(it.into(), Scalar::INT))
                .collect();
            return self.aggregate(ty, values);
        }
        let ExprKind::List(all) = &source.tree[id].kind else {
            let value = self.expr(source, id)?;
            return self.at(source.file, source.tree[id].span.start, |it| {
                it.convert(value, ty)
            });
        };
        let (words, span) = (self.model.words(source.file), source.tree[id].span);
        if all
            .iter()
            .any(|&it| words.is(source.tree[it].span.start - 1, "="))
        {
            return self.refuse("a designated initialiser");
        }
        let is_list = |it: &ExprId| matches!(source.tree[*it].kind, ExprKind::List(_));
        let is_copy = all.len() == 1 && ty.is_object() && !is_list(&all[0]);
        if self.has_constructor(ty) || is_copy || (words.is(span.start, "(") && ty.is_object()) {
            let values = self.exprs(source, all)?;
            return self.constructed(ty, values);
        }
        let mut rest = all.iter().peekable();
        let value = match self.parts(ty) {
            Some(_) => self.filled(source, &mut rest, ty)?,
            None => match rest.next() {
                Some(&only) => self.initial(source, only, ty)?,
                None => self.zero(ty)?,
            },
        };
        match rest.next() {
            Some(_) => self.refuse("this initialiser"),
            None => Ok(value),
        }
    }

    /// The bytes of a string literal that has no escapes, with its final zero.
    pub fn characters(&self, source: Source, id: ExprId) -> Option<Vec<u8>> {
        let words = self.model.words(source.file);
        let inside = |at: At| words.text(at).strip_prefix('"')?.strip_suffix('"');
        let text: String = source.tree[id]
            .span
            .range()
            .map(inside)
            .collect::<Option<_>>()?;
        (text.is_ascii() && !text.contains('\\')).then(|| text.bytes().chain([0]).collect())
    }

    /// The types of an aggregate's elements.
    pub fn parts(&self, ty: &Ty) -> Option<Vec<Ty>> {
        Some(match ty {
            Ty::Array(element, length) => vec![(**element).clone(); (*length).min(1 << 20)],
            Ty::Vector(scalar, count) => vec![Ty::Scalar(*scalar); *count],
            Ty::Record(it) if it.fields.is_empty() => vec![Ty::Flag],
            Ty::Record(it) if it.is_union => vec![it.fields[0].ty.clone()],
            Ty::Record(it) => it.fields.iter().map(|it| it.ty.clone()).collect(),
            _ => return None,
        })
    }

    /// Takes an aggregate's values from a list, in which inner braces may be left out.
    fn filled(
        &mut self,
        source: Source,
        rest: &mut Peekable<Iter<ExprId>>,
        ty: &Ty,
    ) -> Result<Value> {
        let mut values = Vec::new();
        for part in self.parts(ty).unwrap_or_default() {
            let Some(&&next) = rest.peek() else { break };
            let is_whole = matches!(source.tree[next].kind, ExprKind::List(_))
                || part.number().is_some()
                || self.has_constructor(&part)
                || self.expr(source, next)?.ty == part;
            values.push(match is_whole {
                true => {
                    rest.next();
                    self.initial(source, next, &part)?
                }
                false => self.filled(source, rest, &part)?,
            });
        }
        self.aggregate(ty, values)
    }

    pub fn zero(&mut self, ty: &Ty) -> Result<Value> {
        match ty {
            Ty::Record(_) => self.constructed(ty, Vec::new()),
            Ty::Array(..) | Ty::Vector(..) => self.aggregate(ty, Vec::new()),
            _ => self.cast(Value::atom("0", INT).knowing(Some(0)), ty),
        }
    }

    /// An aggregate with some first values. The others get their defaults.
    pub fn aggregate(&mut self, ty: &Ty, values: Vec<Value>) -> Result<Value> {
        let (parts, name) = (self.parts(ty).unwrap_or_default(), self.spell(ty)?);
        if values.len() > parts.len() {
            return self.refuse(format!("this initialiser of `{}`", ty.label()));
        }
        let is_plain = matches!(ty, Ty::Array(..)) && ty.innermost().number().is_some();
        let count = if is_plain && !self.is_glsl() {
            values.len().max(1)
        } else {
            parts.len()
        };
        if count - values.len() > MAX_ZEROS {
            return self.refuse(format!(
                "an initialiser that leaves out more than {MAX_ZEROS} values"
            ));
        }
        let (mut texts, mut values) = (Vec::new(), values.into_iter());
        for (index, part) in parts.iter().enumerate().take(count) {
            let value = match values.next() {
                Some(value) => value,
                None if let Some(value) = self.field_default(ty, index)? => value,
                None => self.zero(part)?,
            };
            let value = self.convert(value, part)?;
            texts.push(self.braces(&value));
        }
        let rows: Vec<String> = texts.chunks(16).map(|it| it.join(", ")).collect();
        let list = rows.join(",\n    ");
        let text = match ty {
            _ if self.is_glsl() => format!("{name}({list})"),
            Ty::Vector(_, 2 | 4) => {
                return Ok(Value::new(
                    format!("({name})({list})"),
                    super::printer::PREFIX,
                    ty.clone(),
                ));
            }
            _ => format!("({name}){{{list}}}"),
        };
        Ok(Value::atom(text, ty.clone()))
    }

    /// The value that a field's declaration gives it.
    pub fn field_default(&mut self, ty: &Ty, index: usize) -> Result<Option<Value>> {
        let Ty::Record(record) = ty else {
            return Ok(None);
        };
        let field = record.fields.get(index).map(|it| it.variable);
        let Some((id, value)) = field.and_then(|it| Some((it, self.model[it].value?))) else {
            return Ok(None);
        };
        Ok(Some(
            self.within(record.bindings.clone(), |it| it.initialiser(id, value))?
                .0,
        ))
    }
}
