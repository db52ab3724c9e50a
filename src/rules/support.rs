//! The support headers that ship with a target's rules.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bstr::ByteSlice;

use super::{Embedded, Rules, folders};
use crate::source::{Target, slashed};

/// Where `CUPORT_BACKEND` in `cuport/base.hpp` leads, for each compiler.
const DPCPP: &str = "cuport/backend/dpcpp";
const ACPP: &str = "cuport/backend/acpp";

const C_RUNTIME: &str = "cuport/c.h";

/// The header that a line of a support header includes.
fn included(line: &[u8], back_end: &str) -> Option<String> {
    let operand = line.strip_prefix(b"#include ")?;
    if let Some(rest) = operand.strip_prefix(b"CUPORT_BACKEND(") {
        return Some(format!(
            "{back_end}/{}",
            rest.split_once_str(")")?.0.as_bstr()
        ));
    }
    let (name, _) = operand.strip_prefix(b"<")?.split_once_str(">")?;
    Some(name.to_str_lossy().into_owned())
}

impl Rules {
    /// The text of a file under the target's `include` folder, such as `cuport/memory.hpp`.
    pub fn support_file(&self, name: &str) -> Option<Cow<'static, [u8]>> {
        let get = |folder| Embedded::get(&format!("{folder}/include/{name}"));
        Some(folders(self.target).into_iter().find_map(get)?.data)
    }

    /// The names of all the target's support headers.
    pub fn support_names(&self) -> impl Iterator<Item = String> + use<> {
        let folders = folders(self.target);
        Embedded::iter().filter_map(move |path| {
            let (folder, name) = path.split_once("/include/")?;
            folders.contains(&folder).then(|| name.to_owned())
        })
    }

    /// The support header that declares a family's names for C, unless C can use the target's own.
    pub fn c_header(&self, family: usize) -> Option<&str> {
        let runtime = (self.target == Target::Sycl).then_some(C_RUNTIME);
        self.families[family].c_include.as_deref().or(runtime)
    }

    /// Each header for C, with the one that defines its functions.
    pub fn c_definitions(&self) -> BTreeMap<&str, String> {
        let headers = (0..self.families.len()).filter_map(|family| self.c_header(family));
        let headers: BTreeSet<&str> = headers.collect();
        let pairs = headers.into_iter().filter_map(|header| {
            let definitions = format!("{}_definitions.hpp", header.strip_suffix(".h")?);
            self.support_file(&definitions)
                .and(Some((header, definitions)))
        });
        pairs.collect()
    }

    /// Whether a project's file is a support header that an earlier migration put there.
    pub fn is_support_file(&self, path: &Path) -> bool {
        path.starts_with("cuport") && self.support_file(&slashed(path).to_str_lossy()).is_some()
    }

    /// `header` and every header that it includes, directly or through other support headers.
    pub fn support_closure(&self, header: &str) -> BTreeSet<String> {
        self.closure(vec![header.to_owned()], DPCPP)
    }

    /// `headers`, and what they include when AdaptiveCpp compiles them.
    pub fn with_acpp(&self, headers: impl IntoIterator<Item = String>) -> BTreeSet<String> {
        self.closure(Vec::from_iter(headers), ACPP)
    }

    fn closure(&self, mut pending: Vec<String>, back_end: &str) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        while let Some(name) = pending.pop() {
            if found.contains(&name) {
                continue;
            }
            if let Some(text) = self.support_file(&name) {
                pending.extend(text.lines().filter_map(|line| included(line, back_end)));
            }
            found.insert(name);
        }
        found
    }
}
