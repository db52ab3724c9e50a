//! Reading and migrating build files. The fixtures under `fixtures/projects` compile for real.
#![cfg(unix)]

mod cmake;
mod harness;
mod make;
mod make_reports;
mod read;
