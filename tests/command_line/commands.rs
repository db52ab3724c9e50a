//! What `migrate`, `diff` and `check` print, and where.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use bstr::ByteSlice;
use cuport::output::state::State;

use crate::sandbox::{CUPORT, HEADER, KERNEL, Run, Sandbox, UNKNOWN};

#[test]
fn migrate_writes_the_project_and_says_what_comes_next() {
    let sandbox = Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("in/b.cuh", HEADER),
        ("in/data.txt", "1"),
    ]);
    let run = sandbox.migrate_and_patch().exits(0);
    let run = run
        .says("2 files changed")
        .says("Next: cuport verify out --run");
    assert_eq!(run.stdout, "");
    assert_eq!(sandbox.names("out"), ["a.cpp", "b.hpp", "data.txt"]);
    assert!(sandbox.exists("out/cuport/launch.hpp"));
    assert_eq!(sandbox.cuport("diff out").exits(0).stdout, "");
}

#[test]
fn errors_go_to_standard_error_and_give_status_1() {
    let sandbox = Sandbox::new(&[("in/a.cu", UNKNOWN)]);
    sandbox
        .migrate()
        .exits(1)
        .says("in/a.cu:2:3")
        .says("1 error in 1 file");
    assert!(sandbox.holds("out/a.cpp", "TODO(cuport unknown-name)"));
    let diff = sandbox.cuport("diff in").exits(1).says("in/a.cu:2:3");
    assert!(
        diff.stdout
            .starts_with(b"diff --git a/a.cu b/a.cpp\nrename from a.cu\n")
    );
}

#[test]
fn check_prints_each_format_and_writes_nothing() {
    let sandbox = Sandbox::new(&[("in/a.cu", UNKNOWN)]);
    let print = |format| {
        sandbox
            .cuport(&format!("check in --format {format}"))
            .exits(1)
            .stdout
    };

    let human = print("human");
    assert!(human.contains_str("2 │   cudaNoSuchCall();") && human.contains_str("help: "));
    assert!(!human.contains(&0x1b));
    assert!(print("concise").starts_with(b"in/a.cu:2:3: error[unknown-name]: "));
    let json: serde_json::Value = serde_json::from_slice(&print("json")).unwrap();
    let expected = serde_json::json!([{
        "code": "unknown-name", "severity": "error", "file": "in/a.cu", "line": 2, "column": 3,
        "message": json[0]["message"].as_str().unwrap(), "help": json[0]["help"].as_str().unwrap(),
    }]);
    assert_eq!(json, expected);
    assert_eq!(sandbox.names(""), ["in/a.cu"]);
}

#[test]
fn a_clean_project_checks_as_an_empty_array() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    assert_eq!(
        sandbox.cuport("check in --format json").exits(0).stdout,
        "[]\n"
    );
}

#[test]
fn source_text_cannot_command_the_terminal() {
    let sandbox = Sandbox::new(&[(
        "in/a.cu",
        "void f() { cudaNoSuchCall(); } // \x1b]0;x\x07\n",
    )]);
    let mut check = sandbox.command(CUPORT, "");
    let run = Run::of(
        check
            .args(["check", "in"])
            .env("CLICOLOR_FORCE", "1")
            .env_remove("NO_COLOR"),
    );
    assert!(run.stdout.contains_str("\x1b[") && !run.stdout.contains_str("\x1b]"));
}

#[test]
fn a_reader_that_leaves_early_causes_no_message() {
    let calls = "  cudaNoSuchCall();\n".repeat(3000);
    let sandbox = Sandbox::new(&[("in/a.cu", &format!("void run() {{\n{calls}}}\n"))]);
    for line in [
        "check in",
        "check in --format json",
        "check in --format concise",
        "diff in",
    ] {
        let mut command = sandbox.command(CUPORT, "");
        command
            .args(line.split(' '))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut String::new())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert!(!output.stderr.contains_str("pipe") && !output.stderr.contains_str("panic"));
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let sandbox = Sandbox::new(&[("in/bad.cu", UNKNOWN), ("in/lane.cuh", HEADER)]);
    for number in 0..20 {
        sandbox.write(
            format!("in/{number}/a.cu"),
            format!("#include \"../lane.cuh\"\n{KERNEL}"),
        );
    }
    let [one, four] = ["diff in -j 1", "diff in -j 4"].map(|line| sandbox.cuport(line).exits(1));
    assert_eq!((one.stdout, one.stderr), (four.stdout, four.stderr));
}

