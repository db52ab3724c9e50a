//! The sources, folders and macros that a build gives its extensions, as far as they can be told
//! without running it. They guide the migration; the build itself still computes its own.

use std::path::{Path, PathBuf};

use path_clean::PathClean;
use tree_sitter::Node;

use super::script::{Notes, Script, ancestors, arguments, children};
use crate::build::Flags;
use crate::diagnostic::Code;
use crate::source::Project;

/// Stands for text that only running the file would tell.
const UNKNOWN: &str = "\u{2026}";

/// No expression is followed deeper, and none has more values.
const DEPTH: usize = 16;
const MOST: usize = 4096;

/// One call that makes an extension. Each text comes with the node that has it.
pub struct Extension<'a> {
    /// Paths or patterns, relative to the root.
    sources: Vec<(String, Node<'a>)>,
    for_nvcc: Vec<String>,
    for_cxx: Vec<String>,
    /// Its relative paths start at the file's own folder.
    is_in_setup: bool,
}

pub fn extensions<'a>(script: &Script<'a>) -> Vec<Extension<'a>> {
    let read = |call: Node<'a>| {
        let is_in_setup = script.callee(call) == "CUDAExtension";
        let function = script.full_name(call.child_by_field_name("function")?)?;
        if !is_in_setup && function != format!("{}.load", super::setup::UPSTREAM) {
            return None;
        }
        let all = |node: Option<Node<'a>>| node.map_or(Vec::new(), |it| values(script, it, DEPTH));
        let texts = |node| Vec::from_iter(all(node).into_iter().map(|it| it.0));
        let folders =
            ["include_dirs", "extra_include_paths"].map(|it| texts(script.keyword(call, it)));
        let mut common = Vec::from_iter(folders.concat().iter().map(|it| format!("-I{it}")));
        common.extend(macros(script, script.keyword(call, "define_macros")));
        let options = |key: &str, keyword: &str| {
            let in_setup = script
                .keyword(call, "extra_compile_args")
                .map(|it| entry(script, it, key));
            [
                common.clone(),
                texts(in_setup.flatten()),
                texts(script.keyword(call, keyword)),
            ]
            .concat()
        };
        Some(Extension {
            sources: all(script.argument(call, 1, "sources")),
            for_nvcc: options("nvcc", "extra_cuda_cflags"),
            for_cxx: options("cxx", "extra_cflags"),
            is_in_setup,
        })
    };
    script.of_kind("call").filter_map(read).collect()
}

/// A path as the script would take it, relative to the root.
fn rooted(script: &Script, path: &str) -> PathBuf {
    script.path.with_file_name("").join(path).clean()
}

impl Extension<'_> {
    /// The flags of each of the project's files that it is known to compile.
    pub fn compiles(&self, script: &Script, project: &Project) -> Vec<(PathBuf, Flags)> {
        let mut found = Vec::new();
        for (source, _) in &self.sources {
            let (path, mut files) = (rooted(script, source), Vec::new());
            files.extend(project.file(&path));
            if let (true, Ok(pattern)) = (
                source.contains('*'),
                glob::Pattern::new(&path.to_string_lossy()),
            ) {
                let options = glob::MatchOptions {
                    require_literal_separator: true,
                    ..glob::MatchOptions::new()
                };
                files.extend(
                    project
                        .files
                        .iter()
                        .filter(|it| pattern.matches_path_with(&it.path, options)),
                );
            }
            found.extend(
                files
                    .iter()
                    .map(|it| (it.path.clone(), self.flags(script, &it.path))),
            );
        }
        found
    }

    fn flags(&self, script: &Script, source: &Path) -> Flags {
        let is_cuda = source.extension().is_some_and(|it| it == "cu");
        let mut flags = Flags::default();
        for option in if is_cuda {
            &self.for_nvcc
        } else {
            &self.for_cxx
        } {
            match option.split_at_checked(2) {
                Some(("-I", folder)) if !folder.contains(UNKNOWN) && !folder.starts_with('/') => {
                    flags.include_dirs.push(rooted(script, folder))
                }
                Some(("-D", define)) => match define.trim().split_once('=') {
                    // As its own value, a macro is defined and stays a name.
                    Some((name, value)) if value.contains(UNKNOWN) && !name.contains(UNKNOWN) => {
                        flags.defines.push(format!("{name}={name}"))
                    }
                    _ if define.contains(UNKNOWN) || define.is_empty() => {}
                    _ => flags.defines.push(define.trim().to_owned()),
                },
                _ => {}
            }
        }
        flags
    }

    /// Reports the CUDA sources that were not migrated, since the project does not have them.
    pub fn check(&self, script: &Script, project: &Project, notes: &mut Notes) {
        for (source, node) in self.sources.iter().filter(|_| self.is_in_setup) {
            let path = rooted(script, source);
            let is_named = source.ends_with(".cu")
                && !source.contains(UNKNOWN)
                && !source.contains(['*', '?']);
            if is_named
                && project.file(&path).is_none()
                && project.assets.binary_search(&path).is_err()
            {
                let help = "Put it under the root, or generate it, and migrate again.";
                notes.report(
                    Code::BuildSource,
                    *node,
                    format!("`{source}` was not found"),
                    help,
                );
            }
        }
    }
}

