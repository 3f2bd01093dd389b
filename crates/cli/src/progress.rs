//! A progress bar on standard error, for a batch that turns out to be long. Away from a terminal there is none.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A batch that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// Dropping it takes the bar off the screen.
pub struct Progress {
    total: u64,
    /// What is counted, in the plural.
    things: &'static str,
    /// Absent if there is to be no bar.
    start: Option<Instant>,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    pub fn new(total: u64, things: &'static str) -> Self {
        let start = (total > 1 && io::stderr().is_terminal()).then(Instant::now);
        Self { total, things, start, done: AtomicU64::new(0), bar: OnceLock::new() }
    }

    /// Counts one as done.
    pub fn advance(&self) {
        let Some(start) = self.start else { return };
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if start.elapsed() >= PATIENCE {
            self.bar.get_or_init(|| self.new_bar(done)).set_position(done);
        }
    }

    /// Keeps the bar out of the way of what `print` writes.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match self.bar.get() {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn new_bar(&self, done: u64) -> ProgressBar {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left").expect("a sound template");
        let bar = ProgressBar::new(self.total).with_style(style).with_message(self.things).with_position(done);
        // The estimate would otherwise take those so far as done in no time.
        bar.reset_eta();
        bar.with_finish(ProgressFinish::AndClear)
    }
}
