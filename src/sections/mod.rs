//! Each folder is a section: a part of the config, and the pure function that plans it. The files
//! next to this one are shared by the sections. No section imports another.

mod aks;
mod argocd;
mod charts;
mod cluster;
mod credentials;
mod definition_variables;
mod flux;
mod helm;
mod helm_passwords;
mod helm_release;
mod helm_secrets;
mod helm_values;
mod hub_key;
mod hub_kubeconfig;
mod kubeconfigs;
mod kustomization_entry;
mod kustomization_options;
mod packages;
mod patches;
mod plain_http;
mod repository;
mod repository_access;
mod section;
mod table;
#[cfg(test)]
mod testing;

pub use table::{Sections, plan, plan_as_present, removal_notes, take_inventory};
