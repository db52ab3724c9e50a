//! Ends the server when the editor's process is gone, though another may hold the channel open.

use std::sync::mpsc::Sender;
use std::thread;
use std::time::Duration;

use super::transport::Event;

const PAUSE: Duration = Duration::from_secs(1);

pub fn watch(process: i32, events: Sender<Event>) {
    thread::spawn(move || {
        while is_alive(process) {
            thread::sleep(PAUSE);
        }
        drop(events.send(Event::Gone));
        // The server may be in a long analysis, or writing to a channel that nobody reads.
        thread::sleep(PAUSE * 3);
        std::process::exit(1);
    });
}

#[cfg(unix)]
fn is_alive(process: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = Pid::from_raw(process.max(0));
    pid.is_none_or(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn is_alive(_: i32) -> bool {
    true
}
