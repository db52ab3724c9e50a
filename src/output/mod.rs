//! Shows or writes a migration. Nothing here decides what a file becomes.

pub mod baseline;
pub mod by_hand;
pub mod causes;
pub mod colour;
pub mod findings;
pub mod folder;
pub mod github;
pub mod gitlab;
pub mod guard;
pub mod html;
pub mod identity;
pub mod json;
mod line_hash;
pub mod markdown;
mod on_disk;
pub mod package;
pub mod patch;
pub mod sarif;
mod sealed;
pub mod since;
pub mod stat;
pub mod state;
pub mod terminal;
pub mod tree;
mod words;
