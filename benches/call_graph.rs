//! Compares the model's call graph of device code with clang's:
//! `cargo bench --bench call_graph -- FOLDER... -- CLANG OPTIONS`, with a project in each folder.
//!
//! clang compiles each `.cu` file for the device, unoptimised. A function is known by the line of
//! its definition, so all instances of a template are one. Files that clang refuses are counted.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use clap::Parser;
use cuport::analysis::Analysis;
use cuport::load::{self, Request};
use cuport::rules::Rules;
use cuport::source::{Kind, Project, Target};
use rayon::prelude::*;
use regex::Regex;

#[derive(Parser)]
struct Args {
    folders: Vec<PathBuf>,

    /// Options for clang, such as `--cuda-path` and `-I`
    #[arg(last = true)]
    options: Vec<String>,

    #[arg(long, default_value = "clang++")]
    clang: PathBuf,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// A file of the project, and a line.
type Place = (usize, usize);

#[derive(Default)]
struct Graph {
    callees: BTreeMap<Place, BTreeSet<Place>>,
    synchronising: BTreeSet<Place>,
}

type Counts = BTreeMap<&'static str, usize>;

fn main() -> Result<()> {
    let args = Args::parse();
    let all: Vec<Counts> = args
        .folders
        .par_iter()
        .map(|it| compare(it, &args))
        .collect::<Result<_>>()?;
    let mut total = Counts::new();
    for (what, count) in all.into_iter().flatten() {
        *total.entry(what).or_default() += count;
    }
    total
        .iter()
        .for_each(|(what, count)| println!("{count:8} {what}"));
    Ok(())
}

fn compare(folder: &Path, args: &Args) -> Result<Counts> {
    let rules = Rules::builtin(Target::Sycl);
    let request = Request {
        paths: vec![folder.to_owned()],
        ..Request::default()
    };
    let analysis = Analysis::new(load::project(&request, &rules)?, rules);
    let project = analysis.project();
    let place = |(file, offset): (usize, usize)| {
        (
            file,
            1 + memchr::memchr_iter(b'\n', &project.files[file].text[..offset]).count(),
        )
    };
    let (mut model, mut unknown) = (Graph::default(), 0);
    for function in analysis.device_functions() {
        let at = place(function.position);
        model
            .callees
            .entry(at)
            .or_default()
            .extend(function.callees.into_iter().map(place));
        model
            .synchronising
            .extend(function.synchronises.then_some(at));
        unknown += function.unknown_calls;
    }

    let sources: Vec<usize> = (0..project.files.len())
        .filter(|&it| project.files[it].kind == Kind::Cuda)
        .collect();
    let modules: Vec<String> = sources
        .par_iter()
        .filter_map(|&it| compile(&analysis, it, args))
        .collect();
    let mut judge = Graph::default();
    modules
        .iter()
        .for_each(|it| read_module(it, project, &mut judge));

    let mut counts = Counts::from([
        ("sources", sources.len()),
        ("sources that clang refuses", sources.len() - modules.len()),
        ("functions", judge.callees.len()),
        ("functions that synchronise", judge.synchronising.len()),
        ("calls that the model does not know", unknown),
        ("edges missed that lead to synchronisation", 0),
        ("functions that synchronise, missed", 0),
    ]);
    let name = |(file, line): Place| {
        format!(
            "{}:{line}",
            project.root.join(&project.files[file].path).display()
        )
    };
    let mut count = |what: &'static str| *counts.entry(what).or_default() += 1;
    let none = BTreeSet::new();
    for (&caller, callees) in &judge.callees {
        let found = model.callees.get(&caller).unwrap_or(&none);
        callees.iter().for_each(|_| count("edges"));
        found
            .difference(callees)
            .for_each(|_| count("edges spurious"));
        for &callee in callees.difference(found) {
            let what = if judge.synchronising.contains(&callee) {
                "edges missed that lead to synchronisation"
            } else {
                "edges missed"
            };
            println!("{what}: {} -> {}", name(caller), name(callee));
            count(what);
        }
    }
    for &function in judge.synchronising.difference(&model.synchronising) {
        println!("synchronisation missed: {}", name(function));
        count("functions that synchronise, missed");
    }
    Ok(counts)
}

/// A source's device code as LLVM's text, with the macros and include paths of its build.
fn compile(analysis: &Analysis, file: usize, args: &Args) -> Option<String> {
    const OPTIONS: &str = "-x cuda --cuda-device-only --cuda-gpu-arch=sm_90 -nogpulib -std=c++17 -w \
        -Wno-c++11-narrowing -gline-tables-only -Xclang -disable-llvm-passes -S -emit-llvm -o -";
    let (project, flags) = (analysis.project(), analysis.flags(file));
    let output = Command::new(&args.clang)
        .current_dir(&project.root)
        .args(OPTIONS.split_whitespace())
        .args(flags.defines.iter().map(|it| format!("-D{it}")))
        .args(
            flags
                .include_dirs
                .iter()
                .map(|it| format!("-I./{}", it.display())),
        )
        .args(&args.options)
        .arg(&project.files[file].path)
        .output()
        .expect("clang starts");
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?ms)^define [^@\n]*@([\w.$]+)\([^\n]*?(?:!dbg !(\d+))?[^!\n]*\{\n(.*?)^\}")
});
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"call [^@\n]*@([\w.$]+)\("));
static SYNCHRONISES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"@llvm\.nvvm\.(bar|shfl|vote|match|redux)|asm [^\n]*\b(bar|barrier|shfl|vote|match|redux|mma)\."#,
    )
});
static FILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?m)^!(\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)""#)
});
static SUBPROGRAM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^!(\d+) = distinct !DISubprogram\(.*file: !(\d+), line: (\d+).*")
});

