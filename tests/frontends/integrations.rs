//! The GitHub Action, the GitLab job and the pre-commit hook.

use std::fs;

use crate::sandbox::{MANUAL, Sandbox, from_manual, run, source};

fn copy_of(path: &str) -> String {
    fs::read_to_string(source(path)).unwrap()
}

/// A branch that adds one error to the one that `main` has.
fn pull_request() -> Sandbox {
    let sandbox = Sandbox::committed(&[("my src/old.cu", "void f() { cuModuleLoad(0, 0); }\n")]);
    sandbox.git(&["switch", "--create", "topic"]);
    sandbox.write("my src/new.cu", MANUAL);
    sandbox.commit();
    sandbox
}

#[test]
fn the_workflow_and_the_action_are_valid() {
    let workflow = copy_of("integrations/github-workflow.yml").replace("OWNER/cuport@main", "./");
    let sandbox = Sandbox::committed(&[
        (".github/workflows/cuport.yml", &workflow),
        ("action.yml", &copy_of("action.yml")),
    ]);
    sandbox.run("actionlint", &[]).ended(0);
    let schema = ["--builtin-schema", "vendor.github-actions", "action.yml"];
    sandbox.run("check-jsonschema", &schema).ended(0);
    sandbox.write(
        ".github/workflows/cuport.yml",
        workflow.replace("paths:", "folder:"),
    );
    assert!(
        sandbox
            .run("actionlint", &[])
            .ended(1)
            .out
            .contains("\"folder\" is not defined")
    );
}

#[test]
fn the_action_annotates_what_is_new() {
    let sandbox = pull_request();
    let action = |since: &str| {
        let mut command = sandbox.command("bash");
        command.arg(source("integrations/github-action.sh")).envs([
            ("CUPORT_PATHS", "my src\n"),
            ("CUPORT_SINCE", since),
            ("CUPORT_BASELINE", ""),
            ("CUPORT_SARIF_FILE", "out.sarif"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
        ]);
        run(&mut command)
    };
    let annotations = action("main").ended(1).out;
    assert!(annotations.starts_with("::error file=my src/new.cu,line=6,"));
    assert_eq!(annotations.lines().count(), 1);
    assert!(sandbox.read("summary.md").contains("1 error in 1 file"));
    assert!(sandbox.read("out.sarif").contains("my%20src/new.cu"));
    action("HEAD").ended(0);
    action("nowhere").ended(2);
}

#[test]
fn the_gitlab_job_is_valid_and_fails_on_what_is_new() {
    let sandbox = pull_request();
    let job = source("integrations/gitlab-ci.yml");
    sandbox
        .run(
            "check-jsonschema",
            &["--builtin-schema", "vendor.gitlab-ci", &job],
        )
        .ended(0);
    let job = fs::read_to_string(job).unwrap();
    let steps = job.lines().filter_map(|line| line.strip_prefix("    - "));
    let script: Vec<&str> = steps.filter(|step| step.starts_with("cuport ")).collect();
    let mut shell = sandbox.command("sh");
    shell.args(["-ec", &script.join("\n")]);
    run(&mut shell).ended(0);
    let log = run(shell.env("CI_MERGE_REQUEST_DIFF_BASE_SHA", "main"))
        .ended(1)
        .out;
    assert!(log.contains("new.cu:6") && !log.contains("old.cu"));
    assert!(
        sandbox
            .read("gl-code-quality-report.json")
            .contains("my src/new.cu")
    );
}

#[test]
fn the_hook_stops_a_commit_with_a_new_error() {
    let manifest = ".pre-commit-hooks.yaml";
    let hooks = Sandbox::committed(&[(manifest, &copy_of(manifest))]);
    let config = from_manual("docs/pull-requests.md", "yaml")
        .replace(
            "https://github.com/OWNER/cuport",
            hooks.root().to_str().unwrap(),
        )
        .replace("id: cuport", "id: cuport-system");
    let sandbox = Sandbox::committed(&[("old.cu", MANUAL), (".pre-commit-config.yaml", &config)]);
    sandbox
        .cuport("check . --write-baseline cuport-baseline.json")
        .ended(0);
    let step = |program: &str, args: &[&str]| {
        run(sandbox
            .command(program)
            .args(args)
            .env("PRE_COMMIT_HOME", hooks.path("cache")))
    };
    step("pre-commit", &["install"]).ended(0);
    let commit = |text: &str| {
        sandbox.write("new.cu", text);
        sandbox.git(&["add", "--all"]);
        step("git", &["commit", "--message=change"])
    };
    assert!(
        commit(MANUAL)
            .ended(1)
            .err
            .contains("new.cu:6:13: error[module-loading]")
    );
    assert!(
        commit("__global__ void k() {}\n")
            .ended(0)
            .err
            .contains("Passed")
    );
}
