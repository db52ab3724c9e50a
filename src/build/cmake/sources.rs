//! Says which sources were CUDA and which call its runtime, since their names no longer tell.
//!
//! The lists are properties of the folder whose targets have the sources. `sycl.cmake` finds the
//! targets from them when CMake runs, whichever function makes those.

use std::collections::{BTreeMap, BTreeSet};

use super::Files;
use super::model::Model;
use crate::build::driver::wrapped;
use crate::build::plan::Plan;
use crate::build::text::cmake_argument;
use crate::build::tree;

/// By the path of a `CMakeLists.txt`: each property's name after the prefix, with its paths.
pub type Lists = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

pub fn is_compiled(path: &str) -> bool {
    tree::is_cuda(path)
        || matches!(
            tree::extension(path),
            "c" | "cc" | "cpp" | "cxx" | "C" | "c++"
        )
}

pub fn lists(
    plan: &Plan,
    files: &Files,
    model: &Model,
    is_foreign: &dyn Fn(&str) -> bool,
) -> Lists {
    let list_in = |dir: &str| {
        let path = plan.before.resolve(dir, "CMakeLists.txt");
        (files.contains_key(&path) && !is_foreign(&path)).then_some(path)
    };
    let mut owners: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
    for target in model.targets.values() {
        for source in &target.sources {
            owners
                .entry(source)
                .or_default()
                .extend(list_in(&target.dir));
        }
    }
    let mut lists = Lists::new();
    for source in plan.ported_below("").filter(|it| is_compiled(it)) {
        let folders = || {
            std::iter::successors(Some(source.as_str()), |it| {
                (!it.is_empty()).then(|| tree::parent(it))
            })
        };
        if folders().any(|it| model.listed.contains(it)) {
            continue;
        }
        // The reader may have lost track of it, so it goes where a target most likely has it.
        let owners = owners.get(source).filter(|it| !it.is_empty()).cloned();
        let nearest = || folders().skip(1).find_map(list_in).into_iter().collect();
        let role = match tree::is_cuda(source) {
            true => (!plan.before.keeps_names).then(|| "SOURCES".to_owned()),
            false => (!model.as_cuda.contains(source)).then(|| "CALLERS".to_owned()),
        };
        let uses = plan
            .libraries(source)
            .into_iter()
            .map(|it| format!("USES_{it}"));
        let properties = Vec::from_iter(role.into_iter().chain(uses));
        for owner in owners.unwrap_or_else(nearest) {
            for property in &properties {
                let paths = lists
                    .entry(owner.clone())
                    .or_default()
                    .entry(property.clone());
                paths.or_default().insert(source.clone());
            }
        }
    }
    lists.retain(|path, _| !files[path].script.text.contains("cuport_target("));
    lists
}

/// The commands that set the properties of the file at `path`.
pub fn commands(
    plan: &Plan,
    path: &str,
    lists: &BTreeMap<String, BTreeSet<String>>,
    end: &str,
) -> Vec<String> {
    let dir = tree::parent(path);
    let command = |(property, sources): (&String, &BTreeSet<String>)| {
        let paths = by_folder(plan, dir, sources).into_iter().map(|path| {
            let relative = pathdiff::diff_paths(plan.new_path(&path), dir).unwrap_or_default();
            cmake_argument(
                Some(tree::slashed(&relative))
                    .filter(|it| !it.is_empty())
                    .as_deref()
                    .unwrap_or("."),
            )
        });
        let start = format!(
            "set_property(DIRECTORY APPEND PROPERTY {}_{property}",
            plan.toolchain.prefix()
        );
        let paths = Vec::from_iter(paths);
        let length: usize = paths.iter().map(|it| it.len() + 1).sum();
        let line_break = format!("{end}  ");
        let gap = if start.len() + length < 100 {
            " "
        } else {
            &line_break
        };
        format!("{start}{gap}{})", wrapped(paths, " ", &line_break))
    };
    let reason = "# What the SYCL compiler builds: sycl.cmake explains these lists.";
    [reason.to_owned()]
        .into_iter()
        .chain(lists.iter().map(command))
        .collect()
}

/// The sources, with a folder in place of its own where those are many and all that it has.
fn by_folder(plan: &Plan, top: &str, sources: &BTreeSet<String>) -> BTreeSet<String> {
    const MANY: usize = 4;
    let mut is_whole: BTreeMap<&str, bool> = BTreeMap::new();
    let mut paths = BTreeSet::new();
    for source in sources {
        let mut path = source.as_str();
        let mut folder = path;
        while folder.len() > top.len() && folder.starts_with(top) {
            folder = tree::parent(folder);
            let all = || plan.before.below(folder).filter(|it| is_compiled(it));
            // A build folder in the root holds generated sources.
            let test = || {
                !folder.is_empty() && all().all(|it| sources.contains(it)) && all().count() >= MANY
            };
            if *is_whole.entry(folder).or_insert_with(test) {
                path = folder;
            }
        }
        paths.insert(path.to_owned());
    }
    paths
}
