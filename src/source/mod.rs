//! Finds a project's files and holds their bytes and its settings.

pub mod config;
pub mod includes;
mod project;

pub use project::{Kind, Project, Settings, SourceFile, Target};
