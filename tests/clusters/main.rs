//! Tests against real API servers: a hub and a new cluster.

#[path = "../support/mod.rs"]
mod support;

mod bootstrap;
mod direct;
mod driver;
mod fleets;
mod health;
mod inline;
mod lifecycle;
mod osm;
mod schema;
mod sections;
mod sources;
mod status;