#[test]
fn a_patch_applies_in_a_subfolder_of_a_repository() {
    for is_inside in [true, false] {
        let sandbox = Sandbox::new(&[("repo/gpu/a.cu", KERNEL)]);
        sandbox.commit("repo");
        let (diff, apply) = match is_inside {
            true => (
                Run::of(sandbox.command(CUPORT, "repo/gpu").args(["diff", "."])),
                "apply",
            ),
            false => (
                sandbox.cuport("diff repo/gpu").says("--directory gpu"),
                "apply --directory gpu",
            ),
        };
        sandbox.write("patch", diff.stdout);
        sandbox.git("repo/gpu", &format!("{apply} ../../patch"));
        assert_eq!(sandbox.names("repo/gpu"), ["a.cpp"]);
    }
}

#[test]
fn the_state_leads_from_a_line_of_the_output_to_the_original() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL), ("in/b.cu", UNKNOWN)]);
    sandbox.migrate().exits(1);
    sandbox.edit("out/a.cpp", "// Middle.", "// By hand.\n// Middle.");
    let out = sandbox.path("out");
    let state = State::read(&out).unwrap().unwrap();
    let record = state.record("a.cpp".as_ref()).unwrap();
    let original_line = |text| {
        let index = sandbox
            .read("out/a.cpp")
            .lines_with_terminator()
            .position(|line| line.contains_str(text));
        record.original_line(&out, index.unwrap() + 1)
    };
    assert_eq!(original_line("launch<fill>"), Some(10));
    assert_eq!(original_line("By hand"), None);
    assert_eq!(state.original(&out, record), Some(sandbox.path("in/a.cu")));
    assert_eq!(state.record("b.cpp".as_ref()).unwrap().errors[0].line, 2);
}

#[test]
fn help_completions_and_man_pages_cover_the_commands() {
    let sandbox = Sandbox::new(&[]);
    for command in ["", "migrate", "diff", "check", "completions", "man"] {
        let help = sandbox.cuport(&format!("{command} --help")).exits(0);
        assert!(help.stdout.contains_str("Examples:"), "{command}");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = sandbox.cuport(&format!("completions {shell}")).exits(0);
        assert!(script.stdout.contains_str("in-place"), "{shell}");
    }
    assert!(
        sandbox
            .cuport("man")
            .exits(0)
            .stdout
            .contains_str(".TH cuport 1")
    );
    sandbox.cuport("man -o pages").exits(0);
    assert!(sandbox.holds("pages/cuport-migrate.1", r"in\-place"));
}

#[test]
fn many_errors_are_summed_up_by_cause_and_by_name() {
    let calls =
        "cuLibraryLoadData(0);".to_owned() + &"cudaOdd(); cudaRare(); cudaRare();".repeat(2);
    let sandbox = Sandbox::new(&[("in/a.cu", &format!("void f() {{ {calls} }}\n"))]);
    for line in ["check in", "migrate in -o out"] {
        let said = sandbox.cuport(line).exits(1).stderr;
        let lines = Vec::from_iter(said.lines().skip_while(|line| *line != "Errors by cause:"));
        assert_eq!(
            lines[1],
            "  6 unknown-name in 1 file: cudaRare (4), cudaOdd (2)"
        );
        assert_eq!(
            lines[3],
            "  1 module-loading in 1 file: cuLibraryLoadData (1)"
        );
        assert!(lines[4].contains("cuport::launch"), "{said}");
    }
}
