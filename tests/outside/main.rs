//! Tests on real packages and upstream schemas, from the folder that OUTSIDE_DATA names.

#[path = "../support/mod.rs"]
mod support;

mod pass_through;
mod porch;
mod sections;
