//! `--exclude`, `--include` and `--keep-names`.

use crate::sandbox::{HEADER, KERNEL, Sandbox, UNKNOWN};

fn project() -> Sandbox {
    Sandbox::new(&[
        ("in/app/a.cu", "#include \"../lib/lane.cuh\"\n"),
        ("in/lib/lane.cuh", HEADER),
        ("in/vendor/Makefile", "v: v.cu\n\tnvcc v.cu -o v\n"),
        ("in/vendor/ours.cu", KERNEL),
        ("in/vendor/v.cu", UNKNOWN),
    ])
}

#[test]
fn excluded_files_are_copied_byte_for_byte_and_raise_no_error() {
    for (settings, flags) in [
        ("", "--exclude vendor"),
        ("", "--exclude ./vendor/"),
        ("", "--exclude in/vendor/"),
        ("", "--exclude '**/vendor/*'"),
        ("exclude = ['/vendor/']", ""),
    ] {
        let sandbox = project();
        sandbox.write("in/cuport.toml", settings);
        let run = sandbox.cuport(&format!("migrate in -o out {flags}"));
        run.exits(0).says("as the patterns ask: vendor/Makefile");
        assert_eq!(sandbox.tree("out/vendor"), sandbox.tree("in/vendor"));
        assert!(sandbox.exists("out/app/a.cpp"));
    }
}

#[test]
fn the_command_line_makes_exceptions_to_the_settings() {
    let sandbox = project();
    sandbox.write("cuport.toml", "exclude = ['in/vendor']");
    sandbox
        .cuport("migrate in -o out --exclude '!ours.cu'")
        .exits(0);
    assert!(sandbox.exists("out/vendor/ours.cpp") && sandbox.exists("out/vendor/v.cu"));
}

#[test]
fn included_sources_bring_their_headers() {
    let sandbox = project();
    sandbox.remove("in/vendor/Makefile");
    sandbox
        .cuport("migrate in -o out --include 'app/**'")
        .exits(0);
    let names = ["app/a.cpp", "lib/lane.hpp", "vendor/ours.cu", "vendor/v.cu"];
    assert_eq!(sandbox.names("out"), names);
}

#[test]
fn an_include_across_the_line_is_an_error_from_either_side() {
    let sandbox = project();
    for (folder, code) in [("lib", "error[excluded]"), ("app", "error[old-name]")] {
        let line = format!("check in --format concise --exclude vendor --exclude {folder}");
        let found = sandbox.cuport(&line).exits(1).text();
        assert!(
            found.contains(&format!("in/app/a.cu:1:11: {code}")),
            "{found}"
        );
    }
}

#[test]
fn a_pattern_that_is_broken_or_matches_nothing_is_named() {
    let sandbox = project();
    sandbox
        .cuport("check in --exclude 'a[b'")
        .exits(2)
        .says("a[b");
    sandbox
        .cuport("check in --exclude vendr")
        .says("`vendr` matches no file");
}

#[test]
fn files_can_keep_their_names_and_take_edits_along_when_that_changes() {
    let sandbox = project();
    sandbox.write("in/cuport.toml", "keep-names = true\nexclude = ['vendor']");
    sandbox.migrate().exits(0);
    assert_eq!(sandbox.names("out"), sandbox.names("in"));
    assert!(sandbox.holds("out/app/a.cu", "lane.cuh"));
    sandbox.edit("out/lib/lane.cuh", "int lane", "long lane");
    sandbox.write("in/cuport.toml", "exclude = ['vendor']");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/lib/lane.hpp", "long lane"));
    assert!(!sandbox.holds("out/lib/lane.hpp", "threadIdx"));
}
