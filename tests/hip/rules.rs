//! The name tables against HIP's headers, and against what the SYCL rules know to be CUDA's.

use std::collections::BTreeSet;
use std::fs;

use cuport::rules::Rules;
use cuport::source::Target;

use super::rocm::{self, words};

/// Names that ROCm 7.1's or 6.3's headers declare, and 5.2's do not.
const NEWER: &str = include_str!("newer-names.txt");

#[test]
fn every_hip_name_that_a_rule_writes_is_declared() {
    let hipcc = fs::canonicalize(which::which("hipcc").unwrap()).unwrap();
    let mut declared = rocm::declared(hipcc.ancestors().nth(2).unwrap(), &["hip"]);
    declared.extend(rocm::declared(&rocm::prefix(), &rocm::LIBRARY_FOLDERS));
    declared.extend(rocm::declared(
        &rocm::prefix(),
        &["hip", "hipcub", "thrust"],
    ));
    declared.extend(NEWER.split_whitespace().map(String::from));

    let rules = Rules::builtin(Target::Hip);
    let mut written = BTreeSet::new();
    for entry in rules.names.values() {
        let forms = entry.rule.forms.iter().map(|form| &form.to);
        let all = forms.chain(&entry.rule.to).chain(&entry.rule.c);
        written.extend(all.flat_map(|text| words(text)));
    }
    assert!(written.len() > 1000);
    let missing: Vec<_> = written.difference(&declared).map(String::as_str).collect();
    assert_eq!(missing.join(" "), "");
}

#[test]
fn no_header_or_namespace_of_cuda_passes_unseen() {
    let (sycl, hip) = (Rules::builtin(Target::Sycl), Rules::builtin(Target::Hip));
    let headers = sycl.headers.keys();
    let headers = headers.filter(|key| hip.header(&key.replace('*', ".h")).is_none());
    let is_known = |name: &str| {
        let is_in = |outer: &String| format!("{name}::").starts_with(&format!("{outer}::"));
        hip.namespaces.keys().any(is_in)
    };
    let namespaces = sycl.namespaces.keys().filter(|name| !is_known(name));
    let unseen: Vec<_> = headers.chain(namespaces).map(String::as_str).collect();
    assert_eq!(unseen.join(" "), "");
}
