//! The support headers that ship with a target's rules.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use bstr::ByteSlice;

use super::{Embedded, Rules};
use crate::source::slashed;

/// Where `CUPORT_BACKEND` in `cuport/base.hpp` leads.
const BACK_END: &str = "cuport/backend/dpcpp";

/// The header that a line of a support header includes.
fn included(line: &[u8]) -> Option<String> {
    let operand = line.strip_prefix(b"#include ")?;
    if let Some(rest) = operand.strip_prefix(b"CUPORT_BACKEND(") {
        return Some(format!(
            "{BACK_END}/{}",
            rest.split_once_str(")")?.0.as_bstr()
        ));
    }
    let (name, _) = operand.strip_prefix(b"<")?.split_once_str(">")?;
    Some(name.to_str_lossy().into_owned())
}

impl Rules {
    /// The text of a file under the target's `include` folder, such as `cuport/memory.hpp`.
    pub fn support_file(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        Embedded::get(&format!("{}/include/{name}", self.target.name())).map(|file| file.data)
    }

    /// The names of all the target's support headers.
    pub fn support_names(&self) -> impl Iterator<Item = String> + use<> {
        let folder = format!("{}/include/", self.target.name());
        Embedded::iter().filter_map(move |path| Some(path.strip_prefix(&folder)?.to_owned()))
    }

    /// Whether a project's file is a support header that an earlier migration put there.
    pub fn is_support_file(&self, path: &Path) -> bool {
        path.starts_with("cuport") && self.support_file(&slashed(path).to_str_lossy()).is_some()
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
                pending.extend(text.lines().filter_map(included));
            }
            found.insert(name);
        }
        found
    }
}
