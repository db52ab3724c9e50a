//! Dispatches messages, and publishes diagnostics between them.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result};
use lsp_server::{ErrorCode, Message, Request, RequestId, Response};
use lsp_types::{self as lsp, LspNotificationMethod, LspRequestMethod, MessageType, Uri};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::actions::{self, ActionRequest};
use super::client::{Capabilities, Client};
use super::commands::{self, Commands};
use super::convert::{self, Lines};
use super::transport::{Event, Refusal, parse};
use super::workspace::{Document, View, Workspace};
use super::{Resolve, parent};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server<'a> {
    phase: Phase,
    client: Client,
    events: Sender<Event>,
    workspace: Workspace<'a>,
    /// The documents whose published diagnostics may be out of date, the most urgent first.
    stale: VecDeque<PathBuf>,
    commands: Commands,
}

/// The part of `initialize` that counts.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialize {
    process_id: Option<i32>,
    #[serde(default)]
    capabilities: Map<String, Value>,
    workspace_folders: Option<Vec<lsp::WorkspaceFolder>>,
    root_uri: Option<String>,
    root_path: Option<PathBuf>,
}

impl<'a> Server<'a> {
    pub fn new(client: Client, events: Sender<Event>, resolve: Resolve<'a>) -> Self {
        Server {
            phase: Phase::Starting,
            client,
            events,
            workspace: Workspace::new(resolve),
            stale: VecDeque::new(),
            commands: Commands::default(),
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    /// Fails only if the client can no longer be written to.
    pub fn handle(&mut self, event: Event) -> Result<ControlFlow<()>> {
        match event {
            Event::Gone => return Ok(ControlFlow::Break(())),
            Event::Malformed(answer) => self.client.send_json(&answer)?,
            Event::Message(Message::Request(call)) => {
                let id = call.id.clone();
                match self.guarded(|server| server.answer(call))? {
                    Ok(None) => {}
                    Ok(Some(result)) => self.client.send(Response::new_ok(id, result))?,
                    Err(error) => {
                        let refusal = error.downcast_ref::<Refusal>();
                        let code = refusal.map_or(ErrorCode::RequestFailed, |refusal| refusal.0);
                        (self.client).send(Response::new_err(
                            id,
                            code as i32,
                            format!("{error:#}"),
                        ))?;
                    }
                }
            }
            Event::Message(Message::Response(answer)) => {
                self.commands.answered(answer, &mut self.client)?;
            }
            Event::Message(Message::Notification(note)) if note.method == "exit" => {
                return Ok(ControlFlow::Break(()));
            }
            Event::Message(Message::Notification(note)) if self.phase == Phase::Running => {
                if let Err(error) = self.guarded(|server| server.note(&note.method, note.params))? {
                    anstream::eprintln!("cuport: {}: {error:#}", note.method);
                }
            }
            Event::Message(Message::Notification(_)) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Publishes the diagnostics of one stale document. Returns whether there was one.
    pub fn publish_next(&mut self) -> Result<bool> {
        let Some(path) = self.stale.pop_front() else {
            return Ok(false);
        };
        let diagnostics = self.guarded(|server| {
            let Some(view) = server.workspace.view(&path) else {
                return Ok(Vec::new());
            };
            let lines = Lines::new(&view.document.text);
            let found = view.diagnostics();
            let converted = found.iter().map(|one| convert::diagnostic(one, &lines));
            Ok(converted.collect())
        })?;
        match (diagnostics, self.workspace.documents.get(&path)) {
            (Err(error), _) => self.client.show(MessageType::Error, error)?,
            (Ok(diagnostics), Some(document)) => {
                self.publish(document.uri.clone(), Some(document.version), diagnostics)?;
            }
            (Ok(_), None) => {}
        }
        Ok(true)
    }

    fn publish(
        &mut self,
        uri: Uri,
        version: Option<i32>,
        found: Vec<lsp::Diagnostic>,
    ) -> Result<()> {
        let params = lsp::PublishDiagnosticsParams::new(uri, version, found);
        Ok(self
            .client
            .notify::<lsp::PublishDiagnosticsNotification>(params)?)
    }

    /// The result of `work`, in which a panic is an error. It tells the user of unreadable projects.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T>> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        for failure in self.workspace.failures.drain(..) {
            self.client.show(MessageType::Error, failure)?;
        }
        let why = "a fault in cuport; the server's log has it";
        Ok(outcome.unwrap_or_else(|_| Err(Refusal(ErrorCode::InternalError, why.into()).into())))
    }

    /// `None` if the answer comes later.
    fn answer(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>> {
        let refuse = |code, why: &str| Err(Refusal(code, format!("{method}: {why}")).into());
        let can = self.client.can;
        Ok(Some(match (self.phase, method.as_str().into()) {
            (Phase::Starting, LspRequestMethod::Initialize) => self.initialize(parse(params)?),
            (Phase::Starting, _) => {
                return refuse(ErrorCode::ServerNotInitialized, "initialize first");
            }
            (Phase::ShutDown, _) => {
                return refuse(ErrorCode::InvalidRequest, "the server is shut down");
            }
            (_, LspRequestMethod::Initialize) => {
                return refuse(ErrorCode::InvalidRequest, "sent twice");
            }
            (_, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                self.stale.clear();
                self.commands.cancel(|_| true, &mut self.client)?;
                Value::Null
            }
            (_, LspRequestMethod::TextDocumentHover) => {
                let at = parse::<lsp::HoverParams>(params)?.text_document_position_params;
                let view = self.view(&at.text_document.uri);
                json!(view.and_then(|view| actions::hover(&view, at.position, can)))
            }
            (_, LspRequestMethod::TextDocumentCodeAction) => {
                let params: ActionRequest = parse(params)?;
                let view = self.view(&params.text_document.uri);
                view.map_or(json!([]), |view| actions::code_actions(&view, &params, can))
            }
            (_, LspRequestMethod::WorkspaceExecuteCommand) => {
                let (workspace, client) = (&mut self.workspace, &mut self.client);
                return self
                    .commands
                    .execute(&id, parse(params)?, workspace, client);
            }
            _ => return refuse(ErrorCode::MethodNotFound, "not supported"),
        }))
    }

    fn initialize(&mut self, params: Initialize) -> Value {
        let folders = params.workspace_folders.unwrap_or_default();
        let mut uris: Vec<Uri> = folders.into_iter().map(|folder| folder.uri).collect();
        if uris.is_empty() {
            let root = params.root_uri.and_then(|uri| uri.parse().ok());
            uris.extend(root.or_else(|| convert::uri(&params.root_path?).ok()));
        }
        self.workspace.folders = uris.iter().filter_map(convert::path).collect();
        self.client.can = Capabilities::of(&params.capabilities.into());
        self.phase = Phase::Running;
        if let Some(process) = params.process_id {
            parent::watch(process, self.events.clone());
        }
        let actions = match self.client.can.action_literals {
            true => json!({ "codeActionKinds": ["quickfix", "refactor.rewrite"] }),
            false => json!(true),
        };
        let commands = [commands::MIGRATE, commands::PREVIEW, commands::IGNORE];
        json!({
            "serverInfo": { "name": "cuport", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {
                    "openClose": true,
                    "change": lsp::TextDocumentSyncKind::Full,
                    "save": true,
                },
                "hoverProvider": true,
                "codeActionProvider": actions,
                "executeCommandProvider": { "commands": commands },
                "workspace": {
                    "workspaceFolders": { "supported": true, "changeNotifications": true },
                },
            },
        })
    }

    fn note(&mut self, method: &str, params: Value) -> Result<()> {
        match method.into() {
            LspNotificationMethod::Initialized => self.watch_files()?,
            LspNotificationMethod::CancelRequest => {
                let id: RequestId = parse(params["id"].clone())?;
                self.commands.cancel(|call| *call == id, &mut self.client)?;
            }
            LspNotificationMethod::TextDocumentDidOpen => {
                let item = parse::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                if let Some(path) = convert::path(&item.uri) {
                    let document = Document {
                        uri: item.uri.clone(),
                        version: item.version,
                        text: item.text,
                    };
                    self.workspace.documents.insert(path, document);
                    self.touch(&item.uri);
                }
            }
            LspNotificationMethod::TextDocumentDidChange => self.change(parse(params)?)?,
            LspNotificationMethod::TextDocumentDidSave => {
                let params: lsp::DidSaveTextDocumentParams = parse(params)?;
                self.touch(&params.text_document.uri);
            }
            LspNotificationMethod::TextDocumentDidClose => {
                let params: lsp::DidCloseTextDocumentParams = parse(params)?;
                let uri = params.text_document.uri;
                self.workspace.documents.retain(|_, open| open.uri != uri);
                self.touch(&uri);
                self.publish(uri, None, Vec::new())?;
            }
            LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                for change in parse::<lsp::DidChangeWatchedFilesParams>(params)?.changes {
                    self.touch(&change.uri);
                }
            }
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                let event = parse::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let path = |folder: &lsp::WorkspaceFolder| convert::path(&folder.uri);
                let removed: Vec<_> = event.removed.iter().filter_map(path).collect();
                let folders = &mut self.workspace.folders;
                folders.retain(|folder| !removed.contains(folder));
                folders.extend(event.added.iter().filter_map(path));
                self.workspace.forget();
                self.stale = self.workspace.documents.keys().cloned().collect();
            }
            _ => {}
        }
        Ok(())
    }

    fn watch_files(&mut self) -> Result<()> {
        const PATTERN: &str = "**/{*.cu,*.cuh,*.c,*.cc,*.cpp,*.cxx,*.h,*.hh,*.hpp,*.hxx,*.inl,\
            *.inc,*.ipp,*.tpp,*.toml,*.mk,*.cmake,[Mm]akefile*,GNUmakefile,CMakeLists.txt,\
            compile_commands.json}";
        if std::mem::take(&mut self.client.can.watch_files) {
            let registrations = vec![lsp::Registration {
                id: "files".to_owned(),
                method: LspNotificationMethod::WorkspaceDidChangeWatchedFiles.to_string(),
                register_options: Some(json!({ "watchers": [{ "globPattern": PATTERN }] })),
            }];
            self.client
                .request::<lsp::RegistrationRequest>(lsp::RegistrationParams { registrations })?;
        }
        Ok(())
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> Result<()> {
        use lsp::TextDocumentContentChangeEvent::*;
        let uri = &params.text_document.text_document_identifier.uri;
        let mut documents = self.workspace.documents.values_mut();
        let document = documents.find(|open| open.uri == *uri);
        let document = document.with_context(|| format!("{uri} is not open"))?;
        document.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
                TextDocumentContentChangePartial(part) => {
                    let lines = Lines::new(&document.text);
                    let start = lines.offset(part.range.start);
                    let end = lines.offset(part.range.end).max(start);
                    document.text.replace_range(start..end, &part.text);
                }
            }
        }
        self.touch(uri);
        Ok(())
    }

    /// Any file may change what is found in the others.
    fn touch(&mut self, uri: &Uri) {
        if let Some(path) = convert::path(uri) {
            self.workspace.touch(&path);
            let others = self.workspace.documents.keys().filter(|key| **key != path);
            self.stale = others.cloned().collect();
            self.stale.push_front(path);
        }
    }

    fn view(&mut self, uri: &Uri) -> Option<View<'_>> {
        self.workspace.view(&convert::path(uri)?)
    }
}
