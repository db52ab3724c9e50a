//! Writes types and constants from one place in the source so that they mean the same in another.

use crate::sema::{Meaning, Model, Ref};
use crate::syntax::ast::*;

/// The text for a template's parameter, by its name.
pub type Given<'t> = &'t [(&'t str, String)];

pub struct Speller<'m, 'a> {
    pub model: &'m Model<'a>,
    /// Where the words are.
    pub scope: Ref<ScopeId>,
    /// The scope in which they are to stand, with the template arguments that it gives. None if they
    /// stay in their own scope.
    pub elsewhere: Option<(Ref<ScopeId>, Given<'m>)>,
}

impl Speller<'_, '_> {
    /// A type without its outer `const` and reference, unless it cannot be written.
    pub fn ty(&self, ty: &TypeSyntax) -> Option<String> {
        let mut text = match ty.base {
            Base::Scalar(scalar) => scalar_name(scalar).to_owned(),
            Base::Named(path) => {
                let name = self.words(path)?;
                let resolver = self.model.resolver(self.scope.file(), self.scope.id);
                let is_dependent = matches!(resolver.path(path), Meaning::Dependent(_));
                if is_dependent {
                    format!("typename {name}")
                } else {
                    name
                }
            }
            _ => return None,
        };
        for (index, layer) in ty.layers.iter().enumerate() {
            match layer {
                Layer::Pointer { .. } | Layer::Array if index == 0 => {
                    let (is_const, is_volatile) = (
                        ty.is_const.then_some("const "),
                        ty.is_volatile.then_some("volatile "),
                    );
                    text = format!(
                        "{}{}{text}*",
                        is_const.unwrap_or(""),
                        is_volatile.unwrap_or("")
                    );
                }
                Layer::Pointer { .. } => {
                    text += if ty.layers[index - 1] == (Layer::Pointer { is_const: true }) {
                        " const*"
                    } else {
                        "*"
                    }
                }
                Layer::Reference => {}
                Layer::Array | Layer::Function(_) => return None,
            }
        }
        Some(text)
    }

    /// Some words, with CUDA's names migrated and the project's own ones qualified.
    pub fn words(&self, span: Span) -> Option<String> {
        let (model, file) = (self.model, self.scope.file());
        let (words, mut text, mut at) = (model.words(file), String::new(), span.start);
        while at < span.end {
            let (piece, end) =
                match words.is_name(at) && !matches!(words.text(at.wrapping_sub(1)), "::" | ".") {
                    true => self.name(at)?,
                    false => (words.text(at).to_owned(), at + 1),
                };
            let is_word = |it: char| it.is_alphanumeric() || it == '_';
            let is_operator = matches!(piece.as_str(), "+" | "-" | "*" | "/" | "%" | "?" | ":")
                && at > span.start
                && end < span.end;
            if is_operator
                || (text.ends_with(is_word) && piece.starts_with(is_word))
                || text.ends_with(',')
            {
                text.push(' ');
            }
            text += &piece;
            text += if is_operator { " " } else { "" };
            at = end;
        }
        Some(text)
    }

    /// The first part of a name, and the position after it.
    fn name(&self, at: At) -> Option<(String, At)> {
        let (model, file) = (self.model, self.scope.file());
        let (words, rules, name) = (
            model.words(file),
            model.inputs.rules,
            model.words(file).text(at),
        );
        let meaning = model
            .resolver(file, self.scope.id)
            .path(Span::new(at, at + 1));
        if meaning == Meaning::Unknown {
            let mut key = name.to_owned();
            let mut end = at + 1;
            while !rules.names.contains_key(&key) && words.is(end, "::") && words.is_name(end + 1) {
                key = format!("{key}::{}", words.text(end + 1));
                end += 2;
            }
            return match rules.active(&key) {
                Some(entry) => Some((entry.rule.to.clone()?, end)),
                None => Some((key, end)).filter(|_| !rules.namespaces.contains_key(name)),
            };
        }
        let Some((user, given)) = self.elsewhere else {
            return Some((name.to_owned(), at + 1));
        };
        let text = match given.iter().find(|it| it.0 == name) {
            Some((_, text)) => text.clone(),
            None => model.qualified(self.scope, name, user)?,
        };
        Some((text, at + 1))
    }
}

pub fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Void => "void",
        Scalar::Bool => "bool",
        Scalar::Float => "float",
        Scalar::Double => "double",
        Scalar::Integer { bits, unsigned } => match (bits, unsigned) {
            (8, false) => "char",
            (8, true) => "unsigned char",
            (16, false) => "short",
            (16, true) => "unsigned short",
            (32, false) => "int",
            (32, true) => "unsigned",
            (_, false) => "long long",
            (_, true) => "unsigned long long",
        },
    }
}
