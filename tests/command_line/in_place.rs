//! `migrate --in-place` changes only what git could restore.

use crate::sandbox::{KERNEL, Sandbox};

const IN_PLACE: &str = "migrate in --in-place";

fn committed() -> Sandbox {
    let sandbox = Sandbox::new(&[("in/src/a.cu", KERNEL), ("in/.gitignore", "ignored.cu\n")]);
    sandbox.commit("in");
    sandbox
}

#[track_caller]
fn needs(sandbox: &Sandbox, message: &str, flag: &str) {
    let before = sandbox.tree("in");
    sandbox.cuport(IN_PLACE).exits(2).says(message);
    assert_eq!(sandbox.tree("in"), before);
    assert!(!sandbox.exists("in/.cuport"));
    sandbox.cuport(&format!("{IN_PLACE} {flag}")).exits(0);
    assert!(sandbox.exists("in/src/a.cpp"));
}

#[test]
fn it_gives_the_same_tree_as_an_output_folder_and_then_changes_nothing() {
    let sandbox = committed();
    sandbox.write(
        "in/untracked.txt",
        "This file does not change, so it does not matter.",
    );
    sandbox.migrate().exits(0);
    for _ in 0..2 {
        sandbox.cuport(IN_PLACE).exits(0);
        assert_eq!(sandbox.tree("in"), sandbox.tree("out"));
    }
}

#[test]
fn a_folder_outside_git_is_refused() {
    needs(
        &Sandbox::new(&[("in/src/a.cu", KERNEL)]),
        "not in a git repository",
        "--allow-no-vcs",
    );
}

#[test]
fn a_modified_file_is_refused_even_if_git_overlooks_it() {
    for git in ["status -s", "update-index --assume-unchanged src/a.cu"] {
        let sandbox = committed();
        sandbox.git("in", git);
        sandbox.edit("in/src/a.cu", "Middle", "Work");
        needs(&sandbox, "src/a.cu (", "--allow-dirty");
    }
}

#[test]
fn a_staged_file_is_refused() {
    let sandbox = committed();
    sandbox.edit("in/src/a.cu", "Middle", "Work");
    sandbox.git("in", "add -A");
    needs(&sandbox, "src/a.cu (staged)", "--allow-staged");
}

#[test]
fn an_untracked_or_ignored_file_is_refused() {
    for name in ["new.cu", "ignored.cu"] {
        let sandbox = committed();
        sandbox.write(format!("in/{name}"), KERNEL);
        needs(&sandbox, &format!("{name} (untracked)"), "--allow-dirty");
    }
}

#[test]
fn a_nested_repository_answers_for_its_own_files() {
    let sandbox = committed();
    sandbox.write("in/vendor/b.cu", KERNEL);
    sandbox.commit("in/vendor");
    sandbox.cuport(IN_PLACE).exits(0);
    assert!(sandbox.exists("in/vendor/b.cpp"));
}

#[test]
fn an_edited_support_header_survives_the_next_run() {
    let sandbox = committed();
    sandbox.cuport(IN_PLACE).exits(0);
    sandbox.edit(
        "in/cuport/launch.hpp",
        "#pragma once",
        "#pragma once // Mine.",
    );
    sandbox.write("in/b.cu", KERNEL);
    sandbox.commit("in");
    sandbox.cuport(IN_PLACE).exits(0);
    assert!(sandbox.exists("in/b.cpp") && sandbox.holds("in/cuport/launch.hpp", "Mine."));
}

#[test]
fn such_a_folder_is_no_output_folder() {
    let sandbox = committed();
    sandbox.cuport(IN_PLACE).exits(0);
    sandbox.write("other/src/a.cu", KERNEL);
    sandbox
        .cuport("migrate other -o in")
        .exits(2)
        .says("not cuport's output");
}

#[test]
fn a_new_name_that_git_would_ignore_is_refused() {
    for pattern in ["*.cpp", "cuport/"] {
        let sandbox = committed();
        sandbox.write("in/.gitignore", pattern);
        sandbox
            .migrate()
            .exits(0)
            .says("git ignores these new files");
        needs(&sandbox, "files that git ignores", "--allow-dirty");
    }
}
