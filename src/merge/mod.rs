//! Replaces generated items with their new versions, and leaves everything else alone.

mod cluster;
mod combine;
mod departed;
mod difference;
pub mod gate;
mod hub_resources;
mod listing;
mod sealed_versions;
mod shared_rules;
mod stored;
#[cfg(test)]
mod tests;
mod unlisted;

pub use self::cluster::{Update, compare};
pub use self::combine::{HubAccess, Merged, combine};
pub use self::hub_resources::{Contents, FIELD as HUB_RESOURCES};
pub use self::listing::{Listing, subpackages_of_hub};
pub use self::stored::{hub_items, other_clusters};
pub use self::unlisted::{applied_without_listing, is_for_kpt_live};
