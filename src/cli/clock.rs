//! The lines of a command that waits: the time so far, and the reason.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::config::rules;

/// A reason that stays the same is repeated this often, so that a log shows that time passes.
const HEARTBEAT: Duration = Duration::from_secs(15);

pub struct Clock {
    start: Instant,
    /// For each thing that waits, its last line and when that was shown.
    shown: HashMap<String, (String, Instant)>,
}

impl Clock {
    pub fn start() -> Clock {
        Clock { start: Instant::now(), shown: HashMap::new() }
    }

    /// As in `1:05`.
    pub fn elapsed(&self) -> String {
        let seconds = self.start.elapsed().as_secs();
        format!("{}:{:02}", seconds / 60, seconds % 60)
    }

    /// The line to print now, unless `subject` has just had the same one.
    pub fn line(&mut self, subject: &str, text: &str) -> Option<String> {
        if self
            .shown
            .get(subject)
            .is_some_and(|(last, at)| last == text && at.elapsed() < HEARTBEAT)
        {
            return None;
        }
        self.shown.insert(subject.to_owned(), (text.to_owned(), Instant::now()));
        Some(format!("{:>5} {text}", self.elapsed()))
    }
}

/// Parses a flag such as `--timeout 5m`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let checked = rules::duration(text).map_err(|problem| problem.to_string())?;
    Ok(rules::length_of(&checked))
}
