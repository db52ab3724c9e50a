//! Follows migrated code through objects and libraries, whichever Makefile makes them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Step};
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::nvcc::is_toolkit_library;
use crate::build::plan::Plan;
use crate::build::tree::{self, UNKNOWN};

/// The objects and libraries that hold migrated code, each with the libraries that it needs.
pub struct Products<'a> {
    plan: &'a Plan<'a>,
    libraries: FxHashMap<String, BTreeSet<String>>,
}

impl<'a> Products<'a> {
    pub fn new(plan: &'a Plan, units: &[Unit]) -> Self {
        let mut products = Products {
            plan,
            libraries: FxHashMap::default(),
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for step in units.iter().flat_map(Unit::steps) {
                if !products.holds_device_code(step) {
                    continue;
                }
                let needed = products.libraries(step);
                for output in &step.call.outputs {
                    let old = products.libraries.get(output);
                    changed |= old.is_none_or(|old| !old.is_superset(&needed));
                    let all = products.libraries.entry(output.clone()).or_default();
                    all.extend(needed.clone());
                }
            }
        }
        products
    }

    pub fn holds_device_code(&self, step: &Step) -> bool {
        let Step { call, .. } = step;
        let holds = call.sources.iter().any(|it| self.plan.is_ported(it))
            || call.inputs.iter().any(|it| self.libraries.contains_key(it));
        holds && !step.is_apart
    }

    pub fn libraries(&self, step: &Step) -> BTreeSet<String> {
        let Step { call, .. } = step;
        let compiled = call.sources.iter().flat_map(|it| self.plan.libraries(it));
        let linked = call.inputs.iter().filter_map(|it| self.libraries.get(it));
        compiled.chain(linked.flatten().cloned()).collect()
    }
}

/// Marks the steps whose programs have nothing of CUDA in them, though they share sources with it.
pub fn set_apart(units: &mut [Unit]) {
    let mut of_cuda = FxHashSet::default();
    loop {
        let known = of_cuda.len();
        for graph in units.iter().flat_map(|unit| &unit.graphs) {
            let steps = graph.steps.iter().zip(with_cuda(graph, &of_cuda));
            let made = steps
                .filter(|(_, has)| *has)
                .flat_map(|(it, _)| &it.call.outputs);
            of_cuda.extend(made.cloned());
        }
        if of_cuda.len() == known {
            break;
        }
    }
    for graph in units.iter_mut().flat_map(|unit| &mut unit.graphs) {
        let has_cuda = with_cuda(graph, &of_cuda);
        // For each file, whether all that is made of it is apart. A step comes after its inputs'.
        let mut uses: FxHashMap<String, bool> = FxHashMap::default();
        for (step, has_cuda) in graph.steps.iter_mut().zip(has_cuda).rev() {
            let call = &step.call;
            if matches!(call.tool, Tool::Remover | Tool::Other) {
                continue;
            }
            let mut users = call.outputs.iter().filter_map(|it| uses.get(it)).peekable();
            let ends_apart = (call.links || users.peek().is_some()) && users.all(|it| *it);
            step.is_apart = call.tool == Tool::Foreign || (!has_cuda && ends_apart);
            for input in &step.call.inputs {
                *uses.entry(input.clone()).or_insert(true) &= step.is_apart;
            }
        }
    }
}

/// For each step, whether CUDA goes into it. Of files from other graphs, `of_cuda` tells that.
fn with_cuda(graph: &Graph, of_cuda: &FxHashSet<String>) -> Vec<bool> {
    let mut made: FxHashMap<&str, bool> = FxHashMap::default();
    let mut all = Vec::new();
    for Step { call, command, .. } in &graph.steps {
        let is_of_toolkit = |word: &String| {
            let is_folder = word.starts_with("-L") || word.starts_with("-I");
            word == UNKNOWN
                || word.ends_with("libcudart.so")
                || word.ends_with("libcudart_static.a")
                || word.strip_prefix("-l").is_some_and(is_toolkit_library)
                || (is_folder && word[2..].starts_with('/') && word.contains("cuda"))
        };
        let is_of_cuda =
            |file: &String| made.get(&**file).copied().unwrap_or(of_cuda.contains(file));
        // GCC does not, so a configuration that gives it a `.cu` file has never worked.
        let knows_cuda = call.language.is_some()
            || ["clang", "nvc", "pgc"]
                .iter()
                .any(|it| command.words[0].contains(it));
        let is_ours = matches!(call.tool, Tool::Ported | Tool::Launched);
        let has_cuda = call.tool != Tool::Foreign
            && (is_ours
                || call.tool.takes_nvcc_options()
                || command.words.iter().any(is_of_toolkit)
                || (knows_cuda && call.sources.iter().any(|source| tree::is_cuda(source)))
                || call.inputs.iter().any(is_of_cuda));
        made.extend(call.outputs.iter().map(|output| (&**output, has_cuda)));
        all.push(has_cuda);
    }
    all
}
