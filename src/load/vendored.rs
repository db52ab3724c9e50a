//! Recognises a project's copies of the toolkit's headers. They are not migrated, so an include of
//! one means what it would mean without the copy.

use std::path::Path;

use bstr::ByteSlice;

use crate::rules::Rules;

/// A licence notice lies within this many bytes.
const NOTICE: usize = 1000;

/// The header libraries of the toolkit, each with a file that shows the folder to be it.
const LIBRARIES: [(&str, &str); 2] = [("cub", "util_arch.cuh"), ("thrust", "device_vector.h")];

pub fn is_toolkit_copy(root: &Path, path: &Path, text: &[u8], rules: &Rules) -> bool {
    let notice = &text[..text.len().min(NOTICE)];
    if !notice.contains_str("NVIDIA") {
        return false;
    }
    let is_library = |folder: &Path| {
        let is_it = |(name, sign): &(&str, &str)| {
            folder.ends_with(name) && root.join(folder).join(sign).is_file()
        };
        LIBRARIES.iter().any(is_it)
    };
    // `cuda_fp16.hpp` is the second half of `cuda_fp16.h`.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named = rules.header(name.trim_end_matches("pp")).is_some();
    let is_licensed = ["NOTICE TO LICENSEE", "NOTICE TO USER"].map(|it| notice.contains_str(it));
    (is_named && is_licensed.contains(&true)) || path.ancestors().skip(1).any(is_library)
}
