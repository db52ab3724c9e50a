//! C++ and CUDA in the strings that `load_inline` compiles.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::script::{Notes, Script, children};
use super::{Nested, RUNTIME};
use crate::build::template::has_kernel;
use crate::diagnostic::{Code, Diagnostic};
use crate::edit::Edit;
use crate::source::{Kind, SourceFile};

/// What `load_inline` puts before the strings, and what stands between two while they are migrated.
const OPENING: &str = "#include <torch/types.h>\n";
const PARTING: &str = "\n#pragma cuport_next_string\n";

/// Migrates the strings. `result` gathers what they need, and the ones that are dealt with.
pub fn rewrite<'a>(script: &Script<'a>, nested: Nested, notes: &mut Notes, result: &mut Inlined) {
    let calls = script
        .of_kind("call")
        .filter(|it| script.callee(*it) == "load_inline");
    let mut units = Vec::new();
    for call in calls {
        let mut device = Vec::new();
        for (position, name, kind) in [
            (2, "cuda_sources", Kind::Cuda),
            (1, "cpp_sources", Kind::Cpp),
        ] {
            let mut found = Vec::new();
            if let Some(argument) = script.argument(call, position, name) {
                strings(script, argument, 8, &mut found);
            }
            match kind {
                Kind::Cuda => device = found,
                _ => units.push((std::mem::take(&mut device), found)),
            }
        }
    }
    // A file may hand its strings to a function of its own, which calls `load_inline`.
    let listed = BTreeSet::from_iter(
        units
            .iter()
            .flat_map(|it| [&it.0, &it.1])
            .flatten()
            .map(Node::id),
    );
    let is_loose = |it: &Node| !listed.contains(&it.id()) && is_source(script, *it);
    let loose = script
        .of_kind("string")
        .filter(|it| !units.is_empty() && is_loose(it));
    let loose = Vec::from_iter(loose.map(|it| (vec![it], Vec::new())));
    for (device, host) in units.into_iter().chain(loose) {
        migrate(script, [device, host], nested, notes, result);
    }
}

#[derive(Default)]
pub struct Inlined {
    pub headers: BTreeSet<String>,
    pub libraries: BTreeSet<String>,
    /// The ids of the strings.
    pub done: BTreeSet<usize>,
}

/// Whether a string holds a kernel, and is no documentation.
pub fn is_source(script: &Script, string: Node) -> bool {
    let text = &script.text[script.inside(string)];
    text.contains(&b'{')
        && text.contains_str("__")
        && has_kernel(text)
        && string
            .parent()
            .is_some_and(|it| it.kind() != "expression_statement")
}

/// The strings that an argument is made of, in their order.
fn strings<'a>(script: &Script<'a>, node: Node<'a>, depth: usize, found: &mut Vec<Node<'a>>) {
    let inner = match node.kind() {
        "string" => return found.push(node),
        "identifier" => script.assigned(node).collect(),
        "list" | "tuple" | "parenthesized_expression" | "concatenated_string" => children(node),
        "binary_operator" if script.field(node, "operator") == "+" => children(node),
        _ => Vec::new(),
    };
    for next in inner.into_iter().filter(|_| depth > 0) {
        strings(script, next, depth - 1, found);
    }
}

/// Whether the text is the compiler's as it stands: nothing is filled in, and no piece follows on
/// the same line of code.
fn is_plain(script: &Script, string: Node, text: &[u8]) -> bool {
    let is_filled = children(string)
        .iter()
        .any(|it| it.kind() == "interpolation");
    let is_whole = || {
        let count = |byte: u8| text.iter().filter(|it| **it == byte).count();
        count(b'{') == count(b'}')
            && count(b'(') == count(b')')
            && (text.ends_with(b"\n")
                || text.trim_end().ends_with(b";")
                || text.trim_end().ends_with(b"}"))
    };
    let parent = string.parent().unwrap_or(string);
    let is_template = |it: Node| {
        let name = script.field(parent, "left");
        let is_used = it.named_child(0).is_some_and(|first| {
            first == string || (!name.is_empty() && script.source(first) == name)
        });
        is_used
            && (script.field(it, "operator") == "%"
                || matches!(&*script.field(it, "attribute"), "format" | "replace"))
    };
    let is_piece = matches!(parent.kind(), "binary_operator" | "concatenated_string");
    !is_filled
        && !script
            .source(children(string)[0])
            .contains(['f', 'F', 'b', 'B'])
        && (!is_piece || is_whole())
        && !script
            .of_kind("attribute")
            .chain(script.of_kind("binary_operator"))
            .any(is_template)
}

