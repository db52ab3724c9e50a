//! Reads a project's Python where it belongs to a PyTorch extension, or holds the only kernels.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::Loader;
use crate::python;
use crate::source::{Kind, Target};

impl Loader<'_> {
    pub(super) fn add_python(&mut self) -> Result<()> {
        if self.project.settings.target != Target::Sycl {
            return Ok(());
        }
        let is_candidate = |path: &&PathBuf| {
            python::is_python(path)
                && !path.starts_with("cuport")
                && self.selection.includes(&self.project.root, path)
        };
        let paths = Vec::from_iter(self.assets.iter().filter(is_candidate));
        let read = |path: &&PathBuf| Some(((*path).clone(), self.small_text(path)?));
        let mut files: Vec<_> = paths.par_iter().filter_map(read).collect();
        files.retain(|(_, text)| python::matters(text));

        let has_cuda = self.project.files.iter().any(|it| it.kind == Kind::Cuda);
        let is_extension = python::builds_kernels(&self.project)
            || (files.iter()).any(|(_, text)| python::builds_its_kernels(text, has_cuda))
            || (!files.is_empty() && python::has_torch_sources(&self.project));
        files.retain(|(path, text)| {
            is_extension || (!has_cuda && python::has_library_kernels(path, text))
        });
        let as_build = |(path, _)| (path, Some(Kind::Build));
        self.add(files.into_iter().map(as_build).collect())?;
        // A build computes its sources' names in any way that Python can.
        self.project.settings.keep_names |= python::builds_kernels(&self.project);
        Ok(())
    }
}
