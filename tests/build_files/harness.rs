//! Migrates small projects' build files, and runs make on them with a compiler that only looks.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuport::build::{Build, SourcePlan};
use cuport::diagnostic::Severity;
use cuport::edit::compose;
use cuport::load::{self, Request};
use cuport::rules::{Library, Rules};
use cuport::source::{Kind, Project, Target, new_paths};
use tempfile::TempDir;

/// Logs its arguments, fails on an input that is not there, and writes its outputs.
const COMPILER: &str = r#"#!/bin/sh
echo "${0##*/} $*" >> "${0%/*}/log"
out= previous= sources=
for word; do
  case $previous:$word in
    -o:*) out=$word ;;
    *:-*) ;;
    *.cpp | *.hip | *.c | *.cu | *.o | *.a)
      [ -f "$word" ] || { echo "no file $word" >&2; exit 1; }
      case $word in *.o | *.a) ;; *) sources="$sources ${word##*/}" ;; esac ;;
  esac
  previous=$word
done
case $* in *-fsycl*) text=__CLANG_OFFLOAD_BUNDLE ;; *) text= ;; esac
if [ -n "$out" ]; then echo $text > "$out"; fi
if [ -z "$out" ]; then for source in $sources; do echo $text > "${source%.*}.o"; done; fi
"#;

/// Pairs of a path and its text. A source uses the support library if its text says `cuda`, and
/// needs the library `blas` if it says that.
pub type Files<'a> = &'a [(&'a str, &'a str)];

pub fn load(files: Files) -> Project {
    let folder = TempDir::new().unwrap();
    files
        .iter()
        .for_each(|(path, text)| write(&folder.path().join(path), text.as_bytes()));
    let request = Request {
        paths: vec![folder.path().to_owned()],
        ..Request::default()
    };
    let mut project = load::project(&request, &Rules::default()).unwrap();
    for path in project.assets.clone() {
        let text = fs::read(folder.path().join(&path)).unwrap();
        project.asset_texts.insert(path, text);
    }
    project
}

