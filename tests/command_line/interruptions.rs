//! After a kill or a full disk each file is whole, and the next run finishes the job.

use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{CUPORT, KERNEL, Run, Sandbox};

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

/// Runs cuport, and kills it or fails its call at the `change`th change to the disk.
pub fn interrupted(sandbox: &Sandbox, line: &str, change: usize, kills: bool) -> Run {
    static LIBRARY: LazyLock<String> = LazyLock::new(|| {
        let library = concat!(env!("CARGO_TARGET_TMPDIR"), "/interrupt.so");
        let arguments = [
            "-shared",
            "-fPIC",
            "tests/command_line/interrupt.c",
            "-ldl",
            "-o",
        ];
        Run::of(Command::new("cc").args(arguments).arg(library)).exits(0);
        library.to_owned()
    });
    let mut command = sandbox.command(CUPORT, "");
    command
        .args(line.split(' '))
        .arg("-j1")
        .env("LD_PRELOAD", &*LIBRARY);
    command.env("INTERRUPT_AT", change.to_string());
    Run::of(command.envs(kills.then_some(("INTERRUPT_KILLS", "1"))))
}

/// Kills a run at each of its changes in turn, and hands over what is left.
fn after_each_kill(prepare: impl Fn() -> Sandbox, line: &str, check: impl Fn(&Sandbox)) {
    let is_killed = |&change: &usize| {
        let sandbox = prepare();
        let is_killed = interrupted(&sandbox, line, change, true).code.is_none();
        check(&sandbox);
        is_killed
    };
    assert!((1..).take_while(is_killed).count() > 5);
}

/// Needs no support header, so that a run makes few changes.
const PLAIN: &str = "// First.\n\nint a = 1;\n\n// Middle.\n\nint b;\n\n// Last.\n";

#[test]
fn the_run_after_a_kill_keeps_edits_from_before_and_after_it() {
    let prepare = || {
        let sandbox = Sandbox::new(&[("in/a.cu", PLAIN), ("in/b.cu", PLAIN)]);
        sandbox.migrate().exits(0);
        for name in ["a", "b"] {
            sandbox.edit(&format!("out/{name}.cpp"), "Middle.", "Mine.");
            sandbox.edit(&format!("in/{name}.cu"), "= 1;", "= 2;");
        }
        sandbox
    };
    after_each_kill(prepare, "migrate in -o out", |sandbox| {
        let paths = ["out/a.cpp", "out/b.cpp"];
        paths
            .iter()
            .for_each(|path| sandbox.edit(path, "Last.", "Later."));
        sandbox.migrate().exits(0);
        for path in paths {
            assert!(
                ["Mine.", "Later.", "= 2;"]
                    .iter()
                    .all(|text| sandbox.holds(path, text))
            );
        }
    });
}

#[test]
fn edits_that_were_moving_survive_a_kill_and_a_new_file_in_their_way() {
    let prepare = || {
        let sandbox = Sandbox::new(&[("in/a.cu", PLAIN)]);
        sandbox.migrate().exits(0);
        sandbox.edit("out/a.cpp", "Middle.", "Mine.");
        sandbox.rename("in/a.cu", "in/b.cu");
        sandbox
    };
    after_each_kill(prepare, "migrate in -o out", |sandbox| {
        if !sandbox.exists("out/b.cpp") {
            sandbox.write("out/b.cpp", "int other;\n");
            let run = sandbox.migrate().exits(1);
            let names = sandbox.names("out");
            let holder = names
                .iter()
                .find(|name| sandbox.holds(&format!("out/{name}"), "Mine."));
            run.says(&format!("conflict: out/{}", holder.unwrap()));
            assert!(sandbox.holds("out/b.cpp", "int other;"));
        }
    });
}

#[test]
fn the_run_after_a_kill_in_place_finishes_it() {
    let line = "migrate in --in-place --allow-no-vcs";
    let prepare = || Sandbox::new(&[("in/a.cu", PLAIN), ("in/b.cuh", PLAIN)]);
    after_each_kill(prepare, line, |sandbox| {
        sandbox.cuport(line).exits(0);
        assert_eq!(sandbox.names("in"), ["a.cpp", "b.hpp"]);
        assert_eq!(sandbox.read("in/a.cpp"), PLAIN);
    });
}
