//! What a launch, or a kernel's name as a value, picks.

use rustc_hash::FxHashSet;

use super::items::{GLOBAL, member_key};
use super::resolve::{Meaning, plain};
use super::{
    Call, CallRef, Effects, FnRef, Form, Kind, Model, Node, Place, Ref, Usage, is_same_type,
    language,
};
use crate::syntax::ast::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    /// One function, which can be a template argument.
    Named,
    /// The arguments choose the function, or the call supplies some.
    Deduced,
    /// A value known at run time.
    Pointer,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Branch {
    /// The file, and the first branch of its `#if`.
    pub chain: (usize, usize),
    index: usize,
}

impl<'a> Model<'a> {
    /// Whether a function is a kernel that the project launches, and always with a single thread.
    pub fn runs_in_one_thread(&self, kernel: FnRef) -> bool {
        let is_single = |id: CallRef| {
            let (call, words) = (self.call(id), self.words(id.file()));
            let Expr {
                span,
                scope,
                kind: ExprKind::Launch { opening, .. },
            } = &self[id.with(call.expr?)]
            else {
                return None;
            };
            let arguments = words.outermost(Span::new(opening + 2, span.end)).last()?;
            let sizes = words.split(Span::new(opening + 2, arguments - 3));
            let is_one = |it: &Span| self.resolver(id.file(), *scope).constant(*it) == Some(1);
            Some(sizes.get(..2)?.iter().all(is_one))
        };
        let uses = self
            .all_calls()
            .filter(|&it| self.call(it).callees.functions.contains(&kernel));
        let mut uses = uses.peekable();
        self.is_kernel(kernel)
            && uses.peek().is_some()
            && uses.all(|it| is_single(it) == Some(true))
    }

    pub fn launched(&self, launch: Ref<ExprId>) -> Callee {
        let (file, tree) = (launch.file(), self.tree(launch.file()));
        let (
            &ExprKind::Launch {
                kernel, opening, ..
            },
            Some(call),
        ) = (&self[launch].kind, self.call_of(launch))
        else {
            return Callee::Deduced;
        };
        let Expr { span, kind, scope } = &tree[tree.without_parentheses(kernel)];
        let meaning = match kind {
            ExprKind::Name => self.resolver(file, *scope).path(*span),
            _ => return Callee::Pointer,
        };
        // A macro that is given the name may be given others.
        let expansion = |at: At| self.before(file, at).last().map(|it| it.expansion);
        let name = self
            .words(file)
            .last_segment(*span)
            .map_or(span.start, |it| it.at);
        let is_given = expansion(name) != self.before(file, opening).next().map(|it| it.expansion)
            && expansion(name) != expansion(opening)
            || self.pastes(self.spelled(file, name)).next().is_some();
        match meaning {
            Meaning::Variable(..) => Callee::Pointer,
            Meaning::Value(_) if !is_given => Callee::Named,
            _ if !is_given && self.is_one_function(call) => Callee::Named,
            _ => Callee::Deduced,
        }
    }

    /// The name that a launch in a macro is given, if it could as well be given the kernel's address.
    pub fn given_name(&self, launch: Ref<ExprId>) -> Option<Span> {
        let (file, call) = (launch.file(), self.call_of(launch)?);
        let ExprKind::Launch { kernel, .. } = self[launch].kind else {
            return None;
        };
        let span = self[launch.with(self.tree(file).without_parentheses(kernel))].span;
        let place = self.spelled(file, span.start);
        let is_written = |at: At| {
            let place = self.spelled(file, at);
            place.file() == file && self.inputs.facts[file].syntax.code.contains(&place.token())
        };
        let is_argument = is_written(span.start) && is_written(span.last());
        let is_text = self.usage(place).intersects(Usage::QUOTED | Usage::PASTED);
        (is_argument && !is_text && self.is_one_function(call)).then_some(span)
    }

