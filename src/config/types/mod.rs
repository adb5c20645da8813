//! The config's fields and defaults. Their doc comments become the schema and the reference.

mod aks;
mod argocd;
mod cluster;
mod flux;
mod free_form;
mod kubeconfigs;
mod packages;
mod spec;

pub use aks::*;
pub use argocd::*;
pub use cluster::*;
pub use flux::*;
pub use free_form::*;
pub use kubeconfigs::*;
pub use packages::*;
pub use spec::*;
