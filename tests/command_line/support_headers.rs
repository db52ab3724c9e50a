//! Where the support headers go, and which of them a project gets.

use crate::sandbox::{KERNEL, Node, Sandbox};

#[test]
fn the_readme_example_gets_at_most_700_lines_of_headers() {
    let example = include_str!("../../fixtures/engine/scale/main.cu");
    let sandbox = Sandbox::new(&[("in/main.cu", example)]);
    sandbox.migrate().exits(0);
    let lines = |node: &Node| match node {
        Node::File { text, .. } => text.iter().filter(|&&byte| byte == b'\n').count(),
        Node::Link(_) => 0,
    };
    let total: usize = sandbox.tree("out/cuport").values().map(lines).sum();
    assert!((1..=700).contains(&total), "{total} lines");
}

#[test]
fn adaptivecpp_s_headers_come_only_on_request() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    sandbox.migrate().exits(0);
    assert!(!sandbox.exists("out/cuport/backend/acpp"));
    sandbox.cuport("migrate in -o out --acpp").exits(0);
    for compiler in ["acpp", "dpcpp"] {
        assert!(sandbox.exists(&format!("out/cuport/backend/{compiler}/launch.hpp")));
    }
    assert!(!sandbox.exists("out/cuport/backend/acpp/warp.hpp"));
}

#[test]
fn a_header_that_was_included_by_hand_is_there_for_as_long_as_it_is_included() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    sandbox.migrate().exits(0);
    assert!(!sandbox.exists("out/cuport/event.hpp"));
    sandbox.write("out/mine.cpp", "#include <cuport/event.hpp>\n");
    sandbox.migrate().exits(0);
    assert!(sandbox.exists("out/cuport/event.hpp") && sandbox.exists("out/cuport/stream.hpp"));
    sandbox.remove("out/mine.cpp");
    sandbox.migrate().exits(0);
    assert!(!sandbox.exists("out/cuport/event.hpp"));
}

#[test]
fn a_rule_of_ones_own_gets_the_header_of_the_name_that_it_writes() {
    let rule = "include = ['cuport/memory.hpp']\n[names]\nwipe = 'cuport::memset'\n";
    let code = "void f(int* p) { wipe(p, 0, 4); }\n";
    let sandbox = Sandbox::new(&[("in/a.cu", code), ("own.toml", rule)]);
    sandbox
        .cuport("migrate in -o out --rules own.toml")
        .exits(0);
    assert!(sandbox.holds("out/a.cpp", "#include <cuport/transfer.hpp>"));
}

#[test]
fn projects_share_one_package_and_never_overwrite_it() {
    let settings = "package = '../shared'\n";
    let sandbox = Sandbox::new(&[
        ("in/a.cu", KERNEL),
        ("two/b.cu", KERNEL),
        ("two/cuport.toml", settings),
    ]);
    sandbox.migrate().exits(0);
    sandbox
        .cuport("migrate in -o out --package shared")
        .exits(0);
    sandbox.cuport("migrate two -o deeper/out").exits(0);
    assert!(sandbox.exists("shared/include/cuport/wmma.hpp"));
    assert!(
        !sandbox.exists("out/cuport/launch.hpp") && !sandbox.exists("deeper/out/cuport/launch.hpp")
    );
    assert_eq!(
        sandbox.text("deeper/out/cuport/package.txt"),
        "../../shared\n"
    );

    sandbox.migrate().exits(0);
    assert!(
        !sandbox.exists("out/cuport/launch.hpp"),
        "the folder keeps its package"
    );

    sandbox.edit(
        "shared/include/cuport/launch.hpp",
        "#pragma once",
        "#pragma once // Mine.",
    );
    sandbox.migrate().exits(2).says("launch.hpp was edited");
    assert!(sandbox.holds("shared/include/cuport/launch.hpp", "Mine."));
}

#[test]
fn a_diff_can_leave_the_headers_out() {
    let sandbox = Sandbox::new(&[("in/a.cu", KERNEL)]);
    let has_headers = |line: &str| {
        sandbox
            .cuport(line)
            .exits(0)
            .text()
            .contains("+++ b/cuport/launch.hpp")
    };
    assert!(has_headers("diff in") && !has_headers("diff in --no-headers"));
    assert!(
        sandbox
            .cuport("diff in --no-headers")
            .text()
            .contains("cuport::launch<")
    );
}