    /// The launches that are written with one `<<<`.
    pub fn launches_at(&self, place: Place) -> impl Iterator<Item = Ref<ExprId>> + Clone {
        self.nodes_at(place).iter().filter_map(|node| match node {
            Node::Launch(launch) => Some(*launch),
            _ => None,
        })
    }

    /// Whether the name of a call or a mention is a single function, that needs no default argument.
    pub fn is_one_function(&self, call: &Call<'a>) -> bool {
        let is_primary = |it: &FnRef| {
            !self[*it].says.contains(Says::INSTANTIATION)
                && self.template(*it).is_none_or(|(_, all)| !all.is_empty())
        };
        // Were a host function of the name switched on, the bare name would not compile.
        let is_rival = |it: &FnRef| {
            call.form != Form::Mention
                || self.is_kernel(*it)
                || !self.is_conditional(it.file(), self[*it].list.start)
        };
        let takes_explicit = |it: &FnRef| {
            let parameters = self.template(*it).map_or(&[][..], |it| it.1);
            call.explicit.len() <= parameters.len() || parameters.iter().any(|it| it.is_pack)
        };
        let mut all = call
            .found
            .iter()
            .copied()
            .filter(is_primary)
            .filter(is_rival)
            .filter(takes_explicit);
        let Some(first) = all.next() else {
            return false;
        };
        let count = |it: FnRef| {
            (
                self[it].parameters.len(),
                self.template(it).map(|it| it.1.len()),
            )
        };
        let is_same = |other: FnRef| {
            let mut pairs = self.parameter_types(first).zip(self.parameter_types(other));
            let are_twins = self.definitions(first) == self.definitions(other);
            let is_open = || self.parameter_types(first).any(|it| it.is_open());
            count(first) == count(other)
                && (are_twins
                    || self[other].body.is_none()
                    || !is_open() && self.is_alternative(first, other))
                && pairs.all(|(one, other)| {
                    is_same_type(&one, &other) && one.is_dependent() == other.is_dependent()
                })
        };
        let is_complete = |function: FnRef| {
            let Some((owner, parameters)) = self.template(function) else {
                return true;
            };
            let mut deduced = Vec::new();
            self.parameter_types(function)
                .for_each(|it| it.deduce(&it, &mut deduced));
            let is_settled = |(index, it): (usize, &TemplateParameter)| {
                let is_deduced = deduced
                    .iter()
                    .any(|it| it.0.owner == owner && it.0.index == index);
                !it.is_pack
                    && (index < call.explicit.len() || (it.default.is_some() && !is_deduced))
            };
            !call.explicit.is_empty() && parameters.iter().enumerate().all(is_settled)
        };
        let has_all =
            call.form == Form::Mention || call.arguments.len() == self[first].parameters.len() || {
                let has_default = |it: &FnRef| {
                    self[*it]
                        .parameters
                        .iter()
                        .any(|&id| self[it.with(id)].value.is_some())
                };
                !call.found.iter().any(has_default)
            };
        let has_namesake =
            language::is_c_function(call.name) || self.inputs.rules.names.contains_key(call.name);
        all.all(is_same)
            && call
                .found
                .iter()
                .copied()
                .any(|it| is_primary(&it) && is_complete(it))
            && has_all
            && !has_namesake
    }

    /// The branch of an `#if` that a function stands in.
    pub(super) fn branch_of(&self, function: FnRef) -> Option<Branch> {
        let place = self.site(function.file(), self[function].span.start);
        let syntax = &self.inputs.facts[place.file()].syntax;
        let index = Some(syntax.branch_of(place.token())).filter(|&it| it != 0)?;
        Some(Branch {
            chain: (place.file(), syntax.branches[index].first),
            index,
        })
    }

    /// Whether two functions may stand in branches of which only one is compiled.
    fn is_alternative(&self, one: FnRef, other: FnRef) -> bool {
        one.file() != other.file() || self.branch_of(one) != self.branch_of(other)
    }

