//! Times what the controllers do, without helping them.

use std::thread;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(900);

/// The seconds from the start of `act` until `is_done`.
#[track_caller]
pub fn seconds<T>(act: impl FnOnce() -> T, mut is_done: impl FnMut(&T) -> bool) -> f64 {
    let started = Instant::now();
    let result = act();
    while !is_done(&result) {
        assert!(started.elapsed() < PATIENCE, "gave up waiting");
        thread::sleep(POLL);
    }
    started.elapsed().as_secs_f64()
}
