//! Migrating again into a folder that people have worked in.

use std::fs;

use crate::sandbox::{HEADER, KERNEL, Sandbox};

fn migrated() -> Sandbox {
    let notes = "one\ntwo\nthree\nfour\n";
    let sandbox = Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("in/lib/b.cuh", HEADER),
        ("in/notes.txt", notes),
        ("in/table.bin", "\0\x01"),
    ]);
    sandbox.migrate().exits(0);
    sandbox
}

#[test]
fn an_unchanged_project_touches_no_file() {
    let sandbox = migrated();
    let modified = || {
        fs::metadata(sandbox.path("out/a.cpp"))
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = modified();
    sandbox.migrate().exits(0).says("already up to date");
    assert_eq!(modified(), before);
}

#[test]
fn edits_on_both_sides_are_merged_run_after_run() {
    let sandbox = migrated();
    sandbox.edit("out/a.cpp", "Last line", "By hand");
    sandbox.edit("out/notes.txt", "one", "ONE");
    sandbox
        .migrate()
        .exits(0)
        .says("Kept your edits: a.cpp, notes.txt");
    sandbox.edit("in/notes.txt", "four", "FOUR");
    for (old, new) in [("= 1;", "= 2;"), ("= 2;", "= 3;")] {
        sandbox.edit("in/a.cu", old, new);
        sandbox.migrate().exits(0).says("Merged your edits: a.cpp");
        assert!(sandbox.holds("out/a.cpp", new) && sandbox.holds("out/a.cpp", "By hand"));
    }
    assert_eq!(sandbox.read("out/notes.txt"), "ONE\ntwo\nthree\nFOUR\n");
}

#[test]
fn a_conflict_is_marked_and_fails_until_it_is_resolved() {
    let sandbox = migrated();
    sandbox.edit("out/a.cpp", "Middle.", "Mine.");
    sandbox.edit("in/a.cu", "Middle.", "Theirs.");
    sandbox.migrate().exits(1).says("conflict: out/a.cpp");
    let marked = "<<<<<<< yours\n// Mine.\n=======\n// Theirs.\n>>>>>>> cuport\n";
    assert!(sandbox.holds("out/a.cpp", marked));

    let before = sandbox.read("out/a.cpp");
    sandbox.edit("in/a.cu", "= 1;", "= 2;");
    sandbox
        .migrate()
        .exits(1)
        .says("still has conflict markers");
    assert_eq!(sandbox.read("out/a.cpp"), before);

    sandbox.edit("out/a.cpp", marked, "// Both.\n");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cpp", "// Both.") && sandbox.holds("out/a.cpp", "= 2;"));
}

#[test]
fn an_added_file_stays_even_when_the_project_gains_one_of_its_name() {
    let sandbox = migrated();
    sandbox.write("out/c.cpp", "// Mine.\n");
    sandbox.migrate().exits(0);
    assert_eq!(sandbox.read("out/c.cpp"), "// Mine.\n");
    sandbox.write("in/c.cu", KERNEL);
    sandbox.migrate().exits(1).says("conflict: out/c.cpp");
    assert!(sandbox.holds("out/c.cpp", "// Mine.\n=======") && sandbox.holds("out/c.cpp", "fill"));
}

#[test]
fn a_deleted_file_stays_deleted() {
    let sandbox = migrated();
    sandbox.remove("out/a.cpp");
    sandbox.migrate().exits(0).says("Left deleted: a.cpp");
    sandbox.edit("in/a.cu", "= 1;", "= 2;");
    let run = sandbox.migrate().exits(1).says("you deleted it");
    assert!(!sandbox.exists("out/a.cpp"));
    let (_, rest) = run.stderr.split_once("the new version is ").unwrap();
    assert!(sandbox.holds(rest.lines().next().unwrap(), "= 2;"));
}

#[test]
fn a_file_that_left_the_project_is_removed_unless_it_was_edited() {
    let sandbox = migrated();
    sandbox.edit("out/a.cpp", "Middle.", "Mine.");
    sandbox.remove("in/a.cu");
    fs::remove_dir_all(sandbox.path("in/lib")).unwrap();
    sandbox
        .migrate()
        .exits(1)
        .says("no longer part of the output");
    assert!(sandbox.holds("out/a.cpp", "Mine.") && !sandbox.exists("out/lib"));
    sandbox.migrate().exits(1).says("--keep-yours out/a.cpp");
    sandbox
        .cuport("migrate in -o out --keep-yours out/a.cpp")
        .exits(0);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cpp", "Mine."));
}

#[test]
fn a_conflict_without_markers_is_reported_until_it_is_settled() {
    let sandbox = migrated();
    sandbox.remove("out/a.cpp");
    sandbox.edit("in/a.cu", "= 1;", "= 2;");
    sandbox.write("in/table.bin", "\0theirs");
    sandbox.write("out/table.bin", "\0mine");
    for _ in 0..2 {
        sandbox
            .migrate()
            .exits(1)
            .says("conflict: out/a.cpp")
            .says("conflict: out/table.bin");
    }
    let partial = sandbox.cuport("migrate in/lib --root in -o out");
    partial.exits(1).says("conflict: out/a.cpp");
    sandbox.cuport("migrate in -o out --keep-yours in").exits(2);
    sandbox
        .cuport("migrate in -o out --keep-yours out")
        .exits(0);
    sandbox.migrate().exits(0).says("Left deleted: a.cpp");
    assert_eq!(sandbox.read("out/table.bin"), "\0mine");
}

#[test]
fn any_marker_that_is_left_keeps_the_conflict() {
    for gone in [
        &["<<<<<<< yours\n"][..],
        &["<<<<<<< yours\n", ">>>>>>> cuport\n"],
    ] {
        let sandbox = migrated();
        sandbox.edit("out/a.cpp", "Middle.", "Mine.");
        sandbox.edit("in/a.cu", "Middle.", "Theirs.");
        sandbox.migrate().exits(1);
        gone.iter()
            .for_each(|marker| sandbox.edit("out/a.cpp", marker, ""));
        sandbox
            .migrate()
            .exits(1)
            .says("still has conflict markers");
        sandbox.rename("in/a.cu", "in/c.cu");
        for _ in 0..2 {
            sandbox.migrate().exits(1).says("conflict: out/c.cpp");
        }
        sandbox.rename("out/c.cpp", "out/hidden.cpp");
        sandbox.migrate().exits(1);
    }
}

#[test]
fn a_binary_file_that_both_sides_changed_stays_the_users() {
    let sandbox = migrated();
    sandbox.write("in/table.bin", "\0\x02");
    sandbox.migrate().exits(0);
    assert_eq!(sandbox.read("out/table.bin"), "\0\x02");
    sandbox.write("in/table.bin", "\0\x03");
    sandbox.write("out/table.bin", "\0mine");
    sandbox
        .migrate()
        .exits(1)
        .says("the new version is in/table.bin");
    assert_eq!(sandbox.read("out/table.bin"), "\0mine");
}

#[test]
fn edits_follow_a_file_whose_new_name_is_taken_and_freed() {
    let sandbox = migrated();
    sandbox.edit("out/a.cpp", "Middle.", "Mine.");
    sandbox.write("in/a.cpp", "int host;\n");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cu.cpp", "Mine."));
    assert_eq!(sandbox.read("out/a.cpp"), "int host;\n");
    sandbox.remove("in/a.cpp");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cpp", "Mine.") && !sandbox.exists("out/a.cu.cpp"));
}

#[test]
fn an_edited_file_is_not_lost_when_another_takes_its_name() {
    let sandbox = migrated();
    sandbox.write("in/a.cpp", "int host;\n");
    sandbox.migrate().exits(0);
    sandbox.write("out/a.cpp", "int mine;\n");
    sandbox.edit("out/a.cu.cpp", "Middle.", "Mine too.");
    sandbox.remove("in/a.cpp");
    sandbox.migrate().exits(1);
    assert!(sandbox.holds("out/a.cpp", "int mine;") && sandbox.holds("out/a.cu.cpp", "Mine too."));
}

#[test]
fn a_folder_in_the_place_of_a_file_is_left_alone() {
    let sandbox = migrated();
    sandbox.remove("out/notes.txt");
    sandbox.write("out/notes.txt/mine", "mine");
    sandbox.migrate().exits(1).says("in the way");
    assert_eq!(sandbox.read("out/notes.txt/mine"), "mine");
}

#[test]
fn a_run_on_other_paths_of_the_root_removes_nothing() {
    let sandbox = migrated();
    let before = sandbox.tree("out");
    sandbox.cuport("migrate in/lib --root in -o out").exits(0);
    assert_eq!(sandbox.tree("out"), before);
}

#[test]
fn an_output_folder_inside_the_input_is_not_read_back() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    for out in ["in/sycl", "in/sycl", "out"] {
        sandbox.cuport(&format!("migrate in -o {out}")).exits(0);
        assert_eq!(sandbox.names(out), ["a.cpp"]);
    }
}

#[test]
fn two_runs_cannot_write_one_folder_at_once() {
    let sandbox = migrated();
    let lock = fs::File::open(sandbox.path("out/.cuport/lock")).unwrap();
    lock.lock().unwrap();
    sandbox.migrate().exits(2).says("another cuport");
}
