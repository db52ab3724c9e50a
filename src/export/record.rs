//! Reads classes and enumerations, and lays them out as CUDA does.

use std::rc::Rc;

use super::printer::{Printer, Result};
use super::types::{Argument, Bindings, Field, INT, Record, Ty};
use crate::sema::{self, DESTRUCTOR, Meaning, Parameter, Ref};
use crate::syntax::ast::*;

impl Printer<'_, '_> {
    /// The alignment that a declaration asks for among some words.
    pub fn alignment(&mut self, scope: Ref<ScopeId>, span: Span) -> Result<Option<usize>> {
        let words = self.model.words(scope.file());
        let asks = |&at: &At| {
            matches!(
                words.text(at),
                "alignas" | "__align__" | "aligned" | "__aligned__"
            ) && words.is(at + 1, "(")
        };
        let Some(at) = span.range().find(asks) else {
            return Ok(None);
        };
        let inside = Span::new(at + 1, words.skip(at + 1)).inside();
        Ok(Some(match self.argument(scope, inside)? {
            Argument::Type(ty) => ty.align(),
            Argument::Number(value, _) => value.clamp(1, 1 << 16) as usize,
        }))
    }

    pub fn class(
        &mut self,
        file: usize,
        owner: sema::Key,
        given: Vec<Argument>,
        name: &str,
    ) -> Result<Ty> {
        let resolver = self.model.resolver(file, ScopeId::new(0));
        let all: Vec<_> = resolver.classes(owner).collect();
        let [id] = all[..] else {
            return self.refuse(format!("`{name}`, which has {} definitions,", all.len()));
        };
        let (class, words) = (&self.model[id], self.model.words(id.file()));
        let open = class
            .span
            .range()
            .find(|&at| words.is(at, "{"))
            .unwrap_or(0);
        self.ensure_settled(id.file(), class.span)?;
        if class.is_enum {
            let colon = (class.span.start..open).find(|&at| words.is(at, ":"));
            let base = colon.map(|at| self.type_in(id.with(class.scope), Span::new(at + 1, open)));
            return Ok(base.transpose()?.flatten().unwrap_or(INT));
        }
        let name = class.name.map_or(name, |it| words.last_name(it));
        let own = resolver.own_type(owner);
        let has_work = |it: &sema::FnRef| {
            let bodies = self.model.definitions(*it).into_iter();
            (bodies.filter_map(|it| Some(self.model[it.with(self.model[it].body?)].span)))
                .any(|span| span.end > span.start + 2)
        };
        let text = &self.model.inputs.project.files[id.file()].text;
        let after = Span::new(class.span.end, words.skip(class.span.end + 1));
        let has_tail = words.text(after.start).starts_with("__a");
        let whole = Span::new(
            class.span.start,
            if has_tail { after.end } else { class.span.end },
        );
        let has = |word: &str| whole.range().any(|at| words.is(at, word));
        let is_nameless = |it: &Class| {
            it.name.is_none()
                && !it.is_enum
                && class.span.inside().holds(it.span.start)
                && words.is(it.span.end, ";")
        };
        let copies = |it: &sema::FnRef| {
            let types: Vec<_> = self.model.parameter_types(*it).collect();
            matches!(&types[..], [only] if only.class() == Some(owner))
                && !self.model[*it].says.contains(Says::DEFAULTED)
        };
        let constructors = resolver.member_named(&own, sema::CONSTRUCTOR);
        let is_copied =
            matches!(constructors, Meaning::Functions(all, _) if all.iter().any(copies));
        let obstacle = match resolver.member_named(&own, DESTRUCTOR) {
            _ if !class.bases.is_empty() => "a base class",
            _ if is_copied => "a copy constructor",
            _ if has("virtual") => "virtual functions",
            _ if has("packed") || has("__packed__") => "packed fields",
            _ if memchr::memmem::find(text, b"pragma pack").is_some() => "packed fields",
            _ if self.model.tree(id.file()).classes.iter().any(is_nameless) => "a nameless member",
            Meaning::Functions(all, _) if all.iter().any(has_work) => "a destructor",
            _ => "",
        };
        if !obstacle.is_empty() {
            return self.refuse(format!("`{name}`, which has {obstacle},"));
        }
        let bind = |(index, it)| match it {
            Argument::Number(value, _) => (
                Parameter { owner, index },
                Argument::Number(value, Scalar::INT),
            ),
            _ => (Parameter { owner, index }, it),
        };
        let mut bindings: Bindings = given.into_iter().enumerate().map(bind).collect();
        let tree = self.model.tree(id.file());
        if tree
            .scopes_from(class.scope)
            .any(|it| tree[it].function.is_some())
        {
            bindings.clone_from(&self.frame.bindings);
        }
        let heads = [
            Span::new(class.span.start, open),
            Span::new(class.span.end, whole.end),
        ];
        let read = |it: &mut Self| it.record(id, name, heads);
        Ok(Ty::Record(Rc::new(self.within(bindings, read)?.0)))
    }

    /// `heads` are the words that may give its alignment.
    fn record(&mut self, id: Ref<ClassId>, name: &str, heads: [Span; 2]) -> Result<Record> {
        let (class, words) = (&self.model[id], self.model.words(id.file()));
        let (scope, is_union) = (id.with(class.scope), words.is(class.span.start, "union"));
        let (mut fields, mut size, mut align) = (Vec::new(), 0_usize, 1);
        for variable in class.fields.iter().map(|&it| id.with(it)) {
            let (field, own) = (&self.model[variable], self.model.name_of(variable));
            let points = |it: &Layer| *it != Layer::Array;
            if field.ty.layers.iter().any(points) || self.model.declared_type(variable).is_pointer()
            {
                return self.refuse(format!("`{name}`, which holds the pointer `{own}`,"));
            }
            let is_odd =
                words.is(field.span.end, ":") || words.text(field.span.end).starts_with("__a");
            let ty = self.declared(variable)?.stored();
            if is_odd || ty.as_pointer().is_some() || self.alignment(scope, field.span)?.is_some() {
                return self.refuse(format!("the layout of `{name}::{own}`"));
            }
            let offset = if is_union {
                0
            } else {
                size.next_multiple_of(ty.align())
            };
            (size, align) = (
                size.max(offset.saturating_add(ty.size())),
                align.max(ty.align()),
            );
            fields.push(Field {
                variable,
                name: own.to_owned(),
                ty,
                offset,
            });
        }
        let asked = self
            .alignment(scope, heads[0])?
            .max(self.alignment(scope, heads[1])?);
        let whole = align.max(asked.unwrap_or(1));
        Ok(Record {
            class: id,
            name: name.to_owned(),
            bindings: self.frame.bindings.clone(),
            fields,
            size: size.max(1).next_multiple_of(whole),
            align: whole,
            is_union,
            is_aligned: whole > align,
        })
    }
}
