//! Runs the commands behind the code actions, and follows up on what the client makes of them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use lsp_server::{ErrorCode, RequestId, Response};
use lsp_types::{self as lsp, MessageType, Uri, WorkspaceEdit};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::Client;
use super::convert;
use super::migrate::Plan;
use super::transport::{Refusal, parse};
use super::workspace::Workspace;
use crate::output::guard::{Maker, Product};

pub const MIGRATE: &str = "cuport.migrateFile";
pub const PREVIEW: &str = "cuport.previewFile";
/// Carries the edit of an action for a client whose actions are commands only.
pub const IGNORE: &str = "cuport.ignoreLine";

/// Each preview has a new folder, so there is none to replace.
const PATCH: Product = Product {
    name: "a preview",
    maker: |_| Maker::Other,
};

#[derive(Default)]
pub struct Commands {
    /// By the id of the server's request.
    waiting: BTreeMap<RequestId, Waiting>,
    previews: Vec<TempDir>,
}

enum Waiting {
    /// The command `call` ends as its edit does. The remarks hold only once that is applied.
    Edit {
        call: RequestId,
        remarks: Vec<String>,
    },
    Preview(PathBuf),
}

impl Commands {
    /// The result, or `None` if the answer to `call` must wait for the client.
    pub fn execute(
        &mut self,
        call: &RequestId,
        params: lsp::ExecuteCommandParams,
        workspace: &mut Workspace,
        client: &mut Client,
    ) -> Result<Option<Value>> {
        let (command, arguments) = (params.command.as_str(), json!(params.arguments));
        if command == IGNORE {
            let (edit,) = parse(arguments)?;
            ensure!(
                client.can.apply_edit,
                "this editor takes no edits from a server"
            );
            return self.apply(call, "Ignore", edit, Vec::new(), client);
        }
        if ![MIGRATE, PREVIEW].contains(&command) {
            let why = format!("unknown command {command}");
            return Err(Refusal(ErrorCode::InvalidParams, why).into());
        }
        let (uri,): (Uri,) = parse(arguments)?;
        ensure!(
            command == PREVIEW || client.can.move_files,
            "this editor cannot create and rename files for a server; use `cuport migrate`"
        );
        // Not every client reports changes on disk, and an edit must fit the files as they are.
        workspace.forget();
        let view = convert::path(&uri).and_then(|path| workspace.view(&path));
        let view = view.with_context(|| format!("{uri} is no open file of a project"))?;
        let plan = Plan::new(&view)?;
        if plan.is_empty() {
            client.show(MessageType::Info, "this file needs no change")?;
            return Ok(Some(Value::Null));
        }
        if command == PREVIEW {
            let patch = plan.patch()?;
            self.preview(plan.patch_name(), &patch, client)?;
            return Ok(Some(String::from_utf8_lossy(&patch).into()));
        }
        let edit = plan.workspace_edit()?;
        self.apply(call, "Migrate with cuport", edit, plan.remarks, client)
    }

    fn apply(
        &mut self,
        call: &RequestId,
        label: &str,
        edit: WorkspaceEdit,
        remarks: Vec<String>,
        client: &mut Client,
    ) -> Result<Option<Value>> {
        let id =
            client.request::<lsp::ApplyWorkspaceEditRequest>(lsp::ApplyWorkspaceEditParams {
                label: Some(label.to_owned()),
                edit,
                metadata: None,
            })?;
        let call = call.clone();
        self.waiting.insert(id, Waiting::Edit { call, remarks });
        Ok(None)
    }

    fn preview(&mut self, name: PathBuf, patch: &[u8], client: &mut Client) -> Result<()> {
        let folder = TempDir::with_prefix("cuport-")?;
        let path = folder.path().join(name);
        PATCH.write(&path, patch)?;
        self.previews.push(folder);
        if !client.can.show_document {
            return name_preview(path, client);
        }
        let id = client.request::<lsp::ShowDocumentRequest>(lsp::ShowDocumentParams {
            uri: convert::uri(&path)?,
            external: None,
            take_focus: Some(true),
            selection: None,
        })?;
        self.waiting.insert(id, Waiting::Preview(path));
        Ok(())
    }

    /// Takes the client's answer to a request of the server's.
    pub fn answered(&mut self, response: Response, client: &mut Client) -> Result<()> {
        let failed = |error: lsp_server::ResponseError| json!({ "failureReason": error.message });
        let result = response.response_result.unwrap_or_else(failed);
        match self.waiting.remove(&response.id) {
            Some(Waiting::Edit { call, remarks }) if result["applied"] == true => {
                for remark in remarks {
                    client.show(MessageType::Warning, remark)?;
                }
                client.send(Response::new_ok(call, ()))?;
            }
            Some(Waiting::Edit { call, .. }) => {
                let reason = result["failureReason"]
                    .as_str()
                    .unwrap_or("it gave no reason");
                let why = format!(
                    "the editor did not apply the edit ({reason}); undo any part that it did"
                );
                client.send(Response::new_err(
                    call,
                    ErrorCode::RequestFailed as i32,
                    why,
                ))?;
            }
            Some(Waiting::Preview(path)) if result["success"] != true => {
                name_preview(path, client)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends the waiting commands that `is_cancelled` picks, since every request needs an answer.
    pub fn cancel(
        &mut self,
        is_cancelled: impl Fn(&RequestId) -> bool,
        client: &mut Client,
    ) -> Result<()> {
        let picked = |_: &RequestId, waiting: &mut Waiting| matches!(waiting, Waiting::Edit { call, .. } if is_cancelled(call));
        for (_, waiting) in self.waiting.extract_if(.., picked) {
            if let Waiting::Edit { call, .. } = waiting {
                let code = ErrorCode::RequestCanceled as i32;
                client.send(Response::new_err(call, code, "cancelled".to_owned()))?;
            }
        }
        Ok(())
    }
}

fn name_preview(path: PathBuf, client: &mut Client) -> Result<()> {
    Ok(client.show(
        MessageType::Info,
        format!("the diff is in {}", path.display()),
    )?)
}
