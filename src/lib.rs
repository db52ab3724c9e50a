//! Migrates CUDA projects to portable SYCL. `docs/architecture.md` has the map.

pub mod analysis;
pub mod build;
pub mod cli;
pub mod diagnostic;
pub mod edit;
pub mod index;
pub mod load;
pub mod lsp;
pub mod migration;
pub mod output;
pub mod ptx;
pub mod rewrite;
pub mod rules;
pub mod source;
pub mod syntax;
#[cfg(unix)]
pub mod verify;
