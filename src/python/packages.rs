//! Packages that build kernels when they are imported. Once installed they are away from the folder
//! `cuport`, so their `setup.py` puts a copy inside.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{builds, pattern, scripts};
use crate::source::{Project, SourceFile};

/// The package that pip installs a file with.
pub struct Package {
    /// The outermost folder that has an `__init__.py`.
    pub top: PathBuf,
    /// None if it has a `pyproject.toml` alone.
    pub setup: Option<PathBuf>,
}

pub fn of(project: &Project, file: &Path) -> Option<Package> {
    let has = |folder: &Path, name: &str| {
        let path = folder.join(name);
        project.file(&path).is_some() || project.assets.binary_search(&path).is_ok()
    };
    let mut folders = file.ancestors().skip(1);
    let home = folders.find(|it| has(it, "setup.py") || has(it, "pyproject.toml"))?;
    let below = file.ancestors().skip(1).take_while(|it| *it != home);
    Some(Package {
        top: below.filter(|it| has(it, "__init__.py")).last()?.to_owned(),
        setup: has(home, "setup.py").then(|| home.join("setup.py")),
    })
}

/// Whether a file builds an extension when it runs.
pub fn loads(file: &SourceFile) -> bool {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?-u)cpp_extension(\.| import [^\n(]*| import \([^)]*)\bload|(?m:^|[^.\w])load(_inline)?\(|\.load(_inline)?\(\s*name",
        )
    });
    builds(&file.text) && CALL.is_match(&file.text)
}

/// Whether a `setup.py` installs such a file.
pub fn installs_loader(project: &Project, setup: &Path) -> bool {
    let loaders = scripts(project).filter(|it| loads(it.1));
    let mut packages = loaders.filter_map(|it| of(project, &it.1.path));
    packages.any(|it| it.setup.as_deref() == Some(setup))
}
