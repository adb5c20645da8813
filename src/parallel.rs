//! Spreads independent work over the machine's cores.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex};
use std::thread;

/// Below this, starting a thread costs more than it saves.
const MIN_ITEMS: usize = 16;
/// The same, for work that only looks each item up.
const MIN_LIGHT_ITEMS: usize = 1024;
/// Fewer would leave cores idle at the end, and more would have them wait for the queue.
const BATCHES_PER_THREAD: usize = 64;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

thread_local! {
    /// Whether all cores are already at work.
    static IS_WORKER: Cell<bool> = const { Cell::new(false) };
}

/// Calls `work` on each item, and returns the results in the same order.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() < MIN_ITEMS || IS_WORKER.get() {
        return items.into_iter().map(work).collect();
    }
    let threads = CORES.min(items.len() / 8);
    let size = items.len().div_ceil(threads * BATCHES_PER_THREAD);
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let queue = Mutex::new(items.chunks_mut(size).zip(results.chunks_mut(size)));
    let drain = || {
        IS_WORKER.set(true);
        while let Some((batch, slots)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            batch.iter_mut().zip(slots).for_each(|(item, slot)| *slot = item.take().map(&work));
        }
        IS_WORKER.set(false);
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // Where threads are not allowed, this one does all the work.
            _ = thread::Builder::new().spawn_scoped(scope, drain);
        }
        drain();
    });
    // Unlike `flatten`, this reuses the vector.
    results.into_iter().map_while(|result| result).collect()
}

/// Runs both, at the same time if the number of `items` that they work on is worth a thread.
pub fn join<A: Send, B>(
    items: usize,
    first: impl Fn() -> A + Sync,
    second: impl FnOnce() -> B,
) -> (A, B) {
    if items < MIN_LIGHT_ITEMS || IS_WORKER.get() {
        return (first(), second());
    }
    thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &first);
        let second = second();
        match helper {
            Ok(helper) => (helper.join().unwrap_or_else(|panic| resume_unwind(panic)), second),
            Err(_) => (first(), second),
        }
    })
}

/// Like [`map`], for work that also returns reports. They are added to `reports` in order.
pub fn map_reporting<T: Send, R: Send, D: Send>(
    items: Vec<T>,
    reports: &mut Vec<D>,
    work: impl Fn(T) -> (R, Vec<D>) + Sync,
) -> Vec<R> {
    let collect = |(result, found): (R, Vec<D>)| {
        reports.extend(found);
        result
    };
    map(items, work).into_iter().map(collect).collect()
}
