//! Tests against real API servers: a hub and a new cluster.

#[path = "../support/mod.rs"]
mod support;

mod bootstrap;
mod driver;
mod lifecycle;
mod osm;
mod schema;
mod sections;