/// The value of a variable that has just one, whichever branches run.
fn followed<'a>(script: &Script<'a>, node: Node<'a>) -> Option<Node<'a>> {
    if node.kind() != "identifier" {
        return Some(node);
    }
    let binding = script.only_binding(node)?;
    let is_optional =
        |it: Node| it.kind() == "block" && !it.byte_range().contains(&node.start_byte());
    (binding.child_by_field_name("right")).filter(|_| !ancestors(binding).any(is_optional))
}

/// A dictionary's value for a key. A list serves every key.
fn entry<'a>(script: &Script<'a>, node: Node<'a>, key: &str) -> Option<Node<'a>> {
    let node = followed(script, node)?;
    if node.kind() != "dictionary" {
        return Some(node);
    }
    let has_key = |pair: &Node| script.field(*pair, "key").trim_matches(['"', '\'']) == key;
    children(node)
        .into_iter()
        .find(has_key)?
        .child_by_field_name("value")
}

fn macros<'a>(script: &Script<'a>, list: Option<Node<'a>>) -> Vec<String> {
    let list = list
        .and_then(|it| followed(script, it))
        .filter(|it| it.kind() == "list");
    let define = |pair: Node<'a>| match &children(pair)[..] {
        [name, value] if value.kind() == "none" => {
            Some(format!("-D{}", text(script, *name, DEPTH)))
        }
        [name, value] => Some(format!(
            "-D{}={}",
            text(script, *name, DEPTH),
            text(script, *value, DEPTH)
        )),
        _ => None,
    };
    let pairs = list
        .into_iter()
        .flat_map(children)
        .filter(|it| it.kind() == "tuple");
    pairs.filter_map(define).collect()
}

fn text<'a>(script: &Script<'a>, node: Node<'a>, depth: usize) -> String {
    match &values(script, node, depth)[..] {
        [(only, _)] => only.clone(),
        _ => UNKNOWN.to_owned(),
    }
}

/// The texts that an expression is sure to hold. A list has one for each item, and so has a loop's
/// variable.
fn values<'a>(script: &Script<'a>, node: Node<'a>, depth: usize) -> Vec<(String, Node<'a>)> {
    let one = |text: &str| vec![(text.to_owned(), node)];
    let Some(depth) = depth.checked_sub(1) else {
        return one(UNKNOWN);
    };
    let of = |inner: Node<'a>| values(script, inner, depth);
    let field = |name: &str| node.child_by_field_name(name).map_or(one(UNKNOWN), of);
    let joined = |parts: Vec<Node<'a>>, gap: &str| {
        let product = |starts: Vec<(String, Node<'a>)>, ends: Vec<(String, Node<'a>)>| {
            let pairs = starts.iter().flat_map(|a| ends.iter().map(move |b| (a, b)));
            pairs
                .take(MOST)
                .map(|(a, b)| (format!("{}{gap}{}", a.0, b.0), b.1))
                .collect()
        };
        parts
            .into_iter()
            .map(of)
            .reduce(product)
            .unwrap_or_default()
    };
    let parents = |paths: Vec<(String, Node<'a>)>| {
        Vec::from_iter(
            paths
                .into_iter()
                .map(|(path, at)| (format!("{path}/.."), at)),
        )
    };
    match node.kind() {
        "string_start" | "string_end" => one(""),
        "string_content" | "integer" => one(&script.source(node)),
        "string" | "concatenated_string" => joined(children(node), ""),
        "interpolation" => field("expression"),
        "identifier" if script.source(node) == "__file__" => one("./file"),
        "identifier" => followed(script, node).map_or(one(UNKNOWN), of),
        "list" | "tuple" | "list_splat" | "parenthesized_expression" => {
            children(node).into_iter().flat_map(of).take(MOST).collect()
        }
        "list_comprehension" if children(node).len() == 2 => field("body"),
        "attribute" if script.field(node, "attribute") == "parent" => parents(field("object")),
        "binary_operator" => match &*script.field(node, "operator") {
            "+" if children(node).iter().any(|it| is_list(script, *it, depth)) => {
                children(node).into_iter().flat_map(of).take(MOST).collect()
            }
            "+" => joined(children(node), ""),
            "/" => joined(children(node), "/"),
            _ => one(UNKNOWN),
        },
        "call" => {
            let object = node
                .child_by_field_name("function")
                .and_then(|it| it.child_by_field_name("object"));
            let first = || arguments(node).first().map_or(one(UNKNOWN), |it| of(*it));
            let is_function = object.is_none_or(|it| script.full_name(it).is_some());
            match (&*script.callee(node), object) {
                ("join" | "Path", _) if is_function => joined(arguments(node), "/"),
                ("dirname", _) => parents(first()),
                ("abspath" | "realpath" | "str" | "list" | "sorted" | "glob", _) if is_function => {
                    first()
                }
                ("resolve" | "absolute", Some(path)) => of(path),
                _ => one(UNKNOWN),
            }
        }
        _ => one(UNKNOWN),
    }
}

fn is_list<'a>(script: &Script<'a>, node: Node<'a>, depth: usize) -> bool {
    let inner = |it: Node<'a>| depth > 0 && is_list(script, it, depth - 1);
    match node.kind() {
        "list" | "list_comprehension" | "tuple" => true,
        "identifier" => script.assigned(node).next().is_some_and(inner),
        "call" => matches!(&*script.callee(node), "glob" | "list" | "sorted"),
        "binary_operator" => children(node).into_iter().any(inner),
        _ => false,
    }
}
