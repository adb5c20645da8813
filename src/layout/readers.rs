//! The item that records a cluster's hub keys, if the cluster has no generated key to do so.

use super::id::ItemId;
use super::paths::KEYS;
use crate::api::names::shorten;

pub fn readers_id() -> ItemId {
    ItemId::stored("readers")
}

pub fn readers_file(cluster: &str) -> String {
    format!("{KEYS}/{}_readers.yaml", shorten(cluster.to_owned()))
}
