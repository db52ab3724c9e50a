//! Real editors.

use std::fs;

use serde_json::Value;

use crate::samples::{MANUAL, from_manual, npm_project, source};
use crate::sandbox::{Run, Sandbox};

#[test]
fn neovim_shows_explains_and_migrates_as_the_command_line_does() {
    let text = MANUAL.replace("<cuda.h>", "\"b.cuh\"");
    let header = "\u{feff}#include <cuda.h>\n__device__ inline int b() { return threadIdx.x; }";
    let sandbox = Sandbox::new(&[
        ("init.lua", &from_manual("docs/editor.md", "lua")),
        ("app/cuport.toml", ""),
        ("app/a.cu", &text),
        ("app/b.cuh", header),
        (
            "saved/a.cu",
            &text.replacen("\r\n\r\n", "\r\n// unsaved\r\n\r\n", 1),
        ),
        ("saved/b.cuh", header),
    ]);
    let mut nvim = sandbox.command("nvim", "");
    nvim.args([
        "--headless",
        "-u",
        "init.lua",
        "-l",
        &source("tests/frontends/neovim.lua"),
    ]);
    for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
        nvim.env(format!("XDG_{kind}_HOME"), sandbox.path("home"));
    }
    Run::of(&mut nvim).exits(0);
    let seen: Value = serde_json::from_str(&sandbox.text("seen.json")).unwrap();
    assert_eq!(seen["marked"][0], "cuModuleLoad");
    assert!(seen["hover"].to_string().contains("loaded from PTX"));

    sandbox.cuport("migrate saved -o expected").exits(1);
    let support = fs::read_dir(sandbox.path("expected/cuport")).unwrap();
    let support = support
        .map(|entry| entry.unwrap())
        .filter(|entry| entry.path().is_file());
    let names = support.map(|entry| format!("cuport/{}", entry.file_name().display()));
    for name in names.chain(["a.cpp".into(), "b.hpp".into()]) {
        let [got, wanted] = ["app", "expected"].map(|top| sandbox.text(&format!("{top}/{name}")));
        // Neovim ends every file with a line end.
        assert_eq!(got.trim_end(), wanted.trim_end(), "{name}");
    }
    assert!(!sandbox.path("app/a.cu").exists() && !sandbox.path("app/b.cuh").exists());
}

#[test]
fn the_vs_code_extension_is_well_typed_and_packs() {
    let extension = npm_project("editors/vscode");
    extension.run("npm", &["run", "check"]).exits(0);
    extension.run("npm", &["run", "package"]).exits(0);
    let packed = fs::read(extension.path("cuport.vsix")).unwrap();
    for name in [
        "extension.js",
        "node_modules/vscode-languageclient/package.json",
    ] {
        let name = format!("extension/{name}");
        assert!(
            memchr::memmem::find(&packed, name.as_bytes()).is_some(),
            "{name}"
        );
    }
}
