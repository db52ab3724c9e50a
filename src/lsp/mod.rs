//! The language server. `server` holds its state; each other file has one job.

mod actions;
mod convert;
mod migrate;
mod server;
mod transport;
mod workspace;

use std::path::PathBuf;

use anyhow::Result;

use crate::load::Request;
use crate::rules::Rules;

/// Merges the command line with the settings that hold for some paths.
pub type Resolve<'a> = &'a dyn Fn(&[PathBuf]) -> Result<(Request, Rules)>;

/// Serves on standard input and output. Returns whether the client shut the server down properly.
pub fn serve(resolve: Resolve) -> Result<bool> {
    let messages = transport::listen();
    let mut server = server::Server::new(resolve);
    loop {
        // Waiting messages go first, so that a burst of keystrokes is analysed once.
        let message = match messages.try_recv() {
            Ok(message) => message,
            Err(_) if server.publish_next()? => continue,
            Err(_) => match messages.recv() {
                Ok(message) => message,
                Err(_) => break,
            },
        };
        if server.handle(message)?.is_break() {
            break;
        }
    }
    Ok(server.is_shut_down())
}
