//! What cuport does not migrate, it names.

use crate::sandbox::{KERNEL, Sandbox};

fn concise(files: &[(&str, &str)]) -> Vec<String> {
    let sandbox = Sandbox::new(files);
    sandbox.write("k.cu", KERNEL);
    let found = sandbox.cuport("check . --format concise").text();
    let heads = found.lines().map(|line| line.split_inclusive(']').next());
    heads.map(|head| head.unwrap().to_owned()).collect()
}

#[test]
fn every_command_says_that_a_tree_has_no_cuda() {
    let sandbox = Sandbox::new(&[("in/main.cpp", "int main() {}\n")]);
    let commands = [
        "check",
        "check --format json",
        "diff",
        "report -o r.html",
        "migrate -o out",
    ];
    for command in commands {
        let run = sandbox.cuport(&format!("{command} in"));
        run.exits(0).says("warning: no CUDA found in in");
    }
    sandbox.write("in/k.cu", KERNEL);
    assert!(!sandbox.migrate().exits(0).stderr.contains("no CUDA"));
}

#[test]
fn cuda_in_other_languages_is_reported() {
    let found = concise(&[
        ("a.CUF", "module m\nend module\n"),
        (
            "b.F90",
            "  USE cudafor\n  ! call k<<<1,1>>>\n  !$cuf kernel do\n",
        ),
        (
            "c.f",
            "      attributes(global) subroutine k\nC     use cudafor\n",
        ),
        ("plain.f90", "! use cudafor\nuse iso_c_binding\n"),
        ("run.py", "import os\nimport cupy\n"),
        ("README.md", KERNEL),
    ]);
    let expected = [
        "a.CUF:1:1: error[other-language]",
        "b.F90:1:3: error[other-language]",
        "b.F90:3:3: error[other-language]",
        "c.f:1:7: error[other-language]",
        "run.py:2:1: warning[other-language]",
    ];
    assert_eq!(found, expected);
}

#[test]
fn an_old_name_in_a_copied_file_is_an_error_where_the_build_reads_it() {
    let mut found = concise(&[
        ("Makefile", "list:\n\tcat sources.txt\n-include *.d\n"),
        ("sources.txt", "# k.cu\nother.cu\nK.CU\n"),
        ("list.in", "\u{feff}k.cu\r\n"),
        ("k.d", "k.o: k.cu\n"),
        ("ci.yml", "run: lint ./k.cu k.cu\n"),
        ("README", "See k.cu.\n"),
        ("unrelated.txt", "kk.cu k.cuh k.cu.o\n"),
    ]);
    found.retain(|line| !line.starts_with("Makefile"));
    let expected = [
        "ci.yml:1:11: warning[old-name]",
        "k.d:1:6: error[old-name]",
        "list.in:1:1: warning[old-name]",
        "sources.txt:3:1: error[old-name]",
    ];
    assert_eq!(found, expected);
}

#[test]
fn nonsense_in_the_settings_is_refused_at_its_line() {
    let sandbox = Sandbox::new(&[("k.cu", KERNEL)]);
    for setting in [
        "defines = ['1 2 =']",
        "defines = ['OK', '']",
        "defines = ['-DFAST']",
        "defines = ['A B']",
        "defines = ['CUPORT_CAPABILITY=sm_70']",
        "include-dirs = ['k.cu']",
        "root = 'k.cu'",
        "rules = ['missing.toml']",
        "compiler = ''",
        "exclude = ['']",
        "include = ['a[']",
        "jobs = 0",
        "version = 0",
    ] {
        sandbox.write("cuport.toml", format!("\n{setting}"));
        sandbox
            .cuport("check .")
            .exits(2)
            .says("cuport.toml:2:")
            .says(setting);
    }
    let fine = "version = 1\ndefines = ['F(x)=x + 1', '_A=']\ninclude-dirs = ['gone']";
    sandbox.write("cuport.toml", fine);
    sandbox
        .cuport("check . -j 100000")
        .exits(0)
        .says("gone does not exist");
    sandbox
        .cuport("check . -I k.cu")
        .exits(2)
        .says("not a folder");
}

#[test]
fn a_newer_format_of_settings_or_rules_is_named_as_the_cause() {
    for (name, flags) in [("cuport.toml", ""), ("rules.toml", "--rules rules.toml")] {
        let sandbox = Sandbox::new(&[("k.cu", KERNEL), (name, "unheard-of = 1\nversion = 2")]);
        sandbox
            .cuport(&format!("check . {flags}"))
            .exits(2)
            .says("update cuport");
    }
}

#[test]
fn what_git_tracks_comes_along_though_it_is_ignored() {
    let sandbox = Sandbox::new(&[
        ("in/.gitignore", "lib/\ndata/\n"),
        ("in/lib/deep/k.cu", KERNEL),
        ("in/data/input.txt", "1"),
        ("in/data/deleted.txt", "2"),
    ]);
    sandbox.git("", "init -q");
    sandbox.git("", "add -Af");
    sandbox.remove("in/data/deleted.txt");
    sandbox.write("in/lib/untracked.cu", KERNEL);
    sandbox.migrate().exits(0);
    assert_eq!(
        sandbox.names("out"),
        [".gitignore", "data/input.txt", "lib/deep/k.cpp"]
    );
}

#[test]
fn ignored_folders_that_the_build_writes_to_are_there_and_empty() {
    let makefile = "build/obj/k.o: k.cu\n\tnvcc -c k.cu -o $@\ndeps:\n\tmkdir deps\n";
    let sandbox = Sandbox::new(&[
        ("in/.gitignore", "build/\ndeps/\nresults/\nscratch/\n"),
        ("in/Makefile", makefile),
        ("in/k.cu", KERNEL),
        ("in/build/obj/k.o", ""),
        ("in/deps/fetched", ""),
        ("in/name.h", "auto name = \"results/last.txt\";\n"),
        ("in/results/last.txt", ""),
        ("in/scratch/old", ""),
    ]);
    sandbox.migrate().exits(0);
    assert!(sandbox.exists("out/build/obj") && !sandbox.exists("out/build/obj/k.o"));
    assert!(sandbox.exists("out/results") && !sandbox.exists("out/results/last.txt"));
    assert!(!sandbox.exists("out/deps") && !sandbox.exists("out/scratch"));
}

#[test]
fn an_include_that_does_not_follow_its_file_is_an_error() {
    let text = "#include \"A.CUH\"\n#include \"B.CUH\"\n\
        #if __has_include(\"a.cuh\") || __has_include(<other/a.cuh>)\n#endif\n";
    let found = concise(&[("a.cuh", ""), ("B.CUH", ""), ("main.cu", text)]);
    assert_eq!(
        found,
        [
            "main.cu:1:11: error[old-name]",
            "main.cu:3:20: error[old-name]"
        ]
    );
}
