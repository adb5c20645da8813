//! Tests on Flux's own controllers, from the folder that FLUX_CONTROLLERS names.
//!
//! A cluster takes long to come up, so each test makes one commit after another on a running one.
//! After each commit it compares all claims: an edit must also spare those that it does not name.

#[path = "../support/mod.rs"]
mod support;

#[path = "../upgrade/fixture.rs"]
#[allow(dead_code)]
mod fixture;

mod bring_up;
mod builds;
mod charts;
mod day_two;
mod delivery;
mod entries;
mod handover;
mod keys;
mod lab;
mod refusals;
mod retirement;
mod takeover;
mod uninstall;
mod upgrade;
