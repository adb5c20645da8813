//! Spreads independent work over the machine's cores.

use std::sync::Mutex;
use std::thread;

/// Below this, starting a thread costs more than it saves.
const FEWEST_ITEMS: usize = 16;

/// `work` on each item, with the results in the items' order.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() < FEWEST_ITEMS {
        return items.into_iter().map(work).collect();
    }
    let extra_threads =
        thread::available_parallelism().map_or(0, |cores| cores.get().min(items.len() / 8) - 1);
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.into_iter().zip(&mut results));
    let drain = || {
        while let Some((item, slot)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            *slot = Some(work(item));
        }
    };
    thread::scope(|scope| {
        for _ in 0..extra_threads {
            // Where threads are not allowed, this one does all the work.
            _ = thread::Builder::new().spawn_scoped(scope, drain);
        }
        drain();
    });
    drop(queue);
    results.into_iter().flatten().collect()
}
