//! Works out the commands that make would run for every target.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::stem;
use super::reader::{Place, Reader, Recipe, Rule};
use super::shell::{self, Command};
use crate::build::invocation::{Invocation, Tool};
use crate::build::plan::MENTION;
use crate::build::tree;

/// A command of a recipe.
#[derive(Clone, Debug)]
pub struct Step {
    pub target: String,
    pub recipe: Arc<Recipe>,
    pub command: Command,
    pub call: Invocation,
    /// The folder that it runs in.
    pub dir: String,
    /// It builds a program that has nothing of CUDA in it, such as a port to OpenMP.
    pub is_apart: bool,
}

/// A use of a pattern or suffix rule.
#[derive(Clone, Debug)]
pub struct Instance {
    pub rule: Rule,
    pub stem: String,
    pub target: String,
    pub source: String,
}

/// A run of make in another folder or on another file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Child {
    pub dir: String,
    pub file: Option<String>,
    pub variables: BTreeMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Graph {
    /// The commands that compile, link, pack, remove or run make.
    pub steps: Vec<Step>,
    /// How many of them plain `make` runs. They come first.
    pub default_steps: usize,
    pub other_steps: Vec<Step>,
    /// The CUDA files that rules make, each with a prerequisite.
    pub generated: Vec<(String, String)>,
    pub instances: Vec<Instance>,
    pub children: BTreeSet<Child>,
    /// Prerequisites that neither exist nor can be made, with the rule that wants them.
    pub missing: Vec<(String, Option<Place>)>,
}

/// nvcc puts their words before and after its arguments.
pub const NVCC_VARIABLES: [&str; 2] = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"];

const BUILT_IN: [(&str, &str, &str); 6] = [
    ("%.o", "%.c", "$(CC) $(CFLAGS) $(CPPFLAGS) -c -o $@ $<"),
    ("%.o", "%.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c -o $@ $<"),
    ("%.o", "%.cpp", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) -c -o $@ $<"),
    (
        "%",
        "%.o",
        "$(CC) $(LDFLAGS) $^ $(LOADLIBES) $(LDLIBS) -o $@",
    ),
    (
        "%",
        "%.c",
        "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@",
    ),
    (
        "%",
        "%.cpp",
        "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@",
    ),
];

struct Walker<'r, 'a> {
    reader: &'r mut Reader<'a>,
    explicit: FxHashMap<String, Vec<Arc<Rule>>>,
    implicit: Vec<Arc<Rule>>,
    phony: FxHashSet<String>,
    seen: FxHashSet<String>,
    has_nvcc_variables: bool,
    graph: Graph,
}

/// The target that make builds when it is given none, unless `.DEFAULT_GOAL` names it.
pub fn first_goal(rules: &[Rule]) -> Option<&Rule> {
    let is_goal = |target: &String| !target.starts_with('.') || target.contains('/');
    rules
        .iter()
        .find(|rule| !rule.is_implicit() && rule.targets.first().is_some_and(is_goal))
}

pub fn walk(reader: &mut Reader) -> Graph {
    let mut goals = reader.expand_words("$(.DEFAULT_GOAL)");
    goals.extend(first_goal(&reader.rules).map(|rule| rule.targets[0].clone()));
    let defaults = goals.len();
    let search = reader.expand("$(VPATH)").replace(':', " ");
    reader
        .search_paths
        .extend(search.split_whitespace().map(str::to_owned));
    let rules = reader.rules.clone();
    let mut walker = Walker {
        has_nvcc_variables: NVCC_VARIABLES
            .iter()
            .any(|it| reader.variables.contains_key(*it)),
        reader,
        explicit: FxHashMap::default(),
        implicit: Vec::new(),
        phony: FxHashSet::default(),
        seen: FxHashSet::default(),
        graph: Graph::default(),
    };
    for rule in rules.into_iter().map(Arc::new) {
        if rule.targets == [".PHONY"] {
            walker.phony.extend(rule.prerequisites.iter().cloned());
        } else if rule.is_implicit() {
            walker.implicit.retain(|old| {
                (&old.targets, &old.prerequisites) != (&rule.targets, &rule.prerequisites)
            });
            walker
                .implicit
                .extend((!rule.recipe.is_empty()).then_some(rule));
        } else {
            for target in rule
                .targets
                .iter()
                .filter(|t| !t.starts_with('.') || t.contains('/'))
            {
                walker
                    .explicit
                    .entry(target.clone())
                    .or_default()
                    .push(rule.clone());
                goals.push(target.clone());
            }
        }
    }
    walker
        .implicit
        .extend(BUILT_IN.map(|(target, source, text)| {
            let recipe = Recipe {
                text: text.to_owned(),
                place: None,
                offset: None,
            };
            Arc::new(Rule {
                targets: vec![target.to_owned()],
                prerequisites: vec![source.to_owned()],
                recipe: vec![Arc::new(recipe)],
                ..Rule::default()
            })
        }));
    let (defaults, others) = goals.split_at(defaults);
    defaults.iter().for_each(|goal| walker.build(goal, None, 0));
    walker.graph.default_steps = walker.graph.steps.len();
    others.iter().for_each(|goal| walker.build(goal, None, 0));
    walker.graph
}

