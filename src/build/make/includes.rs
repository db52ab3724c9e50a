//! Follows the `include` lines of a Makefile.

use super::reader::{Place, Reader};
use super::syntax::{self};
use crate::build::invocation::{DRIVER, LAUNCHER, PORTED_CC, PORTED_CXX};
use crate::build::nvcc::FAST_MATH;
use crate::build::text::MAKE_CHARACTERS;
use crate::build::tree::{self};
use crate::source::BuildSystem;

impl Reader<'_> {
    pub fn include(&mut self, files: &str, optional: bool) {
        let (tree, place) = (self.tree, self.place.clone());
        let mut words = self.expand_words(files);
        if let Some(site) = self.choose_site(files, &words) {
            words = vec![site];
        }
        for word in words {
            let found = tree.glob(&self.dir, &word);
            for spelled in if found.is_empty() { vec![word] } else { found } {
                let path = tree.resolve(&self.dir, &spelled);
                let is_written =
                    matches!(tree::extension(&path), "d" | "dep" | "P") || path.contains("depend");
                let listed = tree.paths.contains(&path) && !is_written;
                match tree.scripts.get(&path) {
                    Some(script) => self.read(script, &spelled),
                    None if tree::is_ours(&path) => {
                        let name = tree::file_name(&path)
                            .trim_end_matches(".mk")
                            .to_uppercase();
                        let long = format!("CUPORT_{name}");
                        let is_long = |it: &Place| it.script.text.contains(&format!("{long}_"));
                        self.include_ours(if place.as_ref().is_some_and(is_long) {
                            &long
                        } else {
                            &name
                        });
                    }
                    None if listed || (!optional && path.starts_with("../")) => {
                        self.unread
                            .extend(place.clone().map(|place| (place, spelled)));
                    }
                    None => self.is_partial |= !is_written,
                }
            }
        }
    }

    /// Sets what cuport's file would, where the names have `prefix`.
    fn include_ours(&mut self, prefix: &str) {
        let replace = format!("{PORTED_CXX} $(wordlist 2,9999,$1)");
        let ours = [
            ("CXX", PORTED_CXX),
            ("MIXED", PORTED_CXX),
            ("CC", PORTED_CC),
            ("NVCC", DRIVER),
            ("WITH", LAUNCHER),
            ("FAST_MATH", FAST_MATH),
            ("INSTEAD_OF", &replace),
        ];
        for (name, value) in ours {
            self.assign(&format!("{prefix}_{name}"), b'=', value);
        }
        for (name, value) in MAKE_CHARACTERS {
            self.assign(name, b'=', value);
        }
    }

    /// Where a variable chooses among files, as in `make.$(SITE)`, each of them is a configuration.
    fn choose_site(&mut self, files: &str, expanded: &[String]) -> Option<String> {
        let [word] = &syntax::words(files, 0..files.len())[..] else {
            return None;
        };
        let last = syntax::references(files, word.clone()).last()?;
        let is_folder = last.start == word.start || expanded.len() > 1;
        if is_folder || syntax::call(files, last.clone()).is_some() {
            return None;
        }
        let (start, end) = (&files[..last.start], &files[last.end..]);
        let sites = self.expand_words(&format!("{start}*{end}")).concat();
        let is_make = |site: &String| {
            let script = self.tree.scripts.get(&self.tree.resolve(&self.dir, site));
            script.is_some_and(|script| script.system == BuildSystem::Make)
        };
        let sites = Vec::from_iter(
            self.tree
                .glob(&self.dir, &sites)
                .into_iter()
                .filter(is_make),
        );
        let key = |site: &String| format!("include {files} {site}");
        let chosen = sites.iter().find(|it| self.choices.contains_key(&key(it)));
        for site in sites
            .iter()
            .filter(|it| chosen.is_none() && !expanded.contains(it))
        {
            let mut other = self.choices.clone();
            other.insert(key(site), true);
            self.untaken.push(other);
        }
        chosen.cloned()
    }
}
