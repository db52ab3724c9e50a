//! Sources that test a front end's handling of text, and this repository's own files.

use std::fs;

use crate::sandbox::Sandbox;

/// One construct needs a person: at line 6, column 13, after wide characters and CRLF.
pub const MANUAL: &str = "#include <cuda.h>\r\n\
    __global__ void fill(int* x) { x[threadIdx.x] = 1; }\r\n\
    \r\n\
    void load() {\r\n\
    \x20 cudaDeviceSynchronize();\r\n\
    \x20 /* é😀 */  cuModuleLoad(nullptr, \"a.ptx\");\r\n\
    }\r\n";

/// A file name that means something in HTML, Markdown, URIs and workflow commands.
pub const ODD_NAME: &str = "<img src=x>::a,b%0A `c` [d](e)\n::error::#.cu";

/// A file of this repository.
pub fn source(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The first block of a language in a page of the manual.
pub fn from_manual(page: &str, language: &str) -> String {
    let text = fs::read_to_string(source(page)).unwrap();
    let (_, rest) = text.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0.to_owned()
}

/// A copy of a folder with a `package.json`, with its packages installed.
pub fn npm_project(folder: &str) -> Sandbox {
    let copy = Sandbox::new(&[]);
    for entry in fs::read_dir(source(folder)).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), copy.path(entry.file_name())).unwrap();
        }
    }
    copy.run("npm", &["ci", "--ignore-scripts", "--no-audit"])
        .exits(0);
    copy
}
