//! Finds a project's files and holds their bytes and its settings.

mod project;

pub use project::{Kind, Project, Settings, SourceFile, Target};