/// `parts` has the strings for nvcc, then those for the host's compiler.
fn migrate<'a>(
    script: &Script<'a>,
    parts: [Vec<Node<'a>>; 2],
    nested: Nested,
    notes: &mut Notes,
    result: &mut Inlined,
) {
    let (mut files, mut origins) = (Vec::new(), Vec::new());
    for (strings, (path, kind)) in parts
        .iter()
        .zip([("a.cu", Kind::Cuda), ("b.cpp", Kind::Cpp)])
    {
        let (mut text, mut from) = (OPENING.as_bytes().to_vec(), vec![0; OPENING.len()]);
        for &string in strings {
            let (bytes, offsets) = decode(script, string);
            text.extend(PARTING.bytes().chain(bytes));
            from.resize(from.len() + PARTING.len(), string.start_byte());
            from.extend(offsets);
        }
        let path = path.into();
        files.push(SourceFile { path, kind, text });
        origins.push(from);
    }
    // `load_inline` links the runtime, and a build that names it is not asked to.
    files.push(SourceFile {
        path: "linked.txt".into(),
        kind: Kind::Build,
        text: RUNTIME.into(),
    });
    let migration = nested(files);
    result.libraries.extend(migration.libraries);
    for ((strings, file), from) in parts.iter().zip(migration.files).zip(origins) {
        result.headers.extend(file.headers);
        let new = file.output.map(|it| it.text);
        let mut pieces = new.iter().flat_map(|it| it.split_str(PARTING));
        // The support headers go where the first string starts.
        let mut opening = pieces.next().unwrap_or_default().replace(OPENING, "");
        let mut kept = Vec::new();
        for &string in strings {
            let (old, _) = decode(script, string);
            let piece = pieces.next().unwrap_or(&old);
            let blank = piece.len() - piece.trim_start_with(|it| matches!(it, '\r' | '\n')).len();
            let text = [
                &piece[..blank],
                &std::mem::take(&mut opening),
                &piece[blank..],
            ]
            .concat();
            if !result.done.insert(string.id()) {
                continue;
            } else if text != old && !is_plain(script, string, &old) {
                let message = "this CUDA source is put together at run time, and is not migrated";
                let help = "Write it as one plain string, and pass what varies as `-D` options.";
                notes.report(Code::RuntimeCompilation, children(string)[0], message, help);
                continue;
            } else if text != old {
                notes.edits.push(Edit::replace(
                    script.inside(string),
                    encode(script, string, &text),
                ));
            }
            kept.push(string.byte_range());
        }
        for found in file.diagnostics {
            let at = |offset: usize| from.get(offset).or(from.last()).copied().unwrap_or(0);
            let range = at(found.range.start)..at(found.range.end).max(at(found.range.start));
            if kept.iter().any(|it| it.contains(&range.start)) {
                notes.diagnostics.push(Diagnostic { range, ..found });
            }
        }
    }
}

fn is_raw(script: &Script, string: Node) -> bool {
    script.source(children(string)[0]).contains(['r', 'R'])
}

/// The text that a string stands for, and where each of its bytes is written.
fn decode(script: &Script, string: Node) -> (Vec<u8>, Vec<usize>) {
    let (inside, has_escapes) = (script.inside(string), !is_raw(script, string));
    let (mut decoded, mut at) = ((Vec::new(), Vec::new()), inside.start);
    while at < inside.end {
        let (byte, length) = match script.text[at..inside.end] {
            [b'\\', b'\n', ..] if has_escapes => (None, 2),
            [b'\\', b'\r', b'\n', ..] if has_escapes => (None, 3),
            [b'\\', b'n', ..] if has_escapes => (Some(b'\n'), 2),
            [b'\\', b't', ..] if has_escapes => (Some(b'\t'), 2),
            [b'\\', byte @ (b'\\' | b'"' | b'\''), ..] if has_escapes => (Some(byte), 2),
            _ => (Some(script.text[at]), 1),
        };
        decoded.extend(byte.map(|byte| (byte, at)));
        at += length;
    }
    decoded
}

fn encode(script: &Script, string: Node, text: &[u8]) -> Vec<u8> {
    let opening = script.source(children(string)[0]);
    let (prefix, quotes) = opening.split_at(opening.find(['"', '\'']).unwrap_or(0));
    match (is_raw(script, string), quotes.len()) {
        (true, 1) => text.replace("\n", format!("{quotes} \"\\n\" {prefix}{quotes}")),
        (true, _) => text.to_vec(),
        (false, length) => {
            let text = text
                .replace("\\", "\\\\")
                .replace(quotes, format!("\\{quotes}"));
            if length == 1 {
                text.replace("\n", "\\n")
            } else {
                text
            }
        }
    }
}
