//! Builds a copy of a project, or finds that the last build still stands.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use path_clean::PathClean;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::inputs::{Inputs, children, inside, stamp};
use super::process::{self, Ending};
use super::project::{Project, System};
use super::recipe::{self, Recipe};
use super::{Options, Target, acpp, log, scan};

/// Variables that change what compilers and usual build files do.
const BUILD_VARIABLES: &[&str] = &[
    "CC",
    "CXX",
    "CPATH",
    "PATH",
    "LDLIBS",
    "LIBRARY_PATH",
    "CPLUS_INCLUDE_PATH",
];

/// Every file and folder under a tree, files with their size and time.
type Listing = BTreeMap<PathBuf, Option<(u64, SystemTime)>>;

/// The outcome of one build.
#[derive(Debug, Deserialize, Serialize)]
pub struct Build {
    /// Why it failed.
    pub failure: Option<String>,
    pub errors: Vec<log::Error>,
    pub programs: Vec<PathBuf>,
    /// The instruction sets named in what it wrote.
    pub instruction_sets: Vec<String>,
    pub log: PathBuf,
    /// Where its programs find their data files.
    pub tree: PathBuf,
    #[serde(skip)]
    pub is_cached: bool,
}

/// What is kept of a build. One that another release wrote has another key, and is built again.
#[derive(Deserialize, Serialize)]
struct Record {
    key: u64,
    build: Build,
    listing: Listing,
}

pub fn tree(folder: &Path) -> PathBuf {
    folder.join("tree")
}

/// Builds in `folder`. `compiler` tells the compiler from any other.
pub fn build(
    project: &Project,
    recipe: Recipe,
    compiler: impl Hash,
    folder: &Path,
    options: &Options,
) -> Result<Build> {
    let key = key(&project.inputs, &recipe, compiler);
    let record_path = folder.join("record.json");
    if options.cache
        && let Some(build) = restore(&record_path, key)
    {
        project.inputs.copy_spares_to(&build.tree)?;
        return Ok(build);
    }

    let (tree, log_path) = (tree(folder), folder.join("build.log"));
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot clear {}", folder.display()))?;
    }
    project.inputs.copy_to(&tree)?;
    let before = listing(&tree);
    let ending = execute(recipe, &project.inputs, &File::create(&log_path)?, options)?;
    let mut log = fs::read(&log_path)?.to_str_lossy().into_owned();
    if project.system == System::Pip {
        // pip indents what a build prints.
        log = log.replace("\n  ", "\n");
    }

    let failure = match ending {
        Some((program, ending)) => Some(format!("{program} {ending}")),
        None => log::has_fatal_warning(&log).then(|| "device code is incomplete".into()),
    };
    let errors = match failure {
        Some(_) => log::errors(&log, &|path| locate(&project.inputs, &tree, path)),
        None => Vec::new(),
    };
    let mut after = listing(&tree);
    let is_made = |path: &&PathBuf| after[*path].is_some() && before.get(*path) != after.get(*path);
    let made: Vec<_> = after.keys().filter(is_made).collect();
    let (programs, instruction_sets) = products(&made);
    for spare in project.inputs.spares(&tree) {
        if before.get(&spare) == after.get(&spare) {
            after.remove(&spare);
        }
    }
    let record = Record {
        key,
        listing: after,
        build: Build {
            failure,
            errors,
            programs,
            instruction_sets,
            log: log_path,
            tree,
            is_cached: false,
        },
    };
    // A record holds no path that is not UTF-8; such a project is built every time.
    if is_lasting(&record.build, project.system)
        && let Ok(json) = serde_json::to_vec(&record)
    {
        fs::write(record_path, json)?;
    }
    Ok(record.build)
}

/// A failure may be the machine's, such as a missing library, unless a compiler rejected a line.
fn is_lasting(build: &Build, system: System) -> bool {
    let is_rejection = |error: &log::Error| {
        let has_column = error.place.as_ref().and_then(|place| place.column);
        has_column.is_some() && !error.message.contains("not found")
    };
    let is_rejected = !build.errors.is_empty() && build.errors.iter().all(is_rejection);
    let is_cut_short = |failure: &String| !failure.contains("exited");
    // CMake looks at the machine while it configures.
    build.failure.is_none()
        || (is_rejected && system != System::CMake && !build.failure.iter().any(is_cut_short))
}

fn key(inputs: &Inputs, recipe: &Recipe, compiler: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), compiler).hash(&mut hasher);
    inputs.fingerprint(&mut hasher);
    for command in recipe.stages.iter().flatten() {
        recipe::spell(command).hash(&mut hasher);
    }
    let matters = |name: &str| {
        BUILD_VARIABLES.contains(&name)
            || name.ends_with("FLAGS")
            || name.starts_with("CUPORT_")
            || name.starts_with("CMAKE_")
    };
    let variables = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters));
    variables.collect::<BTreeMap<_, _>>().hash(&mut hasher);
    hasher.finish()
}

