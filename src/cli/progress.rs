//! A progress bar for long migrations.

use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::analysis::Analysis;
use crate::migration::Migration;

/// Shorter work shows no bar, which would only flicker.
const PATIENCE: Duration = Duration::from_millis(300);

/// Migrates, with a bar on standard error if that is a terminal.
pub fn migrate(analysis: &Analysis) -> Migration {
    let bar = ProgressBar::hidden();
    let style = ProgressStyle::with_template("Migrating {bar:30} {pos}/{len} files");
    bar.set_style(style.expect("a valid template"));
    bar.set_length(analysis.project().files.len() as u64);
    let (start, shown) = (Instant::now(), Once::new());
    let migration = analysis.migrate(&|| {
        if start.elapsed() > PATIENCE {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(1);
    });
    bar.finish_and_clear();
    migration
}

/// Runs `work` under a spinner, which first shows after a moment.
pub fn spin<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
            let mut pause = PATIENCE;
            while waiting.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.set_message(message);
                spinner.tick();
                pause = PATIENCE / 3;
            }
        });
        let _done = done;
        work()
    })
}
