//! Carries JSON-RPC messages. `lsp_server`'s own reader would end at a malformed one, unanswered.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::thread;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use lsp_server::{ErrorCode, Message};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// How the client is reached. It listens on a pipe or a port, and the server connects.
#[derive(Clone, Debug)]
pub enum Channel {
    Stdio,
    Pipe(PathBuf),
    Port(u16),
}

/// What the server waits for.
pub enum Event {
    Message(Message),
    /// The answer to what is no message.
    Malformed(Value),
    /// The client has closed the channel, or has died.
    Gone,
}

/// A request that is refused with a code of the protocol's.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
pub struct Refusal(pub ErrorCode, pub String);

pub fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params)
        .map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

impl Channel {
    /// Sends what arrives to `events`, from a thread, and returns the way back.
    pub fn open(&self, events: Sender<Event>) -> Result<Box<dyn Write>> {
        let (input, output): (Box<dyn Read + Send>, Box<dyn Write>) = match self {
            Channel::Stdio => (Box::new(io::stdin()), Box::new(io::stdout())),
            Channel::Port(port) => {
                let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, *port));
                let stream = stream.with_context(|| format!("cannot connect to port {port}"))?;
                (Box::new(stream.try_clone()?), Box::new(stream))
            }
            #[cfg(unix)]
            Channel::Pipe(path) => {
                let stream = std::os::unix::net::UnixStream::connect(path);
                let stream =
                    stream.with_context(|| format!("cannot connect to {}", path.display()))?;
                (Box::new(stream.try_clone()?), Box::new(stream))
            }
            #[cfg(not(unix))]
            Channel::Pipe(_) => anyhow::bail!("--pipe needs Unix sockets; use --stdio or --port"),
        };
        thread::spawn(move || {
            let mut input = BufReader::new(input);
            while let Ok(event) = read(&mut input) {
                drop(events.send(event));
            }
            drop(events.send(Event::Gone));
        });
        Ok(output)
    }
}

pub fn write(out: &mut dyn Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    out.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    out.flush()
}

fn read(input: &mut impl BufRead) -> io::Result<Event> {
    let (mut length, mut is_utf8, mut has_header) = (None, true, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let line = line.trim().to_ascii_lowercase();
        if line.is_empty() && has_header {
            break;
        }
        has_header |= !line.is_empty();
        // After a frame of the wrong length, the rest of its body comes before the next header.
        if let Some((_, value)) = line.rsplit_once_str("content-length:") {
            length = value.trim().to_str_lossy().parse::<u64>().ok();
        } else if let Some((_, charset)) = line.rsplit_once_str("charset=") {
            is_utf8 = matches!(charset.trim_with(|c| c == '"'), b"utf-8" | b"utf8");
        }
    }
    let unparsed = |why: &str| Ok(refusal(&Value::Null, ErrorCode::ParseError, why));
    let Some(length) = length else {
        return unparsed("the header has no Content-Length");
    };
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    match serde_json::from_slice(&body) {
        _ if !is_utf8 => unparsed("the only charset is utf-8"),
        Ok(json) => Ok(classify(json)),
        Err(error) => unparsed(&error.to_string()),
    }
}

fn classify(json: Value) -> Event {
    let id = json.get("id").cloned();
    let is_call = json.get("method").is_some();
    let is_structured = matches!(
        json["params"],
        Value::Null | Value::Array(_) | Value::Object(_)
    );
    let is_response = !is_call && (json.get("result").is_some() || json.get("error").is_some());
    let message = match &id {
        // A response is never answered, not even one that names no request.
        _ if is_response => {
            let unknown = || lsp_server::Response::new_ok(0.into(), ()).into();
            Some(serde_json::from_value(json).map_or_else(|_| unknown(), Message::Response))
        }
        _ if json["jsonrpc"] != "2.0" || !is_structured => None,
        Some(_) => serde_json::from_value(json).ok().map(Message::Request),
        None => serde_json::from_value(json).ok().map(Message::Notification),
    };
    let id = id.filter(|id| id.is_number() || id.is_string());
    let why = "this is no request, response or notification of JSON-RPC 2.0";
    let invalid = || refusal(&id.unwrap_or_default(), ErrorCode::InvalidRequest, why);
    message.map_or_else(invalid, Event::Message)
}

fn refusal(id: &Value, code: ErrorCode, message: &str) -> Event {
    let error = json!({ "code": code as i32, "message": message });
    Event::Malformed(json!({ "jsonrpc": "2.0", "id": id, "error": error }))
}
