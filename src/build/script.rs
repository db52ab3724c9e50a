//! Migrates shell scripts that call nvcc: they find cuport's driver by that name instead.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::invocation::{Invocation, Tool, is_launcher};
use super::options::{Extent, Reach, Translator, remove_words, unquote};
use super::plan::Plan;
use super::sink::{Notes, after_heading, line_end};
use super::tree::{self, Script};
use super::{back_ends, driver, pattern};
use crate::diagnostic::Code;

type Span = Range<usize>;

/// A call of nvcc that builds something, or a variable that is set to nvcc.
pub static CALLS_NVCC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?mx) ^[^\#\n]*? ( (nvcc(\.exe)?|\$[({]?NVCC[)}]?|%NVCC%) "? [\ \t]+ (-[^-V]|--[^v]|[\w./$"{*-]+\.(?i:cu|o)|[$"\\])
            | -lcudart ) | ^[\ \t]*(export\ )?\w+=\S*nvcc[}"']*[\ \t\r]*$"#,
    )
});

/// A path that ends in nvcc.
pub static NVCC_PATH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"((?:\$\{\w+\}|\$\(\w+\)|[$@\w./])(?:\$\{\w+\}|\$\(\w+\)|[$@\w./-])*/nvcc)(?:[^\w./-]|$)",
    )
});

/// Whether the script picks CUDA files by a pattern that would pick other files once they are C++.
pub fn has_ambiguous_pattern(tree: &tree::Tree, script: &Script) -> bool {
    let mut files = tree.below(tree::parent(&script.path));
    script.text.contains("*.cu") && files.any(|path| path.ends_with(".cpp"))
}

pub fn migrate(plan: &Plan, script: &Script, notes: &mut Notes) {
    let (text, dir) = (script.text.as_str(), tree::parent(&script.path));
    let commands = commands(text);
    let mut values: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for word in commands.iter().flatten().map(|word| &text[word.clone()]) {
        if let Some((name, value)) = word.split_once('=').filter(|_| is_launcher(word)) {
            values.entry(name).or_default().push(unquote(value));
        }
    }
    let launcher = tree::file_name(&driver::launcher(plan.toolchain)).to_owned();
    for words in &commands {
        let whole = words[0].start..words[words.len() - 1].end;
        let program = words.iter().position(|it| !is_launcher(&text[it.clone()]));
        let name = program.map_or("", |at| unquote(&text[words[at].clone()]));
        if matches!(name, "echo" | "printf") || back_ends::is_foreign(&text[whole.clone()]) {
            continue;
        }
        plan.rename(dir, text, whole.clone(), notes);
        for path in NVCC_PATH
            .captures_iter(&text[whole.clone()])
            .filter_map(|it| it.get(1))
        {
            let new = if matches!(name, "[" | "[[" | "test") {
                "$cuport_bin/nvcc"
            } else {
                "nvcc"
            };
            notes.replace(whole.start + path.start()..whole.start + path.end(), new);
        }
        let tools = tools(name, &values);
        if tools.contains(&Tool::Nvcc) {
            drop_dead_options(
                plan,
                text,
                &words[program.unwrap_or(0)..],
                Reach::Nvcc,
                notes,
            );
        } else if let Some(at) =
            program.filter(|_| tools.contains(&Tool::Host) || tools.contains(&Tool::Linker))
        {
            drop_dead_options(plan, text, &words[at..], Reach::Unknown, notes);
            if may_hold_device_code(plan, dir, text, &words[at..]) {
                notes.prepend(words[at].start, format!("{launcher} "));
            }
        } else if matches!(name, "" | "export" | "local" | "readonly") {
            words
                .iter()
                .for_each(|word| assignment(plan, text, word.clone(), notes));
        }
    }
    if has_ambiguous_pattern(plan.before, script) && !plan.before.keeps_names {
        let at = text.find("*.cu").unwrap_or(0);
        let message = "this pattern would match C++ files that are not CUDA's".to_owned();
        let help = "Name the files, or pass `--keep-names`.";
        notes.error(Code::BuildSource, at..at + "*.cu".len(), message, help);
    }
    // A batch system runs a copy of the script, in the folder that it was submitted from.
    let is_batch = text.contains("#SBATCH") || text.contains("#PBS");
    let here = if is_batch {
        "."
    } else {
        r#""$(dirname "${BASH_SOURCE:-$0}")""#
    };
    let lines = [
        "# cuport's `nvcc` takes the same options, and calls the compiler of the migrated code."
            .to_owned(),
        format!(
            "cuport_bin=$(cd {here}/{}cuport/bin && pwd)",
            tree::way_up(&script.path)
        ),
        r#"case $cuport_bin in *:*) echo "$0: PATH cannot hold a colon" >&2 && exit 1 ;; esac"#
            .to_owned(),
        "PATH=$cuport_bin:$PATH".to_owned(),
    ];
    let end = line_end(text);
    let first = commands
        .first()
        .map_or(0, |words| super::sink::line_at(text, words[0].start).start);
    let start = if is_batch || text.starts_with("#!") {
        first
    } else {
        after_heading(text)
    };
    notes.prepend(start, format!("{}{end}{end}", lines.join(end)));
}

