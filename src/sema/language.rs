//! The words of the CUDA and C++ languages themselves. Library names are in the rules.

use crate::syntax::{Qualifiers, Syntax};

/// `threadIdx` and its kin.
pub fn is_index_builtin(word: &str) -> bool {
    matches!(word, "threadIdx" | "blockIdx" | "blockDim" | "gridDim")
}

pub fn is_builtin(word: &str) -> bool {
    is_index_builtin(word) || !Qualifiers::of(word).is_empty()
}

/// Whether `<<<`, which nvcc also takes with a gap as `<< <`, starts at a token.
pub fn opens_launch(syntax: &Syntax, token: usize) -> bool {
    syntax.is(token, "<<") && syntax.is(token + 1, "<") && !syntax.is(token - 1, "operator")
}

/// Whether a token may be the type of a texture or surface reference, as in `texture<float> t`.
pub fn is_image_reference(syntax: &Syntax, token: usize) -> bool {
    matches!(syntax.word(token), "texture" | "surface")
        && !matches!(syntax.word(token - 1), "::" | "." | "->")
        && syntax.is(token + 1, "<")
        && syntax.angle_closer(token + 1).is_some()
}

/// Whether a token declares a type of the program's own with one of those two names.
pub fn hides_image_reference(syntax: &Syntax, token: usize) -> bool {
    matches!(syntax.word(token), "texture" | "surface")
        && matches!(syntax.word(token - 1), "struct" | "class" | "using")
}

/// The keyword of C++20 that a token uses as a name, as C++17 allows, or the built-in function of
/// Clang that it defines, as GCC allows.
pub fn keyword_as_name(syntax: &Syntax, token: usize) -> Option<&'static str> {
    const KEYWORDS: [&str; 7] = [
        "concept",
        "requires",
        "consteval",
        "constinit",
        "co_await",
        "co_yield",
        "char8_t",
    ];
    const BUILT_IN: [&str; 4] = ["__rdtsc", "__cpuidex", "_mm_pause", "_mm_mfence"];
    let keyword = KEYWORDS
        .into_iter()
        .chain(BUILT_IN)
        .find(|keyword| syntax.is(token, keyword))?;
    let is_name = match keyword {
        _ if BUILT_IN.contains(&keyword) => {
            syntax.is(token + 1, "(") && syntax.is(syntax.skip(token + 1), "{")
        }
        "char8_t" => {
            syntax.is(token + 1, ";") && syntax.is(syntax.statement_start(token), "typedef")
        }
        _ => {
            matches!(
                syntax.word(token + 1),
                ";" | "," | "=" | ")" | "." | "->" | "["
            ) || matches!(
                syntax.word(token - 1),
                "." | "void" | "int" | "bool" | "struct" | "class"
            )
        }
    };
    is_name.then_some(keyword)
}

/// Functions that programs write for themselves, and that `std` has in C++20 or in a header that
/// SYCL's includes.
pub fn is_new_std_function(word: &str) -> bool {
    matches!(
        word,
        "clamp"
            | "gcd"
            | "lcm"
            | "lerp"
            | "midpoint"
            | "ssize"
            | "erase"
            | "erase_if"
            | "bit_cast"
            | "rotl"
            | "rotr"
            | "popcount"
            | "bit_ceil"
            | "bit_floor"
            | "bit_width"
            | "to_array"
            | "shift_left"
            | "shift_right"
            | "cmp_less"
            | "cmp_equal"
            | "in_range"
            | "countl_zero"
            | "countr_zero"
    )
}

