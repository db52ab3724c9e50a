//! Keeps rules and wildcards on the files that they meant, once `.cu` and `.cpp` are one extension.

use std::collections::{BTreeMap, BTreeSet};

use super::expand::{Among, Selection, stem};
use super::graph::{Instance, first_goal};
use super::reader::{Place, Rule};
use super::syntax::{self, Form};
use super::unit::Unit;
use crate::build::driver::wrapped;
use crate::build::plan::Plan;
use crate::build::sink::{Sink, line_end};
use crate::build::text::make_list;
use crate::build::tree::{self, Tree};

pub fn migrate(plan: &Plan, unit: &mut Unit, sink: &mut Sink) {
    if plan.before.keeps_names {
        return;
    }
    let instances: Vec<&Instance> = unit
        .graphs
        .iter()
        .flat_map(|graph| &graph.instances)
        .collect();
    let all_rules = unit
        .reader
        .rules
        .iter()
        .chain(instances.iter().map(|instance| &instance.rule));
    let for_cuda = all_rules.filter(|rule| {
        rule.is_implicit() && rule.prerequisites.first().is_some_and(|p| tree::is_cuda(p))
    });
    let by_place: BTreeMap<_, &Rule> = for_cuda
        .filter_map(|rule| Some((key(rule)?, rule)))
        .collect();
    for rule in by_place
        .into_values()
        .filter(|rule| rule.targets.len() == 1 && !rule.recipe.is_empty())
    {
        narrow_rule(plan, unit, rule, &instances, sink);
    }
    narrow_calls(plan, unit, sink);
    narrow_globs(plan, unit, sink);
}

fn key(rule: &Rule) -> Option<(usize, usize)> {
    rule.place
        .as_ref()
        .map(|place| (place.script.index, place.span.start))
}

/// Makes a `%.cu` rule a static pattern rule for its own objects, if it would meet `.cpp` files.
fn narrow_rule(plan: &Plan, unit: &Unit, rule: &Rule, instances: &[&Instance], sink: &mut Sink) {
    let Some(Place { script, span }) = &rule.place else {
        return;
    };
    let (target, source) = (
        plan.new_pattern(&rule.targets[0]),
        plan.new_pattern(&rule.prerequisites[0]),
    );
    let (own, others): (Vec<&Instance>, Vec<&Instance>) =
        instances.iter().partition(|i| key(&i.rule) == key(rule));
    let notes = sink.entry(script.index).or_default();
    let spelled = &script.text[span.clone()];
    let head = span.start..span.end + script.text[span.end..].find(':').map_or(0, |at| at + 1);

    // Where `x.cpp` was taken the source is `x.cu.cpp`, and an object's name may or may not follow.
    let is_taken = |instance: &Instance| plan.new_path(&instance.source).contains(".cu.");
    let is_spelled = |i: &Instance| {
        !i.target.contains(".cu")
            && unit
                .scripts
                .iter()
                .any(|s| s.text.contains(tree::file_name(&i.target)))
    };
    if !own.is_empty()
        && own
            .iter()
            .all(|instance| is_taken(instance) && is_spelled(instance))
    {
        let suffix = format!("%.cu.{}", plan.toolchain.extension());
        match script.text[head.end..]
            .find("%.cu")
            .filter(|_| spelled.contains('%'))
        {
            Some(at) => notes.replace(head.end + at..head.end + at + 4, suffix),
            None => notes.replace(head, format!("{target}: {suffix}")),
        }
        // The lists that are made from the sources' names must give those objects too.
        for script in unit
            .scripts
            .iter()
            .filter(|_| others.iter().all(|it| !plan.is_cuda(&it.source)))
        {
            let starts = [".cu=", ".cu,"]
                .into_iter()
                .flat_map(|it| script.text.match_indices(it));
            for (at, _) in starts.filter(|(at, _)| script.text[..*at].ends_with([':', '%'])) {
                let new = format!(".cu.{}", plan.toolchain.extension());
                sink.entry(script.index)
                    .or_default()
                    .replace(at..at + 3, new);
            }
        }
        return;
    }

    let rivals =
        unit.reader.rules.iter().filter(|other| {
            other.is_implicit() && !other.recipe.is_empty() && key(other) != key(rule)
        });
    let mut rivals = rivals.filter(|other| other.prerequisites.first() == Some(&source));
    let dir = &unit.reader.dir;
    let is_captured = |other: &&Instance| {
        let file = stem(&target, &other.target).map(|stem| source.replacen('%', stem, 1));
        !plan.is_cuda(&other.source)
            && file.is_some_and(|file| {
                other.source.ends_with(&file) || plan.before.resolve(dir, &file) == other.source
            })
    };
    if !rivals.any(|other| other.targets.contains(&target)) && !others.iter().any(is_captured) {
        return;
    }
    let new_stem = |i: &&Instance| {
        if is_taken(i) {
            format!("{}.cu", i.stem)
        } else {
            i.stem.clone()
        }
    };
    let mut stems: BTreeSet<String> = own.iter().map(new_stem).collect();
    if stems.is_empty() {
        let files = plan
            .before
            .glob(dir, &rule.prerequisites[0].replace('%', "*"));
        stems.extend(
            files
                .iter()
                .filter_map(|file| Some(stem(&source, &plan.new_spelling(dir, file))?.to_owned())),
        );
    }
    if stems.is_empty() {
        // The rule has no files, and does no harm while it keeps its extension.
        let end = script.text[head.end..]
            .find(".cu")
            .filter(|_| spelled.contains('%'));
        let whole = head.start..head.end + end.map_or(0, |at| at + 3);
        notes.replace(whole.clone(), &script.text[whole]);
        return;
    }
    let pattern = if spelled.contains('%') {
        plan.new_pattern(spelled)
    } else {
        target.clone()
    };
    let objects = (stems.iter()).map(|it| pattern.replacen('%', &make_list([it.clone()], ""), 1));
    let objects = wrapped(objects, " ", &format!(" \\{}  ", line_end(&script.text)));
    if spelled.contains('%') {
        notes.insert(span.start, format!("{objects}: "));
    } else {
        notes.replace(head, format!("{objects}: {target}: {source}"));
    }
    keep_default_goal(unit, rule, sink);
}

