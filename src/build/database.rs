//! Reads the flags in a `compile_commands.json`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Compiles;
use super::invocation::{Invocation, Tool, is_launcher};
use super::tree::{self, Script, Tree};
use crate::source::BuildSystem;
use crate::source::bom_length;

#[derive(Deserialize)]
pub struct Entry {
    directory: String,
    file: String,
    #[serde(default)]
    command: String,
    #[serde(default)]
    arguments: Vec<String>,
}

pub fn parse(script: &Script) -> serde_json::Result<Vec<Entry>> {
    serde_json::from_str(&script.text[bom_length(script.text.as_bytes())..])
}

pub fn compiles(tree: &Tree) -> Compiles {
    let mut compiles = Compiles::default();
    for (source, call) in calls(tree) {
        compiles.add(&source, &call.flags);
    }
    compiles
}

pub fn compiled_by_nvcc(tree: &Tree) -> BTreeMap<String, Vec<String>> {
    let calls = calls(tree).into_iter();
    let of_nvcc = calls.filter(|(_, call)| call.tool == Tool::Nvcc);
    of_nvcc
        .map(|(source, call)| (source, call.flags.defines))
        .collect()
}

/// Each source, with a command that compiled it.
fn calls(tree: &Tree) -> Vec<(String, Invocation)> {
    let mut calls = Vec::new();
    for script in tree.scripts(BuildSystem::Database) {
        for entry in parse(script).unwrap_or_default() {
            let mut words = entry.arguments;
            words.extend(shlex::split(&entry.command).unwrap_or_default());
            let written = tree.resolve(tree::parent(&script.path), &entry.directory);
            let written_file = tree.resolve(&written, &entry.file);
            // A database names the folder that the project was in when it was written.
            let mut cuts = written_file.match_indices('/').map(|(at, _)| at);
            let moved = cuts.find(|&at| {
                written_file.starts_with('/') && tree.paths.contains(&written_file[at + 1..])
            });
            let relocate = |text: &str| match moved {
                Some(at) if at > 0 => text.replace(&written_file[..at], &tree::absolute("")),
                _ => text.to_owned(),
            };
            let dir = tree.resolve("", &relocate(&written));
            let words: Vec<String> = words
                .iter()
                .skip_while(|w| is_launcher(w))
                .map(|w| relocate(w))
                .collect();
            let call = Invocation::of_compiler(tree, &dir, &words);
            calls.push((tree.resolve("", &relocate(&written_file)), call));
        }
    }
    calls
}
