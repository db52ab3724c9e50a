//! Where the project's files have a symbol of each name.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Facts, Key, SymbolKind};

/// A file, and an index in its `symbols`.
pub type Place = (u32, u32);

/// The places of each name, sorted.
type Table = FxHashMap<Key, SmallVec<[Place; 2]>>;

#[derive(Debug, Default)]
pub struct Symbols {
    all: Table,
    /// These two stand apart as well, since a name may have thousands of other symbols.
    macros: Table,
    variables: Table,
}

impl Symbols {
    pub fn add(&mut self, file: usize, facts: &Facts) {
        self.each_list(file, facts, |list, place| {
            list.insert(list.partition_point(|it| *it < place), place)
        });
    }

    pub fn remove(&mut self, file: usize, facts: &Facts) {
        self.each_list(file, facts, |list, place| {
            list.remove(list.partition_point(|it| *it < place));
        });
    }

    fn each_list(
        &mut self,
        file: usize,
        facts: &Facts,
        change: impl Fn(&mut SmallVec<[Place; 2]>, Place),
    ) {
        for (at, symbol) in facts.symbols.iter().enumerate() {
            let apart = match symbol.kind {
                SymbolKind::Macro(_) => Some(&mut self.macros),
                SymbolKind::Variable(_) => Some(&mut self.variables),
                _ => None,
            };
            for table in apart.into_iter().chain([&mut self.all]) {
                change(
                    table.entry(symbol.key).or_default(),
                    (file as u32, at as u32),
                );
            }
        }
    }

    pub fn named(&self, name: Key) -> &[Place] {
        self.all.get(&name).map_or(&[], |it| it)
    }

    pub fn macros(&self, name: Key) -> &[Place] {
        self.macros.get(&name).map_or(&[], |it| it)
    }

    pub fn variables(&self, name: Key) -> &[Place] {
        self.variables.get(&name).map_or(&[], |it| it)
    }
}
