//! Shows or writes a migration. Nothing here decides what a file becomes.

pub mod baseline;
pub mod colour;
pub mod findings;
pub mod folder;
pub mod github;
pub mod gitlab;
pub mod html;
pub mod identity;
mod journal;
pub mod json;
pub mod markdown;
mod merge;
mod on_disk;
pub mod patch;
mod plan;
pub mod sarif;
pub mod since;
mod stage;
pub mod stat;
pub mod state;
pub mod terminal;
pub mod tree;
mod words;
