//! Hand edits follow a file that is renamed upstream.

use crate::sandbox::{KERNEL, Sandbox};

const OTHER: &str = "__global__ void sort(float* keys) {\n  keys[0] = keys[1];\n}\n";

fn edited() -> Sandbox {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL), ("in/other.cu", OTHER)]);
    sandbox.migrate().exits(0);
    sandbox.edit("out/a.cpp", "Middle.", "Mine.");
    sandbox
}

#[test]
fn through_a_move_with_changes() {
    let sandbox = edited();
    sandbox.rename("in/a.cu", "in/gpu/scale.cu");
    sandbox.edit("in/gpu/scale.cu", "= 1;", "= 2;");
    sandbox
        .migrate()
        .exits(0)
        .says("Moved your edits: a.cpp to gpu/scale.cpp");
    assert_eq!(sandbox.names("out"), ["gpu/scale.cpp", "other.cpp"]);
    assert!(
        sandbox.holds("out/gpu/scale.cpp", "Mine.") && sandbox.holds("out/gpu/scale.cpp", "= 2;")
    );
}

#[test]
fn when_two_files_swap_names() {
    let sandbox = edited();
    sandbox.edit("out/other.cpp", "keys[1]", "keys[9]");
    sandbox.write("in/a.cu", OTHER);
    sandbox.write("in/other.cu", KERNEL);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/other.cpp", "Mine.") && sandbox.holds("out/a.cpp", "keys[9]"));
}

#[test]
fn when_the_user_has_made_the_same_move() {
    let sandbox = edited();
    sandbox.rename("in/a.cu", "in/b.cu");
    sandbox.rename("out/a.cpp", "out/b.cpp");
    sandbox.edit("in/b.cu", "= 1;", "= 2;");
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/b.cpp", "Mine.") && sandbox.holds("out/b.cpp", "= 2;"));
}

#[test]
fn when_the_new_name_comes_a_run_later() {
    let sandbox = edited();
    sandbox.remove("in/a.cu");
    sandbox.migrate().exits(1);
    sandbox.write("in/b.cu", KERNEL);
    sandbox.migrate().exits(0);
    assert!(sandbox.holds("out/b.cpp", "Mine.") && !sandbox.exists("out/a.cpp"));
}

#[test]
fn each_of_many_equal_files_to_its_own_folder() {
    let sandbox = Sandbox::new(&[]);
    (0..40).for_each(|n| sandbox.write(format!("in/old/{n}/main.cu"), KERNEL));
    sandbox.migrate().exits(0);
    (0..40).for_each(|n| {
        sandbox.edit(
            &format!("out/old/{n}/main.cpp"),
            "Middle",
            &format!("No. {n}"),
        )
    });
    sandbox.rename("in/old", "in/new");
    sandbox.migrate().exits(0);
    assert!((0..40).all(|n| sandbox.holds(&format!("out/new/{n}/main.cpp"), format!("No. {n}."))));
}

#[test]
fn but_not_onto_the_users_own_file_or_into_an_unlike_one() {
    let sandbox = edited();
    sandbox.rename("in/a.cu", "in/b.cu");
    sandbox.write("out/b.cpp", "int mine;\n");
    sandbox.migrate().exits(1).says("may belong in out/b.cpp");
    assert!(sandbox.holds("out/a.cpp", "Mine.") && sandbox.holds("out/b.cpp", "int mine;"));

    let sandbox = edited();
    sandbox.remove("in/a.cu");
    sandbox.write("in/b.cu", OTHER.replace("sort", "shift"));
    sandbox.migrate().exits(1).says("may belong in out/b.cpp");
    assert!(!sandbox.holds("out/b.cpp", "Mine."));
}
