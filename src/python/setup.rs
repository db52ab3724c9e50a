//! Points a file that builds an extension to `cuport/cpp_extension.py`.
//!
//! The file goes on computing its sources and options as it did, whichever way that is. That module
//! takes them when the build runs, and answers its questions about CUDA.

use std::path::Path;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::script::{Notes, Script, children};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::edit::Edit;

pub const UPSTREAM: &str = "torch.utils.cpp_extension";
pub const OURS: &str = "cuport.cpp_extension";

/// Ends the line by which a migrated file finds that module.
const MARK: &str = "# for cuport/";

/// What `sycl_toolkit` answers in any file that builds, and what in one that does nothing else.
const ABOUT_COMPILER: &[&str] = &[
    "torch.version.cuda",
    "torch.version.hip",
    "torch.cuda.get_device_capability",
    "torch.cuda.get_arch_list",
];
const ABOUT_MACHINE: &[&str] = &[
    "torch.cuda.is_available",
    "torch.cuda.device_count",
    "torch.cuda.current_device",
    "torch.cuda.get_device_name",
    "torch.cuda.get_device_properties",
];

/// Whether the file describes a package's build, as opposed to building when it is imported.
pub fn is_setup(script: &Script) -> bool {
    let is_extension =
        |name: &str| name.ends_with(".CUDAExtension") || name.ends_with(".BuildExtension");
    script.path.ends_with("setup.py") || script.uses().any(|it| is_extension(&it.1))
}

/// Whether `name` is `start`, or something in it.
pub fn is_within(name: &str, start: &str) -> bool {
    (name.strip_prefix(start)).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The part of a chain that names `start`.
pub fn head<'a>(mut chain: Node<'a>, name: &str, start: &str) -> Option<Node<'a>> {
    for _ in name.get(start.len()..)?.matches('.') {
        chain = chain.child_by_field_name("object")?;
    }
    Some(chain)
}

/// A file's part in the build.
pub struct Role<'a> {
    pub is_setup: bool,
    /// Its packages build kernels when they are imported.
    pub installs_loader: bool,
    /// The outermost folder of the package that it is installed with.
    pub package: Option<&'a Path>,
}

/// Gives the first place that needs the module, if any does.
pub fn rewrite<'a>(script: &Script<'a>, role: Role, notes: &mut Notes) -> Option<Node<'a>> {
    let is_setup = role.is_setup;
    if script.text.contains_str(MARK) {
        return None;
    }
    let mut changed = Vec::from_iter(
        script
            .nodes
            .iter()
            .copied()
            .filter(|it| import(script, *it, notes)),
    );
    let mut lines = Vec::new();
    for (chain, name) in script.uses().filter(|it| is_within(&it.1, UPSTREAM)) {
        if let Some(module) = head(chain, &name, UPSTREAM).filter(|it| it.kind() == "attribute") {
            notes.replace(module, OURS);
            changed.push(module);
            lines = vec![format!("import {OURS}")];
        }
    }
    if changed.is_empty() && !is_setup {
        return None;
    }

    let about_machine = ABOUT_MACHINE.iter().filter(|_| is_setup);
    let questions = Vec::from_iter(ABOUT_COMPILER.iter().chain(about_machine));
    let count = changed.len();
    for (chain, name) in script.uses() {
        let asked = questions.iter().find(|it| is_within(&name, it));
        if let Some(node) = asked.and_then(|it| head(chain, &name, it)) {
            let last = asked.and_then(|it| it.rsplit('.').next());
            notes.replace(node, &format!("sycl_toolkit.{}", last.unwrap_or_default()));
            changed.push(node);
        }
    }
    let search = script
        .of_kind("string")
        .find(|it| is_setup && finds_nvcc(script, *it));
    if changed.len() > count || search.is_some() {
        lines.push(format!("from {OURS} import sycl_toolkit"));
    }
    lines.extend(search.map(|_| "sycl_toolkit.export()".to_owned()));
    if is_setup {
        skip_prebuilt_wheels(script, notes);
    }

    if role.installs_loader {
        lines.push("import cuport.with_package".to_owned());
        changed.extend(script.of_kind("call").next());
    }

    let first = changed
        .into_iter()
        .chain(search)
        .min_by_key(Node::start_byte)?;
    let folder = |path: &Path| {
        let up = script.path.components().count() - path.components().count() - 1;
        format!("pathlib.Path(__file__).resolve().parents[{up}]")
    };
    let installed = role.package.map(|top| {
        format!(
            "sys.path.append(str({} / \"_cuport\"))  # once installed",
            folder(top)
        )
    });
    lines.splice(..0, installed);
    let root = folder(Path::new(""));
    let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let at = script.place_before(first);
    let missing = ["pathlib", "sys"]
        .into_iter()
        .filter(|it| !script.has_imported(it, at));
    let imports: String = missing.map(|it| format!("import {it}\n")).collect();
    let text = format!(
        "{imports}\n\
         sys.path.append(str({root}))  {MARK}\n{lines}"
    );
    notes.edits.insert(0, script.lines(at, &text));
    Some(first)
}

