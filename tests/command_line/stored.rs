//! What cuport keeps between runs. `released/` is as release 0.1.0 wrote it.

use std::fs;
use std::path::PathBuf;

use cuport::source::{Kind, is_build_file};
use walkdir::WalkDir;

use crate::sandbox::{HEADER, KERNEL, Sandbox};

fn migrated() -> Sandbox {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL), ("in/lane.cuh", HEADER)]);
    sandbox.migrate().exits(0);
    sandbox
}

fn files(folder: PathBuf) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).collect()
}

fn released() -> Sandbox {
    let (sandbox, sample) = (Sandbox::new(&[]), "tests/command_line/released");
    for path in files(sample.into()) {
        sandbox.write(path.strip_prefix(sample).unwrap(), fs::read(&path).unwrap());
    }
    sandbox
}

#[test]
fn the_released_state_settings_rules_and_baseline_open() {
    let sandbox = released();
    sandbox
        .cuport("check in --baseline baseline.json")
        .exits(0)
        .says("1 known");
    sandbox
        .cuport("check in --write-baseline baseline.json")
        .exits(0);
    sandbox.edit("out/a.cpp", "Middle.", "Mine.");
    sandbox.edit("out/notes.txt", "one", "ONE");
    sandbox.edit("in/notes.txt", "four", "FOUR");
    for (old, new) in [("Last line", "Second"), ("Second", "Third")] {
        sandbox.edit("in/a.cu", old, new);
        assert!(!sandbox.migrate().exits(1).stderr.contains("conflict"));
        assert!(
            ["Mine.", "modern()", new]
                .iter()
                .all(|text| sandbox.holds("out/a.cpp", text))
        );
    }
    assert_eq!(sandbox.read("out/notes.txt"), "ONE\ntwo\nthree\nFOUR\n");
    assert_eq!(sandbox.read("out/.cuport/state.json"), "{\"version\":2}\n");
}

#[test]
fn a_run_that_the_release_left_unfinished_is_finished() {
    let sandbox = released();
    sandbox.edit("in/a.cu", "First line", "Upstream");
    let run = sandbox.cuport("migrate in -o interrupted").exits(1);
    assert!(
        !run.stderr.contains("conflict") && !sandbox.exists("interrupted/.cuport/journal.json")
    );
    assert!(
        ["Mine.", "Upstream"]
            .iter()
            .all(|text| sandbox.holds("interrupted/a.cpp", text))
    );
}

#[cfg(unix)]
#[test]
fn no_replace_over_the_whole_tree_reaches_the_state() {
    let sandbox = migrated();
    let script = r"s/Middle/Mine/; s/a\.cpp/b.cpp/; s/version/v/; s/$/\r/; s/x/X/; s/X/x/";
    sandbox
        .shell(&format!("find out -type f -exec sed -i '{script}' {{}} +"))
        .exits(0);
    sandbox.edit("in/a.cu", "= 1;", "= 2;");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/a.cpp", "Mine.\r") && sandbox.holds("out/a.cpp", "= 2;\r"));
}

#[test]
fn a_last_output_that_is_lost_or_changed_gives_a_conflict_and_reverts_nothing() {
    for is_lost in [true, false] {
        let sandbox = migrated();
        sandbox.edit("out/a.cpp", "Middle.", "Mine.");
        for base in files(sandbox.path("out/.cuport/base")) {
            match is_lost {
                true => fs::remove_file(base).unwrap(),
                false => fs::write(base, sandbox.read("out/a.cpp")).unwrap(),
            }
        }
        sandbox.edit("in/a.cu", "= 1;", "= 2;");
        sandbox.migrate().exits(1);
        assert!(sandbox.holds("out/a.cpp", "Mine.") && sandbox.holds("out/a.cpp", "= 2;"));
    }
}

