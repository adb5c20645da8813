//! Tests against real API servers: a hub and a new cluster.

#[path = "../support/mod.rs"]
mod support;

mod driver;
