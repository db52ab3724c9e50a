//! The driver reads a command line as the toolchain's real nvcc does.

use std::process::Command;

use cuport::verify::toolchain;
use regex::Regex;

use crate::harness::{Migrated, migrate_clean};

fn project() -> Migrated {
    migrate_clean(&[
        ("build.sh", "nvcc -c k.cu\n"),
        ("k.cu", "cuda"),
        ("more", "-DFILE=1 -DTWO=a,B\n"),
    ])
}

fn text(command: &mut Command) -> String {
    let output = command
        .output()
        .expect("`cuport toolchain install` has run");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn nvcc() -> Command {
    Command::new(toolchain::folder().unwrap().join("bin/nvcc"))
}

fn driver(project: &Migrated) -> Command {
    let mut driver = Command::new(project.root().join("cuport/bin/nvcc"));
    driver.current_dir(project.root()).env("CUPORT_SHOW", "1");
    driver.args(["--cxx", "c++", "--", "--cc", "cc", "--"]);
    driver
}

#[test]
fn every_option_that_nvcc_lists_is_known_and_takes_its_value() {
    let (project, help) = (project(), text(nvcc().arg("--help")));
    let listed = Regex::new(r"(?m)^(--\S+) *(\S.*?)? *\((-\S+)\) *$").unwrap();
    let mut count = 0;
    for option in listed.captures_iter(&help).filter(|it| &it[1] != "--help") {
        let takes_value = option.get(2).is_some() || ["-MF", "-qpp-config"].contains(&&option[3]);
        let value = if &option[1] == "--Werror" {
            "reorder"
        } else {
            "value.cpp"
        };
        for name in [&option[1], &option[3]] {
            let mut driver = driver(&project);
            driver.args(["-c", name]).args(takes_value.then_some(value));
            let shown = text(driver.arg("k.cpp"));
            assert!(
                !shown.contains("value.o") && !shown.contains(" --"),
                "{name}: {shown}"
            );
            let is_special = [
                "no counterpart",
                "release",
                "cannot read",
                "dlink",
                "ar rcs",
                "CUPORT_BUILDS_MODULE",
            ];
            let is_special = is_special.iter().any(|it| shown.contains(it));
            assert!(is_special || shown.ends_with(" k.cpp\n"), "{name}: {shown}");
        }
        count += 1;
    }
    assert!(count > 100, "{help}");
}

#[test]
fn macros_come_out_as_under_nvcc() {
    let project = project();
    std::fs::write(project.root().join("h.cpp"), "A B C E FILE TWO H P Q\n").unwrap();
    let lines: [&[&str]; 4] = [
        &[
            "-UA",
            "-DA=1,B",
            "--define-macro",
            "C=\"x,y\"",
            "-D=E=1\\,2",
        ],
        &["-DH=2", "-Xcompiler", "-DH=1,-DA=3 -DB=4"],
        &["--options-file", "more", "-DP=own", "-DQ=own"],
        &["-DA=1", "--undefine-macro=A,P"],
    ];
    for line in lines {
        let last_line = |mut command: Command| {
            command
                .current_dir(project.root())
                .args(line)
                .args(["-E", "h.cpp"]);
            command.env("NVCC_PREPEND_FLAGS", "-DP=first");
            command.env("NVCC_APPEND_FLAGS", "-DQ=last");
            let output = command.output().unwrap();
            assert!(output.status.success(), "{output:?}");
            let output = String::from_utf8(output.stdout).unwrap();
            output.lines().last().unwrap().to_owned()
        };
        let mut driver = driver(&project);
        driver.env_remove("CUPORT_SHOW");
        assert_eq!(last_line(driver), last_line(nvcc()), "{line:?}");
    }
}

#[test]
fn floating_point_settings_come_out_as_under_nvcc() {
    let project = project();
    std::fs::write(project.root().join("x.cu"), "").unwrap();
    let lines = [
        "--use_fast_math",
        "--prec-div=true --use_fast_math",
        "--use_fast_math --ftz false -prec-sqrt=true",
        "-fmad=false -ftz=true -fmad=true",
        "-use_fast_math -fmad false",
    ];
    let settings = [
        ("-ftz=1", "-fgpu-flush-denormals-to-zero"),
        ("-prec_div=0", "-fno-offload-fp32-prec-div"),
        ("-prec_sqrt=0", "-fno-offload-fp32-prec-sqrt"),
        ("-fmad=0", "-ffp-contract=off"),
    ];
    for line in lines {
        let words = || line.split(' ').chain(["-c", "x.cu"]);
        let real = text(
            nvcc()
                .current_dir(project.root())
                .arg("--dryrun")
                .args(words()),
        );
        let ours = text(driver(&project).args(words()));
        assert!(real.contains("cicc"), "{real}");
        for (theirs, flag) in settings {
            assert_eq!(ours.contains(flag), real.contains(theirs), "{line}: {flag}");
        }
    }
}

#[test]
fn a_question_for_the_host_compiler_gets_its_answer() {
    let question = [".c", "-Xcompiler", "-dumpfullversion -dumpversion"];
    let answer = text(Command::new("c++").args(question[2].split(' ')));
    assert_eq!(text(driver(&project()).args(question)), answer);
}
