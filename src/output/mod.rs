//! Shows or writes a migration. Nothing here decides what a file becomes.

pub mod findings;
pub mod folder;
pub mod git;
mod journal;
pub mod json;
mod merge;
mod on_disk;
pub mod patch;
mod plan;
mod stage;
pub mod state;
pub mod terminal;
pub mod tree;
