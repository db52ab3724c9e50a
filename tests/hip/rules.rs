//! The name tables against HIP's headers, and against what the SYCL rules know to be CUDA's.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use cuport::rules::Rules;
use cuport::source::Target;
use regex::Regex;

/// Names that ROCm 7.1's or 6.3's headers declare, and 5.2's do not.
const NEWER: &str = include_str!("newer-names.txt");

/// Debian 12 packages no headers for these.
const UNCHECKED: [&str; 4] = ["cuBLAS", "cuFFT", "cuSOLVER", "CUB and Thrust"];

#[test]
fn every_hip_name_that_a_rule_writes_is_declared() {
    let hipcc = fs::canonicalize(which::which("hipcc").unwrap()).unwrap();
    let include = hipcc
        .ancestors()
        .nth(2)
        .map(|prefix| prefix.join("include"))
        .unwrap();
    let word = Regex::new(r"\b(?i:(make_|__|i)?hip)\w+").unwrap();
    let words = |text: &str| -> Vec<String> {
        word.find_iter(text)
            .map(|found| found.as_str().to_owned())
            .collect()
    };
    let mut declared: BTreeSet<String> = NEWER.split_whitespace().map(String::from).collect();
    for folder in ["hip", "hiprand", "hipsparse"] {
        let files = walkdir::WalkDir::new(include.join(folder)).into_iter();
        let files = files.map(|entry| entry.unwrap().into_path());
        let is_amds = |path: &Path| path.is_file() && !path.to_string_lossy().contains("/nv");
        for path in files.filter(|path| is_amds(path)) {
            declared.extend(words(&String::from_utf8_lossy(&fs::read(path).unwrap())));
        }
    }

    let rules = Rules::builtin(Target::Hip);
    let mut written = BTreeSet::new();
    for entry in rules.names.values() {
        if !UNCHECKED.contains(&rules.families[entry.family].title.as_str()) {
            let forms = entry.rule.forms.iter().map(|form| &form.to);
            let all = forms.chain(&entry.rule.to).chain(&entry.rule.c);
            written.extend(all.flat_map(|text| words(text)));
        }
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
        hip.namespaces
            .contains_key(name.split("::").next().unwrap())
    };
    let namespaces = sycl.namespaces.keys().filter(|name| !is_known(name));
    let unseen: Vec<_> = headers.chain(namespaces).map(String::as_str).collect();
    assert_eq!(unseen.join(" "), "");
}
