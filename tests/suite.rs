//! Every test that needs no outside data and none of Flux's controllers. See docs/testing.md.

mod adoption;
mod aks;
mod argocd;
mod builds;
mod charts;
mod commands;
mod config;
mod deletion;
mod delivery;
mod distribution;
mod fleets;
mod flux;
mod harness;
mod hosts;
mod keys;
mod kubeconfigs;
mod layers;
mod manual;
mod packages;
mod promises;
mod secrets;
mod support;
mod upgrade;
