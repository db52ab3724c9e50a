//! The switch with which a project's own build files choose between CUDA and the migrated copy
//! that `--beside` keeps in a folder.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::plan::Plan;
use super::sink::{Sink, after_heading, line_end, whole_lines};
use super::text::cmake_escaped;
use super::tree::{self, Script, Tree};
use super::{make, pattern};
use crate::source::{BuildSystem, Project};

/// Each part of a switch starts with a line that starts so.
const MARK: &str = "# Added by cuport";

/// The places of the switch in a build file.
fn parts(text: &str) -> Vec<Range<usize>> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?ms)^# Added by cuport.*?^(else|endif\(\))\r?\n\r?\n|^endif # Added by cuport\r?\n?",
        )
    });
    match text.contains(MARK) {
        true => PART.find_iter(text).map(|found| found.range()).collect(),
        false => Vec::new(),
    }
}

/// Takes the switch out of the migrated copy, which has only one back end.
pub(super) fn remove_switches(plan: &Plan, sink: &mut Sink) {
    for script in plan.before.scripts.values() {
        for part in parts(&script.text) {
            sink.entry(script.index).or_default().replace(part, "");
        }
    }
}

/// A build file without its switch.
pub fn without_switch(text: &[u8]) -> Vec<u8> {
    let mut text = text.to_vec();
    for part in parts(&tree::same_length_text(&text)).into_iter().rev() {
        text.drain(part);
    }
    text
}

/// What `--beside` does to a project.
#[derive(Default)]
pub struct Beside {
    /// The topmost Makefiles and `CMakeLists.txt` above CUDA code, each with its new text.
    pub switches: Vec<(PathBuf, Vec<u8>)>,
    /// The files that the CUDA build has made, of which the copy makes its own.
    pub products: Vec<PathBuf>,
    /// A build file that would find the copy's sources too.
    pub searches_all: Option<PathBuf>,
}

impl Beside {
    /// `folder` is the copy's, relative to the root.
    pub fn new(project: &Project, folder: &Path) -> Beside {
        static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"GLOB_RECURSE\s+\w+\s+(CONFIGURE_DEPENDS\s+)?"?(\$\{\w+_DIR\}/)?\*|shell find (\.|\$\(CURDIR\))/? "#,
            )
        });
        let (tree, mut beside) = (Tree::new(project), Beside::default());
        let name = project.settings.target.name();
        for script in tree.scripts.values().filter(|it| is_top(&tree, it)) {
            let dir = tree::parent(&script.path);
            let copy =
                pathdiff::diff_paths(project.root.join(folder).join(dir), project.root.join(dir));
            let copy = tree::slashed(&path_clean::clean(copy.unwrap_or_default()));
            let file = &project.files[script.index];
            let old = without_switch(&file.text);
            let new = match script.system {
                BuildSystem::Make => in_makefile(&old, name, &copy),
                _ => in_cmake(&old, name, &copy),
            };
            beside.switches.push((file.path.clone(), new));
            if SEARCH.is_match(&script.text) && !copy.starts_with("..") {
                beside.searches_all = Some(file.path.clone());
            }
        }
        let made = &make::summary(&tree).products;
        let is_made = |path: &&PathBuf| {
            made.contains(&tree::slashed(path)) || path.extension() == Some("o".as_ref())
        };
        beside.products = project.assets.iter().filter(is_made).cloned().collect();
        beside
    }
}

fn is_top(tree: &Tree, script: &Script) -> bool {
    let names = match script.system {
        BuildSystem::Make => &["GNUmakefile", "makefile", "Makefile"][..],
        BuildSystem::CMake => &["CMakeLists.txt"],
        _ => &[],
    };
    let own = tree::parent(&script.path);
    let above = std::iter::successors(Some(own), |it| (!it.is_empty()).then(|| tree::parent(it)));
    let mut above = above
        .skip(1)
        .flat_map(|dir| names.iter().map(move |it| tree.resolve(dir, it)));
    names.contains(&tree::file_name(&script.path))
        && !above.any(|path| tree.scripts.contains_key(&path))
        && tree
            .below(own)
            .any(|path| path.to_lowercase().contains(".cu"))
}

fn insert(text: &[u8], at: usize, lines: &[String], end: &str) -> Vec<u8> {
    let gap = if at == 0 || text[..at].ends_with(b"\n") || !text[at..].is_empty() {
        ""
    } else {
        end
    };
    let block = format!("{gap}{}{end}", lines.join(end));
    [&text[..at], block.as_bytes(), &text[at..]].concat()
}

fn in_makefile(text: &[u8], name: &str, copy: &str) -> Vec<u8> {
    let same = tree::same_length_text(text);
    let quoted = shlex::try_quote(copy)
        .unwrap_or_default()
        .replace('$', "$$");
    let opening = [
        format!("{MARK}: `make CUPORT_BACKEND={name}` builds the migrated copy."),
        format!("ifeq ($(CUPORT_BACKEND),{name})"),
        ".PHONY: cuport-copy $(MAKECMDGOALS)".to_owned(),
        format!("cuport-copy: ; $(MAKE) -C {quoted} $(MAKECMDGOALS)"),
        "$(MAKECMDGOALS): cuport-copy ; @:".to_owned(),
        "else".to_owned(),
        String::new(),
    ];
    let closed = insert(
        text,
        text.len(),
        &[format!("endif {MARK}")],
        line_end(&same),
    );
    insert(&closed, after_heading(&same), &opening, line_end(&same))
}

fn in_cmake(text: &[u8], name: &str, copy: &str) -> Vec<u8> {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?mi)^\W?cmake_minimum_required\s*\([^)]*\)"));
    let same = tree::same_length_text(text);
    let at = VERSION.find(&same).map_or(after_heading(&same), |it| {
        whole_lines(&same, &it.range()).end
    });
    let lines = [
        format!("{MARK}: -DCUPORT_BACKEND={name} builds the migrated copy."),
        format!("set(CUPORT_BACKEND cuda CACHE STRING \"cuda or {name}\")"),
        format!("if(CUPORT_BACKEND STREQUAL \"{name}\")"),
        "  project(cuport_copy NONE)".to_owned(),
        "  enable_testing()".to_owned(),
        format!(
            "  get_filename_component(CMAKE_SOURCE_DIR \"{}\" ABSOLUTE)",
            cmake_escaped(copy)
        ),
        format!("  add_subdirectory(\"${{CMAKE_SOURCE_DIR}}\" {name})"),
        "  return()".to_owned(),
        "endif()".to_owned(),
        String::new(),
    ];
    insert(text, at, &lines, line_end(&same))
}

/// Whether two versions of a build file differ in nothing but the switch.
pub fn differ_by_switch(old: &[u8], new: &[u8]) -> bool {
    without_switch(old).trim_end() == without_switch(new).trim_end()
}