/// A static pattern rule before the first target would become what plain `make` builds.
fn keep_default_goal(unit: &Unit, narrowed: &Rule, sink: &mut Sink) {
    let rules = &unit.reader.rules;
    let position = rules
        .iter()
        .position(|rule| key(rule) == key(narrowed))
        .unwrap_or(rules.len());
    if first_goal(&rules[..position]).is_some()
        || unit.reader.variables.contains_key(".DEFAULT_GOAL")
    {
        return;
    }
    if let Some(Rule {
        targets,
        place: Some(Place { script, span }),
        ..
    }) = first_goal(rules)
    {
        let goal = if targets.len() == 1 {
            &script.text[span.clone()]
        } else {
            &targets[0]
        };
        let line = format!(".DEFAULT_GOAL := {goal}{}", line_end(&script.text));
        sink.entry(script.index)
            .or_default()
            .insert(span.start, line);
    }
}

/// The start of a `filter` or `filter-out` call that leaves a selection with the files that it had.
fn filter(plan: &Plan, dir: &str, patterns: &[String], among: &Among, end: &str) -> Option<String> {
    let pick = |tree: &Tree, patterns: &[String], rename: bool| -> BTreeSet<String> {
        let found = patterns.iter().flat_map(|pattern| match among {
            Among::Folder => tree.glob(dir, pattern),
            Among::Trees(starts) => starts
                .iter()
                .flat_map(|start| tree.find(dir, start, pattern))
                .collect(),
            Among::List(words) => {
                let spelled = words.iter().map(|word| {
                    if rename {
                        plan.new_pattern(&plan.new_spelling(dir, word))
                    } else {
                        word.clone()
                    }
                });
                spelled
                    .filter(|word| stem(pattern, word).is_some())
                    .collect()
            }
        });
        found
            .filter(|file| {
                tree::extension(file) == plan.toolchain.extension() || tree::is_cuda(file)
            })
            .collect()
    };
    let new_patterns: Vec<String> = patterns
        .iter()
        .map(|pattern| plan.new_pattern(pattern))
        .collect();
    let before = pick(plan.before, patterns, false);
    let meant: BTreeSet<String> = before
        .iter()
        .map(|file| {
            plan.new_pattern(&plan.new_spelling(dir, file))
                .replace(".cpp.cpp", ".cu.cpp")
        })
        .collect();
    let extra: BTreeSet<String> = &pick(&plan.after, &new_patterns, true) - &meant;
    let list = |files: &BTreeSet<String>| {
        let spell = |file: &String| {
            if file.starts_with('/') {
                format!("%/{}", plan.before.resolve(dir, file))
            } else {
                file.clone()
            }
        };
        make_list(files.iter().map(spell), end)
    };
    match extra.is_empty() {
        true => None,
        false if new_patterns != patterns && meant.len() <= extra.len().max(4) => {
            Some(format!("$(filter {},", list(&meant)))
        }
        false => Some(format!("$(filter-out {},", list(&extra))),
    }
}

fn narrow_calls(plan: &Plan, unit: &Unit, sink: &mut Sink) {
    // A call in a loop or function selects several times.
    let mut calls: BTreeMap<&str, Selection> = BTreeMap::new();
    for selection in unit
        .selections
        .iter()
        .filter(|selection| !selection.call.is_empty())
    {
        let merged = calls
            .entry(&selection.call)
            .or_insert_with(|| selection.clone());
        merged.patterns.extend(selection.patterns.iter().cloned());
        if let (Among::List(all) | Among::Trees(all), Among::List(more) | Among::Trees(more)) =
            (&mut merged.among, &selection.among)
        {
            all.extend(more.iter().cloned());
        }
    }
    for (call, selection) in calls {
        let Some(start) = filter(
            plan,
            &unit.reader.dir,
            &selection.patterns,
            &selection.among,
            line_end(&unit.root.text),
        ) else {
            continue;
        };
        for script in &unit.scripts {
            for (at, _) in script.text.match_indices(call) {
                sink.entry(script.index)
                    .or_default()
                    .wrap(at..at + call.len(), &start, ")");
            }
        }
    }
}

/// Patterns that make or the shell expand without a call.
fn narrow_globs(plan: &Plan, unit: &mut Unit, sink: &mut Sink) {
    for script in &unit.scripts {
        for statement in syntax::parse(&script.text) {
            let span = match statement.form {
                Form::Assign(assignment) => assignment.value,
                Form::Rule { prerequisites, .. } => prerequisites,
                Form::Recipe(span) if !script.text[span.clone()].contains("rm ") => span,
                _ => continue,
            };
            for mut word in syntax::words(&script.text, span) {
                let text = script.text[word.clone()].trim_end_matches(';');
                word.end = word.start + text.len();
                if text.contains('*')
                    && !text.contains("$*")
                    && (tree::is_cuda(text) || text.ends_with(".cpp"))
                {
                    let patterns = unit.reader.expand_words(text);
                    if let Some(start) = filter(
                        plan,
                        &unit.reader.dir,
                        &patterns,
                        &Among::Folder,
                        line_end(&script.text),
                    ) {
                        sink.entry(script.index).or_default().wrap(
                            word,
                            &format!("{start}$(wildcard "),
                            "))",
                        );
                    }
                }
            }
        }
    }
}