/// What a command's program may be, through a variable too.
fn tools(program: &str, values: &BTreeMap<&str, Vec<&str>>) -> Vec<Tool> {
    let of = |text: &str| {
        let default = text
            .rsplit(":-")
            .next()
            .unwrap_or(text)
            .trim_end_matches('}');
        Tool::of(default.split(' ').next().unwrap_or_default())
    };
    let variable = program
        .strip_prefix('$')
        .map(|it| it.trim_matches(['{', '}']));
    match variable.map(|name| (name, values.get(name))) {
        Some((_, Some(all))) => all.iter().map(|value| of(value)).collect(),
        Some(("CC" | "CXX" | "FC" | "MPICC" | "MPICXX", None)) => vec![Tool::Host],
        Some(("NVCC", None)) => vec![Tool::Nvcc],
        _ => vec![of(program)],
    }
}

fn may_hold_device_code(plan: &Plan, dir: &str, text: &str, words: &[Span]) -> bool {
    let words = Vec::from_iter(words.iter().map(|it| unquote(&text[it.clone()]).to_owned()));
    let call = Invocation::of_compiler(
        plan.before,
        dir,
        &[&["c++".to_owned()], &words[1..]].concat(),
    );
    let is_plain = |source: &String| plan.is_source(source) && !plan.is_ported(source);
    match call.links {
        true if !call.inputs.is_empty() => true,
        _ => call.sources.is_empty() || !call.sources.iter().all(is_plain),
    }
}

/// Drops the dead options in a variable's value, and keeps the toolkit from the front of `PATH`.
fn assignment(plan: &Plan, text: &str, word: Span, notes: &mut Notes) {
    static TOOLKIT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)[^:="]*cuda[^:="]*/bin"#));
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[^\s\\]\S*"));
    let Some((name, value)) = text[word.clone()].split_once('=') else {
        return;
    };
    let inner = unquote(value);
    let start = word.end - value.len() + (value.len() - inner.len()) / 2;
    let spans = |regex: &Regex| {
        Vec::from_iter(
            regex
                .find_iter(inner)
                .map(|it| start + it.start()..start + it.end()),
        )
    };
    if name == "PATH" {
        spans(&TOOLKIT)
            .into_iter()
            .for_each(|it| notes.replace(it, "$cuport_bin"));
    } else if inner.len() < value.len() && !inner.contains(['"', '\'', '(', '`']) {
        drop_dead_options(plan, text, &spans(&WORD), Reach::Unknown, notes);
    }
}

pub fn drop_dead_options(plan: &Plan, text: &str, words: &[Span], reach: Reach, notes: &mut Notes) {
    let translator = Translator {
        text,
        toolchain: plan.toolchain,
        extent: Extent::Dead,
        keeps_standard: true,
        brackets: ['{', '}'],
        separator: &|_| " ",
        expand: &str::to_owned,
        is_own: &|path| !path.starts_with(['/', '$']),
    };
    let removed = translator.translate(words, reach, notes);
    remove_words(text, words, &removed, notes);
}

/// The words of each simple command, as they are written.
pub fn commands(text: &str) -> Vec<Vec<Span>> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?sx) \#[^\n]* | \\\r?\n | (?<end> [\n;&|()] )
            | (?<word> (?: \\[^\r\n] | '[^']*' | "(?:\\.|[^"\\])*" | `[^`]*` | \$\{[^}]*\} | [<>]&
                | \$\( (?:[^()]|\([^()]*\))* \) | [^\s;&|()\\] )+ )"#,
        )
    });
    let mut commands = vec![Vec::new()];
    for part in PART.captures_iter(text) {
        match (part.name("word"), commands.last_mut()) {
            (Some(word), Some(command)) => command.push(word.range()),
            _ => commands.extend(part.name("end").map(|_| Vec::new())),
        }
    }
    commands.retain(|words| !words.is_empty());
    commands
}
