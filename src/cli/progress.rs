//! One line on a terminal that shows the progress of a long render.

use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

const QUIET_AT_FIRST: Duration = Duration::from_millis(400);
const BETWEEN_UPDATES: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Empty unless stderr is a terminal. The line is cleared on drop.
pub struct ProgressLine(Option<Mutex<State>>);

struct State {
    stage: &'static str,
    done: usize,
    next_update: Instant,
    is_shown: bool,
}

impl ProgressLine {
    pub fn start(is_shown: bool) -> ProgressLine {
        let state = State {
            stage: "",
            done: 0,
            next_update: Instant::now() + QUIET_AT_FIRST,
            is_shown: false,
        };
        ProgressLine(is_shown.then_some(Mutex::new(state)))
    }

    /// Counts one more of the `total` things that `stage` does.
    pub fn advance(&self, stage: &'static str, total: usize) {
        let Some(mut state) = self.0.as_ref().and_then(|state| state.lock().ok()) else {
            return;
        };
        state.done = if state.stage == stage { state.done + 1 } else { 1 };
        state.stage = stage;
        if Instant::now() >= state.next_update {
            state.next_update = Instant::now() + BETWEEN_UPDATES;
            state.is_shown = true;
            _ = write!(io::stderr(), "{CLEAR_LINE}{stage}: {} of {total}", state.done);
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.0.as_ref().and_then(|state| state.lock().ok()).is_some_and(|state| state.is_shown) {
            _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}
