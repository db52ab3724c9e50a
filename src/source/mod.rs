//! Finds a project's files and holds their bytes and its settings.

mod build_names;
pub mod config;
pub mod includes;
mod project;

pub use build_names::{BuildSystem, is_build_file};
pub use project::{Kind, Project, Settings, SourceFile, Target};
