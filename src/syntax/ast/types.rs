//! Types as they are written: specifiers and declarators.

use bitflags::bitflags;

use super::{At, Span, Words};
use crate::syntax::is_launch_bounds;
use crate::syntax::{Qualifiers, TokenKind, is_attribute};

bitflags! {
    /// What a declaration says beside its type.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Says: u16 {
        const STATIC = 1;
        const EXTERN = 1 << 1;
        const INLINE = 1 << 2;
        const CONSTEXPR = 1 << 3;
        const TYPEDEF = 1 << 4;
        const VIRTUAL = 1 << 5;
        const FINAL = 1 << 6;
        const FRIEND = 1 << 7;
        /// `= default` or `= delete`.
        const DEFAULTED = 1 << 8;
        /// A parameter pack, or a function that ends in `...`.
        const VARIADIC = 1 << 9;
        /// `template void f<int>(...);`
        const INSTANTIATION = 1 << 10;
        /// A method that leaves its object as it is.
        const CONST = 1 << 11;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Void,
    Bool,
    Integer { bits: u8, unsigned: bool },
    Float,
    Double,
}

impl Scalar {
    pub const INT: Scalar = Scalar::integer(32, false);
    pub const UNSIGNED: Scalar = Scalar::integer(32, true);
    pub const SIZE: Scalar = Scalar::integer(64, true);

    pub const fn integer(bits: u8, unsigned: bool) -> Scalar {
        Scalar::Integer { bits, unsigned }
    }

