//! A small LSP client for the tests and the benchmark.

use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};

pub struct Client {
    pub server: Child,
    root: PathBuf,
    messages: Receiver<Message>,
    /// Notifications and requests from the server that nothing has waited for yet.
    pub unread: Vec<(String, Value)>,
    version: i32,
    /// The answer to each request of the server's.
    pub reply: Value,
}

impl Client {
    /// As an editor that can do all that the server asks for.
    pub fn start(program: &str, root: &Path) -> Client {
        let edits = json!({ "documentChanges": true, "resourceOperations": ["create", "rename"] });
        let capabilities = json!({
            "textDocument": {
                "hover": { "contentFormat": ["markdown"] },
                "codeAction": { "codeActionLiteralSupport": {} },
            },
            "workspace": { "applyEdit": true, "workspaceEdit": edits },
            "window": { "showDocument": { "support": true } },
        });
        Client::with(program, root, capabilities)
    }

    pub fn with(program: &str, root: &Path, capabilities: Value) -> Client {
        let mut command = Command::new(program);
        command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                drop(sender.send(message));
            }
        });
        let mut client = Client {
            server,
            root: root.to_owned(),
            messages,
            unread: Vec::new(),
            version: 0,
            reply: json!({ "applied": true, "success": true }),
        };
        let params = json!({ "rootUri": client.uri(""), "capabilities": capabilities });
        client.request("initialize", params).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, path: &str) -> String {
        lsp_types::Uri::from_file_path(self.root.join(path))
            .unwrap()
            .into()
    }

    fn send_bytes(&mut self, bytes: &[u8]) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes)
            .unwrap();
    }

    fn send(&mut self, message: Message) {
        let mut bytes = Vec::new();
        message.write(&mut bytes).unwrap();
        self.send_bytes(&bytes);
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(0.into(), method.to_owned(), params).into());
        loop {
            if let Some(answer) = self.receive() {
                return answer;
            }
        }
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        let message = self.messages.recv_timeout(Duration::from_secs(120));
        match message.expect("a message from the server") {
            Message::Response(response) => return Some(response.response_result),
            Message::Request(call) => {
                self.send(Response::new_ok(call.id, &self.reply).into());
                self.unread.push((call.method, call.params));
            }
            Message::Notification(note) => self.unread.push((note.method, note.params)),
        }
        None
    }

    /// The parameters of the next message of a method that `fits`.
    pub fn wait(&mut self, method: &str, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let is_wanted = |(name, params): &(String, Value)| name == method && fits(params);
            match self.unread.iter().position(is_wanted) {
                Some(at) => return self.unread.remove(at).1,
                None => drop(self.receive()),
            }
        }
    }

    /// Opens a document, and returns its diagnostics.
    pub fn open(&mut self, path: &str, text: &str) -> Value {
        self.version += 1;
        let (uri, version) = (self.uri(path), self.version);
        let item = json!({ "uri": uri, "languageId": "cuda", "version": version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
        self.latest_diagnostics()
    }

    /// Changes a document, and returns its diagnostics.
    pub fn change(&mut self, path: &str, text: &str) -> Value {
        self.version += 1;
        let document = json!({ "uri": self.uri(path), "version": self.version });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params);
        self.latest_diagnostics()
    }

    fn latest_diagnostics(&mut self) -> Value {
        let version = self.version;
        let is_latest = |params: &Value| params["version"] == version;
        self.wait("textDocument/publishDiagnostics", is_latest)["diagnostics"].take()
    }

    pub fn hover(&mut self, path: &str, line: u32, character: u32) -> Value {
        let position = json!({ "line": line, "character": character });
        let params = json!({ "textDocument": { "uri": self.uri(path) }, "position": position });
        self.request("textDocument/hover", params).unwrap()
    }

    pub fn actions(&mut self, path: &str, line: u32) -> Value {
        let at = json!({ "line": line, "character": 0 });
        let params = json!({
            "textDocument": { "uri": self.uri(path) },
            "range": { "start": at, "end": at },
            "context": { "diagnostics": [] },
        });
        self.request("textDocument/codeAction", params).unwrap()
    }

    /// Shuts the server down, and checks that it ends well.
    pub fn finish(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}
