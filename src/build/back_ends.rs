//! Tells what belongs to a project's other back ends, such as a port to HIP or SYCL.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use path_clean::PathClean;
use rayon::prelude::*;
use regex::Regex;

use super::Build;
use super::bystanders::{bystanders, switches};
use super::guards::guards;
use crate::source::includes::Resolver;
use crate::source::{Kind, Project, SourceFile};
use crate::syntax::includes_in;

/// Whether a build file's text names another back end's compiler or package.
pub fn names_another(text: &str) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mx) ^[^\#\n]*? ( (?-u:\b)(hipcc|HIPCC|amdclang|dpcpp|acpp|syclcc) | -fsycl
            | --offload-arch=gfx | -fopenmp-targets | (enable_language|LANGUAGE)[\ (]+HIP
            | find_package\ *\(\ *(?i:hip|MUSAToolkit|IntelSYCL|AdaptiveCpp|hipSYCL)[\ )] )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    SIGN.is_match(text)
}

/// Whether a part of a build file is another back end's, and not CUDA's as well.
pub fn is_foreign(text: &str) -> bool {
    static CUDA: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mx) ^[^\#\n]*? ( nvcc | -gencode | -arch[=\ ]sm_ | -lcudart | CUDA::
            | (?i:project|enable_language|check_language|find_package)\ *\([^)]*CUDA )";
        Regex::new(pattern).expect("the pattern is valid")
    });
    names_another(text) && !CUDA.is_match(text)
}

/// What a source includes.
#[derive(Default)]
struct Includes {
    /// Other files of the project, in any branch.
    all: Vec<usize>,
    /// Those outside the branches for other back ends.
    for_cuda: Vec<usize>,
    /// Those that it includes in every configuration, and that the name can hardly be mistaken for.
    certain: Vec<usize>,
    is_foreign: bool,
}

/// The indices of the sources and headers that only other back ends compile.
pub fn foreign_sources(project: &Project) -> BTreeSet<usize> {
    let files = &project.files;
    let may_be = |file: &SourceFile| {
        let signs = ["hip_runtime", "sycl.hpp", "musa_runtime", "mudnn.h"];
        file.kind != Kind::Build && signs.iter().any(|sign| file.text.contains_str(sign))
    };
    let switches = switches(project);
    if switches.is_empty() && !files.par_iter().any(may_be) {
        return BTreeSet::new();
    }
    let found = foreign_among(project, &switches, None);
    // CUDA sources may reach one of these headers by an include path that only their build knows.
    if found.iter().any(|&file| files[file].kind == Kind::Header) {
        return foreign_among(project, &switches, Some(&Build::read(project)));
    }
    found
}

fn foreign_among(
    project: &Project,
    switches: &BTreeSet<&[u8]>,
    build: Option<&Build>,
) -> BTreeSet<usize> {
    let files = &project.files;
    let resolver = Resolver::new(files.iter().map(|file| &file.path));
    let includes: Vec<_> = files
        .par_iter()
        .map(|it| read(project, build, &resolver, it))
        .collect();
    let all = || 0..files.len();
    let reverse = |edges: fn(&Includes) -> &Vec<usize>| {
        let mut includers = vec![Vec::new(); files.len()];
        for from in all() {
            edges(&includes[from])
                .iter()
                .for_each(|&to| includers[to].push(from));
        }
        includers
    };
    let (any_includers, certain_includers) = (reverse(|it| &it.all), reverse(|it| &it.certain));
    let is_migrated = |&file: &usize| files[file].text.contains_str("cuport");
    let migrated = reached(all().filter(is_migrated), &|file| &any_includers[file]);
    let direct = all().filter(|file| includes[*file].is_foreign);
    let mut marked = &reached(direct, &|file| &certain_includers[file]) - &migrated;
    let closure = |file: usize| reached([file], &|file| &includes[file].all);
    marked.extend(bystanders(project, switches, &closure));

    let is_compiled = |file: &usize| matches!(files[*file].kind, Kind::Cuda | Kind::Cpp | Kind::C);
    let own = all().filter(|file| is_compiled(file) && !marked.contains(file));
    let own = reached(own, &|file| &includes[file].for_cuda);
    &reached(marked, &|file| &includes[file].all) - &own
}

fn reached<'a>(
    starts: impl IntoIterator<Item = usize>,
    next: &dyn Fn(usize) -> &'a Vec<usize>,
) -> BTreeSet<usize> {
    let (mut pending, mut found) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(next(file));
        }
    }
    found
}

fn read(
    project: &Project,
    build: Option<&Build>,
    resolver: &Resolver,
    file: &SourceFile,
) -> Includes {
    let mut found = Includes::default();
    if file.kind == Kind::Build {
        return found;
    }
    let guards = guards(&file.text);
    let mut folders = project.settings.include_dirs.clone();
    folders.extend(
        build
            .iter()
            .flat_map(|it| it.flags(&file.path).include_dirs),
    );
    let (mut hip, mut sycl, mut cuda) = (false, false, false);
    for include in includes_in(&file.text) {
        let is_certain = !guards
            .iter()
            .any(|it| it.range.contains(&include.range.start));
        let name = include.name.as_str();
        hip |= is_certain
            && (name.starts_with("hip/hip_runtime")
                || matches!(name, "musa_runtime.h" | "mudnn.h"));
        sycl |= is_certain && matches!(name, "sycl/sycl.hpp" | "CL/sycl.hpp");
        cuda |= is_certain && name.starts_with("cuda_runtime");
        let Some(target) = resolver.resolve(&file.path, name, include.angled, &folders) else {
            continue;
        };
        found.all.push(target);
        let is_other = |name: &str| {
            name.split('_')
                .any(|it| matches!(it, "HIP" | "MUSA" | "ROCM"))
        };
        if !guards
            .iter()
            .any(|it| it.range.contains(&include.range.start) && it.needs(&is_other))
        {
            found.for_cuda.push(target);
        }
        let path = &project.files[target].path;
        let is_exact = *path == file.path.with_file_name(name).clean();
        let is_below = path.starts_with(file.path.parent().unwrap_or(Path::new("")));
        if is_certain && (is_exact || is_below) {
            found.certain.push(target);
        }
    }
    let is_half_ported = cuda || file.kind == Kind::Cuda || file.text.contains_str("<<<");
    found.is_foreign =
        (hip && !cuda) || (sycl && (!is_half_ported || file.text.contains_str("get_native")));
    found
}
