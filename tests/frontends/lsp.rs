//! The language server, message by message.

use std::fs;

use lsp_server::ResponseError;
use serde_json::{Value, json};

use crate::client::Client;
use crate::samples::MANUAL;
use crate::sandbox::{CUPORT, Sandbox};

const PUBLISH: &str = "textDocument/publishDiagnostics";
const USES_HELPER: &str = "#include \"own.h\"\nvoid f() { cudaOwnHelper(); }\n";

fn start(files: &[(&str, &str)]) -> (Sandbox, Client) {
    let sandbox = Sandbox::new(files);
    let client = Client::start(CUPORT, &sandbox.top);
    (sandbox, client)
}

fn execute(client: &mut Client, command: &str, path: &str) -> Result<Value, ResponseError> {
    let params = json!({ "command": command, "arguments": [client.uri(path)] });
    client.request("workspace/executeCommand", params)
}

fn changed_on_disk(client: &mut Client, path: &str) {
    let changes = json!([{ "uri": client.uri(path), "type": 2 }]);
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": changes }),
    );
}

/// Waits until a file has this many diagnostics.
fn wait_for_count(client: &mut Client, path: &str, count: usize) {
    let uri = client.uri(path);
    client.wait(PUBLISH, |params| {
        params["uri"] == uri && params["diagnostics"].as_array().unwrap().len() == count
    });
}

