//! Users' rule files and settings, and `explain`.

use crate::samples::source;
use crate::sandbox::{Run, Sandbox};

#[test]
fn a_mistake_is_shown_at_its_line() {
    let form = |body: &str| format!("[[names.f.forms]]\nargs = 2\n{body}\n");
    let cases = [
        (
            "[names]\nf = { too = 'g' }".to_owned(),
            ":2:7: unknown key `too`; did you mean `to`?",
        ),
        (
            "\u{feff}\r\n[name]\r\n".to_owned(),
            ":2:2: unknown key `name`; did you mean `names`?",
        ),
        (
            "[names]\nf.code = 'difers'".to_owned(),
            ":2:10: unknown value `difers`; did you mean `differs`?",
        ),
        ("[headers]\n\n'a.h' = 3".to_owned(), ":3:9: invalid type"),
        ("[names]\nf = 'g".to_owned(), ":2:7: "),
        (form("to = 'g($1, ${3})'"), ":3:6: `${3}` names no argument"),
        (form("to = 'g($0)'"), ":3:6: `$0` names no argument"),
        (
            form("to = 'g($first)'"),
            ":3:6: unknown placeholder `$first`",
        ),
        (form("when = { 3 = ['x'] }"), ":3:8: `3` names no argument"),
    ];
    for (text, expected) in cases {
        let sandbox = Sandbox::new(&[("own.toml", &text), ("app/a.cu", "")]);
        let error = sandbox
            .cuport("migrate app -o out --rules own.toml")
            .exits(2)
            .stderr;
        assert!(error.contains(&format!("own.toml{expected}")), "{error}");
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_mistake_in_the_settings_is_too() {
    let sandbox = Sandbox::new(&[("cuport.toml", "to = 'sycl'\ninclude_dirs = []\n")]);
    let error = sandbox.cuport("check .").exits(2).stderr;
    let expected = "cuport.toml:2:1: unknown key `include_dirs`; did you mean `include-dirs`?";
    assert!(error.contains(expected), "{error}");
    sandbox.write("cuport.toml", b"\n# caf\xe9\n");
    let error = sandbox.cuport("check .").exits(2).stderr;
    assert!(
        error.contains("cuport.toml:2: this is not UTF-8"),
        "{error}"
    );
}

#[test]
fn a_rule_takes_the_place_of_a_built_in_one() {
    let sandbox = Sandbox::new(&[
        (
            "own.toml",
            "[names]\ncudaFree = { to = 'pool::give', include = ['pool.h'] }",
        ),
        ("a.cu", "void f(void* p) { cudaFree(p); }\n"),
    ]);
    let patch = sandbox.cuport("diff . --rules own.toml").exits(0).text();
    assert!(patch.contains("+#include <pool.h>") && patch.contains("{ pool::give(p); }"));
    let text = sandbox
        .cuport("explain cudaFree --rules own.toml")
        .exits(0)
        .text();
    assert_eq!(
        text,
        "`cudaFree`\n\nBecomes `pool::give`, from `<pool.h>`.\n"
    );
}

#[test]
fn explain_takes_codes_names_and_headers() {
    let sandbox = Sandbox::new(&[]);
    let explain = |name: &str| sandbox.cuport(&format!("explain {name}"));
    assert!(
        explain("no-equivalent")
            .exits(0)
            .text()
            .contains("no portable form")
    );
    assert!(
        explain("cudaFree()")
            .exits(0)
            .text()
            .contains("Becomes `cuport::free`")
    );
    assert!(
        explain("<cuda_runtime.h>")
            .exits(0)
            .text()
            .contains("cuport/status.hpp")
    );
    assert!(
        explain("cudaMemcopy")
            .text()
            .contains("Did you mean `cudaMemcpy`?")
    );
    assert!(
        explain("no-equivelent")
            .exits(2)
            .stderr
            .contains("Did you mean `no-equivalent`?")
    );
}

#[test]
fn the_wrapper_example_migrates_and_runs() {
    let sandbox = Sandbox::new(&[]);
    let example = source("examples/wrapper-library");
    let (app, rules) = (format!("{example}/app"), format!("{example}/accel.toml"));
    sandbox
        .run("cuport", &["migrate", &app, "--rules", &rules, "-o", "out"])
        .exits(0);
    assert!(
        !sandbox
            .text("out/main.cpp")
            .to_lowercase()
            .contains("accel")
    );
    let verified = sandbox.cuport("verify out --target cpu --run").exits(0);
    assert!((verified.text() + &verified.stderr).contains("1 4 9 16"));
}

#[test]
fn the_schemas_take_what_cuport_takes() {
    let sandbox = Sandbox::new(&[
        ("rules.toml", "[names]\nf = { too = 'g' }"),
        ("good.toml", "to = 'hip'\ninclude-dirs = ['a']"),
        ("bad.toml", "to = 'metal'"),
    ]);
    let validate = |schema: &str, files: &[String]| {
        let schema = source(&format!("schemas/{schema}.json"));
        Run::of(
            sandbox
                .command("check-jsonschema", "")
                .args(["--schemafile", &schema])
                .args(files),
        )
    };
    let built_in = ["rules/sycl", "rules/common"]
        .into_iter()
        .flat_map(|it| std::fs::read_dir(source(it)).unwrap());
    let paths = built_in.map(|entry| entry.unwrap().path().display().to_string());
    let mut files: Vec<String> = paths.filter(|path| path.ends_with(".toml")).collect();
    files.push(source("examples/wrapper-library/accel.toml"));
    validate("rules", &files).exits(0);
    assert!(
        validate("rules", &["rules.toml".into()])
            .exits(1)
            .text()
            .contains("'too'")
    );
    validate("settings", &["good.toml".into()]).exits(0);
    assert!(
        validate("settings", &["bad.toml".into()])
            .exits(1)
            .text()
            .contains("'metal'")
    );
}
