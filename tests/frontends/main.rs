//! The editor, pull request and report front ends, and users' rules, driven through the binary.
//!
//! These programs must be on PATH: git, node, npm, chromium, nvim (0.11 or later), actionlint,
//! pre-commit and check-jsonschema.

mod client;
mod diff;
mod editors;
mod formats;
mod integrations;
mod lsp;
mod only_new;
mod protocol;
mod report;
mod rules;
mod samples;
#[path = "../sandbox/mod.rs"]
mod sandbox;
