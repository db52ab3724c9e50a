//! Finds the sources that share a header with CUDA code, but never take its CUDA branches.
//!
//! A header for several back ends often has each includer choose one by defining a macro. A source
//! that defines none of CUDA's is no CUDA code, whatever the header holds.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use bstr::ByteSlice;
use rayon::prelude::*;
use regex::bytes::Regex;

use super::guards::{Guard, guards};
use crate::source::{Kind, Project};

/// Comments, and the signs of CUDA outside them.
static CUDA: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x-u) //[^\n]* | /\*(?s:.*?)\*/ | \bcu(?:da|blas|fft|rand|sparse|solver|dnn)[A-Z_.]
        | \b(?:cu[A-Z]|nccl|nvtx|nvml|cuport) | __(?:global|device|host|shared|constant)__ | <<< | \.cuh\b
        | <(?:thrust|cub|cuda)/ | (?:vector|driver|builtin)_(?:types|functions)\.h | helper_\w+\.h"#;
    Regex::new(pattern).expect("the pattern is valid")
});

static DEFINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m-u)^[ \t]*#[ \t]*define[ \t]+(\w*(?:CUDA|HIP|MUSA)\w*)[ \t\r]*1?[ \t\r]*$")
        .expect("the pattern is valid")
});

/// What one file says.
struct Summary<'a> {
    /// The macros that it defines to choose CUDA, or a back end that shares CUDA's branches.
    defines: Vec<&'a [u8]>,
    guards: Vec<Guard<'a>>,
    /// Where it has CUDA.
    signs: Vec<usize>,
}

/// `closure` gives the indices of a file and of all that it may include.
pub fn bystanders<'a>(
    project: &'a Project,
    switches: &BTreeSet<&[u8]>,
    closure: &(dyn Fn(usize) -> BTreeSet<usize> + Sync),
) -> Vec<usize> {
    let files = &project.files;
    if switches.is_empty() {
        return Vec::new();
    }
    let summary = |text: &'a [u8]| Summary {
        defines: defines(text).collect(),
        guards: guards(text),
        signs: CUDA
            .find_iter(text)
            .map(|it| it.start())
            .filter(|&at| text[at] != b'/')
            .collect(),
    };
    let summaries: Vec<_> = files
        .par_iter()
        .map(|file| summary(&file.text[..]))
        .collect();
    let is_bystander = |&unit: &usize| {
        let all = Vec::from_iter(closure(unit).into_iter().map(|file| &summaries[file]));
        let is_unset = |name: &str| {
            let is_set = all.iter().any(|it| it.defines.contains(&name.as_bytes()));
            switches.contains(name.as_bytes()) && !is_set
        };
        let is_off = |name: &str| is_unset(name) || matches!(name, "__CUDACC__" | "__CUDA_ARCH__");
        let hides = |file: &Summary, at: &usize, is_off: &dyn Fn(&str) -> bool| {
            file.guards
                .iter()
                .any(|it| it.range.contains(at) && it.needs(is_off))
        };
        let mut signs = all
            .iter()
            .flat_map(|file| file.signs.iter().map(move |at| (*file, at)));
        signs.clone().all(|(file, at)| hides(file, at, &is_off))
            && signs.any(|(file, at)| hides(file, at, &is_unset))
    };
    let is_unit = |file: &usize| {
        matches!(files[*file].kind, Kind::C | Kind::Cpp) && summaries[*file].signs.is_empty()
    };
    (0..files.len())
        .into_par_iter()
        .filter(is_unit)
        .filter(is_bystander)
        .collect()
}

fn defines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    DEFINE
        .captures_iter(text)
        .filter_map(|found| Some(found.get(1)?.as_bytes()))
}

/// The macros for CUDA that sources define, and that nothing else does.
pub fn switches(project: &Project) -> BTreeSet<&[u8]> {
    let (builds, sources): (Vec<_>, Vec<_>) =
        project.files.iter().partition(|it| it.kind == Kind::Build);
    let of_file =
        |text| defines(text).filter(move |name| !text.contains_str([b"#ifndef ", *name].concat()));
    let mut names: BTreeSet<&[u8]> = sources
        .iter()
        .flat_map(|it| of_file(&it.text[..]))
        .collect();
    let given = project.settings.defines.iter().map(String::as_bytes);
    for text in builds.iter().map(|file| &file.text[..]).chain(given) {
        names.retain(|name| !text.contains_str(name));
    }
    names
}
