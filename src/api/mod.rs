//! Kubernetes, Flux, Argo CD, Azure and Config Sync objects as serde structs.
//!
//! A struct has only the fields that are written, in the order in which they are written.
//! `Node::of` leaves out those that are `None`.

pub mod argocd;
pub mod azure;
pub mod carrier;
pub mod config_sync;
pub mod core;
pub mod flux;
pub mod flux_build;
pub mod flux_kinds;
pub mod flux_operator;
pub mod health;
pub mod helm;
pub mod helm_passwords;
pub mod kubeconfig;
pub mod kustomization_file;
pub mod kustomize;
pub mod meta;
pub mod names;
pub mod patch;
mod rollout;
pub mod scope;
pub mod secret_values;
pub mod selector;
pub mod sops;
pub mod source;
pub mod url;
pub mod version;
pub mod views;
