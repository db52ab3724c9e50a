//! What the model has found, by written token. A token in a macro's body has the facts of all uses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bitflags::bitflags;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::preprocess::{Paste, Spot, Survey};
use super::{Meaning, Model, Place, Ref, Usage};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Seen: u8 {
        /// The model has read it: some pass compiles it.
        const COMPILED = 1;
        const ON_DEVICE = 1 << 1;
        /// It names a local variable, a parameter or a member.
        const LOCAL = 1 << 2;
        /// It names something else.
        const OUTER = 1 << 3;
        /// It declares a function or a variable, or names something of the project in an expression.
        const OWN = 1 << 4;
    }
}

/// A branch of fewer bytes than this may choose a type. A longer one holds its uses too.
const SETTING: usize = 2000;

/// The nodes that a written token is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// It opens this launch's configuration.
    Launch(Ref<ExprId>),
    /// It names the function of this call, which is from outside the project.
    Callee(Ref<ExprId>),
    /// It is the keyword of this `asm` statement.
    Assembly(Ref<ExprId>),
    /// It names this variable, which lives on the device.
    Use(Ref<VariableId>),
    /// It declares that.
    Declaration(Ref<VariableId>),
}

#[derive(Debug, Default)]
pub struct Written {
    seen: Vec<Seen>,
    nodes: FxHashMap<usize, SmallVec<[Node; 1]>>,
    usage: FxHashMap<usize, Usage>,
    pastes: BTreeMap<usize, BTreeSet<Paste>>,
}

/// Some written tokens of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tokens {
    pub file: usize,
    pub range: Range<usize>,
}

/// What one file's words say of tokens, which may be in other files.
#[derive(Default)]
struct Findings {
    own: Vec<Seen>,
    elsewhere: FxHashMap<Place, Seen>,
    nodes: Vec<(Place, Node)>,
}

pub(super) fn find(model: &Model, surveys: Vec<Survey>) -> Vec<Written> {
    let mut findings = model.each_file(|file| model.findings(file));
    let start = |it: &mut Findings| Written {
        seen: std::mem::take(&mut it.own),
        ..Written::default()
    };
    let mut all: Vec<Written> = findings.iter_mut().map(start).collect();
    for (findings, survey) in findings.into_iter().zip(surveys) {
        for (place, seen) in findings.elsewhere {
            all[place.file()].seen[place.token()] |= seen;
        }
        for (place, node) in findings.nodes {
            all[place.file()]
                .nodes
                .entry(place.token())
                .or_default()
                .push(node);
        }
        for (place, usage) in survey.usage {
            *all[place.file()].usage.entry(place.token()).or_default() |= usage;
        }
        for (place, paste) in survey.pastes {
            all[place.file()]
                .pastes
                .entry(place.token())
                .or_default()
                .insert(paste);
        }
    }
    all
}

