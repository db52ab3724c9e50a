//! Reads a project from the disk.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::rules::Rules;
use crate::source::{Kind, Project, Settings, SourceFile};

/// What to load. Its paths are absolute, or relative to the working folder.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    pub root: Option<PathBuf>,
    /// Folders that are no input, such as the output folder.
    pub skip: Vec<PathBuf>,
    pub settings: Settings,
}

pub fn project(request: &Request, _rules: &Rules) -> Result<Project> {
    let root = fs::canonicalize(request.root.as_ref().unwrap_or(&request.paths[0]))?;
    let mut project = Project {
        root: root.clone(),
        settings: request.settings.clone(),
        ..Project::default()
    };
    for entry in ignore::WalkBuilder::new(&root)
        .sort_by_file_name(Ord::cmp)
        .build()
    {
        let entry = entry?;
        let path = entry.path().strip_prefix(&root)?.to_owned();
        match Kind::of_source(&path) {
            _ if !entry.path().is_file() => {}
            Some(kind) => {
                let text = fs::read(entry.path())?;
                project.files.push(SourceFile { path, kind, text });
            }
            None => project.assets.push(path),
        }
    }
    Ok(project)
}
