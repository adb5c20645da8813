//! Packages that an earlier release rendered survive a render by the current code.

mod applied;
mod cache;
mod check;
mod clusters;
mod damage;
mod direct;
mod facts;
mod fixture;
mod frozen;
mod packages;
mod sealed;
mod targets;
