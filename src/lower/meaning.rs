//! Finds the rule for a name, through qualifiers, aliases and `using`.

use std::ops::Range;

use super::context::Context;
use crate::rules::{Entry, Namespace, Rule, Rules, Trait};
use crate::sema::Using;
use crate::syntax::ScopeKind;

/// A possibly qualified name that the rules know.
pub struct Meaning<'a> {
    /// Its name in the rules.
    pub key: String,
    pub tokens: Range<usize>,
    pub what: What<'a>,
    /// The alias or `using` through which it was reached.
    pub via: Option<Via>,
}

#[derive(Clone, Copy)]
pub enum What<'a> {
    Name(&'a Entry<Rule>),
    Namespace(&'a Entry<Namespace>),
    /// A name without a rule, in this namespace.
    Member(&'a Entry<Namespace>),
}

pub struct Via {
    /// The CUDA name that the alias or `using` refers to.
    pub target: String,
    /// The name starts with the alias; a `using namespace` leaves no word.
    pub is_spelled: bool,
}

/// A `using` line or alias that can lead to a rule.
pub struct Route<'a> {
    file: usize,
    using: &'a Using,
    /// Its target, with any alias or directive that it relies on written out.
    target: String,
}

impl Route<'_> {
    /// The library namespace that it opens, if it is a `using namespace`.
    pub fn directive(&self) -> Option<&str> {
        (self.using.name.is_none() && self.target != "std").then_some(&self.target)
    }
}

pub fn routes<'a>(usings: &[(usize, &'a Using)], rules: &Rules) -> Vec<Route<'a>> {
    let mut routes: Vec<Route> = Vec::new();
    let is_known =
        |name: &str| rules.namespaces.contains_key(name) || rules.names.contains_key(name);
    let is_direct = |&(_, using): &(usize, &Using)| {
        is_known(&using.target)
            || using.target == "std"
            || rules
                .namespaces
                .contains_key(using.target.split("::").next().unwrap_or(""))
    };
    let (direct, others): (Vec<_>, Vec<_>) = usings.iter().copied().partition(is_direct);
    routes.extend(direct.into_iter().map(|(file, using)| Route {
        file,
        using,
        target: using.target.clone(),
    }));
    for (file, using) in others {
        let (first, rest) = using
            .target
            .split_at(using.target.find("::").unwrap_or(using.target.len()));
        let head = routes
            .iter()
            .find_map(|route| match route.using.name.as_deref() {
                Some(name) => (name == first).then(|| route.target.clone()),
                None => rules
                    .is_scoped(first)
                    .then(|| format!("{}::{first}", route.target))
                    .filter(|it| is_known(it)),
            });
        routes.extend(head.map(|head| Route {
            file,
            using,
            target: head + rest,
        }));
    }
    routes
}

impl<'a> Context<'a> {
    /// Whether a word continues a name that starts earlier, as in `a::word`.
    pub fn is_qualified(&self, token: usize) -> bool {
        let syntax = self.syntax;
        syntax.is(token - 1, "::")
            && syntax
                .define_of(token)
                .is_none_or(|it| it.name + 2 != token)
            && (syntax.is_name(token - 2) || syntax.angle_opener(token - 2).is_some())
    }

    /// The rule for the name that starts at a token, whoever owns the name.
    pub fn meaning(&self, first: usize) -> Option<Meaning<'a>> {
        let syntax = self.syntax;
        let word = syntax.word(first);
        let is_path = syntax.is(first + 1, "::");
        let may_be_known =
            is_path || self.rules.names.contains_key(word) || self.rules.is_scoped(word);
        if !may_be_known
            || !syntax.is_word(first)
            || syntax.is_member(first)
            || self.is_qualified(first)
        {
            return None;
        }
        let follows_keyword =
            (1..=4).any(|back| syntax.is(first.saturating_sub(back), "namespace"));
        let may_be_namespace = is_path || (follows_keyword && syntax.is(first + 1, ";"));
        let direct = || self.follow(word.to_owned(), first, may_be_namespace, None);
        let through_using = || {
            let routes = self
                .routes
                .iter()
                .filter(|route| self.holds_at(route.file, route.using, first));
            routes.into_iter().find_map(|Route { using, target, .. }| {
                let is_spelled = match using.name.as_deref() {
                    Some(name) if name == word => true,
                    None if self.rules.is_scoped(word) => false,
                    _ => return None,
                };
                let target = target.clone();
                let key = if is_spelled {
                    target.clone()
                } else {
                    format!("{target}::{word}")
                };
                let starts_known =
                    self.rules.names.contains_key(&key) || self.rules.namespaces.contains_key(&key);
                let meaning = self.follow(
                    key,
                    first,
                    may_be_namespace,
                    Some(Via { target, is_spelled }),
                )?;
                (starts_known || matches!(meaning.what, What::Name(_))).then_some(meaning)
            })
        };
        if is_path {
            through_using().or_else(direct)
        } else {
            direct().or_else(through_using)
        }
    }

    /// Extends `key` by the `::` parts after `first` until a rule knows it.
    fn follow(
        &self,
        mut key: String,
        first: usize,
        may_be_namespace: bool,
        via: Option<Via>,
    ) -> Option<Meaning<'a>> {
        let (mut end, mut outer) = (first + 1, None);
        let what = loop {
            let goes_on = self.syntax.is(end, "::") && self.syntax.is_word(end + 1);
            if let Some(entry) = self.rules.names.get(&key) {
                break What::Name(entry);
            }
            match self.rules.namespaces.get(&key).filter(|_| may_be_namespace) {
                Some(entry) if !goes_on => break What::Namespace(entry),
                Some(entry) => outer = Some(entry),
                None if goes_on
                    && (outer.is_none() || self.rules.is_scoped(self.syntax.word(end + 1))) => {}
                None => break What::Member(outer?),
            }
            key = format!("{key}::{}", self.syntax.word(end + 1));
            end += 2;
        };
        Some(Meaning {
            key,
            tokens: first..end,
            what,
            via,
        })
    }

    /// The `using` lines and aliases in force at a token.
    pub fn usings_at(&self, token: usize) -> impl Iterator<Item = &'a Using> + '_ {
        let usings = self
            .usings
            .iter()
            .filter(move |(file, using)| self.holds_at(*file, using, token));
        usings.map(|&(_, using)| using)
    }

    fn holds_at(&self, file: usize, using: &Using, token: usize) -> bool {
        let scope = || &self.syntax.scopes[using.scope];
        file != self.view.file
            || !self.syntax.code.contains(&token)
            || (using.token < token
                && (scope().kind == ScopeKind::Namespace || scope().tokens.contains(&token)))
    }

    /// Whether `using namespace name` is in force at a token.
    pub fn uses_namespace(&self, token: usize, name: &str) -> bool {
        self.usings_at(token)
            .any(|using| using.name.is_none() && using.target.rsplit("::").next() == Some(name))
    }

    /// Whether the CUDA name that starts at a token has a trait.
    pub fn has_trait(&self, token: usize, wanted: Trait) -> bool {
        matches!(self.meaning(token), Some(Meaning { what: What::Name(entry), .. }) if entry.rule.traits.contains(&wanted))
    }
}
