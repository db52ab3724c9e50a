//! Sources that the build makes modules of. Each lists at its end what a program can look up in it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::super::editor::Editor;
use super::super::needs::Needs;
use super::super::spell::Speller;
use super::super::variable::has_object;
use super::finding;
use crate::checks::Finding;
use crate::diagnostic::Code;
use crate::sema::{Call, CallRef, FnRef, Form, Model, Ref, Unit};
use crate::source::{Kind, SourceFile};
use crate::syntax::Qualifiers;
use crate::syntax::ast::*;

const LOADERS: [&str; 4] = [
    "cuModuleLoad",
    "cuModuleLoadData",
    "cuModuleLoadDataEx",
    "cuModuleLoadFatBinary",
];
const LINKERS: [&str; 2] = ["cuLinkAddData", "cuLinkAddFile"];
const ENDINGS: [&str; 3] = ["ptx", "cubin", "fatbin"];
const HELP: &str = "Have the build make the module from its CUDA source, with `nvcc -ptx`, `-cubin` or \
    `-fatbin`, or build that source into the program and use `cuport::launch`.";

pub fn plan(editor: &mut Editor, findings: &mut Vec<Finding>) {
    static OPTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)[^\w-]--?(ptx|cubin|fatbin)\b").expect("it is valid"));
    let model = editor.model;
    let loads = calls_of(model, &LOADERS);
    if loads.is_empty() {
        return;
    }
    let files = &model.inputs.project.files;
    let makers = files.iter().filter(|it| it.kind == Kind::Build);
    let makers: Vec<&SourceFile> = makers.filter(|it| OPTION.is_match(&it.text)).collect();
    let used = model.all_calls().map(|it| model.call(it));
    let used: BTreeSet<FnRef> = used
        .filter(|it| it.is_launch || it.form == Form::Mention)
        .flat_map(|it| it.callees.functions.iter().copied())
        .collect();
    let mut stems = BTreeSet::new();
    for unit in &model.index.units {
        let path = &files[unit.file].path;
        let stem = path.file_stem().unwrap_or_default();
        let may_make = |it: &&SourceFile| {
            path.starts_with(it.path.with_file_name(""))
                || it.text.contains_str(stem.as_encoded_bytes())
        };
        if unit.language == Kind::Cuda && makers.iter().any(may_make) {
            let kernels = kernels(model, unit);
            if kernels.iter().any(|&it| is_for_loading(model, it, &used)) {
                list(editor, unit, &kernels, findings);
                stems.insert(stem);
            }
        }
    }
    let assets = model.inputs.project.assets.iter();
    let is_binary = |it: &std::ffi::OsStr| ENDINGS.iter().any(|ending| it == *ending);
    let prebuilt: Vec<_> = assets
        .filter(|it| it.extension().is_some_and(is_binary))
        .filter(|it| it.file_stem().is_some_and(|stem| !stems.contains(stem)))
        .filter_map(|it| it.file_name())
        .collect();
    let links = calls_of(model, &LINKERS);
    for id in loads {
        let text = &files[id.file()].text;
        let is_named = |it: &&std::ffi::OsStr| text.contains_str(it.as_encoded_bytes());
        let cause = match () {
            _ if stems.is_empty() => "the project's build makes no module",
            _ if text.contains_str(".entry ") => "this source holds PTX, which only NVIDIA can run",
            _ if prebuilt.iter().any(is_named) => "this source names a module that has no source",
            _ if links.iter().filter(|it| it.file() == id.file()).count() > 1 => {
                "this source links modules with each other"
            }
            _ => continue,
        };
        let (file, at) = (id.file(), model.call(id).span.start);
        let message = format!("`{}` cannot be migrated: {cause}", model.call(id).name);
        findings.push(finding(
            model,
            file,
            at,
            Code::ModuleLoading,
            &message,
            HELP,
        ));
    }
}

fn calls_of(model: &Model, names: &[&str]) -> Vec<CallRef> {
    let facts = model.inputs.facts;
    if !(facts.iter()).any(|it| names.iter().any(|name| it.mentions(name))) {
        return Vec::new();
    }
    let is_wanted = |it: &Call| names.contains(&it.name) && it.callees.functions.is_empty();
    (model.all_calls().filter(|&it| is_wanted(model.call(it)))).collect()
}

/// The kernels that a source defines or instantiates, and that others can name.
fn kernels(model: &Model, unit: &Unit) -> Vec<FnRef> {
    let is_whole = |it: FnRef| match model[it].says.contains(Says::INSTANTIATION) {
        true => !model[it].says.contains(Says::EXTERN),
        false => model[it].body.is_some() && model.template(it).is_none_or(|it| it.1.is_empty()),
    };
    let all = unit.closure.iter().flat_map(|&it| model.functions_in(it));
    all.filter(|&it| model.is_kernel(model.primary(it)) && is_whole(it) && !model.is_internal(it))
        .collect()
}

