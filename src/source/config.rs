//! The settings in `cuport.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use path_clean::PathClean;
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Target;
use super::select::{Pattern, Selection};
use super::toml_file::TomlFile;

pub const FILE_NAME: &str = "cuport.toml";

/// The settings of a project. Paths are relative to the folder of `cuport.toml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The version of this format: 1, which is also the default.
    pub version: Option<u32>,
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
    /// Files to copy as they are, as lines of a `.gitignore`.
    pub exclude: Vec<String>,
    /// The only sources to migrate, with the headers that they include; as lines of a `.gitignore`.
    pub include: Vec<String>,
    /// Leave `.cu` and `.cuh` files their names.
    pub keep_names: bool,
    /// Write the support headers for AdaptiveCpp too.
    pub acpp: bool,
    /// A folder to hold the support headers as a CMake package, in place of a copy in the project.
    pub package: Option<PathBuf>,
    /// The number of threads.
    pub jobs: Option<NonZeroUsize>,
    /// The SYCL compiler that `cuport verify` uses: a path, or the name of a program on PATH.
    pub compiler: Option<PathBuf>,
    /// `exclude` and `include`, ready for use.
    #[serde(skip)]
    pub selection: Selection,
}

impl Config {
    /// The nearest settings in or above `start`, or the defaults.
    pub fn find(start: &Path) -> Result<Config> {
        let start = std::path::absolute(start)?.clean();
        let mut candidates = start.ancestors().map(|folder| folder.join(FILE_NAME));
        match candidates.find(|path| path.symlink_metadata().is_ok()) {
            Some(path) => Config::read(&path),
            None => Ok(Config::default()),
        }
    }

    /// Reads one file, and joins its paths to its folder.
    pub fn read(path: &Path) -> Result<Config> {
        let file = TomlFile::read(path)?;
        let mut config: Config = file.parse()?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let mistake = |keys: &[&str], why: &str| {
            let message = format!("`{}`: {why}", keys[0]);
            file.mistake_at(
                &Vec::from_iter(keys.iter().map(|&key| key.into())),
                &message,
            )
        };

        let place = |keys: &[&str], path: &mut PathBuf, check: Check| {
            let written = path.to_string_lossy().replace('\\', "/");
            *path = folder.join(&written).clean();
            check(path).map_err(|why| mistake(keys, &format!("`{written}` {why}")))
        };
        if let Some(root) = &mut config.root {
            place(&["root"], root, |root| {
                root.is_dir().then_some(()).ok_or("is not a folder")
            })?;
        }
        if let Some(package) = &mut config.package {
            place(&["package"], package, check_include_dir)?;
        }
        for (at, path) in config.include_dirs.iter_mut().enumerate() {
            place(&["include-dirs", &at.to_string()], path, check_include_dir)?;
        }
        for (at, path) in config.rules.iter_mut().enumerate() {
            place(&["rules", &at.to_string()], path, |path| {
                path.is_file().then_some(()).ok_or("is not a file")
            })?;
        }
        match &mut config.compiler {
            Some(name) if name.to_string_lossy().trim().is_empty() => {
                return Err(mistake(&["compiler"], "expected a program's name or path"));
            }
            Some(path) if path.to_string_lossy().contains(['/', '\\']) => {
                place(&["compiler"], path, |_| Ok(()))?;
            }
            _ => {}
        }
        for (at, define) in config.defines.iter().enumerate() {
            check_define(define).map_err(|why| mistake(&["defines", &at.to_string()], why))?;
        }

        let real = dunce::canonicalize(folder.join("."))?;
        let patterns = |key: &str, lines: &[String]| {
            let parse = |(at, line): (usize, &String)| match line.parse::<Pattern>() {
                Ok(pattern) => Ok(pattern.in_folder(&real)),
                Err(why) => Err(mistake(&[key, &at.to_string()], &why)),
            };
            lines.iter().enumerate().map(parse).collect::<Result<_>>()
        };
        config.selection = Selection {
            exclude: patterns("exclude", &config.exclude)?,
            include: patterns("include", &config.include)?,
        };
        Ok(config)
    }
}

type Check = fn(&Path) -> Result<(), &'static str>;

/// A folder that is missing may be one that the build makes, so that is only warned of.
pub fn check_include_dir(path: &Path) -> Result<(), &'static str> {
    let is_fine = path.is_dir() || !path.exists();
    is_fine.then_some(()).ok_or("is a file, not a folder")
}

/// Accepts what a compiler takes after `-D`.
pub fn check_define(text: &str) -> Result<(), &'static str> {
    static DEFINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[\w$&&\D][\w$]*(\([\w\s,.]*\))?(=[^\r\n\x00]*)?$").expect("a valid pattern")
    });
    match text.strip_prefix("CUPORT_CAPABILITY") {
        _ if text.starts_with("-D") => Err("expected the name of a macro, without `-D`"),
        _ if !DEFINE.is_match(text) => Err("expected a macro, as `NAME` or `NAME=VALUE`"),
        Some(rest) if rest.is_empty() || rest.starts_with('=') => {
            let number = rest.trim_start_matches('=').parse::<u16>();
            let is_capability = number.is_ok_and(|number| number >= 100);
            is_capability
                .then_some(())
                .ok_or("CUPORT_CAPABILITY takes a number such as 800, for 8.0")
        }
        _ => Ok(()),
    }
}

/// How many threads to start when `jobs` are asked for. Many more than there are cores only cost.
pub fn threads(jobs: NonZeroUsize) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    jobs.get().min(cores * 8)
}
