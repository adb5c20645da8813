//! What the integration tests share: a package, the real programs and servers, and a Flux driver.

// Every test binary compiles all of this and uses a part.
#![allow(dead_code)]

pub mod cases;
pub mod command;
pub mod definitions;
pub mod driver;
pub mod files;
pub mod findings;
pub mod fleet;
pub mod flux_manifests;
pub mod keys;
pub mod objects;
pub mod podman;
pub mod porch;
pub mod random;
pub mod repo;
pub mod rollout;
pub mod schema_examples;
pub mod schema_validator;
pub mod servers;
pub mod sops_file;
pub mod spy;
pub mod stream;
pub mod tools;
pub mod yaml;
