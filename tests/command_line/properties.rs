//! Properties of any edit and any program, on cases drawn from a fixed seed.

use std::ops::Range;

use bstr::{BString, ByteSlice};
use cuport::analysis::Analysis;
use cuport::edit::{Edit, Part, compose};
use cuport::rules::Rules;
use cuport::source::{Kind, Project, SourceFile, Target};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select, subsequence};
use proptest::test_runner::RngSeed;

use crate::sandbox::Sandbox;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

/// Every byte differs, so that each can be followed into the result.
const ORIGINAL: &[u8] = b"abcdefghijklmnopqrstuvwxyz";

fn range_in(outer: &Range<usize>, (a, b): (Index, Index)) -> Range<usize> {
    let [a, b] = [a, b].map(|index| outer.start + index.index(outer.len() + 1));
    a.min(b)..a.max(b)
}

/// Edit number `n` writes the digit `n`, and may keep a part of its range.
fn edits() -> impl Strategy<Value = Vec<Edit>> {
    vec(any::<((Index, Index), Option<(Index, Index)>)>(), 0..5).prop_map(|shapes| {
        let edit = |(digit, (ends, kept)): (u8, (_, Option<_>))| {
            let range = range_in(&(0..ORIGINAL.len()), ends);
            let mut parts = vec![Part::Text(vec![digit])];
            parts.extend(kept.map(|ends| Part::Keep(range_in(&range, ends))));
            Edit { range, parts }
        };
        (b'0'..).zip(shapes).map(edit).collect()
    })
}

fn drops(edit: &Edit, at: usize) -> bool {
    let keeps = |part: &Part| matches!(part, Part::Keep(range) if range.contains(&at));
    edit.range.contains(&at) && !edit.parts.iter().any(keeps)
}

const TOP: &[&str] = &[
    "#include <cuda_runtime.h>",
    "#include <cstdio>",
    "#define TID ( threadIdx . x + blockIdx . x * blockDim . x )",
    "#define CHECK(call) if ( ( call ) != cudaSuccess ) return",
    "#define START(p) k <<< 1 , 1 >>> ( p , 0 )",
    "__constant__ float weights [ 2 ] = { 1 , 2 } ;",
    "__device__ int counter ;",
    "__host__ __device__ inline float twice ( float v ) { return 2 * v ; }",
    "template < class T > __global__ void __launch_bounds__ ( 64 ) any ( T * p ) { p [ threadIdx . y ] = 0 ; }",
    "#ifdef __CUDA_ARCH__\n#define SIDE 1\n#else\n#define SIDE 0\n#endif",
];

const DEVICE: &[&str] = &[
    "__shared__ float tile [ 32 ] [ 2 ] ;",
    "extern __shared__ int extra [ ] ;",
    "int i = blockIdx . x * blockDim . x + threadIdx . x ;",
    "if ( threadIdx . x >= n ) return ;",
    "x [ threadIdx . x ] = sqrtf ( __expf ( x [ 0 ] ) ) + weights [ 1 ] ;",
    "__syncthreads ( ) ;",
    "atomicAdd ( & counter , __popc ( n ) ) ;",
    "for ( int d = 16 ; d ; d /= 2 ) n += __shfl_down_sync ( ~ 0u , n , d ) ;",
    "float4 v = make_float4 ( 0 , 0 , 0 , n ) ;",
    "printf ( \"%d\\n\" , n ) ;",
    "#if __CUDA_ARCH__ >= 700\n__syncwarp ( ) ;\n#endif",
];

const HOST: &[&str] = &[
    "float * p ;",
    "cudaMalloc ( & p , n * sizeof ( float ) ) ;",
    "CHECK ( cudaMemcpy ( p , x , n , cudaMemcpyHostToDevice ) ) ;",
    "cudaMemcpy ( x , p , n , cudaMemcpyDeviceToHost ) ;",
    "dim3 grid ( n , 2 ) ;",
    "k <<< dim3 ( n , 2 ) , 32 , 0 , 0 >>> ( x , n ) ;",
    "any < float > <<< 1 , 64 >>> ( x ) ;",
    "cudaMemcpyToSymbol ( weights , x , 8 ) ;",
    "cudaNoSuchCall ( x ) ;",
    "cudaError_t status = cudaGetLastError ( ) ;",
    "cudaFree ( p ) ;",
];

/// A program with a space wherever a comment may stand.
fn program() -> impl Strategy<Value = String> {
    let lines = |all: &'static [&str]| subsequence(all, 0..=all.len());
    (lines(TOP), lines(DEVICE).prop_shuffle(), lines(HOST)).prop_map(|(top, device, host)| {
        let [top, device, host] = [top, device, host].map(|lines| lines.join("\n"));
        format!(
            "{top}\n__global__ void k ( float * x , int n ) {{\n{device}\n}}\n\
             void run ( float * x , int n ) {{\n{host}\n}}\n"
        )
    })
}

