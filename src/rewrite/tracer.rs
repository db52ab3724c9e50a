//! Finds barriers and per-thread values behind calls and macros.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::waits::is_barrier;
use crate::index::View;
use crate::rules::Trait;
use crate::syntax::{DeclarationKind, ScopeKind, Syntax};

/// Follows calls and macros to find out whether a name leads to some kind of token.
pub struct Tracer<'a> {
    view: &'a View<'a>,
    is_source: fn(&View, &Syntax, usize) -> bool,
    known: RefCell<FxHashMap<&'a str, bool>>,
}

impl<'a> Tracer<'a> {
    pub fn barriers(view: &'a View<'a>) -> Self {
        Tracer {
            view,
            is_source: is_barrier,
            known: RefCell::default(),
        }
    }

    pub fn thread_values(view: &'a View<'a>) -> Self {
        Tracer {
            view,
            is_source: is_thread_value,
            known: RefCell::default(),
        }
    }

    pub fn finds(&self, token: usize) -> bool {
        let syntax = self.view.syntax;
        may_be_source(syntax, token)
            && ((self.is_source)(self.view, syntax, token)
                || self.leads_there(syntax.word(token), syntax.is_called(token))
                || self.is_called_object(token))
    }

    /// Whether a token calls a lambda or a function object that holds a source.
    fn is_called_object(&self, token: usize) -> bool {
        let syntax = self.view.syntax;
        let object = syntax
            .is(token + 1, "(")
            .then(|| syntax.lookup(token).next())
            .flatten();
        object
            .filter(|it| {
                !matches!(
                    it.kind,
                    DeclarationKind::Function | DeclarationKind::TemplateParameter
                ) && it.name != token
            })
            .is_some_and(|it| {
                let mut value = syntax.rest_of_expression(it.name);
                self.is_in_class(it.specifier.clone())
                    || (syntax.mentions(value.clone(), &["{"])
                        && value.any(|at| self.is_source_at(syntax, at)))
            })
    }

    /// Whether some tokens name a class that holds a source.
    pub fn is_in_class(&self, mut tokens: Range<usize>) -> bool {
        tokens.any(|at| {
            self.view.syntax.is_name(at) && self.class_holds_source(self.view.syntax.word(at))
        })
    }

    pub fn class_holds_source(&self, name: &str) -> bool {
        self.view.syntaxes_with(name).any(|syntax| {
            let mut classes = syntax.scopes.iter().filter(|it| {
                it.kind == ScopeKind::Class && it.name.is_some_and(|at| syntax.is(at, name))
            });
            classes.any(|class| class.tokens.clone().any(|at| self.is_source_at(syntax, at)))
        })
    }

    fn is_source_at(&self, syntax: &Syntax, at: usize) -> bool {
        syntax.is_word(at) && (self.is_source)(self.view, syntax, at)
    }

    fn leads_there(&self, name: &'a str, is_call: bool) -> bool {
        if !is_call && self.view.macros(name).next().is_none() {
            return false;
        } else if let Some(&known) = self.known.borrow().get(name) {
            return known;
        }
        let mut seen = FxHashSet::from_iter([name]);
        let mut pending = vec![name];
        let mut is_found = false;
        while let Some(name) = pending.pop().filter(|_| !is_found) {
            if let Some(&known) = self.known.borrow().get(name) {
                is_found = known;
                continue;
            }
            for found in self.view.bodies(name) {
                for at in found.body().filter(|&at| may_be_source(found.syntax, at)) {
                    let word = found.syntax.word(at);
                    is_found |= (self.is_source)(self.view, found.syntax, at);
                    if (found.syntax.is_called(at) || self.view.macros(word).next().is_some())
                        && seen.insert(word)
                    {
                        pending.push(word);
                    }
                }
            }
        }
        let settled = if is_found {
            FxHashSet::from_iter([name])
        } else {
            seen
        };
        self.known
            .borrow_mut()
            .extend(settled.into_iter().map(|name| (name, is_found)));
        is_found
    }
}

fn may_be_source(syntax: &Syntax, token: usize) -> bool {
    syntax.is_name(token) || syntax.is(token, "asm")
}

fn is_thread_value(view: &View, syntax: &Syntax, at: usize) -> bool {
    match syntax.word(at) {
        "threadIdx" => true,
        "thread_rank" | "thread_index" | "meta_group_rank" => syntax.is(at + 1, "("),
        "asm" | "__asm__" => (at..syntax.rest_of_expression(at).end).any(|at| {
            ["laneid", "lanemask", "warpid", "%tid"]
                .iter()
                .any(|it| syntax.word(at).contains(it))
        }),
        word => view.inputs.rules.has_trait(word, Trait::PerThread) && syntax.is_called(at),
    }
}
