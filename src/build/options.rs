//! Translates nvcc's options where they stand, in any build file's words.
//!
//! It sees one list of words at a time, so it cannot know what they mean together. Whoever calls
//! it either checks the result, or has the driver read what is left.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::nvcc::{self, Entry, Role, Takes, is_older, is_toolkit_library};
use super::sink::Notes;
use super::toolchain::Toolchain;
use crate::diagnostic::{Code, Diagnostic, Severity};

/// A folder of the toolkit, under one of its usual homes or a variable that is named for it.
static TOOLKIT_DIR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix)
        ( \$ [^/]* (cuda|nvcc|nvhpc) [^/]* | (^|/) (cuda(-?toolkit)?(-?[\d.]+)? |
          hpc_sdk (/[^/]+){2} (/ (compilers|math_libs) )? ) )
        (/ (v?[\d.]+ | bin | targets/[^/]+ | extras/CUPTI) )*
        / (include|inc|lib|lib64) (/ (x64|stubs|cccl) )* /* $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether a text has options that one of its others may take back, in whole or in part.
pub fn has_overrides(text: &str) -> bool {
    let is_set = |name: &str, value: &str| {
        ["=", " ", ";", "', '"]
            .iter()
            .any(|gap| text.contains(&format!("{name}{gap}{value}")))
    };
    let is_fast = text.contains("use_fast_math");
    let settings = nvcc::TABLE.fast_math.iter().map(String::as_str);
    let mut settings = settings.chain(["fmad=false"]);
    settings.any(|setting| {
        let (name, value) = setting.split_once('=').unwrap_or_default();
        let opposite = if value == "true" { "false" } else { "true" };
        is_set(name, opposite) && (is_set(name, value) || (is_fast && name != "fmad"))
    })
}

/// Where a list of words ends up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Unknown,
    /// In a command whose host compiler gives way to the target's.
    Ported,
    Nvcc,
}

/// How far options are translated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// They go to the target's compiler.
    All,
    /// They go to the driver. Those that mean the same wherever they stand are translated.
    Plain,
    /// They go to the driver, or to the host's compiler too. Those that do nothing now are removed.
    Dead,
}

/// Translates lists of words of one text.
pub struct Translator<'a> {
    pub text: &'a str,
    pub toolchain: Toolchain<'a>,
    pub extent: Extent,
    /// Sources that are not migrated are compiled with these options too.
    pub keeps_standard: bool,
    /// The brackets of a variable reference, after its `$`.
    pub brackets: [char; 2],
    /// What separates two options at an offset.
    pub separator: &'a dyn Fn(usize) -> &'static str,
    /// Expands the variables in a word.
    pub expand: &'a dyn Fn(&str) -> String,
    /// Whether an expanded path lies in the project.
    pub is_own: &'a dyn Fn(&str) -> bool,
}

/// An option with its value, which is a part of the same word or the next one.
struct Use<'a> {
    name: &'a str,
    entry: &'static Entry,
    word: Range<usize>,
    value: Option<Range<usize>>,
    /// Its value without quotes and variables.
    meaning: String,
}

impl Use<'_> {
    fn whole(&self) -> Range<usize> {
        self.word.start..self.value.as_ref().unwrap_or(&self.word).end
    }

    fn count(&self) -> usize {
        1 + usize::from(self.whole() != self.word)
    }
}

impl<'a> Translator<'a> {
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

    fn read(&self, word: &Range<usize>, next: Option<&Range<usize>>) -> Option<Use<'a>> {
        let text = &self.text[word.clone()];
        let by_comma = text
            .split_once(',')
            .filter(|(name, _)| name.starts_with("-X") && nvcc::entry(&name[1..]).is_some());
        let (name, attached) = by_comma
            .map(|(name, value)| (&name[1..], Some(value)))
            .or(nvcc::option(text))?;
        let general = nvcc::entry(name);
        let is_bare = |next: &Range<usize>| {
            name == "Werror" && !nvcc::is_warning_list(&self.text[next.clone()])
        };
        let value = match attached {
            Some(value) => Some(word.end - value.len()..word.end),
            None => next
                .filter(|next| general.is_some_and(|it| it.takes.is_some()) && !is_bare(next))
                .cloned(),
        };
        let raw = value.clone().map_or("", |at| unquote(&self.text[at]));
        let meaning = match raw.contains('$') && name.len() > 1 {
            true => (self.expand)(raw),
            false => raw.to_owned(),
        };
        Some(Use {
            name,
            entry: nvcc::entry(&format!("{name}={meaning}")).or(general)?,
            word: word.clone(),
            value,
            meaning,
        })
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
        if text.starts_with("-Xarch_") {
            return (1 + usize::from(next.is_some()), 0);
        }
        let is_all = self.extent == Extent::All;
        if let Some(new) = nvcc::for_host(text).filter(|_| reach == Reach::Nvcc && is_all) {
            notes.replace(word.clone(), new.replace(' ', (self.separator)(word.start)));
            return (1, 0);
        }
        let Some(found) = self.read(word, next) else {
            return (1, 0);
        };
        let names_a_gpu = ["sm_", "compute_", "native"]
            .iter()
            .any(|start| found.name == "arch" && found.meaning.starts_with(start));
        if found.entry.shared && reach != Reach::Nvcc && !names_a_gpu {
            return (1, 0);
        }
        let is_lost = found.entry.role == Some(Role::Module) && !self.toolchain.loads_modules;
        let lost = "Compile the kernels into the program, and launch them from there.";
        if let Some(help) = found.entry.error.as_deref().or(is_lost.then_some(lost)) {
            let message = format!("nvcc's `{text}` has no counterpart");
            notes.error(Code::BuildOption, word.clone(), message, help);
            return (found.count(), 0);
        }
        let remove = match found.entry.role {
            Some(Role::Standard) => self.standard(&found, reach, notes),
            Some(Role::Host) if found.name.len() > 1 && found.name != "optimize" => {
                self.host_options(&found, notes)
            }
            Some(Role::Linker) => self.linker_options(&found, reach, notes),
            _ => self.tabled(&found, list, notes),
        };
        (found.count(), remove)
    }

    fn standard(&self, found: &Use, reach: Reach, notes: &mut Notes) -> usize {
        let standard = self.toolchain.standard();
        let (dialect, year) = found.meaning.split_once("++").unwrap_or_default();
        if reach == Reach::Unknown || self.keeps_standard {
        } else if is_older(&found.meaning, standard) {
            notes.replace(found.whole(), format!("-std={dialect}++{standard}"));
        } else if let (Some(value), 2, false) = (&found.value, found.count(), year.is_empty()) {
            notes.replace(found.word.start..value.start, "-std=");
        }
        0
    }

    fn linker_options(&self, found: &Use, reach: Reach, notes: &mut Notes) -> usize {
        let value = found.value.clone().map_or("", |at| unquote(&self.text[at]));
        let is_common = &self.text[found.word.clone()] == "-Xlinker" && !value.contains([',', ' ']);
        if !is_common && reach > Reach::Unknown && !value.is_empty() && self.extent == Extent::All {
            let items = Vec::from_iter(value.split_whitespace()).join(",");
            notes.replace(found.whole(), format!("-Wl,{items}"));
        }
        0
    }

    fn tabled(&self, found: &Use, list: &[Range<usize>], notes: &mut Notes) -> usize {
        let Use { entry, word, .. } = found;
        let raw = found.value.clone().map_or("", |at| &self.text[at]);
        let to = entry.to(self.toolchain.rules.target);
        let is_alone = match entry.role {
            None | Some(Role::Compile | Role::Folder | Role::Library | Role::Output) => true,
            Some(Role::Warnings) => found.value.is_some() && !found.meaning.contains('+'),
            Some(Role::Assembler) => !found.meaning.contains("fmad") && !raw.contains('$'),
            Some(Role::HostCompiler) => !found.meaning.to_lowercase().contains("mpi"),
            Some(Role::Float | Role::FastMath) => self.extent != Extent::Dead && !raw.contains('$'),
            Some(Role::Language | Role::Host) => self.extent == Extent::All,
            Some(_) => false,
        };
        let is_gcc = entry.role == Some(Role::Warnings) && !raw.contains("all-warnings");
        let depends = raw.contains('$') && nvcc::is_chosen_by_value(found.name);
        let is_unfused = entry.role == Some(Role::Assembler)
            && found.meaning.trim_start_matches('-') == "fmad=false";
        let to = match is_unfused && self.extent != Extent::Dead {
            true => nvcc::entry("fmad=false").map_or("", |it| it.to(self.toolchain.rules.target)),
            false if !is_alone || is_gcc || depends => return 0,
            false => to,
        };
        if let Some(help) = entry.note.as_ref().filter(|_| to.is_empty()) {
            let message = format!("nvcc's `{}` was removed", &self.text[word.clone()]);
            let diagnostic = Diagnostic::new(Code::BuildOption, word.clone(), message, help);
            notes.report(Severity::Note, diagnostic);
        }
        if to.is_empty() {
            return found.count();
        }
        let commas = match entry.takes {
            Some(Takes::List) => list_commas(raw),
            _ => Vec::new(),
        };
        let is_short = found.name.len() == 1 || to.starts_with(&format!("-{} ", found.name));
        let is_same = is_short
            && to.contains("$1")
            && commas.is_empty()
            && !self.text[word.clone()].starts_with(&format!("-{}=", found.name));
        let stays_whole = self.extent == Extent::Plain && to.contains(" $1");
        if is_same || stays_whole || self.extent == Extent::Dead {
            return 0;
        }
        let separator = (self.separator)(word.start);
        let [open, close] = self.brackets;
        let template = to
            .replace('}', &close.to_string())
            .replace('{', &format!("${open}{}_", self.toolchain.prefix()))
            .replace(' ', separator);
        let starts = [0].into_iter().chain(commas.iter().map(|at| at + 1));
        let ends = commas.iter().copied().chain([raw.len()]);
        let items = starts.zip(ends).map(|(start, end)| &raw[start..end]);
        let items =
            items.filter(|item| entry.role != Some(Role::Library) || !is_toolkit_library(item));
        let new = Vec::from_iter(items.map(|item| template.replace("$1", item))).join(separator);
        let is_there = |other: &Range<usize>| other != word && self.text[other.clone()] == new;
        if new == self.text[found.whole()] {
            0
        } else if new.is_empty() || list.iter().any(is_there) {
            found.count()
        } else {
            notes.replace(found.whole(), new);
            0
        }
    }

    /// Turns the value of `-Xcompiler`, which may be quoted and joined by commas, into options.
    fn host_options(&self, found: &Use, notes: &mut Notes) -> usize {
        let Some(value) = found.value.clone() else {
            return usize::from(self.extent == Extent::All);
        };
        let raw = &self.text[value.clone()];
        let inner = unquote(raw);
        let is_plain = inner.starts_with('-')
            && !inner.contains(['$', '\\', '"', '\''])
            && inner
                .split([',', ' '])
                .all(|it| nvcc::for_host(it).is_none());
        if self.extent == Extent::Dead || (self.extent == Extent::Plain && !is_plain) {
            return 0;
        }
        let start = value.start + (raw.len() - inner.len()) / 2;
        if found.count() == 1 {
            notes.replace(found.word.start..value.start, "");
        }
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
                    let standard = self.toolchain.standard();
                    if let Some(to) = nvcc::for_host(option) {
                        notes.replace(start + item..start + at, to.replace(' ', separator));
                    } else if option.starts_with("-std=") && is_older(option, standard) {
                        notes.replace(start + at - 2..start + at, standard.to_string());
                    }
                    if c == ',' {
                        notes.replace(start + at..start + at + 1, separator);
                    }
                    item = at + 1;
                }
                _ => {}
            }
        }
        found.count() - 1
    }

    /// How many words name a folder or library of the toolkit, if these do.
    fn toolkit_file(&self, word: &str, next: Option<&str>) -> Option<usize> {
        let is_toolkit_dir = |raw: &str| {
            let expanded = (self.expand)(unquote(raw));
            let foreign = !(self.is_own)(&expanded) || (expanded.is_empty() && raw.contains('$'));
            let named = TOOLKIT_DIR.is_match(&expanded) || TOOLKIT_DIR.is_match(unquote(raw));
            foreign && !expanded.contains([' ', ',']) && named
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
fn list_commas(value: &str) -> Vec<usize> {
    let is_plain = !value
        .replace("$(", "")
        .contains(['"', '\'', '\\', '(', '<', ' '])
        && !value.contains(",-");
    let commas = value.match_indices(',').filter(|_| is_plain);
    commas.map(|(at, _)| at).collect()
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
