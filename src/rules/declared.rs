//! Which support header declares each `cuport::` name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::{RuleFile, Rules};

static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bcuport(::\w+)+(\(\[)?").expect("a valid pattern"));

/// What rewrites write without a rule. The second is the start of a launch through a lambda.
const STRUCTURAL: [(&str, &str); 2] = [
    ("cuport::bounds", "cuport/launch_needs.hpp"),
    ("cuport::launch([", "cuport/launch_overloaded.hpp"),
];

#[derive(Debug)]
pub struct Declared(BTreeMap<String, String>);

impl Declared {
    pub fn new(rules: &Rules) -> Declared {
        let mut headers = BTreeMap::from(STRUCTURAL.map(|(name, it)| (name.into(), it.into())));
        let by_name: BTreeMap<_, _> = rules.names.iter().collect();
        for entry in by_name.into_values() {
            let name = entry
                .rule
                .to
                .as_ref()
                .and_then(|to| NAME.find(to.as_bytes()));
            let header = rules.includes(&entry.rule.include, entry.family).first();
            if let Some((name, header)) = name.zip(header.filter(|it| it.starts_with("cuport/"))) {
                let name = name.as_bytes().to_str_lossy().into_owned();
                let known: &mut String = headers.entry(name).or_insert_with(|| header.clone());
                // Of two, the one that the other includes is enough.
                if known != header && rules.support_closure(known).contains(header) {
                    known.clone_from(header);
                }
            }
        }
        Declared(headers)
    }

    /// The headers for the names in some code.
    pub fn headers<'a>(&'a self, code: &'a [u8]) -> impl Iterator<Item = &'a String> {
        NAME.find_iter(code).filter_map(|found| {
            let name = found.as_bytes().to_str().ok()?;
            (self.0.get(name)).or_else(|| self.0.get(name.trim_end_matches("([")))
        })
    }
}

impl Rules {
    /// Everything that some headers bring.
    pub fn closure_of<'a>(
        &self,
        headers: impl IntoIterator<Item = &'a String>,
    ) -> BTreeSet<String> {
        headers
            .into_iter()
            .flat_map(|it| self.support_closure(it))
            .collect()
    }

    /// Adds a user's rules. Each also gets the headers for the `cuport::` names that it writes, so
    /// that it outlasts a name's move to another header.
    pub fn add_own(&mut self, mut file: RuleFile) {
        let declared = Declared::new(self);
        let complete = |include: &mut Option<Vec<String>>, otherwise: &[String], to: &str| {
            for header in declared.headers(to.as_bytes()) {
                let listed = include.as_deref().unwrap_or(otherwise);
                if !self.closure_of(listed).contains(header) {
                    *include = Some([listed, std::slice::from_ref(header)].concat());
                }
            }
        };
        for rule in file.names.values_mut().map(|rule| &mut rule.0) {
            complete(
                &mut rule.include,
                &file.include,
                rule.to.as_deref().unwrap_or_default(),
            );
            for form in &mut rule.forms {
                complete(
                    &mut form.include,
                    rule.include.as_ref().unwrap_or(&file.include),
                    &form.to,
                );
            }
        }
        self.add(file);
    }
}