#[test]
fn diagnostics_and_hover_follow_the_unsaved_buffer() {
    let (_sandbox, mut client) = start(&[("a.cu", "")]);
    assert_eq!(client.open("a.cu", ""), json!([]));
    let found = client.change("a.cu", MANUAL);
    let range = json!({
        "start": { "line": 5, "character": 13 },
        "end": { "line": 5, "character": 25 },
    });
    assert_eq!(json!([found[0]["range"], found[1]]), json!([range, null]));
    assert_eq!(found[0]["code"], "module-loading");

    let hover = client.hover("a.cu", 5, 13);
    assert_eq!(hover["range"], range);
    assert!(
        hover["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("loaded from PTX")
    );
    assert!(
        client
            .hover("a.cu", 4, 5)
            .to_string()
            .contains("Becomes `cuport::")
    );
    assert!(
        client
            .hover("a.cu", 1, 35)
            .to_string()
            .contains("get_local_id")
    );
    assert!(
        client
            .hover("a.cu", 1, 0)
            .to_string()
            .contains("plain function")
    );
    let written = client.hover("a.cu", 1, 35).to_string();
    assert!(
        written.contains("void fill(int* x) {") && written.contains("= 1; }"),
        "{written}"
    );
    assert_eq!(client.hover("a.cu", 3, 6), Value::Null);
    client.finish();
}

#[test]
fn other_buffers_and_files_on_disk_count() {
    let declared = "void cudaOwnHelper();\n";
    let (sandbox, mut client) = start(&[("a.cu", USES_HELPER), ("own.h", declared)]);
    assert_eq!(client.open("a.cu", USES_HELPER), json!([]));
    client.open("own.h", "");
    wait_for_count(&mut client, "a.cu", 1);
    let closed = json!({ "textDocument": { "uri": client.uri("own.h") } });
    client.notify("textDocument/didClose", closed);
    wait_for_count(&mut client, "a.cu", 0);

    fs::remove_file(sandbox.path("own.h")).unwrap();
    changed_on_disk(&mut client, "own.h");
    wait_for_count(&mut client, "a.cu", 1);
    sandbox.write("own.h", declared);
    changed_on_disk(&mut client, "own.h");
    wait_for_count(&mut client, "a.cu", 0);
    client.finish();
}

#[test]
fn a_mistake_in_the_settings_is_shown_until_it_is_mended() {
    let (sandbox, mut client) = start(&[
        ("app/cuport.toml", "rule = []"),
        (
            "app/own.toml",
            "[names]\nlegacy = { code = 'differs', help = 'Look.' }",
        ),
    ]);
    assert_eq!(client.open("app/new.cu", "int a = legacy();\n"), json!([]));
    let shown = client.wait("window/showMessage", |_| true);
    assert!(
        shown["message"]
            .as_str()
            .unwrap()
            .contains("did you mean `rules`")
    );
    sandbox.write("app/cuport.toml", "rules = ['own.toml']");
    changed_on_disk(&mut client, "app/cuport.toml");
    wait_for_count(&mut client, "app/new.cu", 1);
    client.finish();
}

#[test]
fn nothing_ends_the_server() {
    let (sandbox, mut client) = start(&[("a.cu", MANUAL)]);
    client.open("a.cu", MANUAL);
    let typed = "#define L(k) k<<<1, \\\n 2>>>(\n__global__ void k() { __shared__ int é[2]; /* \"";
    for (end, _) in typed.char_indices() {
        assert!(client.change("a.cu", &typed[..end]).is_array());
        client.hover("a.cu", 2, 999);
    }
    client.notify("textDocument/didChange", json!({ "textDocument": 7 }));
    let mut refusal = |method| client.request(method, json!({})).unwrap_err().code;
    assert_eq!(
        [refusal("textDocument/hover"), refusal("no/such")],
        [-32602, -32601]
    );
    assert_eq!(client.hover("closed.cu", 0, 0), Value::Null);

    fs::remove_file(sandbox.path("a.cu")).unwrap();
    changed_on_disk(&mut client, "a.cu");
    assert_eq!(client.change("a.cu", MANUAL)[0]["code"], "module-loading");
    client.finish();
}

#[test]
fn the_ignore_action_keeps_the_indent_and_the_line_ends() {
    let (_sandbox, mut client) = start(&[("a.cu", MANUAL)]);
    client.open("a.cu", MANUAL);
    let action = client.actions("a.cu", 5)[0].take();
    let edit = &action["edit"]["changes"][client.uri("a.cu")][0];
    assert_eq!(edit["range"]["end"], json!({ "line": 5, "character": 0 }));
    let comment = edit["newText"].as_str().unwrap();
    assert_eq!(comment, "  // cuport: ignore module-loading\r\n");
    let text = MANUAL.replace("  /*", &format!("{comment}  /*"));
    assert_eq!(client.change("a.cu", &text), json!([]));
    client.finish();
}

#[test]
fn the_preview_shows_the_buffers_change_and_writes_nothing() {
    let (sandbox, mut client) = start(&[("a.cu", ""), ("b.cu", MANUAL)]);
    client.open("a.cu", MANUAL);
    execute(&mut client, "cuport.previewFile", "a.cu").unwrap();
    let shown = client.wait("window/showDocument", |_| true);
    let uri: lsp_types::Uri = shown["uri"].as_str().unwrap().parse().unwrap();
    let patch = fs::read_to_string(uri.to_file_path().unwrap()).unwrap();
    assert!(patch.contains("rename to a.cpp") && patch.contains("-  cudaDeviceSynchronize();"));
    assert!(!patch.contains("b.cu"));
    assert_eq!(fs::read_dir(&sandbox.top).unwrap().count(), 2);
    client.finish();
}

#[test]
fn migrating_a_header_moves_its_includes_and_overwrites_nothing() {
    let header = "inline void wait() { cudaDeviceSynchronize(); }\n";
    let (sandbox, mut client) = start(&[("inc/wait.cuh", header), ("a.cu", "")]);
    client.open("inc/wait.cuh", header);
    // The server hears of neither change.
    sandbox.write(
        "a.cu",
        "\u{feff}#include \"inc/wait.cuh\"\n__global__ void k() {}\n",
    );
    sandbox.write("cuport/base.hpp", "// edited\n");
    execute(&mut client, "cuport.migrateFile", "inc/wait.cuh").unwrap();
    let changes = client.wait("workspace/applyEdit", |_| true)["edit"]["documentChanges"].take();
    let changes = changes.as_array().unwrap();

    let edit_of = |path| {
        changes
            .iter()
            .find(|one| one["textDocument"]["uri"] == client.uri(path))
    };
    assert_eq!(
        edit_of("inc/wait.cuh").unwrap()["textDocument"]["version"],
        1
    );
    let follower = &edit_of("a.cu").unwrap()["edits"];
    assert_eq!(follower[0]["newText"], "#include \"inc/wait.hpp\"\n");
    assert_eq!(follower[1], Value::Null);
    assert!(edit_of("cuport/status.hpp").is_some() && edit_of("cuport/base.hpp").is_none());
    assert_eq!(
        changes.last().unwrap()["newUri"],
        client.uri("inc/wait.hpp")
    );
    assert!(changes.iter().all(|one| one["options"].is_null()));
    client.wait("window/showMessage", |shown| {
        shown.to_string().contains("base.hpp differs")
    });
    client.finish();
}

#[test]
fn a_closed_file_in_another_encoding_stops_the_migration() {
    let text = "#include \"b.cuh\"\n";
    let (sandbox, mut client) = start(&[("a.cu", text)]);
    sandbox.write("b.cuh", b"__device__ int f(); // caf\xe9\n");
    client.open("a.cu", text);
    let error = execute(&mut client, "cuport.migrateFile", "a.cu").unwrap_err();
    assert!(
        error.message.contains("b.cuh is not UTF-8"),
        "{}",
        error.message
    );
    client.finish();
}

#[test]
fn what_the_editor_declines_is_not_taken_as_done() {
    let (_sandbox, mut client) = start(&[("a.cuh", MANUAL), ("b.cu", "#include \"a.cuh\"\n")]);
    client.open("a.cuh", MANUAL);
    client.reply = json!({ "applied": false, "failureReason": "read-only", "success": false });
    let error = execute(&mut client, "cuport.migrateFile", "a.cuh").unwrap_err();
    assert!(error.code == -32803 && error.message.contains("read-only"));
    execute(&mut client, "cuport.previewFile", "a.cuh").unwrap();
    let shown = client.wait("window/showMessage", |_| true);
    assert!(shown.to_string().contains("the diff is in"), "{shown}");
    client.finish();
}

#[test]
fn an_editor_gets_only_what_it_has_said_that_it_takes() {
    let sandbox = Sandbox::new(&[("a.cu", MANUAL)]);
    for applies in [false, true] {
        let unheard_of = json!({ "contentFormat": ["hologram"] });
        let can = json!({ "workspace": { "applyEdit": applies }, "textDocument": { "hover": unheard_of } });
        let mut client = Client::with(CUPORT, &sandbox.top, can);
        client.open("a.cu", MANUAL);
        assert_eq!(client.hover("a.cu", 5, 13)["contents"]["kind"], "plaintext");
        assert!(execute(&mut client, "cuport.migrateFile", "a.cu").is_err());
        execute(&mut client, "cuport.previewFile", "a.cu").unwrap();
        assert!(
            client
                .unread
                .iter()
                .all(|(method, _)| method == "window/showMessage")
        );

        let offers = client.actions("a.cu", 5);
        let commands = offers
            .as_array()
            .unwrap()
            .iter()
            .map(|offer| &offer["command"]);
        let expected = &["cuport.ignoreLine", "cuport.previewFile"][usize::from(!applies)..];
        assert_eq!(commands.collect::<Vec<_>>(), expected);
        if applies {
            client
                .request("workspace/executeCommand", offers[0].clone())
                .unwrap();
            let edit = client.wait("workspace/applyEdit", |_| true);
            assert!(edit.to_string().contains("cuport: ignore module-loading"));
        }
        client.finish();
    }
}