/// Tells whether the node imports the module, and now imports ours.
fn import(script: &Script, node: Node, notes: &mut Notes) -> bool {
    let names = || children(node);
    match (node.kind(), &*script.field(node, "module_name")) {
        ("import_from_statement", UPSTREAM) => notes.replace(names()[0], OURS),
        ("import_from_statement", "torch.utils") => {
            let is_it = |it: &Node| script.source(*it).split(' ').next() == Some("cpp_extension");
            match names().into_iter().find(is_it) {
                Some(_) if names().len() == 2 => notes.replace(names()[0], "cuport"),
                Some(name) => {
                    let again = format!("; from cuport import {}", script.source(name));
                    notes.edits.push(Edit::insert(node.end_byte(), again));
                }
                None => return false,
            }
        }
        // Without an alias it binds `torch`, and each use is changed.
        ("aliased_import", _) if script.field(node, "name") == UPSTREAM => {
            notes.replace(names()[0], OURS)
        }
        _ => return false,
    }
    true
}

/// Whether a string is a way to the toolkit that does not go through PyTorch.
fn finds_nvcc(script: &Script, string: Node) -> bool {
    let is_key = |it: Node| matches!(it.kind(), "pair" | "subscript" | "comparison_operator");
    match script.content(string).split(' ').next() {
        Some("CUDA_HOME" | "CUDA_PATH") => !script.content(string).contains(' '),
        Some("nvcc" | "which") => {
            script.content(string).contains("nvcc") && !string.parent().is_some_and(is_key)
        }
        _ => false,
    }
}

/// Some packages download a wheel in place of building one, and that would hold the CUDA build.
fn skip_prebuilt_wheels(script: &Script, notes: &mut Notes) {
    let is_download = |call: &Node| matches!(&*script.callee(*call), "urlretrieve" | "urlopen");
    for download in script.of_kind("call").filter(is_download) {
        let around = |kind| super::script::ancestors(download).find(|it| it.kind() == kind);
        let (Some(method), Some(class)) =
            (around("function_definition"), around("class_definition"))
        else {
            continue;
        };
        let body = method.child_by_field_name("body");
        if let Some(body) = body.filter(|_| script.field(class, "superclasses").contains("wheel"))
            && script.field(method, "name") == "run"
        {
            let start = body.start_byte();
            let indent =
                String::from_utf8_lossy(&script.text[start - body.start_position().column..start]);
            let line =
                format!("return super().run()  # A prebuilt wheel holds the CUDA build.\n{indent}");
            notes.edits.push(script.lines(start, &line));
            let message = "a prebuilt wheel is no longer downloaded";
            let help = "It would hold the CUDA build, so the package is always built from source.";
            let found = Diagnostic::new(Code::BuildStep, download.byte_range(), message, help);
            notes.report_as(Severity::Note, found);
        }
    }
}
