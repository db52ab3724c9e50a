//! The lists at the end of a source, of the classes and functions among which its calls choose.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::super::editor::Editor;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{Model, Place, Unit};
use crate::syntax::ast::{Role, Says, ScopeId, ScopeKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum List {
    Classes,
    Functions,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: String,
    /// For each thing that the name mentions, the files that declare it.
    pub homes: Vec<Vec<usize>>,
}

/// For each list and each file with calls, the entries and the first call that needs each.
#[derive(Default)]
pub struct Lists(BTreeMap<(List, usize), BTreeMap<Entry, Place>>);

impl List {
    fn words(self) -> (&'static str, &'static str, Code) {
        match self {
            List::Classes => ("CUPORT_CLASSES", "virtual calls", Code::VirtualCall),
            List::Functions => (
                "CUPORT_FUNCTIONS",
                "calls through pointers",
                Code::FunctionPointer,
            ),
        }
    }
}

impl Lists {
    pub fn add(&mut self, list: List, call: Place, entries: impl IntoIterator<Item = Entry>) {
        let known = self.0.entry((list, call.file())).or_default();
        for entry in entries {
            known.entry(entry).or_insert(call);
        }
    }

    pub fn write(&self, editor: &mut Editor, findings: &mut Vec<Finding>) {
        let model = editor.model;
        let units = self.0.keys().flat_map(|it| model.index.units_of(it.1));
        let units: BTreeMap<usize, &Unit> = units.map(|it| (it.file, it)).collect();
        let paths = std::cell::LazyCell::new(|| crate::source::new_paths(model.inputs.project));
        for unit in units.into_values() {
            let is_included = model.index.units_of(unit.file).count() > 1;
            let (mut headers, mut lines, mut problems) = (BTreeSet::new(), Vec::new(), Vec::new());
            for list in [List::Classes, List::Functions] {
                lines.extend(self.lines(model, unit, list, &mut headers, &mut problems));
            }
            let include =
                |&it: &usize| format!("#include \"{}\"", path_from(&paths, unit.file, it));
            lines.splice(0..0, headers.iter().map(include));
            if is_included {
                lines.insert(0, "#if __INCLUDE_LEVEL__ == 0".to_owned());
                lines.push("#endif".to_owned());
            } else {
                findings.extend(problems);
            }
            editor.add_lines(unit.file, &lines);
        }
    }

    fn lines(
        &self,
        model: &Model,
        unit: &Unit,
        list: List,
        headers: &mut BTreeSet<usize>,
        problems: &mut Vec<Finding>,
    ) -> Vec<String> {
        let (name, calls, code) = list.words();
        let is_held = |file: &usize| unit.closure.binary_search(file).is_ok();
        let wanted: Vec<_> = unit
            .closure
            .iter()
            .filter_map(|&it| self.0.get(&(list, it)))
            .collect();
        let (mut names, mut is_conditional) = (BTreeSet::new(), false);
        for (entry, &call) in wanted.iter().copied().flatten() {
            let syntax = &model.inputs.facts[call.file()].syntax;
            let branch = syntax.branch_of(call.token());
            is_conditional |= branch != 0 && !syntax.branches[branch].is_guard;
            let is_foreign = |it: &usize| model.are_in_different_programs(unit.file, *it);
            let missing = entry.homes.iter().filter(|all| !all.iter().any(is_held));
            if missing.clone().any(|all| all.iter().all(is_foreign)) {
                continue;
            }
            let more = missing.map(|all| all.iter().copied().find(|&it| can_include(model, it)));
            match more.collect::<Option<Vec<usize>>>() {
                Some(more) => {
                    headers.extend(more);
                    names.insert(entry.name.as_str());
                }
                None => problems.push(Finding::new(
                    call,
                    code,
                    format!(
                        "this call may reach `{}`, which its source cannot see",
                        entry.name
                    ),
                    "Declare that in a header with an include guard, and define its functions \
                     inline or in a source.",
                )),
            }
        }
        let mut lines = vec![
            format!("// SYCL kernels make no {calls}, so those of this source choose among these."),
            format!("{name}({});", Vec::from_iter(names).join(", ")),
        ];
        if is_conditional || unit.language != crate::source::Kind::Cuda {
            lines.insert(0, format!("#ifdef {name}"));
            lines.push("#endif".to_owned());
        }
        lines.into_iter().filter(|_| !wanted.is_empty()).collect()
    }
}

/// Whether one more source may include a file: it is a header that defines nothing twice.
fn can_include(model: &Model, file: usize) -> bool {
    let tree = model.tree(file);
    let is_repeatable = Says::INLINE | Says::CONSTEXPR | Says::STATIC | Says::EXTERN;
    let is_in_namespace = |scope: ScopeId| matches!(tree[scope].kind, ScopeKind::Namespace { .. });
    let mut functions = tree.functions.iter().filter(|it| it.body.is_some());
    let mut variables = tree.variables.iter().filter(|it| it.role == Role::Global);
    !model.index.units_of(file).any(|unit| unit.file == file)
        && functions.all(|it| {
            it.says.intersects(is_repeatable) || !tree[it.scope].parent.is_some_and(is_in_namespace)
        })
        && variables.all(|it| it.says.intersects(is_repeatable) || it.ty.is_constant())
}

/// How a source names a header, after migration.
fn path_from(paths: &[PathBuf], source: usize, header: usize) -> String {
    let (from, to) = (paths[source].with_file_name(""), &paths[header]);
    let path = pathdiff::diff_paths(to, from).unwrap_or_else(|| to.clone());
    path.to_string_lossy().replace('\\', "/")
}
