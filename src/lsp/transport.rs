//! Messages to and from the client.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{Message, Notification, Request};
use lsp_types::{MessageType, ShowMessageNotification, ShowMessageParams};

/// Reads standard input on a thread. `lsp_server::Connection` would end at a malformed message.
pub fn listen() -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    anstream::eprintln!("cuport: skipped a message: {:.200}", error.to_string());
                }
                Ok(None) | Err(_) => break,
            }
        }
    });
    receiver
}

pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub fn notify<N: lsp_types::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.to_string(), params))
}

pub fn request<R: lsp_types::Request>(params: R::Params) -> io::Result<()> {
    static NEXT_ID: AtomicI32 = AtomicI32::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    send(Request::new(id.into(), R::METHOD.to_string(), params))
}

pub fn show(kind: MessageType, message: impl std::fmt::Display) -> io::Result<()> {
    let message = format!("cuport: {message:#}");
    notify::<ShowMessageNotification>(ShowMessageParams { kind, message })
}
