//! Takes one project through building, running and comparing.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::build::{self, Build};
use super::origin::Origin;
use super::process::Ending;
use super::project::{self, Project, System};
use super::recipe::Cook;
use super::reference::{Expected, Trial};
use super::report::{CompileError, Report, RunReport, Status, TargetReport, Verdict};
use super::toolchain::Device;
use super::{
    Difference, Invocation, Options, Target, Toolchain, Verifier, acpp, extension, inputs,
};
use crate::rules::Library;

/// How much of each of a program's streams a report holds.
const SHOWN_OUTPUT: usize = 1 << 20;

struct Job<'a> {
    options: &'a Options,
    project: &'a Project,
    toolchain: &'a Toolchain,
    libraries: Vec<Library>,
    folder: PathBuf,
}

/// A build, and the targets that it was for.
struct Attempt {
    targets: Vec<Target>,
    build: Build,
}

pub fn verify(verifier: &Verifier, shown: &Path) -> Result<Report> {
    let options = &verifier.options;
    let dir = project::folder(shown)?;
    let root = options.root.as_deref().unwrap_or(project::root_of(&dir));
    let origin = verifier.origins.of(root)?;
    let mut extra = [&options.include_dirs[..], &options.settings.include_dirs].concat();
    extra.retain(|path| path.starts_with(root));
    extra.extend(options.run.iter().flat_map(|run| run.paths(root, &dir)));
    let mut project = Project::open(root, &dir, options.system, &extra, &options.build_dir)?;
    let cuda_project = origin.as_ref().and_then(|origin| origin.cuda_project());
    project.inputs.shield.read_only.extend(cuda_project);
    let recorded = origin.as_ref().map(|origin| origin.language());
    let language = (options.language.or(recorded)).unwrap_or_else(|| project.language());

    let used = project.inputs.used();
    let mut report = Report {
        dir: shown.to_owned(),
        verdict: Verdict::Incomplete,
        todos: used.values().map(|scan| scan.todos).sum(),
        build_system: Some(project.system),
        targets: Vec::new(),
        errors: Vec::new(),
        notes: Vec::new(),
    };
    let toolchain = verifier.toolchain(language);
    let is_extension = project.system == System::Pip;
    let python_lacks =
        is_extension.then(
            || match extension::is_package(&dir) || options.run.is_some() {
                true => extension::lack(root, None),
                false => {
                    Some("it is built when it is imported: pass --run or --command".to_owned())
                }
            },
        );
    let mut buildable = Vec::new();
    for &target in verifier.targets(language) {
        let lack = match toolchain {
            Ok(toolchain) => toolchain.lacks(target),
            Err(missing) => Some(missing.clone()),
        };
        match lack.or(python_lacks.clone().flatten()) {
            Some(lack) => report.targets.push(TargetReport::not_tried(target, lack)),
            None => buildable.push(target),
        }
    }
    let mut is_complete = false;
    if let (Ok(toolchain), [_, ..]) = (toolchain, &buildable[..]) {
        let libraries = verifier.libraries(language);
        let job = Job {
            options,
            project: &project,
            toolchain,
            libraries: (libraries.filter(|library| project.includes(&library.header))).collect(),
            folder: work_folder(&options.build_dir, &dir),
        };
        is_complete = job.perform(&buildable, origin.as_deref(), &mut report)?;
    }
    report.targets.sort_by_key(|target| target.target);

    let any = |test: fn(Status) -> bool| report.targets.iter().any(|one| test(one.status));
    if let Some(path) = project
        .inputs
        .left_out()
        .next()
        .filter(|_| any(Status::is_failure))
    {
        report.notes.push(format!(
            "the copy lacks what nothing names, such as {}; name a folder that is needed with -I",
            path.display()
        ));
    }
    let had_errors = origin.map(|origin| origin.reported_errors(used.keys().copied()));
    report.verdict = match (any(Status::is_failure), had_errors) {
        (false, _) if !is_complete || any(|status| status == Status::NotTried) => {
            Verdict::Incomplete
        }
        _ if report.todos > 0 => Verdict::NeedsAPerson,
        (false, _) => Verdict::Clean,
        (true, Some(true)) => Verdict::NeedsAPerson,
        (true, Some(false)) => Verdict::FailedThoughClean,
        (true, None) => Verdict::Failed,
    };
    Ok(report)
}

fn work_folder(build_dir: &Path, dir: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    dir.hash(&mut hasher);
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    build_dir.join(format!("{name}-{:016x}", hasher.finish()))
}