/// Everyday words that `using namespace std` makes visible once SYCL's header is included.
pub fn is_std_name(word: &str) -> bool {
    is_new_std_function(word)
        || matches!(
            word,
            "accumulate"
                | "advance"
                | "align"
                | "any"
                | "apply"
                | "arg"
                | "array"
                | "atomic"
                | "barrier"
                | "begin"
                | "beta"
                | "binary_search"
                | "bind"
                | "bitset"
                | "byte"
                | "complex"
                | "copy"
                | "count"
                | "data"
                | "deque"
                | "distance"
                | "empty"
                | "end"
                | "endian"
                | "equal"
                | "exchange"
                | "exclusive_scan"
                | "extent"
                | "fill"
                | "find"
                | "for_each"
                | "forward"
                | "function"
                | "generate"
                | "get"
                | "greater"
                | "hash"
                | "identity"
                | "inclusive_scan"
                | "inner_product"
                | "invoke"
                | "iota"
                | "launch"
                | "left"
                | "less"
                | "list"
                | "lock"
                | "lower_bound"
                | "map"
                | "merge"
                | "minmax"
                | "minus"
                | "move"
                | "mutex"
                | "negate"
                | "next"
                | "norm"
                | "numbers"
                | "optional"
                | "pair"
                | "partition"
                | "plus"
                | "prev"
                | "queue"
                | "ranges"
                | "rank"
                | "ratio"
                | "reduce"
                | "ref"
                | "replace"
                | "reverse"
                | "right"
                | "rotate"
                | "sample"
                | "search"
                | "set"
                | "shuffle"
                | "size"
                | "sort"
                | "span"
                | "stack"
                | "swap"
                | "thread"
                | "transform"
                | "tuple"
                | "unique"
                | "upper_bound"
                | "variant"
                | "vector"
                | "visit"
        )
}

/// Functions of the C library that a kernel of the same name would overload.
pub fn is_c_function(word: &str) -> bool {
    matches!(
        word,
        "abs"
            | "access"
            | "clock"
            | "div"
            | "ffs"
            | "gamma"
            | "index"
            | "link"
            | "pause"
            | "rand"
            | "random"
            | "read"
            | "remove"
            | "rename"
            | "select"
            | "signal"
            | "sleep"
            | "sync"
            | "system"
            | "time"
            | "truncate"
            | "write"
    )
}

/// Whether a macro's name says that it selects another vendor's toolkit.
pub fn selects_other_vendor(name: &str) -> bool {
    name.split('_').any(|part| {
        matches!(
            part,
            "HIP" | "HIPCC" | "ROCM" | "HCC" | "MUSA" | "MUSACC" | "AMDGCN" | "METAL"
        )
    }) || name == "__OPENCL_VERSION__"
}

/// Library classes that own host memory.
pub fn owns_memory(class: &str) -> bool {
    matches!(
        class,
        "deque"
            | "device_vector"
            | "function"
            | "host_vector"
            | "list"
            | "map"
            | "set"
            | "shared_ptr"
            | "string"
            | "unique_ptr"
            | "unordered_map"
            | "unordered_set"
            | "vector"
    )
}

/// Functions that do something though they take no pointer.
pub fn acts(function: &str) -> bool {
    matches!(
        function,
        "assert" | "__trap" | "__brkpt" | "__nanosleep" | "abort" | "swap" | "clock" | "clock64"
    ) || function.starts_with("tex")
        || function.starts_with("surf")
        || function.starts_with("__pipeline")
}

/// The members of a cooperative group that tell its threads apart.
pub fn differs_by_thread(method: &str) -> bool {
    matches!(method, "thread_rank" | "thread_index" | "meta_group_rank")
}

/// What an atomic function or method does to memory.
pub enum Atomic {
    /// Compare and swap.
    Swap,
    /// Combines it with an operand, and leaves it as it is if that is 0.
    Update,
    Store,
    /// Loads it, or exchanges it.
    Other,
}

pub fn atomic_operation(name: &str) -> Atomic {
    let name = name.to_ascii_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    match () {
        _ if has(&["cas", "compare_exchange"]) => Atomic::Swap,
        _ if has(&["store"]) => Atomic::Store,
        _ if has(&["exch", "load", "wait", "test"]) => Atomic::Other,
        _ => Atomic::Update,
    }
}
