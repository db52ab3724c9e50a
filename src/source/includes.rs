//! Decides which of a project's files an `#include` names.

use std::cmp::Reverse;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use path_clean::PathClean;
use rustc_hash::FxHashMap;

/// An `#include` line, in any branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub name: String,
    pub angled: bool,
    /// Of the name, without its quotes.
    pub range: Range<usize>,
}

/// Looks included names up in a list of paths, which are relative to the root.
#[derive(Clone, Debug, Default)]
pub struct Resolver {
    by_path: FxHashMap<PathBuf, usize>,
    by_name: FxHashMap<OsString, Vec<(PathBuf, usize)>>,
}

impl Resolver {
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Resolver {
        let mut resolver = Resolver::default();
        for (index, path) in paths.into_iter().enumerate() {
            let path = path.as_ref();
            resolver.by_path.insert(path.to_owned(), index);
            let name = path.file_name().unwrap_or_default().to_owned();
            let namesakes = resolver.by_name.entry(name).or_default();
            namesakes.push((path.to_owned(), index));
        }
        resolver
    }

    /// The position of the file that `from` gets by including `name`: in its own folder, else in
    /// `include_dirs`, else the nearest whose path ends with the name, else the only one
    /// that a build could have copied there.
    pub fn resolve(
        &self,
        from: &Path,
        name: &str,
        angled: bool,
        include_dirs: &[PathBuf],
    ) -> Option<usize> {
        let namesakes = self.by_name.get(as_path(name).file_name()?)?;
        candidates(from, name, angled, include_dirs)
            .find_map(|path| self.by_path.get(&path).copied())
            .or_else(|| {
                if angled && is_system_header(name) {
                    return None;
                }
                let suffix = as_path(name);
                let matches = namesakes.iter().filter(|(path, _)| path.ends_with(&suffix));
                let nearest = matches.min_by_key(|(path, _)| {
                    let shared = path.iter().zip(from).take_while(|(a, b)| a == b).count();
                    (Reverse(shared), path.iter().count())
                });
                nearest.map(|&(_, index)| index)
            })
            .or_else(|| {
                // Builds copy their headers to a folder such as `../include` before they use them.
                let is_staged = !angled
                    && name.starts_with("../")
                    && candidates(from, name, false, &[]).all(|path| !path.starts_with(".."));
                (is_staged && namesakes.len() == 1).then(|| namesakes[0].1)
            })
    }
}

/// The places where a compiler would look for `name`, in order. One outside the root starts with
/// `..` or is absolute.
pub fn candidates<'a>(
    from: &'a Path,
    name: &str,
    angled: bool,
    include_dirs: &'a [PathBuf],
) -> impl Iterator<Item = PathBuf> + use<'a> {
    let name = as_path(name);
    let own = from.parent().filter(|_| !angled);
    let folders = own
        .into_iter()
        .chain(include_dirs.iter().map(PathBuf::as_path));
    folders.map(move |folder| folder.join(&name).clean())
}

fn as_path(name: &str) -> PathBuf {
    PathBuf::from(name.replace('\\', "/")).clean()
}

pub const TORCH_FOLDERS: [&str; 3] = ["torch/", "ATen/", "c10/"];

pub fn is_torch_header(name: &str) -> bool {
    TORCH_FOLDERS.iter().any(|it| name.starts_with(it))
}

/// Whether `<name>` belongs to C, C++, POSIX, Windows or the compiler.
pub fn is_system_header(name: &str) -> bool {
    const FOLDERS: &str = "arpa asm bits experimental ext linux mach net netinet sys tr1";
    const STEMS: &str = "aio alloca assert complex conio cpuid ctype direct dirent dlfcn elf endian \
        err errno error execinfo fcntl features fenv float fnmatch getopt glob grp iconv inttypes \
        io iso646 libgen limits link locale malloc math memory mpi netdb omp poll process pthread \
        pwd regex sched search semaphore setjmp signal spawn stdalign stdarg stdatomic stdbool \
        stddef stdint stdio stdlib stdnoreturn string strings syslog tchar termios tgmath threads \
        time uchar unistd utime values wait wchar wctype windows";
    let has = |list: &str, word: &str| list.split(' ').any(|item| item == word);
    match name.split_once(['/', '\\']) {
        Some((folder, _)) => has(FOLDERS, folder),
        None => match name.strip_suffix(".h") {
            Some(stem) => has(STEMS, stem) || stem.ends_with("intrin"),
            None => !name.contains('.'),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 6] = [
        "a/inc/util.h",
        "a/main.cu",
        "a/math.h",
        "b/main.cu",
        "b/util.h",
        "common/util.h",
    ];

    fn resolve(from: &str, name: &str, angled: bool, dirs: &[&str]) -> Option<&'static str> {
        let dirs: Vec<PathBuf> = dirs.iter().map(PathBuf::from).collect();
        let found = Resolver::new(PATHS).resolve(Path::new(from), name, angled, &dirs);
        found.map(|index| PATHS[index])
    }

    #[test]
    fn the_own_folder_comes_first_for_quotes_only() {
        let found = |angled| resolve("b/main.cu", "util.h", angled, &["common"]);
        assert_eq!(found(false), Some("b/util.h"));
        assert_eq!(found(true), Some("common/util.h"));
    }

    #[test]
    fn without_an_include_path_the_nearest_file_is_taken() {
        assert_eq!(
            resolve("a/main.cu", "util.h", false, &[]),
            Some("a/inc/util.h")
        );
        assert_eq!(resolve("a/main.cu", "til.h", false, &[]), None);
    }

    #[test]
    fn a_header_that_the_build_copies_is_found_by_its_file_name() {
        let found = |name| resolve("b/main.cu", name, false, &[]);
        assert_eq!(found("../include/math.h"), Some("a/math.h"));
        assert_eq!(found("../include/util.h"), None);
        assert_eq!(found("../../include/math.h"), None);
    }

    #[test]
    fn backslashes_count_as_slashes() {
        let found = resolve("a/main.cu", r"..\common\util.h", false, &[]);
        assert_eq!(found, Some("common/util.h"));
    }

    #[test]
    fn a_system_header_is_the_projects_only_on_an_include_path() {
        assert_eq!(resolve("a/main.cu", "math.h", true, &[]), None);
        assert_eq!(
            resolve("a/main.cu", "math.h", true, &["a"]),
            Some("a/math.h")
        );
    }
}
