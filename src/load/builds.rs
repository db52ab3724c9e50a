//! Settles the files whose part in the project only its builds tell: templates, lists, the
//! Makefiles of each site, and the sources of other back ends.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use bstr::ByteSlice;
use path_clean::PathClean;
use regex::bytes::Regex;

use super::Loader;
use super::outside::names_cuda;
use crate::build;
use crate::build::template::{embedded_source, has_kernel};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::source::{BuildSystem, Kind, SourceFile, TEMPLATES, includes, is_template, made_header};
use crate::syntax::includes_in;

/// A larger file is data.
const LARGEST: u64 = 1 << 20;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

impl Loader<'_> {
    /// Reads the assets that are templates of CUDA sources, or that a build reads or runs.
    pub(super) fn add_build_inputs(&mut self) -> Result<()> {
        let builds = self
            .project
            .files
            .iter()
            .filter(|it| it.kind == Kind::Build);
        let builds = Vec::from_iter(builds);
        let read: BTreeSet<&[u8]> = builds.iter().flat_map(|it| names_read(&it.text)).collect();
        let sites: Vec<glob::Pattern> = builds.iter().flat_map(|it| site_patterns(it)).collect();
        let has_autoconf = builds.iter().any(|it| it.path.ends_with("configure.ac"));
        let is_site = |path: &Path| sites.iter().any(|site| site.matches_path(path));
        let writes_cuda = |script: &Path| {
            let name = script.file_name().unwrap_or_default().as_encoded_bytes();
            let mut lines = builds.iter().flat_map(|it| it.text.lines());
            lines.any(|line| line.contains_str(name) && line.contains_str(".cu"))
        };
        let kind = |path: &Path| {
            let extension = path.extension().and_then(|it| it.to_str());
            let text = || self.small_text(path).unwrap_or_default();
            let is_read = read.contains(path.file_name()?.as_encoded_bytes());
            match extension {
                _ if is_template(path) => Kind::of_source(&path.with_extension("")),
                _ if made_header(path).is_some() && self.uses_cuda(&text()) => Some(Kind::Header),
                // A build copies or links `x.cpp.cuda` to `x.cpp`, when it chooses that back end.
                Some(it) if it.eq_ignore_ascii_case("cuda") => {
                    Kind::of_source(&path.with_extension(""))
                }
                Some("m4") if has_autoconf => {
                    let is_for_cuda = !path.ends_with("aclocal.m4") && text().contains_str("nvcc");
                    (is_for_cuda && !text().contains_str("_LT_")).then_some(Kind::Build)
                }
                Some(it) if TEMPLATES.contains(&it) && has_kernel(&text()) => {
                    Kind::of_source(&path.with_extension("")).or(Some(Kind::Cuda))
                }
                _ if is_site(path) && BuildSystem::of_text(path, &text()) == BuildSystem::Make => {
                    Some(Kind::Build)
                }
                // A script that names the file that it writes would keep writing the old name.
                Some("py") if is_read && embedded_source(&text()).is_some() => {
                    (!text().contains_str(".cu") && writes_cuda(path)).then_some(Kind::Cuda)
                }
                Some("py" | "pl") if is_read => {
                    (text().contains_str(".cu") && !has_kernel(&text())).then_some(Kind::Build)
                }
                _ if is_read => (1..1 << 16).contains(&text().len()).then_some(Kind::Build),
                None => is_build_script(&text()).then_some(Kind::Build),
                _ => None,
            }
        };
        let is_asked_for = |path: &&PathBuf| {
            self.selection.includes(&self.project.root, path) && Kind::of_source(path).is_none()
        };
        let assets = self.assets.iter().filter(is_asked_for);
        let found = assets.filter_map(|path| Some((path.clone(), Some(kind(path)?))));
        let found = found.collect();
        // A site's file may be called `x.inc`, as headers are.
        for file in self
            .project
            .files
            .iter_mut()
            .filter(|it| it.kind == Kind::Header)
        {
            if file.path.extension().is_some_and(|it| it == "inc") && is_site(&file.path) {
                file.kind = Kind::Build;
            }
        }
        self.add(found)
    }

    fn uses_cuda(&self, text: &[u8]) -> bool {
        let is_toolkit = |it: &includes::Include| {
            self.rules.header(&it.name).is_some() && !includes::is_system_header(&it.name)
        };
        names_cuda(text, self.rules) || includes_in(text).iter().any(is_toolkit)
    }

    pub(super) fn small_text(&self, path: &Path) -> Option<Vec<u8>> {
        let full = self.project.root.join(path);
        full.metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() <= LARGEST)?;
        fs::read(full).ok().filter(|text| !text.contains(&0))
    }

    /// Leaves other back ends' sources to be copied, and all names as they are if the build cannot
    /// follow new ones.
    pub(super) fn settle_builds(&mut self) {
        self.list_assets();
        let foreign = build::foreign_sources(&self.project);
        let mut indices = 0..;
        let is_foreign =
            |_: &mut SourceFile| indices.next().is_some_and(|it| foreign.contains(&it));
        let foreign = Vec::from_iter(self.project.files.extract_if(.., is_foreign));
        let project = &mut self.project;
        project.settings.keep_names |= build::needs_old_names(project);
        let paths = project.files.iter().map(|file| &file.path);
        let is_renamed = |it: &&PathBuf| it.extension().is_some_and(|it| it == "cuh" || it == "cu");
        let renamed = paths.filter(|it| is_renamed(it) && !project.settings.keep_names);
        let renamed = BTreeSet::from_iter(renamed.cloned());
        for SourceFile { path, text, .. } in foreign {
            project.problems.retain(|(of, _)| *of != path);
            let is_lost =
                |it: &includes::Include| renamed.contains(&path.with_file_name(&it.name).clean());
            if let Some(include) = includes_in(&text).into_iter().find(is_lost) {
                let message = format!(
                    "`{}` is migrated, and this back end still includes it",
                    include.name
                );
                let found =
                    Diagnostic::new(Code::OldName, include.range, message, build::SHARED_HELP);
                let severity = Severity::Warning;
                project
                    .problems
                    .push((path.clone(), Diagnostic { severity, ..found }));
                project.asset_texts.insert(path.clone(), text);
            }
            self.assets.insert(path);
        }
    }
}

