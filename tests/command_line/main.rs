//! Runs the binary on small projects in temporary folders.

#[cfg(unix)]
mod back_ends;
mod bad_input;
mod commands;
mod files_as_they_are;
mod fuzz_findings;
mod guarded_writes;
mod hand_edits;
mod hand_ports;
#[cfg(target_os = "linux")]
mod histories;
mod in_place;
#[cfg(target_os = "linux")]
mod interruptions;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(unix)]
mod links;
mod loading;
mod passed_over;
mod patterns;
mod properties;
mod renames;
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod spelling;
mod stored;
mod support_headers;
mod whole_tree;
