//! Commands that write one file replace only their own.

use crate::sandbox::{KERNEL, Sandbox, UNKNOWN};

const WRITERS: [&str; 2] = ["report in -o", "check in --write-baseline"];

#[test]
fn no_file_of_anothers_is_replaced_even_if_git_has_it() {
    let files = [
        ("in/a.cu", KERNEL),
        ("in/input.dat", "1 2 3"),
        ("in/empty.h", ""),
        ("index.html", "<!doctype html><title>Mine</title>"),
        ("package.json", r#"{"version": 1}"#),
        ("pages/cuport-diff.1", "Mine."),
    ];
    let sandbox = Sandbox::committed(&files);
    let before = sandbox.tree("");
    for writer in WRITERS {
        for (name, _) in files {
            sandbox
                .cuport(&format!("{writer} {name}"))
                .exits(2)
                .says(name);
        }
        sandbox.cuport(&format!("{writer} in")).exits(2);
    }
    assert_eq!(sandbox.tree(""), before);
    sandbox
        .cuport("man -o pages")
        .exits(2)
        .says("cuport-diff.1");
    sandbox.remove("pages/cuport-diff.1");
    (0..2).for_each(|_| drop(sandbox.cuport("man -o pages").exits(0)));
}

#[test]
fn an_own_file_is_replaced_unless_it_has_edits_that_git_lacks() {
    let edits = [
        ("<header>", "<header>Mine"),
        ("\"code\"", "\"why\": \"Mine\", \"code\""),
    ];
    for (writer, (old, new)) in WRITERS.into_iter().zip(edits) {
        let sandbox = Sandbox::new(&[("in/a.cu", UNKNOWN), ("result", "")]);
        let write = || sandbox.cuport(&format!("{writer} result"));
        (0..2).for_each(|_| drop(write().says("Wrote result")));
        sandbox.edit("result", old, new);
        write().exits(2).says("was edited");
        sandbox.commit("");
        write().says("Wrote result");
        assert!(!sandbox.holds("result", "Mine"));
    }
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_whole_and_a_pipe_is_written_to() {
    for writer in WRITERS {
        let sandbox = Sandbox::new(&[("in/a.cu", UNKNOWN)]);
        sandbox.cuport(&format!("{writer} result"));
        let before = sandbox.tree("");
        let full = format!("trap '' XFSZ; ulimit -f 0; \"$0\" {writer} result -D OTHER");
        sandbox.shell(&full).exits(2).says("cannot write result");
        assert_eq!(sandbox.tree(""), before);
        assert!(
            sandbox
                .cuport(&format!("{writer} /dev/stdout"))
                .text()
                .contains("unknown-name")
        );
    }
}
