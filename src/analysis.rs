//! Runs the pipeline over a project in memory.

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rayon::prelude::*;

use crate::build::{Build, Flags, SourcePlan, template};
use crate::diagnostic::{Code, Diagnostic};
use crate::edit::{self, Edit};
use crate::lower::{self, Planned, Rewritten, capture, header, todo};
use crate::migration::{FileMigration, Migration};
use crate::python;
use crate::rules::Rules;
use crate::sema::{DeviceFunction, Facts, Index, Inputs, Model, Pasted, View};
use crate::source::includes::Resolver;
use crate::source::{BuildSystem, Kind, NewFile, Project, SourceFile, new_paths};

/// A parsed and indexed project.
pub struct Analysis {
    project: Project,
    rules: Rules,
    build: Build,
    resolver: Resolver,
    index: Index,
    // The rest have an element for each of the project's files.
    facts: Vec<Facts>,
    flags: Vec<Flags>,
    targets: Vec<Vec<Option<usize>>>,
    renamed: Vec<PathBuf>,
    /// A panic while reading the file.
    failures: Vec<Option<Diagnostic>>,
}

impl Analysis {
    pub fn new(project: Project, rules: Rules) -> Self {
        let (facts, failures) = project
            .files
            .par_iter()
            .with_max_len(1)
            .map(|file| read(file, &project, &rules))
            .unzip();
        let mut analysis = Analysis {
            build: Build::default(),
            resolver: Resolver::new(project.files.iter().map(|file| {
                crate::source::made_header(&file.path).unwrap_or_else(|| file.path.clone())
            })),
            index: Index::default(),
            renamed: new_paths(&project),
            flags: Vec::new(),
            targets: Vec::new(),
            project,
            rules,
            facts,
            failures,
        };
        analysis.read_build();
        analysis.index = Index::link(analysis.inputs());
        analysis
    }

    fn read_build(&mut self) {
        self.build = Build::read(&self.project);
        self.flags = self
            .project
            .files
            .par_iter()
            .map(|file| self.build.flags(&file.path))
            .collect();
        self.targets = (0..self.facts.len())
            .into_par_iter()
            .map(|file| self.resolve(file))
            .collect();
    }

    fn resolve(&self, file: usize) -> Vec<Option<usize>> {
        let dirs = [
            &self.project.settings.include_dirs[..],
            &self.flags[file].include_dirs,
        ]
        .concat();
        let from = &self.project.files[file].path;
        let includes = self.facts[file].syntax.includes.iter();
        // A copy of a toolkit header elsewhere in the tree is not what `<cuda.h>` means.
        let is_toolkit = |path: &str, angled: bool| {
            angled
                && self
                    .rules
                    .header(path)
                    .is_some_and(|(entry, _)| entry.rule.to.is_some())
        };
        includes
            .map(|it| {
                self.resolver
                    .resolve(from, &it.path, it.angled, &dirs)
                    .filter(|_| !is_toolkit(&it.path, it.angled))
            })
            .collect()
    }

