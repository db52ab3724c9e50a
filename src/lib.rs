//! Migrates CUDA projects to portable SYCL. `docs/architecture.md` has the map.

pub mod analysis;
pub mod build;
mod checks;
pub mod cli;
pub mod diagnostic;
pub mod edit;
mod export;
pub mod load;
mod lower;
mod lsp;
pub mod migration;
pub mod output;
pub mod ptx;
mod python;
pub mod rules;
pub mod sema;
pub mod source;
pub mod syntax;
#[cfg(unix)]
pub mod verify;
