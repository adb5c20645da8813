//! Loads the function config, in either of its forms, into valid clusters.

mod blueprint;
pub mod checked;
mod cluster;
mod decode;
mod discover;
mod document;
mod embedded;
mod group_index;
mod groups;
mod layer;
mod load;
mod location;
mod merging;
pub mod neighbours;
mod placeholders;
mod reader;
pub mod rules;
pub mod schema;
mod section_table;
mod selection;
mod short_form;
mod spec;
pub mod types;
pub mod urls;
mod variables;

pub use cluster::{Cluster, ClusterConfig};
pub use document::ConfigInput;
pub use load::{Fleet, load};
pub use section_table::SectionTable;

/// The fields and the placeholder with which a config reads other items of the package.
pub const ITEM_WORDS: [&str; 3] = ["discover", "nameFrom", "{package}"];
