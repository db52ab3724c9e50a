//! Stops the commands that would write or remove a source under its new name.

use std::sync::LazyLock;

use regex::Regex;

use super::graph::Step;
use super::unit::Unit;
use crate::build::invocation::Tool;
use crate::build::plan::Plan;
use crate::build::sink::{Sink, line_at};
use crate::build::{pattern, tree};
use crate::diagnostic::Code;

pub fn disarm(plan: &Plan, unit: &Unit, sink: &mut Sink) {
    let graphs = unit.graphs.iter();
    for step in graphs.flat_map(|graph| graph.steps.iter().chain(&graph.other_steps)) {
        let source = victim(plan, step).or_else(|| unspared(plan, step));
        let (Some(place), Some(source)) = (&step.recipe.place, source) else {
            continue;
        };
        let notes = sink.entry(place.script.index).or_default();
        let line = line_at(&place.script.text, place.span.start);
        if notes.diagnostics.iter().any(|old| old.range == line) {
            continue;
        }
        let name = tree::file_name(&source);
        let message = format!("this command would overwrite or delete the source `{name}`");
        let help = "It stops make until you give its file another name, or pass `--keep-names`.";
        notes.error(Code::BuildSource, line, message, help);
        if let Some(start) = step.recipe.offset {
            notes.prepend(
                start,
                "$(error This command would destroy a migrated source)",
            );
        }
    }
}

/// A new file that a command may delete because it deletes all but some, or picks its files with a
/// filter that knows CUDA's extensions. Such a filter cannot be followed to the new names.
fn unspared(plan: &Plan, step: &Step) -> Option<String> {
    static DELETES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(^|[\s;&|(@-])(rm|unlink|delete|mv|\$[({]RM[)}])(\s|$)"));
    static INVERTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) grep \s [^|;]* (-[a-zA-Z]*v|--invert) | find \s [^|;]* (!|-not|-prune)\s | !\(
            | ls \s [^|;]* (-I|--ignore|--hide) | GLOBIGNORE | \| \s* (sed|awk|perl) \s
            | (filter-out|for) \s .* [\s/]\*[\s;)] ",
        )
    });
    static LISTS_ALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) \bls (\s+ -\S+)* \s* \.? \s* [|`)] | \bls \s [^|;]* (-I|--ignore|--hide)
            | [\s/]\*[\s;)|] | !\( | \bfind (\s+ (\. | -type \s+ \w | -m\w+depth \s+ \d+))* \s* (\| | \\?! | -not)",
        )
    });
    static EXTENSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\bcuh?\b)"));
    let text = &step.recipe.text;
    if !DELETES.is_match(text) || !INVERTS.is_match(text) {
        return None;
    }
    let names_cuda = |word: &String| EXTENSION.is_match(word);
    if step.command.words.iter().chain([text]).any(names_cuda) {
        let mut renamed = plan.ported_below(&step.dir).map(|it| plan.new_path(it));
        if let Some(source) = renamed.find(|it| plan.is_new(it)) {
            return Some(source);
        }
    }
    let is_deep =
        text.contains("find ") || text.to_lowercase().contains(" -r") || text.contains(" -fr");
    let takes_support = step.dir.is_empty() && is_deep && !plan.before.exists("cuport");
    (takes_support && LISTS_ALL.is_match(text)).then(|| "cuport".to_owned())
}

/// A file that the command names, and that was not there before the migration.
fn victim(plan: &Plan, step: &Step) -> Option<String> {
    let Step { command, dir, .. } = step;
    let words = &command.words;
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let says = |any: &[&str]| {
        step.recipe
            .text
            .split_whitespace()
            .any(|it| any.contains(&it))
    };
    let removes = says(&["rm", "-delete", "mv", "unlink", "$(RM)", "-i"]);
    let mut found: Vec<String> = Vec::new();
    match tree::file_name(&words[0]) {
        "echo" | "printf" | "test" | "[" => {}
        "find" if removes => {
            let starts = words[1..]
                .iter()
                .take_while(|word| !word.starts_with(['-', '(']));
            let names = words.windows(2).filter(|pair| pair[0].ends_with("name"));
            for (start, pair) in starts.flat_map(|it| names.clone().map(move |pair| (it, pair))) {
                let was_meant = !plan
                    .before
                    .find(dir, start, &pair[1])
                    .iter()
                    .any(|it| tree::is_cuda(it));
                found.extend(
                    plan.after
                        .find(dir, start, &pair[1])
                        .into_iter()
                        .filter(|_| was_meant),
                );
            }
        }
        program => {
            let named = words[1..]
                .iter()
                .flat_map(|word| word.split(['=', '\'', '"', ' ']));
            // The patterns of a plain `rm` are narrowed instead.
            let is_narrowed = |word: &str| {
                step.call.tool == Tool::Remover && step.recipe.text.contains(&format!(" {word}"))
            };
            let changes = matches!(program, "rm" | "mv" | "rename" | "for")
                && (removes || program != "for")
                || (matches!(program, "sed" | "perl") && has(&["-i", "-pi"]));
            for word in named {
                match word.contains(['*', '?']) {
                    true if changes && !is_narrowed(word) && word.contains('.') => found.extend(
                        plan.after
                            .glob(dir, word)
                            .into_iter()
                            .filter(|_| !word.ends_with('*')),
                    ),
                    true => {}
                    false => found.push(word.to_owned()),
                }
            }
        }
    }
    let named = found.iter().chain(&command.writes).chain([&step.target]);
    let mut paths = named
        .map(|it| plan.before.resolve(dir, it))
        .chain(step.call.outputs.clone());
    let is_support = |path: &str| removes && path == "cuport" && !plan.before.exists(path);
    paths.find(|path| plan.is_new(path) || is_support(path))
}
