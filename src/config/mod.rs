//! The function config: its types, both of its forms, and the clusters that it names.

mod cluster;
mod decode;
mod discover;
mod document;
mod neighbours;
mod read;
mod repository;
pub mod schema;
mod short_form;
mod source;
pub mod types;

pub use cluster::{Cluster, Kubeconfig};
pub use document::{Document, is_config, is_mentioned_in};
pub use neighbours::{clusters_named_among, recipients_elsewhere};
pub use read::{Fleet, read};
pub use repository::Repository;
pub use source::Usage;

pub const API_VERSION: &str = "fn.kpt.dev/v1alpha1";
pub const KIND: &str = "ClusterBootstrap";
