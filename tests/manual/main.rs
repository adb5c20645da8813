//! Keeps README.md and docs/ true: runs their commands, and checks their configs and links.
//!
//! `PAGE=kpt cargo test --test manual commands_of` runs the commands of docs/kpt.md alone.
//! `RENEW=1 cargo test --test manual reference` writes the fields of docs/reference.md anew.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod configs;
mod links;
mod page;
mod reference;
mod shell;

/// Shows all that is wrong with the manual in one run.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
