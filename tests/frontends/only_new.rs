//! `--since`, baselines and `cuport: ignore`.

use crate::samples::MANUAL;
use crate::sandbox::Sandbox;

const CALL: &str = "  cuModuleLoad(0, 0);\n";

/// The `file:line` of each diagnostic.
fn places(sandbox: &Sandbox, args: &str) -> Vec<String> {
    let ran = sandbox.cuport(&format!("check {args} --format json"));
    let found = ran.json();
    let found = found.as_array().unwrap();
    assert_eq!(ran.code, Some(i32::from(!found.is_empty())));
    let place =
        |one: &serde_json::Value| format!("{}:{}", one["file"].as_str().unwrap(), one["line"]);
    found.iter().map(place).collect()
}

#[test]
fn since_reports_what_the_branch_brings() {
    let old = format!("void f() {{\n{CALL}}}\n");
    let sandbox = Sandbox::committed(&[("src/a.cu", &old), ("src/moves.cu", MANUAL)]);
    sandbox.git("", "switch --create topic");
    sandbox.git("", "switch main");
    sandbox.write("src/a.cu", "void f() {}\n");
    sandbox.commit("");
    sandbox.git("", "switch topic");
    assert_eq!(places(&sandbox, "src --since main"), [""; 0]);

    sandbox.git("", "mv src/moves.cu src/moved.cu");
    sandbox.write("src/a.cu", format!("void g() {{\n{CALL}}}\n\n\n{old}"));
    sandbox.commit("");
    sandbox.write("src/new/untracked.cu", &old);
    let expected = ["src/a.cu:2", "src/new/untracked.cu:2"];
    assert_eq!(places(&sandbox, "src --since main"), expected);
}

#[test]
fn since_sees_what_a_change_does_to_another_file() {
    let user = "#include \"own.h\"\nvoid f() { cudaOwnHelper(); }\n";
    let sandbox = Sandbox::committed(&[("a.cu", user), ("own.h", "void cudaOwnHelper();\n")]);
    sandbox.write("own.h", "\n");
    assert_eq!(places(&sandbox, ". --since HEAD"), ["a.cu:2"]);
}

#[test]
fn since_fails_without_its_revision() {
    let error = Sandbox::committed(&[("a.cu", MANUAL)]).cuport("check . --since nowhere");
    assert!(error.exits(2).stderr.contains("`nowhere`"));
    let error = Sandbox::new(&[("a.cu", MANUAL)]).cuport("check . --since HEAD");
    assert!(error.exits(2).stderr.contains("no repository"));
}

#[test]
fn a_baseline_holds_for_moved_lines_and_any_root() {
    let sandbox = Sandbox::new(&[("src/a.cu", &format!("void f() {{\n{CALL}}}\n"))]);
    sandbox
        .cuport("check src --write-baseline known.json")
        .exits(0);
    sandbox.write("src/a.cu", format!("\r\n\r\nvoid f() {{\r\n\t{CALL}}}\r\n"));
    assert_eq!(places(&sandbox, ". --baseline known.json"), [""; 0]);
    sandbox.write("src/a.cu", format!("void f() {{\n{CALL}{CALL}}}\n"));
    assert_eq!(places(&sandbox, ". --baseline known.json"), ["src/a.cu:3"]);
}

#[test]
fn a_baseline_of_format_1_opens() {
    let stored = r#"{"version": 1, "findings": [
        {"file": "a.cu", "code": "module-loading", "severity": "error",
         "source": "cuModuleLoad(0, 0);", "surroundings": "0123 4567 89ab cdef"},
        {"file": "a.cu", "code": "retired", "severity": "error", "source": ""}]}"#;
    let sandbox = Sandbox::new(&[("a.cu", &format!("void f() {{\n{CALL}}}\n"))]);
    sandbox.write("known.json", format!("\u{feff}{stored}"));
    assert_eq!(places(&sandbox, ". --baseline known.json"), [""; 0]);
    sandbox.write("known.json", r#"{"version": 2}"#);
    assert!(
        sandbox
            .cuport("check . --baseline known.json")
            .exits(2)
            .stderr
            .contains("newer")
    );
}

#[test]
fn a_baseline_is_not_written_over_another_file() {
    let sandbox = Sandbox::new(&[("a.cu", MANUAL)]);
    sandbox.cuport("check . --write-baseline a.cu").exits(2);
    assert_eq!(sandbox.text("a.cu"), MANUAL);
}

#[test]
fn an_ignored_error_keeps_its_todo() {
    let text = format!("void f() {{\n  // cuport: ignore module-loading\n{CALL}}}\n");
    let sandbox = Sandbox::new(&[("app/a.cu", &text)]);
    assert_eq!(places(&sandbox, "app"), [""; 0]);
    let summary = sandbox.cuport("migrate app -o out").exits(0).stderr;
    assert!(
        summary.contains("still marked `TODO(cuport`: 1 error"),
        "{summary}"
    );
    assert!(
        sandbox
            .text("out/a.cpp")
            .contains("TODO(cuport module-loading)")
    );
}

#[test]
fn an_old_error_in_a_changed_file_that_is_only_copied_is_not_new() {
    let sandbox = Sandbox::committed(&[("a.f90", "use cudafor\n")]);
    sandbox.write("a.f90", "! Solver.\nuse cudafor\ncall k<<<1, 1>>>()\n");
    let found = sandbox
        .cuport("check . --since HEAD --format json")
        .exits(1)
        .json();
    assert!(found[0]["line"] == 3 && found[1].is_null(), "{found}");
}