/// Puts a numbered comment, with CUDA and stray bytes in it, at some spaces and line ends.
fn with_comments(text: &str, places: &[(Index, u8)]) -> (Vec<u8>, Vec<Vec<u8>>) {
    let gaps: Vec<_> = text.match_indices([' ', '\n']).collect();
    let mut chosen: Vec<_> = places
        .iter()
        .map(|(index, byte)| (index.get(&gaps), byte))
        .collect();
    chosen.sort();
    chosen.dedup_by_key(|(gap, _)| *gap);
    let (mut result, mut comments) = (text.as_bytes().to_vec(), Vec::new());
    for (&(at, gap), byte) in chosen.into_iter().rev() {
        let (open, close) = if gap == " " {
            (" /*", "*/")
        } else {
            (" //", "")
        };
        let words = format!("{open} {at} threadIdx.x <<< \" ");
        let comment = [words.as_bytes(), &[byte | 0x80, b' '], close.as_bytes()].concat();
        result.splice(at..at, comment.clone());
        comments.push(comment[1..].to_vec());
    }
    (result, comments)
}

fn migrate(name: &str, text: &[u8]) -> BString {
    static RULES: std::sync::OnceLock<Rules> = std::sync::OnceLock::new();
    let file = SourceFile {
        path: name.into(),
        kind: Kind::of_source(name.as_ref()).unwrap(),
        text: text.to_vec(),
    };
    let project = Project {
        files: vec![file],
        ..Project::default()
    };
    let rules = RULES.get_or_init(|| Rules::builtin(Target::Sycl)).clone();
    let file = Analysis::new(project, rules)
        .migrate(&|| {})
        .files
        .remove(0);
    let internal = file
        .diagnostics
        .iter()
        .find(|found| found.code.name() == "internal");
    assert_eq!(internal, None);
    file.output.map_or(text.into(), |output| output.text.into())
}

/// The tokens of `text` in their order, one directive or stretch of code after the other.
fn tokens(text: &[u8]) -> BString {
    let mut tokens = cuport::syntax::tokenize(text).all;
    tokens.sort_by_key(|token| token.start);
    let words = tokens
        .iter()
        .map(|token| &text[token.start as usize..token.end as usize]);
    bstr::join(" ", words.filter(|word| !word.is_empty())).into()
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn edits_compose_without_loss_or_conflict_openly(edits in edits()) {
        match compose(ORIGINAL, &edits) {
            Ok(composed) => for digit in (b'0'..).take(edits.len()) {
                let count = composed.text.iter().filter(|&&byte| byte == digit).count();
                prop_assert_eq!(count, 1, "{}", composed.text.as_bstr());
            },
            Err(found) => {
                prop_assert!(found.inner.start < found.outer.end && found.outer.start <= found.inner.start);
            }
        }
    }

    #[test]
    fn bytes_outside_edits_are_unchanged(edits in edits()) {
        if let Ok(mut composed) = compose(ORIGINAL, &edits) {
            let kept = (0..ORIGINAL.len()).filter(|&at| !edits.iter().any(|edit| drops(edit, at)));
            composed.text.retain(u8::is_ascii_lowercase);
            prop_assert_eq!(composed.text, kept.map(|at| ORIGINAL[at]).collect::<Vec<_>>());
        }
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn a_second_migration_changes_nothing(program in program()) {
        let once = migrate("a.cu", program.as_bytes());
        prop_assert!(!once.contains_str("__global__"));
        prop_assert_eq!(migrate("a.cpp", &once), once);
    }

    #[test]
    fn line_ends_change_only_line_ends(program in program()) {
        let windows = migrate("a.cu", program.replace('\n', "\r\n").as_bytes());
        prop_assert_eq!(windows, BString::from(migrate("a.cu", program.as_bytes()).replace("\n", "\r\n")));
    }

    #[test]
    fn comments_survive_and_change_no_token(program in program(), places in vec(any::<(Index, u8)>(), 1..30)) {
        let (commented, comments) = with_comments(&program, &places);
        let output = migrate("a.cu", &commented);
        for comment in comments {
            prop_assert!(output.contains_str(&comment), "{} is lost in\n{output}", comment.as_bstr());
        }
        prop_assert_eq!(tokens(&output), tokens(&migrate("a.cu", program.as_bytes())), "in\n{}", output);
    }
}

fn file() -> impl Strategy<Value = (String, Vec<u8>)> {
    let stem = select(&["a", "b c", "é", "sub/a", "sub dir/-x"]);
    let extension = select(&["cu", "cpp", "cuh", "hpp", "cu.cpp", "h", "txt"]);
    let end = select(&["\n", "\r\n", "\n\n", " \r \n"]);
    let parts = (stem, extension, program(), end, any::<Option<Index>>());
    parts.prop_map(|(stem, extension, program, end, cut)| {
        let mut text = program.replace('\n', end).into_bytes();
        text.truncate(cut.map_or(text.len(), |cut| cut.index(text.len())));
        (format!("in/{stem}.{extension}"), text)
    })
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn diff_equals_migrate(files in vec(file(), 1..12)) {
        let sandbox = Sandbox::new(&[]);
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox.migrate_and_patch();
    }
}
