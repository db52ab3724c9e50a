//! Decides whether a name in the source is CUDA's, the program's own, or both.

use super::context::Context;
use super::stand_in;
use crate::rules::{Rule, Trait};
use crate::sema::{FnRef, Found, Node, Place, Seen, SymbolKind};
use crate::source::Kind;
use crate::syntax::ast::Says;
use crate::syntax::{Declaration, DeclarationKind, ScopeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Cuda,
    Program,
    /// The program adds overloads or a macro, and the compiler must choose.
    Both,
}

impl<'a> Context<'a> {
    /// The closest declaration in this file of the name at a token, unless `#if` rules it out.
    pub fn declaration(&self, token: usize) -> Option<&'a Declaration> {
        let is_global = self.syntax.is(token - 1, "::");
        self.syntax.lookup(token).find(|it| {
            (self.view.truth(it.name).live || self.syntax.branch_covers(it.name, token))
                && (!is_global || self.syntax.scopes[it.scope].kind == ScopeKind::Namespace)
        })
    }

    /// Whether the name at a token is a local variable, a parameter or a member.
    pub fn is_local(&self, token: usize) -> bool {
        let (syntax, seen) = (self.syntax, self.seen(token));
        if seen.contains(Seen::LOCAL) != seen.contains(Seen::OUTER) {
            let is_inner_type = |it: &Declaration| {
                it.kind == DeclarationKind::TemplateParameter
                    || (it.kind == DeclarationKind::Type
                        && syntax.scopes[it.scope].kind != ScopeKind::Namespace)
            };
            let is_outside_call = !seen.contains(Seen::OWN)
                && self
                    .nodes(token)
                    .iter()
                    .any(|it| matches!(it, Node::Callee(_)));
            return seen.contains(Seen::LOCAL)
                || (!is_outside_call && self.declaration(token).is_some_and(is_inner_type));
        }
        // The model knows neither the names of types nor code that no pass compiles.
        if let Some(define) = syntax.define_of(token) {
            let declares = |at: usize| {
                syntax.word(at) == syntax.word(token)
                    && syntax.follows_type(at)
                    && !syntax.is(at + 1, "(")
            };
            return syntax.parameter_of(define, token).is_some()
                || (define.body.start..=token).any(declares);
        }
        let is_inner = |it: &Declaration| {
            syntax.scopes[it.scope].kind != ScopeKind::Namespace
                || matches!(
                    it.kind,
                    DeclarationKind::Parameter | DeclarationKind::TemplateParameter
                )
        };
        self.declaration(token).is_some_and(is_inner)
    }

    /// Whether a token stands inside a namespace of this name, or in a function qualified by it.
    pub fn is_inside(&self, token: usize, namespace: &str) -> bool {
        let syntax = self.syntax;
        let mut scopes = syntax
            .scopes_from(syntax.scope_of(token))
            .map(|at| &syntax.scopes[at]);
        scopes.any(|scope| match scope.kind {
            ScopeKind::Function(at) => syntax.owner(&syntax.functions[at]) == Some(namespace),
            _ => scope.name.is_some_and(|name| syntax.is(name, namespace)),
        })
    }

    /// Who owns the unqualified name at a token.
    pub fn owner(&self, token: usize, rule: Option<&Rule>) -> Owner {
        if self.is_local(token) {
            return Owner::Program;
        }
        let owners = self
            .view
            .symbols_at(token)
            .into_iter()
            .map(|found| self.claim(&found, token, rule));
        // Lookup by argument finds a friend that only its class declares.
        let is_friend = |it: &FnRef| self.model.says(*it, Says::FRIEND);
        let calls_friend = self.nodes(token).iter().any(|node| matches!(node, Node::Callee(it) if self.model.call_of(*it).is_some_and(|it| it.callees.functions.iter().any(is_friend))));
        owners.fold(
            if calls_friend {
                Owner::Both
            } else {
                Owner::Cuda
            },
            |all, one| match (all, one) {
                (Owner::Program, _) | (_, Owner::Cuda) => all,
                _ => one,
            },
        )
    }

    /// What one of the program's symbols makes of a use of its name.
    fn claim(&self, found: &Found, token: usize, rule: Option<&Rule>) -> Owner {
        let syntax = self.syntax;
        let is_here = found.file == self.view.file;
        let is_sure = self.view.truth_of(found).certain
            || (is_here && syntax.branch_covers(found.token, token));
        if let Some(define) = found.define() {
            let is_later = is_here
                && syntax.code.contains(&token)
                && syntax.start(found.token) > syntax.start(token);
            return match define.parameters {
                _ if is_later || (is_here && define.body.contains(&token)) => Owner::Cuda,
                // Where it is not defined, the name is CUDA's.
                None if is_sure || rule.is_none_or(|it| it.traits.contains(&Trait::Common)) => {
                    Owner::Program
                }
                None if syntax.is_called(token) => Owner::Both,
                None if is_here || self.seen(token).contains(Seen::COMPILED) => Owner::Cuda,
                None => Owner::Program,
                Some(_) if !syntax.is(token + 1, "(") => Owner::Cuda,
                Some(_) if is_sure && is_here => Owner::Program,
                Some(_) => Owner::Both,
            };
        }
        let is_parameter = found.declaration().is_some_and(|it| {
            matches!(
                it.kind,
                DeclarationKind::Parameter | DeclarationKind::TemplateParameter
            )
        });
        // In a file that is included among statements, a call looks like a declaration.
        let mut nodes = self
            .model
            .nodes_at(Place::new(found.file, found.token))
            .iter();
        let is_entity = matches!(
            found.kind,
            SymbolKind::Function(_) | SymbolKind::Declaration(_)
        ) && !nodes.any(|it| matches!(it, Node::Callee(_)));
        if is_entity && is_here && found.token == token {
            return Owner::Program;
        } else if !is_entity
            || is_parameter
            || found.syntax.scopes[found.scope()].kind != ScopeKind::Namespace
        {
            return Owner::Cuda;
        }
        let is_plain = |it| found.syntax.template_parameters(it).is_none();
        if found.function().is_some_and(is_plain)
            && syntax.is(token + 1, "<")
            && syntax.is_called(token)
        {
            return Owner::Cuda;
        }
        let is_common = rule.is_some_and(|it| it.traits.contains(&Trait::Common));
        match found.namespace() {
            Some(name) if !syntax.is(token - 1, "::") && self.is_inside(token, name) => {
                if is_sure || found.function().is_none() {
                    Owner::Program
                } else {
                    Owner::Both
                }
            }
            // Lookup by argument may find it, which costs nothing to allow if the name stays.
            Some(_) if found.function().is_some() && self.keeps_name(token, rule) => Owner::Both,
            Some(name) if !self.uses_namespace(token, name) => Owner::Cuda,
            None if self.keeps_name(token, rule) && stand_in::is_one(self, found) => Owner::Program,
            _ if found.function().is_some() => Owner::Both,
            // nvcc declares its names in every source, so this must be for other compilers.
            None if !is_sure && !is_common && self.view.compiled_as(Kind::Cuda) => Owner::Cuda,
            _ => Owner::Program,
        }
    }

    /// Whether a rule only moves the name at a token into a namespace.
    pub fn keeps_name(&self, token: usize, rule: Option<&Rule>) -> bool {
        let last = rule.and_then(|rule| rule.to.as_deref()?.rsplit_once("::"));
        last.is_some_and(|(_, last)| self.syntax.is(token, last))
    }
}
