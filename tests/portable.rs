//! Migrated sources hold only standard SYCL 2020, one query of Khronos's and `cuport::`. Of the
//! support headers only those in `backend/` know a compiler or a vendor.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assert_cmd::Command;
use cuport::rules::Rules;
use cuport::source::{Kind, Target};
use regex::Regex;

/// What the SYCL 2020 specification declares directly in `sycl`, apart from the vector aliases.
const STANDARD: &str = include_str!("portable/sycl-2020.txt");

fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

/// The names in `text` that another SYCL compiler need not know.
fn extensions(text: &str) -> BTreeSet<String> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r#"(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*""#,
            r"\bsycl::(\w+)",
            r"#define \w+\(([^)]*)\)",
            r"^(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)$",
            r"(?x)\b(ext_(oneapi|intel|codeplay)_\w+ | __(nvvm|spirv|ockl|ocml|imf)_\w+
              | __builtin_(amdgcn|sycl)\w+ | __(NVPTX|AMDGCN|AMDGPU|SPIR|SPIRV|INTEL|CUDA)\w*
              | SYCL_EXT_\w+ | __SYCL_\w+ | __sycl\w+ | intel::\w+ | opencl_\w+ | asm | __asm__
              | sycl/ext/\w+ | syclcompat | dpct)\b",
        ]
        .map(pattern)
    });
    let [prose, in_sycl, define, vector, foreign] = &*PATTERNS;
    let code = prose
        .replace_all(text, " ")
        .replace("sycl::khr::this_nd_item", " ");
    let is_standard =
        |name: &str| vector.is_match(name) || STANDARD.split_whitespace().any(|it| it == name);
    let is_macro_parameter = |name: &str| {
        let mut lists = define.captures_iter(&code);
        lists.any(|list| list[1].split(',').any(|it| it.trim() == name))
    };
    let unknown = in_sycl.captures_iter(&code);
    let unknown = unknown.filter(|found| !is_standard(&found[1]) && !is_macro_parameter(&found[1]));
    let foreign = foreign.find_iter(&code).map(|found| found.as_str());
    (unknown.map(|found| found[0].to_owned()))
        .chain(
            foreign
                .filter(|&name| name != "__SYCL_DEVICE_ONLY__")
                .map(str::to_owned),
        )
        .collect()
}

fn sources(folder: &Path) -> impl Iterator<Item = (PathBuf, BTreeSet<String>)> + use<> {
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.is_file() && Kind::of_source(path).is_some());
    paths.map(|path| {
        let found = extensions(&String::from_utf8_lossy(&fs::read(&path).unwrap()));
        (path, found)
    })
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[test]
fn extensions_are_told_from_standard_names() {
    let text = "sycl::queue q; // sycl::detail\nq.ext_oneapi_empty(); sycl::ext::oneapi::f(sycl::float4());";
    let expected = ["ext_oneapi_empty", "sycl::ext"].map(String::from);
    assert_eq!(extensions(text), expected.into());
}

#[test]
fn only_back_end_headers_use_extensions() {
    let library = repository("rules/sycl/include/cuport");
    let users = sources(&library).filter(|(_, found)| !found.is_empty());
    let (back_end, others): (Vec<_>, Vec<_>) =
        users.partition(|(path, _)| path.starts_with(library.join("backend")));
    assert_eq!(others, []);
    assert!(!back_end.is_empty());
}

#[test]
fn the_manual_lists_just_what_the_library_asks_of_a_back_end() {
    let words = |text: &str, regex: &str| -> BTreeSet<String> {
        let regex = pattern(regex);
        regex
            .captures_iter(text)
            .map(|it| it[1].to_owned())
            .collect()
    };
    let library = repository("rules/sycl/include/cuport");
    let text_of = |is_wanted: &dyn Fn(&Path) -> bool| -> String {
        let paths = sources(&library)
            .map(|(path, _)| path)
            .filter(|it| is_wanted(it));
        paths
            .map(|path| fs::read_to_string(path).unwrap())
            .collect()
    };
    let back_end = library.join("backend");
    let portable = text_of(&|path| !path.starts_with(&back_end));
    let compilers = ["dpcpp", "acpp"].map(|name| back_end.join(name));
    let is_a_compiler_s = |path: &Path| compilers.iter().any(|it| path.starts_with(it));
    let shared = text_of(&|path| path.starts_with(&back_end) && !is_a_compiler_s(path));
    let folders_named = portable
        .lines()
        .filter(|line| !line.starts_with("#define CUPORT_BACKEND("));
    let folders_named =
        folders_named.filter(|line| line.contains("dpcpp") || line.contains("acpp/"));
    assert_eq!(Vec::from_iter(folders_named), [""; 0]);

    let manual = fs::read_to_string(repository("docs/backends.md")).unwrap();
    let table = manual
        .split("\n## ")
        .find(|it| it.starts_with("What a back end"));
    let listed = words(table.unwrap(), r"`([a-z_]+)`");
    let (used, elsewhere) = (
        words(&portable, r"backend::(\w+)"),
        words(&shared, r"(\w+)"),
    );
    let unlisted: Vec<_> = used
        .difference(&listed)
        .filter(|it| !elsewhere.contains(*it))
        .collect();
    let unused: Vec<_> = listed
        .difference(&used)
        .filter(|it| *it != "printf" && *it != "assert")
        .collect();
    assert_eq!((unlisted, unused), (vec![], vec![]));
    for header in words(&portable, r"#include CUPORT_BACKEND\((.+)\)") {
        assert!(table.unwrap().contains(&format!("`{header}`")), "{header}");
        assert!(
            compilers.iter().all(|it| it.join(&header).exists()),
            "{header}"
        );
    }
}

#[test]
fn no_rule_writes_an_extension() {
    for (name, entry) in &Rules::builtin(Target::Sycl).names {
        let forms = entry.rule.forms.iter().map(|form| &form.to);
        for to in forms.chain(&entry.rule.to) {
            assert_eq!(extensions(to), BTreeSet::new(), "in the rule for {name}");
        }
    }
}

#[test]
fn migrating_the_fixtures_adds_no_extension() {
    let (fixtures, scratch) = (repository("fixtures"), tempfile::tempdir().unwrap());
    let out = scratch.path().join("out");
    let mut migrate = Command::new(env!("CARGO_BIN_EXE_cuport"));
    let migrated = migrate.arg("migrate").arg(&fixtures).arg("-o").arg(&out);
    assert!(matches!(
        migrated.output().unwrap().status.code(),
        Some(0 | 1)
    ));
    assert!(out.join("cuport/launch.hpp").exists());

    let by_stem = |path: &Path, root: &Path| path.strip_prefix(root).unwrap().with_extension("");
    let originals: Vec<_> = sources(&fixtures).collect();
    for (path, mut found) in sources(&out) {
        let is_original = |original: &Path| by_stem(original, &fixtures) == by_stem(&path, &out);
        for (_, own) in originals.iter().filter(|(path, _)| is_original(path)) {
            found.retain(|name| !own.contains(name));
        }
        let is_back_end = path.starts_with(out.join("cuport/backend"));
        assert!(
            is_back_end || found.is_empty(),
            "{}: {found:?}",
            path.display()
        );
    }
}