impl Walker<'_, '_> {
    /// The file that a name means, by the search paths.
    fn locate(&self, name: &str) -> Option<String> {
        let Reader {
            tree,
            dir,
            search_paths,
            ..
        } = &*self.reader;
        let searched = search_paths.iter().map(|folder| format!("{folder}/{name}"));
        let mut places = std::iter::once(name.to_owned()).chain(searched);
        places.find(|place| !tree.glob(dir, place).is_empty())
    }

    /// The pattern rule that make picks for a target, and the stem.
    fn implicit_rule(&self, target: &str, depth: usize) -> Option<(Arc<Rule>, String)> {
        let candidates = self.implicit.iter().filter_map(|rule| {
            let pattern = rule
                .targets
                .iter()
                .find(|pattern| stem(pattern, target).is_some())?;
            let stem = stem(pattern, target).filter(|stem| !stem.is_empty())?;
            let is_file = || depth > 0 || self.locate(target).is_some();
            if pattern == "%" && is_file() {
                return None;
            }
            let names = rule
                .prerequisites
                .iter()
                .map(|name| name.replacen('%', stem, 1));
            let mut chained = false;
            for name in names {
                // A header that is missing here is no reason to think that another rule is meant.
                let trusted = rule.prerequisites.contains(&name);
                if !(trusted || self.explicit.contains_key(&name) || self.locate(&name).is_some()) {
                    (depth < 2).then(|| self.implicit_rule(&name, depth + 1))??;
                    chained = true;
                }
            }
            Some((chained, rule, stem))
        });
        let (_, rule, stem) = candidates.min_by_key(|(chained, _, stem)| (*chained, stem.len()))?;
        Some((rule.clone(), stem.to_owned()))
    }

    fn build(&mut self, target: &str, wanted_by: Option<&Place>, depth: usize) {
        if depth > 64 || !self.reader.spend(64) || !self.seen.insert(target.to_owned()) {
            return;
        }
        let explicit = self.explicit.get(target).cloned().unwrap_or_default();
        let stem_of = |rule: &Rule| {
            let found = rule
                .pattern
                .as_ref()
                .and_then(|pattern| stem(pattern, target));
            found
                .unwrap_or(target.rsplit_once('.').map_or(target, |(stem, _)| stem))
                .to_owned()
        };
        let mut rules: Vec<_> = explicit
            .iter()
            .map(|rule| (rule.clone(), stem_of(rule)))
            .collect();
        match rules.iter().rposition(|(rule, _)| !rule.recipe.is_empty()) {
            Some(last) => rules[..=last].rotate_right(1),
            None if self.phony.contains(target) => {}
            None => rules
                .splice(..0, self.implicit_rule(target, 0))
                .for_each(drop),
        }
        if rules.is_empty() {
            if self.locate(target).is_none() {
                let path = self.reader.tree.resolve(&self.reader.dir, target);
                self.graph.missing.push((path, wanted_by.cloned()));
            }
            return;
        }

        let scoped = self
            .reader
            .scoped
            .iter()
            .filter(|s| s.targets.iter().any(|t| stem(t, target).is_some()));
        let scoped: Vec<_> = scoped.cloned().collect();
        let saved = (!scoped.is_empty()).then(|| self.reader.variables.clone());
        for one in scoped {
            self.reader.assign(&one.name, one.operator, &one.value);
        }
        let mut inputs = Vec::new();
        for (rule, stem) in &rules {
            for (index, name) in rule
                .prerequisites
                .iter()
                .chain(&rule.order_only)
                .enumerate()
            {
                let name = name.replacen('%', stem, 1);
                self.build(&name, rule.place.as_ref(), depth + 1);
                if index < rule.prerequisites.len() {
                    inputs.push(self.locate(&name).unwrap_or(name));
                }
            }
        }
        let (rule, stem) = &rules[0];
        if let (true, Some(source)) = (rule.is_implicit(), inputs.first()) {
            let source = self.reader.tree.resolve(&self.reader.dir, source);
            let (rule, stem, target) = (Rule::clone(rule), stem.clone(), target.to_owned());
            self.graph.instances.push(Instance {
                rule,
                stem,
                target,
                source,
            });
        }
        if MENTION.is_match(target) && !rule.recipe.is_empty() {
            let path = |name: &str| self.reader.tree.resolve(&self.reader.dir, name);
            let made = inputs.iter().map(|input| (path(target), path(input)));
            self.graph.generated.extend(Vec::from_iter(made));
        }
        for recipe in &rule.recipe {
            self.set_automatic(target, stem, &inputs);
            self.run(target, recipe, depth);
        }
        if let Some(saved) = saved {
            self.reader.variables = saved;
        }
    }

