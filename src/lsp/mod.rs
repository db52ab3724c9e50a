//! The language server. `server` holds its state; each other file has one job.

mod actions;
mod client;
mod commands;
mod convert;
mod migrate;
mod parent;
mod server;
mod transport;
mod workspace;

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::Result;

pub use self::transport::Channel;
use self::transport::Event;
use crate::load::Request;
use crate::rules::Rules;

/// Merges the command line with the settings that hold for some paths.
pub type Resolve<'a> = &'a dyn Fn(&[PathBuf]) -> Result<(Request, Rules)>;

/// Serves until the client leaves or the process `parent` ends. Returns whether the client shut the
/// server down properly.
pub fn serve(channel: &Channel, parent: Option<i32>, resolve: Resolve) -> Result<bool> {
    let (sender, events) = mpsc::channel();
    let client = client::Client::new(channel.open(sender.clone())?);
    if let Some(parent) = parent {
        parent::watch(parent, sender.clone());
    }
    let mut server = server::Server::new(client, sender, resolve);
    loop {
        // Waiting messages go first, so that a burst of keystrokes is analysed once.
        let event = match events.try_recv() {
            Ok(event) => event,
            Err(_) if server.publish_next()? => continue,
            Err(_) => events.recv().unwrap_or(Event::Gone),
        };
        if server.handle(event)?.is_break() {
            return Ok(server.is_shut_down());
        }
    }
}
