//! Picks the definition that a use of a macro means.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::sema::language::is_builtin;
use crate::sema::{Found, View};
use crate::syntax::Syntax;

pub struct Chooser<'v, 'a> {
    view: &'v View<'a>,
    known: FxHashMap<&'a str, Rc<[Found<'a>]>>,
    /// Of several definitions that may hold, take the one with least in it.
    pub takes_least: bool,
    /// One that pastes or quotes had a rival.
    pub had_choice: bool,
}

fn is_undefined(syntax: &Syntax, name: &str, bytes: std::ops::Range<usize>) -> bool {
    let undefines = |&at: &usize| syntax.is(at, name) && bytes.contains(&syntax.start(at));
    syntax.undefs.iter().any(undefines)
}

impl<'v, 'a> Chooser<'v, 'a> {
    pub fn new(view: &'v View<'a>) -> Self {
        Chooser {
            view,
            known: FxHashMap::default(),
            takes_least: false,
            had_choice: false,
        }
    }

    /// The definitions that may reach this file.
    fn all(view: &View<'a>, name: &str) -> Rc<[Found<'a>]> {
        let is_cuda = view.inputs.rules.active(name).is_some();
        let reaches = |found: &Found| {
            let (syntax, truth) = (found.syntax, view.truth_of(found));
            let start = syntax.start(found.token);
            let includes_later = || {
                let mut includes = syntax.includes.iter();
                includes.any(|it| syntax.start(it.token) > start)
            };
            let is_source = view.units().any(|unit| unit.file == found.file);
            // A stand-in for one of CUDA's names is meant for other compilers, as a rule.
            !(is_builtin(name) || (is_cuda && !truth.certain))
                && (found.file == view.file
                    || (truth.live
                        && !is_undefined(syntax, name, start..usize::MAX)
                        && (!is_source || includes_later())))
        };
        view.all_macros(name).filter(reaches).collect()
    }

    /// `site` is the token of this file at which the name is met.
    pub fn definition(&mut self, name: &'a str, site: usize) -> Option<Found<'a>> {
        let view = self.view;
        if !view.index.has_macro(name) {
            return None;
        }
        let all = self
            .known
            .entry(name)
            .or_insert_with(|| Self::all(view, name));
        let (syntax, here) = (view.syntax, view.syntax.start(site));
        let is_here = |found: &Found| found.file == view.file;
        let is_sure = |found: &Found| is_here(found) && syntax.branch_covers(found.token, site);
        let holds = |found: &&Found| {
            let since = if is_here(found) {
                syntax.start(found.token)
            } else {
                0
            };
            since <= here
                && (view.truth_of(found).live || is_sure(found))
                && !is_undefined(syntax, name, since..here)
        };
        let last_sure = all.iter().filter(holds).rfind(|it| is_sure(it));
        let is_rival =
            |found: &&Found| last_sure.is_none_or(|it| is_here(found) && found.token >= it.token);
        let rivals = || all.iter().filter(holds).filter(is_rival);
        if rivals().nth(1).is_none() {
            return rivals().next().copied();
        }
        let weight = |found: &&Found| {
            let names = found.body().filter(|&at| found.syntax.is_name(at)).count();
            (view.truth_of(found).on_device, names)
        };
        self.had_choice |= rivals().any(|it| it.syntax.mentions(it.body(), &["#", "##", "<<"]));
        match self.takes_least {
            true => rivals().min_by_key(weight).copied(),
            false => rivals().max_by_key(weight).copied(),
        }
    }
}
