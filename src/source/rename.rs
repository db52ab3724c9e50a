//! The names that files get in the output.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::{Project, Target};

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
        let extension = match (
            path.extension().map(|it| it.to_ascii_lowercase()),
            project.settings.target,
        ) {
            _ if project.settings.keep_names => return path.clone(),
            (Some(old), Target::Sycl) if old == "cu" => "cpp",
            (Some(old), Target::Hip) if old == "cu" => "hip",
            (Some(old), _) if old == "cuh" => "hpp",
            _ => return path.clone(),
        };
        let longer = std::iter::successors(Some(path.with_added_extension(extension)), |it| {
            Some(it.with_added_extension(extension))
        });
        let mut candidates = std::iter::once(path.with_extension(extension)).chain(longer);
        candidates
            .find(|it| taken.insert(folded(it)))
            .unwrap_or_default()
    };
    paths.map(rename).collect()
}