    fn inputs(&self) -> Inputs<'_> {
        let Analysis {
            project,
            rules,
            facts,
            flags,
            targets,
            ..
        } = self;
        Inputs {
            project,
            rules,
            facts,
            flags,
            targets,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Gives one of the project's `files` new text, and parses only that again.
    pub fn update(&mut self, file: usize, text: Vec<u8>) {
        self.project.replace_text(file, text);
        let (facts, failure) = read(&self.project.files[file], &self.project, &self.rules);
        let before = std::mem::replace(&mut self.facts[file], facts);
        self.failures[file] = failure;
        if self.project.files[file].kind == Kind::Build {
            self.read_build();
            return self.index = Index::link(self.inputs());
        }
        self.targets[file] = self.resolve(file);
        let mut index = std::mem::take(&mut self.index);
        index.update(self.inputs(), file, &before);
        self.index = index;
    }

    /// What becomes of one file, but for its support includes, without the cost of the others.
    pub fn alone(&self, file: usize) -> FileMigration {
        if self.project.files[file].kind == Kind::Build {
            return self.migrate(&|| {}).files.swap_remove(file);
        }
        let files = self.index.neighbourhood(self.inputs(), file);
        let pasted = Pasted::default();
        let (model, planned) = self.plan(&pasted, &|it| files.contains(&it));
        let rewritten = self.rewrite(&model, &planned, file);
        self.finish(file, rewritten, header::Settled::default())
    }

    /// The CUDA name at a byte offset, as `Rules::describe` takes it, and its range.
    pub fn name_at(&self, file: usize, offset: usize) -> Option<(String, Range<usize>)> {
        let (pasted, visible) = (Pasted::default(), self.index.visible(file));
        let model = Model::new(self.inputs(), &self.index, &pasted, &|it| visible.holds(it));
        lower::name_at(&model, &View::new(self.inputs(), &self.index, file), offset)
    }

    /// What the build gives a file's compiler.
    pub fn flags(&self, file: usize) -> &Flags {
        &self.flags[file]
    }

    pub fn device_functions(&self) -> Vec<DeviceFunction> {
        Model::new(self.inputs(), &self.index, &Pasted::default(), &|_| true).outline()
    }

    /// Asks the model of the whole project.
    pub fn with_model<T>(&self, ask: impl FnOnce(&Model) -> T) -> T {
        let is_read = |file: usize| self.index.units_of(file).any(|unit| unit.uses_cuda);
        ask(&Model::new(
            self.inputs(),
            &self.index,
            &Pasted::default(),
            &is_read,
        ))
    }

    /// Why some or all of a source could not be read.
    pub fn unread(&self, file: usize) -> Vec<Diagnostic> {
        let too_deep = self.facts[file].too_deep.as_ref().map(|_| {
            let help = "Split the deepest construct.";
            Diagnostic::new(
                Code::TooDeep,
                0..0,
                "this file nests too deeply to be read",
                help,
            )
        });
        let mut all = self.shown(
            file,
            self.failures[file]
                .iter()
                .cloned()
                .chain(too_deep)
                .collect(),
        );
        all.retain(|it| !matches!(it.code, Code::OldName | Code::OtherLanguage));
        all
    }

    /// The model of some files, and the rewrites that start from it. Each file fails if that does.
    fn plan<'a>(
        &'a self,
        pasted: &'a Pasted,
        wanted: &(dyn Fn(usize) -> bool + Sync),
    ) -> (Model<'a>, Result<Vec<Planned>, Diagnostic>) {
        let is_read =
            |file: usize| wanted(file) && self.index.units_of(file).any(|unit| unit.uses_cuda);
        let plan = || {
            let model = Model::new(self.inputs(), &self.index, pasted, &is_read);
            let planned = lower::plan(&model);
            (model, Ok(planned))
        };
        contain(plan).unwrap_or_else(|failure| {
            (
                Model::new(self.inputs(), &self.index, pasted, &|_| false),
                Err(failure),
            )
        })
    }

    fn rewrite(
        &self,
        model: &Model,
        planned: &Result<Vec<Planned>, Diagnostic>,
        file: usize,
    ) -> Rewritten {
        let rewrite = || match self.facts[file].syntax.text.is_empty()
            && self.facts[file].too_deep.is_none()
        {
            true => Ok(Rewritten::default()),
            false => {
                let view = View::new(self.inputs(), &self.index, file);
                Ok(lower::file(
                    model,
                    &view,
                    &planned.as_ref().map_err(Clone::clone)?[file],
                    &self.renamed,
                ))
            }
        };
        let result = self.failures[file]
            .clone()
            .map_or_else(|| contain(rewrite).flatten(), Err);
        result.unwrap_or_else(|failure| Rewritten {
            diagnostics: vec![failure],
            ..Rewritten::default()
        })
    }

