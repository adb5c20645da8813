//! A cluster's whole life on real API servers: growth, new keys, removals and retirement.

#[path = "../../lifecycle/fleet.rs"]
pub mod fleet;
mod growth;
mod keys;
pub mod platforms;
mod retirement;
pub mod scene;
