//! A KRM function that takes a Kubernetes cluster from empty to managed by GitOps.
//!
//! The interface is the command line and the config. To learn the code, start at `pipeline.rs`.

mod api;
mod check;
mod cli;
mod config;
mod delivery;
mod diagnostic;
mod krm;
mod layout;
mod merge;
mod ops;
mod package;
mod pipeline;
mod plan;
mod secrets;
mod sections;
#[cfg(test)]
mod testing;
mod tools;
mod workspace;
mod yaml;

pub use cli::{main, run};
