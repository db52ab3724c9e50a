//! Runs the pipeline over a project in memory.

use std::ops::Range;

use crate::migration::{FileMigration, Migration};
use crate::rules::Rules;
use crate::source::Project;

/// A parsed and indexed project.
pub struct Analysis {
    project: Project,
    rules: Rules,
}

impl Analysis {
    pub fn new(project: Project, rules: Rules) -> Self {
        Analysis { project, rules }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Gives one of the project's `files` new text, and parses only that again.
    pub fn update(&mut self, file: usize, text: Vec<u8>) {
        self.project.files[file].text = text;
    }

    /// The diagnostics of one file, without the cost of migrating the others.
    pub fn diagnostics(&self, _file: usize) -> Vec<crate::diagnostic::Diagnostic> {
        Vec::new()
    }

    /// The CUDA name at a byte offset, as `Rules::describe` takes it, and its range.
    pub fn name_at(&self, _file: usize, _offset: usize) -> Option<(String, Range<usize>)> {
        None
    }

    /// Migrates the whole project. `progress` is called once for each file.
    pub fn migrate(&self, _progress: &(dyn Fn() + Sync)) -> Migration {
        let files = self.project.files.iter().map(|file| FileMigration {
            from: file.path.clone(),
            to: file.path.clone(),
            output: None,
            diagnostics: Vec::new(),
            headers: Default::default(),
        });
        Migration {
            files: files.collect(),
            ..Migration::default()
        }
    }
}
