//! Remembers the results of slow programs, as most files are the same in many fixtures.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

pub struct Cache<T>(Mutex<BTreeMap<String, Arc<OnceLock<T>>>>);

impl<T: Clone> Cache<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// `input` must hold everything that the result depends on.
    pub fn get(&self, input: String, compute: impl FnOnce() -> T) -> T {
        let entry = self.0.lock().unwrap().entry(input).or_default().clone();
        entry.get_or_init(compute).clone()
    }
}
