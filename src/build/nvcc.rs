//! The model of nvcc's command line: the table in `rules/build/nvcc.toml`, and what a command means.
//!
//! `rules/build/nvcc.sh` does the same while a build runs, and a test holds the two together.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::source::Target;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    common: Vec<String>,
    common_starts: Vec<String>,
    pub libraries: Vec<String>,
    pub host_only: Vec<String>,
    pub fast_math: Vec<String>,
    /// By the option's names, with spaces between them.
    pub options: BTreeMap<String, Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Takes {
    One,
    List,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    #[default]
    Compile,
    Device,
    Link,
}

/// What an option does beyond being replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The command stops before the link.
    Compile,
    /// It makes a module for the program to load. The replacement is the ending of its name.
    Module,
    DeviceLink,
    Archive,
    Version,
    Run,
    RunArguments,
    Output,
    OutputFolder,
    OptionsFile,
    /// It goes if the folder is the toolkit's.
    Folder,
    /// It goes if the library is the toolkit's.
    Library,
    FastMath,
    Float,
    Language,
    Standard,
    /// Its values are the host compiler's options, and come before nvcc's own.
    Host,
    Linker,
    /// Of the assembler's options only `--fmad=false` changes results.
    Assembler,
    /// It matters if it names an MPI wrapper.
    HostCompiler,
    /// It takes a value under nvcc, and none under other compilers.
    Warnings,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub takes: Option<Takes>,
    pub role: Option<Role>,
    pub scope: Scope,
    to: String,
    sycl: Option<String>,
    hip: Option<String>,
    pub shared: bool,
    pub note: Option<String>,
    pub error: Option<String>,
}

impl Entry {
    pub fn to(&self, target: Target) -> &str {
        let own = match target {
            Target::Sycl => &self.sycl,
            Target::Hip => &self.hip,
        };
        own.as_ref().unwrap_or(&self.to)
    }
}

pub static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let text = include_str!("../../rules/build/nvcc.toml");
    toml::from_str(text).expect("rules/build/nvcc.toml is valid")
});

/// The entry for `NAME` or `NAME=VALUE`.
pub fn entry(name: &str) -> Option<&'static Entry> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Entry>> = LazyLock::new(|| {
        let all = TABLE.options.iter();
        all.flat_map(|(names, entry)| names.split(' ').map(move |name| (name, entry)))
            .collect()
    });
    BY_NAME.get(name).copied()
}

/// The name of the option that a word starts, and the value that the word holds.
pub fn option(word: &str) -> Option<(&str, Option<&str>)> {
    let bare = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    let (name, value) = bare
        .split_once('=')
        .map_or((bare, None), |(name, value)| (name, Some(value)));
    if entry(name).is_some() || entry(bare).is_some() {
        return Some((name, value));
    }
    let (letter, value) = word[1..].split_at_checked(1)?;
    let is_number = value.starts_with(|c: char| c.is_ascii_digit());
    ("DUILlO".contains(letter) || ("mt".contains(letter) && is_number))
        .then_some((letter, Some(value)))
}

/// Whether `name`, as after `-l`, is one of the toolkit's libraries.
pub fn is_toolkit_library(name: &str) -> bool {
    let name = name
        .trim_end_matches("_nocallback")
        .trim_end_matches("_static");
    TABLE.libraries.iter().any(|known| known == name)
}

/// Whether a word is an option that only nvcc takes, or that cuport does not know.
pub fn is_foreign(word: &str) -> bool {
    let is_of_nvcc = option(word).is_some_and(|(name, value)| {
        let is_kept = |entry: &Entry| {
            let new = entry.to.replace("$1", value.unwrap_or_default());
            new.trim_end() == word || entry.role == Some(Role::Standard)
        };
        let is_common = name.len() == 1 && word.starts_with(&format!("-{name}")) && name != "G";
        let exact = value.and_then(|value| entry(&format!("{name}={value}")));
        match exact.or(entry(name)) {
            Some(entry) if entry.role == Some(Role::Warnings) => false,
            Some(_) if matches!(name, "Xlinker" | "version" | "shared") => false,
            Some(entry) => !is_common && !is_kept(entry),
            None => false,
        }
    });
    let is_joined = word.contains(",-")
        && !["-Wl", "-Wp", "-Wa,", "-D"]
            .iter()
            .any(|start| word.starts_with(start));
    let is_common = TABLE.common.iter().any(|known| known == word)
        || (TABLE.common_starts.iter()).any(|start| word.starts_with(start));
    word.len() > 1 && word.starts_with('-') && (is_of_nvcc || is_joined || !is_common)
}

