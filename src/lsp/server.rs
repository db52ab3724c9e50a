//! Dispatches messages, and publishes diagnostics between them.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use lsp_server::{ErrorCode, Message, Response};
use lsp_types::{self as lsp, LspNotificationMethod, LspRequestMethod, MessageType, Uri};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::convert::{self, Lines};
use super::migrate::Plan;
use super::transport::{notify, request, send, show};
use super::workspace::{Document, View, Workspace};
use super::{Resolve, actions};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server<'a> {
    phase: Phase,
    client: lsp::ClientCapabilities,
    workspace: Workspace<'a>,
    /// The documents whose published diagnostics may be out of date, the most urgent first.
    stale: VecDeque<PathBuf>,
    previews: Vec<TempDir>,
}

/// A request that is refused with a code of the protocol's.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Refusal(ErrorCode, String);

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params)
        .map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

impl<'a> Server<'a> {
    pub fn new(resolve: Resolve<'a>) -> Self {
        Server {
            phase: Phase::Starting,
            client: Default::default(),
            workspace: Workspace::new(resolve),
            stale: VecDeque::new(),
            previews: Vec::new(),
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    /// Fails only if the client can no longer be written to.
    pub fn handle(&mut self, message: Message) -> Result<ControlFlow<()>> {
        match message {
            Message::Request(call) => {
                let answer = self.guarded(|server| server.answer(&call.method, call.params));
                send(match answer {
                    Ok(result) => Response::new_ok(call.id, result),
                    Err(error) => {
                        let refusal = error.downcast_ref::<Refusal>();
                        let code = refusal.map_or(ErrorCode::RequestFailed, |refusal| refusal.0);
                        Response::new_err(call.id, code as i32, format!("{error:#}"))
                    }
                })?;
            }
            Message::Notification(note) if note.method == "exit" => {
                return Ok(ControlFlow::Break(()));
            }
            Message::Notification(note) if self.phase == Phase::Running => {
                if let Err(error) = self.guarded(|server| server.note(&note.method, note.params)) {
                    anstream::eprintln!("cuport: {}: {error:#}", note.method);
                }
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    /// Publishes the diagnostics of one stale document. Returns whether there was one.
    pub fn publish_next(&mut self) -> Result<bool> {
        let Some(path) = self.stale.pop_front() else {
            return Ok(false);
        };
        let diagnostics = self.guarded(|server| {
            let Some(view) = server.workspace.view(&path)? else {
                return Ok(Vec::new());
            };
            let lines = Lines::new(&view.document.text);
            let found = view.diagnostics();
            let converted = found.iter().map(|one| convert::diagnostic(one, &lines));
            Ok(converted.collect())
        });
        match (diagnostics, self.workspace.documents.get(&path)) {
            (Err(error), _) => show(MessageType::Error, error)?,
            (Ok(diagnostics), Some(document)) => {
                publish(document.uri.clone(), Some(document.version), diagnostics)?;
            }
            (Ok(_), None) => {}
        }
        Ok(true)
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        outcome.unwrap_or_else(|_| Err(anyhow!("a fault in cuport; the server's log has it")))
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value> {
        let refuse = |code, why: &str| Err(Refusal(code, format!("{method}: {why}")).into());
        match (self.phase, method.into()) {
            (Phase::Starting, LspRequestMethod::Initialize) => Ok(self.initialize(parse(params)?)),
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "initialize first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
            (_, LspRequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                self.stale.clear();
                Ok(Value::Null)
            }
            (_, LspRequestMethod::TextDocumentHover) => {
                let at = parse::<lsp::HoverParams>(params)?.text_document_position_params;
                let view = self.view(&at.text_document.uri)?;
                Ok(json!(
                    view.and_then(|view| actions::hover(&view, at.position))
                ))
            }
            (_, LspRequestMethod::TextDocumentCodeAction) => {
                let params: lsp::CodeActionParams = parse(params)?;
                let can_move_files = self.can_move_files();
                let view = self.view(&params.text_document.uri)?;
                let offers = view.map(|view| actions::code_actions(&view, &params, can_move_files));
                Ok(json!(offers.unwrap_or_default()))
            }
            (_, LspRequestMethod::WorkspaceExecuteCommand) => self.execute(parse(params)?),
            _ => refuse(ErrorCode::MethodNotFound, "not supported"),
        }
    }

    fn initialize(&mut self, params: lsp::InitializeParams) -> Value {
        let folders = params.workspace_folders_initialize_params.workspace_folders;
        #[expect(deprecated, reason = "some clients send no folders")]
        let uris = match folders {
            Some(lsp::WorkspaceFolders::WorkspaceFolderList(list)) if !list.is_empty() => {
                list.into_iter().map(|folder| folder.uri).collect()
            }
            _ => Vec::from_iter(params.root_uri),
        };
        self.workspace.folders = uris.iter().filter_map(convert::path).collect();
        self.client = params.capabilities;
        self.phase = Phase::Running;
        json!({
            "serverInfo": { "name": "cuport", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": {
                    "openClose": true,
                    "change": lsp::TextDocumentSyncKind::Full,
                    "save": true,
                },
                "hoverProvider": true,
                "codeActionProvider": { "codeActionKinds": ["quickfix", "refactor.rewrite"] },
                "executeCommandProvider": { "commands": [actions::MIGRATE, actions::PREVIEW] },
                "workspace": {
                    "workspaceFolders": { "supported": true, "changeNotifications": true },
                },
            },
        })
    }

    fn note(&mut self, method: &str, params: Value) -> Result<()> {
        match method.into() {
            LspNotificationMethod::Initialized => self.watch_files()?,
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
                publish(uri, None, Vec::new())?;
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

    fn watch_files(&self) -> Result<()> {
        const PATTERN: &str = "**/{*.cu,*.cuh,*.c,*.cc,*.cpp,*.cxx,*.h,*.hh,*.hpp,*.hxx,*.inl,\
            *.inc,*.toml,*.mk,*.cmake,Makefile,CMakeLists.txt}";
        let workspace = self.client.workspace.as_ref();
        let watching = workspace.and_then(|workspace| workspace.did_change_watched_files.as_ref());
        if watching.is_some_and(|watching| watching.dynamic_registration == Some(true)) {
            let registrations = vec![lsp::Registration {
                id: "files".to_owned(),
                method: LspNotificationMethod::WorkspaceDidChangeWatchedFiles.to_string(),
                register_options: Some(json!({ "watchers": [{ "globPattern": PATTERN }] })),
            }];
            request::<lsp::RegistrationRequest>(lsp::RegistrationParams { registrations })?;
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

    fn view(&mut self, uri: &Uri) -> Result<Option<View<'_>>> {
        convert::path(uri).map_or(Ok(None), |path| self.workspace.view(&path))
    }

    fn can_move_files(&self) -> bool {
        use lsp::ResourceOperationKind::{Create, Rename};
        let workspace = self.client.workspace.as_ref();
        let edits = workspace.and_then(|workspace| workspace.workspace_edit.as_ref());
        let operations = edits.and_then(|edits| edits.resource_operations.as_ref());
        operations.is_some_and(|all| all.contains(&Create) && all.contains(&Rename))
    }

    fn execute(&mut self, params: lsp::ExecuteCommandParams) -> Result<Value> {
        if ![actions::MIGRATE, actions::PREVIEW].contains(&params.command.as_str()) {
            let why = format!("unknown command {}", params.command);
            return Err(Refusal(ErrorCode::InvalidParams, why).into());
        }
        let (uri,): (Uri,) = parse(json!(params.arguments))?;
        // Not every client reports changes on disk, and an edit must fit the files as they are.
        self.workspace.forget();
        let view = self.view(&uri)?;
        let view = view.with_context(|| format!("{uri} is no open file of a project"))?;
        let plan = Plan::new(&view)?;
        if plan.is_empty() {
            show(MessageType::Info, "this file needs no change")?;
            return Ok(Value::Null);
        }
        if params.command == actions::PREVIEW {
            let (name, patch) = (plan.patch_name(), plan.patch()?);
            self.preview(name, &patch)?;
            return Ok(String::from_utf8_lossy(&patch).into());
        }
        request::<lsp::ApplyWorkspaceEditRequest>(lsp::ApplyWorkspaceEditParams {
            label: Some("Migrate with cuport".to_owned()),
            edit: plan.workspace_edit()?,
            metadata: None,
        })?;
        for remark in plan.remarks {
            show(MessageType::Warning, remark)?;
        }
        Ok(Value::Null)
    }

    fn preview(&mut self, name: PathBuf, patch: &[u8]) -> Result<()> {
        let folder = TempDir::with_prefix("cuport-")?;
        let path = folder.path().join(name);
        std::fs::write(&path, patch)?;
        self.previews.push(folder);
        let window = self.client.window.as_ref();
        match window.and_then(|window| window.show_document.as_ref()) {
            Some(showing) if showing.support => {
                request::<lsp::ShowDocumentRequest>(lsp::ShowDocumentParams {
                    uri: convert::uri(&path)?,
                    external: None,
                    take_focus: Some(true),
                    selection: None,
                })?;
            }
            _ => show(
                MessageType::Info,
                format!("the diff is in {}", path.display()),
            )?,
        }
        Ok(())
    }
}

fn publish(uri: Uri, version: Option<i32>, diagnostics: Vec<lsp::Diagnostic>) -> Result<()> {
    let params = lsp::PublishDiagnosticsParams::new(uri, version, diagnostics);
    Ok(notify::<lsp::PublishDiagnosticsNotification>(params)?)
}
