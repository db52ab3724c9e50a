//! The HTML report, in Chromium.

use std::fs;

use serde_json::json;

use crate::samples::{MANUAL, ODD_NAME, npm_project, source};
use crate::sandbox::Sandbox;

#[test]
fn a_reader_finds_the_work_among_2000_files() {
    let markup = "// </script><img src=x><!-- <script>\n";
    let sandbox = Sandbox::new(&[(ODD_NAME, &format!("{MANUAL}{markup}"))]);
    for index in 1..2000 {
        let text = format!("__global__ void kernel_{index}_() {{}}\n");
        sandbox.write(format!("src/k{index}.cu"), text);
    }
    sandbox.cuport("report . -o report.html").exits(1);

    let tools = npm_project("tests/frontends/browser");
    let chromium = which::which("chromium").expect("chromium is on PATH");
    let report = sandbox.path("report.html");
    let [chromium, report] = [&chromium, &report].map(|path| path.to_str().unwrap());
    let arguments = [
        "drive.mjs",
        chromium,
        report,
        "KERNEL_1234_(",
        "module-loading",
    ];
    let seen = tools.run("node", &arguments).exits(0).json();

    assert_eq!(seen["problems"], json!([]));
    let overview = &seen["overview"];
    assert_eq!(overview["headline"][0], "1 place in 1 file needs a person");
    assert_eq!(overview["legends"][0], "1,999 migrated");
    assert!(
        overview["kinds"][0]
            .as_str()
            .unwrap()
            .starts_with("module-loading")
    );
    assert!(
        overview["stages"]
            .to_string()
            .contains("Nothing in it has been built")
    );
    assert!(overview["causes"][0].to_string().contains("cuport::launch"));
    assert_eq!(overview["foreignElements"], 0);

    let opened = &seen["opened"];
    assert!(opened["title"][0].as_str().unwrap().starts_with(ODD_NAME));
    assert_eq!(opened["rowsWithFindings"][0], "6");
    assert_eq!(
        opened["rowsWithFindings"][1],
        MANUAL.lines().nth(5).unwrap()
    );
    assert!(
        opened["findings"][0]
            .as_str()
            .unwrap()
            .contains("cuModuleLoad")
    );
    assert!(opened["marks"].to_string().contains("get_local_id"));
    assert_eq!(seen["searched"]["files"], json!(["k1234.cu src"]));
    assert_eq!(seen["filtered"]["matches"][0], "1 of 2,000 files");
}

#[test]
fn the_scripts_are_well_typed() {
    let tools = npm_project("tests/frontends/browser");
    let scripts = ["common.js", "viewer.js", "report.js"];
    for name in scripts {
        fs::copy(source(&format!("src/output/html/{name}")), tools.path(name)).unwrap();
    }
    let options = "tsc --checkJs --noEmit --strict --skipLibCheck --target es2024 --types node";
    let arguments: Vec<&str> = options
        .split(' ')
        .chain(scripts)
        .chain(["drive.mjs"])
        .collect();
    tools.run("npx", &arguments).exits(0);
}

#[test]
fn a_report_is_not_written_over_a_source() {
    let sandbox = Sandbox::new(&[("a.cu", MANUAL)]);
    sandbox.cuport("report . -o a.cu").exits(2);
    assert_eq!(sandbox.text("a.cu"), MANUAL);
}
