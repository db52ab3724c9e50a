//! Mistakes get one message that names them and status 2, and nothing is written.

use crate::sandbox::{KERNEL, Sandbox};

#[track_caller]
fn refused(line: &str, message: &str) {
    let sandbox = Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("in/sub/b.cu", KERNEL),
        ("used/notes.txt", "mine"),
        ("rules.toml", "[names]\ncudaFoo = 3\n"),
        ("odd/cuport.toml", "targets = 'sycl'\n"),
        ("clash/a.cu", KERNEL),
        ("clash/cuport", "a file"),
    ]);
    let before = sandbox.tree("");
    let run = sandbox.cuport(line).exits(2).says(message);
    assert_eq!(run.stdout, "");
    assert_eq!(sandbox.tree(""), before);
    assert!(!sandbox.exists("out") && !sandbox.exists("in/.cuport") && !sandbox.exists(".cuport"));
}

#[test]
fn a_missing_path_is_named() {
    refused("migrate in missing.cu -o out", "missing.cu");
    refused("diff missing", "missing");
    refused("check in --root missing", "missing");
    refused("migrate in -o out --rules missing.toml", "missing.toml");
}

#[test]
fn a_wrong_option_is_named() {
    refused("migrate in", "--output");
    refused("migrate in -o out --in-place", "--in-place");
    refused("migrate in -o out --to metal", "metal");
    refused("check in --format xml", "xml");
    refused("check in -j 0", "--jobs");
    refused("check in -D 1x=2", "1x=2");
    refused("check in --root used", "in is outside the root");
}

#[test]
fn a_wrong_rule_or_settings_file_is_named() {
    refused("migrate in -o out --rules rules.toml", "rules.toml");
    refused("migrate odd -o out", "cuport.toml");
}

#[test]
fn an_output_folder_with_other_files_is_refused() {
    refused("migrate in -o used", "not cuport's output");
    refused("migrate in -o rules.toml", "not a folder");
    refused("migrate in -o rules.toml/out", "rules.toml");
}

#[test]
fn an_output_folder_that_is_or_holds_the_input_is_refused() {
    refused("migrate in -o in", "is the input");
    refused("migrate in -o out/../in/.", "is the input");
    refused("migrate in -o .", "contains the input");
    refused("migrate in/sub --root in -o in/sub", "contains the input");
}

#[test]
fn a_file_in_the_place_of_the_support_folder_is_named() {
    refused("migrate clash -o out", "not a plain folder");
}

#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file_is_named() {
    // Nobody can read this from its start, not even root, whom permissions do not stop.
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    std::os::unix::fs::symlink("/proc/self/mem", sandbox.path("in/b.cu")).unwrap();
    sandbox.migrate().exits(2).says("cannot read").says("b.cu");
    assert!(!sandbox.exists("out"));
}

#[test]
fn a_file_that_parses_badly_stops_no_other() {
    let broken = "}} )) __global__ void k( { cudaNoSuchCall(; \"open\n#if\n/* never closed";
    let sandbox = Sandbox::new(&[("in/a.cu", broken), ("in/b.cu", KERNEL)]);
    sandbox.migrate_and_patch().exits(1).says("in/a.cu:1");
    assert!(sandbox.holds("out/b.cpp", "launch<fill>"));
}
