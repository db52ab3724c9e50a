//! Measures `cuport diff` on a folder of CUDA code: `cargo bench --bench tool -- FOLDER`.
//!
//! Each time is the least of several runs of a whole process, reading included.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use cuport::source::{Kind, walk};
use rayon::prelude::*;
use wait4::Wait4;

const CUPORT: &str = env!("CARGO_BIN_EXE_cuport");

#[derive(Parser)]
struct Args {
    /// The CUDA code to measure on, about a million lines
    #[arg(default_value = "fixtures")]
    folder: PathBuf,

    /// How often each measurement is made
    #[arg(long, default_value_t = 3)]
    runs: usize,

    /// Only parse the folder, on this many threads
    #[arg(long, hide = true)]
    parse: Option<usize>,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

struct Cost {
    seconds: f64,
    megabytes: u64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let files = sources(&args.folder)?;
    match args.parse {
        Some(threads) => parse(&files, threads),
        None => {
            against_parsing(&args, &files)?;
            file_count(&args)?;
            start_up()
        }
    }
}

fn sources(folder: &Path) -> Result<Vec<PathBuf>> {
    let (root, paths) = walk::locate(&[folder.to_owned()], None)?;
    let files = walk::list(&root, &paths, &[])?.files.into_iter();
    let files = files.map(|path| root.join(path));
    Ok(files
        .filter(|path| Kind::of_source(path).is_some() && path.is_file())
        .collect())
}

/// The baseline: reads and parses each file, and does nothing with the tree.
fn parse(files: &[PathBuf], threads: usize) -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build_global()?;
    files
        .par_iter()
        .try_for_each_init(tree_sitter::Parser::new, |parser, path| {
            parser.set_language(&tree_sitter_cuda::LANGUAGE.into())?;
            parser.parse(fs::read(path)?, None).context("no tree")?;
            Ok(())
        })
}

fn measure(command: &mut Command, runs: usize) -> Result<Cost> {
    let mut cost = Cost {
        seconds: f64::INFINITY,
        megabytes: 0,
    };
    for _ in 0..runs {
        let start = Instant::now();
        let end = command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?
            .wait4()?;
        cost.seconds = cost.seconds.min(start.elapsed().as_secs_f64());
        cost.megabytes = cost.megabytes.max(end.rusage.maxrss / 1_000_000);
        ensure!(
            matches!(end.status.code(), Some(0 | 1)),
            "{command:?}: {}",
            end.status
        );
    }
    Ok(cost)
}

fn diff(path: &Path, threads: usize) -> Command {
    let mut command = Command::new(CUPORT);
    command.arg("diff").arg(path).arg(format!("-j{threads}"));
    command
}

fn against_parsing(args: &Args, files: &[PathBuf]) -> Result<()> {
    let count = |path| Ok(memchr::memchr_iter(b'\n', &fs::read(path)?).count());
    let lines = files.iter().map(count).sum::<Result<usize>>()?;
    println!(
        "{}: {} sources, {lines} lines",
        args.folder.display(),
        files.len()
    );
    let mut times = Vec::new();
    for threads in [1, 2] {
        let mut bare = Command::new(std::env::current_exe()?);
        let bare = measure(
            bare.arg(&args.folder).arg(format!("--parse={threads}")),
            args.runs,
        )?;
        let Cost { seconds, megabytes } = measure(&mut diff(&args.folder, threads), args.runs)?;
        println!(
            "-j{threads}: diff {seconds:.2} s, parse {:.2} s, ratio {:.2}; {:.0} lines/s; peak {megabytes} MB",
            bare.seconds,
            seconds / bare.seconds,
            lines as f64 / seconds
        );
        times.push(seconds);
    }
    println!(
        "two threads: {:.2} times as fast as one",
        times[0] / times[1]
    );
    let [one, two] = [1, 2].map(|threads| diff(&args.folder, threads).output());
    ensure!(one? == two?, "the output depends on the number of threads");
    Ok(())
}

/// Compares a tenth of the folder's sources with ten copies of that tenth.
fn file_count(args: &Args) -> Result<()> {
    let (root, files) = (dunce::canonicalize(&args.folder)?, sources(&args.folder)?);
    let tenth = &files[..files.len().div_ceil(10)];
    let copies = tempfile::tempdir()?;
    for (copy, path) in (0..10).flat_map(|copy| tenth.iter().map(move |path| (copy, path))) {
        let to = copies
            .path()
            .join(copy.to_string())
            .join(path.strip_prefix(&root)?);
        fs::create_dir_all(to.parent().context("no folder")?)?;
        fs::copy(path, to)?;
    }
    let one = measure(&mut diff(&copies.path().join("0"), 2), args.runs)?.seconds;
    let ten = measure(&mut diff(copies.path(), 2), args.runs)?.seconds;
    let count = tenth.len();
    println!(
        "{count} files {one:.2} s, {} files {ten:.2} s: {:.1} times",
        count * 10,
        ten / one
    );
    Ok(())
}

fn start_up() -> Result<()> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("fixtures/core/atomics-shared-and-global/main.cu");
    let seconds = measure(&mut diff(&file, 2), 30)?.seconds;
    println!("one small file: {:.1} ms", seconds * 1000.0);
    Ok(())
}
