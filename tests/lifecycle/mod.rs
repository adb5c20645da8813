//! A cluster's whole life, as it shows in the files: growth, new keys, removals and retirement.

mod cluster_key;
mod exposure;
mod graph;
mod osm;
mod placement;
mod platforms;
mod recipients;
mod removals;
mod retirement;
mod secrets;
