//! Symbolic links, run bits and special files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::sandbox::{HEADER, KERNEL, Node, Sandbox};

fn link(sandbox: &Sandbox, path: &str, target: &str) {
    symlink(target, sandbox.path(path)).unwrap();
}

fn target(sandbox: &Sandbox, path: &str) -> String {
    fs::read_link(sandbox.path(path))
        .unwrap()
        .display()
        .to_string()
}

#[test]
fn a_link_follows_the_renaming_of_its_target() {
    let main = format!("#include \"alias/lane.cuh\"\n{KERNEL}");
    let sandbox = Sandbox::new(&[
        ("in/a.cu", &main),
        ("in/lib/lane.cuh", HEADER),
        ("in/d.txt", ""),
    ]);
    link(&sandbox, "in/alias", "lib");
    link(&sandbox, "in/same.cuh", "lib/lane.cuh");
    link(&sandbox, "in/lib/data", "../d.txt");
    sandbox.migrate_and_patch().exits(0);
    assert_eq!(target(&sandbox, "out/same.hpp"), "lib/lane.hpp");
    assert_eq!(target(&sandbox, "out/lib/data"), "../d.txt");
    assert!(sandbox.holds("out/a.cpp", "alias/lane.hpp") && sandbox.exists("out/alias/lane.hpp"));
}

#[test]
fn link_loops_and_dead_links_are_copied() {
    let sandbox = Sandbox::new(&[("in/sub/a.cu", KERNEL)]);
    for (path, to) in [
        ("in/sub/up", ".."),
        ("in/self.cu", "self.cu"),
        ("in/dead", "nothing"),
    ] {
        link(&sandbox, path, to);
    }
    sandbox.migrate_and_patch().exits(0).says("broken-link");
    assert_eq!(
        sandbox.names("out"),
        ["dead", "self.cu", "sub/a.cpp", "sub/up"]
    );
    sandbox.migrate().exits(0);
}

#[test]
fn a_linked_source_from_outside_becomes_a_file_and_its_target_is_untouched() {
    for in_place in [false, true] {
        let sandbox = Sandbox::new(&[("far/lane.h", HEADER), ("in/a.cu", "#include \"lane.h\"\n")]);
        link(&sandbox, "in/lane.h", "../far/lane.h");
        let before = sandbox.tree("far");
        match in_place {
            true => sandbox
                .cuport("migrate in --in-place --allow-no-vcs")
                .exits(0),
            false => sandbox.migrate_and_patch().exits(0),
        };
        assert!(!sandbox.path("in/lane.h").is_symlink() && sandbox.holds("in/lane.h", "item"));
        assert_eq!(sandbox.tree("far"), before);
    }
}

#[test]
fn a_link_to_outside_data_still_reaches_it() {
    let sandbox = Sandbox::new(&[("data/n.txt", "7"), ("in/a.cu", KERNEL)]);
    link(&sandbox, "in/data", "../data");
    sandbox.cuport("migrate in -o deep/er/out").exits(0);
    assert_eq!(sandbox.read("deep/er/out/data/n.txt"), "7");
}

#[test]
fn nothing_is_written_through_a_link_in_the_project() {
    for name in ["in/cuport", "in/.cuport"] {
        let sandbox = Sandbox::new(&[("far/mine", ""), ("in/a.cu", KERNEL)]);
        link(&sandbox, name, "../far");
        sandbox.migrate();
        sandbox
            .cuport("migrate in --in-place --allow-no-vcs")
            .exits(2);
        assert_eq!(fs::read_dir(sandbox.path("far")).unwrap().count(), 1);
    }
}

#[test]
fn nothing_is_written_through_a_link_in_the_output() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL), ("in/sub/b.cu", KERNEL)]);
    sandbox.migrate().exits(0);
    fs::rename(sandbox.path("out/sub"), sandbox.path("far")).unwrap();
    fs::rename(sandbox.path("out/a.cpp"), sandbox.path("far/a.cpp")).unwrap();
    link(&sandbox, "out/sub", "../far");
    link(&sandbox, "out/a.cpp", "../far/a.cpp");
    let before = sandbox.tree("far");
    sandbox.edit("in/a.cu", "= 1;", "= 2;");
    sandbox.edit("in/sub/b.cu", "= 1;", "= 2;");
    sandbox
        .migrate()
        .exits(1)
        .says("out/a.cpp")
        .says("out/sub/b.cpp");
    assert_eq!(sandbox.tree("far"), before);
}

#[test]
fn an_output_folder_that_links_to_the_input_is_refused() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    link(&sandbox, "out", "in");
    sandbox.migrate().exits(2).says("is the input");
}

#[test]
fn run_bits_are_kept_and_read_only_files_become_editable() {
    let sandbox = Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("in/b.cu", KERNEL),
        ("in/go", "#!/bin/sh\n"),
    ]);
    let set = |path, mode| fs::set_permissions(sandbox.path(path), PermissionsExt::from_mode(mode));
    set("in/a.cu", 0o755).unwrap();
    set("in/b.cu", 0o444).unwrap();
    sandbox.migrate().exits(0);
    set("in/go", 0o755).unwrap();
    sandbox.migrate_and_patch().exits(0);
    let out = sandbox.tree("out");
    let runs = |name: &str| {
        matches!(
            out[std::path::Path::new(name)],
            Node::File { runs: true, .. }
        )
    };
    assert_eq!(["a.cpp", "b.cpp", "go"].map(runs), [true, false, true]);
    assert!(
        !fs::metadata(sandbox.path("out/b.cpp"))
            .unwrap()
            .permissions()
            .readonly()
    );
}

#[test]
fn a_pipe_with_a_sources_name_is_not_opened() {
    let sandbox = Sandbox::new(&[("in/a.cu", "#include \"pipe.h\"\n")]);
    sandbox.shell("mkfifo in/pipe.h").exits(0);
    sandbox.migrate().exits(0);
    sandbox
        .cuport("check in/pipe.h")
        .exits(2)
        .says("neither a file nor a folder");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new(&[]);
    for name in [
        &b"in/caf\xe9.cu"[..],
        b"in/caf\xe8.cu",
        b"in/\"quo\\te\"\t\n.cu",
    ] {
        sandbox.write(std::ffi::OsStr::from_bytes(name), KERNEL);
    }
    sandbox.migrate().exits(0);
    sandbox
        .migrate_and_patch()
        .exits(0)
        .says("already up to date");
    assert_eq!(
        sandbox
            .names("out")
            .iter()
            .filter(|name| name.ends_with(".cpp"))
            .count(),
        3
    );
}
