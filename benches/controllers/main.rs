//! Measures how long users wait, and what a fleet costs its hub, on Flux's own controllers.
//! It fails if a goal is missed. `BENCH_ONLY=waits` or `BENCH_ONLY=sizing` runs one part.

#[path = "../../tests/support/mod.rs"]
mod support;

#[path = "../../tests/controllers/lab/mod.rs"]
#[allow(dead_code)]
mod lab;

mod clock;
mod sizing;
mod waits;

use std::env;
use std::process::ExitCode;

fn main() -> ExitCode {
    let only = env::var("BENCH_ONLY").unwrap_or_default();
    let has_met_goals = only == "sizing" || waits::run();
    if only != "waits" {
        sizing::run();
    }
    ExitCode::from(u8::from(!has_met_goals))
}
