//! Runs a command with a time limit, and ends it together with its children.

use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::NamedTempFile;

/// A program that prints in an endless loop would fill the disk before its time is up.
const OUTPUT_LIMIT: u64 = 256 << 20;

static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    PrintedTooMuch,
}

impl Ending {
    pub fn is_success(self) -> bool {
        self == Ending::Exited(0)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Ending::Exited(code) => write!(out, "exited with status {code}"),
            Ending::Signalled(signal) => match signal_hook::low_level::signal_name(signal) {
                Some(name) => write!(out, "crashed with {name}"),
                None => write!(out, "crashed with signal {signal}"),
            },
            Ending::TimedOut => write!(out, "was ended at the time limit"),
            Ending::PrintedTooMuch => {
                write!(out, "was ended after printing {} MiB", OUTPUT_LIMIT >> 20)
            }
        }
    }
}

/// Runs `command` until it ends or `deadline` passes. None of its process group outlives the call.
pub fn run(command: &mut Command, out: &File, err: &File, deadline: Instant) -> Result<Ending> {
    command
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(out.try_clone()?)
        .stderr(err.try_clone()?);
    let mut child = {
        let mut running = running();
        let child = command
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        running.push(Pid::from_child(&child));
        child
    };
    let pid = Pid::from_child(&child);
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));

    let size = |file: &File| file.metadata().map_or(0, |metadata| metadata.len());
    let mut cut_short = None;
    let status = loop {
        match ended.recv_timeout(Duration::from_millis(200)) {
            Ok(status) => break status,
            Err(_) if size(out).max(size(err)) > OUTPUT_LIMIT => {
                cut_short = Some(Ending::PrintedTooMuch);
            }
            Err(_) if Instant::now() >= deadline => cut_short = Some(Ending::TimedOut),
            Err(_) => continue,
        }
        end_tree(pid);
    };
    let _ = kill_process_group(pid, Signal::KILL);
    running().retain(|&other| other != pid);
    let status = status?;
    Ok(cut_short.unwrap_or_else(|| match status.code() {
        Some(code) => Ending::Exited(code),
        None => Ending::Signalled(status.signal().unwrap_or_default()),
    }))
}

/// What a quick query such as `--version` prints on standard output, if it succeeds.
pub fn ask(command: &mut Command) -> Option<String> {
    let (ending, [out, _]) = query(command).ok()?;
    ending.is_success().then_some(out)
}

/// What such a query prints on standard error.
pub fn complaints(command: &mut Command) -> String {
    query(command).map_or(String::new(), |(_, [_, err])| err)
}

fn query(command: &mut Command) -> Result<(Ending, [String; 2])> {
    let (out, err) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let deadline = Instant::now() + Duration::from_secs(60);
    let ending = run(command, out.as_file(), err.as_file(), deadline)?;
    let text = |file| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok((ending, [text(out)?, text(err)?]))
}

/// Makes a signal that ends this process end the running commands first. They are in process groups
/// of their own, which the terminal's Ctrl-C does not reach.
pub fn end_commands_on_signal() -> Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // Held to the end, so that nothing new starts.
            let running = running();
            running.iter().copied().for_each(end_tree);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

fn running() -> MutexGuard<'static, Vec<Pid>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ninja, `timeout` and MPI launchers move their children out of the process group.
fn end_tree(root: Pid) {
    let parents = parents();
    let mut tree = vec![root];
    let mut next = 0;
    while let Some(&pid) = tree.get(next) {
        let children = parents.iter().filter(|&&(_, parent)| parent == pid);
        tree.extend(children.map(|&(child, _)| child));
        next += 1;
    }
    for pid in tree {
        let _ = kill_process_group(pid, Signal::KILL);
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// Every process, with its parent.
fn parents() -> Vec<(Pid, Pid)> {
    let pid = |text: &str| Pid::from_raw(text.parse().ok()?);
    let read = |entry: fs::DirEntry| {
        let child = pid(entry.file_name().to_str()?)?;
        let stat = fs::read_to_string(entry.path().join("stat")).ok()?;
        let (_, after_name) = stat.rsplit_once(')')?;
        Some((child, pid(after_name.split_whitespace().nth(1)?)?))
    };
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(read).collect()
}
