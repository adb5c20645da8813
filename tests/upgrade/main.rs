//! Packages that an earlier release rendered survive a render by the current code.

#[path = "../support/mod.rs"]
mod support;

mod applied;
mod cache;
mod check;
mod clusters;
mod damage;
mod facts;
mod fixture;
mod frozen;
mod packages;
mod sealed;
mod targets;
