//! The options that commands share, merged with `cuport.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueHint;
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};

use super::progress;
use crate::analysis::Analysis;
use crate::load::{self, Request};
use crate::rules::{RuleFile, Rules};
use crate::source::config::{self, Config};
use crate::source::select::{Pattern, Selection};
use crate::source::{Settings, Target};

/// Which rules to use.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RuleOptions {
    /// The language to migrate to [default: sycl]
    #[arg(long, value_name = "TARGET", value_parser = target_parser())]
    pub to: Option<Target>,

    /// Add the mappings in a rule file; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Vec<PathBuf>,
}

fn target_parser() -> impl TypedValueParser<Value = Target> {
    let names = PossibleValuesParser::new([Target::Sycl.name(), Target::Hip.name()]);
    names.try_map(|name| toml::Value::String(name).try_into::<Target>())
}

impl RuleOptions {
    /// The built-in rules, then those of the settings, then those of the command line.
    pub fn load(&self, config: &Config) -> Result<Rules> {
        let mut rules = Rules::builtin(self.to.or(config.to).unwrap_or_default());
        for path in config.rules.iter().chain(&self.rules) {
            rules.add_own(RuleFile::read(path)?);
        }
        Ok(rules)
    }
}

/// How to read a project.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ProjectOptions {
    #[command(flatten)]
    pub rules: RuleOptions,

    /// The project's top folder [default: the one folder given, else the paths' common parent]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,

    /// Search a folder for included files; may be repeated
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(value_parser = PathBufValueParser::new().try_map(include_dir))]
    pub include_dirs: Vec<PathBuf>,

    /// Take a macro as defined; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    pub defines: Vec<String>,

    /// The number of threads [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// Which files to migrate, and under which names.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct FileOptions {
    /// Copy the files that match as they are; a line as in .gitignore, and may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,

    /// Migrate only the sources that match, and the headers that they include; may be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<Pattern>,

    /// Leave .cu and .cuh files their names
    #[arg(long)]
    keep_names: bool,

    /// Write the support headers for AdaptiveCpp too
    #[arg(long)]
    acpp: bool,
}

pub fn define(text: &str) -> Result<String, &'static str> {
    config::check_define(text).map(|()| text.to_owned())
}

pub fn include_dir(path: PathBuf) -> Result<PathBuf, String> {
    let checked = config::check_include_dir(&path);
    checked.map(|()| path).map_err(|why| format!("it {why}"))
}

impl ProjectOptions {
    fn config(&self, paths: &[PathBuf]) -> Result<Config> {
        let start = self.root.as_deref().or(paths.first().map(PathBuf::as_path));
        Config::find(start.unwrap_or(Path::new(".")))
    }

    /// What to load for `paths`, and the rules to migrate it with.
    pub fn resolve(&self, files: &FileOptions, paths: &[PathBuf]) -> Result<(Request, Rules)> {
        let config = self.config(paths)?;
        if let Some(jobs) = self.jobs.or(config.jobs) {
            // A server resolves its options more than once; the first pool then stays.
            let _ = rayon::ThreadPoolBuilder::new()
                .num_threads(config::threads(jobs))
                .build_global();
        }
        let rules = self.rules.load(&config)?;
        let request = Request {
            paths: paths.to_vec(),
            root: self.root.clone().or(config.root),
            skip: Vec::new(),
            output: None,
            settings: Settings {
                target: rules.target,
                include_dirs: [self.include_dirs.clone(), config.include_dirs].concat(),
                defines: [config.defines, self.defines.clone()].concat(),
                keep_names: files.keep_names || config.keep_names,
                acpp: files.acpp || config.acpp,
                one_configuration: false,
            },
            selection: Selection {
                exclude: [config.selection.exclude, files.exclude.clone()].concat(),
                include: [config.selection.include, files.include.clone()].concat(),
            },
        };
        Ok((request, rules))
    }
}

/// A project on the command line.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Input {
    /// Folders and files of the CUDA project
    #[arg(value_name = "PATH", required = true, value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    #[command(flatten)]
    pub options: ProjectOptions,

    #[command(flatten)]
    files: FileOptions,
}

impl Input {
    pub fn resolve(&self) -> Result<(Request, Rules)> {
        self.options.resolve(&self.files, &self.paths)
    }

    pub fn config(&self) -> Result<Config> {
        self.options.config(&self.paths)
    }

    /// Reads, parses and indexes the project.
    pub fn analyse(&self) -> Result<Analysis> {
        let (request, rules) = self.resolve()?;
        analyse(&request, rules)
    }
}

pub fn analyse(request: &Request, rules: Rules) -> Result<Analysis> {
    progress::spin("Reading the project", || {
        let project = load::project(request, &rules)?;
        Ok(Analysis::new(project, rules))
    })
}
