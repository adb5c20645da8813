//! Measures the static binary, and prints the tables of docs/performance.md.
//! It fails if a goal is missed. `BENCH_ONLY=scale` runs one part.

#[path = "../../tests/support/mod.rs"]
mod support;

mod bench;
mod builds;
mod folder;
mod function;
mod inputs;
mod kpt;
mod measure;
mod scale;
mod table;

use std::env;
use std::process::ExitCode;

use bench::Bench;
use support::keys::AgeKey;

type Part = fn(&Bench);
const PARTS: [(&str, Part); 5] = [
    ("function", function::run),
    ("folder", folder::run),
    ("builds", builds::run),
    ("kpt", kpt::run),
    ("scale", scale::run),
];

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench {
        binary: env::var("BENCH_BINARY").expect("start the benchmark with scripts/bench"),
        folder: scratch.path().to_owned(),
        recipient: AgeKey::generate().recipient,
    };
    table::header();
    let only = env::var("BENCH_ONLY").unwrap_or_default();
    for (name, run) in PARTS {
        if only.is_empty() || only.contains(name) {
            run(&bench);
        }
    }
    ExitCode::from(u8::from(table::has_missed_a_goal()))
}
