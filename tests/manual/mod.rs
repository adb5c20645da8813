//! Keeps README.md and docs/ true: runs their commands, and checks their configs and links.
//!
//! `PAGE=kpt cargo test --test suite commands_of` runs the commands of docs/kpt.md alone.
//! `RENEW=1 cargo test --test suite reference` regenerates the fields in docs/reference.md.

mod codes;
mod commands;
mod configs;
mod links;
mod page;
mod reference;
mod runbook;
mod shell;

/// Reports every problem in the manual in one run.
#[track_caller]
fn assert_none(problems: impl IntoIterator<Item = String>) {
    let problems: Vec<_> = problems.into_iter().collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}
