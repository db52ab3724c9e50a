//! Threads that do not come to a barrier. CUDA does not wait for those that have left; in SYCL all
//! must arrive. So they become inactive instead: they do no work, and follow the others' control
//! flow by a vote.

mod branch;
mod callee;
mod control;
mod guard;
mod label;
mod repetition;
mod wait;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::editor::Editor;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{Effects, Exits, FnRef, Model, Place, Ref};
use crate::syntax::ast::*;

/// A construct that inactive threads cannot be brought through.
#[derive(Clone, Copy, Debug)]
struct Obstacle {
    file: usize,
    at: At,
    /// What it is, as the subject of a sentence.
    what: &'static str,
}

type Planning<T = ()> = Result<T, Obstacle>;

/// The functions that inactive threads call, each with the parameters whose values they lack.
type Carried = BTreeMap<FnRef, BTreeSet<usize>>;

/// A `bool` in the output that is true for the threads that still have work in some statement.
#[derive(Clone)]
struct Flag {
    name: String,
    /// The `if`, loop, loop's body or label after which the others go on. None for the function.
    until: Option<StmtId>,
}

struct Planner<'p, 'm, 'a> {
    model: &'m Model<'a>,
    function: FnRef,
    file: usize,
    words: &'m Words<'a>,
    tree: &'m Tree,
    exits: &'p Exits<'m, 'a>,
    editor: Editor<'m, 'a>,
    /// The flags in force, from the outermost. Each implies those before it.
    flags: Vec<Flag>,
    /// The name of the function's own flag, and whether anything has used it.
    own_flag: (String, bool),
    /// The loops whose jumps only clear flags.
    converted: Vec<StmtId>,
    /// The variables that inactive threads do not keep up to date.
    stale: FxHashSet<VariableId>,
    names: Vec<String>,
    /// The variable that holds what a thread returned early.
    result: Option<String>,
    calls: Carried,
    /// Every thread must come to every vote. Otherwise GPUs may do as CUDA does.
    needs_all: bool,
}

struct Plan<'m, 'a> {
    editor: Editor<'m, 'a>,
    calls: Carried,
}

pub fn rewrite<'m, 'a>(editor: &mut Editor<'m, 'a>) -> Vec<Finding> {
    let model = editor.model;
    let roots = model.each_file(|file| {
        let may_wait = |it: &FnRef| {
            model
                .effects(*it)
                .intersects(Effects::BARRIER | Effects::UNKNOWN)
        };
        let parting = |it: FnRef| Some((it, *Exits::of(model, it).partings.first()?));
        Vec::from_iter(
            model
                .functions_in(file)
                .filter(may_wait)
                .filter_map(parting),
        )
    });
    let roots: Vec<(FnRef, At)> = roots.into_iter().flatten().collect();
    let mut refused = BTreeSet::new();
    loop {
        let mut edits = Editor::new(model);
        edits.refused = &refused;
        let findings = plan_all(&roots, &mut edits);
        let mut disputed = edits.disputed();
        if disputed.is_subset(&refused) {
            editor.append(edits);
            return findings;
        }
        refused.append(&mut disputed);
    }
}

/// Plans each function whose threads part, with those that it calls, or else reports it.
fn plan_all(roots: &[(FnRef, At)], editor: &mut Editor) -> Vec<Finding> {
    let (mut carried, mut findings, mut planned) = (Carried::new(), Vec::new(), BTreeMap::new());
    for &(root, parting) in roots {
        if carried.contains_key(&root) {
            continue;
        }
        let (mut more, mut plans) = (Carried::new(), BTreeMap::new());
        let mut pending = vec![root];
        let outcome: Planning = loop {
            let Some(function) = pending.pop() else {
                break Ok(());
            };
            let plan = match make_plan(editor, function, more.get(&function)) {
                Ok(plan) => plan,
                Err(obstacle) => break Err(obstacle),
            };
            for (callee, stale) in plan.calls {
                let known = more.get(&callee).or(carried.get(&callee));
                if !known.is_some_and(|known| known.is_superset(&stale)) {
                    let all = known.into_iter().flatten().copied().chain(stale).collect();
                    more.insert(callee, all);
                    pending.push(callee);
                }
            }
            plans.insert(function, plan.editor);
        };
        match outcome {
            Ok(()) => {
                carried.append(&mut more);
                planned.append(&mut plans);
            }
            Err(obstacle) => findings.push(report(
                editor.model,
                Ref::new(root.file(), parting),
                obstacle,
            )),
        }
    }
    planned.into_values().for_each(|edits| editor.append(edits));
    findings
}