#[test]
fn the_state_is_small_and_no_file_of_it_looks_like_a_source() {
    let sandbox = migrated();
    let size = |files: &[PathBuf]| {
        files
            .iter()
            .map(|file| file.metadata().unwrap().len())
            .sum::<u64>()
    };
    let (all, state) = (
        files(sandbox.path("out")),
        files(sandbox.path("out/.cuport")),
    );
    assert!(state.len() > 5 && size(&state) * 4 < (size(&all) - size(&state)) * 3);
    assert!(
        state
            .iter()
            .all(|path| Kind::of_source(path).is_none() && !is_build_file(path))
    );
}

#[test]
fn newer_or_damaged_state_is_refused() {
    let refused = |sandbox: Sandbox, message| {
        let before = sandbox.tree("");
        sandbox.migrate().exits(2).says(message);
        assert_eq!(sandbox.tree(""), before);
    };
    let sandbox = migrated();
    sandbox.write("out/.cuport/state.json", r#"{"version":99}"#);
    refused(sandbox, "update cuport");
    let sandbox = migrated();
    sandbox.write(
        "out/.cuport/state",
        &sandbox.read("out/.cuport/state")[..99],
    );
    refused(sandbox, "damaged");
    let sandbox = released();
    sandbox.edit(
        "out/.cuport/state.json",
        r#""path":"a.cpp""#,
        r#""path":"../in/a.cu""#,
    );
    refused(sandbox, "outside the folder");
}

#[test]
fn a_project_may_move_or_be_copied_but_another_is_refused() {
    let sandbox = migrated();
    sandbox.rename("in", "moved");
    sandbox.cuport("migrate moved -o out").exits(0);
    sandbox.write("copy/a.cu", KERNEL.replace("Middle", "Newer"));
    sandbox.write("copy/lane.cuh", HEADER);
    sandbox.cuport("migrate copy -o out").exits(0);

    let before = sandbox.tree("out");
    sandbox.write("other/a.cu", "__global__ void sort(float* keys) {}\n");
    sandbox.write("other/lane.cuh", HEADER);
    sandbox
        .cuport("migrate other -o out")
        .exits(2)
        .says("holds the migration of");
    sandbox
        .cuport("migrate copy -o out --to hip")
        .exits(2)
        .says("--to sycl");
    assert_eq!(sandbox.tree("out"), before);
    sandbox
        .cuport("migrate other -o out --same-project")
        .exits(0);
}

#[test]
fn data_is_kept_for_merging_only_once_it_is_edited() {
    let table: String = (0..20_000)
        .map(|number| format!("row {number}.\n"))
        .collect();
    let sandbox = Sandbox::new(&[("in/table.txt", &table)]);
    sandbox.migrate().exits(0);
    assert!(files(sandbox.path("out/.cuport/base")).is_empty());
    sandbox.edit("out/table.txt", "row 1.", "mine");
    sandbox.migrate().exits(0);
    sandbox.edit("in/table.txt", "row 99.", "theirs");
    sandbox.migrate().exits(0).says("Merged your edits");
}

#[test]
fn hand_written_code_of_the_release_gets_the_headers_that_its_names_moved_to() {
    let sandbox = released();
    let code = "#include <cuport/memory.hpp>\r\nvoid f(int* p) { cuport::memset(p, 0, 4); }\r\n";
    sandbox.write("out/mine.cpp", code);
    sandbox
        .migrate()
        .says("Added `#include <cuport/transfer.hpp>`");
    let expected = format!("#include <cuport/transfer.hpp>\r\n{code}");
    assert_eq!(sandbox.text("out/mine.cpp"), expected);
    assert!(sandbox.exists("out/cuport/transfer.hpp"));

    sandbox.write("out/mine.cpp", code);
    sandbox.migrate();
    assert_eq!(
        sandbox.text("out/mine.cpp"),
        code,
        "only the upgrade edits it"
    );
}

#[test]
fn the_upgrade_warns_of_own_launches_that_may_need_warps() {
    let sandbox = released();
    sandbox.write("in/w.cu", "__global__ void w() { __syncwarp(); }\n");
    sandbox.write("out/mine.cpp", "void f() { cuport::launch<w>({1, 32}); }\n");
    sandbox
        .migrate()
        .says("mine.cpp has a launch that you wrote");
}