fn write(path: &Path, text: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    if text.starts_with(b"#!") {
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
}

fn plan(project: &Project, target: Target) -> Vec<SourcePlan> {
    let mut project = project.clone();
    project.settings.target = target;
    let sources = project.files.iter().zip(new_paths(&project));
    let sources = sources.filter(|(file, _)| file.kind != Kind::Build);
    let plan = sources.map(|(file, to)| {
        let text = String::from_utf8_lossy(&file.text);
        SourcePlan {
            from: file.path.clone(),
            to,
            uses_support: text.contains("cuda"),
            libraries: text
                .contains("blas")
                .then(|| "blas".to_owned())
                .into_iter()
                .collect(),
        }
    });
    plan.collect()
}

pub struct Migrated {
    folder: TempDir,
    name: String,
    sources: BTreeSet<PathBuf>,
    /// As `FILE:LINE severity code: message`.
    pub diagnostics: Vec<String>,
    pub errors: usize,
    pub edits: usize,
}

pub fn migrate_to(target: Target, project: &Project) -> Migrated {
    let mut rules = Rules::default();
    rules.target = target;
    let blas = Library {
        title: "BLAS".into(),
        compile: vec!["-DWITH_BLAS".into()],
        link: vec!["-lnewblas".into()],
        ..Library::default()
    };
    rules.libraries.insert("blas".into(), blas);
    let plan = plan(project, target);
    let changes = Build::read(project).migrate(project, &rules, &plan);
    let mut migrated = Migrated {
        folder: TempDir::new().unwrap(),
        name: "my project".to_owned(),
        sources: plan.iter().map(|source| source.to.clone()).collect(),
        diagnostics: Vec::new(),
        errors: 0,
        edits: changes.files.iter().map(|change| change.edits.len()).sum(),
    };
    let root = migrated.root();
    for (path, text) in &project.asset_texts {
        write(&root.join(path), text);
    }
    for file in &project.files {
        let renamed = plan.iter().find(|source| source.from == file.path);
        write(
            &root.join(renamed.map_or(&file.path, |source| &source.to)),
            &file.text,
        );
    }
    changes
        .added
        .iter()
        .for_each(|file| write(&root.join(&file.path), &file.text));
    for change in &changes.files {
        let file = &project.files[change.file];
        write(
            &root.join(&file.path),
            &compose(&file.text, &change.edits).unwrap().text,
        );
        for found in &change.diagnostics {
            let line = 1 + file.text[..found.range.start]
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count();
            let (path, severity, code) = (
                file.path.display(),
                found.severity.name(),
                found.code.name(),
            );
            migrated.diagnostics.push(format!(
                "{path}:{line} {severity} {code}: {}",
                found.message
            ));
            migrated.errors += usize::from(found.severity == Severity::Error);
        }
    }
    migrated
}

pub fn migrate(files: Files) -> Migrated {
    migrate_to(Target::Sycl, &load(files))
}

/// Migrates a project that must need nobody, and that a second migration leaves as it is.
pub fn migrate_clean(files: Files) -> Migrated {
    let migrated = migrate(files);
    assert_eq!(migrated.errors, 0, "{:#?}", migrated.diagnostics);
    let request = Request {
        paths: vec![migrated.root()],
        ..Request::default()
    };
    let again = migrate_to(
        Target::Sycl,
        &load::project(&request, &Rules::default()).unwrap(),
    );
    assert_eq!(
        (again.edits, again.errors),
        (0, 0),
        "{:#?}",
        again.diagnostics
    );
    migrated
}

impl Migrated {
    pub fn root(&self) -> PathBuf {
        self.folder.path().join(&self.name)
    }

    pub fn move_to(&mut self, name: &str) {
        let old = self.root();
        self.name = name.to_owned();
        fs::rename(old, self.root()).unwrap();
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    /// Runs make, which must succeed and leave every source, and returns the compilers' commands.
    pub fn make(&self, arguments: &[&str]) -> Log {
        self.try_make(arguments)
            .unwrap_or_else(|why| panic!("{why}"))
    }

    pub fn try_make(&self, arguments: &[&str]) -> Result<Log, String> {
        let tools = self.folder.path().join("bin");
        for name in ["icpx", "hipcc", "g++", "gcc", "cc", "mpicxx"] {
            write(&tools.join(name), COMPILER.as_bytes());
        }
        write(&tools.join("log"), b"");
        let output = Command::new("make")
            .args(arguments)
            .current_dir(self.root())
            .env_clear()
            .env("PATH", format!("{}:/usr/bin:/bin", tools.display()))
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let makefile = fs::read_to_string(self.root().join("Makefile")).unwrap_or_default();
        if !output.status.success() || !errors.is_empty() {
            return Err(format!("{errors}\n{makefile}"));
        }
        for source in &self.sources {
            assert!(self.root().join(source).exists(), "make removed {source:?}");
        }
        Ok(Log(fs::read_to_string(tools.join("log")).unwrap()))
    }
}

pub struct Log(pub String);

impl Log {
    /// Asserts that exactly one command has `key`, and that it has each of the words in `wanted`
    /// and none of those that are marked with `!`.
    #[track_caller]
    pub fn check(&self, key: &str, wanted: &str) -> &Self {
        let has = |line: &str, words: &str| format!(" {line} ").contains(&format!(" {words} "));
        let lines: Vec<&str> = self.0.lines().filter(|line| has(line, key)).collect();
        assert_eq!(lines.len(), 1, "`{key}` in\n{}", self.0);
        for word in wanted.split(' ') {
            let expected = !word.starts_with('!');
            assert_eq!(
                has(lines[0], word.trim_start_matches('!')),
                expected,
                "`{word}` in\n{}",
                lines[0]
            );
        }
        self
    }
}
