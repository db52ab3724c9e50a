//! Removes what served nvcc alone: variables that are empty or unused now, and the conditionals and
//! checks around them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{self, Form, Span, Statement};
use super::unit::Unit;
use crate::build::options::remove_words;
use crate::build::sink::{Sink, edited, whole_lines};
use crate::build::tree::Script;

/// Variables that make or the compilers read by themselves, or that users add their options to.
static IMPLICIT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(\..*|CC|CXX|FC|LD|AR|RM|SHELL|VPATH|MAKE\w*|(C|CXX|CPP|F|LD|AR)FLAGS|LDLIBS|LOADLIBES|(CUPORT|NVCC_(PRE|AP)PEND)_\w+)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A test of whether the toolkit or a card is there.
static PROBE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i)cuda\w*(home|path|dir|root)|/cuda|nvidia-smi|(compute|gpu|cuda)_?(cap|arch)|\bSMS?\b";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A statement, before and after the migration.
struct Item<'a> {
    script: &'a Script,
    statement: Statement,
    new: String,
    /// The indices of the `if` and `else` lines that it depends on.
    tests: Vec<usize>,
    /// The variable that it sets, if nothing but these Makefiles can read that.
    sets: Option<&'a str>,
}

impl Item<'_> {
    fn old(&self) -> &str {
        &self.script.text[self.statement.span.clone()]
    }

    fn is_test(&self) -> bool {
        matches!(
            self.statement.form,
            Form::If(_) | Form::Else(_) | Form::EndIf
        )
    }
}

pub fn tidy(units: &[Unit], sink: &mut Sink) {
    let mut roots: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for unit in units {
        for script in &unit.scripts {
            roots
                .entry(script.index)
                .or_default()
                .insert(unit.root.index);
        }
    }
    let mut done = BTreeSet::new();
    for unit in units.iter().filter(|unit| done.insert(unit.root.index)) {
        let is_whole = unit.graphs.iter().any(|graph| !graph.steps.is_empty());
        if is_whole && !unit.reader.is_partial && !unit.reader.exported.contains("*") {
            let is_own = |script: &Script| roots[&script.index].len() == 1;
            let mut items = items(unit, sink, &is_own);
            let emptied = drop_empty(&mut items, sink);
            remove_unused(&items, &emptied, sink, &is_own);
        }
    }
}

fn items<'a>(unit: &'a Unit, sink: &Sink, is_own: &dyn Fn(&Script) -> bool) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for script in &unit.scripts {
        let edits = sink
            .get(&script.index)
            .map(|it| it.edits())
            .unwrap_or_default();
        let mut open: Vec<Vec<usize>> = Vec::new();
        for statement in syntax::parse(&script.text) {
            let mut tests = open.concat();
            match statement.form {
                Form::If(_) => open.push(vec![items.len()]),
                Form::Else(_) => open
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.push(items.len())),
                Form::EndIf => tests.extend(open.pop().unwrap_or_default()),
                _ => {}
            }
            let sets = match &statement.form {
                Form::Assign(it) if it.targets.is_none() && !it.block && is_own(script) => {
                    Some(&script.text[it.name.clone()])
                }
                _ => None,
            };
            items.push(Item {
                new: edited(&script.text, &statement.span, &edits),
                sets: sets.filter(|it| !unit.reader.exported.contains(*it) && !it.contains('$')),
                script,
                statement,
                tests,
            });
        }
    }
    items
}

fn value(assignment: &str) -> Option<&str> {
    let code = assignment.split('#').next()?;
    Some(
        code.split_once('=')?
            .1
            .trim_matches([' ', '\t', '\\', '\r', '\n']),
    )
}

/// Finds the assignments that set nothing now, and drops the references to variables of that kind.
fn drop_empty(items: &mut [Item], sink: &mut Sink) -> BTreeSet<usize> {
    let mut emptied = BTreeSet::new();
    loop {
        let is_empty = |item: &Item| value(&item.new) == Some("");
        let is_new = |(at, item): &(usize, &Item)| {
            is_empty(item) && value(item.old()) != Some("") && !emptied.contains(at)
        };
        let found = items
            .iter()
            .enumerate()
            .filter(|it| it.1.sets.is_some())
            .filter(is_new);
        let found = Vec::from_iter(found.filter_map(|(at, item)| Some((at, item.sets?))));
        let known = emptied.len();
        for (at, name) in found {
            let is_named = |item: &&Item| match &item.statement.form {
                Form::Assign(it) => &item.script.text[it.name.clone()] == name,
                _ => false,
            };
            let is_dead = items
                .iter()
                .filter(is_named)
                .all(|it| is_empty(it) && it.sets.is_some());
            let appends =
                matches!(&items[at].statement.form, Form::Assign(it) if it.operator == b'+');
            // Users put their own options in a variable such as NVCCFLAGS.
            let is_hook = IMPLICIT.is_match(name)
                || (name.ends_with("FLAGS")
                    && !["ARCH", "GEN", "SM"].iter().any(|it| name.contains(it)));
            if is_dead {
                emptied.extend((0..items.len()).filter(|&it| items[it].sets == Some(name)));
            } else if appends {
                emptied.insert(at);
            }
            if is_dead && !is_hook {
                items
                    .iter_mut()
                    .for_each(|item| drop_references(item, name, sink));
            }
        }
        if emptied.len() == known {
            return emptied;
        }
    }
}