/// The form in which one of the host compiler's options stays with the host.
pub fn for_host(option: &str) -> Option<String> {
    let is_host_only = TABLE.host_only.iter().any(|it| option.starts_with(it));
    match option {
        "-Ofast" => Some("-O3 -Xarch_host -ffast-math".to_owned()),
        _ => is_host_only.then(|| format!("-Xarch_host {option}")),
    }
}

/// Whether the C++ that `c++17`, `-std=gnu++1z` or the like names is older than `standard`.
pub fn is_older(name: &str, standard: u32) -> bool {
    match name.split_once("++").unwrap_or_default().1 {
        "98" | "0x" | "1y" => true,
        "1z" => 17 < standard,
        year => year.parse().is_ok_and(|year: u32| year < standard),
    }
}

/// Whether a word after `-Werror` is that option's value.
pub fn is_warning_list(word: &str) -> bool {
    let is_name = |c: char| c.is_ascii_lowercase() || c == '-' || c == ',';
    word.starts_with(|c: char| c.is_ascii_lowercase()) && word.chars().all(is_name)
}

/// The items of a comma list. Double quotes hold an item together, and stay.
fn items(list: &str) -> Vec<String> {
    let (mut items, mut item, mut quoted) = (Vec::new(), String::new(), false);
    let mut chars = list.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => item.push(chars.next().unwrap_or(c)),
            ',' if !quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(c),
        }
        quoted ^= c == '"';
    }
    items.push(item);
    items
}

/// Stands for the flags of `{FAST_MATH}`.
pub const FAST_MATH: &str = "-fcuport-fast-math";

/// Options of other compilers whose value is the next word.
const WITH_VALUE: [&str; 7] = [
    "-Xclang",
    "-Xpreprocessor",
    "-Xassembler",
    "-idirafter",
    "-iquote",
    "-imacros",
    "-MQ",
];

/// One call of nvcc, in the options of the target's compiler.
#[derive(Debug, Default)]
pub struct Command {
    target: Target,
    host: Vec<String>,
    compile: Vec<String>,
    device: Vec<String>,
    pub link: Vec<String>,
    /// The options that stop it before the link.
    pub phase: Vec<String>,
    /// The ending of the module that it makes, if any.
    pub module: String,
    pub inputs: Vec<String>,
    /// The value of the last option of each role.
    pub roles: Vec<(Role, String)>,
    floats: BTreeMap<String, String>,
}

impl Command {
    /// Reads the words after the program.
    pub fn new(words: &[String], target: Target) -> Command {
        let mut command = Command {
            target,
            ..Command::default()
        };
        let mut words = words.iter().peekable();
        while let Some(word) = words.next() {
            let has_value = words.peek().is_some_and(|next| is_warning_list(next));
            let found = option(word).filter(|_| word != "-Werror" || has_value);
            let Some((name, value)) = found else {
                let (list, takes_value) = match word.as_str() {
                    _ if word.starts_with("-Xarch_") => (&mut command.device, true),
                    _ if word.starts_with("-Wl,") => (&mut command.link, false),
                    _ if !word.starts_with('-') => (&mut command.inputs, false),
                    word => (&mut command.compile, WITH_VALUE.contains(&word)),
                };
                list.push(word.clone());
                list.extend(words.next_if(|_| takes_value).cloned());
                continue;
            };
            let takes = entry(name).and_then(|entry| entry.takes);
            let value = value
                .or_else(|| words.next_if(|_| takes.is_some()).map(String::as_str))
                .unwrap_or_default();
            match takes {
                Some(Takes::List) => (items(value).iter()).for_each(|it| command.apply(name, it)),
                _ => command.apply(name, value),
            }
        }
        command.add_floats();
        command
    }

