//! `cuport lsp`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Status;
use super::options::{FileOptions, ProjectOptions};
use crate::lsp::{self, Channel};

/// Run the language server
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: ProjectOptions,

    #[command(flatten)]
    files: FileOptions,

    /// Serve on standard input and output, which is the default
    #[arg(long, conflicts_with_all = ["pipe", "socket", "port"])]
    stdio: bool,

    /// Connect to the editor at a Unix socket
    #[arg(long, value_name = "PATH", conflicts_with_all = ["socket", "port"])]
    pipe: Option<PathBuf>,

    /// Connect to the editor at a port of this machine
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,

    /// The same as --port, or a word before it
    #[arg(long, value_name = "PORT", hide = true)]
    socket: Option<Option<u16>>,

    /// End when this process does
    #[arg(long = "clientProcessId", value_name = "PID")]
    client_process_id: Option<i32>,

    #[arg(long, hide = true)]
    node_ipc: bool,
}

pub fn run(args: Args) -> Result<Status> {
    ensure!(
        !args.node_ipc,
        "--node-ipc is for servers that run in Node.js; use --stdio"
    );
    let port = args.port.or(args.socket.flatten());
    ensure!(
        args.socket.is_none() || port.is_some(),
        "--socket needs a port"
    );
    let channel = (port.map(Channel::Port)).or(args.pipe.map(Channel::Pipe));
    let resolve = |paths: &[PathBuf]| args.options.resolve(&args.files, paths);
    // The protocol asks for status 1 when the client leaves without a `shutdown` request.
    match lsp::serve(
        &channel.unwrap_or(Channel::Stdio),
        args.client_process_id,
        &resolve,
    )? {
        true => Ok(Status::Done),
        false => Ok(Status::Errors),
    }
}
