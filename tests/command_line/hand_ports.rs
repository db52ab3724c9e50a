//! An error stops counting once it is ported by hand, and no sooner.

use bstr::ByteSlice;

use crate::sandbox::Sandbox;

const TWICE: &str =
    "void a() {\n  cudaNoSuchCall();\n}\n\nvoid b() {\n  cudaNoSuchCall();\n}\n\n// End.\n";

fn migrated() -> (Sandbox, String) {
    let sandbox = Sandbox::new(&[("in/a.cu", TWICE)]);
    sandbox.migrate().exits(1).says("2 errors");
    let text = sandbox.read("out/a.cpp");
    let todo = text
        .lines_with_terminator()
        .find(|line| line.contains_str("TODO"));
    (sandbox, todo.unwrap().as_bstr().to_string())
}

#[test]
fn each_error_clears_by_itself_and_stays_cleared_through_merges() {
    let (sandbox, todo) = migrated();
    let unported = format!("{todo}  cudaNoSuchCall();");
    sandbox.write(
        "out/a.cpp",
        sandbox
            .read("out/a.cpp")
            .replacen(&unported, "  mine();", 1),
    );
    let run = sandbox
        .migrate()
        .exits(1)
        .says("Ported by hand: 1 error")
        .says("a.cu:6:3");
    assert!(!run.stderr.contains("a.cu:2:3"));
    sandbox.edit("out/a.cpp", &unported, "  mine();");
    sandbox.edit("in/a.cu", "End.", "Newer.");
    for _ in 0..2 {
        sandbox.migrate().exits(0).says("Ported by hand: 2 errors");
    }
    sandbox.cuport("check in").exits(1);
}

#[test]
fn half_a_port_does_not_clear_it() {
    for half in [0, 1, 2] {
        let (sandbox, todo) = migrated();
        match half {
            0 => sandbox.edit("out/a.cpp", &todo, ""),
            1 => sandbox.edit("out/a.cpp", "  cudaNoSuchCall();", "  mine();"),
            _ => sandbox.edit(
                "out/a.cpp",
                &format!("{todo}  cudaNoSuchCall()"),
                "\tcudaNoSuchCall ()",
            ),
        }
        sandbox.migrate().exits(1).says("2 errors in");
    }
}

#[test]
fn a_comment_clears_a_line_that_is_ported_elsewhere() {
    let (sandbox, todo) = migrated();
    sandbox.edit("out/a.cpp", &todo, "  // cuport: ignore unknown-name\n");
    sandbox.migrate().exits(0);
}

#[test]
fn errors_in_copied_files_clear_too() {
    let sandbox = Sandbox::new(&[
        ("in/a.f90", "use cudafor\ncall k<<<1, 1>>>(x)\n"),
        ("in/b.cuf", "end\n"),
    ]);
    sandbox.migrate().exits(1).says("3 errors");
    sandbox.edit("out/a.f90", "cudafor", "iso_c_binding");
    sandbox.remove("out/b.cuf");
    sandbox.migrate().exits(1).says("1 error in");
    sandbox.edit("out/a.f90", "<<<1, 1>>>", "");
    sandbox.migrate().exits(0);
}