fn read_module(text: &str, project: &Project, graph: &mut Graph) {
    let file_of = |found: regex::Captures| {
        let path = dunce::canonicalize(Path::new(&found[3]).join(&found[2])).ok()?;
        let path = path.strip_prefix(&project.root).ok()?;
        Some((
            found[1].to_owned(),
            project.files.iter().position(|it| it.path == path)?,
        ))
    };
    let files: HashMap<String, usize> = FILE.captures_iter(text).filter_map(file_of).collect();
    // What the compiler writes itself, such as a default constructor, has no place.
    let written = SUBPROGRAM
        .captures_iter(text)
        .filter(|it| !it[0].contains("DIFlagArtificial"));
    let places: HashMap<String, Place> = written
        .filter_map(|it| Some((it[1].to_owned(), (*files.get(&it[2])?, it[3].parse().ok()?))))
        .collect();
    let mut functions: HashMap<&str, (Option<Place>, Vec<&str>)> = HashMap::new();
    let mut synchronising = BTreeSet::new();
    for found in DEFINITION.captures_iter(text) {
        let group = |index: usize| found.get(index).map_or("", |it| it.as_str());
        let callees = CALL
            .captures_iter(group(3))
            .map(|it| it.extract::<1>().1[0]);
        functions.insert(group(1), (places.get(group(2)).copied(), callees.collect()));
        synchronising.extend(SYNCHRONISES.is_match(group(3)).then_some(group(1)));
    }
    while let more = Vec::from_iter(
        functions
            .iter()
            .filter(|(name, it)| {
                !synchronising.contains(**name) && it.1.iter().any(|it| synchronising.contains(it))
            })
            .map(|it| *it.0),
    ) && !more.is_empty()
    {
        synchronising.extend(more);
    }
    for (name, (place, callees)) in &functions {
        let Some(place) = *place else { continue };
        let callees = callees.iter().filter_map(|it| functions.get(it)?.0);
        graph
            .callees
            .entry(place)
            .or_default()
            .extend(callees.filter(|&it| it != place));
        graph
            .synchronising
            .extend(synchronising.contains(name).then_some(place));
    }
}