    /// A file's diagnostics, with those from reading it. Front ends apply `cuport: ignore`.
    fn shown(&self, file: usize, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let path = &self.project.files[file].path;
        let problems = self.project.problems.iter().filter(|(of, _)| of == path);
        diagnostics.extend(problems.map(|(_, problem)| problem.clone()));
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        diagnostics
    }

    /// Migrates the whole project. `progress` is called once for each file.
    pub fn migrate(&self, progress: &(dyn Fn() + Sync)) -> Migration {
        let all = || (0..self.facts.len()).into_par_iter().with_max_len(4);
        let pasted = Pasted::default();
        let (model, planned) = self.plan(&pasted, &|_| true);
        let mut files: Vec<Rewritten> = all()
            .map(|file| self.rewrite(&model, &planned, file))
            .inspect(|_| progress())
            .collect();
        rayon::join(
            || drop((model, planned)),
            || capture::free_names(self.inputs(), &self.index, &mut files),
        );
        let planner = header::Planner::new(self.inputs(), &self.index, &files);
        let mut settled: Vec<header::Settled> = all().map(|file| planner.settle(file)).collect();

        let in_python = python::migrate(&self.project, &|files| self.migrate_apart(files));
        for (file, needs) in in_python.needs {
            settled[file].libraries = needs;
        }

        let sources = self.project.files.iter().enumerate();
        let sources = sources
            .filter(|(at, file)| file.kind != Kind::Build || !settled[*at].libraries.is_empty());
        let plan = sources.map(|(index, file)| SourcePlan {
            from: file.path.clone(),
            to: self.renamed[index].clone(),
            uses_support: settled[index].uses_support,
            libraries: settled[index].libraries.clone(),
        });
        let changes = self
            .build
            .migrate(&self.project, &self.rules, &plan.collect::<Vec<_>>());
        for change in changes.files.into_iter().chain(in_python.files) {
            files[change.file].edits.extend(change.edits);
            files[change.file].diagnostics.extend(change.diagnostics);
        }

        let headers = settled.iter().flat_map(|file| &file.headers);
        let headers: BTreeSet<&String> = headers.chain(&in_python.headers).collect();
        let mut headers: BTreeSet<String> = headers
            .into_iter()
            .flat_map(|it| self.rules.support_closure(it))
            .collect();
        if self.project.settings.acpp {
            headers = self.rules.with_acpp(headers);
        }
        let support = |name: String| {
            Some(NewFile {
                text: self.rules.support_file(&name)?.into_owned(),
                path: name.into(),
            })
        };
        let mut added: Vec<NewFile> = headers
            .into_iter()
            .filter_map(support)
            .chain(changes.added)
            .chain(in_python.added)
            .collect();
        added.retain(|new| {
            self.project
                .files
                .binary_search_by(|file| file.path.cmp(&new.path))
                .is_err()
        });
        let libraries = settled
            .iter()
            .flat_map(|file| &file.libraries)
            .cloned()
            .collect();
        let files = files.into_par_iter().zip(settled).enumerate();
        let files = files
            .map(|(file, (rewritten, settled))| self.finish(file, rewritten, settled))
            .collect();
        Migration {
            files,
            added,
            libraries,
        }
    }

    /// Migrates sources that are no files of the project, such as those in Python's strings.
    fn migrate_apart(&self, files: Vec<SourceFile>) -> Migration {
        let project = Project {
            files,
            settings: self.project.settings.clone(),
            ..Project::default()
        };
        Analysis::new(project, self.rules.clone()).migrate(&|| {})
    }

