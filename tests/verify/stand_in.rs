//! With the stand-in compiler.

use std::fs;

use serde_json::{Value, json};

use super::{MAKEFILE, Scene, assert_ends, finish, wait_until};

fn program(text: &str) -> Scene {
    Scene::new(&[("app/main.cpp", text)])
}

#[test]
fn one_build_serves_all_targets_and_only_those_with_a_device_run() {
    let scene = Scene::new(&[
        ("app/Makefile", MAKEFILE),
        (
            "app/main.cpp",
            "cat data.txt; echo \"$2\" $ONEAPI_DEVICE_SELECTOR",
        ),
        ("app/data.txt", "data\n"),
    ]);
    let outcome = scene.verify("app --run --flags '-DA -DB' --launcher env -- -x 'a  b'");
    assert_eq!(outcome.summary(), (0, "ran built built built".into()));
    assert_eq!(outcome.target()["run"]["stdout"], "data\na  b opencl:cpu\n");
    assert_eq!(scene.calls().lines().count(), 1);
    assert!(scene.calls().contains("-DA -DB"));
    let log = fs::read_to_string(outcome.target()["log"].as_str().unwrap()).unwrap();
    assert!(log.contains("\nenv /"), "{log}");
}

#[test]
fn a_run_that_no_device_can_take_is_no_pass() {
    let outcome = program("true").verify("app --target nvidia --run");
    assert_eq!(outcome.summary(), (2, "built".into()));
    assert!(outcome.stdout.contains("no NVIDIA run-time plug-in"));
}

#[test]
fn a_wrong_result_fails_and_rounding_does_not() {
    let scene = program("echo time 12 ms; echo sum $1");
    scene.write("app/want.txt", "\u{feff}time 3 ms\r\nsum 1.000000\r\n");
    let compare = |rest: &str| {
        scene.verify(&format!(
            "app --target cpu --expect {{dir}}/want.txt --ignore ^time {rest}"
        ))
    };
    assert_eq!(compare("-- 1.000001").summary(), (0, "matched".into()));
    assert_eq!(compare("--tolerance 0.1 -- 1.01").code, 0);
    assert_eq!(compare("--exact -- 1.000000").code, 0);
    assert_eq!(compare("--exact -- 1.000001").code, 1);
    assert_eq!(compare("--ignore ^sum -- 2").code, 2, "nothing is compared");
    let wrong = compare("-- 1.01");
    assert_eq!(wrong.summary(), (1, "wrong-output".into()));
    let difference = json!({"line": 2, "expected": "sum 1.000000", "actual": "sum 1.01"});
    assert_eq!(wrong.target()["run"]["difference"], difference);
}

#[test]
fn a_crash_fails_even_after_the_right_output() {
    let scene = program("echo ok; kill -SEGV $$");
    scene.write("want.txt", "ok\n");
    let outcome = scene.verify("app --target cpu --expect want.txt");
    assert_eq!(outcome.summary(), (1, "run-failed".into()));
    assert_eq!(
        outcome.target()["reason"],
        "the program crashed with SIGSEGV"
    );
    assert_eq!(scene.verify("app --command 'exit 3'").code, 1);
}

/// Its child leaves the process group.
const HANG: &str = "setsid sleep 600 & echo $! > \"$1\"; wait";

#[test]
fn a_program_that_hangs_is_ended_with_its_children() {
    let scene = program(HANG);
    let pid = scene.path("pid");
    let outcome = scene.verify(&format!(
        "app --target cpu --run --timeout 2 -- {}",
        pid.display()
    ));
    assert_eq!(outcome.summary(), (1, "run-failed".into()));
    assert_eq!(outcome.target()["run"]["timed_out"], true);
    assert_ends(&pid);
}

#[test]
fn a_build_that_hangs_is_ended_with_its_children() {
    let scene = Scene::new(&[(
        "app/Makefile",
        "all:\n\tsleep 600 & echo $$! > $(PID); wait\n",
    )]);
    let pid = scene.path("pid");
    let line = format!(
        "app --target cpu --build-timeout 2 --build-arg PID={}",
        pid.display()
    );
    let outcome = scene.verify(&line);
    assert_eq!(outcome.summary(), (1, "build-failed".into()));
    assert_eq!(
        outcome.target()["reason"],
        "make was ended at the time limit"
    );
    assert_ends(&pid);
}

