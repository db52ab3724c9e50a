//! The GitHub Action, the GitLab job and the pre-commit hook.

use std::fs;

use crate::samples::{MANUAL, from_manual, source};
use crate::sandbox::{Run, Sandbox};

fn copy_of(path: &str) -> String {
    fs::read_to_string(source(path)).unwrap()
}

/// A branch that adds one error to the one that `main` has.
fn pull_request() -> Sandbox {
    let sandbox = Sandbox::committed(&[("my src/old.cu", "void f() { cuModuleLoad(0, 0); }\n")]);
    sandbox.git("", "switch --create topic");
    sandbox.write("my src/new.cu", MANUAL);
    sandbox.commit("");
    sandbox
}

#[test]
fn the_workflow_and_the_action_are_valid() {
    let workflow = copy_of("integrations/github-workflow.yml").replace("OWNER/cuport@main", "./");
    let sandbox = Sandbox::committed(&[
        (".github/workflows/cuport.yml", &workflow),
        ("action.yml", &copy_of("action.yml")),
    ]);
    sandbox.run("actionlint", &[]).exits(0);
    let schema = ["--builtin-schema", "vendor.github-actions", "action.yml"];
    sandbox.run("check-jsonschema", &schema).exits(0);
    sandbox.write(
        ".github/workflows/cuport.yml",
        workflow.replace("paths:", "folder:"),
    );
    assert!(
        sandbox
            .run("actionlint", &[])
            .exits(1)
            .text()
            .contains("\"folder\" is not defined")
    );
}

#[test]
fn the_action_annotates_what_is_new() {
    let sandbox = pull_request();
    let action = |since: &str| {
        let mut command = sandbox.command("bash", "");
        command.arg(source("integrations/github-action.sh")).envs([
            ("CUPORT_PATHS", "my src\n"),
            ("CUPORT_SINCE", since),
            ("CUPORT_BASELINE", ""),
            ("CUPORT_SARIF_FILE", "out.sarif"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
        ]);
        Run::of(&mut command)
    };
    let annotations = action("main").exits(1).text();
    assert!(annotations.starts_with("::error file=my src/new.cu,line=6,"));
    assert_eq!(annotations.lines().count(), 1);
    assert!(sandbox.text("summary.md").contains("1 error in 1 file"));
    assert!(sandbox.text("out.sarif").contains("my%20src/new.cu"));
    action("HEAD").exits(0);
    action("nowhere").exits(2);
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
        .exits(0);
    let job = fs::read_to_string(job).unwrap();
    let steps = job.lines().filter_map(|line| line.strip_prefix("    - "));
    let script: Vec<&str> = steps.filter(|step| step.starts_with("cuport ")).collect();
    let mut shell = sandbox.command("sh", "");
    shell.args(["-ec", &script.join("\n")]);
    Run::of(&mut shell).exits(0);
    let log = Run::of(shell.env("CI_MERGE_REQUEST_DIFF_BASE_SHA", "main"))
        .exits(1)
        .text();
    assert!(log.contains("new.cu:6") && !log.contains("old.cu"));
    assert!(
        sandbox
            .text("gl-code-quality-report.json")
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
            hooks.top.to_str().unwrap(),
        )
        .replace("id: cuport", "id: cuport-system");
    let sandbox = Sandbox::committed(&[("old.cu", MANUAL), (".pre-commit-config.yaml", &config)]);
    sandbox
        .cuport("check . --write-baseline cuport-baseline.json")
        .exits(0);
    let step = |program: &str, args: &[&str]| {
        Run::of(
            sandbox
                .command(program, "")
                .args(args)
                .env("PRE_COMMIT_HOME", hooks.path("cache")),
        )
    };
    step("pre-commit", &["install"]).exits(0);
    let commit = |text: &str| {
        sandbox.write("new.cu", text);
        sandbox.git("", "add --all");
        step("git", &["commit", "--message=change"])
    };
    assert!(
        commit(MANUAL)
            .exits(1)
            .stderr
            .contains("new.cu:6:13: error[module-loading]")
    );
    assert!(
        commit("__global__ void k() {}\n")
            .exits(0)
            .stderr
            .contains("Passed")
    );
}
