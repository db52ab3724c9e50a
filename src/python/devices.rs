//! Gives Python that names CUDA's device the one that migrated kernels run on.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::device_names::{is_asserted, is_device};
use super::script::{Notes, Script, ancestors, arguments, call_of, children};
use super::setup::{head, is_within};
use crate::diagnostic::Code;
use crate::edit::{Edit, Part};

/// The functions that a file gets if it needs them, so that it depends on nothing but PyTorch. They
/// ask when they are called, since asking starts the GPUs' driver. `$` starts their names.
const DEVICE: &str = "def $device() -> torch.device:
    \"\"\"Where the kernels run: on PyTorch's kind of GPU, or on the CPU if there is none.\"\"\"
    return torch.accelerator.current_accelerator(check_available=True) or torch.device(\"cpu\")
";
const NUMBERED: &str = "def $device_at(which: \"int | str | torch.device | None\") -> torch.device:
    if which is None or $device().type == \"cpu\":
        return $device()
    return torch.device(which)
";
const GUARD: &str = "def $device_guard(which: \"int | str | torch.device | None\") -> object:
    module = torch.get_device_module($device())
    return module.stream(None) if module is torch.cpu else module.device(which)
";

/// What `torch.xpu` and `torch.cpu` have too, and what the CPU has only a part of.
const EVERYWHERE: &[&str] = &[
    "is_available",
    "device_count",
    "set_device",
    "stream",
    "synchronize",
];
const ON_GPUS: &[&str] = &["current_device", "current_stream", "Stream", "Event"];
/// What the CPU lacks, each with what serves there.
const STAND_INS: &[(&str, &str)] = &[
    ("empty_cache reset_peak_memory_stats", "lambda *_: None"),
    ("manual_seed manual_seed_all", "torch.manual_seed"),
    ("get_device_name", "lambda *_: \"CPU\""),
    ("is_bf16_supported", "lambda *_: True"),
    (
        "memory_allocated max_memory_allocated memory_reserved max_memory_reserved",
        "lambda *_: 0",
    ),
];

const NEUTRAL_HELP: &str =
    "Use `torch.accelerator` or `torch.get_device_module`, or run it for CUDA only.";

struct Rewriter<'a, 's> {
    script: &'s Script<'a>,
    notes: &'s mut Notes,
    /// What the added functions' names start with.
    prefix: &'static str,
    /// The added functions, each with its first use.
    used: BTreeMap<&'static str, Node<'a>>,
}

/// `has_own_cuda` says that a class of the project has a method `cuda`, and no `to`.
pub fn rewrite(script: &Script, has_own_cuda: bool, notes: &mut Notes) {
    let is_taken = script
        .of_kind("identifier")
        .any(|it| script.source(it).starts_with("_device"));
    let done = Vec::from_iter(notes.edits.iter().map(|it| it.range.clone()));
    let mut rewriter = Rewriter {
        script,
        notes,
        prefix: if is_taken { "_kernel_" } else { "_" },
        used: BTreeMap::new(),
    };
    for (chain, name) in script.uses().filter(|it| it.1.starts_with("torch.")) {
        if !done.iter().any(|it| it.contains(&chain.start_byte())) {
            rewriter.name(chain, &name);
        }
    }
    for &node in &script.nodes {
        match (node.kind(), &*script.field(node, "attribute")) {
            ("attribute", "cuda") => rewriter.transfer(node, has_own_cuda),
            ("attribute", "is_cuda") => rewriter.test(node),
            ("string", _) => rewriter.string(node),
            _ => {}
        }
    }
    rewriter.define();
}

impl<'a> Rewriter<'a, '_> {
    /// Replaces a node by parts in whose text `$` starts the names of the added functions.
    fn put(&mut self, node: Node<'a>, mut parts: Vec<Part>) {
        let is_scripted = |it: Node| {
            let is_script =
                |it: Node| it.kind() == "decorator" && self.script.source(it).contains("script");
            it.kind() == "decorated_definition" && children(it).into_iter().any(is_script)
        };
        if ancestors(node).any(is_scripted) {
            let message = "TorchScript cannot ask which device the kernels run on";
            return self.notes.report(
                Code::NoEquivalent,
                node,
                message,
                "Pass the device as an argument.",
            );
        }
        for part in &mut parts {
            let Part::Text(bytes) = part else { continue };
            let text = String::from_utf8_lossy(bytes);
            let more = [
                ("$device_at", NUMBERED),
                ("$device_guard", GUARD),
                ("$device", DEVICE),
            ];
            for (_, function) in more.into_iter().filter(|it| text.contains(it.0)) {
                let first = self.used.entry(function).or_insert(node);
                *first = std::cmp::min_by_key(*first, node, Node::start_byte);
            }
            *bytes = text.replace('$', self.prefix).into();
        }
        let range = node.byte_range();
        self.notes.edits.push(Edit { range, parts });
    }

    fn define(&mut self) {
        let Some(first) = self.used.values().copied().min_by_key(Node::start_byte) else {
            return;
        };
        let (script, at) = (self.script, self.script.place_before(first));
        let functions = [DEVICE, NUMBERED, GUARD]
            .into_iter()
            .filter(|it| self.used.contains_key(it));
        let functions: String = functions.map(|it| format!("\n\n{it}")).collect();
        let blank_lines = script.text[at..]
            .iter()
            .take_while(|it| it.is_ascii_whitespace());
        let gap =
            "\n".repeat(2usize.saturating_sub(blank_lines.filter(|it| **it == b'\n').count()));
        let import = if script.has_imported("torch", at) {
            ""
        } else {
            "import torch\n"
        };
        let text = format!("{import}{functions}{gap}").replace('$', self.prefix);
        self.notes.edits.push(script.lines(at, &text));
    }

    /// Calls `function` with some arguments more, which come first.
    fn call_with(&mut self, call: Node<'a>, function: &str, first: &str) {
        let rest = arguments(call);
        let mut parts = vec![Part::from(&format!("{function}({first}"))];
        if let Some(next) = rest.first() {
            parts.extend([
                Part::from(", "),
                Part::Keep(next.start_byte()..call.end_byte() - 1),
            ]);
        }
        self.put(call, [parts, vec![Part::from(")")]].concat());
    }

    fn name(&mut self, chain: Node<'a>, name: &str) {
        let call = call_of(chain);
        let is_positional = |it: &Node| it.kind() != "keyword_argument";
        let by_keywords = call.filter(|it| !arguments(*it).iter().any(is_positional));
        let is_decorator = chain.parent().is_some_and(|it| it.kind() == "decorator");
        let member = name
            .strip_prefix("torch.cuda.")
            .map(|it| it.split('.').next().unwrap_or(it));
        let last = name.rsplit('.').next().unwrap_or_default();
        match (member, last, by_keywords) {
            (Some("amp"), "autocast", Some(call)) => {
                let first = match self.script.keyword(call, "dtype") {
                    Some(_) => "$device().type",
                    None => "$device().type, dtype=torch.float16",
                };
                self.call_with(call, "torch.amp.autocast", first);
            }
            (Some("amp"), "GradScaler", Some(call)) => {
                self.call_with(call, "torch.amp.GradScaler", "$device().type")
            }
            (Some("amp"), "custom_fwd" | "custom_bwd", _)
                if is_decorator || by_keywords.is_some() =>
            {
                let function = format!("torch.amp.{last}");
                self.call_with(
                    call.unwrap_or(chain),
                    &function,
                    "device_type=$device().type",
                );
            }
            (Some("device"), "device", _) => self.put(chain, vec!["$device_guard".into()]),
            (Some(member), ..) => self.member(chain, name, member),
            (None, "is_autocast_enabled" | "get_autocast_gpu_dtype", Some(call))
                if arguments(call).is_empty() =>
            {
                let function = format!("torch.{}", last.replace("_gpu", ""));
                self.call_with(call, &function, "$device().type");
            }
            _ if is_within(name, "torch.version.cuda") => {
                let message = "this is `None` where PyTorch is not built for CUDA";
                self.notes
                    .report(Code::Differs, chain, message, NEUTRAL_HELP);
            }
            _ => {}
        }
    }

    fn member(&mut self, chain: Node<'a>, name: &str, member: &str) {
        let full = format!("torch.cuda.{member}");
        let node = head(chain, name, &full).unwrap_or(chain);
        let module = "torch.get_device_module($device())";
        let mut stand_ins = STAND_INS.iter();
        let to = match stand_ins.find(|it| it.0.split(' ').any(|it| it == member)) {
            Some((_, on_cpu)) => format!("getattr({module}, \"{member}\", {on_cpu})"),
            None if EVERYWHERE.contains(&member) || ON_GPUS.contains(&member) => {
                format!("{module}.{member}")
            }
            None if member == "OutOfMemoryError" => return,
            None => {
                let message = format!("`{full}` works under CUDA and ROCm alone");
                return self
                    .notes
                    .report(Code::NoEquivalent, node, message, NEUTRAL_HELP);
            }
        };
        // Before Python 3.12, an f-string cannot hold its own quotes.
        let around = ancestors(node).find(|it| it.kind() == "string");
        let is_taken = around.is_some_and(|it| self.script.source(it).ends_with('"'));
        let to = if is_taken { to.replace('"', "'") } else { to };
        self.put(node, vec![Part::from(&to)]);
        if ON_GPUS.contains(&member) || to.ends_with(": 0)") {
            let message = format!("`{full}` does less on the CPU than on a GPU");
            self.notes
                .report(Code::Differs, node, message, NEUTRAL_HELP);
        }
    }

    /// `x.cuda(...)`
    fn transfer(&mut self, method: Node<'a>, has_own_cuda: bool) {
        let (Some(call), Some(object)) = (call_of(method), method.child_by_field_name("object"))
        else {
            return;
        };
        let (all, device) = (arguments(call), self.script.argument(call, 0, "device"));
        let is_device =
            |it: &Node| device.is_some_and(|device| it.byte_range().contains(&device.start_byte()));
        let others = Vec::from_iter(all.iter().filter(|it| !is_device(it)));
        let is_plain = |it: &&Node| it.kind() == "keyword_argument";
        if has_own_cuda
            || !others.iter().all(is_plain)
            || all.iter().any(|it| it.kind().ends_with("splat"))
        {
            let message = "this `cuda()` may not be PyTorch's usual one, and stays";
            return self
                .notes
                .report(Code::NoEquivalent, call, message, "Write `.to(device)`.");
        }
        let name = method.child_by_field_name("attribute").unwrap_or(object);
        let mut parts = vec![Part::Keep(call.start_byte()..name.start_byte())];
        match device {
            Some(it) => parts.extend([
                "to($device_at(".into(),
                Part::Keep(it.byte_range()),
                ")".into(),
            ]),
            None => parts.push("to($device()".into()),
        }
        parts.extend(
            others
                .iter()
                .flat_map(|it| [", ".into(), Part::Keep(it.byte_range())]),
        );
        self.put(call, [parts, vec![")".into()]].concat());
    }

    /// `x.is_cuda`
    fn test(&mut self, node: Node<'a>) {
        let (script, Some(parent), Some(object)) = (
            self.script,
            node.parent(),
            node.child_by_field_name("object"),
        ) else {
            return;
        };
        let is_settings = ["self", "args", "opt", "opts", "config", "cfg", "ctx"]
            .contains(&&*script.source(object));
        let is_assigned =
            parent.kind() == "assignment" && parent.child_by_field_name("left") == Some(node);
        // A demand for a CPU tensor must hold where the kernels run on the CPU.
        let is_demand = parent.kind() == "not_operator" && is_asserted(parent);
        if is_settings || is_assigned || is_demand || call_of(node).is_some() {
            return;
        }
        let binds_tighter = matches!(
            parent.kind(),
            "comparison_operator"
                | "binary_operator"
                | "unary_operator"
                | "attribute"
                | "not_operator"
        );
        let (open, close) = if binds_tighter { ("(", ")") } else { ("", "") };
        let test = format!(".device.type == $device().type{close}");
        self.put(
            node,
            vec![
                open.into(),
                Part::Keep(object.byte_range()),
                Part::from(&test),
            ],
        );
    }

    /// `"cuda"`, `"cuda:1"` and `f"cuda:{rank}"`
    fn string(&mut self, node: Node<'a>) {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:cuda(:[\w%{}.\[\]()]*)?|CUDA)$").expect("the pattern is valid")
        });
        let (script, content) = (self.script, self.script.content(node));
        let Some(found) = NAME.captures(&content) else {
            return;
        };
        let parent = node.parent().unwrap_or(node);
        let call = parent.parent().filter(|_| parent.kind() == "argument_list");
        let callee = call.map(|it| script.callee(it)).unwrap_or_default();
        let is_demand = script.source(parent).contains("!=") && is_asserted(parent);
        if is_demand
            || matches!(&*callee, "join" | "Path" | "print")
            || (content == "CUDA" && callee != "impl" && callee != "Library")
        {
            return;
        }
        if content == "CUDA" || !is_device(script, node) || content.contains("current_device") {
            let message = "if this names a device, it is there under CUDA and ROCm alone";
            return self
                .notes
                .report(Code::Differs, node, message, NEUTRAL_HELP);
        }
        let Some(number) = found.get(1) else {
            return self.put(node, vec!["$device().type".into()]);
        };
        let inside = script.inside(node);
        let rest = Part::Keep(inside.start + number.start()..node.end_byte());
        let opening = Part::Keep(node.start_byte()..inside.start);
        self.put(
            node,
            vec!["($device().type + ".into(), opening, rest, ")".into()],
        );
    }
}