#[test]
fn ending_cuport_ends_the_program() {
    use rustix::process::{Pid, Signal, kill_process};

    let (scene, line) = (program(HANG), "verify app --target cpu --run --");
    let pid = scene.path("pid");
    let mut cuport = scene.with_stand_in(line).arg(&pid).spawn().unwrap();
    wait_until(|| fs::read_to_string(&pid).is_ok_and(|text| text.ends_with('\n')));
    kill_process(Pid::from_child(&cuport), Signal::TERM).unwrap();
    assert!(!cuport.wait().unwrap().success());
    assert_ends(&pid);
}

#[test]
fn a_missing_compiler_is_no_pass() {
    let scene = program("true");
    let named = scene.verify("app --target cpu --compiler no-such-compiler");
    assert_eq!(named.summary(), (2, "not-tried".into()));
    assert!(named.stdout.contains("no-such-compiler was not found"));

    let without = |line| finish(scene.with_stand_in(line).env("PATH", scene.path("none")));
    let verified = without("verify app");
    assert_eq!(verified.code, 2);
    assert!(verified.stdout.contains("run `cuport toolchain install`"));
    assert_eq!(without("toolchain show").code, 1);
    let installed = without("toolchain install");
    assert_eq!(installed.code, 2);
    assert!(installed.stderr.contains("micromamba is not on PATH"));
}

#[test]
fn a_build_file_that_ignores_the_targets_is_no_pass() {
    let makefile = "app:\n\t$(CUPORT_CXX) spir64 main.cpp -o app\n";
    let scene = Scene::new(&[("app/Makefile", makefile), ("app/main.cpp", "true")]);
    let outcome = scene.verify("app --target cpu,amd");
    assert_eq!(outcome.summary(), (1, "built build-failed".into()));
}

#[test]
fn a_program_left_among_the_sources_is_not_taken_for_a_build() {
    let scene = Scene::new(&[("app/Makefile", MAKEFILE), ("app/main.cpp", "echo new")]);
    fs::copy("/bin/true", scene.path("app/app")).unwrap();
    let outcome = scene.verify("app --target cpu --run");
    assert_eq!(outcome.target()["run"]["stdout"], "new\n");
}

fn tree() -> Scene {
    let makefile = "\
ROOT = ..
app: main.cpp $(ROOT)/common/util.o
\t$(CUPORT_CXX) spir64 $^ -o $@
%.o: %.cpp
\t$(CUPORT_CXX) -c $< -o $@
";
    Scene::new(&[
        ("out/cuport/base.hpp", ""),
        ("out/one/Makefile", makefile),
        ("out/one/main.cpp", "ls; echo x > result.txt\n"),
        ("out/common/util.cpp", "echo util\n"),
        (
            "out/two/main.cpp",
            "# TODO(cuport no-equivalent): port this\n",
        ),
    ])
}

#[test]
fn nothing_is_written_among_the_sources() {
    let scene = tree();
    let files = || {
        let walk = walkdir::WalkDir::new(scene.path("out")).sort_by_file_name();
        let paths = walk.into_iter().map(|entry| entry.unwrap().into_path());
        paths.collect::<Vec<_>>()
    };
    let before = files();
    assert_eq!(scene.verify("out/one --target cpu --run").code, 0);
    assert_eq!(files(), before);
}

#[test]
fn a_build_is_kept_until_something_that_it_uses_changes() {
    let scene = tree();
    let run = |more: &str| {
        let target = scene
            .verify(&format!("out/one --target cpu --run {more}"))
            .target();
        (
            target["cached"] == true,
            target["run"]["stdout"].to_string(),
        )
    };
    let (is_cached, output) = run("");
    assert!(!is_cached && output.contains("util"));
    scene.write("out/two/main.cpp", "another program");
    assert_eq!(
        run(""),
        (true, output),
        "without the first run's result.txt"
    );
    scene.write("out/common/util.cpp", "echo edit\n");
    let (is_cached, output) = run("");
    assert!(!is_cached && output.contains("edit"));
    assert!(!run("--no-cache").0);
    assert!(!run("--flags -DX").0);
}