    /// What the kernels of a launch or a mention may do.
    pub fn kernel_effects(&self, call: &Call<'a>) -> Effects {
        match call.callees.functions.is_empty() {
            true => Effects::UNKNOWN,
            false => call
                .callees
                .functions
                .iter()
                .map(|&it| self.effects(it))
                .collect(),
        }
    }

    /// The functions that are named without being called, be it as a template's argument.
    fn find_mentioned(&self) -> FxHashSet<FnRef> {
        let mut found = FxHashSet::default();
        for call in self.all_calls().map(|it| self.call(it)) {
            let given = call.explicit.iter().chain(call.receiver.arguments());
            let given = given.flat_map(|it| match &it.kind {
                Kind::Functions(all) => &all[..],
                _ => &[],
            });
            let named = call.found.iter().filter(|_| call.form == Form::Mention);
            found.extend(named.chain(given).flat_map(|&it| self.definitions(it)));
        }
        found
    }

    /// Whether a function cannot take one more parameter: its address is used, or an overload
    /// would take the calls.
    pub fn has_fixed_signature(&self, function: FnRef) -> bool {
        let (identity, count) = (self.identity(function), self[function].parameters.len());
        let namesakes = super::items::within(
            self.items.all(self.key_of(function)),
            self.index.related(function.file()),
        );
        let is_rival = |it: &Ref<super::items::Item>| match it.id {
            super::items::Item::Function(other) => {
                let last = self.parameter_types(it.with(other)).nth(count);
                self[it.with(other)].parameters.len() == count + 1
                    && last.is_some_and(|it| it.depth == 0 && it.class().is_none())
            }
            _ => false,
        };
        identity.name != super::items::CALL && namesakes.iter().any(is_rival)
            || (self[function].name.is_some()
                && self
                    .mentioned
                    .get_or_init(|| self.find_mentioned())
                    .contains(&function))
    }

    /// How code in the scope `user` writes what `name` means in `scope`, if it can.
    pub fn qualified(
        &self,
        scope: Ref<ScopeId>,
        name: &'a str,
        user: Ref<ScopeId>,
    ) -> Option<String> {
        let meaning = |at: Ref<ScopeId>| self.resolver(at.file(), at.id).name(plain(name));
        let (tree, visible) = (self.tree(user.file()), self.index.visible(user.file()));
        let is_local = |it: &Variable| {
            it.role != Role::Global
                && it
                    .name
                    .is_some_and(|at| self.words(user.file()).is(at.start, name))
                && tree.scopes_from(user.id).any(|scope| scope == it.scope)
        };
        let outer = self
            .tree(scope.file())
            .scopes_from(scope.id)
            .flat_map(|it| {
                let function = self.tree(scope.file())[it]
                    .function
                    .and_then(|it| self.home(scope.with(it)));
                std::iter::successors(function, |key| Some(self.items.parents.get(key)?.0))
                    .chain([self.scope_key(scope.with(it))])
            });
        let mut outer = outer.filter(|&key| {
            !super::items::within(self.items.all(member_key(key, name)), visible).is_empty()
        });
        match (meaning(scope), outer.next()) {
            (Meaning::Value(_), _) => None,
            (Meaning::Type(ty), _) if ty.is_dependent() => None,
            (own, _)
                if own == meaning(user)
                    && !tree.variables.iter().any(is_local)
                    && self.is_in_sight(&own, user.file()) =>
            {
                Some(name.to_owned())
            }
            (_, Some(GLOBAL)) => Some(format!("::{name}")),
            (_, key) => Some(format!("::{}::{name}", self.qualified_name(key?)?)),
        }
    }

    fn is_in_sight(&self, meaning: &Meaning, file: usize) -> bool {
        match meaning {
            Meaning::Variable(variable, _) => self
                .index
                .visible(file)
                .binary_search(&variable.file())
                .is_ok(),
            _ => true,
        }
    }
}
