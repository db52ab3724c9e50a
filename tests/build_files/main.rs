//! Reading and migrating build files. The fixtures under `fixtures/builds` compile for real.
#![cfg(unix)]

mod cmake;
mod driver;
mod harness;
mod kinds;
mod make;
mod make_reports;
mod read;