#[test]
fn many_projects_end_in_one_table_and_shards_split_them() {
    let scene = tree();
    scene.write("out/three/main.cpp", "exit 1");
    scene.write("out/zero/README", "");
    let all = "out/one out/two out/three out/zero out/one --target cpu --run";
    let outcome = scene.cuport(&format!("verify {all}"));
    let table = "\
project    cpu         verdict
out/one    ran         clean
out/three  run failed  failed
out/two    ran         needs a person
out/zero   not tried   incomplete

4 projects; clean: 1, needs a person: 1, failed: 1, incomplete: 1
";
    assert!(outcome.stdout.ends_with(table), "{}", outcome.stdout);
    let shard = |index: u8| {
        let reports = scene.verify(&format!("{all} --shard {index}/2")).json();
        let dirs = reports.as_array().unwrap().iter();
        Value::from_iter(dirs.map(|report| report["dir"].clone()))
    };
    assert_eq!(shard(1), json!(["out/one", "out/two"]));
    assert_eq!(shard(2), json!(["out/three", "out/zero"]));
}

#[test]
fn one_of_several_programs_must_be_named() {
    let makefile = "all: a b\n%: %.cpp\n\t$(CUPORT_CXX) spir64 $< -o $@\n";
    let files = [
        ("app/Makefile", makefile),
        ("app/a.cpp", "exit 1"),
        ("app/b.cpp", ""),
    ];
    let scene = Scene::new(&files);
    let unnamed = scene.verify("app --target cpu --run");
    assert_eq!(unnamed.code, 2);
    assert!(
        unnamed
            .stdout
            .contains("made a, b; choose one with --program")
    );
    assert_eq!(scene.verify("app --target cpu --run --program b").code, 0);
    assert_eq!(scene.verify("app --target cpu --run --program a").code, 1);
}

#[test]
fn the_original_is_built_and_run_where_there_is_a_gpu() {
    let scene = Scene::new(&[
        ("app/main.cpp", "echo $1 1.0"),
        ("cuda/main.cu", "echo 7 1.0"),
    ]);
    scene.script("tools/bin/nvcc", super::STAND_IN);
    scene.script("tools/bin/nvidia-smi", "exit 9");
    let compare = |arg: u8| scene.verify(&format!("app --target cpu --against cuda -- {arg}"));
    assert_eq!(compare(7).summary(), (2, "not-tried".into()));
    scene.script("tools/bin/nvidia-smi", "echo 'GPU 0: Test'");
    assert_eq!(compare(7).summary(), (0, "matched".into()));
    assert_eq!(compare(8).summary(), (1, "wrong-output".into()));
}

/// A project whose migrated program and original print what the shell commands do.
fn beside_its_original(migrated: &str, original: &str) -> Scene {
    let scene = Scene::new(&[("cuda/main.cu", "int main() {}")]);
    assert_eq!(scene.cuport("migrate cuda -o app").code, 0);
    scene.write("app/main.cpp", migrated);
    scene.write("cuda/main.cu", original);
    let devices = "echo '[opencl:cpu] CPU'; echo '[cuda:gpu] Old 7.5 [CUDA 13.0]'; \
                   echo '[cuda:gpu] New 12.0 [CUDA 13.0]'";
    scene.script("tools/bin/sycl-ls", devices);
    scene.script("tools/bin/nvcc", super::STAND_IN);
    scene.script("tools/bin/nvidia-smi", "echo 'GPU 0: Test'");
    scene
}

#[test]
fn a_run_is_compared_with_the_original_but_for_its_measurements() {
    let original = "echo sum 7; echo took 5 ms PASS; echo seed $$";
    let scene = beside_its_original("echo sum $1; echo took 9 ms $2; echo seed 1", original);
    let run = |rest: &str| {
        scene
            .verify(&format!("app --target cpu,nvidia --run {rest}"))
            .summary()
    };
    assert_eq!(run("-- 7 PASS"), (0, "matched matched".into()));
    assert!(
        scene
            .calls()
            .contains("-fsycl-targets=nvidia_gpu_sm_75,spir64 ")
    );
    assert_eq!(run("-- 8 PASS"), (1, "ran wrong-output".into()));
    assert_eq!(run("-- 7 FAIL"), (1, "ran wrong-output".into()));
    assert_eq!(run("--no-compare -- 8 PASS"), (0, "ran ran".into()));
}

#[test]
fn an_original_that_nobody_asked_for_fails_nothing() {
    let outcome = beside_its_original("echo 1", "exit 3").verify("app --target nvidia --run");
    assert_eq!(outcome.summary(), (0, "ran".into()));
    let note = "not compared with the original: the original exited with status 3";
    assert_eq!(outcome.json()[0]["notes"], json!([note]));
}