/// The names of the files that a build file reads, or has an interpreter run.
fn names_read(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    static READ: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?x-u) (?: [(`\ ]cat\ + | \(file\ +<\ * | STRINGS\s+ | (?:-optf|--options-file)[\ =]+ )
                "? (?:[^\s"]*/)? ([\w.-]+) | ([\w.-]+\.p[yl])\b"#,
        )
    });
    let found = READ.captures_iter(text);
    found.filter_map(|it| Some(it.get(1).or(it.get(2))?.as_bytes()))
}

/// The files that lines such as `include config/make.$(SITE)` may mean.
fn site_patterns(file: &SourceFile) -> Vec<glob::Pattern> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m-u)^ *[-s]?include +(?:\$[({]\w+[)}]/)?([\w./-]+)\$[({]\w+[)}]([\w./-]*)\s*$")
    });
    let site = |found: regex::bytes::Captures| {
        let [start, end] = [1, 2].map(|it| found[it].to_str_lossy());
        let start = file.path.with_file_name(format!("{start}\n")).clean();
        let start = glob::Pattern::escape(start.to_str()?.trim_end_matches('\n'));
        glob::Pattern::new(&format!("{start}*{end}")).ok()
    };
    INCLUDE.captures_iter(&file.text).filter_map(site).collect()
}

fn is_build_script(text: &[u8]) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    first_line.starts_with(b"#!")
        && first_line.contains_str("sh")
        && text.contains_str("nvcc")
        && !text.contains_str("Written by cuport")
}
