//! An instruction's entry in the table, with its types and words filled in.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::read::Instruction;
use super::table::{self, Found};
use super::types::{Type, Value};

/// An entry of the table, and the modifiers that are applied around its C++.
pub struct Entry {
    pub found: Found,
    pub flush: bool,
    pub saturate: bool,
    /// The length of a `.v2` or `.v4`.
    pub lanes: Option<usize>,
}

impl Entry {
    pub fn find(instruction: &Instruction) -> Option<Entry> {
        let has = |modifier: &str| instruction.name.split('.').any(|part| part == modifier);
        let lanes = [("v2", 2), ("v4", 4)].into_iter().find(|(v, _)| has(v));
        [(false, false), (true, false), (false, true), (true, true)]
            .into_iter()
            .find_map(|(flush, saturate)| {
                let applied = |part: &&str| match *part {
                    "ftz" => flush,
                    "sat" => saturate,
                    part => part == "v2" || part == "v4",
                };
                let parts: Vec<_> = instruction
                    .name
                    .split('.')
                    .filter(|p| !applied(p))
                    .collect();
                let found = table::find(&parts.join("."), instruction.arguments.len())?;
                let single = |of: &Type| of.cpp == "float";
                let fits = (!flush || found.types.iter().any(single))
                    && (!saturate || found.types.first().is_some_and(single))
                    && (lanes.is_none()
                        || found
                            .result
                            .iter()
                            .chain(&found.parameters)
                            .any(|t| *t == "V"));
                fits.then_some(Entry {
                    found,
                    flush,
                    saturate,
                    lanes: lanes.map(|(_, count)| count),
                })
            })
    }

    /// The type for a word of a signature.
    pub fn resolve(&self, word: &str) -> Option<Type> {
        let given = |index: usize| self.found.types.get(index).copied();
        match word {
            "T" | "V" => given(0),
            "S" => given(1),
            "R" => given(2),
            "U" => Type::unsigned(given(0)?.bits),
            "W" => given(0)?.widened(),
            word => Type::named(word),
        }
    }

    fn type_name(&self, word: &str) -> Option<String> {
        let element = self.resolve(word)?.cpp;
        Some(match self.lanes {
            Some(lanes) if word == "V" => format!("cuport::vector_of<{element}, {lanes}>"),
            _ => element.to_owned(),
        })
    }

    pub fn fill(&self, template: &str, arguments: &[Value]) -> Option<String> {
        static HOLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$(\{\d\}|\d|[A-Z]|[a-z]+)").expect("a valid pattern"));
        let mut complete = true;
        let filled = HOLE.replace_all(template, |hole: &Captures| {
            let word = hole[1].trim_matches(['{', '}']);
            let text = match word.parse::<usize>() {
                Ok(number) => {
                    arguments
                        .get(number.wrapping_sub(1))
                        .map(|value| match word == &hole[1] {
                            true => value.text.clone(),
                            false => value.cast(),
                        })
                }
                Err(_) => {
                    self.type_name(word)
                        .or(self.found.words.get(word).map(|&w| w.to_owned()))
                }
            };
            complete &= text.is_some();
            text.unwrap_or_default()
        });
        complete.then(|| filled.into_owned())
    }
}
