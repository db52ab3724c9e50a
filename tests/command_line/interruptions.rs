//! After a kill or a full disk each file is whole, and the next run finishes the job.

use std::process::Stdio;

use crate::sandbox::{CUPORT, KERNEL, Sandbox};

/// No file can grow past 100 kB: writes fail as they do on a full disk.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 200;";

/// The system kills the process in the middle of such a write.
const KILL_IN_A_WRITE: &str = "ulimit -c 0; ulimit -f 200;";

fn with_a_large_file() -> Sandbox {
    let large = format!("{KERNEL}{}", "// Padding.\n".repeat(30_000));
    Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("in/large.cu", &large),
        ("in/z.cu", KERNEL),
    ])
}

#[test]
fn a_full_disk_leaves_no_new_folder_behind() {
    let sandbox = with_a_large_file();
    let run = sandbox.shell(&format!("{FULL_DISK} exec \"$0\" migrate in -o new/out"));
    run.exits(2).says("cannot write").says("large.cpp");
    assert!(!sandbox.exists("new"));
}

#[test]
fn a_failed_or_killed_write_changes_no_file() {
    for (limit, code) in [(FULL_DISK, Some(2)), (KILL_IN_A_WRITE, None)] {
        let sandbox = with_a_large_file();
        let limited = |arguments| {
            let run = sandbox.shell(&format!("{limit} exec \"$0\" migrate in {arguments}"));
            assert_eq!(run.code, code, "{}", run.stderr);
        };
        limited("-o out");
        sandbox.migrate().exits(0);

        sandbox.edit("out/large.cpp", "Middle.", "Mine.");
        for name in ["in/a.cu", "in/large.cu", "in/z.cu"] {
            sandbox.edit(name, "= 1;", "= 2;");
        }
        let before = sandbox.tree("");
        limited("-o out");
        limited("--in-place --allow-no-vcs");
        assert!(sandbox.tree("") == before);

        sandbox.migrate().exits(0);
        assert!(sandbox.holds("out/large.cpp", "Mine.") && sandbox.holds("out/large.cpp", "= 2;"));
    }
}

/// A project whose migration to `out` was killed while files were being renamed into place.
fn killed_while_renaming(prepare: impl Fn(&Sandbox), arguments: &str, out: &str) -> Sandbox {
    let attempt = |_| {
        let sandbox = Sandbox::new(&[]);
        for number in 0..300 {
            sandbox.write(format!("in/{number}.cu"), format!("{KERNEL}// {number}\n"));
        }
        prepare(&sandbox);
        let mut command = sandbox.command(CUPORT, "");
        let mut child = command
            .args(arguments.split(' '))
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let journal = format!("{out}/.cuport/journal.json");
        while !sandbox.exists(&journal) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_micros(200));
        }
        while sandbox.exists(&format!("{out}/.cuport/staged/0")) {
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        let is_midway = sandbox.exists(&format!("{out}/.cuport/staged/299"));
        is_midway.then_some(sandbox)
    };
    (0..20).find_map(attempt).expect("no kill came in time")
}

#[test]
fn the_run_after_a_kill_keeps_edits_from_before_and_after_it() {
    let prepare = |sandbox: &Sandbox| {
        sandbox.migrate().exits(0);
        for number in 0..300 {
            sandbox.edit(&format!("out/{number}.cpp"), "Middle.", "Mine.");
            sandbox.edit(&format!("in/{number}.cu"), "= 1;", "= 2;");
        }
    };
    let sandbox = killed_while_renaming(prepare, "migrate in -o out", "out");
    for number in 0..300 {
        let path = format!("out/{number}.cpp");
        assert!(
            sandbox
                .read(&path)
                .ends_with(format!("// {number}\n").as_bytes())
        );
        sandbox.edit(&path, "Last line.", "Later.");
    }
    sandbox.migrate().exits(0);
    for number in 0..300 {
        let holds = |text| sandbox.holds(&format!("out/{number}.cpp"), text);
        assert!(
            ["Mine.", "Later.", "= 2;"].into_iter().all(holds),
            "{number}"
        );
    }
}

#[test]
fn the_run_after_a_kill_in_place_finishes_it() {
    let prepare = |sandbox: &Sandbox| {
        sandbox.commit("in");
        sandbox.migrate().exits(0);
    };
    let sandbox = killed_while_renaming(prepare, "migrate in --in-place", "in");
    sandbox
        .cuport("migrate in --in-place")
        .exits(0)
        .says("interrupted");
    assert!(sandbox.tree("in") == sandbox.tree("out"));
}