    /// The value of the last option with that role.
    pub fn value(&self, role: Role) -> Option<&str> {
        let found = self.roles.iter().rfind(|(own, _)| *own == role);
        found.map(|(_, value)| value.as_str())
    }

    /// The options with which it compiles a C or a C++ source.
    pub fn options(&self, is_c: bool) -> Vec<String> {
        let device = if is_c { &[][..] } else { &self.device };
        [&self.host[..], &self.compile, device].concat()
    }

    fn replacement(&self, entry: &Entry, value: &str) -> Vec<String> {
        let words = entry.to(self.target).split_whitespace();
        let word = |word: &str| word.replace("{FAST_MATH}", FAST_MATH).replace("$1", value);
        words.map(word).collect()
    }

    fn apply(&mut self, name: &str, value: &str) {
        let Some(entry) = entry(&format!("{name}={value}")).or(entry(name)) else {
            return;
        };
        let new = self.replacement(entry, value);
        let words = |text: &str| shlex::split(text).unwrap_or_default();
        self.roles
            .extend(entry.role.map(|role| (role, value.to_owned())));
        match entry.role {
            Some(Role::Compile) => self.phase = new,
            Some(Role::Module) => (self.phase, self.module) = (vec!["-c".into()], new.concat()),
            Some(Role::Standard) => self.for_host(&format!("-std={value}")),
            Some(Role::Float) => drop(self.floats.insert(name.to_owned(), value.to_owned())),
            Some(Role::Host) => words(&new.concat()).iter().for_each(|it| self.for_host(it)),
            Some(Role::Linker) => {
                (self.link).extend(words(value).iter().map(|word| format!("-Wl,{word}")))
            }
            Some(Role::Library) if is_toolkit_library(value) => {}
            None | Some(Role::Folder | Role::Library) => match entry.scope {
                Scope::Compile => self.compile.extend(new),
                Scope::Device => self.device.extend(new),
                Scope::Link => self.link.extend(new),
            },
            Some(_) => {}
        }
    }

    fn for_host(&mut self, option: &str) {
        match for_host(option) {
            Some(new) => self.host.extend(new.split(' ').map(str::to_owned)),
            None if is_older(option, standard(self.target)) => {}
            None if option.starts_with("-std=") && option.contains("++") => {
                self.device.push(option.to_owned())
            }
            None if option.starts_with("-Wl,") => self.link.push(option.to_owned()),
            None => self.host.push(option.to_owned()),
        }
    }

    /// A setting that the command names wins over fast math, which then no longer holds as a whole.
    fn add_floats(&mut self) {
        let assembler = self.roles.iter().filter(|it| it.0 == Role::Assembler);
        let assembler = Vec::from_iter(assembler.map(|it| it.1.as_str())).join(" ");
        if assembler.replace('=', " ").contains("-fmad false") {
            self.floats.insert("fmad".to_owned(), "false".to_owned());
        }
        let is_fast = self.value(Role::FastMath).is_some();
        let sets = TABLE.fast_math.iter().filter_map(|it| it.split_once('='));
        let (mut is_whole, mut names) = (is_fast, Vec::new());
        for (name, value) in sets {
            if is_fast {
                let named = self.floats.entry(name.to_owned());
                is_whole &= named.or_insert(value.to_owned()) == value;
            }
            names.push(name);
        }
        if is_whole {
            self.device.push(FAST_MATH.to_owned());
            names.clear();
        }
        for name in names.into_iter().chain(["fmad"]) {
            let value = self.floats.get(name);
            if let Some(entry) = value.and_then(|value| entry(&format!("{name}={value}"))) {
                self.device.extend(self.replacement(entry, ""));
            }
        }
    }
}

/// The oldest C++ that migrated code compiles as.
pub fn standard(target: Target) -> u32 {
    match target {
        Target::Sycl => 20,
        Target::Hip => 17,
    }
}

/// Whether the option's value decides what it becomes.
pub fn is_chosen_by_value(name: &str) -> bool {
    let mut names = TABLE.options.keys().flat_map(|names| names.split(' '));
    !matches!(
        name,
        "Xptxas" | "ptxas-options" | "rdc" | "relocatable-device-code"
    ) && names.any(|key| key.strip_prefix(name).is_some_and(|it| it.starts_with('=')))
}
