//! Replaces generated items with their new versions, and leaves everything else alone.

mod cluster;

mod combine;

mod departed;
mod difference;
mod exposed;
mod gate;

mod hub_resources;
mod listing;
mod outgoing;

pub mod shared_rules;
mod stored;

pub use self::cluster::{Update, compare};

pub use self::combine::combine;

pub use self::departed::{departed_clusters, remove_retired};
pub use self::hub_resources::{Contents, FIELD as HUB_RESOURCES};
pub use self::listing::Listing;
pub use self::stored::{hub_items, other_clusters};
