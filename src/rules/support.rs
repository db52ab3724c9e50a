//! The support headers that ship with a target's rules.

use std::borrow::Cow;
use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::{Embedded, Rules};

impl Rules {
    /// The text of a file under the target's `include` folder, such as `cuport/memory.hpp`.
    pub fn support_file(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        Embedded::get(&format!("{}/include/{name}", self.target.name())).map(|file| file.data)
    }

    /// `header` and every header that it includes, directly or through other support headers.
    pub fn support_closure(&self, header: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut pending = vec![header.to_owned()];
        while let Some(name) = pending.pop() {
            if found.contains(&name) {
                continue;
            }
            if let Some(text) = self.support_file(&name) {
                let included = text.lines().filter_map(|line| {
                    let (name, _) = line.strip_prefix(b"#include <")?.split_once_str(">")?;
                    Some(name.to_str_lossy().into_owned())
                });
                pending.extend(included);
            }
            found.insert(name);
        }
        found
    }
}
