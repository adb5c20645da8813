//! What the integration tests share: the real programs, real API servers and a stand-in for Flux.

// Every test binary compiles all of this and uses a part.
#![allow(dead_code)]

pub mod command;
pub mod driver;
pub mod files;
pub mod flux_manifests;
pub mod keys;
pub mod podman;
pub mod repo;
pub mod servers;
pub mod tools;
pub mod yaml;
