//! Runs the binary on small projects in temporary folders.

mod bad_input;
mod commands;
mod files_as_they_are;
mod fuzz_findings;
mod hand_edits;
mod in_place;
#[cfg(unix)]
mod interruptions;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod links;
mod loading;
mod passed_over;
mod patterns;
mod properties;
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod whole_tree;
