//! Translates nvcc's options, as `rules/build/nvcc.toml` says, in any build file's words.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::sink::Notes;
use super::toolchain::Toolchain;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::Target;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    common: Vec<String>,
    common_starts: Vec<String>,
    libraries: Vec<String>,
    host: BTreeMap<String, String>,
    options: FxHashMap<String, Entry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    value: bool,
    to: String,
    sycl: Option<String>,
    hip: Option<String>,
    shared: bool,
    note: Option<String>,
    error: Option<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let text = include_str!("../../rules/build/nvcc.toml");
    let mut table: Table = toml::from_str(text).expect("rules/build/nvcc.toml is valid");
    let named = table.options.iter().flat_map(|(names, entry)| {
        let names = names.split(' ');
        names.map(|name| (name.to_owned(), entry.clone()))
    });
    table.options = named.collect();
    table
});

/// A folder of the toolkit, under one of its usual homes or a variable that is named for it.
static TOOLKIT_DIR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)
        ( \$ [^/]* (cuda|nvcc|nvhpc) [^/]* | (^|/) (cuda(-?toolkit)?(-?[\d.]+)? |
          hpc_sdk (/[^/]+){2} (/ (compilers|math_libs) )? ) )
        (/ (v?[\d.]+ | bin | targets/[^/]+ | extras/CUPTI) )*
        / (include|inc|lib|lib64) (/ (x64|stubs|cccl) )* /* $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether `name`, as after `-l`, is one of the toolkit's libraries.
pub fn is_toolkit_library(name: &str) -> bool {
    let name = name
        .trim_end_matches("_nocallback")
        .trim_end_matches("_static");
    TABLE.libraries.iter().any(|known| known == name)
}

/// Whether a word is an option that only nvcc takes, or that cuport does not know.
pub fn is_foreign(word: &str) -> bool {
    let name = word.trim_start_matches('-');
    let name = name.split('=').next().unwrap_or(name);
    let nvcc_only = TABLE
        .options
        .get(name)
        .is_some_and(|entry| name != "x" && entry.to != word);
    let joined = word.contains(",-")
        && !["-Wl", "-Wp", "-Wa,", "-D"]
            .iter()
            .any(|s| word.starts_with(s));
    let common = TABLE.common.iter().any(|known| known == word)
        || TABLE
            .common_starts
            .iter()
            .any(|start| word.starts_with(start));
    let of_nvcc = nvcc_only || matches!(name, "lib" | "dlink");
    word.len() > 1 && word.starts_with('-') && (of_nvcc || joined || !common)
}

/// Where a list of words ends up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Unknown,
    /// In a command whose host compiler gives way to the target's.
    Ported,
    Nvcc,
}

/// Translates lists of words of one text.
pub struct Translator<'a> {
    pub text: &'a str,
    pub toolchain: Toolchain<'a>,
    /// The brackets of a variable reference, after its `$`.
    pub brackets: [char; 2],
    /// What separates two options at an offset.
    pub separator: &'a dyn Fn(usize) -> &'static str,
    /// Expands the variables in a word.
    pub expand: &'a dyn Fn(&str) -> String,
    /// Whether an expanded path lies in the project.
    pub is_own: &'a dyn Fn(&str) -> bool,
}

/// An option, and its value as a part of the same word or as the next one.
struct Use<'a> {
    name: &'a str,
    value: Option<Range<usize>>,
    attached: bool,
}

impl Translator<'_> {
    /// Edits the options among `words`, and returns the indices of the words to remove.
    pub fn translate(&self, words: &[Range<usize>], reach: Reach, notes: &mut Notes) -> Vec<usize> {
        let mut removed = Vec::new();
        let mut index = 0;
        while let Some(word) = words.get(index) {
            let (count, remove) = self.option(word, words.get(index + 1), words, reach, notes);
            removed.extend(index..index + remove);
            index += count;
        }
        removed
    }

    /// How many words the option takes, and how many of them, from the first, go.
    fn option(
        &self,
        word: &Range<usize>,
        next: Option<&Range<usize>>,
        list: &[Range<usize>],
        reach: Reach,
        notes: &mut Notes,
    ) -> (usize, usize) {
        let text = &self.text[word.clone()];
        if let Some(count) = self.toolkit_file(text, next.map(|at| &self.text[at.clone()])) {
            return (count, count);
        }
        if reach == Reach::Nvcc
            && ["-D", "-I", "-L", "-l"]
                .iter()
                .any(|it| text.starts_with(it))
        {
            let list = next.filter(|_| text.len() == 2).unwrap_or(word);
            for at in list_commas(&self.text[list.clone()]) {
                let at = list.start + at;
                notes.replace(
                    at..at + 1,
                    format!("{}{}", (self.separator)(at), &text[..2]),
                );
            }
        }
        let Some(bare) = text.strip_prefix("--").or(text.strip_prefix('-')) else {
            return (1, 0);
        };
        let found = match bare.split_once('=').or_else(|| {
            bare.split_once(',')
                .filter(|(name, _)| name.starts_with('X'))
        }) {
            Some((name, value)) => Use {
                name,
                value: Some(word.end - value.len()..word.end),
                attached: true,
            },
            None => Use {
                name: bare,
                value: next.cloned(),
                attached: false,
            },
        };
        let count = 1 + usize::from(!found.attached && next.is_some());
        let whole = word.start..found.value.as_ref().map_or(word.end, |value| value.end);
        let value = found.value.clone().map_or("", |at| unquote(&self.text[at]));
        match found.name {
            "Xcompiler" | "compiler-options" => {
                let Some(value) = found.value else {
                    return (1, 1);
                };
                if found.attached {
                    notes.replace(word.start..value.start, "");
                }
                self.host_options(value, notes);
                (count, usize::from(!found.attached))
            }
            "Xlinker" | "linker-options" => {
                let plain = text == "-Xlinker" && !value.contains([',', ' ']);
                if !plain && reach > Reach::Unknown && found.value.is_some() {
                    let items: Vec<_> = value.split_whitespace().collect();
                    notes.replace(whole, format!("-Wl,{}", items.join(",")));
                }
                (count, 0)
            }
            "std" if reach > Reach::Unknown => {
                let value = (self.expand)(value);
                let (dialect, year) = value.split_once("++").unwrap_or_default();
                let standard = self.toolchain.standard();
                if is_older(year, standard) {
                    notes.replace(whole, format!("-std={dialect}++{standard}"));
                } else if !found.attached && !year.is_empty() {
                    let start = found.value.map_or(word.end, |value| value.start);
                    notes.replace(word.start..start, "-std=");
                }
                (count, 0)
            }
            _ => self.tabled(word, &found, list, reach, notes),
        }
    }

    fn tabled(
        &self,
        word: &Range<usize>,
        found: &Use,
        list: &[Range<usize>],
        reach: Reach,
        notes: &mut Notes,
    ) -> (usize, usize) {
        let raw = found.value.clone().map_or("", |at| &self.text[at]);
        let general = TABLE.options.get(found.name);
        let value = match general {
            Some(_) if raw.contains('$') => (self.expand)(unquote(raw)),
            _ => unquote(raw).to_owned(),
        };
        let exact = TABLE.options.get(&format!("{}={value}", found.name));
        let Some(entry) = exact.or(general) else {
            return (1, 0);
        };
        let names_a_gpu = ["sm_", "compute_", "native"]
            .iter()
            .any(|s| value.starts_with(s));
        if entry.shared && reach != Reach::Nvcc && !(names_a_gpu && found.name == "arch") {
            return (1, 0);
        }
        let takes_value = exact.is_some() || entry.value || found.attached;
        let value = found.value.clone().filter(|_| takes_value);
        let count = 1 + usize::from(value.is_some() && !found.attached);
        let whole = word.start..value.map_or(word.end, |value| value.end);
        let option = &self.text[word.clone()];
        if let Some(help) = &entry.error {
            let message = format!("nvcc's `{option}` has no counterpart");
            notes.error(Code::BuildOption, word.clone(), message, help);
            return (count, 0);
        }
        if let Some(help) = &entry.note {
            let message = format!("nvcc's `{option}` was removed");
            let diagnostic = Diagnostic::new(Code::BuildOption, word.clone(), message, help);
            notes.report(Severity::Note, diagnostic);
        }
        let own = match self.toolchain.rules.target {
            Target::Sycl => &entry.sycl,
            Target::Hip => &entry.hip,
        };
        let [open, close] = self.brackets;
        let to = own
            .as_ref()
            .unwrap_or(&entry.to)
            .replace('}', &close.to_string());
        let to = to.replace('{', &format!("${open}{}_", self.toolchain.prefix()));
        let to = to
            .replace(' ', (self.separator)(word.start))
            .replace("$1", raw);
        let is_there = |other: &Range<usize>| other != word && self.text[other.clone()] == to;
        if to.is_empty() || list.iter().any(is_there) {
            return (count, count);
        }
        if to != self.text[whole.clone()] {
            notes.replace(whole, to);
        }
        (count, 0)
    }

    /// Turns the value of `-Xcompiler`, which may be quoted and joined by commas, into options.
    fn host_options(&self, value: Range<usize>, notes: &mut Notes) {
        let raw = &self.text[value.clone()];
        let inner = unquote(raw);
        let start = value.start + (raw.len() - inner.len()) / 2;
        if inner.len() < raw.len() {
            notes.replace(value.start..start, "");
            notes.replace(start + inner.len()..value.end, "");
        }
        let separator = (self.separator)(value.start);
        let (mut depth, mut item) = (0usize, 0);
        for (at, c) in inner.char_indices().chain([(inner.len(), ' ')]) {
            let option = &inner[item..at];
            match c {
                '(' | '{' => depth += 1,
                ')' | '}' => depth = depth.saturating_sub(1),
                ',' if option.ends_with('\\') => notes.replace(start + at - 1..start + at, ""),
                ',' if option.starts_with("-Wl") => {}
                ',' | ' ' if depth == 0 => {
                    let year = option
                        .strip_prefix("-std=")
                        .and_then(|o| o.split_once("++"));
                    let standard = self.toolchain.standard();
                    if let Some(to) = TABLE.host.get(option) {
                        notes.replace(start + item..start + at, to.replace(' ', separator));
                    } else if let Some((_, year)) = year.filter(|(_, y)| is_older(y, standard)) {
                        notes.replace(start + at - year.len()..start + at, standard.to_string());
                    }
                    if c == ',' {
                        notes.replace(start + at..start + at + 1, separator);
                    }
                    item = at + 1;
                }
                _ => {}
            }
        }
    }

    /// How many words name a folder or library of the toolkit, if these do.
    fn toolkit_file(&self, word: &str, next: Option<&str>) -> Option<usize> {
        let is_toolkit_dir = |raw: &str| {
            let expanded = (self.expand)(unquote(raw));
            let foreign = !(self.is_own)(&expanded) || (expanded.is_empty() && raw.contains('$'));
            let named = TOOLKIT_DIR.is_match(&expanded) || TOOLKIT_DIR.is_match(unquote(raw));
            foreign && !expanded.contains(' ') && named
        };
        if matches!(word, "-I" | "-L" | "-isystem") {
            return is_toolkit_dir(next?).then_some(2);
        }
        let starts = ["-I", "-L", "-isystem", "-Wl,-rpath,", "-Wl,-rpath="];
        if let Some(dir) = starts.iter().find_map(|start| word.strip_prefix(start)) {
            return is_toolkit_dir(dir).then_some(1);
        }
        let file = word
            .rsplit_once("/lib")
            .filter(|_| word.starts_with(['$', '/']));
        let file = file.and_then(|(_, name)| name.strip_suffix(".a").or(name.strip_suffix(".so")));
        let mut names = word.strip_prefix("-l").or(file)?.split(',');
        names.all(is_toolkit_library).then_some(1)
    }
}

/// The commas at which nvcc cuts an option's value into several.
pub fn list_commas(value: &str) -> Vec<usize> {
    let is_plain = !value
        .replace("$(", "")
        .contains(['"', '\'', '\\', '(', '<'])
        && !value.contains(",-");
    let commas = value.match_indices(',').filter(|_| is_plain);
    commas.map(|(at, _)| at).collect()
}

/// Whether the C++ of a year such as `17` or `1z` is older than `standard`.
pub fn is_older(year: &str, standard: u32) -> bool {
    match year {
        "98" | "0x" | "1y" => true,
        "1z" => 17 < standard,
        _ => year.parse().is_ok_and(|year: u32| year < standard),
    }
}

pub fn unquote(word: &str) -> &str {
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    ["\\\"", "\"", "'"]
        .into_iter()
        .find_map(inside)
        .unwrap_or(word)
}

/// Removes some of a list's words, each with the space on one side of it.
pub fn remove_words(text: &str, words: &[Range<usize>], removed: &[usize], notes: &mut Notes) {
    for run in removed.chunk_by(|a, b| a + 1 == *b) {
        let (first, last) = (run[0], run[run.len() - 1]);
        let (start, end) = (words[first].start, words[last].end);
        let before = first.checked_sub(1).map(|index| words[index].end);
        let range = match (before, words.get(last + 1)) {
            (None, None) => text[..start].trim_end_matches([' ', '\t']).len()..end,
            (None, Some(next)) => start..next.start,
            (Some(_), Some(next)) if !text[start..next.start].contains('\n') => start..next.start,
            (Some(before), _) => before..end,
        };
        notes.replace(range, "");
    }
}
