//! The editor: what it can do, and the way to tell or ask it something.

use std::fmt::Display;
use std::io::{self, Write};

use lsp_server::{Message, Notification, Request, RequestId};
use lsp_types::{MessageType, ShowMessageNotification, ShowMessageParams};
use serde_json::{Value, json};

use super::transport;

/// What the client has said that it takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    pub markdown: bool,
    /// Code actions that are more than a command.
    pub action_literals: bool,
    pub apply_edit: bool,
    /// Edits that are tied to a version of each document, and that create and rename files.
    pub move_files: bool,
    pub show_document: bool,
    pub watch_files: bool,
}

impl Capabilities {
    /// Reads only what the server uses: the rest may be of any later version of the protocol.
    pub fn of(json: &Value) -> Capabilities {
        let (workspace, document) = (&json["workspace"], &json["textDocument"]);
        let edits = &workspace["workspaceEdit"];
        let operations = edits["resourceOperations"].as_array();
        let has = |name: &str| operations.is_some_and(|all| all.contains(&name.into()));
        let mut formats = document["hover"]["contentFormat"]
            .as_array()
            .into_iter()
            .flatten();
        let preferred = formats.find(|&format| format == "markdown" || format == "plaintext");
        let apply_edit = workspace["applyEdit"] == true;
        Capabilities {
            markdown: preferred.is_some_and(|format| format == "markdown"),
            action_literals: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            apply_edit,
            // Some clients list the operations, which only `documentChanges` can carry, and no more.
            move_files: apply_edit
                && edits["documentChanges"] != false
                && has("create")
                && has("rename"),
            show_document: json["window"]["showDocument"]["support"] == true,
            watch_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }
}

pub struct Client {
    pub can: Capabilities,
    out: Box<dyn Write>,
    last_id: i32,
}

impl Client {
    pub fn new(out: Box<dyn Write>) -> Client {
        Client {
            can: Capabilities::default(),
            out,
            last_id: 0,
        }
    }

    pub fn send_json(&mut self, message: &Value) -> io::Result<()> {
        transport::write(&mut self.out, message)
    }

    pub fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        let mut message = json!(message.into());
        message["jsonrpc"] = "2.0".into();
        self.send_json(&message)
    }

    pub fn notify<N: lsp_types::Notification>(&mut self, params: N::Params) -> io::Result<()> {
        self.send(Notification::new(N::METHOD.to_string(), params))
    }

    /// Returns the id that the answer will have.
    pub fn request<R: lsp_types::Request>(&mut self, params: R::Params) -> io::Result<RequestId> {
        self.last_id += 1;
        self.send(Request::new(
            self.last_id.into(),
            R::METHOD.to_string(),
            params,
        ))?;
        Ok(self.last_id.into())
    }

    pub fn show(&mut self, kind: MessageType, message: impl Display) -> io::Result<()> {
        let message = format!("cuport: {message:#}");
        self.notify::<ShowMessageNotification>(ShowMessageParams { kind, message })
    }
}