/// Whether a kernel is of no use but in a module, or has a name that is meant for looking up.
fn is_for_loading(model: &Model, kernel: FnRef, used: &BTreeSet<FnRef>) -> bool {
    let words = model.words(kernel.file());
    !used.contains(&model.primary(kernel)) || (0..words.count()).any(|at| words.is(at, "\"C\""))
}

fn list(editor: &mut Editor, unit: &Unit, kernels: &[FnRef], findings: &mut Vec<Finding>) {
    let model = editor.model;
    let end = Ref::new(unit.file, ScopeId::new(0));
    let mut lines = vec!["// What a program finds here when it loads this as a module.".to_owned()];
    editor.need(unit.file, 0, "cuport/module_contents.hpp");
    let spell = |scope: Ref<ScopeId>, name: Span| {
        let elsewhere = Some((end, &[][..]));
        let speller = Speller {
            model,
            scope,
            elsewhere,
        };
        speller.words(name)
    };
    let mut add = |file: usize, at: At, line: String| {
        lines.extend(under_conditions(model, file, at, line));
    };
    for &kernel in kernels {
        let (file, function) = (kernel.file(), &model[kernel]);
        let Some(name) = function.name else { continue };
        let segment = model.words(file).last_segment(name);
        let has_arguments = segment.is_some_and(|it| it.arguments.is_some());
        let identity = model.identity(kernel);
        let is_namesake = |it: &&FnRef| {
            let other = model.identity(**it);
            (other.name, other.home) == (identity.name, identity.home)
                && !model.has_same_parameters(**it, kernel)
        };
        let is_distinct = has_arguments
            || (!model.is_template(model.primary(kernel))
                && kernels.iter().find(is_namesake).is_none());
        let Some(text) = spell(kernel.with(function.scope), name).filter(|_| is_distinct) else {
            let message = "this kernel of a module has no name of its own";
            let help = "Give all its template arguments, or a name that is not overloaded.";
            let code = Code::ModuleLoading;
            findings.push(finding(model, file, name.start, code, message, help));
            continue;
        };
        let mut call = Call::new(name, end.id, Form::Mention, identity.name);
        call.callees.functions.push(model.primary(kernel));
        let needs = Needs::of(model, [(file, &call)]);
        let more = needs.argument().map(|it| format!(", {it}"));
        if more.is_some() {
            editor.need(unit.file, 0, needs.header());
        }
        let more = more.unwrap_or_default();
        add(
            file,
            name.start,
            format!("CUPORT_MODULE_KERNEL({text}{more});"),
        );
    }
    for &file in &unit.closure {
        for (index, variable) in model.tree(file).variables.iter().enumerate() {
            let id = Ref::new(file, VariableId::new(index));
            let is_named = variable.role == Role::Global
                && variable.qualifiers.any(Qualifiers::STORAGE)
                && !variable.qualifiers.any(Qualifiers::SHARED)
                && !variable.says.contains(Says::EXTERN)
                && model.tree(file).template_of(variable.scope).is_none();
            if let Some(name) = variable.name.filter(|_| is_named && has_object(model, id))
                && let Some(text) = spell(id.with(variable.scope), name)
            {
                let text = text.trim_start_matches(':');
                add(file, name.start, format!("CUPORT_MODULE_VARIABLE({text});"));
            }
        }
    }
    editor.add_lines(unit.file, &lines);
}

/// A line, under the `#if`s that a word is under. A build may make several modules of one source.
fn under_conditions(model: &Model, file: usize, at: At, line: String) -> Vec<String> {
    let syntax = &model.inputs.facts[file].syntax;
    let (mut lines, mut index) = (vec![line], syntax.branch_of(model.site(file, at).token()));
    while index != 0 {
        let branch = &syntax.branches[index];
        let chain = (branch.first..=index).map(|it| &syntax.branches[it]);
        let heads = chain.filter(|it| it.first == branch.first).map(|it| {
            let bytes = syntax.directives[it.directive].bytes.clone();
            syntax.text[bytes].trim_end().to_owned()
        });
        let heads = Vec::from_iter(heads);
        if !branch.is_guard && !heads.iter().any(|it| it.contains("__CUDA")) {
            lines.splice(0..0, heads);
            lines.push("#endif".to_owned());
        }
        index = branch.parent;
    }
    lines
}