fn make_plan<'m, 'a>(
    like: &Editor<'m, 'a>,
    function: FnRef,
    stale: Option<&BTreeSet<usize>>,
) -> Planning<Plan<'m, 'a>> {
    let (model, file) = (like.model, function.file());
    let exits = Exits::of(model, function);
    let parameters = stale
        .into_iter()
        .flatten()
        .filter_map(|&at| model[function].parameters.get(at).copied());
    let (mut known, mut needs_all) = (parameters.collect::<FxHashSet<_>>(), stale.is_some());
    // A loop's condition may read what its body makes stale.
    loop {
        let mut editor = Editor::new(model);
        editor.refused = like.refused;
        let mut planner = Planner {
            model,
            function,
            file,
            words: model.words(file),
            tree: model.tree(file),
            exits: &exits,
            editor,
            flags: Vec::new(),
            own_flag: (String::new(), false),
            converted: Vec::new(),
            stale: known.clone(),
            names: Vec::new(),
            result: None,
            calls: Carried::new(),
            needs_all,
        };
        planner.own_flag.0 = planner.new_name(&["active", "is_active"]);
        planner.function_body(stale.is_some())?;
        if planner.stale.len() == known.len() && planner.needs_all == needs_all {
            return Ok(Plan {
                editor: planner.editor,
                calls: planner.calls,
            });
        }
        (known, needs_all) = (planner.stale, planner.needs_all);
    }
}

fn report(model: &Model, parting: Ref<At>, obstacle: Obstacle) -> Finding {
    let place = model.site(obstacle.file, obstacle.at);
    let syntax = &model.inputs.facts[place.file()].syntax;
    let line = 1 + syntax.text[..syntax.start(place.token())]
        .matches('\n')
        .count();
    let file = match obstacle.file == parting.file() {
        true => String::new(),
        false => format!(
            " of `{}`",
            model.inputs.project.files[obstacle.file].path.display()
        ),
    };
    Finding {
        place: model.site(parting.file(), parting.id),
        code: Code::ExitBeforeBarrier,
        message: "only some threads go on to a barrier from here, which gives wrong results on CPUs and Intel GPUs".to_owned(),
        help: format!(
            "Bring every thread to every barrier, and guard its work with a flag. {} on line {line}{file} keeps cuport from doing so.",
            obstacle.what
        ),
    }
}

impl Planner<'_, '_, '_> {
    fn obstacle<T>(&self, at: At, what: &'static str) -> Planning<T> {
        Err(Obstacle {
            file: self.file,
            at,
            what,
        })
    }

    /// An edit fails where its text would have to start in a macro and end outside it, or where the
    /// macro has other uses.
    fn edited(&self, edit: Option<()>, at: At) -> Planning {
        edit.map_or_else(|| self.obstacle(at, "A macro or an `#if`"), Ok)
    }

    fn wrap(&mut self, span: Span, opening: &str, closing: &str) -> Planning {
        if opening.contains("cuport::") {
            self.editor.need(self.file, span.start, "cuport/active.hpp");
        }
        let edit = self.editor.wrap(self.file, span, opening, closing);
        self.edited(edit, span.start)
    }

    fn replace(&mut self, at: At, text: &str) -> Planning {
        let edit = self.editor.replace(self.file, Span::new(at, at + 1), text);
        self.edited(edit, at)
    }

    fn line_before(&mut self, statement: Span, text: &str) -> Planning {
        let edit = self
            .editor
            .before_statement(self.file, statement, text, true);
        self.edited(edit, statement.start)
    }

    /// The first of some names, or one with a number, that neither the function nor a macro uses.
    fn new_name(&mut self, wanted: &[&str]) -> String {
        let span = self.model[self.function].span;
        let syntax = self.editor.syntax(self.file);
        let site = |at: At| self.model.site(self.file, at).token();
        let is_free = |name: &String| {
            !self.names.contains(name)
                && !self.model.index.has_macro(name)
                && !span.range().any(|at| self.words.is(at, name))
                && !syntax.mentions(site(span.start)..site(span.last()), &[name])
        };
        let numbered = (2..).map(|number: usize| format!("{}{number}", wanted[0]));
        let name = wanted
            .iter()
            .map(|it| it.to_string())
            .chain(numbered)
            .find(is_free)
            .unwrap_or_default();
        self.names.push(name.clone());
        name
    }

    /// The innermost flag, if some threads may be inactive here.
    fn flag(&self) -> Option<String> {
        self.flags.last().map(|flag| flag.name.clone())
    }

    fn is_compiled(&self, statement: StmtId) -> bool {
        self.words.on_device(self.tree[statement].span.start)
    }

    fn waits(&self, statement: StmtId) -> bool {
        self.exits.waits_in(self.tree[statement].span)
    }

    fn site(&self, at: At) -> Place {
        self.model.site(self.file, at)
    }
}
