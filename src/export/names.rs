//! The names that OpenCL C and GLSL keep for themselves.

use std::sync::LazyLock;

use regex::Regex;

use super::Language;

const OPENCL_KEYWORDS: &str = "global local constant private generic kernel read_only write_only \
    read_write uniform pipe restrict half quad complex imaginary sampler_t event_t image1d_t \
    image2d_t image3d_t uchar ushort uint ulong size_t ptrdiff_t main NULL MAXFLOAT INFINITY NAN \
    vec_step typeof";

const GLSL_KEYWORDS: &str = "attribute uniform varying buffer shared coherent restrict readonly \
    writeonly layout centroid flat smooth noperspective patch sample subroutine in out inout \
    invariant precise discard lowp mediump highp precision common partition active resource \
    noinline external interface half fixed superp input output filter cast uint main args texture \
    sampler atomic_uint devicecoherent nonprivate";

/// The built-in functions that the printer calls, which no local may hide.
const CALLED: &str = "abs min max floor ceil trunc sqrt exp exp2 log log2 sin cos tan asin acos \
    atan sinh cosh tanh pow fma fabs fmin fmax round rint rsqrt barrier isnan isinf ldexp clamp \
    popcount clz hypot erf cbrt";

/// The others, which a function of the program's must not redefine.
const BUILTIN: &str = "dot cross length distance normalize mix step smoothstep sign degrees \
    radians mad select any all rotate shuffle shuffle2 fract mod modf frexp reflect refract \
    transpose inverse determinant equal not noise hadd rhadd mul24 mad24 mul_hi mad_hi add_sat \
    sub_sat abs_diff upsample prefetch bitselect nan pown powr rootn sincos sinpi cospi exp10 \
    log10 log1p expm1 erfc lgamma tgamma atan2 asinh acosh atanh fmod fdim copysign remainder \
    signbit isfinite isequal isless isgreater maxmag minmag mem_fence faceforward printf ctz \
    inversesqrt lessThan greaterThan bitCount bitfieldExtract bitfieldInsert nextafter logb ilogb";

static TYPES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [
        r"^((u?(char|short|int|long)|float|double|half|bool)(2|3|4|8|16)|(M|FLT|DBL|CLK|CL)_[A-Z0-9_]+|(U?(INT|LONG|CHAR|SHRT))_(MIN|MAX))$",
        r"^(([biudfh]|[iuf](8|16|32|64))?vec[234]|d?mat[234](x[234])?|[iu]?(image|sampler|texture)[123]D\w*|(u?int|float)(8|16|32|64)_t)$",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

pub fn is_called(name: &str) -> bool {
    lists(CALLED, name)
}

pub fn is_builtin(name: &str) -> bool {
    let families = [
        "atomic_",
        "atom_",
        "get_global_",
        "get_local_",
        "get_group_",
        "native_",
    ];
    let atomics = ["Add", "Min", "Max", "And", "Or", "Xor", "Exchange"];
    is_called(name)
        || lists(BUILTIN, name)
        || name
            .strip_prefix("atomic")
            .is_some_and(|it| atomics.contains(&it))
        || (families.iter().any(|it| name.starts_with(it)) && !name.contains("_v"))
}

/// `wanted`, or a name like it that the language allows and that is not taken.
pub fn free(wanted: &str, language: Language, is_taken: impl Fn(&str) -> bool) -> String {
    let (keywords, types) = match language {
        Language::Opencl => (OPENCL_KEYWORDS, &TYPES[0]),
        Language::Vulkan => (GLSL_KEYWORDS, &TYPES[1]),
    };
    let mut stem = wanted.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    while stem.contains("__") {
        stem = stem.replace("__", "_");
    }
    if stem.is_empty() || stem.starts_with("gl_") || stem.starts_with("GL_") {
        stem.insert(0, 'v');
    }
    let is_free =
        |name: &String| !lists(keywords, name) && !types.is_match(name) && !is_taken(name);
    let bare = stem.trim_end_matches('_');
    let numbered = (2..).map(|number| format!("{bare}_v{number}"));
    let mut all = [stem.clone(), format!("{bare}_")]
        .into_iter()
        .chain(numbered);
    all.find(|it| is_free(it)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reserved_and_taken_names_are_changed() {
        assert_eq!(free("in", Language::Opencl, |_| false), "in");
        assert_eq!(free("in", Language::Vulkan, |_| false), "in_");
        assert_eq!(free("in", Language::Vulkan, |it| it == "in_"), "in_v2");
        assert_eq!(free("a__b", Language::Vulkan, |_| false), "a_b");
        assert_eq!(free("M_PI", Language::Opencl, |_| false), "M_PI_v2");
    }
}