    /// What a further keyword makes of the type so far.
    fn with(earlier: Option<Scalar>, keyword: &str) -> Option<Scalar> {
        let (bits, unsigned) = match earlier {
            Some(Scalar::Integer { bits, unsigned }) => (bits, unsigned),
            _ => (32, false),
        };
        Some(match keyword {
            "void" => Scalar::Void,
            "bool" => Scalar::Bool,
            "float" => Scalar::Float,
            "double" => Scalar::Double,
            "char" => Scalar::integer(8, unsigned),
            "short" => Scalar::integer(16, unsigned),
            "long" if earlier == Some(Scalar::Double) => Scalar::Double,
            "long" => Scalar::integer(64, unsigned),
            "__int128" => Scalar::integer(128, unsigned),
            "unsigned" => Scalar::integer(bits, true),
            "int" | "signed" | "wchar_t" => Scalar::integer(bits, unsigned),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    /// A constructor has none.
    #[default]
    Missing,
    Scalar(Scalar),
    Auto,
    Named(Span),
    /// `decltype` of these words.
    Of(Span),
    /// A class or an enumeration that is defined here, from its keyword to its `}`.
    Defined(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Pointer {
        is_const: bool,
    },
    Reference,
    Array,
    /// With the `(` of its parameters.
    Function(At),
}

#[derive(Clone, Debug, Default)]
pub struct TypeSyntax {
    pub base: Base,
    /// Where the base is written, or its last keyword.
    pub at: At,
    pub is_const: bool,
    pub is_volatile: bool,
    /// From the base outwards: `int* a[2]` has a pointer, then an array.
    pub layers: Vec<Layer>,
}

impl TypeSyntax {
    pub fn is_reference(&self) -> bool {
        self.layers.last() == Some(&Layer::Reference)
    }

    /// Whether the object itself is constant, whatever it points to.
    pub fn is_constant(&self) -> bool {
        let pointer = self.layers.iter().rev().find_map(|layer| match layer {
            Layer::Pointer { is_const } => Some(*is_const),
            _ => None,
        });
        pointer.unwrap_or(self.is_const)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Specifiers {
    pub ty: TypeSyntax,
    pub says: Says,
    pub qualifiers: Qualifiers,
    /// The arguments of `__launch_bounds__`.
    pub bounds: Option<Span>,
    pub end: At,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Declarator {
    pub name: Option<Span>,
    pub layers: Vec<Layer>,
    pub is_pack: bool,
    pub end: At,
}

/// Brackets around a declarator nest no deeper than this.
const MAX_DEPTH: usize = 16;

impl Words<'_> {
    /// The position after the attributes that start at `at`.
    pub(super) fn skip_attributes(&self, mut at: At) -> At {
        loop {
            at = match self.text(at) {
                "[" if self.is(at + 1, "[") => self.skip(at),
                "decltype" | "typeof" | "__typeof__" | "requires" => return at,
                word if self.is(at + 1, "(") && is_attribute(word) => self.skip(at + 1),
                _ => return at,
            };
        }
    }

    /// With `may_construct`, a name before `(` is left for the declarator.
    pub(super) fn specifiers(&self, start: At, may_construct: bool) -> Specifiers {
        let mut read = Specifiers {
            end: start,
            ..Specifiers::default()
        };
        let mut base = Base::Missing;
        while let Some(end) = self.specifier(&mut read, may_construct) {
            if std::mem::replace(&mut base, read.ty.base) != base {
                read.ty.at = read.end;
            }
            read.end = end;
        }
        read
    }

    fn specifier(&self, read: &mut Specifiers, may_construct: bool) -> Option<At> {
        let (at, word) = (read.end, self.text(read.end));
        if self.kind(at) != TokenKind::Word && !matches!(word, "::" | "[") {
            return (self.kind(at) == TokenKind::Text && self.is(at.wrapping_sub(1), "extern"))
                .then_some(at + 1);
        }
        match word {
            "const" | "__const__" => read.ty.is_const = true,
            "volatile" => read.ty.is_volatile = true,
            "static" => read.says |= Says::STATIC,
            "extern" => read.says |= Says::EXTERN,
            "inline" | "__inline__" | "__inline" | "__forceinline__" => read.says |= Says::INLINE,
            "constexpr" | "consteval" => read.says |= Says::CONSTEXPR,
            "typedef" => read.says |= Says::TYPEDEF,
            "virtual" => read.says |= Says::VIRTUAL,
            "friend" => read.says |= Says::FRIEND,
            "typename" | "register" | "mutable" | "explicit" | "thread_local" | "__noinline__"
            | "__grid_constant__" | "__restrict__" | "__restrict" | "__extension__" => {}
            "auto" => read.ty.base = Base::Auto,
            "struct" | "class" | "union" | "enum" => return Some(self.elaborated(read)),
            "decltype" | "typeof" | "__typeof__" => {
                let end = self.bracket_end(at + 1)?;
                let member = self.path(end, false).filter(|_| self.is(end, "::"));
                read.ty.base = Base::Of(Span::new(at + 2, member.map_or(end - 1, |_| at + 2)));
                return Some(member.map_or(end, |path| path.end));
            }
            _ if is_launch_bounds(word) => {
                let end = self.bracket_end(at + 1)?;
                read.bounds = Some(Span::new(at + 1, end).inside());
                return Some(end);
            }
            _ if self.skip_attributes(at) > at => return Some(self.skip_attributes(at)),
            _ if !Qualifiers::of(word).is_empty() => read.qualifiers |= Qualifiers::of(word),
            _ => {
                let earlier = match read.ty.base {
                    Base::Scalar(scalar) => Some(scalar),
                    _ => None,
                };
                let Some(scalar) = Scalar::with(earlier, word) else {
                    return self.named(read, may_construct);
                };
                read.ty.base = Base::Scalar(scalar);
            }
        }
        Some(at + 1)
    }

    /// A name among specifiers. Where two stand before the declared one, one is a macro from
    /// outside the project.
    fn named(&self, read: &mut Specifiers, may_construct: bool) -> Option<At> {
        let path = self.path(read.end, false)?;
        let next = self.text(path.end);
        let is_special = || !self.is_name(self.last_segment(path).map_or(0, |last| last.at));
        if read.ty.base == Base::Missing {
            let is_pointer = matches!(self.text(path.end + 1), "*" | "&")
                && matches!(self.text(self.skip(path.end)), "(" | "[");
            let constructs = may_construct && next == "(" && !is_pointer;
            if constructs || is_special() {
                return None;
            }
            read.ty.base = Base::Named(path);
            return Some(path.end);
        }
        let goes_on = (self.is_name(path.end) && self.skip_attributes(path.end) == path.end)
            || matches!(next, "operator" | "const")
            || (matches!(next, "*" | "&") && self.kind(path.end + 1) == TokenKind::Word);
        let is_macro = |path: Span| {
            let word = self.text(path.start);
            path.end == path.start + 1 && word.len() > 1 && !word.contains(char::is_lowercase)
        };
        match read.ty.base {
            _ if !goes_on || is_special() => return None,
            Base::Named(earlier) if is_macro(earlier) => read.ty.base = Base::Named(path),
            _ if is_macro(path) => {}
            _ => return None,
        }
        Some(path.end)
    }

    /// The name of the class or enumeration whose keyword is at `key`, and the position after it.
    pub(super) fn class_head(&self, key: At) -> (Option<Span>, At) {
        let mut at = key + 1 + At::from(matches!(self.text(key + 1), "class" | "struct"));
        let mut name = None;
        loop {
            at = self.skip_attributes(at);
            let Some(path) = self.path(at, false).filter(|_| !self.is(at, "final")) else {
                return (name, at);
            };
            let is_head = matches!(self.text(path.end), "{" | ":" | "final");
            if name.is_some() && !is_head {
                return (name, at);
            }
            (name, at) = (Some(path), path.end);
        }
    }

    fn elaborated(&self, read: &mut Specifiers) -> At {
        let (name, end) = self.class_head(read.end);
        let mut open = end + At::from(self.is(end, "final"));
        if self.is(open, ":") {
            let mut rest = self.outermost(Span::new(open, self.count()));
            let ends = |&at: &At| matches!(self.text(at), "{" | ";" | ")" | "}");
            open = rest.find(ends).unwrap_or(open);
        }
        match self.bracket_end(open).filter(|_| self.is(open, "{")) {
            Some(close) => {
                read.ty.base = Base::Defined(Span::new(read.end, close));
                close
            }
            None => {
                read.ty.base = Base::Named(name.unwrap_or_default());
                end
            }
        }
    }

    /// In a body, a `(` straight after the name starts an initialiser.
    pub(super) fn declarator(&self, start: At, in_body: bool) -> Declarator {
        self.declarator_within(start, in_body, 0)
    }

    fn declarator_within(&self, mut at: At, in_body: bool, depth: usize) -> Declarator {
        let mut read = Declarator::default();
        loop {
            at = self.skip_attributes(at);
            match self.text(at) {
                "*" => read.layers.push(Layer::Pointer { is_const: false }),
                "&" | "&&" => read.layers.push(Layer::Reference),
                "..." => read.is_pack = true,
                "const" => {
                    if let Some(Layer::Pointer { is_const }) = read.layers.last_mut() {
                        *is_const = true;
                    }
                }
                "volatile" | "__restrict__" | "__restrict" => {}
                // A macro from outside the project, or the class of a pointer to a member.
                _ if self.is_name(at) && self.is_name(at + 1) && !read.layers.is_empty() => {
                    if self.skip_attributes(at + 1) > at + 1 {
                        break;
                    }
                }
                _ if self.is(at + 1, "::") && self.is(at + 2, "*") => at += 1,
                _ => break,
            }
            at += 1;
        }
        let is_nested = self.is(at, "(")
            && (matches!(self.text(at + 1), "*" | "&")
                || (self.is(at + 2, "::") && self.is(at + 3, "*"))
                || (self.is_name(at + 1) && self.is(at + 2, ")") && self.is(at + 3, "(")));
        let mut inner = Vec::new();
        if is_nested && depth < MAX_DEPTH {
            let nested = self.declarator_within(at + 1, false, depth + 1);
            (read.name, inner, at) = (nested.name, nested.layers, self.skip(at));
        } else if let Some(path) = self.path(at, false) {
            (read.name, at) = (Some(path), path.end);
        }
        let pointers = read.layers.len();
        loop {
            let holds_value = matches!(self.kind(at + 1), TokenKind::Number | TokenKind::Text)
                || matches!(self.text(at + 1), "-" | "&" | "{" | "(" | "true" | "false");
            let layer = match self.text(at) {
                "[" if !self.is(at + 1, "[") => Layer::Array,
                "(" if is_nested || !(in_body || holds_value) => Layer::Function(at),
                _ => break,
            };
            read.layers.insert(pointers, layer);
            at = self.skip(at);
            if layer != Layer::Array {
                break;
            }
        }
        read.layers.extend(inner);
        read.end = at;
        read
    }

    /// The type that starts at `start`, with no name in it, and the position after it.
    pub(super) fn type_at(&self, start: At) -> Option<(TypeSyntax, At)> {
        let Specifiers { mut ty, end, .. } = self.specifiers(start, false);
        let declarator = self.declarator(end, true);
        ty.layers = declarator.layers;
        (ty.base != Base::Missing && declarator.name.is_none()).then_some((ty, declarator.end))
    }

    /// The type that some words are, if they can be one.
    pub fn type_in(&self, span: Span) -> Option<TypeSyntax> {
        let (ty, end) = self.type_at(span.start)?;
        (end == span.end).then_some(ty)
    }
}
