//! Checks a large project that is not in the repository:
//! `CUPORT_TREE=FOLDER cargo test --release --test command_line -- --ignored --nocapture`.

use bstr::ByteSlice;
use cuport::analysis::Analysis;
use cuport::diagnostic::{Code, Severity};
use cuport::load::{self, Request};
use cuport::output::tree::Tree;
use cuport::rules::Rules;
use cuport::source::{Kind, Target};
use cuport::syntax::parse_errors;
use rayon::prelude::*;

#[test]
#[ignore = "needs a folder in CUPORT_TREE"]
fn no_file_crashes_cuport_or_parses_worse_than_before() {
    let request = Request {
        paths: vec![
            std::env::var_os("CUPORT_TREE")
                .expect("CUPORT_TREE is not set")
                .into(),
        ],
        ..Request::default()
    };
    let rules = Rules::builtin(Target::Sycl);
    let analysis = Analysis::new(load::project(&request, &rules).unwrap(), rules);
    let (project, migration) = (analysis.project(), analysis.migrate(&|| {}));
    Tree::new(project, &migration).unwrap();

    let files = project.files.par_iter().zip(&migration.files);
    let faults = files.filter_map(|(file, result)| {
        let path = file.path.display();
        if let Some(failure) = result
            .diagnostics
            .iter()
            .find(|it| it.code == Code::Internal)
        {
            return Some(format!("{path}: {}", failure.message));
        }
        let output = result
            .output
            .as_ref()
            .filter(|_| file.kind != Kind::Build)?;
        // What is left for a person, and another vendor's code, is still CUDA.
        let is_cuda = result
            .diagnostics
            .iter()
            .any(|it| it.severity != Severity::Warning)
            || ["__device__ ", "__shared__ "]
                .iter()
                .any(|word| output.text.contains_str(word));
        let after = parse_errors(&output.text, is_cuda);
        let before = if after > 0 {
            parse_errors(&file.text, true)
        } else {
            0
        };
        (after > before).then(|| format!("{path}: {before} parse errors became {after}"))
    });
    let faults: Vec<String> = faults.collect();
    let changed = migration
        .files
        .iter()
        .filter(|file| file.output.is_some())
        .count();
    println!("{} files read, {changed} changed", project.files.len());
    assert!(changed > 0 && faults.is_empty(), "{}", faults.join("\n"));
}
