//! Descriptions of the words of the CUDA language, which `rewrite` handles without rules.

use super::Description;
use crate::source::Target;

const SYCL: &[(&str, &str)] = &[
    (
        "__global__",
        "Is removed: a kernel becomes a plain function, which `cuport::launch` submits. One that another file launches is `SYCL_EXTERNAL`.",
    ),
    (
        "__device__",
        "Is removed from a function; one that another file calls is `SYCL_EXTERNAL`. A variable becomes a `cuport::device_variable<T>`, used through `get()`.",
    ),
    ("__host__", "Is removed."),
    (
        "__shared__",
        "A variable becomes `auto& name = cuport::local<T>();`, and an `extern` array uses `cuport::dynamic_local<T[]>()`.",
    ),
    (
        "__constant__",
        "A variable becomes a `cuport::constant_variable<T>`, used through `get()`.",
    ),
    (
        "__managed__",
        "A variable becomes a `cuport::managed_variable<T>`, used through `get()`.",
    ),
    ("__forceinline__", "Becomes `inline`."),
    ("__noinline__", "Becomes `__attribute__((noinline))`."),
    (
        "__align__",
        "Becomes `alignas` on a class, and `__attribute__((aligned(n)))` elsewhere.",
    ),
    (
        "__launch_bounds__",
        "Moves to each launch, as `cuport::bounds`.",
    ),
    (
        "threadIdx",
        "`threadIdx.x` becomes `item.get_local_id(2)`; `y` is dimension 1 and `z` is 0.",
    ),
    (
        "blockIdx",
        "`blockIdx.x` becomes `item.get_group(2)`; `y` is dimension 1 and `z` is 0.",
    ),
    (
        "blockDim",
        "`blockDim.x` becomes `item.get_local_range(2)`; `y` is dimension 1 and `z` is 0.",
    ),
    (
        "gridDim",
        "`gridDim.x` becomes `item.get_group_range(2)`; `y` is dimension 1 and `z` is 0.",
    ),
    (
        "<<<",
        "`kernel<<<grid, block, bytes, stream>>>(a, b)` becomes `cuport::launch<kernel>({grid, block, bytes, stream}, a, b)`.",
    ),
];

pub fn words<'a>() -> impl Iterator<Item = &'a str> {
    SYCL.iter().map(|(word, _)| *word)
}

pub fn describe(target: Target, word: &str) -> Option<Description> {
    let (_, in_sycl) = SYCL.iter().find(|(known, _)| *known == word)?;
    let text = match target {
        Target::Sycl => in_sycl,
        Target::Hip => "Stays as it is.",
    };
    Some(Description {
        family: "Language".to_owned(),
        text: text.to_owned(),
        code: None,
    })
}
