//! Whatever a build or a program writes, the user's files stay as they are.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::Scene;

fn scene(program: &str) -> Scene {
    Scene::new(&[
        ("out/cuport/base.hpp", ""),
        ("out/app/main.cpp", program),
        ("out/results.txt", "measured\n"),
        ("out/tables/t.txt", "table\n"),
    ])
}

fn fill(scene: &Scene, name: &str) {
    fs::File::create(scene.path(name))
        .unwrap()
        .set_len(33 << 20)
        .unwrap();
}

/// What the program prints.
fn run_untouched(scene: &Scene, words: &str) -> String {
    let sizes = || -> Vec<(u64, PathBuf)> {
        let walk = walkdir::WalkDir::new(scene.path("out"))
            .follow_links(true)
            .sort_by_file_name();
        let files = walk.into_iter().map(Result::unwrap);
        files
            .map(|file| (file.metadata().unwrap().len(), file.into_path()))
            .collect()
    };
    let before = sizes();
    let target = scene
        .verify(&format!("out/app --target cpu --run {words}"))
        .target();
    assert_eq!(sizes(), before);
    target["run"]["stdout"].as_str().unwrap().to_owned()
}

#[test]
fn named_files_of_any_size_and_place_are_copies() {
    let scene = scene("for f; do echo new >> \"$f\" && tail -c 4 \"$f\"; done");
    scene.write("elsewhere/linked.txt", "");
    std::os::unix::fs::symlink("../../elsewhere", scene.path("out/app/data")).unwrap();
    fill(&scene, "out/app/grid.dat");
    fill(&scene, "out/tables/large.dat");
    let absolute = scene.path("out/tables/t.txt");
    let words = "-- grid.dat data/linked.txt ../results.txt ../tables/large.dat";
    let printed = run_untouched(&scene, &format!("{words} {}", absolute.display()));
    assert_eq!(printed, "new\n".repeat(5));
}

#[test]
fn files_that_nothing_names_are_fresh_copies_for_each_run() {
    let scene = scene("f=$(echo ../ta*/t.txt); echo new >> $f; cat $f");
    assert_eq!(run_untouched(&scene, ""), "table\nnew\n");
    scene.write("out/tables/t.txt", "edited\n");
    assert_eq!(run_untouched(&scene, ""), "edited\nnew\n");
    assert_eq!(scene.calls().lines().count(), 2, "one compile and one link");
}

#[test]
fn the_real_files_cannot_be_written_to_by_a_link_or_by_their_full_path() {
    let scene = scene("");
    fill(&scene, "out/tables/large.dat");
    let trial = Command::new("unshare")
        .args(["--map-root-user", "--mount", "true"])
        .output();
    let has_namespaces = trial.is_ok_and(|trial| trial.status.success());
    let root = scene.path("out").display().to_string();
    let mut program = "for f in ../ta*/t.txt; do echo new >> $f; cat $f; done\n".to_owned();
    if has_namespaces {
        program += &format!("rm '{root}/results.txt'; touch '{root}/app/new'\n");
    }
    scene.write("out/app/main.cpp", &program);
    let printed = run_untouched(&scene, "");
    assert_eq!(printed, if has_namespaces { "table\n" } else { "" });
}
