//! A cluster's whole life on real API servers: growth, new keys, removals and retirement.

mod growth;
mod keys;
pub mod platforms;
mod retirement;
pub mod rollout;
