//! A CMake file as a flat list of commands.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{Node, Parser};

use crate::build::pattern;
use crate::source::bom_length;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Command {
    /// In small letters.
    pub name: String,
    pub span: Span,
    /// With their quotes.
    pub arguments: Vec<Span>,
    /// How many blocks it stands in.
    pub depth: usize,
    pub in_function: bool,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub commands: Vec<Command>,
    /// The first text that is not CMake.
    pub error: Option<Span>,
}

pub fn parse(text: &str) -> Parsed {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_cmake::LANGUAGE.into())
        .expect("the grammar matches the library");
    let start = bom_length(text.as_bytes());
    let source = format!("{}{}\n", " ".repeat(start), &text[start..]);
    // CMake takes an empty condition, and the grammar does not.
    static EMPTY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\belseif([ \t]*\(\s*\))"));
    let source = EMPTY.replace_all(&source, "else  $1");
    let Some(tree) = parser.parse(&*source, None) else {
        return Parsed::default();
    };
    let mut parsed = Parsed::default();
    let mut blocks: Vec<String> = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let span = node.start_byte().min(text.len())..node.end_byte().min(text.len());
        if node.is_error()
            || node.is_missing()
            || (node.kind().ends_with("_command") && node.has_error())
        {
            parsed.error.get_or_insert(span.start..span.start);
        }
        if !node.kind().ends_with("_command") {
            let children: Vec<Node> = node.children(&mut node.walk()).collect();
            pending.extend(children.into_iter().rev());
            continue;
        }
        let Some((name, _)) = text
            .get(span.clone())
            .and_then(|all| all.split_once('('))
            .filter(|_| !node.has_error())
        else {
            continue;
        };
        let span = span.start + (name.len() - name.trim_start().len())..span.end;
        let name = name.trim().to_ascii_lowercase();
        if matches!(
            name.as_str(),
            "endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro"
        ) {
            blocks.pop();
        }
        let in_function = blocks
            .iter()
            .any(|block| block == "function" || block == "macro");
        let depth = blocks.len();
        if matches!(
            name.as_str(),
            "if" | "foreach" | "while" | "function" | "macro"
        ) {
            blocks.push(name.clone());
        }
        parsed.commands.push(Command {
            name,
            span,
            arguments: arguments(node),
            depth,
            in_function,
        });
    }
    parsed
}

fn arguments(command: Node) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for list in command
        .children(&mut command.walk())
        .filter(|child| child.kind() == "argument_list")
    {
        for argument in list
            .children(&mut list.walk())
            .filter(|child| child.kind() == "argument")
        {
            // `-DNAME="a b"` is one argument.
            match spans
                .last_mut()
                .filter(|last| last.end == argument.start_byte())
            {
                Some(last) => last.end = argument.end_byte(),
                None => spans.push(argument.byte_range()),
            }
        }
    }
    spans
}

/// Whether a command makes the target that its first argument names, of the sources that follow.
/// Besides CMake's own, these are the commands of packages that hand their arguments on to those.
pub fn adds_target(command: &str) -> bool {
    let packages = "ament_auto_ nanobind_ pybind11_ python_ python3_ qt_ qt6_";
    let mut rests = packages
        .split(' ')
        .filter_map(|it| command.strip_prefix(it));
    let rest = rests.next().unwrap_or(command);
    matches!(rest, "add_executable" | "add_library") || (rest == "add_module" && rest != command)
}

/// The index of the command that ends the block, or the branch of an `if`, opened at `start`.
pub fn block_end(commands: &[Command], start: usize) -> usize {
    let depth = commands[start].depth
        - usize::from(commands[start].name.starts_with("else") && commands[start].depth > 0);
    let ends = |command: &Command| {
        command.depth <= depth || (command.depth == depth + 1 && command.name.starts_with("else"))
    };
    (start + 1..commands.len())
        .find(|&index| ends(&commands[index]))
        .unwrap_or(commands.len())
}

/// The options and names in a command's arguments, through quotes, lists and the values of
/// conditional generator expressions.
pub fn atoms(text: &str, arguments: &[Span]) -> Vec<Span> {
    let mut atoms = Vec::new();
    // For each expression that is open, whether commas part its values.
    let mut open: Vec<bool> = Vec::new();
    for argument in arguments {
        let bytes = &text.as_bytes()[..argument.end];
        let quoted = bytes[argument.start] == b'"' && argument.len() > 1;
        let (mut at, end) = (
            argument.start + usize::from(quoted),
            argument.end - usize::from(quoted),
        );
        let mut start = at;
        while at < end {
            let rest = &bytes[at..end];
            let prefix = if at == start {
                condition_length(rest)
            } else {
                0
            };
            let gap = match rest[0] {
                _ if prefix > 0 => {
                    open.extend((rest[0] == b'$').then(|| rest.starts_with(CHOICE)));
                    prefix
                }
                b'>' if open.pop().is_some() => 1,
                b',' if open.last() == Some(&true) => 1,
                b';' | b' ' | b'\t' | b'\r' | b'\n' => 1,
                _ => 0,
            };
            if gap > 0 {
                atoms.extend((start < at).then_some(start..at));
                start = at + gap;
            }
            at += gap.max(if gap == 0 { unit_length(rest) } else { 0 });
        }
        atoms.extend((start < end).then_some(start..end));
    }
    atoms
}

const CHOICE: &[u8] = b"$<IF:";

/// The length of `$<CONDITION:`, `$<IF:CONDITION,` or `SHELL:` at the start.
fn condition_length(bytes: &[u8]) -> usize {
    for (opening, sign) in [(CHOICE, b','), (b"$<", b':')] {
        if let Some(rest) = bytes
            .strip_prefix(opening)
            .filter(|it| it.starts_with(b"$<"))
        {
            let end = opening.len() + unit_length(rest);
            return if bytes.get(end) == Some(&sign) {
                end + 1
            } else {
                0
            };
        }
    }
    let starts = ["SHELL:", "$<BUILD_INTERFACE:", "$<LINK_ONLY:"];
    starts
        .iter()
        .find(|start| bytes.starts_with(start.as_bytes()))
        .map_or(0, |start| start.len())
}

/// The length of what is not to be split at the start: a quotation, an expression or a byte.
fn unit_length(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"$<") {
        let mut depth = 0;
        let closes = |byte: &u8| {
            depth += i32::from(*byte == b'<') - i32::from(*byte == b'>');
            *byte == b'>' && depth == 0
        };
        return bytes.iter().position(closes).map_or(1, |at| at + 1);
    }
    let quote = ["\\\"", "\"", "'"]
        .into_iter()
        .find(|quote| bytes.starts_with(quote.as_bytes()));
    let closed = quote
        .and_then(|q| Some(memchr::memmem::find(&bytes[q.len()..], q.as_bytes())? + 2 * q.len()));
    closed.unwrap_or(1)
}
