//! The language server's base protocol: frames, error codes, life cycle and channels.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{CUPORT, Sandbox};

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn call(id: i32, method: &str, params: Value) -> String {
    frame(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string())
}

fn initialize(process: Option<u32>) -> String {
    call(
        1,
        "initialize",
        json!({ "processId": process, "capabilities": {} }),
    )
}

fn farewell() -> String {
    call(9, "shutdown", Value::Null) + &frame(r#"{"jsonrpc":"2.0","method":"exit"}"#)
}

fn server(arguments: &[String]) -> Child {
    let mut command = Command::new(CUPORT);
    command.arg("lsp").args(arguments);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The id and the error code of each answer.
fn answers(mut output: impl Read) -> Value {
    let mut text = String::new();
    output.read_to_string(&mut text).unwrap();
    let bodies = text.split("Content-Length: ").skip(1);
    let answer = |frame: &str| {
        let json: Value = serde_json::from_str(frame.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert!(json["jsonrpc"] == "2.0" && json.get("id").is_some());
        json!([json["id"], json["error"]["code"]])
    };
    bodies.map(answer).collect()
}

fn session(input: &str) -> (Value, Option<i32>) {
    let mut server = server(&[]);
    server
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = server.wait_with_output().unwrap();
    (answers(&output.stdout[..]), output.status.code())
}

#[test]
fn a_bad_message_gets_its_error_code_and_the_next_its_answer() {
    let latin = "Content-Type: application/vscode-jsonrpc; charset=latin1\r\n";
    for (bad, answer) in [
        (frame(r#"{"id": 2, "method": "#), json!([null, -32700])),
        (frame(""), json!([null, -32700])),
        (
            "Content-Length: 3\r\n\r\n{\"too\": \"short\"}".into(),
            json!([null, -32700]),
        ),
        (
            "Content-Length: many\r\n\r\n{}".into(),
            json!([null, -32700]),
        ),
        (
            latin.to_owned() + &call(2, "shutdown", Value::Null),
            json!([null, -32700]),
        ),
        (frame("[]"), json!([null, -32600])),
        (frame(r#"{"jsonrpc":"2.0","id":2}"#), json!([2, -32600])),
        (
            frame(r#"{"jsonrpc":"2.0","id":"a","method":7}"#),
            json!(["a", -32600]),
        ),
        (
            frame(r#"{"jsonrpc":"2.0","id":{},"method":"shutdown"}"#),
            json!([null, -32600]),
        ),
        (
            frame(r#"{"jsonrpc":"1.0","id":2,"method":"shutdown"}"#),
            json!([2, -32600]),
        ),
        (
            call(2, "textDocument/hover", json!("text")),
            json!([2, -32600]),
        ),
        (call(2, "textDocument/hover", json!({})), json!([2, -32602])),
        (call(2, "$/unknown", json!({})), json!([2, -32601])),
        (initialize(None), json!([1, -32600])),
    ] {
        let unasked = frame(r#"{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":""}}"#);
        let seen = session(&[initialize(None), unasked, bad.clone(), farewell()].concat());
        assert_eq!(
            seen,
            (json!([[1, null], answer, [9, null]]), Some(0)),
            "{bad}"
        );
    }
}

#[test]
fn requests_outside_the_session_are_refused_and_an_early_end_gives_status_1() {
    let [early, last, late] = [2, 3, 4].map(|id| call(id, "shutdown", Value::Null));
    let (seen, _) = session(&[early, initialize(None), last, late].concat());
    assert_eq!(
        seen,
        json!([[2, -32002], [1, null], [3, null], [4, -32600]])
    );
    let endless = initialize(None) + "Content-Length: 999999999999999\r\n\r\n{";
    assert_eq!(session(&endless), (json!([[1, null]]), Some(1)));
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_the_editor_though_its_input_stays_open() {
    for is_argument in [true, false] {
        let mut editor = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
        let argument = is_argument.then(|| format!("--clientProcessId={}", editor.id()));
        let mut server = server(argument.as_slice());
        let mut input = server.stdin.take().unwrap();
        input
            .write_all(initialize((!is_argument).then(|| editor.id())).as_bytes())
            .unwrap();
        server
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(&mut [0])
            .unwrap();
        assert!(server.try_wait().unwrap().is_none());
        editor.wait().unwrap();
        assert_eq!(server.wait().unwrap().code(), Some(1));
    }
}

fn serves(mut server: Child, mut stream: impl Read + Write) {
    stream
        .write_all((initialize(None) + &farewell()).as_bytes())
        .unwrap();
    assert_eq!(answers(stream), json!([[1, null], [9, null]]));
    assert!(server.wait().unwrap().success());
}

#[test]
fn the_server_connects_to_an_editor_that_listens() {
    let editor = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = editor.local_addr().unwrap().port();
    for words in [
        vec![format!("--socket={port}")],
        vec!["--socket".into(), format!("--port={port}")],
    ] {
        serves(server(&words), editor.accept().unwrap().0);
    }
    let sandbox = Sandbox::new(&[]);
    #[cfg(unix)]
    {
        let editor = std::os::unix::net::UnixListener::bind(sandbox.path("pipe")).unwrap();
        let words = [format!("--pipe={}", sandbox.path("pipe").display())];
        serves(server(&words), editor.accept().unwrap().0);
    }
    sandbox.cuport("lsp --node-ipc").exits(2).says("--stdio");
}
