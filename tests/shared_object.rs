//! How programs find the libraries that they open at run time.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

const PROGRAM: &str = r#"
#include <cuport/library/shared_object.hpp>
const cuport::vendor::library adder{"Adder", "libadder.so.2 libadder.so.1", "adder-package"};
int main(int, char** words) { printf("%d\n", adder.call(words[1], 2, 3)); }
"#;

#[test]
fn a_library_is_found_by_any_of_its_names_or_its_package_is_named() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    fs::create_dir(root.join("lib64")).unwrap();
    fs::write(root.join("main.cpp"), PROGRAM).unwrap();
    fs::write(
        root.join("adder.c"),
        "int add(int a, int b) { return a + b; }",
    )
    .unwrap();
    let headers = Path::new(env!("CARGO_MANIFEST_DIR")).join("rules/common/include");
    let compile = |compiler: &str, arguments: &str| {
        let mut command = Command::new(compiler);
        command.current_dir(root).args(arguments.split(' '));
        command.arg("-I").arg(&headers).assert().success();
    };
    compile("c++", "-std=c++17 main.cpp -pthread -ldl -o program");
    compile("cc", "-shared -fPIC adder.c -o lib64/libadder.so.1");

    let run = |function: &str, toolkit: &Path| {
        let mut program = Command::new(root.join("program"));
        let output = program
            .arg(function)
            .env("CUDA_HOME", toolkit)
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    };
    assert_eq!(run("add", root), (0, "5\n".into()));
    for (function, toolkit, cause) in [
        (
            "add",
            &*root.join("nowhere"),
            "cannot be opened: libadder.so.2",
        ),
        ("subtract", root, "lacks subtract"),
    ] {
        let (status, text) = run(function, toolkit);
        assert_eq!(status, 127);
        assert!(
            text.contains(cause) && text.contains("Install adder-package"),
            "{text}"
        );
    }
}
