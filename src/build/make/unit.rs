//! Finds the Makefiles that make can start from, and what each does in all its configurations.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;

use super::expand::Selection;
use super::graph::{self, Child, Graph, Step};
use super::reader::{Choices, Place, Reader};
use crate::build::tree::{self, Script, Tree};
use crate::source::BuildSystem;

/// How many ways through its conditionals one Makefile is read.
const MAX_CONFIGURATIONS: usize = 48;

const DEFAULT_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

/// A Makefile with the files that it includes.
pub struct Unit<'a> {
    pub root: Arc<Script>,
    /// The state after reading the default configuration.
    pub reader: Reader<'a>,
    pub scripts: Vec<Arc<Script>>,
    pub unread: Vec<(Place, String)>,
    pub selections: BTreeSet<Selection>,
    /// One for each configuration, the default first.
    pub graphs: Vec<Graph>,
    /// No configuration was left unread.
    pub is_complete: bool,
    /// Its calls of nvcc go to the driver, with their options as they are.
    pub uses_driver: bool,
}

impl<'a> Unit<'a> {
    fn new(tree: &'a Tree, root: &Arc<Script>, start: &Child) -> Unit<'a> {
        let read = |choices: Choices, fuel: Option<usize>| {
            let mut reader = Reader::new(tree, &start.dir, choices);
            reader.fuel = fuel.unwrap_or(reader.fuel);
            for (name, value) in &start.variables {
                reader.assign(name, b':', &value.replace('$', "$$"));
            }
            reader.read(
                root,
                start.file.as_deref().unwrap_or(tree::file_name(&root.path)),
            );
            let graph = graph::walk(&mut reader);
            (reader, graph)
        };
        let (reader, graph) = read(Choices::new(), None);
        let mut pending = VecDeque::from(reader.untaken.clone());
        let mut tried = BTreeSet::new();
        let mut fuel = reader.fuel;
        let mut unit = Unit {
            root: root.clone(),
            scripts: reader.scripts.clone(),
            unread: reader.unread.clone(),
            selections: reader.selections.clone(),
            graphs: vec![graph],
            is_complete: true,
            uses_driver: false,
            reader,
        };
        let mut known: BTreeSet<String> = pending.iter().flat_map(|c| c.keys().cloned()).collect();
        while let Some(choices) = pending.pop_front() {
            unit.is_complete &= unit.graphs.len() < MAX_CONFIGURATIONS;
            if !unit.is_complete || !tried.insert(choices.clone()) {
                continue;
            }
            let (other, graph) = read(choices, Some(fuel));
            fuel = other.fuel;
            if fuel == 0 {
                break;
            }
            for choices in other.untaken {
                let new = choices
                    .keys()
                    .filter(|key| known.insert((*key).clone()))
                    .count();
                pending.extend((new > 0).then_some(choices));
            }
            for script in other.scripts {
                if unit.scripts.iter().all(|known| known.index != script.index) {
                    unit.scripts.push(script);
                }
            }
            unit.reader.is_partial |= other.is_partial;
            unit.selections.extend(other.selections);
            unit.graphs.push(graph);
        }
        unit
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.graphs.iter().flat_map(|graph| &graph.steps)
    }
}

/// Every Make file belongs to at least one of the units.
pub fn units(tree: &Tree) -> Vec<Unit<'_>> {
    let alone = |script: &Arc<Script>| {
        let dir = tree::parent(&script.path).to_owned();
        (
            script.clone(),
            Child {
                dir,
                file: None,
                variables: Default::default(),
            },
        )
    };
    let read = |starts: Vec<(Arc<Script>, Child)>| -> Vec<Unit> {
        starts
            .par_iter()
            .map(|(root, start)| Unit::new(tree, root, start))
            .collect()
    };
    let is_default = |script: &&Arc<Script>| DEFAULT_NAMES.contains(&tree::file_name(&script.path));
    let mut units = read(
        tree.scripts(BuildSystem::Make)
            .filter(is_default)
            .map(alone)
            .collect(),
    );

    // A sub-make that is handed variables may do something else than it does alone.
    let mut done = 0;
    let mut started = BTreeSet::new();
    for _ in 0..3 {
        let children = units[done..]
            .iter()
            .flat_map(|unit| &unit.graphs[0].children);
        let new = children.filter(|c| {
            (c.file.is_some() || !c.variables.is_empty()) && started.insert((*c).clone())
        });
        let starts = new.filter_map(|child| {
            let names = child.file.as_deref().into_iter().chain(DEFAULT_NAMES);
            let mut scripts =
                names.filter_map(|name| tree.scripts.get(&tree.resolve(&child.dir, name)));
            Some((scripts.next()?.clone(), child.clone()))
        });
        let starts = starts.collect();
        done = units.len();
        units.extend(read(starts));
    }

    let covered: BTreeSet<usize> = units
        .iter()
        .flat_map(|unit| &unit.scripts)
        .map(|s| s.index)
        .collect();
    let rest = tree
        .scripts(BuildSystem::Make)
        .filter(|script| !covered.contains(&script.index));
    let mut rest = read(rest.map(alone).collect());
    let included: BTreeSet<usize> = rest
        .iter()
        .flat_map(|unit| &unit.scripts[1..])
        .map(|s| s.index)
        .collect();
    rest.retain(|unit| unit.scripts.len() > 1 || !included.contains(&unit.root.index));
    units.extend(rest);
    units
}
