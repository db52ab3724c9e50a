//! Tells the code that a project builds only with an option that is off by default.

use std::collections::BTreeSet;
use std::path::Path;

use super::guards::guards;
use super::tree::{self, Tree};
use super::{Flags, cmake, make};
use crate::source::Project;

/// The sources and the names of the macros of some configurations.
#[derive(Clone, Default)]
pub(super) struct Reach {
    pub sources: BTreeSet<String>,
    macros: BTreeSet<String>,
}

impl Reach {
    pub fn add(&mut self, source: &str, flags: &Flags) {
        self.sources.insert(source.to_owned());
        let names = flags.defines.iter().filter_map(|it| it.split('=').next());
        self.macros.extend(names.map(str::to_owned));
    }
}

/// What only other configurations than the plainest one with CUDA compile or define.
pub struct Optional(Reach);

impl Optional {
    pub fn read(project: &Project) -> Optional {
        let tree = Tree::new(project);
        let of_make = make::summary(&tree);
        let (mut plain, mut all) = (of_make.plain.clone(), of_make.all.clone());
        cmake::reach(&tree, &mut plain, &mut all);
        Optional(Reach {
            sources: &all.sources - &plain.sources,
            macros: &all.macros - &plain.macros,
        })
    }

    /// How many of the `offsets` in a file lie in such code.
    pub fn count(&self, path: &Path, text: &[u8], offsets: &[usize]) -> usize {
        if self.0.sources.contains(&tree::slashed(path)) {
            return offsets.len();
        }
        let mut guards = guards(text);
        guards.retain(|guard| guard.needs(&|name| self.0.macros.contains(name)));
        let is_guarded = |at: &&usize| guards.iter().any(|guard| guard.range.contains(at));
        offsets.iter().filter(is_guarded).count()
    }
}