#[test]
fn a_current_ocloc_adds_builds_for_intel_s_gpus() {
    let scene = program("true");
    let builds_ahead = |options: &str| {
        fs::write(scene.path("tools/bin/calls"), "").unwrap();
        assert_eq!(scene.verify(&format!("app --no-cache {options}")).code, 0);
        scene
            .calls()
            .contains(",spir64,intel_gpu_pvc,intel_gpu_bmg_g21,amd_gpu_")
    };
    scene.script(
        "tools/bin/ocloc",
        "echo 'Error: Invalid command line.'; exit 1",
    );
    assert!(!builds_ahead(""));
    scene.script("tools/bin/ocloc", "echo 'Matched ids:'; echo 20.1.0");
    assert!(builds_ahead(""));
    assert!(!builds_ahead("--intel-arch ''"));
}

#[test]
fn migrating_builds_only_when_asked_to() {
    let scene = Scene::new(&[("cuda/a/main.cu", "int main() {}"), ("cuda/b/main.cu", "")]);
    let unbuilt = scene.cuport("migrate cuda/a --root cuda -o out");
    assert!(unbuilt.stderr.contains("Nothing has been compiled yet.\n"));
    assert_eq!(scene.calls(), "");
    let built = scene.cuport("migrate cuda/a --root cuda -o out --verify -D MINE");
    assert_eq!(built.code, 0, "{}", built.stderr);
    assert!(
        built
            .stdout
            .ends_with("out/a    built  built  built   built  clean\n"),
        "{}",
        built.stdout
    );
    assert!(scene.calls().contains("-DMINE") && !built.stderr.contains("Nothing has"));
}

#[test]
fn linking_with_an_intel_only_library_is_no_support_for_other_vendors() {
    let rules = "\
[libraries.fast]
title = 'Fast'
header = 'fast.hpp'
link = ['-lfast']
intel_only = true
";
    let scene = Scene::new(&[
        ("app/main.cpp", "#include <fast.hpp>\n"),
        ("rules.toml", rules),
    ]);
    let outcome = scene.verify("app --rules rules.toml");
    let statuses = "built built built-cannot-run built-cannot-run";
    assert_eq!(outcome.summary(), (0, statuses.into()));
    assert!(scene.calls().contains("-lfast"));
}

#[test]
fn bad_input_is_named() {
    let scene = program("true");
    for (line, message) in [
        ("verify nowhere", "nowhere"),
        ("verify app/main.cpp", "app/main.cpp"),
        ("verify app --target arm", "arm"),
        ("verify app --shard 0/2", "from 1 to N"),
        ("verify app --exact", "--expect"),
        ("verify app --flags \"'\"", "open quote"),
        ("verify app --expect lost.txt", "lost.txt"),
    ] {
        let outcome = scene.cuport(line);
        assert_eq!(outcome.code, 2, "{line}");
        assert!(
            (outcome.stderr + &outcome.stdout).contains(message),
            "{line}"
        );
    }
    assert_eq!(scene.calls(), "");
}

#[test]
fn the_toolchain_says_what_builds_and_what_runs() {
    let shown = program("").cuport("toolchain show");
    for line in [
        "cpu        yes     yes   Test CPU",
        "nvidia     yes     no    this compiler has no NVIDIA run-time plug-in; run `cuport",
        "export LD_LIBRARY_PATH=",
    ] {
        assert!(shown.stdout.contains(line), "{}", shown.stdout);
    }
}

#[test]
fn acpp_gets_its_own_flags_and_headers_and_only_the_cpu() {
    let scene = Scene::new(&[("app/main.cpp", "echo done"), ("app/cuport/base.hpp", "")]);
    scene.script("tools/bin/acpp", crate::STAND_IN);
    assert_eq!(
        scene.verify("app --compiler acpp --run").summary(),
        (0, "ran".into())
    );
    let calls = scene.calls();
    assert!(calls.contains("--acpp-targets=generic") && !calls.contains("-fsycl "));
    let mut folders = calls
        .split(' ')
        .filter_map(|word| word.strip_prefix("-idirafter"));
    let has_back_end = |folder| {
        std::path::Path::new(folder)
            .join("cuport/backend/acpp/core.hpp")
            .exists()
    };
    assert!(folders.any(has_back_end));
    let refused = scene.verify("app --compiler acpp --target nvidia").target();
    assert_eq!(
        refused["reason"],
        "with AdaptiveCpp, the only target is cpu"
    );
}