impl Model<'_> {
    fn findings(&self, file: usize) -> Findings {
        let (words, tree) = (self.words(file), self.tree(file));
        let mut facts = vec![Seen::COMPILED; words.count() as usize];
        let mut nodes = Vec::new();
        for function in self
            .functions_in(file)
            .filter(|&it| self.runs_on_device(it))
        {
            for at in self[function]
                .span
                .range()
                .filter(|&at| words.on_device(at))
            {
                facts[at as usize] |= Seen::ON_DEVICE;
            }
        }
        for function in &tree.functions {
            // With nothing before its name, it may be a call in text that parses badly.
            if let Some(name) = function.name.filter(|it| it.last() > function.span.start) {
                facts[name.last() as usize] |= Seen::OWN;
            }
        }
        for variable in &tree.variables {
            if let Some(name) = variable.name {
                let is_inner = matches!(variable.role, Role::Local | Role::Parameter);
                facts[name.last() as usize] |= Seen::OWN;
                facts[name.last() as usize].set(Seen::LOCAL, is_inner);
            }
        }
        let is_stored = |id: &Ref<VariableId>| {
            self[*id].qualifiers.any(Qualifiers::STORAGE)
                || matches!(
                    self.declared_type(*id).library(),
                    Some("texture" | "surface")
                )
        };
        for expr in self.expressions_in(file) {
            let Expr { span, kind, scope } = &self[expr];
            match *kind {
                ExprKind::Launch { opening, .. } => {
                    nodes.extend(
                        self.before(file, opening)
                            .map(|it| (it.place, Node::Launch(expr))),
                    );
                }
                ExprKind::Asm { .. } => {
                    nodes.push((self.spelled(file, span.start), Node::Assembly(expr)));
                }
                ExprKind::Call(callee, _)
                    if self.call_of(expr).is_some_and(|it| it.callees.is_outside) =>
                {
                    nodes.push((
                        self.spelled(file, tree[callee].span.start),
                        Node::Callee(expr),
                    ));
                }
                ExprKind::Local(_) | ExprKind::Name => {
                    let variable = self.variable_of(expr);
                    // A condition that declares its variable spans the type as well.
                    let declared = variable
                        .filter(|it| it.file() == file)
                        .and_then(|it| self[it].name);
                    let is_here = |name: &Span| (span.start..span.end).contains(&name.start);
                    let name = declared.filter(is_here).unwrap_or(*span);
                    let at = words.last_segment(name).map_or(name.start, |it| it.at);
                    facts[at as usize].set(Seen::OWN, variable.is_some());
                    let is_local = match variable {
                        Some(id) => self[id].role != Role::Global,
                        None if at > span.start => false,
                        None => {
                            let meaning = self.resolver(file, *scope).path(*span);
                            let is_parameter =
                                matches!(&meaning, Meaning::Type(ty) if ty.is_dependent());
                            facts[at as usize].set(Seen::OWN, meaning != Meaning::Unknown);
                            is_parameter
                                || matches!(
                                    meaning,
                                    Meaning::Value(_) | Meaning::Functions(_, Some(_))
                                )
                        }
                    };
                    facts[at as usize] |= if is_local { Seen::LOCAL } else { Seen::OUTER };
                    nodes.extend(
                        variable
                            .filter(is_stored)
                            .map(|it| (self.spelled(file, at), Node::Use(it))),
                    );
                }
                _ => {}
            }
        }
        for id in (0..tree.variables.len())
            .map(|index| Ref::new(file, VariableId::new(index)))
            .filter(is_stored)
        {
            let spots = self[id]
                .name
                .into_iter()
                .flat_map(|name| self.before(file, name.last()));
            nodes.extend(spots.map(|it| (it.place, Node::Declaration(id))));
        }
        let mut findings = Findings {
            own: vec![Seen::empty(); self.inputs.facts[file].syntax.token_count()],
            nodes,
            ..Findings::default()
        };
        for (at, seen) in (0..).zip(facts) {
            let spelled = self.spelled(file, at);
            for Spot { place, .. } in self.before(file, at) {
                let seen = if place == spelled {
                    seen
                } else {
                    seen - Seen::LOCAL - Seen::OUTER - Seen::OWN
                };
                match place.file() == file {
                    true => findings.own[place.token()] |= seen,
                    false => *findings.elsewhere.entry(place).or_default() |= seen,
                }
            }
        }
        findings
    }

    pub fn seen(&self, place: Place) -> Seen {
        self.written[place.file()]
            .seen
            .get(place.token())
            .copied()
            .unwrap_or_default()
    }

    pub fn nodes_at(&self, place: Place) -> &[Node] {
        self.written[place.file()]
            .nodes
            .get(&place.token())
            .map_or(&[], |all| all)
    }

    /// What macros do with a token. Nothing, if it is in no macro's argument or body that is used.
    pub fn usage(&self, place: Place) -> Usage {
        self.written[place.file()]
            .usage
            .get(&place.token())
            .copied()
            .unwrap_or_default()
    }

    /// What the run of `##` that starts at a token makes.
    pub fn pastes(&self, place: Place) -> impl Iterator<Item = &Paste> {
        self.written[place.file()]
            .pastes
            .get(&place.token())
            .into_iter()
            .flatten()
    }

    /// Where the text of a word is written.
    pub fn spelled(&self, file: usize, at: At) -> Place {
        let word = self.words(file).get(at);
        word.map_or(Place::new(file, 0), |word| {
            self.files[file].origins.spelled(word)
        })
    }

    /// Whether a word stems from a macro or a declaration that other settings may make otherwise.
    pub fn is_conditional(&self, file: usize, at: At) -> bool {
        let Some(word) = self.words(file).get(at) else {
            return false;
        };
        let has_rivals = |Spot { place, .. }: Spot| {
            let syntax = &self.inputs.facts[place.file()].syntax;
            let index = syntax.branch_of(place.token());
            let is_small = syntax.branches[index].bytes.len() < SETTING;
            index != 0
                && !syntax.branches[index].is_guard
                && (is_small || !syntax.code.contains(&place.token()))
        };
        let spelled = self.spelled(file, at);
        let is_given = word.origin != 0
            && !self.inputs.facts[spelled.file()]
                .syntax
                .is(spelled.token(), word.text);
        is_given || self.before(file, at).any(has_rivals)
    }

    /// The token of the file itself that a word stems from, for a message.
    pub fn site(&self, file: usize, at: At) -> Place {
        Place::new(
            file,
            self.words(file)
                .get(at)
                .map_or(0, |word| word.site as usize),
        )
    }

    /// The tokens before which new text lands just before a word, outermost first.
    pub fn before(&self, file: usize, at: At) -> impl Iterator<Item = Spot> + '_ {
        (self.words(file).get(at).into_iter())
            .flat_map(move |word| self.files[file].origins.before(word))
    }

    /// The tokens after which new text lands just after a word, outermost first.
    pub fn after(&self, file: usize, at: At) -> impl Iterator<Item = Spot> + '_ {
        (self.words(file).get(at).into_iter())
            .flat_map(move |word| self.files[file].origins.after(word))
    }

    /// The tokens that come to exactly some words, if there are any: in the file, or else in a macro.
    pub fn tokens(&self, file: usize, span: Span) -> Option<Tokens> {
        // An argument is the better place, unless its macro has other plans for it.
        let is_busy = Usage::PASTED
            | Usage::LAUNCHED
            | if span.end == span.start + 1 {
                Usage::QUOTED
            } else {
                Usage::empty()
            };
        let is_free = |it: &Spot| !self.usage(it.place).intersects(is_busy);
        let in_code = self
            .before(file, span.start)
            .filter(|it| it.expansion == 0 && is_free(it));
        let in_macros = self.before(file, span.start).filter(|it| it.expansion != 0);
        let plain = self.before(file, span.start).filter(|it| it.expansion == 0);
        in_code.chain(in_macros).chain(plain).find_map(|first| {
            let is_partner =
                |last: &Spot| last.expansion == first.expansion && last.place >= first.place;
            self.after(file, span.last())
                .filter(is_partner)
                .find_map(|last| self.between(file, span, first.place, last.place))
        })
    }

    fn between(&self, file: usize, span: Span, first: Place, last: Place) -> Option<Tokens> {
        {
            let range = first.token()..last.token() + 1;
            let syntax = &self.inputs.facts[last.file()].syntax;
            // The ends may lie in different arguments of a macro, or only one of them in any.
            let words = self.words(file);
            let commas = words
                .outermost(span)
                .filter(|&at| words.is(at, ","))
                .count();
            let written = || syntax.outermost(range.clone());
            let is_balanced = written().all(|at| {
                syntax.skip(at) <= range.end && !matches!(syntax.word(at), ")" | "]" | "}")
            });
            let is_plain = |at: At| words.get(at).is_some_and(|word| word.origin == 0);
            let is_whole = (range.len() == 1
                && !(syntax.is(range.end, "(") && self.spelled(file, span.start) != first))
                || (is_plain(span.start) && is_plain(span.last()))
                || (range.len() > 1
                    && is_balanced
                    && written().filter(|&at| syntax.is(at, ",")).count() <= commas);
            is_whole.then_some(Tokens {
                file: last.file(),
                range,
            })
        }
    }

    /// How many words, in the whole project, a token stands just before or just after.
    pub fn copies(&self, place: Place) -> usize {
        let syntax = &self.inputs.facts[place.file()].syntax;
        let own = [place.file()];
        let files: &[usize] = if syntax.code.contains(&place.token()) {
            &own
        } else {
            self.index.related(place.file())
        };
        let count = |&file: &usize| {
            let words = || {
                (0..self.words(file).count())
                    .filter(move |&at| self.words(file).get(at).is_some_and(|it| it.origin != 0))
            };
            let starts = words()
                .filter(|&at| self.before(file, at).any(|it| it.place == place))
                .count();
            starts.max(
                words()
                    .filter(|&at| self.after(file, at).any(|it| it.place == place))
                    .count(),
            )
        };
        files.iter().map(count).sum::<usize>().max(1)
    }
}