    fn set_automatic(&mut self, target: &str, stem: &str, inputs: &[String]) {
        let mut seen = FxHashSet::default();
        let unique = Vec::from_iter(
            inputs
                .iter()
                .map(String::as_str)
                .filter(|name| seen.insert(*name)),
        )
        .join(" ");
        let first = inputs.first().map_or("", String::as_str);
        let folder = Some(tree::parent(target))
            .filter(|dir| !dir.is_empty())
            .unwrap_or(".");
        let values = [
            ("@", target),
            ("*", stem),
            ("<", first),
            ("^", &unique),
            ("?", &unique),
            ("+", &inputs.join(" ")),
            ("@D", folder),
            ("@F", tree::file_name(target)),
            ("<F", tree::file_name(first)),
            ("*F", tree::file_name(stem)),
        ];
        self.reader.locals = values
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .into();
    }

    fn run(&mut self, target: &str, recipe: &Arc<Recipe>, depth: usize) {
        let tree = self.reader.tree;
        let mut dir = self.reader.dir.clone();
        let commands = shell::commands(self.reader, &recipe.text);
        for command in shell::unrolled(commands, &|pattern| tree.glob(&dir, pattern)) {
            let mut call = Invocation::new(tree, &dir, &command.words);
            if call.tool.takes_nvcc_options() && self.has_nvcc_variables {
                let [before, after] = NVCC_VARIABLES
                    .map(|name| shlex::split(&self.reader.value(name)).unwrap_or_default());
                let words = [&command.words[..1], &before, &command.words[1..], &after];
                call = Invocation::new(tree, &dir, &words.concat());
            }
            let mut is_other = false;
            match (tree::file_name(&command.words[0]), command.words.get(1)) {
                ("cd", Some(folder)) => dir = tree.resolve(&dir, folder),
                ("make" | "gmake", _) => self.sub_make(&dir, &command.words[1..], depth),
                _ => is_other = call.tool == Tool::Other,
            }
            let step = Step {
                target: target.to_owned(),
                recipe: recipe.clone(),
                command,
                call,
                dir: dir.clone(),
                is_apart: false,
            };
            let Graph {
                steps, other_steps, ..
            } = &mut self.graph;
            if is_other { other_steps } else { steps }.push(step);
        }
    }

    fn sub_make(&mut self, dir: &str, words: &[String], depth: usize) {
        let tree = self.reader.tree;
        let mut child = Child {
            dir: dir.to_owned(),
            file: None,
            variables: BTreeMap::new(),
        };
        let names: Vec<String> = if self.reader.exported.contains("*") {
            let is_own =
                |name: &&String| !matches!(name.as_str(), "MAKEFILE_LIST" | "CURDIR" | "PWD");
            self.reader
                .variables
                .keys()
                .filter(is_own)
                .cloned()
                .collect()
        } else {
            self.reader.exported.iter().cloned().collect()
        };
        let mut goals = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match (word.as_str(), word.split_once('=')) {
                ("-C", _) => {
                    child.dir = tree.resolve(&child.dir, words.next().map_or("", String::as_str))
                }
                ("-f", _) => child.file = words.next().cloned(),
                (_, Some(("--directory", folder))) => child.dir = tree.resolve(&child.dir, folder),
                _ if word.starts_with("-C") => child.dir = tree.resolve(&child.dir, &word[2..]),
                _ if word.starts_with('-') => {}
                (_, Some((name, value))) => {
                    drop(child.variables.insert(name.to_owned(), value.to_owned()))
                }
                _ => goals.push(word),
            }
        }
        if child.dir == self.reader.dir && child.file.is_none() {
            goals
                .into_iter()
                .for_each(|goal| self.build(goal, None, depth + 1));
            return;
        }
        for name in names {
            let value = self.reader.value(&name);
            child.variables.entry(name).or_insert(value);
        }
        self.graph.children.insert(child);
    }
}
