//! The names that files get in the output.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Kind, Project, Target};

/// `x.cu` becomes `x.cpp`, or `x.cu.cpp` where that name is taken on any file system.
pub fn new_paths(project: &Project) -> Vec<PathBuf> {
    let folded = |path: &Path| path.as_os_str().to_ascii_lowercase();
    let paths = project.files.iter().map(|file| &file.path);
    let mut taken: FxHashSet<_> = paths
        .clone()
        .chain(&project.assets)
        .chain(&project.empty_folders)
        .chain(&project.skipped)
        .flat_map(|path| path.ancestors())
        .map(folded)
        .collect();
    let rename = |path: &PathBuf| {
        let last = path.extension().filter(|_| is_template(path));
        let whole = |made: PathBuf| made.with_added_extension(last.unwrap_or_default());
        let made = last.map_or(path.clone(), |_| path.with_extension(""));
        let extension = match (
            made.extension().map(|it| it.to_ascii_lowercase()),
            project.settings.target,
        ) {
            _ if project.settings.keep_names => return path.clone(),
            (Some(old), Target::Sycl) if old == "cu" => "cpp",
            (Some(old), Target::Hip) if old == "cu" => "hip",
            (Some(old), _) if old == "cuh" => "hpp",
            _ => return path.clone(),
        };
        let longer = std::iter::successors(Some(made.with_added_extension(extension)), |it| {
            Some(it.with_added_extension(extension))
        });
        let mut candidates = std::iter::once(made.with_extension(extension)).chain(longer);
        let is_free =
            |it: &PathBuf| !taken.contains(&folded(it)) && taken.insert(folded(&whole(it.clone())));
        candidates.find(is_free).map(whole).unwrap_or_default()
    };
    paths.map(rename).collect()
}

/// The extensions of files from which builds generate others.
pub const TEMPLATES: &[&str] = &[
    "in", "tmpl", "tpl", "template", "templ", "j2", "jinja", "jinja2", "m4", "src", "cmakein",
    "cmake",
];

/// The header that a build makes from a file such as `config.h.in`.
pub fn made_header(path: &Path) -> Option<PathBuf> {
    let made = path.with_extension("");
    let is_header = Kind::of_source(&made) == Some(Kind::Header) && !is_template(path);
    (is_header && TEMPLATES.contains(&path.extension()?.to_str()?)).then_some(made)
}

/// Whether a file such as `x.cu.in` is what the build makes `x.cu` from.
pub fn is_template(path: &Path) -> bool {
    let has = |path: &Path, any: &[&str]| {
        let extension = path.extension().unwrap_or_default();
        any.iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    has(path, TEMPLATES) && has(&path.with_extension(""), &["cu", "cuh"])
}