impl Job<'_> {
    /// Fills in the report, and tells whether the run that was asked for could be tried.
    fn perform(
        &self,
        targets: &[Target],
        origin: Option<&Origin>,
        report: &mut Report,
    ) -> Result<bool> {
        let _lock = self.lock()?;
        let trial = self.options.run.as_ref().map(|invocation| Trial {
            migrated: self.project,
            origin,
            invocation,
            folder: self.folder.join("original"),
            options: self.options,
        });
        let expected = trial.map_or(Ok(None), |trial| trial.expected(&mut report.notes))?;
        let mut has_run = false;
        for attempt in self.build_all(targets, &mut report.notes)? {
            self.add_errors(&attempt, origin, &mut report.errors);
            for &target in &attempt.targets {
                let mut result = self.judge_build(target, &attempt.build);
                if let (Status::Built, Some(run)) = (result.status, &self.options.run) {
                    let device = self.toolchain.device(target).map_err(|lack| anyhow!(lack));
                    let ran = device.and_then(|device| {
                        self.run(run, &attempt.build, device, expected.as_ref(), &mut result)
                    });
                    has_run |= ran.is_ok();
                    if let Err(error) = ran {
                        result.reason = Some(format!("{error:#}"));
                    }
                }
                report.targets.push(result);
            }
        }
        let is_unlinked =
            |one: &TargetReport| one.status == Status::Built && one.programs.is_empty();
        if self.project.system != System::Pip && report.targets.iter().any(is_unlinked) {
            let note = "the build made no program, so errors that only linking finds may remain";
            report.notes.push(note.into());
        }
        Ok(has_run || self.options.run.is_none())
    }

    /// Shards and CI jobs may share a build folder.
    fn lock(&self) -> Result<File> {
        let lock = || {
            fs::create_dir_all(&self.folder)?;
            let file = File::create(self.folder.join("lock"))?;
            file.lock().map(|()| file)
        };
        lock().with_context(|| format!("cannot build in {}", self.folder.display()))
    }

    /// One build for all costs half of one for each. Only if it fails must they be told apart.
    fn build_all(&self, targets: &[Target], notes: &mut Vec<String>) -> Result<Vec<Attempt>> {
        let together = self.build(targets)?;
        let mut targets = targets.to_vec();
        targets.sort_by_key(|&target| self.built_as(target));
        let groups = targets.chunk_by(|&a, &b| self.built_as(a) == self.built_as(b));
        let groups: Vec<_> = groups.collect();
        if together.build.failure.is_none() || groups.len() == 1 {
            return Ok(vec![together]);
        }
        let alone = groups.par_iter().map(|group| self.build(group));
        let alone: Vec<Attempt> = alone.collect::<Result<_>>()?;
        if alone.iter().all(|attempt| attempt.build.failure.is_none()) {
            notes.push(format!(
                "each target builds alone, but one build for all of them fails; see {}",
                together.build.log.display()
            ));
        }
        Ok(alone)
    }

    /// The targets that take plain SPIR-V share a build, and an entry of the cache.
    fn built_as(&self, target: Target) -> Target {
        match self.options.arch(self.toolchain, target) {
            "" => Target::Cpu,
            _ => target,
        }
    }

    fn build(&self, targets: &[Target]) -> Result<Attempt> {
        let mut distinct: Vec<_> = targets.iter().map(|&one| self.built_as(one)).collect();
        distinct.sort();
        distinct.dedup();
        let folder = self.folder.join(super::list(&distinct).replace(',', "-"));
        let cook = Cook {
            project: self.project,
            tree: &build::tree(&folder),
            options: self.options,
        };
        let supplied = self.folder.join("acpp");
        let (headers, flags) = match self.toolchain.is_acpp() {
            true => (
                acpp::supply_headers(&self.project.inputs.root, &supplied)?,
                vec![format!("-idirafter{}", supplied.display())],
            ),
            false => Default::default(),
        };
        let recipe = cook.migrated(self.toolchain, &distinct, &self.libraries, flags)?;
        let stamp = inputs::stamp(&self.toolchain.compiler);
        let compiler = (&self.toolchain.version, stamp, headers);
        Ok(Attempt {
            targets: targets.to_vec(),
            build: build::build(self.project, recipe, compiler, &folder, self.options)?,
        })
    }

    fn add_errors(&self, attempt: &Attempt, origin: Option<&Origin>, all: &mut Vec<CompileError>) {
        for error in &attempt.build.errors {
            let is_same = |known: &&mut CompileError| {
                known.message == error.message && known.place == error.place
            };
            match all.iter_mut().find(is_same) {
                Some(known) => known.targets.extend(&attempt.targets),
                None => all.push(CompileError {
                    message: error.message.clone(),
                    place: error.place.clone(),
                    original: origin
                        .zip(error.place.as_ref())
                        .and_then(|(origin, place)| origin.original(place)),
                    targets: attempt.targets.clone(),
                }),
            }
        }
    }

    fn judge_build(&self, target: Target, build: &Build) -> TargetReport {
        // A build file may ignore what it is told, or still call nvcc.
        let is_built_on_import =
            self.project.system == System::Pip && !extension::is_package(&self.project.inputs.dir);
        if is_built_on_import && self.toolchain.device(target).is_err() {
            return TargetReport::not_tried(target, "it is built where it runs".into());
        }
        let has_code = self.project.system == System::Sources
            || is_built_on_import
            || (build.instruction_sets.iter()).any(|set| set == self.toolchain.mark(target));
        let is_intel = !matches!(target, Target::Nvidia | Target::Amd);
        let intel_only = self.libraries.iter().find(|library| library.intel_only);
        let (status, reason) = match (&build.failure, intel_only) {
            (Some(failure), _) => (Status::BuildFailed, Some(failure.clone())),
            _ if !has_code => {
                let reason = "the build made no device code for it; its build files must include \
                              cuport's, which take CUPORT_TARGETS";
                (Status::BuildFailed, Some(reason.into()))
            }
            (None, Some(library)) if !is_intel => {
                let reason = format!("{} runs on CPUs and Intel GPUs only", library.title);
                (Status::BuiltCannotRun, Some(reason))
            }
            (None, _) => (Status::Built, None),
        };
        TargetReport {
            target,
            status,
            reason,
            cached: build.is_cached,
            programs: build.programs.clone(),
            log: Some(build.log.clone()),
            run: None,
        }
    }

    fn run(
        &self,
        invocation: &Invocation,
        build: &Build,
        device: Device,
        expected: Option<&Expected>,
        result: &mut TargetReport,
    ) -> Result<()> {
        let mut environment = self.toolchain.environment();
        environment.extend(device.environment);
        if self.project.system == System::Pip {
            if let Some(lack) = extension::lack(&self.project.inputs.root, Some(result.target)) {
                return Err(anyhow!(lack));
            }
            environment.extend(extension::settings(result.target, &self.toolchain.compiler));
        }
        let outcome = invocation.run(self.project, build, &environment, result.target.name())?;
        let compare = |it: &Expected| it.comparison.difference(&it.output, &outcome.stdout);
        let difference = expected.and_then(compare);
        // The support library prints this, since many programs never look at a status.
        let complaints = String::from_utf8_lossy(&outcome.stderr);
        let failure = complaints
            .lines()
            .find_map(|it| it.split_once("SYCL error: "));
        (result.status, result.reason) = match (&difference, outcome.ending) {
            _ if let Some((_, cause)) = failure => {
                let cause = result.target.explain(cause);
                (
                    Status::RunFailed,
                    Some(format!("a SYCL call failed: {cause}")),
                )
            }
            _ if complaints.contains("**Internal compiler error**") => {
                let reason = "the runtime's own compiler crashed on a kernel";
                (Status::RunFailed, Some(reason.into()))
            }
            (_, ending) if !ending.is_success() => {
                (Status::RunFailed, Some(format!("the program {ending}")))
            }
            (Some(Difference { line, .. }), _) => {
                let reason = format!("the output differs at line {line}");
                match expected.is_some_and(|expected| expected.is_asked_for) {
                    true => (Status::WrongOutput, Some(reason)),
                    false if result.target == Target::Nvidia => {
                        let help = "--against takes --ignore and --tolerance";
                        let reason = format!("{reason} from the original's; {help}");
                        (Status::WrongOutput, Some(reason))
                    }
                    false => {
                        let reason = format!("{reason} from the original's, on another device");
                        (Status::Ran, Some(reason))
                    }
                }
            }
            (None, _) if expected.is_some() => (Status::Matched, None),
            (None, _) => (Status::Ran, None),
        };
        let shown = |bytes: &[u8]| {
            String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(SHOWN_OUTPUT)..]).into_owned()
        };
        result.run = Some(RunReport {
            device: device.name,
            exit_code: match outcome.ending {
                Ending::Exited(code) => Some(code),
                _ => None,
            },
            timed_out: outcome.ending == Ending::TimedOut,
            seconds: outcome.time.as_secs_f64(),
            stdout: shown(&outcome.stdout),
            stderr: shown(&outcome.stderr),
            truncated: outcome.stdout.len().max(outcome.stderr.len()) > SHOWN_OUTPUT,
            difference,
        });
        Ok(())
    }
}