fn drop_references(item: &mut Item, name: &str, sink: &mut Sink) {
    let span = match &item.statement.form {
        Form::Assign(assignment) => assignment.value.clone(),
        Form::Recipe(span) => span.clone(),
        _ => return,
    };
    let text = &item.script.text;
    if !item.old().contains(name) {
        return;
    }
    let words = syntax::words(text, span);
    let is_reference = |word: &Span| {
        [format!("$({name})"), format!("${{{name}}}")].contains(&text[word.clone()].to_owned())
    };
    let removed = Vec::from_iter((0..words.len()).filter(|&at| is_reference(&words[at])));
    let notes = sink.entry(item.script.index).or_default();
    remove_words(text, &words, &removed, notes);
    item.new = edited(text, &item.statement.span, &notes.edits());
}

/// The statements that the build depends on, going by `text`.
fn used<'a>(
    items: &'a [Item],
    gone: &BTreeSet<usize>,
    text: &dyn Fn(&'a Item) -> &'a str,
    keeps_checks: bool,
) -> BTreeSet<usize> {
    let mut setters: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let mut pending = Vec::new();
    for (at, item) in items
        .iter()
        .enumerate()
        .filter(|(at, _)| !gone.contains(at))
    {
        let is_report = ["$(info ", "$(warning ", "$(error "]
            .iter()
            .any(|it| item.old().trim_start().starts_with(it));
        let probes = item
            .tests
            .last()
            .is_some_and(|&test| PROBE.is_match(items[test].old()));
        let is_idle = matches!(item.statement.form, Form::Other(_)) && item.new.contains("+=))");
        match item.sets.filter(|name| !IMPLICIT.is_match(name)) {
            Some(name) => setters.entry(name).or_default().push(at),
            None if item.is_test() || (!keeps_checks && (is_idle || is_report && probes)) => {}
            None => pending.push(at),
        }
    }
    let mut used = BTreeSet::new();
    while let Some(at) = pending.pop() {
        if used.insert(at) {
            let code = text(&items[at]).split(" #").next().unwrap_or_default();
            let names = code.split(|c: char| !c.is_alphanumeric() && c != '_');
            pending.extend(names.filter_map(|name| setters.remove(name)).flatten());
            pending.extend(&items[at].tests);
        }
    }
    used
}

fn remove_unused(
    items: &[Item],
    emptied: &BTreeSet<usize>,
    sink: &mut Sink,
    is_own: &dyn Fn(&Script) -> bool,
) {
    let before = used(items, &BTreeSet::new(), &|item| item.old(), true);
    let after = used(items, emptied, &|item| &item.new, false);
    let mut gone: BTreeSet<usize> = (&before - &after)
        .into_iter()
        .chain(emptied.clone())
        .collect();
    // A conditional goes as a whole, once nothing is left in it.
    gone.retain(|&at| !items[at].is_test() && is_own(items[at].script));
    for (end, item) in items.iter().enumerate() {
        let is_if = |at: &&usize| matches!(items[**at].statement.form, Form::If(_));
        let start = item.tests.iter().rfind(is_if).copied();
        if let (Form::EndIf, Some(start)) = (&item.statement.form, start) {
            let is_else = |at: usize| matches!(items[at].statement.form, Form::Else(_));
            let mut inside = (start + 1..end).filter(|&at| !is_else(at)).peekable();
            if inside.peek().is_some() && inside.all(|at| gone.contains(&at)) {
                gone.extend(start..=end);
            }
        }
    }
    let gone = Vec::from_iter(gone);
    let lines = |at: usize| whole_lines(&items[at].script.text, &items[at].statement.span);
    // The comments in a conditional go with it.
    let is_within = |at: usize| {
        items[at]
            .tests
            .last()
            .is_some_and(|it| gone.binary_search(it).is_ok())
    };
    let touches = |a: &usize, b: &usize| {
        a + 1 == *b
            && items[*a].script.index == items[*b].script.index
            && (is_within(*b)
                || items[*a].script.text[lines(*a).end.min(lines(*b).start)..lines(*b).start]
                    .trim()
                    .is_empty())
    };
    for run in gone.chunk_by(touches) {
        let script = items[run[0]].script;
        let mut range = lines(run[0]).start..lines(run[run.len() - 1]).end;
        // Of the blank lines on both sides, one is enough.
        let (above, below) = (&script.text[..range.start], &script.text[range.end..]);
        if above.is_empty() || above.ends_with("\n\n") || above.ends_with("\n\r\n") {
            range.end += ["\n", "\r\n"]
                .iter()
                .find(|it| below.starts_with(**it))
                .map_or(0, |it| it.len());
        }
        let notes = sink.entry(script.index).or_default();
        notes
            .diagnostics
            .retain(|found| !range.contains(&found.range.start));
        notes.replace(range, "");
    }
}
