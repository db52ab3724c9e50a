//! `cuport export`: what it refuses, what it writes, and that the kernels compute what SYCL's do.
#![cfg(target_os = "linux")]

mod command;
mod launch;
mod run;
#[path = "../sandbox/mod.rs"]
mod sandbox;
