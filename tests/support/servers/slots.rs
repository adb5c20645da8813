//! Limits the pairs of servers that run at once: each takes two cores to start.

use std::sync::{Condvar, Mutex};
use std::thread;

static TAKEN: Mutex<usize> = Mutex::new(0);
static RELEASED: Condvar = Condvar::new();

pub struct Slot(());

impl Slot {
    pub fn wait_for_one() -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let limit = (cores / 2).clamp(2, 4);
        *RELEASED.wait_while(TAKEN.lock().unwrap(), |taken| *taken >= limit).unwrap() += 1;
        Self(())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        *TAKEN.lock().unwrap() -= 1;
        RELEASED.notify_one();
    }
}