/// The recorded build, with what its programs have written since taken away.
fn restore(path: &Path, key: u64) -> Option<Build> {
    let record: Record = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    let now = listing(&record.build.tree);
    let is_intact = |(path, stamp)| now.get(path) == Some(stamp);
    if record.key != key || !record.listing.iter().all(is_intact) {
        return None;
    }
    let added = now.keys().rev();
    for path in added.filter(|path| !record.listing.contains_key(*path)) {
        fs::remove_file(path)
            .or_else(|_| fs::remove_dir(path))
            .ok()?;
    }
    Some(Build {
        is_cached: true,
        ..record.build
    })
}

/// Runs the recipe, and gives the command that failed, if one does.
fn execute(
    recipe: Recipe,
    inputs: &Inputs,
    mut log: &File,
    options: &Options,
) -> Result<Option<(String, Ending)>> {
    let deadline = Instant::now() + options.build_timeout;
    for stage in recipe.stages {
        let mut failure = None;
        for mut command in stage {
            writeln!(log, "$ {}", recipe::spell(&command))?;
            inputs.shield.cover(&mut command);
            let ending = process::run(&mut command, log, log, deadline)?;
            if !ending.is_success() {
                let program = Path::new(command.get_program()).file_name();
                failure = Some((program.unwrap_or_default().display().to_string(), ending));
            }
            if ending == Ending::TimedOut {
                break;
            }
        }
        if failure.is_some() {
            return Ok(failure);
        }
    }
    Ok(None)
}

fn listing(tree: &Path) -> Listing {
    let entries = WalkDir::new(tree).into_iter().flatten();
    let entry = |entry: walkdir::DirEntry| {
        let stamp = stamp(entry.path()).filter(|_| entry.file_type().is_file());
        (entry.into_path(), stamp)
    };
    entries.map(entry).collect()
}

/// The programs among the `made` files, and the instruction sets that those or the libraries hold.
fn products(made: &[&PathBuf]) -> (Vec<PathBuf>, Vec<String>) {
    let is_probe = |path: &Path| {
        path.iter()
            .any(|part| part == "CMakeFiles" || part == "meson-private")
    };
    let is_program = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mode = fs::metadata(path).map_or(0, |metadata| metadata.permissions().mode());
        mode & 0o100 != 0 && !name.ends_with(".so") && !name.contains(".so.")
    };
    let (mut programs, mut offloading, mut sets) = (Vec::new(), Vec::new(), Vec::new());
    for &path in made {
        let is_program = is_program(path) && !is_probe(path);
        let is_object = path.extension() == Some("o".as_ref()) && !is_cmake_probe(path);
        if !(is_program || is_object || (scan::is_compiled(path) && !is_probe(path))) {
            continue;
        }
        let bytes = fs::read(path).unwrap_or_default();
        // A HIP program without kernels shows only by its runtime that it was built for AMD.
        let holds = |set: &&&str| {
            bytes.contains_str(set) || (**set == "amdgcn" && bytes.contains_str("libamdhip64"))
        };
        let all = Target::ALL.map(Target::instruction_set);
        let held: Vec<_> = all.iter().chain([&acpp::MARK]).filter(holds).collect();
        if is_program {
            programs.push(path.clone());
            offloading.extend(held.first().map(|_| path.clone()));
        }
        sets.extend(held.into_iter().map(|set| set.to_string()));
    }
    sets.sort();
    sets.dedup();
    // Beside a program with kernels, the others are tools of its build.
    let programs = if offloading.is_empty() {
        programs
    } else {
        offloading
    };
    (programs, sets)
}

/// CMake keeps a target's objects in `CMakeFiles/NAME.dir`, and its own trials beside them.
fn is_cmake_probe(path: &Path) -> bool {
    let mut below = path.iter().skip_while(|part| *part != "CMakeFiles");
    (below.nth(1)).is_some_and(|folder| Path::new(folder).extension() != Some("dir".as_ref()))
}

/// The user's file that a message names. Its path is relative to wherever the compiler ran.
fn locate(inputs: &Inputs, tree: &Path, named: &Path) -> Option<PathBuf> {
    let direct = inside(tree, &inputs.dir).join(named).clean();
    let real = (direct.strip_prefix(tree).ok()).map(|below| Path::new("/").join(below));
    let real = real.filter(|path| path.is_file()).or_else(|| {
        let tail = named.is_relative().then(|| scan::tail(named))?;
        let mut namesakes = inputs.files().filter(|(path, _)| path.ends_with(&tail));
        let only = namesakes.next().filter(|_| namesakes.next().is_none());
        only.map(|(path, _)| path.to_owned())
    });
    real.filter(|path| !path.starts_with(inputs.root.join("cuport")))
}

/// The folder to run `program` in, which holds the project's data files.
pub fn working_folder(project: &Project, build: &Build, program: Option<&Path>) -> Result<PathBuf> {
    let copy = inside(&build.tree, &project.inputs.dir);
    let beside = program.and_then(Path::parent);
    let Some(folder) = beside.filter(|_| project.system == System::CMake) else {
        return Ok(copy);
    };
    // CMake projects generate or copy data next to their programs, or leave it with the sources.
    for path in children(&copy).filter(|path| !folder.starts_with(path)) {
        let link = folder.join(path.file_name().unwrap_or_default());
        if link.symlink_metadata().is_err() {
            std::os::unix::fs::symlink(path, link)?;
        }
    }
    Ok(folder.to_owned())
}
