//! Answers to hover and code action requests.

use std::collections::{BTreeSet, HashMap};

use bstr::ByteSlice;
use lsp_types::{
    CodeAction, CodeActionKind, Command, Hover, MarkupContent, MarkupKind, Position, Range,
    TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::Capabilities;
use super::commands::{IGNORE, MIGRATE, PREVIEW};
use super::convert::{self, Lines};
use super::workspace::View;
use crate::diagnostic::{Code, Diagnostic, ignore};
use crate::source::{Kind, line_end};

/// The part of a code action request that counts. The rest holds other servers' diagnostics.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ActionRequest {
    pub text_document: TextDocumentIdentifier,
    range: Range,
    context: ActionContext,
}

#[derive(Deserialize)]
struct ActionContext {
    only: Option<Vec<String>>,
}

pub fn hover(view: &View, position: Position, can: Capabilities) -> Option<Hover> {
    let lines = Lines::new(&view.document.text);
    let offset = lines.offset(position);
    let rules = view.analysis.rules();
    let mut sections = Vec::new();
    let mut range = None;
    let mut explained = BTreeSet::new();
    if let Some((name, at)) = view.analysis.name_at(view.file, offset)
        && let Some(text) = rules.explain(&name)
    {
        explained.extend(rules.describe(&name).and_then(|found| found.code));
        sections.extend(new_line(view, offset));
        sections.push(text);
        range = Some(at);
    }
    for found in view.diagnostics() {
        if found.range.contains(&offset) && explained.insert(found.code) {
            sections.push(found.code.article());
            range.get_or_insert(found.range.clone());
        }
    }
    let contents = MarkupContent {
        kind: if can.markdown {
            MarkupKind::Markdown
        } else {
            MarkupKind::PlainText
        },
        value: sections.join("\n---\n\n"),
    };
    Some(Hover {
        contents: contents.into(),
        range: Some(lines.range(&range?)),
    })
}

/// The code that the migration writes for the line at `offset`, if that changes.
fn new_line(view: &View, offset: usize) -> Option<String> {
    let (old, new) = (&view.document.text, view.migration().output.as_ref()?);
    let start = old[..offset].rfind('\n').map_or(0, |end| end + 1);
    let line = old[start..].split_inclusive('\n').next()?;
    let rows = new.text.lines().zip(&new.origins);
    let own = rows.filter(|(_, origin)| (start..start + line.len()).contains(origin));
    let code = bstr::join("\n", own.map(|(row, _)| row.trim()));
    let code = code.trim().to_str_lossy();
    // Indented, a block of code ends at no fence that the source may hold.
    (!code.is_empty() && code != line.trim()).then(|| {
        format!(
            "This line becomes:\n\n    {}\n",
            code.replace('\n', "\n    ")
        )
    })
}

pub fn code_actions(view: &View, params: &ActionRequest, can: Capabilities) -> Value {
    let lines = Lines::new(&view.document.text);
    let selected = params.range.start.line..=params.range.end.line;
    let mut offered = BTreeSet::new();
    let mut actions = Vec::new();
    for found in view.diagnostics() {
        let at = lines.range(&found.range);
        let is_selected = at.start.line <= *selected.end() && *selected.start() <= at.end.line;
        if is_selected
            && found.code != Code::Internal
            && offered.insert((at.start.line, found.code))
        {
            actions.push(ignore_action(view, found, &lines));
        }
    }
    if kind(view) != Kind::Build {
        let target = view.analysis.rules().target.name().to_uppercase();
        let command = |title: String, command: &str| CodeAction {
            kind: Some(CodeActionKind::RefactorRewrite),
            command: Some(Command {
                title: title.clone(),
                command: command.to_owned(),
                arguments: Some(vec![view.document.uri.as_str().into()]),
                ..Default::default()
            }),
            title,
            ..Default::default()
        };
        actions.push(command(format!("Preview the diff to {target}"), PREVIEW));
        if can.move_files {
            actions.push(command(format!("Migrate this file to {target}"), MIGRATE));
        }
    }
    if let Some(only) = &params.context.only {
        let is_wanted = |kind: &CodeActionKind| {
            let kind = format!("{}.", kind.as_str());
            (only.iter()).any(|wanted| wanted.is_empty() || kind.starts_with(&format!("{wanted}.")))
        };
        actions.retain(|action| action.kind.as_ref().is_some_and(is_wanted));
    }
    if can.action_literals {
        return json!(actions);
    }
    let as_command = |action: CodeAction| {
        let applying = Command {
            title: action.title,
            command: IGNORE.to_owned(),
            arguments: Some(vec![json!(action.edit)]),
            ..Default::default()
        };
        action.command.or(can.apply_edit.then_some(applying))
    };
    json!(Vec::from_iter(actions.into_iter().filter_map(as_command)))
}

fn kind(view: &View) -> Kind {
    view.analysis.project().files[view.file].kind
}

fn ignore_action(view: &View, found: &Diagnostic, lines: &Lines) -> CodeAction {
    let text = &view.document.text;
    let mut start = ignore::joined_line_start(text.as_bytes(), found.range.start);
    if text[start..].starts_with('\u{feff}') {
        start += '\u{feff}'.len_utf8();
    }
    let line = &text[start..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let opener = if kind(view) == Kind::Build { "#" } else { "//" };
    let end = line_end(text.as_bytes(), start);
    let code = found.code.name();
    let edit = TextEdit {
        range: lines.range(&(start..start)),
        new_text: format!("{indent}{opener} cuport: ignore {code}{end}"),
    };
    CodeAction {
        title: format!("Ignore {code} on this line"),
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![convert::diagnostic(found, lines)]),
        edit: Some(WorkspaceEdit {
            changes: Some(HashMap::from([(view.document.uri.clone(), vec![edit])])),
            ..Default::default()
        }),
        ..Default::default()
    }
}
