//! Tests against real API servers: a hub and a new cluster.

mod bootstrap;
mod direct;
mod driver;
mod fleets;
mod guards;
mod health;
mod inline;
mod lifecycle;
mod osm;
mod schema;
mod secret_limits;
mod sections;
mod sources;
mod status;
