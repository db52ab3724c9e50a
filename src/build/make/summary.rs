//! What the Makefiles compile and make, from one reading of them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::graph::{Graph, Step};
use super::unit::{self, Unit};
use crate::build::Compiles;
use crate::build::invocation::Tool;
use crate::build::optional::Reach;
use crate::build::tree::Tree;

#[derive(Default)]
pub struct Summary {
    pub(in crate::build) compiles: Compiles,
    /// The files that compilers, linkers and archivers write.
    pub products: BTreeSet<String>,
    /// What each Makefile's first configuration with CUDA compiles.
    pub(in crate::build) plain: Reach,
    /// What any configuration compiles.
    pub(in crate::build) all: Reach,
}

/// Loading, the analysis and the report all ask, and an editor does at each key, so the last answer
/// is kept while the build files and the list of files stay the same.
pub fn summary(tree: &Tree) -> Arc<Summary> {
    static LAST: Mutex<Option<(u64, Arc<Summary>)>> = Mutex::new(None);
    let mut hasher = DefaultHasher::new();
    (&tree.root, &tree.paths).hash(&mut hasher);
    for script in tree.scripts.values() {
        (&script.path, &script.text).hash(&mut hasher);
    }
    let key = hasher.finish();
    let last = || LAST.lock().expect("nothing panics under this lock");
    if let Some((_, summary)) = last().as_ref().filter(|it| it.0 == key) {
        return summary.clone();
    }
    let summary = Arc::new(Summary::new(&unit::units(tree)));
    *last() = Some((key, summary.clone()));
    summary
}

impl Summary {
    fn new(units: &[Unit]) -> Summary {
        let is_copy =
            |it: &&Step| it.call.tool == Tool::Packer && !it.command.words[0].ends_with("ar");
        let makers = units.iter().flat_map(Unit::steps).filter(|it| !is_copy(it));
        let mut summary = Summary {
            compiles: compiles(units),
            products: makers.flat_map(|it| it.call.outputs.clone()).collect(),
            ..Summary::default()
        };
        for unit in units {
            let first = first_with_cuda(unit);
            for (index, graph) in unit.graphs.iter().enumerate() {
                for call in graph.steps.iter().map(|step| &step.call) {
                    for source in &call.sources {
                        summary.all.add(source, &call.flags);
                        if index == first {
                            summary.plain.add(source, &call.flags);
                        }
                    }
                }
            }
        }
        summary
    }
}

/// The configuration that stands for the CUDA build, since the default may be one without.
fn first_with_cuda(unit: &Unit) -> usize {
    let calls_nvcc = |it: &Step| it.call.tool.takes_nvcc_options();
    // The rule for an object may stand outside the branch that links it.
    let links_cuda = |graph: &Graph| {
        let inputs = FxHashSet::from_iter(graph.steps.iter().flat_map(|it| &it.call.inputs));
        let mut made = graph
            .steps
            .iter()
            .filter(|it| calls_nvcc(it))
            .flat_map(|it| &it.call.outputs);
        made.any(|it| !it.ends_with(".o") || inputs.contains(it))
    };
    let graphs = || unit.graphs.iter();
    let first = graphs().position(links_cuda);
    first
        .or_else(|| graphs().position(|it| it.steps.iter().any(calls_nvcc)))
        .unwrap_or(0)
}

fn compiles(units: &[Unit]) -> Compiles {
    // A program's own Makefile knows a source better than a neighbour that borrows it.
    let mut own = Compiles::default();
    let mut borrowed = Compiles::default();
    for unit in units {
        let (without, with) = unit.graphs.split_at(first_with_cuda(unit));
        for graph in with.iter().chain(without) {
            let (mut inside, mut outside) = (Compiles::default(), Compiles::default());
            let calls = graph.steps.iter().map(|step| &step.call);
            for call in calls.filter(|call| call.tool != Tool::Foreign) {
                for source in &call.sources {
                    let is_inside = std::path::Path::new(source).starts_with(&unit.reader.dir);
                    if is_inside { &mut inside } else { &mut outside }.add(source, &call.flags);
                }
            }
            own.fall_back_on(inside);
            borrowed.fall_back_on(outside);
        }
    }
    own.fall_back_on(borrowed);
    own
}
