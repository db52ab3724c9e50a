//! A project that stays loaded while the fuzzer changes its files.

use cuport::analysis::Analysis;
use cuport::diagnostic::Code;
use cuport::rules::Rules;
use cuport::source::{Kind, Project, SourceFile, Target};

/// `files` are paths, in sorted order, with their text.
pub fn project(target: Target, files: &[(&str, &str)]) -> Analysis {
    // Coverage is only meaningful on one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
    let _ = pool.use_current_thread().build_global();
    let file = |&(path, text): &(&str, &str)| SourceFile {
        path: path.into(),
        kind: Kind::of_source(path.as_ref()).unwrap_or(Kind::Build),
        text: text.into(),
    };
    let mut project = Project::default();
    project.settings.target = target;
    project.files = files.iter().map(file).collect();
    Analysis::new(project, Rules::builtin(target))
}

/// Migrates with new text in one file. No edits may conflict, and every diagnostic lies in its file.
pub fn migrate(analysis: &mut Analysis, file: usize, text: &[u8]) {
    analysis.update(file, text.to_vec());
    let migration = analysis.migrate(&|| {});
    for (source, result) in analysis.project().files.iter().zip(&migration.files) {
        for found in &result.diagnostics {
            assert!(found.code != Code::Internal, "{}", found.message);
            assert!(source.text.get(found.range.clone()).is_some(), "{found:?}");
        }
    }
}
