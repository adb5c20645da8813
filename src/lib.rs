//! A KRM function that takes a Kubernetes cluster from empty to managed by GitOps.
//!
//! The interface is the command line and the config. To learn the code, start at `pipeline.rs`.

mod cli;
mod config;
mod deliver;
mod krm;
mod merge;
mod model;
mod parallel;
mod pipeline;
mod seal;
mod sections;
mod yaml;

pub use cli::main;
