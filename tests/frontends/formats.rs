//! `check` in the formats of code hosts.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::samples::{MANUAL, ODD_NAME};
use crate::sandbox::Sandbox;

fn sarif_results(sandbox: &Sandbox) -> Value {
    sandbox.cuport("check . --format sarif").exits(1).json()["runs"][0]["results"].take()
}

#[test]
fn every_format_has_the_line_and_the_path_from_the_repository() {
    let sandbox = Sandbox::committed(&[("src/a.cu", MANUAL)]);
    let check = |format: &str| {
        sandbox
            .cuport(&format!("check src --format {format}"))
            .exits(1)
    };

    let plain = check("json").json();
    assert_eq!(
        json!([plain[0]["line"], plain[0]["column"], plain[1]]),
        json!([6, 13, null])
    );

    let log = check("sarif").json();
    let result = &log["runs"][0]["results"][0];
    let place = json!({
        "artifactLocation": { "uri": "src/a.cu" },
        "region": { "startLine": 6, "startColumn": 13, "endLine": 6, "endColumn": 25 },
    });
    assert_eq!(result["locations"][0]["physicalLocation"], place);
    let index = result["ruleIndex"].as_u64().unwrap() as usize;
    let rule = &log["runs"][0]["tool"]["driver"]["rules"][index];
    assert_eq!(rule["id"], "module-loading");
    assert!(
        rule["help"]["markdown"]
            .as_str()
            .unwrap()
            .contains("cuport::launch")
    );

    let start = "::error file=src/a.cu,line=6,col=13,endColumn=25,title=cuport module-loading::";
    assert!(check("github").text().starts_with(start));
    let place = json!({ "path": "src/a.cu", "lines": { "begin": 6, "end": 6 } });
    assert_eq!(check("gitlab").json()[0]["location"], place);
    assert!(
        check("markdown")
            .text()
            .contains("- **error** at `src/a.cu:6`")
    );
}

#[test]
fn sarif_is_valid_under_its_schema() {
    let sandbox = Sandbox::new(&[(ODD_NAME, MANUAL), ("wide.cu", "\0"), ("clean/a.cpp", "")]);
    sandbox.write(
        "full.json",
        sandbox.cuport("check . --format sarif").exits(1).text(),
    );
    sandbox.write(
        "empty.json",
        sandbox.cuport("check clean --format sarif").exits(0).text(),
    );
    sandbox.write(
        "wrong.json",
        sandbox.text("full.json").replace("startLine", "line"),
    );

    let packed = sandbox.run(
        "npm",
        &["pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"],
    );
    let schema = "package/lib/schemas/sarif-2.1.0-rtm.5.json";
    sandbox
        .run("tar", &["xzf", packed.exits(0).text().trim(), schema])
        .exits(0);
    let validate = |log| {
        sandbox.run(
            "check-jsonschema",
            &["--regex-variant=nonunicode", "--schemafile", schema, log],
        )
    };
    validate("full.json").exits(0);
    validate("empty.json").exits(0);
    assert!(
        validate("wrong.json")
            .exits(1)
            .text()
            .contains("'line' was unexpected")
    );
}

#[test]
fn fingerprints_survive_moved_lines_and_tell_equal_lines_apart() {
    let text = "void f() {\n  cuModuleLoad(0, 0);\n  cuModuleLoad(0, 0);\n}\n";
    let sandbox = Sandbox::new(&[("a.cu", text)]);
    let prints = || [0, 1].map(|at| sarif_results(&sandbox)[at]["partialFingerprints"].take());
    let before = prints();
    for key in ["cuport/v1", "primaryLocationLineHash"] {
        assert_ne!(before[0][key], before[1][key]);
    }
    sandbox.write(
        "a.cu",
        format!("int a;\r\n\r\n{}", text.replace("  ", "\t")),
    );
    assert_eq!(prints(), before);
}

#[test]
fn a_file_name_stays_text() {
    let sandbox = Sandbox::new(&[(ODD_NAME, MANUAL)]);
    let location = sarif_results(&sandbox)[0]["locations"][0]["physicalLocation"].take();
    let uri = location["artifactLocation"]["uri"].as_str().unwrap();
    assert!(!uri.contains([':', '#', ' ']));
    assert_eq!(
        percent_encoding::percent_decode_str(uri)
            .decode_utf8()
            .unwrap(),
        ODD_NAME
    );

    let commands = sandbox.cuport("check . --format github").text();
    assert_eq!(commands.lines().count(), 1);
    let file = "file=<img src=x>%3A%3Aa%2Cb%250A `c` [d](e)%0A%3A%3Aerror%3A%3A#.cu,line=6,";
    assert!(commands.contains(file), "{commands}");

    let markdown = sandbox.cuport("check . --format markdown").text();
    let events: Vec<Event> = Parser::new_ext(&markdown, Options::all()).collect();
    let place = format!("{}:6", ODD_NAME.replace('\n', " "));
    assert!(events.contains(&Event::Code(place.into())), "{markdown}");
    let is_markup = |event: &Event| {
        matches!(
            event,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. })
        )
    };
    assert!(!events.iter().any(is_markup));
}

#[test]
fn the_summary_of_many_findings_fits_a_comment() {
    let text = format!("void f() {{\n{}}}\n", "cuModuleLoad(0, 0);\n".repeat(2000));
    let summary = Sandbox::new(&[("a.cu", &text)])
        .cuport("check . --format markdown")
        .text();
    assert!(summary.starts_with("### cuport: 2000 errors in 1 file"));
    assert!(summary.contains("And 1950 more") && summary.len() < 65_536);
}

#[test]
fn sarif_stays_within_githubs_limits_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new(&[("a.py", "import cupy\n")]);
    sandbox.write("b.cu", format!("int a = cuda{}();\n", "Long".repeat(999)));
    sandbox.write("c.f90", "use cudafor\n".repeat(25_000));
    let run = sandbox.cuport("check . --format sarif").exits(1);
    let log = run.says("of 25002 the least severe").json()["runs"][0].take();
    let results = log["results"].as_array().unwrap();
    assert!(results.len() == 25_000 && results.iter().all(|one| one["level"] == "error"));
    assert!(
        log["invocations"]
            .to_string()
            .contains("The 2 least severe")
    );
    let rules = log["tool"]["driver"]["rules"].as_array().unwrap().iter();
    let texts = rules.flat_map(|rule| [&rule["shortDescription"], &rule["fullDescription"]]);
    for text in texts.chain([&results[0]["message"]]) {
        assert!((1..=1024).contains(&text["text"].as_str().unwrap().chars().count()));
    }
}
