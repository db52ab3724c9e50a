//! `diff` for people to read.

use crate::sandbox::Sandbox;

const KERNEL: &str =
    "__global__ void k(int* x) {\n--x;\n}\nvoid f() { cudaDeviceSynchronize(); }\n";

#[test]
fn colour_marks_the_changed_words_and_nothing_else_differs() {
    let sandbox = Sandbox::new(&[("a.cu", KERNEL)]);
    let coloured = sandbox.cuport("diff . --color always").exits(0).text();
    let removed = "\x1b[31m-void f() { \x1b[7m\x1b[31mcudaDeviceSynchronize\x1b[0m";
    assert!(coloured.contains(removed), "{coloured:?}");
    let plain = sandbox.cuport("diff .").text();
    assert!(!plain.contains('\x1b'));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn stat_counts_what_git_counts() {
    let sandbox = Sandbox::new(&[("a.cu", KERNEL)]);
    let stat = sandbox.cuport("diff . --stat").exits(0).text();
    assert!(stat.starts_with(" a.cu => a.cpp"), "{stat}");
    sandbox.write("patch", sandbox.cuport("diff .").text());
    let of_git = sandbox
        .run("git", &["apply", "--stat", "patch"])
        .exits(0)
        .text();
    assert_eq!(stat.lines().last(), of_git.lines().last());
}
