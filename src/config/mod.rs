//! Loads the function config, in either of its forms, into valid clusters.

mod blueprint;
pub mod checked;
mod cluster;
mod decode;
mod discover;
mod document;
mod embedded;
mod groups;
mod layer;
mod load;
mod location;
mod merging;
mod naming;
mod other_configs;
mod output_patches;
mod patches;
mod placeholders;
mod read;
mod reader;
pub mod rules;
pub mod schema;
mod section_table;
mod selection;
mod short_form;
mod spec;
pub mod types;
pub mod urls;
mod variable_file;
mod variable_sources;
mod variables;

pub use cluster::{Cluster, ClusterConfig};
pub use discover::declares_cluster;
pub use document::ConfigInput;
pub use load::load;
pub use patches::{read_patch, read_target};
pub use section_table::SectionTable;
