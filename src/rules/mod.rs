//! Loads rule files and looks names up in them.

mod declared;
mod describe;
mod language;
mod schema;
mod support;
mod user;

use std::collections::BTreeMap;
use std::ops::Bound;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use declared::Declared;
pub use describe::Description;
pub use schema::{Form, Header, Library, Macro, Namespace, Report, Rule, RuleFile, Trait};

use crate::source::Target;

#[derive(rust_embed::Embed)]
#[folder = "rules"]
struct Embedded;

/// The folders of `rules` that serve a target.
fn folders(target: Target) -> [&'static str; 2] {
    [target.name(), "common"]
}

/// A rule, with what it takes from its file.
#[derive(Clone, Debug)]
pub struct Entry<T> {
    pub rule: T,
    /// An index into [`Rules::families`].
    pub family: usize,
}

/// What the rules of one file share.
#[derive(Clone, Debug)]
pub struct Family {
    pub title: String,
    pub include: Vec<String>,
    pub c_include: Option<String>,
    pub builtin: bool,
}

/// All the rules for one target.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub target: Target,
    pub families: Vec<Family>,
    pub names: FxHashMap<String, Entry<Rule>>,
    pub namespaces: FxHashMap<String, Entry<Namespace>>,
    pub headers: BTreeMap<String, Entry<Header>>,
    pub macros: FxHashMap<String, Entry<Macro>>,
    pub prefixes: BTreeMap<String, Entry<Report>>,
    pub libraries: BTreeMap<String, Library>,
    /// The names that have their rule through a file's `suffix`.
    twins: FxHashSet<String>,
    /// The words that stand for a name or a namespace after a `using`.
    scoped: FxHashSet<String>,
    /// The traits of the names, by their last part.
    traits: FxHashMap<String, Vec<Trait>>,
    /// The last parts of the names that need lanes grouped into warps.
    warp_names: std::sync::OnceLock<FxHashSet<String>>,
}

impl Rules {
    pub fn builtin(target: Target) -> Rules {
        let is_targets = |path: &str| folders(target).iter().any(|it| path.starts_with(it));
        let mut paths: Vec<_> = Embedded::iter()
            .filter(|path| is_targets(path) && path.ends_with(".toml"))
            .collect();
        paths.sort();
        let parse = |path: &str| -> RuleFile {
            let file = Embedded::get(path).expect("a listed file is embedded");
            toml::from_slice(&file.data).unwrap_or_else(|error| panic!("rules/{path}: {error}"))
        };
        let files: Vec<RuleFile> = paths.par_iter().map(|path| parse(path)).collect();
        let mut rules = Rules {
            target,
            ..Rules::default()
        };
        files.into_iter().for_each(|file| rules.add(file));
        rules
    }

    /// Adds a file's rules, which take the place of earlier ones for the same names.
    pub fn add(&mut self, mut file: RuleFile) {
        for (name, rule) in file.lists.iter().flat_map(schema::List::rules) {
            file.names.entry(name).or_insert(schema::Short(rule));
        }
        for rule in file.names.values_mut().filter(|_| file.c_names) {
            let derived = rule.0.to.as_ref().map(|to| to.replace("::", "_"));
            rule.0.c = rule.0.c.take().or(derived);
        }

        if let Some(suffix) = &file.suffix {
            let twin = |(name, rule): (&String, &schema::Short<Rule>)| {
                let is_function = name.starts_with(char::is_lowercase) && !name.contains('_');
                is_function.then(|| (format!("{name}{suffix}"), rule.clone()))
            };
            for (name, rule) in Vec::from_iter(file.names.iter().filter_map(twin)) {
                self.twins.insert(name.clone());
                file.names.entry(name).or_insert(rule);
            }
        }

        fn entries<T>(
            family: usize,
            rules: impl IntoIterator<Item = (String, T)>,
        ) -> impl Iterator<Item = (String, Entry<T>)> {
            rules
                .into_iter()
                .map(move |(name, rule)| (name, Entry { rule, family }))
        }
        fn long<T>(rules: BTreeMap<String, schema::Short<T>>) -> impl Iterator<Item = (String, T)> {
            rules.into_iter().map(|(name, short)| (name, short.0))
        }

        self.warp_names.take();
        let family = self.families.len();
        self.families.push(Family {
            title: file.family,
            include: file.include,
            c_include: file.c_include,
            builtin: file.builtin,
        });
        let inner_parts = file.names.keys().flat_map(|name| name.split("::").skip(1));
        let namespaces = file.namespaces.keys().flat_map(|name| name.split("::"));
        self.scoped.extend(
            inner_parts
                .chain(namespaces)
                .filter(|&it| it != "std")
                .map(str::to_owned),
        );
        for (name, rule) in file
            .names
            .iter()
            .filter(|(_, rule)| !rule.0.traits.is_empty())
        {
            let last = name.rsplit("::").next().unwrap_or(name);
            self.traits
                .entry(last.to_owned())
                .or_default()
                .extend(&rule.0.traits);
        }
        self.names.extend(entries(family, long(file.names)));
        self.namespaces
            .extend(entries(family, long(file.namespaces)));
        self.headers.extend(entries(family, long(file.headers)));
        self.macros.extend(entries(family, file.macros));
        self.prefixes.extend(entries(family, file.prefixes));
        self.libraries.extend(file.libraries);
    }