    fn finish(&self, file: usize, rewritten: Rewritten, settled: header::Settled) -> FileMigration {
        let SourceFile { path, text, kind } = &self.project.files[file];
        let mut edits = rewritten.edits;
        let mut diagnostics = self.shown(file, rewritten.diagnostics);
        lower::comment::keep(text, &self.facts[file].syntax, &mut edits);
        let comments = match kind {
            Kind::Build if python::is_python(path) => Vec::new(),
            Kind::Build
                if matches!(
                    BuildSystem::of(path),
                    Some(BuildSystem::Database | BuildSystem::Script | BuildSystem::Other(_))
                ) =>
            {
                Vec::new()
            }
            Kind::Build => todo::in_build_file(text, &diagnostics, &edits),
            _ if self.facts[file].syntax.text.is_empty() => Vec::new(),
            _ => todo::in_source(&self.facts[file].syntax, &diagnostics, &edits),
        };
        let has_failed = diagnostics
            .iter()
            .any(|it| matches!(it.code, Code::Internal | Code::TooDeep));
        let edits: Vec<Edit> = if has_failed {
            Vec::new()
        } else {
            [settled.edits, comments, edits]
                .into_iter()
                .flatten()
                .collect()
        };
        let edits = template::unmasked(&self.project.files[file], edits);
        let output = (!edits.is_empty())
            .then(|| edit::compose(text, &edits))
            .and_then(|composed| {
                let report = |conflict: edit::Conflict| {
                    diagnostics.push(internal(conflict.inner.clone(), &conflict.to_string()))
                };
                composed
                    .map_err(report)
                    .ok()
                    .filter(|composed| composed.text != *text)
            });
        diagnostics.sort_by_key(|diagnostic| diagnostic.range.start);
        FileMigration {
            from: path.clone(),
            to: self.renamed[file].clone(),
            output,
            diagnostics,
            headers: settled.headers,
        }
    }
}

fn read(file: &SourceFile, project: &Project, rules: &Rules) -> (Facts, Option<Diagnostic>) {
    let is_unreadable = |(path, problem): &(PathBuf, Diagnostic)| {
        *path == file.path
            && matches!(
                problem.code,
                Code::Encoding | Code::TooLarge | Code::BinaryFile
            )
    };
    if file.kind == Kind::Build
        || rules.is_support_file(&file.path)
        || project.problems.iter().any(is_unreadable)
    {
        return (Facts::default(), None);
    }
    match contain(|| Facts::new(&template::masked(file), rules)) {
        Ok(facts) => (facts, None),
        Err(failure) => (Facts::default(), Some(failure)),
    }
}

/// Keeps a panic in one file from stopping the others.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        internal(0..0, message.unwrap_or("panic"))
    })
}

fn internal(range: Range<usize>, cause: &str) -> Diagnostic {
    let help = "The file is left as it is. Please report this, with the file if you can share it.";
    Diagnostic::new(
        Code::Internal,
        range,
        format!("cuport failed on this file: {cause}"),
        help,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Target;

    #[test]
    fn an_update_gives_what_a_fresh_analysis_does() {
        let rules = Rules::builtin(Target::Sycl);
        let analyse = |header: &str| {
            let main = "#include \"a.h\"\n#if ON\n__global__ void k() { n = __clz(1); }\n#endif\n";
            let files = [("a.h", header, Kind::Header), ("main.cu", main, Kind::Cuda)];
            let files = files.map(|(path, text, kind)| SourceFile {
                path: path.into(),
                text: text.into(),
                kind,
            });
            let project = Project {
                files: files.into(),
                ..Project::default()
            };
            Analysis::new(project, rules.clone())
        };
        let result = |analysis: &Analysis| {
            let FileMigration {
                output,
                diagnostics,
                ..
            } = analysis.alone(1);
            (output.map(|it| it.text), diagnostics.len())
        };
        let headers = [
            "#define ON 1\n__device__ int n;\n",
            "#define ON 1\n__device__ int __clz(int);\n__device__ int n;\n",
            "#define ON 1\n__device__ int m;\n",
            "#define ON 0\n__device__ int n;\n",
        ];
        let mut edited = analyse(headers[3]);
        let mut results = BTreeSet::new();
        for header in headers {
            edited.update(0, header.into());
            assert_eq!(result(&edited), result(&analyse(header)), "{header}");
            results.insert(result(&edited));
        }
        assert!(results.len() >= 3);
    }
}
