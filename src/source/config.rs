//! The settings in `cuport.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use path_clean::PathClean;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Target;
use super::toml_file::TomlFile;

pub const FILE_NAME: &str = "cuport.toml";

/// The settings of a project. Paths are relative to the folder of `cuport.toml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The language to migrate to.
    pub to: Option<Target>,
    /// The project's top folder.
    pub root: Option<PathBuf>,
    /// Folders to search for included files.
    pub include_dirs: Vec<PathBuf>,
    /// Macros to take as defined, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Rule files that add mappings.
    pub rules: Vec<PathBuf>,
    /// The number of threads.
    pub jobs: Option<NonZeroUsize>,
    /// The SYCL compiler that `cuport verify` uses: a path, or the name of a program on PATH.
    pub compiler: Option<PathBuf>,
}

impl Config {
    /// The nearest settings in or above `start`, or the defaults.
    pub fn find(start: &Path) -> Result<Config> {
        let start = std::path::absolute(start)?.clean();
        let mut candidates = start.ancestors().map(|folder| folder.join(FILE_NAME));
        match candidates.find(|path| path.is_file()) {
            Some(path) => Config::read(&path),
            None => Ok(Config::default()),
        }
    }

    /// Reads one file, and joins its paths to its folder.
    pub fn read(path: &Path) -> Result<Config> {
        let mut config: Config = TomlFile::read(path)?.parse()?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let is_path = |compiler: &&mut PathBuf| compiler.to_string_lossy().contains(['/', '\\']);
        let paths = (config.root.iter_mut())
            .chain(&mut config.include_dirs)
            .chain(&mut config.rules)
            .chain(config.compiler.as_mut().filter(is_path));
        for path in paths {
            *path = folder
                .join(path.to_string_lossy().replace('\\', "/"))
                .clean();
        }
        Ok(config)
    }
}