    /// The rule for a name, unless it only keeps the name as it is.
    pub fn active(&self, name: &str) -> Option<&Entry<Rule>> {
        let acts = |rule: &Rule| {
            rule.to.is_some() || rule.code.is_some() || !rule.forms.iter().all(Form::is_optional)
        };
        self.names.get(name).filter(|entry| acts(&entry.rule))
    }

    /// Whether a name that ends in a word has a trait, in whatever namespace.
    pub fn has_trait(&self, word: &str, wanted: Trait) -> bool {
        self.traits
            .get(word)
            .is_some_and(|traits| traits.contains(&wanted))
    }

    /// Whether a name that ends in a word works on the lanes of a warp, in whatever namespace.
    pub fn uses_warps(&self, word: &str) -> bool {
        let find = || {
            let mut known: FxHashMap<&str, bool> = FxHashMap::default();
            let mut names = FxHashSet::default();
            for (name, entry) in self.names.iter().filter(|it| it.0 != "warpSize") {
                // The algorithms for whole arrays use warps only in kernels of their own.
                let brings_warps = |header: &str| {
                    let all = self.support_closure(header);
                    let has = |end: &str| all.iter().any(|it| it.ends_with(end));
                    has("/warp.hpp") && !has("/kernels/tile.hpp")
                };
                let mut headers = self.includes(&entry.rule.include, entry.family).iter();
                if entry.rule.traits.contains(&Trait::Vote)
                    || headers.any(|it| *known.entry(it).or_insert_with(|| brings_warps(it)))
                {
                    names.insert(name.rsplit("::").next().unwrap_or(name).to_owned());
                }
            }
            names
        };
        self.warp_names.get_or_init(find).contains(word)
    }

    /// Whether a word is one of the rules' namespaces, or a name in one.
    pub fn is_scoped(&self, word: &str) -> bool {
        self.scoped.contains(word)
    }

    /// The headers that a rule's replacement needs: its `own`, or else its family's.
    pub fn includes<'a>(&'a self, own: &'a Option<Vec<String>>, family: usize) -> &'a [String] {
        own.as_deref().unwrap_or(&self.families[family].include)
    }

    /// The rule for an included path, and what its key's `*` matched.
    pub fn header<'a>(&self, path: &'a str) -> Option<(&Entry<Header>, &'a str)> {
        // Some projects write out where their toolkit is installed.
        let is_in_toolkit = |(folder, _): &(&str, &str)| {
            folder.starts_with('/') && folder.to_lowercase().contains("cuda")
        };
        let inside = path.split_once("/include/").filter(is_in_toolkit);
        let path = inside.map_or(path, |(_, rest)| rest);
        // Others reach their own copy of a header library by a path.
        let in_copy = ["/cub/", "/thrust/"].into_iter().find_map(|folder| {
            let (above, rest) = path.split_at(path.rfind(folder)? + 1);
            (path.starts_with('.') || above.ends_with(&folder[1..])).then_some(rest)
        });
        let path = in_copy.unwrap_or(path);
        let exact = self.headers.get(path).map(|entry| (entry, ""));
        exact.or_else(|| {
            let bounds = (Bound::Included(path.get(..1)?), Bound::Unbounded);
            let alike = self
                .headers
                .range::<str, _>(bounds)
                .take_while(|it| it.0.starts_with(&path[..1]));
            alike
                .filter_map(|(key, entry)| {
                    Some((entry, path.strip_prefix(key.strip_suffix('*')?)?))
                })
                .last()
        })
    }

    /// The report for the longest prefix that marks `name` as CUDA's.
    pub fn prefix(&self, name: &str) -> Option<&Report> {
        let bytes = name.as_bytes();
        let marks = |prefix: &str| {
            let ends_a_word = |next: &u8| next.is_ascii_uppercase() || next.is_ascii_digit();
            name.starts_with(prefix)
                && (!bytes[prefix.len() - 1].is_ascii_lowercase()
                    || bytes.get(prefix.len()).is_some_and(ends_a_word))
        };
        // Every prefix that is left to try starts both `rest` and the last key up to it.
        let mut rest = name;
        loop {
            let bounds = (Bound::Unbounded, Bound::Included(rest));
            let (prefix, entry) = self.prefixes.range::<str, _>(bounds).next_back()?;
            if marks(prefix) {
                return Some(&entry.rule);
            }
            let common = std::iter::zip(prefix.bytes(), rest.bytes()).take_while(|(a, b)| a == b);
            let length = common.count().min(prefix.len().saturating_sub(1));
            rest = Some(&rest[..rest.floor_char_boundary(length)]).filter(|it| !it.is_empty())?;
        }
    }
}
