//! Finds an instruction in `instructions.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::types::Type;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    marks: Vec<String>,
    hints: Vec<String>,
    addresses: Vec<String>,
    sets: BTreeMap<String, String>,
    words: BTreeMap<String, BTreeMap<String, String>>,
    group: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Group {
    include: Vec<String>,
    barrier: bool,
    registers: BTreeMap<String, (String, String)>,
    /// A pattern, a signature, and the C++ for one or two results.
    instructions: Vec<Vec<String>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("instructions.toml")).expect("the built-in table is valid")
});

/// An entry that fits an instruction.
pub struct Found {
    pub result: Option<&'static str>,
    pub parameters: Vec<&'static str>,
    pub templates: &'static [String],
    pub include: &'static [String],
    pub barrier: bool,
    pub types: Vec<Type>,
    /// By class, the C++ for the modifier that the instruction has.
    pub words: BTreeMap<&'static str, &'static str>,
}

/// The first entry for the instruction `name` that takes this many arguments.
pub fn find(name: &str, arguments: usize) -> Option<Found> {
    let entries = TABLE
        .group
        .iter()
        .flat_map(|group| group.instructions.iter().map(move |entry| (group, entry)));
    entries.into_iter().find_map(|(group, entry)| {
        let (types, words) = fit(&entry[0], name)?;
        let (result, parameters) = match entry[1].split_once('=') {
            Some((result, parameters)) => (Some(result.trim()), parameters),
            None => (None, entry[1].as_str()),
        };
        let parameters: Vec<_> = parameters.split_whitespace().collect();
        (parameters.len() + usize::from(result.is_some()) == arguments).then_some(Found {
            result,
            parameters,
            templates: &entry[2..],
            include: &group.include,
            barrier: group.barrier,
            types,
            words,
        })
    })
}

type Fit = (Vec<Type>, BTreeMap<&'static str, &'static str>);

/// Types must come in the pattern's order, and other modifiers in any.
fn fit(pattern: &'static str, name: &str) -> Option<Fit> {
    let (mut wanted, mut given) = (pattern.split('.'), name.split('.'));
    let (opcodes, opcode) = (wanted.next()?, given.next()?);
    let mut words = BTreeMap::new();
    if !takes(opcodes, opcode, &mut words) {
        return None;
    }
    let (types, mut modifiers): (Vec<_>, Vec<_>) = given.partition(|m| Type::named(m).is_some());
    let mut types_left = types.iter();
    for part in wanted {
        let choices = TABLE.sets.get(part).map_or(part, String::as_str);
        if choices.split('|').all(|c| Type::named(c).is_some()) {
            takes(choices, types_left.next()?, &mut words).then_some(())?;
        } else if let Some(at) = modifiers.iter().position(|m| takes(choices, m, &mut words)) {
            modifiers.remove(at);
        } else {
            takes(choices, "", &mut words).then_some(())?;
        }
    }
    modifiers.retain(|m| !m.starts_with("L1::") && !m.starts_with("L2::"));
    let complete = modifiers.is_empty() && types_left.next().is_none();
    complete.then(|| (types.iter().filter_map(|t| Type::named(t)).collect(), words))
}

/// Whether one part of a pattern takes `word`. If the part is a class, the word's C++ is noted.
fn takes(part: &'static str, word: &str, words: &mut BTreeMap<&'static str, &'static str>) -> bool {
    match part.strip_prefix('$') {
        Some(class) => {
            let cpp = TABLE.words.get(class).and_then(|class| class.get(word));
            words.extend(cpp.map(|cpp| (class, cpp.as_str())));
            cpp.is_some()
        }
        None => part.split('|').any(|choice| choice == word),
    }
}

/// The type of a special register, its C++, and the headers that this needs.
pub fn special_register(name: &str) -> Option<(Type, &'static str, &'static [String])> {
    TABLE.group.iter().find_map(|group| {
        let (of, cpp) = group.registers.get(name)?;
        Some((Type::named(of)?, cpp.as_str(), group.include.as_slice()))
    })
}

fn starts_with_one(name: &str, starts: &[String]) -> bool {
    starts.iter().any(|start| {
        let rest = name.strip_prefix(start.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

pub fn gives_address(name: &str) -> bool {
    starts_with_one(name, &TABLE.addresses)
}

pub fn is_hint(name: &str) -> bool {
    starts_with_one(name, &TABLE.hints)
}

/// Whether no other processor has an instruction of this name.
pub fn is_ptx(name: &str) -> bool {
    let types = name.split('.').skip(1).filter_map(Type::named).count();
    // Arm's vector instructions start with a v and have up to two such types.
    let needed = if name.starts_with('v') { 3 } else { 1 };
    types >= needed || starts_with_one(name, &TABLE.marks)
}

/// Each entry's pattern, signature and C++.
#[cfg(test)]
pub fn entries() -> impl Iterator<Item = &'static [String]> {
    TABLE
        .group
        .iter()
        .flat_map(|group| &group.instructions)
        .map(Vec::as_slice)
}
